"""Compiled sums of square-root Jensen-Shannon divergences over sparse rows.

For distributions p and q, with f(x) = x ln x,

    2 JS(p, q) = 2 ln 2 + sum over j of f(p_j) + f(q_j) - f(p_j + q_j).

A term vanishes where either side is zero, so only the non-zeros of p are visited, and f(p_j) and
f(q_j) are stored: one logarithm an entry is left. The terms are symmetric and are added in the
order of j, so a value does not depend on the side that a system is on, or on its neighbours.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import float64, int64, void
from numba.core import cgutils
from numba.extending import intrinsic

from .._jit import allocating_kernel, helper, kernel
from .._simd import addresses, load, splat, store

#: Systems compared at once, one in each SIMD lane.
LANES = 16
#: How far a row's sum may be from 1. It lets through single precision and rounded text.
ROW_SUM_TOLERANCE = 1e-3

_LN_2 = math.log(2)
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Below this, the square root would magnify the rounding error of the sum past 1e-11.
_CANCELLED = 1e-7


class SparseRows(NamedTuple):
    """Row i of system s is entries `starts[s, i]` to `starts[s, i + 1]` of the other arrays."""

    starts: np.ndarray
    destinations: np.ndarray
    probabilities: np.ndarray
    p_log_p: np.ndarray


def _emit_x_log_x(builder: Any, x: Any) -> Any:
    """Emit x ln x, to double precision, for a vector. A call to `log` would not vectorise."""
    reals, width = x.type, x.type.count
    longs, ints = ir.VectorType(ir.IntType(64), width), ir.VectorType(ir.IntType(32), width)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(reals, [reals] * 3), f"llvm.fmuladd.v{width}f64"
    )
    bits = builder.bitcast(x, longs)
    exponent = builder.ashr(builder.sub(bits, longs(_SQRT_HALF_BITS)), longs(52))
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, longs(52))), reals)
    # ln(mantissa) = 2 atanh(z) with |z| < 0.172, where nine terms of the series suffice.
    z = builder.fdiv(builder.fsub(mantissa, reals(1.0)), builder.fadd(mantissa, reals(1.0)))
    square, series = builder.fmul(z, z), reals(2 / 17)
    for power in range(15, 0, -2):
        series = builder.call(multiply_add, [series, square, reals(2 / power)])
    whole = builder.fmul(builder.sitofp(builder.trunc(exponent, ints), reals), reals(_LN_2))
    return builder.fmul(x, builder.call(multiply_add, [series, z, whole]))


@intrinsic
def _x_log_x(typing_context: Any, x: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = _emit_x_log_x(builder, splat(builder, arguments[0], 1))
        return builder.extract_element(result, ir.IntType(32)(0))

    return float64(float64), generate


@intrinsic
def _add_terms(typing_context: Any, sums: Any, panel: Any, j: Any, p: Any, p_log_p: Any) -> Any:
    """Add f(p) + f(q) - f(p + q) to `sums` in every lane, with q and f(q) from `panel[j]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        sums, panel, j = addresses(context, builder, signature, arguments)[:3]
        first, zero = builder.mul(j, j.type(2 * LANES)), j.type(0)
        q = load(builder, panel, first, vector)
        q_log_q = load(builder, panel, builder.add(first, j.type(LANES)), vector)
        p, p_log_p = (splat(builder, value, LANES) for value in arguments[3:])
        mixed = _emit_x_log_x(builder, builder.fadd(p, q))
        terms = builder.fsub(builder.fadd(p_log_p, q_log_q), mixed)
        store(builder, sums, zero, builder.fadd(load(builder, sums, zero, vector), terms))

    return void(sums, panel, int64, float64, float64), generate


@kernel
def store_matrix(matrix: np.ndarray, stack: SparseRows, system: int) -> int:
    """Store normalised rows from `starts[system, 0]` on. Return the first invalid row, or -1."""
    starts, destinations, probabilities, p_log_p = stack
    end = starts[system, 0]
    for state in range(len(matrix)):
        start, total = end, 0.0
        for destination in range(len(matrix)):
            value = matrix[state, destination]
            if value != 0:
                destinations[end] = destination
                probabilities[end] = value
                total += value if value > 0 else np.nan
                end += 1
        if not abs(total - 1) <= ROW_SUM_TOLERANCE:
            return state
        for entry in range(np.uint64(start), np.uint64(end)):
            probabilities[entry] /= total
            p_log_p[entry] = _x_log_x(probabilities[entry])
        starts[system, state + 1] = end
    return -1


@helper
def _close_divergence(stack: SparseRows, first: int, second: int, state: int) -> float:
    """Return 2 JS as a sum of non-negative terms, which stays accurate for nearly equal rows."""
    starts, destinations, probabilities, _ = stack
    left, left_end = starts[first, state], starts[first, state + 1]
    right, right_end = starts[second, state], starts[second, state + 1]
    total = 0.0
    while left < left_end or right < right_end:
        left_next = destinations[left] if left < left_end else starts.shape[1]
        right_next = destinations[right] if right < right_end else starts.shape[1]
        p = probabilities[left] if left_next <= right_next else 0.0
        q = probabilities[right] if right_next <= left_next else 0.0
        left += left_next <= right_next
        right += right_next <= left_next
        gap = abs(p - q) / (p + q)
        if gap == 1:
            total += (p + q) * _LN_2
        elif gap > 0:
            total += (p + q) * (gap * math.atanh(gap) + math.log1p(-gap * gap) / 2)
    return total


@allocating_kernel
def add_divergences(
    stack: SparseRows,
    weights: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    panel: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the weighted sum over states of sqrt(JS) to `out`, for at most `LANES` columns.

    `panel`, of shape (n_states, 2, LANES), is zero on entry and on return. Meanwhile it holds
    q and q ln q of the columns' current row, transposed.
    """
    starts, destinations, probabilities, p_log_p = stack
    sums = np.empty(LANES)
    for state in range(len(weights)):
        if weights[state] == 0:
            continue
        for lane in range(len(columns)):
            for entry in range(starts[columns[lane], state], starts[columns[lane], state + 1]):
                panel[destinations[entry], 0, lane] = probabilities[entry]
                panel[destinations[entry], 1, lane] = p_log_p[entry]
        for row in range(len(rows)):
            system = rows[row]
            for lane in range(LANES):
                sums[lane] = 2 * _LN_2
            start, end = np.uint64(starts[system, state]), np.uint64(starts[system, state + 1])
            for entry in range(start, end):
                _add_terms(sums, panel, destinations[entry], probabilities[entry], p_log_p[entry])
            for lane in range(len(columns)):
                doubled = sums[lane]
                if doubled < _CANCELLED:
                    if columns[lane] == system:
                        continue
                    doubled = _close_divergence(stack, system, columns[lane], state)
                out[row, lane] += weights[state] * math.sqrt(doubled / 2)
        for lane in range(len(columns)):
            for entry in range(starts[columns[lane], state], starts[columns[lane], state + 1]):
                panel[destinations[entry], 0, lane] = 0
                panel[destinations[entry], 1, lane] = 0
