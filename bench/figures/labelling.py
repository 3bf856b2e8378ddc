"""Puts each name beside its point or line, clear of the others. Distances are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from numpy.typing import NDArray

from synthboard.figures.style import LINE_SPACING, SMALL_FONT
from synthboard.tabular.encoding import Floats

# A label keeps CLEARANCE from any marker's centre. Beyond MAX_GAP, a leader line points to it.
CLEARANCE, MAX_GAP = 3.5, 6.5
GRID_STEP, SHORTLIST, ROUNDS = 2.0, 400, 3
# What each fault costs, as the length of leader line that is as bad.
OVERLAP, THROUGH_LABEL, CROSSING, THROUGH_MARKER, AMBIGUOUS, ON_LINE = 1e4, 80, 25, 16, 14, 16
END_GAP = 9.0


@dataclass(frozen=True)
class TextLabel:
    text: str
    x: float
    y: float
    colour: str


def label_points(axes: Axes, labels: Sequence[TextLabel], lines: Sequence[Floats] = ()) -> None:
    """Places labels in the axes, whose layout must be fixed. They avoid `lines` if they can."""
    texts = [_annotation(axes, label, ha="center") for label in labels]
    anchors = _in_points(axes, np.array([[label.x, label.y] for label in labels]))
    # Half of each label's width and height.
    halves = np.array([_text_size(axes, text) for text in texts]) / 2 + 0.5
    frame = axes.bbox.get_points() * 72 / axes.figure.dpi
    drawn = [np.linspace(*ends, 30) for line in lines for ends in pairwise(_in_points(axes, line))]
    line_points = np.vstack([np.empty((0, 2)), *drawn])
    centres = _LabelPlacer(anchors, halves, frame, line_points).place_all()
    for label, text, anchor, half, centre in zip(
        labels, texts, anchors, halves, centres, strict=True
    ):
        text.xyann = tuple(centre - anchor)
        reach = np.clip(anchor, centre - half, centre + half) - anchor
        if np.hypot(*reach) > MAX_GAP:
            _draw_leader(axes, label, anchor, anchor + reach)


class EndLabels:
    """Names to the right of the axes, each as near the end of its line as the others allow."""

    def __init__(self, axes: Axes, labels: Sequence[TextLabel]) -> None:
        """Create it before the layout is fixed, which then leaves room. Call `place` after."""
        self._axes, self._labels = axes, sorted(labels, key=lambda label: label.y)
        self._texts = [_annotation(axes, label, ha="left") for label in self._labels]
        for text in self._texts:
            text.xycoords, text.xy, text.xyann = "axes fraction", (1, 0.5), (END_GAP, 0)

    def place(self) -> None:
        from scipy.optimize import isotonic_regression

        axes = self._axes
        ends = _in_points(axes, np.array([[label.x, label.y] for label in self._labels]))
        (_, bottom), (right, top) = axes.bbox.get_points() * 72 / axes.figure.dpi
        heights = np.array([_text_size(axes, text)[1] + 1 for text in self._texts])
        # With each label's place in a tight stack taken off, "no overlap" means "in order".
        stacked = heights.cumsum() - heights / 2
        bases = isotonic_regression(ends[:, 1] - stacked).x
        places = np.maximum(np.minimum(bases, top - heights.sum()), bottom) + stacked
        for label, text, end, place in zip(self._labels, self._texts, ends, places, strict=True):
            text.xyann = (END_GAP, place - (bottom + top) / 2)
            if right - end[0] > 2 * END_GAP:
                # Dotted, or it would read as the curve going on level.
                start, end = end, np.array([right, end[1]])
                _draw_leader(axes, label, start, end, line=":")
            _draw_leader(axes, label, end, np.array([right + END_GAP - 1, place]))


class _LabelPlacer:
    """Each label in turn takes its cheapest place, given the others, until none moves."""

    def __init__(self, anchors: Floats, halves: Floats, frame: Floats, lines: Floats) -> None:
        self.anchors, self.halves, self.lines = anchors, halves, lines
        self.centres = np.full_like(anchors, np.nan)
        self.candidates = [self._candidates(index, frame) for index in range(len(anchors))]

    def place_all(self) -> Floats:
        gaps = np.linalg.norm(self.anchors[:, None] - self.anchors, axis=2)
        crowded_first = np.argsort(-np.exp(-gaps / 20).sum(axis=1), kind="stable")
        for _ in range(ROUNDS):
            before = self.centres.copy()
            for index in crowded_first:
                self.centres[index] = np.nan
                self.centres[index] = self._cheapest_centre(index)
            if np.array_equal(before, self.centres):
                break
        return self.centres

    def _candidates(self, index: int, frame: Floats) -> tuple[Floats, Floats]:
        """Returns centres on a grid, cheapest first, and their costs with no other label."""
        anchor, half = self.anchors[index], self.halves[index]
        lows, highs = (frame[0] + half + 1 - anchor), (frame[1] - half + 2 - anchor)
        firsts = np.ceil(lows / GRID_STEP)
        stops = np.maximum(highs / GRID_STEP, firsts + 1)
        steps = [GRID_STEP * np.arange(*ends) for ends in zip(firsts, stops, strict=True)]
        shifts = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2)
        centres = anchor + shifts
        costs = _distances(centres, half, anchor[None])[:, 0] + 0.25 * np.abs(shifts).min(axis=1)
        costs += OVERLAP * _covers(centres, half + CLEARANCE, self.anchors).any(axis=1)
        order = np.argsort(costs, kind="stable")
        return centres[order], costs[order]

    def _cheapest_centre(self, index: int) -> Floats:
        anchor, half = self.anchors[index], self.halves[index]
        placed = ~np.isnan(self.centres[:, 0])
        boxes, sizes, starts = self.centres[placed], self.halves[placed], self.anchors[placed]
        centres, costs = self.candidates[index]
        costs = costs + OVERLAP * _covers(centres, half + sizes + [1.5, 0], boxes).sum(axis=1)
        best = np.argsort(costs, kind="stable")[:SHORTLIST]
        centres, costs = centres[best], costs[best]

        tips = np.clip(anchor, centres - half, centres + half)
        their_tips = np.clip(starts, boxes - sizes, boxes + sizes)
        own, theirs = np.linspace(anchor, tips, 16), np.linspace(starts, their_tips, 16)
        others = self.anchors[np.linalg.norm(self.anchors - anchor, axis=1) > 1]
        reach = np.linalg.norm(tips - anchor, axis=1)
        rival = _distances(centres, half, others).min(axis=1, initial=np.inf)
        faults = [
            (THROUGH_LABEL, _covers(own, sizes, boxes).any(axis=(0, 2))),
            (THROUGH_LABEL, _covers(centres, half, theirs.reshape(-1, 2)).any(axis=1)),
            (THROUGH_MARKER, _covers(own[2:], np.full(2, 2.5), others).any(axis=0).sum(axis=1)),
            (CROSSING, _crosses(anchor, tips, starts, their_tips).sum(axis=1)),
            (AMBIGUOUS, (reach <= MAX_GAP) & (rival < reach + 2)),
            (ON_LINE, _covers(centres, half, self.lines).any(axis=1)),
        ]
        return np.asarray(centres[np.argmin(costs + sum(cost * hit for cost, hit in faults))])


def _covers(centres: Floats, half: Floats, points: Floats) -> NDArray[np.bool_]:
    """For each centre and each point, whether they are within `half` along both axes."""
    across, up = (np.abs(centres[..., None, k] - points[:, k]) < half[..., k] for k in (0, 1))
    return np.asarray(across & up)


def _distances(centres: Floats, half: Floats, points: Floats) -> Floats:
    """Returns the distance from each box to each point."""
    outside = np.maximum(np.abs(centres[:, None] - points) - half, 0)
    return np.asarray(np.hypot(outside[..., 0], outside[..., 1]))


def _crosses(start: Floats, ends: Floats, starts: Floats, tips: Floats) -> NDArray[np.bool_]:
    """Whether each line from `start` crosses each of the other lines."""

    def turn(a: Floats, b: Floats, c: Floats) -> Floats:
        first, second = b - a, c - a
        return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])

    ends = ends[:, None]
    straddled = turn(start, ends, starts) * turn(start, ends, tips) < 0
    return np.asarray(straddled & (turn(starts, tips, start) * turn(starts, tips, ends) < 0))


def _annotation(axes: Axes, label: TextLabel, ha: str) -> Annotation:
    return axes.annotate(
        label.text,
        (label.x, label.y),
        (0, 0),
        textcoords="offset points",
        annotation_clip=False,
        color=label.colour,
        size=SMALL_FONT,
        linespacing=LINE_SPACING,
        ha=ha,
        va="center",
        zorder=5,
    )


def _text_size(axes: Axes, text: Annotation) -> Floats:
    return np.asarray(np.multiply(text.get_window_extent().size, 72 / axes.figure.dpi))


def _in_points(axes: Axes, data: Floats) -> Floats:
    return np.asarray(axes.transData.transform(data) * 72 / axes.figure.dpi)


def _draw_leader(axes: Axes, label: TextLabel, start: Floats, end: Floats, line: str = "-") -> None:
    x, y = axes.transAxes.inverted().transform(np.array([start, end]) * axes.figure.dpi / 72).T
    axes.plot(x, y, line, transform=axes.transAxes, color=label.colour, lw=0.35, clip_on=False)
