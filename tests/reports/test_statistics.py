"""The statistics, against hand-computed cases, scipy, and simulations whose truth is known."""

import math

import numpy as np
import pytest
import scipy.stats

from hardcase.reports import bootstrap
from hardcase.reports.bootstrap import MEAN, Statistic
from hardcase.reports.statistics import (
    Interval,
    Quartiles,
    Sample,
    Spread,
    cohens_d,
    compare,
    compare_programs,
    holm,
    t_interval,
)
from hardcase.search import tails

TAIL = Statistic(0.9)
BOTH = pytest.mark.parametrize("statistic", [MEAN, TAIL], ids=["mean", "cvar"])


def searched(losses, first=0):
    return Sample(np.array(losses, float), tuple(range(first, first + len(losses))))


def levels(*values, first=0):
    """Programs whose losses are the same everywhere."""
    return searched([[value] * 4 for value in values], first)


def test_figures_over_seeds():
    assert Spread.of([1, 2, 6]) == pytest.approx((3, math.sqrt(7)))
    assert Spread.of([-0.0001]).show(2) == "0.00"
    assert Quartiles.of([7, 1, 3, 5]) == (1, 2.5, 4, 5.5, 7)
    assert Quartiles.of([7, 1, 3, 5]).iqr == 3
    assert t_interval([1, 2, 3]) == pytest.approx((2 - 4.302653 / 3**0.5, 2 + 4.302653 / 3**0.5))
    assert t_interval([2]) is t_interval([0.3, 0.1 + 0.2]) is None


def test_cohens_d_pools_the_deviation_over_seeds():
    assert cohens_d([1, 2, 3], [2, 5, 8]) == pytest.approx(-3 / math.sqrt((2 + 18) / 4))
    assert cohens_d([1, 2, 3], [5]) == pytest.approx(-3)
    assert cohens_d([1, 1], [2, 2]) is cohens_d([1], [2]) is None


def test_holm_steps_down_and_skips_tests_that_were_not_made():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]


def test_few_seeds_get_a_t_interval_and_no_p():
    ours, theirs = [1, 2, 4], [2, 5, 6]
    paired = compare(levels(*ours), levels(*theirs), MEAN)
    assert (paired.basis, paired.p, paired.difference) == ("t", None, pytest.approx(-2))
    assert paired.interval == pytest.approx(scipy.stats.ttest_rel(ours, theirs).confidence_interval())
    welch = scipy.stats.ttest_ind(ours, [*theirs, 9], equal_var=False).confidence_interval()
    assert compare(levels(*ours), levels(*theirs, 9, first=7), MEAN).interval == pytest.approx(welch)
    against_one = compare(levels(*ours), Sample(np.zeros((1, 4))), TAIL)
    assert against_one.interval == pytest.approx(scipy.stats.ttest_1samp(ours, 0).confidence_interval())
    assert compare(levels(*range(9)), levels(*range(0, 30, 2)), MEAN).p is None
    assert compare(levels(*range(10)), levels(*range(0, 30, 2)), MEAN).p is not None


def test_a_tail_of_one_environment_gets_no_p():
    ours, theirs = np.random.default_rng(0).exponential(size=(2, 15, 11))
    assert compare(searched(ours), searched(theirs), TAIL).basis == "bootstrap"
    result = compare(searched(ours[:, :10]), searched(theirs[:, :10]), TAIL)
    assert (result.basis, result.p, result.interval) == ("few environments", None, None)


def test_two_programs_without_seeds_are_compared_over_environments():
    ours, theirs = np.random.default_rng(0).exponential(size=(2, 1, 40))
    assert compare(Sample(ours), Sample(theirs), MEAN) == compare_programs(ours[0], theirs[0], MEAN)


def test_nothing_is_claimed_from_one_seed_or_without_variance():
    for ours, theirs, basis in [
        (levels(1), levels(*range(15)), "one seed"),
        (levels(*[1] * 15), Sample(np.full((1, 4), 2.0)), "no variance"),
        (levels(*range(15)), levels(*range(1, 16)), "no variance"),
    ]:
        result = compare(ours, theirs, MEAN)
        assert (result.basis, result.interval, result.p, result.d) == (basis, None, None, None)
    losses = np.arange(99.0)
    assert compare_programs(losses, losses, MEAN).basis == "no variance"
    assert compare_programs(losses, losses / 2, TAIL).basis == "few environments"
    assert compare_programs(losses[:19], losses[:19] / 2, MEAN).basis == "few environments"


