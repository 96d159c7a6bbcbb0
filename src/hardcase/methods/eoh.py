"""EoH ("Evolution of Heuristics"), on the schedule of its version 0.1, which later papers compare with.

An individual is an idea, its code and its objective. The first population is the best N of the samples by
i1. In each generation each operator in turn makes N offspring, from parents of rank r drawn with the weight
1 / (r + 1 + N), and the best N with distinct objectives survive before the next operator.

Departures: the starter takes the place of one i1 sample; a program without an idea is accepted; and while
the population is empty, every operator is i1.
"""

from typing import Annotated

from pydantic import Field

from hardcase.methods.eoh_operators import Operator, apply, first_population
from hardcase.methods.selection import survivors
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, settings


@settings
class Settings(MethodSettings):
    initial: Count
    population: Count  # N
    operators: Annotated[tuple[Operator, ...], Field(min_length=1)]
    offspring: Count
    """Of each operator, in each generation."""
    parents: Count  # p, of e1 and e2


async def search(run: Run, settings: Settings) -> None:
    population = await first_population(run, settings.initial, settings.population)
    run.end_generation(population)

    while run.remaining:
        for operator in settings.operators:
            offspring = await together(
                apply(run, slot, operator, population, settings.parents)
                for slot in run.take(settings.offspring)
            )
            population = survivors(population + offspring, settings.population)
        run.end_generation(population)
