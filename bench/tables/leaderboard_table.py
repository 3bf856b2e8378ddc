"""Builds the leaderboard as a paper prints it, overall or for one dataset."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import Result, by_dataset
from synthboard.leaderboard.wording import count
from synthboard.metrics.score import RULES_METRIC
from synthboard.tables.columns import MeasureColumn
from synthboard.tables.formats import Entry, Table, applicable, number_text
from synthboard.tables.marks import (
    ABSENT,
    OTHER_MACHINE,
    exposure_entry,
    exposure_mark,
    footnotes,
    has_finding,
    marks_of,
    remarks,
)
from synthboard.tables.spec import MeasureSpec
from synthboard.weighting.scheme import PILLARS

ONE_SEED = "One seed gives no interval, and is too few to test a difference on one dataset."
ACROSS_DATASETS = "Over several datasets, the test is on the gaps from dataset to dataset."
UNEVEN = (
    "Entrants ran different seeds. Each mean is over the entrant's own seeds, and each test is "
    "over the seeds that the two entrants share."
)


def title_for(board: Board, title: str) -> str:
    """A table may be copied without its notes, so its title says that it is partial."""
    return f"[Partial] {title}" if board.partial else title


def scope_text(board: Board, results: Sequence[Result]) -> str:
    """Describes what was run, as in "3 datasets (split=thirds), 5 seeds"."""
    seeds = Counter((r.cell.dataset, r.cell.generator) for r in results)
    datasets = by_dataset(results)
    low, high, names = min(seeds.values()), max(seeds.values()), board.names
    where = names.dataset(*datasets) if len(datasets) == 1 else count(len(datasets), "dataset")
    if names.shared:
        where += f" ({names.shared})"
    from_low = "" if low == high else f"{low} to "
    return f"{where}, {from_low}{count(high, 'seed')}"


def seed_notes(rankings: Sequence[Ranking]) -> list[str]:
    single = [ranking for ranking in rankings if ranking.single_seed]
    across = any(len(ranking.families) > 1 and len(ranking.ranks) > 1 for ranking in single)
    uneven = any(ranking.uneven for ranking in rankings)
    return applicable({ONE_SEED: single, ACROSS_DATASETS: across, UNEVEN: uneven})


def leaderboard_table(board: Board, dataset: str | None = None, brief: bool = False) -> Table:
    """With `brief`, it has no remarks on the entrants that came from another study."""
    ranking = board.ranking(dataset)
    pillars = [
        pillar
        for pillar in PILLARS
        if pillar in board.weighting.weighed or any(board.ranking(dataset, pillar).runs.values())
    ]
    composite, *columns = (
        MeasureColumn(MeasureSpec(name, f"{name.title()} ↑"), board.ranking(dataset, name), dataset)
        for name in ("composite", *pillars)
    )
    frame = board.leaderboard(dataset)
    rows, sentences = {}, {}
    for row in frame.itertuples():
        name, own = row.generator, ranking.entrants[row.generator]
        interval = f"{row.composite_low:.3f}–{row.composite_high:.3f}"
        seconds = number_text(row.fit_seconds, ",.2f" if row.fit_seconds < 10 else ",.0f")
        exposure = board.exposure(name, dataset)
        shown = board.names.entrant(name)
        if not (brief and all(result.cell.source for result in own)):
            sentences[shown] = [exposure.reason if has_finding(exposure) else "", row.zero_reason]
        marks = marks_of(own, "composite") + exposure_mark(exposure, mark_untested=False)
        rows[name] = {
            "#": Entry(str(ranking.ranks.get(name, ""))),
            "Generator": Entry(shown, marks=marks, key=name),
            composite.measure.name: composite.entry(name, spread=False),
            "95% interval": Entry(ABSENT if math.isnan(row.composite_low) else interval),
            **{column.measure.name: column.entry(name, spread=False) for column in columns},
            "Exposure": exposure_entry(exposure),
            "Cells": Entry(f"{row.cells_ok}/{row.cells}"),
            "Fit (s)": Entry(seconds, marks=OTHER_MACHINE if row.timed_elsewhere else ""),
        }
    optional = {"95% interval": "composite_low", "Fit (s)": "fit_seconds"}
    unused = {title for title, column in optional.items() if frame[column].isna().all()}
    rows = {n: {k: e for k, e in row.items() if k not in unused} for n, row in rows.items()}
    notes = _impossible_rows_notes(board, dataset) + seed_notes([ranking])
    if len(ranking.datasets) > 1 and "95% interval" not in unused:
        notes.append("Overall intervals and tests hold for these datasets, each weighing the same.")
    title = f"{'Overall: ' if dataset is None else ''}{scope_text(board, ranking.results)}"
    title += f", weighting {board.weighting.name}"
    return table_of(title_for(board, title), rows, ranking.references, notes, remarks(sentences))


def table_of(
    title: str,
    rows: dict[str, dict[str, Entry]],
    references: set[str],
    notes: Iterable[str],
    entrant_remarks: Iterable[str] = (),
) -> Table:
    """Builds a table from entrant → heading → entry, with a footnote for each sign in it."""
    header = list(next(iter(rows.values())))
    return Table(
        title=title,
        header=header,
        rows=[list(row.values()) for name, row in rows.items() if name not in references],
        references=[list(row.values()) for name, row in rows.items() if name in references],
        notes=[*footnotes(entry for row in rows.values() for entry in row.values()), *notes],
        remarks=list(entrant_remarks),
        name_column=header.index("Generator"),
    )


def _impossible_rows_notes(board: Board, dataset: str | None) -> list[str]:
    """Gives the shares in a note, since another column would not fit a terminal or a page."""
    impossible = board.ranking(dataset, RULES_METRIC)
    shares = [
        f"{board.names.entrant(name)} {impossible.estimates[name].mean:.1%}"
        for name in board.ranking(dataset).order
        if impossible.runs.get(name)
    ]
    where = ", on the datasets that have rules" if len(impossible.datasets) > 1 else ""
    return [f"Impossible rows{where}: {'; '.join(shares)}."] if shares else []
