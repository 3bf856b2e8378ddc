"""The cells of a study that may be compared with each other, as of one moment."""

from collections import Counter
from dataclasses import dataclass, replace

from synthboard.common.versions import release
from synthboard.store.folder import Store
from synthboard.store.records import Cell, ScoreOrigin


@dataclass(frozen=True)
class Snapshot:
    store: Store
    # Sorted by dataset, generator and seed.
    cells: list[Cell]
    # What was left out, and why.
    notes: list[str]


def take_snapshot(store: Store) -> Snapshot:
    """What was last asked for is current, and nothing of an earlier version stands beside it."""
    records = {cell_id: store.cell(cell_id) for cell_id in store.cell_ids()}
    cells, notes = current_cells([cell for cell in records.values() if cell])
    if damaged := [f"{cell_id}.jsonl" for cell_id, cell in records.items() if not cell]:
        notes.append(
            f"Left out {len(damaged)} cell(s) whose record in private/cells is damaged, such as "
            f"{damaged[0]}. The command that made a cell restores it, without a refit."
        )
    latest = latest_origins(cells)
    current = [_with_current_scores(cell, latest) for cell in cells]
    notes += _score_notes(cells, current)
    return Snapshot(store, sorted(current, key=lambda c: (c.dataset, c.generator, c.seed)), notes)


def current_cells(cells: list[Cell]) -> tuple[list[Cell], list[str]]:
    """Those that no later cell supersedes, and notes on the others."""
    cells = sorted(cells, key=lambda cell: cell.requested)
    datasets = {cell.dataset: cell.data.version for cell in cells}
    generators = {cell.generator: cell.generator_version for cell in cells if not cell.is_given}
    ingredients = {name: key for cell in cells for name, key in cell.ingredients.items()}
    current, outdated = [], Counter[str]()
    for cell in cells:
        changed = [name for name, key in cell.ingredients.items() if key != ingredients[name]]
        if cell.data.version != datasets[cell.dataset]:
            outdated[f"{cell.dataset} (other rows, kinds, target or roles)"] += 1
        elif changed:
            outdated[f"{cell.generator} ({changed[0]} changed)"] += 1
        elif not cell.is_given and cell.generator_version != generators[cell.generator]:
            outdated[f"{cell.generator} (other code or settings)"] += 1
        else:
            current.append(cell)
    return current, [
        f"Left out {count} cell(s) made with an earlier version of {label}. Run them again."
        for label, count in outdated.items()
    ]


def latest_origins(cells: list[Cell]) -> dict[str, ScoreOrigin]:
    """Each metric as it was last asked for."""
    origins = [pair for cell in cells for pair in cell.origins.items()]
    return dict(sorted(origins, key=lambda pair: pair[1].requested))


def _with_current_scores(cell: Cell, latest: dict[str, ScoreOrigin]) -> Cell:
    kept = {n: o for n, o in cell.origins.items() if o.definition == latest[n].definition}
    return replace(cell, origins=kept, scores={name: cell.scores[name] for name in kept})


def _score_notes(stored: list[Cell], current: list[Cell]) -> list[str]:
    notes = []
    pairs = zip(stored, current, strict=True)
    if dropped := {name for had, has in pairs for name in had.origins.keys() - has.origins.keys()}:
        notes.append(
            f"Left out scores from an earlier definition of {', '.join(sorted(dropped))}. "
            "`synthboard rescore` renews them, without a refit."
        )
    latest = latest_origins(current)
    if old := sorted(name for name, origin in latest.items() if origin.release != release()):
        notes.append(
            f"Another version of synthboard scored {', '.join(old)}, alike for every entrant, and "
            "may have defined them differently. `synthboard rescore` renews them, without a refit."
        )
    return notes
