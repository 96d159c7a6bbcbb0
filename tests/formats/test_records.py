import json
import re

import pytest

from hardcase.errors import HardcaseError
from hardcase.formats.files import read_instances
from hardcase.problems.flowshop import FLOWSHOP
from hardcase.problems.tsp import TSP
from tests.support.instance_files import plain

COORDS = [[0, 0], [0.75, 1]]
DISTANCES = [[0, 1.25], [1.25, 0]]


def document(*records):
    return json.dumps({"task": "ignored", "instances": records})


@pytest.mark.parametrize(
    ("problem", "record", "expected"),
    [
        ("binpack", {"items": [3, 1], "capacity": 4, "objective": {"any": "thing"}}, [[3, 1], 4]),
        ("binpack", {"demands": [3.0, 1.0], "capacity": 4}, [[3, 1], 4]),
        ("binpack", {"items": [0.1, 0.2], "capacity": 0.3}, [[1, 2], 3]),
        ("flowshop", {"times": [[1, 2], [3, 4]]}, [[[1, 2], [3, 4]]]),
        ("tsp", {"coords": COORDS}, [DISTANCES, 0]),
        ("cvrp", {"coords": COORDS, "demands": [7, 2], "capacity": 5}, [DISTANCES, [0, 2], 5]),
        ("op", {"coords": COORDS, "prize": [0.01, 1], "maxlen": 3}, [DISTANCES, [0.01, 1], 3]),
        ("knapsack", {"weights": [0.5], "values": [2], "capacity": 1.5}, [[0.5], [2], 1.5]),
        ("mkp", {"prize": [2], "weight": [[0.5, 0.25]]}, [[2], [[0.5, 0.25]], [1, 1]]),
        (
            "vrptw",
            {
                "coords": [*COORDS, [0.5, 0.5]],
                "demands": [0, 2, 9],
                "capacity": 5,
                "customers": 1,
                "service_time": [0, 0.5, 0.5],
                "time_windows": [[0, 5], [1, 2], [0, 0]],
            },
            [[DISTANCES, [0, 2], 5], [0, 0.5], [[0, 5], [1, 2]]],
        ),
    ],
)
def test_fields(read, problem, record, expected):
    assert plain(read(problem, document(record))[0].instance) == expected


@pytest.mark.parametrize(
    ("problem", "record", "cause"),
    [
        ("binpack", {"items": [3]}, "`capacity` is missing"),
        ("binpack", {"items": [], "capacity": 4}, "at least one item"),
        ("binpack", {"items": [3, True], "capacity": 4}, "`items` must be a list of numbers"),
        ("binpack", {"items": [3], "capacity": "4"}, "`capacity` must be a number"),
        ("binpack", {"items": [10**400], "capacity": 4}, "in `items`"),
        ("flowshop", {"times": [[1, 2], [3]]}, "equally long lists"),
        ("flowshop", {"times": [[1.5]]}, "1.5 is not a whole number"),
        ("tsp", {"coords": [[0, 0], [1, float("nan")]]}, "in `coords`, a value is not a number"),
        ("tsp", {"coords": [[0, 0, 0], [1, 1, 1]]}, "two coordinates"),
        ("tsp", COORDS, "an object with named fields"),
        ("cvrp", {"coords": COORDS, "demands": [2], "capacity": 5}, "one demand for each node"),
        ("cvrp", {"coords": COORDS, "demands": [0, 2], "capacity": 5, "customers": 2}, "needs 3 entries"),
        ("mkp", {"prize": [2], "weight": [[30, 20]]}, "divided by the capacities"),
    ],
)
def test_a_faulty_record_is_named(read, problem, record, cause):
    with pytest.raises(HardcaseError, match=r"mine\.txt.*instances\[0\]: .*" + re.escape(cause)):
        read(problem, document(record))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[1]", '{"instances": [...]}'), (document(), "no instances"), ("[" * 100_000, "not valid JSON")],
    ids=["list", "empty", "deep"],
)
def test_a_faulty_document(read, text, cause):
    with pytest.raises(HardcaseError, match=re.escape(cause)):
        read("tsp", text)


@pytest.mark.parametrize(
    ("file", "problem", "sizes"),
    [
        ("bpp_offline_aco", "binpack", {120}),
        ("bpp_online", "binpack", {1000, 5000}),
        ("cvrp_aco", "cvrp", {50}),
        ("cvrp_construct", "cvrp", {20, 50}),
        ("kp_construct", "knapsack", {50, 100}),
        ("mkp_aco", "mkp", {100}),
        ("op_aco", "op", {50}),
        ("tsp_gls", "tsp", {50, 100, 200}),
        ("vrptw_construct", "vrptw", {20, 50}),
    ],
)
def test_the_generators_files_are_read(shared, file, problem, sizes):
    instances = read_instances(shared / "oracles" / f"{file}.json", problem)
    assert {named.instance.size for named in instances} == sizes


@pytest.mark.parametrize(
    ("file", "problem", "key"), [("tsp_construct", TSP, "nearest"), ("fssp_gls", FLOWSHOP, "neh")]
)
def test_rows_keep_their_order_and_give_the_recorded_objectives(shared, file, problem, key):
    path = shared / "oracles" / f"{file}.json"
    expected = [record["objective"][key] for record in json.loads(path.read_text())["instances"]]
    assert [problem.reference(it.instance) for it in read_instances(path, problem.name)] == pytest.approx(
        expected
    )
