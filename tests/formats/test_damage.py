"""Damaged files give an error that names them, and never a crash or half an instance."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardcase.errors import HardcaseError
from hardcase.formats.files import READERS
from tests.support.instance_files import SAMPLES, plain

pytestmark = pytest.mark.filterwarnings("error")

# Nothing in these says how many instances follow, or in Solomon's how many customers.
UNCOUNTED = {"taillard.txt", "flowshop1.txt", "knapPI_3.csv", "solomon.txt"}

LIBRARY_WORDS = r"to unpack|broadcast|reshape|zero-size|axis|zip\(|convert"

JUNK = [
    *(
        "",
        " ",
        "\n",
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e12",
        "1e999",
        "9" * 30,
        "nan",
        "x",
        "é",
        "٣",
        "\x1a",
        "\x0c",
    ),
    *(",", ";", '"', ":", "#", "-", "+++", "[", "]", "{}", "[]", "null", "true", "EOF", "instance", "n", "c"),
    *("DEPOT_SECTION", "EXPLICIT", "GEO", "EUC_3D", "DIMENSION", "CAPACITY", "XCOORD"),
]


def outcome(read, problem, text):
    try:
        return [plain(named.instance) for named in read(problem, text)]
    except HardcaseError as error:
        assert "mine.txt" in str(error)
        assert "\n" not in str(error)
        assert not re.search(LIBRARY_WORDS, str(error).split(": ", 1)[1])
        return None


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "solomon.txt"])
def test_a_file_cut_between_any_two_words_is_not_half_read(read, name):
    problem, text, whole = SAMPLES[name]
    allowed = [None, whole, whole[:1] if name in UNCOUNTED else None]
    for cut in re.finditer(r"^|\s|,", text):
        assert outcome(read, problem, text[: cut.start()]) in allowed, text[: cut.start()]


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in UNCOUNTED])
def test_a_lost_or_repeated_line_is_noticed_or_harmless(read, name):
    problem, text, whole = SAMPLES[name]
    lines = text.splitlines(keepends=True)
    for at, line in enumerate(lines):
        for copies in (2,) if line.startswith("SERVICE_TIME") else (0, 2):
            damaged = "".join([*lines[:at], line * copies, *lines[at + 1 :]])
            assert outcome(read, problem, damaged) in (None, whole), damaged


@pytest.mark.parametrize("problem", READERS)
def test_another_problems_file_is_refused(read, problem):
    read_anyway = {
        name for name, it in SAMPLES.items() if it.problem != problem and outcome(read, problem, it.text)
    }
    # JSON's other keys are ignored, and bare rows of two numbers do not say what they are.
    assert read_anyway <= {"deliveries.json", "jobs.txt", "cutting.txt", "items.kp"}


@pytest.mark.parametrize("examples", [300, pytest.param(20_000, marks=pytest.mark.full)])
def test_no_edit_crashes_a_reader(read, examples):
    edits = st.lists(
        st.tuples(st.integers(0, 999), st.integers(0, 6), st.sampled_from(JUNK)), min_size=1, max_size=4
    )

    @settings(max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(list(SAMPLES.values())), edits)
    def check(sample, edits):
        pieces = re.findall(r"[\w.]+|[^\w.]", sample.text)
        for position, length, junk in edits:
            at = position % len(pieces)
            pieces[at : at + length] = [junk]
        assert outcome(read, sample.problem, "".join(pieces)) != []

    check()


@pytest.mark.parametrize("problem", READERS)
def test_no_json_value_crashes_a_reader(read, problem):
    record = dict.fromkeys(["items", "demands", "prize", "weights", "values", "service_time"], (0, 1))
    record |= dict.fromkeys(["coords", "times", "weight"], ((0, 0), (1, 1)))
    record |= {"time_windows": ((0, 9), (0, 9)), "capacity": 5, "maxlen": 5, "customers": 1}
    assert outcome(read, problem, json.dumps({"instances": [record]}))
    shapes = [[], [[]], [[], []], [1], [[1]], [[1], [1]], [1, [1]], [[[1, 1]], [1, 1]], [-1, -1], [0, 0, 0]]
    for key in record:
        for value in [None, "1", {}, 0, -1, 0.5, 1e300, *shapes]:
            assert outcome(read, problem, json.dumps({"instances": [record | {key: value}]})) != []
