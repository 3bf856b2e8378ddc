"""What to try after a serious exposure. Only what this dataset and generator accept is offered."""

from importlib.util import find_spec

from synthboard.planning.generator_config import build
from synthboard.release.checking import Checked
from synthboard.release.choosing import DEFAULT_GENERATOR


def remedies(checked: Checked, more_rows: bool) -> list[str]:
    config, train = checked.job.cell.config, checked.split.train
    name, generator = checked.job.choices["generator"], build(config["generator"])
    found = []
    if name != DEFAULT_GENERATOR:
        found.append(f"generator={DEFAULT_GENERATOR}, which withholds rare values and extremes")
    may_stop = not train.is_related and not config["protection"]["early_stopping"]
    if may_stop and getattr(generator, "iterations", None):
        found.append("protection.early_stopping=true, which halves the training until attacks fail")
    if more_rows:
        found.append("fewer rows, since each further row shows more of what was learnt")
    if "epsilon" in config["generator"]:
        found.append("a lower generator.epsilon")
    elif not train.is_related and not train.main.schema.group_by:
        needs = "" if find_spec("opacus") else " (it needs the extra `dp`)"
        found.append(f"generator=dp_vae, which has differential privacy{needs}")
    if not train.is_related:
        found.append("dataset.drop=[COLUMN], for columns that single people out")
    return found or ["another generator; `synthboard run` compares them"]
