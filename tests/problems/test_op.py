import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.problems import op
from hardcase.problems.sites import Sites

SITES = Sites(np.array([[0.0, 0], [3, 0], [3, 4], [0, 4]]))
RECTANGLE = op.Prizes(SITES, np.array([1.0, 30, 20, 10]), 12)


@pytest.mark.parametrize(("route", "prize"), [([], 1), ([3], 11), ([1, 2], 51)])
def test_the_depots_prize_counts_and_the_limit_may_be_met(route, prize):
    assert op.collected(RECTANGLE, np.array(route, float)) == prize


@pytest.mark.parametrize(
    ("route", "message"),
    [([1, 2, 3], "14 long"), ([1, 1], "node 1 is visited 2"), ([1, 0], "node 0"), ([1.5], "whole number")],
)
def test_a_bad_route_fails(route, message):
    with pytest.raises(ProgramFault, match=message):
        op.collected(RECTANGLE, np.array(route, float))


def test_greedy_stops_while_it_can_still_get_home():
    assert op.greedy_prize(RECTANGLE) == 51


def test_the_limits_are_rocos():
    sizes = (20, 50, 75, 100, 200, 500, 1000)
    assert [op.length_limit(size) for size in sizes] == [3, 3, 3.5, 4, 5, 8, 12]


@pytest.mark.parametrize(
    ("prizes", "limit", "message"),
    [([1, 1], 5, "one prize"), ([1, 1, 1, -1], 5, "negative"), ([1, 1, 1, 1], np.nan, "length limit")],
)
def test_a_bad_instance_is_refused(prizes, limit, message):
    with pytest.raises(ValueError, match=message):
        op.Prizes(SITES, np.array(prizes, float), limit)
