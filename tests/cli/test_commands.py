"""The two commands, as real processes."""

import json
import signal
import subprocess
import threading
import time

import psutil
import pytest

from tests.support.engine import choices, command, discover, journal, read_csv, result, served_by, shell
from tests.support.model_server import ModelServer

SMALL = "task=binpack", "budget=smoke", "budget.candidates=16"


def by_seed(body):
    return f"def priority(item, bins):\n    return -abs(bins - item - {body['seed'] % 9})"


def only_run(out):
    (folder,) = out.glob("*/*/*/seed_*")
    return folder


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def all_gone(processes):
    try:
        return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)
    except psutil.NoSuchProcess:
        return False


def test_from_a_range_of_seeds_to_a_table(tmp_path):
    found = shell(
        "discover", "task=flowshop", "budget=smoke", "budget.candidates=8", "seed=0..2", cwd=tmp_path
    )
    assert found.returncode == 0, found.stderr
    assert "\x1b" not in found.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["outputs"]
    assert sorted(path.name for path in tmp_path.glob("outputs/flowshop/cvar/*/*")) == [
        "seed_0",
        "seed_1",
        "seed_2",
    ]

    name, *arguments = found.stdout.splitlines()[-1].removeprefix("Next:").split()
    shown = shell(name, *arguments, cwd=tmp_path)
    assert shown.returncode == 0, shown.stderr
    assert "±" in shown.stdout
    assert "no language model" in shown.stdout
    rows = read_csv(tmp_path / "outputs/report/losses.csv")
    assert ",".join(rows[0]) == (
        "task,method,llm,seed,program,split,family,scale,instance,exec_seed,"
        "status,objective,reference,gap,loss,best_known,seconds"
    )
    assert {row["split"] for row in rows} == {"heldout", "transfer", "public"}
    neh = {row["instance"]: row["objective"] for row in rows if row["program"] == "neh.py"}
    assert [neh[f"ta00{number}"] for number in (1, 2, 3)] == ["1286.0", "1365.0", "1159.0"]

    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("outputs/flowshop/**/*.*")}
    again = shell(
        "discover", "task=flowshop", "budget=smoke", "budget.candidates=8", "seed=0..2", cwd=tmp_path
    )
    assert "3 already finished" in again.stdout
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_a_sweep_and_any_number_of_workers_give_the_same_runs(tmp_path):
    swept = shell("discover", "-m", *SMALL, "method=cvar,hard_mining", "workers=1", cwd=tmp_path)
    assert swept.returncode == 0, swept.stderr
    for method in ("cvar", "hard_mining"):
        with_two = discover(tmp_path / "two", *SMALL, f"method={method}").folder
        assert result(tmp_path / "outputs" / with_two.relative_to(tmp_path / "two")) == result(with_two)


@pytest.mark.parametrize(
    "ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name
)
def test_a_killed_command_leaves_nothing_behind_and_pays_for_nothing_twice(ending, tmp_path):
    release = threading.Event()

    def script(body):
        if len(server.requests) == 9:
            release.wait(120)
        return by_seed(body)

    with ModelServer(script) as server:
        arguments = *SMALL, *served_by(server), "llm.concurrency=1"
        process = subprocess.Popen(
            command("discover", *arguments),
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        wait_for(lambda: len(server.requests) == 9)
        family = psutil.Process(process.pid).children(recursive=True)
        assert "Another command is working" in discover(tmp_path / "outputs", *arguments).reason
        process.send_signal(ending)
        _, errors = process.communicate(timeout=60)
        release.set()
        assert process.returncode != 0
        wait_for(lambda: all_gone(family))
        folder = only_run(tmp_path / "outputs")
        if ending != signal.SIGKILL:
            assert errors == "Interrupted. The same command goes on from here.\n"
            assert json.loads((folder / "summary.json").read_text())["status"] == "stopped"
            assert (folder / "best.py").exists()
        assert len(journal(folder, "SELECT * FROM calls")) == 8

        resumed = discover(tmp_path / "outputs", *arguments)
        assert len(server.requests) == 15 + 1  # only the call in flight is made again
        assert resumed.summary["lost"]["calls"] == 1
        assert result(folder) == result(discover(tmp_path / "straight", *arguments).folder)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("discover", "method=cvr", "no method `cvr`. Choose from"),
        ("discover", "method.qq=1", "no setting `method.qq`"),
        ("discover", "method.q=1.5", "method.q, 1.5: it should be less than 1"),
        ("discover", "task.families=[round]", "no family `round`"),
        ("discover", "seed=5..2", "rising range"),
        ("discover", "seed=0,1", "Add -m"),
        ("discover", "-m seed=0,1 budget.total_usd=5", "cannot be kept across the jobs"),
        ("discover", "--config-name nope", "Cannot find primary config 'nope'"),
        ("discover", "workers=0", "workers, 0"),
        ("discover", "task.starter=mine.py", "Cannot read the program mine.py"),
        ("discover", "llm=gpt-4o", "OPENAI_API_KEY"),
        ("discover", "llm=compatible", "needs a value"),
        ("evaluate", "runs=nowhere", "runs=nowhere is not a folder"),
        ("evaluate", "program=mine.py", "add task=NAME"),
        ("evaluate", "split=test", "'heldout', 'transfer' or 'public'"),
    ],
)
def test_a_mistake_is_told_in_a_line_or_two_and_nothing_is_written(name, arguments, message, tmp_path):
    refused = shell(name, *arguments.split(), cwd=tmp_path, env={"OPENAI_API_KEY": ""})
    assert refused.returncode == 1
    assert message in refused.stderr
    assert len(refused.stderr.splitlines()) <= 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("mode", [[], ["-m"]])
