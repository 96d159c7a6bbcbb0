"""EoH's prompt operators, which RoCo uses too. Their templates are `prompts/shared/eoh_*.md`."""

from collections.abc import Awaitable, Sequence
from typing import Literal

from hardcase.llm.backbone import Intent
from hardcase.methods.selection import breed, by_rank, survivors
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.run import Run

Operator = Literal["e1", "e2", "m1", "m2", "m3"]

INTENTS: dict[str, Intent] = {
    "i1": "new",
    "e1": "explore",
    "e2": "combine",
    "m1": "refine",
    "m2": "tune",
    "m3": "simplify",
}


async def first_population(run: Run, initial: int, size: int, role: str = "generator") -> list[Candidate]:
    """The best `size` of `initial` candidates: the starter, and the rest by i1."""
    founders = await run.starter()
    founders += await together(invent(run, slot, role) for slot in run.take(initial - len(founders)))
    return survivors(founders, size)


def invent(run: Run, slot: int, role: str = "generator") -> Awaitable[Candidate]:
    return breed(run, slot, run.prompt("eoh_i1"), intent=INTENTS["i1"], operator="i1", role=role)


def apply(
    run: Run, slot: int, operator: Operator, population: Sequence[Candidate], crossed: int
) -> Awaitable[Candidate]:
    """One offspring. e1 and e2 take `crossed` parents and the others one. With nobody to take, it is i1."""
    if not population:
        return invent(run, slot)
    parents = by_rank(run.rng("parents", slot), population, crossed if operator in ("e1", "e2") else 1)
    prompt = run.prompt(f"eoh_{operator}", parents=parents)
    return breed(run, slot, prompt, intent=INTENTS[operator], parents=parents, operator=operator)
