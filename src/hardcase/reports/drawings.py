"""Solutions as SVG paths: routes, packings, Gantt charts and knapsacks."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.problems import binpack, cvrp, flowshop, knapsack, mkp, op, tsp, vrptw
from hardcase.problems.sites import Sites
from hardcase.reports.palette import COLOURS, INK, MUTED, colour
from hardcase.tasks.task import Task

WIDTH = 1000

_MOST_MARKS = 6000
_MOST_EMBEDDED = 1500  # finding coordinates for a matrix takes cubic time
_MOST_BINS = 160
_PALE, _ITEM, _WASTE = "#b9bfc6", "#7fb0d3", "#eda26b"


class Mark(NamedTuple):
    path: str
    fill: str = "none"
    stroke: str = "none"
    width: float = 0


class Drawing(NamedTuple):
    height: int
    marks: list[Mark]
    caption: str


def can_draw(task: Task[Any]) -> bool:
    return task.problem.objective in _DRAWERS


def draw(task: Task[Any], instance: Any, solution: Floats) -> Drawing | None:
    """None for an instance that is too large to make out."""
    return _DRAWERS[task.problem.objective](instance, solution.astype(np.int64))


def _tour(cities: tsp.Cities, tour: Ints) -> Drawing | None:
    if (points := _points(cities.sites)) is None:
        return None
    return Drawing(WIDTH, [_loop(points[tour], colour(0)), _dots(points, INK, len(points))], "")


def _routes(deliveries: cvrp.Deliveries, walk: Ints) -> Drawing | None:
    if (points := _points(deliveries.sites)) is None:
        return None
    routes = [route for part in np.split(walk, np.flatnonzero(walk == 0)) if len(route := part[part > 0])]
    spokes = "".join(_line(points[[route[0], 0, route[-1]]]) for route in routes)
    marks = [Mark(spokes, stroke=_PALE, width=1.5)]
    for index, route in enumerate(routes):
        marks.append(Mark(_line(points[route]), stroke=colour(index), width=4))
        marks.append(_dots(points[route], colour(index), len(points)))
    return Drawing(WIDTH, [*marks, _depot(points)], f"{len(routes)} routes. Trips to the depot are grey.")


def _prizes(prizes: op.Prizes, route: Ints) -> Drawing | None:
    if (points := _points(prizes.sites)) is None:
        return None
    marks = [_dots(points, _PALE, len(points)), _loop(points[np.r_[0, route]], colour(0))]
    marks += [_dots(points[route], INK, len(points)), _depot(points)]
    return Drawing(WIDTH, marks, f"{len(route)} of {prizes.size - 1} nodes visited.")


def _packing(packing: binpack.Packing, bins: Ints) -> Drawing:
    height = 420
    loads = np.bincount(bins, weights=packing.items)
    order = np.argsort(-loads, kind="stable")[: np.count_nonzero(loads)]
    unit, marks = height / packing.capacity, [Mark(_boxes([(0, 0, WIDTH, height)]), _WASTE)]
    if len(order) > _MOST_BINS or packing.size > _MOST_MARKS:
        x = np.arange(0, WIDTH + 1, 2)
        tops = height - unit * loads[order[np.minimum(x * len(order) // WIDTH, len(order) - 1)]]
        outline = np.column_stack([np.r_[0, x, WIDTH], np.r_[height, tops, height]])
        marks.append(Mark(_line(outline), _ITEM))
    else:
        step, boxes = WIDTH / len(order), []
        for place, each in enumerate(order):
            sizes = unit * packing.items[bins == each]
            boxes += [(place * step, height - y, step, h) for y, h in zip(sizes.cumsum(), sizes, strict=True)]
        marks.append(Mark(_boxes(boxes), _ITEM, "#fff", 1.8))
    return Drawing(height, marks, "The fullest bin is first, and unused room is orange.")


def _gantt(shop: flowshop.Shop, order: Ints) -> Drawing | None:
    if shop.times.size > _MOST_MARKS:
        return None
    height, machines = 420, shop.times.shape[1]
    ends = flowshop.completion_times.py_func(shop.times, order)[1:, 1:]  # quicker than starting numba
    unit, lane = WIDTH / max(ends.max(), 1), height / machines
    marks = []
    for shade, fill in enumerate(COLOURS[:6]):
        boxes = [
            (unit * (ends[place, machine] - time), machine * lane, unit * time, 0.8 * lane)
            for place in range(shop.size)
            if order[place] % 6 == shade
            for machine, time in enumerate(shop.times[order[place]])
        ]
        marks.append(Mark(_boxes(boxes), fill, "#fff", 0.6))
    return Drawing(height, marks, f"{shop.size} jobs on {machines} machines, one lane for each.")


def _items(weights: Floats, values: Floats, packed: Ints, caption: str) -> Drawing | None:
    if len(values) > _MOST_MARKS:
        return None
    height, margin = 600, 20
    x, y = (each / (each.max() or 1) for each in (weights, values))
    points = np.column_stack([margin + x * (WIDTH - 2 * margin), height - margin - y * (height - 2 * margin)])
    marks = [Mark(f"M2 0V{height - 2}H{WIDTH}", stroke=MUTED, width=1.5), _dots(points, _PALE, len(x) // 2)]
    marks.append(_dots(points[packed], colour(0), len(x) // 2))
    return Drawing(height, marks, f"Value against weight. Blue is packed: {len(packed)} items, {caption}.")


def _knapsack(sack: knapsack.Knapsack, packed: Ints) -> Drawing | None:
    return _items(sack.weights, sack.values, packed, f"{sack.weights[packed].sum() / sack.capacity:.1%} full")


def _cargo(cargo: mkp.Cargo, packed: Ints) -> Drawing | None:
    fullest = cargo.unit_weights[packed].sum(axis=0).max()
    return _items(
        cargo.unit_weights.sum(axis=1), cargo.prizes, packed, f"{fullest:.1%} of the tightest limit"
    )


def _points(sites: Sites) -> Floats | None:
    """North is up, and the picture is centred."""
    given = sites.coords is not None and sites.matrix is None and sites.metric != "geo"
    if len(sites) > (_MOST_MARKS if given else _MOST_EMBEDDED):
        return None
    plane = sites.unit_coords
    centred = (plane - (plane.min(axis=0) + plane.max(axis=0)) / 2) / (np.ptp(plane, axis=0).max() or 1)
    points: Floats = WIDTH * (0.5 + 0.95 * centred * [1, -1])
    return points


def _line(points: Floats) -> str:
    return "M" + " ".join(f"{x:.0f} {y:.0f}" for x, y in points)


def _loop(points: Floats, stroke: str) -> Mark:
    return Mark(_line(points) + "Z", stroke=stroke, width=4 if len(points) < 500 else 2)


def _dots(points: Floats, stroke: str, crowd: int) -> Mark:
    width = round(float(np.clip(130 / np.sqrt(crowd + 1), 3, 16)), 1)
    return Mark("".join(f"M{x:.0f} {y:.0f}h0" for x, y in points), stroke=stroke, width=width)


def _depot(points: Floats) -> Mark:
    x, y = points[0]
    return Mark(_boxes([(x - 13, y - 13, 26, 26)]), INK, "#fff", 3)


def _boxes(boxes: Iterable[tuple[float, float, float, float]]) -> str:
    return "".join(f"M{x:.1f} {y:.1f}h{w:.1f}v{h:.1f}h{-w:.1f}z" for x, y, w, h in boxes)


# By the function that reads a solution, since a user's own problem may share a name with one of ours.
_DRAWERS: dict[object, Callable[[Any, Ints], Drawing | None]] = {
    tsp.TSP.objective: _tour,
    cvrp.CVRP.objective: _routes,
    vrptw.VRPTW.objective: lambda timed, walk: _routes(timed.deliveries, walk),
    op.OP.objective: _prizes,
    binpack.BINPACK.objective: _packing,
    flowshop.FLOWSHOP.objective: _gantt,
    knapsack.KNAPSACK.objective: _knapsack,
    mkp.MKP.objective: _cargo,
}
