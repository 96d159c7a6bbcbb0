import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardcase.execution.job import Outcome
from hardcase.search import tails
from hardcase.search.archive import Archive
from hardcase.search.candidate import Candidate
from hardcase.search.losses import Execution, as_csv
from hardcase.search.racing import Race, hardest_first
from hardcase.search.ranking import Ranking
from hardcase.tasks.environment import Environment
from tests.support.engine import make_task

TASK = make_task("cvrp")
FAILED = math.inf

quick = settings(derandomize=True, max_examples=150, deadline=None)
levels = st.sampled_from([0.5, 0.8, 0.9, 0.95])
gaps = st.lists(st.floats(-30, 40) | st.sampled_from([0.0, 3.0, FAILED]), min_size=1, max_size=40)


def outcome(gap):
    return Outcome("error", reference=100) if gap == FAILED else Outcome("ok", 100 + gap, 100)


def scored(gaps, statistic="cvar", q=0.5, id=0, where=None):
    where = where or [Environment("uniform", 50, str(index), 0) for index in range(len(gaps))]
    record = [Execution.of(TASK, each, outcome(gap)) for each, gap in zip(where, gaps, strict=True)]
    standing = Ranking(TASK, statistic, q).standing(record)
    return Candidate(id=id, generation=0, operator="", record=record, standing=standing)


def test_cvar_by_hand():
    assert tails.cvar(range(1, 21), 0.95) == 20  # r is 1, although (1 - 0.95) * 20 is not
    assert tails.cvar(range(1, 21), 0.9) == 19.5
    assert tails.cvar([5, 1, 4, 2, 3], 0.5) == (5 + 4 + 0.5 * 3) / 2.5
    assert tails.var([5, 1, 4, 2, 3], 0.5) == 3
    assert tails.Tail.of(0.9, 64) == (6.4, 7)


@quick
@given(st.lists(st.floats(-50, 50), min_size=1, max_size=40), levels)
def test_cvar_is_the_minimum_in_the_papers_definition(losses, q):
    at_each = [eta + sum(max(loss - eta, 0) for loss in losses) / ((1 - q) * len(losses)) for eta in losses]
    assert tails.cvar(losses, q) == pytest.approx(min(at_each), abs=1e-7)


@pytest.mark.parametrize(
    ("statistic", "fitness"),
    [("mean", 4), ("max", 8), ("quantile", 6), ("cvar", 7), ("mean_std", 4 + 10**0.5), ("objective", 104)],
)
def test_each_statistic_by_hand(statistic, fitness):
    assert scored([0, 2, 6, 8], statistic).fitness == pytest.approx(fitness)


def test_ties_go_by_failures_then_uncapped_gaps_then_mean_then_age():
    best_first = [
        scored([0, 0, 30, 30], id=5),
        scored([0, 1, 30, 30], id=3),
        scored([0, 1, 30, 30], id=4),
        scored([0, 0, 30, 90], id=2),
        scored([0, 0, 30, FAILED], id=1),
    ]
    assert {each.fitness for each in best_first} == {25}
    assert sorted(best_first[2:] + best_first[:2][::-1]) == best_first


def test_what_disqualifies():
    assert scored([0, FAILED]).valid
    assert not scored([FAILED, FAILED]).valid
    assert not scored([0, FAILED], "objective").valid
    archive = Archive(3)
    archive.offer(scored([FAILED]))
    assert archive.members == []


@quick
@given(gaps, levels, st.sampled_from(["cvar", "quantile", "max", "mean", "mean_std"]), st.floats(-5, 26))
def test_a_race_is_lost_only_by_a_program_that_would_miss_the_cutoff(gaps, q, statistic, cutoff):
    ranking, full = Ranking(TASK, statistic, q), scored(gaps, statistic, q)
    for limit in (cutoff, full.fitness):  # a tie is never rejected
        race = Race(ranking, len(gaps), limit, racing=True)
        if any(race(outcome(gap)) for gap in gaps):
            assert full.fitness > limit
        elif full.valid and not statistic.startswith("mean"):
            assert full.fitness <= limit


def test_a_clear_loser_costs_k_executions():
    race = Race(Ranking(TASK, "cvar", 0.9), 64, cutoff=5, racing=True)
    assert [race(outcome(9)) for _ in range(7)] == [False] * 6 + [True]


def test_hardest_first_goes_by_this_batch_and_else_by_family_and_scale():
    seen, easy = Environment("uniform", 50, "1", 0), Environment("uniform", 60, "2", 0)
    incumbent = scored([4, 1, 9], where=[seen, easy, Environment("clustered", 50, "3", 0)])
    alike, unknown = Environment("clustered", 50, "4", 0), Environment("clustered", 90, "5", 0)
    assert hardest_first([unknown, easy, seen, alike], [incumbent]) == [alike, seen, easy, unknown]


def test_a_name_is_never_a_formula_and_a_number_stays_one():
    assert as_csv(["a", "b"], [["=1+1", -2.5]]) == "a,b\n'=1+1,-2.5\n"
