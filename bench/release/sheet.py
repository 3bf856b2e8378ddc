"""The one page beside a release. Nothing on it is a value of a row, a path or a seed."""

import math
import textwrap
from dataclasses import dataclass
from datetime import date
from typing import Any

from synthboard.common.labels import Label
from synthboard.common.versions import release
from synthboard.execution.steps.synthesis import EPSILON_OF_ROWS, VOID_EPSILON
from synthboard.leaderboard.results import SUMMARIES
from synthboard.metrics.verdict import Exposure
from synthboard.release.checking import Checked
from synthboard.release.guarantee import Guarantee
from synthboard.report.advice import has_no_skill, undertraining
from synthboard.report.page import environment
from synthboard.tabular.dataset import Dataset

# These keep any release on one page.
LINE, PARAGRAPH, MOST_WARNINGS = 160, 480, 3
ROWS_ONE_BY_ONE = (
    "Real people have several rows. Here rows that are alike share an id, but each was drawn by "
    "itself, so they tell no history."
)


@dataclass(frozen=True)
class Sheet:
    name: str
    label: str
    dataset: Dataset
    checked: Checked
    tuned: dict[str, Any] | None
    exposure: Exposure
    copies: str
    broken_rules: str
    guarantee: Guarantee
    # What was done → the columns.
    columns: dict[str, list[str]]

    @property
    def warnings(self) -> list[str]:
        """The weightiest first. Why no epsilon is claimed has its own place."""
        cell = self.checked.result.cell
        useless = f"A model learnt nothing from the samples. {undertraining([cell])}".strip()
        first = filter(None, [useless if has_no_skill(cell) else "", self.broken_rules])
        found = dict.fromkeys([*first, *self.checked.generation.warnings, *cell.data.warnings])
        return [text for text in found if text not in (VOID_EPSILON, EPSILON_OF_ROWS)]

    def html(self) -> str:
        pages = environment("synthboard.release")
        pages.filters["line"] = lambda text: _cut(text, LINE)
        pages.filters["paragraph"] = lambda text: _cut(text, PARAGRAPH)
        result = self.checked.result
        return pages.get_template("sheet.html").render(
            sheet=self,
            answer=self.exposure.answer,
            method=self._method(),
            scores=self._scores(),
            weighting=self.checked.plan.weighting.name,
            data=result.cell.data,
            columns={what: _some(names) for what, names in self._columns().items()},
            warnings=self.warnings[:MOST_WARNINGS],
            more_warnings=len(self.warnings[MOST_WARNINGS:]),
            version=release(),
            today=date.today().isoformat(),
        )

    def _scores(self) -> dict[str, float]:
        """Attacks that could not have found a leak earn nothing."""
        unknown = ("privacy", "composite") if self.exposure.level == "untested" else ()
        result = self.checked.result
        return {name: math.nan if name in unknown else result.value(name) for name in SUMMARIES}

    def _method(self) -> dict[str, str]:
        dataset, checked = self.dataset, self.checked.generation
        sizes = {name: f"{len(dataset.tables[name]):,}" for name in dataset.owned()}
        rows = ", ".join(f"{size} in {name}" for name, size in sizes.items())
        acted = checked.protection
        stages = [
            f"{name} filter ({acted[name]})" for name in ("similarity", "outliers") if name in acted
        ]
        if checked.details.stopped_at:
            stages.append(f"early stopping at {checked.details.stopped_at}")
        if dropped := checked.details.dropped_share:
            stages.append(f"{dropped:.1%} of the drawn rows were dropped")
        tuned = Label.of("", self.tuned or {}).strip("()") or "the defaults"
        facts = {
            "Generator": self.label or self.checked.job.cell.generator,
            "Tuned to": "" if self.tuned is None else tuned,
            "Protection": "; ".join(stages) or "no filter or early stopping",
            "Rows": rows if dataset.is_related else sizes[dataset.root],
            "People": ROWS_ONE_BY_ONE if dataset.main.schema.group_by else "",
            "Real data": "; ".join(
                filter(
                    None, [self.checked.job.cell.data.credit, self.checked.job.cell.data.licence]
                )
            ),
        }
        return {name: text for name, text in facts.items() if text}

    def _columns(self) -> dict[str, list[str]]:
        lookups = [name for name in self.dataset.tables if name not in self.dataset.owned()]
        found = self.columns | {"Lookup tables, whose other columns are real": lookups}
        return {what: names for what, names in found.items() if names}


def _some(names: list[str]) -> str:
    text = ", ".join(names)
    return text if len(text) <= LINE else f"{len(names):,} in all: {_cut(text, LINE - 15)}"


def _cut(text: str, width: int) -> str:
    return "".join(textwrap.wrap(text, width, max_lines=1, placeholder=" …"))
