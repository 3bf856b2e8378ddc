"""A study under one weighting: its leaderboards, cells and scores."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.common.labels import Label
from synthboard.leaderboard.cell_settings import setting_columns
from synthboard.leaderboard.dataset_variants import families
from synthboard.leaderboard.exposure import ExposureTally, cell_exposure, exposure_of
from synthboard.leaderboard.names import DisplayNames, NamingChoices
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.ranking_scope import ranking_scope
from synthboard.leaderboard.results import Result, by_dataset, grouped, weigh
from synthboard.leaderboard.wording import count
from synthboard.leaderboard.zero_reasons import zero_reason
from synthboard.statistics.intervals import mean_of
from synthboard.store.records import Cell
from synthboard.store.snapshot import Snapshot, cells_with_scores
from synthboard.weighting.scheme import PILLARS, Weighting

VERDICTS = dict.fromkeys(("exposure", "exposure_reason", "zero_reason"), object)
LEADERBOARD_COLUMNS = {
    "rank": "Int64",
    "generator": object,
    **dict.fromkeys(("composite", "composite_low", "composite_high", *PILLARS, "leak"), float),
    "cells_ok": int,
    "cells": int,
    "fit_seconds": float,
    "timed_elsewhere": bool,
    **VERDICTS,
}
CELL_KEY = {"dataset": object, "generator": object, "seed": int}
COSTS = ("fit_seconds", "sample_seconds", "score_seconds", "peak_memory_mb")
CELL_COLUMNS = {
    **CELL_KEY,
    "status": object,
    **dict.fromkeys((*PILLARS, "composite", *COSTS), float),
    **dict.fromkeys(("samples", "warnings", "error", "device"), object),
    **VERDICTS,
}
SCORE_COLUMNS = {
    **CELL_KEY,
    **dict.fromkeys(("metric", "pillar"), object),
    **dict.fromkeys(("value", "score"), float),
    **dict.fromkeys(("status", "note"), object),
}


class Board:
    """A study's cells under one weighting and naming, with their rankings."""

    def __init__(
        self,
        snapshot: Snapshot,
        weighting: Weighting,
        naming: NamingChoices | None = None,
        datasets_chosen: bool = False,
    ) -> None:
        """Without a `naming`, it has the one that the study keeps.

        With `datasets_chosen`, the overall ranking is over every dataset of the snapshot.
        """
        self.snapshot, self.weighting, self.datasets_chosen = snapshot, weighting, datasets_chosen
        cells, unweighable = cells_with_scores(snapshot.cells, weighting.metric_ids(False))
        self.names = DisplayNames(naming or NamingChoices.stored(snapshot.store), snapshot.cells)
        self.results, dropped = weigh(cells, weighting, self.names.place, families(cells))
        datasets = by_dataset(self.results)
        self.datasets = {name: datasets[name] for name in self.names.datasets_in_order(datasets)}
        self.scope = ranking_scope(self.results, self.names, datasets_chosen)
        self.partial = _partial_note(snapshot.unfinished)
        self.notes = [self.partial] if self.partial else []
        self.notes += [*snapshot.notes, *unweighable, *dropped, *self.scope.notes]
        self._exposures: dict[tuple[str, str | None], ExposureTally] = {}
        self._rankings: dict[tuple[str | None, str], Ranking] = {}

    @property
    def scopes(self) -> list[str | None]:
        """The leaderboards worth showing: None for the overall one, then each dataset's."""
        if not self.scope.results:
            return [*self.datasets]
        return [None] if len(self.datasets) == 1 else [None, *self.datasets]

    @property
    def measured_pillars(self) -> list[str]:
        """The pillars that every entrant of the overall ranking has."""
        return [
            p for p in PILLARS if self.scope.results and all(self.ranking(None, p).runs.values())
        ]

    def ranking(self, dataset: str | None = None, measure: str = "composite") -> Ranking:
        if dataset is not None and dataset not in self.datasets:
            raise unknown_name("dataset", dataset, self.datasets)
        if (dataset, measure) not in self._rankings:
            results = self.scope.results if dataset is None else self.datasets[dataset]
            self._rankings[dataset, measure] = Ranking(results, measure)
        return self._rankings[dataset, measure]

    def exposure(self, name: str, dataset: str | None = None) -> ExposureTally:
        """Over the entrant's cells in that leaderboard. If it has none there, over all of them."""
        if (name, dataset) not in self._exposures:
            own = self.ranking(dataset).entrants.get(name)
            if own is None:
                own = [result for result in self.results if result.cell.generator == name]
            self._exposures[name, dataset] = exposure_of(own)
        return self._exposures[name, dataset]

    def with_cells(self, cells: list[Cell], datasets_chosen: bool = False) -> "Board":
        """The same study, narrowed to these cells."""
        snapshot, chosen = (
            replace(self.snapshot, cells=cells),
            self.datasets_chosen or datasets_chosen,
        )
        return Board(snapshot, self.weighting, self.names.naming, chosen)

    def with_weighting(self, weighting: Weighting) -> "Board":
        return Board(self.snapshot, weighting, self.names.naming, self.datasets_chosen)

    def leaderboard(self, dataset: str | None = None) -> pd.DataFrame:
        """The overall leaderboard, or one dataset's. References come last and have no rank."""
        ranking = self.ranking(dataset)
        rows = []
        for name in ranking.order:
            own, composite = ranking.entrants[name], ranking.estimates[name]
            bounds = (_clipped(composite.low), _clipped(composite.high))
            pillars = (mean_of(self.ranking(dataset, pillar).runs[name]) for pillar in PILLARS)
            counts = (sum(result.status == "ok" for result in own), len(own))
            scores = (composite.mean, *bounds, *pillars, leak_share(own))
            exposure = self.exposure(name, dataset)
            verdicts = (exposure.level, exposure.reason, zero_reason(own, self.weighting))
            times = (fit_seconds(own), any(result.cell.timed_elsewhere for result in own))
            rank = ranking.ranks.get(name)
            rows.append((rank, name, *scores, *counts, *times, *verdicts))
        return typed_frame(rows, LEADERBOARD_COLUMNS)

    def cells(self) -> pd.DataFrame:
        frame = typed_frame([self._cell_row(result) for result in self.results], CELL_COLUMNS)
        settings = setting_columns([result.cell for result in self.results])
        return pd.concat(
            [frame.drop(columns=list(VERDICTS)), settings, frame[list(VERDICTS)]], axis=1
        )

    def _cell_row(self, result: Result) -> tuple[Any, ...]:
        cell, made, verdict = result.cell, result.cell.generation, cell_exposure(result)
        return (
            *(cell.dataset, cell.generator, cell.seed, result.status),
            *(result.value(name) for name in (*PILLARS, "composite")),
            *(result.fit_seconds, made and made.sample_seconds, cell.score_seconds),
            made and made.peak_memory_mb,
            *(self.snapshot.store.samples_file(cell), " | ".join(cell.warnings), result.error),
            cell.details.device,
            *(verdict.level, verdict.reason, zero_reason([result], self.weighting)),
        )

    def scores(self) -> pd.DataFrame:
        rows = [
            (
                cell.dataset,
                cell.generator,
                cell.seed,
                name,
                s.pillar,
                s.value,
                s.score,
                s.status,
                s.note,
            )
            for cell in (result.cell for result in self.results)
            for name, s in cell.scores.items()
        ]
        return typed_frame(rows, SCORE_COLUMNS)


