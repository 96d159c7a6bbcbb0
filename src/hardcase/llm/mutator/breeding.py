"""Makes one offspring: draws an edit by the request's intent, and keeps it if the result stays small."""

import ast
from collections.abc import Callable
from contextlib import suppress

from hardcase.llm.backbone import Intent, Request
from hardcase.llm.mutator.edits import Edit, Editor
from hardcase.llm.mutator.features import curve, extend, merge
from hardcase.llm.mutator.layout import pruned, write
from hardcase.llm.mutator.lookahead import look_ahead
from hardcase.llm.mutator.parent import Parent, analyse, definition, size
from hardcase.llm.mutator.restarts import RESTART_SIZE, restart
from hardcase.llm.mutator.scratch import from_signature
from hardcase.llm.mutator.terms import Dice
from hardcase.llm.mutator.trees import names, replace

Operator = Callable[[Editor], Edit | None]
Mix = dict[Operator, float]


def _restart(editor: Editor) -> Edit | None:
    return restart(editor.parent, editor.dice)


# Each operator's weight when refining, when exploring, and where scores depend on one vector.
_WEIGHTS: dict[Operator, tuple[int, int, int]] = {
    extend: (24, 16, 6),
    curve: (1, 1, 30),
    Editor.add: (4, 3, 10),
    Editor.multiply: (4, 4, 1),
    Editor.gate: (2, 2, 1),
    Editor.regrow: (2, 3, 4),
    Editor.bend: (1, 2, 2),
    Editor.negate: (1, 2, 2),
    Editor.swap: (1, 1, 1),
    Editor.weigh: (1, 1, 0),
    Editor.tune: (2, 0, 0),
    Editor.prune: (1, 0, 0),
    _restart: (10, 16, 0),
}
_SPECIAL: dict[Intent, Mix] = {
    "tune": {Editor.tune: 4, Editor.weigh: 1},
    "combine": {merge: 3, Editor.graft: 1},
    "simplify": {Editor.prune: 1},
    "deepen": {look_ahead: 1, _restart: 1},
}
_LAST_RESORT: Mix = {Editor.regrow: 2, Editor.tune: 1, Editor.prune: 1, Editor.swap: 1}

GROWTH = 30
"""How far a program may outgrow the starter, by `size`. One that returns weights or picks an option gets
three times this, since it has no other way to improve."""
_TRIES = 6


def breed(request: Request) -> tuple[str, str]:
    """The idea and the source."""
    dice, intent = Dice(request.seed), request.intent or "refine"
    found = [analyse(source, request.function, request.signature) for source in request.parents]
    parents = [parent for parent in found if parent]
    starter = analyse(request.starter, request.function, request.signature) if request.starter else None
    limit = (starter.size if starter else 10) + GROWTH

    if parents and (child := _offspring(parents[0], parents[1:], intent, limit, dice)):
        return child
    if starter and (child := _offspring(starter, [], "new", limit, dice)):
        idea, source = child
        return f"From the starter: {idea[0].lower()}{idea[1:]}", source
    header = definition(request.signature) or next((each.entry for each in (*parents, starter) if each), None)
    header = header or definition(f"def {request.function}(*arguments):")
    assert header, "a request for a program names its function"
    return from_signature(header, dice)


def _offspring(
    parent: Parent, donors: list[Parent], intent: Intent, limit: int, dice: Dice
) -> tuple[str, str] | None:
    bold = intent in ("new", "explore")
    editor = Editor(parent, dice, bold, donors)
    limit += RESTART_SIZE * parent.restarts + 2 * GROWTH * (
        parent.returns_weights or parent.signature.returns_choice
    )
    if intent == "simplify" or parent.looks_ahead or parent.size > limit + 2 * GROWTH:
        limit = parent.size
    elif parent.size > limit:
        limit += 2 * GROWTH  # A model or a user wrote it.
    column = 2 if parent.ranks_one_vector else int(bold)
    general: Mix = {operator: weights[column] for operator, weights in _WEIGHTS.items()}
    with suppress(RecursionError):  # Inlining left a line of hundreds of parts.
        for mix in filter(None, (_SPECIAL.get(intent), general, _LAST_RESORT)):
            for _ in range(_TRIES):
                edit = dice.weighted(mix)(editor)
                if edit is None or parent.size + _growth(edit) > limit:
                    continue
                return edit.idea, applied(parent, edit)
    return None


def applied(parent: Parent, edit: Edit) -> str:
    body = replace(ast.Module(parent.body, []), edit.replacements).body
    if _drops_a_name(edit):
        edited = [node for node in body if isinstance(node, ast.FunctionDef) and node not in parent.body]
        body = replace(ast.Module(body, []), {node: pruned(node) for node in edited}).body
    return write(parent, body)


def _drops_a_name(edit: Edit) -> bool:
    pairs = edit.replacements.items()
    return any(set(names(old)) - set(names(new)) for old, new in pairs if isinstance(new, ast.expr))


def _growth(edit: Edit) -> int:
    """Only restarts and lookahead replace a statement, and they have room of their own."""
    return sum(
        (sum(map(size, new)) - RESTART_SIZE if isinstance(new, list) else size(new)) - size(old)
        for old, new in edit.replacements.items()
    )
