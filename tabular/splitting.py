"""Divides a dataset's entities between training, the holdout and fresh rows."""

import math

import numpy as np

from synthboard.common.errors import InputError
from synthboard.common.seeds import stream, stream_seed
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, Source, Split, Table
from synthboard.tabular.related.entities import Rows, take_entities

MIN_PART_ROWS = 5
STEADY_TRAIN_ROWS = 100
STEADY_HOLDOUT_ROWS = 50
NUMERIC_STRATA = 10
VALIDATION_SHARE = 0.2
PUBLISHED_SEED = 1234


def split(source: Source, config: SplitConfig, seed: int) -> Split:
    """Each part comes in random order, so that its first rows are a fair sample of it."""
    _check_shares(config)
    if config.fixed:
        return _published(source, config.holdout)
    dataset = source.dataset
    sizes = [round(share * len(dataset)) for share in (config.holdout, config.fresh) if share]
    _check_sizes(dataset, [len(dataset) - sum(sizes), *sizes])
    return Split(*_divide(dataset, sizes, stream(seed, "split")))


def carve(dataset: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """The rest, and a stratified part that has this share of the entities. Neither is empty."""
    if not 0 < share < 1 or len(dataset) < 2:
        raise InputError(f"Can't set aside a share of {share} of {len(dataset)} rows.")
    size = min(max(round(share * len(dataset)), 1), len(dataset) - 1)
    rest, part = _divide(dataset, [size], stream(seed, "carve"))
    return rest, part


def validation_split(train: Dataset, seed: int) -> tuple[Dataset, Dataset]:
    """The rows that tuning and early stopping fit on, and those that they judge by."""
    return carve(train, VALIDATION_SHARE, stream_seed(seed, "validation"))


def at_most(dataset: Dataset, count: int) -> Dataset:
    """A stratified sample of the entities, in their order, and the same for every seed."""
    if len(dataset) <= count:
        return dataset
    _, rows = _stratified(dataset.main, [count], stream(0, "max_rows"))
    return take_entities(dataset, np.sort(rows))


def size_warnings(split: Split) -> list[str]:
    train = len(split.train)
    holdout = None if split.holdout is None else len(split.holdout)
    if train >= STEADY_TRAIN_ROWS and (holdout is None or holdout >= STEADY_HOLDOUT_ROWS):
        return []
    held = "" if holdout is None else f" and {holdout} held out"
    return [
        f"Only {train} {_unit(split.train)} for training{held}: so few rows give noisy scores. "
        "Compare over several seeds."
    ]


def _divide(dataset: Dataset, sizes: list[int], rng: np.random.Generator) -> list[Dataset]:
    parts = _stratified(dataset.main, sizes, rng)
    return [take_entities(dataset, rng.permutation(rows)) for rows in parts]


def _stratified(table: Table, sizes: list[int], rng: np.random.Generator) -> list[Rows]:
    """The rest, then parts of these sizes. Evenly spaced picks give each stratum its share."""
    strata = _strata(table)
    shuffled = rng.permutation(len(table))
    strata = rng.permutation(strata.max() + 1)[strata]
    rest = shuffled[np.argsort(strata[shuffled], kind="stable")]
    parts = []
    for size in sizes:
        picks = (np.arange(size) * len(rest) + rng.integers(len(rest))) // size
        parts.append(rest[picks])
        rest = np.delete(rest, picks)
    return [rest, *parts]


def _strata(table: Table) -> Rows:
    """The target's class, or its decile. Rows without a target are stratum 0."""
    target = table.schema.target
    if target is None:
        return np.zeros(len(table), np.intp)
    column = table.frame[target]
    if table.schema.columns[target] == "categorical":
        return np.asarray(column.cat.codes, np.intp) + 1
    ranks = column.rank(pct=True).to_numpy(np.float64, na_value=0)
    return np.asarray(np.ceil(ranks * NUMERIC_STRATA), np.intp)


def _published(source: Source, share: float) -> Split:
    dataset = source.dataset
    if (holdout := source.published_holdout) is not None:
        rng = stream(PUBLISHED_SEED, "split")
        return Split(*(take_entities(d, rng.permutation(len(d))) for d in (dataset, holdout)))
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
    if min(sizes) < MIN_PART_ROWS:
        raise InputError(
            f"Too few rows to split and score: {len(dataset)} {_unit(dataset)} would make parts "
            f"of {', '.join(map(str, sizes))}, and each needs at least {MIN_PART_ROWS}. "
            "Use more rows."
        )


def _unit(dataset: Dataset) -> str:
    return f"rows of '{dataset.root}'" if dataset.is_related else "rows"
