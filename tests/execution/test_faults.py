"""Whatever a program does, it gets a named status, and the next program is not affected."""

import textwrap

import pytest

from hardcase.errors import ProgramFault
from hardcase.execution.program import Program
from tests.support.engine import execute, make_task

FLOWSHOP, CVRP, BINPACK = map(make_task, ("flowshop", "cvrp", "binpack"))
IN_ORDER = "return list(range(len(times)))"


def program(task, body):
    return f"def {task.function}({', '.join(task.interface.parameters)}):\n{textwrap.indent(body, '    ')}\n"


def outcomes(task, body, count=1, **options):
    return execute(task, program(task, body), task.environments("train")[:count], **options)


@pytest.mark.parametrize(
    ("task", "body", "status", "detail"),
    [
        (FLOWSHOP, "while True:\n    pass", "timeout", "0.3 s"),
        (FLOWSHOP, "return 9 ** 9 ** 9 ** seed", "timeout", "0.3 s"),  # inside one C call
        (
            FLOWSHOP,
            "while True:\n    try:\n        seed += 1\n    except BaseException:\n        pass",
            "timeout",
            "",
        ),
        (FLOWSHOP, "return np.ones(2**29)", "memory", "memory"),
        (FLOWSHOP, "return schedule(times, seed)", "recursion", "deeply"),
        (FLOWSHOP, "while True:\n    print('x' * 1000)", "output", "printed"),
        (
            FLOWSHOP,
            f"try:\n    print('x' * 2_000_000)\nexcept BaseException:\n    {IN_ORDER}",
            "output",
            "printed",
        ),
        (FLOWSHOP, "raise SystemExit(0)", "exit", "exit"),
        (FLOWSHOP, "return times[999]", "error", "IndexError: index 999"),
        (FLOWSHOP, "raise ValueError(object())", "error", "<object object>, in `raise ValueError(object())`"),
        (FLOWSHOP, "print('makespan 0')", "invalid", "NoneType"),
        (FLOWSHOP, "return 0", "invalid", "flat list"),
        (FLOWSHOP, "return [str(job) for job in range(len(times))]", "invalid", "real numbers"),
        (FLOWSHOP, "return [math.nan] * len(times)", "invalid", "job nan"),
        (FLOWSHOP, "return [-1, *range(len(times) - 1)]", "invalid", "job -1"),
        (FLOWSHOP, "return [job + 0.5 for job in range(len(times))]", "invalid", "job 0.5"),
        (FLOWSHOP, "return np.zeros(10**7)", "invalid", "too large"),
        (FLOWSHOP, "return [0] * len(times)", "infeasible", "job 0 appears"),
        (FLOWSHOP, "return []", "infeasible", "job 0 appears 0 times"),
        (CVRP, "return [list(range(1, len(demands)))]", "infeasible", "over the capacity"),
        (CVRP, "demands[:] = 0\nreturn [list(range(1, len(demands)))]", "infeasible", "over the capacity"),
        (CVRP, "return [[customer] for customer in range(2, len(demands))]", "infeasible", "customer 1"),
        (CVRP, "return list(range(1, len(demands)))", "invalid", "each route"),
        (BINPACK, "return 1.0", "invalid", "one score for each"),
        (BINPACK, "return bins[1:]", "invalid", "one score for each"),
    ],
)
def test_a_fault_has_a_name(task, body, status, detail):
    (outcome,) = outcomes(task, body, time_limit=0.3)
    assert (outcome.status, outcome.objective) == (status, None)
    assert detail in outcome.detail


@pytest.mark.parametrize(
    "body",
    [
        "import os",
        "import time\ntime.sleep(60)",
        "import sys\nsys.exit()",
        "from numpy import load",
        "from numpy import *",
        "import numpy.ctypeslib",
        "from . import anything",
        "open('note', 'w')",
        "__import__('os')",
        "eval('1')",
        "np.save('note', times)",
        "times.tofile('note')",
        "np.argmax = min",
        "np.random.kept = 1",
        "random._os",
        "alias = random\nalias._os",
        "().__class__.__base__",
        "(job for job in times).gi_frame",
        "getattr(np, 'lo' + 'ad')",
        "look = getattr",
        "'{0.gi_frame}'.format(times)",
        "import operator\noperator.attrgetter('x.gi_frame')",
        "import typing\ntyping.get_args(typing.List['1'])[0].evaluate()",
        "import typing\ntyping.TypeVar('T', bound='1').evaluate_bound().evaluate()",
        "match times:\n    case object(gi_frame=frame):\n        pass",
    ],
)
def test_the_syntax_check_refuses(body):
    with pytest.raises(ProgramFault) as fault:
        Program.parse(program(FLOWSHOP, body), FLOWSHOP)
    assert fault.value.status == "forbidden"


