"""ReEvo against its pseudocode, on a task whose losses can be read off the programs."""

import re

import pytest

from hardcase.methods.advice import MAX_ADVICE
from tests.support.engine import make_plan
from tests.support.model_server import Response
from tests.support.scripted_model import prompt_of
from tests.support.story import CRASH, NO_STARTER, Story, losses_in, reply

SMALL = "method=reevo", "method.initial=3", "method.population=2"
# Slots 1-3 are samples. Each round then has two crossovers and one mutation.
LOSSES = [12, CRASH, 8, *(7, 20, 9), *(30, 31, 6)]


def reflector(prompt):
    if "## New hints" in prompt:
        return f"Lessons({' '.join(re.findall(r'(?m)^(?:- )?((?:Hint|Lessons).*)', prompt))})"
    worse, better = losses_in(prompt)
    return f"Hint {better:g}<{worse:g}"


def test_two_rounds(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, advise=reflector)
    assert story.operators == ["starter", *["sample"] * 3, *["crossover", "crossover", "mutation"] * 2]
    assert story.roles == {"generator": 9, "short_term_reflector": 4, "long_term_reflector": 2}
    # The starter is no member, and offspring replace their parents even when they are worse.
    assert story.populations == [[1, 3], [4, 5, 6], [7, 8, 9]]
    assert all(losses_in(story.prompt(slot)) == [10] for slot in (1, 2, 3))

    # The only pair of round 1 is 8 and 12, since the starter is no longer the elitist.
    assert story.parents[4:6] == [[3, 1], [3, 1]]
    assert losses_in(story.prompt(4)) == [12, 8]
    for slot in (4, 5, 7, 8):
        worse, better = losses_in(story.prompt(slot))
        assert better < worse
        assert re.findall("Hint.*", story.prompt(slot)) == [f"Hint {better:g}<{worse:g}"]

    # Mutation takes the elitist as this round's crossovers left it. In round 2 that is no member.
    assert (story.parents[6], story.parents[9]) == ([4], [4])
    first = "Lessons(Hint 8<12 Hint 8<12)"
    assert first in story.prompt(6)
    assert f"Lessons({first} Hint" in story.prompt(9)
    assert story.summary["best"]["candidate"] == 9


def test_samples_are_hotter_than_the_rest(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, "llm.temperature=0.6", advise=reflector)
    assert [body["temperature"] for body in story.server.requests] == [0.9] * 3 + [0.6] * 12


def test_the_elitist_joins_the_pool(tmp_path):
    story = Story(tmp_path, [12, CRASH, CRASH, 1, 2], *SMALL)
    assert story.parents[4:] == [[0, 1], [0, 1]]


def test_tied_members_never_pair(tmp_path):
    story = Story(tmp_path, [5, 5, 6, *[9] * 20], *SMALL, "method.population=20")
    assert {tuple(parents) for parents in story.parents[4:]} == {(1, 3), (2, 3)}


@pytest.mark.parametrize("first", [[5, 5, 5], [5, CRASH, CRASH], [CRASH] * 3])
def test_without_a_pair_the_round_samples_afresh(tmp_path, first):
    story = Story(tmp_path, [*first, 3, 4, 2, 1, 1], *SMALL, advise=reflector)
    assert story.operators[4:] == ["sample", "sample", "mutation", "crossover", "crossover"]
    assert story.parents[6] == [4]
    assert story.roles["short_term_reflector"] == 2


def test_while_nothing_is_valid_every_slot_is_a_sample(tmp_path):
    story = Story(tmp_path, [*[CRASH] * 6, 3, 4, 2], *SMALL, NO_STARTER)
    assert story.operators == [*["sample"] * 8, "mutation"]


@pytest.mark.parametrize(
    ("name", "first", "pairs"),
    [
        ("told_black_box", [8, 9, 11], {(1, 2)}),
        ("told_black_box", [8, 11, 12], {(1, 2), (1, 3), (2, 3)}),  # too few beat the starter
        ("told", [8, 9, 11], {(1, 2), (1, 3), (2, 3)}),
    ],
)
def test_a_black_box_pairs_those_that_beat_the_starter(tmp_path, name, first, pairs):
    story = Story(tmp_path, [*first, *[9] * 20], *SMALL, "method.population=20", f"task.name={name}")
    assert {tuple(parents) for parents in story.parents[4:]} == pairs
    assert ("infer what the problem" in story.asked("short_term_reflector")[0]) == (name != "told")


@pytest.mark.parametrize(("slots", "short", "long"), [(3, 0, 0), (4, 1, 0), (5, 2, 0), (6, 2, 1)])
def test_no_advice_is_bought_for_slots_past_the_budget(tmp_path, slots, short, long):
    calls = Story(tmp_path, LOSSES[:slots], *SMALL, advise=reflector).roles
    assert (calls["short_term_reflector"], calls["long_term_reflector"]) == (short, long)


def test_a_rate_of_zero_drops_mutation_and_its_reflection(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, "method.mutation_rate=0", advise=reflector)
    assert story.operators[4:] == ["crossover"] * 6
    assert story.roles == {"generator": 9, "short_term_reflector": 6}


def test_the_users_hint_goes_to_samples_lessons_and_mutations(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, "method.hint=Sparsify", advise=reflector)
    assert [slot for slot in range(1, 10) if "Sparsify" in story.prompt(slot)] == [1, 2, 3, 6, 9]
    assert ["Sparsify" in prompt for prompt in story.asked("long_term_reflector")] == [True, False]


def test_empty_reflections_are_counted_and_left_out(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL)
    assert story.summary["unusable_replies"] == {"short_term_reflector": 4}
    assert "long_term_reflector" not in story.roles
    assert not any(re.search("None|suggest|lessons", story.prompt(slot)) for slot in range(1, 10))


def test_an_empty_long_term_reflection_keeps_the_lessons(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, advise=lambda text: "" if "Lessons(" in text else reflector(text))
    assert "Lessons(Hint 8<12 Hint 8<12)" in story.prompt(9)
    assert story.summary["unusable_replies"] == {"long_term_reflector": 1}


def test_long_reflections_are_clipped(tmp_path):
    story = Story(tmp_path, LOSSES, *SMALL, advise=lambda prompt: "word " * 20_000)
    assert max(len(prompt_of(body)) for body in story.server.requests) < 4 * MAX_ADVICE


def test_a_hint_of_several_lines_stays_one_item_of_the_list(tmp_path):
    story = Story(tmp_path, LOSSES[:6], *SMALL, advise=lambda prompt: "## Hints\n- Scale.\n- Prune.")
    assert (
        re.findall("(?m)^- .*", story.asked("long_term_reflector")[0]) == ["- ## Hints - Scale. - Prune."] * 2
    )


def test_the_long_term_reflection_overlaps_the_crossovers(tmp_path):
    def slow(prompt):
        return Response(reflector(prompt), delay=0.5 * ("## New hints" in prompt))

    def late(slot, loss):
        return Response(reply(slot, loss), delay=0.5)

    story = Story(tmp_path, [12, late(2, 7), late(3, 20), 9], *SMALL, "method.initial=1", advise=slow)
    assert story.server.peak == 3


def test_the_published_round_costs_26_calls(tmp_path):
    settings = make_plan(tmp_path, "method=reevo", "budget=paper").method
    assert (settings.calls(106) - settings.calls(31)) == 5 * 26
