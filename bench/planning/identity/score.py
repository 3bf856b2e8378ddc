"""A score is one definition of a metric, on certain real and synthetic rows, with one seed.

Workers read this, so it imports no metric and no table.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from synthboard.common.keys import key_of
from synthboard.common.versions import versions
from synthboard.planning.code import code_key
from synthboard.planning.identity import BASE_LIBRARIES
from synthboard.planning.job import MetricSpec

if TYPE_CHECKING:
    from synthboard.metrics.definition import Metric
    from synthboard.metrics.registry import Request

# Of a schema, these count in a score's own key, or not at all. Any other field counts here.
NOT_OF_THE_ROWS = {"columns", "target", "keys", "sensitive", "key_pairs", "public", "constraints"}
# A stored dataset's description.
Layout = Mapping[str, Any]


def metric_definition(found: "Request") -> str:
    """A packaged metric counts by its version, and a user's by its code as well."""
    recipe, used = _recipe(found)
    return key_of(*recipe, versions([*BASE_LIBRARIES, *used]))


def metric_recipe(found: "Request") -> str:
    """The definition without the libraries' versions, by which other machines' scores are met."""
    return key_of(*_recipe(found)[0])


def _recipe(found: "Request") -> tuple[list[object], set[str]]:
    metric = found.metric
    code, used = ("", set()) if metric.is_packaged else code_key(metric.function.__module__)
    return [metric.function.__name__, code, metric.version, dict(found.options)], used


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


def shared_results_key(packaged: Mapping[str, "Metric"]) -> str:
    """Metrics share results such as models of the real rows. None outlives a change to a metric."""
    defined = {name: metric.version for name, metric in packaged.items()}
    return key_of(defined, versions(BASE_LIBRARIES))


def _schemas(layout: Layout) -> list[dict[str, Any]]:
    return [table["schema"] for table in layout.get("tables", [])]
