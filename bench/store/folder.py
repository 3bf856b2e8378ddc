"""Where each file of a study lives. Paths are relative to the study, so it can be moved."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from synthboard.common.errors import InputError
from synthboard.store.files import file_digest, read_record, write_record, write_text
from synthboard.store.records import Cell, Generation

FORMAT = 1
MARKER = "study.json"
PARTS = ("train", "holdout", "fresh")
OWN_NAMES = ("leaderboard.*", "cells.csv", "scores.csv", "methods.md", "report.html", "figures")


@dataclass(frozen=True)
class Store:
    root: Path

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        if not (Path(folder) / MARKER).exists():
            raise InputError(f"{folder} is not a study: it has no {MARKER}.")
        store = cls.at(folder)
        # Tables made anew from no cells would replace the ones that were shared.
        if not store.private.exists():
            raise InputError(
                f"{folder} has only a study's tables, without its private/ folder. Read those "
                "files as they are, or repeat the command in its methods.md."
            )
        return store

    @classmethod
    def at(cls, folder: Path | str) -> Self:
        """A study that may not exist yet. Writes nothing."""
        store = cls(Path(folder).resolve())
        if store.root.is_file():
            raise InputError(f"{folder} is a file. Name a folder for the study.")
        if (store.root / MARKER).exists():
            if (found := store._format()) > FORMAT:
                raise InputError(
                    f"{folder} has study format {found}, and this synthboard reads up to "
                    f"{FORMAT}. Upgrade synthboard to open it."
                )
        elif taken := [path.name for name in OWN_NAMES for path in store.root.glob(name)]:
            raise InputError(
                f"{folder} is not a study, and its {taken[0]} would be overwritten. "
                "Choose another folder with --out."
            )
        return store

    def create(self) -> None:
        write_text(self.root / MARKER, json.dumps({"format": FORMAT}) + "\n")
        write_text(self.private / ".gitignore", "*\n")

    def _format(self) -> int:
        try:
            return int(json.loads((self.root / MARKER).read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            # A damaged marker is rewritten by the next run; every record has its own checksum.
            return FORMAT

    @property
    def private(self) -> Path:
        return self.root / "private"

    def split_folder(self, split_key: str, part: str) -> Path:
        return self.private / "splits" / split_key / part

    def samples_folder(self, sample_key: str) -> Path:
        return self.private / "samples" / sample_key

    def samples_file(self, cell: Cell) -> str:
        """The Parquet file of the cell's root table, relative to the study; "" if it has none."""
        if cell.generation is None:
            return ""
        path = self.samples_folder(cell.sample_key) / table_file(0)
        return path.relative_to(self.root).as_posix()

    def score_path(self, score_key: str) -> Path:
        return self.private / "scores" / f"{score_key}.jsonl"

    def log_path(self, cell: Cell) -> Path:
        return self.private / "logs" / f"{cell.id}.log"

    def lock(self, key: str) -> FileLock:
        """Released by the system if its holder dies."""
        return FileLock(self.private / "locks" / key)

    def cells(self) -> list[Cell]:
        """Every readable cell, current or outdated."""
        saved = map(read_record, sorted((self.private / "cells").glob("[!.]*.jsonl")))
        return [Cell.from_dict(cell) for cell in saved if cell is not None]

    def cell(self, cell_id: str) -> Cell | None:
        saved = read_record(self.private / "cells" / f"{cell_id}.jsonl")
        return None if saved is None else Cell.from_dict(saved)

    def save_cell(self, cell: Cell) -> None:
        write_record(self.private / "cells" / f"{cell.id}.jsonl", asdict(cell))

    def generation(self, sample_key: str) -> Generation | None:
        """None unless the samples are there and whole."""
        folder = self.samples_folder(sample_key)
        saved = read_record(folder / "generation.jsonl")
        return Generation(**saved) if saved and whole_layout(folder) else None

    def save_generation(self, sample_key: str, generation: Generation) -> None:
        write_record(self.samples_folder(sample_key) / "generation.jsonl", asdict(generation))

    def cached(self, key: str, compute: Callable[[], Any]) -> Any:
        """The metrics' cache of results that depend on real rows alone."""
        path = self.private / "cache" / f"{key}.jsonl"
        if (saved := read_record(path)) is None:
            write_record(path, {"result": compute()})
            # Read back, so that a first use and a later one get the very same types.
            saved = read_record(path)
        return saved["result"]


def table_file(number: int) -> str:
    """The root table is number 0. Tables' own names are users' text, and no safe file names."""
    return f"{number}.parquet"


def layout_path(folder: Path) -> Path:
    return folder / "tables.jsonl"


def whole_layout(folder: Path) -> dict[str, Any] | None:
    """The description of a stored dataset, or None if any of its files is missing or damaged."""
    layout: dict[str, Any] | None = read_record(layout_path(folder))
    if layout and all(file_digest(folder / t["file"]) == t["digest"] for t in layout["tables"]):
        return layout
    return None
