"""Every way to shorten a program by putting an operand in the place of its expression."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from hardcase.llm.mutator.breeding import applied
from hardcase.llm.mutator.edits import cut, operands
from hardcase.llm.mutator.parent import Parent
from hardcase.llm.mutator.trees import changed, replace


class Cut(NamedTuple):
    removed: str
    """What goes, with a gap for what stays. It names the cut even after others were made."""
    source: str


def cuts(parent: Parent) -> Iterator[Cut]:
    """The outermost first."""
    for site in sorted(parent.sites, key=lambda site: (site.role.hops, -len(site.text))):
        for operand in operands(parent, site):
            removed = ast.unparse(replace(changed(site.node), {operand: ast.Name("_")}))
            yield Cut(removed, applied(parent, cut(site, operand)))
