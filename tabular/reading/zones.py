"""Parses the zone that ends a timestamp: an offset, an abbreviation or a place's name."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.column_format import SEVERAL_ZONES
from synthboard.tabular.reading.cells import PROBE_ROWS, Cells, all_match, any_match

OFFSET = r"([-+])(\d\d?):?(\d\d)?"
PLACE = r"[A-Z][a-z]+(?:/[A-Za-z_-]+)+"
ZONED = (
    r"^(?P<moment>.*?\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?)"
    rf"(?P<zone> ?(?:(?:GMT|UTC)?[-+]\d[\d:]*|Z|UTC|[A-Z]{{1,4}}T|MSK|{PLACE})(?:[ \[(].*)?)$"
)
# Hours east of Greenwich. IST and AST each name several zones, so they aren't here.
ABBREVIATIONS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "SAST": 2, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10},
}
# Alone, this may as well be China's.
AMBIGUOUS_ALONE = "CST"
# One place for each common rule of summer time.
SUMMER_TIMES = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Australia/Sydney", "Pacific/Auckland"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
)
IN_UTC = pa.timestamp("us", "UTC")


def split_zones(text: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """Returns the text without its zones, and the zones, which are None if it has none."""
    if found := re.match(ZONED, text.drop_null()[0].as_py()):
        # Cutting off a fixed width is many times faster than the pattern.
        width = len(found["zone"])
        tails = pc.utf8_slice_codeunits(text, -width)
        distinct = pc.unique(tails).drop_null()
        if len(distinct) == 1 or all_match(distinct, r"^[-+]\d\d:\d\d$"):
            return pc.utf8_slice_codeunits(text, 0, -width), tails
    elif not any_match(text, ZONED):
        return text, None
    moments, zones = pc.extract_regex(text, ZONED).flatten()
    return pc.coalesce(moments, text), zones


def localised(cells: Cells, local: pa.Array, zones: pa.Array | None) -> Cells:
    """Converts clock readings to the instants that they stand for, and records the zone.

    A reading without a zone is in the zone that the cells' format already has: the real
    column's.
    """
    known = cells.format.zone
    if zones is None and known is None:
        return cells.with_values(local)
    zones = pa.nulls(len(local), pa.string()) if zones is None else zones
    labels = pc.unique(zones).drop_null().to_pylist()
    zone_of = {label: _zone_of(label.strip(), alone=len(labels) == 1) for label in labels}
    if known is None and list(zone_of.values()) == [None]:
        # One zone throughout needn't be known: the clock readings keep their order and distances.
        return cells.with_values(local)
    unknown = [label for label, zone in zone_of.items() if zone is None]
    if unknown and len(labels) > 1:
        raise cells.error(
            pc.equal(zones, unknown[0]),
            "ends in a zone whose name is unknown or ambiguous. Write its offset, such as +05:30.",
        )
    named = {zone for zone in zone_of.values() if zone is not None}
    usual = known or (min(named) if len(named) == 1 else "UTC")
    stamps = pa.nulls(len(local), IN_UTC)
    for zone in named:
        within = pc.is_in(zones, pa.array([label for label in zone_of if zone_of[label] == zone]))
        stamps = pc.if_else(within, _in_utc(local, zone), stamps)
    if stamps.null_count > local.null_count:
        if usual == SEVERAL_ZONES:
            raise cells.error(
                pc.and_(pc.is_null(stamps), pc.is_valid(local)),
                "has no zone, and the real column has several. Give each time its offset, or a Z "
                "if it is in UTC.",
            )
        stamps = pc.coalesce(stamps, _in_utc(local, usual))
    return cells.with_values(stamps).with_format(
        zone=usual if len(named) < 2 else _matching_place(local, stamps)
    )


def _zone_of(label: str, alone: bool) -> str | None:
    if place := re.search(PLACE, label):
        try:
            return str(pd.DatetimeTZDtype(tz=place[0]).tz)
        except (KeyError, TypeError):
            return None
    if offset := re.search(OFFSET, label):
        minutes = int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0))
    elif label in ABBREVIATIONS and not (alone and label == AMBIGUOUS_ALONE):
        minutes = round(60 * ABBREVIATIONS[label])
    else:
        return None
    hours, rest = divmod(abs(minutes), 60)
    if hours >= 24:
        return None
    sign = "-" if minutes < 0 else "+"
    return f"{sign}{hours:02}:{rest:02}" if minutes else "UTC"


def _in_utc(local: pa.Array, zone: str) -> pa.Array:
    # The hour that the end of summer time repeats is taken as the first of the two.
    summer = np.ones(len(local), bool)
    moments = local.to_pandas().dt.tz_localize(zone, summer, nonexistent="shift_forward")
    return pa.array(moments.dt.tz_convert("UTC"), IN_UTC)


def _matching_place(local: pa.Array, stamps: pa.Array) -> str:
    """Finds a place whose clocks showed all these readings."""
    step = len(local) // PROBE_ROWS + 1
    readings, instants = (values[::step].drop_null().to_pandas() for values in (local, stamps))
    for zone in SUMMER_TIMES:
        if instants.dt.tz_convert(zone).dt.tz_localize(None).equals(readings):
            return zone
    return SEVERAL_ZONES
