"""Decompresses a file's bytes, unless they are past the size limit."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from synthboard.common.errors import InputError
from synthboard.tabular.reading import limits

DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.input_stream(file, "zstd"),
}
CHUNK_BYTES = 2**24
# Unpacking 2 GiB only to refuse them takes up to a minute. After this many bytes, a file's whole
# size is estimated from the part that has been read, and trusted if it is this far past the limit.
ESTIMATE_AFTER_BYTES, ESTIMATE_MARGIN = 2**27, 1.25
# No more than this is kept until the whole size is known.
KEPT_BYTES = 2**29


def file_contents(path: Path) -> tuple[bytes, str]:
    """Returns the file's bytes and suffix, both as they are under any compression."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            name = _only_member(archive)
            limits.check_size(archive.getinfo(name).file_size)
            return archive.read(name), Path(name).suffix.lower()
    limits.check_size(path.stat().st_size)
    if suffix in DECOMPRESSORS:
        return _unpacked(path), Path(path.stem).suffix.lower()
    return path.read_bytes(), suffix


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise InputError(f"The archive holds {len(names)} files. Unpack it and name the table's.")
    return names[0]


def _unpacked(path: Path) -> bytes:
    contents, size = io.BytesIO(), 0
    for chunk in _checked_chunks(path):
        size += len(chunk)
        if size <= KEPT_BYTES:
            contents.write(chunk)
    if size > KEPT_BYTES:
        contents.seek(0)
        contents.writelines(_checked_chunks(path))
    return contents.getvalue()


def _checked_chunks(path: Path) -> Iterator[bytes]:
    size = 0
    with _SmallReadsFile(path) as packed, DECOMPRESSORS[path.suffix.lower()](packed) as file:
        while chunk := file.read(CHUNK_BYTES):
            size += len(chunk)
            limits.check_size(size)
            estimate = size / packed.share_read()
            if size >= ESTIMATE_AFTER_BYTES and estimate > ESTIMATE_MARGIN * limits.MAX_BYTES:
                raise InputError(
                    f"Judging by its start, it unpacks to about {estimate / 2**30:,.1f} GiB, past "
                    f"{limits.SIZE_LIMIT}. Save a sample of its rows or, if it is smaller than "
                    "that, unpack it."
                )
            yield chunk


class _SmallReadsFile(io.FileIO):
    """Gives out a thousandth of itself at most, so that its position shows what has been used."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.size = path.stat().st_size

    def read(self, size: int | None = -1, /) -> bytes:
        # A decompressor expects each field of a header in one piece.
        step = max(self.size // 1000, 64)
        return super().read(size if size is None else min(size, step))

    def share_read(self) -> float:
        return self.tell() / self.size
