"""After a user's code is edited, no old result passes for a new one."""

import shutil
import sys
from pathlib import Path

import synthboard
from support import QUICK
from synthboard.cli.main import main
from synthboard.generators.references import Independent

LEARNER = """
from pathlib import Path
from sklearn.linear_model import LogisticRegression

class Learner(LogisticRegression):
    def predict_proba(self, x):
        return super().predict_proba(x).round(0 if Path("coarse").exists() else 9)
"""
PROGRAM = """
_target_: synthboard.generators.command.Command
arguments: ["{python}", program.py, "{train}", "{output}", "{seed}"]
"""


def run(*overrides, **options):
    return synthboard.run([*QUICK, "jobs=1", *overrides], "study", **options)


def auc(study, generator, rows="real"):
    details = study.details("mine", generator, "prediction").set_index("measure")
    return details.loc["auc", rows]


def test_an_edited_learner_is_rescored_and_so_is_its_model_of_the_real_rows(project):
    (project / "learners.py").write_text(LEARNER)
    suite = "prediction: {learner: {_target_: learners.Learner}}"
    (project / "conf/metrics/quick.yaml").write_text(suite)
    study = run("generator=copy")
    fine = auc(study, "copy")

    (project / "learners.py").write_text(LEARNER.replace("if Path", "if not Path"))
    study.table(metric="prediction")
    # A copy's own model is never cached, and is the model of the real rows.
    assert auc(study, "copy") == auc(study, "copy", "synthetic") < fine

    # No key can follow this, which is what forcing is for. A later entrant meets what it left.
    (project / "coarse").touch()
    assert auc(run("generator=copy", force=True), "copy") == fine
    assert auc(run("generator=independent"), "independent") == fine


def stale(study):
    status = study.status().query("state == 'stale'")
    return dict(zip(status["generator"], status["reason"], strict=True))


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def test_an_edited_generator_is_stale_wherever_its_code_is_found(project, monkeypatch, capsys):
    Path("helper.py").write_text("STEP = 1\n")
    append("plugins.py", "def unused():\n    import helper\n")
    Path("program.py").write_text("import shutil, sys\nshutil.copy(*sys.argv[1:3])\n")
    Path("conf/generator/program.yaml").write_text(PROGRAM)
    study = run("generator=bootstrap,program,independent,copy")
    append("helper.py", "# A comment is no change.\n")
    assert stale(study) == {}

    # Nothing is imported to find out.
    sys.modules.pop("plugins")
    append("helper.py", "raise SystemExit\n")
    append("program.py", "STEP = 2\n")
    monkeypatch.setattr(Independent, "version", 99)
    upgraded = {"independent": "Independent had version 1, and has 99"}
    edited = {"bootstrap": "helper.py has changed", "program": "program.py has changed"}
    assert stale(study) == edited | upgraded
    assert "plugins" not in sys.modules
    capsys.readouterr()
    assert main(["leaderboard", "study"]) == 0
    assert "1 cell(s) of bootstrap are stale: helper.py" in " ".join(
        capsys.readouterr().out.split()
    )
    assert len(study.leaderboard()) == 4

    study.share("shared")
    assert stale(synthboard.open_study("shared")) == {}
    assert "helper" not in Path("shared/records.jsonl").read_text()
    shutil.copytree("study", "elsewhere/study")
    monkeypatch.chdir("elsewhere")
    assert stale(synthboard.open_study("study")) == upgraded
