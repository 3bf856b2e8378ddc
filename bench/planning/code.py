"""Keys for the code and library versions behind a generator or a metric."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.plugins import search_working_directory
from synthboard.common.versions import providers

# Our code that can shape a sample. Imports are followed into these parts, and no others.
OWN_PARTS = tuple(
    f"synthboard.{part}." for part in ("common", "generators", "metrics", "protection", "tabular")
)
SITES = {"site-packages", "dist-packages"}
# Where code that extends `sys.path` as it runs is looked for.
NEARBY = ("[!.]*/", "[!.]*/[!.]*/")


def code_key(*modules: str) -> tuple[str, set[str]]:
    """A key for the modules' source and the source they import; and the libraries they use.

    Comments and layout don't count. Nothing is imported, and no installed library is parsed.
    """
    # A class for another environment is never imported here, so nothing else may have done this.
    search_working_directory()
    trail = _ImportTrail(named=set(modules))
    trail.follow(modules)
    installed = trail.libraries & {module.partition(".")[0] for module in modules}
    builds = {package: _build_key(package) for package in installed}
    return key_of(trail.sources, builds), trail.libraries


def script_key(script: Path) -> str:
    """A key for the modules that a Python program imports from its folder or the working one."""
    trail = _ImportTrail(beside=[str(script.parent), str(Path.cwd())])
    trail.follow(_read(script.read_bytes(), "")[1])
    return key_of(trail.sources)


@dataclass
class _ImportTrail:
    # Modules of ours that count wherever they are.
    named: set[str] = field(default_factory=set)
    # Folders that come first, as a script's own does.
    beside: Sequence[str] = ()
    sources: dict[str, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    _seen: set[str] = field(default_factory=set)
    _specs: dict[str, ModuleSpec | None] = field(default_factory=dict)

    def follow(self, modules: Iterable[str]) -> None:
        for module in modules:
            if module and module not in self._seen:
                self._seen.add(module)
                self.follow([module.rpartition(".")[0]])
                if path := self._source_file(module):
                    package = module if path.stem == "__init__" else module.rpartition(".")[0]
                    self.sources[module], imported = _read(path.read_bytes(), package)
                    self.follow(self._ours(imported) if is_ours(module) else imported)

    def _ours(self, imported: list[str]) -> list[str]:
        """What our own code imports from elsewhere is a library, never a user's file."""
        tops = {module.partition(".")[0] for module in imported}
        self.libraries |= tops - sys.stdlib_module_names - {"synthboard"}
        return [module for module in imported if is_ours(module)]

    def _source_file(self, module: str) -> Path | None:
        names = module.split(".")
        if names[0] == "synthboard":
            counts = module in self.named or module.startswith(OWN_PARTS)
            spec = find_spec(".".join(names[:2])) if counts else None
            return _below(spec, names[2:]) if spec else None
        if names[0] not in self._specs:
            self._specs[names[0]] = self._local_spec(names[0])
        return _below(spec, names[1:]) if (spec := self._specs[names[0]]) else None

    def _local_spec(self, top: str) -> ModuleSpec | None:
        if top in sys.stdlib_module_names or top == "__main__":
            return None
        spec = _in_folders(top, self.beside) or find_spec(top)
        if spec is None:
            nearby = [str(folder) for pattern in NEARBY for folder in sorted(Path().glob(pattern))]
            return _in_folders(top, nearby)
        places = [*(spec.submodule_search_locations or []), spec.origin or ""]
        if not any(SITES & set(Path(place).parts) for place in places):
            return spec
        if fork := _in_folders(top, [str(Path.cwd())]):
            raise InputError(
                f"{fork.origin} has the name of an installed library, which would be imported in "
                "its place. Rename it, or install it with `pip install -e`."
            )
        self.libraries.add(top)
        return None


def is_ours(module: str) -> bool:
    return module.startswith("synthboard.")


def _build_key(package: str) -> str:
    """From the installer's checksums, since people reinstall their own package at one version."""
    records = (metadata.distribution(name).read_text("RECORD") for name in providers(package))
    lines = [line for record in records for line in (record or "").splitlines()]
    own = (f"{package}/", f"{package}.py")
    return key_of(sorted(line for line in lines if line.startswith(own) and ".pyc," not in line))


def _in_folders(top: str, folders: Sequence[str]) -> ModuleSpec | None:
    """A module or a package proper. A mere folder of that name is neither."""
    spec = PathFinder.find_spec(top, list(folders))
    return spec if spec and spec.origin else None


def _below(spec: ModuleSpec, names: list[str]) -> Path | None:
    """Paths are followed by hand, since `find_spec` would import each parent."""
    bases = [Path(base, *names) for base in spec.submodule_search_locations or []]
    inside = [path for base in bases for path in (base / "__init__.py", base.with_suffix(".py"))]
    candidates = inside if names else [Path(spec.origin or "")]
    return next((path for path in candidates if path.suffix == ".py" and path.is_file()), None)


@cache
def _read(source: bytes, package: str) -> tuple[str, list[str]]:
    """A key for a module's code, and what it imports."""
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
        elif isinstance(node, ast.ImportFrom) and (not node.level or node.level <= _depth(package)):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Expressions, which are most of a tree, hold no import."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _depth(package: str) -> int:
    return package.count(".") + 1 if package else 0
