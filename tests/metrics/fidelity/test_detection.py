import numpy as np
import pandas as pd
import pytest
from measuring import measured, shuffled_by_column, tables_of
from scipy.stats import norm


def normal(rows, seed, shift=0.0, columns=4):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    values[:, 0] += shift
    return pd.DataFrame(values).add_prefix("v")


def area(real, synthetic, holdout, metric_id="detection"):
    return measured(metric_id, tables_of(real, synthetic, holdout)).value


@pytest.mark.parametrize("metric_id", ["detection", "logistic_detection"])
def test_two_normals_give_the_auc_that_theory_does(metric_id):
    result = measured(metric_id, tables_of(normal(3000, 0), normal(3000, 1, 1), normal(3000, 2)))
    assert result.value == pytest.approx(norm.cdf(1 / 2**0.5), abs=0.025)
    assert result.score == pytest.approx(2 * (1 - result.value))
    assert result.chance == 0.5
    # The best model's chance is the logistic function of x − ½.
    best = np.mean(np.tanh((np.random.default_rng(0).normal(size=10**5) - 0.5) / 2) ** 2)
    assert result.details["propensity_error"].item() == pytest.approx(best, abs=0.04)


def test_only_trees_see_a_lost_correlation():
    real, holdout = (f.assign(v1=f["v0"] + f["v1"] / 5) for f in (normal(900, 0), normal(900, 1)))
    assert area(real, shuffled_by_column(real), holdout) > 0.8
    assert area(real, shuffled_by_column(real), holdout, "logistic_detection") < 0.55


def test_memorising_half_the_rows_does_not_hide_the_bad_half():
    real = normal(2000, 0)
    synthetic = pd.concat([real[:1000], normal(1000, 1, shift=8)])
    assert area(real, synthetic, normal(2000, 2)) == pytest.approx(0.75, abs=0.03)


def test_repeats_among_the_real_rows_are_not_held_against_a_faultless_generator():
    holdout = pd.concat([normal(200, 1)] * 5)
    assert area(normal(1000, 0), normal(1000, 2), holdout) == pytest.approx(0.5, abs=0.06)


def test_twins_in_both_tables_do_not_push_the_auc_below_chance():
    holdout = normal(600, 1)
    assert area(normal(600, 0), holdout, holdout) == 0.5


def test_a_table_of_few_distinct_rows_shows_their_frequencies():
    def coins(chance, seed):
        return {"side": np.random.default_rng(seed).random(1500) < chance}

    assert area(coins(0.2, 0), coins(0.8, 1), coins(0.2, 2)) == pytest.approx(0.8, abs=0.03)
    assert area(coins(0.2, 0), coins(0.2, 1), coins(0.2, 2)) == pytest.approx(0.5, abs=0.03)


def test_a_dozen_rows_are_enough_to_catch_nonsense():
    assert area(normal(48, 0), normal(48, 1, shift=50), normal(12, 2)) > 0.85


def test_too_few_synthetic_rows_score_nothing():
    result = measured("detection", tables_of(normal(50, 0), normal(2, 1), normal(50, 2)))
    assert result.score == 0


def test_invented_categories_are_seen_among_many_real_ones():
    def codes(prefix, seed):
        return {"c": [f"{prefix}{i}" for i in np.random.default_rng(seed).integers(300, size=2000)]}

    assert area(codes("real", 0), codes("invented", 1), codes("real", 2)) > 0.85
