"""Augmentation, subgroups and inference, each on a planted fault."""

import numpy as np
import pandas as pd
import pytest
from measuring import Kept, measured, shuffled_by_column, tables_of, with_roles
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from statsmodels.formula import api as formulas

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import NotApplicable


def people(rows, seed, minority_slope=2.0, minority_shift=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("x")
    minority = rng.random(rows) < 0.15
    signal = (
        np.where(minority, minority_slope, 2.0) * frame["x0"] + frame.iloc[:, 1:].sum(axis=1) / 3
    )
    amount = signal + minority * minority_shift + rng.normal(size=rows)
    return frame.assign(group=np.where(minority, "few", "many"), y=amount)


def hired(frame):
    return frame.assign(y=frame["y"] > 0.5)


TRAIN, FRESH, HOLDOUT = (people(2000, seed) for seed in range(3))
KEPT = Kept()


def cell(synthetic, form=hired):
    return tables_of(*map(form, (TRAIN, synthetic, HOLDOUT)), target="y", cache=KEPT)


@pytest.mark.slow
def test_real_rows_add_skill_and_noise_takes_it_away():
    fresh, noise = (measured("augmentation", cell(s)) for s in (FRESH, shuffled_by_column(TRAIN)))
    assert fresh.value > 0.05
    assert fresh.score > 0.8
    assert noise.value < -0.1
    assert noise.score == 0
    assert "adding the synthetic rows to 100 real ones changes skill by -" in noise.note


def test_rows_that_repeat_a_few_add_nothing():
    assert measured("augmentation", cell(FRESH.iloc[np.arange(2000) % 20])).score < 0.05


def test_the_fewer_the_real_rows_the_more_is_gained():
    few, many = (measured("augmentation", cell(FRESH), learner="linear", rows=n) for n in (20, 400))
    assert few.value > 0.05 > many.value


@pytest.mark.slow
def test_a_minority_that_is_served_badly_is_found_where_the_mean_hides_it():
    tables = cell(people(2000, 1, minority_slope=-2))
    result = measured("subgroup_utility", tables, column="group")
    assert measured("prediction", tables).score > 0.75
    assert result.score < 0.3
    assert result.details["group"].tolist() == ["few", "many"]
    assert measured("subgroup_utility", cell(FRESH)).score > 0.9


def test_skill_and_fairness_agree_with_scikit_learn():
    biased = people(2000, 1, minority_shift=-2)
    worst = measured("subgroup_utility", cell(biased), learner="linear").details.iloc[0]
    holdout, gaps, skills = hired(HOLDOUT), [], []
    for frame in map(hired, (TRAIN, biased)):
        inputs, held = (pd.get_dummies(each.drop(columns="y")) for each in (frame, holdout))
        model = LogisticRegression().fit(inputs, frame["y"])
        guessed, rows = pd.Series(model.predict(held)), holdout["group"] == worst["group"]
        rates = guessed.groupby([holdout["y"], holdout["group"]]).mean().unstack()
        gaps.append(
            [np.ptp(guessed.groupby(holdout["group"]).mean()), np.ptp(rates.values, 1).max()]
        )
        skills.append(
            2 * roc_auc_score(holdout["y"][rows], model.predict_proba(held[rows])[:, 1]) - 1
        )
    changes = worst[["parity_change", "odds_change"]].tolist()
    assert changes == pytest.approx(np.subtract(gaps[1], gaps[0]), abs=0.01)
    assert min(changes) > 0.15
    assert worst[["real", "synthetic"]].tolist() == pytest.approx(skills, abs=0.002)


def test_the_roles_choose_the_groups_and_numbers_are_cut_in_quarters():
    tables = with_roles(cell(FRESH, pd.DataFrame), keys=("x3",), sensitive=("y",))
    details = measured("subgroup_utility", tables, learner="linear").details
    assert set(details["column"]) == {"x3"}
    assert sorted(details["group"])[:2] == ["from 0% to 25%", "from 25% to 50%"]
    assert details["rows"].sum() == len(HOLDOUT)


@pytest.mark.parametrize(("form", "model"), [(pd.DataFrame, formulas.ols), (hired, formulas.logit)])
def test_the_overlap_is_karrs(form, model):
    bent = people(1500, 1, minority_shift=0.3)
    result = measured("inference_agreement", cell(bent, form), predictors=["x0", "x1", "group"])
    formula = "y ~ x0 + x1 + I(1.0 * (group == 'few'))"
    real, synthetic = (
        model(formula, form(frame).astype({"y": float})).fit(disp=0) for frame in (TRAIN, bent)
    )
    (a, b), (c, d) = (fit.conf_int().to_numpy()[1:].T for fit in (real, synthetic))
    common = np.minimum(b, d) - np.maximum(a, c)
    expected = (common / (b - a) + common / (d - c)) / 2
    assert result.details["term"].tolist() == ["x0", "x1", "group is few"]
    assert result.details["value"].to_numpy() == pytest.approx(expected, abs=2e-3)
    assert result.details["real"].to_numpy() == pytest.approx(real.params[1:], rel=1e-4)
    assert result.value == pytest.approx(expected.mean(), abs=2e-3)


def test_other_real_rows_score_about_as_well_as_a_copy():
    results = [measured("inference_agreement", cell(people(2000, s))) for s in range(3, 9)]
    assert np.mean([each.value for each in results]) == pytest.approx(0.71, abs=0.08)
    assert np.mean([each.score for each in results]) > 0.95
    assert not any("effect" in each.note for each in results)


@pytest.mark.parametrize(("slope", "fault"), [(-2, "reverse"), (0, "lose most or all of")])
def test_null_terms_do_not_hide_the_fate_of_the_one_real_effect(slope, fault):
    def rows(seed, slope):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(1000, 10))).add_prefix("x")
        frame["who"] = rng.choice(["Mbeki", "Okonkwo"], 1000, p=[0.6, 0.4])
        return frame.assign(y=slope * (frame["who"] == "Okonkwo") + rng.normal(size=1000))

    result = measured("inference_agreement", tables_of(rows(0, 2), rows(1, slope), target="y"))
    assert result.score < 0.1
    assert result.note.endswith(f"of 'y'; the synthetic rows {fault} an effect of 'who'")


