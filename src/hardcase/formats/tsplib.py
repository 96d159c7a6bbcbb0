"""TSPLIB's layout of keywords and sections (Reinelt, TSPLIB 95), which CVRPLIB and OPLib share."""

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.formats.text import (
    Line,
    Unsupported,
    count_of,
    is_number,
    numbers,
    quoted,
    require_at_most,
    require_count,
    table,
)
from hardcase.problems.problem import require
from hardcase.problems.sites import MAX_NODES, Metric, Sites

KEYWORD = re.compile(r"([A-Za-z][A-Za-z0-9_]*)\s*(:?)\s*(.*)")

METRICS: dict[str, Metric] = {
    "EUC_2D": "round",
    "CEIL_2D": "ceil",
    "ATT": "att",
    "GEO": "geo",
    "EXACT_2D": "exact",
}
NORMS = {"EUC": "euclidean", "MAN": "cityblock", "MAX": "chebyshev"}
MOTOR_SPEEDS = {"XRAY1": (1.0, 1.0, 1.0), "XRAY2": (1.25, 1.5, 1.15)}
COMPUTED = ("MAN_2D", "MAX_2D", "EUC_3D", "MAN_3D", "MAX_3D", *MOTOR_SPEEDS)

# In a symmetric matrix, one triangle by columns is the other by rows.
UPPER = {"UPPER_ROW": 1, "LOWER_COL": 1, "UPPER_DIAG_ROW": 0, "LOWER_DIAG_COL": 0}
LOWER = {"LOWER_ROW": 1, "UPPER_COL": 1, "LOWER_DIAG_ROW": 0, "UPPER_DIAG_COL": 0}

GENERAL = {"NAME", "COMMENT", "DIMENSION", "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION"}
REMARKS = {"DISPLAY_DATA_SECTION", "TSPSOL", "BEST_KNOWN", "OPTIMUM", "OPTIMAL_VALUE"}
CONSTRAINTS = {
    "DISTANCE": "a limit on each route's length",
    "FIXED_EDGES_SECTION": "fixed edges",
    "EDGE_DATA_SECTION": "an incomplete graph",
    "TIME_WINDOW_SECTION": "time windows",
}


