"""Checks every job of a sweep before Hydra starts one.

Hydra and its launchers write the command line to files, and with it any key that was pasted there.
"""

import itertools
import re
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from hardcase.cli.jobs import call, command_of, reporting
from hardcase.errors import HardcaseError

_ASSIGNED_SECRET = re.compile(r"_(KEY|TOKEN|SECRET)\s*[=:]\s*[\"'\\]*[\w-]")


class Preflight(Callback):
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        """Hydra turns a callback's exception into a warning, so `reporting` ends the command instead."""
        name, file = command_of(config.hydra.help.app_name), kwargs["config_name"]
        with reporting(name):
            if any(map(_ASSIGNED_SECRET.search, config.hydra.overrides.hydra)):
                raise HardcaseError(
                    "Hydra stores a sweep's command line, so it may hold no key. "
                    "Export the key in your shell: every job inherits it."
                )
            jobs = [(hydra.compose(file, overrides), overrides) for overrides in _jobs(config)]
            if len(jobs) > 1 and any(OmegaConf.select(settings, "budget.total_usd") for settings, _ in jobs):
                raise HardcaseError(
                    "budget.total_usd cannot be kept across the jobs of a sweep. Give the seeds as a range, "
                    "seed=A..B, and sweep nothing else; or cap each run with budget.usd."
                )
            checked = [call(name, "check", *job) for job in jobs]
            if all(settings.get("dry_run") for settings, _ in jobs):
                for job in jobs:
                    call(name, "run", *job)
                raise SystemExit
            if config.hydra.runtime.choices["hydra/launcher"] == "basic":  # others run on other machines
                options, trusted = checked[0]
                with options.start_workers(trusted):
                    pass


def _jobs(config: DictConfig) -> list[list[str]]:
    """The overrides of each job, as Hydra's basic sweeper makes them."""
    given = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(GlobalHydra.instance().config_loader())
    options = {}
    for each in parser.parse_overrides([*given, *config.hydra.overrides.task]):
        values = (
            each.sweep_string_iterator() if each.is_sweep_override() else [each.get_value_element_as_str()]
        )
        key = each.get_key_element()
        options[key] = [f"{key}={value}" for value in values]
    return [list(job) for job in itertools.product(*options.values())]
