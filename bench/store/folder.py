"""Where each file of a study lives. Paths are relative to the study, so it can be moved."""

import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.machine import this_machine
from synthboard.store.files import file_digest, read_record, write_record, write_text
from synthboard.store.imported_cells import ImportedCells, read_imported, write_imported
from synthboard.store.migration import current_cell, current_generation, current_label
from synthboard.store.records import Cell, Generation, as_record
from synthboard.weighting.scheme import Weighting

FORMAT = 3
FORMAT_FILE = "study.json"
IMPORTED_FILE = "records.jsonl"
PARTS = ("train", "holdout", "fresh")
PUBLISHED_FILES = (
    *("leaderboard.*", "cells.csv", "scores.csv", "audit.csv"),
    *("methods.md", "report.html", "figures"),
)


@dataclass(frozen=True)
class Store:
    """The folder of one study."""

    root: Path

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        if not (Path(folder) / FORMAT_FILE).exists():
            raise InputError(f"{folder} is not a study: it has no {FORMAT_FILE}.")
        return cls.at(folder)

    @classmethod
    def at(cls, folder: Path | str) -> Self:
        """Returns the store of a study that may not exist yet, unless writing there would destroy
        other files.
        """
        store = cls(Path(folder).resolve())
        if store.root.is_file():
            raise InputError(f"{folder} is a file. Name a folder for the study.")
        if (found := store._format()) is None:
            if taken := store._existing(*PUBLISHED_FILES, FORMAT_FILE, IMPORTED_FILE, "private/*"):
                raise InputError(
                    f"{folder} is not a study, and its {taken} would be overwritten. "
                    "Choose another folder with --out."
                )
        elif found > FORMAT:
            raise InputError(
                f"{folder} has study format {found}, and this synthboard reads up to "
                f"{FORMAT}. Upgrade synthboard to open it."
            )
        # Tables made anew, without those cells, would replace the ones that were shared.
        elif store._existing(*PUBLISHED_FILES) and not store._has_its_cells():
            raise InputError(
                f"{folder} has only a study's tables, without its private/ folder. Read those "
                "files as they are, or repeat the command in its methods.md with another --out."
            )
        return store

    def create(self) -> None:
        """Makes the folder and its `private/`. It must come before any other write."""
        self.root.mkdir(parents=True, exist_ok=True)
        if (found := self._format()) is None:
            # A folder that has files in private/ and no study.json would be refused from then on.
            self.write_format()
        self._create_private()
        status = self.private.stat()
        # Format 1 left it open to the group without being asked.
        was_left_open = status.st_mode & 0o007 or found in (None, 1)
        if status.st_uid == os.getuid() and was_left_open:
            self.private.chmod(status.st_mode & ~0o077)
        self.write_format()
        if read_record(self._identity_path) is None:
            write_record(self._identity_path, self.identity() or uuid.uuid4().hex)

    def identity(self) -> str:
        """An id that stays the same wherever the study is moved. A share has that of its study.

        Formats 1 and 2 stored none, so theirs is a key for their records, which the first write
        keeps.
        """
        if known := self.imported().shared_from or read_record(self._identity_path):
            return str(known)
        records = [self.root / IMPORTED_FILE, *map(self.cell_path, self.cell_ids())]
        digests = list(filter(None, map(file_digest, records)))
        return key_of(digests) if digests else ""

    @property
    def _identity_path(self) -> Path:
        return self.private / "identity.jsonl"

    def write_format(self) -> None:
        write_text(self.root / FORMAT_FILE, json.dumps({"format": FORMAT}) + "\n")

    def own_files(self) -> list[Path]:
        patterns = (FORMAT_FILE, IMPORTED_FILE, *PUBLISHED_FILES, "private/**/*")
        return [path for pattern in patterns for path in self.root.glob(pattern) if path.is_file()]

    def note_output(self, digest: str) -> None:
        """Remembers that this study wrote those bytes outside itself, so it may replace them.

        A study that can only be read remembers nothing, and replacing them then takes --force.
        """
        with suppress(OSError):
            self._create_private()
            write_text(self.private / "outputs" / digest, "")

    def has_written(self, path: Path) -> bool:
        """Whether the file is, byte for byte, one that `note_output` was told of."""
        digest = file_digest(path)
        return digest is not None and any(self.private.glob(f"outputs/{digest}"))

    def _create_private(self) -> None:
        self.private.mkdir(mode=0o700, exist_ok=True)
        write_text(self.private / ".gitignore", "*\n")

    def _has_its_cells(self) -> bool:
        if self.private.is_dir() and any(self.private.iterdir()):
            return True
        listing = self.root / "cells.csv"
        had_rows = listing.exists() and b",private/samples/" in listing.read_bytes()
        return (self.root / IMPORTED_FILE).exists() and not had_rows

    def _existing(self, *patterns: str) -> str:
        found = (path for pattern in patterns for path in self.root.glob(pattern))
        return next((str(path.relative_to(self.root)) for path in found), "")

    def _format(self) -> int | None:
        """The study's format number, or None if the folder is no study."""
        with suppress(FileNotFoundError, ValueError):
            match json.loads((self.root / FORMAT_FILE).read_bytes()):
                case {"format": int(number), **rest} if not rest or self._has_records():
                    return number
        # A damaged study.json is rewritten by the next run; every record has its own checksum.
        return FORMAT if self._has_records() else None

    def _has_records(self) -> bool:
        return any(map(read_record, self.private.glob("splits/*/train/tables.jsonl")))

    @property
    def private(self) -> Path:
        return self.root / "private"

    def split_folder(self, split_key: str, part: str) -> Path:
        return self.private / "splits" / split_key / part

    def samples_folder(self, sample_key: str) -> Path:
        return self.private / "samples" / sample_key

    def samples_file(self, cell: Cell) -> str:
        """The Parquet file of the cell's root table, relative to the study; "" if it has none."""
        if cell.generation is None or not cell.has_rows:
            return ""
        path = self.samples_folder(cell.sample_key) / table_file(0)
        return path.relative_to(self.root).as_posix()

    def score_path(self, score_key: str) -> Path:
        return self.private / "scores" / f"{score_key}.jsonl"

    def log_path(self, cell: Cell) -> Path:
        return self.private / "logs" / f"{cell.id}.log"

    def lock(self, key: str) -> FileLock:
        """A file lock, which the system releases if its holder dies."""
        return FileLock(self.private / "locks" / key)

    def cell_path(self, cell_id: str) -> Path:
        return self.private / "cells" / f"{cell_id}.jsonl"

    def cell_ids(self) -> list[str]:
        return sorted(path.stem for path in (self.private / "cells").glob("[!.]*.jsonl"))

    def cells(self) -> list[Cell]:
        """Every readable cell that has rows, current or outdated."""
        return [cell for cell in map(self.cell, self.cell_ids()) if cell is not None]

    def cell(self, cell_id: str) -> Cell | None:
        saved = read_record(self.cell_path(cell_id))
        return None if saved is None else Cell.from_dict(current_cell(saved))

    def save_cell(self, cell: Cell) -> None:
        write_record(self.cell_path(cell.id), as_record(cell))

    def imported(self) -> ImportedCells:
        return read_imported(self.root / IMPORTED_FILE)

    def save_imported(self, imported: ImportedCells) -> None:
        if imported.cells:
            write_imported(self.root / IMPORTED_FILE, imported)
        else:
            (self.root / IMPORTED_FILE).unlink(missing_ok=True)

    def naming(self) -> dict[str, Any]:
        """The display names and their order."""
        saved: dict[str, Any] | None = read_record(self.private / "names.jsonl")
        return self.imported().naming if saved is None else saved

    def save_naming(self, naming: dict[str, Any]) -> None:
        write_record(self.private / "names.jsonl", naming)

    def queued_path(self, cell_id: str) -> Path:
        return self.private / "asked" / f"{cell_id}.jsonl"

    def save_queued(self, cell: Cell) -> None:
        """Notes a cell that a run has yet to record, so that an interrupted sweep can be told."""
        write_record(self.queued_path(cell.id), as_record(cell))

    def unfinished(self) -> list[Cell]:
        """The cells that a run queued and has not recorded."""
        saved = filter(None, map(read_record, (self.private / "asked").glob("[!.]*.jsonl")))
        asked = [Cell.from_dict(current_cell(record)) for record in saved]
        asked = [cell for cell in asked if not self.has_record(cell)]
        return sorted(asked, key=lambda cell: (cell.dataset, cell.generator, cell.seed))

    def has_record(self, cell: Cell) -> bool:
        """Whether the cell has been recorded, or a later run has recorded another in its place."""
        if (recorded := self.cell(cell.id)) is None:
            return False
        return recorded.inputs == cell.inputs or recorded.requested > cell.requested

    def weighting(self) -> Weighting | None:
        """The weighting that the study was last scored for."""
        if saved := read_record(self.private / "weighting.jsonl"):
            return Weighting.from_config(current_label(saved["label"]), saved["config"])
        last = max(self.cells(), key=lambda cell: cell.requested, default=None)
        if last is None or last.config.weighting_name is None:
            return self.imported().weighting
        return Weighting.from_config(last.config.weighting_name, last.config.weighting)

    def save_weighting(self, weighting: Weighting) -> None:
        record = {"label": as_record(weighting.name), "config": weighting.config}
        write_record(self.private / "weighting.jsonl", record)

    def generation(self, sample_key: str) -> Generation | None:
        """How these samples were made, or None if they are missing or damaged."""
        folder = self.samples_folder(sample_key)
        saved = read_record(folder / "generation.jsonl")
        return (
            Generation.from_dict(current_generation(saved))
            if saved and intact_layout(folder)
            else None
        )

    def save_generation(self, sample_key: str, generation: Generation) -> None:
        if generation.fit_seconds is not None and not generation.imported:
            generation = replace(generation, machine=this_machine())
        write_record(self.samples_folder(sample_key) / "generation.jsonl", as_record(generation))

    def has_intact_split(self, cell: Cell) -> bool:
        train, holdout, fresh = (self.split_folder(cell.split_key, part) for part in PARTS)
        has_fresh = fresh.exists() or cell.config.split.get("fresh")
        parts = {train: True, holdout: cell.data.holdout_rows, fresh: has_fresh}
        return all(intact_layout(folder) for folder, is_needed in parts.items() if is_needed)

    def cached(self, key: str, compute: Callable[[], Any], forced_run: float | None = None) -> Any:
        """Returns a result that several cells share, such as a model of the real rows.

        It is computed if the study lacks it, and once more in each forced run.
        """
        path = self.private / "cache" / f"{key}.jsonl"
        saved = read_record(path)
        if saved is None or (forced_run and saved.get("forced_run") != forced_run):
            write_record(path, {"result": compute(), "forced_run": forced_run})
            # Read back, so that a first use and a later one get the very same types.
            saved = read_record(path)
        return saved["result"]


def study_owning(path: Path) -> Path | None:
    """The folder of the study that keeps a file of its own at that path, or may come to."""
    for root in (folder for folder in path.parents if (folder / FORMAT_FILE).exists()):
        first, *below = path.relative_to(root).parts
        is_named_like_own = any(
            fnmatch(first, name) for name in (FORMAT_FILE, IMPORTED_FILE, *PUBLISHED_FILES)
        )
        if first == "private" or (is_named_like_own and not below):
            return root
    return None


def table_file(number: int) -> str:
    """Tables are numbered from the root table's 0, since their names are no safe file names."""
    return f"{number}.parquet"


def layout_path(folder: Path) -> Path:
    return folder / "tables.jsonl"


def intact_layout(folder: Path) -> dict[str, Any] | None:
    """The description of a stored dataset, or None if any of its files is missing or damaged."""
    layout: dict[str, Any] | None = read_record(layout_path(folder))
    if layout and all(file_digest(folder / t["file"]) == t["digest"] for t in layout["tables"]):
        return layout
    return None
