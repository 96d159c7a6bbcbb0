"""CVaR-RMD ("CVaR Selection Pressure for Robust Metaheuristic Discovery") and its controls, as one loop.

Each generation draws a shared batch B. Parent rank a of the best M is drawn in proportion to
exp(-(a - 1) / tau), and K offspring are scored on B. Members add B to their losses Z(h) until they have
m_min, and only then may enter the archive. The best N of members and offspring survive.

Departures: racing rejects hopeless offspring early, which changes no result; a program that never gave a
valid answer does not survive; and `final_selection`, where it is on, picks the winner on a fresh batch.
"""

import math
from collections.abc import Awaitable
from typing import Literal

import numpy as np

from hardcase.arrays import Floats
from hardcase.llm.backbone import Intent
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.losses import Summary
from hardcase.search.plan import MethodSettings
from hardcase.search.racing import hardest_first, mean_losses
from hardcase.search.run import Run
from hardcase.search.tails import Tail
from hardcase.settings import Count, CountOrZero, Positive, Share, settings
from hardcase.tasks.environment import Environment

# The paper has one mutation prompt, which leaves the kind of change to the model. The mutator must be told.
_INTENTS: tuple[Intent, ...] = ("refine", "refine", "explore", "tune")


@settings
class Settings(MethodSettings):
    population: Count  # N
    parents: Count  # M
    offspring: Count  # K
    tau: Positive
    batch: Count
    batches: Literal["accumulated", "resampled", "fixed"]
    min_losses: Count  # m_min
    hard_share: Share
    """How much of each batch is mined from past environments."""
    tail_records: CountOrZero
    """The most high-loss cases that a prompt lists."""
    exemplars: CountOrZero
    """If not 0, prompts show this many of the best programs in place of one parent and its tail."""
    ideas: bool

    def __post_init__(self) -> None:
        if self.parents > self.population:
            raise ValueError(f"parents={self.parents} is more than population={self.population}")
        if self.hard_share and self.batches == "fixed":
            raise ValueError(f"hard_share={self.hard_share} mines new batches, and batches=fixed draws none")


async def search(run: Run, settings: Settings) -> None:
    batch = run.draw(settings.batch, "batch", 0)
    founders = await run.starter(batch)
    founders += await together(
        sample(run, slot, batch) for slot in run.take(settings.population - len(founders))
    )
    population = survivors(run, founders, settings)

    while run.remaining:
        batch = next_batch(run, batch, population, settings)
        mutations = [mutate(run, slot, population, settings) for slot in run.take(settings.offspring)]
        offspring, population = await together(
            [together(mutations), update(run, population, batch, settings)]
        )

        full = len(population) == settings.population
        cutoff = population[-1].fitness if full else math.inf
        order = hardest_first(batch, population)
        await together(run.score(child, order, cutoff) for child in offspring)
        population = survivors(run, population + offspring, settings)

    finalists = population[: settings.archive]
    if settings.batches == "accumulated":
        await top_up(run, finalists, settings.min_losses)
    run.archive.offer(*finalists)


async def sample(run: Run, slot: int, batch: list[Environment]) -> Candidate:
    return await run.score(await from_scratch(run, slot), batch)


def from_scratch(run: Run, slot: int) -> Awaitable[Candidate]:
    return run.write(slot, run.prompt("from_scratch"), intent="new")


def mutate(run: Run, slot: int, population: list[Candidate], settings: Settings) -> Awaitable[Candidate]:
    """The prompt is made at once, from the losses as they stand before this generation's batch."""
    if not population:
        return from_scratch(run, slot)
    rng, pool = run.rng("parents", slot), population[: settings.parents]
    count = min(max(settings.exemplars, 1), len(pool))
    ranks = rng.choice(len(pool), count, replace=False, p=rank_weights(len(pool), settings.tau))
    parents = [pool[rank] for rank in sorted(ranks)]
    summaries = [Summary.of(parent.record, settings.q) for parent in parents]
    if settings.exemplars:
        prompt = run.prompt("exemplars", exemplars=zip(parents, summaries, strict=True))
        return run.write(slot, prompt, intent="combine", parents=parents, operator="synthesis")
    worst = sorted(parents[0].record, key=lambda each: (-each.loss, -each.gap))
    tail = worst[: min(Tail.of(settings.q, len(worst)).k, settings.tail_records)]
    prompt = run.prompt("mutate", parent=parents[0], summary=summaries[0], tail=tail)
    intent = _INTENTS[rng.integers(len(_INTENTS))]
    return run.write(slot, prompt, intent=intent, parents=parents, operator="mutation")


def rank_weights(count: int, tau: float) -> Floats:
    weights = np.exp(-np.arange(count) / tau) + 1e-300  # a tiny tau must still leave a second exemplar
    return weights / float(weights.sum())


def next_batch(
    run: Run, last: list[Environment], population: list[Candidate], settings: Settings
) -> list[Environment]:
    if settings.batches == "fixed":
        return last
    mined = mine(run, population, round(settings.hard_share * settings.batch))
    return mined + run.draw(settings.batch - len(mined), "batch", run.generation)


def mine(run: Run, population: list[Candidate], count: int) -> list[Environment]:
    """Past environments, in proportion to the population's loss on them."""
    if not (count and population):
        return []
    losses = mean_losses(population, lambda environment: environment)
    past, weights = list(losses), np.array(list(losses.values()))
    weights += 1e-9 - min(weights.min(), 0)  # a program that beats the reference has a negative loss
    chosen = run.rng("mining", run.generation).choice(
        len(past), min(count, len(past)), False, weights / weights.sum()
    )
    return [past[index] for index in chosen]


async def update(
    run: Run, population: list[Candidate], batch: list[Environment], settings: Settings
) -> list[Candidate]:
    """The members' losses after this generation's batch."""
    if settings.batches == "resampled":
        await together(run.score(member, batch, afresh=True) for member in population)
    elif settings.batches == "accumulated":
        await together(
            run.score(member, batch) for member in population if len(member.record) < settings.min_losses
        )
    return sorted(member for member in population if member.valid)


def survivors(run: Run, pool: list[Candidate], settings: Settings) -> list[Candidate]:
    """Ends the generation."""
    population = sorted(candidate for candidate in pool if candidate.valid)[: settings.population]
    if settings.batches == "accumulated":
        run.archive.offer(*(member for member in population if len(member.record) >= settings.min_losses))
    run.end_generation(population)
    return population


async def top_up(run: Run, finalists: list[Candidate], min_losses: int) -> None:
    batch = run.draw(min_losses, "top-up")
    await together(run.score(each, batch[: max(0, min_losses - len(each.record))]) for each in finalists)
