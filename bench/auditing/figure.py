"""The audits' ROC curves on logarithmic axes, where the attacks that matter can be seen."""

from collections.abc import Sequence
from itertools import cycle, product
from pathlib import Path

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from synthboard.auditing.results import Audit
from synthboard.figures.style import (
    COLOURS,
    COLUMN,
    GREY,
    SMALL,
    TEXT,
    PaperFigure,
    fitted,
    inches,
    paper_style,
    save_both,
)
from synthboard.leaderboard.names import DisplayNames

PANELS = {"all": "everyone", "outliers": "outliers"}
# A false-positive rate is drawn only down to where it rests on so many scores.
LEAST_COUNT = 5


def draw_roc(audits: Sequence[Audit], shown: DisplayNames, stem: Path) -> None:
    datasets = shown.datasets_in_order(dict.fromkeys(audit.dataset for audit in audits))
    entrants = shown.entrants_in_order(dict.fromkeys(audit.generator for audit in audits))
    looks = cycle(product(["-", "--", "-.", ":"], COLOURS))
    styles = dict(zip(entrants, looks, strict=False))
    with paper_style():
        names = {label: fitted(shown.entrant(label), 0.36 * COLUMN) for label in styles}
        legend = 0.3 + 0.7 * inches(names.values())
        figure = PaperFigure(COLUMN, 1.85 * len(datasets) + legend)
        lines = {}
        strips = figure.subfigures(len(datasets), 1, squeeze=False)[:, 0]
        for dataset, strip in zip(datasets, strips, strict=True):
            title = shown.dataset(dataset) + (shown.shared and f" ({shown.shared})")
            strip.suptitle(fitted(title, COLUMN, TEXT))
            own = [audit for audit in audits if audit.dataset == dataset]
            for (rows, title), axes in zip(PANELS.items(), strip.subplots(1, 2), strict=True):
                scores = min(audit.people[rows] * len(audit.sample_keys) for audit in own) / 2
                least = min(LEAST_COUNT / scores, 0.1)
                false = np.geomspace(least, 1, 200)
                for audit in own:
                    found, (dashes, colour) = audit.rates[rows], styles[audit.generator]
                    true = np.interp(false, found.false, found.true)
                    (lines[audit.generator],) = axes.plot(false, true, dashes, c=colour)
                (chance,) = axes.plot(false, false, color=GREY, linewidth=0.6)
                axes.set(xscale="log", yscale="log", xlim=(least, 1), ylim=(least, 1.1))
                axes.set(title=title, xlabel="False-positive rate")
                axes.set_ylabel("True-positive rate" if rows == "all" else "")
                for axis in (axes.xaxis, axes.yaxis):
                    axis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
                    axis.set_major_locator(LogLocator(numticks=4))
                    axis.set_minor_locator(NullLocator())
        handles, labels = [*map(lines.__getitem__, names), chance], [*names.values(), "chance"]
        figure.legend(handles, labels, loc="outside lower center", ncols=2, fontsize=SMALL)
        figure.settle()
        save_both(figure, stem)
