"""A sample is what one entrant makes of some rows with one seed; or else, the rows given."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from synthboard.common.keys import key_of
from synthboard.config.settings import Settings
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.digest import dataset_digest
from synthboard.weighting.scheme import Weighting


def fitted_rows_key(part: Dataset, tuned: bool) -> str:
    """A key for the training rows, with all their roles only if tuning will read those."""
    return dataset_digest(part if tuned else part.for_generator())


def objective_key(weighting: Weighting, definitions: Sequence[str]) -> str:
    return key_of(asdict(weighting) | {"name": "", "config": {}}, definitions)


def search_key(
    entrant: str, lifting: Mapping[str, int], fitted_rows: str, objective: str, seed: int
) -> str:
    """The key of tuning's trials. It leaves out their number, so a longer search reuses them."""
    return key_of(entrant, lifting, fitted_rows, objective, seed)


def sample_key(search: str, settings: Settings, rows: int) -> str:
    return key_of(search, settings.tune.trials, asdict(settings.protection), rows)


def external_sample_key(samples: Dataset, warnings: Sequence[str]) -> str:
    """The warnings count too, since they are stored with the rows and depend on the file."""
    return key_of(dataset_digest(samples), warnings)
