"""Count transitions with a sliding window."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._jit import kernel
from .._threads import Workers
from .._validation import name_rows
from ._systems import System
from ._warnings import warn_of_sampling

#: One matrix of transition counts for each system.
Counts = list[sparse.csr_array]

# Labels below this index a table; larger ones are searched for.
_TABLE_SIZE = 2**20
_N_STRETCHES = 10


class Transitions(NamedTuple):
    """One system's transitions in the order of time, each as `origin * n_states + destination`."""

    codes: np.ndarray
    n_states: int
    n_unknown_frames: int

    def thinned(self, n_kept: int) -> "Transitions":
        """Keep `n_kept` transitions, in a few unbroken stretches spread evenly over the time.

        Overlapping windows share their noise. Transitions picked one by one would not, and would
        leave a long system less noisy than a short one with as many.
        """
        sizes = np.diff(np.arange(_N_STRETCHES + 1) * n_kept // _N_STRETCHES)
        skipped = (np.arange(_N_STRETCHES) + 0.5) * (len(self.codes) - n_kept) / _N_STRETCHES
        kept = np.arange(n_kept) + np.repeat(skipped.astype(np.int64), sizes)
        return self._replace(codes=self.codes[kept])

    def tally(self) -> sparse.csr_array:
        """Return how often each state (row) was followed by each state (column)."""
        side = self.n_states
        if side**2 > 8 * len(self.codes):
            seen, counts = np.unique(self.codes, return_counts=True)
        else:
            histogram = np.bincount(self.codes)
            seen = np.flatnonzero(histogram != 0)
            counts = histogram[seen]
        starts = np.searchsorted(seen, np.arange(side + 1) * side)
        destinations = seen - np.repeat(np.arange(side) * side, np.diff(starts))
        return sparse.csr_array(
            (counts, destinations.astype(np.int32), starts.astype(np.int32)), shape=(side, side)
        )


def find_states(systems: list[System], workers: Workers) -> np.ndarray:
    """Return, sorted, the non-negative labels that occur in any system."""

    def visited(system: System) -> np.ndarray:
        largest = int(system.frames.max(initial=-1))
        if largest >= _TABLE_SIZE:
            return np.unique(system.frames[system.frames >= 0])
        seen = np.zeros(max(largest + 1, 0), dtype=bool)
        _mark_labels(system.frames, seen)
        return np.flatnonzero(seen)

    return np.unique(np.concatenate(workers.map(visited, systems)))


def count_transitions(
    systems: list[System], states: np.ndarray, lagtime: int, workers: Workers
) -> Counts:
    """Count each system's transitions among `states`. A system without any is an error."""

    def count(system: System) -> tuple[sparse.csr_array, int]:
        transitions = list_transitions(system, states, lagtime)
        return transitions.tally(), transitions.n_unknown_frames

    strangers, counts = [], []
    for system, (matrix, n_unknown) in zip(systems, workers.map(count, systems), strict=True):
        if matrix.nnz == 0:
            raise ValueError(_explain_no_transition(system, lagtime, n_unknown))
        if n_unknown:
            strangers.append(f"{system.name} ({n_unknown:,} of {len(system.frames):,} frames)")
        counts.append(matrix)
    if strangers:
        warn_of_sampling(
            "States that were not seen in fit count as gaps in "
            f"{name_rows(strangers, 'system')}. Fit on all systems together to keep them."
        )
    return counts


def _explain_no_transition(system: System, lagtime: int, n_unknown: int) -> str:
    longest = np.diff(system.bounds).max()
    if longest <= lagtime:
        cause = "Use a shorter lag."
    elif n_unknown:
        cause = f"{n_unknown:,} frames are in states that were not seen in fit."
    else:
        cause = "Every pair of frames has a gap (a negative label or NaN) at one end."
    return (
        f"No transition in system {system.name} at lagtime {lagtime}: its longest run has "
        f"{longest} frames. {cause}"
    )


def totals(counts: Counts) -> np.ndarray:
    """Return each system's number of transitions."""
    return np.array([each.data.sum() for each in counts])


def list_transitions(system: System, states: np.ndarray, lagtime: int) -> Transitions:
    """Pair each frame with the one `lagtime` later in its run, unless either is not in `states`."""
    labels = system.frames
    if states[-1] < _TABLE_SIZE:
        positions = np.full(states[-1] + 2, -1, dtype=np.int32)
        positions[states] = np.arange(len(states))
    else:
        found = np.searchsorted(states, labels)
        known = states.take(found, mode="clip") == labels
        labels = np.where(known, found, np.where(labels < 0, -1, len(states)))
        positions = np.append(np.arange(len(states)), -1).astype(np.int32)
    codes = np.empty(len(labels), dtype=np.int64)
    n_found, n_unknown = _pair_frames(labels, system.bounds, positions, len(states), lagtime, codes)
    return Transitions(codes[:n_found], len(states), n_unknown)


@kernel
def _mark_labels(labels: np.ndarray, seen: np.ndarray) -> None:
    for label in labels:
        if label >= 0:
            seen[label] = True


@kernel
def _pair_frames(
    labels: np.ndarray,
    bounds: np.ndarray,
    positions: np.ndarray,
    n_states: int,
    lagtime: int,
    codes: np.ndarray,
) -> tuple[int, int]:
    """Fill `codes`; return their number, and that of the frames whose label has no position.

    The last of `positions` is -1 and stands for all larger labels.
    """
    last = len(positions) - 1
    n_found = n_unknown = 0
    for run in range(len(bounds) - 1):
        first_pair = bounds[run] + lagtime
        for frame in range(bounds[run], bounds[run + 1]):
            if labels[frame] < 0:
                continue
            destination = positions[min(labels[frame], last)]
            if destination < 0:
                n_unknown += 1
            elif frame >= first_pair and labels[frame - lagtime] >= 0:
                origin = positions[min(labels[frame - lagtime], last)]
                if origin >= 0:
                    codes[n_found] = origin * n_states + destination
                    n_found += 1
    return n_found, n_unknown
