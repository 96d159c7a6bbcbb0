import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.problems import flowshop
from hardcase.problems.flowshop import FLOWSHOP, Shop

SHOP = Shop(np.array([[3, 2], [1, 4], [2, 1]]))


def plain_makespan(times, order):
    free = [0] * len(times[0])
    for job in order:
        left = 0
        for machine, time in enumerate(times[job]):
            left = free[machine] = max(left, free[machine]) + time
    return free[-1]


def plain_neh(times):
    order = []
    for job in sorted(range(len(times)), key=lambda job: -sum(times[job])):
        trials = [[*order[:at], job, *order[at:]] for at in range(len(order) + 1)]
        order = min(trials, key=lambda trial: plain_makespan(times, trial))
    return plain_makespan(times, order)


def test_makespans_by_hand():
    # The second machine works 3-5, 5-9 and 9-10; with the short first step leading, 1-5, 5-7 and 7-8.
    assert FLOWSHOP.objective(SHOP, np.array([0.0, 1, 2])) == 10
    assert FLOWSHOP.objective(SHOP, np.array([1.0, 0, 2])) == 8
    assert FLOWSHOP.reference(SHOP) == 8


@pytest.mark.parametrize(
    ("solution", "status", "detail"),
    [
        ([0, 1], "infeasible", "job 2 appears 0 times"),
        ([], "infeasible", "job 0 appears 0 times"),
        ([0, 1, 2, 1], "infeasible", "job 1 appears 2 times"),
        ([1, 2, 3], "invalid", "job 3"),
        ([0, 1, -1], "invalid", "job -1"),
        ([[0, 1, 2]], "invalid", "flat list"),
    ],
)
def test_a_faulty_order(solution, status, detail):
    with pytest.raises(ProgramFault) as raised:
        FLOWSHOP.objective(SHOP, np.array(solution, float))
    assert raised.value.status == status
    assert detail in raised.value.detail


@pytest.mark.parametrize("longest", [3, 99], ids=["many ties", "few ties"])
def test_makespan_and_neh_against_plain_versions(longest):
    rng = np.random.default_rng(0)
    for _ in range(100):
        times = rng.integers(0, longest + 1, (rng.integers(1, 13), rng.integers(1, 7)))
        order = rng.permutation(len(times))
        assert FLOWSHOP.objective(Shop(times), order.astype(float)) == plain_makespan(times.tolist(), order)
        assert FLOWSHOP.reference(Shop(times)) == plain_neh(times.tolist())


@pytest.mark.parametrize(
    ("times", "cause"), [([1, 2], "a row of times"), ([[]], "a row"), ([[-1]], "negative")]
)
def test_an_impossible_instance(times, cause):
    with pytest.raises(ValueError, match=cause):
        Shop(np.array(times, np.int64))


def draws(family, size):
    rng = np.random.default_rng(0)
    shops = [family(rng, size).times for _ in range(60)]
    assert {times.shape for times in shops} == {(size, 5), (size, 10), (size, 20)}
    return shops


def test_uniform_times_cover_1_to_99_evenly():
    counts = np.bincount(np.concatenate([times.ravel() for times in draws(flowshop.uniform, 200)]))
    assert counts[0] == 0
    assert counts[1:] == pytest.approx([counts.sum() / 99] * 99, rel=0.15)


def test_correlated_times_stay_near_their_jobs_level():
    for times in draws(flowshop.correlated, 200):
        assert 1 <= times.min() <= times.max() <= 99
        assert np.ptp(times, axis=1).max() <= 30
        assert np.corrcoef(times[:, 0], times[:, -1])[0, 1] > 0.7


def test_one_machine_is_the_bottleneck():
    means = [times.mean(axis=0) / 50 for times in draws(flowshop.bottleneck, 2000)]
    for machines in means:
        assert np.sort(machines)[:-1] == pytest.approx(1, abs=0.06)
    factors = [machines.max() for machines in means]
    assert 1.45 < min(factors) < 1.65
    assert 2.35 < max(factors) < 2.6
    assert len({machines.argmax() for machines in means}) > 10
