"""RefineEvo ("Planning-Guided Heuristic Evolution with Bidirectional Experience"), its Algorithm 1.

In generation t the Planner sees the state S_t and picks a mode and operators O_t, and rewrites the prompt
p_o of those that have stopped working. For each offspring the Evolver gets parents, p_o, and the lessons
C_exp retrieved from the pools E+ and E-. The Reflector turns the step from parents to offspring into new
lessons, and C_exp is credited with the result. The best N of P_t and the offspring survive.

Departures: a batch of one operator's offspring is made at once, from the pools as they stood (`batch=1` is
Algorithm 1 to the letter); the first population, the parents and survival are EoH's; and the last batch
leaves the pools as they are, since no offspring would read its lessons.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hardcase.methods.eoh_operators import first_population, invent
from hardcase.methods.refineevo_experience import Experience, ExperienceSettings, Lessons
from hardcase.methods.refineevo_planner import Operator, Planner, PlannerSettings, State
from hardcase.methods.refineevo_reflector import Trajectory, described, reflect
from hardcase.methods.selection import breed, by_rank, survivors
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.run import Run
from hardcase.settings import Count, settings


@settings
class Settings(PlannerSettings, ExperienceSettings):
    initial: Count
    population: Count  # N
    offspring: Count
    """Of each chosen operator."""
    batch: Count
    """The most offspring that are made at once from the same pools."""
    trajectory: bool
    """If false, the Reflector compares two members of the population, and not parent and offspring."""

    def calls(self, candidates: int) -> float:
        """Takes a generation to use three operators, and to check two and rewrite one."""
        evolved = max(0, candidates - self.initial)
        reflections = evolved * len(self.collected) / 2
        planning = (self.selection == "planner") + {"planner": 3, "none": 0}.get(self.refinement, 1)
        return candidates + reflections + planning * evolved / (3 * self.offspring)


class Order(NamedTuple):
    """What the Evolver is to make."""

    slot: int
    operator: Operator
    parents: list[Candidate]


async def search(run: Run, settings: Settings) -> None:
    planner, experience = Planner(run, settings), Experience(run, settings)
    population = await first_population(run, settings.initial, settings.population, role="evolver")
    run.end_generation(population, descriptions=planner.descriptions, pool=experience.census())

    while run.remaining:
        if not population:
            samples = await together(invent(run, slot, "evolver") for slot in run.take(settings.population))
            population = survivors(samples, settings.population)
            run.end_generation(population)
            continue

        state = planner.perceive(population)
        decision = await planner.decide(state)
        shares = {
            operator: slots for operator in decision.operators if (slots := run.take(settings.offspring))
        }
        refinements = await planner.refine(shares, state)

        trajectories: list[Trajectory] = []
        for batch in batches(run, shares, population, settings):
            trajectories += await evolve(run, batch, state, experience, settings)
        population = survivors(population + [each.child for each in trajectories], settings.population)

        run.end_generation(
            population,
            **decision.notes,
            diversity=state.diversity,
            improvement_rate=state.rate,
            refinements=refinements,
            operators={each.name: each.record(trajectories, population) for each in shares},
            pool=experience.census(),
        )


def batches(
    run: Run, shares: dict[Operator, range], population: Sequence[Candidate], settings: Settings
) -> list[list[Order]]:
    """Each batch waits for the lessons of those before it. Where there are none, nothing need wait."""
    orders = [
        [
            Order(slot, operator, by_rank(run.rng("parents", slot), population, operator.parents))
            for slot in slots
        ]
        for operator, slots in shares.items()
    ]
    if not (settings.collected and run.plan.backbone.is_model):
        return [[order for share in orders for order in share]]
    return [
        share[at : at + settings.batch] for share in orders for at in range(0, len(share), settings.batch)
    ]


async def evolve(
    run: Run, batch: list[Order], state: State, experience: Experience, settings: Settings
) -> list[Trajectory]:
    """Lines 19 to 34 of Algorithm 1."""
    more_to_come = batch[-1].slot + 1 < run.plan.budget.candidates

    async def step(order: Order, retrieved: Lessons) -> tuple[Trajectory, Lessons, Lessons]:
        slot, operator, parents = order
        prompt = run.prompt("evolve", parents=parents, goal=operator.description, lessons=retrieved)
        child = await breed(
            run, slot, prompt, intent=operator.intent, parents=parents, operator=operator.name, role="evolver"
        )
        trajectory = Trajectory(operator.description, parents, child)
        evidence = trajectory if settings.trajectory else Trajectory.of_pair(run, slot, state.population)
        if more_to_come and evidence and evidence.polarity in settings.collected:
            return trajectory, await reflect(run, slot, evidence), retrieved
        return trajectory, [], retrieved

    retrievals = await experience.retrieve({order.slot: query(run, order, state) for order in batch})
    steps = await together(map(step, batch, retrievals, strict=True))
    if more_to_come:
        await experience.update([(learned, used, each.improved) for each, learned, used in steps])
    return [trajectory for trajectory, *_ in steps]


def query(run: Run, order: Order, state: State) -> str:
    parents = [described(parent) for parent in dict.fromkeys(order.parents)]
    return run.prompt("query", goal=order.operator.description, parents=parents, state=state)[-1].content
