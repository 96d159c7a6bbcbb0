"""Times `evaluate` on each whole split, with the task's starter. It needs an idle machine.

Run it from the repository's root: `python -m scripts.bench_splits --data-dir DIR [TASK...]`.
"""

import argparse
from pathlib import Path

from scripts.metering import replay
from tests.support.engine import make_task

TASKS = "binpack", "cvrp", "flowshop", "tsp_construct", "op_aco"


def timed(task: str, split: str, data_dir: Path) -> str:
    starter = next(iter(make_task(task).classical))
    cost, rows, inside = replay(task, starter, f"split={split}", f"data_dir={data_dir}")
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
