"""Times `evaluate` on large inputs, with each task's starter and any loop-heavy program for it.

Run it from the repository's root: `python -m scripts.bench_large --data-dir DIR [TASK...]`.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from hardcase.formats.public import load_suite
from hardcase.problems import binpack, knapsack
from scripts.metering import replay
from tests.support.engine import make_task

LOOP_HEAVY = Path(__file__).with_name("loop_heavy")
FILES = {
    "tsplib/u2152.tsp": ("tsp_construct", "tsp_aco", "tsp_gls"),
    "cvrplib/X/X-n1001-k43.vrp": ("cvrp", "cvrp_construct", "cvrp_aco"),
    "oplib/gen3/rd400-gen3-50.oplib": ("op_aco",),
    "orlib-mkp/mknapcb3.txt": ("mkp_aco",),
}


def cases(data_dir: Path, folder: Path) -> dict[str, Path]:
    rng = np.random.default_rng(2027)
    sack = knapsack.uniform(rng, 100_000)
    made = {
        ("flowshop", "taillard-500x20"): {"times": load_suite("taillard", data_dir)[-1].instance.times},
        ("binpack_weibull", "items-100000"): vars(binpack.weibull(rng, 100_000)),
        ("kp_construct", "knapsack-100000"): vars(sack),
        ("bpp_aco", "items-4000"): vars(binpack.weibull(rng, 4_000, 150)),
    }
    files = {task: data_dir / name for name, tasks in FILES.items() for task in tasks}
    for (task, name), fields in made.items():
        files[task] = folder / f"{name}.json"
        files[task].write_text(json.dumps({"instances": [fields]}, default=np.ndarray.tolist))
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="with the public suites")
    parser.add_argument("tasks", nargs="*")
    options = parser.parse_args()
    print(
        "| Task | Input | Program | Executions, CPU s | Command, CPU s | Wall s |\n|---|---|---|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        files = cases(options.data_dir, Path(folder))
        for task in options.tasks or files:
            programs = {"starter": next(iter(make_task(task).classical))}
            if (loops := LOOP_HEAVY / f"{task}.py").exists():
                programs["loops"] = loops
            for title, program in programs.items():
                cost, rows, inside = replay(task, program, f"instances={files[task]}")
                assert {row["status"] for row in rows} == {"ok"}, rows
                figures = f"{inside:.2f} | {cost.cpu:.1f} | {cost.wall:.1f}"
                print(f"| `{task}` | {files[task].stem} | {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
