import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.formats.public import load_suite
from hardcase.problems.cvrp import Deliveries
from hardcase.problems.knapsack import Knapsack
from hardcase.problems.sites import Sites
from hardcase.problems.tsp import Cities
from hardcase.problems.vrptw import TimedDeliveries
from tests.support import plain_shells
from tests.support.direct import answer, control, mean_objective, objective, oracle
from tests.support.engine import execute, make_task

TASKS = ("tsp_construct", "kp_construct", "cvrp_construct", "vrptw_construct")
LINE = Sites(np.array([[0, 0], [0.1, 0], [0.3, 0], [0.6, 0]]))
ON_A_LINE = Deliveries(LINE, np.array([0, 2, 2, 1]), 3)
SMALL = {
    "tsp_construct": Cities(LINE),
    "kp_construct": Knapsack(np.array([1.0, 3.0, 2.0]), np.array([1.0, 9.0, 1.0]), 3.0),
    "cvrp_construct": ON_A_LINE,
    "vrptw_construct": TimedDeliveries(ON_A_LINE, np.zeros(4), np.array([[0, 9], [0, 9], [0, 9], [0, 0.65]])),
}


def scripted(*choices):
    remaining = iter(choices)
    return lambda *_: next(remaining)


class Vandal:
    """Chooses at random, notes all that it sees, and then overwrites it."""

    def __init__(self, name):
        self.name, self.rng, self.seen = name, np.random.default_rng(0), []

    def __call__(self, *arguments):
        self.seen.append(
            [list(each) if isinstance(each, set) else np.array(each).tolist() for each in arguments]
        )
        if self.name == "kp_construct":
            options = np.flatnonzero(arguments[1] <= arguments[0]).tolist()
        else:
            options = sorted(arguments[2]) + ([0] if self.name != "tsp_construct" and arguments[0] else [])
        for each in arguments:
            if isinstance(each, set):
                each.clear()
            elif isinstance(each, np.ndarray) and each.flags.writeable:
                each[:] = 0
        return options[self.rng.integers(len(options))]


@pytest.mark.parametrize(
    "overrides", [*((name,) for name in TASKS), ("tsp_construct", "task.unvisited=array")], ids=" ".join
)
def test_a_program_sees_and_gets_the_same_as_in_the_plain_shell(overrides):
    task = make_task(*overrides)
    plain = getattr(plain_shells, type(task).shell.__name__)
    for seed, size in enumerate((2, 3, 7, 30, 45)):
        for generate in task.generators.values():
            instance = generate(np.random.default_rng(seed), size)
            ours, theirs = Vandal(task.name), Vandal(task.name)
            solution = answer(task, ours, instance)
            assert solution.tolist() == answer(task, theirs, instance, plain).tolist()
            assert ours.seen == theirs.seen
            assert task.problem.objective(instance, solution) >= 0


@pytest.mark.parametrize(
    ("name", "solution", "value"),
    [
        ("tsp_construct", [0, 1, 2, 3], 1.2),
        ("kp_construct", [1], 9),  # an item that fills the knapsack exactly still fits
        ("cvrp_construct", [1, 3, 0, 2], 1.8),  # customer 2 is nearer to 1, but does not fit
        ("vrptw_construct", [1, 3, 0, 2], 1.8),
    ],
)
def test_the_starter_on_a_small_case(name, solution, value):
    task = make_task(name)
    assert answer(task, control(task), SMALL[name]).tolist() == solution
    assert objective(task, control(task), SMALL[name]) == pytest.approx(value)


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize(
    "choice", [-1, 4, 10**30, 1.5, np.nan, np.inf, None, "1", [1], np.array([1, 2]), {1}]
)
def test_a_choice_that_is_no_index_is_invalid(name, choice):
    with pytest.raises(ProgramFault) as fault:
        answer(make_task(name), scripted(choice), SMALL[name])
    assert fault.value.status == "invalid"


@pytest.mark.parametrize(
    ("name", "choices", "detail"),
    [
        ("tsp_construct", [1, 1], "node 1 is already in the tour"),
        ("tsp_construct", [0], "node 0 is already in the tour"),
        ("kp_construct", [0, 0], "heavier than the remaining capacity, 2"),
        ("cvrp_construct", [1, 2], "node 2 is not among the offered"),
        ("cvrp_construct", [3, 3], "node 3 is not among the offered"),
        ("cvrp_construct", [1, 0, 0], "at the depot"),
        ("vrptw_construct", [0], "at the depot"),
    ],
)
def test_a_step_that_breaks_a_rule_is_infeasible(name, choices, detail):
    with pytest.raises(ProgramFault, match=detail) as fault:
        answer(make_task(name), scripted(*choices), SMALL[name])
    assert fault.value.status == "infeasible"


def test_a_customer_who_would_be_reached_late_is_refused():
    light = Deliveries(LINE, np.array([0, 1, 1, 1]), 3)
    timed = TimedDeliveries(light, np.array([0, 0.1, 0, 0]), SMALL["vrptw_construct"].time_windows)
    with pytest.raises(ProgramFault, match="node 3 is not among the offered"):
        answer(make_task("vrptw_construct"), scripted(1, 3), timed)


def test_whole_floats_and_numpy_integers_are_indices():
    choices = scripted(3.0, np.uint8(1), np.array(2))
    assert answer(make_task("tsp_construct"), choices, SMALL["tsp_construct"]).tolist() == [0, 3, 1, 2]


@pytest.mark.parametrize(("capacity", "packed"), [(0.5, []), (99.0, [1, 0, 2])])
def test_a_knapsack_may_take_nothing_or_everything(capacity, packed):
    task, small = make_task("kp_construct"), SMALL["kp_construct"]
    assert answer(task, control(task), Knapsack(small.weights, small.values, capacity)).tolist() == packed


