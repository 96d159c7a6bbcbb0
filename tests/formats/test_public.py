"""The public suites against their tables and published solutions."""

import csv
import logging
import re
from collections import Counter

import numpy as np
import pytest
import vrplib
from scipy.optimize import linprog

from hardcase.errors import HardcaseError, ProgramFault
from hardcase.formats import catalogue
from hardcase.formats.files import read_instances
from hardcase.formats.public import load_suite
from hardcase.problems.cvrp import CVRP
from hardcase.problems.flowshop import FLOWSHOP
from hardcase.problems.op import OP
from hardcase.problems.tsp import TSP
from hardcase.problems.vrptw import VRPTW
from tests.support.instance_files import plain

REFUSED = {"cvrplib": {"CMT6", "CMT8", "CMT9", "CMT10", "CMT13", "CMT14"}, "tsplib": {"linhp318"}}
FAULTY_SOLUTIONS = {"B-n50-k8": "infeasible", "B-n57-k7": 1155, "E-n30-k3": 537}
SUPERSEDED_SOLUTIONS = {"X-n284-k15", "X-n384-k52", "X-n641-k35", "X-n801-k40"}


@pytest.fixture
def data(shared):
    return shared / "benchmarks"


def table(path, **options):
    return list(csv.DictReader(path.read_text().splitlines(), **options))


def one_at_a_time(suite, data):
    """Lets go of each instance, and so of its distance matrix, after use."""
    instances = load_suite(suite, data)
    while instances:
        yield instances.pop()


def walk(path):
    return np.array([node for route in vrplib.read_solution(path)["routes"] for node in (*route, 0)], float)


def nodes_after(section, path):
    return np.array(path.read_text().split(section)[1].split("-1")[0].split(), float) - 1


@pytest.mark.parametrize("suite", [suite for suite in catalogue.PROBLEMS if suite != "vrf"])
def test_every_instance_is_read_with_its_value_or_refused_by_name(data, suite, caplog):
    values = {row["instance"]: float(row["value"]) for row in table(data / suite / "best_known.csv")}
    refused = REFUSED.get(suite, set())
    expected = {name: value for name, value in values.items() if name not in refused}
    with caplog.at_level(logging.WARNING):
        from_folder = read_instances(data / suite, catalogue.PROBLEMS[suite])
    assert {named.name: named.best_known for named in from_folder} == expected
    assert set(re.findall(r"(\w+)\.(?:vrp|tsp)", caplog.text)) == refused
    assert len(caplog.records) == bool(refused)
    loaded = load_suite(suite, data) + (load_suite("vrf", data) if suite == "taillard" else [])
    assert sorted((named.name, named.best_known) for named in loaded) == sorted(expected.items())


@pytest.mark.parametrize("suite", [suite for suite in catalogue.PROBLEMS if suite != "taillard"])
def test_addresses_and_checksums_are_the_recorded_ones(data, suite):
    folder = "taillard" if suite == "vrf" else suite
    recorded = {
        catalogue.File(f"{folder}/{row['file']}", "{repository}/{commit}/{path}".format(**row), row["sha256"])
        for row in table(data / folder / "sources.csv")
    }
    assert recorded >= set(catalogue.files_of(suite)) != set()


def test_cvrplibs_solutions_recompute(data):
    differing = {}
    for named in one_at_a_time("cvrplib", data):
        path = data / "cvrplib" / named.family / f"{named.name}.sol"
        try:
            length = CVRP.objective(named.instance, walk(path))
        except ProgramFault as fault:
            differing[named.name] = fault.status
            continue
        if named.name in SUPERSEDED_SOLUTIONS:
            assert named.best_known < length == vrplib.read_solution(path)["cost"]
        elif round(length, 2) != named.best_known:
            differing[named.name] = length
    assert differing == FAULTY_SOLUTIONS


def test_tsplibs_optimal_tours_recompute(data):
    tours = list((data / "tsplib").glob("*.opt.tour"))
    assert len(tours) == 22
    for path in tours:
        (named,) = read_instances(path.with_name(path.name.replace(".opt.tour", ".tsp")), "tsp")
        assert TSP.objective(named.instance, nodes_after("TOUR_SECTION", path)) == named.best_known, path.name


