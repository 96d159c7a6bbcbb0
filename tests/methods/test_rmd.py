"""CVaR-RMD against its paper, on a task whose losses can be read off the programs."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from hardcase.errors import HardcaseError
from hardcase.methods import rmd
from tests.support.engine import discover, journal, make_plan, read_csv, served_by
from tests.support.model_server import ModelServer

# In the task below, a program's loss is whatever it answers. One environment in five is "hard".
STORY = (
    *("task._target_=tests.support.told_loss.ToldLoss", "task.families=[easy,easy,easy,easy,hard]"),
    *("task.starter=none", "method.population=2", "method.parents=1", "method.offspring=2"),
    *("method.batch=40", "method.min_losses=80", "method.final_selection=0", "llm.concurrency=1"),
)


def reply(easy, hard):
    return (
        f"{{Lose {easy} or {hard}.}}\n```python\ndef loss(hard):\n    return {hard} if hard else {easy}\n```"
    )


STEADY, GAMBLER, POOR, STEADIER, CRASH = reply(5, 6), reply(0, 12), reply(9, 20), reply(4, 5), reply("x", "x")


def run_story(tmp_path, replies, *overrides):
    script = iter(replies)
    with ModelServer(lambda body: next(script)) as server:
        run = discover(tmp_path, *STORY, f"budget.candidates={len(replies)}", *served_by(server), *overrides)
    assert run.state == "finished", run.reason
    populations = [json.loads(row["population"]) for row in journal(run.folder, "SELECT * FROM generations")]
    return run, populations, [request["messages"][-1]["content"] for request in server.requests]


def executions(run):
    return [row["executions"] for row in journal(run.folder, "SELECT * FROM candidates")]


def test_cvar_keeps_the_steady_program_where_the_mean_keeps_the_gambler(tmp_path):
    replies = [GAMBLER, STEADY, POOR, CRASH, STEADIER, POOR]
    run, populations, prompts = run_story(tmp_path, replies)
    assert populations == [[1, 0], [1, 0], [4, 1]]
    assert all("return" not in prompt for prompt in prompts[:2])  # the first population has no parent
    assert all("return 6 if hard else 5" in prompt for prompt in prompts[2:])  # M = 1: always the best
    assert ("Over 40 executions" in prompts[2], "Over 80 executions" in prompts[4]) == (True, True)
    assert len(re.findall(r"- family hard, scale \d+, instance seed \d+, .*: loss 6\n", prompts[2])) == 4
    # Members stop at 80 and the winner is topped up. The losers ran on the k = 4 hardest cases only.
    assert executions(run) == [80, 80, 4, 4, 80, 4]
    assert run.summary["best"]["candidate"] == 4

    run, populations, prompts = run_story(tmp_path, replies, "method=mean")
    assert populations == [[0, 1], [0, 1], [0, 4]]
    assert "fitness (mean loss" in prompts[2]
    assert (run.summary["best"]["candidate"], run.summary["rejected_early"]) == (0, 0)


@pytest.mark.parametrize(
    ("method", "winner"), [("max", 1), ("quantile", 1), ("mean_std", 1), ("hard_mining", 0)]
)
def test_the_other_rankings(method, winner, tmp_path):
    _, populations, _ = run_story(tmp_path, [GAMBLER, STEADY], f"method={method}")
    assert populations[0][0] == winner


def test_no_tail_records_takes_only_those_out_of_the_prompt(tmp_path):
    replies = [GAMBLER, STEADY, POOR]
    _, populations, prompts = run_story(tmp_path, replies)
    _, same, bare = run_story(tmp_path, replies, "method.tail_records=0")
    assert (same, bare[:2]) == (populations, prompts[:2])
    assert "family hard" not in bare[2]
    assert bare[2].partition("\n\n## Your task")[0] == prompts[2].partition("\n\nIts worst cases")[0]


@pytest.mark.parametrize(("batches", "distinct"), [("accumulated", 80), ("resampled", 120), ("fixed", 40)])
def test_batch_policies(batches, distinct, tmp_path):
    run, _, prompts = run_story(tmp_path, [STEADY, GAMBLER, *[POOR] * 4], f"method.batches={batches}")
    kept = 80 if batches == "accumulated" else 40
    assert (run.summary["best"]["n"], f"Over {kept} executions" in prompts[-1]) == (kept, True)
    query = "SELECT * FROM outcomes WHERE program = (SELECT program FROM candidates WHERE id = 0)"
    assert len(journal(run.folder, query)) == distinct


def test_the_final_selection_adds_one_fresh_batch_that_all_finalists_share(tmp_path):
    run, _, _ = run_story(tmp_path, [GAMBLER, STEADY], "method.final_selection=30")
    rows = read_csv(run.folder / "losses.csv")
    first, second = (
        [row["instance"] for row in rows if row["program"] == f"candidate_{id}.py"] for id in (0, 1)
    )
    assert (len(set(first)), first[80:], run.summary["best"]["candidate"]) == (110, second[80:], 1)


def test_hard_mining_fills_its_share_of_a_batch_with_past_hard_cases(tmp_path):
    settings = "method=hard_mining", "method.batch=80", "method.min_losses=160", "method.hard_share=0.1"
    run, _, _ = run_story(tmp_path, [GAMBLER, reply(0, 20), POOR], *settings)
    rows = [row for row in read_csv(run.folder / "losses.csv") if row["program"] == "best.py"]
    again = [row for row in rows[80:] if row["instance"] in {each["instance"] for each in rows[:80]}]
    assert Counter(row["family"] for row in again) == {"hard": 8}


def test_hard_mining_on_a_fixed_batch_is_refused_since_it_would_be_the_mean(tmp_path):
    with pytest.raises(HardcaseError, match="batches=fixed draws none"):
        make_plan(tmp_path, "method=hard_mining", "method.batches=fixed")


@pytest.mark.parametrize(("method", "ideas"), [("funsearch_style", False), ("eoh_style", True)])
def test_the_exemplar_prompts(method, ideas, tmp_path):
    _, _, prompts = run_story(tmp_path, [STEADY, GAMBLER, POOR], f"method={method}", "method.parents=2")
    assert prompts[2].index("12 if hard") < prompts[2].index("6 if hard")
    assert "family hard" not in prompts[2]
    assert ("Lose 5 or 6." in prompts[2], "curly braces" in prompts[0]) == (ideas, ideas)


def test_parent_ranks_follow_the_papers_weights(tmp_path):
    weights = rmd.rank_weights(make_plan(tmp_path, "budget=paper").method.parents, tau=3)
    assert (len(weights), weights.sum()) == (8, pytest.approx(1))
    assert weights[1:] / weights[:-1] == pytest.approx(np.exp(-1 / 3))


def test_sampling_asks_the_same_for_every_candidate(tmp_path):
    script = iter([POOR, GAMBLER, STEADY])
    with ModelServer(lambda body: next(script)) as server:
        overrides = *STORY[:3], "method=sampling", "method.batch=40", "method.final_selection=80"
        run = discover(tmp_path, *overrides, "budget.candidates=3", "llm.concurrency=1", *served_by(server))
    assert len({json.dumps(request["messages"]) for request in server.requests}) == 1
    assert (len(server.requests), run.summary["best"]["candidate"]) == (3, 1)


def test_handcrafted_freezes_the_classical_programs_and_needs_no_key(tmp_path):
    run = discover(tmp_path, "method=handcrafted", "task=flowshop", "llm=gpt-4o")
    assert sorted(path.name for path in run.folder.glob("archive/*")) == [
        "neh.py",
        "shortest_processing_time.py",
    ]
    assert (run.summary["calls"], run.summary["best"]["max"]) == (0, 0)
