"""Real processes for tests and benchmarks: a Dask cluster on loopback, and what a command has started."""

import contextlib
import logging
import os
import time

import distributed
import psutil


def loopback_cluster(workers, threads=1, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        **options,
    )


def on(cluster):
    """The overrides that send a command's work there."""
    return "executor=dask", f"executor.address={cluster.scheduler_address}"


def wait_for(condition, seconds=120):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def alive(processes):
    found = []
    for each in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if each.is_running() and each.status() != psutil.STATUS_ZOMBIE:
                found.append(each)
    return found


def descendants(pid, module):
    """Those that run `hardcase.execution.<module>`. A program's process looks like its `zygote`."""
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        for each in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if f"hardcase.execution.{module}" in each.cmdline():
                    found.append(each)
    return alive(found)


def marked(mark):
    """The environment of a command whose processes `left_by` finds, even once they are orphans.

    A sandbox inherits nothing but the import path, so the mark is a folder on it.
    """
    path = [str(mark), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(path)}


def left_by(mark):
    found = []
    for each in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if str(mark) in each.environ().get("PYTHONPATH", "").split(os.pathsep):
                found.append(each)
    return alive(found)
