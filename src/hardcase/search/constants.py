"""Finds the numbers in a program that can be tuned, and writes other values in their place."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardcase.llm.mutator.kinds import Kind
from hardcase.llm.mutator.parent import analyse
from hardcase.llm.mutator.trees import GUARD, number
from hardcase.syntax import walk
from hardcase.tasks.interface import Interface

_TURNED = {b"+ ": b"- ", b"- ": b"+ "}


class Constant(NamedTuple):
    """A numeric literal, and the range in which to try other values."""

    literal: ast.expr
    low: float
    high: float
    whole: bool
    step: float = 0.0
    """For a weight, an exponent or a level, which may change sign: how far a tuner first moves it."""
    leads_summand: bool = False
    """As in `a + 2 * b`, where the operator can take its sign."""

    def written(self, value: float, figures: int) -> str:
        return repr(round(value) if self.whole else float(f"{value:.{figures}g}"))


def find_constants(source: str, interface: Interface) -> list[Constant]:
    """The real numbers, and the integers that only weigh choices, each from half to twice its value.

    Integers that reach an index, a test or a loop's bound are left alone.
    """
    if not (program := analyse(source, interface.name, interface.signature)):
        return []
    nodes = walk(ast.Module(program.body, []))
    weights = {site.node for site in program.constants}
    powers = dict(filter(None, map(_exponent_and_base, nodes)))
    # A negative number to a fractional power is not real, so there a whole exponent stays whole.
    signed = {each for each, base in powers.items() if not (program.kinds.get(base) or Kind()).nonnegative}
    steps = {part: step for node in nodes for part, step in _steps(node)}
    sums = [node for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)]
    leading = {_first_factor(node.right) for node in sums}
    covered = {
        part
        for node in nodes
        if isinstance(node, ast.JoinedStr) or number(node) is not None
        for part in walk(node)[1:]
    }
    constants = []
    for node in nodes:
        value = number(node)
        if not value or node in covered or _size(node) <= GUARD:
            continue
        if isinstance(node, ast.expr) and (isinstance(value, float) or node in weights):
            low, high = sorted((value / 2, value * 2))
            whole = node in signed and value == int(value)
            constants.append(Constant(node, low, high, whole, steps.get(node, 0.0), node in leading))
    return sorted(constants, key=_position)


def _exponent_and_base(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    match node:
        case ast.BinOp(base, ast.Pow(), exponent):
            return exponent, base
        case ast.Call(function, [base, exponent, *_]) if ast.unparse(function).endswith(("pow", "power")):
            return exponent, base
    return None


def _first_factor(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        node = node.left
    return node


def _steps(node: ast.AST) -> list[tuple[ast.expr, float]]:
    """A weight or an exponent near 0 can still cross it, and the levels in a list share one scale."""
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            parts = [left, right]
        case ast.List(levels) if levels:
            size = math.hypot(*map(_size, levels)) / math.sqrt(len(levels))
            return [(each, 0.4 * size) for each in levels]
        case _:
            parts = list((_exponent_and_base(node) or ())[:1])
    return [(part, 0.25 * _size(part) + min(0.1, _size(part))) for part in parts]


def _size(node: ast.AST) -> float:
    """0 for what is no number, or stands for infinity."""
    size = abs(number(node) or 0)
    return size if size < 1 / GUARD else 0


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


def with_values(source: str, constants: Sequence[Constant], values: Sequence[float], figures: int = 6) -> str:
    """The source in which the constants were found, unchanged but for them."""
    lines = source.encode().splitlines(keepends=True)  # the parser's columns count bytes
    pairs = zip(constants, values, strict=True)
    for constant, value in sorted(pairs, key=lambda pair: _position(pair[0]), reverse=True):
        literal, text = constant.literal, constant.written(value, figures)
        first, last = literal.lineno - 1, (literal.end_lineno or literal.lineno) - 1
        before, after = lines[first][: literal.col_offset], lines[last][literal.end_col_offset :]
        # `-2 ** x` would negate the power, and `2.real` or `return0.5` would not parse.
        touches = before[-1:].isalpha() or re.match(rb"[.\w]", after)
        if touches or (text.startswith("-") and re.match(rb"\s*\*\*", after)):
            text = f"({text})"
        elif text.startswith("-") and constant.leads_summand and before[-2:] in _TURNED:
            before, text = before[:-2] + _TURNED[before[-2:]], text[1:]
        lines[first : last + 1] = [before + text.encode() + after]
    return b"".join(lines).decode()


def _position(constant: Constant) -> tuple[int, int]:
    return constant.literal.lineno, constant.literal.col_offset
