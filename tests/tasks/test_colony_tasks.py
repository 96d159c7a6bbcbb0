import json
import pickle
import re
import runpy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardcase.errors import ProgramFault
from hardcase.problems.binpack import Packing
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.mkp import Cargo
from hardcase.problems.op import Prizes
from hardcase.problems.sites import Sites
from hardcase.problems.tsp import Cities
from hardcase.tasks.colony import black_box, white_box

KINDS = {"tsp": "Tours", "cvrp": "Routes", "op": "Trips", "mkp": "Loads", "bpp": "Packings"}
VIEWS = {"white_box": white_box, "black_box": black_box}

every_kind = pytest.mark.parametrize("kind", KINDS)
every_view = pytest.mark.parametrize("view", VIEWS)


def make(kind, view="white_box", size=20, **changes):
    scales = dict.fromkeys(("scales", "train_scales", "heldout_scales", "transfer_scales"), (size,))
    chosen = {"ants": 5, "iterations": 4, "test_iterations": 7, "train_size": 5, "test_size": 64} | changes
    return getattr(VIEWS[view], KINDS[kind])(name=kind, families=("uniform",), **scales, **chosen)


def first(task):
    return task.instance(task.environments("train")[0])


def answer(task, instance, function=None):
    function = function or runpy.run_path(str(task.controls[0]))["heuristics"]
    arguments = pickle.loads(pickle.dumps(task.arguments(instance, 0)))
    with np.errstate(all="ignore"):
        return np.asarray(task.shell(function, *arguments), float)


def objective(task, instance, values, seed=0):
    return task.problem.objective(instance, task.solve(instance, values, seed, False).solution)


@every_kind
@every_view
def test_the_starter_solves_every_family_and_tests_run_longer(kind, view):
    task = pickle.loads(pickle.dumps(make(kind, view)))
    for family in task.generators.values():
        instance = family(np.random.default_rng(0), 20)
        values = answer(task, instance)
        values.flags.writeable = False
        short, long = (task.solve(instance, values, 3, testing) for testing in (False, True))
        assert len(long.trace) == 7
        assert np.array_equal(short.trace, long.trace[:4])
        assert task.problem.objective(instance, long.solution) == pytest.approx(long.trace[-1])
        assert task.reference(instance) > 0


@every_kind
@every_view
def test_a_wrong_shape_or_a_nan_fails_without_naming_the_problem(kind, view):
    task = make(kind, view)
    instance = first(task)
    values = answer(task, instance)
    with_nan = values.copy()
    with_nan.flat[1] = np.nan
    for wrong, message in (
        (values[1:], r"expected shape \("),
        (values.sum(), r"got \(\)"),
        (with_nan, "NaN"),
    ):
        with pytest.raises(ProgramFault, match=message) as caught:
            task.solve(instance, np.asarray(wrong), 0, False)
        assert caught.value.status == "invalid"
        assert not TELLING.search(caught.value.detail)


TELLING = re.compile(
    r"\b(travel|salesman|tour|rout|vehicle|depot|customer|cit(y|ies)|distance|length|coord|demand|capacit"
    r"|prize|orienteer|knapsack|weigh|bins?\b|pack|size|ants?\b|colon|pheromone|tsp|cvrp|mkp|bpp)",
    re.IGNORECASE,
)


@every_kind
def test_only_the_white_box_names_the_problem(kind):
    def shown(task):
        return task.description + task.controls[0].read_text()

    assert TELLING.search(shown(make(kind)))
    assert not TELLING.search(shown(make(kind, "black_box")))


@pytest.mark.parametrize("kind", ["tsp", "cvrp", "op", "bpp"])
@pytest.mark.parametrize("diagonal", [np.nan, np.inf, -1e9])
def test_the_diagonal_is_ignored(kind, diagonal):
    task = make(kind)
    instance = first(task)
    values = answer(task, instance)
    changed = values.copy()
    np.fill_diagonal(changed, diagonal)
    assert np.array_equal(task.desirability(instance, changed), task.desirability(instance, values))


