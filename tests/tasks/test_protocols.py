"""The configs against the papers' tables of settings."""

import pytest

from hardcase.api.configs import compose


def configured(task, protocol):
    return compose("discover", {"task": task, "protocol": protocol, "budget": "paper"})["task"]


@pytest.mark.parametrize(
    ("protocol", "task", "training", "effort"),
    [
        # RoCo, Tables 6 and 7
        ("roco", "tsp_aco", (5, [50]), (30, 200, 500)),
        ("roco", "op_aco", (5, [50]), (30, 100, 200)),
        ("roco", "cvrp_aco", (10, [50]), (20, 100, 500)),
        ("roco", "mkp_aco", (5, [100]), (10, 50, 100)),
        ("roco", "bpp_aco", (5, [500]), (20, 100, 100)),
        # RefineEvo, Tables 11 and 26
        ("refineevo", "tsp_aco", (5, [50]), (30, 100, 200)),
        ("refineevo", "cvrp_aco", (10, [50]), (30, 100, 200)),
        ("refineevo", "mkp_aco", (5, [100]), (10, 50, 100)),
    ],
)
def test_colonies_have_the_papers_training_sets_and_efforts(protocol, task, training, effort):
    found = configured(task, protocol)
    assert (found["train_size"], found["train_scales"]) == training
    assert (found["ants"], found["iterations"], found["test_iterations"]) == effort


@pytest.mark.parametrize("protocol", ["roco", "refineevo", "cvar"])
@pytest.mark.parametrize("task", ["tsp_aco", "cvrp_aco", "op_aco", "mkp_aco", "bpp_aco"])
def test_a_black_box_has_its_white_boxs_instances_and_colony(task, protocol):
    white, black = configured(task, protocol), configured(f"{task}_black_box", protocol)
    assert {key for key in white | black if white[key] != black[key]} == {"_target_", "name"}
