"""numba's `njit`, put off until the first call.

Starting numba takes most of a second, and the coordinator and many tasks never run a compiled function.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any


class _Deferred:
    seconds_starting = 0.0

    def __init__(self, py_func: Callable[..., Any], options: dict[str, Any]) -> None:
        self.py_func, self._options = py_func, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: object) -> Any:
        if not self._dispatcher:
            started = time.thread_time()
            import numba

            # numba looks up what a function calls among its globals, and must find its own kind there.
            names = self.py_func.__globals__
            deferred = {name: each for name, each in names.items() if isinstance(each, _Deferred)}
            for each in {self, *deferred.values()}:
                each._dispatcher = numba.njit(cache=True, **each._options)(each.py_func)
            names |= {name: each._dispatcher for name, each in deferred.items()}
            self._dispatcher.compile(tuple(map(numba.typeof, arguments)))
            _Deferred.seconds_starting += time.thread_time() - started
        return self._dispatcher(*arguments)


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Takes `njit`'s options. The machine code is cached on disk."""
    return partial(_Deferred, options=options)


def working_time() -> float:
    """This thread's CPU time without numba's start, which is no execution's doing."""
    return time.thread_time() - _Deferred.seconds_starting
