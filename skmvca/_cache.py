"""Keep the stages of a tree in a joblib.Memory, so that each is computed once."""

import os
from collections.abc import Callable
from typing import Any

import joblib
from sklearn.utils.validation import check_memory

from . import __version__


def _run_stage(key: str, name: str, stage: Callable[[], Any]) -> Any:
    return stage()


def stage_cache(
    memory: Any, describe: Callable[[], Any]
) -> Callable[[str, Callable[[], Any]], Any]:
    """Return a function that runs a named stage, or recalls it for the data that `describe` gives.

    joblib writes each result whole or not at all, and computes again one that does not load.
    """
    memory = check_memory(os.fspath(memory) if isinstance(memory, os.PathLike) else memory)
    if getattr(memory, "location", True) is None:
        return lambda name, stage: stage()
    key = joblib.hash((__version__, describe()), hash_name="sha1", coerce_mmap=True)
    cached = memory.cache(_run_stage, ignore=["stage"])
    return lambda name, stage: cached(key, name, stage)
