"""The inside of the sandbox: runs one program on environment after environment."""

import builtins
import copy
import io
import marshal
import pickle
import signal
import socket
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
import numpy.ma  # np.unique and np.median would import it on the program's clock

from hardcase.arrays import Floats
from hardcase.errors import ProgramFault, invalid
from hardcase.execution import repeatable, wire

MAX_OUTPUT = 1_000_000

# With these, a write to a read-only array could go unnoticed: its error is caught, avoided or never raised.
_HIDDEN_WRITES = ("try:", "__exit__", ".flags", ".at(", "overwrite_")

_BUILTINS = {name: value for name, value in vars(builtins).items() if name not in wire.WITHHELD_BUILTINS}
_BUILTINS |= repeatable.BUILTINS


class _Flood(BaseException):
    """Passes through a program's `except Exception`."""


class _Output(io.TextIOBase):
    """Counts what a program prints, and keeps none of it."""

    written = 0

    def write(self, text: str) -> int:
        self.written += len(text)
        if self.written > MAX_OUTPUT:
            raise _Flood
        return len(text)


_output = _Output()


def prepare() -> None:
    """Runs once, before any fork."""
    repeatable.install()
    sys.stdout = _output
    warnings.simplefilter("ignore")


def serve(channel: socket.socket, setup: wire.Setup) -> None:
    """Answers orders until the worker hangs up."""
    code = marshal.loads(setup.bytecode)
    while True:
        seed, most_values, length = wire.ORDER.unpack(wire.receive(channel, wire.ORDER.size))
        pickled = wire.receive(channel, length)
        arguments, arrivals = pickle.loads(pickled)
        streamed = isinstance(arrivals, int)
        _output.written = 0
        status, detail, answer = "ok", "", np.zeros(0)
        started = time.thread_time()
        # SIGPROF has no handler, so it ends the process even inside a NumPy call.
        signal.setitimer(signal.ITIMER_PROF, setup.time_limit)
        try:
            with np.errstate(all="ignore"):
                if arrivals is None:
                    answer = _checked(_answer(code, setup, seed, arguments), most_values)
                elif streamed:
                    function = _load(code, setup, seed)
                    for decision in setup.shell(function, *arguments, _arriving(channel, arrivals)):
                        channel.sendall(wire.INTEGER.pack(decision))
                else:
                    decisions = setup.shell(_load(code, setup, seed), *arguments, arrivals)
                    answer = np.fromiter(decisions, float, len(arrivals))
            if _output.written > MAX_OUTPUT:
                raise _Flood
        except BaseException as error:  # noqa: BLE001 (whatever a program raises is its outcome)
            status, detail = _diagnose(error, setup.code)
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = time.thread_time() - started
        if streamed:
            channel.sendall(wire.INTEGER.pack(wire.END_OF_DECISIONS))
        body = detail.encode(errors="replace")[: wire.MAX_DETAIL] if detail else answer.tobytes()
        shape = (len(body),) if detail else answer.shape
        padded = (*shape, 0, 0, 0)[: wire.MAX_DIMENSIONS]
        channel.sendall(wire.ANSWER.pack(wire.STATUSES.index(status), seconds, len(shape), *padded) + body)


def _answer(code: Any, setup: wire.Setup, seed: int, arguments: tuple[object, ...]) -> Any:
    """A shell need not copy read-only arguments. If the program fails on them, it starts over on copies."""
    if any(isinstance(each, np.ndarray) and not each.flags.writeable for each in arguments):
        if not any(sign in setup.code for sign in _HIDDEN_WRITES):
            try:
                return setup.shell(_load(code, setup, seed), *arguments)
            except ValueError, TypeError, RuntimeError:
                _output.written = 0
        arguments = copy.deepcopy(arguments)
    return setup.shell(_load(code, setup, seed), *arguments)


def _load(code: Any, setup: wire.Setup, seed: int) -> Callable[..., object]:
    """The program's function, in a fresh module and with fresh random state."""
    repeatable.restart(seed)
    module = sys.modules["program"] = ModuleType("program")
    vars(module)["__builtins__"] = _BUILTINS
    exec(code, vars(module))
    function: Callable[..., object] = getattr(module, setup.entry)
    if setup.keywords:
        return lambda *arguments: function(**dict(zip(setup.keywords, arguments, strict=True)))
    return function


def _arriving(channel: socket.socket, count: int) -> Iterator[np.int64]:
    for _ in range(count):
        yield np.int64(wire.INTEGER.unpack(channel.recv(wire.INTEGER.size, socket.MSG_WAITALL))[0])


def _checked(answer: Any, most_values: int) -> Floats:
    if answer.ndim > wire.MAX_DIMENSIONS or answer.size > most_values:
        raise invalid(f"an answer of shape {answer.shape} is too large for this instance")
    return np.asarray(answer, dtype=float)


def _diagnose(error: BaseException, code: str) -> tuple[str, str]:
    match error:
        case ProgramFault():
            return error.status, error.detail
        case _Flood():
            return "output", f"printed more than {MAX_OUTPUT:,} characters"
        case MemoryError():
            return "memory", "ran out of memory"
        case RecursionError():
            return "recursion", "recursed too deeply"
        case SystemExit():
            return "exit", "asked the interpreter to exit"
    where, traceback = "", error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == "<program>":
            # The text of the line, since its number would not match the source as written.
            where = f", in `{code.splitlines()[traceback.tb_lineno - 1].strip()}`"
        traceback = traceback.tb_next
    return "error", f"{type(error).__name__}: {str(error)[:160]}{where}"
