"""Rules out a whole block of rows at once, from one byte for each value.

A search spends most of its time here, and LLVM can't keep the sums of a plain loop over columns in
registers. So `_emit` spells out `may_hold` on vectors, which LLVM fits to any processor.
"""

from typing import Any

import numpy as np

from synthboard.common.compiled import emitted_by
from synthboard.tabular.neighbours.layout import ROWS_PER_BLOCK, Bytes

# What a column adds when two values are as far apart as they can be.
MAX_GAP = 255
MAX_SUM = 2**16 - 1
# So many numbers' gaps are added up in one byte, which may lose some of the sum but is quicker.
GAPS_PER_BYTE = 4


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite import ir
    from numba.core import cgutils

    tiles, queries = (
        context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2)
    )
    at, row, numeric, reach = (arguments[i] for i in (1, 3, 4, 5))
    columns = builder.extract_value(tiles.shape, 1)
    narrow, wide = (ir.VectorType(ir.IntType(bits), ROWS_PER_BLOCK) for bits in (8, 16))

    def spread(value: Any, kind: Any) -> Any:
        first = builder.insert_element(kind(ir.Undefined), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))

    def saturating(operation: str, a: Any, b: Any) -> Any:
        name = f"llvm.{operation}.sat.v{a.type.count}{a.type.element}"
        kind = ir.FunctionType(a.type, [a.type, a.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a, b])

    def values(column: Any) -> tuple[Any, Any]:
        block = builder.bitcast(tiles.data, narrow.as_pointer())
        theirs = builder.gep(block, [builder.add(builder.mul(at, columns), column)])
        own = builder.gep(queries.data, [builder.add(builder.mul(row, columns), column)])
        return builder.load(theirs, align=1, typ=narrow), spread(builder.load(own), narrow)

    gaps, differing = (cgutils.alloca_once_value(builder, kind(None)) for kind in (wide, narrow))
    with cgutils.for_range_slice(
        builder, numeric.type(0), numeric, numeric.type(GAPS_PER_BYTE)
    ) as loop:
        part = narrow(None)
        for offset in range(GAPS_PER_BYTE):
            a, b = values(builder.add(loop[0], numeric.type(offset)))
            gap = builder.or_(saturating("usub", a, b), saturating("usub", b, a))
            part = saturating("uadd", part, gap)
        builder.store(saturating("uadd", builder.load(gaps), builder.zext(part, wide)), gaps)
    with cgutils.for_range(builder, columns, start=numeric) as loop:
        differs = builder.zext(builder.icmp_unsigned("!=", *values(loop.index)), narrow)
        builder.store(saturating("uadd", builder.load(differing), differs), differing)
    apart = builder.mul(builder.zext(builder.load(differing), wide), wide([MAX_GAP] * wide.count))
    sums = saturating("uadd", builder.load(gaps), apart)
    within = builder.icmp_unsigned("<=", sums, spread(builder.trunc(reach, wide.element), wide))
    flags = builder.bitcast(within, ir.IntType(ROWS_PER_BLOCK))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


@emitted_by(_emit)
def may_hold(tiles: Bytes, at: int, queries: Bytes, row: int, numeric: int, reach: int) -> bool:
    """Whether a row of a block is within `reach`, at most `MAX_SUM`, of a query row.

    The first so many columns, a multiple of `GAPS_PER_BYTE`, are numbers. Both arrays must be
    C-contiguous.
    """
    gaps = np.abs(tiles[at].astype(int) - queries[row, :, None])
    differing = np.count_nonzero(gaps[numeric:], axis=0).clip(max=255)
    parts = gaps[:numeric].reshape(-1, GAPS_PER_BYTE, ROWS_PER_BLOCK).sum(axis=1).clip(max=255)
    return bool(((parts.sum(axis=0) + MAX_GAP * differing).clip(max=MAX_SUM) <= reach).any())
