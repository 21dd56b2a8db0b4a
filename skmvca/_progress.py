"""Progress bars, and the time left in a job of several steps."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left{postfix}"


class Forecast:
    """Expect the rest of a job to go at the mean rate so far. Work may be in any one unit."""

    def __init__(self, job: str) -> None:
        self.job = job
        self._started = self._done = self._step = self._later = 0.0

    def begin(self, work: float, later: float) -> None:
        """Start a step of so much `work`, after which `later` will remain."""
        self._started = self._started or time.monotonic()
        self._done, self._step, self._later = self._done + self._step, work, later

    def seconds_left(self, share: float) -> float:
        """Return the time left once this share, above zero, of the running step is done."""
        done, left = self._done + share * self._step, (1 - share) * self._step + self._later
        return (time.monotonic() - self._started) * left / done


@contextmanager
def progress_bar(title: str, total: int, forecast: Forecast | None) -> Iterator[Callable[..., Any]]:
    """Yield a function to call after each of `total` steps, or with a number of them."""
    # Without smoothing, the time left follows the mean rate rather than the last few steps.
    with tqdm(desc=title, total=total, leave=False, smoothing=0, bar_format=_BAR) as bar:

        def advance(n_steps: int = 1) -> None:
            if forecast is not None:
                left = tqdm.format_interval(forecast.seconds_left((bar.n + n_steps) / total))
                bar.set_postfix_str(f"about {left} for {forecast.job}", refresh=False)
            bar.update(n_steps)

        yield advance
