"""Source code made ready for the sandbox: parsed, completed, screened and given an identity."""

import ast
import tokenize
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution.screening import bound_names, modules_used, screen
from hardcase.seeds import digest
from hardcase.syntax import walk
from hardcase.tasks.interface import find_entry
from hardcase.tasks.task import Task

MAX_CHARACTERS = 100_000

# The field's evaluators supply some imports, and models leave out others. A frozen program needs them all.
_ASSUMED_IMPORTS = {
    "np": "import numpy as np",
    "math": "import math",
    "random": "import random",
    **{name: f"from typing import {name}" for name in ("Any", "Dict", "List", "Optional", "Set", "Tuple")},
}


@dataclass(frozen=True)
class Program:
    source: str
    """As written, with any missing import added."""
    code: str
    """Without comments, docstrings and layout. This is what runs."""
    key: str
    entry: str
    keywords: tuple[str, ...]
    """The interface's names, if the function has the same ones in another order."""
    modules: tuple[str, ...]
    sets_attributes: bool
    """Through an alias, it could leave state on a module. Each of its executions then gets a new child."""

    @classmethod
    def parse(cls, source: str, task: Task[Any]) -> Program:
        """Raises `ProgramFault` with the status `syntax`, `interface` or `forbidden`."""
        if len(source) > MAX_CHARACTERS:
            raise ProgramFault("syntax", f"the program is over the limit of {MAX_CHARACTERS:,} characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                return cls._parse(source, task)
        except SyntaxError as error:
            raise ProgramFault("syntax", f"{error.msg} (line {error.lineno})") from None
        except RecursionError, MemoryError:
            raise ProgramFault("syntax", "the program is nested too deeply") from None
        except ValueError as error:
            raise ProgramFault("syntax", str(error)) from None

    @classmethod
    def _parse(cls, source: str, task: Task[Any]) -> Program:
        module = ast.parse(source)
        module.body = [node for node in module.body if not _is_main_guard(node)]
        entry = find_entry(module, task.function)
        nodes = walk(module)
        bound = bound_names(nodes)
        unbound = {node.id for node in nodes if isinstance(node, ast.Name)} - bound
        if missing := [line for name, line in _ASSUMED_IMPORTS.items() if name in unbound]:
            return cls._parse(_with_imports(source, module, missing), task)
        screen(nodes, bound)
        keywords = _check_parameters(entry, task)
        for node in nodes:
            if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and _has_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
        code = ast.unparse(module)
        compile(code, "<program>", "exec")  # some errors, such as a stray `return`, pass the parser
        stores = any(isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load) for node in nodes)
        return cls(source, code, digest(code), entry.name, keywords, modules_used(nodes), stores)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"


def _has_docstring(node: ast.Module | ast.FunctionDef | ast.ClassDef) -> bool:
    return ast.get_docstring(node, clean=False) is not None


def _with_imports(source: str, module: ast.Module, imports: list[str]) -> str:
    """Adds `imports` below the docstring and any `__future__` import, which must stay first."""
    opening = [
        node
        for index, node in enumerate(module.body)
        if (index == 0 and _has_docstring(module))
        or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
    ]
    cut = max((node.end_lineno or 0 for node in opening), default=0)
    lines = source.split("\n")
    return "\n".join([*lines[:cut], *imports, "", *lines[cut:]])


def _check_parameters(entry: ast.FunctionDef, task: Task[Any]) -> tuple[str, ...]:
    arguments, wanted = entry.args, task.interface.parameters
    names = tuple(argument.arg for argument in arguments.posonlyargs + arguments.args)
    fewest = len(names) - len(arguments.defaults)
    fits = any(fewest <= arity and (arity <= len(names) or arguments.vararg) for arity in task.arities)
    if not fits or None in arguments.kw_defaults:
        raise ProgramFault("interface", f"`{entry.name}` must take the parameters ({', '.join(wanted)})")
    reordered = set(wanted) <= set(names) and names[: len(wanted)] != wanted
    return wanted if reordered else ()


def read_source(path: Path) -> str:
    """A program's text, decoded as Python itself would."""
    try:
        with tokenize.open(path) as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise HardcaseError(f"Cannot read the program {path}: {error.strerror}.") from None
    except SyntaxError, UnicodeDecodeError:
        raise HardcaseError(f"The program {path} is not UTF-8 text. Save it as UTF-8.") from None


def read_program(path: Path, task: Task[Any]) -> Program:
    return require_program(read_source(path), task, f"The program {path}")


def require_program(source: str, task: Task[Any], title: str) -> Program:
    try:
        return Program.parse(source, task)
    except ProgramFault as fault:
        raise HardcaseError(f"{title} cannot run on {task.name}: {fault.detail}.") from None
