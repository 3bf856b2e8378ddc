"""What the store already holds for a job, and the cell record made from that."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from synthboard.metrics.score import Score
from synthboard.planning.identity.score import score_key, scored_rows_key
from synthboard.planning.job import Job
from synthboard.store.files import read_record
from synthboard.store.folder import PARTS, Store, layout_path
from synthboard.store.records import Cell, CellStatus


class StoredWork:
    def __init__(self, store: Store, job: Job) -> None:
        self._store, self._job = store, job
        cell = job.cell
        self.generation = store.generation(cell.sample_key)
        parts = [store.split_folder(cell.split_key, part) for part in PARTS]
        folders = [*parts, store.samples_folder(cell.sample_key)]
        layouts = [read_record(layout_path(folder)) or {} for folder in folders]
        protection = self.generation.protection if self.generation else None
        self._rows = scored_rows_key(layouts, protection)
        self.keys = {
            name: score_key(self._rows, layouts[0], cell.seed, name, spec)
            for name, spec in job.metrics.items()
        }
        saved = {name: read_record(store.score_path(key)) for name, key in self.keys.items()}
        self._scores = {name: Score(**record["score"]) for name, record in saved.items() if record}

    @property
    def unscored(self) -> list[str]:
        """The metrics that have no stored score. One that failed has none, so it is tried again."""
        return [name for name in self.keys if name not in self._scores]

    def record_no_samples(self, status: CellStatus, error: str, cause: str) -> None:
        """Records a failed fit. Samples from before a forced fit stay for the next run to find."""
        self.generation = None
        self.record(status, error, cause)

    def record(
        self,
        status: CellStatus = "ok",
        error: str = "",
        cause: str = "",
        failed_scores: Mapping[str, Any] | None = None,
        score_seconds: float = 0.0,
    ) -> None:
        """Saves the cell, keeping the other scores that it has of the same rows."""
        job = self._job
        cell = replace(
            job.cell, status=status, error=error, cause=cause, generation=self.generation
        )
        cell = replace(cell, scored_rows=self._rows, scores={}, origins={}, score_seconds=None)
        with self._store.lock(cell.id):
            before = self._store.cell(cell.id) or cell
            # Another run has superseded the cell while this job was under way.
            if before.requested > cell.requested and before.inputs != cell.inputs:
                return
            if self.generation is not None:
                failed = {name: Score(**score) for name, score in (failed_scores or {}).items()}
                cell = self._with_scores(cell, before, self._scores | failed, score_seconds)
            self._store.save_cell(cell)
            # A job that only scores may be of an older cell than the one that is waited for.
            if job.fit or cell.is_external:
                self._store.queued_path(cell.id).unlink(missing_ok=True)
        if job.former_id:
            self._store.cell_path(job.former_id).unlink(missing_ok=True)

    def _with_scores(
        self, cell: Cell, before: Cell, scores: dict[str, Score], seconds: float
    ) -> Cell:
        if (before.scored_rows, before.split_key) != (self._rows, cell.split_key):
            before = cell
        asked = {name: self._job.metrics[name] for name in self.keys if name in scores}
        origins = {n: spec.origin(self.keys[n], self._job.requested) for n, spec in asked.items()}
        earlier = 0.0 if self._job.force else before.score_seconds or 0.0
        return replace(
            cell,
            scores=before.scores | {name: scores[name] for name in asked},
            origins=before.origins | origins,
            score_seconds=earlier + seconds,
        )
