import pytest

from tests.support.engine import make_plan
from tests.support.story import CRASH, NO_STARTER, Story, shown

EOH = "method=eoh", "budget=paper", NO_STARTER, "method.initial=4", "method.population=2"


def test_each_operator_breeds_from_those_who_survived_the_one_before(tmp_path):
    losses = [
        *(9, 8, CRASH, 8),  # i1: 3 ties with 1, so 1 and 0 survive
        *(7, 6),  # e1: both replace them
        *(20, CRASH),  # e2: nothing changes
        *(5, 4),  # m1: both replace them
        *(4, 4.5),  # m2: 10 ties with 9, and 11 replaces 8
        1,  # the next generation is cut to one e1
    ]
    story = Story(tmp_path, losses, *EOH)
    assert story.operators == [*["i1"] * 4, "e1", "e1", "e2", "e2", "m1", "m1", "m2", "m2", "e1"]
    assert story.populations == [[1, 0], [9, 11], [12, 9]]
    assert [len(parents) for parents in story.parents] == [0, 0, 0, 0, 2, 2, 2, 2, 1, 1, 1, 1, 2]
    for slots, alive in [((4, 5), {0, 1}), ((6, 7, 8, 9), {4, 5}), ((10, 11), {8, 9}), ((12,), {9, 11})]:
        assert {parent for slot in slots for parent in story.parents[slot]} <= alive

    for slot, parents in enumerate(story.parents):
        prompt = story.prompt(slot)
        assert shown(prompt) == parents
        assert all(f"Idea number {parent}." in prompt for parent in parents)
        assert "curly braces" in prompt
        assert "Score" not in prompt
    requests = {0: "a new heuristic", 4: "little in common", 6: "share", 8: "modified", 10: "other values"}
    assert all(words in story.prompt(slot) for slot, words in requests.items())
    assert (len(story.calls), story.summary["best"]["candidate"]) == (13, 12)


def test_m3_shows_code_alone_and_parents_counts_only_for_crossovers(tmp_path):
    settings = "method.operators=[m3,e2]", "method.offspring=1", "method.parents=5"
    story = Story(tmp_path, [4, 3, 2, 1, 5, 6], *EOH, *settings)
    assert [len(shown(story.prompt(slot))) for slot in (4, 5)] == [1, 5]
    assert ("Idea number" in story.prompt(4), story.of(4)["intent"]) == (False, "simplify")


def test_an_empty_population_is_sampled_again(tmp_path):
    story = Story(tmp_path, [*[CRASH] * 5, 3, 2], *EOH)
    assert (story.operators[4:], story.parents[6]) == (["i1", "i1", "e2"], [5, 5])


@pytest.mark.parametrize(
    ("task", "sizes"),
    [("tsp_aco", (10, 10, 40)), ("tsp_construct", (20, 10, 50)), ("binpack_weibull", (20, 20, 100))],
)
def test_the_sizes_are_those_of_the_protocols_paper(task, sizes, tmp_path):
    method = make_plan(tmp_path, "method=eoh", f"task={task}", "budget=paper").method
    assert (method.initial, method.population, method.offspring * len(method.operators)) == sizes
