import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution.program import Program, read_program
from tests.support.engine import execute, make_task

TASK = make_task("binpack")
BEST_FIT = "def priority(item, bins):\n    return item - bins\n"


def bins_used(source):
    return [each.objective for each in execute(TASK, source, TASK.environments("train")[:3])]


def test_comments_docstrings_and_layout_do_not_make_another_program():
    dressed = '"""Best fit."""\n\ndef priority(item,\n  bins):\n  "Scores."\n  return (item-bins)  # tight\n'
    assert Program.parse(dressed, TASK).key == Program.parse(BEST_FIT, TASK).key
    assert Program.parse(BEST_FIT.replace("-", "+"), TASK).key != Program.parse(BEST_FIT, TASK).key


@pytest.mark.parametrize(
    "source",
    [
        "def priority_v2(size, room):\n    return size - room",
        "def priority(item, bins):\n    return bins\ndef priority_v2(item, bins):\n    return -bins",
        "def priority_v1(item, bins):\n    return bins\n"
        "def priority(item, bins):\n    return -priority_v1(item, bins)",
        "def unused(x):\n    return x\ndef score(item, bins):\n    return -bins",
        "def score(room):\n    return -room\ndef choose(item, bins):\n    return score(bins)",
        f"def priority_v1(item, bins):\n    return bins\n{BEST_FIT}",
        "def priority_v1(item, bins):\n    return -bins\ndef priority_v2(item, bins):\n    return bins\n"
        "priority = priority_v1",
        "def priority(bins, item):\n    return item - bins",
        "def priority(item, bins, weight=2.0):\n    return np.negative(bins) * math.sqrt(weight)",
        '"""Doc."""\nfrom __future__ import annotations\n'
        "def priority(item, bins) -> List:\n    return np.negative(bins)",
        f"{BEST_FIT}if __name__ == '__main__':\n    import sys\n    sys.exit(1)",
    ],
)
def test_the_fields_spellings_all_run_as_best_fit(source):
    assert bins_used(source) == bins_used(BEST_FIT)


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def priority(item, bins:\n", "syntax"),
        (f"{BEST_FIT}return 1", "syntax"),
        (f"{BEST_FIT}\0", "syntax"),
        (f"{BEST_FIT}x = {'-' * 20_000}1", "syntax"),
        (f"{BEST_FIT}x = 1{' + 1' * 20_000}", "syntax"),
        (f"{BEST_FIT}#{'x' * 100_000}", "syntax"),
        ("", "interface"),
        ("def f(item, bins, w=1):\n    pass\npriority = lambda item, bins: f(item, bins, -1)", "interface"),
        ("def a(x, y):\n    pass\ndef b(x, y):\n    pass", "interface"),
        ("def priority(item):\n    pass", "interface"),
        ("def priority(item, bins, more):\n    pass", "interface"),
        ("def priority(item, bins, *, more):\n    pass", "interface"),
    ],
    ids=lambda value: value[:30],
)
def test_a_program_that_cannot_run_is_refused_before_the_sandbox(source, status):
    with pytest.raises(ProgramFault) as fault:
        Program.parse(source, TASK)
    assert fault.value.status == status


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(BEST_FIT)), st.text("()[]:=.,'\"\\\n\r\f #np*@\ud800", max_size=6))
def test_damaged_source_is_a_fault_or_a_program_that_parses_to_itself(at, noise):
    with contextlib.suppress(ProgramFault):
        program = Program.parse(BEST_FIT[:at] + noise + BEST_FIT[at:], TASK)
        assert Program.parse(program.source, TASK) == program


def test_a_file_from_windows_is_the_same_program(tmp_path):
    path = tmp_path / "mine.py"
    path.write_bytes(f"# café\n{BEST_FIT}".replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_program(path, TASK).key == Program.parse(BEST_FIT, TASK).key
    path.write_bytes(BEST_FIT.encode("utf-16"))
    with pytest.raises(HardcaseError, match=r"mine\.py is not UTF-8"):
        read_program(path, TASK)
