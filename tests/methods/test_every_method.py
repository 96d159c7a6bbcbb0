"""What holds for all methods. Methods and tasks are found from the configs."""

import contextlib
import json
import random
import re

import pytest

from tests.support.engine import choices, compose, discover, journal, make_task, result, served_by
from tests.support.model_server import ModelServer
from tests.support.scripted_model import ASKS_FOR_CODE, ScriptedModel, prompt_of
from tests.support.story import TOLD_LOSS, with_starter

METHODS = {name: compose(f"method={name}")["method"] for name in choices("method")}
SEARCHES = [name for name in METHODS if name != "handcrafted"]
TASKS = choices("task")
VARIANTS = "tuned", "simplified"
SMOKE = compose("budget=smoke")["budget"]["candidates"]


def case(*values, usual):
    return pytest.param(*values, marks=() if usual else pytest.mark.full)


def first_of_its_kind(method):
    """Methods that share a search function differ only in their settings."""
    return method == next(
        name for name in METHODS if METHODS[name]["_target_"] == METHODS[method]["_target_"]
    )


def matrix():
    """By default, each task and each method is in one case with a model and in one with the mutator."""
    methods = list(METHODS)
    usual = {
        (methods[(at + shift) % len(methods)], TASKS[at % len(TASKS)], backbone)
        for at in range(max(len(methods), len(TASKS)))
        for shift, backbone in ((0, "model"), (len(methods) // 2, "mutator"))
    }
    return [
        case(method, task, backbone, usual=(method, task, backbone) in usual)
        for task in TASKS
        for method in methods
        for backbone in ("model", "mutator")
    ]


every_search = pytest.mark.parametrize(
    "method", [case(name, usual=first_of_its_kind(name)) for name in SEARCHES]
)


class Teller(ScriptedModel):
    """For the task `ToldLoss`, which costs next to nothing. One program in ten crashes, and some tie."""

    def __init__(self, jitter=0.0):
        super().__init__(make_task("cvrp", *TOLD_LOSS), jitter)

    def program(self, seed):
        dice = random.Random(seed)
        hard = "crash" if dice.random() < 0.1 else f"{dice.randint(6, 14)}.5"
        return f"def loss(hard):\n    return {hard} if hard else {dice.randint(4, 9)}.5"


@pytest.fixture
def told(tmp_path):
    return with_starter(tmp_path)


def run(out, method, server, *overrides):
    """Embeddings come from the same server, so that nothing is downloaded."""
    backbone = [*served_by(server), "llm.patience=0"] if server else []
    if server and "embeddings" in METHODS[method]:
        settings = f"api_base={server.url}", "compatible=true", "model=scripted"
        backbone += [f"method.embeddings.{setting}" for setting in settings]
    return discover(out, f"method={method}", *backbone, *overrides)


def finished(discovery, candidates=SMOKE):
    assert discovery.state == "finished", discovery.reason
    slots = [
        row["id"]
        for row in journal(discovery.folder, f"SELECT id FROM candidates WHERE operator NOT IN {VARIANTS}")
    ]
    assert (discovery.summary["candidates"], slots) == (candidates, list(range(candidates)))
    return discovery


def starters(discovery):
    return len(journal(discovery.folder, "SELECT id FROM candidates WHERE operator = 'starter'"))


def history(discovery):
    queries = (
        "SELECT id, generation, operator, parents, source FROM candidates",
        "SELECT * FROM generations",
        "SELECT address, messages, reply FROM calls WHERE role != 'embedding' ORDER BY address",
    )
    return result(discovery.folder), [journal(discovery.folder, query) for query in queries]


@pytest.mark.parametrize(("method", "task", "backbone"), matrix())
def test_on_every_task(tmp_path, method, task, backbone):
    with ModelServer(ScriptedModel(task)) if backbone == "model" else contextlib.nullcontext() as server:
        discovery = run(tmp_path, method, server, f"task={task}")
    if method == "handcrafted":
        finished(discovery, len(discovery.plan.task.controls))
        return
    summary = finished(discovery).summary
    assert summary["generations"] >= 3  # the first population, and two more
    assert summary["unusable_replies"] == {}
    assert sum(summary["failures"].values()) < SMOKE / 2


@every_search
@pytest.mark.parametrize("candidates", [1, 2, 7, 19])
def test_any_budget_is_met_exactly(tmp_path, told, method, candidates):
    with ModelServer(Teller()) as server:
        discovery = run(tmp_path, method, server, *told, f"budget.candidates={candidates}")
    finished(discovery, candidates)
    assert bool(server.requests) == (candidates > starters(discovery))


@every_search
def test_concurrency_racing_and_a_stop_change_nothing(tmp_path, told, method):
    with ModelServer(teller := Teller()) as server:
        plain = finished(run(tmp_path / "plain", method, server, *told, "llm.concurrency=1", "racing=false"))
        in_order = [body["seed"] for body in server.requests]
        assert server.peak == 1

        teller.jitter = 0.03
        server.requests.clear()
        shuffled = finished(run(tmp_path / "shuffled", method, server, *told, "llm.concurrency=16"))
        assert server.peak > 1
        assert history(shuffled) == history(plain)

        server.requests.clear()
        stopped = run(tmp_path / "resumed", method, server, *told, f"budget.calls={len(in_order) * 2 // 3}")
        assert (stopped.state, "budget.calls" in stopped.reason) == ("stopped", True)
        resumed = finished(run(tmp_path / "resumed", method, server, *told))
        assert sorted(body["seed"] for body in server.requests) == sorted(in_order)  # each was asked once
        assert history(resumed) == history(plain)


@every_search
@pytest.mark.parametrize("reply", [case("", usual=False), "I would rather talk about the weather."])
def test_with_no_code_at_all_the_starter_is_frozen(tmp_path, told, method, reply):
    with ModelServer(lambda body: reply) as server:
        discovery = run(tmp_path, method, server, *told, "budget.candidates=12", "method.final_tuning=0")
    assert discovery.summary["failures"] == {"no_code": 12 - starters(discovery)}
    if starters(discovery):
        assert finished(discovery, 12).summary["best"]["candidate"] == 0
    else:
        assert discovery.reason.startswith("No candidate was valid")


@pytest.mark.full
@every_search
@pytest.mark.parametrize("advice", ["", '{"so": <ans>much for [advice'])
def test_unusable_advice_stops_nothing(tmp_path, told, method, advice):
    teller = Teller()
    with ModelServer(lambda body: teller(body) if ASKS_FOR_CODE in prompt_of(body) else advice) as server:
        discovery = finished(run(tmp_path, method, server, *told))
    if not advice:
        query = "SELECT role, count(*) AS n FROM calls WHERE reply = '' AND role != 'embedding' GROUP BY role"
        empty = {row["role"]: row["n"] for row in journal(discovery.folder, query)}
        assert discovery.summary["unusable_replies"] == empty


@every_search
def test_with_nothing_valid_the_run_says_so(tmp_path, method):
    with ModelServer(lambda body: "def loss(hard):\n    return crash") as server:
        discovery = run(tmp_path, method, server, *TOLD_LOSS, "task.starter=none", "budget.candidates=14")
    assert discovery.reason.startswith("No candidate was valid")
    assert discovery.summary["candidates"] == 14


@every_search
@pytest.mark.parametrize("backbone", [case("model", usual=False), "mutator"])
def test_without_a_starter(tmp_path, method, backbone):
    with ModelServer(ScriptedModel("binpack")) if backbone == "model" else contextlib.nullcontext() as server:
        discovery = finished(run(tmp_path, method, server, "task=binpack", "task.starter=none"))
    assert starters(discovery) == 0


TELLTALE = re.compile(
    r"\b(salesman|tsp|tours?|cit(y|ies)|c?vrp|vehicles?|rout(es?|ing)|depots?|customers?|demands?|orienteering"
    r"|prizes?|knapsacks?|mkp|bins?|bpp|packing|capacit(y|ies)|distances?)\b",
    re.IGNORECASE,
)


@pytest.mark.parametrize(
    ("method", "task"),
    [
        case(method, task, usual=first_of_its_kind(method) and at == SEARCHES.index(method) % 5)
        for method in SEARCHES
        for at, task in enumerate(name for name in TASKS if name.endswith("_black_box"))
    ],
)
def test_no_prompt_names_a_black_box(tmp_path, method, task):
    """Some programs give a malformed answer, since a prompt may quote the failure."""

    class Clumsy(ScriptedModel):
        def program(self, seed):
            return super().program(seed) if seed % 4 else f"{self.task.interface.signature}\n    return [1.0]"

    assert TELLTALE.search(make_task(task.removesuffix("_black_box")).description)
    with ModelServer(Clumsy(task)) as server:
        finished(run(tmp_path, method, server, f"task={task}"))
    assert TELLTALE.findall(" ".join(map(prompt_of, server.requests)).replace("_", " ")) == []


@every_search
def test_usage_is_reported_by_role(tmp_path, told, method):
    with ModelServer(Teller()) as server:
        discovery = finished(run(tmp_path, method, server, *told, "llm.input_price=1", "llm.output_price=3"))
    summary = json.loads((discovery.folder / "summary.json").read_text())
    roles = {role: usage for role, usage in summary["roles"].items() if role != "embedding"}
    assert sum(usage["calls"] for usage in roles.values()) == len(server.requests)
    for usage in roles.values():
        assert min(usage["prompt_tokens"], usage["completion_tokens"], usage["seconds"]) > 0
        assert usage["usd"] == pytest.approx((usage["prompt_tokens"] + 3 * usage["completion_tokens"]) / 1e6)
    assert discovery.plan.method.calls(SMOKE) == pytest.approx(len(server.requests), rel=0.3)
