"""Gives a column of a known kind its canonical dtype."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.reading.cells import Cells, all_match, all_of, any_of, as_text
from synthboard.tabular.reading.dates import declared_dates
from synthboard.tabular.reading.notation import Spelling, without_markers
from synthboard.tabular.reading.numbers import are_numbers, narrowed, parse_numbers, without_unit
from synthboard.tabular.reading.times import DOTTED_CLOCK
from synthboard.tabular.schema import Kind

TRUTH_WORDS = ["true", "false"]
ANSWER_WORDS = ["yes", "no", "y", "n", *TRUTH_WORDS]
# Among ids as short as this, NA may be one of them, such as Namibia. Among longer ones it is a gap.
LONGEST_CODE = 3


def as_kind(cells: Cells, kind: Kind, spelling: Spelling) -> Any:
    """An array for a DataFrame."""
    if kind == "numerical":
        cells = as_numbers(cells, spelling)
        return column_of(cells.holding(narrowed(cells.values)))
    if kind == "datetime":
        return column_of(as_dates(cells, spelling))
    if kind == "categorical":
        return categories_of(as_labels(cells, spelling))
    return column_of(as_ids(cells, spelling) if kind == "id" else as_text(cells))


def as_numbers(cells: Cells, spelling: Spelling) -> Cells:
    if pa.types.is_boolean(cells.values.type):
        return cells.holding(cells.values.cast(pa.int64()))
    if not cells.is_number:
        text = as_text(cells)
        numbers = parse_numbers(text, spelling, codes_too=True)
        if numbers is None and (bare := without_unit(text)):
            numbers = parse_numbers(bare[0], spelling, codes_too=True)
        if numbers is None and (truths := as_truths(text)):
            return as_numbers(truths, spelling)
        if numbers is None:
            raise not_numbers(text, spelling)
        cells = numbers
    return _finite(cells)


def not_numbers(cells: Cells, spelling: Spelling) -> InputError:
    cells = without_markers(cells)
    return cells.error(
        pc.invert(are_numbers(cells.values, spelling)),
        "is text in a column of numbers. Correct it, list it under dataset.missing, or give the "
        "column another kind under dataset.columns.",
    )


def as_dates(cells: Cells, spelling: Spelling) -> Cells:
    if not pa.types.is_timestamp(cells.values.type):
        cells = declared_dates(cells, spelling)
    return spelling.without_missing(cells)


def as_truths(cells: Cells) -> Cells | None:
    """Text that says only true and false, in any letter case, as booleans."""
    cells = without_markers(cells)
    if cells.is_empty or not all_match(cells.values, "(?i)^(true|false)$"):
        return None
    return cells.holding(pc.equal(pc.utf8_lower(cells.values), "true"))


def as_ids(cells: Cells, spelling: Spelling) -> Cells:
    """Whole numbers if they all are, so that 1, 1.0 and "1" are one key; otherwise text."""
    numbers = parse_numbers(cells, spelling) if cells.is_text else cells
    if numbers and numbers.is_number and (whole := narrowed(numbers.values)).type == pa.int64():
        return numbers.holding(whole)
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


def _finite(cells: Cells) -> Cells:
    if pa.types.is_floating(cells.values.type) and any_of(infinite := pc.is_inf(cells.values)):
        raise cells.error(
            infinite,
            "is infinite, which no generator or metric can use. To read infinities as missing, "
            "set 'dataset.missing=[inf,-inf]'.",
        )
    return cells


def as_labels(cells: Cells, spelling: Spelling) -> Cells:
    if pa.types.is_timestamp(cells.values.type):
        return as_text(cells)
    if cells.is_text:
        cells = _numeric_labels(cells, spelling) or as_truths(cells) or _one_spelling(cells)
    return _finite(cells.holding(narrowed(cells.values))) if cells.is_number else cells


def _numeric_labels(cells: Cells, spelling: Spelling) -> Cells | None:
    numbers = parse_numbers(cells, spelling)
    if numbers is None or pa.types.is_integer(numbers.values.type):
        return numbers
    # As codes, 250.1 and 250.10 differ.
    written = cells.values.filter(pc.is_valid(numbers.values))
    return numbers if pc.count_distinct(written) == pc.count_distinct(numbers.values) else None


def _one_spelling(cells: Cells) -> Cells:
    """Clock times get colons, and each of yes and no its commonest letter case."""
    if all_match(cells.values, DOTTED_CLOCK):
        return cells.holding(pc.replace_substring(cells.values, ".", ":"))
    words = pc.utf8_lower(cells.values)
    if not all_of(pc.is_in(words.drop_null(), pa.array(ANSWER_WORDS))):
        return cells
    if pc.count_distinct(words) == pc.count_distinct(cells.values):
        return cells
    counts = cells.rows().to_pandas().value_counts().sort_index().sort_values(kind="stable")
    commonest = {written.lower(): written for written in counts.index}
    return cells.holding(pa.array(map(commonest.get, words.to_pylist()), pa.string()))
