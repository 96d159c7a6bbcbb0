"""Each layout on files small enough to check by hand."""

import re

import pytest

from hardcase.errors import HardcaseError
from tests.support.instance_files import DISTANCES, SAMPLES, TIMED, TIMES, plain

SAVED_AS = {
    "clean": lambda text: text,
    "with a byte order mark": lambda text: "\ufeff" + text,
    "on Windows": lambda text: text.replace("\n", "\r\n"),
    "on an old Mac": lambda text: text.replace("\n", "\r"),
    "with tabs": lambda text: text.replace(" ", "\t"),
    "with blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "padded": lambda text: "  " + text.replace("\n", " \t\n  "),
    "without a last line end": str.rstrip,
}


def edited(name, old, new):
    assert old in SAMPLES[name].text
    return SAMPLES[name].problem, SAMPLES[name].text.replace(old, new, 1)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_layout_gives_the_same_instances_however_it_is_saved(read, name):
    problem, text, expected = SAMPLES[name]
    for way, save in SAVED_AS.items():
        assert [plain(named.instance) for named in read(problem, save(text), name)] == expected, way


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("bpplib.txt", "3\n150", "3 150"),
        ("bpplib.txt", "42\n69\n67\n", "42 69 67\n\x1a"),
        ("bpplib.txt", "3\n", "# from the depot\n3\n"),
        ("vrf.txt", "0 11 1 12\n0 21 1 22\n0 31 1 32", "1 11 2 12\n1 21 2 22\n1 31 2 32"),
        ("taillard.txt", " 11 21 31\n", " 11 21\n 31\n"),
        ("jobs.csv", "3,2\n11,12", '3;2;\n;;\n"11";"12"'),
        ("points.tsp", "EOF\n", ""),
        ("points.tsp", "TYPE : TSP", "Type:tsp (by hand)\nAUTHOR : me"),
        ("points.tsp", "1 0 0\n2 30 40\n3 31 0", "3 3.1e+01 0\n1 0 0\n2 30 40"),
        ("points.tsp", "1 0 0\n2 30 40\n3 31 0", "0 0 0\n1 30 40\n2 31 0"),
        ("points.tsp", "NODE_COORD_SECTION", "NODE_COORD_SECTION :"),
        ("matrix.tsp", "EOF", "DISPLAY_DATA_SECTION\n1 0 0\n2 1 1\n3 5 5\nEOF"),
        ("three.vrp", "DEPOT_SECTION\n1\n-1\n", ""),
        ("three.vrp", "-1\n", ""),
        ("three.vrp", "CAPACITY : 30", "CAPACITY : 30.0\nDISTANCE : 0\nVEHICLES : 2"),
        ("windows.vrp", "DEPOT_SECTION", "SERVICE_TIME_SECTION\n1 0\n2 10\n3 10\nDEPOT_SECTION"),
        ("items.kp", "3 30", "3\n30"),
        ("items.kp", "12 13\n", "12 13\n1 0 1\n"),
        ("knapPI_3.csv", "first\nn 3", "first,,,\nn 3,,,"),
    ],
)
def test_other_spellings_of_the_same_file(read, name, old, new):
    assert [plain(named.instance) for named in read(*edited(name, old, new))] == SAMPLES[name].instances


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("orlib.txt", "2\n first", "3\n first", "expected 3 instances, found 2 (is the file cut short?)"),
        ("orlib.txt", "69\n", "", "expected 3 sizes after line 3, found 2"),
        ("orlib.txt", "36.6", "36,6", "line 9: '36,6' is not a number"),
        ("orlib.txt", "36.6", "36.1234567", "more than 6 decimals"),
        ("bpplib.txt", "69", "151", "an item is larger than the capacity, 150"),
        ("bpplib.txt", "69", "nan", "line 4: 'nan' is not a number"),
        ("bpplib.txt", "67\n", "67\n68\n", "expected 3 sizes, found 4"),
        ("bpplib.txt", "3\n", "1000001\n", "1000001 items are over the limit"),
        ("cutting.txt", "69 1\n", "", "expected 2 rows of a size and its copies, found 1"),
        ("cutting.txt", "69 1", "69 1e12", "items are over the limit"),
        ("vrf.txt", "0 21 1 22", "1 21 0 22", "different orders, as in a job shop"),
        ("vrf.txt", "0 21 1 22", "0 21 0 22", "must name every machine once"),
        ("vrf.txt", "3 2", "3000000 2", "3000000 jobs are over the limit"),
        ("jobs.txt", "22", "22.5", "the time 22.5 is not a whole number"),
        ("jobs.txt", "22", "-22", "a processing time is negative"),
        ("jobs.txt", "21 22", "2l 22", "line 3: '2l' is not a number"),
        ("jobs.txt", "3 2\n11 12\n", "2 2\n", "as many jobs as machines"),
        ("jobs.csv", "21,22", "21,5;22", "line 3: '21,5' is not a number"),
        ("points.tsp", "3 31 0", "2 31 0", "must list each node from 1 to 3 once"),
        ("points.tsp", "3 31 0", "3 31 0 7", "line 9: expected 3 numbers"),
        ("points.tsp", "DIMENSION : 3", "DIMENSION : 2", "expected 2 rows in NODE_COORD_SECTION, found 3"),
        ("points.tsp", "DIMENSION : 3", "DIMENSION : 85900", "85900 nodes are over the limit"),
        ("points.tsp", "DIMENSION : 3", "DIMENSION : 3\nDIMENSION : 4", "DIMENSION is given twice"),
        ("points.tsp", "EUC_2D", "SPECIAL", "EDGE_WEIGHT_TYPE is 'SPECIAL'"),
        ("points.tsp", "TYPE : TSP", "TYPE : SOP", "its TYPE is 'SOP', not TSP"),
        ("points.tsp", "EOF", "FIXED_EDGES_SECTION\n1 2\n-1\nEOF", "fixed edges"),
        ("points.tsp", "EOF", "EOF\nNAME : another", "nothing after EOF"),
        ("points.tsp", "30 40\n3 31", "0.3 0.4\n3 0.31", "points in a unit square"),
        ("matrix.tsp", "UPPER_ROW", "FUNCTION", "'FUNCTION' is not a layout"),
        ("matrix.tsp", "UPPER_ROW", "UPPER_DIAG_ROW", "expected 6 distances, found 3"),
        (
            "matrix.tsp",
            "UPPER_ROW\nEDGE_WEIGHT_SECTION",
            "FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 2 3 0 4",
            "asymmetric",
        ),
        ("three.vrp", "CAPACITY : 30\n", "", "CAPACITY is missing"),
        ("three.vrp", "CAPACITY : 30", "CAPACITY : 30\nDISTANCE : 99", "a limit on each route's length"),
        ("three.vrp", "CAPACITY : 30", "CAPACITY : 30\nMAX_STOPS : 1", "not known (MAX_STOPS)"),
        ("three.vrp", "DEPOT_SECTION", "BACKHAUL_SECTION\n2\n-1\nDEPOT_SECTION", "(BACKHAUL_SECTION)"),
        ("three.vrp", "1\n-1", "1\n2\n-1", "it has 2 depots"),
        ("three.vrp", "1\n-1", "4\n-1", "DEPOT_SECTION must name a node"),
        ("three.vrp", "1\n-1", "2\n-1", "the depot must have no demand"),
        ("solomon.txt", "  1  30", "  3  30", "line 11: expected customer 1"),
        ("solomon.txt", "THREE", "RC101", "RC101 has 25 or 50 or 100 customers, not 2"),
        ("solomon.txt", "THREE", "c1_2_10", "has 200 customers, not 2"),
        ("solomon.txt", "THREE", "R2_10_1", "has 1000 customers, not 2"),
        ("solomon.txt", "20  90", "90  20", "closes before it opens"),
        ("three.oplib", "COST_LIMIT : 100\n", "", "COST_LIMIT is missing"),
        ("knapPI_3.csv", "2,17,25,0\n", "", "expected 3 items after line 1, found 2"),
        ("mknap.txt", "7 8 19", "7 8 19 4", "numbers left over after instance 2"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(read, name, old, new, cause):
    with pytest.raises(HardcaseError, match=r"mine\.txt.*" + re.escape(cause)):
        read(*edited(name, old, new))


@pytest.mark.parametrize(
    ("kind", "point", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),  # 2.5 goes up, and not to the even neighbour
        ("EXACT_2D", "1.5 2", 2.5),
        ("CEIL_2D", "2 1", 3),
        ("ATT", "30 40", 16),  # the root of 250 is 15.8
        ("GEO", "0 1.30", 167),  # a degree and a half of the equator is 166.99 km
        ("MAN_2D", "3.2 -4.3", 8),
        ("MAX_2D", "3.2 -4.5", 5),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_3D", "2 -3 6", 11),
        ("MAX_3D", "2 3 -6", 6),
        ("XRAY1", "350 4 9", 1000),  # the first motor turns back by 10
        ("XRAY2", "350 4 11.5", 1000),
        ("XRAY2", "340 4 11.5", 1600),
        ("XRAY2", "350 18 11.5", 1200),
    ],
)
def test_every_edge_weight_type(read, kind, point, distance):
    origin = " 0" * len(point.split())
    (named,) = read(
        "tsp", f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1{origin}\n2 {point}"
    )
    assert plain(named.instance.sites) == [[0, distance], [distance, 0]]


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "999 12 13 14 12 999 23 24 13 23 999 34 14 24 34 999"),
        ("UPPER_ROW", "12 13 14 23 24 34"),
        ("LOWER_ROW", "12 13 23 14 24 34"),
        ("UPPER_COL", "12 13 23 14 24 34"),
        ("LOWER_COL", "12 13 14 23 24 34"),
        ("UPPER_DIAG_ROW", "0 12 13 14 0 23 24 0 34 0"),
        ("LOWER_DIAG_ROW", "0 12 0 13 23 0 14 24 34 0"),
        ("UPPER_DIAG_COL", "0 12 0 13 23 0 14 24 34 0"),
        ("LOWER_DIAG_COL", "0 12 13 14 0 23 24 0 34 0"),
    ],
)
def test_every_matrix_layout(read, layout, weights):
    header = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n"
    (named,) = read("tsp", header + weights)
    assert plain(named.instance.sites) == [[0, 12, 13, 14], [12, 0, 23, 24], [13, 23, 0, 34], [14, 24, 34, 0]]


