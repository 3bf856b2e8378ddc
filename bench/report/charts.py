"""Computes the numbers behind each chart of real against synthetic rows. The page draws them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthboard.report.grouping import CategoryColumn, ChartColumn, ChartGroups, NumberColumn
from synthboard.tabular.encoding import Floats
from synthboard.tabular.people.counting import Integers, PeopleCounter

Chart = dict[str, Any]
MAX_BINS, MAX_CATEGORIES, MAX_BOXES = 20, 12, 6
# The most that a grid has room for, where each needs a label of its own.
LABELLED_BINS = 7
BOX_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
LOSS_POINTS = 200


@dataclass(frozen=True, eq=False)
class ChartMaker:
    """Makes the charts of one table, from who is behind its real and its synthetic rows."""

    real: PeopleCounter
    synthetic: PeopleCounter

    def distribution(self, column: ChartColumn) -> Chart:
        most = min(MAX_BINS, max(math.isqrt(len(column.real)), 6))
        if isinstance(column, NumberColumn):
            groups = column.groups(self.real, most)
        else:
            groups = column.groups(self.real, MAX_CATEGORIES, alone=True)
        size = len(groups.labels)
        return {
            "type": "bars" if groups.edges is None else "histogram",
            "labels": groups.labels,
            "edges": groups.edges,
            "real": _shares(groups.real, size).tolist(),
            "synthetic": _shares(groups.synthetic, size).tolist(),
        }

    def pair(self, names: tuple[str, str], first: ChartColumn, second: ChartColumn) -> Chart:
        # The box of a skewed column would be one line, so such a pair gets a grid.
        match first, second:
            case NumberColumn(is_skewed=False) as numbers, CategoryColumn() as categories:
                return self._boxes(names[0], numbers, categories)
            case CategoryColumn() as categories, NumberColumn(is_skewed=False) as numbers:
                return self._boxes(names[1], numbers, categories)
        # Finer cells than the rows can fill would all be hidden.
        most = min(max(math.isqrt(len(first.real) // 4), 4), 16)
        x, y = self._grid_axis(first, most), self._grid_axis(second, most)
        return {
            "type": "grid",
            "x": {"name": names[0], "labels": x.labels, "edges": x.edges},
            "y": {"name": names[1], "labels": y.labels, "edges": y.edges},
            "real": _joint_shares(x, y, "real", self.real),
            "synthetic": _joint_shares(x, y, "synthetic", self.synthetic),
        }

    def _grid_axis(self, column: ChartColumn, most: int) -> ChartGroups:
        if isinstance(column, CategoryColumn):
            return column.groups(self.real, LABELLED_BINS)
        return column.groups(self.real, min(most, LABELLED_BINS) if column.is_skewed else most)

    def _boxes(self, name: str, numbers: NumberColumn, categories: CategoryColumn) -> Chart:
        groups = categories.groups(self.real, MAX_BOXES)
        # A generator may repeat one real outlier often enough to fill a box.
        span = self.real.inner_range(numbers.real) or (math.nan, math.nan)
        sides = {
            "real": (numbers.real, groups.real, self.real),
            "synthetic": (numbers.synthetic.clip(*span), groups.synthetic, self.synthetic),
        }
        boxes = {
            side: [
                _box(values[codes == code], people.take(codes == code))
                for code in range(len(groups.labels))
            ]
            for side, (values, codes, people) in sides.items()
        }
        ends = [end for side in boxes.values() for box in side if box for end in box] or [0.0]
        low, high = min(ends), max(ends)

        def place(value: float) -> float:
            """Rounds to hundredths of the axis, to blur a quantile that is a person's value."""
            return round((value / 2 - low / 2) / (high / 2 - low / 2), 2) if high > low else 0.5

        return {
            "type": "boxes",
            "name": name,
            "labels": groups.labels,
            "ticks": [[place(value), text] for value, text in numbers.scale.ticks(low, high, 6)],
            **{s: [box and [*map(place, box)] for box in side] for s, side in boxes.items()},
        }


def associations(pairs: pd.DataFrame, names: list[str]) -> Chart:
    """Returns the real and synthetic matrices in hundredths, with None for no association."""
    position = {name: place for place, name in enumerate(names)}
    shown = pairs[pairs["column_a"].isin(position) & pairs["column_b"].isin(position)]
    a, b = (shown[end].map(position).to_numpy(int) for end in ("column_a", "column_b"))
    chart: Chart = {"type": "associations", "names": names}
    for side in ("real", "synthetic"):
        matrix = np.full((len(names), len(names)), None)
        matrix[a, b] = matrix[b, a] = (100 * shown[side]).round().astype(int).tolist()
        chart[side] = matrix.tolist()
    return chart


def loss_curves(curves: dict[str, list[float]]) -> Chart:
    series = []
    for name, values in curves.items():
        epochs = np.unique(
            np.linspace(0, len(values) - 1, min(len(values), LOSS_POINTS), dtype=int)
        )
        points = [[e + 1, float(f"{values[e]:.4g}")] for e in epochs.tolist()]
        series.append({"name": name, "points": [p for p in points if math.isfinite(p[1])]})
    return {"type": "lines", "series": series}


def _shares(codes: Integers, size: int) -> Floats:
    return np.asarray(PeopleCounter().count(codes, size) / max(len(codes), 1)).round(4)


def _joint_shares(
    x: ChartGroups, y: ChartGroups, side: str, people: PeopleCounter
) -> dict[str, Any]:
    """Returns the share of each square, row after row. Squares of too few people are pooled."""
    columns, rows = getattr(x, side), getattr(y, side)
    size = len(x.labels) * len(y.labels)
    codes = np.where((columns < 0) | (rows < 0), -1, rows * len(x.labels) + columns)
    # Each table by its own counts: hiding synthetic cells by the real ones would point at them.
    shares = np.where(people.count(codes, size) >= people.min_people, _shares(codes, size), 0)
    return {"shares": shares.tolist(), "pooled": round(max(1 - float(shares.sum()), 0), 2)}


def _box(values: Floats, people: PeopleCounter) -> list[float] | None:
    """Returns a box's quantiles, clipped to hide extremes, or None if it has too few people."""
    known, span = np.isfinite(values), people.inner_range(values)
    if span is None or people.among(known) < 4 * people.min_people:
        return None
    levels = np.quantile(values[known], BOX_QUANTILES)
    return [float(level) for level in levels.clip(*span)]
