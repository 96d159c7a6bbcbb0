"""A small file in each layout, with what it holds."""

from dataclasses import fields, is_dataclass
from typing import NamedTuple

import numpy as np

from hardcase.problems.sites import Sites


class Sample(NamedTuple):
    problem: str
    text: str
    instances: list


def plain(value):
    """An instance as nested lists, in the order of its fields. Sites become their distances."""
    if isinstance(value, Sites):
        return value.distances.tolist()
    if is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in fields(value)]
    return np.asarray(value).tolist()


# The points (0, 0), (30, 40) and (31, 0): the last two are 40.0125 apart.
COORDS = "NODE_COORD_SECTION\n1 0 0\n2 30 40\n3 31 0\n"
DISTANCES = [[0, 50, 31], [50, 0, 40], [31, 40, 0]]
DEMANDS = "DEMAND_SECTION\n1 0\n2 14\n3 25\n"
DEPOT = "DEPOT_SECTION\n1\n-1\nEOF\n"
DELIVERIES = [DISTANCES, [0, 14, 25], 30]
TIMED = [DELIVERIES, [0, 10, 10], [[0, 200], [20, 90], [35, 120]]]
TIMES = [[11, 12], [21, 22], [31, 32]]
KNAPSACK = [[14, 25, 13], [19, 17, 12], 30]

SAMPLES = {
    "orlib.txt": Sample(
        "binpack",
        "2\n first\n 150 3 2\n42\n69\n67\n second\n 100.0 2 1\n36.6\n63.4\n",
        [[[42, 69, 67], 150], [[366, 634], 1000]],
    ),
    "bpplib.txt": Sample("binpack", "3\n150\n42\n69\n67\n", [[[42, 69, 67], 150]]),
    "cutting.txt": Sample("binpack", "2\n150\n42 2\n69 1\n", [[[42, 42, 69], 150]]),
    "taillard.txt": Sample(
        "flowshop",
        "".join(
            "number of jobs, number of machines, initial seed, upper bound and lower bound :\n"
            f"  3  2  123  {bound}  90\nprocessing times :\n 11 21 31\n 12 22 {last}\n"
            for bound, last in [(95, 32), (96, 33)]
        ),
        [[TIMES], [[*TIMES[:2], [31, 33]]]],
    ),
    "vrf.txt": Sample("flowshop", "3 2\n0 11 1 12\n0 21 1 22\n0 31 1 32\n", [[TIMES]]),
    "flowshop1.txt": Sample(
        "flowshop",
        "This file holds\n2 instances.\n+++++\n\n instance one\n\n+++++\nA 3x2 shop\n3 2\n0 11 1 12\n"
        "0 21 1 22\n0 31 1 32\n+++++\n instance two\n+++++\nA 2x2 shop\n2 2\n0 15 1 16\n"
        "0 17 1 18\n+++++ END OF DATA +++++\n",
        [[TIMES], [[[15, 16], [17, 18]]]],
    ),
    "jobs.txt": Sample("flowshop", "3 2\n11 12\n21 22\n31 32\n", [[TIMES]]),
    "machines.txt": Sample("flowshop", "3 2\n11 21 31\n12 22 32\n", [[TIMES]]),
    "jobs.csv": Sample("flowshop", "3,2\n11,12\n21,22\n31,32\n", [[TIMES]]),
    "points.tsp": Sample(
        "tsp",
        f"NAME : three\nCOMMENT : a: b\nTYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\n{COORDS}EOF\n",
        [[DISTANCES, 0]],
    ),
    "matrix.tsp": Sample(
        "tsp",
        "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
        "EDGE_WEIGHT_SECTION\n50 31\n40\nEOF\n",
        [[DISTANCES, 0]],
    ),
    "three.vrp": Sample(
        "cvrp",
        f"TYPE : CVRP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 30\n{COORDS}{DEMANDS}{DEPOT}",
        [DELIVERIES],
    ),
    "solomon.txt": Sample(
        "vrptw",
        "THREE\n\nVEHICLE\nNUMBER     CAPACITY\n  25         30\n\nCUSTOMER\n"
        "CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME\n \n"
        "  0  0  0  0  0  200  0\n  1  30  40  14  20  90  10\n  2  31  0  25  35  120  10\n",
        [TIMED],
    ),
    "windows.vrp": Sample(
        "vrptw",
        "TYPE : CVRPTW\nDIMENSION : 3\nVEHICLES : 2\nCAPACITY : 30\nSERVICE_TIME : 10\n"
        f"EDGE_WEIGHT_TYPE : EUC_2D\n{COORDS}{DEMANDS}"
        f"TIME_WINDOW_SECTION\n1 0 200\n2 20 90\n3 35 120\n{DEPOT}",
        [TIMED],
    ),
    "three.oplib": Sample(
        "op",
        f"TYPE : OP\nDIMENSION : 3\nCOST_LIMIT : 100\nEDGE_WEIGHT_TYPE : EUC_2D\n{COORDS}"
        f"NODE_SCORE_SECTION\n1 5\n2 16\n3 17\n{DEPOT}",
        [[DISTANCES, [5, 16, 17], 100]],
    ),
    "knapPI_3.csv": Sample(
        "knapsack",
        "first\nn 3\nc 30\nz 31\ntime 0.00\n1,19,14,1\n2,17,25,0\n3,12,13,1\n-----\n\n"
        "second\nn 1\nc 15\nz 16\ntime 0.00\n1,16,14,1\n-----\n",
        [KNAPSACK, [[14], [16], 15]],
    ),
    "items.kp": Sample("knapsack", "3 30\n19 14\n17 25\n12 13\n", [KNAPSACK]),
    "numbered.kp": Sample("knapsack", "3\n0 19 14\n1 17 25\n2 12 13\n30\n", [KNAPSACK]),
    "mknap.txt": Sample(
        "mkp",
        "2\n3 2 31.5\n19.5 17 12\n14 25 13\n4 5\n6\n30 12\n1 1 0\n7 8 19\n",
        [[[19.5, 17, 12], [[14, 4], [25, 5], [13, 6]], [30, 12]], [[7], [[8]], [19]]],
    ),
    "deliveries.json": Sample(
        "cvrp",
        '{"instances": [\n{"coords": [[0, 0], [30, 40]],\n"demands": [0, 14], "capacity": 30}\n]}\n',
        [[[[0, 50], [50, 0]], [0, 14], 30]],
    ),
}
