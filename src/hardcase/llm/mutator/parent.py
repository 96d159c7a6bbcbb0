"""A program, analysed once for all its offspring: where it can be edited, and with what."""

import ast
import builtins
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

from hardcase.errors import ProgramFault
from hardcase.llm.mutator.inference import Inference, Scope
from hardcase.llm.mutator.kinds import GENERATOR, SETTING, Kind, Signature, read_signature
from hardcase.llm.mutator.primitives import PRIMITIVES, RANK
from hardcase.llm.mutator.roles import Matters, Role, Roles
from hardcase.llm.mutator.rules import FILLED
from hardcase.llm.mutator.terms import Stock, Term
from hardcase.llm.mutator.trees import GUARD, inlined, names, number, parameters, read_call
from hardcase.syntax import children, walk
from hardcase.tasks.interface import find_entry

ATTEMPT = "scored_attempt"
"""In a program with restarts, the function that holds the work. Its last arguments: spread and generator."""
POLICY = "step_scores"
"""In a program that looks ahead, the rule that is played out."""

_MAX_SOURCE, _MAX_DEPTH = 50_000, 50
_MAX_REUSED = 45
"""In characters: the longest part of a program that an edit writes out a second time."""


@dataclass(frozen=True)
class Site:
    """An expression that can give way to any other of its shape."""

    node: ast.expr
    kind: Kind
    role: Role
    scope: Scope
    weight: float
    whole: bool
    """It is all of a score, and not just a part of one."""

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)

    @property
    def term(self) -> Term:
        return Term(f"({self.text})", self.kind.shape, self.kind.nonnegative)

    @property
    def uniform(self) -> bool:
        """An array of one repeated value, which has a shape but nothing to say."""
        return isinstance(self.node, ast.Call) and read_call(self.node).name.removesuffix("_like") in FILLED

    @property
    def short(self) -> bool:
        return len(self.text) <= _MAX_REUSED


class Parent:
    def __init__(self, module: ast.Module, function: str, signature: ast.FunctionDef | None) -> None:
        kept = [node for node in module.body if not _is_scaffolding(node)]
        self.body = [inlined(node) if isinstance(node, ast.FunctionDef) else node for node in kept]
        self.entry = find_entry(ast.Module(self.body, []), function)
        self.size = size(ast.Module(self.body, []))
        self.signature = _signature(self.entry, signature)
        same_names = signature and parameters(signature) == parameters(self.entry)
        self.docstring = ast.get_docstring(signature, clean=False) if signature and same_names else None

        helpers = {node.name: node for node in self.body if isinstance(node, ast.FunctionDef)}
        del helpers[self.entry.name]
        self.looks_ahead = POLICY in helpers
        attempt = helpers.get(ATTEMPT)
        restarts = attempt and parameters(attempt)[:-2] == parameters(self.entry) != parameters(attempt)
        self.worker = helpers.pop(ATTEMPT) if restarts else self.entry
        arguments = list(self.signature.arguments.values())
        self.inference = Inference(helpers)
        returned = self.inference.enter(
            self.worker, [*arguments, SETTING, GENERATOR] if self.restarts else arguments
        )
        self.kinds = self.inference.kinds

        chooses = returned and returned.indexes  # such as an argsort, whose key is what may change
        result = self.signature.result if self.signature.returns_scores and not chooses else None
        self.returns_weights = bool(result and result.nonnegative)
        ordinal = result and len(result.shape) == 1 and not self.returns_weights
        matters = Matters.ORDER if ordinal else Matters.VALUES
        shapes = [kind.shape for kind in arguments if kind and kind.shape]
        self.ranks_one_vector = bool(ordinal and result and shapes == [result.shape])
        """Its scores are a function of one vector, so most small edits leave the highest where it was."""
        self.roles = Roles(helpers, self.kinds)
        self.roles.enter(self.worker, result and Role(matters))
        self._stocks: dict[int, Stock] = {}
        self.sites: list[Site] = []
        self.constants: list[Site] = []
        self._find_sites(result)

    def _find_sites(self, result: Kind | None) -> None:
        # Where inference gave up, the interface still says what is returned.
        roots: dict[ast.expr, Kind | None] = dict.fromkeys(self.roles.results, result)
        for call, key, _ in self.roles.decisions.values():
            keyed = any(isinstance(keyword.value, ast.Lambda) for keyword in call.keywords)
            roots[key] = Kind() if keyed and not isinstance(key, ast.Tuple | ast.List) else None
        idle = {_idle_number(node) for node in self.roles.found}
        for node, role in self.roles.found.items():
            kind, scope = self.kinds.get(node) or roots.get(node), self.inference.scopes.get(node)
            if not (kind and kind.numeric and role.matters) or scope is None:
                continue
            # The nearer to the choice, the likelier an edit is to change it.
            whole = node in roots or (role.matters == Matters.ORDER and role.hops < 2)
            weight = (15 if self.ranks_one_vector else 4) if whole else 0.55**role.hops
            weight *= 6 if role.perturbs else 1
            if (value := number(node)) is None:
                if not (whole and self._is_alias(node)):
                    self.sites.append(
                        Site(node, kind, role, scope, weight * (1 if kind.shape else 0.15), whole)
                    )
            elif node not in idle and abs(value) > GUARD:
                self.constants.append(Site(node, kind, role, scope, weight, whole))

    def _is_alias(self, node: ast.expr) -> bool:
        """A variable that is better edited where it is defined."""
        value = self.definitions.get(node.id) if isinstance(node, ast.Name) else None
        return (
            value is not None
            and self.roles.found[value].matters == Matters.ORDER
            and bool(self.kinds.get(value))
        )

    @property
    def restarts(self) -> bool:
        return self.worker is not self.entry

    @cached_property
    def names(self) -> frozenset[str]:
        nodes = [node for statement in self.body for node in walk(statement)]
        return frozenset(
            name for node in nodes for field in ("id", "arg", "name") if (name := getattr(node, field, None))
        )

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The names that would mean nothing in another program."""
        return self.names - {"np", *PRIMITIVES, *dir(builtins)}

    @cached_property
    def definitions(self) -> dict[str, ast.expr]:
        """The value of each variable that is assigned once and only ranks choices."""
        nodes = walk(self.worker)
        stores = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        return {
            target.id: node.value
            for node in nodes
            if isinstance(node, ast.Assign) and node.value in self.roles.found
            for target in node.targets
            if isinstance(target, ast.Name) and stores.count(target.id) == 1
            if target.id not in self.signature.arguments
        }

    def stock(self, scope: Scope) -> Stock:
        if id(scope) not in self._stocks:
            parts = [
                site.term
                for site in self.sites
                if site.scope is scope and isinstance(site.node, ast.BinOp | ast.Subscript) and site.short
                if all(scope.get(name) != SETTING for name in names(site.node))
            ]
            self._stocks[id(scope)] = Stock.take(scope, self.axes, self.signature, parts)
        return self._stocks[id(scope)]

    @cached_property
    def axes(self) -> dict[str, str]:
        """Whole-number arguments whose names end in the same word are taken to index the same axis."""
        axes = dict(self.inference.axes)
        whole = [name for name, kind in self.signature.arguments.items() if kind and kind.dtype == "int"]
        by_word = {name.rpartition("_")[2]: axes[name] for name in whole if name in axes}
        return {name: by_word[word] for name in whole if (word := name.rpartition("_")[2]) in by_word} | axes


@lru_cache(maxsize=256)
def analyse(source: str, function: str, signature: str) -> Parent | None:
    """None for a text that is no program, is beyond the limits, or would break out of a reply's fence."""
    module = parse(source)
    if module is None or "```" in source:
        return None
    try:
        return Parent(module, function, definition(signature))
    except ProgramFault, RecursionError:  # Inlining deepens a tree.
        return None


