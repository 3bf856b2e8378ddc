"""Refuses a release that is exposed or untested, and says what to try."""

from importlib.util import find_spec

from synthboard.metrics.verdict import Exposure
from synthboard.planning.generator_config import build
from synthboard.release.entrant import DEFAULT_GENERATOR
from synthboard.release.exposure_check import CheckedFit
from synthboard.release.request import NotReleased, ReleaseRequest

UNTESTED_REMEDIES = ["split=halves, which holds out more people", "a table with more people"]


def refuse_if_exposed(
    exposure: Exposure, request: ReleaseRequest, checked: CheckedFit, more_rows: bool
) -> None:
    if exposure.answer.allows_sharing or request.accept_exposure:
        return
    options = UNTESTED_REMEDIES if exposure.level == "untested" else _remedies(checked, more_rows)
    lines = [
        f"The exposure is {exposure.level}. {exposure.reason}",
        "What to try, each of which is checked again:",
        *(f"  - {option}" for option in options),
    ]
    if request.entrant:
        lines.append("generator= takes the place of --entrant.")
    lines.append("To write it all the same, add --accept-exposure.")
    raise NotReleased("\n".join(lines))


def _remedies(checked: CheckedFit, more_rows: bool) -> list[str]:
    """Lists the ways to lower the exposure that this dataset and generator allow."""
    config, train = checked.job.cell.config, checked.split.train
    name, generator = checked.job.choices["generator"], build(config.generator)
    remedies = []
    if name != DEFAULT_GENERATOR:
        remedies.append(f"generator={DEFAULT_GENERATOR}, which is built not to memorise")
    may_stop = not train.is_related and not config.protection["early_stopping"]
    if may_stop and getattr(generator, "iterations", None):
        remedies.append(
            "protection.early_stopping=true, which halves the training until attacks fail"
        )
    if more_rows:
        remedies.append("fewer rows, since each further row shows more of what was learnt")
    if "epsilon" in config.generator:
        remedies.append("a lower generator.epsilon")
    elif not train.is_related and not train.main.schema.group_by:
        needs = "" if find_spec("opacus") else " (it needs the extra `dp`)"
        remedies.append(f"generator=dp_vae, which has differential privacy{needs}")
    if not train.is_related:
        remedies.append("dataset.drop=[COLUMN], for columns that single people out")
    return remedies or ["another generator; `synthboard run` compares them"]
