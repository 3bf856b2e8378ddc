"""Finds metrics by id or import path, and checks their options."""

import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Literal, get_args, get_origin

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.plugins import locate
from synthboard.metrics.definition import Metric

PACKAGES = ("fidelity", "utility", "privacy", "related")


@dataclass(frozen=True)
class MetricRequest:
    """A metric to score, with its id and its options."""

    id: str
    metric: Metric
    options: Mapping[str, Any] = field(default_factory=dict)


@cache
def packaged_metrics() -> dict[str, Metric]:
    resolved = {}
    for name in PACKAGES:
        package = import_module(f"synthboard.metrics.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for member in vars(import_module(module.name)).values():
                if isinstance(member, Metric):
                    resolved[member.function.__name__] = member
    return dict(sorted(resolved.items()))


def request(metric_id: str, entry: Mapping[str, Any] | str | None = None) -> MetricRequest:
    """Resolves one line of a suite: nothing, options, an import path, or `_target_` and options."""
    options = {"_target_": entry} if isinstance(entry, str) else dict(entry or {})
    path = options.pop("_target_", None)
    if path is not None:
        resolved = locate(path)
        if not isinstance(resolved, Metric):
            raise InputError(f"'{path}' is not a metric. Decorate it with @synthboard.metric(…).")
    elif (resolved := packaged_metrics().get(metric_id)) is None:
        raise unknown_name("metric", metric_id, packaged_metrics())
    parameters = list(inspect.signature(resolved.function).parameters.values())[1:]
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters):
        names = [parameter.name for parameter in parameters]
        if unknown := options.keys() - names:
            raise unknown_name(f"option of {metric_id}:", min(unknown), names)
    for parameter in parameters:
        if (name := parameter.name) in options:
            _check_option(f"{metric_id}.{name}", options[name], parameter.annotation)
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    return MetricRequest(metric_id, resolved, defaults | options)


def _check_option(name: str, value: object, annotation: Any) -> None:
    """Checks an option against the choices or the type of number in its annotation."""
    literals = [part for part in (annotation, *get_args(annotation)) if get_origin(part) is Literal]
    if literals and isinstance(value, str) and value not in get_args(literals[0]):
        raise unknown_name(name, value, get_args(literals[0]))
    if annotation in (int, float) and not isinstance(value, annotation | int):
        expected = "whole number" if annotation is int else "number"
        raise InputError(f"{name} must be a {expected}, not {value!r}.")
