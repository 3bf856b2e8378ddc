"""`table=` on a real study, from the command line and from Python."""

import json

import pytest

import synthboard
from support import QUICK, fits
from synthboard.cli.main import main

PAPER = """# My paper's table
defaults: [tabsyn]
caption: Costs ${nothing} & more
names: {bootstrap: Ours, mine: Control}
entrants: [independent, bootstrap]
metrics: {column_shapes: {precision: 1}, pair_trends: Trend}
"""


def test_a_users_table_from_yaml_to_the_report(project, capsys):
    def printed(*words, status=0):
        capsys.readouterr()
        assert main(list(words)) == status
        return "".join(capsys.readouterr()[: 1 + bool(status)])

    (project / "conf/table").mkdir()
    (project / "conf/table/paper.yaml").write_text(PAPER)
    study = synthboard.run([*QUICK, "generator=bootstrap,independent,copy", "jobs=1"], "study")
    assert "paper     My paper's table" in printed("list", "tables")

    # A metric that the study lacks is scored from the stored samples.
    chosen = ["--metric", "column_shapes", "--metric", "pair_trends"]
    text = printed("leaderboard", "study", "table=paper", *chosen, "--format", "md")
    values = study.scores().set_index(["generator", "metric"])["value"]
    assert f"| {100 * (1 - values['bootstrap', 'column_shapes']):.1f} " in text
    assert (
        r"Costs \${nothing} \& more" in text and "Shape error (%) ↓" in text and "Trend ↑" in text
    )
    assert "Copy" not in text and fits(project) == 1
    assert text == study.table(metric=["column_shapes", "pair_trends"], table="paper")
    assert "Mine" in study.table(metric="dcr", table="paper", names={"bootstrap": "Mine"})
    rows = json.loads(printed("leaderboard", "study", *chosen, "--format", "json"))
    assert [row["metric"] for row in rows] == ["column_shapes"] * 3 + ["pair_trends"] * 3
    assert "Ours" not in (project / "study/leaderboard.md").read_text()

    # `report` keeps the names for every later file and table, and leaves no entrant out.
    printed("report", "study", "table=paper")
    for name in ("leaderboard.md", "leaderboard.tex", "methods.md", "report.html"):
        assert all(n in (project / "study" / name).read_text() for n in ("Ours", "Control", "Copy"))
    assert study.leaderboard()["generator"][0] == "bootstrap"
    assert "Ours" in study.table(metric="column_shapes", table="tabsyn")
    assert "Ours" not in printed("leaderboard", "study", "table=null")
    assert "Theirs" in printed("leaderboard", "study", "table.names.bootstrap=Theirs")

    slip = printed("report", "study", "table.names.bootsrap=Ours", status=2)
    assert "Did you mean 'bootstrap'" in slip
    assert main(["leaderboard", "study", "table.names.nobody=Ours"]) == 0
    assert "Warning: The table's names have 'nobody'" in capsys.readouterr().err
    assert "Did you mean 'tabsyn'" in printed("leaderboard", "study", "table=tabsin", status=2)
    with pytest.raises(synthboard.InputError, match="synthboard leaderboard STUDY"):
        synthboard.run([*QUICK, "table=paper"], "study")
