"""The programs that a report is about, and the rows in which they stand."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from hardcase.errors import HardcaseError
from hardcase.execution.program import read_source
from hardcase.reports.history import History
from hardcase.search import stored
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
from hardcase.seeds import digest
from hardcase.tasks.task import Task

log = logging.getLogger("hardcase")

NO_MODEL = "no language model"
DISCOVERED = "discovered"

_SHIPPED = Path(__file__).parents[1] / DISCOVERED

# These are left out of a run's hash, or shown in a column of their own.
_NOT_DIFFERENCES = ("_target_", "name", "concurrency", "api_key_env", "timeout", "patience", "price")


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


def earlier(subject: Subject, candidates: int) -> Subject | None:
    """The leader of the last generation of the subject's run that ended within so many candidates.

    None if by then no generation had ended with a valid program. It has had no final selection.
    """
    assert subject.run
    history = History(subject.run.folder)
    leader = next((each.leader for each in history.generations[::-1] if each.candidates <= candidates), None)
    if leader is None:
        return None
    return replace(
        subject,
        variant=f"{subject.variant}@{candidates}",
        title=f"{subject.title} at candidates {candidates}",
        program=f"candidate_{leader}.py",
        source=history.candidates([leader])[leader].source,
        path=None,
        candidate=leader,
    )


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


def from_runs(runs: Sequence[tuple[stored.StoredRun, Bench]], archives: bool) -> list[Subject]:
    """Each finished run's `best.py`, and with `archives` the rest. Classical programs each get a row."""
    distinct = {(_variant(run), run.summary["seed"]): (run, bench) for run, bench in runs}
    for run, _ in runs:  # a model can answer the same settings and seed differently in another folder
        kept, _ = distinct[_variant(run), run.summary["seed"]]
        if kept.summary["files"] != run.summary["files"]:
            log.warning(f"{run.folder} is left out: {kept.folder} has the same settings and seed.")
    differences = _differences({variant: run for (variant, _), (run, _) in distinct.items()})
    subjects = []
    for (variant, seed), (run, bench) in distinct.items():
        summary, edited = run.summary, run.edited()
        classical = summary["method"] == "handcrafted"
        members = [name for name in summary["files"] if name != stored.BEST]
        for name in members if classical else [stored.BEST, *(members if archives else [])]:
            own_row = name != stored.BEST and not classical
            title = Path(name).stem if classical else summary["label"] or summary["method"]
            notes = [*differences[variant], *([f"archive {members.index(name) + 1}"] if own_row else [])]
            if name in edited:
                log.warning(
                    f"{run.folder / name} was edited after it was frozen, so it gets a row of its own."
                )
                notes.append(f"seed {seed} edited")
            title += f" ({', '.join(notes)})" if notes else ""
            subjects.append(
                Subject(
                    bench=bench,
                    variant=f"{variant}/{title}",
                    title=title,
                    method=summary["method"],
                    llm=summary["llm"],
                    backbone=summary["backbone"],
                    seed=seed,
                    program=Path(name).name,
                    source=read_source(run.folder / name),
                    path=run.folder / name,
                    run=run,
                    candidate=None if classical or name in edited else _candidate(run, name),
                )
            )
    return subjects


def _candidate(run: stored.StoredRun, name: str) -> int:
    return int(run.summary["best"]["candidate"] if name == stored.BEST else Path(name).stem.split("_")[-1])


def _variant(run: stored.StoredRun) -> str:
    return "{task}/{method}/{llm}-{hash}".format_map(run.summary)


def _differences(runs: Mapping[str, stored.StoredRun]) -> dict[str, list[str]]:
    """For each variant, the settings in which it differs from others on its task."""
    settings = {variant: _settings(run) for variant, run in runs.items()}
    values = defaultdict(set)
    for own in settings.values():
        for key, value in own.items():
            values[key].add(value)
    shown = {
        variant: [f"{key[-1]}={value}" for key, value in own.items() if len(values[key]) > 1]
        for variant, own in settings.items()
    }
    lookalikes = defaultdict(list)
    for variant, run in runs.items():
        about = run.summary
        looks = about["task"], about["label"] or about["method"], about["llm"], *shown[variant]
        lookalikes[looks].append((variant, about["hash"]))
    for alike in lookalikes.values():  # they differ in the contents of a starter, a prompt or a plug-in
        for variant, hash_ in alike if len(alike) > 1 else []:
            shown[variant].append(hash_)
    return shown


def _settings(run: stored.StoredRun) -> dict[tuple[str, ...], str]:
    """Keyed by the runs among which each can be compared, and then by its name."""
    config, task = run.config, run.summary["task"]
    preset = config["budget"]["name"]  # it sets many of a method's sizes, and is shown in their place
    sections = {"task": "", "method": f"{run.summary['method']}/{preset}", "llm": run.summary["llm"]}
    settings: dict[tuple[str, ...], object] = {
        (task, section, peers, name): value
        for section, peers in sections.items()
        for name, value in config[section].items()
        if not any(word in name for word in _NOT_DIFFERENCES)
    }
    settings[task, "budget"] = preset
    if run.summary["method"] != "handcrafted":
        settings |= {
            (task, "protocol"): config["protocol"]["name"],
            (task, "train"): config.get("train") and Path(config["train"]).name,
            (task, "candidates"): config["budget"]["candidates"],
            (task, preset, "time_limit"): config["time_limit"] or config["protocol"]["time_limits"]["train"],
        }
    return {key: str(value) for key, value in settings.items()}
