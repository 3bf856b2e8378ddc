"""Keeps names and ids that were read as categories or numbers from reaching the generator."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from synthboard.common.errors import InputError, unknown_name
from synthboard.release.recognising import are_names, personal_kind, personal_values, words_in
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import Dataset, Table
from synthboard.tabular.loading import load
from synthboard.tabular.people.identifiers import heads_people
from synthboard.tabular.reading.cells import PROBE
from synthboard.tabular.reading.sqlite import declared_keys, is_sqlite
from synthboard.tabular.related.entities import people_of
from synthboard.tabular.schema import MODELLED_KINDS, Kind, constrained_columns

WITHHELD = "(withheld)"
# A table's name and a column's.
Place = tuple[str, str]


@dataclass
class Screened:
    # The dataset's config with those columns set aside, and all the rows as that reads them.
    config: DatasetConfig
    dataset: Dataset
    kept: set[Place]
    # The columns in which some categories became `WITHHELD`.
    withheld: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def title(dataset: Dataset, table: str, column: str) -> str:
    return f"{table}.{column}" if dataset.is_related else column


def in_full(columns: list[str]) -> str:
    """However many: a guess that is not shown can't be overruled."""
    return ", ".join(f"'{column}'" for column in columns)


def all_rows(config: DatasetConfig) -> Dataset:
    """Those that `max_rows` leaves out have real ids too."""
    return load(replace(config, max_rows=None)).dataset


def screen(config: DatasetConfig, dataset: Dataset, keep: Sequence[str]) -> Screened:
    result, aside = Screened(deepcopy(config), dataset, _kept(dataset, keep)), []
    if config.embedded:
        # These are public, and their configs say which columns are ids.
        return result
    real_names = _real_names(dataset, result.kept)
    for name, table in dataset.tables.items():
        columns = [c for c in table.schema.modelled().columns if (name, c) not in result.kept]
        kinds = _personal_kinds(table, columns)
        if name not in dataset.owned() and _lists_people(name, table):
            # A lookup is written as it is, and each of these rows is a real person.
            kinds = {column: kinds.get(column, "text") for column in columns}
        for column, kind in kinds.items():
            _check_no_role(table, column, title(dataset, name, column))
            aside.append(title(dataset, name, column))
            for own in _configs(result.config, dataset, name):
                _set_aside(own, column, kind)
        for column in (c for c in columns if c not in kinds and c in table.schema.categorical):
            if values := personal_values(table.frame[column], real_names):
                result.withheld.append(title(dataset, name, column))
                for own in _configs(result.config, dataset, name):
                    _withhold(own, column, values)
    if aside or result.withheld:
        result.dataset = all_rows(result.config)
    if result.dataset.main.schema.group_by != dataset.main.schema.group_by:
        # Setting a column aside must not change who the people are.
        result.config.group_by = dataset.main.schema.group_by or False
        result.dataset = all_rows(result.config)
    if aside:
        why = "as they seem to name or describe people"
        result.notes.append(f"Set aside, {why}: {in_full(aside)}.")
    if result.withheld:
        result.notes.append(f"Names or contacts became {WITHHELD} in {in_full(result.withheld)}.")
    if result.notes:
        result.notes[-1] += " If a column names nobody, add --keep COLUMN."
    return result


def _personal_kinds(table: Table, columns: list[str]) -> dict[str, Kind]:
    people = people_of(table)
    plain = (c for c in columns if table.kind_of(c) in ("numerical", "categorical"))
    return {c: kind for c in plain if (kind := personal_kind(table.frame[c], people))}


def _real_names(dataset: Dataset, kept: set[Place]) -> set[str]:
    """The words in the columns of names."""
    found: set[str] = set()
    for name, table in dataset.tables.items():
        for column, texts in _texts(table):
            if (name, column) not in kept and are_names(column, texts):
                found |= words_in(texts)
    return found


def _texts(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each column that may hold text, with its distinct texts."""
    for column in table.schema.of_kind("categorical", "text", "id"):
        yield column, [v for v in table.frame[column].dropna().unique() if isinstance(v, str)]


def _lists_people(name: str, table: Table) -> bool:
    """A genre has a name too, so a heading of that word alone doesn't count."""
    if heads_people(name.removesuffix("s")):
        return True
    for column, texts in _texts(table):
        heading = "" if column.casefold() == "name" else column
        if are_names(heading, texts) or any("@" in text for text in texts[:PROBE]):
            return True
    return False


def _set_aside(config: TableConfig, column: str, kind: Kind) -> None:
    """It also loses the roles that only metrics read."""
    config.columns[column] = kind
    config.orders.pop(column, None)
    config.keys = [name for name in config.keys if name != column]
    config.sensitive = [name for name in config.sensitive if name != column]
    config.key_pairs = [pair for pair in config.key_pairs if column not in pair]


def _withhold(config: TableConfig, column: str, values: list[str]) -> None:
    changes = config.replace.get(column, {})
    changes = {old: WITHHELD if new in values else new for old, new in changes.items()}
    config.replace[column] = dict.fromkeys(values, WITHHELD) | changes
    if column in config.orders:
        order = (WITHHELD if value in values else value for value in config.orders[column])
        config.orders[column] = list(dict.fromkeys(order))


def _configs(config: DatasetConfig, dataset: Dataset, name: str) -> list[TableConfig]:
    """The root table has its own settings, and those of the whole dataset."""
    if not dataset.is_related:
        return [config]
    path = Path(config.path or "").expanduser()
    takes_all = not (config.tables or config.metadata) and path.is_file() and is_sqlite(path)
    # Those that no key reaches are named too, so that the user still learns they are left out.
    for table in declared_keys(path) if takes_all else dataset.tables:
        config.tables.setdefault(table, TableConfig())
    config.root = dataset.root
    return [config.tables[name], *[config] * (name == dataset.root)]


def _check_no_role(table: Table, column: str, shown: str) -> None:
    schema = table.schema
    constrained = [name for spec in schema.constraints for name in constrained_columns(spec)]
    if column in (schema.target, *schema.public, *constrained):
        raise InputError(
            f"'{shown}' seems to hold names or ids, which a release replaces, yet it is the target "
            f"or has another role. Change that or, if it names nobody, add --keep {shown}."
        )


def _kept(dataset: Dataset, keep: Sequence[str]) -> set[Place]:
    places = {
        title(dataset, name, column): (name, column)
        for name, table in dataset.tables.items()
        for column in table.schema.columns
    }
    for shown in keep:
        if shown not in places:
            raise unknown_name("column to --keep:", shown, places)
        name, column = places[shown]
        kind = dataset.tables[name].schema.columns[column]
        if name in dataset.owned() and kind not in MODELLED_KINDS:
            raise InputError(
                f"--keep {shown}: it has kind {kind}, so no generator sees it. To keep its values, "
                "also declare it categorical under dataset.columns."
            )
    return {places[shown] for shown in keep}
