"""Imports what a config names by its import path."""

import importlib
import pkgutil
import sys
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError

# The source of each user's module as it was last imported here.
_imported: dict[str, bytes] = {}


def locate(path: str) -> Any:
    """Returns the object at a dotted path. Modules in the working directory can be named too."""
    search_working_directory()
    try:
        module = path.rpartition(".")[0]
        _reload_if_edited(module)
        found = pkgutil.resolve_name(path)
        _reload_if_edited(module)
    except Exception as error:
        raise InputError(f"Can't import '{path}': {type(error).__name__}: {error}") from error
    return found


def search_working_directory() -> None:
    if (here := str(Path.cwd())) not in sys.path:
        # Last, so that a user's `random.py` can't stand in for a library.
        sys.path.append(here)


def _reload_if_edited(name: str) -> None:
    """Reloads a user's edited module, so that a notebook checks the code that will really run."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file and not name.startswith("synthboard.") and Path(file).is_relative_to(Path.cwd()):
        source = Path(file).read_bytes()
        if _imported.setdefault(file, source) != source:
            importlib.reload(sys.modules[name])
            _imported[file] = source
