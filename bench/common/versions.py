"""The versions of installed packages."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata

# Looking these up among all installed files would take a second.
DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml", "dateutil": "python-dateutil"}


@cache
def own_version() -> str:
    return metadata.version("synthboard")


def versions(modules: Iterable[str]) -> dict[str, str]:
    """Returns the version of each distribution that provides one of the modules."""
    names = {name for module in modules for name in providers(module.partition(".")[0])}
    return {name: _version(name) for name in sorted(names)}


def major_series(version: str) -> str:
    """Returns the part that changes with a library's behaviour: 2 of 2.13.1, 0.12 of 0.12.1."""
    major, _, rest = version.partition(".")
    return f"0.{rest.partition('.')[0]}" if major == "0" else major


@cache
def providers(package: str) -> list[str]:
    """Lists the distributions that install a top-level package, whose name may not be theirs."""
    name = DISTRIBUTIONS.get(package, package)
    try:
        _version(name)
    except metadata.PackageNotFoundError:
        return _by_package().get(package, [])
    return [name]


@cache
def _by_package() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _version(distribution: str) -> str:
    return metadata.version(distribution)
