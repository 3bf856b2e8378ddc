"""synthboard: fidelity, utility and privacy leaderboards for synthetic tabular data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthboard.api.evaluation import Evaluation as Evaluation
    from synthboard.api.evaluation import evaluate as evaluate
    from synthboard.api.release import generate as generate
    from synthboard.api.study import Study as Study
    from synthboard.api.study import open_study as open_study
    from synthboard.api.sweep import audit as audit
    from synthboard.api.sweep import run as run
    from synthboard.common.errors import InputError as InputError
    from synthboard.generators.check import check_generator as check_generator
    from synthboard.generators.fit_progress import current_fit as current_fit
    from synthboard.generators.outside.remote import in_environment as in_environment
    from synthboard.generators.private.noise import SecureNoise as SecureNoise
    from synthboard.metrics.definition import Measurement as Measurement
    from synthboard.metrics.definition import NotApplicable as NotApplicable
    from synthboard.metrics.definition import metric as metric
    from synthboard.metrics.tables import Tables as Tables
    from synthboard.release.request import NotReleased as NotReleased
    from synthboard.release.request import Release as Release
    from synthboard.tabular.schema import Schema as Schema

# Imported on first use, so that `synthboard --help` doesn't wait for pandas.
_HOMES = {
    "Evaluation": "api.evaluation",
    "InputError": "common.errors",
    "Measurement": "metrics.definition",
    "NotApplicable": "metrics.definition",
    "NotReleased": "release.request",
    "Release": "release.request",
    "Schema": "tabular.schema",
    "SecureNoise": "generators.private.noise",
    "Study": "api.study",
    "Tables": "metrics.tables",
    "audit": "api.sweep",
    "check_generator": "generators.check",
    "current_fit": "generators.fit_progress",
    "evaluate": "api.evaluation",
    "generate": "api.release",
    "in_environment": "generators.outside.remote",
    "metric": "metrics.definition",
    "open_study": "api.study",
    "run": "api.sweep",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synthboard' has no attribute {name!r}")
    return getattr(import_module(f"synthboard.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
