"""Turns sections of a config into the objects that the rest of Hardcase takes."""

import asyncio
import contextlib
import dataclasses
import importlib.util
import inspect
import typing
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import pydantic

from hardcase import plugins
from hardcase.errors import HardcaseError
from hardcase.execution.confinement import Policy
from hardcase.execution.job import Executor
from hardcase.execution.workers import Workers, usable_cores
from hardcase.search.plan import MethodSettings, TimeLimits
from hardcase.settings import Count, Positive, Seconds, settings
from hardcase.tasks.task import Task


@settings
class ExecutorSettings:
    name: Literal["local", "dask"] = "local"
    address: str = ""
    patience: Positive = 60


@settings
class CommonOptions:
    workers: Count | None
    time_limit: Seconds | None
    data_dir: Path | None
    sandbox: Literal["kernel", "portable"]
    executor: ExecutorSettings = dataclasses.field(default_factory=ExecutorSettings)

    def start_workers(self, trusted: bool) -> contextlib.AbstractContextManager[Executor]:
        """`trusted` programs are our own: the classical ones, and the mutator's variations."""
        policy = Policy(self.sandbox == "portable", trusted)
        if self.executor.name == "local":
            return Workers(self.workers or usable_cores(), policy.confines())
        if not importlib.util.find_spec("distributed"):
            raise HardcaseError("executor=dask needs Dask. Install Hardcase with its extra: hardcase[dask].")
        from hardcase.execution.cluster import Cluster

        return Cluster(self.executor.address, self.executor.patience, policy)


def build[T](cls: type[T], values: Mapping[str, Any], section: str = "") -> T:
    """Reports the first bad value by its name on the command line."""
    try:
        return cls(**{name: value for name, value in values.items() if name != "_target_"})
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not error["loc"]:
            raise HardcaseError(f"Bad {section or 'command'} settings: {cause}.") from None
        name = f"{section}.{error['loc'][0]}".lstrip(".")
        if error["type"] == "unexpected_keyword_argument":
            raise HardcaseError(f"There is no setting `{name}`.") from None
        if error["type"] == "missing":
            raise HardcaseError(f"`{name}` needs a value.") from None
        raise HardcaseError(f"Bad value for {name}, {error['input']!r}: {cause}.") from None


def options[T](cls: type[T], config: Mapping[str, Any]) -> T:
    """The top-level keys that are not config groups."""
    groups = ("task", "method", "llm", "budget", "protocol")
    values = {key: value for key, value in config.items() if key not in groups}
    return build(cls, {**values, "executor": build(ExecutorSettings, config["executor"], "executor")})


def target(section: Mapping[str, Any]) -> Any:
    module, _, name = str(section.get("_target_")).rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise HardcaseError(f"Cannot import `{section.get('_target_')}`: {error}.") from None


def task(section: Mapping[str, Any]) -> Task[Any]:
    cls = target(section)
    # A stored run may come from anyone, so its `_target_` is never simply called.
    if not (isinstance(cls, type) and issubclass(cls, Task)):
        raise HardcaseError(f"`{section['_target_']}` is not a subclass of hardcase.tasks.task.Task.")
    return build(cls, cls.complete(section), "task")


def method(section: Mapping[str, Any]) -> tuple[Any, MethodSettings]:
    """The search function, and the settings that its annotation asks for."""
    if "file" in section:
        file = Path(str(section["file"]))
        search = plugins.required(plugins.load(file, plugins.read(file)), "search")
        section = {**section, "name": section["name"] or file.stem}
        section = {name: value for name, value in section.items() if name != "file"}
    else:
        search = target(section)
    if not inspect.iscoroutinefunction(search):
        raise HardcaseError("A method must be an `async def search(run, settings)`.")
    return search, build(typing.get_type_hints(search).get("settings", MethodSettings), section, "method")


def time_limits(config: Mapping[str, Any]) -> TimeLimits:
    """A search's `time_limit` is for training, and no test gets less."""
    limits = build(TimeLimits, config["protocol"]["time_limits"], "protocol.time_limits")
    train = build(TimeLimits, {**vars(limits), "train": config["time_limit"] or limits.train}).train
    return TimeLimits(
        **{**{split: max(limit, train) for split, limit in vars(limits).items()}, "train": train}
    )


def run_to_end[T](work: Coroutine[Any, Any, T]) -> T:
    """Also from a notebook, whose own event loop is running. An interrupt lets the work wind up first."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with contextlib.closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
            task = loop.create_task(work)
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
    with asyncio.Runner() as runner:
        runner.get_loop().set_default_executor(_Unawaited())
        return runner.run(work)


class _Unawaited(ThreadPoolExecutor):
    """So that an interrupt does not wait for a thread, which may be seconds into importing litellm."""

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)
