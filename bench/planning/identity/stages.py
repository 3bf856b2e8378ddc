"""The versions of our code that shapes samples, beside that of the generators themselves."""

from synthboard.common.versions import versions
from synthboard.config.settings import Settings
from synthboard.generators.contract import RelatedGenerator

# Raise a stage's version when it gives other samples than before. Its cells are then refitted.
VERSIONS = {
    # The seeds and rows that every generator gets, and the typing of its output.
    "fitting": 1,
    # A generator of single tables, on related tables.
    "lifting": 1,
    "filtering": 1,
    "early stopping": 1,
    "tuning": 1,
}
# Early stopping runs the attacks of these metrics.
STOPPING_METRICS = ("dcr_share", "exposure")


def optional_stages(settings: Settings) -> dict[str, list[int]]:
    """For each stage that is turned on, its version and those of the metrics that it runs."""
    stages = {}
    if settings.protection.similarity or settings.protection.outliers:
        stages["filtering"] = [VERSIONS["filtering"]]
    if settings.protection.early_stopping:
        from synthboard.metrics.registry import packaged_metrics

        attacks = [packaged_metrics()[name].version for name in STOPPING_METRICS]
        stages["early stopping"] = [VERSIONS["early stopping"], *attacks]
    if settings.tune.trials:
        stages["tuning"] = [VERSIONS["tuning"]]
    return stages


def lifting_stage(kind: type, related: bool) -> dict[str, int]:
    """It depends on the dataset, so it keys the samples and is no part of the entrant."""
    is_lifted = related and not issubclass(kind, RelatedGenerator)
    return {"lifting": VERSIONS["lifting"]} if is_lifted else {}


def stage_libraries(settings: Settings) -> dict[str, str]:
    return versions(["optuna"] if settings.tune.trials else [])
