"""The edits to one expression. Each gives None where the parent has nothing for it to work on."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from hardcase.llm.mutator.kinds import SETTING, fits
from hardcase.llm.mutator.parent import Parent, Site
from hardcase.llm.mutator.primitives import RANK, RELATIVE
from hardcase.llm.mutator.roles import Matters
from hardcase.llm.mutator.terms import Dice, Grower, Term
from hardcase.llm.mutator.trees import (
    Replacements,
    changed,
    is_guard,
    names,
    number,
    parameters,
    read_call,
    replace,
)
from hardcase.syntax import children, parse_expression, walk

_OTHER_OPERATORS: dict[type, tuple[ast.operator, ...]] = {
    ast.Add: (ast.Sub(), ast.Sub(), ast.Mult()),
    ast.Sub: (ast.Add(), ast.Add(), ast.Mult()),
    ast.Mult: (ast.Add(),),
    ast.Div: (ast.Sub(), ast.Mult()),
}
_ALIKE = (("sum", "mean", "min", "max", "std"), ("minimum", "maximum"))
_MAX_EXPONENT = 12
_MAX_INLINED = 6


class Edit(NamedTuple):
    idea: str
    replacements: Replacements


class Editor:
    def __init__(self, parent: Parent, dice: Dice, bold: bool, donors: list[Parent]) -> None:
        """Bold edits grow larger terms and give them more weight."""
        self.parent, self.dice, self.donors = parent, dice, donors
        self.depth, self.weights = (2, (0.3, 3.0)) if bold else (1, (0.1, 1.5))

    def add(self) -> Edit | None:
        site = self.site()
        return self._sum(site, self._term(site)) if site else None

    def multiply(self) -> Edit | None:
        site = self.site(uniform=True)
        return self._product(site, self._term(site)) if site else None

    def regrow(self) -> Edit | None:
        site = self.site(lambda site: not self._holds_spread(site.node, site), uniform=True)
        if site is None:
            return None
        term = self._term(site)
        if term.shape != site.kind.shape or site.uniform:
            return self._product(site, term)
        negated = "-" if not site.kind.nonnegative and self.dice.chance(0.5) else ""
        return rewrite(
            site,
            term.magnitude if self.stays_positive(site) else negated + term.text,
            "Replace {} with a new expression",
        )

    def gate(self) -> Edit | None:
        if (site := self.site()) is None:
            return None
        condition, dice = self.grower(site).condition(), self.dice
        if site.kind.shape and dice.chance(0.3 if site.kind.nonnegative else 0.7):
            text = f"{site.term.unit} {self._sign(site)} {dice.between(0.2, 2)} * {condition}"
            return rewrite(site, text, "Rescale {} and shift it where a condition holds")
        factor = dice.between(0.01, 0.7) if dice.chance(0.6) else dice.between(1.5, 20)
        return rewrite(
            site, f"({site.text}) * np.where({condition}, {factor}, 1)", "Scale {} where a condition holds"
        )

    def negate(self) -> Edit | None:
        site = self.site(lambda site: not self.stays_positive(site))
        if site and isinstance(site.node, ast.UnaryOp):
            return rewrite(site, ast.unparse(site.node.operand), "Reverse the sign of {}")
        return rewrite(site, f"-({site.text})", "Reverse the sign of {}") if site else None

    def bend(self) -> Edit | None:
        """Passes an expression through a function that changes the order of its entries."""
        if (site := self.site(lambda site: bool(site.kind.shape))) is None:
            return None
        dice, term, shape = self.dice, site.term, site.kind.shape
        sign = "" if term.nonnegative else "-"
        options = {
            (
                f"{sign}np.abs({term.unit} - {round(dice.uniform(0.1, 0.95), 2)})",
                "Fold {} about a level",
            ): 2.0,
            (f"np.exp(-{dice.between(1, 30)} * {term.unit})", "Let {} decay exponentially"): 1.0,
        }
        if len(shape) == 1:
            options[f"np.diff({term.text}, prepend=0)", "Take the steps between neighbours of {}"] = 1
        elif len(shape) == 2 and shape[1] != "1":
            options[f"{RELATIVE}({term.text})", "Measure {} against its row"] = 2
            options[f"{RANK}({term.text})", "Replace {} by its rank in its row"] = 2
        if len(shape) == 2 and shape[0] == shape[1] and site.short:
            options[f"{term.text} {dice.choice('+*')} {term.text}.T", "Make {} symmetric"] = 2
        return rewrite(site, *dice.weighted(options))

    def weigh(self) -> Edit | None:
        """Brings in a constant, which later edits can tune."""
        site = self.site(self._lacks_constant)
        if site is None or self.parent.ranks_one_vector:
            return None
        dice = self.dice
        factor = dice.between(1.2, 4) if dice.chance(0.6) else dice.between(0.3, 0.85)
        if site.kind.nonnegative and (dice.chance(0.6) or site.node in self.parent.roles.results):
            return rewrite(site, f"({site.text}) ** {factor}", f"Raise {{}} to the power {factor}")
        if site.node in self.parent.roles.results:
            return None
        return rewrite(site, f"{factor} * ({site.text})", f"Weight {{}} by {factor}")

    def tune(self) -> Edit | None:
        constants = self.parent.constants
        if not constants:
            return None
        dice, coarse = self.dice, self.parent.ranks_one_vector
        count = dice.choice((1, 2, 2, 3)) * (3 if coarse else 1)
        drawn = dice.choices(constants, [site.weight for site in constants], k=count)
        operations = [node for node in self.parent.roles.found if isinstance(node, ast.BinOp)]
        factors = {node.left for node in operations if isinstance(node.op, ast.Mult)}
        bases = {node.right: node.left for node in operations if isinstance(node.op, ast.Pow)}
        replacements: dict[ast.AST, ast.AST] = {}
        steps = []
        for site in {site.node: site for site in drawn}.values():
            old = number(site.node) or 0
            if abs(old) > 1e100:
                continue
            factor = dice.between(1.15, 6 if coarse else 3) ** dice.choice((-1, 1))
            if coarse and site.node in factors and not site.role.positive and dice.chance(0.5):
                factor = -factor
            new = float(f"{old * factor:.3g}")
            if site.node in bases:
                kind = self.parent.kinds.get(bases[site.node])
                new = max(-_MAX_EXPONENT, min(new, _MAX_EXPONENT))
                new = new if kind and kind.nonnegative else round(new) or 1
            if new != old:
                replacements[site.node] = parse_expression(repr(new))
                steps.append(f"{old} to {new}")
        return Edit(f"Change {', '.join(steps)}.", replacements) if steps else None

    def swap(self) -> Edit | None:
        """Changes an operator or a reduction. It needs no kinds, so it works on any program."""
        options: list[tuple[tuple[ast.expr, ast.expr], float]] = []
        for node, role in self.parent.roles.found.items():
            weight = 0.55**role.hops * bool(role.matters)
            match node:
                case ast.BinOp(left, operator, right) if type(operator) in _OTHER_OPERATORS and weight:
                    spread = SETTING in (self.parent.kinds.get(left), self.parent.kinds.get(right))
                    if not spread and number(left) is None and number(right) is None:
                        other = self.dice.choice(_OTHER_OPERATORS[type(operator)])
                        risky = type(other) is ast.Sub and (role.positive or self.parent.returns_weights)
                        options.append(((node, changed(node, op=other)), weight * (0.1 if risky else 1)))
                case ast.Call(ast.Attribute(attr=name) as function) if weight:
                    if others := [
                        each for group in _ALIKE if name in group for each in group if each != name
                    ]:
                        renamed = changed(function, attr=self.dice.choice(others))
                        options.append(((node, changed(node, func=renamed)), weight))
        if not options:
            return None
        old, new = self.dice.weighted(options)
        return Edit(f"Change the outermost operation of {quoted(ast.unparse(old))}.", {old: new})

    def prune(self) -> Edit | None:
        """Puts one of an expression's operands in its place."""
        site = self.site(lambda site: bool(operands(self.parent, site)))
        return cut(site, self.dice.choice(operands(self.parent, site))) if site else None

    def graft(self) -> Edit | None:
        """Brings in an expression from another parent."""
        donor = self.dice.choice(self.donors) if self.donors else None
        if donor is None or not donor.sites:
            return None
        source = self.dice.weighted([(site, site.weight) for site in donor.sites])
        shape = source.kind.shape
        site = self.site(lambda site: fits(shape, site.kind.shape) and bool(shape) == bool(site.kind.shape))
        node = self.carried(source, donor, site) if site else None
        if site is None or node is None or (text := ast.unparse(node)) == site.text:
            return None
        term = Term(f"({text})", shape, source.kind.nonnegative)
        if shape == site.kind.shape and not self._holds_spread(site.node, site) and self.dice.chance(0.35):
            return rewrite(site, text, "Replace {} with a part of another parent")
        join = self._product if term.nonnegative and self.dice.chance(0.4) else self._sum
        return join(site, term, "a part of another parent")

    def _sum(self, site: Site, term: Term, what: str = "a new term") -> Edit:
        sign, weight = self._sign(site), self.dice.between(*self.weights)
        if self.parent.ranks_one_vector and site.kind.shape:
            # Only a term that outweighs the score moves its highest entry.
            text = f"{site.term.unit} {self.dice.choice('--+')} {self.dice.between(1, 5)} * {term.unit}"
            return rewrite(site, text, f"Rescale {{}} and blend it with {what}")
        if site.kind.shape and self.dice.chance(0.3 if self.parent.returns_weights else 0.6):
            text = f"{site.term.unit} {sign} {weight} * {term.unit}"
            return rewrite(site, text, f"Rescale {{}} and blend it with {what}")
        idea = f"Add {what} to {{}}" if sign == "+" else f"Subtract {what} from {{}}"
        return rewrite(
            site,
            f"({site.text}) {sign} {weight} * {term.magnitude if self.stays_positive(site) else term.text}",
            idea,
        )

    def _product(self, site: Site, term: Term, what: str = "a new term") -> Edit:
        dice = self.dice
        power = "" if dice.chance(0.4) else f" ** {dice.between(0.3, 4)}"
        options = {f"* {term.magnitude}{power}": 2.0, f"/ {term.divisor}{power}": 3.0}
        if term.shape:
            options[f"* np.exp({dice.sign().strip('+')}{dice.between(0.3, 10)} * {term.unit})"] = 2
        factor = dice.weighted(options)
        if not site.uniform:
            return rewrite(site, f"({site.text}) {factor}", f"Scale {{}} by {what}")
        ones = site.text.replace("zeros", "ones", 1) if term.shape != site.kind.shape else "1"
        return rewrite(site, f"{ones} {factor}".removeprefix("1 * "), f"Replace {{}} with {what}")

    def _sign(self, site: Site) -> str:
        return "+" if self.stays_positive(site) else self.dice.sign()

    def stays_positive(self, site: Site) -> bool:
        if self.parent.returns_weights:
            return site.kind.nonnegative or site.node in self.parent.roles.results
        return site.kind.nonnegative and site.role.positive

    def site(self, suits: Callable[[Site], bool] = lambda site: True, uniform: bool = False) -> Site | None:
        options = [
            (site, site.weight) for site in self.parent.sites if suits(site) and (uniform or not site.uniform)
        ]
        return self.dice.weighted(options) if options else None

    def _term(self, site: Site) -> Term:
        grower = self.grower(site)
        return grower.turning() if self.parent.ranks_one_vector else grower.term(self.depth)

    def grower(self, site: Site) -> Grower:
        return Grower(self.dice, self.parent.stock(site.scope), site.kind.shape)

    @staticmethod
    def _lacks_constant(site: Site) -> bool:
        node = site.node
        scaled = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Pow)
        has_one = scaled and any(number(operand) is not None for operand in children(node))
        return site.role.matters == Matters.VALUES and not has_one

    def _holds_spread(self, node: ast.expr, site: Site) -> bool:
        return self.parent.restarts and any(site.scope.get(name) == SETTING for name in names(node))

    def carried(self, source: Site, donor: Parent, site: Site) -> ast.expr | None:
        """The donor's expression in the names around `site`, or None if it needs one that is not there."""
        node = source.node
        for _ in range(_MAX_INLINED):
            variables = [
                each for each in walk(node) if isinstance(each, ast.Name) and each.id in donor.definitions
            ]
            if not variables:
                break
            node = replace(
                node,
                {each: parse_expression(ast.unparse(donor.definitions[each.id])) for each in variables[:4]},
            )
        renaming = dict(zip(parameters(donor.worker), parameters(self.parent.worker), strict=False))
        replacements: dict[ast.AST, ast.AST] = {}
        for each in walk(node):
            if isinstance(each, ast.Name) and each.id in source.scope:
                name = renaming.get(each.id, each.id)
                theirs, ours = source.scope[each.id], site.scope.get(name)
                if not (theirs and ours) or (theirs.shape, theirs.form) != (ours.shape, ours.form):
                    return None
                replacements[each] = ast.Name(name)
            elif isinstance(each, ast.Name) and each.id in donor.own_names:
                return None
        return replace(node, replacements)


def operands(parent: Parent, site: Site) -> list[ast.expr]:
    """The parts that can stand in for the whole."""
    match site.node:
        case ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.Call() as call:
            parts = read_call(call).arguments
        case _:
            return []
    if any(map(is_guard, parts)):
        return []  # It keeps a divisor from zero, which other instances may need.
    kinds = [parent.kinds.get(part) for part in parts]
    return [
        part
        for part, kind in zip(parts, kinds, strict=True)
        if kind and kind.numeric and kind.shape == site.kind.shape and SETTING not in kinds
        if number(part) is None
    ]


def cut(site: Site, operand: ast.expr) -> Edit:
    if isinstance(site.node, ast.BinOp) and isinstance(site.node.op, ast.Sub) and operand is site.node.right:
        operand = ast.UnaryOp(ast.USub(), operand)
    return Edit(f"Cut {quoted(site.text)} down to one of its parts.", {site.node: operand})


def quoted(text: str) -> str:
    """Braces would end the idea that holds the quote."""
    return f"`{text}`" if len(text) <= 50 and not set(text) & set("{}`") else "a score"


def rewrite(site: Site, text: str, idea: str) -> Edit:
    return Edit(f"{idea.format(quoted(site.text))}.", {site.node: parse_expression(text)})
