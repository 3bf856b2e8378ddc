"""Measures by datasets as a paper prints them, in as many tables as it takes to fit the page."""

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
from synthboard.tables.columns import Column
from synthboard.tables.formats import Entry, Table
from synthboard.tables.grid import Grid
from synthboard.tables.layouts import seed_notes, titled
from synthboard.tables.marks import (
    ABSENT,
    exposure_entry,
    exposure_mark,
    footnotes,
    is_remarkable,
    marks_of,
    remarks,
)

T = TypeVar("T")
NONE_TESTED = "Exposure is untested, so an entrant without a mark may still give people away."
APART = "Not ranked: these did not run all of the ranking's datasets."
# How many columns of numbers with their spread fit a terminal's line, and a page's.
NARROW, WIDE = 4, 7
LINES_PER_FLOAT = 36
# Columns that share a header line. Those of a stacked table go one below the other.
Panel = list[Column]


def measure_tables(grid: Grid, narrow: bool) -> list[Table]:
    return _Layout(grid, narrow).tables()


class _Layout:
    def __init__(self, grid: Grid, narrow: bool) -> None:
        self.grid, self.spec, self.board = grid, grid.spec, grid.board
        self.names = grid.board.names
        self.side_by_side = self.spec.layout == "side_by_side" and not grid.only_averages
        self.columns = [column for own in grid.columns for column in own]
        self.spread = self.spec.spread and any(
            not math.isnan(found.spread)
            for column in self.columns
            for found in column.ranking.estimates.values()
        )
        width = NARROW if narrow or not self.spec.paired else WIDE
        self.width = width if self.spread else width + 3
        # Where nothing was tested, one note says more than a mark on everything.
        self.tested = any(map(was_attacked, self.board.results))

    def tables(self) -> list[Table]:
        pages = self._pages()
        return [self._table(page, number, len(pages)) for number, page in enumerate(pages, 1)]

    def _pages(self) -> list[list[Panel]]:
        by_measure, width = self.grid.columns, self.width
        if self.grid.only_averages:
            return [[part] for part in _parts(self.columns, width)]
        widest = max(map(len, by_measure))
        if self.side_by_side and widest <= width:
            together = _parts(by_measure, width // widest)
            return [[[column for own in part for column in own]] for part in together]
        lines = len(self.grid.entrants) + 2 + bool(self.grid.apart)
        return [
            panels
            for places in _parts(range(widest), width)
            for stack in [[own[places[0] : places[-1] + 1] for own in by_measure]]
            for panels in _parts([*filter(None, stack)], max(LINES_PER_FLOAT // lines, 1))
        ]

    def _table(self, page: list[Panel], number: int, of: int) -> Table:
        width = max(map(len, page))
        first, *others = panels = [self._panel(columns, width) for columns in page]
        columns = [column for panel in page for column in panel]
        entries = (e for panel in panels for _, rows in panel.blocks for row in rows for e in row)
        return replace(
            first,
            title=titled(self.board, self._caption(columns, f" ({number} of {of})" * (of > 1))),
            panels=others,
            notes=[*footnotes(entries), *self._notes(columns)],
            remarks=self._remarks(columns),
        )

    def _panel(self, columns: Panel, width: int) -> Table:
        """One without an average, above one that has it, gets an empty column."""
        corner, headings = self._headings(columns)
        settings, spare = self.grid.settings, width - len(columns)
        rows = {
            name: [
                self._name(name),
                *(Entry(values[name]) for values in settings.values()),
                *(self._entry(column, name) for column in columns),
                *[Entry("")] * spare,
            ]
            for name in self.grid.entrants
        }
        lead = [corner, *map(self.names.naming.setting, settings)]
        groups = [""] * len(lead) + [self._measure_heading(c, columns) for c in columns]
        unranked = self.grid.references | self.grid.apart
        return Table(
            title="",
            header=[*lead, *headings, *[""] * spare],
            rows=[row for name, row in rows.items() if name not in unranked],
            apart=[row for name, row in rows.items() if name in self.grid.apart],
            references=[row for name, row in rows.items() if name in self.grid.references],
            groups=groups + [""] * spare if self.side_by_side else [],
        )

    def _headings(self, columns: Panel) -> tuple[str, list[str]]:
        """That of the entrants' column, and those of the numbers."""
        if self.grid.only_averages:
            return "Generator", [column.measure.name + column.direction for column in columns]
        alone = len(self.spec.measures) == 1 and not self.spec.caption and not self.side_by_side
        headings = []
        for column in columns:
            said = not alone and self._measure_heading(column, columns) != column.measure.name
            where = self.names.dataset(column.dataset) if column.dataset else self._average
            headings.append(where + column.direction * (not said))
        named = not (alone or self.side_by_side)
        return self._measure_heading(columns[0], columns) if named else "Generator", headings

    @property
    def _average(self) -> str:
        whole = self.spec.paired and self.grid.averaged == self.grid.datasets
        return "Average" if whole else f"Mean of {len(self.grid.averaged)}"

    def _measure_heading(self, column: Column, among: Panel) -> str:
        """With the direction, if that is the same on every dataset."""
        ways = {other.direction for other in among if other.measure is column.measure} - {""}
        return column.measure.name + (ways.pop() if len(ways) == 1 else "")

    @cached_property
    def _row_names(self) -> dict[str, str]:
        """Without the overrides that have a column, unless two rows would then read alike."""
        names, settings = self.names, self.grid.settings.values()
        full = {name: names.entrant(name) for name in self.grid.entrants}
        brief = {n: full[n] if n in names.naming.names else names.generator(n) for n in full}
        distinct = {(brief[name], *(values[name] for values in settings)) for name in full}
        return brief if settings and len(distinct) == len(full) else full

    def _name(self, name: str) -> Entry:
        """In a paired table, the entrant's name carries the worst exposure of its row."""
        told = any(measure.id == "exposure" for measure in self.spec.measures)
        mark = exposure_mark(self._row_exposure(name), self.tested and not told)
        return Entry(self._row_names[name], marks=mark * self.spec.paired, key=name)

    def _row_exposure(self, name: str) -> ExposureTally:
        shown = (result for each in self.grid.datasets for result in self.board.datasets[each])
        return exposure_of([result for result in shown if result.cell.generator == name])

    def _entry(self, column: Column, name: str) -> Entry:
        if (own := column.ranking.entrants.get(name)) is None:
            return Entry(ABSENT)
        if column.measure.id == "exposure":
            dataset = None if self.grid.only_averages else column.dataset
            return exposure_entry(self.board.exposure(name, dataset))
        entry = column.entry(name, self.spread)
        marks = marks_of(own, column.measure.id)
        if not self.spec.paired:
            marks += exposure_mark(self.board.exposure(name, column.dataset), self.tested)
        return replace(entry, marks=entry.marks + marks)

    def _caption(self, columns: Panel, part: str) -> str:
        measures, grid = self.spec.measures, self.grid
        weighed = any(measure.id in SUMMARIES for measure in measures)
        weighting = f"weighting {self.board.weighting.name}" if weighed else ""
        shared = self.names.shared and f"{'every' if grid.datasets[1:] else 'the'} dataset with "
        shown = [m for m in measures if any(column.measure is m for column in columns)]
        subject = ", ".join(measure.name for measure in shown)
        facts = [self._basis(), shared + self.names.shared, weighting]
        said = ", ".join(filter(None, facts))
        if not self.spec.caption:
            return f"{subject}{said and ': '}{said}{part}"
        caption = self.spec.caption + "." * (self.spec.caption[-1] not in ".?!:")
        if len(shown) < len(measures):
            said = f"{subject}{said and ': '}{said}"
        else:
            said = said[:1].upper() + said[1:]
        return f"{caption} {sentence(said + part)}".strip()

    def _basis(self) -> str:
        """What a number is the mean of."""
        grid = self.grid
        what = "mean ± standard deviation" if self.spread else "mean"
        where = ""
        if grid.only_averages:
            datasets = grid.averaged if grid.datasets[1:] else grid.datasets
            where = f"{'averaged over' if datasets[1:] else 'on'} "
            where += listed(map(self.names.dataset, datasets))
        over = self._seeds_averaged(what)
        return ", ".join(filter(None, (over, where)))

    def _seeds_averaged(self, what: str) -> str:
        grid, overall = self.grid, self.board.ranking()
        if not self.spec.paired or grid.datasets != grid.averaged:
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
        notes = _chance_notes(columns, self.columns) + seed_notes(
            [column.ranking for column in columns]
        )
        for measure in (m for m in measures if m.average and grid.mixes_units(m)):
            notes.append(f"{measure.name} has no average, since its units differ by dataset.")
        for column in (c for c in columns if c.dataset is None):
            had = {dataset for runs in column.ranking.runs.values() for dataset in runs}
            if had and (lacking := [self.names.dataset(d) for d in grid.averaged if d not in had]):
                notes.append(f"The average of {column.measure.name} is without {listed(lacking)}.")
        notes += [APART] * bool(grid.apart & set(grid.entrants))
        if hidden := sorted({*self.board.scope.unranked} - {*grid.entrants}):
            who = listed(map(self.names.entrant, hidden))
            notes.append(f"Not shown, for not having run all of the datasets: {who}.")
        told = all(measure.id in ("exposure", FIT_SECONDS) for measure in measures)
        return notes + [NONE_TESTED] * (not self.tested and not told)

    def _remarks(self, columns: Panel) -> list[str]:
        # A column of averages repeats the cells of the others.
        shown = {id(r): r for column in columns for r in column.ranking.results}.values()
        entrants = by_entrant(shown)
        zeros = any(column.measure.id == "composite" for column in columns)
        return remarks(
            {
                self.names.entrant(name): [
                    self._tally(name, own),
                    zero_reason(own, self.board.weighting) if zeros else "",
                ]
                for name in self.grid.entrants
                if (own := entrants.get(name))
            }
        )

    def _tally(self, name: str, own: list[Result]) -> str:
        exposure = self._row_exposure(name) if self.spec.paired else exposure_of(own)
        marked = is_remarkable(exposure) and self.tested
        return exposure.summary if marked and exposure.sampled > 1 else ""


def _parts(items: Sequence[T], most: int) -> list[list[T]]:
    """As few as it takes, and as even as they can be."""
    parts = math.ceil(len(items) / most)
    size = math.ceil(len(items) / max(parts, 1))
    return [list(items[part * size : (part + 1) * size]) for part in range(parts)]


def _chance_notes(shown: Panel, columns: Panel) -> list[str]:
    """Worded for all the `columns`, so that a table in several parts has one such note."""
    if all(column.chance is None for column in shown):
        return []
    levels = {f"{column.chance:.3g}" for column in columns if column.chance is not None}
    level = levels.pop() if len(levels) == 1 else "the value in the heading"
    averaged = any(column.dataset is None and column.chance is not None for column in columns)
    return [
        f"→ Chance gives {level}, which is the ideal. Entrants are judged by their distance "
        f"from it, on either side{', taken on each dataset' * averaged}."
    ]
