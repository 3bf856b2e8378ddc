"""Pieces of the sentences that tables, methods and the report share."""

from collections.abc import Callable, Iterable, Sequence

from synthboard.leaderboard.results import Result


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def sentence(text: str) -> str:
    return f"{text.rstrip('. ')}." if text else ""


def short_name(dataset: str, among: Sequence[Result]) -> str:
    """The label without its settings, unless they tell it from another."""
    name = dataset.partition("(")[0]
    alike = {r.cell.dataset for r in among if r.cell.dataset.partition("(")[0] == name}
    return name if len(alike) == 1 else dataset


def example(result: Result, say: Callable[[Result], str], among: Sequence[Result]) -> str:
    """What is said of one cell, and which one that is unless it holds for all `among`."""
    cell, text = result.cell, say(result)
    if not text or all(say(other) == text for other in among):
        return text
    several = any(other.cell.dataset != cell.dataset for other in among)
    where = f"{short_name(cell.dataset, among)}, " if several else ""
    return f"On {where}seed {cell.seed}: {text}"
