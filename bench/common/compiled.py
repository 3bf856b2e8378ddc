"""How loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Cached on disk and free of the GIL. Dividing by 0 gives infinity, as in NumPy."""
    compiler = njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy")
    return cast(Function, compiler(function))


def subroutine(function: Function) -> Function:
    """A part of a kernel. It can't allocate, which spares it counting references on each call."""
    return _jitable(function, inline=False)


def inlined(function: Function) -> Function:
    """A subroutine of an innermost loop. It runs faster, and takes longer to compile."""
    return _jitable(function, inline=True)


def _jitable(function: Function, inline: bool) -> Function:
    register = register_jitable(
        _nrt=False, forceinline=inline, no_cfunc_wrapper=True, error_model="numpy"
    )
    return cast(Function, register(function))
