"""A column of numbers: one measure on one dataset or averaged, with its best and its marks."""

import math
from dataclasses import dataclass
from functools import cached_property

from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES
from synthboard.tables.formats import Entry
from synthboard.tables.marks import ABSENT, BELOW, NOT_APPLICABLE, failed
from synthboard.tables.spec import Measure


@dataclass(frozen=True)
class Column:
    measure: Measure
    ranking: Ranking
    # None for the average.
    dataset: str | None = None
    marks_second: bool = False
    # Whether numbers that print the same share their mark.
    ties_as_printed: bool = False

    @property
    def chance(self) -> float | None:
        return None if self.ranking.chance is None else self.measure.form(self.ranking.chance)

    @property
    def higher_is_better(self) -> bool:
        return self.ranking.higher_is_better == (self.measure.form.slope > 0)

    @property
    def direction(self) -> str:
        """Follows a heading: the unit, and which way is better."""
        if not any(self.ranking.runs.values()) or self.measure.id == "exposure":
            return ""
        unit = self.ranking.unit and f" ({self.ranking.unit})"
        if self.chance is not None:
            return f"{unit} → {self.chance:.3g}".replace("-", "−")
        return f"{unit} {'↑' if self.higher_is_better else '↓'}"

    def figures(self, name: str) -> dict[str, float]:
        """The mean, its spread and its interval, in the measure's form."""
        found, form = self.ranking.estimates[name], self.measure.form
        low, high = sorted((form(found.low), form(found.high)))
        spread = abs(form.slope) * found.spread
        return {"mean": form(found.mean), "spread": spread, "low": low, "high": high}

    def entry(self, name: str, spread: bool) -> Entry:
        if name not in self.ranking.entrants:
            return Entry(ABSENT)
        if name not in self._printed:
            return Entry(self._why_no_number(name))
        deviation = self.figures(name)["spread"] if spread else math.nan
        return Entry(
            text=self._printed[name],
            spread="" if math.isnan(deviation) else f"± {deviation:.{self._decimals}f}",
            bold=name in self.best,
            marks=BELOW if name in self.ranking.below_best else "",
            second=name in self.second,
        )

    @cached_property
    def best(self) -> set[str]:
        tied = self._printing_like(self.ranking.best) - self.ranking.below_best
        return set() if tied == self.ranking.ranks.keys() else tied

    @cached_property
    def second(self) -> set[str]:
        if not (self.marks_second and self.best):
            return set()
        others = self.ranking.ranks.keys() - self.best
        return self._printing_like(self.ranking.leaders(others)) - self.best

    def _printing_like(self, names: set[str]) -> set[str]:
        if not self.ties_as_printed:
            return names
        texts = {self._printed[name] for name in names}
        return {name for name in self.ranking.ranks if self._printed[name] in texts}

    @cached_property
    def _means(self) -> dict[str, float]:
        return {n: self.figures(n)["mean"] for n, runs in self.ranking.runs.items() if runs}

    @cached_property
    def _printed(self) -> dict[str, str]:
        return {n: f"{m:z.{self._decimals}f}".replace("-", "−") for n, m in self._means.items()}

    @cached_property
    def _decimals(self) -> int:
        """Unless they are given: three, fewer for large numbers and more for tiny ones."""
        if self.measure.precision is not None:
            return self.measure.precision
        if self.measure.id in SUMMARIES:
            return max(3 - round(math.log10(abs(self.measure.form.slope))), 0)
        if not (largest := max(map(abs, self._means.values()))):
            return 3
        magnitude = math.floor(math.log10(largest))
        return max(3 - magnitude, 0) if magnitude >= 0 else min(max(3, 1 - magnitude), 8)

    def _why_no_number(self, name: str) -> str:
        ranking, measure = self.ranking, self.measure.id
        if measure not in SUMMARIES and any(failed(r, measure) for r in ranking.entrants[name]):
            return "failed"
        if any(ranking.runs.values()):
            return ABSENT
        inapplicable = any(
            score.status == "not_applicable" and measure in (metric_id, score.pillar, "composite")
            for result in ranking.results
            for metric_id, score in result.cell.scores.items()
        )
        return NOT_APPLICABLE if inapplicable else ABSENT
