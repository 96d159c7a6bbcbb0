"""Finds the expressions that only rank choices, by following values backwards from where they are used.

Such an expression can take any value of its shape, and the program still ends and answers validly.
Whatever also reaches an index, a test or a loop's bound is left out.
"""

import ast
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from hardcase.llm.mutator import rules
from hardcase.llm.mutator.kinds import SETTING, Kind
from hardcase.llm.mutator.primitives import PRIMITIVES, RANK, UNIT
from hardcase.llm.mutator.trees import number, read_call
from hardcase.syntax import children

_DECIDING = ("argmin", "argmax", "argsort", "argpartition")
_KEYED = ("min", "max", "sorted", "sort")
_SHAPE_ONLY = ("len", "shape", "size", "ones_like", "zeros_like", "empty_like", "fill_diagonal")
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.Mod, ast.FloorDiv)
_OF_FIRST = rules.UNARY | rules.REDUCTIONS | rules.CONVERSIONS | {"diff", "tile", "ravel", "reshape"}
_INCREASING = rules.CONVERSIONS | {"exp", "sqrt", "log", "log1p", "tanh", UNIT, RANK}
_NEEDS_POSITIVE = {"sqrt": True, "log": True, "log1p": True} | dict.fromkeys(
    ("abs", "exp", *PRIMITIVES), False
)


class Matters(IntEnum):
    """What the program's answer depends on."""

    NOTHING = 0
    ORDER = 1
    VALUES = 2


class Role(NamedTuple):
    matters: Matters = Matters.ORDER
    hops: int = 0
    """The variables between the expression and the choice."""
    perturbs: bool = False
    """It is multiplied by a restart's spread, so the first attempt does not feel it."""
    positive: bool = False
    """It goes into a root, a logarithm or a fractional power."""


class Decision(NamedTuple):
    call: ast.Call
    key: ast.expr
    statement: ast.stmt


