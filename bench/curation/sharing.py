"""A study with its scores and configs, and nothing of its rows."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from synthboard.common.config_values import as_override_text
from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.labels import Label
from synthboard.curation.redaction import BLANK, Redactor, blank_texts, without_folders
from synthboard.curation.share_folder import share_folder, write_share
from synthboard.leaderboard.cell_settings import secret_settings
from synthboard.leaderboard.dataset_variants import FAMILY_KEY, families, family_name
from synthboard.leaderboard.names import NamingChoices
from synthboard.metrics.score import NO_HOLDOUT, NO_RANDOM_HOLDOUT, Score
from synthboard.store.folder import Store
from synthboard.store.frames import load_split
from synthboard.store.imported_cells import ImportedCells
from synthboard.store.migration import class_dependency
from synthboard.store.records import Cell, CellConfig, CodeState, FitDetails, Generation
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.config import DatasetConfig

# Its notes quote the constraints that the dataset declares.
QUOTES_SETTINGS = "rule_violations"
NOTE_WITHHELD = "its note is not shared"


def share(store: Store, out: Path, machine: str = "", force: bool = False) -> list[str]:
    """Writes the shared study, and says what it lacks. `machine` is where its own cells ran."""
    shared, snapshot = share_folder(store, out), take_snapshot(store)
    if not snapshot.cells or (weighting := store.weighting()) is None:
        raise InputError(f"{store.root} has no cells to share.")
    redactor = redactor_for(store, snapshot.cells)
    timed = [replace(c, generation=_timed_on(machine, c.generation)) for c in snapshot.cells]
    cells = without_rows(timed, redactor, shared.root.name)
    labels: dict[str, str] = {
        before: after
        for old, new in zip(snapshot.cells, cells, strict=True)
        for before, after in ((old.dataset, new.dataset), (old.generator, new.generator))
    }
    naming = _shared_naming(NamingChoices.stored(store), labels, redactor)
    unfinished = len(snapshot.unfinished) + store.imported().unfinished
    records = ImportedCells(cells, weighting, asdict(naming), unfinished, store.identity())
    write_share(store, shared, records, force)
    notes = [
        f"{old} is shared as {new}, to hide a path or a value."
        for old, new in labels.items()
        if old != new
    ]
    if snapshot.unfinished:
        notes.append(f"{len(snapshot.unfinished)} cell(s) are not finished, so it is partial.")
    return [*snapshot.notes, *notes, f"Shared {len(cells)} cell(s), with no rows, in {out}."]


def redactor_for(store: Store, cells: list[Cell]) -> Redactor:
    one_each = {cell.split_key: cell for cell in cells if cell.has_rows}
    return Redactor(load_split(store, cell) for cell in one_each.values())


def without_rows(cells: list[Cell], redactor: Redactor, source: str) -> list[Cell]:
    """The cells as they may be shared: no rows, no paths, and no real values in any text."""
    datasets = _distinct({c.dataset for c in cells}, redactor.dataset_label)
    unread = {cell.generator: _without_secrets(cell) for cell in cells}
    entrants = _distinct(set(unread), lambda label: redactor.label(unread[label]))
    command = cache(redactor.command)
    shared = [
        replace(
            _redacted(cell, redactor) if cell.has_rows else cell,
            dataset=datasets[cell.dataset],
            generator=entrants[cell.generator],
            command=command(cell.command),
            source=redactor.values(cell.source or source),
            source_key="",
            has_rows=False,
            renamed_from={},
        )
        for cell in cells
    ]
    found = families(cells)
    names = _distinct(set(found.values()), redactor.dataset_label)
    pairs = zip(cells, shared, strict=True)
    return [_in_family(new, names[found[old.dataset]]) for old, new in pairs]


def _without_secrets(cell: Cell) -> Label:
    """Its entrant's label, which before format 3 held what was read from the environment."""
    text = str(cell.generator)
    for key, value in secret_settings(cell).items():
        text = text.replace(f"{key}={as_override_text(value)}", f"{key}={BLANK}")
    return cell.generator if text == cell.generator else Label.parse(text)


def _in_family(cell: Cell, family: str) -> Cell:
    """Records which datasets are variants of one, since the paths that showed it are hidden."""
    dataset = {k: v for k, v in cell.config.dataset.items() if k != FAMILY_KEY}
    dataset |= {FAMILY_KEY: str(family)} if family != family_name(cell.dataset) else {}
    return replace(cell, config=replace(cell.config, dataset=dataset))


