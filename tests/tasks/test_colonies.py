"""The compiled colonies against the plain ones, choice by choice."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from hardcase.problems import mkp, op, tsp
from hardcase.problems.binpack import BINPACK, Packing
from hardcase.problems.cvrp import CVRP, Deliveries
from hardcase.problems.sites import Sites
from hardcase.tasks.colony import colonies, draws
from tests.support import plain_colony as plain

# The problem, its colony, a family and a size. The packing spans three of the sampler's blocks.
CASES = {
    "tsp": (tsp.TSP, colonies.TourColony, tsp.uniform, 23),
    "cvrp": (CVRP, colonies.RouteColony, draws.uniform_deliveries, 22),
    "op": (op.OP, colonies.TripColony, op.uniform, 30),
    "mkp": (mkp.MKP, colonies.LoadColony, mkp.correlated, 30),
    "binpack": (BINPACK, colonies.PackingColony, draws.uniform_packing, 150),
}


def desirability(name, instance, spread, rng):
    size = instance.size + (name == "cvrp")
    shape = (size,) if name == "mkp" else (size, size)
    if spread == "mild":
        return rng.random(shape) ** 3 + 1e-6
    if name == "binpack":
        return rng.choice([1e-6, 1e-5, 1], shape, p=[0.8, 0.18, 0.02])
    levels = rng.choice([1e-9, 1, 1e150, 1e300, np.inf], shape, p=[0.4, 0.2, 0.2, 0.1, 0.1])
    return levels * rng.uniform(1, 5, shape)


def choices(name, colony, ant):
    path = colony.paths[ant, : colony.ends[ant]].astype(int)
    if name == "binpack":
        return colony.order[path[path < len(colony.order)]].tolist()
    return path[{"tsp": slice(-1), "mkp": slice(None)}.get(name, slice(1, None))].tolist()


def follow(name, instance, eta, ants, iterations):
    """Leads the plain colony along the compiled one's paths, and gives the quantile of each choice.

    Options are ranked by probability, so quantiles are uniform only if likely and unlikely options are
    each drawn as often as they should be.
    """
    rng, quantiles = np.random.default_rng(0), []

    def chooser(remaining):
        def choose(options, tau, eta):
            choice, shares = remaining.pop(0), plain.probabilities(tau, eta)
            ranked = np.argsort(shares, kind="stable")
            rank = np.asarray(options)[ranked].tolist().index(choice)
            assert shares[ranked[rank]] > 1e-12
            quantiles.append(shares[ranked[:rank]].sum() + rng.random() * shares[ranked[rank]])
            return choice

        return choose

    colony, tau = CASES[name][1](instance, eta, ants, 1), np.ones_like(eta)
    for _ in range(iterations):
        colony.build()
        colony.update()
        paths = [choices(name, colony, ant) for ant in range(ants)]
        objectives, tau = plain.iterate(name, instance, tau, eta, [chooser(path) for path in paths])
        assert not any(paths), "the plain ant stopped sooner"
        np.testing.assert_allclose(colony.objectives, objectives)
    if name == "binpack":
        tau = tau[np.ix_(colony.order, colony.order)]
    np.testing.assert_allclose(colony.weights / colony.desirability / colony.boost, tau, rtol=1e-9)
    return quantiles


@pytest.mark.parametrize("spread", ["mild", "extreme"])
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("effort", [1, pytest.param(20, marks=pytest.mark.full)])
def test_every_choice_and_deposit_follows_the_plain_rules(name, spread, effort):
    rng = np.random.default_rng(2)
    _, _, family, size = CASES[name]
    instance = family(rng, size)
    eta = desirability(name, instance, spread, rng)
    quantiles = follow(name, instance, eta, effort * (8 if name == "binpack" else 40), 10)
    assert stats.kstest(quantiles, "uniform").pvalue > 1e-3


@pytest.mark.parametrize(
    ("name", "size", "iterations"), [("cvrp", 8, 300), ("binpack", 70, 300), ("mkp", 6, 4000)]
)
def test_the_rules_hold_after_rescaling_and_at_the_floor(name, size, iterations):
    rng = np.random.default_rng(3)
    instance = CASES[name][2](rng, size)
    quantiles = follow(name, instance, desirability(name, instance, "mild", rng), 1, iterations)
    assert stats.kstest(quantiles, "uniform").pvalue > 1e-3


def test_bins_of_many_items_follow_the_plain_rules():
    rng = np.random.default_rng(4)
    packing = Packing(rng.integers(0, 30, 140), 200)
    quantiles = follow("binpack", packing, desirability("binpack", packing, "extreme", rng), 8, 5)
    assert stats.kstest(quantiles, "uniform").pvalue > 1e-3


@pytest.mark.parametrize("name", ["tsp", "cvrp", "op"])
def test_a_rounded_metric_follows_the_plain_rules(name):
    """On so small a grid, rounding breaks the triangle inequality and points coincide."""
    rng = np.random.default_rng(5)
    sites = Sites(rng.integers(0, 4, (20, 2)) * 1.4, "round")
    instance = {
        "tsp": tsp.Cities(sites),
        "cvrp": Deliveries(sites, np.r_[0, rng.integers(0, 6, 19)], 5),
        "op": op.Prizes(sites, rng.random(20), 9),
    }[name]
    quantiles = follow(name, instance, desirability(name, instance, "mild", rng), 20, 5)
    assert stats.kstest(quantiles, "uniform").pvalue > 1e-3


def test_the_bonus_counts_in_every_block():
    """The items' weights rise with their size, from far below the bonus to ten times it."""
    packing = draws.uniform_packing(np.random.default_rng(4), 200)
    eta = np.tile(10 ** (packing.items / 20 - 9), (200, 1))
    assert stats.kstest(follow("binpack", packing, eta, 80, 1), "uniform").pvalue > 1e-3


