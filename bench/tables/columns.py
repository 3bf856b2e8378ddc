"""One column of a table: a measure on one dataset or averaged, with its best and its marks."""

import math
from dataclasses import dataclass
from functools import cached_property

from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES
from synthboard.tables.formats import Entry, number_text
from synthboard.tables.marks import ABSENT, BELOW_BEST, NOT_APPLICABLE, has_failed
from synthboard.tables.spec import MeasureSpec


@dataclass(frozen=True)
class MeasureColumn:
    measure: MeasureSpec
    ranking: Ranking
    # None for the average.
    dataset: str | None = None
    marks_second: bool = False
    # Whether numbers that print the same share their mark.
    ties_as_printed: bool = False

    @property
    def chance(self) -> float | None:
        return None if self.ranking.chance is None else self.measure.formula(self.ranking.chance)

    @property
    def higher_is_better(self) -> bool:
        return self.ranking.higher_is_better == (self.measure.formula.slope > 0)

    @property
    def direction(self) -> str:
        """The end of the heading: the unit, and an arrow for which way is better."""
        if not any(self.ranking.runs.values()) or self.measure.metric == "exposure":
            return ""
        unit = f" ({self.ranking.unit})" if self.ranking.unit else ""
        if self.chance is not None:
            return f"{unit} → {self.chance:.3g}".replace("-", "−")
        return f"{unit} {'↑' if self.higher_is_better else '↓'}"

    def statistics(self, name: str) -> dict[str, float]:
        """Returns an entrant's mean, spread and interval, with the measure's formula applied."""
        estimate, formula = self.ranking.estimates[name], self.measure.formula
        low, high = sorted((formula(estimate.low), formula(estimate.high)))
        spread = abs(formula.slope) * estimate.spread
        return {"mean": formula(estimate.mean), "spread": spread, "low": low, "high": high}

    def entry(self, name: str, spread: bool) -> Entry:
        if name not in self.ranking.entrants:
            return Entry(ABSENT)
        if name not in self._printed:
            return Entry(self._why_no_number(name))
        deviation = self.statistics(name)["spread"] if spread else math.nan
        return Entry(
            text=self._printed[name],
            spread="" if math.isnan(deviation) else f"± {deviation:.{self._decimals}f}",
            bold=name in self.best,
            marks=BELOW_BEST if name in self.ranking.below_best else "",
            second=name in self.second,
        )

    @cached_property
    def best(self) -> set[str]:
        tied = self._with_same_text(self.ranking.best) - self.ranking.below_best
        return set() if tied == self.ranking.ranks.keys() else tied

    @cached_property
    def second(self) -> set[str]:
        if not (self.marks_second and self.best):
            return set()
        others = self.ranking.ranks.keys() - self.best
        return self._with_same_text(self.ranking.leaders(others)) - self.best

    def _with_same_text(self, names: set[str]) -> set[str]:
        if not self.ties_as_printed:
            return names
        texts = {self._printed[name] for name in names}
        return {name for name in self.ranking.ranks if self._printed[name] in texts}

    @cached_property
    def _means(self) -> dict[str, float]:
        return {n: self.statistics(n)["mean"] for n, runs in self.ranking.runs.items() if runs}

    @cached_property
    def _printed(self) -> dict[str, str]:
        style = f".{self._decimals}f"
        return {name: number_text(mean, style) for name, mean in self._means.items()}

    @cached_property
    def _decimals(self) -> int:
        """By default there are three: fewer for large numbers, and more for tiny ones."""
        if self.measure.precision is not None:
            return self.measure.precision
        if self.measure.metric in SUMMARIES:
            return max(3 - round(math.log10(abs(self.measure.formula.slope))), 0)
        largest = max(map(abs, self._means.values()), default=0)
        if not largest:
            return 3
        magnitude = math.floor(math.log10(largest))
        return max(3 - magnitude, 0) if magnitude >= 0 else min(max(3, 1 - magnitude), 8)

    def _why_no_number(self, name: str) -> str:
        ranking, measure = self.ranking, self.measure.metric
        if measure not in SUMMARIES and any(has_failed(r, measure) for r in ranking.entrants[name]):
            return "failed"
        if any(ranking.runs.values()):
            return ABSENT
        inapplicable = any(
            score.status == "not_applicable" and measure in (metric_id, score.pillar, "composite")
            for result in ranking.results
            for metric_id, score in result.cell.scores.items()
        )
        return NOT_APPLICABLE if inapplicable else ABSENT