def test_values_are_floored_as_in_the_field():
    values = np.array([[0, -np.inf, 0], [1e-9, 0, 2e3], [np.inf, 4, 0]])
    cities, off = Cities(Sites(np.eye(3, 2))), ~np.eye(3, dtype=bool)
    for task, instance, expected in (
        (make("tsp"), cities, [1e-9, 1e-9, 2e-9, 2e3, np.inf, 4]),
        (make("tsp", "black_box"), cities, [1e-9, 1e-9, 1e-9, 2e3, np.inf, 4]),
        (make("bpp"), Packing(np.ones(3, int), 2), [1e-6, 1e-6, 1e-6, 2e-3, 1, 4e-6]),
    ):
        np.testing.assert_allclose(task.desirability(instance, values)[off], expected)


@every_view
def test_routing_takes_both_of_the_fields_forms(view):
    task = make("cvrp", view)
    instance = first(task)
    assert np.array_equal(answer(task, instance, lambda edges, nodes: nodes), instance.demands / 50)
    assert np.array_equal(answer(task, instance, lambda d, xy, demands, capacity: demands), instance.demands)
    either = answer(task, instance, lambda edges, second, third=0, fourth=0: fourth)
    assert either == (50 if view == "white_box" else 0)

    def annotated(edges: NeverImported, nodes):  # noqa: F821
        return nodes

    assert np.array_equal(answer(task, instance, annotated), instance.demands / 50)


@pytest.mark.parametrize("kind", ["tsp", "cvrp", "op", "mkp"])
def test_the_unit_of_a_file_changes_neither_the_view_nor_the_search(kind):
    task = make(kind, iterations=30)
    instance = first(task)

    def scaled(factor):
        if kind == "mkp":
            return Cargo(instance.prizes * factor, instance.weights * factor, instance.capacities * factor)
        changes = {"sites": Sites(instance.sites.coords * factor)}
        if kind == "op":
            changes |= {"prizes": instance.prizes * factor, "max_length": instance.max_length * factor}
        return replace(instance, **changes)

    small, large = scaled(4.0), scaled(4096.0)
    np.testing.assert_equal(task.arguments(small, 0), task.arguments(large, 0))
    values = answer(task, small)
    assert objective(task, large, values) == pytest.approx(1024 * objective(task, small, values))


@every_kind
@settings(derandomize=True, deadline=None, max_examples=40)
@given(size=st.integers(2, 9), top=st.integers(0, 4), seed=st.integers(0, 99))
def test_degenerate_instances_get_a_feasible_solution(kind, size, top, seed):
    """Points coincide; prizes, weights and sizes are 0; nothing or everything fits."""
    rng = np.random.default_rng(seed)
    numbers, sites = rng.integers(0, top + 1, size), Sites(rng.integers(0, top + 1, (size, 2)) * 1.4, "round")
    instance = {
        "tsp": Cities(sites),
        "cvrp": Deliveries(sites, np.r_[0, numbers[1:]], 4),
        "op": Prizes(sites, numbers * 1.0, float(rng.integers(1, 9))),
        "mkp": Cargo(numbers * 1.0, rng.integers(0, top + 1, (size, 2)) * 1.0, np.array([1.0, 3.0])),
        "bpp": Packing(np.r_[1, numbers[2:]], 4),
    }[kind]
    task = make(kind)
    starter = answer(task, instance)
    for values in (starter, rng.choice([-np.inf, 0, 1, 1e308, np.inf], starter.shape)):
        solved = task.solve(instance, values, seed, False)
        assert task.problem.objective(instance, solved.solution) == pytest.approx(solved.trace[-1])


def oracle(shared, kind):
    name = "bpp_offline" if kind == "bpp" else kind
    return json.loads((shared / "oracles" / f"{name}_aco.json").read_text())


def oracle_instances(kind, rows):
    """The oracles use the first training instances, but for packing the first validation ones."""
    size = {"mkp": 100, "bpp": 120}.get(kind, 50)
    task = make(kind)
    return [
        task.instance(each) for each in task.field_set("val" if kind == "bpp" else "train", size, len(rows))
    ]


