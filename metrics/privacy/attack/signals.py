"""All that the attack knows of each person. None of it depends on who was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synthboard.metrics.privacy.attack.fragments import Fragments, View
from synthboard.metrics.privacy.attack.isolated_values import Gaps
from synthboard.metrics.privacy.attack.linkage import Float32s
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.rank_distance import rank_distances
from synthboard.metrics.privacy.attack.resolutions import EXACT, numbers_of
from synthboard.metrics.privacy.risk import quantiles
from synthboard.metrics.searches import real_to_all
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Floats

# A match that happens less often than e to the minus this is rare.
RARE = 3.0
# A synthetic row points to a person if it is this many times as close as any real one.
CLEAR_LEAD = 3.0
# The shares of the people, nearest to the samples first, among whom distance is looked at apart.
NEAR_ENDS = (0.03, 0.1, 0.3)


@dataclass(frozen=True, eq=False)
class Signals:
    """Arrays have a figure for each person along their last axis."""

    fragments: Fragments
    views: list[View]
    by_view: Float32s
    gaps: list[Gaps]
    # Sums over many views, and distances between whole rows.
    overall: Float32s
    # Where a person stands among all by each distance, Gower's and that of ranks.
    nearness: Float32s
    # Signals that need no learning, as the highest figures point to members.
    pointers: dict[str, Float32s]
    # Higher for members on the whole: all exact fragments, all blurred ones, and nearness.
    totals: Float32s
    # Linkage weights of exact duplicates, of rows that agree in part and of those equal in part;
    # each with a synthetic row, and with another person's.
    links: Float32s
    # How far each person is from the others.
    unusualness: Floats

    @classmethod
    def of(cls, tables: Tables, people: AttackedPeople) -> Self:
        numbers = [numbers_of(tables, c) for c in range(len(tables.encoded.encoding.numeric))]
        gaps = [Gaps.of(each, people) for each in numbers]
        fragments = Fragments(tables, people, numbers)
        del numbers
        views, by_view, sums, rare, links = _over_families(fragments, len(people))
        made, real = real_to_all(tables)
        distances = _distances(made, real, people)
        by_rank = _distances(*rank_distances(tables, people), people)
        closeness = sum((each.closeness for each in gaps), np.zeros(len(people)))
        overall = np.array([*sums, *rare, *links[0], *links[1], closeness, *distances], np.float32)
        nearness = np.array([*_by_place(distances), *_by_place(by_rank)], np.float32)
        # Whole copies have their own test. A table's own duplicates would crowd out all else here.
        partial = people.most(np.minimum(made[:, 0], real[:, 0])) > 0
        links = np.stack([links[:, 1] * ~partial, links[:, 0] * partial, links[:, 1] * partial])
        pointers = {
            "fragments of rows": rare[0] * partial,
            "blurred fragments of rows": rare[1] * partial,
            "rows that agree in part": links[1, 0],
            "rows that are equal in part": links[2, 0],
            "whole rows": people.most(real[:, 0] - CLEAR_LEAD * made[:, 0]),
        }
        exact = np.array([view.resolution == EXACT for view in views], np.float32)
        totals = np.array([exact @ by_view, (1 - exact) @ by_view, distances[-1]], np.float32)
        unusualness = people.mean(real.mean(axis=1))
        return cls(
            fragments, views, by_view, gaps, overall, nearness, pointers, totals, links, unusualness
        )


def _over_families(
    fragments: Fragments, people: int
) -> tuple[list[View], Float32s, list[Float32s], Float32s, Float32s]:
    """The views, their evidence, its sum by family, the rare matches (exact, blurred) and links."""
    families = list(fragments.families())
    views = [view for family in families for view in family]
    by_view, sums, start = np.empty((len(views), people), np.float32), [], 0
    rare, links = np.zeros((2, people), np.float32), np.zeros((2, 2, people), np.float32)
    for family in families:
        evidence, surprise, linked = fragments.matched(family, link=True)
        by_view[start : (start := start + len(family))] = evidence
        sums.append(evidence.sum(axis=0))
        rare[int(family[0].resolution != EXACT)] += (surprise - RARE).clip(min=0).sum(axis=0)
        np.maximum(links, linked, out=links)
    return views, by_view, sums, rare, links


def _distances(made: Floats, real: Floats, people: AttackedPeople) -> list[Floats]:
    """To the synthetic rows, to other real rows, and how much nearer the former are.

    Each is to the closest row, and then the mean over the closest few.
    """
    made, real = (np.array([each[:, 0], each.mean(axis=1)]) for each in (made, real))
    nearer = np.divide(real, made + real, out=np.full_like(real, 0.5), where=made + real > 0)
    return [*people.mean(made), *people.mean(real), *people.most(nearer)]


def _by_place(distances: list[Floats]) -> list[Floats]:
    """Each distance as a quantile, and the first one again within each of its near ends.

    A filter that keeps samples away from members leaves only non-members very near to one. That
    shows at the near end alone, where a straight line through all the distances misses it.
    """
    places = [quantiles(each) for each in distances]
    return [*places, *(np.minimum(places[0] / share, 1) for share in NEAR_ENDS)]
