"""A score is one definition of a metric, on certain real and synthetic rows, with one seed.

Workers read this, so it imports no metric and no table.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from synthboard.common.code import Trace, import_paths_in, trace
from synthboard.common.keys import key_of
from synthboard.common.versions import versions
from synthboard.planning.identity import BASE_LIBRARIES
from synthboard.planning.job import MetricSpec

if TYPE_CHECKING:
    from synthboard.metrics.definition import Metric
    from synthboard.metrics.registry import MetricRequest

# Of a schema, these count in a score's own key, or not at all. Any other field counts here.
NOT_OF_THE_ROWS = {"columns", "target", "keys", "sensitive", "key_pairs", "public", "constraints"}
# A stored dataset's description.
Layout = Mapping[str, Any]


def metric_definition(found: "MetricRequest") -> str:
    """A packaged metric counts by its version, and a user's by its code as well. So does the code
    that an option names, such as a learner.
    """
    own, named = _traces(found)
    libraries = versions([*BASE_LIBRARIES, *own.libraries, *named.libraries])
    builds = [named.builds] if named.builds else []
    return key_of(*_recipe(found, own, named), libraries, *builds)


def metric_recipe(found: "MetricRequest") -> str:
    """The definition without the libraries' versions, by which other machines' scores are met."""
    return key_of(*_recipe(found, *_traces(found)))


def _traces(found: "MetricRequest") -> tuple[Trace, Trace]:
    """Of a user's metric, and of what the options name."""
    is_users = not found.metric.is_packaged
    own = trace(found.metric.function.__module__) if is_users else Trace()
    return own, trace(*import_paths_in(found.options, is_users))


def _recipe(found: "MetricRequest", own: Trace, named: Trace) -> list[object]:
    metric = found.metric
    code = "" if metric.is_packaged else own.key
    sources = [named.sources] if named.sources else []
    return [metric.function.__name__, code, metric.version, dict(found.options), *sources]


def scored_rows_key(layouts: Sequence[Layout], protection: Mapping[str, Any] | None) -> str:
    """From the layouts of the training rows, the split's other parts, and the samples."""
    schemas = _schemas(layouts[0])
    further = [{k: v for k, v in s.items() if v and k not in NOT_OF_THE_ROWS} for s in schemas]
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
    """Metrics share results such as models of the real rows. None outlives a change to a packaged
    metric, or to other code that the requests run.
    """
    defined = {name: metric.version for name, metric in packaged.items()}
    others = {metric_definition(each) for each in requests if _traces(each) != (Trace(), Trace())}
    return key_of(defined, versions(BASE_LIBRARIES), *sorted(others))


def _schemas(layout: Layout) -> list[dict[str, Any]]:
    return [table["schema"] for table in layout.get("tables", [])]
