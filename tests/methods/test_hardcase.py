"""Stories on the task `ToldLoss`, where a program's loss is the number that it returns."""

import json

import pytest

from hardcase.execution.job import Outcome
from hardcase.search.losses import Execution
from hardcase.search.polishing import behind
from tests.support.engine import choices, discover, journal, make_plan, read_csv, result
from tests.support.story import CRASH, TOLD_LOSS, Story, shown

PLAIN = "method=hardcase", "method.final_tuning=0", "method.simplify=false"


def test_the_best_of_each_round_become_the_parents_and_the_last_round_deepens(tmp_path):
    losses = [9, CRASH, 4, 7, 12, 6, 5, 11, 3, 8, 20]
    sizes = "method.population=2", "method.offspring=5", "method.deepening=2"
    story = Story(tmp_path, [f"int('{each}')" if each != CRASH else each for each in losses], *PLAIN, *sizes)
    assert story.populations == [[3, 4], [9, 3], [9, 3]]
    assert [slot for slot, operator in enumerate(story.operators) if operator == "deepen"] == [10, 11]
    assert all(set(shown(story.prompt(slot))) <= {3, 4} for slot in range(6, 10))
    assert sorted(shown(story.prompt(9))) == [3, 4]  # it combines
    assert (story.summary["best"]["candidate"], story.summary["variants"]) == (9, {})


def test_a_contest_halves_its_entrants_as_it_doubles_their_environments(tmp_path):
    sizes = "method.population=1", "method.offspring=8", "method.deepening=0", "method.trial_size=3"
    story = Story(tmp_path, [f"int('{each}')" for each in (5, 1, 8, 2, 7, 3, 6, 4)], *PLAIN, *sizes)
    assert [row["executions"] for row in story.candidates[1:]] == [3, 24, 3, 12, 3, 6, 3, 6]


def with_starter(folder, body, *overrides):
    (folder / "starter.py").write_text(f"def loss(hard):\n    return {body}\n")
    return discover(folder, *TOLD_LOSS, f"task.starter='{folder / 'starter.py'}'", *overrides)


def test_tuning_finds_the_least_of_a_bowl_and_takes_no_slot(tmp_path):
    bowl = "abs(0.3 * int('1') + int('1')) + abs(2.0 - int('5'))"  # least at -1, across 0, and at 5
    run = with_starter(tmp_path, bowl, "method=eoh", "budget.candidates=1", "method.final_tuning=30")
    summary, frozen = run.summary, (run.folder / "best.py").read_text()
    assert summary["best"]["mean"] < 0.25 * (1.3 + 3)
    assert (summary["candidates"], summary["calls"], summary["variants"]) == (1, 0, {"tuned": 64})
    assert "candidate 0, tuned." in frozen.splitlines()[0]
    (variant,) = journal(run.folder, "SELECT * FROM candidates WHERE id > 0")
    assert (variant["id"], json.loads(variant["parents"])) == (summary["best"]["candidate"], [0])
    rows = [row for row in read_csv(run.folder / "losses.csv") if row["program"] == "best.py"]
    assert len(rows) == summary["best"]["n"] > 0


def test_a_tuned_variant_that_is_worse_is_not_frozen(tmp_path):
    run = with_starter(
        tmp_path, "abs(2.0 - int('2'))", "method=eoh", "budget.candidates=1", "method.final_tuning=3"
    )
    assert (run.summary["best"]["candidate"], run.summary["best"]["mean"]) == (0, 0)
    assert run.summary["variants"] == {"tuned": 24}


def test_simplifying_cuts_what_changes_nothing_and_keeps_what_pays(tmp_path):
    padded = "def priority(item, bins):\n    return np.sqrt(bins) * 0.001 - np.log1p(bins) * np.sqrt(bins)\n"
    (tmp_path / "padded.py").write_text(padded)
    settings = "task=binpack", "method=eoh", "budget.candidates=1", "method.simplify=true"
    run = discover(tmp_path, *settings, f"task.starter='{tmp_path / 'padded.py'}'")
    assert (run.folder / "best.py").read_text().splitlines()[-1] == "    return -bins"


@pytest.mark.parametrize(
    ("own", "standard_errors", "expected"),
    [([1, 3], 0.9, True), ([1, 3], 1.1, False), ([1, 1], 0, False), ([0, None], 9, True)],
)
def test_who_is_behind(own, standard_errors, expected):
    """Against losses of 1, the losses 1 and 3 are 1 behind, with a standard error of 1."""

    def record(losses):
        return [Execution(None, Outcome("error" if each is None else "ok"), 0, each or 0) for each in losses]

    assert behind(record(own), record([1, 1, 50]), standard_errors) == expected


def test_a_run_that_stops_after_tuning_ends_as_if_it_never_had(tmp_path):
    settings = "method=hardcase", "task=mkp_aco"
    straight = discover(tmp_path / "straight", *settings)
    assert min(straight.summary["variants"]["tuned"], straight.summary["variants"]["simplified"]) > 0
    assert discover(tmp_path / "resumed", *settings, "budget.calls=25").state == "stopped"
    resumed = discover(tmp_path / "resumed", *settings)
    assert result(resumed.folder) == result(straight.folder)
    for key in ("executions", "variants"):
        assert resumed.summary[key] == straight.summary[key]


@pytest.mark.parametrize("method", [name for name in choices("method") if name != "handcrafted"])
def test_every_method_can_polish_and_idle_settings_make_no_new_run(method, tmp_path):
    def hash_of(*overrides):
        return make_plan(tmp_path, f"method={method}", *overrides).hash

    assert (
        len(
            {
                hash_of(),
                hash_of("method.final_tuning=3"),
                hash_of("method.final_tuning=3", "method.trial_size=9"),
            }
        )
        == 3
    )
    assert (hash_of("method.trial_size=9") == hash_of()) == (method != "hardcase")
