"""Hydra's jobs. Everything heavy is imported only once Hydra has read the command line."""

import argparse
import contextlib
import importlib
import os
import re
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hardcase.api import configs
from hardcase.errors import CapReached, HardcaseError

_capped: list[CapReached] = []


def launch(command: str) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors come here, and Hydra prints no traceback
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the work is done in the workers
    # argparse refuses the lazy help text of Hydra 1.3
    argparse.ArgumentParser._check_help = lambda *_: None  # type: ignore[attr-defined]
    configs.register_resolvers()
    OmegaConf.register_new_resolver("choices", _describe, replace=True)
    with reporting(command):
        hydra.main(str(configs.FOLDER), command, version_base="1.3")(_job)()
    if _capped:
        sys.exit(1)


def command_of(app_name: str) -> str:
    """The command's own config gives this name, and so does a user's that builds on it."""
    if app_name not in ("discover", "evaluate"):
        sys.exit("A config of your own must build on the command's, as in `defaults: [discover, _self_]`.")
    return app_name


def call(command: str, step: str, config: DictConfig, overrides: Sequence[str]) -> Any:
    """A command's `check` or `run`. `evaluate` is also told the task's settings that the overrides name."""
    function = getattr(importlib.import_module(f"hardcase.cli.{command}"), step)
    if command == "discover":
        return function(configs.resolve(config))
    keys = (override.partition("=")[0] for override in overrides)
    return function(configs.resolve(config), configs.named_in("task", keys))


@contextlib.contextmanager
def reporting(command: str) -> Iterator[None]:
    """Ends the command with the reason for any error that is not a bug."""
    try:
        yield
    except HardcaseError as error:
        sys.exit(str(error))
    except (HydraException, OmegaConfBaseException) as error:
        sys.exit(_explain(error, command))
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        sys.exit(f"A config file is not valid YAML in UTF-8: {' '.join(str(error).split())}")
    except BrokenPipeError:  # as when `head` has seen enough
        sys.exit("Stopped, since the output was closed.")
    except (OSError, sqlite3.OperationalError) as error:
        sys.exit(f"Cannot go on: {error}. Mend that and run the same command again.")
    except RuntimeError as error:
        if type(error).__module__.partition(".")[0] != "submitit":
            raise
        sys.exit(
            f"The launcher says: {' '.join(' '.join(str(error).splitlines()[:2]).split())}\n"
            "Logs are under .sweeps/.submitit in the output folder. The same command goes on from here."
        )


def _job(config: DictConfig) -> None:
    """Errors end here, since Hydra would echo the command line, and with it any key pasted there.

    After a cap, a sweep goes on to its next job. Anything else would only fail again.
    """
    hydra = HydraConfig.get()
    command, overrides = command_of(hydra.help.app_name), hydra.overrides.task
    if hydra.runtime.choices["hydra/launcher"] == "basic":
        with reporting(command):
            try:
                call(command, "run", config, overrides)
            except CapReached as error:
                print(error, file=sys.stderr)
                _capped.append(error)
    elif hydra.mode == RunMode.RUN:
        sys.exit("Hydra uses a launcher only for a sweep. Add -m to the command.")
    else:  # in another process, from which only an exception gets back; the command line was checked
        try:
            call(command, "run", config, overrides)
        except HardcaseError as error:
            print(error, file=sys.stderr)
            raise


def _describe(*groups: str) -> str:
    """For `--help`: each group's options, with a line on each."""
    return "\n".join(
        f"{group}=\n" + "".join(f"  {name:<22}{about}\n" for name, about in configs.choices(group).items())
        for group in groups
    )


def _explain(error: Exception, command: str) -> str:
    first_line = str(error).strip().splitlines()[0]
    if "hydra/launcher/submitit" in first_line:
        return "Launchers are submitit_local and submitit_slurm. They need the extra hardcase[slurm]."
    if isinstance(error, MissingConfigException):
        group, _, name = str(error.missing_cfg_file).partition("/")
        return str(configs.unknown_choice(group, name)) if name and configs.choices(group) else first_line
    if unknown := re.match(r"Could not override '(.+?)'", first_line):
        return f"There is no setting `{unknown[1]}` here. `{command} --help` lists the main ones."
    if ambiguous := re.match(r"Ambiguous value for argument '(.+?)=(.*)'", first_line):
        key, values = ambiguous.groups()
        return f"`{key}` has several values. Add -m to sweep over them, or write a list as {key}=[{values}]."
    hint = """Put a value with special characters in quotes: "key='value'"."""
    return f"Cannot read the command: {first_line}\n{hint}"
