"""Looks for real rows in the file itself, whose fit the check never saw.

That fit had every row, so none is left as a control. Two things stand in for one: how often real
rows repeat each other, and how often the check's samples hit a held-out row.
"""

from dataclasses import dataclass

from scipy.stats import binom

from synthboard.metrics.privacy.copied_people import GRAVE_RATIO
from synthboard.metrics.privacy.copies import copied
from synthboard.metrics.privacy.finding import SERIOUS_LEVEL
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset, tables_of
from synthboard.metrics.verdict import verdict_of
from synthboard.release.checking import Checked
from synthboard.release.fitting import at_real_precision
from synthboard.release.request import NotReleased
from synthboard.tabular.dataset import Dataset


@dataclass(frozen=True)
class Copies:
    # What was counted, as a sentence.
    count: str
    # Empty unless the exposure is serious.
    reason: str


def chance_hits(checked: Checked, real: Dataset) -> tuple[int, int]:
    """How many held-out rows came up in the check's samples, and how many there are."""
    if checked.split.train.main.modelled().frame.empty:
        return 0, 0
    hits = copied(tables_of(checked.split, at_real_precision(checked.samples, real)))["holdout"]
    return int(hits.sum()), len(hits)


def copies_in(samples: Dataset, checked: Checked, chance: tuple[int, int]) -> Copies:
    scored = score_dataset(checked.split, samples, [request("exposure")], checked.job.cell.seed)
    if (score := scored["exposure"][0]).status == "failed":
        raise NotReleased(f"The rows could not be examined for copies: {score.cause}")
    verdict = verdict_of({"exposure": score})
    reason = verdict.reason if verdict.level == "serious" else ""
    hits, held = chance
    if not held:
        return Copies("", reason)
    sides = copied(tables_of(checked.split, samples)).values()
    found, real = sum(int(side.sum()) for side in sides), sum(map(len, sides))
    if not found:
        of_root = f" of '{samples.root}'" * samples.is_related
        return Copies(f"No row{of_root} in the release equals a real row.", reason)
    # More rows hit more by chance, though at most in proportion.
    tries = real * max(len(samples) / len(checked.samples), 1)
    expected = min(hits / held * tries, real)
    count = (
        f"{found:,} of {real:,} real rows occur in the release. In the check, {hits:,} of "
        f"{held:,} held-out rows came up by chance."
    )
    luck = binom.sf(found - 1, found + hits, tries / (tries + held))
    is_serious = found >= GRAVE_RATIO * expected and luck < SERIOUS_LEVEL
    return Copies(count, reason or count * bool(is_serious))
