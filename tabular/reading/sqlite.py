"""Reads the tables and the declared keys of SQLite files, and never writes to them."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.kinds.names import check_width, listed
from synthboard.tabular.reading import limits

MAGIC = b"SQLite format 3\0"


@dataclass(frozen=True)
class DeclaredKeys:
    rows: int
    # None also where the key has several columns.
    primary_key: str | None
    # Column → parent table.
    foreign_keys: dict[str, str]
    # The columns of keys that can't be followed: of several columns, or not to a primary key.
    unfollowed: list[str]
    # The columns of a primary key that has several.
    unique: list[str]


def is_sqlite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def read_sqlite(path: Path, table: str | None) -> pd.DataFrame:
    with _open_read_only(path) as database:
        names = _names(database, "table", "view")
        if table is None and len(names) != 1:
            raise InputError(f"Choose a table with dataset.sheet. There are: {listed(names)}.")
        if table is not None and table not in names:
            raise unknown_name("table", table, names)
        table = table or names[0]
        columns = [column[0] for column in _select(database, table).description]
        _check_size(database, table, columns)
        return pd.DataFrame(_select(database, table).fetchall(), columns=columns, dtype=object)


def declared_keys(path: Path) -> dict[str, DeclaredKeys]:
    """Returns the keys of each table that has rows."""
    with _open_read_only(path) as database:
        primary = {name: _primary_key(database, name) for name in _names(database, "table")}
        declared = {name: _table_keys(database, name, primary) for name in primary}
    return {name: keys for name, keys in declared.items() if keys.rows}


def _select(database: sqlite3.Connection, table: str, what: str = "*") -> sqlite3.Cursor:
    return database.execute(f"SELECT {what} FROM {quote_name(table)}")


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _check_size(database: sqlite3.Connection, table: str, columns: list[str]) -> None:
    """Counts rows only up to the limit, since a view may have far more than its file holds."""
    check_width(len(columns))
    row_bytes = len(columns) * limits.CELL_BYTES
    counted = f"SELECT 1 FROM {quote_name(table)} LIMIT {limits.MAX_BYTES // row_bytes + 1}"
    (rows,) = database.execute(f"SELECT count(*) FROM ({counted})").fetchone()
    limits.check_size(rows * row_bytes)
    lengths = ", ".join(
        f"total(length({name})) FILTER (WHERE typeof({name}) IN ('text', 'blob'))"
        for name in map(quote_name, columns)
    )
    limits.check_size(rows * row_bytes + sum(_select(database, table, lengths).fetchone()))


def _primary_key(database: sqlite3.Connection, table: str) -> list[str]:
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [name for (name,) in database.execute(query, [table])]


def _table_keys(
    database: sqlite3.Connection, table: str, primary: dict[str, list[str]]
) -> DeclaredKeys:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC'
    links = database.execute(query, [table]).fetchall()
    widths = Counter(link[0] for link in links)
    # SQLite ignores letter case in names.
    real_names = {name.lower(): name for name in primary}
    followed, unfollowed = {}, []
    for number, parent, column, referred in links:
        key = primary.get(real_names.get(parent.lower(), ""), [])
        if widths[number] == 1 == len(key) and (referred or key[0]).lower() == key[0].lower():
            followed[column] = real_names[parent.lower()]
        else:
            unfollowed.append(column)
    rows, own = _select(database, table, "count(*)").fetchone()[0], primary[table]
    single, composite = (own[0], []) if len(own) == 1 else (None, own)
    return DeclaredKeys(rows, single, followed, unfollowed, composite)


def _names(database: sqlite3.Connection, *types: str) -> list[str]:
    rows = database.execute("SELECT name, type FROM sqlite_master ORDER BY name")
    return [name for name, kind in rows if kind in types and not name.startswith("sqlite_")]


@contextmanager
def _open_read_only(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"Not readable as a SQLite file: {error}.") from error
