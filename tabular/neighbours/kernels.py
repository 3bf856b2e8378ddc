"""The compiled loops of the neighbour search.

A sieve on bytes, and then float32 arithmetic, only rule rows out, with margins for their rounding.
Whatever they let through is measured again in float64, from the values themselves.
"""

import math
from typing import NamedTuple

import numpy as np

from synthboard.common.compiled import inlined, kernel, subroutine
from synthboard.tabular.encoding import Float32s, Floats, Ints
from synthboard.tabular.neighbours.layout import ROWS_PER_BLOCK, Bytes, Layout
from synthboard.tabular.neighbours.sieve import MAX_GAP, MAX_SUM, may_hold

# Query rows that pass over the blocks together, so that a block is fetched once for all of them.
BATCH = 64
# Distances are rounded to this many significant digits, so that 0.1 + 0.2 ties with 0.3.
DIGITS = 11


class SearchSpace(NamedTuple):
    points: Floats
    # Per column, the difference that counts as 1; 0 where any difference counts in full.
    widths: Floats
    # A column adds min(gap², 2) in place of min(gap, 1).
    squared: bool
    # How many of the sieve's columns are numbers.
    sieved_numbers: int


class Queries(NamedTuple):
    points: Floats
    coarse: Float32s
    sieved: Bytes
    # The block to look in first.
    home_blocks: Ints
    # The searched row to pass over, or −1.
    skipped: Ints


class Results(NamedTuple):
    # (query rows, k), closest first. Nothing beyond the distances given at the start is found.
    distances: Floats
    rows: Ints
    # How many rows lie at the least distance.
    tied: Ints
    # Unless `ties` is empty, those rows are listed in it, from each query row's start.
    starts: Ints
    ties: Ints


@subroutine
def _term(gap: np.float32, squared: bool) -> np.float32:
    return min(gap * gap, np.float32(2)) if squared else min(abs(gap), np.float32(1))


@subroutine
def _beyond(value: np.float32, low: np.float32, high: np.float32) -> np.float32:
    return value - min(max(value, low), high)


