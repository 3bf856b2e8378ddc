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
    factory: Factory, setting: str, max_count: int, train: Dataset, seed: int, threads: int
) -> int | None:
    """Halves the setting from `max_count` until no attack succeeds. Returns None if all do."""
    inner_train, validation = validation_split(train, seed)
    count = max_count
    while count >= 1:
        samples = fit_and_sample(partial(factory, **{setting: count}), inner_train, seed).samples
        tables = tables_of(Split(inner_train, validation), samples, seed=seed, threads=threads)
        if proven_dcr_share_risk(tables) <= MAX_RISK and not _may_be_serious(tables):
            return count
        count //= 2
    return None


def _may_be_serious(tables: Tables) -> bool:
    """Runs the tests of `exposure`. On so few rows, a large leak counts before it is certain."""
    with np.errstate(all="ignore"):
        return any(finding.seriousness(tables.tables_scored) > 0 for finding in findings(tables))
