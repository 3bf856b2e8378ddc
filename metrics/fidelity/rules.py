"""The share of synthetic rows that break a rule of the real ones."""

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError, ShareableError
from synthboard.common.keys import key_of
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.tables import Tables
from synthboard.tabular.digest import frame_digest
from synthboard.tabular.encoding import Flags
from synthboard.tabular.rules.coding import Coding
from synthboard.tabular.rules.finding import find_rules, rules_from_json, rules_to_json
from synthboard.tabular.rules.rule import Rule

# A row that breaks k rules earns 1 / (1 + PENALTY × k): a quarter for one, a seventh for two.
PENALTY = 3


@metric(pillar="fidelity", version=2, roles=("constraints",), higher_is_better=False)
def rule_violations(tables: Tables) -> Measurement:
    """The rules come from the training rows, and the holdout shows how often real rows slip."""
    rules = _rules(tables)
    if not rules:
        raise NotApplicable("no rule is declared, or found in the training rows")
    coding = Coding(tables.train, tables.schema)

    def broken_in(frame: pd.DataFrame) -> Flags:
        values = coding.encode(frame)
        return np.array([rule.broken(values) for rule in rules])

    real = broken_in(tables.train if tables.holdout is None else tables.holdout)
    synthetic = broken_in(tables.synthetic)
    value = np.maximum(synthetic.any(axis=0).mean() - real.any(axis=0).mean(), 0)
    score = min(_credit(synthetic) / _credit(real), 1)
    excess = (synthetic.mean(axis=1) - real.mean(axis=1)).clip(0)
    details = pd.DataFrame(
        {
            "rule": [rule.text for rule in rules],
            "source": ["declared" if rule.declared else "found" for rule in rules],
            "real": real.mean(axis=1),
            "synthetic": synthetic.mean(axis=1),
            "value": excess,
            "score": 1 - excess,
        }
    ).sort_values("score", kind="stable", ignore_index=True)
    worst = details.iloc[0]
    note = f'{worst["synthetic"]:.1%} of the synthetic rows break the rule "{worst["rule"]}"'
    doubtful = details.query("source == 'declared' and real > 0")["rule"]
    warnings = [f'Real rows break the declared rule "{text}" too.' for text in doubtful]
    return Measurement(value, score, details, note if value else "", warnings)


def _credit(broken: Flags) -> float:
    return float(np.mean(1 / (1 + PENALTY * broken.sum(axis=0))))


def _rules(tables: Tables) -> list[Rule]:
    schema, owners = tables.schema, tables.entities.get("train")
    people = None if owners is None else frame_digest(pd.DataFrame({"owner": owners}))
    key = key_of("rules", frame_digest(tables.train), people, schema.constraints, schema.rules)
    try:
        saved = tables.cache(key, lambda: rules_to_json(find_rules(tables.train, schema, owners)))
    except InputError as error:
        # It quotes only what the dataset's config declares.
        raise ShareableError(str(error)) from None
    return rules_from_json(saved)
