"""The routing problems: TSPLIB, CVRPLIB and OPLib files, and Solomon's layout for time windows."""

import re

import numpy as np

from hardcase.arrays import Ints
from hardcase.formats.text import Line, found, require_at_most, table, whole_loads
from hardcase.formats.tsplib import Document, require_room_to_round
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.op import Prizes
from hardcase.problems.problem import Named, require
from hardcase.problems.sites import MAX_NODES, Metric, Sites
from hardcase.problems.tsp import Cities
from hardcase.problems.vrptw import TimedDeliveries

UNROUNDED = re.compile(r"CMT\d+|Golden_\d+|Li_\d+|Tai\d+[a-d]?", re.IGNORECASE)
"""CVRPLIB's sets whose values are for unrounded distances, although their files say EUC_2D."""

# The fleet is free, and a service time binds only together with a limit on time.
DELIVERIES = {
    "CAPACITY",
    "DEMAND_SECTION",
    "DEPOT_SECTION",
    "VEHICLES",
    "SERVICE_TIME",
    "SERVICE_TIME_SECTION",
}


def read_tsp(lines: list[Line]) -> list[Named[Cities]]:
    document = Document(lines, ("TSP", "ATSP"))
    return [found(Cities(document.sites(np.arange(document.nodes))), document.name)]


def read_cvrp(lines: list[Line]) -> list[Named[Deliveries]]:
    document = Document(lines, ("CVRP", "DCVRP", "ACVRP", "VRP"), DELIVERIES)
    euclidean: Metric = "exact" if UNROUNDED.fullmatch(document.name) else "round"
    return [found(_deliveries(document, document.depot_first(), euclidean), document.name)]


def read_op(lines: list[Line]) -> list[Named[Prizes]]:
    document = Document(lines, ("OP",), {"COST_LIMIT", "NODE_SCORE_SECTION", "DEPOT_SECTION"})
    order = document.depot_first()
    scores = document.per_node("NODE_SCORE_SECTION", 1)[order, 0]
    return [found(Prizes(document.sites(order), scores, document.number("COST_LIMIT")), document.name)]


def read_vrptw(lines: list[Line]) -> list[Named[TimedDeliveries]]:
    if not any(line.text.upper().startswith("DIMENSION") for line in lines):
        return [found(_solomon(lines), lines[0].text)]
    document = Document(lines, ("VRPTW", "CVRPTW", "CVRP"), {*DELIVERIES, "TIME_WINDOW_SECTION"})
    order = document.depot_first()
    service_times = np.zeros(document.nodes)
    if "SERVICE_TIME_SECTION" in document.sections:
        service_times = document.per_node("SERVICE_TIME_SECTION", 1)[order, 0]
    elif "SERVICE_TIME" in document.values:
        service_times[1:] = document.number("SERVICE_TIME")
    windows = document.per_node("TIME_WINDOW_SECTION", 2)[order]
    deliveries = _deliveries(document, order, "tenths")
    return [found(TimedDeliveries(deliveries, service_times, windows), document.name)]


def _deliveries(document: Document, order: Ints, euclidean: Metric) -> Deliveries:
    sites = document.sites(order, euclidean)
    demands = document.per_node("DEMAND_SECTION", 1)[order, 0]
    return Deliveries(sites, *whole_loads(demands, document.number("CAPACITY")))


def _solomon(lines: list[Line]) -> TimedDeliveries:
    """A name; `vehicles capacity` and then the nodes, each under a line of headings."""
    fleet = _after(lines, "CAPACITY")
    _, capacity = fleet[0].numbers(2, "the number of vehicles and their capacity")
    nodes = _after(fleet, "XCOORD")
    require_at_most(len(nodes), MAX_NODES, "nodes")
    rows = table(nodes, 7)
    # Solomon's own pages count from 1, and most copies from 0.
    for line, label, expected in zip(
        nodes, rows[:, 0], np.arange(len(rows)) + (rows[0, 0] == 1), strict=True
    ):
        if label != expected:
            raise line.unexpected(f"customer {expected}")
    _require_complete(lines[0].text, len(rows) - 1)
    coords = rows[:, 1:3].copy()
    require_room_to_round(coords)
    deliveries = Deliveries(Sites(coords, "tenths"), *whole_loads(rows[:, 3], capacity))
    return TimedDeliveries(deliveries, rows[:, 6].copy(), rows[:, 4:6].copy())


def _require_complete(name: str, customers: int) -> None:
    """The layout has no count, but Solomon's names and Gehring and Homberger's imply one."""
    if public := re.fullmatch(r"(?:C|R|RC)[12](?:\d\d|_(10|[2468])_?\d+)", name, re.IGNORECASE):
        sizes = [100 * int(public[1])] if public[1] else [25, 50, 100]
        require(
            customers in sizes,
            f"{name} has {' or '.join(map(str, sizes))} customers, not {customers} (is the file cut short?); "
            "if you shortened it, give it another name on its first line",
        )


def _after(lines: list[Line], heading: str) -> list[Line]:
    at = next((at for at, line in enumerate(lines) if heading in line.text.upper()), len(lines))
    require(at + 1 < len(lines), f"Solomon's layout needs a heading with {heading}, and numbers under it")
    return lines[at + 1 :]
