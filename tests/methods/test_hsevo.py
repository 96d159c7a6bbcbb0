"""HSEvo against its pseudocode, on a task whose losses can be read off the programs."""

import re

import numpy as np
import pytest

from hardcase.methods import hsevo
from tests.support.engine import make_plan
from tests.support.scripted_model import prompt_of
from tests.support.story import CRASH, Story, losses_in

SMALL = (
    "method=hsevo",
    "method.initial=2",
    "method.population=2",
    "method.memory=2",
    "method.improvisations=2",
)
VARIANTS = [None] * 4  # slots that no model fills


def named(value, bounds, body="LEVEL"):
    program = f"LEVEL = {value}\n\ndef loss(hard):\n    return {body}"
    return f'```python\n{program}\n```\n```json\n{{"LEVEL": {bounds}}}\n```'


def adviser(extractor=lambda loss: named(loss, [loss - 0.5, loss + 0.5])):
    def advise(prompt):
        if "numbers worth tuning" in prompt:
            return extractor(*losses_in(prompt))
        if "two labelled parts" in prompt:
            best = losses_in(prompt)[0]
            return f"Analysis: A{best:.0f}\nExperience: E{best:.0f}"
        return f"G({' '.join(re.findall(r'E[0-9]+', prompt))})"

    return advise


def losses(story, slots):
    return [story.candidates[slot]["fitness"] - 100 for slot in slots]


def test_two_rounds(tmp_path):
    story = Story(
        tmp_path, [9, 8, *(5, 20, 7), *VARIANTS, *(30, 31, 32), *VARIANTS], *SMALL, advise=adviser()
    )
    round_ = ["crossover", "crossover", "mutation", *["harmony"] * 4]
    assert story.operators == ["starter", "sample", "sample", *round_, *round_]
    advisers = "flash_reflector", "comprehensive_reflector", "parameter_extractor"
    assert story.roles == {"generator": 8, **dict.fromkeys(advisers, 2)}

    # Both pairs are 8 and 9. The flash reflection lists each once, and a crossover has the better first.
    assert losses_in(story.asked("flash_reflector")[0]) == losses_in(story.prompt(3)) == [8, 9]
    assert re.findall(r"A8|G\(E8\)", story.prompt(3)) == ["A8", "G(E8)"]
    assert (story.parents[5], re.findall(r"A8|G\(E8\)", story.prompt(5))) == ([3], ["G(E8)"])

    # The best member is tuned within the model's range, and its best variant joins the population.
    assert story.parents[6:10] == [[3]] * 4
    tried = losses(story, range(6, 10))
    assert all(4.5 <= loss <= 5.5 for loss in tried)
    assert story.populations[1] == [3, 4, 5, 6 + np.argmin(tried)]
    # It joins even though, in round 2, it is far from the elitist, whom mutation still takes.
    assert story.parents[13:] == [[10]] * 4
    assert len(story.populations[2]) == 4
    assert losses(story, story.parents[12]) == [min(5, *tried)]


def test_an_experience_is_good_if_its_round_gave_a_new_elitist(tmp_path):
    rounds = [5, CRASH, 7, *(6, CRASH, CRASH), *(4, 9, 9), 9]
    story = Story(tmp_path, [9, 8, *rounds], *SMALL, "method.harmony_attempts=0", advise=adviser())
    assert "harmony" not in story.operators
    assert "parameter_extractor" not in story.roles
    last = story.asked("comprehensive_reflector")[-1]
    assert "led to a better program\n- E8\n- E5\n\n## Earlier experiences that did not\n- E5\n" in last


def test_samples_cycle_through_ten_roles_and_get_no_hint(tmp_path):
    story = Story(tmp_path, [*range(1, 16)], *SMALL, "method.initial=12", "method.hint=Sparsify")
    roles = [story.prompt(slot).partition(".")[0] for slot in range(1, 13)]
    assert (len(set(roles)), roles[10:]) == (10, roles[:2])
    assert [slot for slot in range(1, 16) if "Sparsify" in story.prompt(slot)] == [13, 14, 15]


def test_a_failed_memory_counts_and_the_next_best_member_is_tried(tmp_path):
    def extractor(loss):
        return named(loss, [1.0, 2.0], "LEVEL / 0" if loss == 5 else "LEVEL")

    story = Story(tmp_path, [9, 8, *(20, 5, 7), None, None, *VARIANTS], *SMALL, advise=adviser(extractor))
    assert story.parents[6:] == [[4]] * 2 + [[5]] * 4
    assert story.summary["failures"] == {"error": 2}


