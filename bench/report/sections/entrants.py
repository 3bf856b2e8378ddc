"""Gathers all that the report says about the entrants on one dataset."""

from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.exposure import cell_exposure, most_exposed
from synthboard.leaderboard.results import Result, grouped
from synthboard.metrics.score import RULES_METRIC, UNDERPOWERED
from synthboard.report.advice import advice_on
from synthboard.report.charts import loss_curves
from synthboard.report.profile import COLUMN_METRICS, PAIR_METRIC, Details, Profile, profile
from synthboard.report.sections.losses import losses
from synthboard.report.sections.quality import quality_of
from synthboard.report.sections.sharing import Sharing, sharing_over
from synthboard.statistics.intervals import mean_of
from synthboard.store.files import read_record
from synthboard.store.folder import layout_path
from synthboard.store.frames import load_dataset, load_details
from synthboard.store.records import Cell
from synthboard.tabular.config import is_published
from synthboard.weighting.scheme import PILLARS

# Raise this when profiles change, and the cached ones are made again.
PROFILE_VERSION = 3
# The suite that has every metric with a section of its own.
SUITE = "standard"
MIN_BROKEN_SHARE, MAX_RULES_SHOWN = 0.001, 10
DAMAGED = "The stored rows are missing or damaged. Run the sweep again to restore them."


class EntrantDescriber:
    def __init__(self, board: Board, sharing: dict[str, Sharing], study: str) -> None:
        """`study` is the folder, as a command names it."""
        self.board, self.sharing, self.study = board, sharing, study
        self.store = board.snapshot.store
        self._positions = {id(result): place for place, result in enumerate(board.results)}
        # The entrants of a dataset come in a row, and mostly share their training rows.
        self._load_real = lru_cache(maxsize=2)(load_dataset)

    def dataset(self, name: str) -> dict[str, Any]:
        ranking = self.board.ranking(name)
        sampled = Counter(r.cell.seed for r in ranking.results if r.cell.generation)

        def preference(result: Result) -> tuple[bool, bool, int]:
            """Prefers the seed that most entrants have, so that their charts share bins."""
            return bool(result.cell.generation), result.status == "ok", sampled[result.cell.seed]

        results = ranking.entrants
        entrants = [
            self._entrant(results[label], max(results[label], key=preference).cell)
            | {"rank": ranking.ranks.get(label), "composite": ranking.estimates[label].mean}
            | {"pillars": {p: mean_of(self.board.ranking(name, p).runs[label]) for p in PILLARS}}
            for label in ranking.order
        ]
        return {"name": name, "entrants": entrants, "fields": _fields_by_fault(entrants)}

    def _entrant(self, results: list[Result], cell: Cell) -> dict[str, Any]:
        """The charts are of `cell`, but the attacks are of the most exposed seed, lest it hide."""
        details = cache(partial(load_details, self.store, cell))
        attacked, sharing = most_exposed(results).cell, self.sharing[cell.generator]
        here = sharing_over(self.store, results)
        rows = self._profile(cell, details) if cell.generation and cell.has_rows else None
        faults = [
            f"{table['name']}: {table['fault']}".removeprefix(": ")
            for table in (rows["tables"] if rows else [])
            if table["fault"]
        ]
        # The table of attacks shows which of them are underpowered.
        warnings = dict.fromkeys(text for result in results for text in result.cell.warnings)
        loss = cell.details.loss
        return {
            "cell": cell,
            "sharing": sharing,
            "reason": (here if here.answer == sharing.answer else sharing).reason,
            "seeds": [(self._positions[id(r)], r, cell_exposure(r).level) for r in results],
            "losses": losses(results, self.board.weighting),
            "failures": [result for result in results if result.status != "ok"],
            "warnings": [text for text in warnings if UNDERPOWERED not in text],
            "advice": advice_on(cell, faults, [result.cell for result in results]),
            "quality": quality_of(cell, details("sqs"), results, sharing.answer),
            "attacked": attacked,
            "attacks": _attacks(attacked, partial(load_details, self.store, attacked)),
            "broken_rules": _broken_rules(details(RULES_METRIC)),
            "profile": rows,
            "no_charts": "" if rows else _why_no_charts(cell),
            "loss": loss and loss_curves(loss),
            "absent": self._absence_explainer(cell),
        }

    def _profile(self, cell: Cell, details: Details) -> Profile | None:
        """Returns None if the stored rows are missing or damaged."""
        real = self.store.split_folder(cell.split_key, "train")
        synthetic = self.store.samples_folder(cell.sample_key)
        layouts = [read_record(layout_path(folder)) for folder in (real, synthetic)]
        scored = [cell.origins[m].key for m in (*COLUMN_METRICS, PAIR_METRIC) if m in cell.origins]
        published = is_published(cell.config.dataset)
        try:
            found: Profile = self.store.cached(
                key_of("report", PROFILE_VERSION, layouts, scored, published),
                lambda: profile(self._load_real(real), load_dataset(synthetic), details, published),
            )
        except InputError:
            return None
        return found

    def _absence_explainer(self, cell: Cell) -> Callable[[str], str]:
        """Returns a function that says why the page has nothing to show for a metric."""

        def why(metric_id: str) -> str:
            score = cell.scores.get(metric_id)
            if score is None:
                remedy = f" To add it: synthboard report {self.study} metrics={SUITE}"
                return f"Not scored.{remedy}" if cell.has_rows else "Not scored."
            if score.status == "ok" and not cell.has_rows:
                return "These details did not come with the scores."
            reason = score.note if score.status != "ok" else "nothing to measure here"
            return f"{'Failed' if score.status == 'failed' else 'Not applicable'}: {reason}."

        return why


def _why_no_charts(cell: Cell) -> str:
    if cell.generation is None:
        return "It made no samples."
    if cell.has_rows:
        return DAMAGED
    return f"Its scores came from {cell.source or 'another study'} without the rows."


def _fields_by_fault(entrants: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Lists each table and field with a chart, the one that an entrant gets most wrong first."""
    scores = [
        ((table["name"], field["name"]), field["score"], item["cell"].reference)
        for item in entrants
        for table in (item["profile"]["tables"] if item["profile"] else [])
        for field in table["fields"]
        if field["chart"]
    ]
    fields = grouped(scores, lambda entry: entry[0])
    return sorted(
        fields,
        key=lambda key: min(1 if s is None or reference else s for _, s, reference in fields[key]),
    )


def _broken_rules(details: pd.DataFrame | None) -> list[dict[str, Any]]:
    """Returns the rules that the samples break most, beyond how often real rows do."""
    if details is None:
        return []
    broken = details[details["value"] >= MIN_BROKEN_SHARE]
    return list(broken.nlargest(MAX_RULES_SHOWN, "value").to_dict("records"))


def _attacks(cell: Cell, details: Details) -> list[dict[str, Any]]:
    """Lists the cell's attacks. Those of the metric with the lowest score come first."""
    privacy = {n: s.score for n, s in cell.scores.items() if s.pillar == "privacy"}
    found = map(details, sorted(privacy, key=lambda name: (privacy[name] is None, privacy[name])))
    return [
        attack
        for frame in found
        if frame is not None and {"attack", "risk", "low", "high"} <= set(frame)
        for attack in frame.to_dict("records")
        if pd.notna(attack["risk"])
    ]
