"""Anneal units between parts so that the divided nets weigh little and the quotas are met."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._jit import helper, kernel
from .._threads import check_cancelled
from ._nearness import Nets
from ._quotas import LABEL, SIZE, UNIT, WISH, Quotas, membership

_N_STAGES = 50
# Prices for missing a quota rise while it is missed. Size may rise further, so it wins a conflict.
_PRICE_STEP = 1.6
_PRICE_RANGES = np.array([[0.2, 1e7], [0.2, 1e3], [1.0, 1.0]])
# A score has what is missed of each kind of quota, and then the weight of the divided nets.
_CUT = WISH + 1


class Level(NamedTuple):
    """Units with their nets and amounts, as the arrays of three sparse matrices."""

    net_starts: np.ndarray
    net_units: np.ndarray
    net_weights: np.ndarray
    unit_starts: np.ndarray
    unit_nets: np.ndarray
    amount_starts: np.ndarray
    amount_columns: np.ndarray
    amounts: np.ndarray

    @classmethod
    def of(cls, nets: Nets, amounts: sparse.csr_array) -> "Level":
        by_net, by_unit = nets.members, nets.members.tocsc()
        return cls(
            *_index_arrays(by_net),
            np.rint(nets.weights * UNIT).astype(np.int64),
            *_index_arrays(by_unit),
            *_index_arrays(amounts),
            amounts.data,
        )

    @property
    def n_units(self) -> int:
        return len(self.unit_starts) - 1


def _index_arrays(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    # Unsigned indices spare Numba's tests for wrap-around.
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)


class Placement(NamedTuple):
    """Each unit's part, and the score of that."""

    parts: np.ndarray
    score: np.ndarray

    def rank(self) -> tuple[int, int, int]:
        """Return what to minimise, in order."""
        return _rank(self.score)

    def meets_quotas(self) -> bool:
        return self.rank()[:2] == (0, 0)


@helper
def _rank(score: np.ndarray) -> tuple[int, int, int]:
    return score[SIZE], score[LABEL], score[WISH] + score[_CUT]


class _State(NamedTuple):
    """`pull[u, p]` weighs the nets of u whose other units are all in p, so a move's cost is known.

    `best_parts` differs from `parts` at most in the units listed in `moved`.
    """

    parts: np.ndarray
    counts: np.ndarray  # of each net's units in each part
    pull: np.ndarray
    totals: np.ndarray
    least: np.ndarray
    most_rows: np.ndarray
    kinds: np.ndarray
    prices: np.ndarray
    score: np.ndarray
    best_parts: np.ndarray
    best_score: np.ndarray
    moved: np.ndarray
    n_moved: np.ndarray
    typical_rows: int


def anneal(
    level: Level,
    quotas: Quotas,
    parts: np.ndarray,
    temperatures: np.ndarray,
    work: float,
    rng: np.random.Generator,
) -> Placement:
    """Return the best placement met while cooling from `parts`, in about `work` steps."""
    state = _start(level, quotas, parts)
    scales = np.where(quotas.kinds == SIZE, UNIT / state.typical_rows, 1.0)
    lowest, highest = _PRICE_RANGES[quotas.kinds].T
    prices = np.ones(len(scales))
    for temperature in np.geomspace(temperatures[0], temperatures[1], _N_STAGES):
        check_cancelled()
        state.prices[:] = prices * scales
        seed = rng.integers(1, 2**63, dtype=np.uint64)
        _run_stage(level, state, temperature * UNIT, 1 + int(work / _N_STAGES), seed)
        missed = (state.totals < state.least).sum(axis=0)
        missed[0] += (state.totals[:, 0] > state.most_rows).sum()
        factors = np.where(missed, _PRICE_STEP, _PRICE_STEP**-0.5)
        prices = np.minimum(np.maximum(prices * factors, lowest), highest)
    return Placement(state.best_parts, state.best_score)


