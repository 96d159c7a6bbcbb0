"""Looking ahead, by rollout (Bertsekas, Tsitsiklis and Wu, 1997), for a function that picks one option.

The edit guesses how the function is used: that it is called until the options run out, that its choice
then takes the place of one argument, and that an entry of a table, which it reads at that argument and
the options, is what a step costs. The mutator cannot know, so selection finds out.
"""

import ast
from typing import NamedTuple

from hardcase.llm.mutator.edits import Edit, Editor, quoted
from hardcase.llm.mutator.features import summand
from hardcase.llm.mutator.parent import POLICY, Parent, Site
from hardcase.llm.mutator.trees import changed, names, parameters, statements, unused_name
from hardcase.syntax import walk

_TRIES = 8


class _Step(NamedTuple):
    """`table[position, options]`."""

    site: Site
    table: str
    position: str
    options: str


def look_ahead(editor: Editor) -> Edit | None:
    """The rule that is played out runs once for each pair of steps, so it gets one cheap feature only."""
    parent, dice = editor.parent, editor.dice
    options = _options(parent)
    steps = [step for site in parent.sites if (step := _step(parent, site)) and step.options == options]
    if not steps or parent.looks_ahead:
        return None
    site, table, position, options = dice.choice(steps)
    arguments = parameters(parent.entry)
    drawn = (editor.grower(site).leaf() for _ in range(_TRIES))
    cheap = [each for each in drawn if each.shape and "(" not in each.text and each.text != site.text]
    usable = [each for each in cheap if set(names(ast.parse(each.text))) <= {options, *arguments}]
    rule = f"{site.text} {summand(dice, usable[0])}" if usable else site.text
    needs = [name for name in dict.fromkeys([*arguments, options]) if name in names(ast.parse(rule))]

    others = [
        name for name in arguments if name != position and parent.axes.get(name) and _single(parent, name)
    ]
    end = dice.choice(others) if others and dice.chance(0.8) else None
    carried = ", ".join(dict.fromkeys([*needs, *filter(None, [end])]))
    taken = set(parent.names)
    choice, cost, played_out = (unused_name(stem, taken) for stem in ("choice", "cost", "play_out"))
    scored = f"{POLICY}({', '.join(needs)})"
    body = f"""
shortlist = {options}[{scored}.argsort(kind='stable')[:2]]
costs = [{played_out}({choice}, {carried}) for {choice} in shortlist]
return shortlist[np.argmin(costs)]"""
    helpers = f'''
def {POLICY}({", ".join(needs)}):
    """The lowest is the most promising."""
    return {rule}

def {played_out}({choice}, {carried}):
    """What it costs to make this choice, and from there on the most promising one."""
    {cost} = {table}[{position}, {choice}]
    while len({options}) > 1:
        {position} = {choice}
        {options} = {options}[{options} != {choice}]
        {choice} = {options}[{scored}.argmin()]
        {cost} += {table}[{position}, {choice}]
    return {cost}{f" + {table}[{choice}, {end}]" if end else ""}'''
    entry = changed(parent.entry, body=[*_prelude(parent.entry, options), *statements(body)])
    idea = f"Play the two best options by {quoted(rule)} out to the end, and take the cheaper."
    return Edit(idea, {parent.entry: [entry, *statements(helpers)]})


def _options(parent: Parent) -> str | None:
    """The array from which the function returns the entry with the lowest score."""
    match parent.entry.body[-1]:
        case ast.Return(ast.Subscript(ast.Name(options), ast.Call() as call)):
            return options if "argmin" in ast.unparse(call.func) else None
    return None


def _step(parent: Parent, site: Site) -> _Step | None:
    match site.node:
        case ast.Subscript(ast.Name(table), ast.Tuple([ast.Name(position), ast.Name(options)])):
            if table in parent.signature.arguments and _single(parent, position):
                return _Step(site, table, position, options)
    return None


def _single(parent: Parent, name: str) -> bool:
    kind = parent.signature.arguments.get(name)
    return bool(kind and kind.dtype == "int" and not kind.shape)


def _prelude(entry: ast.FunctionDef, options: str) -> list[ast.stmt]:
    """The statements up to the last that sets the options."""
    sets = [
        at
        for at, statement in enumerate(entry.body)
        for node in walk(statement)
        if isinstance(node, ast.Name) and node.id == options and isinstance(node.ctx, ast.Store)
    ]
    return entry.body[: max(sets, default=-1) + 1]
