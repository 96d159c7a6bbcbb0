"""`method=hardcase` with the mutator, against EoH and published programs: the tables of docs/results.md.

Run it from the repository's root: `python -m scripts.targets`. It takes hours, and goes on where it stopped.
"""

import argparse
import asyncio
import csv
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

import numpy as np

import hardcase
from hardcase.api import configs, objects
from hardcase.execution.job import Job
from hardcase.execution.program import read_program
from hardcase.execution.workers import Workers, usable_cores
from hardcase.search.losses import gap_of
from hardcase.search.stored import StoredRun, find_runs

CANDIDATES = {"hardcase": 200, "eoh": 400}
TASKS = [name for name in configs.choices("task") if name != "own" and not name.endswith("_black_box")]
TRAINING = {
    "binpack_weibull": {"task.families": ["weibull_c100"], "task.scales": [3000]},
    "bpp_aco": {"task.iterations": 10},
    "op_aco": {"task.scales": [50, 100]},
}
"""For both methods. EoH keeps the protocol's training set, whatever `task.scales` says."""
TRIAL_SIZES = {"tsp_aco": 4, "op_aco": 6}
ROCO_SIZES = {
    **dict.fromkeys(("tsp_aco", "op_aco", "cvrp_aco"), (50, 200)),
    "mkp_aco": (100, 500),
    "bpp_aco": (500, 1000),
    "tsp_gls": (200,),
}
TEST_SIZES = {("cvrp_aco", 200): 16}  # the published program takes 20 s on each
SHIPPED = Path(hardcase.__file__).parent / "discovered"

Rows = list[dict[str, str]]


