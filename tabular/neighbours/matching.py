"""The compiled search for a row that agrees with another within a tolerance on each column."""

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import kernel, subroutine
from synthboard.tabular.encoding import Floats
from synthboard.tabular.neighbours.layout import Coarse, Layout


@subroutine
def _overlapping(low: Coarse, high: Coarse, at: int, box: Coarse, out: NDArray[np.bool_]) -> bool:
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
    points: Floats, layout: Layout, asking: Floats, tolerances: Floats, boxes: Coarse
) -> NDArray[np.bool_]:
    """Whether each asking row has a row within its tolerances, which its coarse box encloses."""
    blocks, low, high, order = layout.blocks, layout.block_low, layout.block_high, layout.order
    width, size = low.shape[2], blocks.shape[2]
    matched = np.zeros(len(asking), np.bool_)
    groups, near, inside = (
        np.empty(width, np.bool_),
        np.empty(width, np.bool_),
        np.empty(size, np.bool_),
    )
    for row in range(len(asking)):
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
                        matched[row] = _agree(
                            points[order[at * size + i]], asking[row], tolerances[row]
                        )
            if matched[row]:
                break
    return matched


@subroutine
def _agree(one: Floats, other: Floats, tolerances: Floats) -> bool:
    for column in range(len(one)):
        if one[column] != other[column] and abs(one[column] - other[column]) > tolerances[column]:
            return False
    return True
