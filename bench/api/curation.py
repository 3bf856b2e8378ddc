"""`synthboard study`: each action says what it does, and leaves the study's tables up to date."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.common.terminal import tell
from synthboard.curation import editing, exporting, pruning, sharing
from synthboard.curation.editing import Selection
from synthboard.curation.labels import seeds_of
from synthboard.curation.merging import plan_merge, write_merge
from synthboard.curation.sources import find_source
from synthboard.curation.status import statuses
from synthboard.leaderboard.board import typed_frame
from synthboard.leaderboard.results import grouped
from synthboard.metrics.verdict import verdict_of
from synthboard.store import activity
from synthboard.store.folder import Store
from synthboard.store.outputs import resolved
from synthboard.store.pending import PendingEdit
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.writing.formulas import escape_notice
from synthboard.workflows.publishing import publish_tables, remove_report
from synthboard.workflows.stored_study import board_of

Labels = Sequence[str] | str
STATUS_COLUMNS = {
    **{"dataset": object, "generator": object, "seed": int},
    **dict.fromkeys(("state", "reason", "source"), object),
}


@dataclass(frozen=True)
class Curation:
    """Edits a study as a whole. With `dry_run`, a method only says what it would do."""

    path: Path
    config_dir: Path | str | None = None

    def status(self) -> pd.DataFrame:
        """Each cell's state: done, running, failed, stale, interrupted or never started."""
        rows = [
            (s.cell.dataset, s.cell.generator, s.cell.seed, s.state, s.reason, s.cell.source)
            for s in statuses(self._store)
        ]
        return typed_frame(rows, STATUS_COLUMNS)

    def drop(
        self,
        entrants: Labels = (),
        datasets: Labels = (),
        *,
        seeds: Sequence[int] = (),
        states: Labels = (),
        dry_run: bool = False,
    ) -> None:
        """Removes the cells that meet all the conditions given. Their rows stay until `prune`."""
        store = self._store
        chosen = Selection(_listed(entrants), _listed(datasets), seeds, _listed(states))
        edit = PendingEdit(store, key_of("drop", vars(chosen)))
        earlier = edit.cells()
        cells = editing.to_drop(store, chosen, earlier)
        tell(f"{'Would drop' if dry_run else 'Dropping'} {len({c.id for c in cells})} cell(s).")
        for (dataset, entrant), own in grouped(cells, lambda c: (c.dataset, c.generator)).items():
            tell(f"  {dataset} / {entrant} / seed {seeds_of(cell.seed for cell in own)}")
        if (cells or earlier) and not dry_run:
            with self._editing(edit, cells):
                if weighting := store.weighting():
                    store.save_weighting(weighting)
                editing.drop(store, cells)
            if any(cell.has_rows for cell in cells):
                tell("Their splits and samples stay in private/ until `synthboard study prune`.")

    def rename(self, old: str, new: str, *, only: str | None = None, dry_run: bool = False) -> None:
        """Relabels an entrant or a dataset. `only` is "entrant" or "dataset", if `old` is both."""
        store = self._store
        edit = PendingEdit(store, key_of("rename", old, new, only))
        change = editing.to_rename(store, old, new, only, edit.cells())
        tell(f"{'Would rename' if dry_run else 'Renaming'} {change.old} to {new}.")
        if not dry_run:
            with self._editing(edit, list(filter(change.applies_to, editing.every_cell(store)))):
                if (store.private / "audits").exists():
                    from synthboard.auditing.results import copy_audits

                    copy_audits(store, change.field, change.old, new)
                editing.rename(store, change)

    def prune(self, *, dry_run: bool = False, confirm: Callable[[], bool] = lambda: True) -> int:
        """Deletes the files that no cell uses, and returns their size in bytes."""
        store = self._store
        with nullcontext() if dry_run else activity.editing(store):
            found = pruning.find_unused(store)
            size = sum(each.size for each in found)
            doing = "Would delete" if dry_run else "Deleting"
            tell(f"{doing} {_megabytes(size)} that no cell uses." if found else "Nothing to prune.")
            for each in found:
                tell(f"  private/{each.folder}: {len(each.paths)} item(s), {_megabytes(each.size)}")
            if found and not dry_run:
                if not confirm():
                    raise InputError("Nothing was deleted.")
                pruning.remove(found)
        return size

    def merge(self, *others: Path | str, dry_run: bool = False) -> list[str]:
        """Takes in other studies' cells. Returns the causes for which some were kept out."""
        store, sources = Store.at(self.path), [find_source(other) for other in others]
        if any(source.store == store for source in sources):
            raise InputError("A study can't be merged into itself.")
        weightings = (each.weighting() for each in (store, *(s.store for s in sources)))
        if (weighting := next(filter(None, weightings), None)) is None:
            raise InputError("These studies have no cells.")
        needed = weighting.metric_ids(related=False)
        refusals: list[str] = []
        with nullcontext() if dry_run else activity.editing(store):
            held = take_snapshot(store).cells
            shown = {(cell.id, cell.has_rows) for cell in held}
            stored = [*store.cells(), *store.imported().cells]
            stale = [cell for cell in stored if (cell.id, cell.has_rows) not in shown]
            for source in sources:
                theirs = take_snapshot(source.store)
                merge = plan_merge(held, source, theirs.cells, needed, stale)
                tell(
                    f"{source.name}: {'would take' if dry_run else 'taking'} {len(merge.cells)} "
                    f"cell(s); {merge.already_here} are here, {merge.refusals.total()} kept out."
                )
                kept_out = [f"Kept out {n} cell(s): {why}." for why, n in merge.refusals.items()]
                if theirs.unfinished:
                    kept_out.append(f"Left out {len(theirs.unfinished)} unfinished cell(s).")
                for line in dict.fromkeys([*theirs.notes, *merge.notices, *kept_out]):
                    tell(f"  {line}")
                refusals += merge.refusals
                held = list({cell.id: cell for cell in [*held, *merge.cells]}.values())
                if not dry_run:
                    if merge.cells:
                        _remove_report(store)
                    store.save_weighting(weighting)
                    write_merge(store, merge)
        if not dry_run:
            # This scores the samples that came without a metric that the weighting needs.
            board_of(store, (), self.config_dir)
            self._publish()
        return refusals

    def share(self, out: Path | str, *, machine: str = "", force: bool = False) -> Path:
        """Writes a study with the scores and configs, and no row, real or synthetic.

        It replaces this study's own earlier share. `force` replaces another study's.
        """
        notes = sharing.share(self._store, Path(out), machine, force)
        remove_report(resolved(Path(out)))
        for line in notes:
            tell(line)
        return Path(out)

    def export(
        self,
        out: Path | str,
        format: str = "csv",
        *,
        entrants: Labels = (),
        datasets: Labels = (),
        seeds: Sequence[int] = (),
        force: bool = False,
    ) -> list[Path]:
        """Writes each cell's samples in `out`. References hold real rows, so they must be named."""
        store = self._store
        chosen = Selection(_listed(entrants), _listed(datasets), seeds)
        cells = chosen.among(take_snapshot(store).cells)
        reasons = grouped(cells, lambda cell: _why_not_exported(cell, bool(entrants)))
        cells = reasons.pop("", [])
        lines = [
            f"Left out {', '.join(sorted({cell.generator for cell in own}))}: {reason}."
            for reason, own in reasons.items()
        ]
        if not cells:
            raise InputError(" ".join(["There are no samples to export.", *lines]))
        paths, defused = exporting.export(store, cells, Path(out), format, force)
        if defused:
            lines.append(escape_notice(defused))
        for line in [*lines, *_exposure_warnings(cells)]:
            tell(line)
        return paths

    @property
    def _store(self) -> Store:
        return Store.open(self.path)

    @contextmanager
    def _editing(self, edit: PendingEdit, cells: list[Cell]) -> Iterator[None]:
        """Keeps the edit pending until the tables show it, so the same command can finish it."""
        with activity.editing(edit.store):
            edit.begin(cells)
            _remove_report(edit.store)
            yield
        self._publish()
        edit.end()

    def _publish(self) -> None:
        store = self._store
        if weighting := store.weighting():
            publish_tables(store, weighting)
        republish_audits(store)


def _remove_report(store: Store) -> None:
    """Removes it before the cells change, so that no crash leaves an outdated report."""
    if (store.root / "report.html").exists():
        tell("Removing the outdated report. `synthboard report` writes it again.")
    remove_report(store.root)


def republish_audits(store: Store) -> None:
    """Rewrites the audits' tables after the study's cells or display names have changed."""
    if (store.root / "audit.csv").exists():
        from synthboard.auditing.audit import publish_audits

        publish_audits(store)


def _listed(labels: Labels) -> Sequence[str]:
    return [labels] if isinstance(labels, str) else labels


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _why_not_exported(cell: Cell, is_named: bool) -> str:
    if not cell.has_rows:
        return "the study has only the scores"
    if cell.generation is None:
        return "some cells made no samples"
    if cell.reference and not is_named:
        return "a reference may hold real rows, and is exported only when named"
    return ""


def _exposure_warnings(cells: list[Cell]) -> list[str]:
    levels = grouped(cells, lambda cell: verdict_of(cell.scores).level)
    return [
        f"Warning: exposure is {level} for {', '.join(sorted({c.generator for c in own}))}. "
        "Treat those samples as you would the real rows."
        for level, own in levels.items()
        if level in ("serious", "untested")
    ]
