"""Computes what the attack knows of each person. None of it depends on who was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.metrics.privacy.attack.fragments import ColumnSet, Fragments
from synthboard.metrics.privacy.attack.isolated_values import IsolatedValues
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.rank_distance import rank_distances
from synthboard.metrics.privacy.attack.resolutions import EXACT, pooled_column
from synthboard.metrics.privacy.risk import quantiles
from synthboard.metrics.searches import real_distances
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Float32s, Floats

# A match that happens less often than e to the minus this is rare.
RARE_MATCH = 3.0
# A synthetic row points to a person if it is this many times as close as any real one.
CLEAR_LEAD = 3.0
# The shares of the people, nearest to the samples first, among whom distance is looked at apart.
NEAR_ENDS = (0.03, 0.1, 0.3)


@dataclass(frozen=True, eq=False)
class Signals:
    """The attack's inputs. Each array has a value for each person along its last axis."""

    fragments: Fragments
    views: list[ColumnSet]
    by_view: Float32s
    isolated: list[IsolatedValues]
    # Sums over many views, and distances between whole rows.
    overall: Float32s
    # Where a person stands among all by each distance, Gower's and that of ranks.
    nearness: Float32s
    # Signals that need no learning, as the highest figures point to members.
    direct: dict[str, Float32s]
    # Higher for members on the whole: all exact fragments, all blurred ones, and nearness.
    totals: Float32s
    # Linkage weights of exact duplicates, of rows that agree in part and of those equal in part;
    # each with a synthetic row, and with another person's.
    links: Float32s
    # How far each person is from the others.
    isolation: Floats

    @classmethod
    def of(cls, tables: Tables, people: AttackedPeople) -> Self:
        numbers = [pooled_column(tables, c) for c in range(len(tables.encoded.encoding.numeric))]
        isolated = [IsolatedValues.of(each, people) for each in numbers]
        fragments = Fragments(tables, people, numbers)
        del numbers
        views, by_view, sums, rare, links = _match_families(fragments, len(people))
        sampled, real = real_distances(tables)
        distances = _distance_signals(sampled, real, people)
        by_rank = _distance_signals(*rank_distances(tables, people), people)
        closeness = sum((each.closeness for each in isolated), np.zeros(len(people)))
        overall = np.array([*sums, *rare, *links[0], *links[1], closeness, *distances], np.float32)
        nearness = np.array([*_as_quantiles(distances), *_as_quantiles(by_rank)], np.float32)
        # Whole copies have their own test. A table's own duplicates would crowd out all else here.
        partial = people.max(np.minimum(sampled[:, 0], real[:, 0])) > 0
        links = np.stack([links[:, 1] * ~partial, links[:, 0] * partial, links[:, 1] * partial])
        direct = {
            "fragments of rows": rare[0] * partial,
            "blurred fragments of rows": rare[1] * partial,
            "rows that agree in part": links[1, 0],
            "rows that are equal in part": links[2, 0],
            "whole rows": people.max(real[:, 0] - CLEAR_LEAD * sampled[:, 0]),
        }
        exact = np.array([view.resolution == EXACT for view in views], np.float32)
        totals = np.array([exact @ by_view, (1 - exact) @ by_view, distances[-1]], np.float32)
        isolation = people.mean(real.mean(axis=1))
        return cls(
            fragments, views, by_view, isolated, overall, nearness, direct, totals, links, isolation
        )


def _match_families(
    fragments: Fragments, people: int
) -> tuple[list[ColumnSet], Float32s, list[Float32s], Float32s, Float32s]:
    """Returns the views, their evidence, its sum by family, the rare matches and the links."""
    families = list(fragments.families())
    views = [view for family in families for view in family]
    by_view, sums, start = np.empty((len(views), people), np.float32), [], 0
    rare, links = np.zeros((2, people), np.float32), np.zeros((2, 2, people), np.float32)
    for family in families:
        evidence, surprise, linked = fragments.match_views(family, link=True)
        by_view[start : start + len(family)] = evidence
        start += len(family)
        sums.append(evidence.sum(axis=0))
        rare[int(family[0].resolution != EXACT)] += (surprise - RARE_MATCH).clip(min=0).sum(axis=0)
        np.maximum(links, linked, out=links)
    return views, by_view, sums, rare, links


def _distance_signals(sampled: Floats, real: Floats, people: AttackedPeople) -> list[Floats]:
    """Returns the distances to synthetic and to other real rows, and how the two compare.

    Each is to the closest row, and then the mean over the closest few.
    """
    sampled, real = (np.array([each[:, 0], each.mean(axis=1)]) for each in (sampled, real))
    nearer = np.divide(real, sampled + real, out=np.full_like(real, 0.5), where=sampled + real > 0)
    return [*people.mean(sampled), *people.mean(real), *people.max(nearer)]


def _as_quantiles(distances: list[Floats]) -> list[Floats]:
    """Returns each distance as a quantile, and the first again within each of `NEAR_ENDS`.

    A filter that keeps samples away from members leaves only non-members very near to one. That
    shows at the near end alone, where a straight line through all the distances misses it.
    """
    ranks = [quantiles(each) for each in distances]
    return [*ranks, *(np.minimum(ranks[0] / share, 1) for share in NEAR_ENDS)]