class Roles:
    def __init__(self, helpers: Mapping[str, ast.FunctionDef], kinds: Mapping[ast.AST, Kind | None]) -> None:
        self.found: dict[ast.expr, Role] = {}
        self.decisions: dict[ast.Call, Decision] = {}
        self.results: list[ast.expr] = []
        """What is returned as scores."""
        self.owners: dict[ast.expr, ast.FunctionDef] = {}
        self._helpers, self._kinds = dict(helpers), kinds
        self._uses: dict[str, Role | None] = {}

    def enter(self, function: ast.FunctionDef, result: Role | None) -> None:
        """`result` is the role of what the function returns."""
        self._uses = {}
        self._function(function, result)
        uses = self._uses
        for name, role in uses.items():
            if name in self._helpers:
                self._uses = {}
                self._function(self._helpers.pop(name), role and role._replace(hops=role.hops + 2))

    def _function(self, function: ast.FunctionDef, result: Role | None) -> None:
        for statement in reversed(function.body):
            # A loop's end feeds its beginning.
            for _ in range(2 if isinstance(statement, ast.For | ast.While) else 1):
                self._statement(statement, function, result)

    def _statement(self, node: ast.AST, owner: ast.FunctionDef, result: Role | None) -> None:
        if isinstance(node, ast.stmt):
            self._place = node, owner
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for part, each in zip(targets, values, strict=True):
                    self._assigned(part, each, replaces=isinstance(part, ast.Name))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assigned(target, value, replaces=isinstance(target, ast.Name))
            case ast.AugAssign(target, _, value):
                self._assigned(target, value, replaces=False)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value])):
                self._assigned(target, value, replaces=False)
            case ast.Return(ast.expr() as value):
                if result and not result.hops:
                    self.results.append(value)
                self._visit(value, result)
            case ast.FunctionDef(name):
                role = self._uses.get(name)
                self._function(node, role and role._replace(hops=role.hops + 1))
            case ast.expr():
                self._visit(node, None)
            case _:
                for child in reversed(list(children(node))):
                    self._statement(child, owner, result)
                    if isinstance(node, ast.stmt):
                        self._place = node, owner

    def _assigned(self, target: ast.expr, value: ast.expr, replaces: bool) -> None:
        while isinstance(target, ast.Subscript):
            self._visit(target.slice, None)
            target = target.value
        if not isinstance(target, ast.Name):
            self._visit(value, None)
        elif target.id in self._uses:
            role = self._uses[target.id]
            matters = role.matters if role and replaces else Matters.VALUES
            self._visit(value, role and role._replace(matters=matters, hops=role.hops + 1))
        elif not isinstance(value, ast.Name):
            self._visit(value, None)

    def _use(self, name: str, role: Role | None) -> None:
        other = self._uses.get(name, role)
        self._uses[name] = (
            role
            and other
            and Role(
                max(role.matters, other.matters),
                min(role.hops, other.hops),
                role.perturbs and other.perturbs,
                role.positive or other.positive,
            )
        )

    def _visit(self, node: ast.expr, role: Role | None) -> None:
        if role:
            self.found[node] = role
            self.owners[node] = self._place[1]
        else:
            self.found.pop(node, None)
        inner = role and role._replace(matters=Matters.VALUES if role.matters else Matters.NOTHING)
        match node:
            case ast.Name(name):
                self._use(name, role)
            case ast.Attribute(attr="shape" | "size" | "dtype"):
                pass
            case ast.Attribute(value, "T"):
                self._visit(value, inner)
            case ast.UnaryOp(ast.USub(), operand):
                self._visit(operand, role)
            case ast.BinOp(left, operator, right) if role and isinstance(operator, _ARITHMETIC):
                self._visit(left, self._operand_role(node, left, right, role))
                self._visit(right, self._operand_role(node, right, left, role))
            case ast.Subscript(value, index):
                self._visit(index, None)
                if isinstance(value, ast.Name):  # An edit to a whole array costs more than one to its part.
                    self._use(value.id, inner)
                else:
                    self._visit(value, inner)
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                self._compared(left, right, inner)
            case ast.IfExp(test, body, otherwise):
                self._choice(test, [body, otherwise], role, inner)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                self._visit(item, inner)
                self._fixed(*loops)
            case ast.Call():
                self._call(node, role, inner)
            case _:
                self._fixed(*children(node))

    def _fixed(self, *nodes: ast.AST) -> None:
        for node in nodes:
            if isinstance(node, ast.expr):
                self._visit(node, None)
            else:
                self._fixed(*children(node))

    def _operand_role(self, node: ast.BinOp, operand: ast.expr, other: ast.expr, role: Role) -> Role:
        """Adding one number to every entry, or multiplying by one, leaves their order as it is."""
        mine, its = self._kinds.get(operand), self._kinds.get(other)
        rooted = isinstance(node.op, ast.Pow) and operand is node.left and bool((number(other) or 0) % 1)
        role = role._replace(perturbs=role.perturbs or its == SETTING, positive=role.positive or rooted)
        linear = isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div)
        keeps_order = linear or (isinstance(node.op, ast.Pow) and number(node.right) != 2)
        if role.matters == Matters.NOTHING:
            return role
        if keeps_order and mine and its and role.matters == Matters.ORDER:
            if number(other) is not None or (mine.shape and not its.shape):
                return role
            if number(operand) is not None or (its.shape and not mine.shape):
                return role._replace(matters=Matters.NOTHING)
        return role._replace(matters=Matters.VALUES)

    def _compared(self, left: ast.expr, right: ast.expr, role: Role | None) -> None:
        """A comparison with a best so far that began as infinity is an argmin written out."""
        for best, key in ((right, left), (left, right)):
            kind = self._kinds.get(best)
            if isinstance(best, ast.Name) and kind and kind.masked and not kind.shape:
                self._visit(key, Role())
                return
        self._visit(left, role)
        self._visit(right, role)

    def _choice(
        self, test: ast.expr, branches: list[ast.expr], role: Role | None, inner: Role | None
    ) -> None:
        """A test that leads to infinity rules choices out, so it stays."""
        guards = any(kind.masked for branch in branches if (kind := self._kinds.get(branch)))
        self._visit(test, None if guards else inner)
        for branch in branches:
            self._visit(branch, role if guards else inner)

    def _call(self, node: ast.Call, role: Role | None, inner: Role | None) -> None:
        name, arguments, keywords, builtin = read_call(node)
        key = keywords.pop("key", None) if name in _KEYED else None
        self._fixed(*keywords.values())
        if builtin:
            self._use(name, role)
        if key is not None:
            self._decide(node, key.body if isinstance(key, ast.Lambda) else key)
            self._fixed(*arguments)
        elif name in _DECIDING and arguments:
            self._decide(node, arguments[0])
            self._fixed(*arguments[1:])
        elif name in _SHAPE_ONLY:
            self._fixed(*(each for each in arguments if not isinstance(each, ast.Name)))
        elif name == "where" and len(arguments) == 3:
            self._choice(arguments[0], arguments[1:], role, inner)
        elif name == "interp" and len(arguments) == 3 and isinstance(arguments[2], ast.List):
            self._fixed(arguments[1])
            for part in (arguments[0], *arguments[2].elts):
                self._visit(part, inner)
        elif name in rules.BINARY or name == "outer" or (builtin and name in ("min", "max")):
            for argument in arguments:
                self._visit(argument, inner)
        elif name in _OF_FIRST and arguments:
            role = role if name in _INCREASING else inner
            if role and name in _NEEDS_POSITIVE:
                role = role._replace(positive=_NEEDS_POSITIVE[name])
            self._visit(arguments[0], role)
            self._fixed(*arguments[1:])
        else:
            self._fixed(*arguments)

    def _decide(self, call: ast.Call, key: ast.expr) -> None:
        self.decisions[call] = Decision(call, key, self._place[0])
        self._visit(key, Role())
