"""What passes between a worker and a confined child.

The worker sends pickles. The child is not trusted, so it sends only a fixed header and raw bytes.
"""

import socket
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

STATUSES = ("ok", "error", "invalid", "infeasible", "recursion", "memory", "output", "exit")
"""What a child may report of itself. `timeout` and `crash` are seen from outside."""

WITHHELD_BUILTINS = frozenset(
    {"breakpoint", "compile", "delattr", "eval", "exec", "exit", "globals", "help"}
    | {"input", "locals", "open", "quit", "setattr", "vars"}
)

MAX_DETAIL = 300
MAX_DIMENSIONS = 3

INTEGER = struct.Struct("=q")
ORDER = struct.Struct("=qqq")
"""The execution's seed, the most values that its answer may hold, and the length of its pickle."""
ANSWER = struct.Struct(f"=BdB{MAX_DIMENSIONS}Q")
"""Status, CPU seconds, dimensions and shape. Then come float64 values, or a failure's detail."""
END_OF_DECISIONS = -1


class Setup(NamedTuple):
    """All that stays the same for a child's executions."""

    bytecode: bytes
    code: str
    entry: str
    keywords: tuple[str, ...]
    modules: tuple[str, ...]
    shell: Callable[..., Any]
    time_limit: float


def receive(channel: socket.socket, count: int) -> bytearray:
    """Exactly `count` bytes. A channel's time-out applies to the whole of them."""
    data = bytearray(count)
    if count and channel.recv_into(data, count, socket.MSG_WAITALL) < count:
        raise EOFError
    return data
