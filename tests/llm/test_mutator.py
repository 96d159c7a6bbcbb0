"""The mutator's offspring are run here, in this process, on small instances made by hand."""

import ast
import asyncio
import inspect
import json
import os
import random
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from hardcase.execution.screening import bound_names, screen
from hardcase.llm.backbone import Request, Spend
from hardcase.llm.mutator import Mutator
from hardcase.llm.mutator.breeding import breed
from hardcase.llm.mutator.cuts import cuts
from hardcase.llm.mutator.layout import write
from hardcase.llm.mutator.parent import ATTEMPT, POLICY, analyse
from hardcase.llm.replies import extract_code, extract_idea
from hardcase.seeds import digest
from hardcase.tasks.interface import Interface
from hardcase.tasks.task import PROGRAMS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INTENTS = ("new", "explore", "refine", "tune", "combine", "simplify")

RNG = np.random.default_rng(0)
N = 13
POINTS = RNG.random((N, 2))
DISTANCES = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)
EDGES = DISTANCES + np.eye(N)
DEMANDS = np.r_[0, RNG.integers(1, 10, N - 1)]
TIMES = RNG.integers(1, 100, (9, 4))
VALUES, WEIGHTS = RNG.random((2, N))
OPEN = np.array([2, 3, 5, 8, 11])


def finite(*shape):
    return lambda answer: np.shape(answer) == shape and np.isfinite(answer).all()


def routes_are_feasible(routes):
    visited = sorted(node for route in routes for node in route)
    return visited == list(range(1, N)) and all(DEMANDS[route].sum() <= 20 for route in routes)


STARTERS = {
    "binpack/best_fit": ((np.int64(20), np.array([20, 100, 37, 64, 100])), finite(5)),
    "cvrp/savings": ((DISTANCES, DEMANDS, 20, POINTS, 1), routes_are_feasible),
    "flowshop/neh": ((TIMES, 1), lambda order: sorted(order) == list(range(9))),
    "tsp_construct/nearest_neighbour": ((4, 0, set(OPEN.tolist()), DISTANCES), lambda node: node in OPEN),
    "kp_construct/greedy_ratio": ((0.4, WEIGHTS, VALUES), lambda item: WEIGHTS[item] <= 0.4),
    "vrptw_construct/nearest_neighbour": (
        (4, 0, OPEN, 30, 0.5, DEMANDS, DISTANCES, np.sort(POINTS)),
        lambda node: node in OPEN,
    ),
    "cvrp_aco/inverse_distance": ((EDGES, POINTS, DEMANDS * 1.0, 20), finite(N, N)),
    "bpp_aco/largest_item": ((DEMANDS + 20, 150), finite(N, N)),
    "mkp_aco_black_box/ones": ((VALUES, RNG.random((N, 5))), finite(N)),
    "op_aco_black_box/ones": ((VALUES, EDGES, 3.0), finite(N, N)),
    "tsp_aco_black_box/ones": ((EDGES.reshape(-1, 1),), finite(N * N)),
}


class Case:
    def __init__(self, name):
        self.starter = (PROGRAMS / f"{name}.py").read_text()
        self.function = next(each.name for each in ast.parse(self.starter).body if hasattr(each, "args"))
        self.signature = Interface.read(self.starter, self.function).signature
        self.arguments, self.valid = STARTERS[name]

    def request(self, seed, intent, *parents, starter=True):
        return Request(
            role="generator",
            messages=(),
            seed=seed,
            intent=intent,
            parents=() if intent == "new" else parents,
            function=self.function,
            signature=self.signature,
            starter=self.starter if starter else None,
        )

    def child(self, *arguments, **keywords):
        return breed(self.request(*arguments, **keywords))[1]

    def run(self, source, arguments=None):
        module = {}
        exec(source, module)
        return module[self.function](*(arguments or self.arguments))

    def works(self, source):
        try:
            return bool(self.valid(self.run(source)))
        except ArithmeticError, AttributeError, LookupError, TypeError, ValueError:
            return False

    def lineage(self, length):
        """Each program descends from the last one that worked, with no selection to keep it small."""
        rng, alive, children = random.Random(0), [self.starter], []
        for seed in range(length):
            children.append(self.child(seed, rng.choice(INTENTS[1:5]), alive[-1], rng.choice(alive)))
            if self.works(children[-1]):
                alive.append(children[-1])
        return children, alive[1:]


