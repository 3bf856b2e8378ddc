import numpy as np
import pandas as pd
import pytest
from measuring import Kept, measured, shuffled_by_column, tables_of
from omegaconf import OmegaConf
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB

from support import ROOT, data_file
from synthboard.common.errors import InputError
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.metrics.utility.model_comparison import ModelComparison
from synthboard.metrics.utility.predictable import predictable_columns, predictable_skill
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import split

BAYES = {"_target_": "sklearn.naive_bayes.GaussianNB"}
LEAST_SQUARES = {"_target_": "sklearn.linear_model.LinearRegression"}


def people(rows, seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(2, rows))
    size = np.array(["small", "medium", "large"])[
        np.digitize(x + rng.normal(size=rows) / 2, [-0.6, 0.4])
    ]
    return pd.DataFrame(
        {"x": x, "noise": noise, "y": 40 * x + rng.normal(0, 20, rows), "size": size}
    )


TRAIN, FRESH, HOLDOUT = people(300, 0), people(300, 1), people(200, 2)


def cell(synthetic=FRESH, target="size", columns=TRAIN.columns, **settings):
    return tables_of(TRAIN[list(columns)], synthetic, HOLDOUT, target=target, **settings)


def by_measure(result, side):
    return result.details.set_index("measure")[side].to_dict()


def test_classification_agrees_with_scikit_learn():
    result = measured("prediction", cell(columns=["x", "size"]), learner=BAYES)
    skills = []
    for side, frame in (("real", TRAIN), ("synthetic", FRESH)):
        model = GaussianNB().fit(frame[["x"]], frame["size"])
        chances, guesses = model.predict_proba(HOLDOUT[["x"]]), model.predict(HOLDOUT[["x"]])
        area = metrics.roc_auc_score(HOLDOUT["size"], chances, multi_class="ovr")
        expected = {
            "auc": area,
            "f1": metrics.f1_score(HOLDOUT["size"], guesses, average="macro"),
            "accuracy": metrics.accuracy_score(HOLDOUT["size"], guesses),
            "skill": 2 * area - 1,
        }
        assert by_measure(result, side) == pytest.approx(expected)
        skills.append(2 * area - 1)
    assert (result.value, result.score) == pytest.approx((area, min(skills[1] / skills[0], 1)))


def test_regression_agrees_with_scikit_learn():
    halved = FRESH.assign(y=FRESH["y"] / 2)
    result = measured("prediction", cell(halved, "y", ["x", "y"]), learner=LEAST_SQUARES)
    real, synthetic = (
        LinearRegression().fit(frame[["x"]], frame["y"]).predict(HOLDOUT[["x"]])
        for frame in (TRAIN, halved)
    )
    truth = HOLDOUT["y"]
    assert result.value == pytest.approx(metrics.root_mean_squared_error(truth, synthetic))
    assert by_measure(result, "real")["mae"] == pytest.approx(
        metrics.mean_absolute_error(truth, real)
    )
    ratio = metrics.r2_score(truth, synthetic) / metrics.r2_score(truth, real)
    assert result.score == pytest.approx(ratio)
    assert (result.unit, result.higher_is_better) == ("RMSE", False)


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["boosting", "linear", "forest"])
@pytest.mark.parametrize("target", ["size", "y"])
def test_a_copy_in_any_order_keeps_all_the_skill(learner, target):
    assert measured("prediction", cell(TRAIN[::-1], target), learner=learner).score == 1


@pytest.mark.slow
def test_noise_has_no_skill_on_average():
    kept = Kept()
    cells = [cell(shuffled_by_column(TRAIN, seed), cache=kept) for seed in range(10)]
    assert np.mean([measured("prediction", each).value for each in cells]) == pytest.approx(
        0.5, abs=0.06
    )


def test_a_lost_class_has_an_auc_of_one_half():
    result = measured("prediction", cell(FRESH.assign(size="small")))
    assert (result.value, result.score) == (0.5, 0)


def test_rows_without_a_target_are_left_out():
    def padded(frame):
        return pd.concat([frame, frame[:50].assign(size=None)])

    tables = tables_of(*map(padded, (TRAIN, FRESH, HOLDOUT)), target="size")
    expected = measured("prediction", cell(), learner=BAYES).value
    assert measured("prediction", tables, learner=BAYES).value == pytest.approx(expected)


def test_classes_of_a_few_rows_do_not_make_boosting_diverge():
    train, holdout = people(2500, 0), people(1000, 2)
    train.loc[:4, "size"] = list("abbcc")
    tables = tables_of(train, train, holdout)
    # A linear model is the best there is here.
    boosted, linear = (
        ModelComparison(tables, learner, "size", quick=True).measures()[0]["auc"]
        for learner in ("boosting", "linear")
    )
    assert boosted == pytest.approx(linear, abs=0.02)


