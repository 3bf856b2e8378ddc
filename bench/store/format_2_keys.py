"""Lets the cells of format 2 stand beside later ones that the same packaged code has made.

Format 2 keyed a generator by our source text, so its keys equal no later one.
"""

from dataclasses import replace

from synthboard.store.migration import class_dependency
from synthboard.store.records import Cell

ENTRANT_SETTINGS = ("generator", "threads", "protection", "tune")


def with_current_keys(cells: list[Cell]) -> list[Cell]:
    """Gives them the keys of matching later cells. `cells` are in the order of their requests."""
    last_of_each = {cell.generator: cell for cell in cells if cell.generator_portable_key}
    later = sorted(last_of_each.values(), key=lambda cell: cell.requested)
    return [_keyed_like(cell, later) if _has_earlier_keys(cell) else cell for cell in cells]


def _has_earlier_keys(cell: Cell) -> bool:
    return bool(cell.code_state.versions) and not cell.generator_portable_key


def _keyed_like(cell: Cell, later: list[Cell]) -> Cell:
    for other in [each for each in later if _is_made_by_the_code_of(cell, each)]:
        classes = {
            name: key
            for name, key in other.dependencies.items()
            if name.startswith(class_dependency("")) and name in cell.dependencies
        }
        cell = replace(cell, dependencies=cell.dependencies | classes)
        if all(
            cell.config.settings[name] == other.config.settings[name] for name in ENTRANT_SETTINGS
        ):
            portable_key, version = other.generator_portable_key, other.generator_version
            cell = replace(cell, generator_portable_key=portable_key, generator_version=version)
    return cell


def _is_made_by_the_code_of(cell: Cell, other: Cell) -> bool:
    """Whether both have the same versions of code and libraries, as far as both record them."""
    stages = {name: other.code_state.stages.get(name, 0) for name in cell.code_state.stages}
    if cell.code_state != replace(other.code_state, stages=stages):
        return False
    own, theirs = (each.generation.versions if each.generation else {} for each in (cell, other))
    in_both = (own.keys() & theirs.keys()) - {"synthboard"}
    return all(own[library] == theirs[library] for library in in_both)
