"""Draws the audits' ROC curves on logarithmic axes, which show the low false-positive rates."""

from collections.abc import Sequence
from itertools import cycle, product
from pathlib import Path

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from synthboard.auditing.results import Audit
from synthboard.figures.style import (
    COLOURS,
    COLUMN_WIDTH,
    FONT_SIZE,
    GREY,
    SMALL_FONT,
    PaperFigure,
    paper_style,
    save_pdf_and_png,
    text_height,
    wrap_text,
)
from synthboard.leaderboard.names import DisplayNames

PANELS = {"all": "everyone", "outliers": "outliers"}
# A false-positive rate is drawn only down to where it rests on so many scores.
MIN_SCORES_PER_RATE = 5


def draw_roc(audits: Sequence[Audit], names: DisplayNames, stem: Path) -> None:
    datasets = names.datasets_in_order(dict.fromkeys(audit.dataset for audit in audits))
    entrants = names.entrants_in_order(dict.fromkeys(audit.generator for audit in audits))
    looks = cycle(product(["-", "--", "-.", ":"], COLOURS))
    styles = dict(zip(entrants, looks, strict=False))
    with paper_style():
        texts = {label: wrap_text(names.entrant(label), 0.36 * COLUMN_WIDTH) for label in styles}
        legend = 0.3 + 0.7 * text_height(texts.values())
        figure = PaperFigure(COLUMN_WIDTH, 1.85 * len(datasets) + legend)
        lines = {}
        panel_rows = figure.subfigures(len(datasets), 1, squeeze=False)[:, 0]
        for dataset, panel_row in zip(datasets, panel_rows, strict=True):
            title = names.dataset(dataset) + (f" ({names.shared})" if names.shared else "")
            panel_row.suptitle(wrap_text(title, COLUMN_WIDTH, FONT_SIZE))
            shown = [audit for audit in audits if audit.dataset == dataset]
            for (group, title), axes in zip(PANELS.items(), panel_row.subplots(1, 2), strict=True):
                scores = min(audit.people[group] * len(audit.sample_keys) for audit in shown) / 2
                lowest_rate = min(MIN_SCORES_PER_RATE / scores, 0.1)
                false_rates = np.geomspace(lowest_rate, 1, 200)
                for audit in shown:
                    curve, (dashes, colour) = audit.rates[group], styles[audit.generator]
                    true_rates = np.interp(false_rates, curve.false, curve.true)
                    (lines[audit.generator],) = axes.plot(false_rates, true_rates, dashes, c=colour)
                (chance,) = axes.plot(false_rates, false_rates, color=GREY, linewidth=0.6)
                axes.set(xscale="log", yscale="log", xlim=(lowest_rate, 1), ylim=(lowest_rate, 1.1))
                axes.set(title=title, xlabel="False-positive rate")
                axes.set_ylabel("True-positive rate" if group == "all" else "")
                for axis in (axes.xaxis, axes.yaxis):
                    axis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
                    axis.set_major_locator(LogLocator(numticks=4))
                    axis.set_minor_locator(NullLocator())
        handles = [*map(lines.__getitem__, texts), chance]
        labels = [*texts.values(), "chance"]
        figure.legend(handles, labels, loc="outside lower center", ncols=2, fontsize=SMALL_FONT)
        figure.fix_layout()
        save_pdf_and_png(figure, stem)
