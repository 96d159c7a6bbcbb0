"""The environments on which a report replays its programs."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from hardcase.formats.files import read_instances
from hardcase.formats.public import DataUnavailable, load_suite
from hardcase.problems.problem import Named
from hardcase.reports.subjects import Bench
from hardcase.tasks.environment import Environment

TestSplit = Literal["heldout", "transfer", "public"]

OWN_INSTANCES = "instances"
"""The split of the user's own files."""


class TestSets:
    def __init__(self, splits: Sequence[TestSplit], instances: Path | None, data_dir: Path | None) -> None:
        self._splits, self._instances, self._data_dir = splits, instances, data_dir
        self.unavailable: dict[str, str] = {}
        """Why a public suite, or a run's own files, could not be had."""
        self.of = cache(self._of)
        self._read, self._load = cache(read_instances), cache(load_suite)

    def _of(self, bench: Bench) -> dict[str, list[Environment]]:
        task = bench.task
        if self._instances:
            return {OWN_INSTANCES: task.adopt(self._read(self._instances, task.problem.name))}
        seen = bench.own_data.trained_on if bench.own_data else ()
        sets: dict[str, list[Environment]] = {
            split: [each for each in self._split(bench, split) if each.content not in seen]
            for split in self._splits
        }
        return {split: environments for split, environments in sets.items() if environments}

    def _split(self, bench: Bench, split: TestSplit) -> list[Environment]:
        if split == "public":
            return self._public(bench)
        if split == "heldout" and bench.own_data:
            return self._own(bench, bench.own_data.path)
        return bench.task.environments(split, bench.budget.test_share)

    def _own(self, bench: Bench, path: Path) -> list[Environment]:
        if path.exists():
            return bench.task.adopt(self._read(path, bench.task.problem.name))
        self.unavailable[str(path)] = f"The held-out instances were in {path}, which is gone. Put it back."
        return []

    def _public(self, bench: Bench) -> list[Environment]:
        instances = []
        for suite in bench.task.suites:
            try:
                instances += [] if suite in self.unavailable else self._load(suite, self._data_dir)
            except DataUnavailable as error:
                self.unavailable[suite] = str(error)
        return bench.task.adopt(smallest(instances, bench.budget.public_instances))


def smallest(instances: list[Named[Any]], count: int | None) -> list[Named[Any]]:
    """What a small budget keeps of a public suite."""
    return sorted(instances, key=lambda named: named.instance.size)[:count] if count else instances
