"""Arranges rows so that a search can skip most of them.

Rows are ordered by recursive splits, which puts similar ones together, then cut into blocks, and
the blocks into groups. Each block and group has a bounding box. All of that is in *coarse*
coordinates: float32, where a column's distance is at most the true one, give or take rounding.
Each value is also kept as a byte, for the sieve.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import allocating, kernel
from synthboard.tabular.encoding import Float32s, Ints

Bytes = NDArray[np.uint8]

ROWS_PER_BLOCK = 128
# Boxes are measured this many at a time, and this many blocks make a group.
BOXES_PER_TILE = 32
# The kernels take this many columns in one pass, so columns are padded to a multiple.
COLUMNS_PER_PASS = 4
SPLIT_SAMPLE = 48
CACHE_LINE = 64


class Layout(NamedTuple):
    # The row at each position.
    order: Ints
    # (blocks, columns, rows of a block).
    blocks: Float32s
    # The same, for the sieve's columns.
    sieved: Bytes
    # (tiles, columns, boxes of a tile). A group's blocks fill one tile.
    block_low: Float32s
    block_high: Float32s
    group_low: Float32s
    group_high: Float32s
    # The tree of splits: (column, left child, right child, first position); column −1 in a leaf.
    nodes: Ints
    # Values up to a node's threshold go left.
    thresholds: Float32s


def lay_out(coarse: Float32s, sieved: Bytes) -> Layout:
    order, nodes, thresholds = _split(coarse)
    blocks, low, high = _tiled(coarse[order], ROWS_PER_BLOCK)
    block_low, group_low, _ = _tiled(low, BOXES_PER_TILE)
    block_high, _, group_high = _tiled(high, BOXES_PER_TILE)
    group_low, group_high = (_tiled(side, BOXES_PER_TILE)[0] for side in (group_low, group_high))
    boxes = block_low, block_high, group_low, group_high
    sieved_blocks = _tiled(sieved[order], ROWS_PER_BLOCK)[0]
    return Layout(order, blocks, sieved_blocks, *boxes, nodes, thresholds)


@kernel
def positions(nodes: Ints, thresholds: Float32s, coarse: Float32s) -> Ints:
    """Returns about where each row would stand in the order."""
    found = np.empty(len(coarse), np.int64)
    for row in range(len(coarse)):
        node = 0
        while nodes[node, 0] >= 0:
            node = nodes[node, 1 if coarse[row, nodes[node, 0]] <= thresholds[node] else 2]
        found[row] = nodes[node, 3]
    return found


def _tiled(rows: NDArray[Any], size: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Returns (tiles, columns, size), padded with the last row, and each tile's min and max."""
    filled = np.concatenate([rows, rows[-1:].repeat(-len(rows) % size, axis=0)])
    tiles = _aligned(filled.reshape(len(filled) // size, size, rows.shape[1]).transpose(0, 2, 1))
    return tiles, tiles.min(axis=2), tiles.max(axis=2)


def _aligned(array: NDArray[Any]) -> NDArray[Any]:
    """Copies the array to the start of a cache line, since a vector across two loads slowly."""
    buffer = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    copy = buffer[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@kernel
def _split(coarse: Float32s) -> tuple[Ints, Ints, Float32s]:
    order = np.arange(len(coarse))
    nodes = np.empty((2 * len(coarse), 4), np.int64)
    thresholds = np.empty(len(nodes), np.float32)
    count = 1
    pending = [(0, 0, len(coarse))]
    while pending:
        node, start, stop = pending.pop()
        nodes[node, 0], nodes[node, 3] = -1, start
        if stop - start <= ROWS_PER_BLOCK // 2:
            continue
        column, threshold = _choose_split(coarse, order[start:stop])
        middle = start
        for position in range(start, stop):
            if coarse[order[position], column] <= threshold:
                order[position], order[middle] = order[middle], order[position]
                middle += 1
        if middle == stop:
            middle = (start + stop) // 2
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = column, count, count + 1
        thresholds[node] = threshold
        pending.append((count, start, middle))
        pending.append((count + 1, middle, stop))
        count += 2
    return order, nodes[:count].copy(), thresholds[:count].copy()


@allocating
def _choose_split(coarse: Float32s, rows: Ints) -> tuple[int, float]:
    """Picks the column whose sampled rows lie furthest apart, and a threshold near its middle."""
    size = min(len(rows), SPLIT_SAMPLE)
    spread = np.zeros(coarse.shape[1], np.float32)
    for i in range(size):
        one, other = rows[i * len(rows) // size], rows[(i + 7) % size * len(rows) // size]
        for column in range(coarse.shape[1]):
            spread[column] += min(abs(coarse[one, column] - coarse[other, column]), np.float32(1))
    best = 0
    for column in range(len(spread)):
        if spread[column] > spread[best]:
            best = column
    values = np.empty(size, np.float32)
    for i in range(size):
        values[i] = coarse[rows[i * len(rows) // size], best]
    threshold, imbalance = values[0], 2 * size
    for value in values:
        left = 0
        for i in range(size):
            left += values[i] <= value
        if abs(2 * left - size) < imbalance:
            threshold, imbalance = value, abs(2 * left - size)
    return best, threshold
