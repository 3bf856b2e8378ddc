"""The folders that hold configs: the packaged one, then the user's."""

from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.conf import PACKAGED

GROUPS = ("dataset", "generator", "metrics", "weighting", "split", "experiment")
# These take no part in a run: they say how a study is shown.
VIEW_GROUPS = ("table",)


def user_folders(config_dir: Path | str | None = None) -> list[Path]:
    """`config_dir` and `./conf`, checked for files that Hydra would silently pass over."""
    if config_dir is not None and not Path(config_dir).is_dir():
        raise InputError(f"--config-dir: there is no folder {config_dir}.")
    named = [Path(folder).resolve() for folder in (config_dir, "conf") if folder is not None]
    folders = [f for f in dict.fromkeys(named) if f.is_dir() and f != PACKAGED]
    for group in (*GROUPS, *VIEW_GROUPS):
        seen = {path.name: path for path in (PACKAGED / group).glob("*.yaml")}
        for path in (path for folder in folders for path in (folder / group).glob("*.y*ml")):
            if path.suffix == ".yml":
                raise InputError(f"Hydra reads only .yaml files. Rename {path} to end in .yaml.")
            first = seen.setdefault(path.name, path)
            if first.read_bytes() != path.read_bytes():
                owner = "a packaged config" if first.is_relative_to(PACKAGED) else first
                raise InputError(
                    f"{path} has the name of {owner}, and would be ignored. Rename it."
                )
    return folders


def options(group: str, folders: list[Path]) -> dict[str, Path]:
    """The group's configs by name."""
    paths = [path for folder in (*folders, PACKAGED) for path in (folder / group).glob("*.yaml")]
    return dict(sorted((path.stem, path) for path in paths))


def description(path: Path) -> str:
    """The config's opening comment."""
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if "@package" not in line]
    return lines[0].removeprefix("#").strip() if lines and lines[0].startswith("#") else ""