@pytest.mark.parametrize("q", [0, 0.5, 0.9, 0.99])
def test_resampled_statistics_equal_those_of_the_written_out_resamples(q):
    rng = np.random.default_rng(0)
    losses = rng.exponential(size=(3, 37)).round(1)
    counts = rng.multinomial(37, [1 / 37] * 37, 50).T.astype(np.uint8)
    plain = [[tails.cvar(np.repeat(own, drawn).tolist(), q) for drawn in counts.T] for own in losses]
    assert Statistic(q).resampled(losses, counts) == pytest.approx(np.array(plain))


def test_with_normal_seeds_the_bootstrap_is_close_to_students_test():
    values = scipy.stats.norm.ppf(np.linspace(0.03, 0.97, 15)) + 0.55
    result, student = (
        compare(levels(*values), Sample(np.zeros((1, 4))), MEAN),
        scipy.stats.ttest_1samp(values, 0),
    )
    assert result.p == pytest.approx(student.pvalue, abs=0.015)
    assert result.interval == pytest.approx(student.confidence_interval(), abs=0.03)
    assert result == compare(levels(*values), Sample(np.zeros((1, 4))), MEAN)


# The deviations of a seed's luck, of a method's fit to an environment, and of one execution.
WORLDS = {"seeds": (1, 0, 0.1), "environments": (0.02, 1, 0.1), "mixed": (0.2, 0.5, 1)}


def simulate(rng, world, rival, gain=0.0, size=128):
    """Both sides have the same distribution of losses, but for `gain`."""
    luck, fit, noise = WORLDS[world]
    hardness = rng.exponential(2, size)

    def losses(count):
        return hardness + fit * rng.normal(size=size) + noise * rng.normal(size=(count, size))

    def side(first):
        return searched(losses(15) + luck * rng.normal(size=(15, 1)), first)

    theirs = Sample(losses(1) + gain) if rival == "control" else side(0 if rival == "paired" else 20)
    return side(0), theirs


@pytest.fixture
def fewer_resamples(monkeypatch):
    """The level does not depend on their number."""
    monkeypatch.setattr(bootstrap, "RESAMPLES", 500)
    bootstrap._counts.cache_clear()
    yield
    bootstrap._counts.cache_clear()


@BOTH
@pytest.mark.parametrize(
    ("world", "rival", "trials"),
    [
        ("seeds", "control", 700),
        ("mixed", "paired", 400),
        *(
            pytest.param(world, rival, 3000, marks=pytest.mark.full)
            for world in WORLDS
            for rival in ("paired", "unpaired", "control")
        ),
    ],
)
def test_a_true_null_is_rejected_at_most_7_times_in_100(statistic, world, rival, trials, fewer_resamples):
    rng = np.random.default_rng(0)
    rate = np.mean([compare(*simulate(rng, world, rival), statistic).p < 0.05 for _ in range(trials)])
    print(f"rejected {rate:.1%}")
    assert 0.005 < rate <= 0.07


@BOTH
def test_two_single_programs_are_compared_at_that_level_too(statistic, fewer_resamples):
    pairs = np.random.default_rng(0).exponential(size=(700, 2, 128))
    assert 0.02 < np.mean([compare_programs(*pair, statistic).p < 0.05 for pair in pairs]) <= 0.07


@BOTH
def test_a_planted_difference_is_found_and_covered(statistic, fewer_resamples):
    rng = np.random.default_rng(0)
    results = [compare(*simulate(rng, "seeds", "control", gain=1.2), statistic) for _ in range(100)]
    assert sum(each.p < 0.05 and each.difference < 0 for each in results) >= 90
    assert sum(each.interval.low < -1.2 < each.interval.high for each in results) >= 90


@pytest.mark.parametrize(
    ("ends", "shown"),
    [
        ((-0.2957, -0.00103), "[-0.30, -0.001]"),
        ((-0.00002, 0.2192), "[-0.00002, 0.22]"),
        ((0.006, 1), "[0.01, 1.00]"),
        ((-1e-16, 0), "[0.00, 0.00]"),
    ],
)
def test_rounding_does_not_hide_the_side_of_zero_that_an_interval_ends_on(ends, shown):
    assert Interval(*ends).show(2) == shown
