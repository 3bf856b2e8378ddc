"""A metric of whether real and synthetic rows are mixed among each other."""

import numpy as np

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.searches import MAX_QUERY_ROWS, equal_sized_samples, sample_rows
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import stack
from synthboard.tabular.neighbours.search import Index


@metric(pillar="fidelity", version=2, needs_random_holdout=True, roles=())
def multivariate_similarity(tables: Tables) -> Measurement:
    """Measures twice the share of pooled rows whose nearest neighbour is from the other table."""
    real, synthetic = equal_sized_samples(tables, "holdout", "synthetic")
    pool = stack(real, synthetic)
    index = Index(pool, tables.encoded.encoding)
    distinct = index.distinct
    real_counts = np.bincount(distinct.ids[: len(real)], minlength=len(distinct))
    query = sample_rows(len(pool), MAX_QUERY_ROWS, tables.rng)
    own, is_real = distinct.ids[query], query < len(real)
    # A repeated row's neighbours are its repeats; only the others need a search.
    tied, tied_real = distinct.counts[own] - 1.0, real_counts[own] - is_real.astype(np.float64)
    single = np.flatnonzero(tied == 0)
    for rows, ids in index.ties(pool.take(query[single]), tables.threads, skipped=own[single]):
        tied += np.bincount(single[rows], distinct.counts[ids], len(query))
        tied_real += np.bincount(single[rows], real_counts[ids], len(query))
    crossing = np.where(is_real, tied - tied_real, tied_real) / tied
    value = min(1.0, 2 * float(crossing.mean()))
    return Measurement(value, value, note="" if value else "no synthetic row lies among real ones")
