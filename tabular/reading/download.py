"""Finds the catalogue's files in the data folder, or fetches them once from their publisher."""

import hashlib
import io
import logging
import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.tabular.config import DownloadConfig

TIMEOUT_SECONDS = 30


def data_folder() -> Path:
    if folder := os.environ.get("SYNTHBOARD_DATA"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("synthboard"))


def fetch_files(download: DownloadConfig, relative: list[str]) -> list[Path]:
    """Returns the checked files. Each may also go by the publisher's name for it."""
    wanted = [data_folder() / name for name in relative]
    paths = [
        path if path.exists() else path.with_name(download.published_as.get(path.name, path.name))
        for path in wanted
    ]
    hashes = {
        path: download.sha256.get(path.name, download.sha256.get(name.name))
        for path, name in zip(paths, wanted, strict=True)
    }
    if absent := {path: hashes[path] for path in paths if not path.exists()}:
        _download(download.url, absent)
    for path in paths:
        if not _matches(path.read_bytes(), hashes[path]):
            raise InputError(
                f"{path} is not the publisher's file: its SHA-256 differs. "
                "Delete it to download it again."
            )
    return paths


def _download(url: str, hashes: dict[Path, str | None]) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    folder = next(iter(hashes)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Beside the files, so that each takes its place whole and only once it is checked.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            body = Path(pooch.retrieve(url, None, "download", scratch, downloader=downloader))
            members = dict(_wanted_files(url, body.read_bytes(), {path.name for path in hashes}))
            for path, expected in hashes.items():
                if path.name not in members or not _matches(members[path.name], expected):
                    raise _failure(url, [path], "the download doesn't hold the expected file")
                # A new file, since only its owner may read pooch's, and the folder may be shared.
                checked = Path(scratch, "checked")
                checked.write_bytes(members[path.name])
                checked.replace(path)
    except (OSError, zipfile.BadZipFile) as error:
        reason = error.strerror if isinstance(error, OSError) else None
        raise _failure(url, list(hashes), reason or type(error).__name__) from error


def _wanted_files(name: str, data: bytes, wanted: set[str]) -> Iterator[tuple[str, bytes]]:
    """Yields the wanted files by base name, also from archives within archives."""
    name = name.rpartition("/")[2]
    if name in wanted:
        yield name, data
    elif name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                if not member.startswith("__MACOSX"):
                    yield from _wanted_files(member, archive.read(member), wanted)


def _matches(data: bytes, sha256: str | None) -> bool:
    return sha256 is None or hashlib.sha256(data).hexdigest() == sha256


def _failure(url: str, paths: list[Path], reason: str) -> InputError:
    names = " and ".join(f"'{path.name}'" for path in paths)
    return InputError(
        f"Couldn't download {names} ({reason}). Get {url}, and put {names} from it in "
        f"{paths[0].parent}. SYNTHBOARD_DATA chooses the folder above that."
    )
