import pytest
import yaml

from support import QUICK
from synthboard.cli.main import main
from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.config.labels import dataset_label
from synthboard.config.sources import GROUPS, description, options
from synthboard.planning.sweep import plan_sweep


def plan(*overrides, files=()):
    composer = Composer()
    return plan_sweep(composer, expand(composer, overrides, files, None), "", force=False)


def labels(planned, field):
    return list(dict.fromkeys(getattr(job.cell, field) for job in planned.jobs.values()))


@pytest.mark.slow
@pytest.mark.parametrize("group", GROUPS)
def test_every_packaged_config_composes_and_describes_itself(group):
    composer = Composer()
    given = {"openml": ["dataset.openml_id=1"], "command": ["generator.arguments=[x]"]}
    for name, path in options(group, []).items():
        assert description(path), path
        # One dataset of an experiment will do: the datasets have their own turn.
        narrowed = ["dataset=penguins"] * (group == "experiment")
        points = expand(composer, [f"{group}={name}", *given.get(name, narrowed)], [], None).points
        assert {point.composed.choices[group] for point in points} == {name}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("generator=ctgna", "Did you mean 'ctgan'"),
        ("generator=cart,tvea", "Did you mean 'tvae'"),
        ("generatr=ctgan", "Did you mean 'generator'"),
        ("dataset=pengwins", "Did you mean 'penguins'"),
        ("+dataset.pth=1", "Did you mean 'dataset.path'"),
        ("dataset.target=lable", "Did you mean 'label'"),
        ("generator=ctgan generator.epoch=5", "Did you mean 'epochs'"),
        ("generator=bootstrap +generator.shfit=5", "Did you mean 'shift'"),
        ("generator=ctgan generator.epochs=many", "generator.epochs"),
        ("generator=ctgan generator.epochs=0", "at least 1"),
        ("generator.default_distribution=normal", "Did you mean 'norm'"),
        ("generator._target_=nowhere.Model", "Can't import 'nowhere.Model'"),
        ("generator._target_=pathlib.Path", "is no generator"),
        ("generator=mine.Method", "write `_target_: mine.Method` in conf/generator"),
        ("limits.second=5", "Did you mean 'limits.seconds'"),
        ("protection.similarity=hihg", "Did you mean 'high'"),
        ("metrics=standrad", "Did you mean 'standard'"),
        ("metrics.predicton.learner=linear", "Did you mean 'prediction'"),
        ("metrics.prediction.lerner=linear", "Did you mean 'learner'"),
        ("weighting.fidelity.colum_shapes=1", "Did you mean 'column_shapes'"),
        ("weighting.fidelity.dcr=1", "has no score"),
        ("weighting.fidelity.column_shapes=-1", "A weight is a number, 0 or more"),
        ("weighting=balanced,release", "synthboard leaderboard"),
        ("generator=fresh", "split=thirds"),
        ("generator=hma", "is one table"),
        ("generator=glob(zz*)", "matches nothing"),
        ("generator=copy tune.trials=3", "nothing to search"),
        ("seed=one", "whole number"),
        ("seed=range(1000000000)", "over 100,000 cells"),
        ("generator=bootstrap generator.shift=${seed} seed=1,2", "Remove ${seed}"),
        ("metrics.prediction.learner=liner", "Did you mean 'linear'"),
        ("metrics.query_error.queries=many", "must be a whole number"),
        ("jobs=0", "above 0"),
        ("table.csv", "Files go after --data"),
        ("--data absent.csv", "absent.csv"),
        ("--config-dir absent", "no folder absent"),
    ],
)
def test_a_mistake_is_told_briefly_before_anything_is_written(project, capsys, override, message):
    assert main(["run", *QUICK, *override.split()]) == 2
    told = capsys.readouterr().err
    assert message in told
    assert len(told.splitlines()) <= 4
    assert not (project / "results").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("generator/ctgan.yaml", "epochs: 1", "name of a packaged config"),
        ("generator/other.yml", "epochs: 1", "end in .yaml"),
        ("dataset/mine.yaml", "path: [unclosed", "mine.yaml"),
        ("dataset/mine.yaml", "path: control.csv\ntraget: label", "Did you mean 'dataset.target'"),
    ],
)
def test_a_users_faulty_config_file_is_named(project, capsys, name, text, message):
    (project / "conf" / name).write_text(text)
    assert main(["run", *QUICK]) == 2
    assert message in capsys.readouterr().err


