"""Takes away what would make two executions of a program differ: entropy, addresses and stale memory."""

import builtins
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.random.bit_generator

_numbers: dict[int, tuple[int, object]] = {}


def install() -> None:
    """Unseeded generators then draw from the global one, which each execution seeds."""
    seed_python = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_python(self, random.getrandbits(128) if a is None else a, version)

    replacements: list[tuple[object, str, object]] = [
        (random.Random, "seed", seed),
        (random, "seed", seed.__get__(random.seed.__self__)),  # type: ignore[attr-defined]
        (numpy.random.bit_generator, "randbits", random.getrandbits),
        (np, "empty", _cleared(np.empty)),
        (np, "empty_like", _cleared(np.empty_like)),
    ]
    for owner, name, value in replacements:
        setattr(owner, name, value)


def restart(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    _numbers.clear()


def _cleared(allocate: Callable[..., Any]) -> Callable[..., Any]:
    def cleared(*arguments: object, **keywords: object) -> Any:
        array = allocate(*arguments, **keywords)
        if not array.dtype.hasobject:  # those already hold None
            array[...] = np.zeros((), array.dtype)
        return array

    return cleared


def _number(value: object) -> int:
    """Counts objects as they are first asked about. Each is held, so that its address stays its own."""
    return _numbers.setdefault(id(value), (len(_numbers) + 1, value))[0]


class _Numbered:
    """A set of plain objects would otherwise be in the order of their addresses."""

    __slots__ = ()
    __hash__ = _number


def _build_class(body: Callable[[], Any], name: str, *bases: Any, **keywords: Any) -> Any:
    return builtins.__build_class__(
        body, name, *(bases if set(bases) - {object} else [_Numbered]), **keywords
    )


BUILTINS = {"id": _number, "__build_class__": _build_class}
