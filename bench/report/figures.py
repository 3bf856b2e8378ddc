"""The figures for a paper, as PDF and PNG. Shape tells entrants apart as well as colour does."""

import math
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synthboard.leaderboard.exposure import SPELLED_OUT
from synthboard.leaderboard.standings import Standings, pareto_front
from synthboard.leaderboard.statistics.friedman import RankTest
from synthboard.leaderboard.tables.escaping import one_line
from synthboard.leaderboard.tables.marks import EXPOSED
from synthboard.store.files import replacing

# Okabe and Ito's palette, without the yellow that print loses.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vP<>Xh*"
GREY = "#595959"
WIDTH = 5.5
# Text is measured at the resolution it is saved at, or a long caption is cut off.
DPI = 200
STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    # Labels are users' text.
    "text.parse_math": False,
    "text.usetex": False,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
}


def draw_figures(standings: Standings, folder: Path) -> dict[str, bytes]:
    """Writes those that the study can fill, and returns each one's PNG by its name."""
    grades = {name: standings.board.exposure(name).grade for name in standings.overall.entrants}
    board = standings.board.leaderboard()
    board = _styled(board.assign(grade=board["generator"].map(grades)))
    drawings: dict[str, Callable[[], Figure | None]] = {
        "ranking": lambda: _ranking(board.dropna(subset="composite")),
        "privacy_utility": lambda: _privacy_utility(board.dropna(subset=["privacy", "utility"])),
        "quality_time": lambda: _quality_time(board.dropna(subset=["composite", "fit_seconds"])),
        "critical_difference": lambda: _critical_difference(standings.rank_test, standings.names),
    }
    images = {}
    with paper_style():
        for name, draw in drawings.items():
            if (figure := draw()) is not None:
                images[name] = save_figure(figure, folder / name)
    return images


@contextmanager
def paper_style() -> Iterator[None]:
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def save_figure(figure: Figure, stem: Path) -> bytes:
    # Measured once for both formats, each of which would otherwise draw twice.
    box = figure.get_tightbbox().padded(0.06)
    with replacing(stem.with_suffix(".pdf")) as scratch:
        figure.savefig(scratch, bbox_inches=box, metadata={"CreationDate": None})
    with replacing(stem.with_suffix(".png")) as scratch:
        figure.savefig(scratch, bbox_inches=box, dpi=DPI)
        return scratch.read_bytes()


def _label(name: str) -> str:
    return textwrap.fill(one_line(name), 34)


def _styled(board: pd.DataFrame) -> pd.DataFrame:
    """An entrant looks the same in every figure. References are hollow and grey."""
    reference = board["rank"].isna() & board["composite"].notna()
    looks = zip(reference, cycle(COLOURS), cycle(MARKERS))
    styles = [
        {"marker": marker, "color": GREY if hollow else colour, "linestyle": "none"}
        | {"markerfacecolor": "white" if hollow else colour, "clip_on": False, "zorder": 4 - hollow}
        for hollow, colour, marker in looks
    ]
    labels = (board["generator"].map(_label) + " " + board["grade"].map(EXPOSED)).str.rstrip()
    return board.assign(reference=reference, look=styles, label=labels)


