"""Dates from text, in any year. Those with a UTC offset become UTC."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.reading.cells import Cells, all_match, all_of, any_match, as_text
from synthboard.tabular.reading.spelling import Spelling, without_markers

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]?{_MONTH}[- ]?(?:\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}}"
)
DATE_SHAPE = rf"(?i)^({_DAY})((?:T|,? +)\d\d?:\d\d.*)?$"
YEAR_FIRST = [f"%Y{s}%m{s}%d" for s in "-/."]
NAMED = [
    *(f"%d{s}{m}{s}{y}" for s in (" ", "-", "") for m in ("%b", "%B") for y in ("%Y", "%y")),
    *(f"{m} %d{s} %Y" for m in ("%b", "%B") for s in (",", "")),
]
DAY_FIRST = [f"%d{s}%m{s}{y}" for s in "/-." for y in ("%Y", "%y")]
# Nobody writes the month first with dots.
MONTH_FIRST = [f"%m{s}%d{s}{y}" for s in "/-" for y in ("%Y", "%y")]
# These could be numbers or codes, so they are tried only in a column declared to hold dates.
TERSE = {r"^\d{8}$": "%Y%m%d", r"^\d{4}-\d\d$": "%Y-%m", r"^\d{4}$": "%Y"}
MAX_MISSES = 100
CLOCKS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p"]
TIMES = [
    f"{gap}{clock}{zone}"
    for gap in (" ", "T", ", ")
    for zone in ("", "%z", " %z", " UTC")
    for clock in CLOCKS
]


def look_like_dates(text: pa.Array) -> pa.Array:
    return pc.match_substring_regex(text, DATE_SHAPE)


def parse_dates(cells: Cells, spelling: Spelling) -> Cells | None:
    """The text as timestamps, or None if it isn't dates."""
    cells = without_markers(cells)
    if cells.is_empty or not all_of(look_like_dates(cells.values[:50])):
        return None
    if (stamps := _iso(cells.values)) is not None:
        return cells.holding(stamps)
    if not all_match(cells.values, DATE_SHAPE):
        return None
    orders = [MONTH_FIRST, DAY_FIRST] if spelling.day_first is False else [DAY_FIRST, MONTH_FIRST]
    if not any_match(cells.values, r"^\d\d?[-/]\d"):
        orders = [DAY_FIRST]
    readings = [_read(cells.values, [*YEAR_FIRST, *order, *NAMED]) for order in orders]
    whole = [stamps for stamps in readings if stamps.null_count == cells.values.null_count]
    if len(whole) > 1 and spelling.day_first is None and not whole[0].equals(whole[1]):
        raise cells.error(
            pc.not_equal(*whole),
            "is ambiguous: every date here fits both day-first and month-first. "
            "Set dataset.day_first to true or false.",
        )
    if whole:
        short = not any_match(cells.values, r"^[^:]*\d{4}")
        return cells.holding(_in_one_run_of_years(whole[0]) if short else whole[0])
    # Without a full year, these may well be clock times or version numbers.
    if not all_match(cells.values, r"\d{4}"):
        return None
    raise _not_dates(cells, min(readings, key=lambda stamps: stamps.null_count))


def declared_dates(cells: Cells, spelling: Spelling) -> Cells:
    """The values as timestamps. Where a declared format doesn't fit, the usual ones may."""
    cells = without_markers(as_text(cells))
    if cells.is_empty:
        return cells.holding(pa.nulls(len(cells.values), pa.timestamp("us")))
    form = spelling.date_formats.get(cells.name)
    form = form or next((f for shape, f in TERSE.items() if all_match(cells.values, shape)), None)
    if form:
        stamps = _read_as(cells.values, form)
        if stamps.null_count == cells.values.null_count:
            return cells.holding(stamps)
        if stamps.null_count < len(stamps) and _iso(cells.values) is None:
            raise _not_dates(cells, stamps)
    if (dates := parse_dates(cells, spelling)) is None:
        raise _not_dates(cells, _read(cells.values, [*YEAR_FIRST, *DAY_FIRST, *NAMED]))
    return dates


def _in_one_run_of_years(stamps: pa.Array) -> pa.Array:
    """Two-digit years come out as 1969 to 2068, which would tear births of 1940 to 2000 in two."""
    moments = stamps.to_pandas()
    years = np.unique(moments.dt.year.dropna())
    gaps = np.diff(years, append=years[0] + 100)
    if gaps[-1] == gaps.max():
        return stamps
    late = moments.dt.year > years[gaps.argmax()]
    return pa.array(moments.mask(late, moments - pd.DateOffset(years=100)), stamps.type)


def _not_dates(cells: Cells, stamps: pa.Array) -> InputError:
    unread = pc.and_(pc.is_valid(cells.values), pc.is_null(stamps))
    first = pc.index(cells.per_row(unread), True).as_py()
    return cells.error(
        pc.equal(cells.values, cells.rows()[first]),
        "is not a date like the others. Correct it, list it under dataset.missing, or give the "
        "column's format under dataset.date_formats.",
    )


def _iso(text: pa.Array) -> pa.Array | None:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:50].cast(pa.timestamp("us", zone))
            return text.cast(pa.timestamp("us", zone))
    return None


def _read(text: pa.Array, days: Sequence[str]) -> pa.Array:
    """Format by format, each taken from the first value left. It stops at one that has none."""
    stamps = pa.nulls(len(text), pa.timestamp("us"))
    while (first := pc.index(pc.is_valid(text), True).as_py()) >= 0:
        if (form := _format_of(text[first].as_py(), days)) is None:
            break
        found = _read_as(text, form)
        stamps = pc.coalesce(stamps, found) if stamps.type == found.type else _in_utc(stamps, found)
        text = pc.if_else(pc.is_valid(found), pa.scalar(None, pa.string()), text)
    return stamps


def _in_utc(*parts: pa.Array) -> pa.Array:
    return pc.coalesce(*(part.cast(pa.timestamp("us", "UTC")) for part in parts))


def _format_of(value: str, days: Sequence[str]) -> str | None:
    if not (parts := re.match(DATE_SHAPE, value)) or not (day := _first_fit(parts[1], days)):
        return None
    return _first_fit(value, (day + time for time in TIMES)) if parts[2] else day


def _first_fit(value: str, forms: Iterable[str]) -> str | None:
    return next((form for form in forms if _stamp(value, form)), None)


def _stamp(value: str, form: str) -> datetime | None:
    try:
        # Python reads microseconds at most.
        stamp = datetime.strptime(re.sub(r"(\.\d{6})\d+", r"\1", value), form)
        return stamp.astimezone(UTC).replace(tzinfo=None) if stamp.tzinfo else stamp
    except (ValueError, OverflowError, re.error):
        return None


def _read_as(text: pa.Array, form: str) -> pa.Array:
    values = text.to_numpy(zero_copy_only=False)
    try:
        fast = pd.to_datetime(values, format=form, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"Bad format '{form}' under dataset.date_formats: {error}") from error
    stamps = np.array(fast.tz_localize(None), "datetime64[us]")
    # pandas knows only the years 1677 to 2262. Python is slow, so it gives up on a wrong format.
    misses = 0
    for position in np.flatnonzero(np.isnat(stamps) & pd.notna(values)):
        stamps[position] = stamp = _stamp(values[position], form)
        if (misses := misses + (stamp is None)) == MAX_MISSES:
            break
    zone = "UTC" if "%z" in form or form.endswith("UTC") else None
    return pa.array(stamps, pa.timestamp("us", zone), from_pandas=True)
