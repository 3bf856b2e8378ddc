"""Decorators that compile loops with numba. It is imported when the first loop is called."""

import threading
from collections.abc import Callable
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

Function = TypeVar("Function", bound=Callable[..., Any])

# Dividing by 0 gives infinity, as in NumPy.
OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}

# The helpers that must be registered with numba before it compiles a kernel.
_pending: list[Callable[[], None]] = []
_registering = threading.Lock()


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def compiled(self) -> Any:
        with _registering:
            from numba import njit

            while _pending:
                _pending.pop()()
            # numba's cache notices a change to a kernel's own file, but not to the files beside it
            # whose constants and subroutines are compiled in. It does go by the kernel's name.
            files = sorted(Path(self._function.__code__.co_filename).parent.glob("*.py"))
            self._function.__qualname__ += f"_{crc32(b''.join(map(Path.read_bytes, files))):x}"
            return njit(cache=True, nogil=True, **OPTIONS)(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It is cached on disk, and releases the GIL."""
    return cast(Function, _Kernel(function))


def allocating(function: Function) -> Function:
    """Lets kernels call a function that creates arrays."""
    return _jitable(function)


def subroutine(function: Function) -> Function:
    """Lets kernels call a function that creates no array, and so needs no reference counting."""
    return _jitable(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `subroutine`, for an innermost loop. It runs faster, and takes longer to compile."""
    return _jitable(function, _nrt=False, forceinline=True)


def emitted_by(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Makes kernels run the LLVM code that `emit` writes in place of a boolean NumPy function."""

    def register(function: Function) -> None:
        from numba import extending, types

        @wraps(function)
        def result_type(*arguments: Any) -> Any:
            return types.boolean

        extending.type_callable(function)(lambda context: result_type)
        extending.lower_builtin(function, types.VarArg(types.Any))(emit)

    def decorate(function: Function) -> Function:
        _pending.append(partial(register, function))
        return function

    return decorate


def _jitable(function: Function, **options: bool) -> Function:
    def register() -> None:
        from numba.extending import register_jitable

        register_jitable(**options, **OPTIONS)(function)

    _pending.append(register)
    return function
