"""The one-page summary beside a release. It shows no value of a row, no path and no seed."""

import math
import textwrap
from dataclasses import dataclass
from datetime import date
from typing import Any

from synthboard.common.labels import Label
from synthboard.common.versions import own_version
from synthboard.execution.steps.synthesis import EPSILON_PER_ROW, EPSILON_VOIDED
from synthboard.generators.contract import KEEP_RULES
from synthboard.leaderboard.results import SUMMARIES
from synthboard.metrics.verdict import Exposure
from synthboard.release.exposure_check import CheckedFit
from synthboard.report.advice import has_no_skill, undertraining_note
from synthboard.report.templates import template_environment
from synthboard.tabular.dataset import Dataset

# These keep any release on one page.
LINE_LENGTH, PARAGRAPH_LENGTH, MAX_WARNINGS = 160, 480, 3
NO_HISTORY_NOTE = (
    "Real people have several rows. Here rows that are alike share an id, but each was drawn by "
    "itself, so they tell no history."
)


@dataclass(frozen=True)
class Sheet:
    name: str
    label: str
    dataset: Dataset
    checked: CheckedFit
    tuned: dict[str, Any] | None
    exposure: Exposure
    copies_note: str
    rule_warning: str
    column_changes: dict[str, list[str]]

    @property
    def warnings(self) -> list[str]:
        """The most important come first. Why no epsilon is claimed has a section of its own."""
        cell = self.checked.result.cell
        texts = [self.rule_warning, *self.checked.generation.warnings, *cell.data.warnings]
        if has_no_skill(cell):
            texts.insert(
                0, f"A model learnt nothing from the samples. {undertraining_note([cell])}"
            )
        left_out = ("", EPSILON_VOIDED, EPSILON_PER_ROW)
        return [text.strip() for text in dict.fromkeys(texts) if text not in left_out]

    def html(self) -> str:
        pages = template_environment("synthboard.release")
        pages.filters["line"] = lambda text: _truncate(text, LINE_LENGTH)
        pages.filters["paragraph"] = lambda text: _truncate(text, PARAGRAPH_LENGTH)
        result = self.checked.result
        return pages.get_template("sheet.html").render(
            sheet=self,
            answer=self.exposure.answer,
            method=self._method(),
            scores=self._scores(),
            weighting=self.checked.plan.weighting.name,
            data=result.cell.data,
            columns={
                change: _short_list(names) for change, names in self._changed_columns().items()
            },
            warnings=self.warnings[:MAX_WARNINGS],
            more_warnings=len(self.warnings[MAX_WARNINGS:]),
            version=own_version(),
            today=date.today().isoformat(),
        )

    def _scores(self) -> dict[str, float]:
        """Privacy and the composite are blank where the attacks could not have found a leak."""
        unknown = ("privacy", "composite") if self.exposure.level == "untested" else ()
        result = self.checked.result
        return {name: math.nan if name in unknown else result.value(name) for name in SUMMARIES}

    def _method(self) -> dict[str, str]:
        dataset, generation, cell = self.dataset, self.checked.generation, self.checked.job.cell
        sizes = {name: f"{len(dataset.tables[name]):,}" for name in dataset.owned()}
        rows = ", ".join(f"{size} in {name}" for name, size in sizes.items())
        filters = generation.protection
        stages = [
            f"{name} filter ({filters[name]})"
            for name in ("similarity", "outliers")
            if name in filters
        ]
        if generation.details.stopped_at:
            stages.append(f"early stopping at {generation.details.stopped_at}")
        if dropped := generation.details.dropped_share:
            stages.append(f"{dropped:.1%} of the drawn rows were dropped")
        tuned = Label.of("", self.tuned or {}).strip("()") or "the defaults"
        facts = {
            "Generator": self.label or cell.generator,
            "Tuned to": "" if self.tuned is None else tuned,
            "Protection": "; ".join(stages) or "no filter or early stopping",
            "Rules": self._rules(),
            "Rows": rows if dataset.is_related else sizes[dataset.root],
            "People": NO_HISTORY_NOTE if dataset.main.schema.group_by else "",
            "Real data": "; ".join(filter(None, [cell.data.credit, cell.data.licence])),
        }
        return {name: text for name, text in facts.items() if text}

    def _rules(self) -> str:
        if not self.checked.job.cell.config.generator.get(KEEP_RULES):
            return ""
        if self.checked.privacy.adds_noise:
            return "rows were repaired to obey any declared rules"
        return "rows were repaired to obey any rules that the real rows show"

    def _changed_columns(self) -> dict[str, list[str]]:
        lookups = [name for name in self.dataset.tables if name not in self.dataset.owned()]
        changes = self.column_changes | {"Lookup tables, whose other columns are real": lookups}
        return {change: names for change, names in changes.items() if names}


def _short_list(names: list[str]) -> str:
    text = ", ".join(names)
    return (
        text
        if len(text) <= LINE_LENGTH
        else f"{len(names):,} in all: {_truncate(text, LINE_LENGTH - 15)}"
    )


def _truncate(text: str, width: int) -> str:
    return "".join(textwrap.wrap(text, width, max_lines=1, placeholder=" …"))
