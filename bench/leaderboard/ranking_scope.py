"""Which entrants the overall ranking holds, and the datasets and seeds that it rests on."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

from synthboard.common.labels import split_label
from synthboard.leaderboard.names import Names
from synthboard.leaderboard.results import Result, families_of, grouped
from synthboard.leaderboard.wording import count, listed, seeds_text

T = TypeVar("T")
# A dataset and a seed.
Pair = tuple[str, int]
Tried = Mapping[str, frozenset[Pair]]
# A dataset that fewer of the generators ran is a side experiment, and no part of the grid.
QUORUM = 1 / 5
TRAINING_SIZE = "split.train_rows"


@dataclass(frozen=True)
class Ground:
    """Every entrant of the ranking has tried every one of the pairs, so all are paired."""

    pairs: frozenset[Pair]
    results: list[Result]
    # The entrants and references that lack some of the pairs.
    apart: list[str]
    notes: list[str]


def ground_of(results: Sequence[Result], names: Names) -> Ground:
    rated = {r.cell.dataset for r in results if not math.isnan(r.outcome.composite)}
    notes = []
    if rated and (unrated := sorted({r.cell.dataset for r in results} - rated)):
        where = ", ".join(map(names.dataset, unrated))
        notes.append(f"The overall ranking leaves out {where}: no composite there.")
    usable = [result for result in results if result.cell.dataset in rated or not rated]
    # A reference never narrows the ranking.
    deciding = [result for result in usable if not result.cell.reference] or usable
    sized, side_curves = _at_one_size(deciding)
    counted = {d: family for d, family in families_of(sized).items() if d not in side_curves}
    if not (pairs := _chosen_pairs(_tried(sized), counted)):
        reason = "There is no overall ranking: no two entrants have tried one dataset and seed."
        return Ground(frozenset(), [], [], notes + [reason] * bool(usable))
    tried = _tried(results)
    apart = sorted(name for name, own in tried.items() if not own >= pairs)
    ranked = [result for result in usable if result.cell.generator not in apart]
    notes += _left_out(usable, ranked, pairs, names)
    common = [result for result in ranked if pair_of(result) in pairs]
    return Ground(pairs, common, apart, notes + _variant_notes(common, names))


def pair_of(result: Result) -> Pair:
    return result.cell.dataset, result.cell.seed


def _tried(results: Iterable[Result]) -> Tried:
    entrants = grouped(results, lambda result: result.cell.generator)
    return {name: frozenset(map(pair_of, own)) for name, own in entrants.items()}


def _at_one_size(results: list[Result]) -> tuple[list[Result], set[str]]:
    """A learning curve's dataset counts once: as most entrants ran it, then with most rows.

    With it come the datasets that only a curve ran, with fewer generators than the main grid has.
    """

    def without_size(label: str) -> tuple[str, ...]:
        name, overrides = split_label(label)
        return name, *(f"{key}={text}" for key, text in overrides.items() if key != TRAINING_SIZE)

    def size(label: str) -> tuple[int, int]:
        return len(_tried(datasets[label])), datasets[label][0].cell.data.train_rows

    def generators(label: str) -> int:
        return len({split_label(name)[0] for name in _tried(datasets[label])})

    datasets = grouped(results, lambda result: result.cell.dataset)
    kept = {max(sizes, key=size): sizes for sizes in grouped(datasets, without_size).values()}
    curves = {
        label
        for label, sizes in kept.items()
        if any(size(other)[0] == size(label)[0] for other in sizes if other != label)
    }
    most = max((generators(label) for label in kept if label not in curves), default=0)
    side_curves = {label for label in curves if generators(label) < most}
    return [result for result in results if result.cell.dataset in kept], side_curves


def _chosen_pairs(tried: Tried, families: Mapping[str, str]) -> frozenset[Pair]:
    """The most datasets that enough generators ran; on those, the seeds that most of them ran.

    A dataset that is not in `families` is not worth any entrant's place in the ranking.
    """
    if len(tried) == 1:
        return next(iter(tried.values()))
    # Variants count as one generator, so that a sweep of settings outvotes nobody.
    kinds = {name: split_label(name)[0] for name in tried}
    if len(set(kinds.values())) == 1:
        kinds = {name: name for name in tried}
    ran = {name: _datasets(own) for name, own in tried.items()}
    quorum = max(QUORUM * len(set(kinds.values())), 2)

    def merit(datasets: frozenset[str]) -> tuple[float, ...]:
        entrants = [name for name, own in ran.items() if own >= datasets]
        generators = len({kinds[name] for name in entrants})
        tables = len({families[label] for label in datasets if label in families})
        return min(generators, quorum), tables, generators, len(datasets), len(entrants)

    for datasets in sorted(_overlaps(ran.values()), key=merit, reverse=True):
        within = {
            name: frozenset(pair for pair in own if pair[0] in datasets)
            for name, own in tried.items()
            if ran[name] >= datasets
        }
        if pairs := _chosen_seeds(within, kinds, datasets):
            return pairs
    return frozenset()


def _chosen_seeds(
    tried: Tried, kinds: Mapping[str, str], datasets: frozenset[str]
) -> frozenset[Pair]:
    """Fewer seeds let in a generator that ran fewer, but not one that alone misses some cells."""

    def has_a_hole(name: str) -> bool:
        seeds = {seed for _, seed in tried[name]}
        others = [own for kind, own in by_kind.items() if kind != kinds[name]]
        return any(seed in seeds for _, seed in _common(others) - tried[name])

    def entrants(pairs: frozenset[Pair]) -> list[str]:
        return [name for name, own in tried.items() if own >= pairs]

    def merit(pairs: frozenset[Pair]) -> tuple[int, ...]:
        generators = {kinds[name] for name in entrants(pairs)}
        unbroken = {kinds[name] for name in entrants(pairs) if name in whole}
        return min(len(generators), 2), len(unbroken), len(pairs), len(entrants(pairs))

    by_kind = {
        kind: frozenset(pair for name in variants for pair in tried[name])
        for kind, variants in grouped(tried, kinds.__getitem__).items()
    }
    whole = {name for name in tried if not has_a_hole(name)}
    options = _overlaps([*tried.values(), _common([tried[name] for name in whole])])
    usable = [p for p in options if _datasets(p) == datasets and len(entrants(p)) > 1]
    return max(usable, key=merit, default=frozenset())


def _datasets(pairs: Iterable[Pair]) -> frozenset[str]:
    return frozenset(dataset for dataset, _ in pairs)


def _common(sets: Sequence[frozenset[T]]) -> frozenset[T]:
    return frozenset.intersection(*sets) if sets else frozenset()


def _overlaps(sets: Iterable[frozenset[T]]) -> list[frozenset[T]]:
    """Each set, and what any two or all of them share, in an order that is always the same."""
    distinct = list(set(sets))
    found = {*distinct, *(a & b for a, b in combinations(distinct, 2)), _common(distinct)}
    return sorted(filter(None, found), key=lambda own: sorted(map(repr, own)))


def _left_out(
    usable: list[Result], ranked: list[Result], pairs: frozenset[Pair], names: Names
) -> list[str]:
    datasets, notes = _datasets(pairs), []
    if others := names.datasets_in_order(sorted(_datasets(map(pair_of, usable)) - datasets)):
        notes.append(
            f"The overall ranking leaves out {listed(map(names.dataset, others))}, which not every "
            "ranked entrant ran, or which it has at another training size."
        )
    if spare := [r for r in ranked if r.cell.dataset in datasets and pair_of(r) not in pairs]:
        notes.append(
            "The overall ranking rests on what every ranked entrant ran: "
            f"{pairs_text(pairs, names)}. It leaves out {count(len(spare), 'cell')} of "
            f"{count(len(_tried(spare)), 'entrant')} with more seeds."
        )
    return notes


def _variant_notes(common: list[Result], names: Names) -> list[str]:
    families = families_of(common)
    groups = grouped(names.datasets_in_order(families), families.__getitem__).values()
    return [
        f"{listed(map(names.dataset, own))} are variants of one dataset. Each has its weight in "
        "the overall means, but intervals, tests and standings count them as one."
        for own in groups
        if len(own) > 1
    ]


def pairs_text(pairs: Iterable[Pair], names: Names) -> str:
    """As in "seeds 0, 1 of Adult and Magic; seed 0 of Bank"."""
    own = grouped(sorted(pairs), lambda pair: pair[0])
    alike = grouped(names.datasets_in_order(own), lambda d: seeds_text(s for _, s in own[d]))
    return "; ".join(f"{seeds} of {listed(map(names.dataset, ds))}" for seeds, ds in alike.items())
