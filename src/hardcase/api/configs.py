"""The files in `conf/`, the resolvers that they use, and their composition without Hydra."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from hardcase.errors import HardcaseError

_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def register_resolvers() -> None:
    """`${by_budget:{paper:24,smoke:4}}` picks by the budget's name, and otherwise takes the first."""

    def picker(group: str) -> Any:
        def pick(values: dict[str, object], _root_: DictConfig) -> object:
            return values.get(OmegaConf.select(_root_, f"{group}.name"), next(iter(values.values())))

        return pick

    for group in ("budget", "protocol", "task"):
        OmegaConf.register_new_resolver(f"by_{group}", picker(group), replace=True)


def choices(group: str) -> dict[str, str]:
    """A group's options, each with the comment that opens its file."""
    return {
        path.stem: next(
            line for line in path.read_text(encoding="utf-8").splitlines() if "@package" not in line
        ).lstrip("# ")
        for path in sorted((FOLDER / group).glob("*.yaml"))
    }


def unknown_choice(group: str, name: object) -> HardcaseError:
    if str(name).endswith(".py"):
        return HardcaseError(f"For a {group} in a file of your own, write {group}=own {group}.file={name}.")
    return HardcaseError(f"There is no {group} `{name}`. Choose from {', '.join(choices(group))}.")


def resolve(config: DictConfig) -> dict[str, Any]:
    register_resolvers()
    try:
        resolved = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        return cast(dict[str, Any], _with_home_expanded(resolved))
    except MissingMandatoryValue as error:
        raise HardcaseError(f"`{error.full_key}` needs a value: add {error.full_key}=...") from None
    except OmegaConfBaseException as error:
        raise HardcaseError(f"Cannot resolve `{error.full_key}`: {str(error).splitlines()[0]}") from None


def compose(command: str, overrides: Mapping[str, object]) -> dict[str, Any]:
    """What Hydra makes of `conf/<command>.yaml` and these keys. A key with a leading `+` may be new."""
    config, groups = _load(FOLDER / f"{command}.yaml")
    del config["hydra"]
    named = {group: overrides[group] for group in groups if overrides.get(group) is not None}
    if task := (groups | named)["task"]:
        groups |= _option("task", task)[1]  # the task chooses the protocol
    for group, name in (groups | named).items():
        if name:
            content = _option(group, name)[0]
            config[group] = content.get(group, content)  # a task's file is in the global package
    composed = OmegaConf.create(config)
    OmegaConf.set_struct(composed, True)
    for key, value in overrides.items():
        try:
            if key not in groups:
                OmegaConf.update(
                    composed, key.lstrip("+"), _plain(value), merge=False, force_add=key[0] == "+"
                )
        except OmegaConfBaseException:
            raise HardcaseError(f"There is no setting `{key}`, or it cannot be {value!r}.") from None
    return resolve(composed)


def named_in(group: str, keys: Iterable[str]) -> set[str]:
    """The group's settings among some overridden keys."""
    return {key.split(".")[1] for key in keys if key.lstrip("+").startswith(f"{group}.")}


def _option(group: str, name: object) -> tuple[dict[str, Any], dict[str, Any]]:
    if not (path := FOLDER / group / f"{name}.yaml").is_file():
        raise unknown_choice(group, name)
    return _load(path)


def _load(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """A file's settings on top of those that its `defaults` name, and the options that it chooses."""
    own = dict(_read(path))
    content: dict[str, Any] = {}
    groups: dict[str, Any] = {}
    for entry in own.pop("defaults", []):
        if isinstance(entry, dict):
            groups |= {
                key.removeprefix("override /"): name for key, name in entry.items() if "hydra/" not in key
            }
        elif entry != "_self_":
            inherited, chosen = _load(path.parent / f"{entry.removesuffix('@_here_')}.yaml")
            content, groups = content | inherited, groups | chosen
    return content | own, groups


@cache
def _read(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = yaml.safe_load(path.read_bytes())
    return content


def _with_home_expanded(value: object) -> object:
    """Not every shell expands `key=~/path`, and Python does not."""
    if isinstance(value, dict):
        return {key: _with_home_expanded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_home_expanded(each) for each in value]
    return str(Path(value).expanduser()) if isinstance(value, str) and value.startswith("~/") else value


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path) else value
