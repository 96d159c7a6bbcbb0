"""Hardcase's own method: the backbone proposes a program's form, and executions do the rest.

In each round the offspring hold a contest on fresh environments. CMA-ES tunes the constants of the best,
and then the winners, the tuned variant and the population contest the population's places. The last
requests ask for programs that spend more time on an instance. They come last because all that follows
them is slower. The engine then simplifies the winner and tunes it once more.
"""

from collections.abc import Awaitable, Sequence

from hardcase.llm.backbone import Intent
from hardcase.methods.selection import by_rank
from hardcase.search.archive import best_distinct
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.search.tuning import tune
from hardcase.settings import Count, CountOrZero, settings

_INTENTS: tuple[Intent, ...] = (
    *("refine", "explore", "refine", "combine", "refine", "tune"),
    *("refine", "explore", "refine", "combine", "refine", "simplify"),
)


@settings
class Settings(MethodSettings):
    population: Count
    offspring: Count
    tuning: CountOrZero
    """Generations of CMA-ES in each round."""
    deepening: CountOrZero
    """The requests of the last round, at most a quarter of all."""
    fresh: bool
    """Without it, every contest is on the protocol's training set."""

    @property
    def makes_variants(self) -> bool:
        return True


async def search(run: Run, settings: Settings) -> None:
    size, deepening = settings.trial_size, min(settings.deepening, run.remaining // 4)
    population = await run.starter(run.draw(size, "starter"))
    run.favourite = min(population, default=None)

    while run.remaining:
        last = run.remaining <= deepening
        slots = run.take(deepening if last else min(settings.offspring, run.remaining - deepening))
        offspring = await together(
            propose(run, slot, population, "deepen" if last else _INTENTS[slot % len(_INTENTS)])
            for slot in slots
        )
        winners = await contest(run, settings, "offspring", offspring, size)
        tuned = await tune_the_best(run, winners, settings)
        population = await contest(run, settings, "places", population + winners + tuned, 8 * size)
        run.favourite = min(population, default=None)
        run.end_generation(population)

    run.archive.offer(*population)


def propose(run: Run, slot: int, population: Sequence[Candidate], intent: Intent) -> Awaitable[Candidate]:
    if not population:
        return run.write(slot, run.prompt("from_scratch"), intent="new")
    parents = by_rank(run.rng("parents", slot), population, 1)
    if intent == "combine":
        parents += by_rank(run.rng("mate", slot), [each for each in population if each not in parents], 1)
        if len(parents) == 1 and run.plan.backbone.is_model:  # the mutator falls back on this by itself
            intent = "refine"
    prompt = run.prompt("improve", intent=intent, parents=parents)
    return run.write(slot, prompt, intent=intent, parents=parents)


async def contest(
    run: Run, settings: Settings, name: str, entrants: list[Candidate], size: int
) -> list[Candidate]:
    """Successive halving: all run on the same environments, and the better half goes on to twice as many."""
    batch = run.draw(size, name, run.generation) if settings.fresh else run.plan.training_set
    unled = not run.favourite
    while True:
        await together(run.score(each, batch, afresh=True) for each in entrants)
        entrants = best_distinct(entrants, max(settings.population, len(entrants) // 2))
        if unled:
            run.favourite = min(entrants, default=None)
        if len(entrants) <= settings.population or not settings.fresh:
            return entrants[: settings.population]
        batch = batch + run.draw(len(batch), name, run.generation, len(batch))


async def tune_the_best(run: Run, ranked: Sequence[Candidate], settings: Settings) -> list[Candidate]:
    """A variant of the best that has constants which matter, if any has."""
    for candidate in ranked:
        if (variant := await tune(run, candidate, settings.tuning, 2 * settings.trial_size)) is not candidate:
            return [variant]
    return []
