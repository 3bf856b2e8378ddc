"""Tries a generator on small awkward tables, against the rules that the harness relies on."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthboard.generators.contract import Generator, checked_output
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.schema import Kind

TRAINING_ROWS = 200
HUGE = 2**60


class BrokenRule(AssertionError):
    """A generator does not keep the contract."""


def check_generator(generator: Any) -> None:
    """Checks that a generator keeps the contract, by fitting and sampling small awkward tables.

    It raises an `AssertionError` that names the first broken rule.

    Args:
        generator: An unfitted instance. Copies of it are fitted three times, on 200 rows, so give
            it cheap settings.

    >>> class Resample:
    ...     def fit(self, data, schema, seed):
    ...         self.data = data
    ...     def sample(self, rows, seed):
    ...         return self.data.sample(rows, replace=True, random_state=seed)
    >>> check_generator(Resample())
    """
    with _rule("a generator is an instance of a class with fit() and sample()"):
        _require(isinstance(generator, Generator), "a method is missing")
        _require(not isinstance(generator, type), "this is the class itself")
    _check_options(generator)
    table = _awkward_table()
    fitted = _fit(generator, table, "fit() takes every column type, gaps and constants")
    first = _sample(fitted, table, 301, seed=1)
    _check_types(first, table)
    with _rule("different seeds give different rows"):
        other = _sample(fitted, table, 301, seed=2)
        _require(not other.equals(first), "seeds 1 and 2 gave the same")
    with _rule("equal seeds give equal rows"):
        _require(_sample(fitted, table, 301, seed=1).equals(first), "sample() varied for one seed")
        again = _fit(generator, table, "fit() works a second time")
        _require(_sample(again, table, 301, seed=1).equals(first), "fit() varied for one seed")
    one_column = typed_table(table.frame[["amount"]], {"amount": "numerical"})
    fitted = _fit(generator, one_column, "fit() takes one column and no target")
    with _rule("sample() works with one column and no target"):
        checked_output(fitted.sample(7, 1), one_column, 7)


@contextmanager
def _rule(text: str) -> Iterator[None]:
    try:
        yield
    except BrokenRule:
        raise
    except Exception as error:
        cause = error if isinstance(error, _CheckFailed) else f"{type(error).__name__}: {error}"
        raise BrokenRule(f"Broken rule: {text}. Found: {cause}") from error


class _CheckFailed(Exception):
    """Its message says what was seen, and `_rule` adds which rule that breaks."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _CheckFailed(fault)


def _check_options(generator: Any) -> None:
    with _rule("`imports` is a tuple of modules that can be imported"):
        _require(not isinstance(names := getattr(generator, "imports", ()), str), "it is a string")
        for name in names:
            import_module(name)
    with _rule("`iterations` names a whole-number setting"):
        if (name := getattr(generator, "iterations", None)) is not None:
            _require(isinstance(getattr(generator, name), int), f"'{name}' is no whole number")
    with _rule("files() lists files that exist"):
        for path in getattr(generator, "files", list)():
            _require(Path(path).is_file(), f"'{path}' is not a file")


def _fit(generator: Any, table: TypedTable, rule: str) -> Any:
    with _rule("an unfitted generator can be copied"):
        fitted = deepcopy(generator)
    with _rule(rule):
        fitted.fit(plain_frame(table.frame), table.schema, 0)
    return fitted


def _sample(generator: Any, table: TypedTable, rows: int, seed: int) -> pd.DataFrame:
    with _rule("sample() returns the training table's columns, in order, and the rows asked for"):
        frame = generator.sample(rows, seed)
        typed = checked_output(frame, table, rows).frame
        _require(list(frame) == list(typed), f"the order is {list(frame)}")
    return plain_frame(typed)


def _check_types(sampled: pd.DataFrame, table: TypedTable) -> None:
    with _rule("whole numbers stay whole"):
        _require((sampled["count"].dropna() % 1 == 0).all(), "fractions in 'count'")
    with _rule("whole numbers stay exact beyond 2**53"):
        # A float this large is a multiple of 256.
        exact = any(int(value) % 128 for value in sampled["serial"].dropna())
        _require(exact, "'serial' was rounded through floats")
    with _rule("dates stay dates, and time zones stay"):
        days = sampled["day"].dropna()
        _require((days == days.dt.normalize()).all(), "times of day in 'day'")
        _require(sampled["seen at"].dt.tz and not days.dt.tz, "a time zone was added or lost")
    with _rule("categories keep their values and types"):
        for name in table.schema.categorical:
            values, known = set(sampled[name].dropna()), set(table.frame[name].dropna())
            _require(not values or values & known, f"'{name}' has none of its own categories")


def _awkward_table() -> TypedTable:
    rng, rows = np.random.default_rng(0), TRAINING_ROWS
    amount = rng.normal(50, 10, rows).round(2)
    start = pd.Timestamp("2020-01-01")
    numeric = {
        "amount": amount,
        "count": pd.Series(rng.poisson(20, rows), dtype="Int64").mask(rng.random(rows) < 0.2),
        "serial": HUGE + rng.integers(10_000, size=rows),
        "constant": 2.5,
        "empty": np.nan,
    }
    times = {
        "day": start + pd.to_timedelta(rng.integers(700, size=rows), "D"),
        "seen at": start.tz_localize("UTC") + pd.to_timedelta(rng.integers(10**7, size=rows), "s"),
    }
    categories = {
        "code": rng.choice(np.array(["007", "07", "é, b", None]), rows),
        "grade": rng.integers(1, 4, rows),
        "flag": rng.random(rows) < 0.4,
        "label": np.where(amount + rng.normal(0, 5, rows) > 50, "yes", "no"),
    }
    kinds: dict[str, Kind] = dict.fromkeys(numeric, "numerical")
    kinds.update(dict.fromkeys(times, "datetime"))
    kinds.update(dict.fromkeys(categories, "categorical"))
    table = typed_table(pd.DataFrame(numeric | times | categories), kinds, target="label")
    # A private generator could learn too little from so few rows to show how it treats these.
    public: dict[str, list[Any]] = {
        "serial": [HUGE, HUGE + 10_000],
        "day": ["2020-01-01", "2021-12-31"],
        "seen at": ["2020-01-01", "2020-12-31"],
    }
    return replace(table, schema=replace(table.schema, public=public))
