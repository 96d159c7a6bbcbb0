"""RoCo ("Role-Based LLMs Collaboration for Automatic Heuristic Design"), its Algorithm 1.

In each generation EoH's operators breed from P, and an elite pair (h1, h2) goes to a team. Guided by a
critic, an explorer and an exploiter each rewrite h2, and then their own work for T rounds. An integrator
fuses each round's two programs, and then the best of each. The critic's reflections become each role's
long-term memory R_lt, which with its history guides one mutation of each elite. The best N survive.

Departures: P competes with its offspring (`parents_compete`), as do the programs of every round, and ties
survive once, as in EoH; each role is criticised against its own predecessor, and after a failure goes on
from its last valid program; Merge joins two texts, since the paper gives it no prompt; and the starter takes
the place of one initial sample.
"""

from collections import deque
from collections.abc import Sequence
from typing import Literal

import numpy as np

from hardcase.llm.backbone import Backbone
from hardcase.methods import eoh
from hardcase.methods.eoh_operators import Operator, apply, first_population
from hardcase.methods.roco_agents import WRITERS, Agent, Agents, Critique, Role, Turn
from hardcase.methods.selection import survivors
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.run import Run
from hardcase.settings import Count, CountOrZero, NonNegative, settings

Step = tuple[Literal["round", "fusion", "mutation"], Role, int]
"""One program of the team's: what it is, whose, and the number of its round or of its elite."""


@settings
class Settings(eoh.Settings):
    parents_compete: bool
    elite_power: NonNegative  # k
    team: tuple[Role, ...]
    collaboration: bool
    """Without it the team writes only mutations, from what the critic says of the elite pair."""
    rounds: Count  # T
    mutated_elites: Literal[0, 1, 2]
    history: CountOrZero
    """How many earlier long-term reflections a role remembers."""
    explorer: Agent
    exploiter: Agent
    integrator: Agent
    critic: Agent

    def __post_init__(self) -> None:
        if not self.writers:
            raise ValueError("the team needs the explorer or the exploiter")

    @property
    def writers(self) -> list[Role]:
        return [role for role in WRITERS if role in self.team]

    @property
    def steps(self) -> list[Step]:
        """A generation's programs after EoH's, in the order of Algorithm 1."""
        roles = [role for role in (*WRITERS, "integrator") if role in self.team]
        steps: list[Step] = []
        if self.collaboration:
            steps += [("round", role, 0) for role in self.writers]
            steps += [("round", role, t) for t in range(1, self.rounds + 1) for role in roles]
            steps += [("fusion", role, 0) for role in roles if role == "integrator"]
        return steps + [("mutation", role, elite) for elite in range(self.mutated_elites) for role in roles]

    def check(self, backbone: Backbone, usd_capped: bool, replaying: bool) -> None:
        for model in (None, *(getattr(self, role).model for role in (*self.team, "critic"))):
            backbone.check(usd_capped, replaying, model)

    def calls(self, candidates: int) -> float:
        return candidates + self._advice * self._generations(candidates)

    def role_calls(self, candidates: int) -> list[tuple[str, float]]:
        roles = [role for kind, role, _ in self.steps if kind != "mutation"] + ["critic"] * self._advice
        models = (getattr(self, role).model for role in roles)
        return [(model, self._generations(candidates)) for model in models if model]

    @property
    def _advice(self) -> int:
        """The critic's calls in a generation."""
        each_writer = self.rounds * self.collaboration + bool(self.mutated_elites)
        return 1 + len(self.writers) * each_writer if self.steps else 0

    def _generations(self, candidates: int) -> int:
        return max(0, candidates - self.initial) // (len(self.operators) * self.offspring + len(self.steps))


async def search(run: Run, settings: Settings) -> None:
    population = await first_population(run, settings.initial, settings.population)
    run.end_generation(population)
    team = Team(run, settings)

    while run.remaining:
        broods = [dict.fromkeys(run.take(settings.offspring), operator) for operator in settings.operators]
        steps = settings.steps if population else []
        slots = dict(zip(steps, run.take(len(steps)), strict=False))
        elites = elite_pair(run.rng("elites", run.generation), population, settings.elite_power)

        # Beside the team's long chain of calls, EoH goes brood by brood, so that the team meets no queue.
        if not (slots and settings.collaboration):
            broods = [{slot: operator for brood in broods for slot, operator in brood.items()}]
        breeding = breed_in_turn(run, broods, population, settings.parents)
        teamwork, bred = await together([team.work(elites, slots), breeding])

        rivals = population if settings.parents_compete else []
        population = survivors(rivals + bred + teamwork, settings.population) or population
        run.end_generation(population, elites=[elite.id for elite in elites if slots])


