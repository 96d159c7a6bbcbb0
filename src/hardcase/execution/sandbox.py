"""The worker's side of the sandbox: starts children, feeds them, and keeps their time."""

import itertools
import marshal
import math
import os
import pickle
import re
import signal
import socket
import struct
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution import wire
from hardcase.execution.program import Program

SINGLE_THREADED = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Otherwise glibc hands back a step's large temporaries and faults them in again, which can double its time.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}

_SECONDS_AHEAD = 0.003  # the most work that a lost race should waste
# A virtual machine's pauses count as the program's CPU time. They were seen to reach 0.1 s.
_LIMIT_ABOVE_PAUSES = 0.25


class Order(NamedTuple):
    """One execution, as the child gets it."""

    message: bytes
    most_values: int
    stream: Ints | None

    @classmethod
    def make(
        cls, arguments: tuple[object, ...], arrivals: Ints | None, streamed: bool, seed: int, scale: int
    ) -> Order:
        """A streamed order tells the child only how many arrivals there will be."""
        stream = arrivals if streamed else None
        pickled = pickle.dumps((arguments, arrivals if stream is None else len(stream)), protocol=5)
        most_values = min(4 * (scale + 128) ** 2, 2**27)
        return cls(wire.ORDER.pack(seed, most_values, len(pickled)) + pickled, most_values, stream)


class SandboxLost(Exception):
    """Something outside killed the sandbox. That is no program's fault."""