def test_a_label_is_the_name_plus_what_was_overridden(project):
    planned = plan(
        *QUICK,
        "generator=ctgan,copy",
        "generator.epochs=300,50",
        "split=holdout,thirds",
        "dataset.max_rows=90",
    )
    assert labels(planned, "generator") == ["ctgan", "ctgan(epochs=50)", "copy"]
    assert labels(planned, "dataset") == ["mine(max_rows=90)", "mine(max_rows=90, split=thirds)"]
    assert "generator.epochs doesn't apply to copy." in planned.notices
    protected = plan(*QUICK, "generator=cart", "protection.outliers=off,high", "rows=10")
    assert labels(protected, "generator") == [
        "cart(rows=10)",
        "cart(protection.outliers=high, rows=10)",
    ]


def test_a_dataset_with_nested_settings_keeps_its_plain_name():
    composer = Composer()
    for point in expand(composer, ["dataset=chinook,adult,default"], [], None).points:
        assert dataset_label(composer, point) == point.dataset_name


def test_an_interpolation_in_a_file_is_no_override(project, monkeypatch):
    monkeypatch.setenv("TABLES", str(project))
    (project / "conf/dataset/mine.yaml").write_text("path: ${oc.env:TABLES}/control.csv\n")
    assert labels(plan(*QUICK), "dataset") == ["mine"]


def test_settings_go_only_to_the_generators_that_declare_them(project):
    (project / "loose.py").write_text(
        "import plugins\nclass Loose(plugins.Bootstrap):\n    def __init__(self, **given): pass\n"
    )
    (project / "conf/generator/loose.yaml").write_text("_target_: loose.Loose")
    (project / "conf/experiment").mkdir()
    (project / "conf/experiment/leafy.yaml").write_text(
        "# @package _global_\ngenerator: {min_leaf: 25}"
    )
    planned = plan(*QUICK, "experiment=leafy", "generator=loose,cart,copy")
    assert labels(planned, "generator") == ["loose", "cart(min_leaf=25)", "copy"]
    assert labels(plan(*QUICK, "generator=loose", "+generator.new=1"), "generator") == [
        "loose(new=1)"
    ]
    with pytest.raises(InputError, match="Did you mean 'min_leaf'"):
        plan(*QUICK, "generator=loose,cart", "generator.min_lef=5")


def test_a_glob_takes_users_configs_and_leaves_out_what_cant_run(project):
    planned = plan(*QUICK, "generator=glob(*)")
    left_out = set(options("generator", [project / "conf"])) - set(labels(planned, "generator"))
    unbuilt = {name for name in left_out if "_environment_" in Composer().plain("generator", name)}
    assert left_out - unbuilt == {"command", "fresh", "hma", "tabddpm", "tabsyn", "tabdiff"}
    assert len(unbuilt) == 8
    assert not planned.unbuilt
    assert all(f"Left out generator={name}" in " ".join(planned.notices) for name in left_out)


def test_entrants_are_paired_whatever_the_file_is_called(project):
    odd = project / "it's, ${odd} [ü]=1.csv"
    odd.write_bytes((project / "control.csv").read_bytes())
    planned = plan("generator=copy,cart", "seed=0,1", files=[project / "control.csv", odd])
    assert labels(planned, "dataset") == ["control", odd.stem]
    assert len({(job.cell.seed, job.cell.split_key) for job in planned.jobs.values()}) == 2
    assert len(planned.splits) == 2


def test_an_experiment_is_a_grid_that_overrides_can_narrow(project):
    assert len(plan("experiment=quickstart").jobs) == 36
    assert len(plan("experiment=quickstart", "seed=7", "generator=tvae").jobs) == 2


def test_cfg_prints_the_composed_config(project, capsys):
    assert main(["run", "generator=ctgan", "-m", "generator.epochs=7", "--cfg", "job"]) == 0
    config = yaml.safe_load(capsys.readouterr().out)
    assert (config["generator"]["epochs"], config["seed"]) == (7, 0)
    assert "hydra" not in config
