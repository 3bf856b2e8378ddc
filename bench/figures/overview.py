"""The figures of the overall ranking, which every report has."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from synthboard.figures.axis import Side, linear_axis, log_axis, share_axis
from synthboard.figures.labelling import TextLabel, label_points
from synthboard.figures.style import (
    COLUMN_WIDTH,
    GREY,
    PARTIAL,
    SMALL_FONT,
    PaperFigure,
    marker_styles,
    marks_footnote,
    paper_style,
    save_pdf_and_png,
    text_height,
    with_marks,
    wrap_text,
)
from synthboard.leaderboard.standings import Standings, pareto_front
from synthboard.statistics.friedman import RankTest
from synthboard.statistics.intervals import ALPHA
from synthboard.tables.marks import EXPOSURE_MARKS, FAILED, OTHER_MACHINE
from synthboard.tabular.encoding import Floats

TITLES = {
    "privacy": "Privacy ↑",
    "utility": "Utility ↑",
    "composite": "Composite ↑",
    "fit_seconds": "Seconds to fit ↓",
}
LABEL_WIDTH = 1.15
# A shorter fit is the clock's noise.
MIN_SECONDS = 0.001


def draw_figures(standings: Standings, folder: Path) -> dict[str, bytes]:
    """Writes the figures that the study has numbers for, and returns each PNG by its name."""
    figures = overview_figures(standings)
    return {name: save_pdf_and_png(figure, folder / name) for name, figure in figures.items()}


@paper_style()
def overview_figures(standings: Standings) -> dict[str, PaperFigure]:
    drawings: dict[str, tuple[Callable[[pd.DataFrame], PaperFigure], list[str]]] = {
        "ranking": (_ranking, ["composite"]),
        "privacy_utility": (_privacy_utility, ["privacy", "utility"]),
        "quality_time": (_quality_time, ["composite", "fit_seconds"]),
    }
    figures = {}
    rows = _entrants(standings)
    for name, (draw, needed) in drawings.items():
        known = rows.dropna(subset=needed)
        if len(known):
            figures[name] = draw(known)
    if standings.rank_test:
        names = [standings.board.names.entrant(name) for name in standings.names]
        figures["critical_difference"] = _critical_difference(standings.rank_test, names)
    return figures


def _entrants(standings: Standings) -> pd.DataFrame:
    """Returns the leaderboard with each entrant's style, name and marks, for all figures."""
    board = standings.board
    rows = board.leaderboard().set_index("generator")
    rows["reference"] = rows.index.isin(standings.overall.references)
    rows["style"] = pd.Series(marker_styles(rows["reference"].to_dict()), dtype=object)
    rows["shown"] = rows.index.map(board.names.entrant)
    rows["marks"] = [
        [FAILED if r.cells_ok < r.cells else "", EXPOSURE_MARKS[board.exposure(r.Index).level]]
        for r in rows.itertuples()
    ]
    return rows.assign(partial=bool(board.partial))


def _with_labels(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=[with_marks(r.shown, r.marks, LABEL_WIDTH) for r in rows.itertuples()])


def _footnote(rows: pd.DataFrame) -> list[str]:
    notes = marks_footnote(rows["marks"].explode(), bool(rows["reference"].any()))
    return [*notes, PARTIAL] if rows["partial"].any() else notes


def _ranking(rows: pd.DataFrame) -> PaperFigure:
    rows = _with_labels(rows)
    spread = "One seed, so no interval." if rows["composite_low"].isna().all() else "Bars: 95% CI."
    heights = _row_heights(rows["label"])
    figure = PaperFigure(COLUMN_WIDTH, 0.45 + heights.sum(), " ".join([spread, *_footnote(rows)]))
    axes = figure.subplots()
    places = _label_rows(axes, rows["label"], [f"{value:.3f}" for value in rows["composite"]])
    for place, row in zip(places, rows.itertuples(), strict=True):
        ends = [row.composite_low, row.composite_high]
        axes.plot(ends, [place] * 2, color=row.style.colour, marker="|", lw=0.8, clip_on=False)
        row.style.plot(axes, row.composite, place)
    ranked = (~rows["reference"]).sum()
    if 0 < ranked < len(rows):
        axes.axhline(heights[:ranked].sum(), color=GREY, linewidth=0.6, linestyle=":")
    axes.set_xlabel(TITLES["composite"])
    bounds = rows[["composite", "composite_low", "composite_high"]].stack().dropna()
    linear_axis(axes, "x", list(bounds), share=True)
    axes.grid(axis="x")
    figure.fix_layout()
    return figure


def _row_heights(labels: Sequence[str]) -> Floats:
    return np.array([text_height([label]) + 0.02 for label in labels])


def _label_rows(axes: Axes, labels: Sequence[str], numbers: Sequence[str]) -> Floats:
    """Gives each entrant a row, with its name left and its number right. Returns their places."""
    heights, beside = _row_heights(labels), axes.get_yaxis_transform()
    places: Floats = heights.cumsum() - heights / 2
    for place, number in zip(places, numbers, strict=True):
        axes.text(1.03, place, number, va="center", size=SMALL_FONT, transform=beside)
    axes.set_yticks(places, labels)
    axes.set_ylim(heights.sum(), 0)
    return places


