"""Groups rows so that no group shown stands for fewer than five people."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from synthboard.metrics.tools.bins import cut
from synthboard.report import skewed_bins
from synthboard.report.scales import AxisScale
from synthboard.tabular.encoding import Floats
from synthboard.tabular.people.counting import MIN_PEOPLE, OTHER, Integers, PeopleCounter

MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class ChartGroups:
    """A column of both tables as codes into `labels`; −1 for rows that are not shown."""

    labels: list[str]
    real: Integers
    synthetic: Integers
    # The boundaries between bins, where a column reads better as a histogram than as bars.
    edges: list[str] | None = None


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """A numeric column of the real table, and the same column of the synthetic one."""

    real: Floats
    synthetic: Floats
    scale: AxisScale

    @cached_property
    def is_skewed(self) -> bool:
        return skewed_bins.is_skewed(self.real, self.scale)

    def groups(self, people: PeopleCounter, most: int) -> ChartGroups:
        """Makes bins with round edges and open ends, so that no extreme value shows."""
        span = people.inner_range(self.real)
        if span and span[0] == span[1] and people.among(self.real == span[0]) >= MIN_PEOPLE:
            return self._around_one_value(span[0], people)
        frequent: list[float] = []
        if span and self.is_skewed:
            candidates = skewed_bins.frequent_values(self.real)
            frequent = [v for v in candidates if people.among(self.real == v) >= MIN_PEOPLE]
            ticks = skewed_bins.uneven_ticks(self.real, self.scale, span, frequent, most)
        else:
            ticks = self.scale.ticks(*self._without_tails(*span), most) if span else []
        while True:
            edges = np.array([value for value, _ in ticks])
            real = cut(self.real, edges).codes
            counts = people.count(real, len(edges) + 2)[:-1]
            # An empty bin beside a frequent value stays, to show stray synthetic rows.
            stays = (counts == 0) & skewed_bins.beside_frequent(ticks, frequent)
            sizes = np.where(stays, MIN_PEOPLE, counts)
            if not ticks or min(sizes) >= MIN_PEOPLE:
                break
            # The smallest bin joins the smaller of its neighbours.
            smallest, padded = int(np.argmin(sizes)), [math.inf, *counts, math.inf]
            del ticks[smallest - 1 if padded[smallest] <= padded[smallest + 2] else smallest]
        synthetic = cut(self.synthetic, edges).codes
        labels, discrete = self.scale.bin_labels(ticks)
        if ticks and self.is_skewed:
            labels, discrete = skewed_bins.uneven_labels(ticks, frequent), True
        if counts[0] < MIN_PEOPLE:
            # Too few people have a value at all.
            real = np.where(real == 0, -1, real)
        texts = None if discrete else [text for _, text in ticks]
        return _with_missing(ChartGroups(labels, real, synthetic, texts), people)

    def _around_one_value(self, frequent: float, people: PeopleCounter) -> ChartGroups:
        """Groups a column in which all but a few people have one value, and hides those few."""
        edges = np.array([frequent, np.nextafter(frequent, np.inf)])
        real, synthetic = np.where(np.isnan(self.real), 3, 1), cut(self.synthetic, edges).codes
        fewest = people.rows_of_enough() * max(len(synthetic) / len(real), 1)
        for side in (0, 2):
            if np.count_nonzero(synthetic == side) < fewest:
                synthetic[synthetic == side] = 1
        text = self.scale.text(frequent)
        return _with_missing(ChartGroups([f"< {text}", text, f"> {text}"], real, synthetic), people)

    def _without_tails(self, low: float, high: float) -> tuple[float, float]:
        """Narrows the range to the middle 98%, as a long tail would crowd the rest into one bin."""
        first, last = np.quantile(self.real[np.isfinite(self.real)], [0.01, 0.99], method="nearest")
        return (max(low, first), min(high, last)) if first < last else (low, high)


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    """A categorical column of the real table, and the same column of the synthetic one."""

    # Codes into `names`; the next is missing, and the rest are unseen in the real rows.
    real: Integers
    synthetic: Integers
    names: pd.Index
    # The categories that may name someone.
    withheld: Collection[object] = ()
    # From lowest to highest, where the categories have an order.
    order: Sequence[object] = ()

    def groups(self, people: PeopleCounter, most: int, alone: bool = False) -> ChartGroups:
        """Keeps the commonest categories, and one pool that is itself never a handful of people.

        A withheld category may be one person, so it shows only `alone`, beside no other column.
        """
        size = max(len(self.names), int(self.synthetic.max(initial=0))) + 1
        counts = people.count(self.real, size)
        if not alone:
            counts[np.flatnonzero(self.names.isin(self.withheld))] = 0
        common = np.argsort(-counts, kind="stable")[:most]
        shown = common[counts[common] >= MIN_PEOPLE].tolist()
        while True:
            place = np.full(size, len(shown))
            place[shown] = np.arange(len(shown))
            pooled = people.count(place[self.real], len(shown) + 1)[-1]
            if not (shown and 0 < pooled < MIN_PEOPLE):
                break
            shown.pop()
        if is_numeric_dtype(self.names) or self.order:
            # Ratings and codes read best in their own order.
            ranks = {name: rank for rank, name in enumerate(self.order or self.names)}
            shown.sort(key=lambda code: ranks.get(self._name(code), len(ranks)))
            place[shown] = np.arange(len(shown))
        labels = [self._label(code, number) for number, code in enumerate(shown, 1)]
        synthetic = place[self.synthetic]
        if pooled or (synthetic == len(shown)).any():
            labels.append(OTHER)
        return ChartGroups(labels, place[self.real], synthetic)

    def _name(self, code: int) -> object:
        return self.names[code] if code < len(self.names) else MISSING

    def _label(self, code: int, number: int) -> str:
        name = self._name(code)
        if name in self.withheld:
            return f"(withheld {number})"
        return str(name).removesuffix(".0") if isinstance(name, float) else str(name)


ChartColumn = NumberColumn | CategoryColumn


def _with_missing(groups: ChartGroups, people: PeopleCounter) -> ChartGroups:
    """Labels the missing numbers, whose code follows the last label, unless too few have them."""
    code = len(groups.labels)
    missing = people.count(groups.real, code + 1)[-1]
    if missing >= MIN_PEOPLE or (not missing and (groups.synthetic == code).any()):
        return replace(groups, labels=[*groups.labels, MISSING])
    real, synthetic = (np.where(c == code, -1, c) for c in (groups.real, groups.synthetic))
    return replace(groups, real=real, synthetic=synthetic)
