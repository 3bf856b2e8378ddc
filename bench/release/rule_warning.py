"""Warns of released rows that can't be real, which the check's scores don't show."""

from synthboard.leaderboard.wording import sentence
from synthboard.metrics.registry import request
from synthboard.metrics.score import RULES_METRIC
from synthboard.metrics.scoring import score_dataset
from synthboard.release.exposure_check import CheckedFit
from synthboard.tabular.dataset import Dataset

# The metric's note prints a smaller share as 0.0%.
MIN_BROKEN_SHARE = 0.001


def broken_rules_warning(samples: Dataset, checked: CheckedFit) -> str:
    """Returns a warning if rows break a rule that is declared or that the real rows obey."""
    scored = score_dataset(checked.split, samples, [request(RULES_METRIC)], checked.job.cell.seed)
    score = scored[RULES_METRIC][0]
    if (score.value or 0) < MIN_BROKEN_SHARE:
        return ""
    return f"Some rows could not be real: {sentence(score.note)}"
