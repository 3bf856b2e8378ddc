"""A table for people, laid out as plain text or Markdown; a frame as CSV or JSON."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from synthboard.tables import escaping

TERMINAL_WIDTH = 100
NARROWEST_LABEL = 15
APART = "Not ranked"
NUMBER = re.compile(r"([−+]?\d[\d,]*)(\.\d+)?%?")


@dataclass(frozen=True)
class Entry:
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
    # What is said of single entrants.
    remarks: list[str] = field(default_factory=list)
    # The position of the column that names the entrant.
    label: int = 0
    # Entrants that are shown and not ranked.
    apart: list[list[Entry]] = field(default_factory=list)
    # For each column, a heading above its own, which spans the neighbours that have it too.
    groups: list[str] = field(default_factory=list)
    # More headers and rows, with as many columns, under the same title and notes.
    panels: list["Table"] = field(default_factory=list)
    # For LaTeX's \ref.
    anchor: str = ""

    @property
    def blocks(self) -> list[tuple[str, list[list[Entry]]]]:
        """The rows between one rule and the next, with what they are called."""
        named = {"": self.rows, APART: self.apart, "References": self.references}
        return [(name, rows) for name, rows in named.items() if rows]


def legend(tables: list[Table], best: str, second: str) -> list[str]:
    panels = [panel for table in tables for panel in (table, *table.panels)]
    ranked = [item for panel in panels for row in panel.rows for item in row]
    lines = {
        best: any(item.bold for item in ranked),
        second: any(item.second for item in ranked),
        "References are under the last line, and never ranked.": any(p.references for p in panels),
    }
    return [text for text, applies in lines.items() if applies]


def paddings(table: Table) -> Callable[[int, Entry], str]:
    """For an entry in a column, the digits whose room it needs to line up at the decimal point."""

    def whole(column: int, item: Entry) -> str:
        found = column != table.label and NUMBER.fullmatch(item.text)
        return found[1] if found else ""

    rows = [row for _, block in table.blocks for row in block]
    widest = [
        max((whole(column, row[column]) for row in rows), key=len, default="")
        for column in range(len(table.header))
    ]

    def padding(column: int, item: Entry) -> str:
        own = whole(column, item)
        return widest[column][: -len(own)] if own else ""

    return padding


def as_text(table: Table) -> str:
    lines = [wrapped(table.title), "\n\n".join(map(_text_panel, [table, *table.panels]))]
    return "\n".join([*lines, *[""] * bool(table.remarks), *map(wrapped, table.remarks)])


def _text_panel(table: Table) -> str:
    padding = paddings(table)

    def entry(column: int, item: Entry) -> str:
        text = escaping.one_line(f"{item.text} {item.spread}".strip())
        sign = "*" * item.bold + "+" * item.second
        return " " * len(padding(column, item)) + text + sign + item.marks

    blocks = [
        [[f"{APART}:" * (i == table.label) for i in range(len(table.header))]] * (name == APART)
        + [[entry(column, item) for column, item in enumerate(row)] for row in rows]
        for name, rows in table.blocks
    ]

    def laid_out(header: list[str], label_width: int) -> str:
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
    if not fits(body := laid_out(header, TERMINAL_WIDTH)) and not table.groups:
        # Headings give way before labels do: the last word of each goes on a second line.
        header = [re.sub(r" ((→ )?\S+)$", r"\n\1", name) for name in header]
        body = laid_out(header, TERMINAL_WIDTH)
    width = max(len(text) for block in ([header], *blocks) for row in block for text in row)
    while not fits(body) and width > NARROWEST_LABEL:
        width = max(width * 9 // 10, NARROWEST_LABEL)
        body = laid_out(header, width)
    return body.rpartition("\n")[0]


def wrapped(text: str) -> str:
    return textwrap.fill(escaping.one_line(text), TERMINAL_WIDTH, subsequent_indent="  ")


def as_markdown(table: Table) -> str:
    panels = [table, *table.panels]
    ranked = [item for panel in panels for row in panel.rows for item in row]
    key = ["Bold: best mean. Italic: second best."] * any(item.second for item in ranked)
    notes = bullets([*key, *table.notes, *table.remarks])
    parts = [f"## {escaping.markdown(table.title)}", *map(_markdown_panel, panels), notes]
    return "\n\n".join(parts).rstrip()


def _markdown_panel(table: Table) -> str:
    def entry(item: Entry) -> str:
        stars = "**" if item.bold else "*" * item.second
        return f"{stars}{escaping.markdown(item.text)}{stars} {item.spread}".strip() + item.marks

    columns, padding = range(len(table.header)), paddings(table)
    rows: list[list[str]] = []
    for name, block in table.blocks:
        if name == APART or (name and rows):
            rows.append([f"*{name}*" * (column == table.label) for column in columns])
        rows += [list(map(entry, row)) for row in block]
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
        changed = {text: new for text in texts if (new := escaping.spreadsheet(text)) != text}
        if changed:
            safe[name] = [changed.get(value, value) for value in frame[name]]
    return str(safe.to_csv(index=False, lineterminator="\n"))


def as_json(frame: pd.DataFrame) -> str:
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"
