"""What all figures share: their size and type, the entrants' markers, a footnote, and saving."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from synthboard.store.files import replacing
from synthboard.tables.escaping import one_line
from synthboard.tables.marks import EXPOSURE_MARKS, FAILED, OTHER_MACHINE

# In inches: one column of a two-column paper, and both columns.
COLUMN_WIDTH, PAGE_WIDTH = 3.25, 6.75
DPI = 250
# In points.
FONT_SIZE, SMALL_FONT = 8.5, 7.5
LINE_SPACING = 1.1
# STIX looks like the Times of most papers, and comes with matplotlib.
FONTS = ["STIXGeneral", "DejaVu Sans"]
# Okabe and Ito's palette without its yellow, and with the light colours dark enough for text.
COLOURS = ("#0072B2", "#D55E00", "#00855F", "#B5508A", "#B07A00", "#2F95CF", "#000000")
MARKERS = "osD^vP<>Xh*"
GREY = "#595959"
STYLE: dict[Any, Any] = {
    "font.family": FONTS,
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE,
    "figure.titlesize": FONT_SIZE,
    "figure.labelsize": FONT_SIZE,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.labelsize": SMALL_FONT for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
    "grid.color": "#E8E8E8",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "savefig.dpi": "figure",
    # Labels are users' text.
    "text.parse_math": False,
    "text.usetex": False,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    "svg.hashsalt": "synthboard",
}
# Without a date, the same figure is the same file.
NO_DATE: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
BREAKS = re.compile(r"(?=\()|(?<=[=_/])|(?<=\.)(?=\D)")
PARTIAL = "Partial: the sweep is unfinished."
MEANINGS = {
    FAILED: "some cells failed",
    OTHER_MACHINE: "timed on another kind of machine",
    **{mark: f"{level} exposure" for level, mark in EXPOSURE_MARKS.items() if mark},
}


@contextmanager
def paper_style() -> Iterator[None]:
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class PaperFigure(Figure):
    """A figure of exactly the given width, so that its text has the stated size in print."""

    def __init__(self, width: float, height: float, footnote: str = "") -> None:
        """`footnote` explains the signs, below the axes, and adds its lines to the height."""
        footnote = wrap_text(footnote, width - 0.1, SMALL_FONT - 0.5)
        height += text_height([footnote]) if footnote else 0
        super().__init__((width, height), DPI, layout="constrained")
        FigureCanvasAgg(self)
        if footnote:
            self.supxlabel(footnote, x=0.04 / width, ha="left", size=SMALL_FONT - 0.5, color=GREY)

    def fix_layout(self) -> None:
        """Fixes where the axes are, which labels need to know before they find their places."""
        for text in self.findobj(Text):
            text.set_linespacing(LINE_SPACING)
        if engine := self.get_layout_engine():
            engine.execute(self)
        # With any engine, even one that does nothing, saving draws twice.
        self.set_layout_engine(None)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Saves in the paper's style, also when a user has changed the figure and saves it."""
        with paper_style():
            super().savefig(fname, **options)

    def as_bytes(self, suffix: str) -> bytes:
        image, suffix = io.BytesIO(), suffix.lower()
        self.savefig(image, format=suffix.lstrip("."), metadata=NO_DATE.get(suffix))
        return image.getvalue()

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.as_bytes(path.suffix))

    def _repr_png_(self) -> bytes:
        return self.as_bytes(".png")


def save_pdf_and_png(figure: PaperFigure, stem: Path) -> bytes:
    """Returns the bytes of the PNG."""
    for suffix in (".pdf", ".png"):
        figure.save(stem.with_suffix(suffix))
    return stem.with_suffix(".png").read_bytes()


@dataclass(frozen=True)
class MarkerStyle:
    """Shape tells entrants apart as well as colour does. References are hollow and grey."""

    colour: str
    marker: str
    hollow: bool

    def plot(self, axes: Axes, x: Any, y: Any, line: str = "none") -> None:
        face, layer = ("white", 3) if self.hollow else (self.colour, 4)
        style: dict[str, Any] = {"color": self.colour, "marker": self.marker, "linestyle": line}
        axes.plot(x, y, markerfacecolor=face, clip_on=False, zorder=layer, **style)


def marker_styles(is_reference: Mapping[str, bool]) -> dict[str, MarkerStyle]:
    colours, markers = cycle(COLOURS), cycle(MARKERS)
    return {
        name: MarkerStyle(GREY if hollow else next(colours), next(markers), hollow)
        for name, hollow in is_reference.items()
    }


def marks_footnote(marks: Iterable[str], references: bool) -> list[str]:
    """Returns a sentence for each mark that is in use."""
    used = set(marks)
    signs = [
        f"{mark} {meaning.capitalize()}." for mark, meaning in MEANINGS.items() if mark in used
    ]
    return ["Hollow: reference.", *signs] if references else signs


def wrap_text(text: str, width: float, size: float = SMALL_FONT) -> str:
    """Breaks the text into lines of about `width` inches at most."""
    text = one_line(text)
    needed = text_width(text, size)
    if needed <= width:
        return text
    # Some lines have wider letters than others.
    letters = max(int(0.94 * len(text) * width / needed), 4)
    # A form feed is a space to textwrap, and lets a long label break where its parts meet.
    words = (BREAKS.sub("\f", word) if len(word) > letters else word for word in text.split(" "))
    return textwrap.fill(" ".join(words), letters, replace_whitespace=False).replace("\f", "")


def text_width(text: str, size: float = SMALL_FONT) -> float:
    font = FontProperties(family=FONTS, size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0]) / 72


def with_marks(name: str, marks: Iterable[str], width: float) -> str:
    return " ".join([wrap_text(name, width), *filter(None, marks)])


def text_height(labels: Iterable[str]) -> float:
    """Returns the height in inches of these labels, one above the other."""
    return sum((label.count("\n") + 1) * 1.2 * SMALL_FONT + 1 for label in labels) / 72
