import math
from collections import Counter

import numpy as np
import pytest

from hardcase.methods.selection import by_rank, survivors
from hardcase.search.candidate import Candidate


def scored(*standings):
    return [
        Candidate(id=id, generation=0, operator="", standing=tuple(np.atleast_1d(standing).tolist()))
        for id, standing in enumerate(standings)
    ]


def ids(candidates):
    return [candidate.id for candidate in candidates]


def test_three_ranks_are_drawn_as_a_quarter_to_a_fifth_to_a_sixth():
    drawn = Counter(ids(by_rank(np.random.default_rng(0), scored(3, 1, 2), 37_000)))
    assert [drawn[1], drawn[2], drawn[0]] == pytest.approx([15_000, 12_000, 10_000], abs=300)


def test_a_lone_member_is_both_parents_and_nobody_gives_nobody():
    rng = np.random.default_rng(0)
    assert (ids(by_rank(rng, scored(1), 2)), by_rank(rng, [], 2)) == ([0, 0], [])


def test_the_earliest_of_each_objective_survives_whatever_the_order():
    pool = scored(2.000004, math.inf, -1, 2.000001, 2.00002, 7, -1)
    assert ids(survivors(pool, 3)) == ids(survivors(pool[::-1], 3)) == [2, 0, 4]
    assert ids(survivors(pool, 10)) == [2, 0, 4, 5]


def test_a_tie_breaker_tells_two_candidates_apart():
    assert ids(survivors(scored((25, 0.5), (25, 0.1), (25, 0.1)), 3)) == [1, 0]
