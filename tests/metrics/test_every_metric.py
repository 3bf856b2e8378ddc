"""What must hold for all registered metrics, whatever the tables."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from measuring import shuffled_by_column, tables_of, with_roles

from support import CASES, mixed_table
from synthboard.metrics.registry import packaged_metrics, request
from synthboard.metrics.scoring import measure
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import split

pytestmark = pytest.mark.slow

# Fewer queries take the same paths in less time.
REQUESTS = [request(i, {"queries": 100} if i == "query_error" else {}) for i in packaged_metrics()]
# These train a model for every column, so only a few tests run them.
COSTLY = {"cross_learning"}
# Shrinking a failure would score hundreds of cells, and these are small already.
UNSHRUNK = settings(phases=[Phase.generate])


def scores_of(tables, skip=COSTLY):
    """Scoring itself fails a metric whose value is not finite or whose score is not in [0, 1]."""
    with np.errstate(all="ignore"):
        scored = {each.id: measure(tables, each) for each in REQUESTS if each.id not in skip}
    assert {i: score.note for i, (score, _) in scored.items() if score.status == "failed"} == {}
    for metric_id, (score, details) in scored.items():
        assert score.status == "ok" or score.note
        if score.status == "ok":
            assert (score.score is not None) == packaged_metrics()[metric_id].has_score
        if details is not None and "score" in details:
            assert details["score"].between(0, 1).all(), metric_id
    return {metric_id: score for metric_id, (score, _) in scored.items()}


def numbers_of(scores):
    numbers = {
        (i, field): getattr(s, field) for i, s in scores.items() for field in ("value", "score")
    }
    return {key: number for key, number in numbers.items() if number is not None}


def applying(scores):
    return {metric_id for metric_id, score in scores.items() if score.status == "ok"}


def remembered():
    kept = {}
    return lambda key, compute: kept[key] if key in kept else kept.setdefault(key, compute())


def numeric_changed(frame, change):
    names = [name for name in frame if frame[name].dtype.kind in "if"]
    return frame.assign(**{name: change(frame[name].astype(float)) for name in names})


DAMAGES = {
    "collapsed": lambda frame: frame.iloc[[0] * len(frame)],
    "shuffled": shuffled_by_column,
    "shifted": lambda frame: numeric_changed(frame, lambda v: v + v.max() - v.min()),
    "far away": lambda frame: numeric_changed(frame, lambda v: np.sign(v - v.quantile()) * 1e300),
    "emptied": lambda frame: frame.mask(np.ones(frame.shape, bool)),
    "invented": lambda frame: frame.assign(**dict.fromkeys(frame.select_dtypes("category"), "new")),
    "one row": lambda frame: frame[:1],
}


def column_of(kind, base, rng):
    """`base` is shared by a table's columns, so that they predict each other."""
    values = base + rng.normal(size=len(base)) / 2
    return pd.Series(
        {
            "normal": lambda: values,
            "huge": lambda: values * 1e200,
            "tiny": lambda: values * 1e-200,
            "whole": lambda: 2**62 + (values * 5).astype(np.int64),
            "mostly zero": lambda: np.where(values > 1, values, 0),
            "constant": lambda: np.full(len(base), 0.1),
            "date": lambda: np.datetime64("2020-01-01") + (values * 99).astype("timedelta64[D]"),
            "flag": lambda: values > 0,
            "letters": lambda: values.round().astype(str),
            "unique": lambda: values.astype(str),
            "one word": lambda: np.full(len(base), "same"),
        }[kind]()
    )


@st.composite
def cells(draw):
    kinds = ["normal", "huge", "tiny", "whole", "mostly zero", "constant", "date"]
    kinds += ["flag", "letters", "unique", "one word"]
    shapes = st.tuples(st.sampled_from(kinds), st.sampled_from([0, 0, 0.2, 0.97]))
    columns = draw(st.lists(shapes, min_size=1, max_size=4))
    sizes = [draw(st.sampled_from([60, 5, 17, 90])) for _ in range(3)]
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    base, frame = rng.normal(size=sum(sizes)), pd.DataFrame()
    for position, (kind, gaps) in enumerate(columns):
        column = column_of(kind, base, rng)
        frame[f"c{position}"] = column.mask(rng.random(len(base)) < gaps) if gaps else column
    parts = [frame.iloc[rows] for rows in np.split(np.arange(len(base)), np.cumsum(sizes[:2]))]
    first, last = frame.columns[[0, -1]]
    tables = tables_of(*parts, target=draw(st.sampled_from([first, None])), cache=remembered())
    if first == last:
        return tables
    return with_roles(tables, keys=(first,), sensitive=(last,), key_pairs=((first, last),))


def with_synthetic(tables, frame):
    changed = tables_of(tables.train, frame, tables.holdout, kinds=tables.schema.columns)
    return replace(changed, schema=tables.schema, cache=tables.cache)


@settings(UNSHRUNK, max_examples=40)
@given(cells(), st.sampled_from(sorted(DAMAGES)))
def test_damage_breaks_no_metric_and_does_not_change_which_apply(tables, damage):
    damaged = with_synthetic(tables, DAMAGES[damage](tables.synthetic))
    assert applying(scores_of(damaged, skip=())) == applying(scores_of(tables, skip=()))


