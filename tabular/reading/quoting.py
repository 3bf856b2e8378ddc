"""Brings a delimited file's quotes to the standard form, so that none swallows other rows.

The dialect that CleverCSV finds can't do this. It comes from the first lines alone, and under it
Arrow reads the rows after an unclosed quote as one value, without an error.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError

# A value in quotes: on one line, on any number, and with backslashes before its own quotes.
ONE_LINE = r'"[^"\r\n]*(?:""[^"\r\n]*)*"'
ANY_LINES = r'"[^"]*(?:""[^"]*)*"'
BACKSLASHED = r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"'


def with_standard_quotes(data: bytes, separator: str) -> tuple[bytes, list[str]]:
    """Doubles each quote inside a value. Also returns a note if quotes were taken as text."""
    ends = rf"\x{ord(separator):02x}\r\n"
    # Often only the header has quotes. What follows the last one can swallow no rows.
    if b'"' not in data or _all_fields_fit(data[: data.rfind(b'"') + 2], f"{ONE_LINE} *", ends):
        return data, []
    if (
        b'\\"' in data
        and not _all_fields_fit(data, f"{ANY_LINES} *", ends)
        and _all_fields_fit(data, f"{BACKSLASHED} *", ends)
    ):
        return re.sub(rf"(?<![^{ends}]) *{BACKSLASHED}".encode(), _unescaped, data), []
    if separator == "\t" and _is_unquoted(data):
        note = "Some quotes don't enclose a value, so all were read as part of the text."
        return re.sub(rb'(?<![^\t\r\n]) *"[^\t\r\n]*', _quoted, data), [note]
    # Text after a closing quote does no harm within one line.
    harmless = rf'{ANY_LINES} *|{ONE_LINE}[^"{ends}][^{ends}]*'
    if not _all_fields_fit(data, harmless, ends):
        fitting = re.match(rf"(?:{_field(harmless, ends)}[{ends}])*+".encode(), data)
        assert fitting is not None
        raise InputError(
            f"Row {len((fitting[0] + b'.').splitlines())} opens a quote that doesn't close at the "
            "end of its value. Close it, or put the value in quotes and double those inside it."
        )
    return data, []


def _field(quoted: str, ends: str) -> str:
    return rf' *(?:{quoted}|[^" {ends}][^{ends}]*|)'


def _all_fields_fit(data: bytes, quoted: str, ends: str) -> bool:
    """Uses Arrow's patterns, which take linear time, and a fraction of what Python's would."""
    field = _field(quoted, ends)
    whole = pa.scalar(data, pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"\A{field}(?:[{ends}]{field})*\z").as_py())


def _is_unquoted(data: bytes) -> bool:
    """Whether a tab-separated file has no quoted header, and a whole row on each quote's line."""
    lines = data.splitlines()
    tabs = max(line.count(b"\t") for line in lines)
    header = next(line for line in lines if line.count(b"\t") == tabs)
    whole = all(line.count(b"\t") == tabs for line in lines if b'"' in line)
    return whole and tabs > 0 and not header.startswith(b'"')


def _unescaped(value: re.Match[bytes]) -> bytes:
    return re.sub(rb'\\(["\\])', lambda mark: mark[1].replace(b'"', b'""'), value[0])


def _quoted(value: re.Match[bytes]) -> bytes:
    return b'"' + value[0].replace(b'"', b'""') + b'"'
