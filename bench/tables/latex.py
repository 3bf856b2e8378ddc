"""Writes a table as a LaTeX float that needs only the package booktabs."""

import re
import textwrap
from itertools import groupby

from synthboard.tables.escaping import latex, one_line
from synthboard.tables.formats import NOT_RANKED, Entry, Table, decimal_padding, legend

MAX_LABEL_LENGTH = 28
MAX_HEADING_LENGTH = 12
# A table wider than the line shrinks to it with graphicx, and without gets small type.
SHRINK_TO_LINE = (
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
        # A tie keeps a sign on the line of its note.
        lines = [latex(n).replace(" ", "~", 1) if n[1:2] == " " else latex(n) for n in notes]
        below = [r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright", *lines, "}"]
    else:
        below = [f"% {one_line(note)}" for note in notes]
    # Remarks are always comments, since they grow with the entrants and would fill the page.
    below += [f"% {one_line(remark)}" for remark in table.remarks]
    kind, placement = ("table*", "tp") if wide else ("table", "htbp")
    label = rf"\label{{{table.latex_label}}}" if table.latex_label else ""
    return "\n".join(
        [
            *(rf"\begin{{{kind}}}[{placement}]", r"\centering\small\setlength{\tabcolsep}{4pt}"),
            rf"\caption{{{latex(table.title)}}}" + label,
            # The usual bold is extended, and its digits would not line up with the others.
            r"\medskip\def\rows{\def\bfdefault{b}%",
            *_tabular(table),
            *SHRINK_TO_LINE,
            *below,
            rf"\end{{{kind}}}",
        ]
    )


def _tabular(table: Table) -> list[str]:
    panels, width = [table, *table.panels], len(table.header)
    rows: list[list[str] | str] = []
    for panel in panels:
        padding = decimal_padding(panel)
        rows += [r"\midrule" if rows else r"\toprule", *_group_headings(panel.groups)]
        rows.append([_heading(text, i == panel.name_column) for i, text in enumerate(panel.header)])
        if table.panels:
            rows[-1] = [rf"\textit{{{cell}}}" if cell else "" for cell in rows[-1]]
        for name, block in panel.blocks:
            rows.append(r"\midrule" if block is panel.rows else rf"\cmidrule{{1-{width}}}")
            if name == NOT_RANKED:
                rows.append(rf"\multicolumn{{{width}}}{{l}}{{\scriptsize {NOT_RANKED}}} \\")
            rows += [[_cell(entry, padding(i, entry)) for i, entry in enumerate(r)] for r in block]
    lines = [row if isinstance(row, str) else " & ".join(row) + r" \\" for row in rows]
    return [rf"\begin{{tabular}}{{{'l' * width}}}", *lines, r"\bottomrule", r"\end{tabular}}"]


def _group_headings(groups: list[str]) -> list[str]:
    """Returns the row of headings that span several columns, and the rules under them."""
    cells, rules, start = [], [], 1
    for name, own in groupby(groups):
        span = len(list(own))
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{latex(name)}}}")
        if name:
            rules.append(rf"\cmidrule(lr){{{start}-{start + span - 1}}}")
        start += span
    return [" & ".join(cells) + r" \\", "".join(rules)] if groups else []


def _heading(text: str, names_entrants: bool) -> str:
    """Wraps a long heading, so that it makes its column no wider than it must be."""
    width = MAX_LABEL_LENGTH if names_entrants else MAX_HEADING_LENGTH
    # An arrow stays with the word before it, and with its number.
    bound = re.sub(r" (?=[↑↓→])|(?<=→) ", "\0", one_line(text))
    lines = textwrap.wrap(bound, max(width, len(text) // 2 + 2), break_long_words=False)
    cells = [latex(line.replace("\0", " ")) for line in lines]
    if len(cells) < 2:
        return "".join(cells)
    return r"\begin{tabular}[b]{@{}l@{}}" + r"\\".join(cells) + r"\end{tabular}"


def _cell(entry: Entry, padding: str) -> str:
    text = latex(entry.text)
    marks = rf"\textsuperscript{{{latex(entry.marks)}}}" if entry.marks else ""
    if len(entry.text) > MAX_LABEL_LENGTH:
        breakable = re.sub(r"(?<!\\)[(,=]", r"\g<0>\\allowbreak{}", text)
        return rf"\parbox[t]{{13em}}{{\raggedright\hangindent1em {breakable}{marks}\strut}}"
    if entry.bold or entry.second:
        text = rf"\{'textbf' if entry.bold else 'underline'}{{{text}}}"
    if entry.spread:
        text += rf"\,{{\scriptsize {latex(entry.spread.replace('± ', '±'))}}}"
    phantom = rf"\phantom{{{latex(padding)}}}" if padding else ""
    return phantom + text + marks