def parse(source: str) -> ast.Module | None:
    if len(source) > _MAX_SOURCE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    level: list[ast.AST] = [module]
    for _ in range(_MAX_DEPTH):
        level = [child for node in level for child in children(node)]
    return None if level else module


@lru_cache(maxsize=16)
def definition(signature: str) -> ast.FunctionDef | None:
    module = parse(signature) or parse(f"{signature} ...")
    return next((node for node in module.body if isinstance(node, ast.FunctionDef)), None) if module else None


def size(root: ast.AST) -> int:
    """The operations in a tree, weighted by about what they cost to run."""
    total = 0
    for node in walk(root):
        if isinstance(node, ast.Call):
            name = read_call(node).name
            total += 6 if name in (RANK, "sort") else 4 if name in PRIMITIVES or name == "std" else 2
        elif isinstance(node, ast.BinOp | ast.Compare | ast.Subscript):
            total += 1
        elif isinstance(node, ast.UnaryOp):
            total += number(node) is None
    return total


def _idle_number(node: ast.expr) -> ast.expr | None:
    """A part of `node` that is no constant in its own right: the digits of -2, or the 1 of a reciprocal."""
    match node:
        case ast.UnaryOp(ast.USub(), part) | ast.BinOp(ast.Constant(1) as part, ast.Div()):
            return part
    return None


def _is_scaffolding(node: ast.stmt) -> bool:
    """A module's docstring would not describe its offspring, and primitives are added as needed."""
    if isinstance(node, ast.FunctionDef):
        return node.name in PRIMITIVES
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _signature(entry: ast.FunctionDef, interface: ast.FunctionDef | None) -> Signature:
    """The interface's kinds under the program's own names."""
    own = read_signature(entry)
    if interface is None:
        return own
    given = read_signature(interface)
    by_position = dict(zip(own.arguments, given.arguments.values(), strict=False))
    known = by_position if len(own.arguments) >= len(given.arguments) else given.arguments
    arguments = {name: known.get(name) or kind for name, kind in own.arguments.items()}
    return Signature(arguments, given.result or own.result)
