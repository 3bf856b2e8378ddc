"""The numbers of a table of measures: which entrants are its rows, and each column's cells."""

import math
from functools import cached_property

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.leaderboard.board import Board, leak_share
from synthboard.leaderboard.exposure import exposure_of
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import FIT_SECONDS, SUMMARIES
from synthboard.leaderboard.zero_reasons import zero_reason
from synthboard.tables.columns import Column
from synthboard.tables.marks import failed
from synthboard.tables.spec import Measure, TableSpec
from synthboard.tables.variants import settings_by_entrant

AVERAGE = "(average)"
# Errors in the target's own units, which no two datasets share.
SCALED_UNITS = {"RMSE"}


class Grid:
    def __init__(self, board: Board, spec: TableSpec) -> None:
        self.board, self.spec = board, spec
        for measure in spec.measures:
            _check(board, measure)
        self.references = {r.cell.generator for r in board.results if r.cell.reference}
        self.apart = set(board.scope.unranked) - self.references if spec.paired else set()
        # The datasets that an average is over.
        self.averaged = [name for name in board.datasets if name in board.ranking().datasets]
        everything = not spec.paired or spec.naming.datasets or not self.averaged
        self.datasets = list(board.datasets) if everything else self.averaged

    @cached_property
    def only_averages(self) -> bool:
        """On one dataset, several measures are columns whatever the layout."""
        several = len(self.spec.measures) > 1
        return self.spec.layout == "averages" or (several and len(self.datasets) == 1)

    @cached_property
    def columns(self) -> list[list[Column]]:
        """For each measure."""
        if self.only_averages:
            return [[self._only_column(measure)] for measure in self.spec.measures]
        return [
            [self._column(measure, dataset) for dataset in self.datasets]
            + [self._column(measure, None) for _ in range(self.has_average(measure))]
            for measure in self.spec.measures
        ]

    @cached_property
    def entrants(self) -> list[str]:
        """In the user's order, and then in that of the overall ranking."""
        shown = {name for own in self.columns for column in own for name in column.ranking.entrants}
        order = dict.fromkeys([*self.board.ranking().order, *sorted(shown)])
        placed = [name for name in order if name in shown]
        if settings := self._settings(placed):
            placed = list(next(iter(settings.values())))
        return self.board.names.entrants_in_order(placed)

    @cached_property
    def settings(self) -> dict[str, dict[str, str]]:
        """Setting → entrant → its value."""
        return self._settings(self.entrants)

    def _settings(self, entrants: list[str]) -> dict[str, dict[str, str]]:
        cells = [r.cell for r in self.board.results if r.cell.generator in entrants]
        return settings_by_entrant(cells, self.spec.settings)

    def has_average(self, measure: Measure) -> bool:
        return measure.average and len(self.averaged) > 1 and not self.mixes_units(measure)

    def mixes_units(self, measure: Measure) -> bool:
        scores = (result.cell.scores.get(measure.id) for result in self.board.scope.results)
        units = {score.unit for score in scores if score and score.status == "ok"}
        several = len(self.averaged) > 1 and not measure.scored
        return several and (len(units) > 1 or bool(units & SCALED_UNITS))

    def _only_column(self, measure: Measure) -> Column:
        if len(self.datasets) == 1:
            return self._column(measure, self.datasets[0])
        if not self.averaged:
            raise InputError(
                "There is nothing to average: the study has no overall ranking. "
                "Choose some with --datasets and --entrants."
            )
        if self.mixes_units(measure):
            raise InputError(
                f"The values of {measure.id} are in other units on each dataset, so they have no "
                "average. Give it `show: score`, or use `layout: stacked`."
            )
        return self._column(measure, None)

    def _column(self, measure: Measure, dataset: str | None) -> Column:
        results = self.board.scope.results if dataset is None else self.board.datasets[dataset]
        ranking = Ranking(results, measure.id, measure.scored, unranked=self.apart)
        rounded = self.spec.paired or self.spec.second or measure.precision is not None
        return Column(measure, ranking, dataset, self.spec.second, ties_as_printed=rounded)

    def frame(self) -> pd.DataFrame:
        """The numbers in full: a row for each measure, dataset and entrant."""
        return pd.DataFrame(
            self._row(column, name)
            for own in self.columns
            for column in own
            if column.dataset is not None or self.spec.paired or self.only_averages
            for name in column.ranking.order
        )

    def _row(self, column: Column, name: str) -> dict[str, object]:
        ranking, measure, names = column.ranking, column.measure.id, self.board.names
        own = ranking.entrants[name]
        exposure = exposure_of(own)
        return {
            "dataset": column.dataset or AVERAGE,
            "generator": name,
            "metric": measure,
            **column.figures(name),
            "seeds": min(map(len, ranking.runs[name].values()), default=0),
            "failed": sum(failed(result, measure) for result in own),
            "leak": leak_share(own),
            "higher_is_better": column.higher_is_better,
            "reference": name in self.references,
            "best": name in column.best,
            "below_best": name in ranking.below_best,
            "chance": math.nan if column.chance is None else column.chance,
            "second": name in column.second,
            "ranked": name in ranking.ranks,
            "dataset_name": names.dataset(column.dataset) if column.dataset else AVERAGE,
            "generator_name": names.entrant(name),
            "metric_name": column.measure.name,
            **{setting: values[name] for setting, values in self.settings.items()},
            "exposure": exposure.level,
            "exposure_reason": exposure.reason,
            "zero_reason": zero_reason(own, self.board.weighting) if measure == "composite" else "",
        }


def _check(board: Board, measure: Measure) -> None:
    known = {*SUMMARIES, FIT_SECONDS}
    scores = [s for result in board.results if (s := result.cell.scores.get(measure.id))]
    if measure.id not in known and not scores:
        scored = sorted({name for result in board.results for name in result.cell.scores})
        raise unknown_name("metric for this study:", measure.id, [*SUMMARIES, FIT_SECONDS, *scored])
    if measure.scored and any(score.status == "ok" and score.score is None for score in scores):
        raise InputError(f"{measure.id} has a value and no score. Give it `show: value`.")
