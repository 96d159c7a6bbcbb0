"""MCTS-AHD ("Monte Carlo Tree Search for Comprehensive Exploration in LLM-Based Automatic Heuristic Design").

Each node under an empty root is a heuristic, with the value Q = -g. A generation is one descent, to the child
with the highest (Q_c - Q_min) / (Q_max - Q_min) + lambda_0 (1 - t / T) sqrt(ln(n_p + 1) / n_c). On the way, a
node with floor(n^alpha) above its number of children gains one: by e1 at the root, and otherwise by e2. The
node reached is expanded by e2, k times m1, k times m2, and s1. The best few are e2's elite set.

Departures: Q_min and Q_max are those of the nodes, and an objective may have any sign; the starter is the
root's first child, and the other first children get `tries` tries each on average; an expansion's actions are
tried together, and then those that failed; s1 tells nodes apart by their code; and a node is described when a
prompt first shows it, so that no description is paid for in vain.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from hardcase.methods.advice import clipped
from hardcase.methods.eoh_operators import INTENTS, invent
from hardcase.methods.mcts_tree import Node, Tree
from hardcase.methods.selection import breed, by_rank, rounded_standing, survivors
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, NonNegative, Share, settings

Action = Literal["i1", "e1", "e2", "m1", "m2", "s1"]

_E1_PARENTS = range(2, 6)
_SHOWN = 0.2  # about the share of candidates that a prompt ever shows


@settings
class Settings(MethodSettings):
    initial: Count
    """The root's first children."""
    population: Count
    """The size of the elite set."""
    exploration: NonNegative  # lambda_0
    widening: Share  # alpha
    depth: Annotated[int, Field(ge=1, le=100)]
    mutations: Count  # k
    tries: Count
    describe: bool
    """Whether prompts show a description written from the code, or the idea that came before the code."""

    def calls(self, candidates: int) -> float:
        return candidates * (1 + _SHOWN * self.describe)


async def search(run: Run, settings: Settings) -> None:
    growth = Growth(run, settings)
    root = growth.tree.root
    for starter in await run.starter():
        growth.attach(root, starter)
    for attempt in range(settings.initial * settings.tries):
        if len(root.children) < settings.initial:
            await growth.expand(root, ["e1" if attempt and root.children else "i1"], tries=1)
    run.end_generation(growth.elites)

    mutations: list[Action] = ["m1"] * settings.mutations
    mutations += ["m2"] * settings.mutations
    while run.remaining:
        node = root
        while node.children and len(node.path) < settings.depth:
            exploration = settings.exploration * run.remaining / run.plan.budget.candidates
            child = growth.tree.best_child(node, exploration)
            if int(node.visits**settings.widening) > len(node.children):
                await growth.expand(node, ["e1" if node is root else "e2"], settings.tries)
            node = child
        await growth.expand(node, ["i1"] if node is root else ["e2", *mutations, "s1"], settings.tries)
        run.end_generation(growth.elites, path=[heuristic.id for heuristic in node.path])


class Growth:
    """The actions that give a node children."""

    def __init__(self, run: Run, settings: Settings) -> None:
        self.run, self.settings = run, settings
        self.tree = Tree()
        self.elites: list[Candidate] = []
        self.descriptions: dict[Candidate, str] = {}

    async def expand(self, node: Node, actions: list[Action], tries: int) -> None:
        """An error, or a parent handed back, earns an action another try. A time-out ends it."""
        actions = [action for action in actions if self.applies(action, node)]
        for _ in range(tries):
            slots = dict(zip(self.run.take(len(actions)), actions, strict=False))
            parents = {slot: self.parents(slot, action, node) for slot, action in slots.items()}
            await self.describe([parent for group in parents.values() for parent in group])
            children = await together(self.act(slot, action, parents[slot]) for slot, action in slots.items())
            actions = []
            for child in children:
                if child.valid and all(child.key != parent.key for parent in parents[child.id]):
                    self.attach(node, child)
                elif not (child.broken and child.failure and child.failure.status == "timeout"):
                    actions.append(slots[child.id])

    def attach(self, node: Node, child: Candidate) -> None:
        """The root takes no child that ties with one that it has."""
        rivals = [] if node.path else [sibling.path[-1] for sibling in node.children]
        if rounded_standing(child) not in map(rounded_standing, rivals):
            self.tree.add(node, child)
            self.elites = survivors([*self.elites, child], self.settings.population)

    def applies(self, action: Action, node: Node) -> bool:
        if action == "e2":
            return bool(self.other_elites(node))
        return action != "s1" or len(node.path) > 1

    def other_elites(self, node: Node) -> list[Candidate]:
        return [elite for elite in self.elites if elite.key != node.path[-1].key]

    def parents(self, slot: int, action: Action, node: Node) -> list[Candidate]:
        """The main parent first."""
        rng = self.run.rng("parents", slot)
        match action:
            case "i1":
                return []
            case "e1":
                subtrees = [list(child.subtree()) for child in node.children]
                pool = [nodes[rng.integers(len(nodes))].path[-1] for nodes in subtrees]
                count = min(int(rng.choice(_E1_PARENTS)), len(pool))
                return [pool[index] for index in rng.integers(len(pool), size=count)]
            case "e2":
                return [node.path[-1], *by_rank(rng, self.other_elites(node), 1)]
            case "m1" | "m2":
                return [node.path[-1]]
            case "s1":
                return sorted({heuristic.key: heuristic for heuristic in node.path}.values())

    async def act(self, slot: int, action: Action, parents: list[Candidate]) -> Candidate:
        if action == "i1":
            return await invent(self.run, slot)
        prompt = self.run.prompt(action, parents=parents, descriptions=self.descriptions)
        intent = "combine" if action == "s1" else INTENTS[action]
        return await breed(self.run, slot, prompt, intent=intent, parents=parents, operator=action)

    async def describe(self, heuristics: Sequence[Candidate]) -> None:
        """Thought alignment: the idea is written again, by someone who has read the code."""
        new = [each for each in dict.fromkeys(heuristics) if each not in self.descriptions]
        self.descriptions.update(zip(new, await together(map(self.description, new)), strict=True))

    async def description(self, heuristic: Candidate) -> str:
        if not self.settings.describe:
            return heuristic.idea
        prompt = self.run.prompt("describe", program=heuristic)
        words = await self.run.advise([heuristic.id], prompt, clipped, role="describer")
        return words or heuristic.idea