@pytest.mark.parametrize(
    "distances",
    [
        "EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 30 40\n2 31 0\n3 0 0\n",
        "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n40 50 31\n",
    ],
)
def test_a_depot_that_is_not_first_moves_to_the_front_with_all_its_data(read, distances):
    (named,) = read(
        "vrptw",
        f"DIMENSION: 3\nCAPACITY: 30\n{distances}DEMAND_SECTION\n1 14\n2 25\n3 0\n"
        "SERVICE_TIME_SECTION\n1 10\n2 10\n3 0\nTIME_WINDOW_SECTION\n1 20 90\n2 35 120\n3 0 200\n"
        "DEPOT_SECTION\n3\n-1\n",
    )
    assert plain(named.instance) == TIMED


@pytest.mark.parametrize("name", ["CMT11", "Golden_9", "Tai75a"])
def test_cvrplibs_unrounded_sets_are_known_by_name(read, name):
    (named,) = read(*edited("three.vrp", "TYPE : CVRP", f"NAME : {name}"))
    assert named.instance.sites.distances[1, 2] == pytest.approx(1601**0.5)


@pytest.mark.parametrize(
    ("name", "old", "new"), [("windows.vrp", "3 31", "3 31.49"), ("solomon.txt", "31", "31.49")]
)
def test_time_window_files_cut_distances_to_one_decimal(read, name, old, new):
    (named,) = read(*edited(name, old, new))
    assert named.instance.deliveries.sites.distances[0, 2] == 31.4


