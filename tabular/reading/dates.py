"""Parses dates in any year from text. Those with a zone become UTC."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.reading.cells import (
    PROBE_ROWS,
    Cells,
    all_match,
    all_of,
    any_match,
    as_text,
)
from synthboard.tabular.reading.notation import Notation, without_markers
from synthboard.tabular.reading.zones import localised, split_zones

MONTH_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]?{MONTH_NAME}[- ]?(?:\d{{4}}|\d\d)|{MONTH_NAME} \d\d?,? \d{{4}}"
)
DATE_SHAPE = rf"(?i)^({_DAY})((?:T|,? +)\d\d?:\d\d.*)?$"
# 20220123T153000, or with another gap or none, and perhaps without seconds or with a zone.
COMPACT = (
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])[T _-]?([01]\d|2[0-3]):?([0-5]\d)"
    r"(?::?([0-5]\d(?:\.\d+)?))?([-+Z ].*)?$"
)
WEEKDAY = r"(?i)^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? "
YEAR_FIRST = [f"%Y{s}%m{s}%d" for s in "-/."]
MONTH_NAMED = [
    *(f"%d{s}{m}{s}{y}" for s in (" ", "-", "") for m in ("%b", "%B") for y in ("%Y", "%y")),
    *(f"{m} %d{s} %Y" for m in ("%b", "%B") for s in (",", "")),
]
DAY_FIRST = [f"%d{s}%m{s}{y}" for s in "/-." for y in ("%Y", "%y")]
# Nobody writes the month first with dots.
MONTH_FIRST = [f"%m{s}%d{s}{y}" for s in "/-" for y in ("%Y", "%y")]
# These could be numbers or codes, so they are tried only in a column declared to hold dates.
AMBIGUOUS = {r"^\d{8}$": "%Y%m%d", r"^\d{4}-\d\d$": "%Y-%m", r"^\d{4}$": "%Y"}
MAX_MISSES = 100
CLOCKS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p"]
TIMES = [separator + clock for separator in (" ", "T", ", ") for clock in CLOCKS]


def look_like_dates(text: pa.Array) -> pa.Array:
    return pc.match_substring_regex(text, DATE_SHAPE)


def parse_dates(cells: Cells, notation: Notation) -> Cells | None:
    """Parses the text as timestamps. Returns None if it isn't dates."""
    cells = without_markers(cells)
    if cells.is_empty or not all_of(look_like_dates(_normalised(cells.values[:50]))):
        return None
    if (stamps := _parse_iso(cells.values)) is not None:
        return localised(cells, stamps, None)
    text, zones = split_zones(_normalised(cells.values))
    if (stamps := _parse_iso(text)) is not None:
        return localised(cells, stamps, zones)
    if not all_match(text, DATE_SHAPE):
        return None
    day_first = cells.format.day_first if notation.day_first is None else notation.day_first
    orders = [MONTH_FIRST, DAY_FIRST] if day_first is False else [DAY_FIRST, MONTH_FIRST]
    if not any_match(text, r"^\d\d?[-/]\d"):
        orders = [DAY_FIRST]
    readings = [_parse_formats(text, [*YEAR_FIRST, *order, *MONTH_NAMED]) for order in orders]
    fitting = [stamps for stamps in readings if stamps.null_count == text.null_count]
    if len(fitting) > 1 and day_first is None and not fitting[0].equals(fitting[1]):
        raise cells.error(
            pc.not_equal(*fitting),
            "is ambiguous: every date here fits both day-first and month-first. "
            "Set dataset.day_first to true or false.",
        )
    if len(fitting) == 1 < len(orders):
        cells = cells.with_format(day_first=(fitting[0] is readings[0]) == (orders[0] is DAY_FIRST))
    if fitting:
        short = not any_match(text, r"^[^:]*\d{4}")
        stamps = _in_their_century(cells, fitting[0]) if short else fitting[0]
        return localised(cells, stamps, zones)
    # Without a full year, these may well be clock times or version numbers.
    if not all_match(text, r"\d{4}"):
        return None
    raise _not_dates_error(cells, min(readings, key=lambda stamps: stamps.null_count))


def declared_dates(cells: Cells, notation: Notation) -> Cells:
    """Parses the values as timestamps. If a declared format doesn't fit, the usual ones may."""
    cells = without_markers(as_text(cells))
    if cells.is_empty:
        return cells.with_values(pa.nulls(len(cells.values), pa.timestamp("us")))
    guesses = (guess for shape, guess in AMBIGUOUS.items() if all_match(cells.values, shape))
    if pattern := notation.date_formats.get(cells.name) or next(guesses, None):
        # strftime's %-d and %#d leave out a zero, which strptime never needs.
        pattern = re.sub(r"(%%)|(%)[-#]", lambda found: found[1] or found[2], pattern)
        text, zones, bare = cells.values, None, re.sub(r" ?%[zZ]$| UTC$", "", pattern)
        if bare != pattern and all_match(text, ":"):
            (text, zones), pattern = split_zones(text), bare
        stamps = parse_format(text, pattern)
        if stamps.null_count == text.null_count:
            if stamps.type.tz:
                return cells.with_values(stamps).with_format(zone="UTC")
            stamps = _in_their_century(cells, stamps) if "%y" in pattern else stamps
            return localised(cells, stamps, zones)
        if stamps.null_count < len(stamps) and _parse_iso(split_zones(cells.values)[0]) is None:
            raise _not_dates_error(cells, stamps)
    if (dates := parse_dates(cells, notation)) is None:
        text = split_zones(_normalised(cells.values))[0]
        raise _not_dates_error(cells, _parse_formats(text, [*YEAR_FIRST, *DAY_FIRST, *MONTH_NAMED]))
    return dates


