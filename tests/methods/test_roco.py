import asyncio
import re
from collections import Counter

import numpy as np
import pytest

from hardcase.errors import HardcaseError
from hardcase.llm.line import Line
from hardcase.methods.roco import elite_pair
from hardcase.search.scoring import Scorer
from tests.support.engine import discover, journal, make_plan, served_by
from tests.support.model_server import ModelServer
from tests.support.scripted_model import ScriptedModel
from tests.support.story import CRASH, NO_STARTER, Story, shown

PAPER = "method=roco", "budget=paper", NO_STARTER
ROCO = *PAPER, "method.initial=3", "method.population=2", "method.offspring=1"

# With two members, the elites are always the better (1) and the worse (0).
LOSSES = [
    *(50, 40, 60),  # 0-2: the first population
    *(70, 71, 72, 73),  # 3-6: e1, e2, m1, m2
    *(45, 55),  # 7, 8: the explorer's and the exploiter's h_0
    *(30, CRASH, 35),  # 9-11: round 1, with the integrator last
    *(48, 52, 36),  # 12-14: round 2
    *(47, 52, 37),  # 15-17: round 3
    38,  # 18: the elite fusion
    *(41, 42, 20, 43, 44, 46),  # 19-24: three mutations of each elite
]
MUTATIONS = ["explorer_mutation", "exploiter_mutation", "integrator_mutation"]
ROUND = ["explorer", "exploiter", "integrator"]
GENERATION = ["e1", "e2", "m1", "m2", *ROUND[:2], *ROUND * 3, "elite_fusion", *MUTATIONS * 2]


def advise(prompt):
    """A critique names the two programs that it is about, and a memory its role and its first reflection."""
    if "<ref>" in prompt:
        pair = "_".join(map(str, shown(prompt)))
        return f"First <ref>a draft</ref>, then:\n<ref>r_{pair}</ref>\n<ans>\nf_{pair}\n</ans>"
    role, first = re.search(r"\nThe (explo\w+) ", prompt)[1], re.search(r"r_\d+", prompt)[0]
    return f"<ans>lt_{role}_{first[2:]}</ans>"


def said(prompt):
    return re.findall(r"\b(?:r|f|lt)_\w+", prompt)


def test_one_generation_follows_algorithm_1(tmp_path):
    story = Story(tmp_path, LOSSES, *ROCO, advise=advise)
    assert story.operators == ["i1"] * 3 + GENERATION
    assert {parent for parents in story.parents[3:7] for parent in parents} <= {0, 1}

    # Lines 5 to 16. Each role is criticised against its own predecessor, and the exploiter's crash is undone.
    written = {slot: (shown(story.prompt(slot)), said(story.prompt(slot))) for slot in range(7, 25)}
    for slot, parent, pair in [
        *[(7, 0, "1_0"), (9, 7, "0_7"), (12, 9, "7_9"), (15, 12, "9_12")],
        *[(8, 0, "1_0"), (10, 8, "0_8"), (13, 8, "8_10"), (16, 13, "8_13")],
    ]:
        assert (written[slot], story.parents[slot]) == (([parent], [f"f_{pair}", f"r_{pair}"]), [parent])
        assert f"Idea number {parent}.\n" in story.prompt(slot)
        assert f"Score: {100 + LOSSES[parent]}\n" in story.prompt(slot)
    critics = {tuple(shown(prompt)): prompt for prompt in story.asked("critic")}
    assert {pair for pair in critics if "is an improvement" in critics[pair]} == {(0, 7), (7, 9), (8, 13)}
    assert {pair for pair in critics if "is no improvement" in critics[pair]} == {(0, 8), (8, 10), (9, 12)}
    assert "failed (error). ZeroDivisionError" in critics[8, 10]

    # Lines 17 to 24. Of the exploiter's two that tie, the earlier is its best.
    assert [written[slot][0] for slot in (11, 14, 17, 18)] == [[9, 8], [12, 13], [15, 16], [9, 13]]
    assert written[18][1] == ["r_1_0", "r_0_7", "r_7_9", "r_9_12", "r_0_8", "r_8_10", "r_8_13"]

    # Lines 25 to 34
    explorer, exploiter = sorted(story.asked("reflector"), key=lambda prompt: "The exploiter" in prompt)
    assert said(explorer) == ["r_1_0", "r_0_7", "r_7_9", "r_9_12"]
    assert "r_0_7\n  Then the explorer's score went from 145 to 130, a change of -15." in explorer
    assert "r_0_8\n  Then the exploiter's next program failed (error)" in exploiter
    memories = [["lt_explorer_1"], ["lt_exploiter_1"], ["lt_explorer_1", "lt_exploiter_1"]]
    assert [written[slot] for slot in range(19, 25)] == [([e], m) for e in (1, 0) for m in memories]

    assert story.populations == [[1, 0], [21, 9]]
    assert story.roles == {
        **{"generator": 7, "critic": 7, "explorer": 4, "exploiter": 4},
        **{"integrator": 4, "reflector": 2, "elite_mutation": 6},
    }
    assert make_plan(tmp_path, *ROCO).method.calls(25) == len(story.calls)


