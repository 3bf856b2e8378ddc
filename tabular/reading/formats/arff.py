"""Weka's ARFF, dense or sparse."""

import re

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.kinds.names import check_width
from synthboard.tabular.reading.formats.labels import labelled

WORD = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}]++)"""
ATTRIBUTE = re.compile(rf"\s*@attribute\s+({WORD})\s*(.*)", re.IGNORECASE)
CATEGORIES = re.compile(rf"\{{\s*{WORD}(?:\s*,\s*{WORD})*+\s*\}}")
# liac-arff knows no dates, and cuts an `integer` to a whole number, which Weka doesn't.
TYPES = {"numeric": "real", "real": "real", "integer": "real", "string": "string", "date": "string"}


def read_arff(data: bytes) -> pd.DataFrame:
    """`data` is UTF-8."""
    import arff

    lines = [_plain(line.decode(), number) for number, line in enumerate(data.splitlines(), 1)]
    check_width(sum(line.startswith("@attribute") for line in lines))
    decoder = arff.ArffDecoder()
    try:
        contents = decoder.decode(lines)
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
    return frame


def _plain(line: str, number: int) -> str:
    """A declaration in the one form that liac-arff reads. On others it can take for ever."""
    if line.lstrip()[:9].lower() == "@relation":
        return "@relation table"
    if not (attribute := ATTRIBUTE.match(line)):
        return line
    name, declared = attribute.groups()
    if categories := CATEGORIES.match(declared):
        return f"@attribute {name} {categories[0]}"
    if kind := TYPES.get(re.split(r"\W", declared)[0].lower()):
        return f"@attribute {name} {kind}"
    raise InputError(
        f"Line {number} declares no type that can be read. Use numeric, string, date, or a list "
        "such as {a,'b c'}, with quotes around values that have spaces."
    )
