"""Where the configs are, the resolvers that they use, and their way to plain dictionaries."""

from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hardcase.errors import HardcaseError

_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def register_resolvers() -> None:
    """`${by_budget:{paper:24,smoke:4}}` picks by the budget's name, and otherwise takes the first."""

    def picker(group: str) -> Any:
        def pick(values: dict[str, object], _root_: DictConfig) -> object:
            return values.get(OmegaConf.select(_root_, f"{group}.name"), next(iter(values.values())))

        return pick

    OmegaConf.register_new_resolver("by_budget", picker("budget"), replace=True)
    OmegaConf.register_new_resolver("by_protocol", picker("protocol"), replace=True)
    OmegaConf.register_new_resolver("by_task", picker("task"), replace=True)
    OmegaConf.register_new_resolver("choices", _choices, replace=True)


def plain(config: DictConfig) -> dict[str, Any]:
    register_resolvers()  # again, for a launcher's process
    hydra = HydraConfig.get()
    if hydra.mode == RunMode.RUN and hydra.runtime.choices["hydra/launcher"] != "basic":
        raise HardcaseError("Hydra uses a launcher only for a sweep. Add -m to the command.")
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def overridden(group: str) -> set[str]:
    """The group's settings that the command line names."""
    keys = (override.lstrip("+").partition("=")[0] for override in HydraConfig.get().overrides.task)
    return {key.split(".")[1] for key in keys if key.startswith(f"{group}.")}


def _choices(*groups: str) -> str:
    """Each group's options, with the comment that opens each one's file."""
    lines = []
    for group in groups:
        lines.append(f"{group}=")
        for path in sorted((FOLDER / group).glob("*.yaml")):
            about = next(
                line for line in path.read_text(encoding="utf-8").splitlines() if "@package" not in line
            )
            lines.append(f"  {path.stem:<22}{about.lstrip('# ')}")
        lines.append("")
    return "\n".join(lines)
