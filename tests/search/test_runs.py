"""The engine's promises, on real runs of the RMD loop."""

import json
import runpy
import sqlite3

import numpy as np
import pytest

from hardcase.api import discovering
from hardcase.errors import HardcaseError
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import (
    discover,
    execute,
    journal,
    make_plan,
    make_task,
    read_csv,
    result,
    served_by,
    warm,
)
from tests.support.model_server import ModelServer, Response

BINPACK = "task=binpack", "budget.candidates=16"
PRICED = "llm.input_price=1000", "llm.output_price=1000", "llm.max_tokens=100"


def by_seed(body):
    """Another bin-packing rule for each request, and the same one for the same request."""
    return f"```python\ndef priority(item, bins):\n    return -abs(bins - item - {body['seed'] % 9})\n```"


@pytest.mark.parametrize("method", ["cvar", "max", "quantile"])
def test_racing_saves_executions_and_changes_nothing(method, tmp_path):
    settings = (
        "task=binpack",
        f"method={method}",
        "method.batch=20",
        "method.min_losses=40",
        "budget.candidates=24",
    )
    raced, plain = discover(tmp_path / "a", *settings), discover(tmp_path / "b", *settings, "racing=false")
    assert result(raced.folder) == result(plain.folder)
    assert raced.folder.parent.name == plain.folder.parent.name
    assert raced.summary["rejected_early"] > 0 == plain.summary["rejected_early"]
    assert raced.summary["executions"] < plain.summary["executions"]


def test_a_run_has_the_files_of_the_contract(tmp_path):
    run = discover(tmp_path, *BINPACK, seed=3)
    summary = json.loads((run.folder / "summary.json").read_text())
    assert run.folder.relative_to(tmp_path).parts == (
        "binpack",
        "cvar",
        f"mutator-{summary['hash']}",
        "seed_3",
    )
    expected = {
        "format": 1,
        "status": "finished",
        "seed": 3,
        "candidates": 16,
        "calls": 15,
        "tokens": 0,
        "usd": 0,
    }
    assert summary.items() >= expected.items()
    losses = [
        float(row["loss"]) for row in read_csv(run.folder / "losses.csv") if row["program"] == "best.py"
    ]
    assert (len(losses), max(losses)) == (summary["best"]["n"], summary["best"]["max"])
    assert np.mean(losses) == pytest.approx(summary["best"]["mean"])
    assert "no language model" in (run.folder / "best.py").read_text()
    for frozen in run.folder.rglob("*.py"):
        assert len(runpy.run_path(str(frozen))["priority"](np.int64(5), np.array([7, 100, 100]))) == 3


def test_the_hash_follows_contents_and_not_paths_or_caps(tmp_path):
    def hash_of(*overrides):
        return make_plan(tmp_path, "task=binpack", *overrides).hash

    for name, rule in (("a.py", "bins"), ("b.py", "bins"), ("c.py", "-bins")):
        (tmp_path / name).write_text(f"def priority(item, bins):\n    return {rule}\n")
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "mutate.md").write_text("Do better.")
    assert hash_of() == hash_of(
        "workers=1", "racing=false", "budget.usd=1", "budget.calls=5", "label=x", "seed=4"
    )
    assert hash_of("llm=gpt-4o") == hash_of("llm=gpt-4o", "llm.concurrency=2")
    assert hash_of(f"task.starter={tmp_path}/a.py") == hash_of(f"task.starter={tmp_path}/b.py")
    changes = [
        *("method.q=0.8", "budget.candidates=9", "time_limit=1", "task.failure_loss=30", "protocol=roco"),
        *("llm=gpt-4o", "llm=gpt-4o-mini", "task.starter=none", f"method.prompts={tmp_path}/prompts"),
        *(f"task.starter={tmp_path}/a.py", f"task.starter={tmp_path}/c.py"),
    ]
    assert len({hash_of(), *map(hash_of, changes)}) == len(changes) + 1


@pytest.mark.parametrize("name", ["binpack", "cvrp", "flowshop"])
def test_a_search_cannot_draw_a_test_instance(name):
    task = make_task(name)
    heldout, transfer = task.environments("heldout"), task.environments("transfer")
    drawn = task.draw(np.random.default_rng(0), 1000) + task.environments("train")
    assert len({each.instance for each in heldout + transfer}) == 1024
    assert max(int(each.instance) for each in heldout + transfer) < min(int(each.instance) for each in drawn)
    assert max(each.scale for each in drawn + heldout) < min(each.scale for each in transfer)


