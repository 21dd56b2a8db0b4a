"""The transformer from trajectories to transition matrices."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._threads import Workers
from .._validation import check_integer, check_option
from ._counting import Counts, count_transitions, find_states, totals
from ._discretizing import discretize, fit_discretizer
from ._equalizing import choose_length, flag_short, thin
from ._estimation import check_stack_fits, estimate_stack
from ._kinetics import populations_from_counts, slowest_timescales
from ._systems import System, read_systems


class TransitionMatrixTransformer(TransformerMixin, BaseEstimator):
    """Estimate one Markov model for each system, all on the same states.

    One sample is one system: a trajectory, or a list of runs. Every pair of frames `lagtime` apart
    in one run is a transition, unless either frame is a gap: a negative label, or NaN.

    No state is trimmed. A system's row for a state that it was never seen to leave holds that
    system's own state frequencies. States first seen in `transform` are gaps, with a warning.

    Parameters
    ----------
    lagtime : int, default=1
        The number of frames between the start and the end of a transition.
    discretizer : estimator with `fit` and `predict`, default=None
        Turns frames of features into states. A copy is fitted on all systems together. With None,
        frames are integer state labels.
    reversible : bool, default=False
        Maximise the likelihood under detailed balance within each connected set of states.
    equalize : bool, default=True
        Thin every system to the number of transitions of the shortest one seen in `fit`, unless
        it exceeds that by at most 25%. What is kept is ten evenly spaced stretches. Without this,
        short and therefore noisy runs cluster by their length.
    flatten : bool, default=False
        Return each matrix as one row, for estimators that need 2-D input and for data frames.
    n_jobs : int, default=None
        The number of threads. None uses every core.

    Attributes
    ----------
    states_ : ndarray of shape (n_states,)
        The label of each row and column.
    discretizer_ : estimator or None
        The fitted discretizer.
    counts_ : list of sparse arrays of shape (n_states, n_states)
        Each system's full transition counts.
    n_transitions_ : ndarray of shape (n_systems,)
        The number of transitions in each system.
    n_transitions_used_ : ndarray of shape (n_systems,)
        The number behind each matrix, after thinning.
    n_transitions_kept_ : int or None
        The number that longer systems are thinned to, or None without `equalize`.
    cut_off_share_ : ndarray of shape (n_systems,)
        The share of each system's frames that thinning parted from their connected set of states.
        It is 0 where the connectivity is unchanged; above 0.01 there is a warning.

    Examples
    --------
    >>> from skmvca import TransitionMatrixTransformer
    >>> TransitionMatrixTransformer().fit_transform([[0, 1, 0, 1], [1, 2, 1, 2]])[0]
    array([[0. , 1. , 0. ],
           [1. , 0. , 0. ],
           [0.5, 0.5, 0. ]])
    """

    def __init__(
        self,
        lagtime: int = 1,
        *,
        discretizer: Any = None,
        reversible: bool = False,
        equalize: bool = True,
        flatten: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.lagtime = lagtime
        self.discretizer = discretizer
        self.reversible = reversible
        self.equalize = equalize
        self.flatten = flatten
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the shared states and count each system's transitions.

        Parameters
        ----------
        X : sequence of length n_systems
            Each system is a run or a list of runs. A run has shape (n_frames,) without a
            discretizer, and (n_frames, n_features) with one. Messages name the systems of a
            pandas Series by its index.
        y : None
            Ignored.

        Returns
        -------
        self : TransitionMatrixTransformer
            The fitted transformer.
        """
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the transition matrices without counting twice.

        Parameters
        ----------
        X : sequence of length n_systems
            The systems, as in `fit`.
        y : None
            Ignored.

        Returns
        -------
        matrices : ndarray of shape (n_systems, n_states, n_states)
            As from `transform`.
        """
        return self._estimate(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """Return each system's transition matrix on the fitted states.

        Parameters
        ----------
        X : sequence of length n_systems
            The systems, as in `fit`.

        Returns
        -------
        matrices : ndarray of shape (n_systems, n_states, n_states)
            Rows sum to 1. With `flatten`, the shape is (n_systems, n_states ** 2).
        """
        systems = self._label(X)
        counts = self._count(systems, self.lagtime)
        if self.n_transitions_kept_ is not None:
            flag_short(systems, totals(counts), self.n_transitions_kept_)
        return self._estimate(self._thin(systems, counts)[0])

    def stationary_distributions(self, X: Any = None) -> np.ndarray:
        """Return each system's equilibrium populations, from its full counts.

        A system that falls into several connected sets of states gets the stationary distribution
        of each, weighted by the share of its transitions inside that set.

        Parameters
        ----------
        X : sequence of length n_systems, default=None
            The systems, as in `fit`. None stands for the fitted ones.

        Returns
        -------
        populations : ndarray of shape (n_systems, n_states)
            Rows sum to 1.
        """
        check_is_fitted(self, "counts_")
        counts = self.counts_ if X is None else self._count(self._label(X), self.lagtime)
        return np.array([populations_from_counts(each, self.reversible) for each in counts])

    def implied_timescales(
        self, X: Any = None, *, n_timescales: int = 3, lagtimes: Sequence[int] | None = None
    ) -> np.ndarray:
        """Return each system's slowest timescales, -lagtime / ln|eigenvalue|, from its full counts.

        They are those of the system's most visited connected set of states. A good lag is the
        shortest one beyond which they level off.

        Parameters
        ----------
        X : sequence of length n_systems, default=None
            The systems, as in `fit`. None stands for the fitted ones.
        n_timescales : int, default=3
            How many to return for each system.
        lagtimes : sequence of int, default=None
            Lags to try in place of `lagtime`. This needs `X`.

        Returns
        -------
        timescales : ndarray of shape (n_systems, n_timescales)
            In frames, slowest first, and NaN where a system has too few states. With `lagtimes`,
            the shape is (n_lagtimes, n_systems, n_timescales).
        """
        check_is_fitted(self, "counts_")
        check_integer(n_timescales, "n_timescales")
        if X is None:
            if lagtimes is not None:
                raise ValueError("Counting at other lagtimes needs the trajectories: pass X too.")
            return slowest_timescales(self.counts_, self.lagtime, self.reversible, n_timescales)
        systems = self._label(X)
        timescales = [
            slowest_timescales(self._count(systems, lag), lag, self.reversible, n_timescales)
            for lag in ([self.lagtime] if lagtimes is None else lagtimes)
        ]
        return timescales[0] if lagtimes is None else np.array(timescales)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the entries of a flattened matrix, such as ``"10->500"``.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        names : ndarray of shape (n_states ** 2,)
            One string for each pair of states.
        """
        check_is_fitted(self, "counts_")
        labels = self.states_.tolist()
        return np.array([f"{start}->{end}" for start in labels for end in labels], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of the output. A data frame needs `flatten`.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            The container. None changes nothing.

        Returns
        -------
        self : TransitionMatrixTransformer
            The transformer.
        """
        if transform not in (None, "default") and not self.flatten:
            raise ValueError(f"A stack of matrices is 3-D: {transform} output needs flatten=True.")
        return super().set_output(transform=transform)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags

    @property
    def _workers(self) -> Workers:
        return Workers.from_n_jobs(self.n_jobs)

    def _fit(self, X: Any) -> Counts:
        """Set the attributes, and return the counts after thinning."""
        check_integer(self.lagtime, "lagtime")
        for name in ("reversible", "equalize", "flatten"):
            check_option(getattr(self, name), name, (False, True))
        systems = read_systems(X, features=self.discretizer is not None)
        self.discretizer_ = None
        if self.discretizer is not None:
            self.discretizer_ = fit_discretizer(self.discretizer, systems)
            systems = discretize(self.discretizer_, systems)
        self.states_ = find_states(systems, self._workers)
        if len(self.states_) == 0:
            raise ValueError("X holds no state: every frame is a gap (negative or NaN).")
        check_stack_fits(len(systems), len(self.states_))
        self.counts_ = self._count(systems, self.lagtime)
        self.n_transitions_ = totals(self.counts_)
        self.n_transitions_kept_ = (
            choose_length(systems, self.n_transitions_) if self.equalize else None
        )
        used, self.cut_off_share_ = self._thin(systems, self.counts_)
        self.n_transitions_used_ = totals(used)
        return used

    def _label(self, X: Any) -> list[System]:
        check_is_fitted(self, "counts_")
        systems = read_systems(X, features=self.discretizer_ is not None)
        return systems if self.discretizer_ is None else discretize(self.discretizer_, systems)

    def _count(self, systems: list[System], lagtime: int) -> Counts:
        return count_transitions(
            systems, self.states_, check_integer(lagtime, "lagtime"), self._workers
        )

    def _thin(self, systems: list[System], counts: Counts) -> tuple[Counts, np.ndarray]:
        n_kept = self.n_transitions_kept_
        if n_kept is None:
            return counts, np.zeros(len(counts))
        return thin(systems, counts, self.states_, int(self.lagtime), n_kept, self._workers)

    def _estimate(self, counts: Counts) -> np.ndarray:
        matrices = estimate_stack(counts, self.reversible, self._workers)
        return matrices.reshape(len(counts), -1) if self.flatten else matrices
