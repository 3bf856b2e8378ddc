"""Plans an audit as an ordinary sweep over seeds, with the rows split in halves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.labels import Label
from synthboard.config.composer import Composer
from synthboard.config.grid import SweepGrid, expand
from synthboard.config.labels import dataset_label
from synthboard.planning.datasets import DatasetLoader
from synthboard.planning.plan import Plan
from synthboard.planning.sweep import plan_sweep
from synthboard.store.folder import Store
from synthboard.tabular.dataset import Dataset

FITS_SETTING = "audit.fits"
DEFAULT_FITS, MIN_FITS, MAX_FITS = 32, 8, 2000


@dataclass(frozen=True)
class AuditPlan:
    sweep: Plan
    datasets: dict[Label, Dataset]


def audit_grid(
    composer: Composer, overrides: Sequence[str], files: Sequence[Path], target: str | None
) -> SweepGrid:
    numbers, others = {FITS_SETTING: DEFAULT_FITS, "seed": 0}, []
    for override in composer.parse(overrides):
        key, line = override.key_or_group, str(override.input_line)
        if key in numbers:
            value = override.value()
            if type(value) is not int:
                raise InputError(f"{line}: an audit takes one whole number here.")
            numbers[key] = value
        elif key.partition(".")[0] == "audit":
            raise unknown_name("setting", key, [FITS_SETTING])
        elif key.partition(".")[0] == "split" and line != "split=halves":
            raise InputError(
                f"{line}: an audit always fits on random halves. To train on fewer rows, set "
                "dataset.max_rows to twice their number."
            )
        else:
            others.append(line)
    fits, first_seed = numbers[FITS_SETTING], numbers["seed"]
    if not MIN_FITS <= fits <= MAX_FITS:
        raise InputError(f"{FITS_SETTING} must be from {MIN_FITS} to {MAX_FITS:,}, not {fits}.")
    seeds = f"seed=range({first_seed},{first_seed + fits})"
    return expand(composer, [*others, "split=halves", seeds], files, target)


def plan_audit(
    composer: Composer, grid: SweepGrid, command: str, force: bool, dry_run: bool = False
) -> AuditPlan:
    loader = DatasetLoader([])
    datasets = {dataset_label(composer, p): loader.source(p).dataset for p in grid.points}
    for label, dataset in datasets.items():
        if dataset.is_related:
            raise InputError(f"An audit takes single tables, and {label} has several.")
    return AuditPlan(plan_sweep(composer, grid, command, force, dry_run), datasets)


def audit_store(out: Path | str | None) -> Store:
    return Store.at(out or Path("results", "audit"))
