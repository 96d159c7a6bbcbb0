"""`executor=dask`, on real clusters on loopback."""

import asyncio
import dataclasses
import socket
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

from hardcase.api import discovering, objects
from hardcase.errors import HardcaseError
from hardcase.execution import confinement, node
from hardcase.execution.job import Job
from hardcase.execution.program import Program
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import command, compose, discover, make_plan, make_task, read_csv, result, shell
from tests.support.processes import alive, descendants, loopback_cluster, on, wait_for

SMALL = "task=binpack", "budget=smoke", "budget.candidates=16"
ENDLESS = "def priority(item, bins):\n    while True:\n        pass"
EXAMPLE = Path(__file__).parents[2] / "examples" / "release_dates.py"


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster(workers=2, threads=2) as cluster:
        yield cluster


def executor(*overrides, trusted=True):
    return objects.options(discovering.Options, compose(*overrides)).start_workers(trusted)


def job(source, time_limit=5):
    task = make_task("binpack")
    return Job(task, Program.parse(source, task), task.environments("train")[:1], time_limit)


def below(cluster, module):
    return [each for nanny in cluster.workers.values() for each in descendants(nanny.pid, module)]


def programs(cluster):
    """The processes in which programs run."""
    return [child for each in below(cluster, "zygote") for child in descendants(each.pid, "zygote")]


async def until(condition):
    return await asyncio.to_thread(wait_for, condition)


def test_results_are_the_local_ones_even_if_a_dask_worker_is_killed(cluster, tmp_path):
    async def with_a_kill(workers, runs):
        work = asyncio.create_task(carry_out(runs, workers))
        await until(lambda: runs[0].candidates > 4)
        pids = [nanny.pid for nanny in cluster.workers.values()]
        victim = psutil.Process((await until(lambda: [at for at in pids if descendants(at, "zygote")]))[0])
        orphans = victim.children(recursive=True)
        victim.kill()
        assert not work.done()
        await work
        await until(lambda: not alive(orphans))

    runs = [Discovery(make_plan(tmp_path / "dask", *SMALL, *on(cluster)), seed) for seed in range(3)]
    with executor(*on(cluster)) as workers:
        assert workers.size == 4
        asyncio.run(with_a_kill(workers, runs))
    for run in runs:
        local = discover(tmp_path / "local", *SMALL, seed=run.seed)
        assert (run.state, run.plan.hash) == ("finished", local.plan.hash)
        assert result(run.folder) == result(local.folder)
    cluster.wait_for_workers(2)
    wait_for(lambda: not below(cluster, "worker"))


def test_both_commands_on_an_own_task(cluster, tmp_path):
    settings = "task=own", f"task.file={EXAMPLE}", "budget=smoke", "budget.candidates=8"
    found = shell("discover", *settings, *on(cluster), cwd=tmp_path)
    assert (found.returncode, found.stderr) == (0, "")
    local = discover(tmp_path / "local", *settings).folder
    assert result(tmp_path / "outputs" / local.relative_to(tmp_path / "local")) == result(local)

    def losses(*overrides):
        report = tmp_path / f"report{len(overrides)}"
        shown = shell("evaluate", "split=heldout", f"report={report}", *overrides, cwd=tmp_path)
        assert (shown.returncode, shown.stderr) == (0, "")
        return [{**row, "seconds": None} for row in read_csv(report / "losses.csv")]

    assert losses(*on(cluster)) == losses() != []


@pytest.mark.skipif(bool(confinement.missing()), reason="needs the kernel's confinement")
@pytest.mark.parametrize(("sandbox", "status"), [("kernel", "error"), ("portable", "ok")])
def test_the_kernel_confines_programs_there_too(cluster, sandbox, status, tmp_path):
    (tmp_path / "mine.txt").write_text("text")
    honest = job("def priority(item, bins):\n    return -bins")
    code = f"import io\nio.open({str(tmp_path / 'mine.txt')!r}).close()\n{honest.program.code}"
    unscreened = dataclasses.replace(honest, program=dataclasses.replace(honest.program, code=code))
    with executor(*on(cluster), f"sandbox={sandbox}", trusted=False) as workers:
        (outcome,) = asyncio.run(workers.run(unscreened))
    assert (outcome.status, "PermissionError" in outcome.detail) == (status, status == "error")


