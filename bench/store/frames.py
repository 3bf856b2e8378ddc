"""The tables in a study: splits, samples and metric details."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from synthboard.common.errors import ShareableError
from synthboard.common.keys import key_of
from synthboard.metrics.score import Score
from synthboard.store.files import file_digest, read_record, replacing, write_record
from synthboard.store.folder import PARTS, Store, intact_layout, layout_path, table_file
from synthboard.store.records import Cell
from synthboard.tabular.dataset import Dataset, Relationship, Split, TypedTable
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.schema import Schema


def save_dataset(folder: Path, dataset: Dataset) -> None:
    numbered = sorted(dataset.tables, key=lambda name: name != dataset.root)
    tables = []
    for name, table in dataset.tables.items():
        path = folder / table_file(numbered.index(name))
        with replacing(path) as scratch:
            pq.write_table(pa.Table.from_pandas(table.frame, None, False, nthreads=1), scratch)
            digest = file_digest(scratch)
        tables.append(
            {
                "name": name,
                "file": path.name,
                "digest": digest,
                **table.description(),
            }
        )
    layout = {
        "tables": tables,
        "relationships": [asdict(link) for link in dataset.relationships],
        "root": dataset.root,
        "rows_key": key_of([frame_digest(table.frame) for table in dataset.tables.values()]),
    }
    write_record(layout_path(folder), layout)


def load_dataset(folder: Path) -> Dataset:
    if (layout := intact_layout(folder)) is None:
        raise ShareableError(
            "Stored rows are missing or damaged. Run the sweep again to restore them.",
            f"They belong in {folder}.",
        )
    tables = {}
    for saved in layout["tables"]:
        schema = Schema.from_dict(saved["schema"])
        frame = _read_frame(folder / saved["file"], schema)
        tables[saved["name"]] = TypedTable.from_description(frame, saved)
    links = tuple(Relationship(**link) for link in layout["relationships"])
    return Dataset(tables, links, layout["root"])


def _read_frame(path: Path, schema: Schema) -> pd.DataFrame:
    table = pq.ParquetFile(path).read(use_threads=False)
    frame = table.to_pandas(use_threads=False)
    # Parquet keeps only text as categories, and doesn't promise their order.
    for name in schema.categorical:
        values = table[name]
        if not pa.types.is_dictionary(values.type) and not pa.types.is_null(values.type):
            values = values.dictionary_encode()
        column = values.to_pandas().astype("category")
        frame[name] = column.cat.reorder_categories(column.cat.categories.sort_values())
    return frame


def warm_up() -> None:
    """pyarrow loads its bridge to pandas on first use. Starts no thread, so a fork is safe."""
    frame = pd.DataFrame({"column": pd.Categorical(["a"])})
    pa.Table.from_pandas(frame, nthreads=1).to_pandas(use_threads=False)


def save_split(store: Store, split_key: str, split: Split) -> None:
    for part in PARTS:
        folder = store.split_folder(split_key, part)
        if (dataset := getattr(split, part)) is not None and not intact_layout(folder):
            save_dataset(folder, dataset)


def load_split(store: Store, cell: Cell) -> Split:
    train, holdout, fresh = (store.split_folder(cell.split_key, part) for part in PARTS)
    return Split(
        load_dataset(train),
        load_dataset(holdout) if cell.data.holdout_rows else None,
        load_dataset(fresh) if fresh.exists() else None,
    )


def load_samples(store: Store, cell: Cell) -> Dataset:
    return load_dataset(store.samples_folder(cell.sample_key))


def save_score(store: Store, key: str, score: Score, details: pd.DataFrame | None) -> None:
    table = None if details is None else _as_lists(pd.DataFrame(details))
    write_record(store.score_path(key), {"score": asdict(score), "details": table})


def _as_lists(details: pd.DataFrame) -> dict[str, list[object]]:
    flat = details.reset_index(drop=details.index.name is None and details.index.dtype.kind == "i")
    return {str(name): [None if v is pd.NA else v for v in c.tolist()] for name, c in flat.items()}


def load_details(store: Store, cell: Cell, metric_id: str) -> pd.DataFrame | None:
    """The metric's table by column, pair or attack; None if it has none."""
    origin = cell.origins.get(metric_id)
    saved = origin and read_record(store.score_path(origin.key))
    return pd.DataFrame(saved["details"]) if saved and saved["details"] is not None else None
