"""Times of day, durations and months, which are modelled as the numbers of their steps."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.column_format import ColumnFormat
from synthboard.tabular.encoding import as_floats
from synthboard.tabular.reading.cells import Cells, any_of, as_text
from synthboard.tabular.reading.months import look_like_months, parse_months, written_months
from synthboard.tabular.reading.notation import without_markers
from synthboard.tabular.reading.times import look_like_clocks, parse_clocks, written_clocks

EXAMPLES = {
    "time": "a time of day, such as 13:05",
    "duration": "a duration, such as 1:30:00",
    "month": "a month, such as 2024-04",
}


def parse_counted(cells: Cells) -> Cells | None:
    """Text as numbers, with what they count in their form; None if it is no such text."""
    cells = without_markers(cells)
    return None if cells.is_empty else parse_clocks(cells) or parse_months(cells)


def as_counted(cells: Cells) -> Cells:
    """For cells whose form says what they count. A plain number has no unit, so it is refused."""
    cells = without_markers(as_text(cells))
    if cells.is_empty:
        return cells.holding(pa.nulls(len(cells.values), pa.float64()))
    if counts := (parse_months if cells.form.counted == "month" else parse_clocks)(cells):
        return counts
    raise not_counted(cells, str(cells.form.counted))


def not_counted(cells: Cells, counted: str) -> InputError:
    cells = without_markers(cells)
    odd = pc.invert((look_like_months if counted == "month" else look_like_clocks)(cells.values))
    return cells.error(
        odd if any_of(odd) else pc.is_valid(cells.values),
        f"is not {EXAMPLES[counted]}, written like the others. Correct it, list it under "
        "dataset.missing, or give the column another kind under dataset.columns.",
    )


def format_time_counts(column: pd.Series, form: ColumnFormat) -> pd.Series:
    codes, distinct = pd.factorize(as_floats(column))
    values = pd.Series(
        (written_months if form.counted == "month" else written_clocks)(distinct, form)
    )
    return values.reindex(codes).set_axis(column.index)
