"""Restarts: run a solver several times with one of its decisions perturbed, and keep the best run.

The first run is unperturbed. The runs are compared by a quantity that the program itself computes. If
that quantity is the objective, the offspring is never worse than its parent. The mutator cannot know
whether it is, so it draws one and lets selection find out.
"""

import ast
from typing import NamedTuple

from hardcase.llm.mutator.edits import Edit, quoted
from hardcase.llm.mutator.kinds import Kind
from hardcase.llm.mutator.parent import ATTEMPT, Parent
from hardcase.llm.mutator.roles import Decision
from hardcase.llm.mutator.terms import Dice, Grower
from hardcase.llm.mutator.trees import (
    changed,
    documented,
    eager,
    names,
    parameters,
    read_call,
    replace,
    statements,
    unused_name,
)
from hardcase.syntax import children, parse_expression, walk

ATTEMPTS = 5
RESTART_SIZE = 25
"""About what restarts add to a program's `size`."""


def restart(parent: Parent, dice: Dice) -> Edit | None:
    """Restarts never nest: a parent that has them gets one more perturbation."""
    worker = parent.worker
    own = _own_statements(worker)
    decisions = [
        decision
        for decision in parent.roles.decisions.values()
        if decision.statement in own
        and decision.call in eager(decision.statement)
        and _plain(parent, decision)
    ]
    if not (decisions and parent.signature.returns_solution):
        return None
    decision = dice.choice(decisions)
    if not parent.restarts:
        return _Restart(parent, dice, decision).edit(decisions, own)
    key = ast.unparse(decision.key)
    if len(key) > 30:
        return None
    perturbed = _perturbed(parent, dice, decision, key, *parameters(worker)[-2:])
    return Edit(f"Also perturb {quoted(key)} in the restarts.", {decision.key: parse_expression(perturbed)})


class _Hoisted(NamedTuple):
    """A decision with names for its unperturbed key and its outcome."""

    key: str
    outcome: str
    lines: list[str]


class _Restart:
    def __init__(self, parent: Parent, dice: Dice, perturbed: Decision) -> None:
        self.parent, self.dice, self.perturbed = parent, dice, perturbed
        self.taken = set(parent.names)
        self.cost, self.spread, self.rng = (
            unused_name(stem, self.taken) for stem in ("cost", "spread", "rng")
        )
        self.replacements: dict[ast.AST, ast.AST | list[ast.stmt]] = {}
        self.before: dict[ast.stmt, list[str]] = {}
        self.hoisted: dict[Decision, _Hoisted] = {}

    def edit(self, decisions: list[Decision], own: list[ast.stmt]) -> Edit | None:
        self._hoist(self.perturbed)
        quantity = None
        if self.dice.chance(0.85):
            for decision in self.dice.sample(decisions, len(decisions)):
                quantity = quantity or self._tally(decision, own)
        quantity = quantity or self._final_value()
        if quantity is None:
            return None
        for statement in own:
            if isinstance(statement, ast.Return) and statement.value:
                pair = ast.Tuple([ast.Name(self.cost), statement.value])
                self.replacements[statement] = changed(statement, value=pair)
        for statement, lines in self.before.items():
            new = self.replacements.get(statement, statement)
            kept = [new] if isinstance(new, ast.stmt) else []
            self.replacements[statement] = [*statements("\n".join(lines)), *kept]
        key = quoted(ast.unparse(self.perturbed.key))
        idea = (
            f"Run {ATTEMPTS} times, all but once with {key} perturbed, and keep the best run by {quantity}."
        )
        return Edit(idea, {self.parent.entry: self._functions()})

    def _functions(self) -> list[ast.stmt]:
        entry = self.parent.entry
        arguments = parameters(entry)
        written = _written(entry)
        copies = [
            f"np.copy({name})" if name in written and self._is_array(name) else name for name in arguments
        ]
        driver = f"""
{self.rng} = np.random.default_rng({"seed" if "seed" in arguments else 0})
attempts = []
for {self.spread} in np.linspace(0, 1, {ATTEMPTS}):
    attempts.append({ATTEMPT}({", ".join(copies)}, {self.spread}, {self.rng}))
return min(attempts, key=lambda attempt: attempt[0])[1]"""
        (attempt,) = statements(
            f"def {ATTEMPT}({', '.join(arguments)}, {self.spread}, {self.rng}):\n"
            f'    """A cost and a solution. The larger the spread, the more the choices are perturbed."""\n'
            f"    {self.cost} = 0.0"
        )
        assert isinstance(attempt, ast.FunctionDef)
        work = replace(documented(entry, None), self.replacements).body
        return [changed(entry, body=statements(driver)), changed(attempt, body=[*attempt.body, *work])]

    def _is_array(self, name: str) -> bool:
        kind = self.parent.signature.arguments.get(name)
        return bool(kind and kind.shape and kind.form == "array")

    def _hoist(self, decision: Decision) -> _Hoisted:
        if decision in self.hoisted:
            return self.hoisted[decision]
        call, node, statement = decision
        lines = self.before.setdefault(statement, [])
        key = ast.unparse(node)
        if not (isinstance(node, ast.Name) or _sort_key(call)):
            lines.append(f"{(key := unused_name('key', self.taken))} = {ast.unparse(node)}")
        deciding = key
        if decision is self.perturbed:
            deciding = _perturbed(self.parent, self.dice, decision, key, self.spread, self.rng)
        text = ast.unparse(replace(call, {node: parse_expression(deciding)}))
        match statement:
            case ast.Assign([ast.Name(outcome)], value) if value is call:
                self.replacements[statement] = []
            case _:
                outcome = unused_name("order" if "sort" in read_call(call).name else "choice", self.taken)
                self.replacements[call] = ast.Name(outcome)
        lines.append(f"{outcome} = {text}")
        self.hoisted[decision] = _Hoisted(key, outcome, lines)
        return self.hoisted[decision]

    def _tally(self, decision: Decision, own: list[ast.stmt]) -> str | None:
        """Counts the unperturbed key where the program acted on it, in the direction that it prefers."""
        call, node, _ = decision
        name, kind = read_call(call).name, self.parent.kinds.get(node)
        text = quoted(ast.unparse(node))
        if name == "argsort" and (kind is None or len(kind.shape) == 1):
            counted = self._tally_accepted(decision, own)
            return f"the sum of {text} over the steps that were taken" if counted else None
        if name not in ("argmin", "argmax", "min", "max") or "axis" in read_call(call).keywords:
            return None
        key, outcome, lines = self._hoist(decision)
        if function := _sort_key(call):
            item = parameters(function)[0]
            uses = [each for each in walk(node) if isinstance(each, ast.Name) and each.id == item]
            value = f"({ast.unparse(replace(node, dict.fromkeys(uses, ast.Name(outcome))))})"
        else:
            value = f"{key if kind and len(kind.shape) == 1 else f'np.ravel({key})'}[{outcome}]"
        operator, summary = self.dice.choice((("+=", "the sum"), ("=", "the last value")))
        lines.append(f"{self.cost} {operator} {'-' if name.endswith('max') else ''}{value}")
        return f"{summary} of {text} at the choices made"

    def _tally_accepted(self, decision: Decision, own: list[ast.stmt]) -> bool:
        """In a loop over a sorted order, counts the key in a branch that does not just move on."""
        statement = decision.statement
        assigned = names(statement.targets[0]) if isinstance(statement, ast.Assign) else []
        for loop in own:
            if isinstance(loop, ast.For) and (loop is statement or set(assigned) & set(names(loop.iter))):
                branches = [node for node in _own_statements(loop) if isinstance(node, ast.If)]
                taken = [
                    node.body[0]
                    for node in branches
                    if not isinstance(node.body[-1], ast.Continue | ast.Break)
                ]
                if branches:
                    break
        else:
            return False
        key, order, _ = self._hoist(decision)
        step = unused_name("step", self.taken)
        counted = ast.Call(ast.Name("enumerate"), [loop.iter], [])
        self.replacements[loop] = changed(loop, target=ast.Tuple([ast.Name(step), loop.target]), iter=counted)
        place = self.dice.choice(taken or [loop.body[-1]])
        self.before.setdefault(place, []).append(f"{self.cost} += {key}[{order}[{step}]]")
        return True

    def _final_value(self) -> str | None:
        last = self.parent.entry.body[-1]
        if not (isinstance(last, ast.Return) and last.value):
            return None
        options = []
        for name, kind in self.parent.inference.scopes[last.value].items():
            if name in self.parent.signature.arguments or kind is None or kind.counts or kind.indexes:
                continue
            if kind.form in ("list", "set"):
                options.append((f"len({name})", 0.5))
            elif kind.form == "array" and not kind.shape:
                options.append((name, 3 if kind.dtype == "float" else 1))
            elif kind.numeric:
                options += [(f"{name}.{reduction}()", 0.5) for reduction in ("min", "max", "sum")]
        if not options:
            return None
        value = self.dice.choice(("", "", "-")) + self.dice.weighted(options)
        self.before.setdefault(last, []).append(f"{self.cost} = {value}")
        return quoted(value)


