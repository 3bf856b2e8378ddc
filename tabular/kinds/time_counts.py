"""Times of day, durations and months, which are modelled as the numbers of their steps."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.encoding import as_floats
from synthboard.tabular.reading.cells import Cells, any_of, as_text
from synthboard.tabular.reading.months import format_months, look_like_months, parse_months
from synthboard.tabular.reading.notation import without_markers
from synthboard.tabular.reading.times import format_times, look_like_times, parse_times

EXAMPLES = {
    "time": "a time of day, such as 13:05",
    "duration": "a duration, such as 1:30:00",
    "month": "a month, such as 2024-04",
}


def parse_time_counts(cells: Cells) -> Cells | None:
    """Parses text as counts of steps, and records their kind. Returns None for other text."""
    cells = without_markers(cells)
    return None if cells.is_empty else parse_times(cells) or parse_months(cells)


def as_time_counts(cells: Cells) -> Cells:
    """Parses cells whose format names their kind. A plain number has no unit, so is refused."""
    cells = without_markers(as_text(cells))
    if cells.is_empty:
        return cells.with_values(pa.nulls(len(cells.values), pa.float64()))
    if counts := (parse_months if cells.format.counted == "month" else parse_times)(cells):
        return counts
    raise not_times_error(cells, str(cells.format.counted))


def not_times_error(cells: Cells, counted: str) -> InputError:
    cells = without_markers(cells)
    misfits = pc.invert((look_like_months if counted == "month" else look_like_times)(cells.values))
    return cells.error(
        misfits if any_of(misfits) else pc.is_valid(cells.values),
        f"is not {EXAMPLES[counted]}, written like the others. Correct it, list it under "
        "dataset.missing, or give the column another kind under dataset.columns.",
    )


def format_time_counts(column: pd.Series, column_format: ColumnFormat) -> pd.Series:
    codes, distinct = pd.factorize(as_floats(column))
    write = format_months if column_format.counted == "month" else format_times
    return pd.Series(write(distinct, column_format)).reindex(codes).set_axis(column.index)
