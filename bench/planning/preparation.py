"""Makes real and synthetic rows ready to be scored, alike for `run`, `score` and `evaluate`."""

from synthboard.generators.model import dataset_warnings
from synthboard.metrics.privacy.holdout_overlap import overlap_problem
from synthboard.store.records import DatasetInfo
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split, TypedTable
from synthboard.tabular.exchange import reuse_warnings
from synthboard.tabular.people.grouping import shared_people_problem
from synthboard.tabular.splitting import size_warnings


def external_split(train: TypedTable, holdout: TypedTable | None) -> tuple[Split, str | None]:
    """A split that the user made, and the fault, if any, that makes its privacy scores false."""
    if holdout is None:
        return Split(Dataset.of(train)), None
    fault = overlap_problem(train, holdout) or shared_people_problem(train, holdout)
    return Split(Dataset.of(train), Dataset.of(holdout)), fault


def external_samples(samples: TypedTable, split: Split) -> tuple[Dataset, list[str]]:
    """Rows that were made elsewhere, with any ids and text, and warnings of their faults."""
    of_values = dataset_warnings(Dataset.of(samples.modelled()), split.train)
    return Dataset.of(samples), reuse_warnings(samples, split.train.main) + of_values


def dataset_info(split: Split, version: str, config: DatasetConfig) -> DatasetInfo:
    return DatasetInfo(
        version=version,
        train_rows=len(split.train),
        holdout_rows=len(split.holdout or ()),
        credit=config.credit or "",
        licence=config.licence or "",
        source=config.source or "",
        warnings=size_warnings(split),
    )
