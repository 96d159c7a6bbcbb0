"""Runs trusted programs through a task's shell in this process, without the sandbox."""

import json
import runpy

import numpy as np

from hardcase.formats.files import read_instances


def control(task, name=None):
    path = next(path for path in task.controls if name in (None, path.stem))
    return runpy.run_path(str(path))[task.function]


def answer(task, function, instance, shell=None):
    shell, arguments, arrivals = (
        shell or type(task).shell,
        task.arguments(instance, 0),
        task.arrivals(instance),
    )
    if arrivals is None:
        return np.asarray(shell(function, *arguments), float)
    return np.fromiter(shell(function, *arguments, arrivals), float)


def objective(task, function, instance, testing=False):
    solved = task.solve(instance, answer(task, function, instance), 0, testing)
    return task.problem.objective(instance, solved.solution)


def mean_objective(task, function, environments, testing=False):
    return np.mean([objective(task, function, task.instance(each), testing) for each in environments])


def oracle(shared, task, name):
    """Each instance of an oracle file, with its record."""
    path = shared / "oracles" / f"{name}.json"
    instances = [named.instance for named in read_instances(path, task.problem.name)]
    return list(zip(instances, json.loads(path.read_text())["instances"], strict=True))
