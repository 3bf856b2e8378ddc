"""What the check's scores don't tell: rows that can't be real."""

from synthboard.leaderboard.wording import sentence
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.release.checking import Checked
from synthboard.tabular.dataset import Dataset

# The metric's note prints a smaller share as 0.0%.
LEAST_BROKEN = 0.001
RULES = "rule_violations"


def broken_rules(samples: Dataset, checked: Checked) -> str:
    """A warning, if rows break a rule that is declared or that every real row obeys."""
    scored = score_dataset(checked.split, samples, [request(RULES)], checked.job.cell.seed)
    score = scored[RULES][0]
    if (score.value or 0) < LEAST_BROKEN:
        return ""
    return f"Some rows could not be real: {sentence(score.note)}"
