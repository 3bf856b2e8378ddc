"""Turns a text file's bytes into UTF-8."""

import codecs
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
WITH_BYTE_ORDER_MARK = {"utf-8": "utf-8-sig", "utf-16-le": "utf-16", "utf-16-be": "utf-16"}


def as_utf8(data: bytes, declared: str | None, likely: str | None) -> tuple[bytes, str, list[str]]:
    """Returns UTF-8 with no byte-order mark, the file's encoding, and a note if it is a guess."""
    name = declared or _detect_encoding(data)
    if name == "ascii" and data.isascii():
        return data, "utf-8", []
    guessed = not declared and not name.lower().startswith("utf")
    name = likely if guessed and likely else name
    try:
        text = data.decode(name)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"Not readable as {name}: {error}. Set dataset.encoding.") from error
    if text.startswith("\ufeff"):
        text, name = text[1:], WITH_BYTE_ORDER_MARK.get(codecs.lookup(name).name, name)
    note = f"Read as {name}, which is a guess. If letters look wrong, set dataset.encoding."
    return text.encode(), name, [note] if guessed else []


def _accented_words(data: bytes) -> bytes:
    """Returns each once, since numbers, English words and repeats would mislead chardet."""
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), SAMPLE_LINES)
    words = dict.fromkeys(word for line in lines for word in WORDS.findall(line))
    return b"".join(word + b" " for word in words if not word.isascii())


def _detect_encoding(data: bytes) -> str:
    import chardet

    sample = data[:SAMPLE_BYTES]
    # Many zero bytes mean UTF-16, or no text at all, and then the start is the best sample.
    if not data.isascii() and sample.count(0) <= len(sample) / 500:
        sample = _accented_words(data)
    fits = chardet.detect_all(sample, ignore_threshold=True, include_encodings=ENCODINGS)
    best = max(fits, key=lambda fit: fit["confidence"] + HEAD_START.get(str(fit["encoding"]), 0))
    if best["encoding"] is None:
        raise InputError("Not a table. Save it as CSV, Parquet or another supported format.")
    return best["encoding"]