def _start(level: Level, quotas: Quotas, parts: np.ndarray) -> _State:
    n_parts, n_nets, n_units = len(quotas.least), len(level.net_weights), level.n_units
    placed = membership(parts, n_parts).astype(np.int32)
    pins = np.ones(len(level.net_units), np.int32), level.net_units, level.net_starts
    by_net = sparse.csr_array(pins, shape=(n_nets, n_units))
    counts = (by_net @ placed).toarray()
    outside = np.diff(level.net_starts).astype(np.int32)[:, None] - counts
    weights = level.net_weights[:, None]
    whole, lacking_one = (
        by_net.T @ (weights * (outside == 0)),
        by_net.T @ (weights * (outside == 1)),
    )
    pull = np.where(placed.toarray(), whole, lacking_one)
    amounts = level.amounts, level.amount_columns, level.amount_starts
    totals = (
        placed.T @ sparse.csr_array(amounts, shape=(n_units, quotas.least.shape[1]))
    ).toarray()
    typical_rows = max(int(totals[:, 0].sum()) // n_parts, 1)
    rows = zip(totals[:, 0], quotas.least[:, 0], quotas.most_rows, strict=True)
    missed = np.maximum(quotas.least - totals, 0)
    score = np.array(
        [
            sum(_missed_size(*limits, typical_rows) for limits in rows),
            *(missed[:, quotas.kinds == kind].sum() for kind in (LABEL, WISH)),
            level.net_weights[outside.min(axis=1, initial=1) > 0].sum(),
        ]
    )
    return _State(
        parts=parts.astype(np.uint32),
        counts=np.ascontiguousarray(counts),
        pull=np.ascontiguousarray(pull),
        totals=np.ascontiguousarray(totals),
        least=quotas.least,
        most_rows=quotas.most_rows,
        kinds=quotas.kinds,
        prices=np.ones(totals.shape[1]),
        score=score,
        best_parts=parts.astype(np.uint32),
        best_score=score.copy(),
        moved=np.empty(n_units, np.uint32),
        n_moved=np.zeros(1, np.int64),
        typical_rows=typical_rows,
    )


@helper
def _missed_size(rows: int, fewest: int, most: int, typical: int) -> int:
    """Convex, so that what must be missed is spread evenly; an empty part is worst of all."""
    gap = max(fewest - rows, rows - most, 0)
    return gap * (gap + typical) + (rows == 0) * (fewest > 0) * 10_000 * typical * typical


@helper
def _shift_amounts(level: Level, state: _State, unit: int, source: Any, target: Any) -> float:
    """Move a unit's amounts, and return the change in the price of missed quotas."""
    change = 0.0
    for entry in range(level.amount_starts[unit], level.amount_starts[unit + 1]):
        column, amount, missed = level.amount_columns[entry], level.amounts[entry], 0
        for part, step in ((source, -amount), (target, amount)):
            before, least = state.totals[part, column], state.least[part, column]
            state.totals[part, column] = before + step
            if column:
                missed += max(least - before - step, 0) - max(least - before, 0)
            else:
                most = state.most_rows[part]
                missed += _missed_size(before + step, least, most, state.typical_rows)
                missed -= _missed_size(before, least, most, state.typical_rows)
        state.score[state.kinds[column]] += missed
        change += missed * state.prices[column]
    return change


@helper
def _shift_nets(level: Level, state: _State, unit: int, source: Any, target: Any) -> int:
    """Move a unit within its nets, and return the work that this took."""
    state.score[_CUT] += state.pull[unit, source] - state.pull[unit, target]
    state.parts[unit] = target
    work: Any = 0
    for entry in range(level.unit_starts[unit], level.unit_starts[unit + 1]):
        net = level.unit_nets[entry]
        start, stop = level.net_starts[net], level.net_starts[net + 1]
        state.counts[net, source] -= 1
        for part, sign in ((source, -1), (target, 1)):
            strays = np.int64(stop - start) - 1 - state.counts[net, part]
            if strays <= 1:
                for pin in range(start, stop):
                    other = level.net_units[pin]
                    if other != unit and (strays == 0 or state.parts[other] != part):
                        state.pull[other, part] += sign * level.net_weights[net]
                work += np.int64(stop - start)
        state.counts[net, target] += 1
        work += 2
    return work


@kernel
def _run_stage(level: Level, state: _State, temperature: float, work: Any, random: Any) -> None:
    """Try moves of one unit, and now and then swaps of two, at one temperature."""
    n_units, n_parts = state.pull.shape
    score, best = state.score, state.best_score
    while work > 0:
        work -= 4
        random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        draw = (random ^ (random >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        unit = (np.int64(random >> np.uint64(32)) * n_units) >> 32
        other = (np.int64(draw >> np.uint64(32)) * n_units) >> 32
        source, target = np.int64(state.parts[unit]), np.int64(state.parts[other])
        swap = np.int64(draw >> np.uint64(28)) & 3 == 0
        if not swap:
            target = (np.int64(draw >> np.uint64(32)) * n_parts) >> 32
        if source == target:
            continue
        # For a swap this ignores the nets that the two share; the score itself stays exact.
        change = float(state.pull[unit, source] - state.pull[unit, target])
        if swap:
            change += state.pull[other, target] - state.pull[other, source]
        at_ease = score[SIZE] + score[LABEL] + score[WISH] == 0
        if at_ease and change > 12 * temperature:
            continue
        allowed = -temperature * math.log(((np.int64(draw >> np.uint64(4)) & 0xFFFFFF) + 1) / 2**24)
        if at_ease and change > allowed:
            continue
        for undo in range(2):
            for side in range(1 + swap):
                mover = other if side else unit
                ends = (source, target) if side == undo else (target, source)
                change += _shift_amounts(level, state, mover, ends[0], ends[1])
                work -= 4 * np.int64(level.amount_starts[mover + 1] - level.amount_starts[mover])
            accepted = undo == 0 and change <= allowed
            if accepted:
                break
        if not accepted:
            continue
        for side in range(1 + swap):
            mover = other if side else unit
            ends = (target, source) if side else (source, target)
            work -= _shift_nets(level, state, mover, ends[0], ends[1])
            state.moved[min(state.n_moved[0], n_units - 1)] = mover
            state.n_moved[0] += 1
        if _rank(score) < _rank(best):
            for position in range(min(state.n_moved[0], n_units)):
                mover = position if state.n_moved[0] > n_units else np.int64(state.moved[position])
                state.best_parts[mover] = state.parts[mover]
            for kind in range(len(score)):
                best[kind] = score[kind]
            state.n_moved[0] = 0
