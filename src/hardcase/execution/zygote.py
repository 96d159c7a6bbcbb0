"""The small process that forks the sandbox's children. It never sees a secret or an instance."""

import contextlib
import gc
import importlib
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from typing import NoReturn

from hardcase.execution import child, confinement, wire


def main(control: socket.socket, confined: bool, modules: list[str]) -> None:
    """For each child: takes its channel and setup, tells its pid, and on request ends it and tells how."""
    os.environ.pop("PYTHONPATH")
    for module in modules:  # a user's own shell, whose file is about to go out of reach
        importlib.import_module(module)
    child.prepare()
    confine_child = confinement.confine_parent() if confined else lambda: None
    confinement.limit_resources()
    control.sendall(wire.INTEGER.pack(0))
    os.dup2(1, 2)  # from here on only programs could write to it
    while True:
        header, descriptors, _, _ = socket.recv_fds(control, wire.INTEGER.size, 1)
        if not header:
            return
        setup: wire.Setup = pickle.loads(wire.receive(control, wire.INTEGER.unpack(header)[0]))
        for module in setup.modules:
            with contextlib.suppress(ImportError):  # the program will meet the same error
                importlib.import_module(module)
        gc.freeze()  # so that a child's collections do not copy the pages that it shares
        with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0]) as channel:
            pid = os.fork()
            if not pid:
                _be_child(control, channel, setup, confine_child)
        try:
            control.sendall(wire.INTEGER.pack(pid))
            control.recv(1)
        finally:
            os.kill(pid, signal.SIGKILL)
        control.sendall(wire.INTEGER.pack(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))


def _be_child(
    control: socket.socket, channel: socket.socket, setup: wire.Setup, confine: Callable[[], None]
) -> NoReturn:
    try:
        control.close()
        confine()
        channel.sendall(b"!")  # said before the program runs, so it cannot be faked
        child.serve(channel, setup)
    finally:
        os._exit(1)


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):  # the worker was killed
        main(socket.socket(fileno=0), confined=sys.argv[1] == "confined", modules=sys.argv[2:])
