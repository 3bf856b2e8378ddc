"""Holds Parquet and Arrow files to the size limit, which compression and dictionaries hide."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.common.errors import InputError
from synthboard.tabular.reading.limits import CELL_BYTES, check_cells, check_size

# How much of a Parquet column is decoded at a time, to measure it.
BATCH_ROWS, BATCH_BYTES = 2**20, 2**28
# Places of fields in the tables of Arrow's File.fbs and Message.fbs.
FOOTER_DICTIONARIES, FOOTER_BATCHES = 2, 3
MESSAGE_HEADER, DICTIONARY_DATA, BATCH_BUFFERS, BATCH_COMPRESSION = 2, 1, 2, 3
# A block's offset, header length and body length; a buffer's offset and length.
BLOCK, BUFFER = "<qi4xq", "<qq"


def check_table(table: pa.Table) -> None:
    check_cells(table.num_rows, table.num_columns)
    text = sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks)
    check_size(table.num_rows * table.num_columns * CELL_BYTES + text)


def check_parquet(data: bytes, metadata: Any) -> None:
    """Checks the footer's sizes, and then the text that is stored once for several rows."""
    check_cells(metadata.num_rows, metadata.num_columns)
    chunks = [
        (group, metadata.row_group(group).column(place), metadata.schema.column(place))
        for group in range(metadata.num_row_groups)
        for place in range(metadata.num_columns)
    ]
    check_size(sum(chunk.total_uncompressed_size for _, chunk, _ in chunks))
    size = sum(chunk.num_values * max(column.length, CELL_BYTES) for _, chunk, column in chunks)
    check_size(size)
    for group, chunk, _ in chunks:
        if chunk.physical_type == "BYTE_ARRAY":
            for part in _text_sizes(data, metadata, group, chunk):
                size += part
                check_size(size)


def _text_sizes(data: bytes, metadata: Any, group: int, chunk: Any) -> Iterator[int]:
    import pyarrow.parquet as pq

    names, encodings = [chunk.path_in_schema], " ".join(chunk.encodings)
    if "DICTIONARY" not in encodings and "DELTA_BYTE_ARRAY" not in encodings:
        yield chunk.total_uncompressed_size
        return
    if "DELTA" in encodings:
        # Arrow can't keep these encoded. No value is longer than the chunk that holds it.
        encoded, rows = None, max(BATCH_BYTES // max(chunk.total_uncompressed_size, 1), 1)
    else:
        encoded, rows = names, BATCH_ROWS
    file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=encoded)
    for batch in file.iter_batches(min(rows, BATCH_ROWS), [group], names, use_threads=False):
        yield sum(map(_text_bytes, batch.columns))


def _text_bytes(values: pa.Array) -> int:
    """Counts the bytes of text, each value as often as it occurs."""
    if isinstance(values, pa.ExtensionArray):
        return _text_bytes(values.storage)
    if isinstance(values, pa.StructArray):
        return sum(map(_text_bytes, values.flatten()))
    if isinstance(values, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _text_bytes(values.values)
    if isinstance(values, pa.DictionaryArray):
        return int(_lengths(values.dictionary)[values.indices.drop_null().to_numpy()].sum())
    if isinstance(values, pa.RunEndEncodedArray):
        return int(_lengths(values.values) @ np.diff(values.run_ends.to_numpy(), prepend=0))
    return int(_lengths(values).sum())


def _lengths(values: pa.Array) -> Any:
    """Returns the length of each value's text, which is 0 for numbers and the like."""
    if isinstance(values, pa.StringViewArray | pa.BinaryViewArray):
        # Each view is four integers, of which the first is the length.
        views = np.frombuffer(values.buffers()[1], np.int32, 4 * len(values), 16 * values.offset)
        return views[::4].astype(np.int64) * values.is_valid().to_numpy(zero_copy_only=False)
    text_types = pa.string(), pa.large_string(), pa.binary(), pa.large_binary()
    if pa.types.is_fixed_size_binary(values.type) or values.type in text_types:
        return pc.binary_length(values).fill_null(0).to_numpy().astype(np.int64)
    return np.zeros(len(values), np.int64)


def check_messages(messages: Iterable[pa.ipc.Message]) -> None:
    """Checks the headers, since Arrow unpacks a whole batch without telling its size first."""
    try:
        check_size(sum(map(_unpacked_bytes, messages)))
    except struct.error as error:
        raise InputError("Not readable as an Arrow file. Check or save it again.") from error


def messages_of_file(data: bytes) -> Iterator[pa.ipc.Message]:
    """Yields those that the footer lists. Its length and the format's six letters follow it."""
    whole = pa.py_buffer(data)
    (length,) = struct.unpack("<i", data[-10:-6])
    footer = _Flatbuffer(data[-10 - length : -10], 0).followed()
    for field in (FOOTER_DICTIONARIES, FOOTER_BATCHES):
        for offset, _, _ in footer.structs(field, BLOCK):
            yield pa.ipc.read_message(whole[offset:])


def _unpacked_bytes(message: pa.ipc.Message) -> int:
    batch = _Flatbuffer(message.metadata.to_pybytes(), 0).followed().field(MESSAGE_HEADER)
    if batch and message.type == "dictionary":
        batch = batch.field(DICTIONARY_DATA)
    if message.type == "schema" or not batch or not batch.field(BATCH_COMPRESSION):
        return 0
    # A compressed buffer starts with its full length, or with -1 where it was left as it is.
    return sum(
        max(struct.unpack_from("<q", message.body, offset)[0], length)
        for offset, length in batch.structs(BATCH_BUFFERS, BUFFER)
        if length
    )


@dataclass(frozen=True)
class _Flatbuffer:
    """A position in FlatBuffers' layout, which Arrow's headers have."""

    data: bytes
    position: int

    def followed(self) -> "_Flatbuffer":
        """Returns what the offset at this position points to."""
        return _Flatbuffer(self.data, self.position + self._number("<I", self.position))

    def field(self, place: int) -> "_Flatbuffer | None":
        """Returns a table or vector within this table, unless it was left out."""
        index = self.position - self._number("<i", self.position)
        entry = 4 + 2 * place
        offset = self._number("<H", index + entry) if entry < self._number("<H", index) else 0
        return _Flatbuffer(self.data, self.position + offset).followed() if offset else None

    def structs(self, place: int, layout: str) -> Iterable[tuple[int, ...]]:
        if not (vector := self.field(place)):
            return []
        length = self._number("<I", vector.position) * struct.calcsize(layout)
        return struct.iter_unpack(layout, self.data[vector.position + 4 :][:length])

    def _number(self, layout: str, position: int) -> int:
        return int(struct.unpack_from(layout, self.data, position)[0])
