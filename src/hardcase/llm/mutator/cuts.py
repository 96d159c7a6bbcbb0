"""Every way to shorten a program by putting an operand in the place of its expression."""

import ast
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from hardcase.llm.mutator.breeding import applied
from hardcase.llm.mutator.edits import cut, operands
from hardcase.llm.mutator.parent import Parent
from hardcase.llm.mutator.trees import is_guard, replace
from hardcase.syntax import children, walk


class Cut(NamedTuple):
    removed: str
    """What goes, with a gap for what stays. It names the cut even after others were made."""
    source: str


def cuts(parent: Parent, tried: Container[str] = ()) -> Iterator[Cut]:
    """The outermost first."""
    guards = _guards(parent)
    with suppress(RecursionError):  # It has a line of hundreds of parts, which cannot be laid out.
        for site in sorted(parent.sites, key=lambda site: (site.role.hops, -len(site.text))):
            if any(isinstance(part, ast.Name) and part.id in guards for part in children(site.node)):
                continue
            for operand in operands(parent, site):
                removed = ast.unparse(replace(site.node, {operand: ast.Name("_")}))
                if removed not in tried:
                    yield Cut(removed, applied(parent, cut(site, operand)))


def _guards(parent: Parent) -> set[str]:
    """Variables such as `eps = 1e-9`, which keep a divisor from zero as the number itself would."""
    found = set()
    for node in walk(ast.Module([each for each in parent.body if isinstance(each, ast.FunctionDef)], [])):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                if is_guard(value):
                    found.add(name)
    return found
