"""The checkpoints of a cell's unfinished fits: for each, a folder with a file and its record."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from synthboard.store.files import read_record
from synthboard.store.folder import Store

CHECKPOINT_INDEX = "checkpoint.jsonl"


@dataclass(frozen=True)
class Checkpoints:
    store: Store
    sample_key: str

    @property
    def folder(self) -> Path:
        return self.store.private / "checkpoints" / self.sample_key

    @property
    def seconds(self) -> float:
        """How long the work in them took."""
        records = filter(None, map(read_record, self.folder.rglob(CHECKPOINT_INDEX)))
        return float(sum(record["seconds"] for record in records))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
