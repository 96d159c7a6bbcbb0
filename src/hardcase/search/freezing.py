"""Turns a run into its files: the frozen programs, their losses and the summary."""

import platform
import re
from collections import Counter
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hardcase.search import stored
from hardcase.search.candidate import Candidate
from hardcase.search.journal import Accounts
from hardcase.search.losses import COLUMNS, Summary, as_csv
from hardcase.search.run import Run


def freeze(
    run: Run, best: Candidate | None, folder: Path, accounts: Accounts, **ending: object
) -> dict[str, Any]:
    """`ending` has the status, and what else only the caller knows. The summary is written last."""
    plan = run.plan
    frozen = {stored.BEST: best} if best else {}
    frozen |= {f"archive/{_file_name(run, member)}": member for member in run.archive.members}
    texts = {name: _standalone(run, candidate) for name, candidate in frozen.items()}
    for earlier in folder.glob("archive/*.py"):
        if f"archive/{earlier.name}" in stored.StoredRun(folder).summary.get("files", {}):
            earlier.unlink()
    for name, text in texts.items():
        stored.write_text(folder / name, text)
    for name, contents in run.attachments.items():
        stored.write_text(folder / name, contents())
    about = plan.task.name, plan.method.name, plan.backbone.name, run.seed
    rows = (
        (*about, Path(name).name, "train", *execution.cells())
        for name, candidate in frozen.items()
        for execution in candidate.record
    )
    stored.write_text(folder / stored.LOSSES, as_csv(COLUMNS, rows))

    roles = accounts.by_role()
    costs = [role["usd"] for role in roles.values()]
    rejected = [candidate for candidate in run.candidates.values() if candidate.rejected]
    summary = {
        "format": stored.FORMAT,
        **ending,
        **dict(zip(("task", "method", "llm", "seed"), about, strict=True)),
        "label": plan.label,
        "backbone": plan.backbone_title(run.went_without_advice),
        "protocol": plan.protocol,
        "hash": plan.hash,
        "candidates": len(run.candidates),
        "variants": dict(sorted(run.tried.items())),
        "generations": run.generation,
        "calls": sum(role["calls"] for role in roles.values()),
        "tokens": sum(role["prompt_tokens"] + role["completion_tokens"] for role in roles.values()),
        "usd": None if None in costs else round(sum(costs), 9),
        "rejected_early": len(rejected),
        "rejected_early_executions": sum(len(candidate.record) for candidate in rejected),
        "best": best
        and {**Summary.of(best.record, plan.method.q)._asdict(), "q": plan.method.q, "candidate": best.id},
        "failures": dict(failures(run).most_common()),
        "unusable_replies": dict(sorted(run.unusable.items())),
        "roles": roles,
        "lost": accounts.lost()._asdict(),
        "dropped_parameters": accounts.dropped_parameters(),
        "files": {name: stored.checksum(text.encode()) for name, text in texts.items()},
        "versions": _versions(),
    }
    stored.write_summary(folder, summary)
    return summary


def failures(run: Run) -> Counter[str]:
    """The candidates that failed outright, by their first failure."""
    return Counter(
        each.failure.status for _, each in sorted(run.candidates.items()) if each.broken and each.failure
    )


def _file_name(run: Run, candidate: Candidate) -> str:
    return f"candidate_{candidate.id}.py" if run.plan.method.uses_backbone else f"{candidate.operator}.py"


def _standalone(run: Run, candidate: Candidate) -> str:
    plan, program = run.plan, candidate.program
    assert program
    origin = "the starter, unchanged" if candidate.operator == "starter" else _origin(run, candidate)
    comments = [
        f"Frozen by Hardcase: task {plan.task.name}, method {plan.method.name}, seed {run.seed}, {origin}.",
        f"Backbone: {plan.backbone_title(run.went_without_advice)}.",
        *([f"Idea: {candidate.idea}"] if candidate.idea else []),
    ]
    printable = ("".join(char if char.isprintable() else " " for char in comment) for comment in comments)
    text = "".join(f"# {comment}\n" for comment in printable) + f"\n{program.source.strip()}\n"
    if not re.search(rf"^(def )?{plan.task.function}\b", program.code, re.MULTILINE):
        text += f"\n\n{plan.task.function} = {program.entry}\n"
    return text


def _origin(run: Run, candidate: Candidate) -> str:
    variants, steps = {each.id: each for each in run.variants}, list[str]()
    number = candidate.id
    while number in variants:
        steps.insert(0, variants[number].operator)
        number = variants[number].parents[0]
    return ", ".join([f"candidate {number}", *dict.fromkeys(steps)])


@cache
def _versions() -> dict[str, str]:
    packages = ("hardcase", "numpy", "numba", "scipy", "litellm")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
