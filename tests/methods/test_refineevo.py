"""RefineEvo against its Algorithm 1. A program's score is 100 plus the number that it returns."""

import json
import re

import pytest

from hardcase.errors import HardcaseError
from hardcase.llm import embeddings
from hardcase.methods.refineevo_experience import tfidf_cosines
from hardcase.seeds import seed_at
from tests.support.engine import discover, journal, make_plan, result, served_by
from tests.support.model_server import ModelServer
from tests.support.scripted_model import prompt_of

SMALL = (
    *("method=refineevo", "task=binpack", "task._target_=tests.support.told_loss.ToldLoss"),
    *("task.families=[easy]", "task.starter=none", "task.train_size=1"),
    *("method.initial=3", "method.population=2", "method.offspring=2"),
)
WORDS_ONLY = "method.retrieval=tfidf", "method.contradiction=null"
CRASH = "1 / 0"
LOSSES = [30, 20, 40, 10, CRASH, 50, 60, 5, 70, 80, 90, 95, 2]
PLANS = [["op2", "op1"], ["op3"], ["op3"], ["op3", "op4"]]
ROLES = {"plan": "planner", "verdict": "checker", "rewrite": "refiner", "lessons": "reflector"}


def lesson(name, recommendation=None, condition=None):
    advice, condition = recommendation or f"advice{name}", condition or f"case{name}"
    return {"summary": f"lesson{name}", "recommendation": advice, "condition": condition}


class Story:
    """Candidate n loses `losses[n]` and yields "lesson n". `advice` replaces a role's replies."""

    def __init__(self, losses=LOSSES, plans=PLANS, lessons=None, **advice):
        self.losses, self.plans, self.lessons, self.advice = losses, plans, lessons or {}, advice
        slots, generations = range(len(losses)), range(1, len(losses))
        self._slot = {seed_at(0, "candidate", slot, 0): slot for slot in slots}
        self._slot |= {seed_at(0, "reflector", at, slot): slot for at in generations for slot in slots}
        self._generation = {seed_at(0, "planner", at): at for at in generations}

    def __call__(self, body):
        asked = re.search(r"Reply with your (\w+) as one JSON", prompt_of(body))
        role, slot = ROLES[asked[1]] if asked else "evolver", self._slot.get(body["seed"])
        if role in self.advice:
            return self.advice[role]
        if role == "evolver":
            return f"{{Try idea{slot}.}}\n```python\ndef loss(hard):\n    return {self.losses[slot]}\n```"
        if role == "planner":
            operators = self.plans[(self._generation[body["seed"]] - 1) % len(self.plans)]
            strategy = "exploration" if operators[0] in ("op1", "op2") else "exploitation"
            reply = {"strategy": strategy, "operators": operators, "justification": "So.", "confidence": 0.8}
        elif role == "checker":
            reply = {"refine": True, "urgency": "high", "diagnosis": "It has stalled."}
        elif role == "refiner":
            reply = {"kind": "radical", "diagnosis": "Too timid.", "description": "Be bold."}
        else:
            reply = [self.lessons.get(slot, lesson(slot))]
        return f"Here it is.\n```json\n{json.dumps(reply)}\n```"


class Told:
    """A run of a story, as its folder tells it."""

    def __init__(self, discovery):
        self.discovery, self.folder, self.summary = discovery, discovery.folder, discovery.summary
        self.calls = journal(self.folder, "SELECT * FROM calls WHERE role != 'embedding' ORDER BY rowid")
        self.candidates = journal(self.folder, "SELECT * FROM candidates ORDER BY id")
        generations = journal(self.folder, "SELECT * FROM generations ORDER BY generation")
        self.populations = [json.loads(row["population"]) for row in generations]
        self.notes = [json.loads(row["notes"]) for row in generations]
        stored = json.loads((self.folder / "experience.json").read_text())["lessons"]
        self.pool = [(each["polarity"], each["summary"], each["utility"]) for each in stored]

    def prompt(self, *address):
        (call,) = (call for call in self.calls if call["address"] == json.dumps(address))
        return json.loads(call["messages"])[-1]["content"]

    def shown(self, slot):
        """The lessons in a candidate's prompt, in order."""
        return re.findall(r"lesson(\w+)", self.prompt("candidate", slot, 0))

    def asked(self, role):
        return sorted(json.loads(call["address"])[1:] for call in self.calls if call["role"] == role)

    @property
    def operators(self):
        return [list(notes["operators"]) for notes in self.notes[1:]]

    @property
    def rewritten(self):
        return [[each["operator"] for each in notes["refinements"]] for notes in self.notes[1:]]


