"""JSON: `{"instances": [...]}`, with the field names of the field's generators."""

import contextlib
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from hardcase.arrays import Floats
from hardcase.formats.text import bounded, count_of, found, whole, whole_loads
from hardcase.problems.binpack import Packing
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.flowshop import Shop
from hardcase.problems.knapsack import Knapsack
from hardcase.problems.mkp import Cargo
from hardcase.problems.op import Prizes
from hardcase.problems.own import Case
from hardcase.problems.problem import Named, Sized, require
from hardcase.problems.sites import Sites
from hardcase.problems.tsp import Cities
from hardcase.problems.vrptw import TimedDeliveries

Record = dict[str, Any]

SHAPES = ("a number", "a list of numbers", "a list of equally long lists of numbers")


def read[Instance: Sized](text: str, build: Callable[[Record], Instance]) -> list[Named[Instance]]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    records = document.get("instances") if isinstance(document, dict) else None
    if not isinstance(records, list):
        raise ValueError('expected {"instances": [...]}')
    instances = []
    for index, record in enumerate(records):
        try:
            require(isinstance(record, dict), "expected an object with named fields")
            instances.append(found(build(record)))
        except ValueError as error:
            raise ValueError(f"instances[{index}]: {error}") from None
    return instances


def packing(record: Record) -> Packing:
    key = "demands" if "demands" in record and "items" not in record else "items"
    return Packing(*whole_loads(_array(record, key, 1), _number(record, "capacity")))


def shop(record: Record) -> Shop:
    return Shop(whole(_array(record, "times", 2), "the time"))


def cities(record: Record) -> Cities:
    return Cities(Sites(_array(record, "coords", 2)))


def deliveries(record: Record) -> Deliveries:
    demands = _per_node(record, "demands", 1)
    demands[:1] = 0  # some generators draw one for the depot, and never use it
    return Deliveries(
        Sites(_per_node(record, "coords", 2)), *whole_loads(demands, _number(record, "capacity"))
    )


def timed_deliveries(record: Record) -> TimedDeliveries:
    return TimedDeliveries(
        deliveries(record), _per_node(record, "service_time", 1), _per_node(record, "time_windows", 2)
    )


def prizes(record: Record) -> Prizes:
    return Prizes(Sites(_array(record, "coords", 2)), _array(record, "prize", 1), _number(record, "maxlen"))


def knapsack(record: Record) -> Knapsack:
    return Knapsack(_array(record, "weights", 1), _array(record, "values", 1), _number(record, "capacity"))


def cargo(record: Record) -> Cargo:
    weights = _array(record, "weight", 2)
    require((weights <= 1).all(), "`weight` must be divided by the capacities, so that none is above 1")
    return Cargo(_array(record, "prize", 1), weights, np.ones(weights.shape[1]))


def _per_node(record: Record, key: str, axes: int) -> Floats:
    """Without the one node past `customers` that some generators add, and never serve."""
    values = _array(record, key, axes)
    if "customers" not in record:
        return values
    nodes = count_of(_number(record, "customers"), "customers") + 1
    require(len(values) - nodes in (0, 1), f"`{key}` needs {nodes} entries: the depot's and the customers'")
    return values[:nodes]


def _number(record: Record, key: str) -> float:
    return float(_array(record, key, 0))


def _array(record: Record, key: str, axes: int) -> Floats:
    require(key in record, f"`{key}` is missing")
    cells = np.array(record[key], dtype=object)
    is_numeric = cells.ndim == axes and set(map(type, cells.flat)) <= {int, float}
    require(is_numeric, f"`{key}` must be {SHAPES[axes]}")
    try:
        return bounded(cells.astype(np.float64))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"in `{key}`, {error}") from None


def case(record: Record) -> Case:
    """A user's own problem: lists of numbers become arrays, and all else stays as it is."""

    def converted(value: object) -> object:
        with contextlib.suppress(ValueError):  # rows of unequal length
            if isinstance(value, list) and (array := np.array(value)).dtype.kind in "biuf":
                return array
        return value

    return Case({name: converted(value) for name, value in record.items()})
