"""What the check's scores don't tell: a last fit that went wrong, and rows that can't be real."""

import math

import numpy as np
import pandas as pd

from synthboard.leaderboard.wording import sentence
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.metrics.tools.similarity import ks_similarity
from synthboard.planning.generator_config import build
from synthboard.release.checking import Checked
from synthboard.release.request import NotReleased
from synthboard.release.screening import title
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.encoding import Floats, as_floats
from synthboard.tabular.kinds.names import listed

# How much further from the real column the release may be, as a Kolmogorov-Smirnov distance.
MOST_LOST = 0.3
# Sampling alone gives a distance of this over the root of the rows once in 1,500 columns.
BY_CHANCE = 2
# The metric's note prints a smaller share as 0.0%.
LEAST_BROKEN = 0.001
RULES = "rule_violations"


def stop_if_spoilt(samples: Dataset, checked: Checked, real: Dataset) -> None:
    if spoilt := spoilt_columns(samples, checked.samples, real):
        generator = build(checked.job.cell.config["generator"])
        advice = getattr(generator, "collapse_advice", "Try another seed= or generator.")
        raise NotReleased(
            f"The fit on all the rows went wrong in {listed(spoilt)}: the values are far less like "
            f"the real ones than in the check. {advice}"
        )


def broken_rules(samples: Dataset, checked: Checked) -> str:
    """A warning, if rows break a rule that is declared or that every real row obeys."""
    scored = score_dataset(checked.split, samples, [request(RULES)], checked.job.cell.seed)
    score = scored[RULES][0]
    if (score.value or 0) < LEAST_BROKEN:
        return ""
    return f"Some rows could not be real: {sentence(score.note)}"


def spoilt_columns(samples: Dataset, checked: Dataset, real: Dataset) -> list[str]:
    spoilt = []
    for name in real.owned():
        for column in real.tables[name].schema.numeric:
            new, old, true = (
                _known(d.tables[name].frame[column]) for d in (samples, checked, real)
            )
            # The rows of one entity resemble each other, so they count once.
            if size := min(len(samples), len(new), len(old), len(true)):
                lost = ks_similarity(true, old) - ks_similarity(true, new)
                if lost > MOST_LOST + BY_CHANCE / math.sqrt(size):
                    spoilt.append(title(real, name, column))
    return spoilt


def _known(column: pd.Series) -> Floats:
    values = as_floats(column)
    return values[np.isfinite(values)]