@inlined
def _block_sums(
    blocks: Float32s, at: int, coarse: Float32s, row: int, squared: bool, out: Float32s
) -> None:
    """Computes coarse distances from one query row to the rows of a block."""
    for i in range(ROWS_PER_BLOCK):
        out[i] = 0
    for step in range(coarse.shape[1] // 4):
        j = 4 * step
        a, b, c, d = coarse[row, j], coarse[row, j + 1], coarse[row, j + 2], coarse[row, j + 3]
        for i in range(ROWS_PER_BLOCK):
            out[i] += (
                _term(blocks[at, j, i] - a, squared) + _term(blocks[at, j + 1, i] - b, squared)
            ) + (
                _term(blocks[at, j + 2, i] - c, squared) + _term(blocks[at, j + 3, i] - d, squared)
            )


@subroutine
def _box_sums(
    low: Float32s, high: Float32s, at: int, coarse: Float32s, row: int, squared: bool, out: Float32s
) -> None:
    """Computes coarse distances from one query row to the boxes of a tile."""
    for i in range(len(out)):
        out[i] = 0
    for step in range(low.shape[1] // 2):
        j = 2 * step
        a, b = coarse[row, j], coarse[row, j + 1]
        for i in range(len(out)):
            first = _beyond(a, low[at, j, i], high[at, j, i])
            second = _beyond(b, low[at, j + 1, i], high[at, j + 1, i])
            out[i] += _term(first, squared) + _term(second, squared)


@inlined
def _any_within(distances: Float32s, limit: np.float32) -> bool:
    within = False
    for i in range(len(distances)):
        within |= distances[i] <= limit
    return within


@subroutine
def _sum_limit(distance: float, columns: int) -> np.float32:
    """Returns the most that the coarse sum can be for a row at this true distance."""
    return np.float32(columns * (distance * (1 + 2e-7 * (columns + 4)) + 2e-6))


@inlined
def _byte_limit(limit: np.float32, numbers: int, squared: bool) -> int:
    """Returns the same limit for the sieve, where cutting to bytes can widen a gap by 1."""
    return int(min(float(limit) * MAX_GAP / (1 + squared) + numbers + 1, MAX_SUM))


@subroutine
def _distance(space: SearchSpace, other: int, points: Floats, row: int) -> float:
    total = 0.0
    for column in range(len(space.widths)):
        a, b = points[row, column], space.points[other, column]
        gap = 0.0 if a == b else abs(a - b) / space.widths[column]
        total += min(gap * gap, 2.0) if space.squared else min(gap, 1.0)
    return total / len(space.widths)


@subroutine
def _rounded(distance: float) -> float:
    if distance < 1e-200:
        return distance
    scale = 10.0 ** (DIGITS - 1 - math.floor(math.log10(distance)))
    return float(np.rint(distance * scale) / scale)


@subroutine
def _consider(found: Results, row: int, other: int, distance: float) -> None:
    """Keeps the k closest rows, the earlier of two equals first, and counts ties for closest."""
    distances, rows = found.distances, found.rows
    if distance < distances[row, 0]:
        found.tied[row] = 1
    elif distance == distances[row, 0]:
        if len(found.ties):
            found.ties[found.starts[row] + found.tied[row]] = other
        found.tied[row] += 1
    for place in range(distances.shape[1]):
        held = distances[row, place]
        if distance < held or (distance == held and other < rows[row, place]):
            distances[row, place], distance = distance, held
            rows[row, place], other = other, rows[row, place]


@subroutine
def _check_block(
    space: SearchSpace,
    order: Ints,
    queries: Queries,
    found: Results,
    row: int,
    at: int,
    sums: Float32s,
) -> np.float32:
    """Measures exactly the rows of a block that may be close enough. Returns the new limit."""
    columns, last = len(space.widths), found.distances.shape[1] - 1
    limit = _sum_limit(found.distances[row, last], columns)
    for i in range(min(len(sums), len(order) - at * len(sums))):
        other = order[at * len(sums) + i]
        if sums[i] <= limit and other != queries.skipped[row]:
            _consider(found, row, other, _rounded(_distance(space, other, queries.points, row)))
            limit = _sum_limit(found.distances[row, last], columns)
    return limit


@kernel
def search(
    space: SearchSpace, layout: Layout, queries: Queries, found: Results, rows: Ints
) -> None:
    """Fills `found` for these query rows, which are best sorted by their home blocks."""
    coarse, homes, squared = queries.coarse, queries.home_blocks, space.squared
    blocks, low, high = layout.blocks, layout.block_low, layout.block_high
    groups, width = len(low), low.shape[2]
    sums, bounds = np.empty(blocks.shape[2], np.float32), np.empty(width, np.float32)
    to_groups = np.empty((BATCH, len(layout.group_low), width), np.float32)
    wanting, wanted = np.empty((width, BATCH), np.int64), np.zeros(width, np.int64)
    limits = np.empty(BATCH, np.float32)
    tiles, sieved, numbers = layout.sieved, queries.sieved, space.sieved_numbers
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        for i, row in enumerate(batch):
            _block_sums(blocks, homes[row], coarse, row, squared, sums)
            limits[i] = _check_block(space, layout.order, queries, found, row, homes[row], sums)
            for tile in range(len(layout.group_low)):
                out = to_groups[i, tile]
                _box_sums(layout.group_low, layout.group_high, tile, coarse, row, squared, out)
        home = homes[batch[len(batch) // 2]] // width
        for step in range(groups):
            # Outwards from home, since close rows found early rule out more.
            group = (home + (step + 1) // 2 * (1 if step % 2 else -1)) % groups
            tile, place = divmod(group, width)
            for i in range(len(batch)):
                if to_groups[i, tile, place] <= limits[i]:
                    _box_sums(low, high, group, coarse, batch[i], squared, bounds)
                    for box in range(width):
                        wanting[box, wanted[box]] = i
                        wanted[box] += bounds[box] <= limits[i]
            for box in range(width):
                at = group * width + box
                for turn in range(wanted[box] if at < len(blocks) else 0):
                    i = wanting[box, turn]
                    row = batch[i]
                    reach = _byte_limit(limits[i], numbers, squared)
                    if at == homes[row] or not may_hold(tiles, at, sieved, row, numbers, reach):
                        continue
                    _block_sums(blocks, at, coarse, row, squared, sums)
                    if _any_within(sums, limits[i]):
                        limits[i] = _check_block(space, layout.order, queries, found, row, at, sums)
                wanted[box] = 0
