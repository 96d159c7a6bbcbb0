"""An environment is an instance and an execution seed: all that a program's loss depends on."""

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from hardcase.problems.problem import Named
from hardcase.seeds import seed_at

Split = Literal["train", "heldout", "transfer", "public"]


class Environment(NamedTuple):
    """A small, picklable recipe. Workers build the instance, once each."""

    family: str
    scale: int
    instance: str
    """A public instance's name, or the generator's seed."""
    exec_seed: int
    build: Callable[[], Any] | None = None
    """Gives the instance. Without it, the task's generator for `family` is run on the seed."""
    content: str = ""
    """The digest of an instance that was read, which identifies it whatever its name."""
    best_known: float | None = None

    @property
    def key(self) -> str:
        instance = self.content or f"{self.family}|{self.scale}|{self.instance}"
        return f"{instance}|{self.exec_seed}"


@dataclasses.dataclass(frozen=True, eq=False)
class _Given:
    instance: object

    def __call__(self) -> object:
        return self.instance


def given(named: Named[Any]) -> Environment:
    """The environment of an instance that was read, not generated."""
    content = hashlib.sha256()
    _feed(content.update, named.instance)
    key = content.hexdigest()[:16]
    build = _Given(named.instance)
    return Environment(
        named.family, named.instance.size, named.name, seed_at(key), build, key, named.best_known
    )


def _feed(update: Callable[[bytes], None], value: object) -> None:
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            _feed(update, getattr(value, field.name))
    elif isinstance(value, dict):
        for item in sorted(value.items()):
            _feed(update, item[0])
            _feed(update, item[1])
    elif isinstance(value, np.ndarray):
        update(str(value.shape).encode() + value.tobytes())
    else:
        update(str(value).encode() + b";")
