"""Writes an offspring out as a program that a person would want to read."""

import ast
import re
from collections import Counter

from hardcase.llm.mutator.parent import ATTEMPT, Parent
from hardcase.llm.mutator.primitives import PRIMITIVES
from hardcase.llm.mutator.trees import (
    changed,
    documented,
    eager,
    read_call,
    replace,
    statements,
    unused_name,
    walk,
)

_WIDTH = 100
_SHORTEST_TERM = 25
_WITH_EFFECTS = ("pop", "popleft", "popitem", "heappop", "next")


def pruned(function: ast.FunctionDef) -> ast.FunctionDef:
    """Without the assignments that nothing reads."""
    while True:
        nodes = walk(function)
        mentions = Counter(node.id for node in nodes if isinstance(node, ast.Name))
        dead: dict[ast.AST, list[ast.stmt]] = {
            statement: []
            for node in nodes
            if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
            for statement in node.body[:-1]
            if isinstance(statement, ast.Assign) and _pure(statement.value)
            if all(isinstance(target, ast.Name) and mentions[target.id] == 1 for target in statement.targets)
        }
        if not dead or any(isinstance(node, ast.Global) for node in nodes):
            return function
        function = replace(function, dead)


def write(parent: Parent, body: list[ast.stmt]) -> str:
    blocks = []
    for node in body:
        if isinstance(node, ast.FunctionDef) and node not in parent.texts:
            if node.name != ATTEMPT:
                # Only the interface's words are sure to be still true of an edited function.
                node = documented(node, parent.docstring if node.name == parent.entry.name else None)
            text = _narrowed(node, set(parent.names))
        else:
            text = parent.texts.get(node) or ast.unparse(node)
        blocks.append(_folded_header(text) if isinstance(node, ast.FunctionDef) else text)
    return assembled(blocks)


def assembled(blocks: list[str]) -> str:
    """Joins top-level statements, with the primitives and the import that they need."""
    used = "\n".join(blocks)
    blocks = blocks + [source for name, source in PRIMITIVES.items() if f"{name}(" in used]
    if "import numpy as np" not in blocks:
        blocks.insert(sum(block.startswith("from __future__") for block in blocks), "import numpy as np")
    text = blocks[0]
    for previous, block in zip(blocks, blocks[1:], strict=False):
        text += ("\n\n\n" if "\n" in previous or "\n" in block else "\n") + block
    return text


def _folded_header(text: str) -> str:
    header, _, body = text.partition("\n")
    if len(header) > _WIDTH and (parts := re.fullmatch(r"(def \w+\()([^()'\"]*)(\).*)", header)):
        return f"{parts[1]}\n    {parts[2]}\n{parts[3]}\n{body}"
    return text


def _narrowed(function: ast.FunctionDef, taken: set[str]) -> str:
    """Gives names to parts of the lines that are too long."""
    while True:
        text = ast.unparse(function)
        long = [line.strip() for line in text.splitlines()[1:] if len(line) > _WIDTH]
        splits = {}
        for statement in walk(function) if long else []:
            if isinstance(statement, ast.stmt) and len(parts := eager(statement)) > 3:
                value = ast.unparse(parts[0])
                if any(value in line for line in long) and (split := _split(statement, parts, value, taken)):
                    splits[statement] = split
        if not splits:
            return text
        function = replace(function, splits)


def _split(statement: ast.stmt, parts: list[ast.expr], value: str, taken: set[str]) -> list[ast.stmt]:
    for part in parts:
        if isinstance(part, ast.Lambda) and len(ast.unparse(part)) > len(value) / 2:
            (header,) = statements(f"def {unused_name('key', taken)}({ast.unparse(part.args)}): ...")
            assert isinstance(header, ast.FunctionDef)
            function = changed(header, body=[ast.Return(part.body)])
            return [function, replace(statement, {part: ast.Name(header.name)})]
    # Breadth first, the first part that fits on a line is a large one.
    longest = min(len(value) - _SHORTEST_TERM // 2, _WIDTH - _SHORTEST_TERM)
    for part in parts[1:]:
        arithmetic = isinstance(part, ast.BinOp) or (isinstance(part, ast.Call) and _is_numpy(part))
        if arithmetic and _SHORTEST_TERM <= len(text := ast.unparse(part)) <= longest and _pure(part):
            name = unused_name("term", taken)
            return [*statements(f"{name} = {text}"), replace(statement, {part: ast.Name(name)})]
    return []


def _is_numpy(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) or read_call(call).name in PRIMITIVES


def _pure(root: ast.expr) -> bool:
    """Whether dropping or moving it changes nothing else. A program's own function may do anything."""
    for node in walk(root):
        if isinstance(node, ast.NamedExpr | ast.Yield | ast.Await):
            return False
        if isinstance(node, ast.Call):
            name, _, _, builtin = read_call(node)
            if name in _WITH_EFFECTS or (builtin and name not in (*PRIMITIVES, "len", "sorted", "abs")):
                return False
    return True
