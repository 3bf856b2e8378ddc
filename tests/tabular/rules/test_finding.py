import numpy as np
import pandas as pd
import pytest
from measuring import shuffled_by_column, tables_of, with_roles
from rule_cases import FOLDER

from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.decimals import UNROUNDED, intended_decimals
from synthboard.tabular.describe import describe
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.loading import load
from synthboard.tabular.rules.coding import Coding
from synthboard.tabular.rules.expression import evaluate, split_formula
from synthboard.tabular.rules.finding import find_rules, rules_from_json, rules_to_json

ROWS = 600
DAY = pd.Timedelta(1, "D")
IN_CASES = {
    "age_from_dates": ["age counts the years of 365.25 days from born to died"],
    "date_gap": ["admitted follows onset closely"],
    "float_noise": [],
    "lab_long": ["test fixes unit", "test sets the range and decimals of value"],
    "sum_rate": ["total = net + tax", "tax = 0.2 * net"],
    "town_state": ["city fixes state, zip and tax_rate"],
    "ward_gps": ["ward sets the range of lat", "ward sets the range of lon"],
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(columns, owners=None, **rules):
    tables = with_roles(tables_of(columns, columns), rules=rules)
    return [rule.text for rule in find_rules(tables.train, tables.schema, owners)]


def money(rng, scale=100):
    return rng.lognormal(np.log(scale), 1, ROWS).round(2)


def days(rng, span=2000, start="2015-01-01"):
    return pd.Series(pd.Timestamp(start) + rng.integers(span, size=ROWS) * DAY)


@pytest.mark.parametrize("case", IN_CASES)
def test_each_case_has_its_rules_and_they_survive_the_cache(case):
    table = load(DatasetConfig(path=str(FOLDER / f"{case}.csv"))).dataset.main
    rules = rules_from_json(rules_to_json(find_rules(table.frame, table.schema)))
    assert [rule.text for rule in rules] == IN_CASES[case]
    values = Coding(table.frame, table.schema).encode(table.frame)
    assert all(rule.broken(values).mean() < 0.005 for rule in rules)
    assert not find_rules(shuffled_by_column(table.frame), table.schema)


def test_a_sum_is_found_despite_slips_gaps_and_a_column_that_nearly_gives_it(rng):
    frame = pd.DataFrame({"a": money(rng), "b": money(rng, 5), "c": money(rng), "d": money(rng)})
    frame["decoy"] = (frame["a"] + frame["c"]) * rng.normal(1, 0.1, ROWS)
    frame["sum due"] = frame["a"] + frame["b"] + frame["c"] + frame["d"]
    frame.loc[:5, "sum due"] *= 10
    frame.loc[400:, ["b", "sum due"]] = np.nan
    assert "`sum due` = a + b + c + d" in found(frame)


def test_products_and_rates(rng):
    price, units, weight = money(rng), rng.integers(1, 30, ROWS), rng.normal(80, 12, ROWS).round(1)
    height = rng.normal(170, 9, ROWS).round()
    columns = {"price": price, "units": units, "cost": price * units}
    columns |= {"weight": weight, "height": height, "bmi": (1e4 * weight / height**2).round(1)}
    assert set(found(columns)) == {"cost = price * units", "bmi = 10000 * weight / height**2"}


def test_two_close_readings_are_no_formula(rng):
    start = rng.integers(10**6, size=ROWS)
    assert found({"start": start, "end": start + rng.integers(5, 500, ROWS)}) == ["start ≤ end"]


def test_two_columns_fix_a_third_that_neither_does_alone(rng):
    origin, goal = rng.integers(6, size=(2, ROWS))
    miles = rng.integers(100, 3000, (6, 6))[origin, goal]
    columns = {"origin": origin.astype(str), "goal": goal.astype(str), "miles": miles}
    tables = tables_of(columns, columns)
    rules = find_rules(tables.train, tables.schema)
    wrong = tables.train.assign(miles=np.roll(miles, 1))
    values = Coding(tables.train, tables.schema).encode(wrong)
    broken = np.any([rule.broken(values) for rule in rules], axis=0)
    assert (broken == (wrong["miles"] != miles)).all()


def test_a_pair_of_keys(rng):
    size, speed = rng.integers(6, size=(2, ROWS))
    band = np.array([*"abc"])[(size + speed) % 3]
    columns = {"size": size.astype(str), "speed": speed.astype(str), "band": band}
    assert found(columns) == ["size and speed fix band"]


def test_a_nearly_unique_key_and_a_nearly_constant_column_make_no_lookup(rng):
    columns = {"code": rng.integers(20_000, size=ROWS).astype(str), "rare": np.arange(ROWS) < 2}
    assert found(columns | {"colour": rng.choice([*"rgb"], ROWS)}) == []


def test_what_is_constant_within_a_person_is_no_rule(rng):
    people = np.arange(ROWS) // 20
    columns = {"height": rng.normal(170, 9, 30)[people], "sex": rng.choice([*"fm"], 30)[people]}
    columns["pulse"] = rng.normal(70, 9, ROWS)
    assert found(columns) == ["height fixes sex"]
    assert found(columns, people) == []


def test_calendars(rng):
    day = days(rng)
    columns = {"day": day, "season": (day.dt.month % 12 // 3).astype(str), "year": day.dt.year}
    assert set(found(columns)) == {"the month of day fixes season", "the year of day fixes year"}
    assert found({"due": day + pd.offsets.MonthEnd(0), "x": money(rng)}) == [
        "due is the last day of a month"
    ]
    assert found({"paid": day + pd.offsets.BDay(0), "x": money(rng)}) == [
        "the weekday of paid takes only some values"
    ]
    assert found({"day": day, "x": money(rng)}) == []


def test_an_age_on_one_day(rng):
    born = days(rng, 20_000, "1940-01-01")
    age = 2024 - born.dt.year - (born.dt.month > 6)
    (rule,) = found({"born": born, "age": age})
    assert rule.startswith("age counts the years") and rule.endswith("from born to one fixed day")


def test_rules_do_not_depend_on_the_order_of_the_rows():
    table = load(DatasetConfig(path=str(FOLDER / "lab_long.csv"))).dataset.main
    first, second = (find_rules(f, table.schema) for f in (table.frame, table.frame[::-1]))
    assert first == second


def test_a_formula_can_be_added_and_a_found_rule_removed(rng):
    low = money(rng)
    columns = {"low": low, "high": low + money(rng), "ln low": np.log(low).round(2)}
    assert "low ≤ high" in found(columns)
    rules = found(columns, add=["`ln low` = log(low)"], remove=["low ≤ high"])
    assert "`ln low` = log(low)" in rules and "low ≤ high" not in rules


def test_formulas_follow_the_usual_arithmetic():
    values = {"a": np.array([2.0, 0.0]), "b c": np.array([3.0, 1.0]), "if": np.array([1.0, 1.0])}
    result = evaluate("-a ** 2 + max(`b c`, 1e1) / a - if", values)
    assert result[0] == 0 and np.isnan(result[1])


@pytest.mark.parametrize(
    "formula",
    [
        "a = __import__('os').getcwd()",
        "a = b.real",
        "a = b[0]",
        "a = (lambda: b)()",
        "a = b +",
        "a = max(b)",
        "a == b",
        "a + b = c",
        "a = 3",
        "a = " + "(" * 500 + "b" + ")" * 500,
    ],
)
def test_anything_but_arithmetic_is_refused(formula):
    with pytest.raises(InputError, match="A formula may hold"):
        split_formula(formula)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"add": ["total = nett + tax"]}, "Did you mean 'net'"),
        ({"add": ["total = net + paid"]}, "does not hold numbers"),
        ({"add": ["total = net + tax", "tax = total - net"]}, "from itself"),
        ({"remove": ["nothing"]}, "names no column"),
        ({"ad": ["total = net"]}, "Did you mean 'add'"),
    ],
)
def test_a_mistake_in_the_settings_is_explained(rules, message):
    with pytest.raises(InputError, match=message):
        describe(DatasetConfig(path=str(FOLDER / "sum_rate.csv"), rules=rules))


def test_inspect_lists_the_rules():
    assert "#   total = net + tax\n" in describe(DatasetConfig(path=str(FOLDER / "sum_rate.csv")))


def test_a_postcode_is_a_label(rng):
    codes = rng.integers(10_000, 10_080, ROWS)
    frame = pd.DataFrame({"Zip Code": codes, "home_postcode": codes, "zipped": codes})
    kinds = typed_table(frame).schema.columns
    assert list(kinds.values()) == ["categorical", "categorical", "numerical"]


def test_decimals_are_seen_through_float_noise(rng):
    cents = money(rng)
    assert intended_decimals(cents * 7) == 2
    assert intended_decimals(cents.astype(np.float32).astype(float)) == 2
    assert intended_decimals(rng.uniform(50, 53, ROWS).round(7)) == 7
    assert intended_decimals(rng.normal(size=ROWS)) == UNROUNDED
    assert intended_decimals(rng.normal(size=ROWS) / 1e12) == UNROUNDED
