"""Answers for each entrant whether its samples may be shared, from all datasets and seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.exposure import cell_exposure, exposure_of, most_exposed
from synthboard.leaderboard.results import Result, by_entrant
from synthboard.leaderboard.wording import count, listed
from synthboard.metrics.score import NO_RANDOM_HOLDOUT, UNDERPOWERED
from synthboard.metrics.verdict import Answer
from synthboard.report.advice import has_no_skill, undertraining_note
from synthboard.store.folder import Store
from synthboard.store.frames import load_details

NO_SAMPLES = Answer("Nothing to share", "The entrant made no samples.", "open")
# No attack can see that `fresh` is real people, since none of them was trained on.
REFERENCE = Answer("Don't share", "A reference may be made of real people's rows.", "bad")


@dataclass(frozen=True)
class ProtectionRating:
    level: str
    # Each safeguard's name and setting.
    mechanisms: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Sharing:
    answer: Answer
    reason: str
    # What else to know before acting on the answer.
    cautions: list[str]
    protection: ProtectionRating | None
    # The dataset of the most exposed cell.
    dataset: str
    reference: bool


def sharing_of(board: Board) -> dict[str, Sharing]:
    entrants = by_entrant(board.results)
    return {name: sharing_over(board.snapshot.store, own) for name, own in entrants.items()}


def low_power_note(board: Board, sharing: dict[str, Sharing]) -> str:
    """Returns a caveat to the answers that allow sharing, if some attacks were underpowered."""
    passed = (r for r in board.results if sharing[r.cell.generator].answer.allows_sharing)
    weak = [r for r in passed if any(UNDERPOWERED in text for text in r.cell.warnings)]
    if not weak:
        return ""
    return f"On {_dataset_names(weak)}, some attacks have too few rows to rule out a small leak."


def sharing_over(store: Store, results: list[Result]) -> Sharing:
    """Gives the answer for some cells of one entrant."""
    sampled = [result for result in results if result.cell.generation]
    if not sampled:
        cell = results[0].cell
        return Sharing(NO_SAMPLES, "Every run failed.", [], None, cell.dataset, cell.reference)
    exposure, shown = exposure_of(sampled), most_exposed(sampled)
    answer = exposure.worst.answer
    if shown.cell.reference and exposure.level != "serious":
        answer = REFERENCE
    failed = len(results) - len(sampled)
    cautions = [
        _how_to_test(shown) if answer.tone == "open" else "",
        _no_skill_note(sampled) if answer.tone != "bad" else "",
        f"{count(failed, 'run')} gave no samples." if failed else "",
    ]
    return Sharing(
        answer,
        exposure.reason,
        list(filter(None, cautions)),
        _protection(store, sampled, answer),
        shown.cell.dataset,
        shown.cell.reference,
    )


def _how_to_test(result: Result) -> str:
    if not result.cell.data.holdout_rows:
        return "To test it, score it against real rows that the generator never saw."
    score = result.cell.scores.get("exposure")
    if score and NO_RANDOM_HOLDOUT in score.note:
        return "To test it, draw the holdout at random from the same rows as the training ones."
    return "To test it, hold out more people." if score and score.status == "not_applicable" else ""


def _no_skill_note(results: Sequence[Result]) -> str:
    useless = [result for result in results if has_no_skill(result.cell)]
    if not useless:
        return ""
    extent = f", in {len(useless)} of {len(results)} cells" if len(results) > 1 else ""
    undertrained = all(undertraining_note([result.cell]) for result in useless)
    why = ", probably from too little training" if undertrained else ""
    return f"Of no use for prediction on {_dataset_names(useless)}{extent}{why}."


def _dataset_names(results: Sequence[Result]) -> str:
    return listed(dict.fromkeys(result.place for result in results))


def _protection(store: Store, sampled: list[Result], answer: Answer) -> ProtectionRating | None:
    """Returns the lowest level, or None if a cell lacks one or it would contradict the answer."""
    if any(cell_exposure(result).level == "serious" for result in sampled):
        return ProtectionRating("Poor")
    if not answer.allows_sharing or not all(r.value("protection_level") >= 0 for r in sampled):
        return None
    cell = min(sampled, key=lambda result: result.value("protection_level")).cell
    level = cell.scores["protection_level"].note
    found = load_details(store, cell, "protection_level")
    if found is None:
        return ProtectionRating(level)
    if "exposure" not in set(found["name"]):
        # An earlier definition took no account of the verdict.
        return None
    acted = found[found["kind"] == "mechanism"].drop_duplicates("name")
    mechanisms = tuple(zip(acted["name"], acted["status"], strict=True))
    return ProtectionRating(level, mechanisms)
