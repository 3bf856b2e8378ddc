"""Metrics of keys, children per parent and trends across a link. Lookups count only as parents."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.related.joining import child_counts, join, keys_of
from synthboard.metrics.related.link_scores import mean_over_links, mean_score, related_datasets
from synthboard.metrics.tables import RelatedDatasets, Tables
from synthboard.metrics.tools.similarity import ks_similarity, trend_matrix
from synthboard.tabular.dataset import Relationship


@metric(pillar="fidelity", related=True, roles=())
def cardinality_shape_similarity(tables: Tables) -> Measurement:
    """Measures `ks_complement` of the number of children per parent, childless ones included."""

    def compare(linked: RelatedDatasets, link: Relationship) -> pd.DataFrame:
        real, synthetic = (
            child_counts(dataset, link) for dataset in (linked.train, linked.synthetic)
        )
        means = {
            "real_mean": real.mean(),
            "synthetic_mean": synthetic.sum() / max(len(synthetic), 1),
        }
        return pd.DataFrame([means | {"value": ks_similarity(real, synthetic)}])

    return mean_over_links(tables, compare)


@metric(pillar="fidelity", related=True, roles=())
def referential_integrity(tables: Tables) -> Measurement:
    """Measures the share of foreign keys that exist in the parent table."""

    def check(linked: RelatedDatasets, link: Relationship) -> pd.DataFrame:
        primary, foreign = keys_of(linked.synthetic, link)
        # A missing key is no fault where real rows have them too.
        if keys_of(linked.train, link)[1].hasnans:
            foreign = foreign.dropna()
        return pd.DataFrame({"value": [foreign.isin(primary).mean() if len(foreign) else 1.0]})

    return mean_over_links(tables, check)


@metric(pillar="fidelity", related=True, roles=())
def key_uniqueness(tables: Tables) -> Measurement:
    """Measures the share of primary keys that are present and repeat no earlier one."""
    linked = related_datasets(tables)
    rows = []
    for name in linked.train.owned():
        if (key := linked.train.tables[name].primary_key) is not None:
            keys = linked.synthetic.tables[name].frame[key]
            rows.append((name, key, keys.nunique() / len(keys) if len(keys) else 1.0))
    return mean_score(pd.DataFrame(rows, columns=["table", "column", "value"]), "a primary key")


@metric(pillar="fidelity", related=True, roles=())
def intertable_trends(tables: Tables) -> Measurement:
    """Measures `pair_trends` over the pairs of a parent's column and its child's."""
    return mean_over_links(tables, _trends, needs="a parent's and a child's column to compare")


def _trends(linked: RelatedDatasets, link: Relationship) -> pd.DataFrame:
    joined = join(link, linked.train, linked.synthetic)
    real, synthetic = joined.tables
    if not len(real) or not joined.pairs.any():
        return pd.DataFrame()
    scores = trend_matrix(real, synthetic, joined.sizes, joined.pairs | joined.pairs.T)
    first, second = np.nonzero(joined.pairs & ~np.isnan(scores))
    values = scores[first, second].clip(0, 1) if len(synthetic) else 0.0
    names = np.array(joined.names, object)
    return pd.DataFrame(
        {"parent_column": names[first], "child_column": names[second], "value": values}
    )
