"""Children per parent and dependence across a link, each scored so that other real rows get 1."""

from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.related.joining import children, join
from synthboard.metrics.related.link_scores import over_links
from synthboard.metrics.tables import Linked, Tables
from synthboard.metrics.tools.contrasts import Contrasts
from synthboard.metrics.tools.dependence import compare
from synthboard.metrics.tools.real_baseline import yardstick_of
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.tabular.dataset import Relationship
from synthboard.tabular.encoding import Floats


@metric(pillar="fidelity", version=2, related=True, roles=())
def cardinality_fidelity(tables: Tables) -> Measurement:
    def closeness(linked: Linked, link: Relationship) -> pd.DataFrame:
        reference = children(linked.train if linked.holdout is None else linked.holdout, link)
        # A lookup has the same rows in every dataset, and more children the larger that is.
        similarity = ks_similarity if link.parent in linked.train.owned() else _shared_alike
        if not len(reference) or not (real := similarity(reference, children(linked.train, link))):
            return pd.DataFrame()
        synthetic = similarity(reference, children(linked.synthetic, link))
        value = min(synthetic / real, 1.0)
        return pd.DataFrame([{"real": real, "synthetic": synthetic, "value": value}])

    return over_links(tables, closeness)


@metric(pillar="fidelity", version=2, related=True, roles=())
def intertable_dependence(tables: Tables) -> Measurement:
    def kept(linked: Linked, link: Relationship) -> pd.DataFrame:
        held = [] if linked.holdout is None else [linked.holdout]
        joined = join(link, linked.train, *held, linked.synthetic)
        train, *holdout, synthetic = joined.tables
        if not joined.pairs.any() or len(np.unique(joined.parents[0])) < 2:
            return pd.DataFrame()
        rows = yardstick_of(train, joined.parents[0], holdout[0] if held else None, tables.seed)
        # One row shows no dependence, just as none do.
        sample = synthetic if len(synthetic) else train.take(np.arange(1))
        contrasts = Contrasts(train, joined.sizes, tables.seed)
        found = compare(contrasts, rows, sample, joined.names, joined.pairs)
        return pd.DataFrame([] if found is None else [{"value": found.kept}])

    result = over_links(tables, kept, "real children that clearly depend on their parents")
    lost = "children follow their parents no more than if they were dealt out at random"
    return result if result.score else replace(result, note=lost)


def _shared_alike(reference: Floats, counts: Floats) -> float:
    """1 − the total variation between the parents' shares of the children."""
    shares = [each / max(each.sum(), 1) for each in (reference, counts)]
    return float(np.minimum(*shares).sum())
