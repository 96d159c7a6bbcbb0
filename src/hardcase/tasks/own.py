"""A task from one file of the user's: `generate`, `heuristic` and `score`, under a docstring."""

import ast
import copy
import inspect
import math
import random
import symtable
from annotationlib import Format
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from hardcase import plugins
from hardcase.arrays import Floats, as_numbers
from hardcase.errors import HardcaseError, ProgramFault, infeasible, invalid
from hardcase.problems.own import Case
from hardcase.problems.problem import Problem
from hardcase.settings import settings
from hardcase.syntax import walk
from hardcase.tasks.task import Task


@settings
class OwnTask(Task[Case]):
    """The file's functions get the fields of an instance that their parameters name."""

    function = "heuristic"

    file: Path
    source: str

    @classmethod
    def complete(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        file = Path(str(values["file"])).resolve()
        source = plugins.read(file)
        module = plugins.load(file, source)
        for name in ("heuristic", "score"):
            plugins.required(module, name)
        if not (families := list(_generators(module))):
            plugins.required(module, "generate")
        if not (module.__doc__ and module.heuristic.__doc__):
            raise HardcaseError(
                f"{file} needs two docstrings for the prompts: the file's states the problem, "
                "and that of `heuristic` its arguments and answer."
            )
        if not (scales := values["scales"] or getattr(module, "SCALES", None)):
            raise HardcaseError(f"{file} must give the sizes to train on, as in `SCALES = (20, 50)`.")
        with plugins.blame(file):
            larger = getattr(module, "TRANSFER_SCALES", [2 * max(scales), 4 * max(scales)])
        from_file = {"name": file.stem, "families": families, "scales": scales, "transfer_scales": larger}
        given = {name: value for name, value in values.items() if value is not None}
        return {**from_file, **given, "file": file, "source": source}

    def __post_init__(self) -> None:
        """Tries each family once, so that a mistake in the file is found before anything is paid for."""
        super().__post_init__()
        for family in self.families:
            case = self.generators[family](np.random.default_rng(0), min(self.scales))
            self._starters_score(case)
            self._reference(case)

    @property
    def problem(self) -> Problem[Case]:  # type: ignore[override]
        return Problem(
            "own", self._objective, self._reference, bool(getattr(self._module, "MAXIMISE", False))
        )

    @property
    def generators(self) -> dict[str, Callable[[np.random.Generator, int], Case]]:  # type: ignore[override]
        return {name: partial(self._generate, each) for name, each in _generators(self._module).items()}

    @property
    def description(self) -> str:  # type: ignore[override]
        return inspect.getdoc(self._module) or ""

    @property
    def controls(self) -> tuple[Path, ...]:  # type: ignore[override]
        return (self.file,)

    @property
    def classical(self) -> dict[str, str]:
        return {"starter": _starter(self.source)}

    @property
    def arities(self) -> tuple[int, ...]:
        return (len(_required_parameters(self._module.heuristic)),)

    def arguments(self, instance: Case, seed: int) -> tuple[object, ...]:
        return tuple(self._fields_for(self._module.heuristic, {"seed": seed, **instance.fields}).values())

    @property
    def _module(self) -> ModuleType:
        return plugins.load(self.file, self.source)

    def _generate(
        self, generator: Callable[..., Mapping[str, Any]], rng: np.random.Generator, size: int
    ) -> Case:
        with plugins.blame(self.file):
            _seed_globals(int(copy.deepcopy(rng).integers(2**31)))
            if not isinstance(fields := generator(rng, size), Mapping):
                raise HardcaseError(
                    f"{self.file}: `{generator.__name__}` must return a dict of named fields."
                )
        return Case(dict(fields))

    def _objective(self, case: Case, answer: Floats) -> float:
        """Whatever the user's `score` cannot digest is the program's failure, never a good score."""
        if not np.isfinite(answer).all():
            raise invalid("the answer holds NaN or infinity")
        whole = np.abs(answer).max(initial=0) < 2**53 and (answer == np.rint(answer)).all()
        fields = self._fields_for(self._module.score, case.fields, skip=1)
        try:
            objective = float(self._module.score(answer.astype(int) if whole else answer, **fields))
        except (ValueError, AssertionError) as error:
            raise infeasible(str(error)) from None
        except Exception as error:  # noqa: BLE001 (the user's code may raise anything)
            raise invalid(f"{type(error).__name__} in score: {error}") from None
        if not math.isfinite(objective):
            raise infeasible(f"the score is {objective}")
        return objective

    def _reference(self, case: Case) -> float:
        if not (reference := getattr(self._module, "reference", None)):
            return self._starters_score(case)
        with plugins.blame(self.file):
            _seed_globals(0)
            value = float(reference(**self._fields_for(reference, case.fields)))
        if not math.isfinite(value):
            raise HardcaseError(f"{self.file}: `reference` gave {value}, and must give a finite number.")
        return value

    def _starters_score(self, case: Case) -> float:
        with plugins.blame(self.file):
            _seed_globals(0)
            try:
                answer = as_numbers(self._module.heuristic(*self.arguments(case, 0)))
                return self._objective(case, answer.astype(float))
            except ProgramFault as fault:
                raise HardcaseError(
                    f"{self.file}: `score` refuses the answer of `heuristic`: {fault.detail}"
                ) from None

    def _fields_for(
        self, function: Callable[..., Any], fields: Mapping[str, Any], skip: int = 0
    ) -> dict[str, Any]:
        """Copies, since an instance serves many executions."""
        names = _required_parameters(function)[skip:]
        if missing := [name for name in names if name not in fields]:
            raise HardcaseError(
                f"{self.file}: `{function.__name__}` takes `{missing[0]}`, which an instance lacks."
            )
        return {name: copy.deepcopy(fields[name]) for name in names}


@cache
def _required_parameters(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values()
    return [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]


def _seed_globals(seed: int) -> None:
    """So that a file which draws from the global generators is repeatable too."""
    random.seed(seed)
    np.random.seed(seed)


def _generators(module: ModuleType) -> dict[str, Callable[..., Mapping[str, Any]]]:
    """`generate` is the family `default`, and `generate_x` the family `x`."""
    return {
        name.removeprefix("generate").lstrip("_") or "default": value
        for name, value in vars(module).items()
        if name.partition("_")[0] == "generate" and callable(value)
    }


@cache
def _starter(source: str) -> str:
    """`heuristic` with the imports, constants and helpers that it needs, and nothing else of the file."""
    lines, wanted, kept = source.split("\n"), {"heuristic"}, {}
    statements = {node: symtable.symtable(ast.unparse(node), "", "exec") for node in ast.parse(source).body}
    while needed := [
        node for node, table in statements.items() if node not in kept and _sets(node, table) & wanted
    ]:
        for node in needed:
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            gap = "\n\n" if isinstance(node, ast.FunctionDef | ast.ClassDef) else ""
            kept[node] = gap + "\n".join(lines[first - 1 : node.end_lineno]) + "\n"
            wanted |= _uses(statements[node])
    return "".join(kept[node] for node in statements if node in kept).lstrip()


def _sets(statement: ast.stmt, table: symtable.SymbolTable) -> set[str]:
    """The names that a top-level statement binds, or whose value it changes in place."""
    names = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    for node in [] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else walk(statement):
        match node:
            case ast.Subscript(changed, ctx=ast.Store()) | ast.Expr(ast.Call(ast.Attribute(changed))):
                while isinstance(changed, ast.Subscript):
                    changed = changed.value
                names |= {changed.id} if isinstance(changed, ast.Name) else set()
    return names


def _uses(table: symtable.SymbolTable) -> set[str]:
    own = {each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()}
    return own.union(*map(_uses, table.get_children()))
