"""Parses numbers from text, with either decimal mark, grouped thousands and the usual signs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.reading.cells import (
    PROBE_ROWS,
    Cells,
    all_match,
    all_of,
    any_match,
    any_of,
    cells_of,
)
from synthboard.tabular.reading.notation import Notation, without_markers

EXACT_IN_FLOAT = 2.0**53
OTHER_MARK = {".": ",", ",": "."}
PHONE_NUMBER = r"^\+\d{8,}$"
LAKHS = r"|[1-9]\d?(,\d\d)+,\d{3}"
# Only these may touch their number, since 12B may be a flat or a seat.
TOUCHING_UNITS = "[kcm]?m|[kmµ]?g|m[lL]|ms|ft|mi|lbs?|oz|km/h|mph|[kKMG]B|kWh|°[CF]?"
# A currency sign in front, or a sign or a short word behind.
UNIT = (
    r"^(?P<sign>[-(]?)(?P<before>[$€£¥₹]?) ?(?P<number>[-+−]?[\d.,'’ ]*\d)"
    rf"(?P<after>\pZ?[%$€£¥₹]|\pZ[a-zA-Zµ°/]{{1,6}}|{TOUCHING_UNITS})?(?P<close>\)?)$"
)


def number_pattern(decimal: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{OTHER_MARK[decimal]} '’]\d{{3}})+"
    if decimal == ".":
        whole += LAKHS
    return rf"(?i)^[-+]?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf|infinity)$"


def with_decimals(
    notation: Notation, frame: pd.DataFrame, names: Iterable[str], separator: str | None = None
) -> Notation:
    """Settles the decimal mark from the columns that show it, or else from the separator."""
    texts = (name for name in names if frame[name].dtype.kind in "OU")
    shown = decimal_marks_shown(cells_of(name, frame[name].iloc[:PROBE_ROWS]) for name in texts)
    if len(shown) == 1:
        return replace(notation, decimals=shown.pop())
    if separator in (None, ","):
        return replace(notation, decimals=".")
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    return replace(notation, decimals=".,", ambiguous_marks=".," if separator == ";" else ",")


def decimal_marks_shown(columns: Iterable[Cells]) -> set[str]:
    """Returns each decimal mark that is the only one with which some column reads as numbers."""
    marks: set[str] = set()
    for cells in columns:
        # With neither mark, or with just the one already shown, a column adds nothing.
        unseen_marks = "".join(OTHER_MARK.keys() - marks)
        if unseen_marks and cells.is_text and any_match(cells.values, rf"\d[{unseen_marks}]\d"):
            text = _plain_signs(without_markers(cells).values.drop_null())
            fitting = [mark for mark in OTHER_MARK if all_match(text, number_pattern(mark))]
            marks.update(fitting if len(fitting) == 1 else [])
    return marks


def parse_numbers(cells: Cells, notation: Notation, codes_too: bool = False) -> Cells | None:
    """Parses the text as int64 or float64. Returns None if some of it is no number.

    Phone numbers, and digits with leading zeros or too many for 64 bits, are codes. They count
    only on request.
    """
    cells = without_markers(cells)
    if cells.is_empty:
        return cells.with_values(pa.nulls(len(cells.values), pa.float64())) if codes_too else None
    text = cells.values
    floats = _parse_floats(text) if notation.decimals == "." else None
    if floats is None:
        if (text := _plain_digits(cells, notation)) is None:
            return None
        floats = text.cast(pa.float64())
    numbers = prefer_int(floats)
    if pa.types.is_integer(numbers.type):
        zeros = text.filter(pc.starts_with(text, "0"))
        if not codes_too and (any_match(zeros, r"^0\d+$") or all_match(text, PHONE_NUMBER)):
            return None
    elif _largest(floats) >= EXACT_IN_FLOAT and all_match(text, r"^[-+]?\d+(\.0*)?$"):
        try:
            numbers = pc.replace_substring_regex(text, r"^\+|\.0*$", "").cast(pa.int64())
        except pa.ArrowInvalid:
            if not codes_too:
                return None
    return notation.without_missing(cells.with_values(numbers))


def without_unit(cells: Cells) -> tuple[Cells, str] | None:
    """Removes a unit that all the text shares, such as $ or %, and returns it too."""
    cells = without_markers(cells)
    if cells.is_empty or not all_match(cells.values, UNIT):
        return None
    parts = pc.extract_regex(cells.values, UNIT)
    sign, before, number, after, close = parts.flatten()
    units = pc.unique(pc.binary_join_element_wise(before, after, "").drop_null()).to_pylist()
    if len(units) > 1 or not units[0]:
        return None
    return cells.with_values(pc.binary_join_element_wise(sign, number, close, "")), units[0].strip()


def are_numbers(text: pa.Array, notation: Notation) -> pa.Array:
    """Marks the values that are numbers, under the decimal mark that suits most."""
    text = _plain_signs(text)
    masks = [pc.match_substring_regex(text, number_pattern(mark)) for mark in notation.decimals]
    return max(masks, key=lambda mask: mask.true_count)


def prefer_int(numbers: pa.Array, limit: float = EXACT_IN_FLOAT) -> pa.Array:
    """Converts to int64 if all numbers are whole and below the limit."""
    if pa.types.is_integer(numbers.type):
        return numbers
    whole = all(all_of(pc.equal(pc.floor(part), part)) for part in (numbers[:50], numbers))
    return numbers.cast(pa.int64(), safe=False) if whole and _largest(numbers) < limit else numbers


def _largest(floats: pa.Array) -> float:
    return float(pc.max(pc.abs(floats)).as_py() or 0)


def _parse_floats(text: pa.Array) -> pa.Array | None:
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, so a few values go first.
        text[:50].cast(pa.float64())
        floats = text.cast(pa.float64())
        return pc.if_else(pc.is_nan(floats), pa.scalar(None, pa.float64()), floats)
    return None


def _plain_digits(cells: Cells, notation: Notation) -> pa.Array | None:
    """Rewrites the numbers as a program would write them."""
    if not all_of(are_numbers(cells.values[:50], notation)):
        return None
    text = _plain_signs(cells.values)
    fitting = [mark for mark in notation.decimals if all_match(text, number_pattern(mark))]
    if not fitting:
        return None
    if len(fitting) > 1:
        for mark in notation.ambiguous_marks:
            if any_of(marked := pc.match_substring(text, mark)):
                raise cells.error(
                    marked,
                    f"is ambiguous: '{mark}' could be the decimal mark or group thousands. "
                    "Set dataset.decimal to `point` or `comma`.",
                )
    for separator in (OTHER_MARK[fitting[0]], " ", "'", "’"):
        text = pc.replace_substring(text, separator, "")
    return pc.replace_substring(text, ",", ".")


def _plain_signs(text: pa.Array) -> pa.Array:
    """Replaces accountants' brackets and trailing minus, and typographic signs and digits."""
    if not all_of(pc.string_is_ascii(text)):
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    if any_of(pc.ends_with(text, ")")) or any_of(pc.ends_with(text, "-")):
        text = pc.replace_substring_regex(text, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    return text
