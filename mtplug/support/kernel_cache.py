"""Keeping the kernels' machine code on disk.

This is the one place that uses Numba's internals, and is why pyproject.toml caps its version.
Numba's own cache sets up the compiler before it loads, which takes half a second; it misses a
change in another file; and it trusts a damaged file.
"""

import hashlib
import os
import pickle
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.extending import is_jitted

from mtplug.support.progress import tell_once

_SEAL_BYTES = hashlib.sha256().digest_size


def _code_parts(code: CodeType) -> Iterator[Any]:
    yield code.co_code
    yield from code.co_names
    for constant in code.co_consts:
        yield from _code_parts(constant) if isinstance(constant, CodeType) else [[constant]]


def _describe(value: Any, names: list[str], seen: set[int]) -> Iterator[object]:
    """All that the machine code takes from a value, of which the code may use these attributes."""
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, int | float | str | bytes | np.generic | None):
        yield value
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", None)
        for item in value:
            yield from _describe(item, names, seen)
    elif is_jitted(value):
        if id(value) not in seen:
            seen.add(id(value))
            yield from _describe_kernel(value, seen)
    elif hasattr(value, "__wrapped__") and _is_own(sys.modules[value.__module__]):  # An intrinsic.
        yield list(_code_parts(value.__wrapped__.__code__))
    elif isinstance(value, numba.types.BaseTuple):
        yield getattr(value, "fields", None)
        yield from _describe(tuple(value), names, seen)
    elif isinstance(value, type) or (isinstance(value, ModuleType) and _is_own(value)):
        yield getattr(value, "_fields", None)
        for name in names:
            if not isinstance(member := getattr(value, name, None), type | ModuleType):
                yield from _describe(member, names, seen)


def _is_own(module: ModuleType) -> bool:
    return module.__name__.partition(".")[0] not in ("numpy", "numba", "math")


def _describe_kernel(kernel: Any, seen: set[int]) -> Iterator[object]:
    function = kernel.py_func
    parts = list(_code_parts(function.__code__))
    names = [part for part in parts if isinstance(part, str)]
    options = kernel.targetoptions.items()
    yield parts, sorted((key, sorted(v) if isinstance(v, set) else v) for key, v in options)
    used = [function.__globals__.get(name) for name in names]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _describe((*used, *enclosed, function.__defaults__), names, seen)


class _Cache(FunctionCache):  # type: ignore[misc]
    """A file for each signature, which starts with a hash of the sources and of its own content."""

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        self._kernel = kernel

    def _file(self, signature: Any, codegen: Any) -> Path:
        function = self._kernel.py_func
        variant = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        name = f"{function.__module__}.{function.__qualname__}.{variant[:12]}.nbc"
        return Path(self.cache_path, name)

    def _seal(self, signature: Any, content: bytes) -> bytes:
        sources = numba.__version__, sys.version, *_describe((self._kernel, *signature), [], set())
        return hashlib.sha256(repr(sources).encode() + content).digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(OSError):
            stored = self._file(signature, context.codegen()).read_bytes()
            seal, content = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
            if seal == self._seal(signature, content):
                return self._impl.rebuild(context, pickle.loads(content))
        tell_once("Compiling mtplug's inner loops for this machine. Later runs start at once.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        content = dumps(self._impl.reduce(compiled))
        file = self._file(signature, compiled.codegen)
        partial = file.with_suffix(f".{secrets.token_hex(4)}.partial")
        with suppress(OSError):  # A full disk costs no more than compiling again.
            try:
                partial.write_bytes(self._seal(signature, content) + content)
                os.replace(partial, file)
            finally:
                partial.unlink(missing_ok=True)


class _UnopenedCache:
    """Finding a writable folder takes time, and a run calls few of the kernels that it imports."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @cached_property
    def _opened(self) -> Any:
        try:
            return _Cache(self._kernel)
        except RuntimeError:  # Neither the install folder nor the user's cache folder is writable.
            return NullCache()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opened, name)


def attach_cache(kernel: Any) -> Any:
    # Numba would compile a kernel anew for each constant that another kernel passes to it.
    typing = kernel.get_call_template
    kernel.get_call_template = lambda given, named: typing(
        tuple(map(numba.types.unliteral, given)), named
    )
    kernel._cache = _UnopenedCache(kernel)
    return kernel