@pytest.mark.parametrize("cap", ["calls=6", "tokens=9000", "usd=9"])
def test_a_cap_holds_and_raising_it_ends_as_if_never_stopped(cap, tmp_path):
    name, value = cap.split("=")
    with ModelServer(by_seed) as server:
        settings = *BINPACK, *served_by(server), *PRICED
        stopped = discover(tmp_path / "a", *settings, f"budget.{cap}")
        assert stopped.summary["status"] == "stopped"
        assert f"budget.{cap}" in stopped.reason
        assert 0 < stopped.summary[name] <= float(value)
        assert stopped.summary["calls"] == len(server.requests) < 15
        assert (stopped.folder / "best.py").exists()

        resumed = discover(tmp_path / "a", *settings)
        assert len(server.requests) == 15
        straight = discover(tmp_path / "b", *settings)
    assert result(resumed.folder) == result(straight.folder)
    for figure in ("status", "calls", "tokens", "usd", "executions", "rejected_early", "best"):
        assert resumed.summary[figure] == straight.summary[figure]


def test_the_total_cap_holds_over_seeds_and_over_commands(tmp_path):
    runner, workers = warm()
    with ModelServer(by_seed) as server:
        plan = make_plan(tmp_path, *BINPACK, *served_by(server), *PRICED, "budget.total_usd=12")
        for _ in range(2):
            runs = [Discovery(plan, seed) for seed in range(3)]
            runner.run(carry_out(runs, workers))
            assert 6 < sum(each.summary["usd"] for each in runs) <= 12
            assert {each.state for each in runs} == {"stopped"}


def test_a_lost_call_keeps_its_reservation(tmp_path):
    replies = iter([Response(drop=True)])
    with ModelServer(lambda body: next(replies, None) or by_seed(body)) as server:
        run = discover(tmp_path, *BINPACK, *served_by(server), "budget.calls=15")
    assert (len(server.requests), run.summary["calls"], run.summary["lost"]["calls"]) == (15, 14, 1)
    assert run.state == "stopped"


def test_the_time_cap_counts_earlier_commands_and_the_run_can_go_on(tmp_path):
    with ModelServer(by_seed, delay=0.1) as server:
        settings = *BINPACK, *served_by(server), "llm.concurrency=1"
        stopped = discover(tmp_path, *settings, "budget.minutes=0.01")  # 15 calls take 1.5 s at the least
        assert "budget.minutes=0.01" in stopped.reason
        assert (
            discover(tmp_path, *settings, "budget.minutes=0.01").summary["calls"] == stopped.summary["calls"]
        )
        assert discover(tmp_path, *settings).state == "finished"
    assert len(server.requests) == 15


def test_a_longer_search_reuses_a_shorter_ones_replies(tmp_path):
    with ModelServer(by_seed) as server:
        short = discover(tmp_path, "task=binpack", "budget.candidates=8", *served_by(server))
        longer = discover(tmp_path, *BINPACK, *served_by(server), f"reuse={short.folder}")
    assert (len(server.requests), longer.summary["calls"]) == (15, 15)
    assert longer.summary["roles"]["generator"]["reused"] == 7


def test_prose_is_asked_again_three_times_and_then_uses_up_its_slot(tmp_path, caplog):
    with ModelServer(lambda body: "I would use best fit.") as server:
        run = discover(tmp_path, "task=binpack", "budget.candidates=10", *served_by(server))
    assert len(server.requests) == 9 * 4
    assert (run.summary["failures"], run.summary["unusable_replies"]) == ({"no_code": 9}, {"generator": 36})
    assert "the starter, unchanged" in (run.folder / "best.py").read_text()


def test_when_nothing_is_valid_the_run_says_why_and_freezes_nothing(tmp_path):
    with ModelServer(lambda body: "def priority(item, bins):\n    return bins[item, 0]") as server:
        run = discover(tmp_path, *BINPACK, "task.starter=none", *served_by(server))
    assert run.state == "stopped"
    assert "`error` (16 times), for example: IndexError" in run.reason
    assert not list(run.folder.rglob("*.py"))


def test_a_failing_starter_stops_the_run_before_any_call(tmp_path):
    (tmp_path / "mine.py").write_text("def priority(item, bins):\n    return 0\n")
    with ModelServer(by_seed) as server:
        run = discover(tmp_path, *BINPACK, f"task.starter={tmp_path}/mine.py", *served_by(server))
    assert ("starter fails (invalid" in run.reason, server.requests) == (True, [])


def test_eight_time_outs_end_a_batch(tmp_path):
    endless = "def priority(item, bins):\n    while True:\n        pass"
    settings = "task=binpack", "budget.candidates=2", "method.batch=12", "time_limit=0.05"
    with ModelServer(lambda body: endless) as server:
        run = discover(tmp_path, *settings, *served_by(server))
    assert journal(run.folder, "SELECT status, executions FROM candidates")[1] == {
        "status": "timeout",
        "executions": 12,
    }
    assert run.summary["executions"] == run.summary["best"]["n"] + 8


