"""What stands behind the syntax check. These programs skip that check, as if they had got past it."""

import asyncio
import dataclasses
import sys
import textwrap

import psutil
import pytest

from hardcase.api.objects import CommonOptions
from hardcase.errors import HardcaseError
from hardcase.execution import confinement
from hardcase.execution.job import Job
from hardcase.execution.program import Program
from hardcase.execution.workers import Workers
from tests.support.engine import make_task, warm

FLOWSHOP, BINPACK = make_task("flowshop"), make_task("binpack")

confined = pytest.mark.skipif(bool(confinement.missing()), reason="this kernel cannot confine programs")


def job(body, task=FLOWSHOP, time_limit=1, count=1, **options):
    head = f"def {task.function}({', '.join(task.interface.parameters)}):\n"
    code = f"import builtins, ctypes, os, signal, socket, sys, time\n{head}{textwrap.indent(body, '    ')}"
    program = dataclasses.replace(Program.parse(f"{head}    pass", task), code=code)
    return Job(task, program, task.environments("train")[:count], time_limit, **options)


def unscreened(body, **options):
    runner, workers = warm()
    return runner.run(workers.run(job(body, **options)))[0]


@confined
@pytest.mark.parametrize(
    "body",
    [
        "builtins.open({secret!r}).read()",
        "os.listdir(os.path.dirname({secret!r}))",
        "builtins.open({secret!r} + '.new', 'w')",
        "os.truncate({secret!r}, 0)",
        "os.remove({secret!r})",
        "os.chmod({secret!r}, 0)",
        "builtins.open('/proc/self/environ').read()",
        "os.fork()",
        "os.execv(sys.executable, [sys.executable, '-c', ''])",
        "socket.socket()",
        "os.kill(os.getpid(), 0)",
        "signal.signal(signal.SIGPROF, signal.SIG_IGN)",
        "time.sleep(60)",
    ],
)
def test_the_kernel_refuses(body, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("key")
    outcome = unscreened(body.format(secret=str(secret)))
    assert outcome.detail.startswith("PermissionError")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["key"]


def test_no_variable_of_the_user_is_in_the_sandbox(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")

    async def variables():
        with Workers(1, confined=False) as workers:
            return await workers.run(job("raise ValueError([*os.environ])"))

    detail = asyncio.run(variables())[0].detail
    assert "PYTHONHASHSEED" in detail
    assert "SOME_API_KEY" not in detail
    assert "'HOME'" not in detail


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("os._exit(0)", "exit"),
        ("ctypes.string_at(0)", "crash"),
        ("os.write(3, b'\\xff' * 64)\nwhile True:\n    pass", "crash"),
        ("os.close(3)\nwhile True:\n    pass", "crash"),
    ],
)
def test_a_process_that_ends_or_talks_nonsense_has_failed(body, status):
    """Descriptor 3 is the child's channel to its worker."""
    assert unscreened(body).status == status
    assert unscreened("return range(len(times))").status == "ok"


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's CPU clock")
def test_stopping_the_timer_gains_nothing():
    body = """
signal.setitimer(signal.ITIMER_PROF, 0)
spent, time.thread_time = time.process_time, lambda start=time.thread_time(): start
until = spent() + 0.4
while spent() < until:
    pass
return range(len(times))"""
    assert unscreened(body, time_limit=0.05).status == "timeout"


def test_a_program_that_waits_meets_the_wall_clock():
    outcome = unscreened(
        "import _thread\nlock = _thread.allocate_lock()\nlock.acquire()\nlock.acquire()", time_limit=0.05
    )
    assert outcome.status == "timeout"


def with_pauses(folder, pauses, time_limit, timer="pass"):
    """The fifth of eight executions overruns on its first `pauses` tries. Gives outcomes and tries."""
    body = f"""
if seed == {FLOWSHOP.environments("train")[4].exec_seed}:
    tries = len(os.listdir({str(folder)!r}))
    os.mkdir({str(folder)!r} + f"/{{tries}}")
    {timer}
    until = time.process_time() + 1.2 * {time_limit}
    while tries < {pauses} and time.process_time() < until:
        pass
return range(len(times))"""
    folder.mkdir()
    with Workers(1, confined=False) as workers:
        outcomes = asyncio.run(workers.run(job(body, time_limit=time_limit, count=8)))
    return [(each.status, each.objective) for each in outcomes], len(list(folder.iterdir()))


@pytest.mark.parametrize("timer", ["pass", "signal.setitimer(signal.ITIMER_PROF, 0)"], ids=["ended", "late"])
def test_one_pause_under_a_short_limit_changes_no_outcome(tmp_path, timer):
    undisturbed, _ = with_pauses(tmp_path / "none", 0, 0.2)
    assert {status for status, _ in undisturbed} == {"ok"}
    assert with_pauses(tmp_path / "one", 1, 0.2, timer) == (undisturbed, 2)


@pytest.mark.parametrize(("time_limit", "tries"), [(0.2, 2), (0.25, 1)])
def test_a_slow_execution_has_a_second_try_only_under_a_short_limit(tmp_path, time_limit, tries):
    outcomes, tried = with_pauses(tmp_path / "all", 9, time_limit)
    assert [status for status, _ in outcomes] == [*["ok"] * 4, "timeout", *["ok"] * 3]
    assert tried == tries


def test_a_streamed_program_is_not_in_the_same_process_as_later_items():
    peek = "raise ValueError(type(sys._getframe(2).f_locals['arrivals']).__name__)"
    assert "ndarray" in unscreened(peek, task=BINPACK).detail
    assert "ValueError: int" in unscreened(peek, task=BINPACK, streamed=True).detail


@pytest.mark.parametrize("depth", [1, 2, 3], ids=["worker", "forking parent", "child"])
def test_a_job_survives_a_killed_process_and_nothing_lingers(depth):
    slow = job("sum(range(2_000_000))\nreturn range(len(times))", count=8, time_limit=5)
    before = set(psutil.Process().children(recursive=True))

    async def run_and_kill():
        with Workers(1, not confinement.missing()) as workers:
            expected = await workers.run(slow)
            running = asyncio.ensure_future(workers.run(slow))
            while len(family := [each for each in psutil.Process().children(True) if each not in before]) < 3:
                await asyncio.sleep(0.002)
            family[depth - 1].kill()
            return expected, await running, [*family, *set(psutil.Process().children(True)) - before]

    expected, outcomes, processes = asyncio.run(run_and_kill())
    assert [each[:3] for each in outcomes] == [each[:3] for each in expected]
    _, alive = psutil.wait_procs(processes, timeout=0.5)
    assert [each for each in alive if each.is_running() and each.status() != psutil.STATUS_ZOMBIE] == []


def test_without_confinement_only_our_own_programs_run_unasked(monkeypatch):
    monkeypatch.setattr(confinement, "missing", lambda: "it needs Linux")
    options = {"workers": 1, "time_limit": None, "data_dir": None}
    with pytest.raises(HardcaseError, match=r"it needs Linux.*sandbox=portable"):
        CommonOptions(sandbox="kernel", **options).start_workers(trusted=False)
    assert CommonOptions(sandbox="kernel", **options).start_workers(trusted=True).size == 1
    assert CommonOptions(sandbox="portable", **options).start_workers(trusted=False).size == 1
