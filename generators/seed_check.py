"""Finds out, from a few small samples, whether a user's generator follows its seed."""

import contextlib

from synthboard.generators.command import Command
from synthboard.generators.model import Sampled
from synthboard.generators.outside.remote import RemoteGenerator
from synthboard.tabular.dataset import Dataset

ROWS = 50
# Sampling that is slower than this is not repeated.
MAX_SECONDS = 5
WARNING = "It ignores its seed: {}, so {}."
UNREPEATABLE = "its results can't be repeated"


def seed_warnings(sampled: Sampled) -> list[str]:
    """Warns if a user's class ignores its seed. A program would fit again, so it isn't run."""
    generator = sampled.model.generator
    if isinstance(generator, Command):
        if any("{seed}" in argument for argument in generator.arguments):
            return []
        return [WARNING.format("its arguments have no {seed}", UNREPEATABLE)]
    is_ours = type(generator).__module__.startswith("synthboard.")
    if (is_ours and not isinstance(generator, RemoteGenerator)) or sampled.model.fits_in_sample:
        return []
    if sampled.sample_seconds > MAX_SECONDS:
        return []
    # The cell has its samples, and must not fail on these.
    with contextlib.suppress(Exception):
        rows = min(ROWS, len(sampled.samples))
        first, again, other = (sampled.model.sample(rows, seed) for seed in (1, 1, 2))
        if not _same(first, again):
            return [WARNING.format("one seed gave two different samples", UNREPEATABLE)]
        if _same(first, other) and len(first.main.frame.drop_duplicates()) > 1:
            return [WARNING.format("two seeds gave the same sample", "repeats vary too little")]
    return []


def _same(first: Dataset, second: Dataset) -> bool:
    return all(first.tables[n].frame.equals(second.tables[n].frame) for n in first.owned())
