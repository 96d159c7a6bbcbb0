from itertools import combinations

import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.problems import mkp

CARGO = mkp.Cargo(
    np.array([6.0, 5, 4, 9]), np.array([[2.0, 10], [2, 50], [3, 10], [9, 0]]), np.array([5.0, 55])
)


@pytest.mark.parametrize(("items", "prize"), [([], 0), ([2, 0], 10), ([1], 5)])
def test_the_prize_of_items_that_fit(items, prize):
    assert mkp.total_prize(CARGO, np.array(items, float)) == prize


@pytest.mark.parametrize(
    ("items", "message"),
    [([0, 1], "constraint 1 carries 60"), ([3], "constraint 0"), ([0, 0], "2 times"), ([-1], "from 0 to 3")],
)
def test_a_bad_solution_fails(items, message):
    with pytest.raises(ProgramFault, match=message):
        mkp.total_prize(CARGO, np.array(items, float))


def test_greedy_passes_over_what_does_not_fit():
    """By prize per share, the order is 0, 2, 3, 1."""
    assert mkp.greedy_prize(CARGO) == 10


@pytest.mark.parametrize("family", [mkp.uniform, mkp.correlated])
def test_each_item_fits_alone_and_greedy_is_attainable(family):
    cargo = family(np.random.default_rng(0), 8)
    assert cargo.unit_weights.max() <= 1
    subsets = (list(subset) for count in range(9) for subset in combinations(range(8), count))
    prizes = [
        cargo.prizes[subset].sum() for subset in subsets if cargo.weights[subset].sum(axis=0).max() <= 1
    ]
    assert np.isclose(prizes, mkp.greedy_prize(cargo)).any()


@pytest.mark.parametrize(
    ("weights", "capacity", "message"),
    [([[1, 1]], 1, "one weight"), ([[-1]], 1, "negative"), ([[np.nan]], 1, "finite"), ([[1]], 0, "positive")],
)
def test_a_bad_instance_is_refused(weights, capacity, message):
    with pytest.raises(ValueError, match=message):
        mkp.Cargo(np.ones(1), np.array(weights, float), np.array([capacity], float))
