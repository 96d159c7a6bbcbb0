"""Loads a task or a method from a user's file. Such a file is trusted, as any import is."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from hardcase.errors import HardcaseError
from hardcase.seeds import digest


def read(file: Path) -> str:
    try:
        return decode_source(file.read_bytes())
    except OSError as error:
        raise HardcaseError(f"Cannot read {file}: {error.strerror}.") from None
    except SyntaxError, UnicodeDecodeError:
        raise HardcaseError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


@cache
def load(file: Path, source: str) -> ModuleType:
    """From the source as it was read, so a worker needs no such file, and a later edit is harmless."""
    module = ModuleType(f"hardcase_plugin_{digest(source)}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    with blame(file):
        exec(compile(source, file, "exec"), vars(module))
    return module


def required(module: ModuleType, name: str) -> Any:
    if not callable(function := getattr(module, name, None)):
        raise HardcaseError(f"{module.__file__} must define a function `{name}`.")
    return function


@contextlib.contextmanager
def blame(file: Path) -> Iterator[None]:
    """An exception in the user's file is reported by its line there."""
    try:
        yield
    except HardcaseError:
        raise
    except Exception as error:  # noqa: BLE001 (the user's code may raise anything)
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        where = f"{file}, line {lines[-1]}" if lines else file
        raise HardcaseError(f"{where}: {type(error).__name__}: {error}") from None
