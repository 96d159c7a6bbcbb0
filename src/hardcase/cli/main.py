"""The two commands. Everything heavy is imported only once Hydra has read the command line."""

import argparse
import os
import re
import sys

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from hardcase.cli import config as configuration
from hardcase.errors import HardcaseError


def discover() -> None:
    _main("discover")


def evaluate() -> None:
    _main("evaluate")


def _main(command: str) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors come here, and Hydra prints no traceback
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the work is done in the workers
    if sys.version_info >= (3, 14):  # its argparse refuses the lazy help text of Hydra 1.3
        argparse.ArgumentParser._check_help = lambda *_: None
    configuration.register_resolvers()
    job = {"discover": _discover, "evaluate": _evaluate}[command]
    try:
        hydra.main(str(configuration.FOLDER), command, version_base="1.3")(job)()
    except HardcaseError as error:
        sys.exit(str(error))
    except (HydraException, OmegaConfBaseException) as error:
        sys.exit(_explain(error, command))
    except OSError as error:
        sys.exit(f"Cannot go on: {error}.")
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)


def _discover(config: DictConfig) -> None:
    from hardcase.cli.discover import run

    run(configuration.plain(config))


def _evaluate(config: DictConfig) -> None:
    from hardcase.cli.evaluate import run

    run(configuration.plain(config), configuration.overridden("task"))


def _explain(error: Exception, command: str) -> str:
    first_line = str(error).strip().splitlines()[0]
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).partition("/")
        return f"There is no {group} `{name}`. Choose from {', '.join(error.options)}."
    if isinstance(error, MissingMandatoryValue):
        return f"`{error.full_key}` needs a value: add {error.full_key}=... to the command."
    if unknown := re.match(r"Could not override '(.+?)'", first_line):
        return f"There is no setting `{unknown[1]}` here. `{command} --help` lists the main ones."
    if ambiguous := re.match(r"Ambiguous value for argument '(.+?)=(.*)'", first_line):
        key, values = ambiguous.groups()
        return f"`{key}` has several values. Add -m to sweep over them, or write a list as {key}=[{values}]."
    hint = """Put a value with special characters in quotes: "key='value'"."""
    return f"Cannot read the command: {first_line}\n{hint}"
