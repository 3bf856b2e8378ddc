"""The versions of installed packages."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata

# Looking these up among all installed files would take a second.
DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml", "dateutil": "python-dateutil"}


@cache
def release() -> str:
    return metadata.version("synthboard")


def versions(modules: Iterable[str]) -> dict[str, str]:
    """By the name of each distribution that provides one of the modules."""
    found = (each for module in modules for each in providers(module.partition(".")[0]))
    return dict(sorted({name: _version(name) for name in found}.items()))


@cache
def providers(package: str) -> list[str]:
    """The distributions that install a top-level package, whose name may not be theirs."""
    try:
        _version(name := DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:
        return _by_package().get(package, [])
    return [name]


@cache
def _by_package() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _version(distribution: str) -> str:
    return metadata.version(distribution)
