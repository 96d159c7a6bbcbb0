"""Times `evaluate` on each whole split, with the task's starter. It needs an idle machine.

Run it from the repository's root: `python -m scripts.bench_splits --data-dir DIR [TASK...]`.
"""

import argparse
import tempfile
from pathlib import Path

from scripts.metering import cost_of
from tests.support.engine import make_task, read_csv

TASKS = "binpack", "cvrp", "flowshop", "tsp_construct", "op_aco"


def timed(task: str, split: str, data_dir: Path) -> str:
    starter = next(iter(make_task(task).classical))
    with tempfile.TemporaryDirectory() as report:
        keys = f"task={task}", f"program={starter}", f"split={split}", f"data_dir={data_dir}"
        cost = cost_of("evaluate", *keys, f"report={report}", "controls=false")
        rows = read_csv(Path(report, "losses.csv"))
    inside = sum(float(row["seconds"]) for row in rows)
    return f"{cost.wall:.1f} ({len(rows)}, {inside / cost.cpu:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="with the public suites")
    parser.add_argument("tasks", nargs="*", default=TASKS)
    options = parser.parse_args()
    print("| Task | Held-out | Transfer | Public |\n|---|--:|--:|--:|")
    for task in options.tasks:
        cells = (timed(task, split, options.data_dir) for split in ("heldout", "transfer", "public"))
        print(f"| `{task}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
