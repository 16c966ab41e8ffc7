"""Compiling inner loops with Numba.

A kernel is compiled on its first call and releases the GIL. Its machine code is cached on disk, and
renewed when the kernel changes, or a constant or kernel that it uses from whatever file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from mtplug.support.kernel_cache import attach_cache

Function = TypeVar("Function", bound=Callable[..., Any])


def _decorator(**options: Any) -> Callable[[Function], Function]:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compile_lazily(function: Function) -> Function:
        return cast(Function, attach_cache(numba.njit(**options)(function)))

    return compile_lazily


#: The usual kernel.
kernel = _decorator()
#: A kernel that allocates nothing. It is spared reference counts, and loads 60 ms sooner.
loop = _decorator(_nrt=False)
#: A kernel whose floating-point sums may be reordered. It must not meet NaN or infinity.
vectorised = _decorator(fastmath=True)
#: A small helper that is compiled into each kernel that calls it, with that kernel's options.
inlined = _decorator(inline="always")
#: A `loop` that only other kernels call, and that so compiles sooner.
helper = _decorator(_nrt=False, no_cpython_wrapper=True)