def embedded_by(server):
    prefix = "method.embeddings"
    return f"{prefix}.compatible=true", f"{prefix}.api_base={server.url}", f"{prefix}.model=words"


def tell(out, *overrides, story=None, semantic=False):
    story = story or Story()
    with ModelServer(story) as server:
        retrieval = embedded_by(server) if semantic else WORDS_ONLY
        length = f"budget.candidates={len(story.losses)}"
        discovery = discover(out, *SMALL, length, *served_by(server), *retrieval, *overrides)
    assert discovery.state == "finished", discovery.reason
    return Told(discovery)


def write_pool(path, *entries):
    path.write_text(json.dumps({"lessons": [{"polarity": side, **entry} for side, entry in entries]}))
    return f"method.pool={path}"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return tell(tmp_path_factory.mktemp("plain"), semantic=True)


# The story


def test_who_is_asked_in_what_order(plain):
    order = [(call["generation"], call["role"]) for call in plain.calls]
    batch = ["evolver", "evolver", "reflector", "reflector"]
    expected = [
        ["evolver"] * 3,
        ["planner", *batch, *batch],
        ["planner", *batch],
        ["planner", *batch],
        # Generation 3 gained nothing. op4 gets no slot, and nobody would read the last batch's lessons.
        ["planner", "improvement_checker", "operator_refiner", "evolver", "evolver"],
    ]
    for generation, roles in enumerate(expected):
        asked = [role for at, role in order if at == generation]
        assert sorted(asked) == sorted(roles)
        assert asked[: roles.index("evolver") + 1] == roles[: roles.index("evolver") + 1]
    assert plain.summary["candidates"] == 13
    assert plain.summary["unusable_replies"] == {}
    assert set(plain.summary["roles"]) == {role for _, role in order} | {"embedding"}


def test_who_breeds_and_who_survives(plain):
    made = [(each["operator"], len(json.loads(each["parents"]))) for each in plain.candidates]
    assert made == [("i1", 0)] * 3 + [("op2", 2)] * 2 + [("op1", 2)] * 2 + [("op3", 1)] * 6
    assert plain.populations == [[1, 0], [3, 1], [7, 3], [7, 3], [12, 7]]
    for each in plain.candidates[3:]:
        for parent in json.loads(each["parents"]):
            assert parent in plain.populations[each["generation"] - 1]
            assert f"return {LOSSES[parent]}\n" in plain.prompt("candidate", each["id"], 0)


def test_lessons_are_retrieved_credited_and_pruned(plain):
    shown = {slot: sorted(map(int, plain.shown(slot))) for slot in range(3, 13)}
    assert shown == {
        **{3: [], 4: []},  # 3 wins and 4 crashes
        **{5: [3, 4], 6: [3, 4]},  # two failures take 3 and 4 from 1 to -1
        **{7: [5, 6], 8: [5, 6]},  # a success and a failure leave 5 and 6 at 1
        **{9: [5, 6, 7, 8], 10: [5, 6, 7, 8]},  # two failures
        **{11: [9, 10], 12: [9, 10]},
    }
    assert re.search(r"to follow.*lesson3.*to avoid.*lesson4", plain.prompt("candidate", 5, 0), re.DOTALL)
    assert plain.pool == [("negative", "lesson9", 1), ("negative", "lesson10", 1)]
    assert plain.notes[2]["pool"] == {
        "positive": 1,
        "negative": 3,
        "added": 6,
        "pruned": 2,
        "contradicted": 0,
    }


def test_the_reflector_gets_the_trajectory(plain):
    won, crashed = plain.prompt("reflector", 1, 3), plain.prompt("reflector", 1, 4)
    record = json.loads(won.split("```json")[1].split("```")[0])
    best = min(parent["score"] for parent in record["parents"])
    assert record["operator_goal"] == plain.notes[0]["descriptions"]["op2"]
    assert record["offspring"] == {"description": "Try idea3.", "score": 110}
    assert record["improvement_percent"] == {120: 8.33, 130: 15.4}[best]
    assert "beat its parents" in won and "lower is better" in won
    assert "did not beat" in crashed and "ZeroDivisionError" in crashed


