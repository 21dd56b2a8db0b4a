"""The few machine operations that Numba's vectoriser does not find, as portable LLVM code."""

import math
import threading
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ._jit import helper

#: Zeros that must follow the flags which `next_flag` searches.
FLAG_PADDING = 64
_CACHE_LINE = 64
_scratch = threading.local()


def aligned_empty(dtype: type, *shape: int) -> np.ndarray:
    """Return an uninitialised array that starts on a cache line, so no vector straddles two."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(n_bytes + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + n_bytes].view(dtype).reshape(shape)


def scratch(dtype: type, *shape: int) -> np.ndarray:
    """Return an aligned array in memory that this thread reuses for each request of that type.

    Dask's workers hand freed memory straight back, so a new array faults in every page again.
    """
    size, kept = math.prod(shape), vars(_scratch)
    if len(kept.get(dtype.__name__, ())) < size:
        kept[dtype.__name__] = aligned_empty(dtype, size)
    return kept[dtype.__name__][:size].reshape(shape)


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a uint64 that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


@intrinsic
def _flag_mask(typing_context: Any, flags: Any, start: Any) -> Any:
    """Return the 64 bytes of `flags` from `start` as one bit each."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, offset = addresses(context, builder, signature, args)
        vector = ir.VectorType(ir.IntType(8), 64)
        raised = builder.icmp_unsigned("!=", load(builder, address, offset, vector), vector(None))
        return builder.bitcast(raised, ir.IntType(64))

    return types.uint64(flags, types.int64), generate


@helper
def next_flag(flags: np.ndarray, start: int) -> int:
    """Return the first raised flag from `start` on, or else a position past the last flag."""
    while start < len(flags) - FLAG_PADDING:
        marks = _flag_mask(flags, start)
        if marks:
            return start + lowest_bit(marks)
        start += 64
    return start


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """Count the set bits of a uint64."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


def splat(builder: Any, value: Any, width: int) -> Any:
    """Emit a vector that holds `value` in each of `width` lanes."""
    empty, index = ir.VectorType(value.type, width)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, index(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(index, width)(None))


def addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Replace each array among an intrinsic's arguments by the address of its first element."""
    return [
        context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def load(builder: Any, address: Any, offset: Any, vector: Any) -> Any:
    """Emit a load of one `vector` from `offset` elements past `address`."""
    pointer = builder.bitcast(builder.gep(address, [offset]), vector.as_pointer())
    return builder.load(pointer, align=1)


def store(builder: Any, address: Any, offset: Any, value: Any) -> None:
    """Emit a store of a vector at `offset` elements past `address`."""
    pointer = builder.bitcast(builder.gep(address, [offset]), value.type.as_pointer())
    builder.store(value, pointer, align=1)


def high_product(builder: Any, left: Any, right: Any) -> Any:
    """Emit the upper halves of the products of two uint16 vectors."""
    wide = ir.VectorType(ir.IntType(32), left.type.count)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(16)), left.type)
