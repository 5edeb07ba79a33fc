"""A search goes one step at a time, which array operations cannot do quickly along long paths."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Machine code that releases the GIL, kept on disk wherever numba finds a folder to write in."""
    try:
        return cast(_Function, njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(_Function, njit(nogil=True, error_model="numpy")(function))