def _perturbed(parent: Parent, dice: Dice, decision: Decision, key: str, spread: str, rng: str) -> str:
    kind = parent.kinds.get(decision.key)
    if _sort_key(decision.call):
        return f"({key}) * np.exp({spread} * ({dice.between(0.02, 0.3)} * {rng}.standard_normal()))"
    noise = f"{dice.between(0.03, 0.5)} * {rng}.standard_normal(np.shape({key}))"
    if kind is None or kind.masked:
        return f"({key}) * np.exp({spread} * ({noise}))"
    if dice.chance(0.5):
        term = Grower(dice, parent.stock(parent.inference.scopes[decision.key]), kind.shape).term(1)
        if term.shape:
            noise = f"{dice.sign().strip('+')}{dice.between(0.3, 4)} * {term.unit}"
    return f"({key}) + np.std({key}) * ({spread} * ({noise}))"


def _sort_key(call: ast.Call) -> ast.Lambda | None:
    key = read_call(call).keywords.get("key")
    return key if isinstance(key, ast.Lambda) else None


def _plain(parent: Parent, decision: Decision) -> bool:
    """Whether the decision is made on numbers, and gives its outcome as a value."""
    call = read_call(decision.call)
    if function := _sort_key(decision.call):
        return call.builtin and len(parameters(function)) == 1 and not isinstance(decision.key, ast.Tuple)
    kind = parent.kinds.get(decision.key, Kind())
    return "key" not in call.keywords and (kind is None or (kind.form == "array" and kind.dtype != "bool"))


def _own_statements(root: ast.stmt) -> list[ast.stmt]:
    """The statements under `root`, but for those of inner functions and classes."""
    nodes: list[ast.AST] = [root]
    for node in nodes:
        if node is root or not isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes += [child for child in children(node) if not isinstance(child, ast.expr)]
    return [node for node in nodes[1:] if isinstance(node, ast.stmt)]


def _written(function: ast.FunctionDef) -> list[str]:
    """The names whose contents the function may change, and which each run needs afresh."""
    targets = [
        node.target if isinstance(node, ast.AugAssign) else node
        for node in walk(function)
        if isinstance(node, ast.AugAssign)
        or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
    ]
    return [name for target in targets for name in names(getattr(target, "value", target))]
