"""Small files that hold far more than they seem to, written without ever holding it."""

import bz2
import gzip
import io
import lzma
import sqlite3
import struct
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

TEXT = "lorem ipsum " * 2500
ODS_NAMES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def ods(**sheets):
    """An OpenDocument spreadsheet, from the XML of each sheet's rows."""
    tables = "".join(f'<table:table table:name="{n}">{x}</table:table>' for n, x in sheets.items())
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    content = f"<office:document-content {ODS_NAMES}>{body}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return _archive(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def ods_row(*cells, times=1):
    repeats = f' table:number-rows-repeated="{times}"' if times > 1 else ""
    return f"<table:table-row{repeats}>{''.join(cells)}</table:table-row>"


def ods_cell(value=None, **counts):
    """`counts` are such as `rows_spanned=2`."""
    start = "<table:table-cell" + "".join(
        f' table:number-{name.replace("_", "-")}="{count}"' for name, count in counts.items()
    )
    if value is None:
        return f"{start}/>"
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"{start} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def xlsx(rows, merged=(), **cells):
    """A workbook of these rows, with further values by their cell's name."""
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for name, value in cells.items():
        book.active[name] = value
    for span in merged:
        book.active.merge_cells(span)
    book.save(buffer)
    return buffer.getvalue()


def xlsb(rows, texts=()):
    """A binary workbook of {row: {column: value}}. A whole number stands for one of the texts."""

    def record(kind, body=b""):
        return short(kind) + short(len(body)) + body

    def short(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + short(number >> 7)

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(column, value):
        start = struct.pack("<II", column, 0)
        if isinstance(value, str):
            return record(6, start + text(value))
        kind, layout = (7, "<I") if isinstance(value, int) else (5, "<d")
        return record(kind, start + struct.pack(layout, value))

    cells = b"".join(
        record(0, struct.pack("<I13x", number)) + b"".join(cell(*item) for item in row.items())
        for number, row in rows.items()
    )
    ends = record(146) + record(130)
    sheet = record(156, bytes(8) + text("rId1") + text("Data"))
    link = '<Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
    return _archive(
        {
            "xl/workbook.bin": sheet + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": record(148, bytes(16)) + record(145) + cells + ends,
            "xl/sharedStrings.bin": record(159, struct.pack("<II", len(texts), len(texts)))
            + b"".join(record(19, b"\0" + text(value)) for value in texts),
        }
    )


def edited(workbook, part, edit):
    with zipfile.ZipFile(io.BytesIO(workbook)) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    return _archive(parts | {part: edit(parts.get(part, b""))})


def _archive(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        for name, contents in parts.items():
            new.writestr(name, contents)
    return buffer.getvalue()


def _packed(compress):
    """Compressed streams may follow one another in a file."""

    def write(path, size):
        block = min(size, 2**25)
        path.write_bytes(compress(b"1,yes\n" * (block // 6)) * (size // block))

    return write


def _zipped(part, workbook=b""):
    def write(path, size):
        path.write_bytes(workbook)
        with (
            zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(part, "w", force_zip64=True) as file,
        ):
            for _ in range(size // len(TEXT)):
                file.write(TEXT.encode())

    return write


def _repeated(rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [TEXT])


def _views(rows):
    _, view, text = pa.array([TEXT], pa.string_view()).buffers()
    views = pa.py_buffer(view.to_pybytes()[:16] * rows)
    return pa.Array.from_buffers(pa.string_view(), rows, [None, views, text])


def _parquet(column, **options):
    def write(path, size):
        table = pa.table({"note": column(size // len(TEXT))})
        pq.write_table(table, path, compression="zstd", store_schema=False, **options)

    return write


def _in_chunks(rows):
    return pa.chunked_array([pa.array([TEXT] * 10)] * (rows // 10))


def _parquet_of_zeros(path, size):
    zeros = pa.chunked_array([np.zeros(size // 8 // 1000, np.int8)] * 10)
    pq.write_table(pa.table({f"c{i}": zeros for i in range(100)}), path)


def _arrow(column, new=pa.ipc.new_file):
    def write(path, size):
        table = pa.table({"note": column(size // len(TEXT))})
        with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
            file.write_table(table)

    return write


def _shared_strings(path, size):
    rows = range(1, size // len(TEXT))
    cells = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in rows)
    sheet = f"<worksheet><sheetData>{cells}</sheetData></worksheet>".encode()
    book = edited(xlsx([]), "xl/worksheets/sheet1.xml", lambda _: sheet)
    texts = f"<sst><si><t>{TEXT}</t></si></sst>".encode()
    path.write_bytes(edited(book, "xl/sharedStrings.xml", lambda _: texts))


def _binary_shared_strings(path, size):
    path.write_bytes(xlsb({row: {0: 0} for row in range(size // len(TEXT))}, [TEXT]))


def _merged_text(path, size):
    rows = size // len(TEXT)
    first = ods_row(ods_cell(TEXT, rows_spanned=rows), ods_cell(1))
    rest = ods_row(ods_cell(), ods_cell(2), times=rows - 1)
    path.write_bytes(ods(Data=ods_row(ods_cell("note"), ods_cell("n")) + first + rest))


def _repeated_cells(path, size):
    path.write_bytes(ods(Data=ods_row(ods_cell(1, columns_repeated=1000), times=size // 8000)))


def _labels(path, size):
    notes = pd.Categorical.from_codes(np.zeros(size // len(TEXT), int), [TEXT])
    pd.DataFrame({"note": notes}).to_stata(path, write_index=False)


def _view(cells, row_bytes):
    def write(path, size):
        with closing(sqlite3.connect(path)) as database:
            counting = f"SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT {size // row_bytes}"
            database.execute(f"CREATE VIEW v AS WITH c(n) AS ({counting}) SELECT {cells} FROM c")

    return write


def _mostly_empty(head, empty_row):
    return lambda path, size: path.write_text(head + empty_row * (size // 8 // 2000))


NAMES = [f"c{i}" for i in range(2000)]
# File name → what writes it, given its path and how many bytes it is to hold.
OVERSIZED = {
    "rows.csv.gz": _packed(gzip.compress),
    "rows.csv.bz2": _packed(bz2.compress),
    "rows.csv.xz": _packed(lambda data: lzma.compress(data, preset=0)),
    "rows.csv.zst": _packed(lambda data: pa.compress(data, "zstd", asbytes=True)),
    "rows.zip": _zipped("rows.csv"),
    "empty_lines.csv": _mostly_empty(",".join(NAMES) + "\n" + "1," * 1999 + "1\n", "\n"),
    "empty_rows.jsonl": _mostly_empty(pd.Series(1, NAMES).to_json() + "\n", "{}\n"),
    "sparse.arff": _mostly_empty(
        "@relation t\n" + "".join(f"@attribute {name} real\n" for name in NAMES) + "@data\n", "{}\n"
    ),
    "dictionary.parquet": _parquet(_repeated),
    "lists.parquet": _parquet(lambda n: pa.ListArray.from_arrays(range(n + 1), _repeated(n))),
    "plain.parquet": _parquet(_in_chunks, use_dictionary=False),
    "prefixes.parquet": _parquet(
        _in_chunks, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "zeros.parquet": _parquet_of_zeros,
    "compressed.feather": _arrow(_in_chunks),
    "compressed.arrows": _arrow(_in_chunks, pa.ipc.new_stream),
    "dictionary.feather": _arrow(_repeated),
    "views.feather": _arrow(_views),
    "runs.feather": _arrow(lambda n: pa.RunEndEncodedArray.from_arrays([n], [TEXT])),
    "markup.xlsx": _zipped("xl/worksheets/sheet2.xml", xlsx([["a"], [1]])),
    "shared_strings.xlsx": _shared_strings,
    "shared_strings.xlsb": _binary_shared_strings,
    "merged.ods": _merged_text,
    "repeated.ods": _repeated_cells,
    "labels.dta": _labels,
    "rows.sqlite": _view(", ".join(["n"] * 100), 800),
    "blobs.sqlite": _view(f"zeroblob({len(TEXT)} + n)", len(TEXT)),
}
