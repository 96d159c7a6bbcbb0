"""Stories on the task `ToldLoss`, where a program's loss is the number that it returns."""

import itertools
import json

import pytest

from hardcase.errors import CapReached, HardcaseError
from hardcase.execution.job import Outcome
from hardcase.search.losses import Execution
from hardcase.search.polishing import behind
from hardcase.search.run import Run
from hardcase.search.scoring import Scorer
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


def test_a_model_is_not_asked_to_combine_one_program(tmp_path):
    story = Story(tmp_path, ["int('1')"] * 3, *PLAIN, "method.deepening=0")
    assert story.operators == ["starter", "explore", "refine", "refine"]
    assert "both" not in story.prompt(3)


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


def test_one_generation_of_tuning_is_enough_for_a_variant(tmp_path):
    run = with_starter(tmp_path, "5.0", "method=eoh", "budget.candidates=1", "method.final_tuning=1")
    assert run.summary["variants"] == {"tuned": 8}
    assert run.summary["best"]["mean"] < 5


def test_a_trial_size_beyond_the_limit_is_refused_before_the_search(tmp_path):
    with pytest.raises(HardcaseError, match=r"trial_size.*1000"):
        make_plan(tmp_path, "method=eoh", "method.simplify=true", "method.trial_size=1001")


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


TOLD = '''
"""Lose little."""

import numpy as np

SCALES = (2,)

def generate(rng, size):
    return {"hard": np.array([float(rng.random() < 0.3)])}

def heuristic(hard: np.ndarray) -> np.ndarray:
    """Name your loss.

    hard: shape (n,).
    Returns shape (n,): scores.
    """
    return BODY

def score(answer, hard):
    return 100 + abs(float(answer[0]) - 1000)

def reference(hard):
    return 100.0
'''


@pytest.mark.parametrize(
    ("body", "ranking", "gap"),
    [
        # Without its second term it loses 0 on easy cases and 10 on hard ones, which is less on average.
        ("np.interp(hard, [0, 1], [1000, 1010]) + np.interp(hard, [0, 1], [8, -2])", "cvar", 8),
        # With or without it, every loss is capped at 100.
        ("np.interp(hard, [0, 1], [400, 401]) + np.interp(hard, [0, 1], [300, 299])", "mean", 300),
    ],
)
def test_simplifying_keeps_what_the_mean_loss_does_not_show(body, ranking, gap, tmp_path):
    (tmp_path / "told.py").write_text(TOLD.replace("BODY", body))
    task = "task=own", f"task.file='{tmp_path / 'told.py'}'", "budget.candidates=1"
    run = discover(tmp_path, *task, "method=eoh", f"method.ranking={ranking}", "method.simplify=true")
    assert run.summary["variants"]["simplified"] > 0
    assert max(float(row["gap"]) for row in read_csv(run.folder / "losses.csv")) == gap


def test_a_cut_that_leaves_no_program_is_passed_over(tmp_path):
    source = "def waste(room):\n    return room * room\n\ndef choose(item, bins):\n    return -waste(bins)\n"
    (tmp_path / "helped.py").write_text(source)
    settings = "task=binpack", "method=eoh", "budget.candidates=1", "method.simplify=true"
    run = discover(tmp_path, *settings, f"task.starter='{tmp_path / 'helped.py'}'")
    program = {}
    exec((run.folder / "best.py").read_text(), program)
    assert (run.state, program["priority"](1, 3)) == ("finished", -3)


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


def stopping(monkeypatch, calls):
    """Lets so many batches be run or replayed, and then stops as `budget.minutes` would."""
    left, run = iter(range(calls)), Scorer.run

    async def counted(*arguments, **options):
        if next(left, None) is None:
            raise CapReached.at("minutes", 1)
        return await run(*arguments, **options)

    monkeypatch.setattr(Scorer, "run", counted)


def test_a_stop_anywhere_freezes_the_last_winner_and_not_a_lucky_draw(tmp_path, monkeypatch):
    (tmp_path / "starter.py").write_text("def loss(hard):\n    return abs(5.0) + int('50') * hard\n")
    task = *TOLD_LOSS, f"task.starter='{tmp_path / 'starter.py'}'"
    settings = *task, "method=hardcase", "budget.candidates=9", "method.offspring=4", "method.deepening=0"
    straight, frozen = discover(tmp_path / "straight", *settings), []
    for calls in itertools.count(1, 4):
        with monkeypatch.context() as patch:
            stopping(patch, calls)
            run = discover(tmp_path / "stopped", *settings)
        if run.state == "finished":
            break
        leaders = [0, *(row["leader"] for row in journal(run.folder, "SELECT * FROM generations"))]
        if len(leaders) <= straight.summary["generations"]:
            assert run.summary["best"]["candidate"] == leaders[-1]
            frozen.append(leaders[-1])
    assert len(set(frozen)) > 1
    assert result(run.folder) == result(straight.folder)


def test_a_stop_in_polishing_freezes_the_final_selections_winner(tmp_path, monkeypatch):
    async def stop(*_):
        raise CapReached.at("minutes", 1)

    async def the_second(run):
        return run.archive.members[1]

    monkeypatch.setattr(Run, "select_final", the_second)
    monkeypatch.setattr(Run, "trial", stop)
    run = with_starter(tmp_path, "5.0", "method=eoh", "budget.candidates=6", "method.final_tuning=2")
    ranked = journal(run.folder, "SELECT * FROM candidates WHERE fitness GROUP BY program ORDER BY fitness")
    assert (run.state, run.summary["best"]["candidate"]) == ("stopped", ranked[1]["id"])


def test_a_replay_cut_short_within_a_round_leaves_what_was_frozen(tmp_path, monkeypatch):
    settings = "method=hardcase", "budget.candidates=3", "method.final_tuning=9"
    summaries = []
    for calls in (40, 2):
        with monkeypatch.context() as patch:
            stopping(patch, calls)
            summaries.append(with_starter(tmp_path, "5.0", *settings).summary)
    assert (summaries[0]["status"], summaries[0]["generations"]) == ("stopped", 1)
    assert summaries[1] == summaries[0]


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
