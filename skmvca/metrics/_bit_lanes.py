"""Count and filter shared bits for 512 columns at once, in portable LLVM vector code.

A tile holds its columns transposed: row b says, in one bit a lane, which columns have bit b.
Lane l is bit l // 64 of byte l % 64. What a fingerprint shares with every column is the sum of
the tile rows that it names, and carry-save adders form that sum without unpacking the bits.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from .._simd import addresses, high_product, load, splat, store

ROW_BYTES = 64
LANES = 8 * ROW_BYTES
_ADDER_LEVELS = 4
#: Tile rows are added in batches of this many, so lists of bits are padded to a multiple of it.
BATCH = 2**_ADDER_LEVELS
#: The most whole batches whose sum fits a byte.
MOST_PICKS = 255 // BATCH * BATCH

_INDEX = ir.IntType(64)
_WORDS = ir.VectorType(ir.IntType(64), ROW_BYTES // 8)
_BYTES = ir.VectorType(ir.IntType(8), ROW_BYTES)
_COUNTS = ir.VectorType(ir.IntType(16), ROW_BYTES)


def _choose(builder: Any, mask: Any, where_set: Any, where_clear: Any) -> Any:
    return builder.or_(builder.and_(mask, where_set), builder.and_(builder.not_(mask), where_clear))


def _add_batch(builder: Any, tile: Any, picks: Any, first: Any, digits: list[Any]) -> None:
    """Emit the addition of a batch of tile rows to `digits`, the lanes' binary digits."""

    def carry_from(level: int, step: int) -> Any:
        """Add 2**level rows to the digits below `level`, and return what carries over."""
        if level == 0:
            pick = builder.load(builder.gep(picks, [builder.add(first, _INDEX(step))]))
            offset = builder.mul(builder.zext(pick, _INDEX), _INDEX(ROW_BYTES))
            return load(builder, tile, offset, _WORDS)
        one, other = (carry_from(level - 1, step + half * 2 ** (level - 1)) for half in (0, 1))
        differ, digit = builder.xor(one, other), digits[level - 1]
        digits[level - 1] = builder.xor(differ, digit)
        return _choose(builder, differ, digit, one)

    carry = carry_from(_ADDER_LEVELS, 0)
    for level in range(_ADDER_LEVELS, len(digits)):
        digit = digits[level]
        digits[level], carry = builder.xor(digit, carry), builder.and_(digit, carry)


def _as_bytes(builder: Any, digits: list[Any]) -> list[Any]:
    """Emit the 8 × 8 transposition of bits that turns eight digits into one byte a lane."""
    rows = list(digits)
    for gap, pattern in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        mask, shift = _WORDS(pattern * 0x0101010101010101), _WORDS(gap)
        for low in (row for row in range(8) if not row & gap):
            one, other = rows[low], rows[low + gap]
            rows[low] = _choose(builder, mask, one, builder.shl(other, shift))
            rows[low + gap] = _choose(builder, mask, builder.lshr(one, shift), other)
    return [builder.bitcast(row, _BYTES) for row in rows]


@intrinsic
def count_picks(
    typing_context: Any, tile: Any, picks: Any, start: Any, stop: Any, out: Any, adding: Any
) -> Any:
    """Set the uint16 `out` to the sum of at most MOST_PICKS tile rows, or add that sum to it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        tile, picks, start, stop, out, adding = addresses(context, builder, signature, args)
        slots = [cgutils.alloca_once_value(builder, _WORDS(None)) for _ in range(8)]
        with cgutils.for_range_slice(builder, start, stop, _INDEX(BATCH)) as (first, _):
            digits = [builder.load(slot) for slot in slots]
            _add_batch(builder, tile, picks, first, digits)
            for digit, slot in zip(digits, slots, strict=True):
                builder.store(digit, slot)
        parts = _as_bytes(builder, [builder.load(slot) for slot in slots])
        with builder.if_else(adding, likely=False) as branches:
            for branch, adds in zip(branches, (True, False), strict=True):
                with branch:
                    for position, part in enumerate(parts):
                        lane, counts = _INDEX(position * ROW_BYTES), builder.zext(part, _COUNTS)
                        if adds:
                            counts = builder.add(counts, load(builder, out, lane, _COUNTS))
                        store(builder, out, lane, counts)

    return types.void(tile, picks, types.int64, types.int64, out, types.boolean), generate


@intrinsic
def lanes_sharing(
    typing_context: Any,
    shared: Any,
    scale: Any,
    totals: Any,
    total: Any,
    shares: Any,
    share: Any,
    first: Any,
) -> Any:
    """Mark, of the 64 lanes from `first`, those that reach the lesser share of both totals.

    All is uint16. Totals come multiplied by `scale`, and shares by 2**16.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        *arguments, first = addresses(context, builder, signature, args)
        shared, totals, shares = (load(builder, each, first, _COUNTS) for each in arguments[::2])
        scale, total, share = (splat(builder, each, ROW_BYTES) for each in arguments[1::2])
        least = builder.select(builder.icmp_unsigned("<", share, shares), share, shares)
        needed = high_product(builder, least, builder.add(total, totals))
        reached = builder.icmp_unsigned(">=", builder.mul(shared, scale), needed)
        return builder.bitcast(reached, _INDEX)

    word = types.uint16
    return types.uint64(shared, word, totals, word, shares, word, types.int64), generate
