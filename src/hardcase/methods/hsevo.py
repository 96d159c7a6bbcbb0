"""HSEvo ("HSEvo: Elevating Automatic Heuristic Design with Diversity-Driven Harmony Search and Genetic
Algorithm Using LLMs").

ReEvo's loop, with two calls of reflection a round in place of one for each pair. Flash reflection ranks the
selected parents and gives an analysis and an experience. Comprehensive reflection sets the experiences that
led to a new elitist against those that did not. Last, harmony search tunes the best member's constants.

Departures, besides ReEvo's: a parent is listed once; a retry takes the next best member; every variant
counts against the budget; pitch adjustments stay in range; personas are roles; and where no model names
the constants, they are found in the syntax tree.
"""

import contextlib
import json
import re
from functools import partial
from typing import NamedTuple

import numpy as np

from hardcase.arrays import Floats
from hardcase.errors import ProgramFault
from hardcase.execution.program import Program
from hardcase.llm.replies import extract_code
from hardcase.methods import reevo
from hardcase.methods.advice import clipped
from hardcase.methods.reevo import Pair
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.constants import Constant, find_constants, named_constants, with_values
from hardcase.search.run import Run
from hardcase.settings import Count, CountOrZero, Share, settings

MAX_ANALYSIS, MAX_GUIDANCE = 3000, 1000
"""In characters, for the 300 and 100 words that are asked for."""

_LABEL = re.compile(r"^[ \t#*_\d.-]*(analysis|experience)[ \t*_]*(?::[*_]*|$)", re.IGNORECASE | re.MULTILINE)
_BOUND = r"\s*(-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*"
_RANGE = re.compile(rf"""["'](\w+)["']\s*:\s*[\[(]{_BOUND},{_BOUND}[\])]""")


@settings
class Settings(reevo.Settings):
    experiences: Count
    """How many of the latest good experiences a prompt shows, and as many bad ones."""
    harmony_attempts: CountOrZero
    memory: Count  # HMS
    improvisations: CountOrZero
    memory_rate: Share  # HMCR
    pitch_rate: Share  # PAR
    bandwidth: Share

    def calls(self, candidates: int) -> float:
        tunes = self.harmony_attempts > 0
        written, tuned = self.population + self.mutants, tunes * (self.memory + self.improvisations)
        first = min(candidates, 1 + self.initial)
        return first + (candidates - first) / (written + tuned) * (written + 2 + tunes)


class Flash(NamedTuple):
    analysis: str
    experience: str


class Tunable(NamedTuple):
    source: str
    constants: list[Constant]


async def search(run: Run, settings: Settings) -> None:
    seed = await run.starter()
    population = await reevo.sample(run, run.take(settings.initial), settings)
    run.end_generation(population)
    good: list[str] = []
    bad: list[str] = []
    tuned: set[str] = set()
    guidance = ""

    while run.remaining:
        elitist, flash = run.leader, None
        crossings, mutations = run.take(settings.population), run.take(settings.mutants)
        if pairs := reevo.select(run, population, seed, len(crossings)):
            if flash := await reflect(run, pairs):
                guidance = await consolidate(run, flash, good, bad, settings) or guidance
            advice = {"analysis": flash and flash.analysis, "guidance": guidance}
            population = await reevo.cross(run, crossings, pairs, [advice] * len(pairs))
        else:
            population = await reevo.sample(run, crossings, settings)
        population += await reevo.mutate(run, mutations, settings, guidance)
        if flash:
            (bad if run.leader is elitist else good).append(flash.experience)
        population += await tune(run, population, tuned, settings)
        run.end_generation(population, guidance=guidance)


async def reflect(run: Run, pairs: list[Pair]) -> Flash | None:
    distinct = {parent.key: parent for pair in pairs for parent in pair}
    prompt = run.prompt("flash", ranked=sorted(distinct.values()))
    return await run.advise([], prompt, read_flash, role="flash_reflector")


def read_flash(words: str) -> Flash | None:
    _, *pieces = _LABEL.split(words)
    parts = {label.lower(): text.strip() for label, text in zip(pieces[::2], pieces[1::2], strict=True)}
    if not (parts.get("analysis") and parts.get("experience")):
        return None
    return Flash(clipped(parts["analysis"], MAX_ANALYSIS), clipped(parts["experience"]))


async def consolidate(
    run: Run, flash: Flash, good: list[str], bad: list[str], settings: Settings
) -> str | None:
    latest = slice(-settings.experiences, None)
    prompt = run.prompt("comprehensive", experience=flash.experience, good=good[latest], bad=bad[latest])
    return await run.advise(
        [], prompt, partial(clipped, longest=MAX_GUIDANCE), role="comprehensive_reflector"
    )


# Harmony search


async def tune(run: Run, population: list[Candidate], tuned: set[str], settings: Settings) -> list[Candidate]:
    """The best variant of the best member that can be tuned, if any. `tuned` has the programs tried."""
    for attempt in range(settings.harmony_attempts):
        member = min((each for each in population if each.key not in tuned), default=None)
        if not (member and run.remaining):
            break
        tuned.add(member.key)
        prompt = run.prompt("constants", member=member)
        tunable = await run.advise([attempt], prompt, partial(read_tunable, run), role="parameter_extractor")
        tunable = tunable or Tunable(member.source, find_constants(member.source, run.task.interface))
        if tunable.constants and (best := await harmony_search(run, member, tunable, settings)):
            tuned.add(best.key)
            return [best]
    return []


def read_tunable(run: Run, words: str) -> Tunable | None:
    ranges = {name: (json.loads(low), json.loads(high)) for name, low, high in _RANGE.findall(words)}
    with contextlib.suppress(ProgramFault):
        source = Program.parse(extract_code(words, run.task.function), run.task).source
        if constants := named_constants(source, ranges):
            return Tunable(source, constants)
    return None


async def harmony_search(
    run: Run, member: Candidate, tunable: Tunable, settings: Settings
) -> Candidate | None:
    """The best in the memory at the end, or None if the whole first memory fails."""
    rng = run.rng("harmony", member.id)
    low, high = np.array([(constant.low, constant.high) for constant in tunable.constants]).T

    async def play(slot: int, values: Floats) -> tuple[Candidate, Floats]:
        source = with_values(tunable.source, tunable.constants, values.tolist())
        return await run.evaluate(run.adopt(slot, source, operator="harmony", parents=[member])), values

    rows = rng.uniform(low, high, (settings.memory, len(low)))
    memory = dict(await together(map(play, run.take(settings.memory), rows, strict=False)))
    if not min(memory).valid:
        return None
    for slot in run.take(settings.improvisations):
        variant, values = await play(slot, improvise(rng, np.array([*memory.values()]), low, high, settings))
        if variant.standing < (worst := max(memory)).standing:
            del memory[worst]
            memory[variant] = values
    return min(memory)


def improvise(
    rng: np.random.Generator, memory: Floats, low: Floats, high: Floats, settings: Settings
) -> Floats:
    """Each coordinate is recalled from some row and perhaps adjusted, or else drawn afresh."""
    size = len(low)
    recalled = memory[rng.integers(len(memory), size=size), np.arange(size)]
    pitch = rng.uniform(-1, 1, size) * settings.bandwidth * (high - low)
    recalled = np.clip(recalled + pitch * (rng.random(size) < settings.pitch_rate), low, high)
    return np.where(rng.random(size) < settings.memory_rate, recalled, rng.uniform(low, high))
