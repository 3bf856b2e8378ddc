"""Reads Weka's ARFF files, dense or sparse."""

import re

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.formats.labels import labelled
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.limits import check_cells, check_shared_text

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
WORD = rf"(?:{QUOTED}|[^\s,{{}}]++)"
ATTRIBUTE = re.compile(rf"\s*@attribute\s+({WORD})\s*(.*)", re.IGNORECASE)
CATEGORIES = re.compile(rf"\{{\s*{WORD}(?:(?:\s*,\s*| *\t\s*){WORD})*+\s*\}}")
BEFORE_PERCENT_SIGN = re.compile(rf"(?:{QUOTED}|[^%])*+")
# Where a value may be such as 5%, only a percent sign that starts a word opens a comment.
BEFORE_PERCENT_WORD = re.compile(rf"(?:(?!%){WORD}|[\s,{{}}])*+")
ALLOWS_PERCENT = re.compile(rf"@attribute {WORD} (?:string|\{{.*%)")
WEIGHT = re.compile(r"\{\s*[\d.eE+-]+\s*\}")
WORD_OR_SEPARATOR = re.compile(rf"({WORD})|\s*,\s*|\s+")
UNUSUAL = re.compile(r"[\s%{]")
# liac-arff knows no dates, and cuts an `integer` to a whole number, which Weka doesn't.
TYPES = {"numeric": "real", "real": "real", "integer": "real", "string": "string", "date": "string"}


def read_arff(data: bytes) -> RawTable:
    """Reads the table in UTF-8 text."""
    import arff

    lines = [line.decode().strip() for line in data.splitlines()]
    start = next((i for i, line in enumerate(lines, 1) if line[:5].lower() == "@data"), len(lines))
    head = [_plain_declaration(line, number) for number, line in enumerate(lines[:start], 1)]
    columns = sum(line.startswith("@attribute") for line in head)
    check_width(columns)
    check_cells(len(lines) - start, columns)
    has_percent = any(map(ALLOWS_PERCENT.match, head))
    uncommented = BEFORE_PERCENT_WORD if has_percent else BEFORE_PERCENT_SIGN
    rows = [_plain_row(line, uncommented) for line in lines[start:]]
    decoder = arff.ArffDecoder()
    try:
        contents = decoder.decode(head + [row for row, _ in rows])
    except (arff.ArffException, ValueError) as error:
        # Its own messages quote whole rows, and fail on a row that has a percent sign.
        raise InputError(
            f"Line {decoder._current_line} is not valid ARFF ({type(error).__name__}). The file "
            "needs @relation, @attribute and @data lines, then rows that fit the attributes."
        ) from error
    frame = pd.DataFrame(contents["data"], columns=[name for name, _ in contents["attributes"]])
    for name, kind in contents["attributes"]:
        if isinstance(kind, list):
            frame[name] = labelled(frame[name], {v: v for v in kind if v}, ordered=False)
    check_shared_text(frame)
    weighted = sum(weight for _, weight in rows)
    note = f"{weighted:,} row(s) have a weight, which was left out. Each row counts once."
    return RawTable(frame, [note] if weighted else [])


def _plain_row(line: str, uncommented: re.Pattern[str]) -> tuple[str, bool]:
    """Returns the values between commas, without comment or weight, and whether it had one."""
    if not UNUSUAL.search(line):
        return line, False
    if "%" in line and (values := uncommented.match(line)):
        line = values[0].rstrip()
    last_brace = line.rfind("{")
    weighted = last_brace > 0 and WEIGHT.fullmatch(line, last_brace) is not None
    if weighted:
        line = line[:last_brace].rstrip().removesuffix(",").rstrip()
    if not line.startswith("{"):
        line = WORD_OR_SEPARATOR.sub(lambda found: found[1] or ",", line)
    return line, weighted


def _plain_declaration(line: str, number: int) -> str:
    """Rewrites a declaration in the one form that liac-arff reads. On others it can hang."""
    if line[:9].lower() == "@relation":
        return "@relation table"
    if not (attribute := ATTRIBUTE.match(line)):
        return line
    name, declared = attribute.groups()
    if categories := CATEGORIES.match(declared):
        return f"@attribute {name} {{{','.join(re.findall(WORD, categories[0]))}}}"
    if kind := TYPES.get(re.split(r"\W", declared)[0].lower()):
        return f"@attribute {name} {kind}"
    raise InputError(
        f"Line {number} declares no type that can be read. Use numeric, string, date, or a list "
        "such as {a,'b c'}, with quotes around values that have spaces."
    )
