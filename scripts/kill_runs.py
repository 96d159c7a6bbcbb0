"""Kills `discover` with SIGKILL at random moments, method after method, and checks what it promises.

The result is that of an undisturbed run, no journalled reply is asked for again, and no process is left.
Run it from the repository's root: `python -m scripts.kill_runs`.
"""

import argparse
import itertools
import json
import random
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from hardcase.seeds import seed_at
from tests.support.engine import choices, command, compose, discover, journal, result, served_by
from tests.support.model_server import ModelServer
from tests.support.processes import left_by, marked, wait_for
from tests.support.scripted_model import ScriptedModel

KILLS_A_RUN = 3
START_UP = 3.0  # seconds
FIGURES = "status", "candidates", "calls", "tokens", "executions", "rejected_early", "best"


def settings(method: str, server: ModelServer) -> list[str]:
    overrides = ["task=binpack", "budget=smoke", f"method={method}", *served_by(server)]
    if "embeddings" in compose(f"method={method}")["method"]:
        served = f"api_base={server.url}", "compatible=true", "model=scripted"
        overrides += [f"method.embeddings.{each}" for each in served]
    return overrides


def asked(server: ModelServer) -> set[object]:
    """A chat request is known by its seed, and an embedding by its text."""
    return {body["seed"] for body in server.requests} | {
        text for body in server.embedding_requests for text in body["input"]
    }


def journalled(folder: Path) -> set[object]:
    """From a copy, so that it is the next command which meets the journal as the kill left it."""
    if not (folder / "journal.sqlite").exists():
        return set()
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        calls = journal(Path(copy), "SELECT address, role, messages FROM calls")
    return {
        json.loads(call["messages"])[0]["content"]
        if call["role"] == "embedding"
        else seed_at(0, *json.loads(call["address"])) % 2**31
        for call in calls
    }


def torment(method: str, kills: int, dice: random.Random, scratch: Path) -> list[str]:
    """One run with up to so many kills. Says where each fell."""
    with ModelServer(ScriptedModel("binpack", jitter=0.02)) as server:
        overrides = settings(method, server)
        straight = discover(scratch / "straight", *overrides)
        folder = scratch / "outputs" / straight.folder.relative_to(scratch / "straight")
        everything, moments = asked(server), []
        assert journalled(straight.folder) == everything

        def forget() -> set[object]:
            server.requests.clear()
            server.embedding_requests.clear()
            return journalled(folder)

        # Below 0 is the start-up, and above 1 the final selection and the freezing.
        for share in sorted(dice.uniform(-0.15, 1.15) for _ in range(kills)):
            known, due = forget(), min(share, 1) * len(everything)
            process = subprocess.Popen(
                command("discover", *overrides),
                cwd=scratch,
                env=marked(scratch),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            while len(known | asked(server)) < due and process.poll() is None:
                time.sleep(0.002)
            time.sleep(dice.uniform(0, START_UP if share < 0 else 0.1))
            process.kill()
            wait_for(lambda: not left_by(scratch), seconds=30)
            errors = process.communicate()[1]
            assert not errors, errors.decode()
            assert not known & asked(server), "a journalled reply was asked for again"
            if process.returncode == -signal.SIGKILL:
                moments.append(f"{len(journalled(folder))}/{len(everything)}")

        known = forget()
        resumed = discover(scratch / "outputs", *overrides)
        assert asked(server) == everything - known
    assert result(folder) == result(straight.folder)
    assert [resumed.summary[name] for name in FIGURES] == [straight.summary[name] for name in FIGURES]
    return moments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    dice, left = random.Random(arguments.seed), arguments.kills
    methods = itertools.cycle(name for name in choices("method") if name != "handcrafted")
    while left:
        with tempfile.TemporaryDirectory() as scratch:
            moments = torment(method := next(methods), min(left, KILLS_A_RUN), dice, Path(scratch))
        left -= len(moments)
        print(f"{method}: identical after kills with {', '.join(moments)} replies journalled", flush=True)
    print(f"{arguments.kills} kills changed nothing.")


if __name__ == "__main__":
    main()
