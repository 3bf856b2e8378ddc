"""How loops are compiled. numba is imported when the first of them is called."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Dividing by 0 gives infinity, as in NumPy.
OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}

_unregistered: list[tuple[Callable[..., Any], dict[str, bool]]] = []
_registering = threading.Lock()


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def compiled(self) -> Any:
        with _registering:
            from numba import njit
            from numba.extending import register_jitable

            while _unregistered:
                function, options = _unregistered.pop()
                register_jitable(**options, **OPTIONS)(function)
            return njit(cache=True, nogil=True, **OPTIONS)(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


def kernel(function: Function) -> Function:
    """A loop that Python calls. It is cached on disk, and free of the GIL."""
    return cast(Function, _Kernel(function))


def allocating(function: Function) -> Function:
    """A part of a kernel that makes arrays of its own."""
    _unregistered.append((function, {}))
    return function


def subroutine(function: Function) -> Function:
    """A part of a kernel. It can't allocate, which spares it counting references on each call."""
    _unregistered.append((function, {"_nrt": False}))
    return function


def inlined(function: Function) -> Function:
    """A subroutine of an innermost loop. It runs faster, and takes longer to compile."""
    _unregistered.append((function, {"_nrt": False, "forceinline": True}))
    return function