def test_a_changed_request_is_noticed_and_the_frozen_program_kept(tmp_path):
    stopped = discover(tmp_path, *BINPACK, "budget.calls=10")
    before = result(stopped.folder)
    with sqlite3.connect(stopped.folder / "journal.sqlite") as db:
        db.execute("UPDATE calls SET digest = 'another' WHERE candidate = 2")
    db.close()
    assert "another request" in discover(tmp_path, *BINPACK).reason
    assert result(stopped.folder) == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: b"x" + data]
)
def test_a_damaged_journal_is_named_and_left_alone(damage, tmp_path):
    path = discover(tmp_path, *BINPACK, "budget.calls=10").folder / "journal.sqlite"
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(HardcaseError, match=r"journal\.sqlite is damaged"):
        discover(tmp_path, *BINPACK)
    assert path.read_bytes() == damaged


def test_a_finished_run_replays_offline_with_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-very-secret")
    with ModelServer(by_seed) as server:
        settings = *BINPACK, *served_by(server), "llm.api_key_env=MY_KEY"
        paid = discover(tmp_path / "paid", *settings)
    assert server.headers[0]["authorization"] == "Bearer sk-very-secret"
    assert not [path for path in paid.folder.rglob("*.*") if b"very-secret" in path.read_bytes()]

    monkeypatch.delenv("MY_KEY")
    expected = result(paid.folder)
    elsewhere = discover(tmp_path / "elsewhere", *settings, f"reuse={paid.folder}").folder
    assert result(elsewhere) == expected
    assert read_csv(elsewhere / "losses.csv") == read_csv(paid.folder / "losses.csv")  # even the timings
    (paid.folder / "summary.json").unlink()
    (paid.folder / "best.py").write_text("edited")
    assert result(discover(tmp_path / "paid", *settings).folder) == expected
    longer = discover(tmp_path / "paid", *settings, "budget.candidates=20", f"reuse={paid.folder}")
    assert "MY_KEY" in longer.reason


def test_a_roles_own_model_is_checked_before_anything_is_paid_for(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    plan = make_plan(tmp_path, "method=roco", "llm=gpt-4o", "method.critic.model=anthropic/claude-haiku-4-5")
    with pytest.raises(HardcaseError, match="ANTHROPIC_API_KEY"):
        discovering.check_backbone([Discovery(plan, 0)])


@pytest.mark.parametrize("helper", ["priority", "tightness"])
def test_a_frozen_starter_under_another_name_scores_as_it_did(helper, tmp_path):
    source = f"def {helper}(item, bins):\n    return bins\n"
    source += f"def priority_v2(item, bins):\n    return -{helper}(item, bins)\n"
    (tmp_path / "mine.py").write_text(source)
    run = discover(tmp_path, "task=binpack", "budget.candidates=1", f"task.starter={tmp_path}/mine.py")
    task = make_task("binpack")
    frozen, written = (
        execute(task, each, task.environments("train")[:1])[0]
        for each in ((run.folder / "best.py").read_text(), source)
    )
    assert frozen[:2] == written[:2] == ("ok", written.objective)


def with_prompts(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return make_plan(folder / "out", f"method.prompts={folder}")


def test_only_what_a_prompt_can_hold_makes_a_new_run(tmp_path):
    used = {"mutate.md": b'Do better.\n{% include "parts/hint.md" %}', "parts/hint.md": b"Think."}
    stray = {"README.md": b"{% notes", "._mutate.md": b"\xff\x00", ".ipynb_checkpoints/mutate.md": b"Old."}
    saved = {name: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") for name, text in used.items()}
    clean = with_prompts(tmp_path / "clean", used)
    assert clean.prompts.render("mutate", {})[0].content == "Do better.\nThink."
    assert with_prompts(tmp_path / "used", saved | stray | {"mutation.md": b"ReEvo's."}).hash == clean.hash
    assert with_prompts(tmp_path / "changed", used | {"parts/hint.md": b"Guess."}).hash != clean.hash


@pytest.mark.parametrize("name", ["mutat.md", "Mutate.MD", "mutate.md.txt"])
def test_a_misspelt_template_is_named(tmp_path, name):
    with pytest.raises(HardcaseError, match=r"replaces no template\. Rename it mutate\.md"):
        with_prompts(tmp_path, {"from_scratch.md": b"Write one.", name: b"Do better."}).hash  # noqa: B018


def test_a_quoted_time_limit_is_a_number(tmp_path):
    assert (
        make_plan(tmp_path, "time_limit='3.5'").time_limits
        == make_plan(tmp_path, "time_limit=3.5").time_limits
    )
