"""The Python functions compose the configs themselves, and Hydra is the oracle."""

import hydra
import pytest
from omegaconf import OmegaConf

from hardcase.api import configs
from hardcase.errors import HardcaseError
from tests.support.engine import choices


def by_hydra(command, overrides):
    configs.register_resolvers()
    with hydra.initialize_config_dir(str(configs.FOLDER), version_base="1.3"):
        composed = hydra.compose(command, [f"{key}={value}" for key, value in overrides.items()])
    return OmegaConf.to_container(composed, resolve=True)


def one_of_each(index):
    groups = {group: choices(group) for group in ("task", "method", "llm", "budget")}
    groups["llm"].remove("compatible")
    return {group: names[index % len(names)] for group, names in groups.items()}


@pytest.mark.parametrize(
    ("command", "overrides"),
    [
        *(("discover", one_of_each(index)) for index in range(len(choices("task")))),
        ("discover", {"task": "tsp_aco", "protocol": "refineevo", "task.ants": 5, "+method.new": [1, 2]}),
        ("evaluate", {}),
        ("evaluate", {"task": "tsp_gls", "budget": "smoke", "split": ["public"]}),
    ],
)
def test_the_same_as_hydra(command, overrides):
    assert configs.compose(command, overrides) == by_hydra(command, overrides)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"method": "cvr"}, "no method `cvr`. Choose from cvar"),
        ({"method.qq": 1}, "no setting `method.qq`"),
        ({"task": "own"}, "`task.file` needs a value"),
    ],
)
def test_mistakes(overrides, message):
    with pytest.raises(HardcaseError, match=message):
        configs.compose("discover", overrides)


def test_a_kept_parse_is_resolved_afresh_for_each_config():
    budgets = "paper", "smoke", "quick", "paper"
    methods = [configs.compose("discover", {"budget": each})["method"] for each in budgets]
    assert [(each["population"], each["final_selection"]) for each in methods] == [
        (24, 512),
        (4, 8),
        (12, 128),
        (24, 512),
    ]