class Sandbox:
    """Runs one program's executions, in a child that no other program shares."""

    def __init__(
        self, program: Program, shell: Callable[..., Any], time_limit: float, confined: bool
    ) -> None:
        with warnings.catch_warnings(action="ignore"):
            bytecode = marshal.dumps(compile(program.code, "<program>", "exec", dont_inherit=True))
        setup = wire.Setup(
            bytecode, program.code, program.entry, program.keywords, program.modules, shell, time_limit
        )
        self._setup = pickle.dumps(setup)
        with_scipy = any(module.startswith("scipy") for module in program.modules)
        own_shell = () if shell.__module__.startswith("hardcase.") else (shell.__module__,)
        self._control = _zygote(confined, with_scipy, *own_shell)
        self._single_use = program.sets_attributes
        self._time_limit = time_limit
        self._backstop = 5 + 10 * time_limit
        self._channel: socket.socket | None = None
        self._pid = self._unanswered = self._room = 0
        self.seconds = 0.0
        """The CPU time of the last execution."""

    def run(self, order: Order, following: Iterable[Order]) -> Floats:
        """The program's answer. Raises `ProgramFault`. The next calls must be for `following`, in order."""
        try:
            return self._outlasting_a_kill(order, following)
        except ProgramFault as fault:
            if fault.status != "timeout" or self._time_limit >= _LIMIT_ABOVE_PAUSES:
                raise
        self.close()  # or the orders that were sent ahead would be answered first
        return self._outlasting_a_kill(order, ())

    def close(self) -> int:
        """Ends the child, and gives its exit code."""
        if self._channel is None:
            return 0
        self._control.sendall(b"!")
        code: int = wire.INTEGER.unpack(wire.receive(self._control, wire.INTEGER.size))[0]
        self._channel.close()
        self._channel, self._unanswered = None, 0
        return code

    def _outlasting_a_kill(self, order: Order, following: Iterable[Order]) -> Floats:
        try:
            return self._attempt(order, following)
        except SandboxLost:
            pass
        try:
            return self._attempt(order, ())
        except SandboxLost:
            raise ProgramFault("crash", "the process was killed, twice") from None

    def _attempt(self, order: Order, following: Iterable[Order]) -> Floats:
        channel = self._channel or self._fork()
        cpu_before, started = self._child_cpu(), time.monotonic()
        try:
            if not self._unanswered:
                self._send(channel, order, following)
            decisions = (
                None if order.stream is None else _feed(channel, order.stream, started + self._backstop)
            )
            status, self.seconds, answer = _read_answer(channel, order.most_values)
        except EOFError, ConnectionError, BlockingIOError, ValueError:
            self.seconds = self._child_cpu() - cpu_before
            raise self._post_mortem(time.monotonic() - started) from None
        # The child's own timer and figure could be tampered with, so the kernel's count is checked too.
        overran = time.monotonic() - started > self._time_limit and (
            self._child_cpu() - cpu_before > 1.5 * self._time_limit * self._unanswered + 0.1
        )
        self._unanswered -= 1
        # After a failed stream, an item may lie unread in the channel.
        if self._single_use or status in ("memory", "exit") or (status != "ok" and decisions is not None):
            self.close()
        if overran or self.seconds > self._time_limit:
            raise self._timeout()
        if isinstance(answer, str):
            raise ProgramFault(status, answer)
        return answer if decisions is None else decisions

    def _send(self, channel: socket.socket, order: Order, following: Iterable[Order]) -> None:
        """Quick executions go several at a time, since a switch of process costs more than they do.

        They must fit the channel, or both ends could wait to write.
        """
        messages = [order.message]
        if self.seconds and not self._single_use and order.stream is None:
            room = self._room - len(order.message)
            for ahead in itertools.islice(following, int(_SECONDS_AHEAD / self.seconds)):
                if (room := room - len(ahead.message)) < 0:
                    break
                messages.append(ahead.message)
        self._unanswered = len(messages)
        channel.sendall(b"".join(messages))

    def _fork(self) -> socket.socket:
        channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [wire.INTEGER.pack(len(self._setup))], [theirs.fileno()])
        self._control.sendall(self._setup)
        self._pid = wire.INTEGER.unpack(wire.receive(self._control, wire.INTEGER.size))[0]
        self._channel, self._room = channel, channel.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) // 2
        if not channel.recv(1):
            if self.close() == -signal.SIGKILL:
                raise SandboxLost
            raise HardcaseError(
                "The kernel refused to confine a program. `sandbox=portable` runs without it."
            )
        # Set in the kernel, since `settimeout` would add a poll to every round trip.
        backstop = struct.pack("ll", math.ceil(self._backstop), 0)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, backstop)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, backstop)
        return channel

    def _child_cpu(self) -> float:
        if sys.platform != "linux":
            return 0.0
        return time.clock_gettime(~self._pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives

    def _timeout(self) -> ProgramFault:
        return ProgramFault("timeout", f"ran for more than {self._time_limit:g} s")

    def _post_mortem(self, elapsed: float) -> Exception:
        code = self.close()
        if code == -signal.SIGPROF or elapsed >= self._backstop:
            return self._timeout()
        if code == -signal.SIGKILL:
            return SandboxLost()
        if code < 0:
            return ProgramFault("crash", f"the interpreter died: {signal.strsignal(-code)}")
        return ProgramFault("exit", f"the process exited with code {code}")


def _feed(channel: socket.socket, arrivals: Ints, deadline: float) -> Floats:
    """Sends each arrival only once the decision on the one before is in hand."""
    decisions = []
    for arrival in [*map(wire.INTEGER.pack, arrivals.tolist()), b""]:
        channel.sendall(arrival)
        decision = wire.INTEGER.unpack(wire.receive(channel, wire.INTEGER.size))[0]
        if decision == wire.END_OF_DECISIONS:
            break
        if time.monotonic() > deadline:
            raise BlockingIOError
        decisions.append(decision)
    return np.array(decisions, dtype=float)


def _read_answer(channel: socket.socket, most_values: int) -> tuple[str, float, Floats | str]:
    """Raises `ValueError` for anything that an honest child would not send."""
    code, seconds, dimensions, *shape = wire.ANSWER.unpack(wire.receive(channel, wire.ANSWER.size))
    count = math.prod(shape[:dimensions])
    if code >= len(wire.STATUSES) or not seconds >= 0 or count > (wire.MAX_DETAIL if code else most_values):
        raise ValueError
    if code:
        detail = " ".join(wire.receive(channel, count).decode(errors="replace").split())
        # Details reach prompts and terminals, so they hold no addresses and no control characters.
        return wire.STATUSES[code], seconds, re.sub(r" at 0x[0-9a-f]+|[\x00-\x1f\x7f-\x9f]", "", detail)
    return "ok", seconds, np.frombuffer(wire.receive(channel, 8 * count)).reshape(shape[:dimensions])


@cache
def _zygote(confined: bool, with_scipy: bool, *modules: str) -> socket.socket:
    """The channel to a forking parent. SciPy gets its own, since it would slow everyone's forks."""
    mode = "confined" if confined else "portable"
    control, theirs = socket.socketpair()
    with theirs:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "hardcase.execution.zygote", mode, *modules],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            cwd="/",
            env={
                "PYTHONHASHSEED": "0",
                "PYTHONPATH": os.pathsep.join(sys.path),
                **SINGLE_THREADED,
                **_KEEP_FREED_MEMORY,
            },
        )
    wire.receive(control, wire.INTEGER.size)
    return control