def _partial_note(unfinished: Sequence[Cell]) -> str:
    if not unfinished:
        return ""
    return (
        f"Partial: a sweep has yet to finish {count(len(unfinished), 'cell')}, so the ranking may "
        "change. `synthboard study status` tells which, and the same command again completes it."
    )


def leak_share(results: Sequence[Result]) -> float:
    """The share of the tested cells in which a leak was found."""
    tested = [leak for result in results if not math.isnan(leak := result.value("leak"))]
    return sum(tested) / len(tested) if tested else math.nan


def fit_seconds(results: Sequence[Result]) -> float:
    timed = grouped((r for r in results if not math.isnan(r.fit_seconds)), lambda r: r.cell.dataset)
    return mean_of({name: {r.cell.seed: r.fit_seconds for r in own} for name, own in timed.items()})


def _clipped(bound: float) -> float:
    return bound if math.isnan(bound) else min(max(bound, 0.0), 1.0)


def typed_frame(rows: list[tuple[Any, ...]], columns: dict[str, Any]) -> pd.DataFrame:
    """Labels become plain strings, so that a frame can be pickled and opened without synthboard."""
    plain = [[str(item) if isinstance(item, Label) else item for item in row] for row in rows]
    return pd.DataFrame(plain, columns=list(columns)).astype(columns)