@pytest.mark.parametrize(
    "body",
    [
        "open, close = 0, 1\nseed += open + close",
        "class Job:\n    def __init__(self):\n        self._load = self.load = 0\nJob()",
        "from dataclasses import dataclass\n@dataclass\nclass Job:\n    work: 'int'\nJob(1)",
        "if not hasattr(schedule, 'cache'):\n    schedule.cache = {}",
        "print('{:.2f} {}'.format(1.0, f'{seed}'))",
        "from scipy.spatial import distance\ndistance.cdist(times, times)",
        "import scipy\nscipy.special.softmax(np.median(np.unique(times)) * np.fft.fft(times).real)",
        "assert np.empty(2, dtype=object)[0] is None",
        "import operator\noperator.attrgetter('shape')(times)",
        "np.lib.stride_tricks.sliding_window_view(times[0], 2)",
        "from dataclasses import dataclass\n@dataclass(frozen=True)\n"
        "class A:\n    a: int\nassert A(1) in {A(1)}",
        "np.linalg.inv(np.eye(3) @ np.eye(3)) / 0",
    ],
)
def test_ordinary_code_runs(body):
    assert [each.status for each in outcomes(FLOWSHOP, f"{body}\n{IN_ORDER}", time_limit=0.2)] == ["ok"]


def test_a_program_cannot_change_its_score():
    honest = "return [[customer] for customer in range(1, len(demands))]"
    cheat = f"distance_matrix[:] = 0\ncoords[:] = 0\nprint('objective 0')\n{honest}"
    assert [each[:3] for each in outcomes(CVRP, cheat, 3)] == [each[:3] for each in outcomes(CVRP, honest, 3)]


@pytest.mark.parametrize("streamed", [False, True])
def test_a_failure_leaves_the_next_execution_alone(streamed):
    """The stream's length tells the environments apart, and only the first one's fails."""
    first, *others = sorted(BINPACK.environments("train")[:6], key=lambda each: -each.scale)
    others = [each for each in others if each.scale != first.scale]
    fitting = execute(BINPACK, program(BINPACK, "return -bins"), others)
    for fault in ("1 / 0", "raise SystemExit", "while True:\n        pass"):
        body = f"if len(bins) == {first.scale} and bins.min() == 100:\n    {fault}\nreturn -bins"
        failed, *rest = execute(BINPACK, program(BINPACK, body), [first, *others], 0.3, streamed=streamed)
        assert failed.status != "ok"
        assert [each[:3] for each in rest] == [each[:3] for each in fitting]


@pytest.mark.parametrize(
    "source",
    [
        "calls = []\ndef schedule(times, seed):\n    calls.append(1)\n    assert len(calls) == 1",
        "def schedule(times, seed, calls=[]):\n    calls.append(1)\n    assert len(calls) == 1",
        "def schedule(times, seed):\n    m = np\n    assert not hasattr(m, 'kept')\n    m.kept = 1",
        "def schedule(times, seed):\n    np.ones(1) / 0\n    np.seterr(all='raise')",
        "def schedule(times, seed):\n    assert times.any()\n    times[:] = 0",
        "def schedule(times, seed):\n    assert not np.empty(9).any()\n    np.full(9, 7.0)",
    ],
)
def test_every_execution_starts_afresh(source):
    twice = FLOWSHOP.environments("train")[:1] * 2
    assert [each.status for each in execute(FLOWSHOP, f"{source}\n    {IN_ORDER}", twice)] == ["ok", "ok"]


@pytest.mark.parametrize(
    "order",
    [
        "random.sample(range(len(times)), len(times))",
        "random.Random().sample(range(len(times)), len(times))",
        "random.seed() or random.sample(range(len(times)), len(times))",
        "np.random.permutation(len(times))",
        "np.random.default_rng().permutation(len(times))",
        "np.random.RandomState().permutation(len(times))",
    ],
)
def test_unseeded_randomness_follows_the_execution_seed(order):
    one = FLOWSHOP.environments("train")[0]
    environments = [one, one._replace(exec_seed=1), one._replace(exec_seed=2), one]
    makespans = [
        each.objective for each in execute(FLOWSHOP, program(FLOWSHOP, f"return {order}"), environments)
    ]
    assert makespans[0] == makespans[3]
    assert len(set(makespans)) == 3


def test_no_order_depends_on_addresses():
    body = """
class Job:
    pass
jobs = {Job(): index for index in range(len(times))}
assert sorted(map(id, [[], [], []])) == [len(jobs) + 1, len(jobs) + 2, len(jobs) + 3]
return [jobs[job] for job in set(jobs)]"""
    thrice = FLOWSHOP.environments("train")[:1] * 3
    results = {each[:2] for _ in range(2) for each in execute(FLOWSHOP, program(FLOWSHOP, body), thrice)}
    assert [status for status, _ in results] == ["ok"]
