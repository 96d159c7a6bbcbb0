"""The two commands. Everything heavy is imported only once Hydra has read the command line."""

import argparse
import contextlib
import os
import re
import signal
import sys
from collections.abc import Iterator
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hardcase.api import configs
from hardcase.errors import CapReached, HardcaseError

_capped: list[CapReached] = []


def discover() -> None:
    _main("discover")


def evaluate() -> None:
    _main("evaluate")


def _main(command: str) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors come here, and Hydra prints no traceback
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the work is done in the workers
    if sys.version_info >= (3, 14):  # its argparse refuses the lazy help text of Hydra 1.3
        argparse.ArgumentParser._check_help = lambda *_: None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for a background job
    signal.signal(signal.SIGTERM, _interrupt)
    configs.register_resolvers()
    OmegaConf.register_new_resolver("choices", _describe, replace=True)
    job = {"discover": _discover, "evaluate": _evaluate}[command]
    try:
        hydra.main(str(configs.FOLDER), command, version_base="1.3")(job)()
    except (HydraException, OmegaConfBaseException) as error:
        sys.exit(_explain(error, command))
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)
    if _capped:
        sys.exit(1)


def _interrupt(*_: object) -> None:
    """A scheduler's SIGTERM is its Ctrl-C. It may come twice, and the second must not cut the first short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _job() -> Iterator[None]:
    """Errors end here, since Hydra would echo the command line, and with it any key pasted there.

    After a cap, a sweep goes on to its next job. Anything else would only fail again.
    """
    try:
        yield
    except CapReached as error:
        print(error, file=sys.stderr)
        _capped.append(error)
    except HardcaseError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot go on: {error}.")


def _discover(config: DictConfig) -> None:
    from hardcase.cli.discover import run

    with _job():
        run(_plain(config))


def _evaluate(config: DictConfig) -> None:
    from hardcase.cli.evaluate import run

    with _job():
        run(_plain(config), _overridden("task"))


def _plain(config: DictConfig) -> dict[str, Any]:
    hydra = HydraConfig.get()
    if hydra.mode == RunMode.RUN and hydra.runtime.choices["hydra/launcher"] != "basic":
        raise HardcaseError("Hydra uses a launcher only for a sweep. Add -m to the command.")
    return configs.resolve(config)


def _overridden(group: str) -> set[str]:
    """The group's settings that the command line names."""
    keys = (override.lstrip("+").partition("=")[0] for override in HydraConfig.get().overrides.task)
    return {key.split(".")[1] for key in keys if key.startswith(f"{group}.")}


def _describe(*groups: str) -> str:
    """For `--help`: each group's options, with a line on each."""
    return "\n".join(
        f"{group}=\n" + "".join(f"  {name:<22}{about}\n" for name, about in configs.choices(group).items())
        for group in groups
    )


def _explain(error: Exception, command: str) -> str:
    first_line = str(error).strip().splitlines()[0]
    if isinstance(error, MissingConfigException) and not str(error.missing_cfg_file).startswith("hydra/"):
        group, _, name = str(error.missing_cfg_file).partition("/")
        return str(configs.unknown_choice(group, name))
    if unknown := re.match(r"Could not override '(.+?)'", first_line):
        return f"There is no setting `{unknown[1]}` here. `{command} --help` lists the main ones."
    if ambiguous := re.match(r"Ambiguous value for argument '(.+?)=(.*)'", first_line):
        key, values = ambiguous.groups()
        return f"`{key}` has several values. Add -m to sweep over them, or write a list as {key}=[{values}]."
    hint = """Put a value with special characters in quotes: "key='value'"."""
    return f"Cannot read the command: {first_line}\n{hint}"
