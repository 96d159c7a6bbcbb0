"""What is known of a value without running anything, and what a signature says of its arguments."""

import ast
import re
from typing import Literal, NamedTuple

Shape = tuple[str, ...]
"""Axes by name, such as `("n", "2")`. Axes with one name have one length."""
Dtype = Literal["bool", "int", "float"]


class Kind(NamedTuple):
    shape: Shape = ()
    dtype: Dtype = "float"
    form: Literal["array", "list", "set", "generator", "setting"] = "array"
    """A number is an array without axes. A setting, such as a seed, is a number but no data."""
    nonnegative: bool = False
    masked: bool = False
    """It may hold infinities, which rule choices out and must stay as they are."""
    indexes: str | None = None
    """The axis whose positions it holds."""
    counts: str | None = None
    """The axis whose length it is."""

    @property
    def numeric(self) -> bool:
        """Fit to do arithmetic on."""
        return self.form == "array" and self.dtype != "bool" and not self.masked

    @property
    def element(self) -> Kind:
        return self._replace(shape=self.shape[1:], form="array")


INTEGER = Kind(dtype="int", nonnegative=True)
SETTING = Kind(form="setting", nonnegative=True)
GENERATOR = Kind(form="generator")


def broadcast(*shapes: Shape) -> Shape:
    """Takes it that the program is right, so that two names on one axis stand for one length."""
    rank = max(map(len, shapes))
    axes = zip(*(("1",) * (rank - len(shape)) + shape for shape in shapes), strict=True)
    return tuple(next((name for name in axis if name != "1"), "1") for axis in axes)


def fits(shape: Shape, target: Shape) -> bool:
    """Whether broadcasting against `target` leaves `target` as it is."""
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(axis in ("1", wanted) for axis, wanted in pairs)


class Signature(NamedTuple):
    arguments: dict[str, Kind | None]
    result: Kind | None
    """A list of lists has two axes."""

    @property
    def returns_scores(self) -> bool:
        return self.result is not None and self.result.form == "array" and self.result.dtype == "float"

    @property
    def returns_choice(self) -> bool:
        return self.result is not None and self.result.dtype == "int" and not self.result.shape

    @property
    def returns_solution(self) -> bool:
        return self.result is not None and self.result.form == "list"


def read_signature(function: ast.FunctionDef) -> Signature:
    """From the annotations, and from docstring entries such as `name: shape (n, 2), integers`."""
    arguments = [*function.args.posonlyargs, *function.args.args]
    notes: dict[str, str] = {}
    subjects: list[str] = []
    for line in (ast.get_docstring(function) or "").splitlines():
        if heading := re.match(r"\s*(Returns|\w+(?:, \w+)*(?=:))", line):
            subjects = heading[1].split(", ")
        for subject in subjects:
            notes[subject] = f"{notes.get(subject, '')} {line}"
    kinds = {each.arg: declared(each.annotation, each.arg, notes.get(each.arg, "")) for each in arguments}
    if "seed" in kinds:
        kinds["seed"] = SETTING
    note = notes.get("Returns", "")
    result = declared(function.returns, "result", note)
    positive = re.search(r"\b(positive|non-?negative)\b", note) is not None
    return Signature(kinds, result and result._replace(nonnegative=positive))


def declared(annotation: ast.expr | None, name: str, note: str = "") -> Kind | None:
    """Arguments are taken to be measurements, which are not negative."""
    words = re.findall(r"\w+", ast.unparse(annotation).lower()) if annotation else []
    whole = any(word.startswith("int") for word in words) or re.search(r"\b(integers|indices)\b", note)
    kind = Kind(dtype="int" if whole else "float", nonnegative=True)
    stated = re.search(r"shape \(([^()]*)\)", note)
    shape = tuple(filter(None, stated[1].replace(" ", "").split(","))) if stated else None
    match words:
        case ["int" | "float", *_]:
            return kind
        case ["set" | "frozenset", *_]:
            return kind._replace(shape=shape or (f"len({name})",), form="set")
        case ["list", *_] if words[-1] in ("int", "float"):
            return kind._replace(shape=shape or (f"len({name})",) * words.count("list"), form="list")
    return kind._replace(shape=shape) if shape else None
