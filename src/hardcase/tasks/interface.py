"""The function that a program must define, and how it is found under the field's other names."""

import ast
import re
from dataclasses import dataclass

from hardcase.errors import ProgramFault
from hardcase.syntax import walk

_OTHER_NAMES = ("heuristics", "heuristic", "priority", "score")


@dataclass(frozen=True)
class Interface:
    name: str
    parameters: tuple[str, ...]
    signature: str
    """The `def` line and the docstring, as prompts show them."""

    @classmethod
    def read(cls, source: str, name: str) -> Interface:
        function = find_entry(ast.parse(source), name)
        docstring = function.body[0]
        lines = source.splitlines()[function.lineno - 1 : docstring.end_lineno]
        return cls(name, tuple(argument.arg for argument in function.args.args), "\n".join(lines))


def find_entry(module: ast.Module, name: str) -> ast.FunctionDef:
    """The top-level function that stands for `name`.

    In order: the one that `name = ...` points to, `name` at its highest version (`name_v2` over `name` over
    `name_v1`), another of the field's names, and the one function that no other uses. Of several
    definitions the last counts, as in Python.
    """
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for node in reversed(module.body):
        match node:
            case ast.FunctionDef(defined) if defined == name:
                break
            case ast.Assign([ast.Name(target)], value) if target == name:
                if isinstance(value, ast.Name) and value.id in functions:
                    return functions[value.id]
                raise ProgramFault("interface", f"`{name}` must be defined with `def`")
    if len(functions) == 1:
        return next(iter(functions.values()))
    if [found for found in functions if found.startswith(name)] == [name]:
        return functions[name]
    unused = functions.keys() - {
        node.id
        for function in functions.values()
        for node in walk(function)
        if isinstance(node, ast.Name) and node.id != function.name
    }
    for stem in (name, *_OTHER_NAMES):
        versions = {
            float(match[1] or 1.5): found
            for found in functions
            if (match := re.fullmatch(rf"{stem}(?:_v(\d+))?", found)) and (stem == name or found in unused)
        }
        if versions:
            # A version that another function calls is a helper, whatever its number.
            return functions[max(versions.items(), key=lambda item: (item[1] in unused, item[0]))[1]]
    if len(unused) == 1:
        return functions[unused.pop()]
    raise ProgramFault("interface", f"the program defines no function `{name}`")
