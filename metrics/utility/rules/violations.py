"""The share of synthetic rows that could not be real."""

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.searches import Side, independent_rows, rows_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.rows import fingerprints
from synthboard.metrics.utility.rules.declared import Declared
from synthboard.metrics.utility.rules.found import Search
from synthboard.tabular.distinct import stack
from synthboard.tabular.encoding import Encoded

MOST_ROWS_SEARCHED = 20_000
# With more rows than this to each distinct one, a table simply has few possible rows.
COMMON_REPEATS = 10


@metric(pillar="utility", roles=("constraints",), higher_is_better=False)
def rule_violations(tables: Tables) -> Measurement:
    encoded, schema = tables.encoded, tables.schema
    sides: list[Side] = ["train"] if tables.holdout is None else ["train", "holdout"]
    real = stack(*(rows_of(tables, side) for side in sides))
    declared = Declared(real, encoded.encoding)
    rules = {rule.text: (rule, "declared") for rule in map(declared.rule, schema.constraints)}
    is_date = np.array([schema.columns[name] == "datetime" for name in schema.numeric], bool)
    for rule in Search(_sample(tables, sides), real, encoded.encoding, is_date).rules():
        rules.setdefault(rule.text, (rule, "found"))
    if not rules:
        raise NotApplicable("no rule is declared under `constraints`, or found in the real rows")
    breaks_any, rows = np.zeros(len(encoded.synthetic), bool), []
    for rule, source in rules.values():
        broken = rule.broken(encoded.synthetic)
        breaks_any |= broken
        in_real = rule.broken(real).mean() if source == "declared" else 0.0
        rows.append((rule.text, source, in_real, broken.mean(), 1 - broken.mean()))
    details = pd.DataFrame(rows, columns=["rule", "source", "real", "value", "score"])
    details = details.sort_values("score", kind="stable", ignore_index=True)
    worst, value = details.iloc[0], breaks_any.mean()
    note = f'{worst["value"]:.1%} of the synthetic rows break the rule "{worst["rule"]}"'
    doubtful = details.loc[details["real"] > 0, "rule"]
    warnings = [f'Real rows break the declared constraint "{text}" too.' for text in doubtful]
    return Measurement(value, 1 - value, details, note if value else "", warnings)


def _sample(tables: Tables, sides: list[Side]) -> Encoded:
    """Rows that are each fresh evidence: one to an entity, and no accidental repeats."""
    parts = [rows_of(tables, side).take(independent_rows(tables, side)) for side in sides]
    rows = stack(*(part.take(np.arange(min(len(part), MOST_ROWS_SEARCHED))) for part in parts))
    distinct = np.sort(np.unique(fingerprints(rows), return_index=True)[1])
    return rows if len(distinct) * COMMON_REPEATS < len(rows) else rows.take(distinct)
