"""Run GIL-free kernels on threads, in a way that survives forks, joblib and Ctrl-C."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import joblib

from ._progress import Forecast, progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")

#: A kernel gets about this many pairs a call at most, so that Ctrl-C soon has its turn.
PAIRS_PER_CALL = 2**25
_lane = threading.local()
_cpu_count = cache(joblib.cpu_count)


class _StoppedError(Exception):
    """Another task of the same `Workers.map` has failed."""


def check_cancelled() -> None:
    """Let a long task end early once its `Workers.map` has failed or been interrupted."""
    stop = getattr(_lane, "stop", None)
    if stop is not None and stop.is_set():
        raise _StoppedError


def slices(length: int, step: int) -> list[slice]:
    """Cut `range(length)` into consecutive pieces of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


@dataclass(frozen=True)
class Workers:
    """How many threads a job may use, and whether it shows progress."""

    n_threads: int = 1
    verbose: bool = False
    #: Lets a progress bar add the time left in the job that its step is part of.
    forecast: Forecast | None = None

    @classmethod
    def from_n_jobs(cls, n_jobs: int | None, verbose: bool = False) -> "Workers":
        """Use every core for `n_jobs=None`, up to the limit that joblib sets in its workers."""
        if n_jobs is not None:
            # Under Dask, joblib answers with the threads of the whole cluster.
            with joblib.parallel_config(backend="threading"):
                return cls(joblib.effective_n_jobs(n_jobs), bool(verbose))
        limits = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
        allowed = min([_cpu_count(), *(int(limit) for limit in limits if limit.isdigit())])
        return cls(max(allowed, 1), bool(verbose))

    def at_most(self, n_threads: int) -> "Workers":
        """Return these workers, held to `n_threads`."""
        return replace(self, n_threads=min(self.n_threads, n_threads))

    def progress(self, title: str | None, total: int) -> AbstractContextManager[Callable[..., Any]]:
        """Give a function to call after each of `total` steps, or with a number of them."""
        if self.verbose and title:
            return progress_bar(title, total, self.forecast)
        return nullcontext(lambda n_steps=1: None)

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], title: str | None = None
    ) -> list[Result]:
        """Return `task(item)` for each item, with a progress bar if there is a `title`.

        Ctrl-C waits for the running tasks, so each should be short or call `check_cancelled`.
        """
        results: list[Any] = [None] * len(items)
        pending = iter(range(len(items)))
        stop = threading.Event()

        def drain() -> None:
            outer, _lane.stop = getattr(_lane, "stop", None), stop
            try:
                for position in pending:
                    check_cancelled()
                    results[position] = task(items[position])
                    advance()
            except _StoppedError:
                pass
            except BaseException:
                stop.set()
                raise
            finally:
                _lane.stop = outer

        n_helpers = max(min(self.n_threads, len(items)) - 1, 0)
        with (
            self.progress(title, len(items)) as advance,
            ThreadPoolExecutor(n_helpers or 1) as pool,
        ):
            try:
                helpers = [pool.submit(drain) for _ in range(n_helpers)]
                drain()
                for future in helpers:
                    future.result()
            finally:
                stop.set()
        return results