def test_the_planner_sees_the_state_and_the_operators_records(plain):
    assert [notes["improvement_rate"] for notes in plain.notes[1:]] == [None, 10 / 120, 5 / 110, 0]
    assert [notes["mode"] for notes in plain.notes[1:]] == ["exploration", *["exploitation"] * 3]
    assert plain.notes[1]["operators"] == {
        "op2": {"offspring": 2, "valid": 1, "improved": 1, "survived": 1},
        "op1": {"offspring": 2, "valid": 2, "improved": 0, "survived": 0},
    }
    prompt = plain.prompt("planner", 2)
    for fact in (
        "best 110, mean 115, worst 120",
        "diversity: 0.5 ",
        "ignores how wide",
        "rate: 8.33333%",
        "first: 120, 110",
    ):
        assert fact in prompt
    assert "2 offspring, 1 valid, 1 beat their best parent" in prompt


def test_a_stalled_operator_is_checked_and_rewritten(plain):
    assert plain.notes[4]["refinements"] == [
        {
            "operator": "op3",
            "urgency": "high",
            "kind": "radical",
            "description": "Be bold.",
            "diagnosis": "Too timid.",
        }
    ]
    prompt = plain.prompt("operator_refiner", 4, "op3")
    assert "It has stalled." in prompt and "Try idea7." in prompt
    assert plain.notes[0]["descriptions"]["op3"] in plain.prompt("candidate", 10, 0)
    assert "## Your task\nBe bold." in plain.prompt("candidate", 11, 0)


def test_the_checker_may_leave_an_operator_alone(tmp_path):
    told = tell(tmp_path, story=Story(checker='{"refine": false}'))
    assert told.asked("improvement_checker") == [[4, "op3"]]
    assert told.asked("operator_refiner") == [] and told.summary["unusable_replies"] == {}


def test_an_operator_that_keeps_failing_is_checked_while_the_search_improves(tmp_path):
    story = Story([30, 20, 40, 19, 50, 18, CRASH, 17, 60, 16, 70], [["op3", "op4"]])
    told = tell(tmp_path, "method.offspring=1", story=story)
    assert told.asked("improvement_checker") == [[4, "op4"]]


def test_diversity_and_a_wider_window(tmp_path):
    told = tell(tmp_path, "method.population=3", "method.rate_window=2")
    assert told.notes[1]["diversity"] == pytest.approx((200 / 3) ** 0.5 / 20)  # of 120, 130 and 140
    assert [notes["improvement_rate"] for notes in told.notes[1:]] == [None, 10 / 120, 15 / 120, 5 / 110]


def test_a_batch_of_one_sees_its_siblings_lessons(tmp_path):
    assert tell(tmp_path, "method.batch=1").shown(4) == ["3"]


# The Planner's ablations

FLAT = [30, 20, 40, *range(50, 66)]
"""No offspring improves."""
SINGLES = "method.offspring=1", "method.experience=none"


def test_select_all(tmp_path):
    told = tell(tmp_path, "method.selection=all", "method.offspring=1")
    assert told.operators == [["op1", "op2", "op3", "op4", "op5"]] * 2
    assert not told.asked("planner") and told.asked("reflector")


def test_random_selection(tmp_path):
    told = tell(tmp_path, *SINGLES, "method.selection=random", "method.k=4", story=Story(FLAT))
    assert [len(each) for each in told.operators] == [4] * 4
    assert len({tuple(each) for each in told.operators}) > 1
    assert not told.asked("planner") and told.asked("improvement_checker")


def test_planned_selection_is_cut_or_filled_to_k(tmp_path):
    story = Story(FLAT[:12], [["op4", "op1", "op5", "op2"], ["op5"], ["op2"]])
    told = tell(tmp_path, *SINGLES, "method.k=3", story=story)
    assert told.operators == [["op4", "op1", "op5"], ["op5", "op3", "op4"], ["op2", "op1", "op3"]]
    assert "exactly 3" in told.prompt("planner", 1)


def test_random_mode_leaves_the_operators_to_the_planner(tmp_path):
    told = tell(tmp_path, *SINGLES, "method.mode=random", story=Story(FLAT[:12], [["op2", "op5"]]))
    modes = [notes["mode"] for notes in told.notes[1:]]
    assert set(modes) == {"exploration", "exploitation"}
    assert told.operators == [["op2"] if mode == "exploration" else ["op5"] for mode in modes]
    assert f"already set: {modes[0]}" in told.prompt("planner", 1)


