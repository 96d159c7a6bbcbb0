"""What `baseline=` names: a file, a row, a classical heuristic or the shipped program, in that order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.reports.subjects import DISCOVERED, Subject, controls, discovered, display_names, from_files


def with_baseline(subjects: Sequence[Subject], name: str | None) -> tuple[list[Subject], frozenset[str]]:
    """The subjects, with the baseline if they lack it, and its variants."""
    subjects = list(subjects)
    if name is None:
        return subjects, frozenset()
    if Path(name).is_file():
        return _with_file(subjects, Path(name))
    classical = controls(subjects)
    if name == DISCOVERED and not _called(subjects, name):
        benches = {each.bench.task.name: each.bench for each in sorted(subjects, key=_test_share)}
        subjects += map(discovered, benches.values())
    elif not _called(subjects, name):
        subjects += _called(classical, name)
    names, matches = display_names([*subjects, *classical]), _called(subjects, name)
    if not matches:
        raise HardcaseError(f"There is no baseline `{name}`. Choose from {_choices(names.values())}.")
    variants = defaultdict(set)
    for each in matches:  # a control has a variant for each test setting, and each goes to its own sheet
        variants[each.bench.task.name].add(each.program if each.classical else names[each.variant])
    for task, rows in variants.items():
        if len(rows) > 1:
            raise HardcaseError(f"baseline={name} fits several rows of {task}. Choose from {_choices(rows)}.")
    return subjects, frozenset(each.variant for each in matches)


def _with_file(subjects: list[Subject], file: Path) -> tuple[list[Subject], frozenset[str]]:
    if len({each.bench.task.name for each in subjects}) > 1:
        raise HardcaseError(f"baseline={file} is a program for one task: add task=NAME.")
    for each in subjects:
        if not (each.run or each.classical) and each.path and each.path.samefile(file):
            return subjects, frozenset([each.variant])
    (own,) = from_files(max(subjects, key=_test_share).bench, file)
    if any(each.title == own.title for each in subjects):  # as with old/mine.py against new/mine.py
        own = replace(own, title=f"{file.resolve().parent.name}/{own.title}")
    return [*subjects, own], frozenset([own.variant])


def _test_share(subject: Subject) -> float:
    return subject.bench.budget.test_share


def _called(subjects: Sequence[Subject], name: str) -> list[Subject]:
    """By the row's full name or, failing that, by any part of it."""
    names = display_names(subjects)

    def aliases(each: Subject) -> tuple[object, ...]:
        if each.run and each.searched:
            return each.title, each.method, each.llm, each.run.summary["label"]
        return each.program, Path(each.program).stem, each.title

    exact = [each for each in subjects if names[each.variant] == name]
    return exact or [each for each in subjects if name in aliases(each)]


def _choices(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(set(names)))