def test_each_role_has_its_own_temperature_and_model(tmp_path):
    own = "method.critic.model=judge", "method.explorer.model=dreamer", "method.integrator.temperature=0"
    story = Story(tmp_path, LOSSES, *ROCO, *own, "llm.temperature=1.0", advise=advise)
    assert {(c["role"], c["request"]["model"], c["request"]["temperature"]) for c in story.calls} == {
        *[("explorer", "dreamer", 1.3), ("exploiter", "scripted", 0.8), ("integrator", "scripted", 0)],
        *[("critic", "judge", 1), ("reflector", "judge", 1)],
        *[("generator", "scripted", 1), ("elite_mutation", "scripted", 1)],
    }


def test_a_role_remembers_its_own_last_few_generations(tmp_path):
    brief = "method.operators=[m1]", "method.rounds=1", "method.mutated_elites=1", "method.history=2"
    story = Story(tmp_path, list(range(43, 0, -1)), *ROCO, *brief, advise=advise)
    assert [population[0] for population in story.populations] == [2, 12, 22, 32, 42]
    assert said(story.prompt(20)) == ["lt_explorer_2", "lt_explorer_12"]
    assert said(story.prompt(41)) == ["lt_exploiter_12", "lt_exploiter_22", "lt_exploiter_32"]
    assert said(story.prompt(42)) == [f"lt_{role}_{elite}" for elite in (12, 22, 32) for role in ROUND[:2]]
    assert "latest insights\nlt_exploiter_32" in story.prompt(41)


def without(*words):
    return [operator for operator in GENERATION if not any(word in operator for word in words)]


@pytest.mark.parametrize(
    ("setting", "generation", "critics", "reflectors"),
    [
        ("team=[exploiter,integrator]", without("explorer"), 4, 1),
        ("team=[explorer,integrator]", without("exploiter"), 4, 1),
        ("team=[explorer,exploiter]", without("integrator", "fusion"), 7, 2),
        ("mutated_elites=0", without("mutation"), 7, 0),
        ("collaboration=false", GENERATION[:4] + MUTATIONS * 2, 1, 2),
        ("rounds=1", GENERATION[:9] + GENERATION[15:], 3, 2),
        ("rounds=5", GENERATION[:15] + ROUND * 2 + GENERATION[15:], 11, 2),
    ],
)
def test_the_variants_of_table_3(setting, generation, critics, reflectors, tmp_path):
    losses = [50, 40, 60, *range(61, 61 + len(generation))]
    story = Story(tmp_path, losses, *ROCO, f"method.{setting}", advise=advise)
    assert (story.operators[3:], story.populations) == (generation, [[1, 0], [1, 0]])
    assert (story.roles["critic"], story.roles["reflector"]) == (critics, reflectors)
    method = make_plan(tmp_path, *ROCO, f"method.{setting}").method
    assert method.calls(len(losses)) == len(story.calls)
    for slot, operator in enumerate(story.operators):
        if operator.endswith("mutation"):
            remembered = ROUND[:2] if operator.startswith("integrator") else [operator.partition("_")[0]]
            assert said(story.prompt(slot)) == [f"lt_{role}_1" for role in remembered if role in method.team]


def test_the_better_elite_stands_in_for_an_absent_role(tmp_path):
    story = Story(tmp_path, LOSSES[:10], *ROCO, "method.team=[exploiter,integrator]", advise=advise)
    assert (shown(story.prompt(9)), "explorer" in story.prompt(9)) == ([1, 8], False)


def test_a_team_needs_someone_to_write(tmp_path):
    with pytest.raises(HardcaseError, match="needs the explorer or the exploiter"):
        make_plan(tmp_path, "method=roco", "method.team=[integrator]")


def test_parents_that_do_not_compete_stay_only_if_no_offspring_is_valid(tmp_path):
    losses = [50, 40, 60, *[CRASH] * 4, 90, 80, 70, 95]
    alone = "method.parents_compete=false", "method.collaboration=false", "method.mutated_elites=0"
    story = Story(tmp_path, losses, *ROCO, *alone)
    assert (story.populations, story.summary["best"]["candidate"]) == ([[1, 0], [1, 0], [9, 8]], 1)
    assert set(story.roles) == {"generator"}


@pytest.mark.parametrize(
    ("candidates", "critics", "reflectors"), [(7, 0, 0), (8, 1, 0), (10, 2, 0), (19, 7, 0), (20, 7, 1)]
)
def test_a_generation_cut_short_pays_for_no_idle_advice(candidates, critics, reflectors, tmp_path):
    story = Story(tmp_path, LOSSES[:candidates], *ROCO, advise=advise)
    assert story.operators[3:] == GENERATION[: candidates - 3]
    assert (story.roles["critic"], story.roles["reflector"]) == (critics, reflectors)