class Document:
    """A file of one of `types`, in which nothing but `keywords` may constrain a solution."""

    def __init__(self, lines: list[Line], types: tuple[str, ...], keywords: Collection[str] = ()) -> None:
        self.values: dict[str, Line] = {}
        self.sections: dict[str, list[Line]] = {}
        self.has_end = False
        self._split(lines)
        if self.word("TYPE", types[0]) not in types:
            raise Unsupported(f"its TYPE is {quoted(self.word('TYPE'))}, not {types[0]}")
        self.nodes = count_of(self.number("DIMENSION"), "nodes")
        require_at_most(self.nodes, MAX_NODES, "nodes")
        limits = [key for key, line in self.values.items() if is_number(line.text) and float(line.text)]
        for key in [*limits, *self.sections]:
            if key not in {*GENERAL, *REMARKS, *keywords}:
                raise Unsupported(f"it has {CONSTRAINTS.get(key, 'a constraint that is not known')} ({key})")

    def _split(self, lines: list[Line]) -> None:
        section = None
        for line in lines:
            keyword = KEYWORD.fullmatch(line.text)
            if self.has_end and line.text.upper() != "EOF":
                raise line.unexpected("nothing after EOF")
            if not keyword and section is not None:
                section.append(line)
                continue
            key, colon, rest = (keyword[1].upper(), keyword[2], keyword[3]) if keyword else ("", "", "")
            if key != "COMMENT" and (key in self.values or key in self.sections):
                raise line.fault(f"{key} is given twice")
            if key == "EOF":
                self.has_end = True
            elif key.endswith("_SECTION"):
                section = self.sections[key] = [Line(line.number, rest)] if rest else []
            elif colon:
                self.values[key], section = Line(line.number, rest), None
            else:
                raise line.unexpected("`KEYWORD : value` or a section")

    @property
    def name(self) -> str:
        return self.values["NAME"].text if "NAME" in self.values else ""

    def word(self, key: str, default: str = "") -> str:
        words = self.values[key].text.upper().split() if key in self.values else []
        require(words or default, f"{key} is missing")
        return words[0] if words else default

    def number(self, key: str) -> float:
        require(key in self.values, f"{key} is missing")
        return float(self.values[key].numbers(1, f"a number for {key}")[0])

    def section(self, key: str) -> list[Line]:
        require(
            key in self.sections, f"{key} is missing" + ("" if self.has_end else " (is the file cut short?)")
        )
        return self.sections[key]

    def per_node(self, key: str, width: int) -> Floats:
        """A section's rows in the order of their node numbers."""
        rows = table(self.section(key), 1 + width)
        require_count(len(rows), self.nodes, f"rows in {key}")
        rows = rows[np.argsort(rows[:, 0])]
        labels = self.first_node + np.arange(self.nodes)
        require(
            (rows[:, 0] == labels).all(), f"{key} must list each node from {labels[0]} to {labels[-1]} once"
        )
        return rows[:, 1:]

    @cached_property
    def first_node(self) -> int:
        """Nodes count from 1, but some writers count from 0."""
        keys = ("NODE_COORD_SECTION", "DEMAND_SECTION", "NODE_SCORE_SECTION")
        return 0 if any(line.words[0] == "0" for key in keys for line in self.sections.get(key, [])) else 1

    def depot_first(self) -> Ints:
        """The nodes' order with the depot moved to the front."""
        if self.has_end and "DEPOT_SECTION" not in self.sections:
            return np.arange(self.nodes)
        listed = numbers(self.section("DEPOT_SECTION")).tolist()
        is_closed = listed[-1:] == [-1]
        depots = [node - self.first_node for node in listed[: len(listed) - is_closed]]
        require(is_closed or self.has_end, "DEPOT_SECTION does not end in -1 (is the file cut short?)")
        require(
            depots and all(node in range(self.nodes) for node in depots), "DEPOT_SECTION must name a node"
        )
        if len(depots) > 1:
            raise Unsupported(f"it has {len(depots)} depots")
        return np.argsort(np.arange(self.nodes) != depots[0], kind="stable")

    def sites(self, order: Ints, euclidean: Metric = "round") -> Sites:
        """`euclidean` is what EUC_2D means, which differs between the libraries."""
        kind = self.word("EDGE_WEIGHT_TYPE")
        if kind == "EXPLICIT":
            return Sites(matrix=self._explicit()[np.ix_(order, order)])
        if kind not in METRICS and kind not in COMPUTED:
            raise Unsupported(f"its EDGE_WEIGHT_TYPE is {quoted(kind)}")
        require("EDGE_WEIGHT_SECTION" not in self.sections, f"it has both {kind} and an EDGE_WEIGHT_SECTION")
        coords = self.per_node("NODE_COORD_SECTION", 3 if "3D" in kind or kind in MOTOR_SPEEDS else 2)[order]
        metric = euclidean if kind == "EUC_2D" else METRICS.get(kind)
        if metric not in ("exact", "geo"):
            require_room_to_round(coords)
        return Sites(coords, metric) if metric else Sites(matrix=_computed(kind, coords))

    def _explicit(self) -> Floats:
        layout, nodes = self.word("EDGE_WEIGHT_FORMAT"), self.nodes
        weights = numbers(self.section("EDGE_WEIGHT_SECTION"))
        if layout == "FULL_MATRIX":
            require_count(len(weights), nodes**2, "distances")
            matrix = weights.reshape(nodes, nodes)
            if (matrix != matrix.T).any():
                raise Unsupported("its distances are asymmetric")
        else:
            offset = (UPPER | LOWER).get(layout, -1)
            require(offset >= 0, f"{quoted(layout)} is not a layout for EXPLICIT distances")
            require_count(len(weights), nodes * (nodes + 1) // 2 - offset * nodes, "distances")
            triangle = np.tri(nodes, k=-offset, dtype=bool)
            matrix = np.zeros((nodes, nodes))
            matrix[triangle.T if layout in UPPER else triangle] = weights
            matrix = matrix + matrix.T
        np.fill_diagonal(matrix, 0)  # often a large number, to forbid staying put
        return matrix


def require_room_to_round(coords: Floats) -> None:
    require(
        np.ptp(coords, axis=0).max() > 1 or (coords == np.rint(coords)).all(),
        "this format rounds distances, which would leave nothing of points in a unit square; "
        "scale them up, or use JSON",
    )


def _computed(kind: str, coords: Floats) -> Floats:
    from scipy.spatial.distance import cdist  # slow to import, and these metrics are rare

    if kind in MOTOR_SPEEDS:
        # The time that the slowest of three motors takes, of which the first turns full circle.
        speeds = MOTOR_SPEEDS[kind]
        turn = np.abs(coords[:, :1] - coords[:, 0])
        lengths = np.minimum(turn, np.abs(turn - 360)) / speeds[0]
        for axis in 1, 2:
            np.maximum(lengths, np.abs(coords[:, axis, None] - coords[:, axis]) / speeds[axis], out=lengths)
        lengths *= 100
    else:
        lengths = cdist(coords, coords, NORMS[kind[:3]])
    rounded: Floats = np.floor(lengths + 0.5)
    return rounded