@pytest.mark.parametrize(
    ("refinement", "generations"), [("none", []), ("interval", [3, 5, 7]), ("stagnation", [5, 7])]
)
def test_refinement_without_the_checker(tmp_path, refinement, generations):
    story = Story([30, 20, 40, 50, 10, 51, 52, 53, 54, 55], [["op3"]])  # generation 2 improves
    told = tell(tmp_path, *SINGLES, f"method.refinement={refinement}", "method.interval=2", story=story)
    assert [at for at, names in enumerate(told.rewritten, 1) if names] == generations
    assert not told.asked("improvement_checker")


@pytest.mark.parametrize(
    "overrides", [["selection=random"], ["selection=all", "k=2"], ["selection=all", "mode=random"], ["k=6"]]
)
def test_settings_that_make_no_sense_are_refused(tmp_path, overrides):
    with pytest.raises(HardcaseError, match="method"):
        make_plan(tmp_path, "method=refineevo", *(f"method.{each}" for each in overrides))


# The pool's ablations


@pytest.mark.parametrize(
    ("experience", "reflected"), [("none", []), ("positive", [3, 7]), ("negative", [4, 5, 6, 8, 9, 10])]
)
def test_one_pool_or_none(tmp_path, plain, experience, reflected):
    told = tell(tmp_path, f"method.experience={experience}")
    assert [slot for _, slot in told.asked("reflector")] == reflected
    assert {int(name) for slot in range(13) for name in told.shown(slot)} == set(reflected)
    assert (told.candidates, told.rewritten) == (plain.candidates, plain.rewritten)


def test_without_trajectories_members_are_compared(tmp_path, plain):
    told = tell(tmp_path, "method.trajectory=false")
    assert told.asked("reflector") == plain.asked("reflector")
    for generation, slot in told.asked("reflector"):
        prompt = told.prompt("reflector", generation, slot)
        first, second = map(int, re.findall(r"idea(\d+)", prompt))
        assert {first, second} == set(told.populations[generation - 1])
        assert ("second is the better" in prompt) == (LOSSES[second] < LOSSES[first])
        assert "offspring" not in prompt
    assert told.candidates == plain.candidates


FITTING = lesson("fit", "Modify the given heuristic into one of another form", "The search has just begun")
LIBRARY = [("positive", FITTING), *(("positive", lesson(n)) for n in "abcde"), ("negative", lesson("bad"))]


def retrievals(tmp_path, *overrides, semantic=False):
    pool = write_pool(tmp_path / "pool.json", *LIBRARY), "method.frozen=true", "method.offspring=6"
    told = tell(tmp_path, *pool, *overrides, story=Story(FLAT[:9], [["op3"]]), semantic=semantic)
    assert not told.asked("reflector")
    assert told.pool == [(side, entry["summary"], 1) for side, entry in LIBRARY]
    return [told.shown(slot) for slot in range(3, 9)]


@pytest.mark.parametrize("semantic", [True, False], ids=["semantic", "tfidf"])
def test_retrieval_finds_the_fitting_lesson_of_each_pool(tmp_path, semantic):
    assert retrievals(tmp_path, "method.retrieved=1", semantic=semantic) == [["fit", "bad"]] * 6


def test_random_retrieval(tmp_path):
    shown = retrievals(tmp_path, "method.retrieval=random")
    assert all(len(set(each)) == 4 and each[-1] == "bad" for each in shown)
    assert len({frozenset(each) for each in shown}) > 2


def test_without_situation_the_newest_lessons_fill_the_limit(tmp_path):
    # "casebad advicebad lessonbad" has 27 characters and the others 21: five of them fit in 4 x 28.
    shown = retrievals(tmp_path, "method.retrieval=newest", "method.newest_tokens=28")
    assert shown == [["e", "d", "c", "b", "bad"]] * 6


def test_tfidf_by_hand():
    # "a" is in both documents and weighs 1. "b" and "c" weigh 1 + ln(3/2) = 1.4055.
    cosines = tfidf_cosines(["B", "a", "?"], ["a b", "a a c"])
    assert cosines.round(3).tolist() == [[0.815, 0], [0.58, 0.818], [0, 0]]


