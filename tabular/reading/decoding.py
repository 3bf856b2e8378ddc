"""Turns a text file's bytes into UTF-8."""

import io
import re
from itertools import islice

from synthboard.common.errors import InputError

SAMPLE_BYTES = 100_000
SAMPLE_LINES = 2000
# In East Asian code pages, a character's second byte may be one of ASCII's.
WORDS = re.compile(rb"(?:[A-Za-z ]|[\x80-\xff][0-~]?)+")
# Left to choose among all that it knows, chardet takes short Western texts for rarities.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "big5", "cp949"),
]
# A few accents fit several code pages about equally well, and this one is by far the commonest.
HEAD_START = {"Windows-1252": 0.01}


def as_utf8(data: bytes, declared: str | None, likely: str | None) -> tuple[bytes, list[str]]:
    """The bytes without any byte-order mark, and a note if their encoding was a guess."""
    is_ascii = data.isascii()
    start = data[:SAMPLE_BYTES]
    # Many zero bytes mean UTF-16, or no text at all, and then the start tells all.
    by_start = is_ascii or start.count(0) > len(start) / 500
    name = declared or _likeliest(start if by_start else _accented_words(data))
    if name is None:
        raise InputError("Not a table. Save it as CSV, Parquet or another supported format.")
    if name == "ascii" and is_ascii:
        return data, []
    guessed = not declared and not name.lower().startswith("utf")
    name = likely if guessed and likely else name
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"Not readable as {name}: {error}. Set dataset.encoding.") from error
    note = f"Read as {name}, which is a guess. If letters look wrong, set dataset.encoding."
    return text.encode(), [note] if guessed else []


def _accented_words(data: bytes) -> bytes:
    """Each once, since a table's numbers, English words and repeats drown what they show."""
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), SAMPLE_LINES)
    words = dict.fromkeys(word for line in lines for word in WORDS.findall(line))
    return b"".join(word + b" " for word in words if not word.isascii())


def _likeliest(sample: bytes) -> str | None:
    import chardet

    fits = chardet.detect_all(sample, ignore_threshold=True, include_encodings=ENCODINGS)
    best = max(fits, key=lambda fit: fit["confidence"] + HEAD_START.get(str(fit["encoding"]), 0))
    return best["encoding"]
