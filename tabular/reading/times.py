"""Parses times of day and durations as counts of minutes or seconds, and writes them back.

A style is a clock's pattern, such as `HH:MM`, `H:MM:SS AM` or `M:SS`; `iso` for PT1H30M; `words`
for 1h 30m; or `timedelta` for pandas' and Python's own type and spelling. After `iso` or `words`
come the units that are written even where they are 0, as in `words hm`.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.encoding import Floats
from synthboard.tabular.reading.cells import Cells, all_match, any_match

DAY, HOUR, MINUTE = 86_400, 3_600, 60
DOTTED_CLOCK = r"^([01]\d|2[0-3])\.([0-5]\d)\.([0-5]\d)$"
CLOCK = (
    r"(?i)^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d))?(?:[.,](?P<fraction>\d+))?(?:\pZ?(?P<half>[ap])\.?m\.?)?$"
)
WORDS = (
    r"(?i)^(?P<sign>-?)P?(?:(?P<days>\d+) ?d(?:ays?)?,? ?)?T?"
    r"(?:(?P<hours>\d+) ?h(?:rs?|ours?)?,? ?)?(?:(?P<minutes>\d+) ?m(?:ins?|inutes?)?,? ?)?"
    r"(?:(?P<seconds>\d+)(?:\.(?P<fraction>\d+))? ?s(?:ecs?|econds?)?)?$"
)
# Alone, 5m may be metres, and ISO's P5M is months.
SEVERAL_UNITS, NOT_A_DURATION = r"(?i)^-?PT\d|\d ?[dhm][a-z]*,? ?T?\d", r"(?i)^\D*$|^-?P[^T]*M"


def look_like_times(text: pa.Array) -> pa.Array:
    return pc.match_substring_regex(text, f"{CLOCK}|{DOTTED_CLOCK}")


def parse_times(cells: Cells) -> Cells | None:
    """Parses text as steps, keeping any format that the cells have. Returns None otherwise."""
    text, known_format = cells.values, cells.format
    if all_match(text, DOTTED_CLOCK):
        text = pc.replace_substring(text, ".", ":")
    if all_match(text, CLOCK):
        seconds, style = _parse_clock_text(text, known_format.style)
    elif all_match(text, WORDS) and not any_match(text, NOT_A_DURATION):
        if not known_format.counted and not any_match(text, SEVERAL_UNITS):
            return None
        parts = _parts(text, WORDS)
        seconds = _seconds(parts)
        style = f"{'iso' if any_match(text, '^-?P') else 'words'} {_units_with_zeros(parts)}"
    else:
        return None
    seconds = np.where(text.is_valid().to_numpy(False), seconds.round(6), np.nan)
    if not known_format.style:
        known = seconds[~np.isnan(seconds)]
        in_a_day = style.startswith("H") and ((known >= 0) & (known <= DAY)).all()
        cells = cells.with_format(
            counted=known_format.counted or ("time" if in_a_day else "duration"),
            step=next((step for step in (DAY, MINUTE) if not (known % step).any()), 1),
            style=style,
        )
    return cells.with_values(pa.array(seconds / cells.format.step, from_pandas=True))


def format_times(steps: Floats, known_format: ColumnFormat) -> Any:
    seconds = (steps * known_format.step).round(6)
    if known_format.style == "timedelta":
        return pd.to_timedelta(seconds, "s").round("us")
    return [_format_time(value, known_format.style) for value in seconds.tolist()]


def _parts(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(text, pattern)
    named = zip(found.type.names, found.flatten(), strict=True)
    return {name: part.fill_null("") for name, part in named}


def _number(digits: pa.Array, prefix: str = "") -> Floats:
    filled = pc.if_else(pc.equal(digits, ""), "0", digits)
    return np.asarray(pc.binary_join_element_wise(prefix, filled, "").cast(pa.float64()))


def _equals(part: pa.Array, text: str) -> Any:
    return pc.equal(pc.utf8_lower(part), text).to_numpy(False)


def _seconds(parts: dict[str, pa.Array]) -> Floats:
    units = {"days": DAY, "hours": HOUR, "minutes": MINUTE, "seconds": 1}
    whole = sum(_number(parts[name]) * unit for name, unit in units.items())
    return np.where(_equals(parts["sign"], "-"), -1, 1) * (whole + _number(parts["fraction"], "0."))


def _units_with_zeros(parts: dict[str, pa.Array]) -> str:
    """Returns the units that are written even when 0. A zero alone, as in 0s, doesn't count."""
    units = ("hours", "minutes", "seconds")
    given = {unit: ~_equals(parts[unit], "") for unit in units}
    is_mixed = sum(given.values()) > 1
    zeros = {unit: given[unit] & is_mixed & (_number(parts[unit]) == 0) for unit in units}
    rows = np.any(list(given.values()), axis=0)
    return "".join(unit[0] for unit in units if zeros[unit].any() and given[unit][rows].all())


def _parse_clock_text(text: pa.Array, real_style: str) -> tuple[Floats, str]:
    parts = _parts(text, CLOCK)
    lead, valid = _number(parts["hours"]), text.is_valid().to_numpy(False)
    two_parts = _equals(parts["seconds"], "") & valid
    am_pm = ~_equals(parts["half"], "")
    shift = np.where(am_pm, lead % 12 - lead + 12 * _equals(parts["half"], "p"), 0)
    seconds = _seconds(parts) + shift * HOUR
    hours = "H" if any_match(text, r"^-?\d:") else "HH"
    # 59:30 is minutes and seconds beside 1:02:10, or where it has a fraction.
    three_parts = valid & ~two_parts
    is_mixed = three_parts.any() and 2 * lead[~two_parts].max() < lead[two_parts].max(initial=0)
    has_fraction = (two_parts & ~_equals(parts["fraction"], "")).any()
    if real_style.startswith("M") or is_mixed or has_fraction:
        shifted = {"hours": pc.utf8_slice_codeunits(parts["hours"], 0, 0)}
        shifted |= {"minutes": parts["hours"], "seconds": parts["minutes"]}
        return np.where(two_parts, _seconds(parts | shifted), seconds), f"{'M' * len(hours)}:SS"
    if not _equals(parts["days"], "").all():
        return seconds, "timedelta"
    style = f"{hours}:MM:SS" if three_parts.any() else f"{hours}:MM"
    return seconds, f"{style} AM" if am_pm.any() else style


def _format_time(seconds: float, style: str) -> str:
    sign = "-" if seconds < 0 else ""
    whole, micro = divmod(round(abs(seconds) * 1e6), 10**6)
    hours, minutes, rest = whole // HOUR, whole // MINUTE % 60, whole % MINUTE
    fraction = f".{micro:06}".rstrip(".0")
    family, _, always = style.partition(" ")
    if family in ("iso", "words"):
        amounts = {"h": f"{hours}", "m": f"{minutes}", "s": f"{rest}{fraction}"}
        words = [n + unit for unit, n in amounts.items() if n != "0" or unit in always] or ["0s"]
        return sign + ("PT" + "".join(words).upper() if family == "iso" else " ".join(words))
    width = style.index(":")
    if style.startswith("M") and not hours:
        return f"{sign}{minutes:0{width}}:{rest:02}{fraction}"
    tail = f":{rest:02}{fraction}" if "SS" in style or rest or micro else ""
    if style.endswith("AM") and 0 <= seconds < DAY:
        hours, tail = (hours - 1) % 12 + 1, tail + (" AM" if hours < 12 else " PM")
    return f"{sign}{hours:0{width}}:{minutes:02}{tail}"
