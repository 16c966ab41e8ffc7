"""Compiling inner loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Like `kernel`, with further Numba options such as `fastmath` or `inline`."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compile_lazily(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # Neither the install folder nor the user's cache folder is writable.
            return cast(Function, numba.njit(**options)(function))

    return compile_lazily


def kernel(function: Function) -> Function:
    """Compile on first call, cache the machine code on disk, and release the GIL.

    Numba renews a cache only when the function's own file changes, so keep a kernel in one file
    with the kernels that it calls.
    """
    return kernel_with()(function)
