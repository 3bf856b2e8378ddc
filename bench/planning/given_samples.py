"""Plans the scoring of synthetic files that another tool made."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.config.composer import Composer
from synthboard.config.grid import Point, stem
from synthboard.config.labels import dataset_label, labelled_weighting, overridden
from synthboard.config.suite import metric_specs
from synthboard.generators.model import dataset_warnings
from synthboard.metrics.privacy.control import overlap_fault
from synthboard.planning.job import Job
from synthboard.planning.joining import place_of
from synthboard.planning.plan import Plan, study_for
from synthboard.store.folder import Store
from synthboard.store.frames import save_dataset
from synthboard.store.records import Cell, Generation
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.exchange import read_like, read_samples
from synthboard.tabular.loading import load
from synthboard.tabular.schema import ROLES

# What a dataset's config says of its table, rather than of one file that holds it.
OF_THE_TABLE = ("columns", "metadata", *ROLES, "credit", "licence", "source")


def with_training_file(composer: Composer, point: Point, path: Path) -> Point:
    """A named dataset's kinds and roles, for the rows that `synthboard split` wrote."""
    typed = {key.partition(".")[0] for key in overridden(composer, point.composed, "dataset")}
    kept = {key: getattr(point.dataset, key) for key in {*OF_THE_TABLE, *typed}}
    return replace(point, dataset=replace(DatasetConfig(**kept), path=str(path)))


def plan_scoring(
    composer: Composer,
    point: Point,
    holdout: Path | None,
    synthetic: Sequence[Path],
    command: str,
    out: str | None,
) -> Plan:
    if len(point.seeds) > 1:
        raise InputError(
            "`score` takes one seed, since scoring a file again is no repeat. For an interval, "
            "split, generate and score once per seed, all with one --out."
        )
    plan = Plan(point.composed, labelled_weighting(composer, point.composed), command)
    metrics = metric_specs(point.settings.metrics, plan.weighting, related=False)
    split = _real_rows(plan, point, holdout)
    train = split.train.main
    label = dataset_label(composer, point)
    place = place_of(study_for(plan, out), label, point.dataset, split, point.seeds[0])
    plan.splits[place.split_key] = lambda: place.split
    for name, path in _names(synthetic).items():
        table, warnings = read_samples(path, train, point.dataset)
        samples = Dataset.of(table.modelled())
        warnings += dataset_warnings(samples, split.train)
        sample_key = key_of(dataset_digest(samples), warnings)
        plan.savers.append(partial(_save, sample_key, samples, warnings))
        cell = Cell(
            dataset=place.dataset,
            generator=name,
            seed=point.seeds[0],
            reference=False,
            data=place.data,
            generator_version="",
            split_key=place.split_key,
            sample_key=sample_key,
            requested=plan.requested,
            command=command,
            config=plan.stored_config(point.settings) | {"generator": {}},
        )
        plan.add(Job(cell, metrics, plan.requested))
    return plan


def _real_rows(plan: Plan, point: Point, holdout_file: Path | None) -> Split:
    source = load(point.dataset)
    if source.dataset.is_related:
        raise InputError(f"`score` takes single tables, and {point.dataset.path} has several.")
    plan.notices += [f"{point.dataset_name}: {note}" for note in source.notes]
    train = source.dataset.main
    plan.largest_bytes = train.frame.size * 8
    if holdout_file is None:
        return Split(source.dataset)
    holdout = read_like(holdout_file, train, point.dataset).modelled()
    if fault := overlap_fault(train, holdout):
        raise InputError(f"{holdout_file}: {fault}")
    return Split(source.dataset, Dataset.of(holdout))


def _save(sample_key: str, samples: Dataset, warnings: list[str], store: Store) -> None:
    if store.generation(sample_key) is None:
        save_dataset(store.samples_folder(sample_key), samples)
        store.save_generation(sample_key, Generation(len(samples), warnings=warnings))


def _names(paths: Sequence[Path]) -> dict[str, Path]:
    """By stem, or where stems are alike, by what tells the paths apart."""
    distinct = list({path.resolve(): path for path in paths}.values())
    for name in (stem, lambda path: f"{path.resolve().parent.name}/{stem(path)}", str):
        if len(named := {name(path): path for path in distinct}) == len(distinct):
            break
    return named
