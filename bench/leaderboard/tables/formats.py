"""A table for people, laid out as plain text, Markdown or LaTeX; a frame as CSV or JSON."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from synthboard.leaderboard.tables import escaping

TERMINAL_WIDTH = 100
NARROWEST_LABEL = 15
LONGEST_LATEX_LABEL = 28
LATEX_REMARK_CHARACTERS = 3200


@dataclass(frozen=True)
class Entry:
    text: str
    # Follows the text, and is never bold: "± 0.012".
    spread: str = ""
    bold: bool = False
    marks: str = ""
    # In the column that names the entrant: its label, where `text` is its display name.
    key: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    references: list[list[Entry]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What is said of single entrants.
    remarks: list[str] = field(default_factory=list)
    # The position of the column that names the entrant.
    label: int = 0


def legend(tables: list[Table], best: str) -> list[str]:
    lines = {
        best: any(item.bold for table in tables for row in table.rows for item in row),
        "References are under the line, and never ranked.": any(t.references for t in tables),
    }
    return [text for text, applies in lines.items() if applies]


def as_text(table: Table) -> str:
    def entry(item: Entry) -> str:
        return (
            escaping.one_line(f"{item.text} {item.spread}".strip()) + "*" * item.bold + item.marks
        )

    def laid_out(header: list[str], label_width: int) -> str:
        # Long labels fold onto further lines, so that no two become alike.
        ranked, references = (
            [[textwrap.fill(entry(item), label_width) for item in row] for row in rows]
            for rows in (table.rows, table.references)
        )
        # As a row, the header takes no more room than it needs.
        rows: list[Any] = [
            ["\n".join(textwrap.fill(part, label_width) for part in h.split("\n")) for h in header]
        ]
        for block in filter(None, (ranked, references)):
            rows += [SEPARATING_LINE, *block]
        return tabulate(rows, tablefmt="simple", disable_numparse=True).partition("\n")[2]

    def fits(body: str) -> bool:
        return max(map(len, body.splitlines())) <= TERMINAL_WIDTH

    header = [escaping.one_line(name) for name in table.header]
    if not fits(body := laid_out(header, TERMINAL_WIDTH)):
        # Headings give way before labels do: the last word of each goes on a second line.
        header = ["\n".join(name.rsplit(" ", 1)) for name in header]
        body = laid_out(header, TERMINAL_WIDTH)
    width = max(len(entry(item)) for row in table.rows + table.references for item in row)
    width = max(width, *map(len, table.header))
    while not fits(body) and width > NARROWEST_LABEL:
        width = max(width * 9 // 10, NARROWEST_LABEL)
        body = laid_out(header, width)
    lines = [wrapped(table.title), body.rpartition("\n")[0]]
    return "\n".join([*lines, *[""] * bool(table.remarks), *map(wrapped, table.remarks)])


def wrapped(text: str) -> str:
    return textwrap.fill(escaping.one_line(text), TERMINAL_WIDTH, subsequent_indent="  ")


def as_markdown(table: Table) -> str:
    def entry(item: Entry) -> str:
        text = escaping.markdown(item.text)
        return f"{f'**{text}**' if item.bold else text} {item.spread}".strip() + item.marks

    divider = ["*References*" if i == table.label else "" for i in range(len(table.header))]
    header = [escaping.markdown(name) for name in table.header]
    body = tabulate(_rows(table, entry, divider), header, "pipe", disable_numparse=True)
    notes = bullets([*table.notes, *table.remarks])
    return f"## {escaping.markdown(table.title)}\n\n{body}\n\n{notes}".rstrip()


def bullets(notes: list[str]) -> str:
    return "\n".join(f"- {escaping.markdown(note)}" for note in notes)


def as_latex(table: Table) -> str:
    """A float that needs booktabs alone."""

    def entry(item: Entry) -> str:
        text = escaping.latex(item.text)
        if len(item.text) > LONGEST_LATEX_LABEL:
            return _folded(text + rf"\textsuperscript{{{escaping.latex(item.marks)}}}")
        spread = item.spread and rf"\,{{\scriptsize {escaping.latex(item.spread)}}}"
        marks = item.marks and rf"\textsuperscript{{{escaping.latex(item.marks)}}}"
        return (rf"\textbf{{{text}}}" if item.bold else text) + spread + marks

    header = [escaping.latex(name) for name in table.header]
    divider = ["\\midrule"] + [""] * (len(header) - 1)
    # tabulate's own booktabs format would escape the markup too.
    raw = tabulate(_rows(table, entry, divider), header, "latex_raw", disable_numparse=True)
    begin, _, head, _, *body, _, end = raw.splitlines()
    body = [r"\midrule" if line.split()[0] == r"\midrule" else line for line in body]
    return "\n".join(
        [
            *(r"\begin{table}[htbp]", r"\centering\small\setlength{\tabcolsep}{4pt}"),
            rf"\caption{{{escaping.latex(table.title)}}}",
            r"\smallskip\def\rows{%",
            *(begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", end + "}"),
            # A table wider than the line shrinks to it with graphicx, and without gets small type.
            r"\sbox0{\rows}\ifdim\wd0>\linewidth\ifdefined\resizebox",
            r"\sbox0{\resizebox{\linewidth}{!}{\rows}}\else",
            r"\sbox0{\scriptsize\let\scriptsize\tiny\setlength{\tabcolsep}{2pt}\rows}",
            r"\ifdim\wd0>\linewidth\sbox0{\fontsize{6}{8}\selectfont\let\scriptsize\tiny",
            r"\setlength{\tabcolsep}{1.5pt}\rows}\fi\fi\fi\usebox0",
            r"\par\smallskip\parbox{\linewidth}{\footnotesize\raggedright",
            *map(escaping.latex, [*legend([table], "Bold: best mean."), *table.notes]),
            *(rf"\par\scriptsize {escaping.latex(remark)}" for remark in _on_a_page(table.remarks)),
            *("}", r"\end{table}"),
        ]
    )


def _on_a_page(remarks: list[str]) -> list[str]:
    """A float can't break, so what it has no room for would be lost off the foot of the page."""
    kept = sum(total <= LATEX_REMARK_CHARACTERS for total in accumulate(map(len, remarks)))
    more = "The Markdown table has the notes on the other entrants."
    return [*remarks[:kept], *[more] * (kept < len(remarks))]


def _folded(label: str) -> str:
    breakable = re.sub(r"(?<!\\)[(,=]", r"\g<0>\\allowbreak{}", label)
    return rf"\parbox[t]{{13em}}{{\raggedright\hangindent1em {breakable}\strut}}"


def _rows(table: Table, entry: Callable[[Entry], str], divider: list[str]) -> list[list[str]]:
    ranked, references = (
        [[entry(item) for item in row] for row in rows] for rows in (table.rows, table.references)
    )
    return [*ranked, *([divider] if references and ranked else []), *references]


def as_csv(frame: pd.DataFrame) -> str:
    safe = frame.copy()
    for name in frame.select_dtypes(object):
        safe[name] = frame[name].map(
            {text: escaping.spreadsheet(text) for text in set(frame[name])}
        )
    return str(safe.to_csv(index=False, lineterminator="\n"))


def as_json(frame: pd.DataFrame) -> str:
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"
