"""Turns a text file's bytes into UTF-8."""

from synthboard.common.errors import InputError

ASCII_SAMPLE_BYTES = 100_000
# Left to choose among all that it knows, chardet takes short Western texts for rarities.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932"),
]


def as_utf8(data: bytes, declared: str | None, likely: str | None) -> tuple[bytes, list[str]]:
    """The bytes without any byte-order mark, and a note if their encoding was a guess."""
    import chardet

    # One accent can come late in a file. Where there is none, the start tells all.
    size = ASCII_SAMPLE_BYTES if (is_ascii := data.isascii()) else len(data)
    name = declared or chardet.detect(data, max_bytes=size, include_encodings=ENCODINGS)["encoding"]
    if name is None:
        raise InputError("Not a table. Save it as CSV, TSV, Parquet, Excel or JSON Lines.")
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
