"""A first program from a signature alone. It guesses what the arguments are for, so many do not run."""

import ast
from collections import Counter

from hardcase.llm.mutator.kinds import INTEGER, Kind, Shape, Signature, read_signature
from hardcase.llm.mutator.layout import write_function
from hardcase.llm.mutator.terms import Dice, Grower, Stock
from hardcase.llm.mutator.trees import changed, documented, statements


def from_signature(definition: ast.FunctionDef, dice: Dice) -> tuple[str, str]:
    signature = read_signature(definition)
    result = signature.result or Kind()
    if signature.returns_scores or signature.result is None:
        idea, body = "Score by a random expression of the arguments.", _scores(signature, result.shape, dice)
    elif result.shape:
        idea, body = "Sort by a random expression of the arguments.", _order(signature, result, dice)
    else:
        idea, body = "Choose by a random expression of the arguments.", _choice(signature, dice)
    function = changed(definition, body=statements(body))
    return idea, write_function(documented(function, ast.get_docstring(definition, clean=False)))


def _scores(signature: Signature, shape: Shape, dice: Dice) -> str:
    return f"return {_expression(signature, {}, shape, dice, signed=len(shape) < 2)}"


def _order(signature: Signature, result: Kind, dice: Dice) -> str:
    scores = _expression(signature, {}, (_main_axis(signature.arguments),), dice)
    if len(result.shape) == 1:
        return f"return np.argsort({scores}, kind='stable').tolist()"
    size = dice.randint(1, 3)
    return f"""
order = [at for at in np.argsort({scores}, kind='stable').tolist() if at >= {dice.randint(0, 1)}]
return [order[at:at + {size}] for at in range(0, len(order), {size})]"""


def _choice(signature: Signature, dice: Dice) -> str:
    """A member of a collection of whole numbers that has an axis to itself, or else a position."""
    arguments = {name: kind for name, kind in signature.arguments.items() if kind}
    shared = Counter(axis for kind in arguments.values() for axis in kind.shape)
    axis = _main_axis(signature.arguments)
    for name, kind in arguments.items():
        if (
            kind.dtype == "int"
            and len(kind.shape) == 1
            and shared[kind.shape[0]] == 1
            and kind.shape[0] != axis
        ):
            whole = [other for other, each in arguments.items() if each == INTEGER and dice.chance(0.5)]
            guessed = {other: INTEGER._replace(indexes=axis) for other in whole}
            guessed |= {
                name: Kind(form="setting"),
                "options": INTEGER._replace(shape=kind.shape, indexes=axis),
            }
            return f"""
options = np.array(sorted({name}))
return int(options[np.argmax({_expression(signature, guessed, kind.shape, dice)})])"""
    scores = _expression(signature, {}, (axis,), dice)
    vectors = [name for name, kind in arguments.items() if kind.numeric and kind.shape == (axis,)]
    numbers = [name for name, kind in arguments.items() if kind.numeric and not kind.shape]
    if vectors and numbers and dice.chance(0.8):
        scores = f"np.where({dice.choice(vectors)} <= {dice.choice(numbers)}, {scores}, -np.inf)"
    return f"return int(np.argmax({scores}))"


def _main_axis(arguments: dict[str, Kind | None]) -> str:
    """The one that the arguments name most often."""
    axes = Counter(axis for kind in arguments.values() if kind for axis in kind.shape if not axis.isdecimal())
    return axes.most_common(1)[0][0] if axes else "1"


def _expression(
    signature: Signature, guessed: dict[str, Kind], shape: Shape, dice: Dice, signed: bool = True
) -> str:
    scope = {**signature.arguments, **guessed}
    term = Grower(dice, Stock.take(scope, {}, signature, []), shape).term(2)
    text = dice.choice((term.text, f"-{term.text}") if signed else (term.magnitude, f"1 / {term.divisor}"))
    if term.shape == shape:
        return text
    lengths = {
        axis: f"np.shape({name})[{at}]" if at else f"len({name})"
        for name, kind in scope.items()
        if kind
        for at, axis in reversed(list(enumerate(kind.shape)))
    }
    sides = "".join(f"{lengths.get(axis, axis if axis.isdecimal() else 1)}, " for axis in shape)
    return f"np.ones(({sides})) * ({text})"
