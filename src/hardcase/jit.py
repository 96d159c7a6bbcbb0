"""numba's `njit`, put off until the first call.

Starting numba takes most of a second, and the coordinator and many tasks never run a compiled function.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any


class _Deferred:
    def __init__(self, py_func: Callable[..., Any], options: dict[str, Any]) -> None:
        self.py_func, self._options = py_func, options

    @cached_property
    def dispatcher(self) -> Any:
        from numba import njit

        return njit(cache=True, **self._options)(self.py_func)

    def __call__(self, *arguments: object) -> Any:
        if "dispatcher" not in vars(self):
            # numba looks up what a function calls among its globals, and must find its own kind there.
            names = self.py_func.__globals__
            names |= {name: each.dispatcher for name, each in names.items() if isinstance(each, _Deferred)}
        return self.dispatcher(*arguments)


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Takes `njit`'s options. The machine code is cached on disk."""
    return partial(_Deferred, options=options)
