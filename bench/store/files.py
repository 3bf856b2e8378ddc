"""Files that are whole or absent: written atomically, and checked when read."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path, suffix: str = "") -> Iterator[Path]:
    """Yields a scratch path to write, which then takes the place of `path` in one step.

    It ends as `path` does, or in `suffix`, since some writers choose their format by that.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{suffix or path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_record(path: Path, record: Any) -> None:
    """Two lines of JSON: a checksum, then the record."""
    body = json.dumps(record, default=as_plain)
    write_text(path, f'"{bytes_digest(body.encode())}"\n{body}')


def read_record(path: Path) -> Any:
    """The record, or None if its file is missing or damaged."""
    try:
        checksum, _, body = path.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    return json.loads(body) if checksum.strip(b'"\r') == bytes_digest(body).encode() else None


def file_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except FileNotFoundError:
        return None


def bytes_digest(body: bytes) -> str:
    """The `file_digest` of a file that holds these bytes."""
    return hashlib.sha256(body).hexdigest()[:24]


def as_plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
