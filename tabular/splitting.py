"""Divides a dataset's entities between training, the holdout and fresh rows."""

import math

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.seeds import stream, stream_seed
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, DatasetSource, Split, TypedTable
from synthboard.tabular.encoding import Ints
from synthboard.tabular.related.entities import entity_count, people_of, take_entities

MIN_PART_ROWS = 5
MIN_PART_PEOPLE = 2
ENOUGH_TRAIN_ROWS = 100
ENOUGH_HELD_ROWS = 50
NUMERIC_STRATA = 10
VALIDATION_SHARE = 0.2
PUBLISHED_SEED = 1234


def split(source: DatasetSource, config: SplitConfig, seed: int) -> Split:
    """Splits a dataset. Each part is shuffled, so that its first rows are a fair sample of it."""
    _check_shares(config)
    if config.fixed:
        whole, seed = _published_split(source, config.holdout), PUBLISHED_SEED
    else:
        sizes = _held_out_sizes(source.dataset, config)
        whole = Split(*_divide(source.dataset, sizes, stream(seed, "split")))
    return whole if config.train_rows is None else _with_fewer_rows(whole, config.train_rows, seed)


def training_entities(dataset: Dataset, config: SplitConfig, seed: int) -> Ints:
    """Returns the positions of the entities that `split` puts in training, unless it is fixed."""
    if config.train_rows is not None:
        raise InputError("An audit fits on whole halves. Unset split.train_rows.")
    return _stratified(dataset.main, _held_out_sizes(dataset, config), stream(seed, "split"))[0]


