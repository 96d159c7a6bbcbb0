"""Grows random expressions that broadcast to a given shape, from the names in scope."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardcase.llm.mutator.inference import Scope
from hardcase.llm.mutator.kinds import GENERATOR, Shape, Signature, broadcast, fits
from hardcase.llm.mutator.primitives import PAIRS, RANK, RELATIVE, UNIT

_REDUCTIONS = {"mean": 3, "std": 1, "min": 1, "max": 2, "sum": 1}
_TRIES = 8


class Term(NamedTuple):
    text: str
    """Safe as any operand: a name, a call, a subscript, or in brackets."""
    shape: Shape
    nonnegative: bool

    @property
    def magnitude(self) -> str:
        return self.text if self.nonnegative else f"np.abs({self.text})"

    @property
    def divisor(self) -> str:
        return f"({self.magnitude} + 1e-09)"

    @property
    def unit(self) -> str:
        """On a scale from 0 to 1, unless it is one number."""
        scaled = self.text.lstrip("(").startswith(UNIT) and self.text.count(" ") == 0
        return f"{UNIT}({self.text})" if self.shape and not scaled else self.text


class Index(NamedTuple):
    text: str
    axis: str
    length: str | None
    """The name of its own axis, or None for a single position."""
    given: bool


class Stock(NamedTuple):
    """What terms are made of."""

    values: list[tuple[Term, float]]
    indices: list[Index]
    generator: str | None

    @classmethod
    def take(cls, scope: Scope, axes: Mapping[str, str], signature: Signature, parts: list[Term]) -> Stock:
        values, indices = [(part, 1.0) for part in parts if len(part.shape) <= 2], []
        for name, kind in scope.items():
            if kind is None:
                continue
            given = name in signature.arguments
            if kind.dtype == "int" and (axis := kind.indexes or axes.get(name)):
                if len(kind.shape) <= 1:
                    text = f"sorted({name})" if kind.form == "set" else name
                    indices.append(Index(text, axis, next(iter(kind.shape), None), given))
            elif kind.numeric and len(kind.shape) <= 2 and not kind.counts:
                values.append((Term(name, kind.shape, kind.nonnegative), 3.0 if given else 1.0))
        # A set is dear to sort, so an array of the same members is used in its place.
        arrays = {each[1:3] for each in indices if each.text.isidentifier()}
        indices = [each for each in indices if each.text.isidentifier() or each[1:3] not in arrays]
        generator = next((name for name, kind in scope.items() if kind == GENERATOR), None)
        return cls(values, indices, generator)


class Dice(random.Random):
    def weighted[T](self, options: Mapping[T, float] | Sequence[tuple[T, float]]) -> T:
        items, weights = zip(*(options.items() if isinstance(options, Mapping) else options), strict=True)
        chosen: T = self.choices(items, weights)[0]
        return chosen

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: float, high: float) -> float:
        """Log-uniform, to two figures."""
        return float(f"{math.exp(self.uniform(math.log(low), math.log(high))):.2g}")

    def sign(self) -> str:
        return self.choice("+-")


class _Step(NamedTuple):
    """What becomes of one axis of a value: it is indexed, and then kept, reduced or gone."""

    subscript: str = ":"
    position: int | None = None
    """The axis of the wanted shape that it becomes."""
    reduced: bool = False


class Grower:
    def __init__(self, dice: Dice, stock: Stock, shape: Shape) -> None:
        self.dice, self.stock, self.shape = dice, stock, shape[-2:]

    def term(self, depth: int) -> Term:
        """It varies along the wanted shape wherever something in scope does."""
        dice = self.dice
        if depth <= 0 or dice.chance(0.3):
            return self.leaf()
        first = self.term(depth - 1)
        if dice.chance(0.35):
            return self._unary(first)
        second = self.number() if dice.chance(0.3) else self.leaf()
        if second.text == first.text:
            return self._unary(first)
        a, b = (first, second) if dice.chance(0.6) else (second, first)
        both = a.nonnegative and b.nonnegative
        text, nonnegative = dice.weighted(
            {
                (f"({a.text} * {b.text})", both): 2,
                (f"({a.text} / {b.divisor})", a.nonnegative): 3,
                (f"({a.text} + {b.text})", both): 1,
                (f"({a.text} - {b.text})", False): 2,
                (f"np.abs({a.text} - {dice.between(0.3, 3)} * {b.text})", True): 1.5,
                (f"np.{dice.choice(('minimum', 'maximum'))}({a.text}, {b.text})", both): 1,
                (f"({a.text} % {b.divisor})", True): 0.4,
            }
        )
        return Term(text, broadcast(a.shape, b.shape), nonnegative)

    def feature(self) -> Term:
        """A plain term, such as someone would list in a regression. If it can, it tells the options apart."""
        for _ in range(_TRIES):
            if (term := self._feature()).shape[-1:] == self.shape[-1:]:
                break
        return term

    def _feature(self) -> Term:
        square = len(self.shape) == 2 and self.shape[0] == self.shape[1]
        if square and self.dice.chance(0.45):
            return self._of_both_ends()
        if self.dice.chance(0.08):
            return Term(f"(1.0 * {self.condition()})", self.shape, True)
        return self.leaf() if self.dice.chance(0.7) else self.term(1)

    def _of_both_ends(self) -> Term:
        """For a table of pairs: the sum of some quantity at both ends, alone or against another value."""
        dice = self.dice
        given = [value for value, _ in self.stock.values if value.text.isidentifier()]
        others = [value for value in given if value.shape in ((), self.shape)]
        other = dice.choice(others) if others and dice.chance(0.75) else None
        # A table is mostly set against its own margins, as in double centring.
        own = other and other.shape and dice.chance(0.8)
        stock = self.stock._replace(values=[(other, 1.0)]) if other and own else self.stock
        margin = Grower(dice, stock, self.shape[:1]).leaf()
        if not margin.shape:
            return self.leaf()
        ends = Term(f"{PAIRS}({margin.text})", self.shape, margin.nonnegative)
        if other is None:
            return ends
        if other.shape and dice.chance(0.3):
            return Term(f"({other.magnitude} / {ends.divisor})", self.shape, True)
        return Term(f"np.abs({ends.text} - {other.text})", self.shape, True)

    def turning(self) -> Term:
        """A term that rises and falls. Where scores depend on one vector, no other kind reorders them."""
        dice, term = self.dice, self.term(self.dice.chance(0.5))
        scalar = self.number()
        options = {
            f"np.abs({term.magnitude} - {dice.between(0.5, 3)} * {scalar.magnitude})": 2.0,
            f"np.abs({term.magnitude} - {dice.between(3, 50)})": 1.0,
            f"({term.text} % ({dice.between(0.2, 1.5)} * {scalar.divisor}))": 1.5,
            f"(1.0 * {self._band(term)})": 3.0,
        }
        if term.shape:
            options[f"np.abs({term.unit} - {round(dice.uniform(0.1, 0.7), 2)})"] = 2
        return Term(dice.weighted(options), term.shape, True)

    def leaf(self) -> Term:
        term = self._fitted(self.shape)
        if self.stock.generator and self.dice.chance(0.25):
            lengths = f"np.shape({term.text})" if term.shape else ""
            if term.text.isidentifier() or not term.shape:
                return Term(f"{self.stock.generator}.standard_normal({lengths})", term.shape, False)
            return Term(f"({self.stock.generator}.random() * {term.text})", term.shape, term.nonnegative)
        return term

    def number(self) -> Term:
        return self._fitted(())

    def condition(self) -> str:
        dice, term = self.dice, self.term(1)
        relation = dice.choice("<>")
        options = {f"{term.text} {relation} {dice.between(0.3, 3)} * {self.number().text}": 2.0}
        options[f"{term.magnitude} {relation} {dice.between(0.05, 50)}"] = 1
        options[self._band(term)] = 1
        if term.shape:
            options[f"{term.unit} {relation} {dice.between(0.03, 0.9)}"] = 2
            options[f"{RANK}({term.text}) > {dice.between(2, 25)}"] = 1.5 if len(term.shape) == 2 else 0.3
            options[f"{term.text} == {term.text}.{dice.choice(('min', 'max'))}()"] = len(term.text) < 25
        return f"({dice.weighted(options)})"

    def _band(self, term: Term) -> str:
        dice = self.dice
        text, level = (
            (term.unit, dice.between(0.1, 0.6)) if dice.chance(0.3) else (term.magnitude, dice.between(3, 40))
        )
        return f"(np.abs({text} - {level}) < {level * dice.uniform(0.4, 0.95):.2g})"

    def _unary(self, term: Term) -> Term:
        dice = self.dice
        options = {
            f"({term.magnitude} ** {dice.choice((0.5, 2.0, 2.0, 3.0))})": 2.0,
            f"(1 / {term.divisor})": 1.0,
            f"np.log1p({term.magnitude})": 0.5,
        }
        if term.shape and term.shape[-1] != "1":
            options[f"{RANK}({term.text})"] = options[f"{RELATIVE}({term.text})"] = len(term.shape) - 0.5
            options[f"np.exp(-{dice.between(1, 20)} * {term.unit})"] = 1
            options[f"np.abs({term.unit} - {round(dice.uniform(0.1, 0.9), 2)})"] = 1
            options[f"(1 - {term.unit})"] = 1
        return Term(dice.weighted(options), term.shape, True)

    def _fitted(self, shape: Shape) -> Term:
        """A value in scope, indexed and reduced until it fits."""
        fallback = Term(str(self.dice.between(0.5, 10)), (), True)
        for _ in range(_TRIES if self.stock.values else 0):
            value = self.dice.weighted(self.stock.values)
            if value.shape and fits(value.shape, shape) and "1" in value.shape:
                return value
            steps = [self._step(axis, shape) for axis in value.shape]
            term = self._follow(value, steps, shape)
            if term is None:
                continue
            if len(value.shape) == 1 and term.shape and self.dice.chance(0.5):
                term = self._paired(term, value, steps[0], shape)
            if term.shape or not shape:
                return term
            fallback = term
        return fallback

    def _paired(self, term: Term, value: Term, step: _Step, shape: Shape) -> Term:
        """Combines a vector's entries at both ends of each pair, where the shape is one of pairs."""
        others = [each for each, _ in self._keeping(value.shape[0], shape) if each != step]
        other = self._follow(value, [self.dice.choice(others)], shape) if others else None
        if other is None:
            return term
        form = self.dice.choice(("({} + {})", "({} + {})", "({} * {})", "np.abs({} - {})"))
        return Term(form.format(term.text, other.text), broadcast(term.shape, other.shape), term.nonnegative)

    def _keeping(self, axis: str, shape: Shape) -> list[tuple[_Step, float]]:
        whole = [(_Step(":", at), 6.0) for at, wanted in enumerate(shape) if wanted == axis]
        return whole + [
            (_Step(index.text, at), 6.0)
            for index in self.stock.indices
            for at, wanted in enumerate(shape)
            if index.axis == axis and index.length == wanted != axis
        ]

    def _step(self, axis: str, shape: Shape) -> _Step:
        if axis == "1":
            return _Step("0")
        options = [*self._keeping(axis, shape), (_Step(reduced=True), 2.0)]
        if axis.isdecimal() and int(axis):
            options.append((_Step(str(self.dice.randrange(int(axis)))), 2))
        else:
            options += [(_Step("0"), 1), (_Step("-1"), 0.1)]
        for index in self.stock.indices:
            if index.axis == axis and index.length is None:
                options.append((_Step(index.text), 4))
            elif (
                index.axis == axis
                and "*" not in (index.length or "")
                and (index.given or index.length in shape)
            ):
                options.append((_Step(index.text, reduced=True), 3))
        return self.dice.weighted(options)

    def _follow(self, value: Term, steps: list[_Step], shape: Shape) -> Term | None:
        """None where the steps do not go together."""
        text = value.text
        kept = [step for step in steps if step.position is not None]
        reduced = [step for step in steps if step.reduced]
        positions = sorted({step.position for step in kept if step.position is not None})
        gathers = [step.subscript for step in kept if step.subscript != ":"]
        if len(steps) == 2 and steps[0] == steps[1] and steps[0].subscript != ":":
            return None  # A diagonal says little.
        if len(reduced) == 2 and (not self.shape or any(step.subscript != ":" for step in reduced)):
            return None  # A pass over a whole matrix is too dear for each single number.
        if len(positions) < len(kept) and len(gathers) < 2:
            return None
        if reduced:
            text = _indexed(text, [":" if step in kept else step.subscript for step in steps])
            axis = int(steps[1].reduced) if kept else None
            if axis == 1 and not value.shape[1].isdecimal() and self.dice.chance(0.3):
                text = f"np.sort({text}, axis=1)[:, :{self.dice.randint(2, 8)}].mean(axis=1)"
            else:
                text += f".{self.dice.weighted(_REDUCTIONS)}({'' if axis is None else f'axis={axis}'})"
            text = _indexed(text, gathers)
        elif len(gathers) == len(positions) == 2:
            text = f"{text}[np.ix_({', '.join(gathers)})]"
        else:
            text = _indexed(text, [step.subscript for step in steps])
        if [step.position for step in kept] == [1, 0] and self.dice.chance(
            0.3 if shape[0] == shape[1] else 1
        ):
            text += ".T"
        if positions == [0] and len(shape) == 2:
            return Term(f"{text}[:, None]", (shape[0], "1"), value.nonnegative)
        return Term(text, tuple(shape[at] for at in positions), value.nonnegative)


def _indexed(text: str, indices: list[str]) -> str:
    while indices and indices[-1] == ":":
        indices = indices[:-1]
    return f"{text}[{', '.join(indices)}]" if indices else text