def test_attempts_end_and_no_program_is_tried_twice(tmp_path):
    # Numbers this large are not constants, so these programs have nothing to tune.
    rounds = [5e6, 6e6, 7e6, (3, 5e6), (4, 6e6), (5, 7e6), 8]
    story = Story(
        tmp_path, [9, 8, *rounds], *SMALL, "method.harmony_attempts=2", advise=adviser(lambda _: "")
    )
    assert [losses_in(prompt) for prompt in story.asked("parameter_extractor")] == [[5e6], [6e6], [7e6]]
    assert "harmony" not in story.operators


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Tune the weight.",
        '{"LEVEL": [1, 2]}',
        named(6.0, "[1, Infinity]"),
        named(6.0, "[1, 1e999]"),
        named(6.0, "[2.0, 1.0]"),
        named(6.0, "[null, 1.0]"),
        named("'six'", "[1, 2]"),
        named(6.0, "[1, 2]", "open('file')"),
        named(6.0, "[1, 2]", "(("),
    ],
)
def test_without_usable_ranges_the_constants_come_from_the_syntax_tree(tmp_path, reply):
    story = Story(tmp_path, [9, 8, 6.0, 20, 20, *VARIANTS], *SMALL, advise=adviser(lambda _: reply))
    assert story.summary["unusable_replies"] == {"parameter_extractor": 1}
    assert all(3 <= loss <= 12 and loss != 6 for loss in losses(story, range(6, 10)))


def test_the_published_form_of_a_reply_serves_too(tmp_path):
    reply = (
        "```python\ndef loss(hard, level=5, unnamed=2.0):\n    return level + unnamed\n```\n"
        "```python\nparameter_ranges = {'level': (0, 3), 'absent': (0.1, 1e3)}\n```"
    )
    story = Story(tmp_path, [9, 8, 7, 20, 20, *VARIANTS], *SMALL, advise=adviser(lambda _: reply))
    assert set(losses(story, range(6, 10))) <= {2, 3, 4, 5}


@pytest.mark.parametrize(
    "words",
    [
        "Analysis: a\nExperience: b",
        "Sure.\n**Analysis:**\na\n\n**Experience**: b",
        "### 1. Analysis\na\n### 2. EXPERIENCE\nb",
    ],
)
def test_flash_reflections_as_models_write_them(words):
    assert hsevo.read_flash(words) == ("a", "b")


@pytest.mark.parametrize("words", ["No idea.", "Analysis: a", "Analysis:\nExperience: b"])
def test_an_unusable_flash_reflection_skips_the_comprehensive_one(tmp_path, words):
    story = Story(tmp_path, [9, 8, 5, 6, 7], *SMALL, advise=lambda prompt: words)
    assert story.roles == {"generator": 5, "flash_reflector": 1}
    assert story.summary["unusable_replies"] == {"flash_reflector": 1}
    assert not re.search("None|Guidance|analysis", story.prompt(3) + story.prompt(5))


def test_prompts_stop_growing(tmp_path):
    def wordy(prompt):
        return f"Analysis: {'a' * 50_000}\nExperience: {'b' * 50_000}"

    overrides = "method.harmony_attempts=0", "method.experiences=2"
    story = Story(tmp_path, [9, 8, *[20, 21, 22] * 6], *SMALL, *overrides, advise=wordy)
    lengths = [len(prompt) for prompt in story.asked("comprehensive_reflector")]
    assert lengths[1] < lengths[2] == lengths[5]
    assert max(len(prompt_of(body)) for body in story.server.requests) < 6000


def test_improvisation_recalls_adjusts_and_draws_at_the_published_rates(tmp_path):
    settings, size = make_plan(tmp_path, "method=hsevo").method, 100_000
    memory, low, high = np.array([[3.0], [10.0]]).repeat(size, axis=1), np.zeros(size), np.full(size, 10.0)
    values = hsevo.improvise(np.random.default_rng(0), memory, low, high, settings)
    shares = [np.mean(each) for each in (values == 3, (values > 1) & (values < 5), values == 10, values < 1)]
    # Half of the adjustments to 10 are clipped back to it.
    assert shares == pytest.approx([0.35 * 0.5, 0.35 + 0.3 * 0.4, 0.35 * 0.75, 0.3 * 0.1], abs=0.005)


def test_an_improvisation_replaces_the_worst_row_if_it_is_better(tmp_path):
    # With one row that is always recalled and adjusted by at most 1, harmony search is a hill climb.
    climb = "method.memory=1", "method.improvisations=20", "method.memory_rate=1", "method.pitch_rate=1"
    advise = adviser(lambda loss: named(loss, [0.0, 100.0]))
    story = Story(
        tmp_path, [9, 8, 5, 6, 7, *[None] * 21], *SMALL, *climb, "method.bandwidth=0.01", advise=advise
    )
    tried = np.array(losses(story, range(6, 27)))
    assert np.abs(tried[1:] - np.minimum.accumulate(tried)[:-1]).max() <= 1
    assert tried.min() < tried[0] - 2


def test_the_published_round_costs_18_calls(tmp_path):
    settings = make_plan(tmp_path, "method=hsevo", "budget=paper").method
    assert settings.calls(31 + 25) - settings.calls(31) == 18
