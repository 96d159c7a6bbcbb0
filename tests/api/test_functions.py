"""`hardcase.discover` and `hardcase.evaluate`."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hardcase
from tests.support.engine import discover, read_csv, result, shell

ROOT = Path(__file__).parents[2]


def test_the_manuals_script_runs_without_hydra_and_without_a_main_guard(tmp_path):
    script = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    (tmp_path / "script.py").write_text(f"{script}\nimport sys\nassert 'hydra' not in sys.modules\n")
    ran = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "savings" in ran.stdout
    assert (tmp_path / "outputs/report/index.html").exists()


def test_from_inside_an_event_loop_as_in_a_notebook(tmp_path):
    async def cell():
        return hardcase.discover(
            "binpack", budget="smoke", seed=2, out=tmp_path / "a", settings={"method.q": 0.5}
        )

    (run,) = asyncio.run(cell())
    assert result(run.folder) == result(
        discover(tmp_path / "b", "task=binpack", "method.q=0.5", seed=2).folder
    )


def test_a_stopped_run_raises(tmp_path):
    with pytest.raises(hardcase.HardcaseError, match=r"budget\.calls=5"):
        hardcase.discover("binpack", budget="smoke", out=tmp_path, settings={"budget.calls": 5})


@pytest.mark.parametrize("given", [{}, {"task": "binpack"}, {"task": "binpack", "program": "best_fit"}])
def test_an_empty_list_of_runs_is_not_the_default_folder(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hardcase.HardcaseError, match="No runs were given"):
        hardcase.evaluate(runs=[], split="heldout", **given)


def test_an_own_task_from_the_command_line_to_a_report(tmp_path):
    shutil.copy(ROOT / "examples/release_dates.py", tmp_path)
    assert (
        shell("discover", "task=own", "task.file=release_dates.py", "budget=smoke", cwd=tmp_path).returncode
        == 0
    )
    rows = hardcase.evaluate(tmp_path / "outputs", report=tmp_path / "report")
    assert [(row.split, row.method) for row in rows] == [
        (split, method) for split in ("heldout", "transfer") for method in ("cvar", "starter")
    ]
    assert rows[1].mean.mean == 0

    jobs = {"durations": [3, 1], "weights": [1, 1], "releases": [0, 0], "note": "ignored"}
    (tmp_path / "jobs.json").write_text(json.dumps({"instances": [jobs]}))
    own = {"task": tmp_path / "release_dates.py", "report": tmp_path / "report"}
    (row,) = hardcase.evaluate(program="starter", instances=tmp_path / "jobs.json", **own)
    assert row.objective.mean == 1 + 4

    # A file that lies among the runs could have come with them, from anyone.
    with pytest.raises(hardcase.HardcaseError, match="would be imported"):
        hardcase.evaluate(tmp_path, report=tmp_path / "report")
    assert len(hardcase.evaluate(tmp_path, split="heldout", **own)) == 2


def test_what_was_trained_on_is_in_no_split_even_after_more_files_arrive(tmp_path):
    def write(seeds):
        for seed in seeds:
            times = np.random.default_rng(seed).integers(1, 99, (6, 3)).tolist()
            (tmp_path / f"shops/{seed}.json").write_text(json.dumps({"instances": [{"times": times}]}))

    (tmp_path / "shops").mkdir()
    write(range(8))
    run = discover(tmp_path / "out", "task=flowshop", f"train={tmp_path}/shops", "budget.candidates=8")
    write(range(8, 12))
    hardcase.evaluate(run.folder, split="heldout", report=tmp_path / "report")
    trained, tested = (
        {row["instance"] for row in read_csv(at / "losses.csv")} for at in (run.folder, tmp_path / "report")
    )
    assert (len(trained), len(tested), len(trained | tested)) == (6, 6, 12)