def test_time_windows_are_refused_for_plain_cvrp(read):
    with pytest.raises(HardcaseError, match="it has time windows"):
        read("cvrp", edited("windows.vrp", "CVRPTW", "CVRP")[1])


def test_twice_as_many_jobs_as_machines_is_told_from_pairs(read):
    times = [*TIMES, [41, 42]]
    pairs = "".join(f"0 {first} 1 {second}\n" for first, second in times)
    assert plain(read("flowshop", "4 2\n" + pairs)[0].instance) == [times]
    assert plain(read("flowshop", "4 2\n11 21 31 41\n12 22 32 42\n")[0].instance) == [times]
    with pytest.raises(HardcaseError, match="expected 4 rows"):
        read("flowshop", "4 2\n" + pairs[: len(pairs) // 2])


def test_a_comment_may_be_in_any_encoding(read):
    problem, text = edited("points.tsp", "a: b", "Grötschel")
    assert plain(read(problem, text.encode("latin-1"))[0].instance.sites) == DISTANCES


def test_a_file_that_is_not_utf8_text_is_told_so(read):
    with pytest.raises(HardcaseError, match="save it as UTF-8"):
        read("tsp", SAMPLES["points.tsp"].text.encode("utf-16"))


def test_values_in_headers_are_best_known_unless_zero(read):
    def values(name):
        return [named.best_known for named in read(*SAMPLES[name][:2])]

    assert values("orlib.txt") == [2, 1]
    assert values("taillard.txt") == [95, 96]
    assert values("mknap.txt") == [31.5, None]
    assert values("knapPI_3.csv") == [31, 16]