WRITER = """
import random
import numpy as np
calls = []
def select_next_node(current, destination, unvisited, d):
    calls.append(random.random() + np.random.rand())
    if len(calls) > 5:
        {write}
    return min(unvisited, key=lambda node: d[current, node] + 0.1 * calls[node % len(calls)])
"""


@pytest.mark.parametrize(
    "write",
    [
        "d[:, ::2] += 0.2",
        "row = d[current]; row *= -1",
        "d.flat[::3] = 0",
        "d.sort()",
        "np.negative(d, out=d)",
        "np.cumsum(d, axis=1, out=d)",
        "np.dot(d.T.copy(), d.copy(), out=d)",
        "np.putmask(d, d < 0.3, 0.5)",
        "np.random.shuffle(d)",
        "np.random.default_rng().shuffle(d)",
        "np.add.at(d, current, np.arange(len(d)) % 2)",
        "d.setflags(write=True); d *= -1",
        "memoryview(d)[current, min(unvisited)] = -9.0",
        "try: d *= -1\n        except Exception: pass",
        "try: d *= -1\n        except ValueError: return max(unvisited)",
        "calls.append(d.flags.writeable)",
    ],
)
def test_a_program_that_writes_to_the_matrix_runs_as_if_on_fresh_copies(write):
    task = make_task("tsp_construct", "task.train_scales=[20]", "task.train_size=2")
    environments = task.environments("train")
    copying = WRITER.format(write=f"d = d.copy()\n        {write}")
    written, copied = (
        execute(task, source, environments) for source in (WRITER.format(write=write), copying)
    )
    assert [each.status for each in written] == ["ok", "ok"]
    assert [each.objective for each in written] == [each.objective for each in copied]


def test_a_program_that_only_reads_is_lent_one_matrix_and_its_errors_are_its_own():
    task = make_task("tsp_construct", "task.train_size=1")
    source = """
seen = []
def select_next_node(current, destination, unvisited, d):
    seen.append(d)
    return min(unvisited) if np.shares_memory(d, seen[0]) else int("copied")
"""
    assert execute(task, source, task.environments("train"))[0].status == "ok"
    (outcome,) = execute(task, source.replace("min(unvisited)", "int('lent')"), task.environments("train"))
    assert (outcome.status, outcome.detail[:10]) == ("error", "ValueError")


def test_the_prompt_describes_the_unvisited_nodes_as_they_are_given():
    assert "set[int]" in make_task("tsp_construct").interface.signature
    assert "nearest" in make_task("tsp_construct", "task.unvisited=array").interface.signature


def test_published_greedy_rows():
    tours, knapsacks = make_task("tsp_construct"), make_task("kp_construct")
    assert mean_objective(tours, control(tours), tours.environments("heldout")) == pytest.approx(
        9.651, abs=5e-4
    )

    for size, published in {50: 20.002, 100: 40.652, 200: 57.831}.items():
        environments = knapsacks.field_set(knapsacks.test_part, size, 64)
        mean = mean_objective(knapsacks, control(knapsacks), environments)
        assert mean == pytest.approx(published, abs=5e-4)


def test_nearest_neighbour_on_refineevos_tsplib_instances(shared):
    task = make_task("tsp_construct")
    suite = load_suite("tsplib-refineevo", shared / "benchmarks")
    gaps = [task.gap(objective(task, control(task), each.instance), each.best_known) for each in suite]
    assert np.mean(gaps) == pytest.approx(23.59, abs=0.005)
    subset = make_task("tsp_construct", "task.suite=tsplib-refineevo")
    environments = subset.adopt(suite[:2])
    assert [subset.instance(each).start for each in environments] == [0, 1, 2, 0, 1, 2]
    assert len({each.key for each in environments}) == 6
    assert len(task.adopt(suite[:2])) == 2


def test_the_starter_serves_every_solomon_instance(shared):
    task = make_task("vrptw_construct")
    for named in load_suite("solomon", shared / "benchmarks"):
        assert objective(task, control(task), named.instance) > named.best_known


def by_demand_over_distance(current, depot, nodes, room, demands, matrix):
    return nodes[np.argmax(demands[nodes] / matrix[current, nodes])]


def by_spread(current, destination, unvisited, matrix):
    def score(node):
        others = matrix[node, list(unvisited - {node})]
        return 0.4 * matrix[current, node] - 0.3 * others.mean() + 0.2 * others.std() - 0.1 * matrix[0, node]

    return min(unvisited, key=score) if len(unvisited) > 1 else unvisited.pop()


@pytest.mark.parametrize(
    ("name", "key", "function"),
    [
        ("tsp_construct", "nearest", None),
        ("tsp_construct", "reevo_seed", by_spread),
        ("kp_construct", "ratio_tol_1e6", None),
        ("cvrp_construct", "nearest", None),
        ("cvrp_construct", "demand_over_distance", by_demand_over_distance),
        ("vrptw_construct", "nearest", None),
    ],
)
def test_oracle_values(shared, name, key, function):
    task = make_task(name)
    function = function or control(task)
    for instance, record in oracle(shared, task, name):
        expected = record["objective"][key]
        if name == "vrptw_construct":  # the field leaves out the last way home
            expected += instance.deliveries.sites.distances[int(answer(task, function, instance)[-1]), 0]
        assert objective(task, function, instance) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", TASKS)
def test_the_training_set_is_the_fields(shared, name):
    task = make_task(name, "protocol=roco")
    for (instance, _), environment in zip(
        oracle(shared, task, name)[:5], task.environments("train"), strict=False
    ):
        drawn = task.arguments(task.instance(environment), 0)
        for ours, theirs in zip(drawn, task.arguments(instance, 0), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-12)
