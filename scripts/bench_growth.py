"""The coordinator's CPU time and memory at a paper's number of candidates, and at ten times as many.

Replies and executions are made up in this process: they cost the same however long a search has run.
Run it from the repository's root: `python -m scripts.bench_growth`.
"""

import argparse
import asyncio
import base64
import dataclasses
import json
import multiprocessing
import random
import resource
import tempfile
import time
from unittest import mock

import numpy as np

from hardcase.execution.job import Job, Outcome
from hardcase.llm.backbone import Meter, Reply, Request, Spend
from hardcase.llm.embeddings import Embedder
from hardcase.search.discovery import Discovery, carry_out
from tests.support.engine import choices, make_plan, make_task
from tests.support.scripted_model import ScriptedModel, remark
from tests.support.story import TOLD_LOSS

PAPERS = {"refineevo": "refineevo", "roco": "roco", "reevo": "roco", "hsevo": "roco", "mcts_ahd": "roco"}
"""The protocol that gives a method its length, where that is not `cvar`."""
BATCH = 8
LINEAR = 15
"""Growth by a factor of 10 is linear and by 100 quadratic. This leaves room for noise."""


class Instant(ScriptedModel):
    """A backbone whose programs and lessons are all different, as a real model's are."""

    name, is_model, identity = "instant", True, {}

    def program(self, seed: int) -> str:
        return f"def loss(hard):\n    return {random.Random(seed).uniform(5, 15):.9f}"

    async def answer(self, request: Request, meter: Meter) -> Reply:
        await meter.reserve(Spend(1, 1000, 0.01))
        text = self({"seed": request.seed, "messages": [each._asdict() for each in request.messages]}).text
        if text.startswith('[{"summary"'):
            dice = random.Random(request.seed)
            text = json.dumps([{part: remark(dice) for part in ("summary", "recommendation", "condition")}])
        return Reply(text, prompt_tokens=500, completion_tokens=50, usd=0.001)


async def embed(_: Embedder, request: Request, meter: Meter) -> Reply:
    rng = np.random.default_rng(random.Random(request.messages[0].content).getrandbits(64))
    return Reply(base64.b64encode(rng.standard_normal(384, np.float32).tobytes()).decode())


class Immediate:
    size = idle = 1

    async def run(self, job: Job) -> list[Outcome]:
        loss = random.Random(job.program.key).uniform(5, 15)
        return [Outcome("ok", 100 + loss + each.exec_seed % 7 / 7, 100.0) for each in job.environments]


def cost(method: str, factor: int) -> tuple[int, float, float]:
    """Candidates, CPU seconds, and the growth of the peak resident megabytes."""
    with tempfile.TemporaryDirectory() as out, mock.patch.object(Embedder, "answer", embed):
        chosen = f"method={method}", f"protocol={PAPERS.get(method, 'cvar')}", "budget=paper"
        settings = [*chosen, *TOLD_LOSS, "task.starter=none", f"task.train_size={BATCH}"]
        paper = make_plan(out, *settings)
        if hasattr(paper.method, "min_losses"):
            settings += [f"method.batch={BATCH}", f"method.min_losses={8 * BATCH}"]
        candidates = factor * paper.budget.candidates
        plan = make_plan(out, *settings, f"budget.candidates={candidates}")
        run = Discovery(dataclasses.replace(plan, backbone=Instant(plan.task)), 0)
        before, started = resource.getrusage(resource.RUSAGE_SELF), time.process_time()
        asyncio.run(carry_out([run], Immediate()))
        assert (run.state, run.candidates) == ("finished", candidates), run.reason
        kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before.ru_maxrss
        return candidates, time.process_time() - started, kilobytes / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    searches = [name for name in choices("method") if name != "handcrafted"]
    parser.add_argument("methods", nargs="*", default=searches)
    make_task("cvrp", *TOLD_LOSS)  # imports all that the children would
    faster = []
    print(f"{'method':<16}{'candidates':>16}{'CPU seconds':>24}{'megabytes':>22}")
    for method in parser.parse_args().methods:
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as fresh:
            (few, short, small), (many, long, large) = (fresh.apply(cost, (method, n)) for n in (1, 10))
        print(
            f"{method:<16}{few:>6} to {many:>6}{short:>8.1f} to {long:>5.1f} (x{long / short:>4.1f})"
            f"{small:>6.0f} to {large:>4.0f} (x{large / small:>4.1f})",
            flush=True,
        )
        if max(long / short, large / small) > LINEAR:
            faster.append(method)
    if faster:
        raise SystemExit(f"Faster than linear growth: {', '.join(faster)}")


if __name__ == "__main__":
    main()
