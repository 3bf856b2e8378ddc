"""A note of an edit that has begun, kept until the study's tables show it."""

from dataclasses import dataclass, replace
from pathlib import Path

from synthboard.store.files import read_record, write_record
from synthboard.store.folder import Store
from synthboard.store.records import Cell, CellConfig, as_record


@dataclass(frozen=True)
class PendingEdit:
    """Lets a drop or a rename that was cut short be finished by repeating its command.

    By then, no cell may be left with the label that the command names.
    """

    store: Store
    # A key for the command and its arguments.
    key: str

    def cells(self) -> list[Cell]:
        """The cells that it began on, as they were, without their scores and configs."""
        return list(map(Cell.from_dict, read_record(self._path) or []))

    def begin(self, cells: list[Cell]) -> None:
        brief = (
            replace(c, scores={}, origins={}, config=CellConfig(), generation=None) for c in cells
        )
        write_record(self._path, as_record([*self.cells(), *brief]))

    def end(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return self.store.private / "edits" / f"{self.key}.jsonl"
