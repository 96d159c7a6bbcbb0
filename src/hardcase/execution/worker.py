"""A local worker process: takes pickled jobs on its standard input, and answers there."""

import contextlib
import gc
import os
import pickle
import signal
import socket
import sys
import threading
import traceback

from hardcase.errors import HardcaseError
from hardcase.execution import wire
from hardcase.execution.job import execute


def main(channel: socket.socket, confined: bool, lifeline: int) -> None:
    threading.Thread(target=_end_with_coordinator, args=(lifeline,), daemon=True).start()
    gc.freeze()
    while True:
        try:
            job = pickle.loads(wire.receive(channel, wire.INTEGER.unpack(wire.receive(channel, 8))[0]))
            result: object = execute(job, confined)
        except EOFError, ConnectionError, OSError:
            os._exit(1)  # the sandbox or the coordinator is gone; if the job still matters, it is sent again
        except HardcaseError as error:
            result = error
        except ModuleNotFoundError as error:
            result = HardcaseError(f"A worker on {socket.gethostname()} lacks the module `{error.name}`.")
        except Exception:  # noqa: BLE001 (a bug in a task: it stops the run, with this traceback)
            result = RuntimeError(f"in a worker:\n{traceback.format_exc()}")
        pickled = pickle.dumps(result)
        with contextlib.suppress(ConnectionError):  # the next read ends this process
            channel.sendall(wire.INTEGER.pack(len(pickled)) + pickled)


def _end_with_coordinator(lifeline: int) -> None:
    """The pipe closes however the coordinator ends. The sandbox is in this process group, and goes too."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(socket.socket(fileno=0), confined=sys.argv[1] == "confined", lifeline=int(sys.argv[2]))
