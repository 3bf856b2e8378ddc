import numpy as np
import pandas as pd
import pytest
from measuring import measured, shuffled_by_column, tables_of
from scipy.stats import ks_2samp, spearmanr
from scipy.stats.contingency import association

from synthboard.metrics.definition import NotApplicable


def table(rows, seed):
    rng = np.random.default_rng(seed)
    x, a, b, c = rng.normal(size=(4, rows))
    kind = rng.integers(4, size=rows)
    return pd.DataFrame(
        {
            "x": x,
            "line": x + a,
            "bend": x**2 + b / 2,
            "gappy": np.where(kind == 0, np.nan, c),
            "kind": kind.astype(str),
            "twin": np.where(rng.random(rows) < 0.7, kind, 0).astype(str),
        }
    )


TRAIN, FRESH, HOLDOUT = (table(3000, seed) for seed in range(3))
BOTH = ["column_fidelity", "dependence"]


def score(metric_id, synthetic, columns=TRAIN.columns, holdout=HOLDOUT):
    return measured(metric_id, tables_of(TRAIN[list(columns)], synthetic, holdout)).score


@pytest.mark.parametrize("holdout", [HOLDOUT, None], ids=["holdout", "none"])
@pytest.mark.parametrize("metric_id", BOTH)
def test_a_copy_earns_no_more_than_other_real_rows(metric_id, holdout):
    assert score(metric_id, TRAIN, holdout=holdout) == 1
    assert score(metric_id, FRESH, holdout=holdout) > 0.99


@pytest.mark.parametrize("metric_id", BOTH)
def test_training_rows_mend_a_bad_sample_no_better_than_other_real_rows(metric_id):
    bad = shuffled_by_column(table(3000, 3)).assign(x=0.0, kind="0")
    copied, fresh = (score(metric_id, pd.concat([real, bad])) for real in (TRAIN, FRESH))
    assert copied == pytest.approx(fresh, abs=0.02)
    assert copied < 0.95


@pytest.mark.parametrize("share", [0, 0.25, 0.5, 0.75])
def test_dependence_is_the_share_of_rows_that_keep_it(share):
    kept = int(share * len(FRESH))
    mixed = pd.concat([FRESH[:kept], shuffled_by_column(FRESH[kept:])])
    assert score("dependence", mixed) == pytest.approx(share, abs=0.04)
    assert score("column_fidelity", mixed) > 0.99


def test_losing_one_of_two_equal_links_halves_dependence():
    def pairs(first, second):
        return first[["x", "line"]].join(second[["x", "line"]][::-1].reset_index(), rsuffix="2")

    train, holdout = (pairs(real, real).drop(columns="index") for real in (TRAIN, HOLDOUT))
    half = pairs(FRESH, shuffled_by_column(FRESH))
    assert measured("dependence", tables_of(train, half, holdout)).score == pytest.approx(
        0.5, abs=0.04
    )


def test_dependence_ignores_the_single_columns():
    warped = FRESH.assign(x=np.exp(FRESH["x"]), line=FRESH["line"] + 100)
    assert score("dependence", warped) == pytest.approx(score("dependence", FRESH))
    assert score("column_fidelity", warped) < 0.8


@pytest.mark.parametrize(
    ("columns", "wrong"),
    [
        (["x", "line"], FRESH.assign(line=-FRESH["line"])),
        (["x", "bend"], shuffled_by_column(FRESH)),
        (["gappy", "kind"], shuffled_by_column(FRESH)),
        (
            ["kind", "twin"],
            FRESH.assign(kind=FRESH["kind"].map(dict(zip("0123", "1230", strict=True)))),
        ),
        (TRAIN.columns, FRESH.iloc[[0] * 3000]),
        (TRAIN.columns, shuffled_by_column(table(30_000, 4))),
        (TRAIN.columns, shuffled_by_column(FRESH)[:10]),
    ],
    ids=["sign", "curve", "gaps", "relabelled", "constant", "many", "few"],
)
def test_the_wrong_pattern_earns_little(columns, wrong):
    assert score("dependence", FRESH, columns) > 0.95
    assert score("dependence", wrong, columns) < 0.15


def test_an_exaggerated_link_costs_as_a_weakened_one_does():
    assert score("dependence", FRESH.assign(line=FRESH["x"]), ["x", "line"]) < 0.5


def test_the_strength_of_a_pair_agrees_with_scipy():
    def strength(frame):
        return measured("dependence", tables_of(frame, frame, frame)).details["real"].item()

    counts = pd.crosstab(TRAIN["kind"], TRAIN["twin"])
    assert strength(TRAIN[["kind", "twin"]]) == pytest.approx(
        association(counts, "tschuprow"), rel=0.02
    )
    # Where a column has two values, its only contrast is its rank.
    signs = (TRAIN[["x", "line"]] > 0).astype(float)
    assert strength(signs) == pytest.approx(spearmanr(signs).statistic, rel=0.02)


def test_one_row_makes_no_link():
    train, fresh, holdout = (table(120, seed)[["x", "line", "kind", "twin"]] for seed in range(3))
    plain = measured("dependence", tables_of(train, fresh, holdout)).score
    train.loc[0], holdout.loc[0] = None, None
    assert measured("dependence", tables_of(train, fresh, holdout)).score > plain - 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "columns"), [(30, 3), (200, 40), (3000, 2), (500, 1)])
def test_independent_real_columns_leave_nothing_to_score(rows, columns):
    for seed in range(10):
        values = np.random.default_rng(seed).normal(size=(3, rows, columns))
        with pytest.raises(NotApplicable, match="no clear dependence"):
            measured("dependence", tables_of(*(pd.DataFrame(v).add_prefix("v") for v in values)))


def test_a_column_is_as_close_as_scipy_says_and_its_gaps_count():
    real, synthetic = (1 - ks_2samp(HOLDOUT["x"], x).statistic for x in (TRAIN["x"], FRESH["line"]))
    wide = FRESH.assign(x=FRESH["line"])
    assert score("column_fidelity", wide, ["x"]) == pytest.approx(synthetic / real)
    holed = FRESH.assign(x=FRESH["x"].mask(FRESH.index % 4 > 0))
    assert score("column_fidelity", holed, ["x"]) == pytest.approx(0.25, abs=0.02)


def test_blurring_a_mostly_zero_column_loses_none_of_its_links():
    train, fresh, holdout = (f[["x", "line"]].clip(lower=1) for f in (TRAIN, FRESH, HOLDOUT))
    blurred = fresh + np.random.default_rng(0).normal(0, 1e-3, fresh.shape)
    assert measured("dependence", tables_of(train, blurred, holdout)).score > 0.95
