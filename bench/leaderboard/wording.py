"""Pieces of the sentences that tables, methods and the report share."""

from collections.abc import Callable, Iterable, Sequence

from synthboard.leaderboard.names import DisplayNames
from synthboard.leaderboard.results import Result, grouped, seeds_by_dataset


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def sentence(text: str) -> str:
    return f"{text.rstrip('. ')}." if text else ""


def seeds_text(seeds: Iterable[int]) -> str:
    own = sorted(set(seeds))
    return f"{'seeds' if len(own) > 1 else 'seed'} {', '.join(map(str, own))}"


def example(result: Result, say: Callable[[Result], str], among: Sequence[Result]) -> str:
    """What `say` says of one cell, naming that cell unless the same holds for all `among`."""
    cell, text = result.cell, say(result)
    if not text or all(say(other) == text for other in among):
        return text
    several = any(other.cell.dataset != cell.dataset for other in among)
    where = f"{result.place}, " if several else ""
    return f"On {where}seed {cell.seed}: {text}"


def cells_text(results: Iterable[Result], names: DisplayNames) -> str:
    """As in "seeds 0, 1 of Adult and Magic; seed 0 of Bank"."""
    seeds = seeds_by_dataset(results)
    alike = grouped(names.datasets_in_order(sorted(seeds)), lambda name: seeds_text(seeds[name]))
    return "; ".join(f"{text} of {listed(map(names.dataset, own))}" for text, own in alike.items())
