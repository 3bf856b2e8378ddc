"""Whether the code that made a cell has changed since, as far as it can be found from here."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from synthboard.common.code_keys import source_key
from synthboard.common.packaged import STAGE_VERSIONS, versioned_members
from synthboard.store.files import file_digest
from synthboard.store.records import CodeState


def describe_change(made: CodeState) -> str:
    """The first change to the code in words, or "" if there is none. It runs no user's code."""
    return next(_changes(made), "")


def _changes(made: CodeState) -> Iterator[str]:
    for import_path, then in made.versions.items():
        now = versioned_members(import_path).get(import_path)
        if now and now.version != then:
            yield f"{import_path.rpartition('.')[2]} had version {then}, and has {now.version}"
    for stage, then in made.stages.items():
        if (version := STAGE_VERSIONS.get(stage, then)) != then:
            yield f"synthboard's {stage} had version {then}, and has {version}"
    for keys, key_now in ((made.modules, source_key), (made.files, _digest)):
        for name, key in keys.items():
            try:
                if Path(name).is_file() and key_now(Path(name)) != key:
                    yield f"{Path(name).name} has changed"
            except OSError:
                continue


def _digest(path: Path) -> str | None:
    status = path.stat()
    return _digest_of_state(path.resolve(), status.st_size, status.st_ctime_ns)


@cache
def _digest_of_state(path: Path, size: int, changed: int) -> str | None:
    """Cached, since a model's weights can be large and one command takes several snapshots."""
    return file_digest(path)
