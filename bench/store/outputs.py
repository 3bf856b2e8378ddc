"""The one way to write files outside a study, such as a release, a share, an export or a plot."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.store.files import replacing
from synthboard.store.folder import Store, study_owning
from synthboard.tabular.input_files import input_files


@dataclass(frozen=True)
class Outputs:
    """The files that one command writes. Each path is resolved before it is judged or written."""

    paths: Collection[Path]
    # The files that the real rows are read from.
    inputs: Collection[Path] = ()
    # The study that is read. Its files and its datasets' files are inputs too.
    study: Store | None = None
    # Whether a file that is there came from this same origin, and may be replaced unasked.
    is_own: Callable[[Path], bool] = lambda path: False
    # The folder of the shared study that these files make up, if they do.
    shared_study: Path | None = None
    flag: str = "--out"

    def check(self, force: bool) -> None:
        """Refuses to replace an input, or without `force`, a file that came from elsewhere."""
        places = {path: resolved(path) for path in self.paths}
        with self._explaining_errors():
            inputs = self._inputs() if any(map(Path.exists, places.values())) else {}
            for path, place in places.items():
                if fault := self._problem(path, place, inputs):
                    raise InputError(f"{fault}. Choose another {self.flag}.")
            for path, place in places.items():
                is_taken = place.exists() or path.is_symlink()
                if is_taken and not force and not self.is_own(place):
                    raise InputError(f"{path} exists. Choose another {self.flag}, or add --force.")

    @contextmanager
    def writing(self, force: bool) -> Iterator[dict[Path, Path]]:
        """Yields a scratch file for each path. None takes its place before all are whole."""
        self.check(force)
        with self._explaining_errors(), ExitStack() as stack:
            # The stack unwinds backwards, so the files take their places in the order given.
            yield {
                path: stack.enter_context(replacing(resolved(path), path.suffix))
                for path in reversed(list(self.paths))
            }

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Can't write: {error}. Choose another {self.flag}.") from error

    def _inputs(self) -> dict[tuple[int, int], str]:
        """What each input is, by its device and inode, which every link to it shares."""
        real, stored = list(self.inputs), []
        if self.study:
            stored = self.study.own_files()
            datasets = {str(c.config.dataset): c.config.dataset for c in self.study.cells()}
            real += [path for dataset in datasets.values() for path in input_files(dataset)]
        named = dict.fromkeys(stored, "a file of the study")
        named |= dict.fromkeys(real, "the real table, or a file that it is read with")
        found = {}
        for path, what in named.items():
            # A study that was moved may name files that are gone, or are someone else's.
            with suppress(OSError):
                found[_inode(path)] = what
        return found

    def _problem(self, path: Path, place: Path, inputs: dict[tuple[int, int], str]) -> str:
        above = next((folder for folder in place.parents if folder.exists()), place)
        if place.exists():
            if not place.is_file():
                return f"{path} is a folder" if place.is_dir() else f"{path} is no ordinary file"
            if what := inputs.get(_inode(place)):
                return f"{path} is {what}"
        if not above.is_dir() or not os.access(above, os.W_OK | os.X_OK):
            return f"Can't write in {above}"
        # A study's `private` may itself be a link to another disk.
        study = study_owning(place) or study_owning(Path(os.path.normpath(path.absolute())))
        if study and resolved(study) != self.shared_study:
            return f"{path} belongs to the study in {study}"
        return ""


def resolved(path: Path) -> Path:
    """The absolute path without links, and without `..` even after a folder that is absent."""
    return Path(os.path.realpath(path.expanduser()))


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