@pytest.mark.parametrize(
    "words", ["", "No tags.", "<ref>r_1</ref>", "<ref>r_1</ref><ans>f_1", "<ref> </ref><ans>f_1</ans>"]
)
def test_an_unusable_critique_is_counted_and_left_out(words, tmp_path):
    story = Story(tmp_path, LOSSES, *ROCO, advise=lambda prompt: words)
    assert (story.populations, story.summary["unusable_replies"]) == ([[1, 0], [21, 9]], {"critic": 7})
    assert not any(re.search(r"critic|insights|None|\b[rf]_1", story.prompt(slot)) for slot in range(25))


def test_an_unusable_reflection_is_counted_and_endless_advice_is_clipped(tmp_path):
    endless = f"<ref>{'r' * 50_000}</ref><ans>{'f' * 50_000}</ans>"
    story = Story(tmp_path, LOSSES, *ROCO, advise=lambda prompt: endless if "<ref>" in prompt else "Hm.")
    assert story.summary["unusable_replies"] == {"reflector": 2}
    assert 1500 < max(len(call["prompt"]) for call in story.calls) < 4000


def test_a_lone_member_is_not_compared_with_itself(tmp_path):
    story = Story(tmp_path, [50, 50, CRASH, *LOSSES[3:9]], *ROCO, advise=advise)
    assert (story.parents[7:], story.asked("critic")) == ([[0], [0]], [])


def test_elite_pairs_are_near_the_top_and_one_or_two_ranks_apart():
    rng, total = np.random.default_rng(0), 1 + 1 / 8 + 1 / 27
    drawn = Counter(tuple(elite_pair(rng, range(4), 3)) for _ in range(10_000))
    shares = {(0, 1): 1 / 2, (0, 2): 1 / 2, (1, 2): 1 / 16, (1, 3): 1 / 16, (2, 3): 1 / 27}
    assert drawn == pytest.approx({pair: 10_000 * s / total for pair, s in shares.items()}, rel=0.15)


def prompts_on(task, out):
    with ModelServer(ScriptedModel(task)) as server:
        run = discover(out, "method=roco", f"task={task}", "budget.candidates=19", *served_by(server))
    return {row["messages"].lower() for row in journal(run.folder, "SELECT messages FROM calls")}


def test_a_black_box_prompt_gives_the_direction_and_not_the_problem(tmp_path):
    white, black = prompts_on("op_aco", tmp_path), prompts_on("op_aco_black_box", tmp_path)
    telling = re.compile(r"orienteering|prize|distance|\btour|\bants?\b")
    assert all(map(telling.search, white))
    assert not any(map(telling.search, black))
    assert all("higher is better" in prompt for prompt in white | black if "score: " in prompt)
    assert {sign for prompt in black for sign in re.findall(r"score: (-?)\d", prompt)} == {""}


@pytest.fixture
def waves(monkeypatch):
    """Holds back every reply until the search can do nothing more without one, and then lets all go.

    So a wave is one reply's time on a clock where nothing else takes any. Gives each wave's roles.
    """
    released, waiting, working = [], [], set()
    ask, score = Line.ask, Scorer.run

    async def work(step):
        working.add(step)
        try:
            return await step
        finally:
            working.remove(step)

    async def held(line, request, *rest):
        waiting.append((request.role, go := asyncio.Event()))
        if len(waiting) == 1:
            idle = 0
            while idle < 100:  # turns of the event loop, far more than any step needs to reach its next call
                idle = 0 if working else idle + 1
                await asyncio.sleep(0.001 if working else 0)
            released.append(Counter(role for role, _ in waiting))
            while waiting:
                waiting.pop(0)[1].set()
        await go.wait()
        return await work(ask(line, request, *rest))

    monkeypatch.setattr(Line, "ask", held)
    monkeypatch.setattr(Scorer, "run", lambda *arguments: work(score(*arguments)))
    return released


def test_a_generation_of_the_papers_size_takes_its_longest_chain_of_ten_calls(waves, tmp_path):
    Story(tmp_path, list(range(68)), *PAPER, "method.initial=10", advise=advise)
    writers, critics, brood = {"explorer": 1, "exploiter": 1}, {"critic": 2}, {"generator": 10}
    assert waves[-10:] == [
        *[{"critic": 1} | brood, writers | brood, critics | brood, writers | brood],
        *[critics, writers] * 2,
        {"integrator": 4, "reflector": 2},
        {"elite_mutation": 6},
    ]


def test_without_rounds_to_wait_for_all_operators_breed_at_once(waves, tmp_path):
    Story(tmp_path, LOSSES[:13], *ROCO, "method.collaboration=false", advise=advise)
    assert waves[-3:] == [{"critic": 1, "generator": 4}, {"reflector": 2}, {"elite_mutation": 6}]
