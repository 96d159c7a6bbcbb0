"""Edits that give a tuner something to work on: features with a constant each, and curves."""

import ast
import re

from hardcase.llm.mutator.edits import Edit, Editor, rewrite
from hardcase.llm.mutator.parent import Site
from hardcase.llm.mutator.terms import Dice, Term

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def extend(editor: Editor) -> Edit | None:
    """Brings one to three features into a score, each with a small weight or exponent of its own."""
    parent, dice = editor.parent, editor.dice
    site = editor.site(lambda site: site.whole and bool(site.kind.shape))
    if site is None:
        return None
    grower, positive = editor.grower(site), editor.stays_positive(site)
    features = {grower.feature() for _ in range(dice.choice((1, 1, 2, 2, 3)))}
    text = f"({site.text})"
    if parent.returns_weights and "**" not in text:
        text += f" ** {dice.between(1.2, 4)}"
    multiplies = positive or (site.kind.nonnegative and dice.chance(0.5))
    for feature in sorted(features):
        text += f" * {_factor(dice, feature, positive)}" if multiplies else f" {summand(dice, feature)}"
    count = "a weighted feature" if len(features) == 1 else f"{len(features)} weighted features"
    return rewrite(site, text, f"Bring {count} into {{}}")


def merge(editor: Editor) -> Edit | None:
    """Brings in the features of another parent that this one lacks, with their weights."""
    site = editor.site(lambda site: site.whole and bool(site.kind.shape))
    if site is None or not editor.donors:
        return None
    donor = editor.dice.choice(editor.donors)
    parts = {each.node: each for each in donor.sites}
    scores = [each.node for each in donor.sites if each.whole and each.kind.shape == site.kind.shape]
    node, links = editor.dice.choice(scores) if scores else None, list[str]()
    text, own = site.text, _form(site.text)
    while isinstance(node, ast.BinOp) and type(node.op) in _SIGNS and len(links) < 3:
        feature = editor.carried(parts[node.right], donor, site) if node.right in parts else None
        if feature and _form(written := ast.unparse(feature)) not in own:
            links.insert(0, f"{_SIGNS[type(node.op)]} ({written})")
        node = node.left
    for link in links:
        text = f"({text}) {link}"
    return rewrite(site, text, "Bring another parent's features into {}") if links else None


def _form(text: str) -> str:
    """Tuning changes a feature's constants, and not what it is."""
    return re.sub(r"[-()]|\b\d+\.\d+", "", text)


def summand(dice: Dice, feature: Term) -> str:
    """With its sign. As it is, a feature keeps the units that it may share with the score."""
    if dice.chance(0.7):
        return f"{dice.sign()} {dice.between(0.08, 0.6)} * {feature.text}"
    return f"{dice.sign()} {dice.between(0.02, 0.3)} * {feature.unit}"


def _factor(dice: Dice, feature: Term, weighs: bool) -> str:
    """Weights for a random draw need stronger factors than a score of which only the best counts."""
    size = dice.choice((-1, 1)) * (dice.between(0.3, 2) if weighs else dice.between(0.1, 0.5))
    if feature.nonnegative and dice.chance(0.6):
        return f"{feature.divisor} ** {size}"
    if feature.shape and dice.chance(0.5):
        return f"({feature.unit} + {dice.between(0.01, 0.3)}) ** {size}"
    return f"np.exp({2 * size} * {feature.unit})"


def curve(editor: Editor) -> Edit | None:
    """Passes an expression through a broken line, whose levels can give it any shape."""
    parent, dice = editor.parent, editor.dice
    site = editor.site(lambda site: _can_curve(site, parent.ranks_one_vector))
    if site is None or parent.returns_weights:
        return None
    if site.kind.dtype == "int":
        # Between whole numbers, a step of 1 matters most where they are small.
        ratio = dice.uniform(1.5, 2.2)
        steps = sorted({0, *(round(ratio**power) for power in range(14) if ratio**power < 200)})
        count, along = len(steps), f"{site.term.magnitude}, {steps}"
    else:
        count = dice.randint(4, 8)
        along = f"{site.term.unit}, np.linspace(0, 1, {count})"
    slope, roughness = dice.choice((-1, 1)), dice.between(0.05, 0.6)
    levels = [
        round(slope * (2 * at / (count - 1) - 1) + dice.gauss(0, roughness), 2) or 0.01 for at in range(count)
    ]
    return rewrite(site, f"np.interp({along}, {levels})", "Pass {} through a broken line")


def _can_curve(site: Site, ranks_one_vector: bool) -> bool:
    fresh = len(site.kind.shape) == 1 and "interp" not in site.text
    return fresh and (ranks_one_vector or site.kind.dtype == "int")