def test_one_lost_effect_among_many_halves_the_score():
    frame = FRESH.assign(x7=FRESH["x7"].to_numpy()[::-1])
    assert measured("inference_agreement", cell(frame, pd.DataFrame)).score < 0.55


def test_a_weakened_effect_is_caught_though_prediction_misses_it():
    tables = cell(FRESH.assign(y=FRESH["y"] + np.random.default_rng(9).normal(0, 3, 2000)))
    assert measured("prediction", tables, learner="linear").score > 0.95
    assert measured("inference_agreement", tables).score < 0.3


def test_vague_intervals_and_lost_columns_earn_little():
    vague = measured("inference_agreement", cell(FRESH[:30], pd.DataFrame))
    assert vague.value > 0.4
    assert vague.score < 0.2
    lost = measured("inference_agreement", cell(FRESH.assign(x0=1.0)), predictors=["x0"])
    assert (lost.value, lost.score) == (0, 0)


def test_separated_classes_give_no_intervals():
    frame = TRAIN[["x0"]].assign(y=TRAIN["x0"] > 0)
    with pytest.raises(NotApplicable, match="finite intervals"):
        measured("inference_agreement", tables_of(frame, frame, target="y"))


@pytest.mark.parametrize(
    ("metric_id", "options", "message"),
    [
        ("augmentation", {"rows": 0}, "at least 2"),
        ("subgroup_utility", {"column": "grup"}, "Did you mean 'group'"),
        ("subgroup_utility", {"column": "y"}, "other than the target"),
        ("inference_agreement", {"predictors": ["grup"]}, "Did you mean 'group'"),
        ("inference_agreement", {"predictors": []}, "other than the target"),
    ],
)
def test_a_bad_option_is_explained(metric_id, options, message):
    with pytest.raises(ShareableError, match=message):
        measured(metric_id, cell(FRESH), **options)
