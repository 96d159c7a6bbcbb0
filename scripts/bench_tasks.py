"""Times each task's starter through `evaluate` and the Python API, beside the tests' plain versions.

Run it from the repository's root: `python -m scripts.bench_tasks [TASK...]`. It prints a Markdown table.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import hardcase
from tests.support import direct, plain_colony, plain_shells
from tests.support.engine import choices, command, make_task, read_csv

INSTANCES, LARGE_INSTANCES = 8, 2


def timed(clock: Callable[[], float], work: Callable[[], object]) -> float:
    started = clock()
    work()
    return clock() - started


def plain_seconds(task, environment) -> float | None:
    """Searches run for a few iterations, which are scaled up to the test's."""
    instance, function = task.instance(environment), direct.control(task)
    if shell := getattr(plain_shells, type(task).shell.__name__, None):
        return timed(time.process_time, lambda: direct.answer(task, function, instance, shell))
    answer = direct.answer(task, function, instance)
    if hasattr(task, "ants"):
        eta = task.desirability(instance, answer)
        one = timed(
            time.process_time, lambda: plain_colony.run(task.problem.name, instance, eta, task.ants, 1, 0)
        )
        return one * task.test_iterations
    if hasattr(task, "moves"):
        moves, iterations = task.effort(instance.size, testing=True)
        start, twenty = (
            timed(
                time.process_time,
                lambda n=n: plain_shells.guided_search(instance.sites.distances, answer, moves, n),
            )
            for n in (0, 20)
        )
        return start + (twenty - start) / 20 * iterations
    return None


def measure(name: str, folder: Path) -> list[str]:
    task = make_task(name)
    starter = next(iter(task.classical))
    key = "task.heldout_scales" if hasattr(task, "heldout_scales") else "task.scales"
    scale = max(each.scale for each in task.environments("heldout"))

    def through_python(report: str, count: int, size: int) -> tuple[float, float]:
        settings = {"task.test_size": count, key: [size], "time_limit": 300}
        arguments = {"task": name, "program": starter, "split": "heldout", "report": folder / report}
        wall = timed(time.monotonic, lambda: hardcase.evaluate(**arguments, settings=settings))
        return wall, statistics.median(
            float(row["seconds"]) for row in read_csv(folder / report / "losses.csv")
        )

    _, large = through_python("large", LARGE_INSTANCES, 4 * scale)  # first, so that it does any compiling
    python, each = through_python("python", INSTANCES, scale)
    keys = (
        f"task={name}",
        f"program={starter}",
        "split=heldout",
        f"task.test_size={INSTANCES}",
        f"{key}=[{scale}]",
    )
    evaluate = command("evaluate", *keys, f"report={folder / 'command'}")
    first, again = (timed(time.monotonic, lambda: subprocess.check_output(evaluate)) for _ in range(2))
    plain = plain_seconds(task, next(each for each in task.environments("heldout") if each.scale == scale))
    return [
        *(f"`{name}`", f"{scale:,}", f"{1000 * each:,.1f}", f"{plain / each:,.1f}" if plain else ""),
        *(f"{1000 * large:,.0f}", f"{python:.1f}", f"{first:.1f}", f"{again:.1f}"),
    ]


def main() -> None:
    print("| Task | Size | CPU ms | Plain / ours | CPU ms, 4x size | Python, s | `evaluate`, s | Again, s |")
    print("|---|" + "--:|" * 7)
    for name in sys.argv[1:] or choices("task"):
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {' | '.join(measure(name, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
