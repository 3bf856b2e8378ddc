"""Checks on a matplotlib figure as it is drawn."""

from itertools import combinations

from matplotlib.text import Text

from synthboard.figures.style import paper_style


def texts_of(figure):
    return [" ".join(text.get_text().split()) for text in figure.findobj(Text)]


def assert_fits(figure):
    """Every text that is drawn lies within the figure, and clear of all others."""
    with paper_style():
        figure.draw_without_rendering()
        texts = [*figure.texts]
        for axes in (axes for axes in figure.axes if axes.axison):
            texts += [*axes.texts, axes.title, axes.xaxis.label, axes.yaxis.label]
            for axis in (axes.xaxis, axes.yaxis):
                low, high = sorted(axis.get_view_interval())
                ticks = axis.get_major_ticks(len(axis.get_majorticklocs()))
                texts += [tick.label1 for tick in ticks if low <= tick.get_loc() <= high]
        shown = [text for text in texts if text.get_visible() and text.get_text()]
        boxes = [(text.get_text(), text.get_window_extent().padded(-0.5)) for text in shown]
    page = figure.bbox
    assert [text for text, box in boxes if not all(page.contains(*p) for p in box.corners())] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
