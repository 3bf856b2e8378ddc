"""The leaderboard as a paper prints it: overall, per dataset, and one measure across datasets."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.leaderboard.board import Board, leak_share
from synthboard.leaderboard.exposure import Exposure, exposure_of, grade_of
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import SUMMARIES, Result, grouped
from synthboard.leaderboard.tables.formats import Entry, Table
from synthboard.leaderboard.tables.marks import (
    ABSENT,
    BELOW,
    NOT_APPLICABLE,
    failed,
    footnotes,
    marks_of,
    remarks,
)
from synthboard.leaderboard.weighting import PILLARS
from synthboard.leaderboard.wording import count
from synthboard.leaderboard.zeros import zero_reason

ONE_SEED = "One seed gives no interval, and is too few to test a difference."
UNEVEN = (
    "Entrants ran different seeds. A mean is over all of an entrant's; the order goes by the "
    "seeds that all share, if any, and tests by those that a pair shares. Only an entrant that "
    "leads both ways is marked best."
)
NONE_TESTED = "Exposure is untested, so an entrant without a mark may still give people away."
DATASETS_PER_TABLE = 4


def _direction(ranking: Ranking) -> str:
    if not any(ranking.runs.values()):
        return ""
    unit = ranking.unit and f" ({ranking.unit})"
    if ranking.chance is not None:
        return f"{unit} → {ranking.chance:.3g}"
    return f"{unit} {'↑' if ranking.higher_is_better else '↓'}"


def _chance_notes(rankings: Iterable[Ranking]) -> list[str]:
    levels = {f"{ranking.chance:.3g}" for ranking in rankings if ranking.chance is not None}
    if not levels:
        return []
    level = levels.pop() if len(levels) == 1 else "the value in the heading"
    return [
        f"→ Chance gives {level}, which is the ideal. The best mean and {BELOW} go by the "
        "distance from it, on either side."
    ]


def scope(results: Sequence[Result]) -> str:
    """As in "3 datasets, 5 seeds"."""
    seeds = {
        name: len({result.cell.seed for result in own})
        for name, own in grouped(results, lambda result: result.cell.dataset).items()
    }
    low, high = min(seeds.values()), max(seeds.values())
    where = next(iter(seeds)) if len(seeds) == 1 else count(len(seeds), "dataset")
    return f"{where}, {'' if low == high else f'{low} to '}{count(high, 'seed')}"


def leaderboard_table(board: Board, dataset: str | None = None) -> Table:
    ranking = board.ranking(dataset)
    pillars = [
        board.ranking(dataset, pillar)
        for pillar in PILLARS
        if pillar in board.weighting.weighed or any(board.ranking(dataset, pillar).runs.values())
    ]
    frame = board.leaderboard(dataset)
    rows, said = {}, {}
    for row in frame.itertuples():
        name, own = row.generator, ranking.entrants[row.generator]
        interval = f"{row.composite_low:.3f}–{row.composite_high:.3f}"
        exposure = board.exposure(name, dataset)
        said[name] = [exposure.reason if _is_remarkable(exposure) else "", row.zero_reason]
        rows[name] = {
            "#": Entry(str(ranking.ranks.get(name, ""))),
            "Generator": Entry(
                name, marks=marks_of(own, "composite", exposure, mark_untested=False), key=name
            ),
            "Composite ↑": _number(ranking, name, spread=False),
            "95% interval": Entry(ABSENT if math.isnan(row.composite_low) else interval),
            **{f"{p.measure.title()} ↑": _number(p, name, spread=False) for p in pillars},
            "Exposure": _exposure_entry(exposure),
            "Cells": Entry(f"{row.cells_ok}/{row.cells}"),
            "Fit (s)": Entry(seconds_text(row.fit_seconds)),
        }
    empty = {"95% interval": "composite_low", "Fit (s)": "fit_seconds"}
    unused = {title for title, column in empty.items() if frame[column].isna().all()}
    rows = {n: {k: e for k, e in row.items() if k not in unused} for n, row in rows.items()}
    notes = [ONE_SEED] if ranking.single_seed else []
    if len(ranking.datasets) > 1 and "95% interval" not in unused:
        notes.append("Overall intervals and tests hold for these datasets, each weighing the same.")
    notes += [UNEVEN] * ranking.uneven
    title = f"{'Overall: ' if dataset is None else ''}{scope(ranking.results)}"
    title += f", weighting {board.weighting.name}"
    return table_of(title, rows, ranking.references, notes, remarks(said))


def _is_remarkable(exposure: Exposure) -> bool:
    return exposure.grade != "none" and exposure.sampled > 0


def _exposure_entry(exposure: Exposure) -> Entry:
    """With a count, since the word alone can't tell a one-off from a habit."""
    counted = _is_remarkable(exposure) and exposure.sampled > 1
    counted &= (exposure.grade, exposure.cells) != ("untested", exposure.sampled)
    return Entry(exposure.grade, f"{exposure.cells}/{exposure.sampled}" * counted)


def seconds_text(seconds: float) -> str:
    return ABSENT if math.isnan(seconds) else f"{seconds:,.{2 if seconds < 10 else 0}f}"


def check_measure(board: Board, measure: str) -> None:
    scored = sorted({name for result in board.results for name in result.cell.scores})
    if measure not in (*SUMMARIES, *scored):
        raise unknown_name("metric for this study:", measure, [*SUMMARIES, *scored])