@settings(UNSHRUNK, max_examples=12)
@given(cells(), st.lists(st.text(), min_size=4, max_size=4, unique=True))
def test_renaming_columns_changes_nothing(tables, names):
    new = dict(zip(tables.schema.columns, names, strict=False))
    frames = (f.rename(columns=new) for f in (tables.train, tables.synthetic, tables.holdout))
    schema = tables.schema
    renamed = with_roles(
        tables_of(*frames, target=new.get(schema.target)),
        keys=tuple(map(new.get, schema.keys)),
        sensitive=tuple(map(new.get, schema.sensitive)),
        key_pairs=tuple((new[a], new[b]) for a, b in schema.key_pairs),
    )
    assert numbers_of(scores_of(renamed, skip=())) == numbers_of(scores_of(tables, skip=()))


@settings(UNSHRUNK, max_examples=12)
@given(cells())
def test_the_order_of_synthetic_rows_and_columns_changes_nothing(tables):
    reordered = with_synthetic(tables, tables.synthetic.iloc[::-1, ::-1])
    expected = pytest.approx(numbers_of(scores_of(tables, skip=())), rel=1e-9, abs=1e-9)
    assert numbers_of(scores_of(reordered, skip=())) == expected


@cache
def ordinary_cell():
    def frame(seed):
        mixed = mixed_table(400, seed).frame
        return mixed.assign(shade=(mixed["x"] // 12).astype(str).astype("category"))

    tables = tables_of(*map(frame, range(3)), target="label", cache=remembered())
    return with_roles(tables, keys=("shade",), sensitive=("label",), key_pairs=(("x", "gappy"),))


@cache
def ordinary_scores(damage=None):
    tables = ordinary_cell()
    change = DAMAGES.get(damage, lambda frame: tables.train if damage == "copy" else frame)
    return scores_of(with_synthetic(tables, change(tables.synthetic)), skip=())


PAIRS = """pearson_similarity spearman_similarity pair_trends sdmetrics_pair_trends
    contingency_similarity association_similarity key_association_similarity chi_squared_agreement
    three_way_marginals field_correlation_stability deep_structure_stability sqs detection
    multivariate_similarity beta_recall prediction cross_learning feature_importance f_score
    query_error dependence augmentation subgroup_utility inference_agreement"""
POSITIONS = """ks_complement column_shapes range_coverage mean_similarity median_similarity
    wasserstein jensen_shannon hellinger kl_divergence field_distribution_stability detection
    logistic_detection alpha_precision multivariate_similarity query_error column_fidelity"""
SPREAD = """tv_complement category_coverage frequency_coverage std_similarity iqr_similarity
    chi_squared missing_value_similarity"""
OUGHT_TO_SEE = {
    "shuffled": f"{PAIRS} rule_violations",
    "shifted": f"{POSITIONS} boundary_adherence pair_trends three_way_marginals sqs",
    "collapsed": f"{PAIRS} {POSITIONS} {SPREAD}",
    "invented": "category_adherence category_coverage tv_complement detection prediction",
}


@pytest.mark.parametrize("damage", OUGHT_TO_SEE)
def test_damage_lowers_the_scores_that_ought_to_see_it(damage):
    fresh, damaged = ordinary_scores(), ordinary_scores(damage)
    blind = [i for i in OUGHT_TO_SEE[damage].split() if damaged[i].score > fresh[i].score - 0.005]
    assert blind == []


def test_every_fidelity_and_utility_score_sees_some_damage():
    scored = {
        i for i, s in ordinary_scores().items() if s.score is not None and s.pillar != "privacy"
    }
    assert scored == set(" ".join(OUGHT_TO_SEE.values()).split())


def test_a_copy_is_perfect_wherever_the_training_rows_are_the_yardstick():
    scores = ordinary_scores("copy")
    judged = set(" ".join(OUGHT_TO_SEE.values()).split()) - {"detection", "multivariate_similarity"}
    assert {i: scores[i].score for i in judged} == pytest.approx(dict.fromkeys(judged, 1))


REFUSED_OR_NOT_ONE_TABLE = ("infinities", "rows_5", "dcr_", "hma_")


@pytest.mark.parametrize(
    "path",
    [p for p in sorted(CASES.glob("*.csv")) if not p.stem.startswith(REFUSED_OR_NOT_ONE_TABLE)],
    ids=lambda path: path.stem,
)
def test_awkward_files_are_scored_in_every_column(path):
    target = "y" if path.stem == "all_numeric" else "label"
    parts = split(load(DatasetConfig(path=str(path), target=target)), SplitConfig(), seed=0)
    train, holdout = parts.train.main.modelled(), parts.holdout.main.modelled()
    frames = train.frame, shuffled_by_column(train.frame), holdout.frame
    tables = tables_of(*frames, target=target, kinds=train.schema.columns)
    assert {"detection", "pair_trends"} <= applying(scores_of(tables))
    shapes = measure(tables, request("column_shapes"))[1]
    assert shapes["column"].tolist() == [name for name in train.frame if train.frame[name].count()]
    assert (shapes["value"] == 1).all()
