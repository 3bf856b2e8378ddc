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
from synthboard.tables.columns import MeasureColumn
from synthboard.tables.marks import has_failed
from synthboard.tables.spec import MeasureSpec, TableSpec
from synthboard.tables.variants import settings_by_entrant

AVERAGE = "(average)"
# Errors in the target's own units, which no two datasets share.
SCALED_UNITS = {"RMSE"}


class MeasureGrid:
    def __init__(self, board: Board, spec: TableSpec) -> None:
        self.board, self.spec = board, spec
        for measure in spec.measures:
            _check_is_scored(board, measure)
        self.references = {r.cell.generator for r in board.results if r.cell.reference}
        self.unranked = set(board.scope.unranked) - self.references if spec.ranked_only else set()
        # An average is over these datasets, and the table shows `datasets`.
        self.averaged = [name for name in board.datasets if name in board.ranking().datasets]
        shows_all = not spec.ranked_only or spec.naming.datasets or not self.averaged
        self.datasets = list(board.datasets) if shows_all else self.averaged

    @cached_property
    def only_averages(self) -> bool:
        """Whether each measure has one column, as several on one dataset have in any layout."""
        several = len(self.spec.measures) > 1
        return self.spec.layout == "averages" or (several and len(self.datasets) == 1)

    @cached_property
    def columns(self) -> list[list[MeasureColumn]]:
        """A list of columns for each measure."""
        return [self._columns_of(measure) for measure in self.spec.measures]

    @cached_property
    def entrants(self) -> list[str]:
        """The rows, in the user's order and then in that of the overall ranking."""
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

    def mixes_units(self, measure: MeasureSpec) -> bool:
        scores = (result.cell.scores.get(measure.metric) for result in self.board.scope.results)
        units = {score.unit for score in scores if score and score.status == "ok"}
        several = len(self.averaged) > 1 and not measure.shows_score
        return several and (len(units) > 1 or bool(units & SCALED_UNITS))

    def _columns_of(self, measure: MeasureSpec) -> list[MeasureColumn]:
        if not self.only_averages or len(self.datasets) == 1:
            columns = [self._column(measure, dataset) for dataset in self.datasets]
            can_average = len(self.averaged) > 1 and not self.mixes_units(measure)
            if measure.average and can_average:
                columns.append(self._column(measure, None))
            return columns
        if not self.averaged:
            raise InputError(
                "There is nothing to average: the study has no overall ranking. "
                "Choose some with --datasets and --entrants."
            )
        if self.mixes_units(measure):
            raise InputError(
                f"The values of {measure.metric} are in other units on each dataset, so they have "
                "no average. Give it `show: score`, or use `layout: stacked`."
            )
        return [self._column(measure, None)]

    def _column(self, measure: MeasureSpec, dataset: str | None) -> MeasureColumn:
        results = self.board.scope.results if dataset is None else self.board.datasets[dataset]
        ranking = Ranking(results, measure.metric, measure.shows_score, unranked=self.unranked)
        rounded = self.spec.ranked_only or self.spec.second or measure.precision is not None
        return MeasureColumn(measure, ranking, dataset, self.spec.second, ties_as_printed=rounded)

    def frame(self) -> pd.DataFrame:
        """Returns the unrounded numbers: a row for each measure, dataset and entrant."""
        return pd.DataFrame(
            self._row(column, name)
            for own in self.columns
            for column in own
            if column.dataset is not None or self.spec.ranked_only or self.only_averages
            for name in column.ranking.order
        )

    def _row(self, column: MeasureColumn, name: str) -> dict[str, object]:
        ranking, measure, names = column.ranking, column.measure.metric, self.board.names
        own = ranking.entrants[name]
        exposure = exposure_of(own)
        return {
            "dataset": column.dataset or AVERAGE,
            "generator": name,
            "metric": measure,
            **column.statistics(name),
            "seeds": min(map(len, ranking.runs[name].values()), default=0),
            "failed": sum(has_failed(result, measure) for result in own),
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


def _check_is_scored(board: Board, measure: MeasureSpec) -> None:
    scored = sorted({name for result in board.results for name in result.cell.scores})
    known, metric = [*SUMMARIES, FIT_SECONDS, *scored], measure.metric
    if metric not in known:
        raise unknown_name("metric for this study:", metric, known)
    scores = (result.cell.scores.get(metric) for result in board.results)
    if measure.shows_score and any(s and s.status == "ok" and s.score is None for s in scores):
        raise InputError(f"{metric} has a value and no score. Give it `show: value`.")
