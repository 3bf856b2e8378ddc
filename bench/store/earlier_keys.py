"""Lets the cells of format 2 stand beside later ones that the same packaged code has made.

Format 2 keyed a generator by our source text, so its keys equal no later one.
"""

from dataclasses import replace

from synthboard.store.migration import class_ingredient
from synthboard.store.records import Cell

ENTRANT_SETTINGS = ("generator", "threads", "protection", "tune")


def with_later_keys(cells: list[Cell]) -> list[Cell]:
    """`cells` are in the order in which they were asked for."""
    last_of_each = {cell.generator: cell for cell in cells if cell.generator_recipe}
    later = sorted(last_of_each.values(), key=lambda cell: cell.requested)
    return [_keyed_like(cell, later) if _has_earlier_keys(cell) else cell for cell in cells]


def _has_earlier_keys(cell: Cell) -> bool:
    return bool(cell.code_state.versions) and not cell.generator_recipe


def _keyed_like(cell: Cell, later: list[Cell]) -> Cell:
    for other in [each for each in later if _is_made_by_the_code_of(cell, each)]:
        classes = {
            name: key
            for name, key in other.ingredients.items()
            if name.startswith(class_ingredient("")) and name in cell.ingredients
        }
        cell = replace(cell, ingredients=cell.ingredients | classes)
        if all(
            cell.config.settings[name] == other.config.settings[name] for name in ENTRANT_SETTINGS
        ):
            recipe, version = other.generator_recipe, other.generator_version
            cell = replace(cell, generator_recipe=recipe, generator_version=version)
    return cell


def _is_made_by_the_code_of(cell: Cell, other: Cell) -> bool:
    """The other may have gone through more stages. A cell without samples lists no libraries."""
    stages = {name: other.code_state.stages.get(name, 0) for name in cell.code_state.stages}
    if cell.code_state != replace(other.code_state, stages=stages):
        return False
    own, theirs = (each.generation.versions if each.generation else {} for each in (cell, other))
    in_both = (own.keys() & theirs.keys()) - {"synthboard"}
    return all(own[library] == theirs[library] for library in in_both)