def test_a_killed_command_leaves_no_process_on_the_cluster(cluster, tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    wait_for(lambda: not below(cluster, "worker"))
    arguments = *SMALL, *on(cluster), "task.starter=endless.py", "time_limit=600"
    with subprocess.Popen(
        command("discover", *arguments), cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as process:
        wait_for(lambda: programs(cluster))
        started = below(cluster, "worker") + below(cluster, "zygote")
        process.kill()
    wait_for(lambda: not alive(started), seconds=30)


def without_landlock(patched):
    """Runs on a Dask worker."""
    vars(confinement).setdefault("real", confinement.missing)
    confinement.missing = (lambda: "this kernel has no Landlock") if patched else confinement.real


def test_a_machine_that_cannot_confine_refuses_a_models_programs(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        one = list(client.nthreads())[:1]
        with executor(*on(cluster), trusted=False) as admitted:
            client.run(without_landlock, True)
            try:
                with pytest.raises(HardcaseError, match=f"cannot confine programs on {socket.gethostname()}"):
                    asyncio.run(admitted.run(job(ENDLESS)))  # as on a worker that joined late
                client.run(without_landlock, False, workers=one)
                with pytest.raises(HardcaseError, match="no Landlock"), executor(*on(cluster), trusted=False):
                    pass
            finally:
                client.run(without_landlock, False)


@pytest.mark.parametrize(
    ("file", "counts"), [("seeds.py", True), ("tasks/a.py", True), ("reports/a.py", False)]
)
def test_all_code_that_decides_an_outcome_is_compared(file, counts, tmp_path, monkeypatch):
    monkeypatch.setattr(node, "__file__", str(tmp_path / "execution/node.py"))
    before = node.versions()
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("edited = True\n")
    assert (node.versions() != before) == counts


def test_other_code_on_the_cluster_is_refused(cluster, monkeypatch):
    ours = {**node.versions(), "Hardcase": "0.1.0 (code edited)"}
    monkeypatch.setattr(node, "versions", lambda: ours)
    message = r"has Hardcase .* and this machine 0.1.0 \(code edited\)"
    with pytest.raises(HardcaseError, match=message), executor(*on(cluster)):
        pass


def test_another_release_on_the_cluster_is_refused(cluster, tmp_path):
    (tmp_path / "hardcase-9.0.dist-info").mkdir()
    (tmp_path / "hardcase-9.0.dist-info/METADATA").write_text("Name: hardcase\nVersion: 9.0\n")
    refused = shell("discover", *SMALL, *on(cluster), cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "and this machine 9.0" in refused.stderr
    assert not (tmp_path / "outputs").exists()


def hide_hardcase(hidden):
    """Runs on a Dask worker, whose import path is then empty."""
    vars(sys).setdefault("whole_path", sys.path)
    sys.path = [] if hidden else sys.whole_path


def test_a_cluster_without_hardcase_is_refused(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        client.run(hide_hardcase, True)
        try:
            with pytest.raises(HardcaseError, match="cannot load Hardcase"), executor(*on(cluster)):
                pass
        finally:
            client.run(hide_hardcase, False)


def test_no_scheduler_no_worker_and_no_dask_are_told(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = "executor=dask", f"executor.address=tcp://127.0.0.1:{closed.getsockname()[1]}"
        with (
            pytest.raises(HardcaseError, match="No Dask scheduler"),
            executor(*nowhere, "executor.patience=0.3"),
        ):
            pass
    with (
        loopback_cluster(workers=0) as empty,
        pytest.raises(HardcaseError, match="no worker for 2 s"),
        executor(*on(empty), "executor.patience=2"),
    ):
        pass
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HardcaseError, match=r"hardcase\[dask\]"):
        executor(*nowhere)


@pytest.mark.full
@pytest.mark.parametrize(("lost", "message"), [("workers", "no worker for 3 s"), ("scheduler", "Lost the")])
def test_a_cluster_that_goes_away_stops_the_run(lost, message):
    async def lose(workers):
        work = asyncio.create_task(workers.run(job(ENDLESS, time_limit=600)))
        await until(lambda: programs(cluster))
        started = below(cluster, "worker") + below(cluster, "zygote")
        if lost == "workers":
            cluster.scale(0)
        else:
            await asyncio.to_thread(cluster.sync, cluster.scheduler.close)
        with pytest.raises(HardcaseError, match=message):
            await asyncio.wait_for(work, 120)
        await until(lambda: not alive(started))

    with loopback_cluster(workers=1) as cluster, executor(*on(cluster), "executor.patience=3") as workers:
        asyncio.run(lose(workers))
