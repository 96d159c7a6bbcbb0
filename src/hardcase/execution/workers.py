"""The pool of worker processes on this machine."""

import asyncio
import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
from typing import Self

from hardcase.errors import HardcaseError
from hardcase.execution import wire
from hardcase.execution.job import Job, Outcome
from hardcase.execution.sandbox import SINGLE_THREADED

_ATTEMPTS = 3


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    """An `Executor`. Workers start when first needed, and none outlives the `with` block."""

    def __init__(self, size: int, confined: bool) -> None:
        self.size = self.idle = size
        self._confined = confined
        self._turns = asyncio.Semaphore(size)
        self._waiting: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._waiting:
            self._waiting.pop().kill()

    async def run(self, job: Job) -> list[Outcome]:
        self.idle -= 1
        try:
            async with self._turns:
                result = await self.send(pickle.dumps(job))
        finally:
            self.idle += 1
        await asyncio.sleep(0)  # lets the next job reach the worker before this result is dealt with
        return unpack(result)

    async def send(self, job: bytes) -> bytes:
        """From a pickled job to its pickled result, without waiting for a turn."""
        for _ in range(_ATTEMPTS):
            worker = self._waiting.pop() if self._waiting else _Worker(self._confined)
            try:
                result = await worker.ask(job)
            except EOFError, ConnectionError:
                worker.kill()
            except BaseException:
                worker.kill()
                raise
            else:
                self._waiting.append(worker)
                return result
        raise HardcaseError(
            f"A worker died {_ATTEMPTS} times on one job, perhaps for lack of memory. Try fewer `workers`."
        )


def unpack(pickled: bytes) -> list[Outcome]:
    result: list[Outcome] | Exception = pickle.loads(pickled)
    if isinstance(result, Exception):
        raise result
    return result


class _Worker:
    def __init__(self, confined: bool) -> None:
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        lifeline, self._lifeline = os.pipe()
        with theirs:
            self._process = subprocess.Popen(
                [
                    *(sys.executable, "-P", "-m", "hardcase.execution.worker"),
                    *("confined" if confined else "portable", str(lifeline)),
                ],
                stdin=theirs.fileno(),
                pass_fds=[lifeline],
                process_group=0,  # Ctrl-C is for the coordinator to handle
                env={**os.environ, **SINGLE_THREADED, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        os.close(lifeline)

    async def ask(self, job: bytes) -> bytes:
        await asyncio.get_running_loop().sock_sendall(self._channel, wire.INTEGER.pack(len(job)) + job)
        (length,) = wire.INTEGER.unpack(await self._receive(wire.INTEGER.size))
        return bytes(await self._receive(length))

    async def _receive(self, count: int) -> bytearray:
        data = bytearray(count)
        rest = memoryview(data)
        while rest:
            received = await asyncio.get_running_loop().sock_recv_into(self._channel, rest)
            if not received:
                raise EOFError
            rest = rest[received:]
        return data

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._channel.close()
        os.close(self._lifeline)
