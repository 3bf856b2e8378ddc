"""A table as a LaTeX float that needs booktabs alone."""

import re
import textwrap
from itertools import groupby

from synthboard.tables.escaping import latex, one_line
from synthboard.tables.formats import APART, Entry, Table, legend, paddings

LONGEST_LABEL = 28
LONGEST_HEADING = 12
# A table wider than the line shrinks to it with graphicx, and without gets small type.
FITTED = (
    r"\sbox0{\rows}\ifdim\wd0>\linewidth\ifdefined\resizebox",
    r"\sbox0{\resizebox{\linewidth}{!}{\rows}}\else",
    r"\sbox0{\scriptsize\let\scriptsize\tiny\setlength{\tabcolsep}{2pt}\rows}",
    r"\ifdim\wd0>\linewidth\sbox0{\fontsize{6}{8}\selectfont\let\scriptsize\tiny",
    r"\setlength{\tabcolsep}{1.5pt}\rows}\fi\fi\fi\usebox0",
)


def as_latex(table: Table, with_notes: bool = True, wide: bool = False) -> str:
    """Without `with_notes`, the notes are comments, for an author who words them anew."""
    notes = [*legend([table], "Bold: best mean.", "Underlined: second best."), *table.notes]
    if with_notes:
        below = [
            r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright",
            # A sign stays on the line of its note.
            *(
                latex(note).replace(" ", "~", 1) if note[1:2] == " " else latex(note)
                for note in notes
            ),
            "}",
        ]
    else:
        below = [f"% {one_line(note)}" for note in notes]
    # These grow with the entrants, and would outrun the table and then the page.
    below += [f"% {one_line(remark)}" for remark in table.remarks]
    kind, places = ("table*", "tp") if wide else ("table", "htbp")
    return "\n".join(
        [
            *(rf"\begin{{{kind}}}[{places}]", r"\centering\small\setlength{\tabcolsep}{4pt}"),
            rf"\caption{{{latex(table.title)}}}" + (table.anchor and rf"\label{{{table.anchor}}}"),
            # The usual bold is extended, and its digits would not line up with the others.
            r"\medskip\def\rows{\def\bfdefault{b}%",
            *_tabular(table),
            *FITTED,
            *below,
            rf"\end{{{kind}}}",
        ]
    )


def _tabular(table: Table) -> list[str]:
    panels, width = [table, *table.panels], len(table.header)
    rows: list[list[str] | str] = []
    for panel in panels:
        padding = paddings(panel)
        rows += [r"\midrule" if rows else r"\toprule", *_groups(panel.groups)]
        rows.append([_heading(text, i == panel.label) for i, text in enumerate(panel.header)])
        if table.panels:
            rows[-1] = [rf"\textit{{{cell}}}" if cell else "" for cell in rows[-1]]
        for name, block in panel.blocks:
            rows.append(r"\midrule" if block is panel.rows else rf"\cmidrule{{1-{width}}}")
            if name == APART:
                rows.append(rf"\multicolumn{{{width}}}{{l}}{{\scriptsize {APART}}} \\")
            rows += [[_cell(item, padding(i, item)) for i, item in enumerate(r)] for r in block]
    lines = [row if isinstance(row, str) else " & ".join(row) + r" \\" for row in rows]
    return [rf"\begin{{tabular}}{{{'l' * width}}}", *lines, r"\bottomrule", r"\end{tabular}}"]


def _groups(groups: list[str]) -> list[str]:
    """Headings that span several columns, with a rule under each."""
    cells, rules, start = [], [], 1
    for name, own in groupby(groups):
        span = len(list(own))
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{latex(name)}}}")
        rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] * bool(name)
        start += span
    return [" & ".join(cells) + r" \\", "".join(rules)] if groups else []


def _heading(text: str, names_entrants: bool) -> str:
    """A long one takes two lines or more, so that it makes its column no wider than it must be."""
    most = LONGEST_LABEL if names_entrants else LONGEST_HEADING
    # An arrow stays with the word before it, and with its number.
    bound = re.sub(r" (?=[↑↓→])|(?<=→) ", "\0", one_line(text))
    lines = textwrap.wrap(bound, max(most, len(text) // 2 + 2), break_long_words=False)
    cells = [latex(line.replace("\0", " ")) for line in lines]
    if len(cells) < 2:
        return "".join(cells)
    return r"\begin{tabular}[b]{@{}l@{}}" + r"\\".join(cells) + r"\end{tabular}"


def _cell(item: Entry, padding: str) -> str:
    text = latex(item.text)
    marks = item.marks and rf"\textsuperscript{{{latex(item.marks)}}}"
    if len(item.text) > LONGEST_LABEL:
        breakable = re.sub(r"(?<!\\)[(,=]", r"\g<0>\\allowbreak{}", text)
        return rf"\parbox[t]{{13em}}{{\raggedright\hangindent1em {breakable}{marks}\strut}}"
    if item.bold or item.second:
        text = rf"\{'textbf' if item.bold else 'underline'}{{{text}}}"
    spread = item.spread and rf"\,{{\scriptsize {latex(item.spread.replace('± ', '±'))}}}"
    return (padding and rf"\phantom{{{latex(padding)}}}") + text + spread + marks
