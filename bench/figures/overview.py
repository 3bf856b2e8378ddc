"""The figures of the overall ranking, which every report has."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from synthboard.figures.axis import Side, linear_axis, log_axis, share_axis
from synthboard.figures.labelling import Label, label_points
from synthboard.figures.style import (
    COLUMN,
    GREY,
    PARTIAL,
    SMALL,
    PaperFigure,
    fitted,
    inches,
    key_to,
    looks_of,
    marked,
    paper_style,
    save_both,
)
from synthboard.leaderboard.standings import Standings, pareto_front
from synthboard.statistics.friedman import RankTest
from synthboard.statistics.intervals import ALPHA
from synthboard.tables.marks import ELSEWHERE, EXPOSED, FAILED
from synthboard.tabular.encoding import Floats

TITLES = {
    "privacy": "Privacy ↑",
    "utility": "Utility ↑",
    "composite": "Composite ↑",
    "fit_seconds": "Seconds to fit ↓",
}
LABEL_WIDTH = 1.15
# A shorter fit is the clock's noise.
LEAST_SECONDS = 0.001


def draw_figures(standings: Standings, folder: Path) -> dict[str, bytes]:
    """Writes those that the study can fill, and returns each one's PNG by its name."""
    return {name: save_both(figure, folder / name) for name, figure in overview(standings).items()}


def overview(standings: Standings) -> dict[str, PaperFigure]:
    drawings: dict[str, tuple[Callable[[pd.DataFrame], PaperFigure], list[str]]] = {
        "ranking": (_ranking, ["composite"]),
        "privacy_utility": (_privacy_utility, ["privacy", "utility"]),
        "quality_time": (_quality_time, ["composite", "fit_seconds"]),
    }
    figures = {}
    with paper_style():
        rows = _entrants(standings)
        for name, (draw, needed) in drawings.items():
            if len(known := rows.dropna(subset=needed)):
                figures[name] = draw(known)
        if standings.rank_test:
            names = [standings.board.names.entrant(name) for name in standings.names]
            figures["critical_difference"] = _critical_difference(standings.rank_test, names)
    return figures


def _entrants(standings: Standings) -> pd.DataFrame:
    """The leaderboard, with what makes an entrant look the same in every figure."""
    board = standings.board
    rows = board.leaderboard().set_index("generator")
    rows["reference"] = rows.index.isin(standings.overall.references)
    rows["look"] = pd.Series(looks_of(rows["reference"].to_dict()), dtype=object)
    rows["shown"] = rows.index.map(board.names.entrant)
    rows["marks"] = [
        [FAILED * (row.cells_ok < row.cells), EXPOSED[board.exposure(row.Index).level]]
        for row in rows.itertuples()
    ]
    return rows.assign(partial=bool(board.partial))


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=[marked(r.shown, r.marks, LABEL_WIDTH) for r in rows.itertuples()])


def _key(rows: pd.DataFrame) -> list[str]:
    key = key_to(rows["marks"].explode(), bool(rows["reference"].any()))
    return key + [PARTIAL] * bool(rows["partial"].any())


def _ranking(rows: pd.DataFrame) -> PaperFigure:
    rows = _labelled(rows)
    spread = "One seed, so no interval." if rows["composite_low"].isna().all() else "Bars: 95% CI."
    heights = np.array([inches([label]) + 0.02 for label in rows["label"]])
    places = heights.cumsum() - heights / 2
    figure = PaperFigure(COLUMN, 0.45 + heights.sum(), " ".join([spread, *_key(rows)]))
    axes = figure.subplots()
    for place, row in zip(places, rows.itertuples(), strict=True):
        ends = [row.composite_low, row.composite_high]
        axes.plot(ends, [place] * 2, color=row.look.colour, marker="|", lw=0.8, clip_on=False)
        row.look.mark(axes, row.composite, place)
        beside = axes.get_yaxis_transform()
        axes.text(1.03, place, f"{row.composite:.3f}", va="center", size=SMALL, transform=beside)
    if 0 < (ranked := (~rows["reference"]).sum()) < len(rows):
        axes.axhline(heights[:ranked].sum(), color=GREY, linewidth=0.6, linestyle=":")
    axes.set_yticks(places, rows["label"])
    axes.set(ylim=(heights.sum(), 0), xlabel=TITLES["composite"])
    bounds = rows[["composite", "composite_low", "composite_high"]].stack().dropna()
    linear_axis(axes, "x", list(bounds), share=True)
    axes.grid(axis="x")
    figure.settle()
    return figure


