"""Kills, a full disk and Ctrl-C. After each, the same command ends with the same result."""

import os
import random
import resource
import signal
import subprocess

import psutil
import pytest

from scripts.kill_runs import torment
from tests.support.engine import command, discover, journal, result, served_by, shell
from tests.support.model_server import ModelServer
from tests.support.processes import descendants, left_by, marked, wait_for

SMALL = "task=binpack", "budget=smoke", "budget.candidates=16"
INTERRUPTED = "Interrupted. The same command goes on from here.\n"


def start(name, *arguments, cwd, env=None, **options):
    return subprocess.Popen(
        command(name, *arguments),
        cwd=cwd,
        env=marked(cwd) | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wordy(body):
    """A reply takes far more room than its reservation."""
    program = f"def priority(item, bins):\n    return -abs(bins - item - {body['seed'] % 9})"
    return f"{'Let me think. ' * 5000}\n```python\n{program}\n```"


def same_as_undisturbed(cwd, *arguments):
    (folder,) = cwd.glob("outputs/*/*/*/seed_0")
    return result(folder) == result(discover(cwd / "straight", *arguments).folder)


@pytest.mark.full
@pytest.mark.parametrize("method", ["cvar", "refineevo", "roco"])
def test_kills_at_random_moments(method, tmp_path):
    assert torment(method, 2, random.Random(method), tmp_path)


def test_killed_workers_and_sandboxes_change_nothing(tmp_path):
    arguments = *SMALL, "budget.candidates=60"
    with start("discover", *arguments, "workers=2", cwd=tmp_path) as process:
        for module in ("worker", "zygote"):
            wait_for(lambda: len(descendants(process.pid, "zygote")) > 2)  # so a program is running
            descendants(process.pid, module)[0].kill()
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert same_as_undisturbed(tmp_path, *arguments)
    wait_for(lambda: not left_by(tmp_path))


def test_on_a_full_disk_only_the_calls_in_flight_are_lost(tmp_path):
    with ModelServer(wordy) as server:
        arguments = *SMALL, *served_by(server), "llm.concurrency=2", "method.population=16"
        with start("discover", *arguments, "seed=0..2", cwd=tmp_path) as process:
            psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
            errors = process.communicate()[1]
        assert process.returncode == 1
        assert errors.startswith("Cannot write to outputs")
        assert len(errors.splitlines()) <= 2
        kept = sum(len(journal(each, "SELECT 1 FROM calls")) for each in tmp_path.glob("outputs/*/*/*/*"))
        lost = len(server.requests) - kept
        assert kept > 0
        assert 0 <= lost <= 2

        for seed in range(3):
            assert discover(tmp_path / "outputs", *arguments, seed=seed).state == "finished"
        assert len(server.requests) == 3 * 15 + lost
        assert same_as_undisturbed(tmp_path, *arguments)


@pytest.fixture
def small_disk(tmp_path):
    """Gives a function that sets the size of the disk under `outputs`."""
    (disk := tmp_path / "outputs").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield lambda kilobytes: subprocess.run(["mount", "-o", f"remount,size={kilobytes}k", disk], check=True)
    subprocess.run(["umount", disk], check=True)


@pytest.mark.full
@pytest.mark.parametrize("name", ["discover", "evaluate"])
def test_a_disk_that_fills_at_any_point_is_named(name, small_disk, tmp_path):
    arguments = SMALL if name == "discover" else (*SMALL[:2], "program=best_fit", "split=heldout")
    sizes = iter([4, 16, 64, 64, 96, 160, 160, 100_000])  # twice the same: a resume while it is still full
    small_disk(next(sizes))
    refusals = 0
    while (ended := shell(name, *arguments, cwd=tmp_path)).returncode:
        refusals += 1
        assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1), ended.stderr
        assert "Mend that" in ended.stderr, ended.stderr
        small_disk(next(sizes))
    assert refusals > 1
    assert name == "evaluate" or same_as_undisturbed(tmp_path, *arguments)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("discover", "omegaconf.errors"),
        ("discover", "numpy.version"),
        ("discover", "litellm.types"),
        full("evaluate", "hydra.errors"),
        full("evaluate", "numpy.version"),
    ],
)
def test_ctrl_c_in_the_middle_of_an_import(name, module, tmp_path):
    """A terminal signals the whole process group. Python reports each import as it ends."""
    with ModelServer(wordy) as server:
        arguments = {
            "discover": (*SMALL, *served_by(server)),
            "evaluate": (*SMALL[:2], "program=best_fit", "split=heldout"),
        }[name]
        with start(name, *arguments, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}) as process:
            assert any(line.split()[-1] == module for line in process.stderr)
            os.killpg(process.pid, signal.SIGINT)
            lines = process.stderr.readlines()
    assert process.returncode == 130
    assert [line for line in lines if not line.startswith("import time:")] == [INTERRUPTED]
    assert "litellm" not in [line.split()[-1] for line in lines]  # nothing waited for it
    wait_for(lambda: not left_by(tmp_path))


@pytest.mark.parametrize("name", ["discover", full("evaluate")])
def test_ctrl_c_does_not_wait_for_a_program(name, tmp_path):
    (tmp_path / "endless.py").write_text("def priority(item, bins):\n    while True:\n        pass\n")
    own = ["task.starter=endless.py"] if name == "discover" else ["program=endless.py", "split=heldout"]
    with start(name, *SMALL[:2], *own, "workers=1", "time_limit=3600", cwd=tmp_path) as process:
        wait_for(lambda: len(descendants(process.pid, "zygote")) == 2)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (INTERRUPTED, 130)
    wait_for(lambda: not left_by(tmp_path))
