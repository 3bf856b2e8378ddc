"""Which metrics a run scores: its suite, and whatever its weighting needs."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from synthboard.common.errors import InputError
from synthboard.metrics.registry import request
from synthboard.planning.identity.score import metric_definition, portable_metric_key
from synthboard.planning.job import MetricSpec
from synthboard.weighting.scheme import Weighting

# The verdict that goes with any privacy score. No composite depends on it.
VERDICT = "exposure"


def as_entry(line: Any) -> dict[str, Any]:
    if not isinstance(line, str | Mapping | None):
        raise InputError(f"A suite's line is `id: {{options}}` or `id: import.path`, not {line!r}.")
    return {"_target_": line} if isinstance(line, str) else dict(line or {})


def metric_specs(
    suite: Mapping[str, Any], weighting: Weighting, related: bool
) -> dict[str, MetricSpec]:
    """Refuses unknown metrics and options, and weights on a metric that has no score."""
    ids = dict.fromkeys([*suite, *weighting.metric_ids(related)])
    metrics = {name: request(name, as_entry(suite.get(name))).metric for name in ids}
    if scoreless := [n for n in weighting.weighted_ids(related) if not metrics[n].has_score]:
        raise InputError(
            f"Weighting '{weighting.name}' weighs {scoreless[0]}, which only informs and has no "
            "score. Remove it from the scheme."
        )
    gated = any(metrics[name].pillar == "privacy" for name in weighting.gates)
    verdict = [VERDICT] if gated or "privacy" in weighting.weighed else []
    return {name: metric_spec(name, suite.get(name)) for name in [*ids, *verdict]}


def metric_spec(metric_id: str, line: Any) -> MetricSpec:
    found = request(metric_id, entry := as_entry(line))
    roles, version = list(found.metric.roles), found.metric.version
    return MetricSpec(entry, metric_definition(found), roles, portable_metric_key(found), version)


def available_specs(suite: Mapping[str, Any]) -> dict[str, MetricSpec]:
    """The specs of the metrics that a study remembers, without those whose code is not here."""
    specs = {}
    for name, line in suite.items():
        with suppress(InputError):
            specs[name] = metric_spec(name, line)
    return specs
