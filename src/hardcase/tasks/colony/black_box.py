"""The same five tasks, with prompts and failure messages that reveal nothing of the problem."""

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import invalid
from hardcase.problems.tsp import Cities
from hardcase.settings import settings
from hardcase.tasks.colony import white_box
from hardcase.tasks.task import programs


def _hidden(component: str) -> str:
    return (
        f"An undisclosed combinatorial optimisation problem, whose solutions are made of {component}s. The "
        f"function is called once for each instance, and says how promising each {component} is. A solver "
        f"then samples solutions, and favours each {component} in proportion to its value. What the "
        "attributes mean has to be inferred from the results."
    )


@settings
class Tours(white_box.Tours):
    description = _hidden("edge")
    controls = programs("tsp_aco_black_box", "ones")

    def arguments(self, instance: Cities, seed: int) -> tuple[object, ...]:
        return (white_box.distances(instance.sites).reshape(-1, 1),)

    def desirability(self, instance: Cities, answer: Floats) -> Floats:
        if answer.size != instance.size**2:
            raise invalid(f"expected shape ({instance.size**2},), got {answer.shape}")
        return np.maximum(self.checked(instance, answer.reshape(self.shape(instance))), white_box.LEAST)


@settings
class Routes(white_box.Routes):
    description = _hidden("edge")
    controls = programs("cvrp_aco_black_box", "ones")


@settings
class Trips(white_box.Trips):
    description = _hidden("edge")
    controls = programs("op_aco_black_box", "ones")


@settings
class Loads(white_box.Loads):
    description = _hidden("item")
    controls = programs("mkp_aco_black_box", "ones")


@settings
class Packings(white_box.Packings):
    description = _hidden("edge")
    controls = programs("bpp_aco_black_box", "ones")