def all_paths(name, instance, eta):
    """The exact probability of every sequence of choices that a plain ant can make."""
    found, prefixes = {}, [((), 1.0)]
    while prefixes:
        prefix, probability = prefixes.pop()
        made = []

        def choose(options, tau, eta, prefix=prefix, made=made):
            nonlocal probability
            if len(made) < len(prefix):
                made.append(prefix[len(made)])
            else:
                branches = zip(options, probability * plain.probabilities(tau, eta), strict=True)
                (choice, probability), *others = branches
                prefixes.extend(((*made, other), share) for other, share in others)
                made.append(choice)
            return made[-1]

        plain.iterate(name, instance, np.ones_like(eta), eta, [choose])
        found[tuple(made)] = probability
    return found


SIX = Sites(np.random.default_rng(0).random((6, 2)))
SMALL = {
    "tsp": tsp.Cities(SIX),
    "cvrp": Deliveries(Sites(SIX.coords[:5]), np.array([0, 3, 1, 2, 2]), 4),
    "op": op.Prizes(SIX, np.ones(6), 2.2),
    "mkp": mkp.Cargo(np.ones(6), SIX.coords, np.array([1.8, 1.8])),
    "binpack": Packing(np.array([5, 2, 4, 3, 2]), 8),
}


@pytest.mark.parametrize(
    ("name", "unit"), [*((name, 1) for name in CASES), ("tsp", 1e-9), ("tsp", np.finfo(float).max / 10)]
)
def test_whole_paths_come_as_often_as_their_exact_probability(name, unit):
    size, ants = SMALL[name].size + (name == "cvrp"), 50_000
    eta = np.random.default_rng(6).uniform(2, 9, (size,) if name == "mkp" else (size, size))
    exact = all_paths(name, SMALL[name], eta)
    colony = CASES[name][1](SMALL[name], eta * unit, ants, 0)
    colony.build()
    counts = Counter(tuple(choices(name, colony, ant)) for ant in range(ants))
    assert counts.keys() <= exact.keys()
    assert stats.chisquare([counts[path] for path in exact], [ants * p for p in exact.values()]).pvalue > 1e-3


def test_infinity_beats_the_largest_float_which_beats_the_rest():
    cargo = mkp.Cargo(np.ones(4), np.ones((4, 1)), np.array([4.0]))
    colony = colonies.LoadColony(cargo, np.array([1e-9, np.finfo(float).max, np.inf, 1e290]), 100, 0)
    colony.build()
    assert (colony.paths == [2, 1, 3, 0]).all()


def test_unmarked_edges_keep_their_odds_when_the_pheromone_would_underflow():
    sites = Sites(np.array([[0, 0], [0, 1], [1, 0.0]]))
    eta = np.array([[1, 1e-9, 3e-9]] * 3)
    colony = colonies.TripColony(op.Prizes(sites, np.zeros(3), 2), eta, 4000, 0)
    colony.ends[:] = 0
    for _ in range(8000):  # 0.9 ** 8000 is below the smallest float
        colony.update()
    colony.build()
    assert np.mean(colony.paths[:, 1] == 2) == pytest.approx(0.75, abs=0.025)


@pytest.mark.parametrize("name", CASES)
def test_a_run_repeats_and_ends_on_a_solution_worth_its_trace(name):
    problem, colony, family, size = CASES[name]
    rng = np.random.default_rng(7)
    instance = family(rng, size)
    eta = desirability(name, instance, "mild", rng)
    first, again, other = (colony(instance, eta, 5, seed).run(30) for seed in (1, 1, 2))
    assert np.array_equal(first.solution, again.solution)
    assert not np.array_equal(first.solution, other.solution)
    assert problem.objective(instance, first.solution) == pytest.approx(first.trace[-1])
    gains = np.diff([first.trace, other.trace]) * (1 if problem.maximise else -1)
    assert len(first.trace) == 30
    assert gains.min() >= 0 < gains.max()


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("runs", [12, pytest.param(200, marks=pytest.mark.full)])
def test_whole_runs_do_as_well_as_plain_ones(name, runs):
    _, colony, family, size = CASES[name]
    rng = np.random.default_rng(8)
    instance = family(rng, min(size, 40))
    eta = desirability(name, instance, "mild", rng)
    fast = [colony(instance, eta, 4, seed).run(8).trace.mean() for seed in range(10 * runs)]
    slow = [plain.run(name, instance, eta, 4, 8, seed).mean() for seed in range(runs)]
    assert stats.mannwhitneyu(fast, slow).pvalue > 1e-3