def measure_tables(board: Board, measure: str, per_table: int = DATASETS_PER_TABLE) -> list[Table]:
    """A column for each dataset, in as many tables as it takes to fit a page."""
    overall = board.ranking()
    references = {r.cell.generator for r in board.results if r.cell.reference}
    everyone = sorted({result.cell.generator for result in board.results})
    names = list(dict.fromkeys([*overall.order, *everyone]))
    columns = [(dataset, board.ranking(dataset, measure)) for dataset in board.datasets]
    if measure in SUMMARIES and len(overall.datasets) > 1:
        columns.append((f"Mean of {len(overall.datasets)}", board.ranking(None, measure)))
    pages = math.ceil(len(columns) / per_table)
    size = math.ceil(len(columns) / pages)
    repeated = len({result.cell.seed for result in board.results}) > 1
    title = measure + ": mean ± standard deviation over seeds" * repeated
    title += f", weighting {board.weighting.name}" if measure in SUMMARIES else ""
    tables = []
    for page in range(pages):
        shown = columns[page * size : (page + 1) * size]
        # The column of means repeats cells of the others.
        results = list({id(r): r for _, ranking in shown for r in ranking.results}.values())
        # Where nothing was tested, one note says more than a mark on every number.
        tested = any(grade_of(result) not in ("untested", "leak") for result in results)
        rows = {
            name: {"Generator": Entry(name)}
            | {label + _direction(each): _marked(each, name, tested) for label, each in shown}
            for name in names
        }
        notes = _chance_notes(ranking for _, ranking in shown)
        notes += [ONE_SEED] * any(ranking.single_seed for _, ranking in shown)
        notes += [UNEVEN] * any(ranking.uneven for _, ranking in shown)
        notes += [NONE_TESTED] * (not tested)
        entrants = grouped(results, lambda result: result.cell.generator)
        said = {n: _said(board, entrants[n], measure, tested) for n in names if n in entrants}
        part = f" ({page + 1} of {pages})" if pages > 1 else ""
        tables.append(table_of(title + part, rows, references, notes, remarks(said)))
    return tables


def _said(board: Board, own: Sequence[Result], measure: str, tested: bool) -> list[str]:
    exposure = exposure_of(own)
    marked = _is_remarkable(exposure) and (tested or exposure.grade == "leak")
    return [
        exposure.tally if marked and exposure.sampled > 1 else "",
        zero_reason(own, board.weighting) if measure == "composite" else "",
    ]


def measure_frame(board: Board, measure: str) -> pd.DataFrame:
    """The same numbers in full, a row for each dataset and entrant."""
    rows = [
        {
            "dataset": dataset,
            "generator": name,
            "metric": measure,
            **vars(ranking.estimates[name]),
            "seeds": len(ranking.runs[name].get(dataset, ())),
            "failed": sum(failed(result, measure) for result in own),
            "leak": leak_share(own),
            "higher_is_better": ranking.higher_is_better,
            "reference": name in ranking.references,
            "best": name in ranking.best,
            "below_best": name in ranking.below_best,
            "chance": math.nan if ranking.chance is None else ranking.chance,
            "exposure": exposure.level,
            "exposure_reason": exposure.reason,
            "zero_reason": zero_reason(own, board.weighting) if measure == "composite" else "",
        }
        for dataset in board.datasets
        for ranking in [board.ranking(dataset, measure)]
        for name in ranking.order
        for own in [ranking.entrants[name]]
        for exposure in [exposure_of(own)]
    ]
    return pd.DataFrame(rows)


def table_of(
    title: str,
    rows: dict[str, dict[str, Entry]],
    references: set[str],
    notes: Iterable[str],
    said: Iterable[str] = (),
) -> Table:
    """From entrant → heading → entry, with a footnote for each sign that occurs."""
    header = list(next(iter(rows.values())))
    return Table(
        title=title,
        header=header,
        rows=[list(row.values()) for name, row in rows.items() if name not in references],
        references=[list(row.values()) for name, row in rows.items() if name in references],
        notes=[*footnotes(entry for row in rows.values() for entry in row.values()), *notes],
        remarks=list(said),
        label=header.index("Generator"),
    )


def _marked(ranking: Ranking, name: str, mark_untested: bool) -> Entry:
    if name not in ranking.entrants:
        return Entry(ABSENT)
    entry = _number(ranking, name, spread=True)
    own = ranking.entrants[name]
    marks = entry.marks + marks_of(own, ranking.measure, exposure_of(own), mark_untested)
    return Entry(entry.text, entry.spread, entry.bold, marks)


def _number(ranking: Ranking, name: str, spread: bool) -> Entry:
    if not ranking.runs[name]:
        return Entry(_why_no_number(ranking, name))
    found, digits = ranking.estimates[name], _digits(ranking)
    shown = spread and not math.isnan(found.spread)
    return Entry(
        text=f"{found.mean:z.{digits}f}".replace("-", "−"),
        spread=f"± {found.spread:.{digits}f}" if shown else "",
        bold=name in ranking.best,
        marks=BELOW if name in ranking.below_best else "",
    )


def _digits(ranking: Ranking) -> int:
    """Decimals for a whole column: three, fewer for large numbers and more for tiny ones."""
    largest = max(abs(ranking.estimates[name].mean) for name, runs in ranking.runs.items() if runs)
    if ranking.measure in SUMMARIES or not largest:
        return 3
    magnitude = math.floor(math.log10(largest))
    return max(3 - magnitude, 0) if magnitude >= 0 else min(max(3, 1 - magnitude), 8)


def _why_no_number(ranking: Ranking, name: str) -> str:
    own = ranking.entrants[name]
    if all(failed(result, ranking.measure) for result in own) and ranking.measure not in SUMMARIES:
        return "failed"
    scores = [
        score
        for result in ranking.results
        for metric_id, score in result.cell.scores.items()
        if ranking.measure in (metric_id, score.pillar, "composite")
    ]
    inapplicable = any(score.status == "not_applicable" for score in scores)
    return NOT_APPLICABLE if inapplicable and not any(ranking.runs.values()) else ABSENT
