"""Lays out a table for people as plain text or Markdown, and a DataFrame as CSV or JSON."""

import json
import math
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from synthboard.tables import escaping

TERMINAL_WIDTH = 100
MIN_LABEL_WIDTH = 15
NOT_RANKED = "Not ranked"
NUMBER = re.compile(r"([−+]?\d[\d,]*)(\.\d+)?%?")


@dataclass(frozen=True)
class Entry:
    """What one row of a table has in one column."""

    text: str
    # Follows the text, and is never bold: "± 0.012".
    spread: str = ""
    bold: bool = False
    marks: str = ""
    # In the column that names the entrant: its label, where `text` is its display name.
    key: str = ""
    second: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    references: list[list[Entry]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Sentences about single entrants, such as why one scores 0.
    remarks: list[str] = field(default_factory=list)
    # The position of the column that names the entrant.
    name_column: int = 0
    unranked: list[list[Entry]] = field(default_factory=list)
    # For each column, a heading above its own, which spans the neighbours that have it too.
    groups: list[str] = field(default_factory=list)
    # More headers and rows, with as many columns, under the same title and notes.
    panels: list["Table"] = field(default_factory=list)
    latex_label: str = ""

    @property
    def blocks(self) -> list[tuple[str, list[list[Entry]]]]:
        """The groups of rows that horizontal rules separate, each with its name."""
        named = {"": self.rows, NOT_RANKED: self.unranked, "References": self.references}
        return [(name, rows) for name, rows in named.items() if rows]

    @property
    def entries(self) -> list[Entry]:
        blocks = (rows for panel in (self, *self.panels) for _, rows in panel.blocks)
        return [entry for rows in blocks for row in rows for entry in row]


def number_text(value: float | None, style: str = ".3f") -> str:
    """Formats a number with a true minus sign. A missing one is a dash."""
    if value is None or math.isnan(value):
        return "–"
    return format(value, style if "z" in style else f"z{style}").replace("-", "−")


def applicable(conditions: Mapping[str, object]) -> list[str]:
    """Returns the texts whose conditions hold."""
    return [text for text, holds in conditions.items() if holds]


def legend(tables: list[Table], best: str, second: str) -> list[str]:
    entries = [entry for table in tables for entry in table.entries]
    conditions = {
        best: any(entry.bold for entry in entries),
        second: any(entry.second for entry in entries),
        "References are under the last line, and never ranked.": any(t.references for t in tables),
    }
    return applicable(conditions)


def decimal_padding(table: Table) -> Callable[[int, Entry], str]:
    """Returns a function that gives the digits an entry lacks to line up at the decimal point."""

    def integer_part(column: int, entry: Entry) -> str:
        found = column != table.name_column and NUMBER.fullmatch(entry.text)
        return found[1] if found else ""

    rows = [row for _, block in table.blocks for row in block]
    widest = [
        max((integer_part(column, row[column]) for row in rows), key=len, default="")
        for column in range(len(table.header))
    ]

    def padding(column: int, entry: Entry) -> str:
        own = integer_part(column, entry)
        return widest[column][: -len(own)] if own else ""

    return padding


def as_text(table: Table) -> str:
    lines = [wrapped(table.title), "\n\n".join(map(_text_panel, [table, *table.panels]))]
    if table.remarks:
        lines += ["", *map(wrapped, table.remarks)]
    return "\n".join(lines)


def _text_panel(table: Table) -> str:
    padding = decimal_padding(table)

    def entry_text(column: int, entry: Entry) -> str:
        text = escaping.one_line(f"{entry.text} {entry.spread}".strip())
        sign = "".join(applicable({"*": entry.bold, "+": entry.second}))
        return " " * len(padding(column, entry)) + text + sign + entry.marks

    blocks = []
    for name, rows in table.blocks:
        heading = [_heading_row(table, f"{name}:")] if name == NOT_RANKED else []
        blocks.append(heading + [[entry_text(*pair) for pair in enumerate(row)] for row in rows])

    def lay_out(header: list[str], label_width: int) -> str:
        # Long labels fold onto further lines, so that no two become alike.
        def folded(text: str) -> str:
            lines = text.split("\n")
            fitting = all(len(line) <= label_width for line in lines)
            return text if fitting else "\n".join(textwrap.fill(s, label_width) for s in lines)

        # As a row, the header takes no more room than it needs.
        rows: list[Any] = [list(map(folded, header))]
        for block in blocks:
            rows += [SEPARATING_LINE, *(list(map(folded, row)) for row in block)]
        body = tabulate(rows, tablefmt="simple", disable_numparse=True, preserve_whitespace=True)
        return body.partition("\n")[2]

    def fits(body: str) -> bool:
        return max(map(len, body.splitlines())) <= TERMINAL_WIDTH

    header = [escaping.one_line(name) for name in table.header]
    if table.groups:
        above = map(escaping.one_line, table.groups)
        header = [f"{group or ' '}\n{name}" for group, name in zip(above, header, strict=True)]
    body = lay_out(header, TERMINAL_WIDTH)
    if not fits(body) and not table.groups:
        # Headings give way before labels do: the last word of each goes on a second line.
        header = [re.sub(r" ((→ )?\S+)$", r"\n\1", name) for name in header]
        body = lay_out(header, TERMINAL_WIDTH)
    width = max(len(text) for block in ([header], *blocks) for row in block for text in row)
    while not fits(body) and width > MIN_LABEL_WIDTH:
        width = max(width * 9 // 10, MIN_LABEL_WIDTH)
        body = lay_out(header, width)
    return body.rpartition("\n")[0]


def _heading_row(table: Table, text: str) -> list[str]:
    return [text if column == table.name_column else "" for column in range(len(table.header))]


def wrapped(text: str) -> str:
    return textwrap.fill(escaping.one_line(text), TERMINAL_WIDTH, subsequent_indent="  ")


def as_markdown(table: Table) -> str:
    panels, has_second = [table, *table.panels], any(entry.second for entry in table.entries)
    key = ["Bold: best mean. Italic: second best."] if has_second else []
    notes = bullets([*key, *table.notes, *table.remarks])
    parts = [f"## {escaping.markdown(table.title)}", *map(_markdown_panel, panels), notes]
    return "\n\n".join(parts).rstrip()


def _markdown_panel(table: Table) -> str:
    def entry_text(entry: Entry) -> str:
        stars = "".join(applicable({"**": entry.bold, "*": entry.second}))
        return f"{stars}{escaping.markdown(entry.text)}{stars} {entry.spread}".strip() + entry.marks

    columns, padding = range(len(table.header)), decimal_padding(table)
    rows: list[list[str]] = []
    for name, block in table.blocks:
        if name == NOT_RANKED or (name and rows):
            rows.append(_heading_row(table, f"*{name}*"))
        rows += [list(map(entry_text, row)) for row in block]
    # Markdown can't align at the decimal point. Numbers of one width do so from the left.
    every = [row for _, block in table.blocks for row in block]
    sides = ["right" if any(padding(c, row[c]) for row in every) else "left" for c in columns]
    named = zip(table.groups or [""] * len(columns), table.header, strict=True)
    header = [escaping.markdown(f"{group}: {name}" if group else name) for group, name in named]
    return tabulate(rows, header, "pipe", disable_numparse=True, colalign=sides)


def bullets(notes: list[str]) -> str:
    return "\n".join(f"- {escaping.markdown(note)}" for note in notes)


def as_csv(frame: pd.DataFrame) -> str:
    safe = frame.copy()
    for name in frame.select_dtypes(object):
        texts = (value for value in set(frame[name]) if isinstance(value, str))
        escaped = {text: escaping.spreadsheet(text) for text in texts}
        if list(escaped) != list(escaped.values()):
            safe[name] = [escaped.get(value, value) for value in frame[name]]
    return str(safe.to_csv(index=False, lineterminator="\n"))


def as_json(frame: pd.DataFrame) -> str:
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"
