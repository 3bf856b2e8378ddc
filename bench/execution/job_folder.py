"""The folder through which a sweep hands jobs to its workers, and learns how far they are."""

import shutil
import tempfile
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from synthboard.planning.job import Job
from synthboard.store.files import read_record, write_record
from synthboard.store.folder import Store
from synthboard.store.records import as_record


@dataclass(frozen=True)
class FitProgress:
    share: float
    seconds_left: float
    # For how long the pace was measured.
    seconds_watched: float


@dataclass(frozen=True)
class JobFolder:
    """It uses only plain files, so that it works alike across processes and across a cluster."""

    path: Path

    @classmethod
    def create(cls, store: Store, jobs: list[Job]) -> Self:
        job_folder = cls(store.private / "runs" / uuid.uuid4().hex)
        for number, job in enumerate(jobs):
            write_record(job_folder.path / f"{number}.job", as_record(job))
        return job_folder

    def job(self, number: int) -> Job:
        return Job.from_dict(read_record(self.path / f"{number}.job"))

    def mark(self, number: int, state: str) -> None:
        (self.path / f"{number}.{state}").touch()

    def unmark(self, number: int, state: str) -> None:
        (self.path / f"{number}.{state}").unlink(missing_ok=True)

    def marked(self, state: str) -> set[int]:
        """Returns the jobs that have reached a state: "started", "forced" or "done"."""
        return {int(path.stem) for path in self.path.glob(f"*.{state}")}

    def report(self, number: int, progress: FitProgress) -> None:
        if self.path.exists():
            write_record(self.path / f"{number}.progress", asdict(progress))

    def progress(self, number: int) -> FitProgress | None:
        """Returns None unless the job is in a fit that reports its progress."""
        saved = read_record(self.path / f"{number}.progress")
        return FitProgress(**saved) if saved else None

    @property
    def scratch_prefix(self) -> str:
        """The start of the name of each step's temporary folder."""
        return f"synthboard-{self.path.name[:12]}-"

    def remove(self) -> None:
        """Removes the folder, and any temporary folders that a killed fork server left."""
        for folder in (self.path, *Path(tempfile.gettempdir()).glob(f"{self.scratch_prefix}*")):
            shutil.rmtree(folder, ignore_errors=True)
