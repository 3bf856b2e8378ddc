"""Lays out measures by datasets for a paper, in as many tables as it takes to fit the page."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from synthboard.leaderboard.exposure import ExposureTally, exposure_of, was_attacked
from synthboard.leaderboard.results import (
    FIT_SECONDS,
    SUMMARIES,
    Result,
    by_entrant,
    seeds_by_dataset,
)
from synthboard.leaderboard.wording import cells_text, count, listed, seeds_text, sentence
from synthboard.leaderboard.zero_reasons import zero_reason
from synthboard.tables.columns import MeasureColumn
from synthboard.tables.formats import Entry, Table
from synthboard.tables.leaderboard_table import seed_notes, title_for
from synthboard.tables.marks import (
    ABSENT,
    exposure_entry,
    exposure_mark,
    footnotes,
    has_finding,
    marks_of,
    remarks,
)
from synthboard.tables.measure_grid import MeasureGrid

T = TypeVar("T")
NONE_TESTED_NOTE = "Exposure is untested, so an entrant without a mark may still give people away."
UNRANKED_NOTE = "Not ranked: these did not run all of the ranking's datasets."
# How many columns of numbers with their spread fit a terminal's line, and a page's.
TERMINAL_COLUMNS, PAGE_COLUMNS = 4, 7
LINES_PER_FLOAT = 36
# Columns that share a header line. Those of a stacked table go one below the other.
Panel = list[MeasureColumn]


def measure_tables(grid: MeasureGrid, narrow: bool) -> list[Table]:
    return _Paginator(grid, narrow).tables()


class _Paginator:
    def __init__(self, grid: MeasureGrid, narrow: bool) -> None:
        self.grid, self.spec, self.board = grid, grid.spec, grid.board
        self.names = grid.board.names
        self.side_by_side = self.spec.layout == "side_by_side" and not grid.only_averages
        self.columns = [column for own in grid.columns for column in own]
        self.shows_spread = self.spec.spread and any(
            not math.isnan(found.spread)
            for column in self.columns
            for found in column.ranking.estimates.values()
        )
        width = TERMINAL_COLUMNS if narrow or not self.spec.ranked_only else PAGE_COLUMNS
        self.width = width if self.shows_spread else width + 3
        # Where nothing was tested, one note says more than a mark on everything.
        self.any_attacked = any(map(was_attacked, self.board.results))

    def tables(self) -> list[Table]:
        pages = self._pages()
        return [self._table(page, number, len(pages)) for number, page in enumerate(pages, 1)]

    def _pages(self) -> list[list[Panel]]:
        by_measure, width = self.grid.columns, self.width
        if self.grid.only_averages:
            return [[part] for part in _split_evenly(self.columns, width)]
        widest = max(map(len, by_measure))
        if self.side_by_side and widest <= width:
            together = _split_evenly(by_measure, width // widest)
            return [[[column for own in part for column in own]] for part in together]
        lines = len(self.grid.entrants) + (3 if self.grid.unranked else 2)
        pages = []
        for positions in _split_evenly(range(widest), width):
            panels = [columns[positions[0] : positions[-1] + 1] for columns in by_measure]
            pages += _split_evenly(list(filter(None, panels)), max(LINES_PER_FLOAT // lines, 1))
        return pages

    def _table(self, page: list[Panel], number: int, total: int) -> Table:
        width = max(map(len, page))
        first, *others = [self._panel(columns, width) for columns in page]
        table = replace(first, panels=others)
        columns = [column for panel in page for column in panel]
        caption = self._caption(columns, f" ({number} of {total})" if total > 1 else "")
        return replace(
            table,
            title=title_for(self.board, caption),
            notes=[*footnotes(table.entries), *self._notes(columns)],
            remarks=self._remarks(columns),
        )

    def _panel(self, columns: Panel, width: int) -> Table:
        """Pads a panel with empty columns up to `width`, as when only others have an average."""
        corner, headings = self._headings(columns)
        settings, spare = self.grid.settings, width - len(columns)
        rows = {
            name: [
                self._name_entry(name),
                *(Entry(values[name]) for values in settings.values()),
                *(self._entry(column, name) for column in columns),
                *[Entry("")] * spare,
            ]
            for name in self.grid.entrants
        }
        lead = [corner, *map(self.names.naming.setting, settings)]
        groups = [""] * len(lead) + [self._measure_heading(c, columns) for c in columns]
        unranked = self.grid.references | self.grid.unranked
        return Table(
            title="",
            header=[*lead, *headings, *[""] * spare],
            rows=[row for name, row in rows.items() if name not in unranked],
            unranked=[row for name, row in rows.items() if name in self.grid.unranked],
            references=[row for name, row in rows.items() if name in self.grid.references],
            groups=groups + [""] * spare if self.side_by_side else [],
        )

    def _headings(self, columns: Panel) -> tuple[str, list[str]]:
        """Returns the heading of the entrants' column, and the headings of the numbers."""
        if self.grid.only_averages:
            return "Generator", [column.measure.name + column.direction for column in columns]
        alone = len(self.spec.measures) == 1 and not self.spec.caption and not self.side_by_side
        headings = []
        for column in columns:
            has_arrow = not alone and self._measure_heading(column, columns) != column.measure.name
            where = self.names.dataset(column.dataset) if column.dataset else self._average_heading
            headings.append(where if has_arrow else where + column.direction)
        named = not (alone or self.side_by_side)
        return self._measure_heading(columns[0], columns) if named else "Generator", headings

    @property
    def _average_heading(self) -> str:
        whole = self.spec.ranked_only and self.grid.averaged == self.grid.datasets
        return "Average" if whole else f"Mean of {len(self.grid.averaged)}"

    def _measure_heading(self, column: MeasureColumn, among: Panel) -> str:
        """Returns the measure's name, with its arrow if that is the same on every dataset."""
        ways = {other.direction for other in among if other.measure is column.measure} - {""}
        return column.measure.name + (ways.pop() if len(ways) == 1 else "")

    @cached_property
    def _row_names(self) -> dict[str, str]:
        """The names omit the overrides that have a column, unless two would then read alike."""
        names, settings = self.names, self.grid.settings.values()
        full = {name: names.entrant(name) for name in self.grid.entrants}
        brief = {n: full[n] if n in names.naming.names else names.generator(n) for n in full}
        distinct = {(brief[name], *(values[name] for values in settings)) for name in full}
        return brief if settings and len(distinct) == len(full) else full

    def _name_entry(self, name: str) -> Entry:
        """With `cells: shared`, the entrant's name carries the worst exposure of its row."""
        has_column = any(measure.metric == "exposure" for measure in self.spec.measures)
        mark = exposure_mark(self._row_exposure(name), self.any_attacked and not has_column)
        return Entry(self._row_names[name], marks=mark if self.spec.ranked_only else "", key=name)

    def _row_exposure(self, name: str) -> ExposureTally:
        shown = (result for each in self.grid.datasets for result in self.board.datasets[each])
        return exposure_of([result for result in shown if result.cell.generator == name])

    def _entry(self, column: MeasureColumn, name: str) -> Entry:
        if name not in column.ranking.entrants:
            return Entry(ABSENT)
        if column.measure.metric == "exposure":
            dataset = None if self.grid.only_averages else column.dataset
            return exposure_entry(self.board.exposure(name, dataset))
        entry = column.entry(name, self.shows_spread)
        marks = marks_of(column.ranking.entrants[name], column.measure.metric)
        if not self.spec.ranked_only:
            marks += exposure_mark(self.board.exposure(name, column.dataset), self.any_attacked)
        return replace(entry, marks=entry.marks + marks)

    def _caption(self, columns: Panel, part: str) -> str:
        measures, caption = self.spec.measures, self.spec.caption
        facts = [self._seeds_averaged(), self._datasets_averaged()]
        if self.names.shared:
            which = "every" if len(self.grid.datasets) > 1 else "the"
            facts.append(f"{which} dataset with {self.names.shared}")
        if any(measure.metric in SUMMARIES for measure in measures):
            facts.append(f"weighting {self.board.weighting.name}")
        text = ", ".join(filter(None, facts))
        shown = [m for m in measures if any(column.measure is m for column in columns)]
        if caption and len(shown) == len(measures):
            text = text[:1].upper() + text[1:]
        else:
            text = ": ".join(filter(None, [", ".join(measure.name for measure in shown), text]))
        if not caption:
            return text + part
        stop = "" if caption[-1] in ".?!:" else "."
        return f"{caption}{stop} {sentence(text + part)}".strip()

    def _datasets_averaged(self) -> str:
        if not self.grid.only_averages:
            return ""
        datasets = self.grid.averaged if len(self.grid.datasets) > 1 else self.grid.datasets
        how = "averaged over" if len(datasets) > 1 else "on"
        return f"{how} {listed(map(self.names.dataset, datasets))}"

    def _seeds_averaged(self) -> str:
        what = "mean ± standard deviation" if self.shows_spread else "mean"
        grid, overall = self.grid, self.board.ranking()
        if not self.spec.ranked_only or grid.datasets != grid.averaged:
            several = len({result.cell.seed for result in self.board.results}) > 1
            return f"{what} over seeds" if several else ""
        if overall.uneven:
            return f"{what} over each entrant's own seeds"
        competing = [r for r in overall.results if not r.cell.reference] or overall.results
        seeds, *others = seeds_by_dataset(competing).values()
        if any(other != seeds for other in others):
            return f"{what} over {cells_text(competing, self.names)}"
        return f"{what} over {count(len(seeds), 'seed')}" if len(seeds) > 1 else seeds_text(seeds)

    def _notes(self, columns: Panel) -> list[str]:
        grid, measures = self.grid, {id(c.measure): c.measure for c in columns}.values()
        notes = _chance_notes(columns, self.columns)
        notes += seed_notes([column.ranking for column in columns])
        for measure in measures:
            if measure.average and grid.mixes_units(measure):
                notes.append(f"{measure.name} has no average, since its units differ by dataset.")
        for column in columns:
            measured = {dataset for runs in column.ranking.runs.values() for dataset in runs}
            lacking = [self.names.dataset(name) for name in grid.averaged if name not in measured]
            if column.dataset is None and measured and lacking:
                notes.append(f"The average of {column.measure.name} is without {listed(lacking)}.")
        if grid.unranked & set(grid.entrants):
            notes.append(UNRANKED_NOTE)
        if hidden := sorted({*self.board.scope.unranked} - {*grid.entrants}):
            who = listed(map(self.names.entrant, hidden))
            notes.append(f"Not shown, for not having run all of the datasets: {who}.")
        has_scores = any(measure.metric not in ("exposure", FIT_SECONDS) for measure in measures)
        return [*notes, NONE_TESTED_NOTE] if has_scores and not self.any_attacked else notes

    def _remarks(self, columns: Panel) -> list[str]:
        # A column of averages repeats the cells of the others.
        shown = {id(r): r for column in columns for r in column.ranking.results}.values()
        entrants = by_entrant(shown)
        has_composite = any(column.measure.metric == "composite" for column in columns)
        sentences = {}
        for name in self.grid.entrants:
            if results := entrants.get(name):
                zero = zero_reason(results, self.board.weighting) if has_composite else ""
                sentences[self.names.entrant(name)] = [self._exposure_remark(name, results), zero]
        return remarks(sentences)

    def _exposure_remark(self, name: str, own: list[Result]) -> str:
        exposure = self._row_exposure(name) if self.spec.ranked_only else exposure_of(own)
        marked = has_finding(exposure) and self.any_attacked
        return exposure.summary if marked and exposure.sampled > 1 else ""


def _split_evenly(items: Sequence[T], most: int) -> list[list[T]]:
    """Splits the items into as few parts of at most `most` as it takes, of about equal size."""
    parts = math.ceil(len(items) / most)
    size = math.ceil(len(items) / max(parts, 1))
    return [list(items[part * size : (part + 1) * size]) for part in range(parts)]


def _chance_notes(shown: Panel, columns: Panel) -> list[str]:
    """The note is worded for all `columns`, so that it is the same in each part of a table."""
    if all(column.chance is None for column in shown):
        return []
    levels = {f"{column.chance:.3g}" for column in columns if column.chance is not None}
    level = levels.pop() if len(levels) == 1 else "the value in the heading"
    averaged = any(column.dataset is None and column.chance is not None for column in columns)
    return [
        f"→ Chance gives {level}, which is the ideal. Entrants are judged by their distance "
        f"from it, on either side{', taken on each dataset' if averaged else ''}."
    ]
