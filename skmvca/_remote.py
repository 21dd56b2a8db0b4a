"""Send long scans to a Dask cluster, when joblib's "dask" backend is active."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from itertools import cycle
from typing import Any

from joblib.parallel import get_active_backend

from ._threads import Workers

# Below this many pairs, sending the data takes longer than comparing it.
_LEAST_PAIRS = 5e6
_BATCHES_PER_THREAD = 8
_ATTEMPTS = 3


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
        self._client, self._task = client, task
        self._send()

    @property
    def n_threads(self) -> int:
        return len(self._threads)

    def _send(self) -> None:
        client = self._client
        while not (threads := client.nthreads()):
            # A task, unlike a wait, makes an adaptive cluster start a worker.
            client.submit(int, pure=False).result()
        self._threads = [worker for worker, n_threads in threads.items() for _ in range(n_threads)]
        (self._sent,) = client.scatter([self._task], hash=False)

    def run(self, items: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Yield the position and the result of each item, as they finish."""
        pending = dict(enumerate(items))
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                for position, result in self._run_once(list(pending.items())):
                    del pending[position]
                    yield position, result
                return
            except CancelledError:
                # Every worker that held the data has died.
                if not attempts_left:
                    raise
                self._send()

    def _run_once(self, items: list[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        from distributed import as_completed

        n_batches = min(len(items), _BATCHES_PER_THREAD * self.n_threads)
        # Left to itself, Dask would queue the batches where the data already is.
        submit = partial(self._client.submit, _run_batch, pure=False, allow_other_workers=True)
        # It cancels a task once nothing refers to it, as after an error or Ctrl-C.
        finished = as_completed(
            submit(self._sent, _Batch(items[first::n_batches]), workers=worker)
            for first, worker in zip(range(n_batches), cycle(self._threads))
        )
        for future in finished:
            yield from future.result()


class _Batch:
    """Items with their positions. Dask would search through a plain list for its own keys."""

    def __init__(self, items: list[tuple[int, Any]]) -> None:
        self.items = items


def _run_batch(task: Callable[[Any], Any], batch: _Batch) -> list[tuple[int, Any]]:
    return [(position, task(item)) for position, item in batch.items]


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
