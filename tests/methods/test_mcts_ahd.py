import math
from collections import Counter

import pytest

from hardcase.methods.mcts_tree import Tree
from hardcase.search.candidate import Candidate
from tests.support.story import CRASH, NO_STARTER, Story, shown

MCTS = "method=mcts_ahd", "budget=paper", NO_STARTER, "method.initial=2", "method.population=2"

LOSSES = [
    *(10, 10, 20),  # i1, and e1 twice, because 1 ties with 0
    *(12, 5, 13, 14, 15),  # at node 0: e2, m1, m1, m2, m2. Its path is too short for s1
    *(16, 17, 4, 18, 19, 21),  # at node 4: the same, and s1
    30,  # the root has had 13 visits, and floor(sqrt(13)) is more than its 2 children: e1
    3,  # at node 10: e2, and the budget is spent
]


def describe(prompt):
    return f"Description of\n{shown(prompt)[0]}."


def paths(story):
    return [notes["path"] for notes in story.notes[1:]]


def test_three_descents(tmp_path):
    story = Story(tmp_path, LOSSES, *MCTS, advise=describe)
    expansion = ["e2", "m1", "m1", "m2", "m2"]
    assert story.operators == ["i1", "e1", "e1", *expansion, *expansion, "s1", "e1", "e2"]
    assert paths(story) == [[0], [0, 4], [0, 4, 10]]
    assert story.populations == [[0, 2], [4, 0], [10, 4], [15, 10]]

    assert story.parents[:8] == [[], [0], [0], [0, 2], [0], [0], [0], [0]]
    assert story.parents[8:14] == [[4, 0], [4], [4], [4], [4], [4, 0]]
    assert (len(story.parents[14]), story.parents[15]) == (2, [10, 4])

    assert shown(story.prompt(8)) == shown(story.prompt(13)) == [0, 4]  # the node last; the worst first
    assert story.prompt(13).index("Score: 110\n") < story.prompt(13).index("Score: 105\n")
    assert ("lower is better" in story.prompt(13), "Score" in story.prompt(9)) == (True, False)
    for slot, parents in enumerate(story.parents):
        assert all(f"Description of {parent}." in story.prompt(slot) for parent in parents)
        assert "Idea number" not in story.prompt(slot)

    described = Counter(shown(prompt)[0] for prompt in story.asked("describer"))
    assert described == Counter({parent for parents in story.parents for parent in parents})
    assert "Idea number 0." in story.asked("describer")[0]


@pytest.mark.parametrize(("settings", "asked"), [((), True), (("method.describe=false",), False)])
def test_without_a_description_the_idea_is_shown(settings, asked, tmp_path):
    story = Story(tmp_path, LOSSES, *MCTS, *settings)
    assert paths(story) == [[0], [0, 4], [0, 4, 10]]
    assert "Idea number 4." in story.prompt(9)
    assert bool(story.asked("describer")) == asked
    assert story.summary["unusable_replies"].get("describer", 0) == len(story.asked("describer"))


def test_an_endless_description_is_clipped(tmp_path):
    story = Story(tmp_path, LOSSES[:4], *MCTS, advise=lambda prompt: "word " * 20_000)
    assert 200 < story.prompt(3).count("word") < 260


def test_errors_and_copies_are_tried_again_and_time_outs_are_not(tmp_path):
    endless = "max(0 for _ in iter(int, 1))"
    losses = [
        *(10, 20),
        *(CRASH, (0, 10), endless),  # e2 fails, m1 hands its parent back, and m2 never ends
        *(CRASH, 9),  # e2, m1
        CRASH,  # e2 for the third and last time
        8,
    ]
    story = Story(tmp_path, losses, *MCTS, "method.mutations=1", "time_limit=0.1")
    assert story.operators[2:] == ["e2", "m1", "m2", "e2", "m1", "e2", "e2"]
    assert (story.candidates[4]["status"], paths(story)) == ("timeout", [[0], [0, 6]])


def test_the_descent_stops_at_the_greatest_depth(tmp_path):
    story = Story(tmp_path, LOSSES, *MCTS, "method.depth=1")
    assert paths(story) == [[0], [0], [0]]


def test_a_node_below_the_root_is_widened_by_e2_and_the_descent_passes_the_new_child(tmp_path):
    losses = [10, 20, 11, 9, 12, 21, 1, 8]
    story = Story(tmp_path, losses, *MCTS, "method.mutations=1", "method.widening=1")
    # With alpha = 1 the root is widened (5), and so is node 0 (6), before node 3 is expanded (7).
    assert story.operators[5:] == ["e1", "e2", "e2"]
    assert (story.parents[6][0], story.parents[7], paths(story)[1]) == (0, [3, 6], [0, 3])


def test_a_tree_grows_after_a_start_that_failed_throughout(tmp_path):
    story = Story(tmp_path, [*[CRASH] * 7, 5, 4], *MCTS)
    assert (story.operators, story.populations[0]) == ([*["i1"] * 8, "m1"], [])


def heuristic(fitness):
    return Candidate(id=0, generation=0, operator="", standing=(fitness,))


@pytest.mark.parametrize("shift", [0, 1000, -1000])
def test_uct_is_the_same_for_objectives_of_any_sign(shift):
    tree = Tree()
    for fitness in (1, 2):
        tree.add(tree.root, heuristic(fitness + shift))
    first, second = tree.root.children
    for fitness in (5, 1.5, 4):
        tree.add(first, heuristic(fitness + shift))
    assert (first.value, first.visits, tree.root.visits) == (-1.5 - shift, 4, 5)

    # Their qualities are 3.5 / 4 and 3 / 4, and their bonuses sqrt(ln 6 / 4) and sqrt(ln 6).
    even = (1 / 8) / (math.sqrt(math.log(6)) / 2)
    assert tree.best_child(tree.root, 0.999 * even) is first
    assert tree.best_child(tree.root, 1.001 * even) is second
