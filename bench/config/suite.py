"""Which metrics a run scores: its suite, and whatever its weighting needs."""

from collections.abc import Mapping
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.config.code import code_key
from synthboard.leaderboard.weighting import Weighting
from synthboard.metrics.registry import Request, request
from synthboard.store.records import MetricSpec


def as_entry(line: Any) -> dict[str, Any]:
    if not isinstance(line, str | Mapping | None):
        raise InputError(f"A suite's line is `id: {{options}}` or `id: import.path`, not {line!r}.")
    return {"_target_": line} if isinstance(line, str) else dict(line or {})


def metric_specs(
    suite: Mapping[str, Any], weighting: Weighting, related: bool
) -> dict[str, MetricSpec]:
    """Refuses unknown metrics and options, and weights on a metric that has no score."""
    wanted = {}
    for metric_id in dict.fromkeys([*suite, *weighting.metric_ids(related)]):
        entry = as_entry(suite.get(metric_id))
        found = request(metric_id, entry)
        metric = found.metric
        if not metric.has_score and metric_id in weighting.weighted_ids(related):
            raise InputError(
                f"Weighting '{weighting.name}' weighs {metric_id}, which only informs and has no "
                "score. Remove it from the scheme."
            )
        wanted[metric_id] = MetricSpec(entry, definition_key(found), list(metric.roles))
    return wanted


def definition_key(found: Request) -> str:
    metric = found.metric
    code = "" if metric.is_packaged else code_key(metric.function.__module__)[0]
    return key_of(metric.function.__name__, code, metric.version, dict(found.options))
