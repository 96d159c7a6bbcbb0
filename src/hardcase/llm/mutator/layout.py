"""Writes an offspring out as a program that is easy to read."""

import ast
import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from textwrap import indent

from hardcase.llm.mutator.parent import ATTEMPT, POLICY, Parent
from hardcase.llm.mutator.primitives import PRIMITIVES
from hardcase.llm.mutator.trees import changed, documented, eager, pure, replace, statements, unused_name
from hardcase.syntax import children, walk

_WIDTH = 100
_SHORTEST_TERM = 25
_CHAINS = ((ast.Add, ast.Sub), (ast.Mult, ast.Div))
_BLANK = ast.Name("_")

# An offspring shares all but a few statements with its parent, whose text is therefore made once.
_remembered = lru_cache(maxsize=4096)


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
            if isinstance(statement, ast.Assign)
            if all(isinstance(target, ast.Name) and mentions[target.id] == 1 for target in statement.targets)
            if pure(statement.value)
        }
        if not dead or any(isinstance(node, ast.Global) for node in nodes):
            return function
        function = replace(function, dead)


def write(parent: Parent, body: list[ast.stmt]) -> str:
    writer, blocks = _Writer(set(parent.names)), []
    edited = {node.name for node in parent.body if isinstance(node, ast.FunctionDef) and node not in body}
    edited -= {ATTEMPT, POLICY}
    for node in body:
        # Of an edited function's docstring, only the interface's words are sure to be still true.
        if isinstance(node, ast.FunctionDef) and node.name == parent.entry.name:
            node = documented(node, parent.docstring)
        elif isinstance(node, ast.FunctionDef) and node.name in edited:
            node = documented(node, None)
        blocks.append(writer.statement(node, 0))
    return _assembled(blocks)


def write_function(function: ast.FunctionDef) -> str:
    taken = {node.id for node in walk(function) if isinstance(node, ast.Name)}
    return _assembled([_Writer(taken).statement(function, 0)])


def _assembled(blocks: list[str]) -> str:
    """Joins top-level statements, with the primitives and the import that they need."""
    used = "\n".join(blocks)
    blocks = blocks + [source for name, source in PRIMITIVES.items() if f"{name}(" in used]
    if "import numpy as np" not in blocks:
        blocks.insert(sum(block.startswith("from __future__") for block in blocks), "import numpy as np")
    gaps = ["\n\n\n" if "\n" in above + below else "\n" for above, below in pairwise(blocks)]
    return "".join(block + gap for block, gap in zip(blocks, [*gaps, ""], strict=True))


