"""Keep the stages of a tree in a joblib.Memory, so that each is computed once."""

import os
from collections.abc import Callable
from typing import Any

import joblib
from sklearn.utils.validation import check_memory

from . import __version__

#: Returns the result of a named stage, from a cache or by running it.
Remember = Callable[[str, Callable[[], Any]], Any]


def run_stage(name: str, stage: Callable[[], Any]) -> Any:
    """Run a stage. Its name matters only to a cache around this function."""
    return stage()


def stage_cache(memory: Any, describe: Callable[[], Any]) -> Remember:
    """Return a function that runs a named stage, or recalls it for the data that `describe` gives.

    joblib writes each result whole or not at all, and computes again one that does not load.
    """
    memory = check_memory(os.fspath(memory) if isinstance(memory, os.PathLike) else memory)
    if getattr(memory, "location", True) is None:
        return run_stage
    key = joblib.hash((__version__, describe()), hash_name="sha1", coerce_mmap=True)
    cached = memory.cache(run_stage, ignore=["stage"])
    return lambda name, stage: cached(f"{name} of {key}", stage)
