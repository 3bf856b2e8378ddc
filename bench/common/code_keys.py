"""Keys for the code behind a generator or a metric: a user's by its source, ours by version."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.packaged import is_packaged, versioned_members
from synthboard.common.plugins import search_working_directory
from synthboard.common.versions import providers

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# Modules are also looked for here, since a user's code may extend `sys.path` as it runs.
SUBFOLDERS = ("[!.]*/", "[!.]*/[!.]*/")
IMPORT_PATH = re.compile(r"[A-Za-z_]\w*([.:][A-Za-z_]\w*)+")


@dataclass
class Trace:
    """The user's modules, packaged classes and libraries that some import paths lead to."""

    # For each module of a user's, a key for its source; and the same keys by the modules' files.
    sources: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    # By import path, the version of each packaged generator or metric.
    packaged: dict[str, int] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    # For each library that a path names itself, a key for its installed files.
    builds: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """A key for all of it. It ignores comments, layout, and where a packaged class is kept."""
        ours = {(path.rpartition(".")[2], version) for path, version in self.packaged.items()}
        return key_of(self.sources, self.builds, *sorted(ours))


def trace_code(*import_paths: str) -> Trace:
    """Follows imports from module to module. No user's code is run, and no library is parsed."""
    # A class for another environment is never imported here, so nothing else may have done this.
    search_working_directory()
    follower = _ImportFollower()
    follower.follow(import_paths)
    installed = follower.found.libraries & {path.partition(".")[0] for path in import_paths}
    follower.found.builds = {package: _build_key(package) for package in installed}
    return follower.found


def trace_script(script: Path) -> Trace:
    """Traces the modules that a Python program imports from its folder or the working one."""
    follower = _ImportFollower(first_folders=[str(script.parent), str(Path.cwd())])
    follower.follow(_read(script.read_bytes(), "")[1])
    return follower.found


def source_key(module: Path) -> str:
    return _read(module.read_bytes(), "")[0]


def import_paths_in(config: Any, is_user_code: bool = False) -> Iterator[str]:
    """Yields each `_target_`, and each dotted name that is passed to a user's code.

    That code may import it, as with `loss: losses.focal`. A name that is no module leads nowhere.
    """
    if isinstance(config, Mapping):
        target = config.get("_target_")
        if isinstance(target, str):
            is_user_code = not is_packaged(target)
            yield target
        config = [value for key, value in config.items() if key != "_target_"]
    if isinstance(config, list | tuple):
        for item in config:
            yield from import_paths_in(item, is_user_code)
    elif is_user_code and isinstance(config, str) and IMPORT_PATH.fullmatch(config):
        yield config.replace(":", ".")


@dataclass
class _ImportFollower:
    # Folders that are searched before `sys.path`, such as a script's own.
    first_folders: Sequence[str] = ()
    found: Trace = field(default_factory=Trace)
    _seen: set[str] = field(default_factory=set)
    _specs: dict[str, ModuleSpec | None] = field(default_factory=dict)

    def follow(self, import_paths: Iterable[str]) -> None:
        for name in import_paths:
            if name and name not in self._seen:
                self._seen.add(name)
                if name.partition(".")[0] == "synthboard":
                    self._add_packaged(name)
                else:
                    self.follow([name.rpartition(".")[0]])
                    self._add_source(name)

    def _add_packaged(self, import_path: str) -> None:
        for path, member in versioned_members(import_path).items():
            self.found.packaged[path] = member.version
            self.found.libraries |= libraries_of(member)

    def _add_source(self, module: str) -> None:
        if path := self._source_file(module):
            package = module if path.stem == "__init__" else module.rpartition(".")[0]
            key, imported = _read(path.read_bytes(), package)
            # Relative where it can be, so that a project's folder may be moved.
            place = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            self.found.sources[module] = self.found.files[str(place)] = key
            self.follow(imported)

    def _source_file(self, module: str) -> Path | None:
        top, *names = module.split(".")
        if top not in self._specs:
            self._specs[top] = self._local_spec(top)
        spec = self._specs[top]
        return _submodule_file(spec, names) if spec else None

    def _local_spec(self, top: str) -> ModuleSpec | None:
        if top in sys.stdlib_module_names or top == "__main__":
            return None
        spec = _in_folders(top, self.first_folders) or find_spec(top)
        if spec is None:
            nearby = [
                str(folder) for pattern in SUBFOLDERS for folder in sorted(Path().glob(pattern))
            ]
            return _in_folders(top, nearby)
        places = [*(spec.submodule_search_locations or []), spec.origin or ""]
        if not any(LIBRARY_FOLDERS & set(Path(place).parts) for place in places):
            return spec
        if local := _in_folders(top, [str(Path.cwd())]):
            raise InputError(
                f"{local.origin} has the name of an installed library, which would be imported in "
                "its place. Rename it, or install it with `pip install -e`."
            )
        self.found.libraries.add(top)
        return None


def libraries_of(generator: object) -> set[str]:
    """Returns the libraries that a generator lists in its `imports` attribute."""
    modules = getattr(generator, "imports", ())
    return {module.partition(".")[0] for module in modules if not is_packaged(module)}


def _build_key(package: str) -> str:
    """Keys a package by its files' checksums, since people reinstall their own at one version."""
    records = (metadata.distribution(name).read_text("RECORD") for name in providers(package))
    lines = [line for record in records for line in (record or "").splitlines()]
    own = (f"{package}/", f"{package}.py")
    return key_of(sorted(line for line in lines if line.startswith(own) and ".pyc," not in line))


def _in_folders(top: str, folders: Sequence[str]) -> ModuleSpec | None:
    """Finds a module or package in these folders. A folder without `__init__.py` doesn't count."""
    spec = PathFinder.find_spec(top, list(folders))
    return spec if spec and spec.origin else None


def _submodule_file(spec: ModuleSpec, names: list[str]) -> Path | None:
    """Finds a submodule's source by its path, since `find_spec` would import each parent."""
    bases = [Path(base, *names) for base in spec.submodule_search_locations or []]
    inside = [path for base in bases for path in (base / "__init__.py", base.with_suffix(".py"))]
    candidates = inside if names else [Path(spec.origin or "")]
    return next((path for path in candidates if path.suffix == ".py" and path.is_file()), None)


@cache
def _read(source: bytes, package: str) -> tuple[str, list[str]]:
    """Returns a key for a module's code, and the paths that it imports."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # It may be meant for another Python. Its every byte then counts.
        return key_of(source), []
    return key_of(ast.unparse(tree)), list(_imported(tree, package))


def _imported(tree: ast.AST, package: str) -> Iterator[str]:
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= _package_depth(package):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}".removesuffix(".*") for alias in node.names)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the statements at any depth. It skips expressions, which hold no import."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _package_depth(package: str) -> int:
    return package.count(".") + 1 if package else 0
