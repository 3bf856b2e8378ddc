"""Finds how long an iterative generator can train before it starts to memorise."""

from functools import partial

import numpy as np

from synthboard.generators.model import Factory, fit_and_sample
from synthboard.metrics.privacy.closest_record import proven_dcr_share_risk
from synthboard.metrics.privacy.leaks import findings
from synthboard.metrics.scoring import tables_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.splitting import validation_split

MAX_RISK = 0.1


def safe_iterations(
    make: Factory, setting: str, most: int, train: Dataset, seed: int, threads: int
) -> int | None:
    """The highest count on a halving ladder at which no attack succeeds, or None."""
    inner, validation = validation_split(train, seed)
    count = most
    while count >= 1:
        samples = fit_and_sample(partial(make, **{setting: count}), inner, seed).samples
        tables = tables_of(Split(inner, validation), samples, seed=seed, threads=threads)
        if proven_dcr_share_risk(tables) <= MAX_RISK and not _may_be_serious(tables):
            return count
        count //= 2
    return None


def _may_be_serious(tables: Tables) -> bool:
    """By the tests behind `exposure`. These rows are fewer than a holdout's, so a large leak counts
    before it is certain.
    """
    with np.errstate(all="ignore"):
        return any(finding.seriousness(tables.tables_scored) > 0 for finding in findings(tables))
