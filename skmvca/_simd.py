"""The few machine operations that Numba's vectoriser does not find, as portable LLVM code."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

#: Bytes in one row of a tile: few enough that a running sum stays in AVX2 or NEON registers.
ROW_BYTES = 256
_CACHE_LINE = 64


def aligned_empty(dtype: type, *shape: int) -> np.ndarray:
    """Return an uninitialised array that starts on a cache line, so no vector straddles two."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(n_bytes + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + n_bytes].view(dtype).reshape(shape)


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a uint64 that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


@intrinsic
def flag_mask(typing_context: Any, flags: Any, start: Any) -> Any:
    """Return the 64 bytes of `flags` from `start` as one bit each."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, offset = _addresses(context, builder, signature, args)
        vector = ir.VectorType(ir.IntType(8), 64)
        loaded = builder.load(
            builder.bitcast(builder.gep(address, [offset]), vector.as_pointer()), align=1
        )
        return builder.bitcast(
            builder.icmp_unsigned("!=", loaded, ir.Constant(vector, None)), ir.IntType(64)
        )

    return types.uint64(flags, types.int64), generate


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """Count the set bits of a uint64."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


def splat(builder: Any, value: Any, width: int) -> Any:
    """Emit a vector that holds `value` in each of `width` lanes."""
    empty, index = ir.VectorType(value.type, width)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, index(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(index, width)(None))


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Replace each array among an intrinsic's arguments by the address of its first element."""
    return [
        context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def _sum_tile_rows(builder: Any, vector: Any, arguments: list[Any], scale: Any = None) -> Any:
    """Emit a loop that sums the rows `picks[start:stop]` of a tile, each times its `scale`."""
    tile, picks, start, stop = arguments
    rows = builder.bitcast(tile, vector.as_pointer())
    total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
    with cgutils.for_range(builder, stop, start=start) as loop:
        pick = builder.zext(builder.load(builder.gep(picks, [loop.index])), start.type)
        row = builder.load(builder.gep(rows, [pick]), align=_CACHE_LINE)
        if scale is None:
            builder.store(builder.add(builder.load(total), row), total)
        else:
            factor = builder.load(builder.gep(scale, [loop.index]))
            product = builder.fmul(row, splat(builder, factor, vector.count))
            builder.store(builder.fadd(builder.load(total), product), total)
    return builder.load(total)


def _store(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


@intrinsic
def sum_byte_rows(
    typing_context: Any, tile: Any, picks: Any, start: Any, stop: Any, out: Any
) -> Any:
    """Set the uint16 `out` to the sum of at most 255 rows of an aligned tile of zeros and ones."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        *arguments, target = _addresses(context, builder, signature, args)
        total = _sum_tile_rows(builder, ir.VectorType(ir.IntType(8), ROW_BYTES), arguments)
        _store(builder, builder.zext(total, ir.VectorType(ir.IntType(16), ROW_BYTES)), target)

    return types.void(tile, picks, types.int64, types.int64, out), generate


@intrinsic
def sum_scaled_rows(
    typing_context: Any, tile: Any, picks: Any, start: Any, stop: Any, scale: Any, out: Any
) -> Any:
    """Set `out` to a weighted sum of rows of an aligned tile, all in float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        *arguments, factors, target = _addresses(context, builder, signature, args)
        vector = ir.VectorType(ir.FloatType(), ROW_BYTES // 4)
        _store(builder, _sum_tile_rows(builder, vector, arguments, factors), target)

    return types.void(tile, picks, types.int64, types.int64, scale, out), generate
