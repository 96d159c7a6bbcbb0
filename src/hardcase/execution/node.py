"""A Dask worker's side of a cluster: it hands each job to a local worker process.

So a program runs just as it does without Dask, whatever the Dask worker's threads and environment.
"""

import asyncio
import contextlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import distributed

from hardcase.errors import HardcaseError
from hardcase.execution.confinement import Policy
from hardcase.execution.workers import Workers
from hardcase.seeds import digest

_LAYERS = ("problems", "tasks", "execution", "search")
_LEASE_SECONDS = 1.0


class Terms(NamedTuple):
    """What a command asks of every machine."""

    lease: str
    """A key that the scheduler knows for as long as the command is connected."""
    versions: dict[str, str]
    policy: Policy


def versions() -> dict[str, str]:
    """All that an outcome could depend on. Two checkouts may share a version, so the code counts too."""
    package = Path(__file__).parents[1]
    files = [*package.glob("*.py"), *(path for layer in _LAYERS for path in (package / layer).rglob("*.py"))]
    code = digest(sorted(path.read_text(encoding="utf-8") for path in files))[:8]
    return {
        "Hardcase": f"{version('hardcase')} (code {code})",
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **{name: version(name) for name in ("numpy", "scipy", "numba")},
    }


def accept(terms: Terms) -> bool:
    """Whether programs are confined on this machine. Raises `HardcaseError` if it cannot keep the terms."""
    here = versions()
    for name, wanted in terms.versions.items():
        if here.get(name) != wanted:
            raise HardcaseError(
                f"The Dask worker on {platform.node()} has {name} {here.get(name)}, and this machine "
                f"{wanted}. Install the same on both, and restart the worker."
            )
    return terms.policy.confines(f"on {platform.node()}")


class _Tenancy:
    """One command's worker processes. They end with its lease, so also when the command is killed."""

    def __init__(self, worker: distributed.Worker, terms: Terms) -> None:
        self.workers = Workers(worker.state.nthreads, accept(terms))
        self.jobs: set[asyncio.Task[bytes]] = set()
        self._keeper = asyncio.create_task(self._keep(worker, terms.lease))

    async def _keep(self, worker: distributed.Worker, lease: str) -> None:
        with self.workers:
            try:
                with contextlib.suppress(OSError):  # the scheduler is gone, and the command with it
                    while (await worker.scheduler.get_task_status(keys=[lease]))[lease]:
                        await asyncio.sleep(_LEASE_SECONDS)
            finally:
                del _tenancies[worker.address, lease]
                for job in self.jobs:
                    job.cancel()


_tenancies: dict[tuple[str, str], _Tenancy] = {}


async def relay(terms: Terms, job: bytes) -> bytes | None:
    """The pickled result, or None if the lease ended first. Dask runs this on its event loop."""
    worker = distributed.get_worker()
    if (key := (worker.address, terms.lease)) not in _tenancies:
        _tenancies[key] = _Tenancy(worker, terms)
    tenancy = _tenancies[key]
    tenancy.jobs.add(sending := asyncio.create_task(tenancy.workers.send(job)))
    try:
        await asyncio.wait([sending])
        return None if sending.cancelled() else sending.result()
    finally:
        sending.cancel()
        tenancy.jobs.remove(sending)
