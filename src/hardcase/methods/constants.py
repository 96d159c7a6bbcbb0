"""Finds the numbers in a program that can be tuned, and writes other values in their place."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardcase.llm.mutator.parent import analyse
from hardcase.llm.mutator.trees import number, walk
from hardcase.tasks.interface import Interface

_GUARD = 1e-6
"""Smaller numbers only keep a divisor from zero, and those above its reciprocal stand for infinity."""


class Constant(NamedTuple):
    """A numeric literal, and the range in which to try other values."""

    literal: ast.expr
    low: float
    high: float
    whole: bool

    def written(self, value: float) -> str:
        return repr(round(value) if self.whole else float(f"{value:.6g}"))


def find_constants(source: str, interface: Interface) -> list[Constant]:
    """The real numbers, and the integers that only weigh choices, each from half to twice its value.

    Integers that reach an index, a test or a loop's bound are left alone.
    """
    if not (program := analyse(source, interface.name, interface.signature)):
        return []
    nodes = walk(ast.Module(program.body, []))
    weights = {site.node for site in program.constants}
    # A negative number to a fractional power is not real, so a whole exponent stays whole.
    exponents = {node.right for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)}
    exponents |= {
        node.args[1]
        for node in nodes
        if isinstance(node, ast.Call)
        and len(node.args) > 1
        and ast.unparse(node.func).endswith(("pow", "power"))
    }
    covered = {
        part
        for node in nodes
        if isinstance(node, ast.JoinedStr) or number(node) is not None
        for part in walk(node)[1:]
    }
    constants = []
    for node in nodes:
        value = number(node)
        if not value or node in covered or not _GUARD < abs(value) < 1 / _GUARD:
            continue
        if isinstance(node, ast.expr) and (isinstance(value, float) or node in weights):
            low, high = sorted((value / 2, value * 2))
            constants.append(Constant(node, low, high, node in exponents and value == int(value)))
    return sorted(constants, key=_position)


def named_constants(source: str, ranges: Mapping[str, tuple[float, float]]) -> list[Constant]:
    """Those of the names that are set to a number, at the top level or as a function's default.

    A constant is whole if its value and both its bounds are written as integers.
    """
    values: list[tuple[str, ast.expr | None]] = []
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                values.append((name, value))
            case ast.FunctionDef(args=arguments):
                last_first = reversed([*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs])
                defaults = reversed([*arguments.defaults, *arguments.kw_defaults])
                values += zip((argument.arg for argument in last_first), defaults, strict=False)
    constants = []
    for name, literal in values:
        if literal and name in ranges and number(literal) is not None:
            low, high = ranges[name]
            if 0 < float(high) - float(low) < math.inf:
                whole = all(isinstance(each, int) for each in (number(literal), low, high))
                constants.append(Constant(literal, float(low), float(high), whole))
    return sorted(constants, key=_position)


def with_values(source: str, constants: Sequence[Constant], values: Sequence[float]) -> str:
    """The source in which the constants were found, unchanged but for them."""
    lines = source.encode().splitlines(keepends=True)  # the parser's columns count bytes
    for constant, value in sorted(zip(constants, values, strict=True), key=lambda pair: _position(pair[0]))[
        ::-1
    ]:
        literal, text = constant.literal, constant.written(value)
        first, last = literal.lineno - 1, (literal.end_lineno or literal.lineno) - 1
        before, after = lines[first][: literal.col_offset], lines[last][literal.end_col_offset :]
        # `-2 ** x` would negate the power, and `2.real` would not parse.
        if (text.startswith("-") and re.match(rb"\s*\*\*", after)) or after.startswith(b"."):
            text = f"({text})"
        lines[first : last + 1] = [before + text.encode() + after]
    return b"".join(lines).decode()


def _position(constant: Constant) -> tuple[int, int]:
    return constant.literal.lineno, constant.literal.col_offset
