"""The environments on which a report replays its programs."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from hardcase.formats.files import read_instances
from hardcase.formats.public import DataUnavailable, load_suite
from hardcase.reports.subjects import Bench
from hardcase.tasks.environment import Environment

TestSplit = Literal["heldout", "transfer", "public"]

OWN_INSTANCES = "instances"
"""The split of the user's own files."""


def time_limit(bench: Bench, split: str) -> float:
    return float(getattr(bench.time_limits, "public" if split == OWN_INSTANCES else split))


class Suites:
    """The public instances, read once each."""

    def __init__(self, data_dir: Path | None) -> None:
        self.unavailable: dict[str, str] = {}
        """Why a suite could not be had."""
        self._data_dir, self._load = data_dir, cache(load_suite)

    def environments(self, bench: Bench, *suites: str) -> list[Environment]:
        """A small budget keeps the smallest."""
        instances = []
        for suite in suites:
            try:
                instances += [] if suite in self.unavailable else self._load(suite, self._data_dir)
            except DataUnavailable as error:
                self.unavailable[suite] = str(error)
        if count := bench.budget.public_instances:
            instances = sorted(instances, key=lambda named: named.instance.size)[:count]
        return bench.task.adopt(instances)


class TestSets:
    def __init__(self, splits: Sequence[TestSplit], instances: Path | None, data_dir: Path | None) -> None:
        self._splits, self._instances, self._suites = splits, instances, Suites(data_dir)
        self.unavailable = self._suites.unavailable
        """Why a public suite, or a run's own files, could not be had."""
        self.of, self._read = cache(self._of), cache(read_instances)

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
            return self._suites.environments(bench, *bench.task.suites)
        if split == "heldout" and bench.own_data:
            return self._own(bench, bench.own_data.path)
        return bench.task.environments(split, bench.budget.test_share)

    def _own(self, bench: Bench, path: Path) -> list[Environment]:
        if path.exists():
            return bench.task.adopt(self._read(path, bench.task.problem.name))
        self.unavailable[str(path)] = f"The held-out instances were in {path}, which is gone. Put it back."
        return []
