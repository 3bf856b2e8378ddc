"""The run's side of `current_fit()`: it passes a fit's progress on, and stores its checkpoints."""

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
from synthboard.store.checkpoints import RECORD
from synthboard.store.files import file_digest, read_record, write_record

REPORT_SECONDS = 2.0
CHECKPOINT_SECONDS = 60.0
# Where saving is slow it is done less often, to take no more than this share of the time.
CHECKPOINT_SHARE = 0.02


@dataclass
class CellFits:
    """What all the fits of one cell share."""

    report: Callable[[FitProgress], None]
    resumed_seconds: float = 0.0
    failed_to_save: bool = False


class WatchedFit(FitMonitor):
    def __init__(self, folder: Path, cell: CellFits) -> None:
        self._folder, self._cell = folder, cell
        self._start = self._reported = time.monotonic()
        self._due = self._start + CHECKPOINT_SECONDS
        self._carried = 0.0
        # The time and the share done at the first report, which setting up doesn't distort.
        self._first: tuple[float, float] | None = None

    @property
    def checkpoint(self) -> Path | None:
        saved = read_record(self._folder / RECORD)
        if not saved or file_digest(self._folder / saved["file"]) != saved["digest"]:
            return None
        if not self._carried:
            self._carried = saved["seconds"]
            self._cell.resumed_seconds += self._carried
            print(f"Resuming from a checkpoint made {self._carried:.0f} s into the fit.")
        return Path(self._folder / saved["file"])

    @property
    def resumed_seconds(self) -> float:
        return self._cell.resumed_seconds

    def progress(self, done: float, total: float, save: SaveCheckpoint | None = None) -> None:
        now, share = time.monotonic(), min(float(done / total), 1.0) if total > 0 else 1.0
        if self._first is None or share < self._first[1]:
            self._first, self._reported = (now, share), now
        seconds, gained = now - self._first[0], share - self._first[1]
        if now - self._reported >= REPORT_SECONDS and gained > 0:
            self._reported = now
            # No fit should fail for want of a display.
            with suppress(OSError):
                self._cell.report(FitProgress(share, (1 - share) * seconds / gained, seconds))
        if save and now >= self._due and share < 1:
            self._save(save)
            end = time.monotonic()
            self._due = end + max(CHECKPOINT_SECONDS, (end - now) / CHECKPOINT_SHARE)

    def part(self, *identity: object) -> FitMonitor:
        return WatchedFit(self._folder / key_of(*identity), self._cell)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _save(self, save: SaveCheckpoint) -> None:
        """The last checkpoint stays until the next is whole. A full disk doesn't end the fit."""
        path = self._folder / f"{uuid.uuid4().hex}.state"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            save(path)
            with path.open("rb") as file:
                os.fsync(file.fileno())
            seconds = self._carried + time.monotonic() - self._start
            record = {"file": path.name, "digest": file_digest(path), "seconds": seconds}
            write_record(self._folder / RECORD, record)
        except Exception:
            traceback.print_exc()
            self._cell.failed_to_save = True
            outdated = set(self._folder.glob(f"{path.name}*"))
        else:
            outdated = set(self._folder.glob("*.state")) - {path}
        for old in outdated:
            with suppress(OSError):
                old.unlink()
