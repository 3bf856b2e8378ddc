"""Which of our stages a cell goes through, and at what versions."""

from collections.abc import Mapping

from synthboard.common.packaged import STAGE_VERSIONS
from synthboard.common.versions import versions
from synthboard.config.settings import Settings
from synthboard.generators.contract import KEEP_RULES, RelatedGenerator

# Early stopping runs the attacks of these metrics.
STOPPING_METRICS = ("dcr_share", "exposure")


def optional_stages(settings: Settings) -> dict[str, list[int]]:
    """For each stage that is turned on, its version and those of the metrics that it runs."""
    stages = {}
    if settings.generator.get(KEEP_RULES):
        stages["keeping rules"] = [STAGE_VERSIONS["keeping rules"]]
    if settings.protection.similarity or settings.protection.outliers:
        stages["filtering"] = [STAGE_VERSIONS["filtering"]]
    if settings.protection.early_stopping:
        from synthboard.metrics.registry import packaged_metrics

        attacks = [packaged_metrics()[name].version for name in STOPPING_METRICS]
        stages["early stopping"] = [STAGE_VERSIONS["early stopping"], *attacks]
    if settings.tune.trials:
        stages["tuning"] = [STAGE_VERSIONS["tuning"]]
    return stages


def per_table_stage(kind: type, related: bool) -> dict[str, int]:
    """The stage that runs a single-table generator on each related table, if it is needed."""
    is_lifted = related and not issubclass(kind, RelatedGenerator)
    return {"lifting": STAGE_VERSIONS["lifting"]} if is_lifted else {}


def stage_versions(settings: Settings, lifting: Mapping[str, int]) -> dict[str, int]:
    return {
        name: STAGE_VERSIONS[name] for name in ("fitting", *lifting, *optional_stages(settings))
    }


def stage_libraries(settings: Settings) -> dict[str, str]:
    return versions(["optuna"] if settings.tune.trials else [])
