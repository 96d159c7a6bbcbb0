"""Makes one offspring: draws an edit by the request's intent, and keeps it if the result stays small."""

import ast
from collections.abc import Callable

from hardcase.llm.backbone import Intent, Request
from hardcase.llm.mutator.edits import Edit, Editor
from hardcase.llm.mutator.layout import pruned, write
from hardcase.llm.mutator.parent import Parent, analyse, definition, size
from hardcase.llm.mutator.restarts import RESTART_SIZE, restart
from hardcase.llm.mutator.scratch import from_signature
from hardcase.llm.mutator.terms import Dice
from hardcase.llm.mutator.trees import names, replace

Operator = Callable[[Editor], Edit | None]


def _restart(editor: Editor) -> Edit | None:
    return restart(editor.parent, editor.dice)


_E = Editor
_REFINE: dict[Operator, float] = {
    **{_E.add: 4, _E.multiply: 4, _E.gate: 2, _E.regrow: 2, _E.bend: 1, _E.negate: 1},
    **{_E.swap: 1, _E.weigh: 1, _E.tune: 2, _E.prune: 1, _restart: 5},
}
_EXPLORE: dict[Operator, float] = {
    **{_E.add: 3, _E.multiply: 4, _E.gate: 2, _E.regrow: 3, _E.bend: 2, _E.negate: 2},
    **{_E.swap: 1, _E.weigh: 1, _restart: 10},
}
_MIXES: dict[Intent, tuple[dict[Operator, float], ...]] = {
    "new": (_EXPLORE,),
    "explore": (_EXPLORE,),
    "refine": (_REFINE,),
    "tune": ({_E.tune: 4, _E.weigh: 1}, _REFINE),
    "combine": ({_E.graft: 1}, _REFINE),
    "simplify": ({_E.prune: 1}, {_E.regrow: 1, _E.tune: 1, _E.swap: 1}),
}
"""For each intent, the operators' weights, and those to fall back on where none of them applies."""
_LAST_RESORT: dict[Operator, float] = {_E.regrow: 2, _E.tune: 1, _E.prune: 1, _E.swap: 1}
_ONE_VECTOR: dict[Operator, float] = {
    _E.add: 10,
    _E.regrow: 4,
    _E.bend: 2,
    _E.negate: 2,
    _E.gate: 1,
    _E.multiply: 1,
    _E.swap: 1,
}
"""Takes the place of the two general mixes where few edits would change the order of the scores."""

GROWTH = 30
"""How far a program may outgrow the starter, by `size`. One that returns weights gets twice this."""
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
    if header is None:
        header = definition(f"def {request.function}(*arguments):")
    assert header, "a request for a program names its function"
    return from_signature(header, dice)


def _offspring(
    parent: Parent, donors: list[Parent], intent: Intent, limit: int, dice: Dice
) -> tuple[str, str] | None:
    editor = Editor(parent, dice, intent in ("new", "explore"), donors)
    # A model or a user may write a parent that is over the limit. It gets a higher one.
    limit += RESTART_SIZE * parent.restarts + GROWTH * parent.returns_weights
    if intent == "simplify" or parent.size > limit + 2 * GROWTH:
        limit = parent.size
    elif parent.size > limit:
        limit += 2 * GROWTH
    for mix in (*_MIXES[intent], _LAST_RESORT):
        weights = _ONE_VECTOR if parent.ranks_one_vector and mix in (_REFINE, _EXPLORE) else mix
        for _ in range(_TRIES):
            edit = dice.weighted(weights)(editor)
            if edit is None or parent.size + _growth(edit) > limit:
                continue
            body = replace(ast.Module(parent.body, []), edit.replacements).body
            if _drops_a_name(edit):
                edited = [
                    node for node in body if isinstance(node, ast.FunctionDef) and node not in parent.body
                ]
                body = replace(ast.Module(body, []), {node: pruned(node) for node in edited}).body
            return edit.idea, write(parent, body)
    return None


def _drops_a_name(edit: Edit) -> bool:
    pairs = edit.replacements.items()
    return any(set(names(old)) - set(names(new)) for old, new in pairs if isinstance(new, ast.expr))


def _growth(edit: Edit) -> int:
    """Only restarts replace a statement, and they have room of their own."""
    return sum(
        (sum(map(size, new)) - RESTART_SIZE if isinstance(new, list) else size(new)) - size(old)
        for old, new in edit.replacements.items()
    )
