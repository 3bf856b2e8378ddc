"""Which datasets and entrants the overall ranking holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from synthboard.leaderboard.names import DisplayNames
from synthboard.leaderboard.results import Result, by_dataset, by_entrant, grouped
from synthboard.leaderboard.wording import listed

CHOOSE = "Choose the datasets with --datasets."


@dataclass(frozen=True)
class RankingScope:
    datasets: list[str]
    # Every cell that the entrants who ran all of those datasets have on them, whatever its seed.
    results: list[Result]
    # The entrants and references that lack one of the datasets.
    unranked: list[str]
    notes: list[str]


def ranking_scope(
    results: Sequence[Result], names: DisplayNames, datasets_chosen: bool
) -> RankingScope:
    """The datasets are those that most generators ran, or all of them if the user chose them."""
    notes = []
    rated = {r.cell.dataset for r in results if not math.isnan(r.outcome.composite)}
    if rated and (unrated := sorted(by_dataset(results).keys() - rated)):
        where = ", ".join(map(names.dataset, unrated))
        notes.append(f"The overall ranking leaves out {where}: no composite there.")
    usable = [result for result in results if result.cell.dataset in rated or not rated]
    if not usable:
        return RankingScope([], [], [], notes)

    # References have no say, unless the study has nothing else.
    competing = [result for result in usable if not result.cell.reference] or usable
    datasets = set(by_dataset(usable)) if datasets_chosen else _run_by_most(competing)
    if not datasets:
        reason = f"There is no overall ranking: no dataset was run by most generators. {CHOOSE}"
        return RankingScope([], [], [], [*notes, reason])
    in_order = names.datasets_in_order(sorted(datasets))
    entrants = by_entrant(results)
    complete = {name for name, own in entrants.items() if by_dataset(own).keys() >= datasets}
    if complete.isdisjoint(by_entrant(competing)):
        where = listed(map(names.dataset, in_order))
        reason = f"There is no overall ranking: no entrant ran all of {where}. {CHOOSE}"
        return RankingScope([], [], [], [*notes, reason])

    if others := names.datasets_in_order(sorted(by_dataset(usable).keys() - datasets)):
        notes.append(
            f"The overall ranking leaves out {listed(map(names.dataset, others))}, which at most "
            "half of the generators ran."
        )
    ranked = [r for r in usable if r.cell.generator in complete and r.cell.dataset in datasets]
    unranked = sorted(entrants.keys() - complete)
    return RankingScope(in_order, ranked, unranked, notes + _variant_notes(ranked, names))


def _run_by_most(results: Sequence[Result]) -> set[str]:
    """The variants of a generator have one vote, so that a sweep of settings outvotes nobody."""
    voters = grouped(results, lambda result: result.cell.generator.name)
    ballots = voters.values() if len(voters) > 1 else by_entrant(results).values()
    ran = [by_dataset(own) for own in ballots]
    return {name for name in by_dataset(results) if 2 * sum(name in own for own in ran) > len(ran)}


def _variant_notes(ranked: list[Result], names: DisplayNames) -> list[str]:
    families = {result.cell.dataset: result.family for result in ranked}
    groups = grouped(names.datasets_in_order(families), families.__getitem__).values()
    return [
        f"{listed(map(names.dataset, own))} are variants of one dataset. Each has its weight in "
        "the overall means, but intervals, tests and standings count them as one."
        for own in groups
        if len(own) > 1
    ]
