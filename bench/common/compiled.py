"""How loops are compiled. numba is imported when the first of them is called."""

import threading
from collections.abc import Callable
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

Function = TypeVar("Function", bound=Callable[..., Any])

# Dividing by 0 gives infinity, as in NumPy.
OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}

# What numba must be told before it compiles a kernel.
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
    """A loop that Python calls. It is cached on disk, and free of the GIL."""
    return cast(Function, _Kernel(function))


def allocating(function: Function) -> Function:
    """A part of a kernel that makes arrays of its own."""
    return _jitable(function)


def subroutine(function: Function) -> Function:
    """A part of a kernel. It can't allocate, which spares it counting references on each call."""
    return _jitable(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A subroutine of an innermost loop. It runs faster, and takes longer to compile."""
    return _jitable(function, _nrt=False, forceinline=True)


def emitted_by(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """For a test, written in NumPy, that kernels run as the LLVM code which `emit` writes."""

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