def test_a_config_of_ones_own_as_windows_saves_it(mode, tmp_path):
    text = "defaults:\n  - discover\n  - override task: op_aco\n  - _self_\nlabel: modèle\nseed: 0..2\n"
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    dry = shell("discover", *mode, "-cd", ".", "-cn", "mine", "dry_run=true", cwd=tmp_path)
    assert dry.stdout.startswith("modèle on op_aco, mutator (no language model): 3 runs"), dry.stderr


def test_a_config_that_builds_on_nothing_is_told_so(tmp_path):
    (tmp_path / "mine.yaml").write_text("seed: 3\n")
    refused = shell("discover", "-cd", ".", "-cn", "mine", cwd=tmp_path)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "defaults: [discover, _self_]" in refused.stderr


def test_reused_replies_are_said_to_be_free(tmp_path):
    earlier = discover(tmp_path / "earlier", *SMALL)
    again = shell("discover", *SMALL, "reuse=earlier", cwd=tmp_path)
    assert f"include {earlier.summary['calls']} reused replies" in again.stdout


def test_a_reader_that_hangs_up_is_no_fault_to_mend():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": {"PYTHONUNBUFFERED": "1"}}
    with subprocess.Popen(command("discover", "--help"), **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b"Stopped, since the output was closed.\n"


def test_help_lists_every_choice_and_a_dry_run_writes_nothing(tmp_path):
    listed = {
        line.split()[0] for line in shell("discover", "--help", cwd=tmp_path).stdout.splitlines() if line
    }
    assert listed >= {name for group in ("method", "task", "llm", "budget") for name in choices(group)}
    dry = shell("discover", "llm=gpt-4o", "budget=paper", "seed=0..14", "dry_run=true", cwd=tmp_path)
    assert "15 to run, about 9,960 calls" in dry.stdout
    assert "$" in dry.stdout
    assert list(tmp_path.iterdir()) == []


def test_without_the_public_files_the_other_splits_are_still_reported(tmp_path):
    arguments = "task=binpack", "program=best_fit", "budget=smoke"
    shown = shell("evaluate", *arguments, cwd=tmp_path, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert shown.returncode == 1
    assert "data_dir" in shown.stderr
    assert {row["split"] for row in read_csv(tmp_path / "outputs/report/summary.csv")} == {
        "heldout",
        "transfer",
    }


def test_best_fit_on_the_or_library(shared, tmp_path):
    shell(
        "evaluate",
        "task=binpack",
        "program=best_fit",
        "split=public",
        f"data_dir={shared}/benchmarks",
        cwd=tmp_path,
    )
    rows = read_csv(tmp_path / "outputs/report/losses.csv")
    totals = [
        sum(float(row["objective"]) for row in rows if row["family"] == f"binpack{n}") for n in (1, 2, 3, 4)
    ]
    assert [total / 20 for total in totals] == [51.9, 107.7, 212.0, 420.35]


def test_own_programs_on_own_instances_are_never_stale(tmp_path):
    def evaluate():
        shown = shell("evaluate", "task=flowshop", "program=mine", "instances=shops.json", cwd=tmp_path)
        assert shown.returncode == 0, shown.stderr
        rows = read_csv(tmp_path / "outputs/report/losses.csv")
        return (
            shown.stdout,
            [(row["program"], row["status"], row["objective"]) for row in rows],
            rows[0]["seconds"],
        )

    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.py").write_text("def schedule(times, seed):\n    return [0, 1]\n")
    (tmp_path / "mine/b.py").write_text("import os\ndef schedule(times, seed):\n    return [0, 1]\n")
    (tmp_path / "shops.json").write_text(json.dumps({"instances": [{"times": [[5, 1], [1, 5]]}]}))
    text, rows, seconds = evaluate()
    assert rows == [("a.py", "ok", "11.0"), ("b.py", "forbidden", "")]
    assert "failed 1 of 1" in text
    assert evaluate()[1:] == (rows, seconds)  # the same timing, so it did not run again
    (tmp_path / "mine/a.py").write_text("def schedule(times, seed):\n    return [1, 0]\n")
    assert evaluate()[1][0] == ("a.py", "ok", "7.0")
    (tmp_path / "shops.json").write_text(json.dumps({"instances": [{"times": [[5, 2], [1, 5]]}]}))
    assert evaluate()[1][0] == ("a.py", "ok", "8.0")
