"""Plans the scoring of synthetic files that another tool made."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.config.composer import Composer
from synthboard.config.grid import SweepPoint, stem
from synthboard.config.labels import dataset_label, labelled_weighting, overridden
from synthboard.planning.datasets import DatasetLoader
from synthboard.planning.identity.dataset import split_key, unordered_split
from synthboard.planning.identity.sample import external_sample_key
from synthboard.planning.job import Job
from synthboard.planning.plan import Plan
from synthboard.planning.preparation import dataset_info, external_samples, external_split
from synthboard.planning.suite import metric_specs
from synthboard.store.folder import Store
from synthboard.store.frames import save_dataset
from synthboard.store.records import Cell, Generation
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.exchange import read_like, read_samples
from synthboard.tabular.schema import ROLES

# What a dataset's config says of its table, rather than of one file that holds it.
TABLE_SETTINGS = (
    *("columns", "metadata", "constraints", "group_by", "missing_codes", "orders", "unique"),
    *(*ROLES, "rules", "credit", "licence", "source"),
)


def with_training_file(composer: Composer, point: SweepPoint, path: Path) -> SweepPoint:
    """The point with a named dataset's kinds and roles, but the rows of this file."""
    typed = {key.partition(".")[0] for key in overridden(composer, point.composed, "dataset")}
    kept = {key: getattr(point.dataset, key) for key in {*TABLE_SETTINGS, *typed}}
    return replace(point, dataset=replace(DatasetConfig(**kept), path=str(path)))


def plan_scoring(
    composer: Composer,
    point: SweepPoint,
    holdout: Path | None,
    synthetic: Sequence[Path],
    command: str,
) -> Plan:
    if len(point.seeds) > 1:
        raise InputError(
            "`score` takes one seed, since scoring a file again is no repeat. For an interval, "
            "split, generate and score once per seed, all with one --out."
        )
    plan = Plan(point.composed, labelled_weighting(composer, point.composed), command)
    metrics = metric_specs(point.settings.metrics, plan.weighting, related=False)
    split, seed = _real_rows(plan, point, holdout), point.seeds[0]
    key, data = split_key(split), dataset_info(split, unordered_split(split).table, point.dataset)
    plan.splits[key] = lambda: split
    for name, path in _names(synthetic).items():
        table, of_the_file = read_samples(path, split.train.main, point.dataset)
        samples, warnings = external_samples(table, split)
        warnings += of_the_file
        sample_key = external_sample_key(samples, warnings)
        plan.sample_writers.append(partial(_save, sample_key, samples, warnings))
        cell = Cell(
            dataset=dataset_label(composer, point),
            generator=Label(name),
            seed=seed,
            reference=False,
            data=data,
            generator_version="",
            split_key=key,
            sample_key=sample_key,
            requested=plan.requested,
            command=command,
            config=plan.stored_config(replace(point.settings, generator={})),
        )
        plan.add(Job(cell, metrics, plan.requested, **point.hydra_view(seed)))
    return plan


def _real_rows(plan: Plan, point: SweepPoint, holdout_file: Path | None) -> Split:
    loader = DatasetLoader(plan.notices)
    dataset = loader.source(point, from_split=True).dataset
    if dataset.is_related:
        raise InputError(f"`score` takes single tables, and {point.dataset.path} has several.")
    plan.largest_bytes = loader.largest_bytes
    holdout = read_like(holdout_file, dataset.main, point.dataset) if holdout_file else None
    split, fault = external_split(dataset.main, holdout)
    if fault:
        raise InputError(f"{holdout_file}: {fault}")
    return split


def _save(sample_key: str, samples: Dataset, warnings: list[str], store: Store) -> None:
    if store.generation(sample_key) is None:
        save_dataset(store.samples_folder(sample_key), samples)
        store.save_generation(sample_key, Generation(len(samples), warnings=warnings))


def _names(paths: Sequence[Path]) -> dict[str, Path]:
    """An entrant's name for each file: its stem, or more of its path where stems are alike."""
    distinct = list({path.resolve(): path for path in paths}.values())
    for name in (stem, lambda path: f"{path.resolve().parent.name}/{stem(path)}", str):
        if len(named := {name(path): path for path in distinct}) == len(distinct):
            break
    return named
