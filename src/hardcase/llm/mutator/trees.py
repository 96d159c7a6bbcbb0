"""Syntax trees as values. Nothing here changes a tree, so a cached parent can be shared by its offspring."""

import ast
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from hardcase.llm.mutator.primitives import PRIMITIVES
from hardcase.syntax import children, walk

Replacements = Mapping[ast.AST, ast.AST | list[ast.stmt]]

GUARD = 1e-6
"""Smaller numbers only keep a divisor from zero, and those above its reciprocal stand for infinity."""

_MODULES = ("np", "numpy", "math")
_WITH_EFFECTS = ("pop", "popleft", "popitem", "heappop", "next")
_PART = re.compile(r"term(_\d+)?")


class Call(NamedTuple):
    """A call without its spelling: `np.sum(x, axis=1)` and `x.sum(axis=1)` read alike."""

    name: str
    arguments: list[ast.expr]
    keywords: dict[str | None, ast.expr]
    builtin: bool
    """Called by its bare name."""


def read_call(node: ast.Call) -> Call:
    keywords = {keyword.arg: keyword.value for keyword in node.keywords}
    match node.func:
        case ast.Name(name):
            return Call(name, node.args, keywords, True)
        case ast.Attribute(ast.Name(module), name) if module in _MODULES:
            return Call(name, node.args, keywords, False)
        case ast.Attribute(ast.Attribute(ast.Name(module)), name) if module in _MODULES:
            return Call(name, node.args, keywords, False)
        case ast.Attribute(receiver, name):
            return Call(name, [receiver, *node.args], keywords, False)
    return Call("", node.args, keywords, False)


def statements(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def number(node: ast.AST | None) -> int | float | None:
    """The value of a numeric literal, with its sign."""
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
    return None


def is_guard(node: ast.AST | None) -> bool:
    return 0 < abs(number(node) or 0) <= GUARD


def eager(root: ast.AST) -> list[ast.expr]:
    """The expressions that a statement evaluates exactly once, which can therefore move in front of it."""
    match root:
        case ast.Assign(value=first) | ast.AugAssign(value=first) | ast.Expr(first) | ast.For(iter=first):
            nodes = [first]
        case ast.Return(ast.expr() as first) | ast.AnnAssign(value=ast.expr() as first):
            nodes = [first]
        case _:
            return []
    for node in nodes:
        if isinstance(node, ast.Call):
            nodes += [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
        elif isinstance(
            node, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript | ast.Tuple | ast.Compare
        ):
            nodes += [child for child in children(node) if isinstance(child, ast.expr)]
    return nodes


def names(root: ast.AST) -> list[str]:
    return [node.id for node in walk(root) if isinstance(node, ast.Name)]


def changed[Node: ast.AST](node: Node, **fields: object) -> Node:
    copy = type(node).__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def replace[Node: ast.AST](root: Node, replacements: Replacements) -> Node:
    """The tree with some nodes replaced. A statement may give way to any number of statements.

    Replacing goes on inside a replacement, which may hold the node that it replaces.
    """
    left = dict(replacements)

    def rebuild(node: Any) -> Any:
        if not left:
            return node
        if type(node) is list:
            items = []
            for item in node:
                new = rebuild(item)
                items += new if type(new) is list else [new]
            return node if items == node else items
        if not isinstance(node, ast.AST):
            return node
        if node in left:
            return rebuild(left.pop(node))
        fields = {
            field: new
            for field in node._fields
            if (new := rebuild(old := getattr(node, field, None))) is not old
        }
        return changed(node, **fields) if fields else node

    return cast(Node, rebuild(root))


def parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def documented(function: ast.FunctionDef, docstring: str | None) -> ast.FunctionDef:
    """The function with this docstring, or with none."""
    body = function.body[ast.get_docstring(function, clean=False) is not None :]
    lead = [ast.Expr(ast.Constant(docstring))] if docstring else []
    return changed(function, body=[*lead, *body] or [ast.Pass()])


def inlined(function: ast.FunctionDef) -> ast.FunctionDef:
    """Without the names that were given to parts of long lines, so that a score is one expression again."""
    nodes = walk(function)
    mentions = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    replacements: dict[ast.AST, ast.AST | list[ast.stmt]] = {}
    for block in (
        node.body for node in nodes if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
    ):
        waiting: dict[str, ast.Assign] = {}
        for statement in block:
            for use in eager(statement) if waiting else []:
                if isinstance(use, ast.Name) and (part := waiting.pop(use.id, None)):
                    replacements |= {part: [], use: part.value}
            match statement:
                case ast.Assign([ast.Name(name)]) if _PART.fullmatch(name):
                    waiting |= {name: statement} if mentions[name] == 2 and pure(statement.value) else {}
                case _:  # It may change what a part reads.
                    waiting = {}
    return replace(function, replacements)


def pure(root: ast.expr) -> bool:
    """Whether dropping or moving it changes nothing else. A program's own function may do anything."""
    for node in walk(root):
        if isinstance(node, ast.NamedExpr | ast.Yield | ast.Await):
            return False
        if isinstance(node, ast.Call):
            name, _, _, builtin = read_call(node)
            if name in _WITH_EFFECTS or (
                builtin and name not in (*PRIMITIVES, "len", "sorted", "abs", "min", "max")
            ):
                return False
    return True


def unused_name(stem: str, taken: set[str]) -> str:
    """Also marks the name as taken."""
    name, count = stem, 1
    while name in taken:
        count += 1
        name = f"{stem}_{count}"
    taken.add(name)
    return name
