"""Send long scans to a Dask cluster, when joblib's "dask" backend is active."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cloudpickle
from joblib.parallel import get_active_backend

from ._threads import Workers

# Below this many pairs, sending the data takes longer than comparing it.
_LEAST_PAIRS = 5e6
_BATCHES_PER_THREAD = 8


def dask_client(n_pairs: float) -> Any:
    """Return the client that should get a job of `n_pairs`, or None to run it here."""
    client = getattr(get_active_backend()[0], "client", None)
    if client is None or n_pairs < _LEAST_PAIRS:
        return None
    from distributed import get_worker

    try:
        get_worker()
    except ValueError:
        return client
    # This is already a task, of a search for instance, so the cluster is busy.
    return None


class RemoteTask:
    """A callable, with the data it holds, that each worker receives once."""

    def __init__(self, client: Any, task: Callable[[Any], Any]) -> None:
        self._client = client
        self.n_threads = max(sum(client.nthreads().values()), 1)
        # Unlike scattered data, a task's result is made again if the workers that hold it die.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._task = client.submit(cloudpickle.loads, cloudpickle.dumps(task), pure=False)

    def run(self, items: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Yield the position and the result of each item, as they finish."""
        from distributed import as_completed

        n_batches = min(len(items), _BATCHES_PER_THREAD * self.n_threads)
        # Dask cancels a task once nothing refers to it, as after an error or Ctrl-C.
        finished = as_completed(
            self._client.submit(_run_batch, self._task, _Batch(items, first, n_batches), pure=False)
            for first in range(n_batches)
        )
        for future in finished:
            yield from future.result()


class _Batch:
    """Every `step`-th item. Dask would search through a plain list for its own keys."""

    def __init__(self, items: Sequence[Any], first: int, step: int) -> None:
        self.items = {position: items[position] for position in range(first, len(items), step)}


def _run_batch(task: Callable[[Any], Any], batch: _Batch) -> list[tuple[int, Any]]:
    return [(position, task(item)) for position, item in batch.items.items()]


def for_each(
    task: Callable[[Any], Any],
    items: Sequence[Any],
    consume: Callable[[Any, Any], None],
    client: Any,
    workers: Workers,
    title: str,
) -> None:
    """Call `consume(item, task(item))` in any order, with `task` on `client` or else on threads."""
    if client is None:
        workers.map(lambda item: consume(item, task(item)), items, title)
        return
    with workers.progress(title, len(items)) as advance:
        for position, result in RemoteTask(client, task).run(items):
            consume(items[position], result)
            advance()
