import numpy as np
import pytest
from scipy import stats

from hardcase.errors import ProgramFault
from hardcase.problems import binpack
from hardcase.problems.binpack import BINPACK, Packing

PACKING = Packing(np.array([6, 5, 4, 3]), 10)


def test_bins_are_counted_whatever_their_numbers():
    assert BINPACK.objective(PACKING, np.array([3.0, 1, 3, 1])) == 2  # the first is exactly full
    assert BINPACK.objective(PACKING, np.array([0.0, 1, 2, 3])) == 4


def test_the_reference_is_the_sum_of_sizes_over_the_capacity():
    assert BINPACK.reference(PACKING) == 1.8


@pytest.mark.parametrize(
    ("solution", "status", "detail"),
    [
        ([0, 0, 1, 1], "infeasible", "bin 0 holds 11"),
        ([0, 1, 0], "invalid", "each of 4 items, got 3"),
        ([], "invalid", "got 0"),
        ([0, 1, 0, -1], "invalid", "bin -1"),
        ([0, 1, 0, 4], "invalid", "bin 4"),
        ([0, 1, 0, 1.5], "invalid", "bin 1.5"),
        ([0, 1, 0, np.nan], "invalid", "bin nan"),
        ([0, 1, 0, np.inf], "invalid", "bin inf"),
        ([[0, 1], [0, 1]], "invalid", "flat list"),
    ],
)
def test_a_faulty_solution(solution, status, detail):
    with pytest.raises(ProgramFault) as raised:
        BINPACK.objective(PACKING, np.array(solution, float))
    assert raised.value.status == status
    assert detail in raised.value.detail


def test_random_assignments_against_a_plain_count():
    rng = np.random.default_rng(0)
    verdicts = set()
    for _ in range(200):
        packing, bins = binpack.uniform(rng, 6), rng.integers(6, size=6)
        fits = all(sum(packing.items[bins == number]) <= 100 for number in bins)
        verdicts.add(fits)
        if fits:
            assert BINPACK.objective(packing, bins.astype(float)) == len(set(bins))
        else:
            with pytest.raises(ProgramFault, match="infeasible"):
                BINPACK.objective(packing, bins.astype(float))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("items", "capacity", "cause"),
    [
        ([], 5, "at least one item"),
        ([0], 0, "capacity must be"),
        ([-1], 5, "negative"),
        ([6], 5, "larger than"),
    ],
)
def test_an_impossible_instance(items, capacity, cause):
    with pytest.raises(ValueError, match=cause):
        Packing(np.array(items, np.int64), capacity)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (binpack.uniform, stats.uniform(10, 60)),
        (binpack.normal, stats.truncnorm(-34 / 15, 65 / 15, 35, 15)),
        (binpack.beta, stats.beta(1.2, 3.5, scale=100)),
    ],
)
def test_sizes_follow_their_law_rounded_into_1_to_100(draw, law):
    packing = draw(np.random.default_rng(0), 100_000)
    assert (packing.size, packing.capacity) == (100_000, 100)
    assert packing.items.min() >= 1
    shares = np.bincount(packing.items, minlength=101).cumsum()[1:] / packing.size
    # Kolmogorov's bound at this sample size and a level of 0.1%.
    assert np.abs(shares - law.cdf(np.arange(1, 101) + 0.5)).max() < 0.0062
