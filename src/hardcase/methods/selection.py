"""EoH's parent selection and survival, which later methods adopt, and the step that makes one offspring."""

from collections.abc import Iterable, Sequence

import numpy as np

from hardcase.llm.backbone import Intent
from hardcase.search.candidate import Candidate
from hardcase.search.prompts import Prompt
from hardcase.search.run import Run


def by_rank(rng: np.random.Generator, population: Iterable[Candidate], count: int) -> list[Candidate]:
    """Draws with replacement: rank r = 0..N-1 has the weight 1 / (r + 1 + N). Nobody gives nobody."""
    ranked = sorted(population)
    if not ranked:
        return []
    weights = 1 / (np.arange(len(ranked)) + 1 + len(ranked))
    return [ranked[rank] for rank in rng.choice(len(ranked), count, p=weights / weights.sum())]


def rounded_standing(candidate: Candidate) -> tuple[float, ...]:
    """Candidates that agree in this are taken to be one heuristic."""
    return tuple(round(value, 5) for value in candidate.standing)


def survivors(pool: Iterable[Candidate], size: int) -> list[Candidate]:
    """The best `size` valid candidates, best first. Of those that tie, only the earliest counts."""
    earliest: dict[tuple[float, ...], Candidate] = {}
    for candidate in sorted(pool, key=lambda each: each.id):
        if candidate.valid:
            earliest.setdefault(rounded_standing(candidate), candidate)
    return sorted(earliest.values())[:size]


async def breed(
    run: Run,
    slot: int,
    prompt: Prompt,
    *,
    intent: Intent,
    parents: Sequence[Candidate] = (),
    operator: str | None = None,
    role: str = "generator",
    temperature: float | None = None,
    model: str | None = None,
) -> Candidate:
    """`Run.write`, then `Run.evaluate`."""
    child = await run.write(
        slot,
        prompt,
        intent=intent,
        parents=parents,
        operator=operator,
        role=role,
        temperature=temperature,
        model=model,
    )
    return await run.evaluate(child)
