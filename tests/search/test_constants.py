import pytest

from hardcase.search.constants import find_constants, named_constants, with_values
from tests.support.engine import make_task

BINPACK = make_task("binpack")


def found(body):
    source = f"import numpy as np\ndef priority(item, bins):\n    {body}\n"
    return source, find_constants(source, BINPACK.interface)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return item - bins", []),
        ("return 3 * item - bins", []),  # the same is added to every score
        ("return 3 * np.sqrt(bins) - bins * -0.5", [(1.5, 6, False), (-1, -0.25, False)]),
        ("return (item - bins) ** 2", [(1, 4, True)]),
        ("return np.power(item - bins, 2.0) + bins ** 0.5", [(1, 4, True), (0.25, 1, False)]),
        ("return bins / (bins[0] + 1e-9) + 0.0 + np.where(bins > item, bins, -1e9)", []),
        ("return bins if item > 0.4 * bins[:2].sum(axis=0) else -bins", [(0.2, 0.8, False)]),
        ("for _ in range(3): bins = bins[::-1]\n    return bins * True", []),
        ("assert item, f'{item * 0.5} 0.7'  # 0.9\n    return bins", []),
    ],
)
def test_what_counts_as_a_constant(body, expected):
    assert [constant[1:4] for constant in found(body)[1]] == expected


def test_only_the_numbers_change():
    source, constants = found("größe = 0.5 * bins - 1_0.0  # 0.5\r\n    return größe ** 2 * (-\n0.25)")
    assert with_values(source, constants, [1 / 3, 12, 3.4, 7]).endswith(
        "größe = 0.333333 * bins - 12.0  # 0.5\r\n    return größe ** 3 * (7.0)\n"
    )


def test_a_negative_value_keeps_its_place_in_the_expression():
    source, constants = found("return 2.0 ** item + 3.0.real - 1.0")
    program = {}
    exec(with_values(source, constants, [-2, -3, -1]), program)
    assert program["priority"](2, None) == 4 - 3 + 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return bins - 0.5 * bins ** 2", "return bins + 0.25 * bins ** 2"),
        ("return bins + 0.5 * bins ** 2", "return bins - 0.25 * bins ** 2"),
        ("return bins * -(0.5 * bins ** 2)", "return bins * -(-0.25 * bins ** 2)"),
        ("return bins - 0.5 * bins ** 2 % 7", "return bins - -0.25 * bins ** 2 % 7"),
    ],
)
def test_a_weight_that_crosses_zero_turns_its_operator_where_that_is_the_same(body, expected):
    source, constants = found(body)
    assert with_values(source, constants[:1], [-0.25]).endswith(f"{expected}\n")


def test_weights_exponents_and_levels_may_cross_zero_and_thresholds_may_not():
    body = "return 0.4 * (bins + 0.1) ** 2 + np.interp(bins, [0, 9], [3.0, -4.0]) * (bins > 0.7)"
    steps = [constant.step for constant in found(body)[1]]
    assert steps == pytest.approx([0.2, 0, 0.6, 2**0.5, 2**0.5, 0])


def test_a_number_that_touches_a_keyword_stays_apart_from_it():
    source, constants = found("return-0.5 if item else.25")
    assert with_values(source, constants, [2, 3]).endswith("return(2.0) if item else(3.0)\n")


@pytest.mark.parametrize("huge", ["1e9", "-1e999", "1" + "0" * 400], ids=["large", "infinite", "no float"])
def test_what_stands_for_infinity_sets_no_step(huge):
    (constant,) = found(f"return np.array([0.5, {huge}, 0, 0])[0] * bins * {huge}")[1]
    assert constant.step == pytest.approx(0.1)


def test_names_are_found_at_the_top_level_and_among_defaults():
    source = "A = 1\nB: float = -0.5\nC = A\ndef f(x, d=2, e=3, *, g, h=4):\n    i = 5\n"
    ranges = {"A": (0, 9), "B": (-1, 1), "C": (0, 1), "x": (0, 1), "d": (0.0, 1), "h": (1, 5), "i": (0, 1)}
    constants = named_constants(source, ranges)
    assert with_values(source, constants, [7.6] * 4) == (
        "A = 8\nB: float = 7.6\nC = A\ndef f(x, d=7.6, e=3, *, g, h=8):\n    i = 5\n"
    )


@pytest.mark.parametrize("name", ["cvrp", "flowshop"])
def test_the_integers_that_hold_a_solver_together_are_left_alone(name):
    task = make_task(name)
    assert find_constants(task.controls[0].read_text(), task.interface) == []
