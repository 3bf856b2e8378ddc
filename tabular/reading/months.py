"""Parses months as counts from January 1970, and writes them back in their own style.

A style is a `strptime` format, or `period` for pandas' own type.
"""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.encoding import Floats
from synthboard.tabular.reading.cells import Cells, all_match
from synthboard.tabular.reading.dates import MONTH_NAME, parse_format

YEAR, MONTH = r"(1[5-9]|2[01])\d\d", "(0[1-9]|1[0-2])"
SHAPES = {
    "%Y-%m": f"{YEAR}-{MONTH}",
    "%Y/%m": f"{YEAR}/{MONTH}",
    "%YM%m": f"{YEAR}M{MONTH}",
    "%m/%Y": f"({MONTH}|[1-9])/{YEAR}",
    "%m-%Y": f"{MONTH}-{YEAR}",
    **{f"%{name}{gap}%Y": f"{MONTH_NAME}{gap}{YEAR}" for name in "bB" for gap in " -"},
}
# These could be days or numbers, so they are tried only in a column that is known to hold months.
AMBIGUOUS = {
    "%Y%m": f"{YEAR}{MONTH}",
    "%b-%y": rf"{MONTH_NAME}-\d\d",
    "%Y-%m-01": f"{YEAR}-{MONTH}-01",
}


def look_like_months(text: pa.Array) -> pa.Array:
    return pc.match_substring_regex(text, f"(?i)^({'|'.join(SHAPES.values())})$")


def parse_months(cells: Cells) -> Cells | None:
    """Parses text as counts, keeping any style that the cells have. Returns None otherwise."""
    known = cells.format.counted == "month"
    for style, shape in (SHAPES | AMBIGUOUS if known else SHAPES).items():
        if not all_match(cells.values, f"(?i)^{shape}$"):
            continue
        stamps = parse_format(cells.values, style)
        if stamps.null_count > cells.values.null_count:
            continue
        years, months = pc.year(stamps), pc.month(stamps)
        # 2010-11 and 2011-12 are seasons.
        are_seasons = months.drop_null().to_numpy() == years.drop_null().to_numpy() - 1999
        if not known and are_seasons.all():
            return None
        counts = pc.add(pc.multiply(pc.subtract(years, 1970), 12), pc.subtract(months, 1))
        return cells.with_values(counts).with_format(
            counted="month", style=cells.format.style or style
        )
    return None


def format_months(counts: Floats, written: ColumnFormat) -> Any:
    whole = counts.round().clip(-1969 * 12, 8029 * 12).astype(np.int64)
    if written.style == "period":
        return pd.PeriodIndex.from_ordinals(whole, freq="M")
    return [date(1970 + n // 12, n % 12 + 1, 1).strftime(written.style) for n in whole.tolist()]
