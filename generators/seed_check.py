"""Finds out, from a few small samples, whether a user's generator follows its seed."""

import contextlib

from synthboard.generators.command import Command
from synthboard.generators.model import Sampled
from synthboard.generators.outside.remote import RemoteGenerator
from synthboard.tabular.dataset import Dataset

ROWS = 50
# Sampling that is slower than this is not repeated.
MAX_SECONDS = 5
IGNORES = "It ignores its seed: {}, so {}."
UNREPEATABLE = "its results can't be repeated"


def seed_warnings(made: Sampled) -> list[str]:
    """Ours are held to their seeds by tests. A program would fit again, so it isn't run."""
    generator = made.model.generator
    if isinstance(generator, Command):
        if any("{seed}" in argument for argument in generator.arguments):
            return []
        return [IGNORES.format("its arguments have no {seed}", UNREPEATABLE)]
    is_ours = type(generator).__module__.startswith("synthboard.")
    if (is_ours and not isinstance(generator, RemoteGenerator)) or made.model.fits_in_sample:
        return []
    if made.sample_seconds > MAX_SECONDS:
        return []
    # The cell has its samples, and must not fail on these.
    with contextlib.suppress(Exception):
        rows = min(ROWS, len(made.samples))
        first, again, other = (made.model.sample(rows, seed) for seed in (1, 1, 2))
        if not _same(first, again):
            return [IGNORES.format("one seed gave two different samples", UNREPEATABLE)]
        if _same(first, other) and len(first.main.frame.drop_duplicates()) > 1:
            return [IGNORES.format("two seeds gave the same sample", "repeats vary too little")]
    return []


def _same(first: Dataset, second: Dataset) -> bool:
    return all(first.tables[n].frame.equals(second.tables[n].frame) for n in first.owned())