def _canvas(height: float, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure((width, height), dpi=DPI)
    return figure, figure.add_axes((0.1, 0.1, 0.85, 0.85))


def _key(board: pd.DataFrame, separator: str = "\n") -> str:
    signs = [
        f"{mark} {SPELLED_OUT.get(grade, f'{grade} exposure')}"
        for grade, mark in EXPOSED.items()
        if mark and grade in set(board["grade"])
    ]
    return separator.join(["Hollow: reference"] * bool(board["reference"].any()) + signs)


def _ranking(board: pd.DataFrame) -> Figure | None:
    if board.empty:
        return None
    lines = max(label.count("\n") for label in board["label"])
    figure, axes = _canvas(0.3 + (0.28 + 0.1 * lines) * len(board), WIDTH - 1.3)
    for place, row in enumerate(board.itertuples()):
        ends = [row.composite_low, row.composite_high]
        axes.plot(ends, [place] * 2, color=row.look["color"], marker="|", clip_on=False)
        axes.plot(row.composite, place, markersize=5, **row.look)
        axes.text(
            1.03, place, f"{row.composite:.3f}", va="center", transform=axes.get_yaxis_transform()
        )
    if 0 < (ranked := (~board["reference"]).sum()) < len(board):
        axes.axhline(ranked - 0.5, color=GREY, linewidth=0.6, linestyle=":")
    axes.set_yticks(range(len(board)), board["label"])
    spread = "one seed, so no interval" if board["composite_low"].isna().all() else "95% interval"
    key = _key(board, "; ")
    axes.set(ylim=(len(board) - 0.5, -0.5), xlabel=f"Composite ↑ ({spread})\n{key}".strip())
    _within_unit_range(axes.set_xlim, axes.get_xlim())
    axes.grid(axis="x")
    return figure


def _within_unit_range(set_limits: Callable[..., Any], limits: tuple[float, float]) -> None:
    set_limits(max(limits[0], -0.03), min(limits[1], 1.03))


def _scatter(board: pd.DataFrame, x: str, y: str) -> tuple[Figure, Axes]:
    figure, axes = _canvas(3.1, WIDTH - 1.6)
    for row in board.itertuples():
        axes.plot(getattr(row, x), getattr(row, y), markersize=6.5, **row.look)
    _within_unit_range(axes.set_ylim, axes.get_ylim())
    axes.grid()
    return figure, axes


def _legend(axes: Axes, labels: list[str], title: str) -> None:
    # Handles and labels are given outright, or a label that starts with "_" would be dropped.
    axes.legend(
        list(axes.lines),
        labels,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        alignment="left",
        ncols=math.ceil(len(labels) / 20),
    )


def _privacy_utility(board: pd.DataFrame) -> Figure | None:
    if board.empty:
        return None
    figure, axes = _scatter(board, "privacy", "utility")
    labels = list(board["label"])
    points = (
        board.loc[~board["reference"], ["privacy", "utility"]].sort_values("privacy").to_numpy()
    )
    if len(points) > 1:
        front = points[pareto_front(points)]
        halo: dict[str, Any] = {
            "marker": "o",
            "markersize": 13,
            "markerfacecolor": "none",
            "clip_on": False,
        }
        axes.step(*front.T, where="pre", color=GREY, linewidth=0.8, linestyle="--", **halo)
        labels.append("Pareto front")
    axes.set(xlabel="Privacy ↑", ylabel="Utility ↑")
    _within_unit_range(axes.set_xlim, axes.get_xlim())
    _legend(axes, labels, _key(board))
    return figure


def _quality_time(board: pd.DataFrame) -> Figure | None:
    if board.empty:
        return None
    board = board.assign(fit_seconds=board["fit_seconds"].clip(lower=0.001))
    figure, axes = _scatter(board, "fit_seconds", "composite")
    axes.set(xscale="log", xlabel="Seconds to fit ↓", ylabel="Composite ↑")
    decades = np.log10(board["fit_seconds"])
    axes.set_xlim(10 ** math.floor(decades.min() - 0.05), 10 ** math.ceil(decades.max() + 0.05))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    _legend(axes, list(board["label"]), _key(board))
    return figure


def _critical_difference(test: RankTest | None, names: list[str]) -> Figure | None:
    if test is None:
        return None
    import scikit_posthocs

    ranks = pd.Series(test.ranks.mean(axis=0), [_label(name) for name in names])
    p_values = pd.DataFrame(test.pairwise_p_values(), ranks.index, ranks.index)
    figure, axes = _canvas(0.7 + 0.22 * len(names), WIDTH - 2)
    scikit_posthocs.critical_difference_diagram(
        ranks,
        p_values,
        ax=axes,
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        elbow_props={"color": "black", "linewidth": 0.6},
        marker_props={"s": 14},
        crossbar_props={"linewidth": 2.5, "marker": "|"},
        text_h_margin=max(ranks.min() - 1, len(names) - ranks.max()) + 0.05 * len(names),
    )
    axes.spines["top"].set_visible(True)
    axes.set_xticks(range(1, len(names) + 1, math.ceil(len(names) / 12)))
    axes.set_title("Mean rank ↓", fontsize="medium", pad=22)
    caption = textwrap.fill(
        f"A bar joins entrants that the test can't tell apart. {test.verdict()}", 84
    )
    axes.text(0.5, -0.08, caption, transform=axes.transAxes, ha="center", va="top", size=7.5)
    return figure
