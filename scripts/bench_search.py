"""Where a search's CPU time goes, and how busy it keeps two workers. It needs 15 minutes of an idle machine.

Run it from the repository's root: `python -m scripts.bench_search [CASE...]`. A case is a task, a method
and any other settings of `discover`, in one argument: `'tsp_aco eoh budget=quick'`.
"""

import sys
import tempfile
from pathlib import Path

from scripts.metering import cost_of
from tests.support.engine import journal

WORKERS = 2
FIELD_METHODS = "eoh", "reevo", "hsevo", "mcts_ahd", "funsearch", "refineevo", "roco"
SLOWER_TASKS = "bpp_aco", "tsp_gls", "tsp_construct", "kp_construct", "cvrp_construct", "vrptw_construct"
CASES = (
    *(f"tsp_aco {method}" for method in FIELD_METHODS),
    "tsp_aco eoh budget.candidates=100 seed=0..14",
    "tsp_aco hardcase budget.candidates=40",
    *(f"{task} cvar budget=quick" for task in ("binpack", "cvrp", "flowshop")),
    "cvrp sampling budget=quick",
    *(f"{task} eoh" for task in ("cvrp_aco", "op_aco", "mkp_aco")),
    *(f"{task} eoh budget.candidates=150" for task in SLOWER_TASKS),
    "binpack_weibull eoh budget.candidates=60",
    "tsp_construct eoh budget.candidates=40 task.starter=scripts/loop_heavy/tsp_construct.py",
)


def main() -> None:
    print("| Search | CPU s | Wall s | In programs and shells | Cores busy |\n|---|--:|--:|--:|--:|")
    for case in sys.argv[1:] or CASES:
        task, method, *settings = case.split()
        keys = dict(each.split("=", 1) for each in ("budget=paper", *settings))
        with tempfile.TemporaryDirectory() as out:
            keys |= {"task": task, "method": method, "workers": WORKERS, "out": out}
            cost = cost_of("discover", *(f"{key}={value}" for key, value in keys.items()))
            inside = sum(
                journal(run, "SELECT total(seconds) AS seconds FROM outcomes")[0]["seconds"]
                for run in Path(out).glob("*/*/*/seed_*")
            )
        shares = f"{inside / cost.cpu:.0%} | {cost.cpu / cost.wall / WORKERS:.0%}"
        print(f"| `{case}` | {cost.cpu:.1f} | {cost.wall:.1f} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
