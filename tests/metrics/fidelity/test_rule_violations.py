import numpy as np
import pandas as pd
import pytest
from measuring import Kept, measured, shuffled_by_column, tables_of, with_roles

from synthboard.common.errors import ShareableError
from synthboard.metrics.definition import NotApplicable

COUNTRIES = {"Oslo": "NO", "Bergen": "NO", "Lyon": "FR", "Nice": "FR"}
RULES = {"city fixes country", "end follows start closely", "total = net + tax + fee"}


def orders(rows, seed):
    rng = np.random.default_rng(seed)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    net, tax, fee = rng.normal(0, [[90], [20], [3]], (3, rows))
    city = rng.choice(list(COUNTRIES), rows)
    return pd.DataFrame(
        {
            "city": city,
            "country": [COUNTRIES[each] for each in city],
            "start": start,
            "end": start + pd.to_timedelta(rng.integers(0, 9, rows), "D"),
            # Each is rounded alone, so the sum is sometimes a cent off.
            "total": (net + tax + fee).round(2),
            "net": net.round(2),
            "tax": tax.round(2),
            "fee": fee.round(2),
            "tiny": rng.normal(size=rows) / 1e4,
            "gappy": np.where(rng.random(rows) < 0.98, np.nan, rng.normal(size=rows)),
        }
    )


TRAIN, FRESH, HOLDOUT = (orders(400, seed) for seed in range(3))


def violations(synthetic, train=TRAIN, holdout=HOLDOUT, constraints=()):
    tables = with_roles(tables_of(train, synthetic, holdout), constraints=constraints)
    return measured("rule_violations", tables)


def by_rule(result):
    return result.details.set_index("rule")["value"].to_dict()


def test_the_planted_rules_are_found_and_other_real_rows_obey_them():
    assert by_rule(violations(FRESH)) == dict.fromkeys(RULES, 0)


def test_each_broken_row_is_counted_under_its_rule():
    broken = FRESH.copy()
    broken.loc[:39, "country"] = broken["country"].map({"NO": "FR", "FR": "NO"})
    broken.loc[20:99, "end"] = broken["start"] - pd.Timedelta(days=1)
    broken.loc[396:, "total"] += 0.05
    result = violations(broken)
    assert list(by_rule(result).values()) == pytest.approx([0.2, 0.1, 0.01])
    # Of 400 rows, 84 break one rule and 20 break two.
    assert (result.value, result.score) == pytest.approx((0.26, (296 + 84 / 4 + 20 / 7) / 400))
    assert result.note == '20.0% of the synthetic rows break the rule "end follows start closely"'


def test_samples_that_all_break_one_sum_are_still_told_apart():
    wrong_sum = FRESH.assign(total=FRESH["total"] + 1)
    worse = wrong_sum.assign(country=np.roll(FRESH["country"], 1))
    first, second = violations(wrong_sum), violations(worse)
    assert first.value == second.value == 1
    assert first.score == 0.25 and second.score < 0.21


def test_the_cells_of_a_split_share_one_search():
    cache = Kept()
    results = [
        measured("rule_violations", tables_of(TRAIN, sample, HOLDOUT, cache=cache)).value
        for sample in (FRESH, FRESH.assign(fee=99.0))
    ]
    assert len(cache) == 1 and results == pytest.approx([0, 1], abs=0.01)


def test_gaps_and_invented_values_are_no_way_round_a_rule():
    dodging = FRESH.assign(city="Atlantis", end=pd.NaT, fee=np.nan)
    assert by_rule(violations(dodging)) == dict.fromkeys(RULES, 1)


def test_only_what_is_beyond_the_holdouts_own_slips_counts():
    def slipping(frame, rows):
        return frame.assign(end=frame["end"].mask(frame.index < rows, pd.Timestamp("2001")))

    holdout = slipping(HOLDOUT, 8)
    assert violations(slipping(FRESH, 8), holdout=holdout).score == 1
    assert violations(slipping(FRESH, 48), holdout=holdout).value == pytest.approx(0.1)