async def breed_in_turn(
    run: Run, broods: list[dict[int, Operator]], population: list[Candidate], parents: int
) -> list[Candidate]:
    """Line 3 of Algorithm 1. All parents are from P, with no survival between the operators."""
    bred: list[Candidate] = []
    for brood in broods:
        bred += await together(apply(run, slot, brood[slot], population, parents) for slot in brood)
    return bred


def elite_pair(rng: np.random.Generator, population: Sequence[Candidate], power: float) -> list[Candidate]:
    """Rank i, in proportion to 1 / (i + 1)^k, and rank i + 1 or i + 2. A lone member is both."""
    if len(population) < 2:
        return [*population, *population]
    weights = np.arange(1.0, len(population)) ** -power  # the last has no partner
    first = rng.choice(len(weights), p=weights / weights.sum())
    second = int(rng.integers(first + 1, min(first + 3, len(population))))
    return [population[first], population[second]]


class Team:
    """Lines 5 to 34 of Algorithm 1. A step without a slot is left out, with the advice that only it needs."""

    def __init__(self, run: Run, settings: Settings) -> None:
        self.settings = settings
        self.agents = Agents(run, settings.explorer, settings.exploiter, settings.integrator, settings.critic)
        self.history: dict[Role, deque[str]] = {
            role: deque(maxlen=settings.history) for role in settings.team
        }

    async def work(self, elites: list[Candidate], slots: dict[Step, int]) -> list[Candidate]:
        if not slots:
            return []
        writers = self.settings.writers
        opening = await self.agents.compare(*elites)
        chains = await together(self.rounds(role, elites[1], opening, slots) for role in writers)
        turns = dict(zip(writers, chains, strict=True))

        # Nothing is built on the integrator's programs, so they need not hold up the rounds.
        integrated, mutated = await together(
            [self.integrate(elites[0], turns, slots), self.mutate(elites, opening, turns, slots)]
        )
        return [turn.child for chain in chains for turn in chain] + integrated + mutated

    async def rounds(
        self, role: Role, parent: Candidate, critique: Critique | None, slots: dict[Step, int]
    ) -> list[Turn]:
        """h_0 to h_T of the explorer or the exploiter."""
        turns: list[Turn] = []
        while (slot := slots.get(("round", role, len(turns)))) is not None:
            if turns:
                parent, critique = turns[-1].outcome, await self.agents.criticise(role, turns[-1])
            child = await self.agents.propose(slot, role, parent, critique)
            turns.append(Turn(parent, critique, child))
        return turns

    async def integrate(
        self, stand_in: Candidate, turns: dict[Role, list[Turn]], slots: dict[Step, int]
    ) -> list[Candidate]:
        """Each round's pair, and the best of rounds 1 to T. The better elite stands in for an absent role."""

        def best(first: int, last: int) -> dict[Role, Candidate]:
            found = dict.fromkeys(WRITERS, stand_in)
            for role, chain in turns.items():
                valid = [turn.child for turn in chain[first : last + 1] if turn.child.valid]
                found[role] = min(valid, default=chain[last].outcome)
            return found

        return await together(
            self.agents.integrate(slot, best(t, t))
            if kind == "round"
            else self.agents.fuse(slot, best(1, self.settings.rounds), turns)
            for (kind, role, t), slot in slots.items()
            if role == "integrator" and kind != "mutation"
        )

    async def mutate(
        self,
        elites: list[Candidate],
        opening: Critique | None,
        turns: dict[Role, list[Turn]],
        slots: dict[Step, int],
    ) -> list[Candidate]:
        """R_lt of each role (Eqs. 15 and 16), and the mutations that it guides (Eq. 17)."""
        wanted = {(role, elite): slot for (kind, role, elite), slot in slots.items() if kind == "mutation"}
        reflecting = [role for role in turns if (role, 0) in wanted]
        reflections = await together(self.agents.reflect(role, opening, turns[role]) for role in reflecting)
        memory = dict(zip(reflecting, reflections, strict=True))
        memory["integrator"] = " ".join(reflections).strip()

        mutants = await together(
            self.agents.mutate(slot, role, elites[elite], memory[role], self.history[role])
            for (role, elite), slot in wanted.items()
        )
        for role, history in self.history.items():
            if memory.get(role):
                history.append(memory[role])
        return mutants
