"""The files that a dataset is read from, which no command may write over."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from synthboard.tabular.reading.download import data_folder

FILE_SETTINGS = ("path", "metadata", "published_holdout")


def input_files(config: Mapping[str, Any]) -> list[Path]:
    """Lists the files that a dataset's settings name. Nothing is fetched, so some may not exist."""
    tables = config.get("tables") or {}
    configs = config, *tables.values()
    names = [each[key] for each in configs for key in FILE_SETTINGS if each.get(key)]
    paths = [Path(name).expanduser() for name in names]
    if download := config.get("download"):
        published = download.get("published_as", {})
        for path in [data_folder() / name for name in names]:
            paths += [path, path.with_name(published.get(path.name, path.name))]
    # `path` may be a folder, with a file named after each table.
    starts = tuple(f"{name}." for name in tables)
    for folder in list(paths):
        with suppress(OSError):
            paths += [file for file in folder.iterdir() if file.name.startswith(starts)]
    return paths
