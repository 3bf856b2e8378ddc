"""A study's audits as a table for programs and one for people."""

import math
from collections.abc import Sequence

import pandas as pd

from synthboard.auditing.results import Audit
from synthboard.tables.formats import Entry, Table, as_text, wrapped

NOTES = (
    "Chance is an AUC of 0.5, and 1% found at 1% false positives. Outliers are the 5% of people "
    "who lie farthest from the others. Intervals are 95%.",
    "ε ≥ is the least epsilon that can explain the attack. It can only refute a claim.",
)


def audit_frame(audits: Sequence[Audit]) -> pd.DataFrame:
    """The epsilon belongs to all rows, so the outliers' line leaves it empty."""
    lines = []
    for audit in audits:
        claim = {
            "epsilon": math.nan if audit.epsilon is None else audit.epsilon,
            "delta": math.nan if audit.delta is None else audit.delta,
            "epsilon_lower": audit.epsilon_lower,
            "claim": _verdict_on_claim(audit),
        }
        for rows, curve in audit.rates.items():
            lines.append(
                {"dataset": audit.dataset, "generator": audit.generator, "rows": rows}
                | {"people": audit.people[rows], "fits": len(audit.sample_keys), **curve.figures}
                | (claim if rows == "all" else {"claim": ""})
                | {"most_at_risk": audit.at_risk_file}
            )
    return pd.DataFrame(lines)


def audit_text(audits: Sequence[Audit]) -> str:
    header = ["Generator", "Fits", "AUC", "Found at 1%", "Outliers: AUC", "ε ≥", "Claimed ε"]
    tables = [
        Table(f"Audit: {dataset}", header, [_row(a) for a in audits if a.dataset == dataset])
        for dataset in dict.fromkeys(audit.dataset for audit in audits)
    ]
    return "\n\n".join([*map(as_text, tables), "\n".join(map(wrapped, NOTES))]) + "\n"


def _verdict_on_claim(audit: Audit) -> str:
    if audit.epsilon is None:
        return ""
    return "refuted" if audit.epsilon_lower > audit.epsilon else "not refuted"


def _row(audit: Audit) -> list[Entry]:
    def with_interval(rows: str, name: str, style: str) -> Entry:
        value, low, high = (audit.rates[rows].figures[name + end] for end in ("", "_low", "_high"))
        return Entry(f"{value:{style}}", f"({low:{style}}–{high:{style}})")

    return [
        Entry(audit.generator),
        Entry(str(len(audit.sample_keys))),
        with_interval("all", "auc", ".2f"),
        with_interval("all", "tpr_at_1%", ".0%"),
        with_interval("outliers", "auc", ".2f"),
        Entry(f"{audit.epsilon_lower:.2f}"),
        Entry("–" if audit.epsilon is None else f"{audit.epsilon:g}, {_verdict_on_claim(audit)}"),
    ]
