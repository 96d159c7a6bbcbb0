"""The programs that a report is about, and the rows in which they stand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hardcase.errors import HardcaseError
from hardcase.execution.program import read_source
from hardcase.search import stored
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
from hardcase.seeds import digest
from hardcase.tasks.task import Task

NO_MODEL = "no language model"
DISCOVERED = "discovered"

_SHIPPED = Path(__file__).parents[1] / DISCOVERED


class OwnData(NamedTuple):
    """The user's files that a run was given, and the contents of the instances that it trained on."""

    path: Path
    trained_on: frozenset[str]

    def __str__(self) -> str:
        return f"{self.path.name} {digest(sorted(self.trained_on))[:6]}"


@dataclass(frozen=True)
class Bench:
    """A task with the test sets and time limits that its programs are replayed under."""

    task: Task[Any]
    budget: Budget
    time_limits: TimeLimits
    own_data: OwnData | None = None


@dataclass(frozen=True, kw_only=True)
class Subject:
    """One program. Those with the same `variant` are seeds of one row, and nothing else is ever pooled."""

    bench: Bench
    variant: str
    title: str
    """The row's name: the label or method, and the settings that tell it from its neighbours."""
    method: str
    llm: str = ""
    backbone: str = ""
    seed: int | None = None
    program: str
    source: str
    path: Path | None = None
    run: stored.StoredRun | None = None
    candidate: int | None = None
    """Its id in the run's journal, unless it was edited."""

    @property
    def classical(self) -> bool:
        return self.method == "handcrafted" and self.backbone == NO_MODEL

    @property
    def searched(self) -> bool:
        return self.run is not None and not self.classical


def from_files(bench: Bench, program: Path) -> list[Subject]:
    """`program` is a file, a folder of them, the name of a classical heuristic, or `discovered`."""
    if str(program) == DISCOVERED and not program.exists():
        return [discovered(bench)]
    if str(program) in bench.task.classical and not program.exists():
        return [_control(bench, str(program))]
    files = sorted(program.glob("[!._]*.py")) if program.is_dir() else [program]
    if not files:
        raise HardcaseError(f"program={program} holds no .py file.")
    return [
        Subject(
            bench=bench,
            variant=str(file),
            title=file.stem,
            method=file.stem,
            program=file.name,
            source=read_source(file),
            path=file,
        )
        for file in files
    ]


def discovered(bench: Bench) -> Subject:
    """The program that ships for the task, as `method=hardcase` froze it."""
    path = _SHIPPED / f"{bench.task.name}.py"
    if not path.is_file():
        tasks = ", ".join(sorted(each.stem for each in _SHIPPED.glob("*.py")))
        raise HardcaseError(f"No discovered program ships for {bench.task.name}. There is one for {tasks}.")
    return Subject(
        bench=bench,
        variant=f"{bench.task.name}/{DISCOVERED}",
        title=DISCOVERED,
        method=DISCOVERED,
        llm="mutator",
        backbone=f"mutator ({NO_MODEL})",
        program=path.name,
        source=read_source(path),
        path=path,
    )


def controls(subjects: Sequence[Subject]) -> list[Subject]:
    """The classical heuristics that `subjects` lack, under each of their test settings."""
    benches = {_test_settings(each.bench): each.bench for each in subjects}
    present = {(_test_settings(each.bench), each.program) for each in subjects if each.classical}
    found = []
    for own, bench in benches.items():
        rivals = [set(other) for other, each in benches.items() if each.task.name == bench.task.name]
        notes = [f"{name}={value}" for name, value in own if any((name, value) not in x for x in rivals)]
        missing = [name for name in bench.task.classical if (own, f"{name}.py") not in present]
        found += [_control(bench, name, notes) for name in missing]
    return found


def display_names(subjects: Sequence[Subject]) -> dict[str, str]:
    """By variant: its title, with the backbone where its task has several."""
    llms: dict[str, set[str]] = defaultdict(set)
    for each in subjects:
        llms[each.bench.task.name] |= {each.llm} if each.searched else set()
    return {
        each.variant: f"{each.title}, {each.llm}"
        if each.searched and len(llms[each.bench.task.name]) > 1
        else each.title
        if each.backbone
        else each.title + Path(each.program).suffix
        for each in subjects
    }


def _test_settings(bench: Bench) -> tuple[tuple[str, object], ...]:
    task = [
        (name, digest(value)[:6] if name == "source" else value) for name, value in bench.task.values.items()
    ]
    task += [("train", bench.own_data)] if bench.own_data else []
    sizes = [(name, getattr(bench.budget, name)) for name in ("test_share", "public_instances")]
    return tuple((name, value) for name, value in task + sizes if not name.startswith(("starter", "train_")))


def _control(bench: Bench, name: str, notes: Sequence[str] = ()) -> Subject:
    title = name + (f" ({', '.join(notes)})" if notes else "")
    return Subject(
        bench=bench,
        variant=f"{bench.task.name}/{title}",
        title=title,
        method="handcrafted",
        backbone=NO_MODEL,
        program=f"{name}.py",
        source=bench.task.classical[name],
        path=next((path for path in bench.task.controls if path.stem == name), bench.task.controls[0]),
    )
