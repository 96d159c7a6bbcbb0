"""The coordinator's side of a Dask cluster. `node` is the other side."""

import asyncio
import concurrent.futures
import contextlib
import importlib.metadata
import logging
import pickle
import time
import uuid
from collections.abc import Iterator
from typing import Self

import distributed
from distributed.client import ClosedClientError

from hardcase.errors import HardcaseError
from hardcase.execution import node
from hardcase.execution.confinement import Policy
from hardcase.execution.job import Job, Outcome
from hardcase.execution.workers import unpack

_CONNECT_SECONDS = 10
_COUNT_SECONDS = 1.0
_GO_ON = "run the same command to go on"

log = logging.getLogger("hardcase")


class Cluster:
    """An `Executor`. Each thread of a Dask worker takes one job, and Dask sends a lost job again."""

    def __init__(self, address: str, patience: float, policy: Policy) -> None:
        self._address, self._patience = address, patience
        self._terms = node.Terms(f"hardcase-lease-{uuid.uuid4().hex}", node.versions(), policy)
        self._threads = self._busy = 0

    @property
    def size(self) -> int:
        return max(1, self._threads)

    @property
    def idle(self) -> int:
        return self.size - self._busy

    def __enter__(self) -> Self:
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it would repeat our errors
        with self._explained(), contextlib.ExitStack() as stack:
            self._client = stack.enter_context(contextlib.closing(self._connect()))
            self._check()
            self._lease = self._client.submit(int, key=self._terms.lease)
            self._loop = self._client.loop.asyncio_loop
            self._watching = asyncio.run_coroutine_threadsafe(self._watch(), self._loop)
            stack.callback(self._watching.cancel)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def run(self, job: Job) -> list[Outcome]:
        self._busy += 1
        try:
            asking = asyncio.run_coroutine_threadsafe(self._ask(pickle.dumps(job)), self._loop)
            return unpack(await asyncio.wrap_future(asking))
        finally:
            self._busy -= 1

    def _connect(self) -> distributed.Client:
        try:
            timeout = min(self._patience, _CONNECT_SECONDS)
            return distributed.Client(self._address, timeout=timeout, set_as_default=False)
        except OSError, ValueError:
            raise HardcaseError(
                f"No Dask scheduler answers at {self._address}. Check executor.address, which looks like "
                "tcp://HOST:8786, and that `dask scheduler` runs there."
            ) from None

    def _check(self) -> None:
        """Before anything is paid for. A worker that joins later is checked with its first job."""
        since = time.monotonic()
        if not self._client.nthreads():
            log.warning(f"Waiting up to {self._patience:g} s for a Dask worker.")
        while not (threads := self._client.nthreads()):
            self._be_patient(since)
            time.sleep(0.1)
        self._threads = sum(threads.values())
        # Asked through the standard library, since another version may not understand `node`.
        ours = importlib.metadata.version("hardcase")
        found = self._client.run(importlib.metadata.version, "hardcase")
        found[self._address] = self._client.run_on_scheduler(importlib.metadata.version, "hardcase")
        for address, theirs in found.items():
            if theirs != ours:
                raise HardcaseError(
                    f"Dask at {address} has Hardcase {theirs}, and this machine {ours}. "
                    "Install the same on both, and restart the cluster."
                )
        self._client.run(node.accept, self._terms)

    def _be_patient(self, since: float) -> None:
        if time.monotonic() - since > self._patience:
            raise HardcaseError(
                f"The cluster at {self._address} had no worker for {self._patience:g} s (executor.patience). "
                f"Start one with `dask worker {self._address}`, and {_GO_ON}."
            )

    # These two run on the client's own event loop.

    async def _watch(self) -> None:
        """Follows the cluster's size. Without the scheduler, the jobs themselves fail."""
        while True:
            await asyncio.sleep(_COUNT_SECONDS)
            with contextlib.suppress(OSError):
                self._threads = sum((await self._client.nthreads()).values())

    async def _ask(self, job: bytes) -> bytes:
        with self._explained():
            if self._lease.cancelled():
                raise ConnectionError
            future = self._client.submit(node.relay, self._terms, job, key=f"hardcase-{uuid.uuid4().hex}")
            answer, since = asyncio.ensure_future(self._result(future)), time.monotonic()
            try:
                while not (await asyncio.wait([answer], timeout=_COUNT_SECONDS))[0]:
                    if self._threads:
                        since = time.monotonic()
                    self._be_patient(since)
                if (result := answer.result()) is None:
                    raise ConnectionError
                return result
            finally:
                answer.cancel()
                future.release()

    async def _result(self, future: distributed.Future) -> bytes | None:
        with self._explained():
            result: bytes | None = await future
            return result

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            raise HardcaseError(
                f"The cluster at {self._address} cannot load Hardcase ({error}). "
                "Install this version of hardcase[dask] on the scheduler and on every worker."
            ) from None
        except distributed.KilledWorker:
            raise HardcaseError(
                f"One job was lost with several Dask workers in turn. See their logs, and {_GO_ON}."
            ) from None
        except OSError, ClosedClientError, concurrent.futures.CancelledError:
            raise HardcaseError(
                f"Lost the connection to the cluster at {self._address}. Mend that, and {_GO_ON}."
            ) from None
