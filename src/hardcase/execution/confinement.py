"""What the kernel enforces: Landlock for files, seccomp for system calls, and resource limits."""

import ctypes
import errno
import os
import resource
import signal
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hardcase.errors import HardcaseError

MEMORY_LIMIT = 2 * 2**30

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2

# Enough to compute, import and answer. There is no way to start a process or a thread, open a socket,
# send a signal, sleep or change a file.
_SYSTEM_CALLS = (
    *("read", "write", "recvfrom", "sendto", "close", "lseek", "pread64", "getdents64"),
    *("fstat", "newfstatat", "stat", "mmap", "munmap", "mremap", "mprotect", "madvise", "brk", "futex"),
    *("setitimer", "clock_gettime", "getrandom", "getpid", "sched_getaffinity", "rt_sigprocmask"),
    *("rt_sigreturn", "exit", "exit_group"),
)


class Policy(NamedTuple):
    portable: bool
    """The user does without the kernel's confinement."""
    trusted: bool
    """The programs are our own, and may run where the kernel offers none."""

    def confines(self, where: str = "here") -> bool:
        """Decided on the machine that runs the programs."""
        if self.portable:
            return False
        if (obstacle := missing()) and not self.trusted:
            raise HardcaseError(
                f"The kernel cannot confine programs {where}: {obstacle}. With sandbox=portable they run "
                "behind the syntax check alone, which a determined program can get past."
            )
        return not obstacle


def missing() -> str | None:
    """Why this machine cannot confine programs, if it cannot."""
    if sys.platform != "linux":
        return "it needs Linux"
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return "this kernel has no Landlock"
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:
        return "libseccomp is not installed"
    return None


def confine_parent() -> Callable[[], None]:
    """Shuts this process out of all files but the libraries', and gives what each child then calls.

    Children inherit the Landlock rules, and load a ready seccomp filter, so confinement is nearly free.
    """
    import py_landlock

    instructions = _system_call_filter()
    libraries: set[str | Path] = {
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "platlib")),
        *(Path(np.__file__).parents[1], Path(__file__).parents[1], Path(sys.base_prefix, "lib")),
        *("/lib", "/lib64", "/usr/lib", "/usr/lib64"),
    }
    rules = py_landlock.Landlock(strict=False).allow_read(
        *(path for path in libraries if Path(path).is_dir())
    )
    if Path("/etc/ld.so.cache").is_file():
        rules.add_path_rule("/etc/ld.so.cache", access=py_landlock.AccessFs.READ_FILE)
    rules.apply()

    class Filter(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    loadable = ctypes.byref(Filter(len(instructions) // 8, instructions))
    prctl = ctypes.CDLL(None, use_errno=True).prctl

    def confine_child() -> None:
        if prctl(_PR_SET_PDEATHSIG, signal.SIGKILL) or prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, loadable):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")

    return confine_child


def limit_resources() -> None:
    """For the forking parent, whose children inherit the limits."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce a limit on address space
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        limit = MEMORY_LIMIT if hard == resource.RLIM_INFINITY else min(MEMORY_LIMIT, hard)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _system_call_filter() -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS:
        rules.add_rule(seccomp.ALLOW, name)
    writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
    rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, writing, 0))
    rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, 1))  # F_GETFD, which `open` asks for
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as exported:
        with os.fdopen(writer, "wb") as target:
            rules.export_bpf(target)
        return exported.read()
