"""The one way that kernels are compiled: cached on disk, and free of the GIL so that heartbeats and threads run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Int = int | np.int64
Real = float | np.float32
Function = TypeVar("Function", bound=Callable[..., Any])

# Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Otherwise every chunk of articles would
# take its arrays from the operating system afresh.
np.empty(30 << 20, np.uint8)


def aligned_zeros(shape: int | tuple[int, int], kind: DTypeLike) -> Array:
    """It starts at a cache line, so that rows of that size do not straddle two."""
    size = int(np.prod(shape)) * np.dtype(kind).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(kind).reshape(shape)


@contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Tells of each kernel that is not in the cache, since a new installation's first training waits for them all."""

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            announce()

        def on_end(self, _: object) -> None:
            """Nothing is left to say."""

    with event.install_listener("numba:compile", Listener()):
        yield


def kernel(function: Function) -> Function:
    return _cached(function)


def loop(function: Function) -> Function:
    """A kernel that only fills the arrays that it is given, and so is spared the counting of references to them."""
    return _cached(function, _nrt=False)


def inline(function: Function) -> Function:
    """For a small helper of kernels that makes no array, and whose call would cost more than its work."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function))


def step(function: Function) -> Function:
    """For code that makes arrays and calls kernels. It stays Python, and is compiled into any kernel that calls it."""
    return cast(Function, register_jitable(inline="always")(function))


def _cached(function: Function, **options: Any) -> Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(cache=True, nogil=True, **options)(function)
    # numba watches only a kernel's own file, so after an upgrade it would run old copies of what the kernel calls.
    compiled._cache._cache_file._source_stamp = _sources()
    return cast(Function, compiled)


@cache
def _sources() -> bytes:
    package = Path(__file__).parent
    files = sorted([*package.glob("*.py"), *package.glob("names/*.py")])
    return sha256(b"".join(map(Path.read_bytes, files))).digest()
