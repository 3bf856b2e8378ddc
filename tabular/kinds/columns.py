"""Gives a column of a known kind its canonical dtype."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.reading.cells import Cells, all_match, all_of, any_of, as_text
from synthboard.tabular.reading.dates import declared_dates
from synthboard.tabular.reading.notation import Notation, without_markers
from synthboard.tabular.reading.numbers import are_numbers, parse_numbers, prefer_int, without_unit
from synthboard.tabular.reading.times import DOTTED_CLOCK
from synthboard.tabular.schema import Kind

BOOLEAN_WORDS = ["true", "false"]
ANSWER_WORDS = ["yes", "no", "y", "n", *BOOLEAN_WORDS]
# Among ids as short as this, NA may be an id, such as Namibia. Among longer ones it is missing.
LONGEST_CODE = 3


def as_kind(cells: Cells, kind: Kind, notation: Notation) -> Any:
    """Returns the cells as an array of that kind, for a DataFrame."""
    if kind == "numerical":
        cells = as_numbers(cells, notation)
        return column_of(cells.with_values(prefer_int(cells.values)))
    if kind == "datetime":
        return column_of(as_dates(cells, notation))
    if kind == "categorical":
        return categories_of(as_labels(cells, notation))
    return column_of(as_ids(cells, notation) if kind == "id" else as_text(cells))


def as_numbers(cells: Cells, notation: Notation) -> Cells:
    if pa.types.is_boolean(cells.values.type):
        return cells.with_values(cells.values.cast(pa.int64()))
    if not cells.is_number:
        text = as_text(cells)
        numbers = parse_numbers(text, notation, codes_too=True)
        if numbers is None and (bare := without_unit(text)):
            numbers = parse_numbers(bare[0], notation, codes_too=True)
        if numbers is None and (booleans := as_booleans(text)):
            return as_numbers(booleans, notation)
        if numbers is None:
            raise not_numbers_error(text, notation)
        cells = numbers
    return _finite_only(cells)


def not_numbers_error(cells: Cells, notation: Notation) -> InputError:
    cells = without_markers(cells)
    return cells.error(
        pc.invert(are_numbers(cells.values, notation)),
        "is text in a column of numbers. Correct it, list it under dataset.missing, or give the "
        "column another kind under dataset.columns.",
    )


def as_dates(cells: Cells, notation: Notation) -> Cells:
    if not pa.types.is_timestamp(cells.values.type):
        cells = declared_dates(cells, notation)
    return notation.without_missing(cells)


def as_booleans(cells: Cells) -> Cells | None:
    """Converts text that says only true and false, in any letter case. Returns None otherwise."""
    cells = without_markers(cells)
    if cells.is_empty or not all_match(cells.values, "(?i)^(true|false)$"):
        return None
    return cells.with_values(pc.equal(pc.utf8_lower(cells.values), "true"))


def as_ids(cells: Cells, notation: Notation) -> Cells:
    """Converts to whole numbers if all are, so that 1, 1.0 and "1" are one key, or else to text."""
    numbers = parse_numbers(cells, notation) if cells.is_text else cells
    if numbers and numbers.is_number and (whole := prefer_int(numbers.values)).type == pa.int64():
        return numbers.with_values(whole)
    text = as_text(cells)
    known = without_markers(text)
    shortest = pc.min(pc.utf8_length(known.values)).as_py() or 0
    return known if shortest > LONGEST_CODE else text


def column_of(cells: Cells) -> Any:
    if cells.is_text:
        # Repeats share one string object.
        values = cells.values.to_numpy(zero_copy_only=False)
        return values if cells.codes is None else values[cells.codes.to_numpy()]
    rows = cells.rows()
    if pa.types.is_integer(rows.type) and rows.null_count:
        return pd.Int64Dtype().__from_arrow__(rows)
    if getattr(rows.type, "tz", None):
        return pd.Series(rows.to_numpy(zero_copy_only=False)).dt.tz_localize("UTC").array
    return rows.to_numpy(zero_copy_only=False, writable=True)


def categories_of(cells: Cells) -> pd.Categorical:
    values = cells.values
    if pa.types.is_floating(values.type):
        # Adding zero makes −0.0 and 0.0 one category.
        values = pc.add(values, 0.0)
    categories = pc.unique(values).drop_null().sort()
    codes = cells.per_row(pc.index_in(values, categories).fill_null(-1)).to_numpy()
    labels = categories.to_numpy(zero_copy_only=False) if len(categories) else np.empty(0, object)
    return pd.Categorical.from_codes(codes, pd.Index(labels), validate=False)


def _finite_only(cells: Cells) -> Cells:
    if pa.types.is_floating(cells.values.type) and any_of(infinite := pc.is_inf(cells.values)):
        raise cells.error(
            infinite,
            "is infinite, which no generator or metric can use. To read infinities as missing, "
            "set 'dataset.missing=[inf,-inf]'.",
        )
    return cells


def as_labels(cells: Cells, notation: Notation) -> Cells:
    if pa.types.is_timestamp(cells.values.type):
        return as_text(cells)
    if cells.is_text:
        cells = _numeric_labels(cells, notation) or as_booleans(cells) or _unify_spelling(cells)
    return _finite_only(cells.with_values(prefer_int(cells.values))) if cells.is_number else cells


def _numeric_labels(cells: Cells, notation: Notation) -> Cells | None:
    numbers = parse_numbers(cells, notation)
    if numbers is None or pa.types.is_integer(numbers.values.type):
        return numbers
    # As codes, 250.1 and 250.10 differ.
    written = cells.values.filter(pc.is_valid(numbers.values))
    return numbers if pc.count_distinct(written) == pc.count_distinct(numbers.values) else None


def _unify_spelling(cells: Cells) -> Cells:
    """Gives clock times colons, and each of yes and no its commonest letter case."""
    if all_match(cells.values, DOTTED_CLOCK):
        return cells.with_values(pc.replace_substring(cells.values, ".", ":"))
    words = pc.utf8_lower(cells.values)
    if not all_of(pc.is_in(words.drop_null(), pa.array(ANSWER_WORDS))):
        return cells
    if pc.count_distinct(words) == pc.count_distinct(cells.values):
        return cells
    counts = cells.rows().to_pandas().value_counts().sort_index().sort_values(kind="stable")
    commonest = {written.lower(): written for written in counts.index}
    return cells.with_values(pa.array(map(commonest.get, words.to_pylist()), pa.string()))
