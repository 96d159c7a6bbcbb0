"""What the user asks for, and the `discover` settings that follow from it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from hardcase.api import configs, discovering, objects
from hardcase.errors import HardcaseError
from hardcase.experiments.definition import FOLDER, Experiment, Keys, read

MUTATOR = "mutator"

_OF_ONE_SERVER = ("model", "api_base", "api_key_env", "input_price", "output_price")
_OPEN = re.compile(
    r"(llm|budget|method|task|protocol|executor)\..+|executor|workers|time_limit|sandbox|racing"
)
_SHOWN = re.compile(
    r"(method|task|protocol)\..+|time_limit|budget\.(\w+_share|public_instances)"
    r"|llm\.(temperature|top_p|\w+_tokens)"
)


@dataclass(frozen=True, kw_only=True)
class Request:
    llms: tuple[str, ...] = (MUTATOR,)
    """Each a preset, or `preset:model`."""
    budget: str = "quick"
    seeds: str | None = None
    out: Path = Path("outputs")
    data_dir: Path | None = None
    overrides: Keys

    @cached_property
    def options(self) -> discovering.Options:
        config = self.config(None, {}, {})
        return objects.options(discovering.Options, config)

    @property
    def models(self) -> list[str]:
        return [llm for llm in self.llms if llm != MUTATOR]

    @property
    def backbones(self) -> dict[str, Keys]:
        """By their names in a table."""
        names = [llm.partition(":")[2] or llm for llm in self.llms]
        distinct = names if len(set(names)) == len(names) else self.llms
        return {name: {"llm": llm} for name, llm in zip(distinct, self.llms, strict=True)}

    @property
    def size_factor(self) -> float | None:
        """How many times the held-out size a test may have."""
        return self._limits.get("size_factor")

    @property
    def changes(self) -> list[str]:
        """The overrides that bear on results, which the output has to name."""
        return [f"{key}={json.dumps(x)}" for key, x in self.overrides.items() if _SHOWN.fullmatch(key)]

    @property
    def _limits(self) -> dict[str, int]:
        return dict(read(FOLDER / "shared" / "budgets.yaml").get(self.budget, {}))

    def llm_for(self, experiment: Experiment) -> str:
        able = self.models if experiment.needs_model else self.llms
        return next((llm for llm in able if llm == experiment.prefers), able[0])

    def seeds_for(self, experiment: Experiment) -> range:
        if self.seeds is None:
            protocol = self.config(experiment, {}, {})["protocol"]
            count = experiment.seeds or protocol["seeds"]
            seeds = range(min(count, self._limits.get("seeds", count)))
        else:
            counted = re.fullmatch(r"\s*([0-9]{1,9})\s*", self.seeds)
            try:
                seeds = discovering.parse_seeds(f"0..{int(counted[1]) - 1}" if counted else self.seeds)
            except HardcaseError:
                raise HardcaseError(
                    f"Bad value for SEEDS, {self.seeds!r}: give their number, such as 3, or a rising range, "
                    f"such as 5..9, of at most {discovering.MAX_SEEDS:,}."
                ) from None
        return seeds[:1] if experiment.of_one_run else seeds

    def config(self, experiment: Experiment | None, groups: dict[str, str], own: Keys) -> dict[str, Any]:
        """The user's overrides come after the paper's, and a cell's `own` come last."""
        preset, _, model = groups.get("llm", MUTATOR).partition(":")
        keys: Keys = {**groups, "llm": preset, "budget": self.budget, "out": str(self.out)}
        if experiment:
            keys |= {"protocol": experiment.paper.protocol, **experiment.paper.overrides}
        keys |= {key: value for key, value in self.overrides.items() if self.applies(key, groups)}
        keys |= ({"llm.model": model} if model else {}) | own
        return _compose(json.dumps(keys, sort_keys=True))

    def applies(self, key: str, groups: dict[str, str]) -> bool:
        """An override is for the models, methods and tasks that have such a setting."""
        group, _, setting = key.partition(".")
        if group == "llm":
            preset = groups.get(group, MUTATOR).partition(":")[0]
            mixed = len({llm.partition(":")[0] for llm in self.models}) > 1
            # Your own server's address must not reach a hosted model, whose key would then be sent there.
            return preset == "compatible" if mixed and setting in _OF_ONE_SERVER else preset != MUTATOR
        if group in ("method", "task"):
            chosen = group in groups and _compose(json.dumps({group: groups[group]}))
            return bool(chosen and setting.partition(".")[0] in chosen[group])
        return True


def parse_llms(text: str) -> tuple[str, ...]:
    llms = tuple(dict.fromkeys(text.replace(",", " ").split())) or (MUTATOR,)
    for preset in (llm.partition(":")[0] for llm in llms):
        if preset not in configs.choices("llm"):
            raise configs.unknown_choice("llm", preset)
    return llms


def parse_overrides(pairs: Sequence[str]) -> Keys:
    overrides = {}
    for key, _, text in (pair.partition("=") for pair in pairs):
        if not _OPEN.fullmatch(key):
            raise HardcaseError(
                f"A table cannot take `{key}`. It takes the settings under llm., budget., method., task. "
                "and protocol., and workers, time_limit, executor, sandbox and racing."
            )
        try:
            overrides[key] = json.loads(json.dumps(yaml.safe_load(text), default=str))
        except yaml.YAMLError:
            raise HardcaseError(f"Cannot read the value of `{key}`.") from None
    return overrides


@cache
def _compose(keys: str) -> dict[str, Any]:
    return configs.compose("discover", json.loads(keys))