def carve(dataset: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """Returns the rest, and a stratified part with this share of the entities. Neither is empty."""
    count = entity_count(dataset)
    if not 0 < share < 1 or count < 2:
        raise InputError(f"Can't set aside a share of {share} of {count} {_unit_name(dataset)}.")
    size = min(max(round(share * count), 1), count - 1)
    rest, part = _divide(dataset, [size], stream(seed, "carve"))
    return rest, part


def validation_split(train: Dataset, seed: int) -> tuple[Dataset, Dataset]:
    """Returns the rows that tuning and early stopping fit on, and those that they validate on."""
    return carve(train, VALIDATION_SHARE, stream_seed(seed, "validation"))


def sample_at_most(dataset: Dataset, count: int) -> Dataset:
    """Takes a stratified sample of whole entities, in their order, that no seed changes."""
    if len(dataset) <= count:
        return dataset
    rng, sizes = stream(0, "max_rows"), np.bincount(people_of(dataset.main))
    _, chosen = _stratified(dataset.main, [max(count * len(sizes) // len(dataset), 1)], rng)
    # People differ in their rows, so those chosen may have too many.
    chosen = rng.permutation(chosen)
    fitting = max(np.count_nonzero(sizes[chosen].cumsum() <= count), 1)
    return take_entities(dataset, np.sort(chosen[:fitting]))


def size_warnings(split: Split) -> list[str]:
    train = entity_count(split.train)
    holdout = None if split.holdout is None else entity_count(split.holdout)
    if train >= ENOUGH_TRAIN_ROWS and (holdout is None or holdout >= ENOUGH_HELD_ROWS):
        return []
    held = "" if holdout is None else f" and {holdout} held out"
    return [
        f"Only {train} {_unit_name(split.train)} for training{held}: so few give noisy scores. "
        "Compare over several seeds."
    ]


def _with_fewer_rows(whole: Split, count: int, seed: int) -> Split:
    """Shrinks the training rows, and the fresh ones too, which stand for a perfect sample."""
    if not MIN_PART_ROWS <= count <= len(whole.train):
        raise InputError(
            f"split.train_rows must be from {MIN_PART_ROWS} to {len(whole.train)}, which is all "
            f"that this split has for training, not {count}. `null` takes them all."
        )
    train = _nested_sample(whole.train, count, seed)
    if len(train) < MIN_PART_ROWS or entity_count(train) < MIN_PART_PEOPLE:
        raise InputError(
            f"split.train_rows={count} is too few: people are kept whole, and training needs at "
            f"least {MIN_PART_PEOPLE} people and {MIN_PART_ROWS} rows."
        )
    return Split(train, whole.holdout, whole.fresh and _nested_sample(whole.fresh, count, seed))


def _nested_sample(dataset: Dataset, count: int, seed: int) -> Dataset:
    """Takes whole entities with up to `count` rows, stratified. A higher count only adds more."""
    rng, people = stream(seed, "train_rows"), people_of(dataset.main)
    strata = _entity_strata(dataset.main)
    # Each stratum's members stand at even steps along one queue, so any front of it is stratified.
    positions = np.empty(len(strata))
    for members in pd.Series(strata).groupby(strata).indices.values():
        positions[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
    queue = np.argsort(positions, kind="stable")
    chosen = queue[: max(np.count_nonzero(np.bincount(people)[queue].cumsum() <= count), 1)]
    if dataset.main.schema.group_by is None:
        return take_entities(dataset, np.sort(chosen))
    return Dataset.of(dataset.main.take(np.flatnonzero(np.isin(people, chosen))))


def _held_out_sizes(dataset: Dataset, config: SplitConfig) -> list[int]:
    count = entity_count(dataset)
    sizes = [round(share * count) for share in (config.holdout, config.fresh) if share]
    _check_sizes(dataset, [count - sum(sizes), *sizes])
    return sizes


def _divide(dataset: Dataset, sizes: list[int], rng: np.random.Generator) -> list[Dataset]:
    parts = _stratified(dataset.main, sizes, rng)
    return [_shuffle_rows(take_entities(dataset, rng.permutation(part)), rng) for part in parts]


def _shuffle_rows(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """Separates each person's rows, or the first rows would all be a few people's."""
    if dataset.main.schema.group_by is None:
        return dataset
    return Dataset.of(dataset.main.take(rng.permutation(len(dataset))))


def _stratified(table: TypedTable, sizes: list[int], rng: np.random.Generator) -> list[Ints]:
    """Returns the rest, then parts of these sizes. Even spacing gives each stratum its share."""
    strata = _entity_strata(table)
    shuffled = rng.permutation(len(strata))
    strata = rng.permutation(strata.max() + 1)[strata]
    rest = shuffled[np.argsort(strata[shuffled], kind="stable")]
    parts = []
    for size in sizes:
        picks = (np.arange(size) * len(rest) + rng.integers(len(rest))) // size
        parts.append(rest[picks])
        rest = np.delete(rest, picks)
    return [rest, *parts]


def _entity_strata(table: TypedTable) -> Ints:
    """Returns each entity's stratum, which for a person is that of their first row."""
    strata = _strata(table)
    if table.schema.group_by is None:
        return strata
    return strata[np.unique(people_of(table), return_index=True)[1]]


def _strata(table: TypedTable) -> Ints:
    """Returns each row's target class or decile. Rows without a target are stratum 0."""
    target = table.schema.target
    if target is None:
        return np.zeros(len(table), np.intp)
    column = table.frame[target]
    if table.schema.columns[target] == "categorical":
        return np.asarray(column.cat.codes, np.intp) + 1
    ranks = column.rank(pct=True).to_numpy(np.float64, na_value=0)
    return np.asarray(np.ceil(ranks * NUMERIC_STRATA), np.intp)


def _published_split(source: DatasetSource, share: float) -> Split:
    dataset = source.dataset
    if (holdout := source.published_holdout) is not None:
        rng = stream(PUBLISHED_SEED, "split")
        train, test = (d.main.take(rng.permutation(len(d))) for d in (dataset, holdout))
        return Split(Dataset.of(train), Dataset.of(test))
    if dataset.main.schema.group_by is not None:
        return split(source, SplitConfig(share), PUBLISHED_SEED)
    rows = np.arange(source.published_skip_rows, len(dataset))
    if (target := dataset.main.schema.target) is not None:
        rows = rows[dataset.main.frame[target].notna().to_numpy()[rows]]
    np.random.RandomState(PUBLISHED_SEED).shuffle(rows)
    cut = math.floor(len(rows) * (1 - share))
    _check_sizes(dataset, [cut, len(rows) - cut])
    return Split(take_entities(dataset, rows[:cut]), take_entities(dataset, rows[cut:]))


def _check_shares(config: SplitConfig) -> None:
    if not (config.holdout > 0 and config.fresh >= 0 and config.holdout + config.fresh < 1):
        raise InputError(
            f"split.holdout={config.holdout} and split.fresh={config.fresh} must be shares that "
            "leave rows for training, with a holdout above 0."
        )
    if config.fixed and config.fresh:
        raise InputError("The published split has no fresh rows. Use split=thirds.")


def _check_sizes(dataset: Dataset, sizes: list[int]) -> None:
    if (column := dataset.main.schema.group_by) is not None:
        rows = min(sizes) * len(dataset) / sum(sizes)
        if min(sizes) < MIN_PART_PEOPLE or rows < MIN_PART_ROWS:
            raise InputError(
                f"Too few people to split and score: the {sum(sizes)} values of '{column}' would "
                f"make parts of {', '.join(map(str, sizes))}, and each needs at least "
                f"{MIN_PART_PEOPLE} people and {MIN_PART_ROWS} rows. Use more rows or "
                "split=halves or, if these are not people, dataset.group_by=false."
            )
    elif min(sizes) < MIN_PART_ROWS:
        raise InputError(
            f"Too few rows to split and score: {len(dataset)} {_unit_name(dataset)} would make "
            f"parts of {', '.join(map(str, sizes))}, and each needs at least {MIN_PART_ROWS}. "
            "Use more rows."
        )


def _unit_name(dataset: Dataset) -> str:
    if dataset.main.schema.group_by is not None:
        return "people"
    return f"rows of '{dataset.root}'" if dataset.is_related else "rows"