def test_a_reply_reserves_one_call_and_holds_an_idea_and_the_program():
    reserved, case = [], Case("cvrp/savings")

    class Meter:
        async def reserve(self, worst):
            reserved.append(worst)

    request = case.request(0, "refine", case.starter)
    reply = asyncio.run(Mutator().answer(request, Meter()))
    idea, source = breed(request)
    assert reserved == [Spend(calls=1)]
    assert reply.text.startswith(f"{{{idea}}}\n")
    assert ast.dump(ast.parse(extract_code(reply.text, "solve"))) == ast.dump(ast.parse(source))
    assert "Clarke" not in source


@pytest.mark.parametrize("name", STARTERS)
def test_offspring_stay_valid_and_small_down_the_generations(name):
    case = Case(name)
    children, alive = case.lineage(60)
    assert len(alive) >= 0.8 * len(children)
    for source in children:
        nodes = list(ast.walk(ast.parse(source)))
        screen(nodes, bound_names(nodes))
        assert len(source) < len(case.starter) + 2200
        assert max(map(len, source.splitlines())) <= 130
        assert source.count(f"def {ATTEMPT}") <= 1
    assert sum(before != after for before, after in pairwise(alive)) >= 0.9 * len(alive)


@pytest.mark.parametrize("name", STARTERS)
def test_a_signature_alone_gives_some_programs_that_work(name):
    case = Case(name)
    assert sum(case.works(case.child(seed, "new", starter=False)) for seed in range(30)) >= 5


def test_the_revision_goes_up_when_replies_change():
    """Otherwise runs of two mutators would share a folder, and be pooled as seeds."""
    sources = [Case(name).lineage(10)[0] for name in STARTERS]
    trees = [ast.unparse(ast.parse(source)) for group in sources for source in group]
    assert (Mutator().identity, digest(trees)[:10]) == ({"revision": 2}, "eb944d8fcd")


def test_a_reply_depends_on_neither_hash_order_nor_history():
    case = Case("cvrp/savings")
    parents = case.lineage(12)[1][-2:]
    requests = [case.request(seed, INTENTS[seed % 6], *parents) for seed in range(36)]
    script = (
        "import json, sys; from hardcase.llm.backbone import Request\n"
        "from hardcase.llm.mutator.breeding import breed\n"
        "print(json.dumps([breed(Request(**each))[1] for each in json.load(sys.stdin)]))"
    )
    backwards = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps([vars(request) for request in requests[::-1]]),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(backwards.stdout)[::-1] == [breed(request)[1] for request in requests]


def makespan(times, order):
    done = [0] * (times.shape[1] + 1)
    for job in order:
        for machine, time in enumerate(times[job]):
            done[machine + 1] = max(done[machine], done[machine + 1]) + time
    return done[-1]


def shop(rng):
    times = rng.integers(1, 100, (10, 5))
    return (times, 1), lambda order: makespan(times, order)