def settings_of(task: str, method: str) -> dict[str, object]:
    effort = {"method.trial_size": TRIAL_SIZES[task]} if method == "hardcase" and task in TRIAL_SIZES else {}
    return {"budget.candidates": CANDIDATES[method], **TRAINING.get(task, {}), **effort}


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def runs(self, task: str, method: str) -> list[StoredRun]:
        out = self.options.out
        if self.options.finished:
            return [run for run in find_runs(out / task / method) if run.summary.get("status") == "finished"]
        settings = settings_of(task, method)
        return hardcase.discover(task, method, budget="paper", seed=range(3), out=out, settings=settings)

    def replay(self, task: str, what: dict[str, Any], split: Any = "heldout", **test: object) -> list[Rows]:
        """For each program, in the order of seeds, its rows of `losses.csv`."""
        report = self.options.out / "report"
        settings = {f"task.{name}": value for name, value in test.items()}
        settings |= {"controls": False, "data_dir": self.options.data_dir, "workers": self.options.workers}
        hardcase.evaluate(task=task, **what, split=split, report=report, settings=settings)
        programs = defaultdict(list)
        with (report / "losses.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                programs[row["seed"]].append(row)
        return [programs[seed] for seed in sorted(programs)]

    def against_published(self) -> None:
        heading("Task", "Size", "Instances", "Published", "Median", "Seeds", "Gain %", "Won")
        for task in (each for each in self.options.tasks if each in ROCO_SIZES):
            runs = self.runs(task, "hardcase")
            sign = -1 if objects.task(runs[0].config["task"]).problem.maximise else 1
            for size in ROCO_SIZES[task]:
                test = {"heldout_scales": [size], "test_size": TEST_SIZES.get((task, size), 64)}
                (theirs,) = self.replay(task, {"program": self.options.published / f"{task}.py"}, **test)
                seeds = self.replay(task, {"runs": runs}, **test)
                ours = sorted(seeds, key=lambda rows: mean(rows, "objective"))[len(seeds) // 2]
                scale = 100 * sign / mean(theirs, "objective")
                gains = [
                    scale * (float(other["objective"]) - float(own["objective"]))
                    for own, other in zip(ours, theirs, strict=True)
                ]
                line(
                    *(f"`{task}`", size, len(theirs), f"{mean(theirs, 'objective'):.3f}"),
                    *(f"{mean(ours, 'objective'):.3f}", listed(seeds, "objective", 3)),
                    f"{fmean(gains):+.3f} ± {stdev(gains) / len(gains) ** 0.5:.3f}",
                    "yes" if fmean(gains) > 0 else "no",
                )

    def against_printed(self) -> None:
        heading("Task", "Median", "Seeds", "Executions a seed")
        if "binpack_weibull" in self.options.tasks:
            seeds = self.replay("binpack_weibull", {"runs": self.runs("binpack_weibull", "hardcase")})
            line("`binpack_weibull`", *summarised(seeds, "gap"))
        if "tsp_construct" in self.options.tasks:
            runs = self.runs("tsp_construct", "hardcase")
            seeds = self.replay("tsp_construct", {"runs": runs}, "public", suite="tsplib-refineevo")
            for row in (row for rows in seeds for row in rows):
                row["to_best"] = str(100 * (float(row["objective"]) / float(row["best_known"]) - 1))
            line("`tsp_construct`", *summarised(seeds, "to_best"))

    def against_eoh(self) -> None:
        heading("Task", "Seeds", "EoH", "Hardcase", "Reached", "Executions: EoH", "Hardcase", "Variants")
        for task in self.options.tasks:
            both = [self.runs(task, method) for method in ("eoh", "hardcase")]
            if not all(both):
                continue
            theirs, ours = (
                median(mean(rows, "loss") for rows in self.replay(task, {"runs": runs})) for runs in both
            )
            line(
                *(f"`{task}`", ", ".join(str(len(runs)) for runs in both), f"{theirs:.3f}", f"{ours:.3f}"),
                "yes" if ours <= theirs else "no",
                *(f"{median(run.summary['executions'] for run in runs):,.0f}" for runs in both),
                f"{median(sum(run.summary['variants'].values()) for run in both[1]):,.0f}",
            )

    def ship(self) -> None:
        """Each task's seeds meet on fresh training instances, so that no test set has a say."""
        SHIPPED.mkdir(exist_ok=True)
        commands = []
        with (
            Workers(self.options.workers or usable_cores(), confined=False) as workers,
            asyncio.Runner() as loop,
        ):
            for name in TASKS:
                runs = self.runs(name, "hardcase")
                task = objects.task(runs[0].config["task"])
                batch = task.draw(np.random.default_rng(0), 32 * runs[0].config["method"]["trial_size"])
                jobs = [Job(task, read_program(run.best, task), batch, 300) for run in runs]
                gaps = [fmean(gap_of(task, each) for each in loop.run(workers.run(job))) for job in jobs]
                best = runs[gaps.index(min(gaps))]
                shutil.copyfile(best.best, SHIPPED / f"{name}.py")
                keys = {"task": name, "budget": "paper", **settings_of(name, "hardcase")}
                words = (f"{key}={value}".replace(" ", "").replace("'", "") for key, value in keys.items())
                commands.append(f"discover method=hardcase {' '.join(words)} seed={best.summary['seed']}\n")
        (SHIPPED / "commands.txt").write_text("".join(commands), encoding="utf-8")


def mean(rows: Rows, column: str) -> float:
    """Raises where an execution failed, since it then has no objective and no gap."""
    return fmean(float(row[column]) for row in rows)


def listed(seeds: list[Rows], column: str, digits: int) -> str:
    return ", ".join(f"{mean(rows, column):.{digits}f}" for rows in seeds)


def summarised(seeds: list[Rows], column: str) -> tuple[object, ...]:
    return f"{median(mean(rows, column) for rows in seeds):.3f}", listed(seeds, column, 3), len(seeds[0])


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    line(*titles)
    print("|---" * len(titles) + "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("outputs/targets"))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS, metavar="TASK")
    parser.add_argument("--published", type=Path, help="a folder with RoCo's programs, each as TASK.py")
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--workers", type=int, help="for the replays")
    parser.add_argument("--finished", action="store_true", help="use the finished runs, and start no other")
    parser.add_argument("--ship", action="store_true", help="only copy the best programs into the package")
    study = Study(parser.parse_args())
    if study.options.ship:
        study.ship()
    else:
        if study.options.published:
            study.against_published()
        study.against_printed()
        study.against_eoh()
