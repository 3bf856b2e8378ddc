"""Keys, children per parent, and trends across a link. Lookups count only as parents."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import NOT_RELATED, Linked, Tables
from synthboard.metrics.tools.similarity import ks_similarity, trend_matrix
from synthboard.tabular.dataset import Dataset, Relationship
from synthboard.tabular.encoding import Encoded, Floats, encode


@metric(pillar="fidelity", related=True, roles=())
def cardinality_shape_similarity(tables: Tables) -> Measurement:
    """`ks_complement` of the number of children per parent, childless parents included."""

    def compare(linked: Linked, link: Relationship) -> pd.DataFrame:
        real, synthetic = (_children(dataset, link) for dataset in (linked.train, linked.synthetic))
        means = {
            "real_mean": real.mean(),
            "synthetic_mean": synthetic.sum() / max(len(synthetic), 1),
        }
        return pd.DataFrame([means | {"value": ks_similarity(real, synthetic)}])

    return _over_links(tables, compare)


@metric(pillar="fidelity", related=True, roles=())
def referential_integrity(tables: Tables) -> Measurement:
    """The share of foreign keys that exist in the parent."""

    def check(linked: Linked, link: Relationship) -> pd.DataFrame:
        primary, foreign = _keys(linked.synthetic, link)
        # A missing key is no fault where real rows have them too.
        if _keys(linked.train, link)[1].hasnans:
            foreign = foreign.dropna()
        return pd.DataFrame({"value": [foreign.isin(primary).mean() if len(foreign) else 1.0]})

    return _over_links(tables, check)


@metric(pillar="fidelity", related=True, roles=())
def key_uniqueness(tables: Tables) -> Measurement:
    """The share of primary keys that are present and repeat no earlier one."""
    linked = _linked(tables)
    rows = []
    for name in linked.train.owned():
        if (key := linked.train.tables[name].primary_key) is not None:
            keys = linked.synthetic.tables[name].frame[key]
            rows.append((name, key, keys.nunique() / len(keys) if len(keys) else 1.0))
    return _mean(pd.DataFrame(rows, columns=["table", "column", "value"]), "a primary key")


@metric(pillar="fidelity", related=True, roles=())
def intertable_trends(tables: Tables) -> Measurement:
    """`pair_trends` over the pairs of a parent's column and its child's."""
    return _over_links(tables, _trends, needs="a parent's and a child's column to compare")


def _linked(tables: Tables) -> Linked:
    if tables.linked is None:
        raise NotApplicable(NOT_RELATED)
    return tables.linked


def _over_links(
    tables: Tables,
    measure: Callable[[Linked, Relationship], pd.DataFrame],
    needs: str = "a relationship",
) -> Measurement:
    linked = _linked(tables)
    owned = linked.train.owned()
    parts = {
        (link.parent, link.child, link.foreign_key): measure(linked, link)
        for link in linked.train.relationships
        if link.child in owned and len(linked.train.tables[link.parent])
    }
    if not (parts := {link: part for link, part in parts.items() if len(part)}):
        raise NotApplicable(f"needs {needs}")
    names = ["parent", "child", "foreign_key"]
    return _mean(pd.concat(parts, names=names).reset_index(names).reset_index(drop=True), needs)


def _mean(details: pd.DataFrame, needs: str) -> Measurement:
    if details.empty:
        raise NotApplicable(f"needs {needs}")
    value = float(details["value"].mean(skipna=False))
    return Measurement(value, value, details.assign(score=details["value"]))


def _keys(dataset: Dataset, link: Relationship) -> tuple[pd.Series, pd.Series]:
    parent = dataset.tables[link.parent]
    return parent.frame[parent.primary_key], dataset.tables[link.child].frame[link.foreign_key]


def _children(dataset: Dataset, link: Relationship) -> Floats:
    primary, foreign = _keys(dataset, link)
    return np.asarray(foreign.value_counts().reindex(primary, fill_value=0), np.float64)


def _trends(linked: Linked, link: Relationship) -> pd.DataFrame:
    datasets = (linked.train, linked.synthetic)
    (parent, parents), (child, children) = (
        encode([d.tables[name].frame for d in datasets], linked.train.tables[name].schema)
        for name in (link.parent, link.child)
    )
    real, synthetic = (
        _joined(*parts, link) for parts in zip(parents, children, datasets, strict=True)
    )
    groups = [parent.numeric, child.numeric, parent.categorical, child.categorical]
    names = np.array([name for group in groups for name in group], object)
    of_parent = np.repeat([True, False, True, False], [len(group) for group in groups])
    if not len(real) or of_parent.all() or not of_parent.any():
        return pd.DataFrame()
    across = of_parent[:, None] != of_parent
    scores = trend_matrix(real, synthetic, parent.sizes + child.sizes, across)
    first, second = np.nonzero(across & of_parent[:, None] & ~np.isnan(scores))
    values = scores[first, second].clip(0, 1) if len(synthetic) else 0.0
    return pd.DataFrame(
        {"parent_column": names[first], "child_column": names[second], "value": values}
    )


def _joined(parent: Encoded, child: Encoded, dataset: Dataset, link: Relationship) -> Encoded:
    """Each child row that has a parent, beside it. Of parents with one key, the first counts."""
    primary, foreign = _keys(dataset, link)
    keys = primary.reset_index(drop=True).dropna().drop_duplicates()
    places = pd.Index(keys).get_indexer(foreign)
    parent = parent.take(keys.index.to_numpy()[places[places >= 0]])
    child = child.take(np.flatnonzero(places >= 0))
    return Encoded(
        np.concatenate([parent.numbers, child.numbers]), np.concatenate([parent.codes, child.codes])
    )
