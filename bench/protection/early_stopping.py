"""Finds how long an iterative generator can train before it starts to memorise."""

from functools import partial

from synthboard.generators.model import Factory, fit_and_sample
from synthboard.metrics.privacy.closest import proven_dcr_share_risk
from synthboard.metrics.tables import Tables
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.splitting import validation_split

MAX_RISK = 0.1


def safe_iterations(
    make: Factory, setting: str, most: int, train: Dataset, seed: int, threads: int
) -> int | None:
    """The highest count on a halving ladder whose proven risk is low enough, or None."""
    inner, validation = validation_split(train, seed)
    real = inner.main.modelled()
    count = most
    while count >= 1:
        samples = fit_and_sample(partial(make, **{setting: count}), inner, seed).samples
        tables = Tables(
            train=real.frame,
            synthetic=samples.main.frame,
            schema=real.schema,
            holdout=validation.main.modelled().frame,
            seed=seed,
            threads=threads,
        )
        if proven_dcr_share_risk(tables) <= MAX_RISK:
            return count
        count //= 2
    return None