def _privacy_utility(rows: pd.DataFrame) -> PaperFigure:
    points = rows.loc[~rows["reference"], ["privacy", "utility"]].sort_values("privacy").to_numpy()
    front = points[pareto_front(points)] if len(points) else points
    # Steps, since nothing between two entrants of the front is known to be reachable.
    steps = np.column_stack([front[:, 0].repeat(2)[:-1], front[:, 1].repeat(2)[1:]])
    return _scatter(rows, "privacy", "utility", steps if len(front) > 1 else None)


def _quality_time(rows: pd.DataFrame) -> PaperFigure:
    seconds = rows["fit_seconds"].clip(lower=MIN_SECONDS)
    marks = [[*r.marks, OTHER_MACHINE if r.timed_elsewhere else ""] for r in rows.itertuples()]
    return _scatter(rows.assign(fit_seconds=seconds, marks=marks), "fit_seconds", "composite")


def _scatter(rows: pd.DataFrame, x: str, y: str, front: Floats | None = None) -> PaperFigure:
    near = _near_the_ranked(rows, x) & _near_the_ranked(rows, y)
    far = [
        f"{row['shown']} ({row[x]:{'.2g' if x == 'fit_seconds' else '.2f'}}, {row[y]:.2f})"
        for _, row in rows[~near].iterrows()
    ]
    rows = _with_labels(rows[near])
    notes = _footnote(rows) if front is None else ["Dashed: Pareto front.", *_footnote(rows)]
    if far:
        notes.append(f"References off the scale: {', '.join(far)}.")
    figure = PaperFigure(COLUMN_WIDTH, max(2.3, text_height(rows["label"])), " ".join(notes))
    axes = figure.subplots()
    for _, row in rows.iterrows():
        row["style"].plot(axes, row[x], row[y])
    if front is not None:
        axes.plot(*front.T, color=GREY, linewidth=0.6, linestyle="--")
    _set_axis(axes, "x", rows[x])
    _set_axis(axes, "y", rows[y])
    axes.grid()
    figure.fix_layout()
    labels = [
        TextLabel(row["label"], row[x], row[y], row["style"].colour) for _, row in rows.iterrows()
    ]
    label_points(axes, labels, [] if front is None else [front])
    return figure


def _near_the_ranked(rows: pd.DataFrame, measure: str) -> "pd.Series[bool]":
    """Whether each row is shown. A far reference would crowd the ranked ones into a corner."""
    places = np.log10(rows[measure]) / 10 if measure == "fit_seconds" else rows[measure]
    ranked = places[~rows["reference"]]
    if len(ranked) < 3:
        return places.notna()
    reach = max((ranked.max() - ranked.min()) / 2, 0.1)
    return places.between(ranked.min() - reach, ranked.max() + reach)


def _set_axis(axes: Axes, side: Side, values: "pd.Series[float]") -> None:
    title = TITLES[str(values.name)]
    if values.name == "fit_seconds":
        log_axis(axes, side, list(values))
    elif share_axis(axes, side, list(values)):
        title += " (stretched near 1)"
    axes.set(**{f"{side}label": title})


def _critical_difference(test: RankTest, names: list[str]) -> PaperFigure:
    """Gives each entrant a row, since names on both sides of an axis don't fit a column."""
    order = np.argsort(test.ranks.mean(axis=0), kind="stable")
    ranks = test.ranks.mean(axis=0)[order]
    labels = [wrap_text(names[index], LABEL_WIDTH) for index in order]
    groups = _tied_runs(test.pairwise_p_values()[np.ix_(order, order)] > ALPHA)
    footnote = f"A bar joins entrants that the test can't tell apart. {test.verdict()}"
    figure = PaperFigure(COLUMN_WIDTH, 0.45 + _row_heights(labels).sum(), footnote)
    axes, bars = figure.subplots(1, 2, width_ratios=[24, len(groups) + 1])
    places = _label_rows(axes, labels, [f"{rank:.2f}" for rank in ranks])
    axes.plot(ranks, places, "o", color="black", markersize=3, clip_on=False)
    for number, (first, last) in enumerate(groups):
        bars.plot([number] * 2, places[[first, last]], color="black", linewidth=1.6)
    axes.set_xticks(range(1, len(names) + 1, math.ceil(len(names) / 9)))
    axes.set(xlabel="Mean rank ↓", xlim=(0.7, len(names) + 0.3))
    axes.grid()
    bars.set(xlim=(-0.5, len(groups) + 0.5), ylim=axes.get_ylim())
    bars.set_axis_off()
    figure.fix_layout()
    return figure


def _tied_runs(same: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Returns the longest runs of entrants, in order of rank, in which no two differ."""
    lasts = [int(np.flatnonzero(row)[-1]) for row in same]
    longest = {last: lasts.index(last) for last in lasts}
    return [(first, last) for last, first in longest.items() if first < last]
