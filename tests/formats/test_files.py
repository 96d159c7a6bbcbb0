"""Folders, names, limits, and the recognition of public instances."""

import json
import os

import numpy as np
import pytest

from hardcase.errors import HardcaseError
from hardcase.formats import files
from hardcase.formats.files import read_instances
from hardcase.formats.public import load_suite
from tests.support.instance_files import SAMPLES

TSP = SAMPLES["points.tsp"].text
FIXED = TSP.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1\n")


def fill(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def names(instances):
    return [named.name for named in instances]


def rows(matrix):
    return "\n".join(" ".join(map(str, row)) for row in matrix)


@pytest.fixture(scope="module")
def taillard():
    return {named.name: named for named in load_suite("taillard", None)}


def test_a_folder_is_read_in_natural_order_without_what_is_no_instance(tmp_path):
    others = [
        "README",
        "readme.txt",
        "LICENSE",
        "a.opt.tour",
        "a.sol",
        "best.csv",
        ".hidden",
        ".git/x",
        "a.tsp~",
    ]
    fill(tmp_path, dict.fromkeys(others, "junk") | dict.fromkeys(["n10.tsp", "n2.tsp", "more/z"], TSP))
    (tmp_path / "more" / "up").symlink_to(tmp_path)
    instances = read_instances(tmp_path, "tsp")
    assert names(instances) == ["z", "n2", "n10"]
    assert [named.family for named in instances] == ["more", tmp_path.name, tmp_path.name]


def test_pisingers_csv_files_are_instances(tmp_path):
    fill(tmp_path, {"knapPI_3.csv": SAMPLES["knapPI_3.csv"].text, "optima.csv": "junk"})
    assert names(read_instances(tmp_path, "knapsack")) == ["first", "second"]


def test_one_warning_names_all_that_a_folder_leaves_out(tmp_path, caplog):
    fill(tmp_path, {"a.tsp": FIXED, "b.tsp": TSP, "c.tsp": FIXED, "d.tsp": TSP.replace(": 3", ": 99999")})
    assert names(read_instances(tmp_path, "tsp")) == ["b"]
    (warning,) = caplog.records
    assert warning.name == "hardcase"
    assert "a.tsp, c.tsp: it has fixed edges" in warning.message
    assert "d.tsp: its 99999 nodes" in warning.message


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({}, "holds no tsp instances"),
        ({"a.tsp": FIXED}, "holds no tsp instances. a.tsp: it has fixed edges"),
        ({"a.tsp": TSP, "b.tsp": TSP[:-12]}, r"b\.tsp.*cut short"),
    ],
)
def test_a_folder_with_nothing_to_read_or_a_malformed_file_is_an_error(tmp_path, contents, message):
    with pytest.raises(HardcaseError, match=message):
        read_instances(fill(tmp_path, contents), "tsp")


def test_names_are_unique(tmp_path):
    twins = SAMPLES["orlib.txt"].text.replace("first", "twin").replace("second", "twin")
    single = SAMPLES["bpplib.txt"].text
    unnamed = json.dumps({"instances": [{"items": [1], "capacity": 1}] * 2})
    fill(tmp_path, {"a/x.txt": single, "b/x.txt": single, "c.txt": twins, "d.json": unnamed})
    assert names(read_instances(tmp_path, "binpack")) == [
        "a/x.txt:x",
        "b/x.txt:x",
        "twin",
        "twin#2",
        "d-0",
        "d-1",
    ]


def test_what_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(HardcaseError, match=r"gone\.tsp: No such file"):
        read_instances(tmp_path / "gone.tsp", "tsp")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(HardcaseError, match=r"pipe.*not a regular file"):
        read_instances(tmp_path, "tsp")


def test_a_file_past_the_limits_is_refused_before_it_is_parsed(tmp_path, read):
    with (tmp_path / "big").open("wb") as sparse:
        sparse.truncate(files.MAX_BYTES + 1)
    with pytest.raises(HardcaseError, match="bytes are over the limit"):
        read_instances(tmp_path / "big", "tsp")
    with pytest.raises(HardcaseError, match="lines are over the limit"):
        read("binpack", "1\n" * (files.MAX_LINES + 1))


def test_a_public_instance_is_recognised_in_any_layout(read, taillard):
    times = taillard["ta001"].instance.times
    layouts = [
        f"20 5\n{rows(times)}",
        f"20 5\n{rows(times.T)}",
        json.dumps({"instances": [{"times": times.tolist()}]}),
    ]
    for text in layouts:
        (named,) = read("flowshop", text)
        assert (named.name, named.family, named.best_known) == ("ta001", "20x5", 1278)


def test_a_changed_instance_is_not_the_public_one(read, taillard):
    times = taillard["ta001"].instance.times.copy()
    times[7, 3] += 1
    (named,) = read("flowshop", f"20 5\n{rows(times)}")
    assert (named.name, named.best_known) == ("mine", None)


def test_a_square_matrix_is_read_either_way_round_if_it_is_public(read, taillard):
    times = taillard["ta021"].instance.times
    for matrix in times, times.T:
        assert np.array_equal(read("flowshop", f"20 20\n{rows(matrix)}")[0].instance.times, times)


def test_a_renamed_copy_keeps_its_name_value_and_rules(read, shared):
    (named,) = read("cvrp", (shared / "benchmarks/cvrplib/CMT/CMT1.vrp").read_bytes())
    assert (named.name, named.best_known, named.instance.sites.metric) == ("CMT1", 524.61, "exact")
    triplets = read("binpack", (shared / "benchmarks/orlib-binpack/binpack5.txt").read_bytes())
    assert triplets[0].instance.capacity == 1000
    assert triplets[0].instance.items[:6].tolist() == [
        269,
        273,
        307,
        298,
        410,
        351,
    ]  # the same shuffle everywhere


def test_instances_that_differ_only_in_fleet_size_are_told_apart_by_name(read, shared):
    text = (shared / "benchmarks/cvrplib/M/M-n200-k17.vrp").read_text()
    assert read("cvrp", text)[0].best_known == 1275
    assert read("cvrp", text.replace("-k17", "-k16"))[0].best_known == 1274
    assert read("cvrp", text.replace("-k17", ""))[0].best_known is None
