"""A score is one definition of a metric, on certain real and synthetic rows, with one seed.

Workers read this, so it imports no metric and no table.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from synthboard.common.code_keys import Trace, import_paths_in, trace_code
from synthboard.common.keys import key_of
from synthboard.common.versions import versions
from synthboard.planning.identity import BASE_LIBRARIES
from synthboard.planning.job import MetricSpec

if TYPE_CHECKING:
    from synthboard.metrics.definition import Metric
    from synthboard.metrics.registry import MetricRequest

# Of a schema, these count in a score's own key, or not at all. Any other field counts here.
SCHEMA_KEYS_LEFT_OUT = {
    "columns",
    "target",
    "keys",
    "sensitive",
    "key_pairs",
    "public",
    "constraints",
}
# A stored dataset's description.
Layout = Mapping[str, Any]


def metric_definition(found: "MetricRequest") -> str:
    """A key for a metric's version, options and libraries, and for any user's code in it."""
    own, named = _traces(found)
    libraries = versions([*BASE_LIBRARIES, *own.libraries, *named.libraries])
    builds = [named.builds] if named.builds else []
    return key_of(*_portable_parts(found, own, named), libraries, *builds)


def portable_metric_key(found: "MetricRequest") -> str:
    """The definition without the libraries' versions, to match scores from other machines."""
    return key_of(*_portable_parts(found, *_traces(found)))


def _traces(found: "MetricRequest") -> tuple[Trace, Trace]:
    """The code of a user's metric, and the code that its options name."""
    is_users = not found.metric.is_packaged
    own = trace_code(found.metric.function.__module__) if is_users else Trace()
    return own, trace_code(*import_paths_in(found.options, is_users))


def _portable_parts(found: "MetricRequest", own: Trace, named: Trace) -> list[object]:
    metric = found.metric
    code = "" if metric.is_packaged else own.key
    sources = [named.sources] if named.sources else []
    return [metric.function.__name__, code, metric.version, dict(found.options), *sources]


def scored_rows_key(layouts: Sequence[Layout], protection: Mapping[str, Any] | None) -> str:
    """A key for the rows that a score is about. `layouts` are the split's, then the samples'."""
    schemas = _schemas(layouts[0])
    further = [{k: v for k, v in s.items() if v and k not in SCHEMA_KEYS_LEFT_OUT} for s in schemas]
    return key_of(
        [layout.get("rows_key") for layout in layouts],
        [schema["columns"] for schema in schemas],
        layouts[0].get("relationships"),
        protection,
        *filter(None, further),
    )


def score_key(scored_rows: str, train: Layout, seed: int, metric_id: str, spec: MetricSpec) -> str:
    read = [schema.get(role) for schema in _schemas(train) for role in (*spec.roles, "constraints")]
    return key_of(scored_rows, read, seed, metric_id, spec.definition)


def shared_results_key(
    packaged: Mapping[str, "Metric"], requests: Sequence["MetricRequest"]
) -> str:
    """A key for cached results such as models of the real rows, which changes with any metric."""
    defined = {name: metric.version for name, metric in packaged.items()}
    others = {metric_definition(each) for each in requests if _traces(each) != (Trace(), Trace())}
    return key_of(defined, versions(BASE_LIBRARIES), *sorted(others))


def _schemas(layout: Layout) -> list[dict[str, Any]]:
    return [table["schema"] for table in layout.get("tables", [])]
