"""The audits' ROC curves on logarithmic axes, where the attacks that matter can be seen."""

from collections.abc import Sequence
from itertools import cycle, product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from synthboard.auditing.results import Audit
from synthboard.leaderboard.tables.escaping import one_line
from synthboard.report.figures import COLOURS, DPI, GREY, WIDTH, paper_style, save_figure

PANELS = {"all": "everyone", "outliers": "outliers"}
# A false-positive rate is drawn only down to where it rests on so many scores.
LEAST_COUNT = 5


def draw_roc(audits: Sequence[Audit], stem: Path) -> None:
    datasets = list(dict.fromkeys(audit.dataset for audit in audits))
    looks = cycle(product(["-", "--", "-.", ":"], COLOURS))
    styles = dict(zip(dict.fromkeys(audit.generator for audit in audits), looks, strict=False))
    with paper_style():
        height = 2.9 * len(datasets) + 0.2 * len(styles)
        figure = Figure((WIDTH, height), DPI, layout="constrained")
        lines = {}
        strips = figure.subfigures(len(datasets), 1, squeeze=False)[:, 0]
        for dataset, strip in zip(datasets, strips, strict=True):
            strip.suptitle(one_line(dataset))
            own = [audit for audit in audits if audit.dataset == dataset]
            for (rows, title), axes in zip(PANELS.items(), strip.subplots(1, 2), strict=True):
                scores = min(audit.people[rows] * len(audit.sample_keys) for audit in own) / 2
                least = min(LEAST_COUNT / scores, 0.1)
                false = np.geomspace(least, 1, 200)
                for audit in own:
                    found, (dashes, colour) = audit.rates[rows], styles[audit.generator]
                    true = np.interp(false, found.false, found.true)
                    (lines[one_line(audit.generator)],) = axes.plot(false, true, dashes, c=colour)
                (chance,) = axes.plot(false, false, color=GREY, linewidth=0.6)
                axes.set(xscale="log", yscale="log", xlim=(least, 1), ylim=(least, 1.1))
                axes.set(title=title, xlabel="false-positive rate", ylabel="true-positive rate")
                for axis in (axes.xaxis, axes.yaxis):
                    axis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
                    axis.set_minor_formatter("")
        handles, labels = [*lines.values(), chance], [*lines, "chance"]
        figure.legend(handles, labels, loc="outside lower center", ncols=2)
        # The layout must be settled before the figure is measured.
        figure.draw_without_rendering()
        save_figure(figure, stem)
