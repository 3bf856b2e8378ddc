"""Keys, children per parent, and trends across a link. Lookups count only as parents."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.related.joining import children, join, keys_of
from synthboard.metrics.related.link_scores import linked_of, mean_of, over_links
from synthboard.metrics.tables import Linked, Tables
from synthboard.metrics.tools.similarity import ks_similarity, trend_matrix
from synthboard.tabular.dataset import Relationship


@metric(pillar="fidelity", related=True, roles=())
def cardinality_shape_similarity(tables: Tables) -> Measurement:
    """`ks_complement` of the number of children per parent, childless parents included."""

    def compare(linked: Linked, link: Relationship) -> pd.DataFrame:
        real, synthetic = (children(dataset, link) for dataset in (linked.train, linked.synthetic))
        means = {
            "real_mean": real.mean(),
            "synthetic_mean": synthetic.sum() / max(len(synthetic), 1),
        }
        return pd.DataFrame([means | {"value": ks_similarity(real, synthetic)}])

    return over_links(tables, compare)


@metric(pillar="fidelity", related=True, roles=())
def referential_integrity(tables: Tables) -> Measurement:
    """The share of foreign keys that exist in the parent."""

    def check(linked: Linked, link: Relationship) -> pd.DataFrame:
        primary, foreign = keys_of(linked.synthetic, link)
        # A missing key is no fault where real rows have them too.
        if keys_of(linked.train, link)[1].hasnans:
            foreign = foreign.dropna()
        return pd.DataFrame({"value": [foreign.isin(primary).mean() if len(foreign) else 1.0]})

    return over_links(tables, check)


@metric(pillar="fidelity", related=True, roles=())
def key_uniqueness(tables: Tables) -> Measurement:
    """The share of primary keys that are present and repeat no earlier one."""
    linked = linked_of(tables)
    rows = []
    for name in linked.train.owned():
        if (key := linked.train.tables[name].primary_key) is not None:
            keys = linked.synthetic.tables[name].frame[key]
            rows.append((name, key, keys.nunique() / len(keys) if len(keys) else 1.0))
    return mean_of(pd.DataFrame(rows, columns=["table", "column", "value"]), "a primary key")


@metric(pillar="fidelity", related=True, roles=())
def intertable_trends(tables: Tables) -> Measurement:
    """`pair_trends` over the pairs of a parent's column and its child's."""
    return over_links(tables, _trends, needs="a parent's and a child's column to compare")


def _trends(linked: Linked, link: Relationship) -> pd.DataFrame:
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
