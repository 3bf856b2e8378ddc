"""Loads linked tables from files, from a SQLite file or from a package."""

from dataclasses import fields, replace
from pathlib import Path

from synthboard.common.errors import InputError, unknown_name
from synthboard.tabular.config import DatasetConfig, TableConfig
from synthboard.tabular.dataset import Dataset, Relationship
from synthboard.tabular.kinds.configured import configured_table
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.people.personal_text import without_personal_text
from synthboard.tabular.reading.embedded import embedded_frame
from synthboard.tabular.reading.files import errors_in, read_file
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.sqlite import declared_keys, is_sqlite
from synthboard.tabular.related.links import check_acyclic, link_tables, reachable

# Set for the whole dataset, these hold for every table. Other settings are the root table's.
SHARED_SETTINGS = ("encoding", "separator", "decimal", "day_first", "missing")
# Fewer rows than this make a lookup, not a table of entities.
MIN_ENTITIES = 25


def load_related(config: DatasetConfig) -> tuple[Dataset, list[str]]:
    configs, notes = _with_declared_keys(config)
    links = _links(configs)
    raws = {name: read_table(name, configs[name], config) for name in configs}
    check_acyclic(links, {name: raw.frame for name, raw in raws.items()})
    root = config.root or _likely_root(raws, links, config.target)
    if root not in configs:
        raise unknown_name("dataset.root", root, configs)
    if config.root is None and len(configs) > 1:
        notes.append(f"The split is by the rows of '{root}'. For another table, set dataset.root.")
    owned = reachable({root}, [(link.parent, link.child) for link in links])
    used = reachable(owned, [(link.child, link.parent) for link in links])
    if unused := [name for name in configs if name not in used]:
        notes.append(f"Left out, as no key leads to them from '{root}' or below: {listed(unused)}.")
    tables = {}
    for name in (name for name in configs if name in used):
        own = configs[name] = inherit_settings(configs[name], config, name == root)
        with errors_in(f"{own.path or config.path or config.embedded}, table '{name}'"):
            tables[name], inferred = configured_table(raws[name], own)
        notes += [f"{name}: {note}" for note in inferred]
    if len(tables) == 1:
        if unique := tables[root].schema.unique:
            notes.append(f"Samples of one table are flat rows, and may repeat {listed(unique)}.")
        return Dataset.of(replace(tables[root], primary_key=None)), notes
    kept = [link for link in links if link.child in used]
    dataset, dropped = link_tables(tables, kept, root, config.drop_orphans)
    dataset, personal = without_personal_text(dataset, configs)
    for name in dataset.owned():
        schema = dataset.tables[name].schema
        if not {*schema.unique} <= {*schema.modelled().columns, *dataset.key_columns(name)}:
            key = listed(schema.unique)
            notes.append(f"{name}: Its key of {key} has a column that is not modelled.")
    return dataset, notes + dropped + personal


def _with_declared_keys(config: DatasetConfig) -> tuple[dict[str, TableConfig], list[str]]:
    """Returns the tables' configs, with a SQLite file's own keys where they set none."""
    if config.path is None or not is_sqlite(path := Path(config.path).expanduser()):
        return dict(config.tables), []
    with errors_in(path):
        declared = declared_keys(path)
        if not declared:
            raise InputError("It has no table with rows.")
    configs = dict(config.tables) or {name: TableConfig() for name in declared}
    notes = []
    # Largest first, so that a cycle is cut at its smallest table.
    sizes = {name: keys.rows for name, keys in declared.items()}
    for name, own in sorted(configs.items(), key=lambda item: -sizes.get(item[0], 0)):
        if own.path is not None or (keys := declared.get(own.sheet or name)) is None:
            continue
        own = replace(
            own, primary_key=own.primary_key or keys.primary_key, unique=own.unique or keys.unique
        )
        if own.foreign_keys is None:
            below = reachable({name}, [(link.parent, link.child) for link in _named_links(configs)])
            followed = {c: p for c, p in keys.foreign_keys.items() if p in configs.keys() - below}
            unfollowed = [c for c in (*keys.foreign_keys, *keys.unfollowed) if c not in followed]
            if unfollowed := [column for column in unfollowed if column not in own.columns]:
                notes.append(
                    f"{name}: Set aside {listed(unfollowed)}. A key is followed only if it is one "
                    "column, holds the primary key of one of these tables, and closes no cycle."
                )
            own = replace(
                own, foreign_keys=followed, columns=dict.fromkeys(unfollowed, "id") | own.columns
            )
        configs[name] = own
    return configs, notes


def _named_links(configs: dict[str, TableConfig]) -> list[Relationship]:
    return [
        Relationship(parent, child, column)
        for child, own in configs.items()
        for column, parent in (own.foreign_keys or {}).items()
    ]


def _links(configs: dict[str, TableConfig]) -> list[Relationship]:
    links = _named_links(configs)
    for link in links:
        key = f"{link.child}.{link.foreign_key}"
        if link.parent not in configs:
            raise unknown_name(f"table for the foreign key {key}:", link.parent, configs)
        if configs[link.parent].primary_key is None:
            raise InputError(
                f"{key} refers to '{link.parent}', which has no primary key. "
                f"Set dataset.tables.{link.parent}.primary_key."
            )
    if len(configs) > 1 and not links:
        raise InputError(
            f"No keys link the tables {listed(configs)}. Set `primary_key` and `foreign_keys` "
            "under dataset.tables or, for one table of a SQLite file, dataset.sheet."
        )
    return links


def read_table(name: str, own: TableConfig, config: DatasetConfig) -> RawTable:
    own = inherit_settings(own, config, is_root=False)
    if own.path is not None:
        return read_file(Path(own.path).expanduser(), own)
    if config.embedded is not None:
        return RawTable(embedded_frame(config.embedded, name))
    if config.path is None:
        raise InputError(f"Table '{name}' has no file. Set dataset.tables.{name}.path.")
    if (path := Path(config.path).expanduser()).is_dir():
        return read_file(file_in_folder(path, name), own)
    return read_file(path, replace(own, sheet=own.sheet or name))


def file_in_folder(folder: Path, table: str) -> Path:
    named = sorted(file for file in folder.iterdir() if file.name.startswith(f"{table}."))
    return named[0] if len(named) == 1 else folder / f"{table}.csv"


def inherit_settings(own: TableConfig, config: DatasetConfig, is_root: bool) -> TableConfig:
    changes = {}
    for name in (field.name for field in fields(TableConfig) if field.name != "path"):
        own_value, inherited = getattr(own, name), getattr(config, name)
        if name in SHARED_SETTINGS:
            changes[name] = inherited if own_value in (None, []) else own_value
        elif is_root and inherited not in (None, [], {}):
            changes[name] = own_value | inherited if isinstance(own_value, dict) else inherited
    return replace(own, **changes)


def _likely_root(raws: dict[str, RawTable], links: list[Relationship], target: str | None) -> str:
    """Picks the table with the target, or the widest with children and only lookups above it."""
    large = {name for name, raw in raws.items() if len(raw.frame) >= MIN_ENTITIES}

    def sort_key(name: str) -> tuple[int, ...]:
        columns = raws[name].frame.columns
        is_parent = any(link.parent == name for link in links)
        is_top = not any(link.child == name and link.parent in large for link in links)
        return target in columns, name in large, is_top, is_parent, len(columns)

    return max(raws, key=sort_key)