def deliveries(rng):
    points = rng.random((25, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return (
        (distances, np.r_[0, rng.integers(1, 10, 24)], 25, points, 1),
        lambda routes: sum(distances[a, b] for route in routes for a, b in pairwise([0, *route, 0])),
    )


@pytest.mark.parametrize(
    ("name", "draw", "quantity"),
    [("flowshop/neh", shop, "last value of `makespans`"), ("cvrp/savings", deliveries, "sum of `-savings`")],
)
def test_restarts_that_tally_the_objective_are_never_worse_and_sometimes_better(name, draw, quantity):
    case, gains = Case(name), []
    replies = [breed(case.request(seed, "new")) for seed in range(40)]
    for source in [source for idea, source in replies if quantity in idea][:4]:
        for seed in range(6):
            arguments, cost = draw(np.random.default_rng(seed))
            gains.append(cost(case.run(case.starter, arguments)) - cost(case.run(source, arguments)))
    assert min(gains) > -1e-9
    assert max(gains) > 1e-3


def test_best_fit_is_one_step_from_worst_fit():
    case = Case("binpack/best_fit")
    worst_fit = "def priority(item, bins):\n    return bins"
    assert any(case.child(seed, "explore", worst_fit).endswith("return -bins") for seed in range(24))


def tour_length(case, source, distances):
    left, tour = set(range(1, len(distances))), [0]
    while left:
        tour.append(int(case.run(source, (tour[-1], 0, set(left), distances))))
        left.remove(tour[-1])
    return distances[tour, np.roll(tour, 1)].sum()


def test_looking_ahead_is_never_worse_than_the_rule_that_it_plays_out():
    """The guarantee of rollout, where the cost is the whole objective."""
    case, gains = Case("tsp_construct/nearest_neighbour"), []
    children = [case.child(seed, "deepen", case.starter) for seed in range(12)]
    for source in (each for each in children if "[choice, destination_node]" in each):
        greedy = source.replace("[:2]", "[:1]")
        for points in np.random.default_rng(1).random((4, 12, 2)):
            distances = np.linalg.norm(points[:, None] - points, axis=2)
            gains.append(tour_length(case, greedy, distances) - tour_length(case, source, distances))
    assert len(gains) >= 20
    assert min(gains) > -1e-9
    assert np.mean(gains) > 0.1


@pytest.mark.parametrize("name", STARTERS)
def test_only_a_request_to_deepen_looks_ahead_and_its_offspring_work(name):
    case = Case(name)
    children, alive = case.lineage(12)
    assert not any(POLICY in each for each in children)
    deeper = [case.child(seed, "deepen", parent) for seed, parent in enumerate(alive)]
    assert sum(map(case.works, deeper)) >= 0.8 * len(deeper)
    looking = [each for each in deeper if POLICY in each]
    assert bool(looking) == name.endswith("nearest_neighbour")
    for seed, parent in enumerate(looking):  # Whatever it gained would be paid for at every pair of steps.
        sizes = [
            analyse(each, case.function, case.signature).size
            for each in (parent, case.child(seed, "explore", parent))
        ]
        assert sizes[1] <= sizes[0]


@pytest.mark.parametrize("name", STARTERS)
def test_reading_and_writing_a_program_changes_no_answer(name):
    case = Case(name)
    for source in case.lineage(25)[1][-8:]:
        parent = analyse(source, case.function, case.signature)
        again = write(parent, parent.body)
        assert repr(case.run(again)) == repr(case.run(source))
        assert len(again) < 1.1 * len(source)


def test_a_named_part_stays_before_what_changes_its_inputs():
    case = Case("binpack/best_fit")
    source = "def priority(item, bins):\n    term = bins * 2\n    bins = bins - item\n    return term - bins"
    parent = analyse(source, case.function, case.signature)
    assert case.run(write(parent, parent.body)).tolist() == [40, 120, 57, 84, 120]


def test_cuts_spare_a_named_guard_and_those_already_tried():
    case = Case("binpack/best_fit")
    source = "def priority(item, bins):\n    eps = 1e-9\n    return np.sqrt(bins) / (bins + eps)"
    found = cuts(analyse(source, case.function, case.signature), {"np.sqrt(_)"})
    assert {cut.removed for cut in found} == {"_ / (bins + eps)", "np.sqrt(bins) / _"}


@pytest.mark.parametrize("length", [400, 1000])
def test_a_chain_too_deep_to_write_or_to_read_gives_way_to_the_starter(length):
    case = Case("binpack/best_fit")
    chain = "".join(f"    term_{at + 1} = term_{at} + bins\n" for at in range(length))
    source = f"def priority(item, bins):\n    term_0 = item\n{chain}    return term_{length}"
    assert breed(case.request(0, "refine", source))[0].startswith("From the starter")
    parent = analyse(source, case.function, case.signature)
    assert not (parent and list(cuts(parent)))


def test_a_program_too_wide_to_write_has_no_cuts():
    case = Case("binpack/best_fit")
    parts = ", ".join(["np.sqrt(bins) * np.log1p(bins)"] * 60)
    source = f"def priority(item, bins):\n    np.stack(({parts}))\n    return np.sqrt(bins)"
    parent, limit = analyse(source, case.function, case.signature), sys.getrecursionlimit()
    assert next(cuts(parent), None)
    sys.setrecursionlimit(len(inspect.stack(0)) + 100)  # Hundreds of parts would take seconds.
    try:
        assert next(cuts(parent), None) is None
    finally:
        sys.setrecursionlimit(limit)


def test_cuts_spare_what_keeps_a_divisor_from_zero():
    case = Case("binpack/best_fit")
    source = "def priority(item, bins):\n    return np.sqrt(bins) / (bins + 1e-9) + np.maximum(bins, 1e-9)"
    removed = {cut.removed for cut in cuts(analyse(source, case.function, case.signature))}
    assert removed == {
        *("_ + np.maximum(bins, 1e-09)", "np.sqrt(bins) / (bins + 1e-09) + _"),
        *("_ / (bins + 1e-09)", "np.sqrt(bins) / _", "np.sqrt(_)"),
    }


def test_unused_arguments_are_brought_in():
    case = Case("op_aco_black_box/ones")
    bodies = [case.child(seed, "new").split('"""')[2] for seed in range(40)]
    assert all(any(name in body for body in bodies) for name in ("node_attr", "edge_constraint"))


SCORER = "import numpy as np\n\ndef heuristics(p, d, limit):\n    return {}"


def test_tuning_changes_constants_and_nothing_else():
    case = Case("op_aco_black_box/ones")
    for seed in range(20):
        child = case.child(seed, "tune", SCORER.format("p ** 2.5 / (d + 1e-09) ** 1.5"))
        assert "** 2.5 / (d + 1e-09) ** 1.5" not in child or child.count("**") + child.count(" * ") > 2
        assert "1e-09" in child
        assert {node.id for node in ast.walk(ast.parse(child)) if isinstance(node, ast.Name)} == {"p", "d"}


def test_simplifying_shrinks_and_drops_what_is_no_longer_read():
    case = Case("op_aco_black_box/ones")
    parent = "def heuristics(p, d, limit):\n    near = np.exp(-d)\n    return d + near"
    children = {case.child(seed, "simplify", parent).partition(":\n")[2] for seed in range(20)}
    assert "    return d" in children
    assert all(len(child) < len(parent.partition(":\n")[2]) for child in children)


def test_combining_carries_the_other_parents_terms_over_under_the_first_ones_names():
    case = Case("op_aco_black_box/ones")
    donor = "def heuristics(a, b, c):\n    wave = np.tanh(b)\n    return wave * a"
    children = [case.child(seed, "combine", SCORER.format("1 / d"), donor) for seed in range(20)]
    assert all(map(case.works, children))
    assert any("np.tanh(d) * p" in child for child in children)


def test_combining_takes_only_the_features_that_are_new_with_their_weights():
    case = Case("cvrp_aco/inverse_distance")
    ours = case.starter.replace("1 / distance_matrix", "1 / distance_matrix * (demands + 0.1) ** 0.3")
    theirs = ours.replace("** 0.3", "** (-0.9) * distance_matrix[0] ** 0.7")
    replies = [breed(case.request(seed, "combine", ours, theirs)) for seed in range(8)]
    merged = {source.splitlines()[-1] for idea, source in replies if "features" in idea}
    assert merged == {"    return 1 / distance_matrix * (demands + 0.1) ** 0.3 * distance_matrix[0] ** 0.7"}


def test_what_guards_feasibility_or_ends_a_loop_is_left_alone():
    case = Case("cvrp/savings")
    parent = """
def solve(d, demands, capacity, coords, seed):
    left, routes = set(range(1, len(d))), []
    while left:
        route, load, here = [], 0, 0
        while True:
            best, least = None, float("inf")
            for node in sorted(left):
                if load + demands[node] <= capacity:
                    score = d[here][node] - 0.5 * d[0][node]
                    if score < least:
                        best, least = node, score
            if best is None:
                break
            route.append(best)
            left.remove(best)
            load, here = load + demands[best], best
        routes.append(route)
    return routes"""
    analysed = analyse(parent, "solve", case.signature)
    whole = "d[here][node] - 0.5 * d[0][node]"
    assert whole in [site.text for site in analysed.sites]
    assert all(site.text in whole for site in analysed.sites + analysed.constants)


ODD_PARENTS = [
    "",
    "def priority(:",
    "x = 1\0",
    "def priority(item, bins): pass",
    "def priority(*arguments): return arguments[1]",
    "def priority(item, bins): return " + "-" * 400 + "bins",
    "def priority(item, bins): return priority(item, bins[1:]) + {'}': 1}['}'] * bins",
    "def priority(item, bins):\n    '''```'''\n    return bins",
    "def priority(item, bins): return np.sum(bins, axis=7) + np.zeros(()) + np.where(bins)[0] * 1e999",
    "def priority(item, bins): return min(key=lambda: 1) + np.argmin() + bins[None, ..., 0, 0] + np.tile()",
    "def priority(item, bins):\n for x, in []:\n  y = 2 ** x\n else:\n  y = 1\n return y * bins",
    "class A:\n    x = 1\ndef a(): pass\ndef b(): pass",
]


@pytest.mark.parametrize("parent", ODD_PARENTS, ids=range(len(ODD_PARENTS)))
def test_any_text_as_a_parent_gives_a_program(parent):
    case = Case("binpack/best_fit")
    for seed in range(24):
        idea, source = breed(case.request(seed, INTENTS[seed % 6], parent, parent, starter=seed < 18))
        compile(source, "offspring", "exec")
        assert "def priority(" in source
        assert extract_idea(f"{{{idea}}}") == idea