def _privacy_utility(rows: pd.DataFrame) -> PaperFigure:
    points = rows.loc[~rows["reference"], ["privacy", "utility"]].sort_values("privacy").to_numpy()
    front = points[pareto_front(points)] if len(points) else points
    # Steps, since nothing between two entrants of the front is known to be reachable.
    steps = np.column_stack([front[:, 0].repeat(2)[:-1], front[:, 1].repeat(2)[1:]])
    return _scatter(rows, "privacy", "utility", steps if len(front) > 1 else None)


def _quality_time(rows: pd.DataFrame) -> PaperFigure:
    seconds = rows["fit_seconds"].clip(lower=LEAST_SECONDS)
    marks = [[*row.marks, ELSEWHERE * row.timed_elsewhere] for row in rows.itertuples()]
    return _scatter(rows.assign(fit_seconds=seconds, marks=marks), "fit_seconds", "composite")


def _scatter(rows: pd.DataFrame, x: str, y: str, front: Floats | None = None) -> PaperFigure:
    near = _near_the_ranked(rows, x) & _near_the_ranked(rows, y)
    far = [
        f"{row['shown']} ({row[x]:{'.2g' if x == 'fit_seconds' else '.2f'}}, {row[y]:.2f})"
        for _, row in rows[~near].iterrows()
    ]
    rows = _labelled(rows[near])
    key = ["Dashed: Pareto front."] * (front is not None) + _key(rows)
    key += [f"References off the scale: {', '.join(far)}."] * bool(far)
    figure = PaperFigure(COLUMN, max(2.3, inches(rows["label"])), " ".join(key))
    axes = figure.subplots()
    for _, row in rows.iterrows():
        row["look"].mark(axes, row[x], row[y])
    if front is not None:
        axes.plot(*front.T, color=GREY, linewidth=0.6, linestyle="--")
    _axis(axes, "x", rows[x])
    _axis(axes, "y", rows[y])
    axes.grid()
    figure.settle()
    labels = [Label(row["label"], row[x], row[y], row["look"].colour) for _, row in rows.iterrows()]
    label_points(axes, labels, [] if front is None else [front])
    return figure


def _near_the_ranked(rows: pd.DataFrame, measure: str) -> "pd.Series[bool]":
    """A far reference would crowd the entrants that the figure is about into a corner."""
    places = np.log10(rows[measure]) / 10 if measure == "fit_seconds" else rows[measure]
    ranked = places[~rows["reference"]]
    if len(ranked) < 3:
        return places.notna()
    reach = max((ranked.max() - ranked.min()) / 2, 0.1)
    return places.between(ranked.min() - reach, ranked.max() + reach)


def _axis(axes: Axes, side: Side, values: "pd.Series[float]") -> None:
    title = TITLES[str(values.name)]
    if values.name == "fit_seconds":
        log_axis(axes, side, list(values))
    elif share_axis(axes, side, list(values)):
        title += " (stretched near 1)"
    axes.set(**{f"{side}label": title})


def _critical_difference(test: RankTest, names: list[str]) -> PaperFigure:
    """A row for each entrant, since names on both sides of an axis don't fit a column."""
    order = np.argsort(test.ranks.mean(axis=0), kind="stable")
    ranks = test.ranks.mean(axis=0)[order]
    labels = [fitted(names[index], LABEL_WIDTH) for index in order]
    heights = np.array([inches([label]) + 0.02 for label in labels])
    places = heights.cumsum() - heights / 2
    groups = _alike(test.pairwise_p_values()[np.ix_(order, order)] > ALPHA)
    key = f"A bar joins entrants that the test can't tell apart. {test.verdict()}"
    figure = PaperFigure(COLUMN, 0.45 + heights.sum(), key)
    axes, bars = figure.subplots(1, 2, width_ratios=[24, len(groups) + 1])
    axes.plot(ranks, places, "o", color="black", markersize=3, clip_on=False)
    for rank, place in zip(ranks, places, strict=True):
        beside = axes.get_yaxis_transform()
        axes.text(1.03, place, f"{rank:.2f}", va="center", size=SMALL, transform=beside)
    for number, (first, last) in enumerate(groups):
        bars.plot([number] * 2, places[[first, last]], color="black", linewidth=1.6)
    axes.set_yticks(places, labels)
    axes.set_xticks(range(1, len(names) + 1, math.ceil(len(names) / 9)))
    axes.set(xlabel="Mean rank ↓", xlim=(0.7, len(names) + 0.3), ylim=(heights.sum(), 0))
    axes.grid()
    bars.set(xlim=(-0.5, len(groups) + 0.5), ylim=axes.get_ylim())
    bars.set_axis_off()
    figure.settle()
    return figure


def _alike(same: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The longest runs of entrants, in order of rank, in which no two differ."""
    lasts = [int(np.flatnonzero(row)[-1]) for row in same]
    longest = {last: lasts.index(last) for last in lasts}
    return [(first, last) for last, first in longest.items() if first < last]
