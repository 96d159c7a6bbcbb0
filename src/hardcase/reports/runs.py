"""The subjects that stored runs hold, each titled by the settings that tell its run from the others."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.execution.program import read_source
from hardcase.reports.history import History
from hardcase.reports.subjects import Bench, Subject
from hardcase.search import journal, stored
from hardcase.search.stored import StoredRun

log = logging.getLogger("hardcase")

# These are left out of a run's hash, or shown in a column of their own.
_NOT_DIFFERENCES = ("_target_", "name", "concurrency", "api_key_env", "timeout", "patience", "price")


def find_runs(roots: Sequence[Path], task: str | None = None) -> tuple[list[StoredRun], list[StoredRun]]:
    """The finished runs, of which there must be one, and the unfinished."""
    for root in roots:
        if not root.is_dir():
            raise HardcaseError(
                f"runs={root} is not a folder. `discover` writes runs, by default to outputs."
            )
    found = {run.folder.resolve(): run for root in roots for run in stored.find_runs(root)}
    runs = [run for run in found.values() if task in (None, run.config["task"]["name"])]
    finished, unfinished = [run for run in runs if run.finished], [run for run in runs if not run.finished]
    if not finished:
        where = f"There is no finished run{f' of {task}' if task else ''} in {', '.join(map(str, roots))}."
        spent = [(run.folder, journal.charged(run.folder)) for run in unfinished]
        listed = "".join(f"\nNot finished: {at} ({each.calls} calls, ${each.usd:.2f})" for at, each in spent)
        raise HardcaseError(f"{where} Run `discover` {'again, to go on' if listed else 'first'}.{listed}")
    return finished, unfinished


def from_runs(runs: Sequence[tuple[StoredRun, Bench]], archives: bool) -> list[Subject]:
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


def _candidate(run: StoredRun, name: str) -> int:
    return int(run.summary["best"]["candidate"] if name == stored.BEST else Path(name).stem.split("_")[-1])


def _variant(run: StoredRun) -> str:
    return "{task}/{method}/{llm}-{hash}".format_map(run.summary)


def _differences(runs: Mapping[str, StoredRun]) -> dict[str, list[str]]:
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


def _settings(run: StoredRun) -> dict[tuple[str, ...], str]:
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
