"""The one way that kernels are compiled: cached on disk, and free of the GIL so that heartbeats and threads run."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: Function) -> Function:
    """For a kernel's small helper, whose call would cost more than its work."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
