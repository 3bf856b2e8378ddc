"""Tells a column's kind from its values. Only a postcode is told by its name."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.kinds.columns import not_numbers_error
from synthboard.tabular.kinds.time_counts import not_times_error, parse_time_counts
from synthboard.tabular.people.headings import names_postcode
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.reading.cells import (
    PROBE_ROWS,
    Cells,
    all_match,
    any_match,
    any_of,
    as_text,
    excerpt,
    take_values,
)
from synthboard.tabular.reading.dates import COMPACT, declared_dates, look_like_dates, parse_dates
from synthboard.tabular.reading.months import look_like_months
from synthboard.tabular.reading.notation import Notation, without_markers
from synthboard.tabular.reading.numbers import (
    EXACT_IN_FLOAT,
    are_numbers,
    parse_numbers,
    prefer_int,
    without_unit,
)
from synthboard.tabular.reading.times import look_like_times
from synthboard.tabular.schema import Kind

MAX_WHOLE_CATEGORIES = 10
ROWS_PER_CATEGORY = 10
MIN_FREE_VALUES = 10
# Measurements would avoid this many expected ties once in 3,000 columns.
MIN_AVOIDED_TIES = 8
DENSITY_WINDOW = 8
# Among this many distinct numbers or dates, a few other values are mistakes, not categories.
MIN_CLEAN_VALUES = 20
MAX_TYPOS = 3
# The share of times or months that may be impossible. Of codes such as 12:87, more would be.
MAX_OUT_OF_RANGE = 0.15
# Spreadsheets count days from 1900. These are the years 1990 to 2035.
DATE_SERIALS = range(32874, 49675)
COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"


@dataclass(frozen=True)
class Guess:
    kind: Kind
    # The values, as far as they were parsed on the way.
    cells: Cells
    note: str | None = None


def guess_kind(cells: Cells, notation: Notation, modelled: bool = False) -> Guess:
    """Guesses the kind. A column that must be `modelled` is never an id or free text."""
    if cells.is_empty:
        return Guess("categorical" if modelled else "text", cells)
    if cells.is_text and any_match(cells.values, "[0-9０-９]"):
        cells = parse_numbers(cells, notation) or parse_dates(cells, notation) or cells
        if cells.is_text and (measured := _guess_amounts(cells, notation)):
            return measured
        if cells.is_text and (counts := parse_time_counts(cells)) and not _has_few_values(counts):
            return Guess("numerical", counts)
    if cells.is_text:
        return _guess_text(cells, notation, modelled)
    if cells.is_number:
        cells = cells.with_values(prefer_int(cells.values))
        return _compact_timestamps(cells, notation) or _guess_numbers(cells, modelled)
    return Guess("datetime" if pa.types.is_timestamp(cells.values.type) else "categorical", cells)


def mostly_distinct(values: int, rows: int) -> bool:
    """Whether so many different texts in so many rows are no categories."""
    return bool(values >= MIN_FREE_VALUES and values > rows / 2)


def _first_known(cells: Cells) -> pa.Array:
    """Returns the first rows that have a value, without expanding the whole column."""
    if cells.codes is not None:
        head = take_values(cells.values, cells.codes[: 4 * PROBE_ROWS]).drop_null()
        if len(head) >= PROBE_ROWS:
            return head[:PROBE_ROWS]
    return cells.rows().drop_null()[:PROBE_ROWS]


def _has_few_values(cells: Cells) -> bool:
    few = min(MAX_WHOLE_CATEGORIES, max(len(_first_known(cells)) // ROWS_PER_CATEGORY, 2))
    parts = cells.values[:PROBE_ROWS], cells.values
    return all(len(pc.unique(part).drop_null()) <= few for part in parts)


def _compact_timestamps(cells: Cells, notation: Notation) -> Guess | None:
    """Reads twelve or fourteen digits as timestamps if they always make a date and a time."""
    head = cells.values[:50].drop_null()
    if not len(head) or not all_match(head.cast(pa.string()), COMPACT) or _has_few_values(cells):
        return None
    text = as_text(cells)
    dates = parse_dates(text, notation) if all_match(text.values, COMPACT) else None
    return Guess("datetime", dates) if dates else None


def _guess_numbers(cells: Cells, modelled: bool) -> Guess:
    if pa.types.is_floating(cells.values.type):
        return Guess("numerical", cells)
    head = _first_known(cells)
    first = pc.unique(head)
    if len(first) <= MAX_WHOLE_CATEGORIES and _has_few_values(cells):
        return Guess("categorical", cells)
    if names_postcode(cells.name):
        values = cells.rows().drop_null()
        is_id = not modelled and mostly_distinct(len(pc.unique(values)), len(values))
        note = f"'{cells.name}' was read as postcodes, which are labels and not quantities."
        return Guess("id" if is_id else "categorical", cells, note)
    if all_match(first.cast(pa.string()), COMPACT_DATE):
        note = (
            f"'{cells.name}' was read as numbers. If it holds dates, "
            "give it the format %Y%m%d under dataset.date_formats."
        )
        return Guess("numerical", cells, note)
    is_id = not modelled and len(first) == len(head) and _avoids_ties(cells.rows().drop_null())
    if not is_id and all(value in DATE_SERIALS for value in first.to_pylist()):
        note = (
            f"'{cells.name}' was read as numbers. If it holds a spreadsheet's dates, "
            "format its cells as dates and save it again."
        )
        return Guess("numerical", cells, note)
    return Guess("id" if is_id else "numerical", cells)


def _avoids_ties(rows: pa.Array) -> bool:
    """Whether the numbers all differ although they lie so close that chance would repeat some."""
    values = np.sort(rows.to_numpy())
    if (values[1:] == values[:-1]).any() or values[0] < 0 or values[-1] >= EXACT_IN_FLOAT:
        return False
    spans = np.diff(values[::DENSITY_WINDOW])
    return bool((DENSITY_WINDOW**2 / (2 * spans)).sum() >= MIN_AVOIDED_TIES)


def _guess_amounts(cells: Cells, notation: Notation) -> Guess | None:
    """Reads amounts that all carry one unit as numbers."""
    if not (bare := without_unit(cells)) or not (numbers := parse_numbers(bare[0], notation)):
        return None
    # Written as 6m, a few values may be sizes, and a run without repeats may be ids.
    touching = any_match(cells.values[:PROBE_ROWS], r"\d\pL")
    if touching and pc.count_distinct(numbers.values).as_py() <= MAX_WHOLE_CATEGORIES:
        return None
    if _guess_numbers(numbers, modelled=not touching).kind != "numerical":
        return None
    note = f"'{cells.name}' was read as numbers, without its {bare[1]}."
    return Guess("numerical", numbers, note)


def _guess_text(cells: Cells, notation: Notation, modelled: bool) -> Guess:
    counted = pc.value_counts(cells.codes if cells.codes is not None else cells.values)
    values, counts = counted.flatten()
    values = values if cells.codes is None else cells.values.take(values)
    counts = counts.filter(pc.is_valid(values)).to_numpy()
    distinct = pc.unique(values).drop_null()
    _refuse_typos(cells, distinct, notation)
    if are_contacts(distinct) and not modelled:
        note = f"'{cells.name}' was set aside, as it holds e-mail addresses or phone numbers."
        return Guess("id", cells, note)
    # Free text shows in mostly distinct rows or, beside a common "none", in values seen once.
    once = int((counts == 1).sum())
    sparse = once >= max(0.9 * len(distinct), MIN_CLEAN_VALUES)
    if (sparse or mostly_distinct(len(distinct), counts.sum())) and not modelled:
        spaced = any_of(pc.match_substring(distinct, " "))
        return Guess("text" if spaced else "id", cells)
    return Guess("categorical", cells, _spelling_note(cells.name, distinct))


def _refuse_typos(cells: Cells, distinct: pa.Array, notation: Notation) -> None:
    """Raises an error, so that a few typos don't turn numbers or dates into categories."""
    if len(distinct) <= MIN_CLEAN_VALUES:
        return
    distinct = without_markers(cells.with_values(distinct)).values.drop_null()
    max_typos = max(MAX_TYPOS, len(distinct) // 100)

    def few_misfits(fits: pa.Array) -> bool:
        return bool(0 < fits.false_count <= max_typos and fits.true_count >= MIN_CLEAN_VALUES)

    if are_numbers(distinct[:PROBE_ROWS], notation).false_count <= max_typos:
        coded = any_match(distinct, r"^0\d")
        if not coded and few_misfits(are_numbers(distinct, notation)):
            raise not_numbers_error(cells, notation)
    may_be_dates = look_like_dates(distinct[:PROBE_ROWS]).false_count <= max_typos
    if may_be_dates and few_misfits(look_like_dates(distinct)):
        declared_dates(cells, notation)
    for counted, look_like in (("time", look_like_times), ("month", look_like_months)):
        if look_like(distinct[:PROBE_ROWS]).true_count < MIN_CLEAN_VALUES:
            continue
        fits = look_like(distinct)
        if few_misfits(fits) or _are_out_of_range(distinct, fits, max_typos):
            raise not_times_error(cells, counted)


def _are_out_of_range(distinct: pa.Array, fits: pa.Array, max_others: int) -> bool:
    """Whether the misfits are written like the rest, as 07:60 is. Rounding makes many of those."""
    if not 0 < fits.false_count <= MAX_OUT_OF_RANGE * len(distinct):
        return False
    shapes = pc.replace_substring_regex(distinct, r"\d", "0")
    return bool(pc.is_in(shapes, shapes.filter(fits)).false_count <= max_others)


def _spelling_note(name: str, distinct: pa.Array) -> str | None:
    seen: dict[str, str] = {}
    for value in distinct[:PROBE_ROWS].to_pylist():
        key = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if (other := seen.setdefault(key, value)) != value:
            return (
                f"'{name}' has both {excerpt(other)} and {excerpt(value)}. "
                "If they are one category, merge them under dataset.replace."
            )
    return None