@pytest.mark.parametrize(
    ("fourth", "pool"),
    [
        (lesson(4, "advice3", "case3"), [("positive", "lesson3", 0)]),
        (lesson(4, "advice3", "elsewhere"), [("positive", "lesson3", 1), ("negative", "lesson4", 1)]),
        (lesson(4, "otherwise", "case3"), [("positive", "lesson3", 1), ("negative", "lesson4", 1)]),
    ],
)
def test_a_contradiction_is_discarded_and_costs_the_stored_lesson(tmp_path, fourth, pool):
    told = tell(tmp_path, story=Story(LOSSES[:6], lessons={4: fourth}), semantic=True)
    assert told.pool == pool


# Saving and starting from a pool


def test_a_run_starts_from_the_pool_of_another(tmp_path, plain):
    told = tell(tmp_path, f"method.pool={plain.folder}", story=Story([30, 20, 40, 10, 11, 50]))
    assert sorted(told.shown(3)) == ["10", "9"]
    assert told.pool[:3] == [
        ("negative", "lesson9", 3),
        ("negative", "lesson10", 3),
        ("positive", "lesson3", 1),
    ]


def test_the_hash_follows_a_pools_contents_and_the_embedding_model(tmp_path):
    def hashed(*overrides):
        return make_plan(tmp_path, "method=refineevo", *overrides).hash

    first = hashed(write_pool(tmp_path / "a.json", *LIBRARY))
    (tmp_path / "b.json").write_text((tmp_path / "a.json").read_text().replace(", ", ",\r\n"), "utf-8-sig")
    assert first == hashed(f"method.pool={tmp_path}/b.json", "method.embeddings.concurrency=2")
    other_model = hashed(f"method.pool={tmp_path}/b.json", "method.embeddings.model=openai/other")
    assert len({first, hashed(), other_model, hashed(write_pool(tmp_path / "a.json", *LIBRARY[1:]))}) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ('{"lessons": [', "line 1 column 14"),
        ("[]", "no `lessons`"),
        (json.dumps({"lessons": [{**lesson(1), "polarity": "good"}]}), "lessons.0.polarity"),
        ("[" * 100_000, "while decoding a JSON array|Expecting value"),
    ],
    ids=["missing", "cut", "list", "polarity", "deep"],
)
def test_a_bad_pool_is_reported_before_the_run_begins(tmp_path, content, cause):
    if content:
        (tmp_path / "pool.json").write_text(content)
    with pytest.raises(HardcaseError, match=cause):
        discover(tmp_path / "out", "method=refineevo", f"method.pool={tmp_path}/pool.json")
    assert not (tmp_path / "out").exists()


def test_a_stopped_run_saves_its_pool_and_resumes_without_paying_twice(tmp_path, plain):
    with ModelServer(Story()) as server:
        settings = *SMALL, "budget.candidates=13", *served_by(server), *embedded_by(server)
        stopped = Told(discover(tmp_path, *settings, "budget.calls=25"))
        assert "budget.calls" in stopped.discovery.reason and stopped.pool
        assert len(server.requests) + len(server.embedding_requests) == 25
        resumed = Told(discover(tmp_path, *settings))
    texts = [text for request in server.embedding_requests for text in request["input"]]
    assert len(texts) == len(set(texts)) == plain.summary["roles"]["embedding"]["calls"]
    assert len(server.requests) == len(plain.calls)
    assert (resumed.pool, resumed.notes, result(resumed.folder)) == (
        plain.pool,
        plain.notes,
        result(plain.folder),
    )


# The local embedding model


def unavailable():
    raise HardcaseError("No model today.")


def test_the_local_model_is_needed_once_and_is_free(tmp_path, monkeypatch):
    class Lengths:
        def embed(self, texts):
            return [[1.0, len(text) % 7, len(text) % 5] for text in texts]

    with ModelServer(Story()) as server:
        settings = *SMALL, "budget.candidates=13", *served_by(server)
        monkeypatch.setattr(embeddings, "_local_model", unavailable)
        assert discover(tmp_path / "first", *settings).reason == "No model today."
        monkeypatch.setattr(embeddings, "_local_model", Lengths)
        first = Told(discover(tmp_path / "first", *settings))
        assert first.summary["calls"] == len(server.requests) and "embedding" in first.summary["roles"]

        monkeypatch.setattr(embeddings, "_local_model", unavailable)
        (first.folder / "summary.json").unlink()
        replayed = Told(discover(tmp_path / "first", *settings))
        reused = Told(discover(tmp_path / "second", *settings, f"reuse={first.folder}"))
    assert first.summary["calls"] == len(server.requests)
    assert first.notes == replayed.notes == reused.notes and reused.discovery.state == "finished"


