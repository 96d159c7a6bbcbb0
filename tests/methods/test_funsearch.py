"""FunSearch against its pseudocode, on a task whose losses can be read off the programs."""

import math
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.methods import funsearch
from hardcase.methods.continuation import complete, listing
from hardcase.search.candidate import Candidate
from tests.support.engine import journal, make_plan, make_task
from tests.support.model_server import Response
from tests.support.story import CRASH, NO_STARTER, Story, losses_in

SMALL = "method=funsearch", "method.samplers=1", "method.samples=2", "method.resets=0"


def test_one_island(tmp_path):
    story = Story(tmp_path, [12, CRASH, 5, 5, 9, 4], *SMALL, "method.islands=1")
    assert story.roles == {"sampler": 6}
    # One cluster gives one version. At a temperature of 0.1, the best cluster then gives both.
    assert [losses_in(story.prompt(slot)) for slot in (1, 3, 5)] == [[10], [10, 10], [5, 5]]
    assert story.prompt(3) == story.prompt(4)
    assert re.findall(r"def (loss_v\d)", story.prompt(5)) == ["loss_v0", "loss_v1", "loss_v2"]
    assert story.populations == [[0], [0], [3], [6]]
    assert journal(story.run.folder, "SELECT DISTINCT intent FROM calls") == [{"intent": "combine"}]


def test_children_stay_on_their_island_and_the_better_version_comes_last(tmp_path):
    story = Story(tmp_path, range(11, 51), *SMALL, "method.islands=3", "method.temperature=100")
    home = [None, *(island for notes in story.notes[1:] for island in notes["islands"])]
    assert set(home[1:]) == {0, 1, 2}
    for slot in range(1, 41):
        assert {home[parent] for parent in story.parents[slot]} <= {None, home[slot]}
        shown = losses_in(story.prompt(slot))
        assert shown == sorted(shown, reverse=True)
        assert shown[-1] == 10 + story.parents[slot][0]
    assert sum(len(parents) == 2 for parents in story.parents) > 10


@pytest.mark.parametrize(("resets", "after"), [(0, []), (1, [21]), (3, [11, 21, 31])])
def test_resets_are_spread_over_the_budget(tmp_path, resets, after):
    story = Story(tmp_path, range(9, -30, -1), *SMALL, "method.islands=4", f"method.resets={resets}")
    done = {1 + 2 * round_: notes["reset"] for round_, notes in enumerate(story.notes) if notes.get("reset")}
    assert list(done) == after
    assert all(len(islands) == 2 for islands in done.values())


def test_an_empty_island_asks_for_a_first_version(tmp_path):
    story = Story(tmp_path, [CRASH, CRASH, 5, 6, 7], *SMALL, "method.islands=1", NO_STARTER)
    assert [losses_in(story.prompt(slot)) for slot in (0, 2, 4)] == [[], [], [5, 5]]
    assert 'def loss_v0(hard: bool) -> float:\n    """Name your loss."""' in story.prompt(2)


def test_a_continuation_gets_its_helpers_but_not_the_earlier_versions(tmp_path):
    first = "def half(x):\n    return x / 2\n\ndef loss_v1(hard):\n    return half(8)"
    replies = [first, "    return half(6)", "def loss_v2(hard):\n    return loss_v1(hard) - 1"]
    story = Story(tmp_path, [*map(Response, replies)], *SMALL, "method.islands=1", "method.samples=1")
    assert [row["fitness"] for row in story.candidates[:3]] == [110, 104, 103]
    assert story.summary["failures"] == {"error": 1}
    frozen = {}
    exec((story.run.folder / "best.py").read_text(), frozen)
    assert frozen["loss"](True) == 3


# The database


def program(id, *gaps, length=10):
    record = [SimpleNamespace(gap=gap) for gap in gaps]
    return Candidate(
        id=id, generation=0, operator="", source="x" * length, record=record, standing=(np.mean(gaps),)
    )


def shares(tmp_path, programs, *overrides):
    settings = make_plan(tmp_path, "method=funsearch", "method.versions=1", *overrides).method
    island, rng = funsearch.Island.founded_by(programs), np.random.default_rng(0)
    drawn = Counter(island.draw(rng, settings)[0] for _ in range(3000))
    return pytest.approx([drawn[each] / 3000 for each in programs], abs=0.025)