def test_shares_that_add_up_to_a_hundred():
    shares = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 99) * 100, columns=[*"abc"])
    found = by_rule(violations(shuffled_by_column(shares), shares, None))
    assert found == {"c = 100 - a - b": 1}


def test_a_table_of_few_distinct_rows_has_its_rules():
    places = TRAIN[["city", "country"]]
    assert set(by_rule(violations(places, places, None))) == {"city fixes country"}


@pytest.mark.parametrize("repeats", [1, 3])
def test_chance_makes_no_rule(repeats):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(np.arange(30), size=(80, 30))).add_prefix("v")
    for column in range(20):
        frame[f"rare{column}"] = rng.random(80) < 0.03
        frame[f"code{column}"] = rng.integers(200, size=80).astype(str)
    with pytest.raises(NotApplicable, match="no rule"):
        violations(frame, pd.concat([frame] * repeats), None)


@pytest.mark.slow
def test_declared_rules_agree_with_sdv():
    from sdv import cag
    from sdv.metadata import Metadata

    def rows(seed, valid):
        rng = np.random.default_rng(seed)
        low, middle, high = rng.integers(0, 9, (3, 200)) * 5.0
        frame = pd.DataFrame({"low": low, "middle": middle, "high": high})
        frame[["p", "q"]] = rng.integers(0, 2, (200, 2))
        frame[["city", "country"]] = orders(200, seed)[["city", "country"]]
        if valid:
            return frame.assign(middle=low + 5, high=low + 10, q=1 - frame["p"])
        frame.loc[:30, "low"] += 2
        frame.loc[190:, "middle"] = np.nan
        return shuffled_by_column(frame)

    ends = {"low_column_name": "low", "high_column_name": "high"}
    real, synthetic = rows(0, True), rows(1, False)
    for kind, arguments in [
        ("FixedCombinations", {"column_names": ["city", "country"]}),
        ("FixedIncrements", {"column_name": "low", "increment_value": 5}),
        ("Inequality", ends),
        ("Inequality", ends | {"strict_boundaries": True}),
        ("Range", ends | {"middle_column_name": "middle"}),
        ("OneHotEncoding", {"column_names": ["p", "q"]}),
    ]:
        kinds = {n: "categorical" if real[n].dtype == object else "numerical" for n in real}
        columns = {name: {"sdtype": sdtype} for name, sdtype in kinds.items()}
        metadata = Metadata.load_from_dict({"tables": {"t": {"columns": columns}}})
        constraint = getattr(cag, kind)(**arguments)
        constraint.fit({"t": real}, metadata)
        expected = 1 - np.mean(constraint.is_valid({"t": synthetic})["t"])
        details = violations(synthetic, real, None, ({"type": kind, **arguments},)).details
        assert expected > 0.1
        assert details.query("source == 'declared'")["value"].item() == pytest.approx(expected)


def test_a_declared_rule_that_real_rows_break_is_pointed_out():
    rule = {"type": "Inequality", "low_column_name": "net", "high_column_name": "tax"}
    assert violations(FRESH, constraints=(rule,)).warnings == [
        'Real rows break the declared rule "net ≤ tax" too.'
    ]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"type": "Inequalty"}, "Did you mean 'Inequality'"),
        ({"type": "Inequality", "low_column_name": "net"}, "high_column_name"),
        ({"type": "OneHotEncoding", "column_names": ["taxx"]}, "Did you mean 'tax'"),
        ({"type": "OneHotEncoding", "column_names": ["city"]}, "does not hold numbers"),
        ({"type": "FixedIncrements", "column_name": "net", "increment_value": 0}, "above 0"),
    ],
)
def test_a_bad_constraint_is_explained(spec, message):
    with pytest.raises(ShareableError, match=message):
        violations(FRESH, constraints=(spec,))