@pytest.mark.slow
def test_more_categories_than_boosting_takes():
    def shops(seed):
        codes = np.random.default_rng(seed).zipf(1.3, 1200) % 2000
        return {"shop": codes.astype(str), "even": codes % 2 == 0}

    assert measured("prediction", tables_of(*map(shops, range(3)), target="even")).value > 0.9
    assert measured("prediction", tables_of(*map(shops, range(3)), target="shop")).score > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "reason"), [(None, "names no target"), ("noise", "not predictable")]
)
def test_without_a_predictable_target_other_columns_stand_in(target, reason):
    result = measured("prediction", cell(target=target))
    assert reason in result.note
    assert set(result.details["column"]) == {"x", "y", "size"}
    assert result.value == result.score == measured("cross_learning", cell()).score > 0.9


@pytest.mark.slow
def test_small_tables_of_noise_are_not_predictable_by_luck():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 20))).add_prefix("v")
    frame = frame.astype(object).assign(**{name: frame[name] > 0 for name in frame.columns[:14]})
    tables = tables_of(frame.infer_objects()[:48], frame, frame[48:])
    with pytest.raises(NotApplicable, match="no column is predictable"):
        measured("prediction", tables)


def test_predictability_is_the_same_however_the_rows_are_split():
    frame = people(5200, 0).assign(tag=[f"t{i % 1700}" for i in range(5200)])
    kept, skills = Kept(), set()
    for seed, cuts in enumerate([(4000, 5200), (1700, 3400)]):
        rows = frame.sample(frac=1, random_state=seed)
        train, holdout, spare = rows[: cuts[0]], rows[cuts[0] : cuts[1]], rows[cuts[1] :]
        spare = spare if len(spare) else None
        skills.add(
            predictable_skill(tables_of(train, train, holdout, spare, seed=seed), "boosting", "y")
        )
        predictable_skill(tables_of(train, train, holdout, spare, cache=kept), "boosting", "y")
    assert len(skills) == len(kept) == 1
    assert skills.pop() > 0.7


def test_a_wide_table_tries_its_most_associated_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 30))).add_prefix("v")
    frame["v29"] += 3 * frame["v17"]
    assert set(predictable_columns(tables_of(frame, frame), "linear", 4)) == {"v17", "v29"}


@pytest.mark.slow
def test_real_results_are_kept_for_other_cells_and_no_other_split():
    kept = Kept()
    alone = measured("prediction", cell())
    measured("prediction", cell(TRAIN, cache=kept))
    pd.testing.assert_frame_equal(measured("prediction", cell(cache=kept)).details, alone.details)
    assert len(kept) == 2
    measured("prediction", tables_of(HOLDOUT, FRESH, TRAIN, target="size", cache=kept))
    assert len(kept) == 3
    measured("prediction", cell(cache=kept), learner="linear")
    assert len(kept) == 5


def test_a_users_learners_one_for_each_kind_of_target():
    classifier = {"_target_": "sklearn.svm.LinearSVC", "C": 0.5}
    both = {"classifier": classifier, "regressor": LEAST_SQUARES}
    assert measured("cross_learning", cell(), learner=both).score > 0.9
    with pytest.raises(InputError, match="needs a regressor"):
        measured("prediction", cell(target="y"), learner=classifier)
    with pytest.raises(InputError, match="Did you mean 'linear'"):
        measured("prediction", cell(), learner="liner")


@pytest.mark.parametrize(
    ("name", "published"),
    [("adult", 0.927), ("default", 0.770), ("shoppers", 0.926), ("magic", 0.946)],
)
def test_the_real_model_matches_the_published_one(name, published):
    saved = OmegaConf.load(ROOT / "conf" / "dataset" / f"{name}.yaml")
    data_file(saved.path)
    data_file(saved.get("published_holdout", saved.path))
    source = load(OmegaConf.to_object(OmegaConf.merge(DatasetConfig, saved)))
    parts = split(source, SplitConfig(holdout=0.1, fixed=True), seed=0)
    _, details = score_dataset(parts, parts.holdout, [request("prediction")])["prediction"]
    assert details.set_index("measure").loc["auc", "real"] == pytest.approx(published, abs=0.01)


def wide(rows, seed):
    """200 columns of noise, and last of all a curved relation that no correlation would show."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 200))).add_prefix("noise")
    x = rng.normal(size=rows)
    return table.assign(x=x, y=x**2 + rng.normal(0, 0.3, rows))


@pytest.mark.slow
def test_a_wide_tables_small_model_finds_the_one_column_that_tells_and_no_skill_in_noise():
    tables = tables_of(wide(300, 0), wide(300, 1), wide(150, 2), target="y")
    assert predictable_skill(tables, "boosting", "y") > 0.6
    assert not any(predictable_skill(tables, "boosting", f"noise{n}") for n in range(3))