def _normalised(text: pa.Array) -> pa.Array:
    """Gives compact timestamps their separators, and removes weekdays."""
    head = text[:PROBE_ROWS].drop_null()[:5]
    if any_match(head, COMPACT):
        text = pc.replace_substring_regex(text, COMPACT, r"\1-\2-\3T\4:\5:\6\7")
        return pc.replace_substring_regex(text, r":(\D|$)", r"\1")
    return pc.replace_substring_regex(text, WEEKDAY, "") if any_match(head, WEEKDAY) else text


def _in_their_century(cells: Cells, stamps: pa.Array) -> pa.Array:
    """Moves two-digit years, read as 1969 to 2068, so that births of 1940 to 2000 stay one run."""
    moments = stamps.to_pandas()
    if (first := cells.format.first_year) is None:
        years = np.unique(moments.dt.year.dropna())
        gaps = np.diff(years, append=years[0] + 100)
        first = years[0] if gaps[-1] == gaps.max() else years[gaps.argmax() + 1] - 100
    centuries = (moments.dt.year - first) // 100
    for count in set(centuries.dropna()) - {0}:
        moments = moments.mask(centuries == count, moments - pd.DateOffset(years=100 * int(count)))
    return pa.array(moments, stamps.type)


def _not_dates_error(cells: Cells, stamps: pa.Array) -> InputError:
    unread = pc.and_(pc.is_valid(cells.values), pc.is_null(stamps))
    first = pc.index(cells.per_row(unread), True).as_py()
    return cells.error(
        pc.equal(cells.values, cells.value_in(first)),
        "is not a date like the others. Correct it, list it under dataset.missing, or give the "
        "column's format under dataset.date_formats.",
    )


def _parse_iso(text: pa.Array) -> pa.Array | None:
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, so a few values go first.
        text[:50].cast(pa.timestamp("us"))
        return text.cast(pa.timestamp("us"))
    return None


def _parse_formats(text: pa.Array, days: Sequence[str]) -> pa.Array:
    """Parses one format after another, each chosen for the first value that is left."""
    stamps = pa.nulls(len(text), pa.timestamp("us"))
    while (first := pc.index(pc.is_valid(text), True).as_py()) >= 0:
        if (pattern := _format_of(text[first].as_py(), days)) is None:
            break
        found = parse_format(text, pattern)
        stamps = pc.coalesce(stamps, found)
        text = pc.if_else(pc.is_valid(found), pa.scalar(None, pa.string()), text)
    return stamps


def _format_of(value: str, days: Sequence[str]) -> str | None:
    if not (parts := re.match(DATE_SHAPE, value)) or not (day := _first_fit(parts[1], days)):
        return None
    return _first_fit(value, (day + time for time in TIMES)) if parts[2] else day


def _first_fit(value: str, patterns: Iterable[str]) -> str | None:
    return next((pattern for pattern in patterns if _strptime(value, pattern)), None)


def _strptime(value: str, pattern: str) -> datetime | None:
    try:
        # Python reads microseconds at most.
        stamp = datetime.strptime(re.sub(r"(\.\d{6})\d+", r"\1", value), pattern)
        return stamp.astimezone(UTC).replace(tzinfo=None) if stamp.tzinfo else stamp
    except (ValueError, OverflowError, re.error):
        return None


def parse_format(text: pa.Array, pattern: str) -> pa.Array:
    values = text.to_numpy(zero_copy_only=False)
    try:
        fast = pd.to_datetime(values, format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(
            f"Bad date format '{pattern}': {error}. Correct it under dataset.date_formats, or as "
            "`datetime_format` in the metadata."
        ) from error
    stamps = np.array(fast.tz_localize(None), "datetime64[us]")
    # pandas knows only the years 1677 to 2262. Python is slow, so it gives up on a wrong format.
    misses = 0
    for position in np.flatnonzero(np.isnat(stamps) & pd.notna(values)):
        stamps[position] = stamp = _strptime(values[position], pattern)
        misses += stamp is None
        if misses == MAX_MISSES:
            break
    zone = "UTC" if "%z" in pattern else None
    return pa.array(stamps, pa.timestamp("us", zone), from_pandas=True)
