"""Makes one program from a reply's blocks of code: the final entry function and all that it needs."""

import ast
import re
import symtable
import warnings
from collections import defaultdict
from dataclasses import dataclass

from hardcase.errors import ProgramFault
from hardcase.syntax import walk
from hardcase.tasks.interface import find_entry

DEFINITION = re.compile(r"^[ \t]*def +(\w+)", re.MULTILINE)

_DEMO = re.compile(r"main|_?(?:run_)?(?:tests?|demo|example)(?:_\w+)?")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# What the parser raises for NUL bytes and for deep nesting, besides SyntaxError.
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True, eq=False)
class _Statement:
    """A top-level statement, with the comments and blank lines above it."""

    node: ast.stmt
    source: str
    block: int
    binds: frozenset[str]
    reads: frozenset[str]
    """The module-level names that it uses, at any depth."""

    @property
    def name(self) -> str:
        return self.node.name if isinstance(self.node, _DEFINITIONS) else ""

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def assemble(blocks: list[str], function: str) -> str:
    """A later definition replaces an earlier one, even when only the earlier one parses."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        statements, broken = _read(blocks)
        entry = _entry(statements, broken, function)
        kept = _needed(statements, entry)
        for name in sorted({entry.name}.union(*(statement.reads for statement in kept)) & broken.keys()):
            raise broken[name][1]
        try:
            source = _join(kept, entry, function)
            compile(source, "program", "exec", dont_inherit=True)
        except _UNPARSABLE as error:
            raise _syntax_fault(error) from None
    if entry.name != function and function not in DEFINITION.findall(source):
        raise ProgramFault("interface", f"the function `{entry.name[:40]}` cannot be renamed to `{function}`")
    return source


def _read(blocks: list[str]) -> tuple[list[_Statement], dict[str, tuple[int, ProgramFault]]]:
    """The statements that parse, and the functions whose last definition does not, with its block."""
    statements: list[_Statement] = []
    broken: dict[str, tuple[int, ProgramFault]] = {}
    for index, block in enumerate(blocks):
        try:
            parsed = _statements(block, index)
        except _UNPARSABLE as error:
            if statements and re.fullmatch(r"def .*:", block.strip()):
                continue  # An explanation quotes the function's first line.
            broken |= dict.fromkeys(DEFINITION.findall(block), (index, _syntax_fault(error)))
            continue
        for statement in parsed:
            broken.pop(statement.name, None)
        statements += parsed
    # An explanation may quote the signature again, with nothing under it.
    written = {statement.name for statement in statements if not _is_stub(statement.node)}
    statements = [s for s in statements if not (_is_stub(s.node) and s.name in written)]
    last = {statement.name: statement for statement in statements}
    return [s for s in statements if not s.name or last[s.name] is s], broken


def _statements(block: str, index: int) -> list[_Statement]:
    lines = block.split("\n")
    nodes = ast.parse(block).body
    statements = []
    start = 0
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        end = node.end_lineno or node.lineno
        if following and following.lineno == end:
            continue  # Statements that share a line stay together.
        while end < len(lines) and lines[end][:1] in (" ", "\t") and lines[end].lstrip().startswith("#"):
            end += 1
        source, start = "\n".join(lines[start:end]), end
        scopes = [symtable.symtable(source, "program", "exec")]
        binds = {s.get_name() for s in scopes[0].get_symbols() if s.is_assigned() or s.is_imported()}
        reads = {s.get_name() for s in scopes[0].get_symbols() if s.is_referenced()}
        for scope in scopes:
            scopes += scope.get_children()
            if scope is not scopes[0]:
                reads |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        statements.append(_Statement(node, source, index, frozenset(binds), frozenset(reads)))
    return statements


def _is_stub(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass) or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in node.body
    )


def _entry(
    statements: list[_Statement], broken: dict[str, tuple[int, ProgramFault]], function: str
) -> _Statement:
    definitions = [s for s in statements if s.name and (s.name == function or not _DEMO.fullmatch(s.name))]
    functions = [s for s in definitions if isinstance(s.node, ast.FunctionDef)]
    used = set().union(*(s.reads - {s.name} for s in definitions))
    roots = [s for s in functions if s.name not in used]
    named = [s for s in roots if function in s.name]
    exact = any(re.fullmatch(rf"{re.escape(function)}(_v\d+)?", s.name) for s in functions)
    last = max((s.block for s in named or ([] if exact else roots)), default=None)
    for name, (block, fault) in broken.items():
        rival = function in name or not (named or exact)
        if rival and not _DEMO.fullmatch(name) and (not functions or (last is not None and block > last)):
            raise fault
    if not functions:
        raise ProgramFault("interface", f"the reply's code defines no function `{function}`")
    if last is not None:
        # Of rival versions in separate blocks, the last is the answer.
        functions = [s for s in functions if s.block == last and (s.name not in used or function in s.name)]
        if named and not exact:
            functions = [s for s in functions if function in s.name]
    found = find_entry(ast.Module([s.node for s in functions], []), function)
    return next(s for s in functions if s.node is found)


def _needed(statements: list[_Statement], entry: _Statement) -> list[_Statement]:
    """What the entry function reaches, and the set-up above it. Examples of its use are left out."""
    examples = {entry.name} | {s.name for s in statements if s.name and entry.name in s.reads}
    imported = set().union(*(s.binds for s in statements if s.is_import))
    providers: dict[str, list[_Statement]] = defaultdict(list)
    pending, above = [entry], True
    for statement in statements:
        above = above and statement is not entry
        changes = set() if statement.name else _changed(statement.node) - imported
        if not statement.name and not statement.is_import and _is_example(statement, examples):
            examples |= statement.binds
            continue
        for name in (statement.binds - {entry.name}) | changes:
            providers[name].append(statement)
        if above and statement.block == entry.block and not statement.name and not statement.is_import:
            pending.append(statement)

    kept = set(pending)
    pending += providers.pop(entry.name, [])
    while pending:
        kept.add(statement := pending.pop())
        for name in statement.reads:
            found = providers.pop(name, [])
            # The program's own block outranks what earlier versions and later examples say of a variable.
            own = [s for s in found if s.block == entry.block]
            pending += own if any(name in s.binds for s in own) else found

    spare = set().union(*(s.reads for s in statements)) - set().union(*(s.reads for s in kept))
    return [
        s
        for s in statements
        if s in kept or (s.is_import and s.block == entry.block and not (s.binds and s.binds <= spare))
    ]


def _is_example(statement: _Statement, examples: set[str]) -> bool:
    if isinstance(statement.node, ast.Assign) and isinstance(statement.node.targets[0], ast.Attribute):
        return False  # Such as `priority.calls = 0`.
    return bool(statement.reads & examples or statement.reads & {"__name__", "print", "input"})


def _changed(node: ast.stmt) -> set[str]:
    """The names whose objects a statement may change in place, as `table[i] = x` and `table.sort()` do."""
    names = set()
    for part in walk(node):
        targets: list[ast.expr] = []
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            targets = [part.value.func, *part.value.args]
        elif isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store):
            targets = [part]
        for target in targets:
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
    return names


def _join(kept: list[_Statement], entry: _Statement, function: str) -> str:
    names = {}
    if entry.name != function:
        taken = {word for statement in kept for word in re.findall(r"\w+", statement.source)}
        spare = f"{function}_base"
        while spare in taken:
            spare += "_"
        names = {entry.name: function, function: spare}
    parts: list[str] = []
    block = None
    # Imports from other blocks go first, wherever the reply mentioned them.
    for statement in sorted(kept, key=lambda s: not (s.is_import and s.block != entry.block)):
        source = _rename(statement, names)
        if parts and statement.block != block:
            source = "\n\n" + source.lstrip("\n")
        parts.append(source)
        block = statement.block
    return "\n".join(parts).strip("\n") + "\n"


def _rename(statement: _Statement, names: dict[str, str]) -> str:
    """Renames module-level names token by token. Strings, attributes and unrelated locals stay."""
    if not names.keys() & (statement.reads | statement.binds):
        return statement.source
    module = ast.parse(statement.source)
    lines = [bytearray(line.encode()) for line in statement.source.split("\n")]  # Columns count bytes.
    places = set()
    if statement.name in names:
        line = module.body[0].lineno - 1
        if match := re.match(rb"\s*(?:async\s+)?(?:def|class)\s+", lines[line]):
            places.add((line, match.end(), statement.name))
    if names.keys() & statement.reads or not statement.name:
        for node in walk(module):
            if isinstance(node, ast.Name | ast.arg):
                name = node.id if isinstance(node, ast.Name) else node.arg
                if name in names:
                    places.add((node.lineno - 1, node.col_offset, name))
    for line, column, name in sorted(places, reverse=True):
        if lines[line].startswith(token := name.encode(), column):
            lines[line][column : column + len(token)] = names[name].encode()
    return b"\n".join(lines).decode()


def _syntax_fault(error: Exception) -> ProgramFault:
    if isinstance(error, SyntaxError):
        detail = error.msg + (f" in: {error.text}" if error.text else "")
    else:
        detail = str(error) if isinstance(error, ValueError) else "the code is nested too deeply"
    return ProgramFault("syntax", "".join(filter(str.isprintable, " ".join(detail.split())[:200])))
