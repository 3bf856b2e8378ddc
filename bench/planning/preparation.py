"""Makes real and synthetic rows ready to be scored, alike for `run`, `score` and `evaluate`."""

from synthboard.generators.model import dataset_warnings
from synthboard.metrics.privacy.control import overlap_fault
from synthboard.store.records import DatasetInfo
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split, Table
from synthboard.tabular.exchange import reuse_warnings
from synthboard.tabular.splitting import size_warnings


def given_split(train: Table, holdout: Table | None) -> tuple[Split, str | None]:
    """A split that the user made, and the fault, if any, that makes its privacy scores false."""
    if holdout is None:
        return Split(Dataset.of(train)), None
    holdout = holdout.modelled()
    return Split(Dataset.of(train), Dataset.of(holdout)), overlap_fault(train, holdout)


def given_samples(samples: Table, split: Split) -> tuple[Dataset, list[str]]:
    """Rows that were made elsewhere, and warnings of their faults. No score sees ids or text."""
    scored = Dataset.of(samples.modelled())
    return scored, reuse_warnings(samples, split.train.main) + dataset_warnings(scored, split.train)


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
