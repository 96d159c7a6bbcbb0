"""Hardcase's own method: the backbone proposes a program's form, and executions do the rest.

In each round a few offspring win a contest on fresh environments. CMA-ES tunes their constants, and they
and their tuned variants then contest the population's places. The last requests ask for programs that
spend more time on an instance. They come last because everything after them is slower.
"""

from collections.abc import Awaitable, Sequence

from hardcase.llm.backbone import Intent
from hardcase.methods.selection import by_rank
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.search.tuning import tune
from hardcase.settings import Count, CountOrZero, settings

_INTENTS: tuple[Intent, ...] = (
    "refine",
    "explore",
    "refine",
    "combine",
    "refine",
    "explore",
    "refine",
    "tune",
    "refine",
    "simplify",
)


@settings
class Settings(MethodSettings):
    population: Count
    offspring: Count
    promoted: Count
    """The offspring of each round that are tuned."""
    tuning: CountOrZero
    """Generations of CMA-ES for each of them."""
    deepening: CountOrZero
    """The requests of the last round."""
    fresh: bool
    """Without it, every contest is on the protocol's training set."""
    distinct: bool
    bandit: bool = False

    @property
    def makes_variants(self) -> bool:
        return True


async def search(run: Run, settings: Settings) -> None:
    population = await run.starter(run.draw(settings.trial_size, "starter"))
    while run.remaining:
        deepening = bool(population) and run.remaining <= settings.deepening
        left = run.remaining - settings.deepening
        slots = run.take(
            run.remaining if deepening else min(settings.offspring, left) if left > 0 else settings.offspring
        )
        offspring = await together(propose(run, slot, population, deepening, settings) for slot in slots)
        promoted = await contest(
            run, offspring, settings.promoted, settings.trial_size, settings, "offspring", population
        )
        tuned = [await tune(run, each, settings.tuning, 2 * settings.trial_size) for each in promoted]
        entrants = [*population, *promoted, *tuned]
        population = await contest(
            run, entrants, settings.population, 8 * settings.trial_size, settings, "places"
        )
        run.end_generation(population)
        if settings.bandit:
            paid = vars(run).setdefault("paid", [])
            paid += [
                each.operator for each, t in zip(promoted, tuned) if each in population or t in population
            ]
    run.archive.offer(*population)


def propose(
    run: Run, slot: int, population: Sequence[Candidate], deepening: bool, settings
) -> Awaitable[Candidate]:
    if not population:
        return run.write(slot, run.prompt("from_scratch"), intent="new")
    intent = "deepen" if deepening else _INTENTS[slot % len(_INTENTS)]
    if settings.bandit and not deepening:
        urn = [*_INTENTS, *vars(run).get("paid", []) * 3]
        intent = urn[run.rng("intent", slot).integers(len(urn))]
    parents = by_rank(run.rng("parents", slot), population, 2 if intent == "combine" else 1)
    return run.write(
        slot, run.prompt("improve", intent=intent, parents=parents), intent=intent, parents=parents
    )


async def contest(
    run: Run, entrants: Sequence[Candidate], places: int, size: int, settings: Settings, name: str, known=()
) -> list[Candidate]:
    """Successive halving: all run on the same environments, and the better half goes on to twice as many."""
    entrants = list({each.key: each for each in reversed(entrants) if each.program}.values())
    batch = run.draw(size, name, run.generation, 0) if settings.fresh else run.plan.training_set
    while True:
        await together(run.score(each, batch, afresh=True) for each in entrants)
        seen = (
            await together(run.trial(k.program, batch) for k in known[:1])
            if settings.distinct and len(batch) >= 4
            else []
        )
        entrants = [
            each
            for each in entrants
            if [e.loss for e in each.record] not in [[e.loss for e in r] for r in seen]
        ]
        entrants = sorted(each for each in entrants if each.valid)
        if settings.distinct and len(batch) >= 4:
            entrants = list(
                {tuple(e.loss for e in each.record): each for each in reversed(entrants)}.values()
            )[::-1]
            entrants.sort()
        if len(entrants) <= places or not settings.fresh:
            return entrants[:places]
        entrants = entrants[: max(places, len(entrants) // 2)]
        if len(entrants) == places:
            return entrants
        batch = batch + run.draw(len(batch), name, run.generation, len(batch))
