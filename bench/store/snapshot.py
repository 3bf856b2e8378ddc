"""The cells of a study that may be compared with each other, as of one moment.

A cell is *outdated* once a later run has used another version of its dataset or generator, and is
then left out. It is *stale* if its generator's code has changed but nothing has been run since, and
is then shown with a note. Every cell that is not outdated is *current*.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter

from synthboard.common.versions import own_version
from synthboard.store.folder import Store
from synthboard.store.format_2_keys import with_current_keys
from synthboard.store.migration import class_dependency
from synthboard.store.records import Cell, ScoreOrigin
from synthboard.store.staleness import describe_change


@dataclass(frozen=True)
class Snapshot:
    store: Store
    # Sorted by dataset, generator and seed.
    cells: list[Cell]
    # What was left out, and why.
    notes: list[str]
    # What a run asked for and has not recorded. With any, the tables are partial.
    unfinished: list[Cell] = field(default_factory=list)
    # For the id of each cell whose generator has changed since its fit, what has changed.
    stale: dict[str, str] = field(default_factory=dict)


def take_snapshot(store: Store) -> Snapshot:
    """Reads the study's current cells. A cell that a later run has outdated is left out."""
    records = {cell_id: store.cell(cell_id) for cell_id in store.cell_ids()}
    cells, notes = current_cells([cell for cell in records.values() if cell])
    if damaged := [f"{cell_id}.jsonl" for cell_id, cell in records.items() if not cell]:
        notes.append(
            f"Left out {len(damaged)} cell(s) whose record in private/cells is damaged, such as "
            f"{damaged[0]}. The command that made a cell restores it, without a refit."
        )
    imported = store.imported()
    cells += _imported_to_show(cells, imported.cells, notes)
    if imported.unfinished:
        notes.append(
            f"Partial: {imported.unfinished} cell(s) were not finished when it was shared."
        )
    latest = latest_origins(cells)
    current = [_with_current_scores(cell, latest) for cell in cells]
    notes += _score_notes(cells, current) + _code_notes(current) + _library_notes(current)
    current.sort(key=lambda cell: (cell.dataset, cell.generator, cell.seed))
    stale = _stale(current)
    return Snapshot(store, current, notes + _stale_notes(current, stale), store.unfinished(), stale)


def cells_with_scores(cells: Sequence[Cell], needed: Sequence[str]) -> tuple[list[Cell], list[str]]:
    """Leaves out, with a note, the imported cells that lack a needed metric. They have no rows to
    score, and must not count 0.
    """
    kept, names, lacking = [], set(), set[str]()
    for cell in cells:
        if cell.has_rows or cell.status != "ok" or not (absent := {*needed} - cell.scores.keys()):
            kept.append(cell)
        else:
            names.add(cell.generator)
            lacking |= absent
    note = (
        f"Left out {len(cells) - len(kept)} cell(s) of {_listed(names)}, which came without their "
        f"rows and can't be scored on {_listed(lacking)}."
    )
    return kept, [note] if names else []


def current_cells(cells: list[Cell]) -> tuple[list[Cell], list[str]]:
    """The cells that no later cell supersedes, and notes on the others."""
    judged = _with_outdated_reason(cells)
    return [cell for cell, cause in judged if not cause], [
        f"Left out {count} cell(s) made with an earlier version of {cause}. Run them again."
        for cause, count in Counter(cause for _, cause in judged if cause).items()
    ]


def outdated_reasons(cells: list[Cell]) -> dict[str, str]:
    """For the id of each cell that a later one supersedes, what has changed since."""
    return {cell.id: cause for cell, cause in _with_outdated_reason(cells) if cause}


def _with_outdated_reason(cells: list[Cell]) -> list[tuple[Cell, str]]:
    cells = with_current_keys(sorted(cells, key=lambda cell: cell.requested))
    datasets = {cell.dataset: cell.data.version for cell in cells}
    generators = {cell.generator: cell.generator_version for cell in cells if not cell.is_external}
    locally_fitted = [cell for cell in cells if _is_outdated_by_edits(cell)]
    dependencies = {name: key for cell in locally_fitted for name, key in cell.dependencies.items()}

    def cause(cell: Cell) -> str:
        own = cell.dependencies if _is_outdated_by_edits(cell) else {}
        if cell.data.version != datasets[cell.dataset]:
            return f"{cell.dataset} (other rows, kinds, target or roles)"
        if changed := [name for name, key in own.items() if key != dependencies[name]]:
            return f"{cell.generator} ({changed[0]} changed)"
        if not cell.is_external and cell.generator_version != generators[cell.generator]:
            return f"{cell.generator} (other code or settings)"
        return ""

    return [(cell, cause(cell)) for cell in cells]