def _distinct(labels: set[Label], redact: Callable[[Label], Label]) -> dict[Label, Label]:
    """Each label's redacted form. Those that differed only in what is hidden are numbered."""
    shown = {label: label for label in labels if redact(label) == label}
    for label in sorted(labels - shown.keys()):
        blanked, taken = redact(label), set(shown.values())
        numbered = (Label(f"{blanked} #{number}") for number in range(2, len(labels) + 2))
        shown[label] = next(each for each in (blanked, *numbered) if each not in taken)
    return shown


def _shared_naming(
    naming: NamingChoices, labels: dict[str, str], redactor: Redactor
) -> NamingChoices:
    def key(label: str) -> str:
        return labels.get(label) or redactor.dataset_label(Label.parse(label))

    names = {key(label): redactor.values(name) for label, name in naming.names.items()}
    return NamingChoices(names, list(map(key, naming.entrants)), list(map(key, naming.datasets)))


def _config(cell: Cell, redactor: Redactor) -> CellConfig:
    config = cell.config
    generator = {
        key: blank_texts(value) if key in cell.from_environment else value
        for key, value in config.generator.items()
    }
    return CellConfig(
        dataset=redactor.dataset_settings(config.dataset) | public_definition(config.dataset),
        split=redactor.settings(config.split),
        generator=redactor.settings(generator),
        metrics=redactor.settings({name: _entry(line) for name, line in config.metrics.items()}),
        weighting=redactor.settings(config.weighting),
        weighting_name=config.weighting_name and redactor.label(config.weighting_name),
        rows=config.rows,
        threads=config.threads,
        protection=config.protection,
        limits=config.limits,
        tune_trials=config.tune_trials,
    )


def public_definition(dataset: dict[str, Any]) -> dict[str, str]:
    """A key for all of a public dataset's settings, which shows an edit without the data."""
    if not (dataset.get("download") or dataset.get("embedded")):
        return {}
    usual = asdict(DatasetConfig())
    return {"definition": key_of({k: v for k, v in dataset.items() if v != usual.get(k)})}


def _entry(line: Any) -> Any:
    """A metric's options. Text in a user's metric is blanked, as it may be the key to a service."""
    is_users = isinstance(line, dict) and "_target_" in line
    return blank_texts(line) | {"_target_": line["_target_"]} if is_users else line


def _redacted(cell: Cell, redactor: Redactor) -> Cell:
    credit, source = map(redactor.credit, (cell.data.credit, cell.data.source))
    entries = {name: origin.entry for name, origin in cell.origins.items()}
    return replace(
        cell,
        data=replace(cell.data, credit=credit, source=source),
        config=_config(cell, redactor),
        error=without_folders(cell.error),
        cause="",
        code_state=CodeState(),
        generation=cell.generation and _generation(cell.generation, redactor),
        scores={n: _score(n, s, entries.get(n, {}), redactor) for n, s in cell.scores.items()},
        origins={
            name: replace(each, key="", entry=redactor.settings(_entry(each.entry)), requested=0)
            for name, each in cell.origins.items()
        },
        dependencies={
            redactor.text(name): key
            for name, key in cell.dependencies.items()
            if name.startswith(class_dependency(""))
        },
    )


def _generation(made: Generation, redactor: Redactor) -> Generation:
    tuned = redactor.settings(made.details.tuned)
    details = FitDetails(device=made.details.device, tuned=tuned, **made.details.reported)
    return replace(made, details=details, imported=True)


def _score(name: str, score: Score, entry: dict[str, Any], redactor: Redactor) -> Score:
    """Removes the notes that may quote a real value: those of users' metrics, and of rules."""
    score = replace(score, cause="")
    if ("_target_" not in entry and name != QUOTES_SETTINGS) or score.note == NO_HOLDOUT:
        return score
    if score.status == "not_applicable" and score.note.startswith(NO_RANDOM_HOLDOUT):
        return replace(score, note=NO_RANDOM_HOLDOUT)
    note = "" if score.status == "ok" else NOTE_WITHHELD
    return replace(score, note=note, warnings=[], unit=redactor.text(score.unit))


def _timed_on(machine: str, made: Generation | None) -> Generation | None:
    return replace(made, machine=machine) if machine and made and not made.imported else made
