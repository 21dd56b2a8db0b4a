"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# NumPy's error model lets divisions vectorise; fastmath stays off because it can move ties. The
# other two options only shorten the wait for compilation.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def _compile(function: Function, allocates: bool) -> Function:
    compiled = numba.njit(nogil=True, _nrt=allocates, **_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable."""
    return _compile(function, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """Make a kernel that may create arrays, at the price of counting references."""
    return _compile(function, allocates=True)


def helper(function: Function) -> Function:
    """Let kernels call `function`, which stays plain Python for every other caller."""
    register = numba.extending.register_jitable(forceinline=True, _nrt=False, **_OPTIONS)
    return cast(Function, register(function))
