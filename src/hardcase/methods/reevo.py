"""ReEvo ("ReEvo: Large Language Models as Hyper-Heuristics with Reflective Evolution").

Each round draws N pairs of unequal members. A reflector compares each pair (short-term reflection), and a
generator crosses it with that hint. The N offspring replace the population. The hints are merged into one
running text (long-term reflection), which guides floor(N x rate) mutations of the elitist, the best so far.

Departures: the last round is cut to the budget; programs are shown whole; and where the public code aborts
for want of a pair, the crossovers' slots go to fresh samples.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from hardcase.methods.advice import clipped
from hardcase.methods.selection import breed
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import both, together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, NonNegative, Share, settings


@settings
class Settings(MethodSettings):
    initial: Count
    population: Count  # N
    mutation_rate: Share
    initial_heat: NonNegative
    """Added to the model's temperature for samples."""
    hint: str
    """The user's knowledge of the task."""

    @property
    def mutants(self) -> int:
        return int(round(self.population * self.mutation_rate, 9))

    def calls(self, candidates: int) -> float:
        rounds = max(0, candidates - 1 - self.initial) / (self.population + self.mutants)
        return candidates + rounds * (self.population + 1)


class Pair(NamedTuple):
    better: Candidate
    worse: Candidate


async def search(run: Run, settings: Settings) -> None:
    seed = await run.starter()
    population = await sample(run, run.take(settings.initial), settings)
    run.end_generation(population)
    lessons = settings.hint

    while run.remaining:
        crossings, mutations = run.take(settings.population), run.take(settings.mutants)
        if pairs := select(run, population, seed, len(crossings)):
            hints = await together(reflect(run, index, pair) for index, pair in enumerate(pairs))
            offspring = cross(run, crossings, pairs, hints)
            population, lessons = await both(offspring, consolidate(run, lessons, hints if mutations else []))
        else:
            population = await sample(run, crossings, settings)
        population += await mutate(run, mutations, settings, lessons)
        run.end_generation(population, lessons=lessons)


async def sample(run: Run, slots: range, settings: Settings) -> list[Candidate]:
    """The valid ones of fresh samples, whose prompt shows the elitist. At first that is the starter."""
    elitist, usual = run.leader, run.plan.backbone.identity.get("temperature")
    samples = await together(
        breed(
            run,
            slot,
            run.prompt("sample", example=elitist, index=index),
            intent="new",
            parents=[elitist] if elitist else [],
            operator="sample",
            temperature=round(usual + settings.initial_heat, 9) if isinstance(usual, float) else None,
        )
        for index, slot in enumerate(slots)
    )
    return valid(samples)


def select(run: Run, population: list[Candidate], seed: list[Candidate], count: int) -> list[Pair]:
    """Independent draws from the pairs that do not tie. Gives none if there is no such pair."""
    pool = sorted({*population, run.leader}) if run.leader else []
    pairs = unequal_pairs(pool)
    if seed and run.task.black_box:
        pairs = [pair for pair in pairs if pair.worse.standing < seed[0].standing] or pairs
    if not pairs:
        return []
    return [pairs[index] for index in run.rng("pairs", run.generation).integers(len(pairs), size=count)]


def unequal_pairs(ranked: list[Candidate]) -> list[Pair]:
    return [Pair(a, b) for a, b in itertools.combinations(ranked, 2) if a.standing < b.standing]


async def reflect(run: Run, index: int, pair: Pair) -> str | None:
    prompt = run.prompt("short_term", pair=pair, black_box=run.task.black_box)
    return await run.advise([index], prompt, clipped, role="short_term_reflector")


async def consolidate(run: Run, lessons: str, hints: Sequence[str | None]) -> str:
    """Without a new hint, or a usable reply, the lessons stay as they were."""
    if not any(hints):
        return lessons
    prompt = run.prompt("long_term", lessons=lessons, hints=[hint for hint in hints if hint])
    return await run.advise([], prompt, clipped, role="long_term_reflector") or lessons


async def cross(run: Run, slots: range, pairs: list[Pair], advice: Sequence[object]) -> list[Candidate]:
    """The valid offspring, one for each pair and its advice."""
    prompts = (
        run.prompt("crossover", pair=pair, advice=each) for pair, each in zip(pairs, advice, strict=True)
    )
    return valid(
        await together(
            breed(run, slot, prompt, intent="combine", parents=pair, operator="crossover")
            for slot, prompt, pair in zip(slots, prompts, pairs, strict=True)
        )
    )


async def mutate(run: Run, slots: range, settings: Settings, advice: object) -> list[Candidate]:
    """The valid mutants of the elitist or, while nothing is valid, fresh samples."""
    if not (elitist := run.leader):
        return await sample(run, slots, settings)
    prompt = run.prompt("mutation", elitist=elitist, advice=advice)
    return valid(
        await together(
            breed(run, slot, prompt, intent="refine", parents=[elitist], operator="mutation")
            for slot in slots
        )
    )


def valid(candidates: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.valid]