@every_kind
def test_the_fixed_sets_are_the_fields(shared, kind):
    rows = oracle(shared, kind)["instances"]
    for row, instance in zip(rows, oracle_instances(kind, rows), strict=True):
        for key, ours in {
            "coords": lambda it: it.sites.coords,
            "demands": lambda it: it.items if kind == "bpp" else it.demands,
            "capacity": lambda it: it.capacity,
            "prize": lambda it: it.prizes,
            "weight": lambda it: it.weights,
            "maxlen": lambda it: it.max_length,
        }.items():
            if key in row:
                np.testing.assert_allclose(ours(instance), row[key], rtol=1e-12)


@pytest.mark.parametrize("kind", ["tsp", "op", "mkp", "bpp"])
@every_view
def test_objectives_match_the_fields_in_distribution(shared, kind, view):
    """Routing is left out: the field's values include its charge for padding."""
    data = oracle(shared, kind)
    rows = data["instances"]
    checkpoints = [int(count) for count in rows[0]["objective"][view]]
    task = make(kind, view, ants=data["ants"], iterations=max(checkpoints))
    differences, variances = np.zeros((2, len(checkpoints)))
    for row, instance in zip(rows, oracle_instances(kind, rows), strict=True):
        values = answer(task, instance)
        traces = np.array([task.solve(instance, values, seed, False).trace for seed in range(24)])
        ours = traces[:, np.subtract(checkpoints, 1)]
        theirs = np.array([row["objective"][view][str(count)]["values"] for count in checkpoints]).T
        differences += ours.mean(axis=0) - theirs.mean(axis=0)
        variances += ours.var(axis=0, ddof=1) * (1 / len(ours) + 1 / len(theirs))
    assert (np.abs(differences) <= 3.5 * np.sqrt(variances)).all()


@every_view
def test_routing_matches_the_field_once_its_padding_is_charged(shared, view):
    """There, an ant pays 1 for each route that it has fewer than the ant with the most."""

    class Padded(white_box.Routes.colony):
        def build(self):
            super().build()
            self.objectives += self.ends.max() - self.ends

    data = oracle(shared, "cvrp")
    task, scores = make("cvrp", view), []
    for row, instance in zip(data["instances"], oracle_instances("cvrp", data["instances"]), strict=True):
        eta, theirs = task.desirability(instance, answer(task, instance)), row["objective"][view]
        last = max(map(int, theirs))
        traces = np.array([Padded(instance, eta, data["ants"], seed).run(last).trace for seed in range(24)])
        ours = traces[:, [int(count) - 1 for count in theirs]]
        error = ours.std(axis=0, ddof=1) * np.sqrt(1 / 24 + 1 / 6)
        scores.append((ours.mean(axis=0) - [each["mean"] for each in theirs.values()]) / error)
    assert np.abs(np.sum(scores, axis=0) / np.sqrt(len(scores))).max() <= 3.5


@pytest.mark.parametrize(
    ("file", "kind", "view", "size"),
    [
        ("tsp_aco", "tsp", "white_box", 50),
        ("tsp_aco_black_box", "tsp", "black_box", 50),
        ("cvrp_aco", "cvrp", "white_box", 20),
        ("op_aco", "op", "white_box", 50),
        ("mkp_aco", "mkp", "black_box", 100),
        ("bpp_aco", "bpp", "white_box", 200),
    ],
)
def test_published_programs_beat_the_starter(shared, file, kind, view, size):
    task = make(kind, view, size, ants=20, iterations=20)
    path = shared / "published" / f"{file}.py"
    name = re.search(r"^def (\w+)", path.read_text(), re.MULTILINE)[1]
    published = runpy.run_path(str(path), {"np": np})[name]
    instances = [task.instance(each) for each in task.environments("train")]
    theirs, starter = (
        sum(task.fitness(objective(task, each, answer(task, each, function)), 0) for each in instances)
        for function in (published, None)
    )
    assert theirs < starter
