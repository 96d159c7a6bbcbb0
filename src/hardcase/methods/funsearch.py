"""FunSearch ("Mathematical discoveries from program search with large language models").

Islands group programs into clusters by their scores on each training instance. A sampler picks an island,
draws k of its clusters from softmax(score / T), with T = T0 (1 - (m mod P) / P) for an island of m programs,
and from each cluster one program, the shorter the likelier. The model continues them with a next version,
which joins the same island. At a reset, the worse half of the islands start again from a survivor's best.

Departures: samplers work in rounds, and not asynchronously; resets are spread over the budget, and not over
wall time; a program's score is the run's ranking, and not its score on the last instance; and a version is
a whole program.
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hardcase.methods.continuation import complete, listing
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, CountOrZero, Positive, settings

Cluster = list[Candidate]


@settings
class Settings(MethodSettings):
    islands: Count
    versions: Count  # k
    samplers: Count
    """Prompts in a round."""
    samples: Count
    """Completions of each prompt."""
    temperature: Positive  # T0
    period: Count  # P
    resets: CountOrZero


@dataclass
class Island:
    clusters: dict[tuple[float, ...], Cluster] = field(default_factory=dict)

    @classmethod
    def founded_by(cls, founders: list[Candidate]) -> Island:
        island = cls()
        for founder in founders:
            island.register(founder)
        return island

    def register(self, program: Candidate) -> None:
        if program.valid:
            signature = tuple(execution.gap for execution in program.record)
            self.clusters.setdefault(signature, []).append(program)

    @property
    def best(self) -> list[Candidate]:
        """One program, or none while the island is empty."""
        return sorted(cluster[0] for cluster in self.clusters.values())[:1]

    def draw(self, rng: np.random.Generator, settings: Settings) -> list[Candidate]:
        """A prompt's programs, best first. The same one may be drawn twice."""
        if not (clusters := list(self.clusters.values())):
            return []
        programs = sum(map(len, clusters))
        temperature = settings.temperature * (1 - programs % settings.period / settings.period)
        logits = [-cluster[0].fitness / temperature for cluster in clusters]
        count = min(settings.versions, len(clusters))
        return sorted(short_one(rng, clusters[softmax_draw(rng, logits)]) for _ in range(count))


async def search(run: Run, settings: Settings) -> None:
    seed = await run.starter()
    islands = [Island.founded_by(seed) for _ in range(settings.islands)]
    if seed:
        run.end_generation(seed)
    epoch = 0

    while run.remaining:
        rng = run.rng("samplers", run.generation)
        homes, births = [], []
        for _ in range(settings.samplers):
            home = int(rng.integers(settings.islands))
            parents = islands[home].draw(rng, settings)
            for slot in run.take(settings.samples):
                homes.append(home)
                births.append(next_version(run, slot, parents))
        for home, child in zip(homes, await together(births), strict=True):
            islands[home].register(child)

        due = len(run.candidates) * (settings.resets + 1) // run.plan.budget.candidates
        emptied = reset(rng, islands) if run.remaining and due > epoch else []
        epoch = due
        leaders = {best for island in islands for best in island.best}
        run.end_generation(sorted(leaders), islands=homes, reset=emptied)


async def next_version(run: Run, slot: int, parents: list[Candidate]) -> Candidate:
    sources = [parent.source for parent in parents]
    child = await run.write(
        slot,
        run.prompt("continue", code=listing(sources[::-1], run.task.interface)),
        intent="combine" if parents else "new",
        parents=list(dict.fromkeys(parents)),
        role="sampler",
        extract=partial(complete, run.task.interface, sources),
    )
    return await run.evaluate(child)


def reset(rng: np.random.Generator, islands: list[Island]) -> list[int]:
    """Gives the positions of the islands that start again. Ties fall at random, and an empty one is worst."""
    order = sorted(
        rng.permutation(len(islands)).tolist(),
        key=lambda at: min((best.standing for best in islands[at].best), default=(np.inf,)),
    )
    kept = len(order) - len(order) // 2
    founders = [best for at in order[:kept] for best in islands[at].best]
    if not founders:
        return []
    for at in order[kept:]:
        islands[at] = Island.founded_by([founders[rng.integers(len(founders))]])
    return sorted(order[kept:])


def short_one(rng: np.random.Generator, cluster: Cluster) -> Candidate:
    lengths = [len(program.source) for program in cluster]
    longest = max(lengths)
    return cluster[softmax_draw(rng, [-length / longest for length in lengths])]


def softmax_draw(rng: np.random.Generator, logits: list[float]) -> int:
    weights = np.exp(np.array(logits) - max(logits))
    return int(rng.choice(len(weights), p=weights / weights.sum()))
