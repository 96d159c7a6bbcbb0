"""Sweeps, with Hydra's own launcher and with submitit."""

import json

import pytest

from tests.support.engine import discover, result, shell

SMALL = "task=binpack", "budget=smoke", "budget.candidates=8", "workers=1"
SUBMITIT = "-m", "hydra/launcher=submitit_local"
KEY = "sk-pasted-by-mistake"


def statuses(cwd):
    summaries = (json.loads(path.read_text()) for path in sorted(cwd.rglob("summary.json")))
    return [(each["calls"], each["status"]) for each in summaries]


def test_submitit_gives_the_same_runs(tmp_path):
    swept = shell("discover", *SUBMITIT, *SMALL, "method=cvar,mean", cwd=tmp_path)
    assert (swept.returncode, swept.stderr) == (0, "")
    assert len(list(tmp_path.glob("outputs/.sweeps/.submitit/*/*_log.out"))) == 2
    for method in ("cvar", "mean"):
        direct = discover(tmp_path / "direct", *SMALL, f"method={method}").folder
        assert result(tmp_path / "outputs" / direct.relative_to(tmp_path / "direct")) == result(direct)


@pytest.mark.parametrize("launcher", [SUBMITIT, pytest.param(["-m"], marks=pytest.mark.full)])
def test_a_capped_job_is_told_and_the_others_finish(launcher, tmp_path):
    arguments = *SMALL, "budget.candidates=8,4", "budget.calls=5"
    swept = shell("discover", *launcher, *arguments, cwd=tmp_path)
    assert (swept.returncode, sorted(statuses(tmp_path))) == (1, [(3, "finished"), (5, "stopped")])
    assert "Stopped at the cap budget.calls=5" in swept.stderr.splitlines()[-1]
    assert len(swept.stderr.splitlines()) <= 2


@pytest.mark.full
def test_a_failed_job_is_told(tmp_path):
    (tmp_path / "mine.py").write_text("def priority(item, bins):\n    return 0\n")
    swept = shell("discover", *SUBMITIT, *SMALL, "task.starter=mine.py", cwd=tmp_path)
    assert (swept.returncode, len(swept.stderr.splitlines())) == (1, 2)
    assert "The starter fails" in swept.stderr


@pytest.mark.full
def test_a_job_that_dies_is_told(tmp_path):
    (tmp_path / "mine.py").write_text("import os\nasync def search(run, settings):\n    os._exit(9)\n")
    swept = shell("discover", *SUBMITIT, *SMALL, "method=own", "method.file=mine.py", cwd=tmp_path)
    assert (swept.returncode, len(swept.stderr.splitlines())) == (1, 2)
    assert "has not produced any output" in swept.stderr


@pytest.mark.full
def test_evaluate_through_submitit(tmp_path):
    arguments = "task=binpack", "program=best_fit", "budget=smoke", "split=heldout", "workers=1"
    shown = shell("evaluate", *SUBMITIT, *arguments, cwd=tmp_path)
    assert (shown.returncode, shown.stderr) == (0, "")
    assert (tmp_path / "outputs/report/losses.csv").exists()


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("discover", ["-m", "llm=gpt-4o", f"llm.api_key_env={KEY}"], "not the key in it"),
        ("discover", [*SUBMITIT, "method=handcrafted", f"+llm.api_key={KEY}"], "no setting `llm.api_key`"),
        ("discover", ["-m", f"+hydra.job.env_set.OPENAI_API_KEY={KEY}"], "may hold no key"),
        ("discover", ["-m", "method.q=0.5,1.5"], "method.q, 1.5"),
        full("discover", ["-m", "llm=gpt-4o", f"llm.api_base=http://me:{KEY}@127.0.0.1:1"], "no password"),
        full("discover", ["-m", "llm=gpt-4o", f"llm.api_key={KEY}"], "no setting `llm.api_key`"),
        full("discover", ["-m", "llm=mutator,gpt-4o"], "OPENAI_API_KEY"),
        full("discover", ["-m", "method=cvar,cvr"], "no method `cvr`"),
        full("discover", ["-m", "hydra/launcher=submitit"], "submitit_local and submitit_slurm"),
        full("discover", ["hydra/launcher=submitit_local"], "Add -m"),
        full("discover", ["-m", "executor=dask"], "`executor.address` needs a value"),
        full("evaluate", ["-m", f"+api_key={KEY}"], "no setting `api_key`"),
        full("evaluate", ["-m", "runs=here,there"], "runs=here is not a folder"),
    ],
)
def test_a_mistake_in_any_job_writes_nothing_and_repeats_no_key(name, arguments, message, tmp_path):
    refused = shell(name, *arguments, cwd=tmp_path, env={"OPENAI_API_KEY": ""})
    assert (refused.returncode, list(tmp_path.iterdir())) == (1, [])
    assert message in refused.stderr
    assert len(refused.stderr.splitlines()) <= 2
    assert KEY not in refused.stdout + refused.stderr


def test_a_dry_sweep_submits_and_writes_nothing(tmp_path):
    dry = shell("discover", *SUBMITIT, "method=glob(mean*)", "dry_run=true", cwd=tmp_path)
    assert (dry.returncode, list(tmp_path.iterdir())) == (0, [])
    assert [line.split()[0] for line in dry.stdout.splitlines() if " on cvrp" in line] == ["mean", "mean_std"]