def test_clusters_go_by_signature_and_are_drawn_by_score_and_not_by_size(tmp_path):
    programs = [program(0, 1, 3), program(1, 1, 3), program(2, 3, 1), program(3, 2.1, 2.1)]
    total = 2 + math.exp(-1)
    assert shares(tmp_path, programs) == [0.5 / total, 0.5 / total, 1 / total, math.exp(-1) / total]


def test_the_temperature_falls_over_each_period(tmp_path):
    programs = [program(0, 2), program(1, 2.1)]
    assert shares(tmp_path, programs, "method.period=4") == [1 / (1 + math.exp(each)) for each in (-2, 2)]
    assert shares(tmp_path, programs, "method.period=2") == [1 / (1 + math.exp(each)) for each in (-1, 1)]


def test_shorter_programs_are_preferred_within_a_cluster(tmp_path):
    programs = [program(0, 1, length=100), program(1, 1, length=20)]
    assert shares(tmp_path, programs) == [1 / (1 + math.exp(each)) for each in (0.8, -0.8)]


def test_a_reset_gives_the_worse_half_one_survivors_best_each():
    founders = set()
    for seed in range(10):
        peopled = [[program(0, 9), program(1, 1)], [], [program(2, 5)], [program(3, 3)], [program(4, 4)]]
        islands = [funsearch.Island.founded_by(programs) for programs in peopled]
        assert funsearch.reset(np.random.default_rng(seed), islands) == [1, 2]
        assert [len(island.clusters) for island in islands] == [2, 1, 1, 1, 1]
        founders |= {islands[1].best[0].id, islands[2].best[0].id}
    assert founders == {1, 3, 4}


# Continuations

INTERFACE = make_task("binpack").interface
BETTER = "import math\nW = 2\ndef slack(a, b):\n    return b - a\ndef priority(item, bins):\n    return W\n"
WORSE = (
    "import math\nW = 5\ndef twice(x):\n    return 2 * x\ndef priority(item, bins):\n    return twice(W)\n"
)
BODY = "    left = slack(item, bins)\n    return twice(left) + math.floor(W)"


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\ndef priority_v2(item, bins):\n{BODY}\n```",
        f"```python\ndef priority_v1(item, bins):\n    return 0\ndef priority_v2(item, bins):\n{BODY}\n```",
        f"def my_rule(item, bins):\n{BODY}",
        f"```python\ndef my_rule(item, bins):\n{BODY}\n```",
        BODY,
        f"{BODY}\n\nThis prefers a loose fit.",
        f"<think>Hm.</think>\n{BODY}",
        f"Here is the body:\n```python\n{BODY}\n```",
        f"```\n{BODY.replace('    ', '')}\n```",
        "    def inner():\n        return 14\n    return inner() + W",
        "    return later() + W\n\ndef later():\n    return 14",
        "```python\nW = 16\ndef slack():\n    return W\ndef priority(item, bins):\n    return slack()\n```",
    ],
)
def test_every_kind_of_continuation_gives_a_whole_program(reply):
    source, names = complete(INTERFACE, [BETTER, WORSE], reply, "priority", "stop"), {"np": np}
    exec(source, names)
    assert names["priority"](3, 10) == 16
    assert source.count("def priority") == 1
    assert source.count("import math") <= 1


def test_a_whole_program_is_left_as_it_is():
    assert complete(INTERFACE, [BETTER], f"```python\n{WORSE}```", "priority", "stop") == WORSE


@pytest.mark.parametrize(
    ("reply", "ending", "status"),
    [("", "stop", "no_code"), ("I would return the bins.", "stop", "no_code"), (BODY, "length", "truncated")],
)
def test_what_is_no_continuation(reply, ending, status):
    with pytest.raises(ProgramFault) as fault:
        complete(INTERFACE, [BETTER], reply, "priority", ending)
    assert fault.value.status == status


def test_the_listing_is_python():
    names = {"np": np}
    exec(listing([WORSE, BETTER.replace("priority", "score")], INTERFACE), names)
    assert [names[f"priority_v{version}"](1, 2) for version in range(3)] == [4, 2, None]
