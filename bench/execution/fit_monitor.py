"""Reports a fit's progress to the sweep, and stores its checkpoints."""

import os
import shutil
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from synthboard.common.keys import key_of
from synthboard.execution.job_folder import FitProgress
from synthboard.generators.fit_progress import FitMonitor, SaveCheckpoint
from synthboard.store.checkpoints import CHECKPOINT_INDEX
from synthboard.store.files import file_digest, read_record, write_record

REPORT_SECONDS = 2.0
CHECKPOINT_SECONDS = 60.0
# Where saving is slow it is done less often, to take no more than this share of the time.
CHECKPOINT_SHARE = 0.02


@dataclass
class CellFitState:
    """What is shared by the fits of one cell, such as its tuning trials and its final fit."""

    report: Callable[[FitProgress], None]
    resumed_seconds: float = 0.0
    failed_to_save: bool = False


class StoredFitMonitor(FitMonitor):
    def __init__(self, folder: Path, cell: CellFitState) -> None:
        self._folder, self._cell_state = folder, cell
        self._start = self._last_report = time.monotonic()
        self._next_checkpoint = self._start + CHECKPOINT_SECONDS
        self._earlier_seconds = 0.0
        # The time and share done at the first report. The pace since then excludes setting up.
        self._first_report: tuple[float, float] | None = None

    @property
    def checkpoint(self) -> Path | None:
        saved = read_record(self._folder / CHECKPOINT_INDEX)
        if not saved or file_digest(self._folder / saved["file"]) != saved["digest"]:
            return None
        if not self._earlier_seconds:
            self._earlier_seconds = saved["seconds"]
            self._cell_state.resumed_seconds += self._earlier_seconds
            print(f"Resuming from a checkpoint made {self._earlier_seconds:.0f} s into the fit.")
        return Path(self._folder / saved["file"])

    @property
    def resumed_seconds(self) -> float:
        return self._cell_state.resumed_seconds

    def progress(self, done: float, total: float, save: SaveCheckpoint | None = None) -> None:
        now, share = time.monotonic(), min(float(done / total), 1.0) if total > 0 else 1.0
        if self._first_report is None or share < self._first_report[1]:
            self._first_report, self._last_report = (now, share), now
        seconds, gained = now - self._first_report[0], share - self._first_report[1]
        if now - self._last_report >= REPORT_SECONDS and gained > 0:
            self._last_report = now
            # No fit should fail for want of a display.
            with suppress(OSError):
                self._cell_state.report(FitProgress(share, (1 - share) * seconds / gained, seconds))
        if save and now >= self._next_checkpoint and share < 1:
            self._save(save)
            end = time.monotonic()
            self._next_checkpoint = end + max(CHECKPOINT_SECONDS, (end - now) / CHECKPOINT_SHARE)

    def part(self, *identity: object) -> FitMonitor:
        return StoredFitMonitor(self._folder / key_of(*identity), self._cell_state)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _save(self, save: SaveCheckpoint) -> None:
        """Saves a checkpoint, and only then removes the last. A full disk doesn't end the fit."""
        path = self._folder / f"{uuid.uuid4().hex}.state"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            save(path)
            with path.open("rb") as file:
                os.fsync(file.fileno())
            seconds = self._earlier_seconds + time.monotonic() - self._start
            record = {"file": path.name, "digest": file_digest(path), "seconds": seconds}
            write_record(self._folder / CHECKPOINT_INDEX, record)
        except Exception:
            traceback.print_exc()
            self._cell_state.failed_to_save = True
            outdated = set(self._folder.glob(f"{path.name}*"))
        else:
            outdated = set(self._folder.glob("*.state")) - {path}
        for old in outdated:
            with suppress(OSError):
                old.unlink()
