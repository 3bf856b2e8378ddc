"""Rules from the command line to the leaderboard, the report and a release."""

import pandas as pd
import pytest
from rule_cases import FOLDER, IMPOSSIBLE

import synthboard
from synthboard import InputError
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.planning.sweep import plan_sweep
from synthboard.release.float_noise import without_float_noise
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load

SUMS = FOLDER / "sum_rate.csv"
SUITE = ["metrics=quick", "weighting=shapes", "+metrics.rule_violations={}"]


def cells(*overrides):
    composer = Composer()
    grid = expand(composer, ["generator=independent", *overrides], [SUMS], None)
    return [job.cell for job in plan_sweep(composer, grid, "", force=False).jobs.values()]


def test_keep_rules_makes_another_entrant_only_when_it_is_on():
    (unset,), (off, on) = cells(), cells("generator.keep_rules=false,true")
    assert (off.id, off.sample_key, off.config) == (unset.id, unset.sample_key, unset.config)
    assert on.generator == "independent(keep_rules=true)" and on.sample_key != off.sample_key
    with pytest.raises(InputError, match="true or false"):
        cells("generator.keep_rules=always")
    with pytest.raises(InputError, match="Did you mean 'net'"):
        cells("+dataset.rules.add=['total = nett + tax']")


def test_a_users_class_keeps_the_rules_and_the_results_show_it(project):
    overrides = ["generator=bootstrap", "generator.shift=5.0", "generator.keep_rules=false,true"]
    synthboard.run([*SUITE, *overrides], data=SUMS, out="study")
    board = (project / "study" / "leaderboard.md").read_text()
    (note,) = (line for line in board.splitlines() if "Impossible rows" in line)
    assert "(keep_rules=true, shift=5.0) 0.0%; bootstrap(shift=5.0) 100.0%" in note
    report = (project / "study" / "report.html").read_text()
    assert report.count("<h5>Broken rules") == 1 and "total = net + tax" in report


def test_a_release_keeps_the_rules_although_its_extremes_are_pulled_in(project):
    overrides = [*SUITE, "generator=independent"]
    release = synthboard.generate(overrides, data=SUMS, output="new.csv", accept_exposure=True)
    assert not IMPOSSIBLE["sum_rate"](None, pd.read_csv("new.csv")).any()
    assert "rows were repaired" in release.sheet.read_text()


def test_a_release_does_not_imitate_float_noise():
    noisy = load(DatasetConfig(path=str(FOLDER / "float_noise.csv"))).dataset
    amounts = noisy.main.frame["amount"]
    assert not amounts.equals(amounts.round(2))
    assert without_float_noise(noisy).main.frame["amount"].equals(amounts.round(2))
