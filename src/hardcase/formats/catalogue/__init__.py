"""What is known of the public instances: a TOML file for each suite, beside this one.

`folders` says where the files are, locally and under the download address, with their SHA-256. `families`
gives each instance's best-known value and `fingerprint`, by which it is recognised in any file.
"""

import hashlib
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from hardcase.problems.problem import Named
from hardcase.problems.sites import Sites
from hardcase.seeds import seed_at

PROBLEMS = {
    "orlib-binpack": "binpack",
    "cvrplib": "cvrp",
    "taillard": "flowshop",
    "vrf": "flowshop",
    "tsplib": "tsp",
    "solomon": "vrptw",
    "orlib-mkp": "mkp",
    "oplib": "op",
}

CONTENT: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "binpack": lambda it: (it.items, it.capacity),
    "cvrp": lambda it: (it.sites, it.demands, it.capacity),
    "flowshop": lambda it: (it.times,),
    "tsp": lambda it: (it.sites,),
    "vrptw": lambda it: (*CONTENT["cvrp"](it.deliveries), it.service_times, it.time_windows),
    "mkp": lambda it: (it.prizes, it.weights, it.capacities),
    "op": lambda it: (it.sites, it.prizes, it.max_length),
}


@dataclass(frozen=True)
class File:
    path: str
    """Under the data folder."""
    address: str
    """Under the download address."""
    sha256: str


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    best: float
    fingerprint: str
    seed: int = 0
    """Taillard's, from which the instance regenerates."""
    shuffle: bool = False
    """The file lists the items in the order of an optimal packing."""

    def named(self, instance: Any) -> Named[Any]:
        if self.shuffle:
            # The legacy generator, because NumPy keeps its stream the same in every version.
            shuffler = np.random.RandomState(seed_at("shuffle", self.name))
            instance = replace(instance, items=shuffler.permutation(instance.items))
        return Named(self.name, instance, self.family, float(self.best))


def files_of(suite: str) -> list[File]:
    return [
        File(f"{folder['local']}/{name}", f"{folder['remote']}/{name}", sha256)
        for folder in _load(suite).get("folders", [])
        for name, sha256 in folder["sha256"].items()
    ]


def entries_of(suite: str) -> list[Entry]:
    return [
        Entry(name, family, **facts)
        for family, members in _load(suite)["families"].items()
        for name, facts in members.items()
    ]


def matches(problem: str, instance: Any) -> list[Entry]:
    """The public instances with the same content. A few differ in nothing but name and fleet size."""
    known = _by_fingerprint(problem)
    return known.get(fingerprint(problem, instance), []) if known else []


def fingerprint(problem: str, instance: Any) -> str:
    digest = hashlib.sha256()
    for part in CONTENT[problem](instance):
        if isinstance(part, Sites):
            digest.update(part.metric.encode())
            part = part.coords if part.matrix is None else part.matrix
        digest.update(str(np.shape(part)).encode())
        digest.update(np.ascontiguousarray(part, dtype="<f8").data)
    return digest.hexdigest()[:16]


@cache
def _by_fingerprint(problem: str) -> dict[str, list[Entry]]:
    known: dict[str, list[Entry]] = {}
    for suite in (suite for suite, its_problem in PROBLEMS.items() if its_problem == problem):
        for entry in entries_of(suite):
            known.setdefault(entry.fingerprint, []).append(entry)
    return known


@cache
def _load(suite: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{suite}.toml").read_text(encoding="utf-8"))
