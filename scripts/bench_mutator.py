"""How good the mutator's offspring were in finished runs, and what a reply costs.

    discover method=cvar task=cvrp out=/tmp/runs
    python scripts/bench_mutator.py /tmp/runs

An offspring runs if none of its executions failed. It differs if its objective is not its first parent's
on some environment that both ran. "Late" is the second half of a run's candidates.
"""

import argparse
import ast
import json
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rich.console import Console
from rich.table import Table

from hardcase.llm.backbone import Request
from hardcase.llm.mutator.breeding import breed
from hardcase.search import journal
from hardcase.search.stored import find_runs
from hardcase.tasks.interface import Interface


class Offspring(NamedTuple):
    late: bool
    runs: bool
    differs: bool | None
    """None where it shares no environment with its parent."""
    rejected_after: int | None


def read(path: Path) -> tuple[list[Offspring], float]:
    """A run's offspring, and the CPU seconds to answer one of its requests again."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        candidates = {row["id"]: row for row in database.execute("SELECT * FROM candidates ORDER BY id")}
        intents = dict(database.execute("SELECT candidate, intent FROM calls").fetchall())
        outcomes = defaultdict(dict)
        for row in database.execute("SELECT * FROM outcomes"):
            outcomes[row["program"]][row["environment"]] = row

    starter, *others = candidates.values()
    function = next(node for node in ast.parse(starter["source"]).body if isinstance(node, ast.FunctionDef))
    signature = Interface.read(starter["source"], function.name).signature
    offspring, requests = [], []
    for row in others:
        parents = [candidates[each] for each in json.loads(row["parents"])]
        own, parent = outcomes[row["program"]], outcomes[(parents or [starter])[0]["program"]]
        shared = own.keys() & parent.keys()
        offspring.append(
            Offspring(
                late=row["id"] > len(candidates) / 2,
                runs=bool(own) and all(each["status"] == "ok" for each in own.values()),
                differs=any(own[key]["objective"] != parent[key]["objective"] for key in shared)
                if shared
                else None,
                rejected_after=row["executions"] if row["rejected_early"] else None,
            )
        )
        requests.append(
            Request(
                role="generator",
                messages=(),
                seed=row["id"],
                intent=intents.get(row["id"], "refine"),
                parents=tuple(each["source"] for each in parents),
                function=function.name,
                signature=signature,
                starter=starter["source"],
            )
        )
    start = time.process_time()
    for request in requests:
        breed(request)
    return offspring, (time.process_time() - start) / len(requests)


def shares(offspring: list[Offspring]) -> list[str]:
    differing = [each.differs for each in offspring if each.runs and each.differs is not None]
    return [
        f"{fmean(flags):.0%}" if flags else "" for flags in ([each.runs for each in offspring], differing)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", type=Path, help="a folder of runs that had the mutator and a starter")
    groups, costs = defaultdict(list), defaultdict(list)
    for run in find_runs(parser.parse_args().runs):
        if run.finished and run.summary["llm"] == "mutator":
            offspring, seconds = read(run.folder / journal.FILE)
            groups[run.summary["task"]] += offspring
            costs[run.summary["task"]].append(seconds)

    table = Table(
        "Task", "Offspring", "Run", "Differ", "Late: run", "Late: differ", "Rejected after", "ms a reply"
    )
    for task, offspring in groups.items():
        rejected = [each.rejected_after for each in offspring if each.rejected_after is not None]
        table.add_row(
            task,
            str(len(offspring)),
            *shares(offspring),
            *shares([each for each in offspring if each.late]),
            f"{fmean(rejected):.1f}" if rejected else "",
            f"{1000 * fmean(costs[task]):.1f}",
        )
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
