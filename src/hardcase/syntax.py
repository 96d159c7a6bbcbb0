"""Makes and walks syntax trees. Each candidate takes several walks, here twice as fast as `ast.walk`."""

import ast
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def parse_module(source: str) -> ast.Module:
    with _uninterrupted():
        return ast.parse(source)


def parse_expression(source: str) -> ast.expr:
    with _uninterrupted():
        return ast.parse(source, mode="eval").body


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A collection can hand over to another thread. If that parses too, Python 3.11.7 raises SystemError."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def walk(root: ast.AST) -> list[ast.AST]:
    """Every node but the operators and contexts, breadth first."""
    nodes = [root]
    for node in nodes:
        nodes += children(node)
    return nodes


def children(node: ast.AST) -> list[ast.AST]:
    kind = type(node)
    if kind is ast.Name or kind is ast.Constant:  # about half of all nodes
        return []
    found: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if type(value) is list:
            found += [item for item in value if isinstance(item, ast.AST)]
        elif isinstance(value, ast.AST) and value._fields:
            found.append(value)
    return found
