"""The compiled search for a row that agrees with another within a tolerance on each column."""

import numpy as np

from synthboard.common.compiled import kernel, subroutine
from synthboard.tabular.encoding import Flags, Float32s, Floats
from synthboard.tabular.neighbours.layout import Layout


@subroutine
def _overlapping(low: Float32s, high: Float32s, at: int, box: Float32s, out: Flags) -> bool:
    """Marks the boxes of a tile that overlap `box`, which is (2, columns). Says if any does."""
    for i in range(len(out)):
        out[i] = True
    for column in range(low.shape[1]):
        least, most, some = box[0, column], box[1, column], False
        for i in range(len(out)):
            out[i] &= (low[at, column, i] <= most) & (high[at, column, i] >= least)
            some |= out[i]
        if not some:
            return False
    return True


@kernel
def match(
    points: Floats, layout: Layout, queries: Floats, tolerances: Floats, boxes: Float32s
) -> Flags:
    """Whether each query row has a row within its tolerances, which its coarse box encloses."""
    blocks, low, high, order = layout.blocks, layout.block_low, layout.block_high, layout.order
    width, size = low.shape[2], blocks.shape[2]
    matched = np.zeros(len(queries), np.bool_)
    groups, near = np.empty(width, np.bool_), np.empty(width, np.bool_)
    inside = np.empty(size, np.bool_)
    for row in range(len(queries)):
        box = boxes[row]
        for group in range(len(low)):
            if group % width == 0:
                _overlapping(layout.group_low, layout.group_high, group // width, box, groups)
            if not groups[group % width] or not _overlapping(low, high, group, box, near):
                continue
            for at in range(group * width, min((group + 1) * width, len(blocks))):
                if matched[row] or not near[at % width]:
                    continue
                _overlapping(blocks, blocks, at, box, inside)
                for i in range(min(size, len(order) - at * size)):
                    if inside[i] and not matched[row]:
                        other = points[order[at * size + i]]
                        matched[row] = _agree(other, queries[row], tolerances[row])
            if matched[row]:
                break
    return matched


@subroutine
def _agree(one: Floats, other: Floats, tolerances: Floats) -> bool:
    for column in range(len(one)):
        if one[column] != other[column] and abs(one[column] - other[column]) > tolerances[column]:
            return False
    return True