def test_solomons_solutions_recompute(data):
    for named in load_suite("solomon", data):
        length = VRPTW.objective(named.instance, walk(data / "solomon" / f"{named.name}.sol"))
        assert length == pytest.approx(named.best_known, abs=1e-6), named.name


def test_oplibs_solutions_recompute(data):
    for named in one_at_a_time("oplib", data):
        route = nodes_after("NODE_SEQUENCE_SECTION", data / "oplib" / named.family / f"{named.name}.sol")
        assert OP.objective(named.instance, route[1:]) == named.best_known, named.name


def test_taillards_schedules_recompute(data):
    schedules = table(data / "taillard/Taillard_UB_Schedules_v9.csv", delimiter=";")
    for named, row in zip(load_suite("taillard", None), schedules, strict=True):
        order = np.array(row["Permutation"].split(), float) - 1
        assert FLOWSHOP.objective(named.instance, order) == named.best_known, named.name


def test_knapsacks_have_their_published_linear_bounds(data):
    notes = {row["instance"]: row["note"] for row in table(data / "orlib-mkp/best_known.csv")}
    for named in load_suite("orlib-mkp", data):
        cargo = named.instance
        bound = -linprog(-cargo.prizes, cargo.weights.T, cargo.capacities, bounds=(0, 1)).fun
        assert bound == pytest.approx(float(notes[named.name].split()[-1]), abs=0.01), named.name


def test_taillard_regenerates_as_in_the_files(data):
    in_files = {named.name: plain(named.instance) for named in read_instances(data / "taillard", "flowshop")}
    for named in load_suite("taillard", None):
        assert plain(named.instance) == in_files[named.name]


def test_taillard_needs_no_files(tmp_path):
    instances = load_suite("taillard", tmp_path)
    assert [named.name for named in instances] == [f"ta{number:03}" for number in range(1, 121)]
    assert [FLOWSHOP.reference(named.instance) for named in instances[:3]] == [1286, 1365, 1159]
    assert all(named.family == "{}x{}".format(*named.instance.times.shape) for named in instances)
    assert not list(tmp_path.iterdir())


def bins_by(choose, packing):
    room = np.full(packing.size, packing.capacity)
    for item in packing.items:
        fitting = np.flatnonzero(room >= item)
        room[fitting[choose(room[fitting])]] -= item
    return np.count_nonzero(room < packing.capacity)


def test_best_fit_on_or_library(data):
    used = Counter()
    for named in load_suite("orlib-binpack", data)[:80]:
        used[named.family] += bins_by(np.argmin, named.instance)
    expected = {"binpack1": 51.9, "binpack2": 107.7, "binpack3": 212.0, "binpack4": 420.35}
    assert {family: bins / 20 for family, bins in used.items()} == expected


def test_triplets_fill_their_bins_exactly_and_are_not_in_solution_order(data):
    for named in load_suite("orlib-binpack", data)[80:]:
        assert (
            named.instance.items.sum()
            == 1000 * named.best_known
            == named.instance.capacity * named.best_known
        )
        assert bins_by(lambda room: 0, named.instance) > named.best_known


def test_nearest_neighbour_on_refineevos_instances(data):
    gaps = [
        100 * (TSP.reference(it.instance) / it.best_known - 1)
        for it in one_at_a_time("tsplib-refineevo", data)
    ]
    assert len(gaps) == 21
    assert np.mean(gaps) == pytest.approx(23.59, abs=0.005)


def test_vrplib_reads_the_same_numbers(data):
    for named in load_suite("solomon", data)[::8]:
        theirs = vrplib.read_instance(data / "solomon" / f"{named.name}.txt", "solomon")
        assert plain(named.instance.deliveries.demands) == theirs["demand"].tolist()
        assert plain(named.instance.service_times) == theirs["service_time"].tolist()
        assert plain(named.instance.time_windows) == theirs["time_window"].tolist()
    for named in load_suite("cvrplib", data)[::8]:
        path = data / "cvrplib" / named.family / f"{named.name}.vrp"
        theirs = vrplib.read_instance(path, compute_edge_weights=False)
        assert plain(named.instance.demands) == theirs["demand"].tolist()
        assert named.instance.capacity == theirs["capacity"]


def test_an_unknown_suite_is_told_the_known_ones():
    with pytest.raises(HardcaseError, match=r"'cvrp'.*cvrplib"):
        load_suite("cvrp", None)
