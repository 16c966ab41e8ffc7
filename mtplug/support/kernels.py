"""Compiling inner loops with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first setting up the compiler, which takes half a second.

    This leans on Numba's internals, and is why pyproject.toml caps its version.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Like `kernel`, with further Numba options such as `fastmath` or `inline`."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(**options)(function)
        # Raised if neither the install folder nor the user's cache folder is writable.
        with suppress(RuntimeError):
            dispatcher._cache = _QuickCache(function)
        return cast(Function, dispatcher)

    return compile_lazily


def kernel(function: Function) -> Function:
    """Compile on first call, cache the machine code on disk, and release the GIL.

    Numba renews a cache only when the function's own file changes, so keep a kernel in one file
    with the kernels that it calls.
    """
    return kernel_with()(function)


#: A kernel that allocates nothing, and so is spared reference counts.
loop = kernel_with(_nrt=False)
#: A kernel whose floating-point sums may be reordered. It must not meet NaN or infinity.
vectorised = kernel_with(fastmath=True)
#: A small helper that is compiled into each kernel that calls it, with that kernel's options.
inlined = kernel_with(inline="always")