class _Writer:
    """Like `ast.unparse`, but it breaks the lines that are too long, or gives names to their parts."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken

    def statement(self, node: ast.stmt, depth: int) -> str:
        margin = "    " * depth
        match node:
            case ast.FunctionDef(decorator_list=[]):
                header = _folded(ast.unparse(changed(node, body=[])))
                lead = ast.get_docstring(node, clean=False)
                if lead is None or not lead.replace("\n", "").isprintable() or set(lead) & set('"\\'):
                    return f"{indent(header, margin)}\n{self._block(node.body, depth)}"
                return (
                    f'{indent(header, margin)}\n{margin}    """{lead}"""\n{self._block(node.body[1:], depth)}'
                )
            case ast.For(orelse=[]):
                length = len(_text(node.iter))
                if depth and length > _WIDTH - _SHORTEST_TERM // 2 and (split := self._split(node, length)):
                    return self._block(split, depth - 1)
                target = (
                    _text(node.target)[1:-1] if isinstance(node.target, ast.Tuple) else _text(node.target)
                )
                return f"{margin}for {target or '()'} in {_text(node.iter)}:\n{self._block(node.body, depth)}"
            case ast.While(orelse=[]):
                return f"{margin}while {_text(node.test)}:\n{self._block(node.body, depth)}"
            case ast.If(orelse=[]):
                return f"{margin}if {_text(node.test)}:\n{self._block(node.body, depth)}"
        lines = _stacked(node)
        text = lines[0][:-1] + " ".join(map(str.lstrip, lines[1:-1])) if lines else _text(node)
        if not depth or len(margin + text) <= _WIDTH:
            return indent(text, margin)
        if lines and max(map(len, lines)) + len(margin) <= _WIDTH:
            return indent("\n".join(lines), margin)
        split = self._split(node, len(text))
        return self._block(split, depth - 1) if split else indent("\n".join(lines or [text]), margin)

    def _block(self, body: list[ast.stmt], depth: int) -> str:
        return "\n".join(self.statement(node, depth + 1) for node in body)

    def _split(self, statement: ast.stmt, length: int) -> list[ast.stmt]:
        parts = eager(statement)
        if _stacked(statement):  # Only the operands that overflow a line of their own need names.
            widest = max(_chain(parts[0]), key=lambda link: len(link[1]))[0]
            parts, length = eager(ast.Expr(widest)), len(_text(widest))
        for part in parts:
            if isinstance(part, ast.Lambda) and len(_text(part)) > length / 2:
                (header,) = statements(f"def {unused_name('key', self._taken)}({_text(part.args)}): ...")
                assert isinstance(header, ast.FunctionDef)
                function = changed(header, body=[ast.Return(part.body)])
                return [function, replace(statement, {part: ast.Name(header.name)})]
        # Breadth first, the first part that fits on a line is a large one.
        longest = min(length - _SHORTEST_TERM, _WIDTH - _SHORTEST_TERM)
        for part in parts[1:]:
            nameable = isinstance(part, ast.BinOp | ast.Call | ast.Subscript)
            fits = nameable and _least_length(part) <= longest and len(_text(part)) <= longest
            if (fits or isinstance(part, ast.List)) and len(_text(part)) >= _SHORTEST_TERM and pure(part):
                name = unused_name("term", self._taken)
                return [*statements(f"{name} = {_text(part)}"), replace(statement, {part: ast.Name(name)})]
        return []


def _chain(node: ast.expr) -> list[tuple[ast.expr, str]]:
    """The operands of a sum or a product, each with its text from its operator on."""
    operators = next((each for each in _CHAINS if type(getattr(node, "op", None)) in each), ())
    links = []
    while isinstance(node, ast.BinOp) and type(node.op) in operators:
        links.append((node.right, _beside(_BLANK, node.op, node.right)[2:]))
        operator, node = node.op, node.left
    if not links:
        return []
    return [(node, _beside(node, operator, _BLANK)[:-4]), *reversed(links)]


@_remembered
def _beside(left: ast.expr, operator: ast.operator, right: ast.expr) -> str:
    """An operand's brackets depend on the operator next to it."""
    return ast.unparse(ast.BinOp(left, operator, right))


def _stacked(statement: ast.stmt) -> list[str]:
    """The lines of a statement whose sum or product has one operand on each."""
    if (
        isinstance(statement, ast.Assign | ast.Return)
        and statement.value
        and (links := _chain(statement.value))
    ):
        lead = ast.unparse(changed(statement, value=ast.Name("(")))
        return [lead, *(f"    {text}" for _, text in links), ")"]
    return []


@_remembered
def _text(node: ast.AST) -> str:
    return ast.unparse(node)


@_remembered
def _least_length(node: ast.AST) -> int:
    """Of its text, which is slow to make for each of a deep expression's parts."""
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    own = len(name) or (3 if isinstance(node, ast.BinOp) else 1)
    return own + sum(map(_least_length, children(node)))


def _folded(header: str) -> str:
    if len(header) > _WIDTH and (parts := re.fullmatch(r"(def \w+\()([^()'\"]*)(\).*)", header)):
        arguments = parts[2] if len(parts[2]) < _WIDTH else re.sub(r", (?=\w+:)", ",\n    ", parts[2])
        return f"{parts[1]}\n    {arguments}\n{parts[3]}"
    return header
