from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from measuring import measured, tables_of, with_roles
from scipy import stats
from sklearn.metrics import mutual_info_score

from support import mixed_table
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.tools.matrices import association_matrix, pearson_matrix, theils_u

REAL, OTHER = (mixed_table(200, seed).frame.drop(columns="day") for seed in (0, 1))


def labels(column):
    return column.astype(object).map(str)


def overlap(real, synthetic):
    first, second = (frame.value_counts(normalize=True) for frame in (real, synthetic))
    return 1 - first.sub(second, fill_value=0).abs().sum() / 2


def association(frame, a, b):
    """By scipy, a pair at a time. A numeric column comes first."""
    if frame[a].dtype == "category":
        return stats.contingency.association(pd.crosstab(labels(frame[a]), labels(frame[b])))
    if frame[b].dtype != "category":
        return stats.pearsonr(*frame[[a, b]].dropna().to_numpy(float).T).statistic
    known = frame[frame[a].notna()]
    groups = [group.to_numpy(float) for _, group in known[a].groupby(labels(known[b]))]
    between = stats.f_oneway(*groups).statistic * (len(groups) - 1)
    return (between / (between + len(known) - len(groups))) ** 0.5


def test_association_similarity_agrees_with_scipy():
    result = measured("association_similarity", tables_of(REAL, OTHER))
    gaps = []
    for row in result.details.itertuples():
        real, synthetic = (association(f, row.column_a, row.column_b) for f in (REAL, OTHER))
        assert (row.real, row.synthetic) == pytest.approx((real, synthetic))
        assert row.difference == pytest.approx(synthetic - real)
        gaps.append(abs(real - synthetic) / (1 if REAL[row.column_b].dtype == "category" else 2))
    # Six columns vary.
    assert len(gaps) == 15
    assert result.value == pytest.approx(1 - np.mean(gaps))


def test_key_association_similarity_takes_the_named_pairs_in_either_order():
    tables = tables_of(REAL, OTHER)
    with pytest.raises(NotApplicable, match="key_pairs"):
        measured("key_association_similarity", tables)
    result = measured("key_association_similarity", with_roles(tables, key_pairs=(("label", "x"),)))
    gap = association(REAL, "x", "label") - association(OTHER, "x", "label")
    assert result.value == pytest.approx(1 - abs(gap))


def test_theils_u_goes_both_ways():
    encoded = tables_of(REAL[["colour", "label"]], REAL).encoded
    matrix = association_matrix(encoded.train, encoded.encoding.sizes, theils_u)
    colour, label = labels(REAL["colour"]), labels(REAL["label"])
    expected = [mutual_info_score(colour, label) / mutual_info_score(c, c) for c in (colour, label)]
    assert [matrix[0, 1], matrix[1, 0]] == pytest.approx(expected)


def test_a_column_that_is_constant_where_the_other_is_known_has_no_correlation():
    matrix = pearson_matrix(np.array([[0.1, 0.1, 0.1, 5], [1, 2, 4, np.nan]]))
    assert np.isnan(matrix[0, 1])


def test_pair_trends_bins_both_tables_on_the_real_range():
    real = {"n": [0.0, 5, 10, np.nan], "c": list("aabb")}
    # The first, third and fourth rows fall in the real rows' cells, by the open ends.
    synthetic = {"n": [-70.0, 4.9, 99, np.nan], "c": list("aabb")}
    assert measured("pair_trends", tables_of(real, synthetic)).value == 0.75


def test_pair_trends_is_the_mean_over_all_kinds_of_pair():
    tables = tables_of(REAL, OTHER)
    pairs = measured("pair_trends", tables).details.set_index(["column_a", "column_b"])["value"]
    # Of 21 pairs, the constant's three with other numerics have no correlation.
    assert len(pairs) == 18
    for metric_id in ("pearson_similarity", "contingency_similarity"):
        for row in measured(metric_id, tables).details.itertuples():
            assert pairs[row.column_a, row.column_b] == row.value


def test_pearson_difference_is_the_frobenius_norm():
    real, other = (frame[["x", "gappy", "count"]].astype(float) for frame in (REAL, OTHER))
    result = measured("pearson_difference", tables_of(real, other))
    assert result.value == pytest.approx(np.linalg.norm(real.corr() - other.corr()))
    assert result.score is None


def test_chi_squared_agreement_balances_dependent_and_independent_pairs():
    a, b, c = np.indices((2, 2, 2)).reshape(3, -1).repeat(10, axis=1).astype(str)
    real = {"a": a, "twin": a, "b": b, "c": c}
    assert measured("chi_squared_agreement", tables_of(real, real)).value == 1
    # The one dependent pair is lost, and one of five independent ones is made dependent.
    moved = tables_of(real, real | {"twin": b})
    assert measured("chi_squared_agreement", moved).value == pytest.approx((0 + 4 / 5) / 2)


@pytest.mark.slow
def test_chi_squared_agreement_calls_pairs_as_scipy_does():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(60, 14)), columns=list("abcdefghijklmn")).astype(str)
    calls = measured("chi_squared_agreement", tables_of(frame, frame)).details["real"]
    tests = [
        stats.chi2_contingency(pd.crosstab(frame[a], frame[b])) for a, b in combinations(frame, 2)
    ]
    assert calls.any()
    assert calls.tolist() == [test.pvalue < 0.05 for test in tests]


def test_three_way_marginals_see_what_no_pair_shows():
    a, b = np.indices((2, 2)).reshape(2, -1).astype(bool)
    tables = tables_of({"a": a, "b": b, "c": a ^ b}, {"a": a, "b": b, "c": a == b})
    assert measured("pair_trends", tables).value == 1
    assert measured("three_way_marginals", tables).value == 0


def test_joint_tables_of_thousands_of_categories():
    rng = np.random.default_rng(0)
    real = pd.DataFrame(rng.integers(9000, size=(5000, 3)), columns=list("abc")).astype(str)
    synthetic = pd.concat([real[:2000], real[2000:].assign(b=real["a"])])
    tables = tables_of(real, synthetic)
    assert measured("three_way_marginals", tables).value == pytest.approx(overlap(real, synthetic))
    pairs = [overlap(real[[a, b]], synthetic[[a, b]]) for a, b in combinations(real, 2)]
    assert measured("contingency_similarity", tables).value == pytest.approx(np.mean(pairs))