def latest_origins(cells: list[Cell]) -> dict[str, ScoreOrigin]:
    """Each metric's latest definition. This study's own cells prevail over imported ones, since
    machines' clocks differ.
    """
    origins = [(cell, *pair) for cell in cells for pair in cell.origins.items()]
    origins.sort(key=lambda each: (not each[0].source, each[0].has_rows, each[2].requested))
    return {name: origin for _, name, origin in origins}


def _is_outdated_by_edits(cell: Cell) -> bool:
    """Whether a change to its class or YAML outdates it. An imported or renamed entrant stays."""
    return not cell.source and "generator" not in cell.renamed_from


def _imported_to_show(cells: list[Cell], imported: list[Cell], notes: list[str]) -> list[Cell]:
    """The imported cells, less those that the study also has with their rows."""
    taken = {cell.id for cell in cells}
    datasets = {cell.dataset: cell.data.version for cell in cells}
    mismatched = {
        c.dataset for c in imported if datasets.get(c.dataset, c.data.version) != c.data.version
    }
    if mismatched:
        notes.append(f"Left out the cells of other studies on {_listed(mismatched)}: other rows.")
    return [cell for cell in imported if cell.id not in taken and cell.dataset not in mismatched]


def _with_current_scores(cell: Cell, latest: dict[str, ScoreOrigin]) -> Cell:
    kept = {
        name: origin
        for name, origin in cell.origins.items()
        if origin.definition == latest[name].definition
        or (cell.source and origin.is_same_definition(latest[name]))
    }
    return replace(cell, origins=kept, scores={name: cell.scores[name] for name in kept})


def _score_notes(stored: list[Cell], current: list[Cell]) -> list[str]:
    notes = []
    pairs = [pair for pair in zip(stored, current, strict=True) if pair[0].has_rows]
    if dropped := {name for had, has in pairs for name in had.origins.keys() - has.origins.keys()}:
        notes.append(
            f"Left out scores from an earlier definition of {', '.join(sorted(dropped))}. "
            "`synthboard rescore` renews them, without a refit."
        )
    latest = latest_origins([cell for cell in current if cell.has_rows])
    if old := sorted(name for name, origin in latest.items() if origin.release != own_version()):
        notes.append(
            f"Another version of synthboard scored {', '.join(old)}, alike for every entrant, and "
            "may have defined them differently. `synthboard rescore` renews them, without a refit."
        )
    scored = [(c.source, n, origin.definition) for c in current for n, origin in c.origins.items()]
    latest_definitions = {
        name: origin.definition for name, origin in latest_origins(current).items()
    }
    if sources := {
        source for source, name, definition in scored if definition != latest_definitions[name]
    }:
        notes.append(
            f"Cells from {_listed(sources)} were scored by the same metrics under other versions "
            "of libraries such as numpy or scikit-learn, which can move a score slightly."
        )
    return notes


def _code_notes(cells: list[Cell]) -> list[str]:
    """Notes on entrants that have one class but different versions of its code."""
    states: dict[str, dict[str, set[str]]] = {}
    for cell in cells:
        for name, key in cell.dependencies.items():
            if name.startswith(class_dependency("")):
                states.setdefault(name, {}).setdefault(key, set()).add(cell.generator)
    entrant_groups = {
        name: sorted(set(map(_listed, by_key.values()))) for name, by_key in states.items()
    }
    return [
        f"These differ in {name}: {' against '.join(entrants)}."
        for name, entrants in sorted(entrant_groups.items())
        if len(entrants) > 1
    ]


def _library_notes(cells: list[Cell]) -> list[str]:
    """Notes on entrants whose cells were fitted under different versions of a library."""
    used: dict[tuple[str, str], set[str]] = {}
    for cell in cells:
        for library, version in (cell.generation.versions if cell.generation else {}).items():
            used.setdefault((cell.generator, library), set()).add(version)
    mixed = [pair for pair, found in used.items() if len(found) > 1 and pair[1] != "synthboard"]
    if not mixed:
        return []
    entrants, libraries = (_listed(set(names)) for names in zip(*mixed, strict=True))
    return [
        f"The cells of {entrants} were fitted under more than one version of {libraries}, which "
        "can move a score as another seed would."
    ]


def _stale(cells: list[Cell]) -> dict[str, str]:
    """For each cell whose generator has changed since its fit, what has changed."""
    fitted = [cell for cell in cells if cell.generation and _is_outdated_by_edits(cell)]
    fitted.sort(key=attrgetter("generator"))
    stale: dict[str, str] = {}
    for state, alike in groupby(fitted, attrgetter("code_state")):
        if change := describe_change(state):
            stale |= {cell.id: change for cell in alike}
    return stale


def _stale_notes(cells: list[Cell], stale: dict[str, str]) -> list[str]:
    counts = Counter((cell.generator, stale[cell.id]) for cell in cells if cell.id in stale)
    return [
        f"{count} cell(s) of {entrant} are stale: {change}. Run them again."
        for (entrant, change), count in counts.items()
    ]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
