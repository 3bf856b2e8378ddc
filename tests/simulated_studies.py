"""Simulated studies whose true means are known, to count false and missed † marks."""

import numpy as np

from synthboard.statistics.comparisons import not_the_best, pairwise_p_values

NOISE = 0.02


def marked(scores, overlap):
    """For scores of shape (entrants, datasets, seeds), whether each entrant gets a †."""
    entrants = {
        name: {dataset: dict(enumerate(seeds)) for dataset, seeds in enumerate(own)}
        for name, own in enumerate(scores.tolist())
    }
    out = not_the_best(pairwise_p_values(entrants, dict.fromkeys(range(scores.shape[1]), overlap)))
    return np.array([name in out for name in entrants])


def steady(rng, shape, overlap):
    """Seeds of a dataset are correlated as far as Nadeau and Bengio take overlap to make them."""
    shared = rng.normal(size=(*shape[:2], 1)) * np.sqrt(overlap)
    return NOISE * (rng.normal(size=shape) + shared) / np.sqrt(1 + overlap)


def unequal_variances(rng, shape, overlap):
    """Each entrant has its own spread on each dataset, over a range of about 50 to 1."""
    return steady(rng, shape, overlap) * rng.lognormal(size=(*shape[:2], 1))


def one_noisy_dataset(rng, shape, overlap):
    return steady(rng, shape, overlap) * np.array([10] + [0.25] * (shape[1] - 1))[:, None]


def failed_cells(rng, shape, overlap):
    return (0.8 + steady(rng, shape, overlap)) * (rng.random(shape) > 0.1)


def different_strengths(rng, shape, overlap):
    """Each entrant is truly better on some datasets and worse on others, and equal overall."""
    strengths = rng.normal(0, 0.03, (*shape[:2], 1))
    return one_noisy_dataset(rng, shape, overlap) + strengths - strengths.mean(1, keepdims=True)


def real_resplits(rng, shape, overlap):
    """Each seed splits the same tables anew, and each entrant resamples the training rows."""
    _, datasets, seeds = shape
    held, trained = round(100 * overlap), 100
    tables = (
        rng.normal(size=(datasets, 1, trained + held)) * np.arange(1, datasets + 1)[:, None, None]
    )
    rows = rng.permuted(np.repeat(tables, seeds, axis=1), axis=2)[None]
    drawn = np.take_along_axis(rows, rng.integers(0, trained, (*shape, trained)), axis=3)
    return np.exp(-np.abs(drawn.mean(axis=3) - rows[..., trained:].mean(axis=3)))


# In each of these, all entrants have the same true mean.
EQUAL_ENTRANTS = [
    *(steady, unequal_variances, one_noisy_dataset),
    *(failed_cells, different_strengths, real_resplits),
]


def mark_rates(draw, gaps, datasets, seeds, overlap, studies):
    """With entrants that truly trail by `gaps`: the share of studies with a † on one that doesn't
    trail, and the share of those that trail which have one.
    """
    rng, gaps = np.random.default_rng(0), np.array(gaps, float)
    shape = (len(gaps), datasets, seeds)
    marks = np.array(
        [marked(draw(rng, shape, overlap) - gaps[:, None, None], overlap) for _ in range(studies)]
    )
    found = marks[:, gaps > 0].mean() if gaps.any() else np.nan
    return marks[:, gaps == 0].any(axis=1).mean(), found
