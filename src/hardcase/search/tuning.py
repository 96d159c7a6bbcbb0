"""Tunes a program's constants with CMA-ES (Hansen, 2016), which costs executions and no request.

Each generation of variants runs on the same fresh environments, so no variant wins by an easy draw, and
nothing is fitted to one training set. No single variant's score is trusted: the result is the mean of the
search distribution, averaged over the later generations.
"""

import numpy as np

from hardcase.arrays import Floats
from hardcase.execution.program import Program
from hardcase.llm.mutator.trees import number
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.constants import find_constants, with_values
from hardcase.search.run import Run

VARIANTS = 8
"""In each generation."""
MOST_CONSTANTS = 64
_LOG_STEP = 0.4  # for a constant that keeps its sign, such as a threshold
_FARTHEST = 30.0  # in first steps
_FIGURES = 3


async def tune(
    run: Run, candidate: Candidate, generations: int, size: int, boldness: float = 1.5
) -> Candidate:
    """A variant that has no score yet, or the candidate itself if there was nothing to change."""
    constants = find_constants(candidate.source, run.task.interface)[:MOST_CONSTANTS] if generations else []
    if not constants:
        return candidate
    from cmaes import CMA  # it imports SciPy's statistics, which takes a second

    start = np.array([number(each.literal) for each in constants], dtype=float)
    steps = np.array([each.step for each in constants])

    def source_at(point: Floats) -> str:
        values = np.where(steps, start + steps * point, start * np.exp(_LOG_STEP * point))
        return with_values(candidate.source, constants, values.tolist(), _FIGURES)

    address = "tuning", run.generation, candidate.id, size
    optimiser = CMA(
        np.zeros(len(start)),
        boldness,
        bounds=np.tile([-_FARTHEST, _FARTHEST], (len(start), 1)),
        seed=int(run.rng(*address).integers(2**31)),
        population_size=VARIANTS,
    )
    means = []
    for generation in range(min(generations, 2 + 3 * len(constants))):
        points = [optimiser.ask() for _ in range(VARIANTS // 2)]
        points += [np.clip(2 * optimiser.mean - each, -_FARTHEST, _FARTHEST) for each in points]  # less noise
        batch = run.draw(size, *address, generation)
        records = await together(
            run.trial(Program.parse(source_at(each), run.task), batch) for each in points
        )
        standings = [run.plan.ranking.standing(record) for record in records]
        run.tried["tuned"] += VARIANTS
        optimiser.tell(
            [(point, sorted(standings).index(own)) for point, own in zip(points, standings, strict=True)]
        )
        means.append(optimiser.mean.copy())
        if len(set(standings)) == 1:  # the constants make no difference here
            if not generation:
                return candidate
            break
    source = source_at(np.mean(means[len(means) // 2 :], axis=0))
    return candidate if source == candidate.source else run.vary(candidate, source, "tuned")