def test_the_mutator_embeds_nothing_and_follows_the_fallback(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_local_model", unavailable)
    told = Told(discover(tmp_path, "method=refineevo", "task=binpack"))
    assert told.discovery.state == "finished" and "no advice" in told.summary["backbone"]
    assert told.operators[:2] == [["op1", "op2"], ["op3", "op4", "op5"]]
    assert told.pool == []


def test_a_missing_embedding_key_stops_the_run_before_any_call(tmp_path, monkeypatch):
    monkeypatch.delenv("EMBEDDING_KEY", raising=False)
    with ModelServer(Story()) as server:
        key = "method.embeddings.api_key_env=EMBEDDING_KEY"
        with pytest.raises(HardcaseError, match="EMBEDDING_KEY"):
            discover(tmp_path, *SMALL, *served_by(server), *embedded_by(server), key)
    assert not server.requests


# Poor replies


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I would rather explore.",
        '```json\n{"strategy": "exploration", "operators": ["op1"',
        '{"strategy": "exploration", "operators": ["op1", "op9"], "refine": "perhaps"}',
        '{"strategy": "exploration", "operators": ["op3"], "summary": "", "recommendation": 1}',
        "[" * 50_000 + "]" * 50_000,
    ],
    ids=["empty", "prose", "cut", "unknown", "other mode", "deep"],
)
def test_unusable_advice_is_counted_and_the_fallback_plans(tmp_path, reply):
    # Only generation 2 improves. So: explore, alternate, exploit again, alternate.
    losses = [30, 20, 40, 50, 51, 10, 52, 53, 54, 55, 56, 57, 58]
    story = Story(losses, planner=reply, checker=reply, reflector=reply)
    told = tell(tmp_path, "method.offspring=1", story=story)
    explore, exploit = ["op1", "op2"], ["op3", "op4", "op5"]
    assert told.operators == [explore, exploit, exploit, explore]
    assert told.summary["unusable_replies"] == {"planner": 4, "improvement_checker": 2, "reflector": 9}
    assert told.pool == []


def test_an_unusable_rewrite_leaves_the_operator(tmp_path):
    told = tell(tmp_path, story=Story(refiner='{"kind": "radical", "description": " "}'))
    assert told.summary["unusable_replies"] == {"operator_refiner": 1}
    assert told.notes[0]["descriptions"]["op3"] in told.prompt("candidate", 11, 0)


def test_replies_as_models_write_them_are_read(tmp_path):
    planner = 'My plan: {"strategy": "Exploitation", "operators": ["OP5", "op5"], "confidence": "high"}.'
    reflector = '```JSON\n{"summary": "lessonx", "recommendation": ["Do", "this."], "condition": "Now"}\n```'
    told = tell(tmp_path, story=Story(LOSSES[:7], planner=planner, reflector=reflector))
    assert told.operators == [["op5"]] * 2 and told.summary["unusable_replies"] == {}
    assert "Recommendation: Do this." in told.prompt("candidate", 5, 0)


def test_an_empty_population_is_sampled_again_and_ties_leave_one_member(tmp_path):
    told = tell(tmp_path, "method.trajectory=false", story=Story([CRASH] * 5 + [7] * 6))
    assert told.populations == [[], [], [5], [5], [5]]
    assert told.notes[3]["diversity"] == 0 and not told.asked("reflector")


def test_prompts_stay_bounded(tmp_path):
    flood = "word " * 20_000
    story = Story(
        [30, 20, 40, *range(19, -6, -1)],
        [["op3"]],
        reflector=json.dumps([lesson(n, f"{n} {flood}", flood) for n in range(8)]),
        refiner=json.dumps({"kind": "incremental", "description": flood, "diagnosis": flood}),
    )
    told = tell(tmp_path, "method.refinement=interval", "method.interval=6", story=story)
    assert any(told.rewritten) and len(told.pool) == 3
    assert max(len(call["messages"]) for call in told.calls) < 7000
    assert told.prompt("planner", 6).count("- generation") == 3
