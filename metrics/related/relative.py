"""Metrics of children per parent and dependence across a link, scaled so that real rows get 1."""

from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.related.joining import child_counts, join
from synthboard.metrics.related.link_scores import mean_over_links
from synthboard.metrics.tables import RelatedDatasets, Tables
from synthboard.metrics.tools.contrasts import Contrasts
from synthboard.metrics.tools.dependence import compare_dependence
from synthboard.metrics.tools.real_baseline import baseline_from
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.tabular.dataset import Relationship
from synthboard.tabular.encoding import Floats


@metric(pillar="fidelity", version=2, related=True, roles=())
def cardinality_fidelity(tables: Tables) -> Measurement:
    """Measures how real the numbers of children per parent are, relative to other real rows."""

    def closeness(linked: RelatedDatasets, link: Relationship) -> pd.DataFrame:
        reference = child_counts(linked.train if linked.holdout is None else linked.holdout, link)
        # A lookup has the same rows in every dataset, and more children the larger that is.
        similarity = ks_similarity if link.parent in linked.train.owned() else _share_similarity
        if not len(reference) or not (
            real := similarity(reference, child_counts(linked.train, link))
        ):
            return pd.DataFrame()
        synthetic = similarity(reference, child_counts(linked.synthetic, link))
        value = min(synthetic / real, 1.0)
        return pd.DataFrame([{"real": real, "synthetic": synthetic, "value": value}])

    return mean_over_links(tables, closeness)


@metric(pillar="fidelity", version=2, related=True, roles=())
def intertable_dependence(tables: Tables) -> Measurement:
    """Measures how much of the children's dependence on their parents the samples keep."""

    def kept(linked: RelatedDatasets, link: Relationship) -> pd.DataFrame:
        held = [] if linked.holdout is None else [linked.holdout]
        joined = join(link, linked.train, *held, linked.synthetic)
        train, *holdout, synthetic = joined.tables
        if not joined.pairs.any() or len(np.unique(joined.parents[0])) < 2:
            return pd.DataFrame()
        rows = baseline_from(train, joined.parents[0], holdout[0] if held else None, tables.seed)
        # One row shows no dependence, just as none do.
        sample = synthetic if len(synthetic) else train.take(np.arange(1))
        contrasts = Contrasts(train, joined.sizes, tables.seed)
        found = compare_dependence(contrasts, rows, sample, joined.names, joined.pairs)
        return pd.DataFrame([] if found is None else [{"value": found.kept}])

    result = mean_over_links(tables, kept, "real children that clearly depend on their parents")
    lost = "children follow their parents no more than if they were dealt out at random"
    return result if result.score else replace(result, note=lost)


def _share_similarity(reference: Floats, counts: Floats) -> float:
    """Returns 1 minus the total variation between the parents' shares of the children."""
    shares = [each / max(each.sum(), 1) for each in (reference, counts)]
    return float(np.minimum(*shares).sum())
