"""`Run` is all that a method sees of the engine.

A method takes slots, fills them, scores them and says when a generation is over. Each effect has an
address: a candidate's is its slot, and advice gets one from the method. Its random stream comes from the
seed and that address, and its result from the journal where that has it. So a method holds no retry,
budget or checkpoint code. It need only take slots and apply results in an order of its own, never in
the order of their arrival.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hardcase.errors import HardcaseError, ProgramFault
from hardcase.execution.job import Outcome
from hardcase.execution.program import Program
from hardcase.llm.backbone import Intent, Request
from hardcase.llm.embeddings import Embedder, Vector
from hardcase.llm.replies import extract_code, extract_idea, final_words
from hardcase.search import tails
from hardcase.search.archive import Archive
from hardcase.search.calls import Caller
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.losses import Execution
from hardcase.search.plan import Plan
from hardcase.search.prompts import Prompt
from hardcase.search.scoring import Scorer
from hardcase.seeds import seed_at, stream_at
from hardcase.tasks.environment import Environment

RETRIES = 3
"""How often a reply without usable code is asked for again."""


class Run:
    def __init__(
        self, plan: Plan, seed: int, caller: Caller, scorer: Scorer, on_generation: Callable[[], None]
    ) -> None:
        self.plan, self.task, self.seed = plan, plan.task, seed
        self.archive = Archive(plan.method.archive)
        self.generation = 0
        self.candidates: dict[int, Candidate] = {}
        self.variants: list[Candidate] = []
        """What tuning and simplifying gave. They take no slot, and their ids follow the last one."""
        self.tried: Counter[str] = Counter()
        """How many programs were run on the way to those, by operator."""
        self.favourite: Candidate | None = None
        """The leader, for a method whose candidates' records are from different batches."""
        self.unusable: Counter[str] = Counter()
        """Replies that could not be used, by role."""
        self.went_without_advice = False
        self.attachments: dict[str, Callable[[], str]] = {}
        """A method's own files, by name. They are written with the frozen programs, after a stop too."""
        self._caller, self._scorer, self._on_generation = caller, scorer, on_generation
        self._taken = 0
        self._starter: list[Candidate] = []
        self._population: list[Candidate] = []

    # Slots and randomness

    @property
    def remaining(self) -> int:
        return self.plan.budget.candidates - self._taken

    def take(self, count: int) -> range:
        """The next `count` slots, or as many as the budget has left. Each must be filled."""
        first = self._taken
        self._taken += min(count, self.remaining)
        return range(first, self._taken)

    def rng(self, *address: object) -> np.random.Generator:
        return stream_at(self.seed, *address)

    def draw(self, count: int, *address: object) -> list[Environment]:
        """Fresh training environments."""
        return self.plan.draw(self.rng(*address), count)

    # Filling a slot

    def prompt(self, template: str, **slots: object) -> Prompt:
        return self.plan.prompts.render(template, slots)

    async def starter(self, batch: Sequence[Environment] | None = None) -> list[Candidate]:
        """The scored starter in the next slot, or nothing with `task.starter=none`."""
        if self.plan.starter:
            starter = self.adopt(self.take(1)[0], self.plan.starter.source, operator="starter")
            await (self.evaluate(starter) if batch is None else self.score(starter, batch))
            if not starter.valid and (failure := starter.failure):
                raise HardcaseError(
                    f"The starter fails ({failure.status}: {failure.detail}). "
                    "Mend it, or change `task.starter` or `time_limit`."
                )
            self._starter = [starter]
        return list(self._starter)

    def adopt(self, slot: int, source: str, *, operator: str, parents: Sequence[Candidate] = ()) -> Candidate:
        """Fills a slot with a program that no backbone wrote."""
        return self._enter(self._read(slot, operator, parents, lambda: source))

    async def write(
        self,
        slot: int,
        prompt: Prompt,
        *,
        intent: Intent,
        parents: Sequence[Candidate] = (),
        operator: str | None = None,
        role: str = "generator",
        temperature: float | None = None,
        model: str | None = None,
        extract: Callable[[str, str, str], str] = extract_code,
    ) -> Candidate:
        """Fills a slot with the backbone's program, or with its failure to give one."""
        for attempt in range(1 + RETRIES):
            address = "candidate", slot, attempt
            request = Request(
                role=role,
                messages=prompt,
                seed=seed_at(self.seed, *address),
                intent=intent,
                parents=tuple(parent.source for parent in parents),
                function=self.task.function,
                signature=self.task.interface.signature,
                starter=self.plan.starter.source if self.plan.starter else None,
                temperature=temperature,
                model=model,
            )
            reply = await self._caller.ask(address, request, self.generation, slot)
            code = partial(extract, reply.text, self.task.function, reply.finish_reason)
            candidate = self._read(slot, operator or intent, parents, code, extract_idea(reply.text))
            if not candidate.fault or candidate.fault.status == "forbidden":
                break
            self.unusable[role] += 1
        return self._enter(candidate)

    def vary(self, parent: Candidate, source: str, operator: str) -> Candidate:
        """Puts on record a variant that no backbone wrote."""
        number = self.plan.budget.candidates + len(self.variants)
        self.variants.append(variant := self._read(number, operator, [parent], lambda: source, parent.idea))
        self._caller.journal.put_candidate(variant)
        return variant

    def _read(
        self, slot: int, operator: str, parents: Sequence[Candidate], code: Callable[[], str], idea: str = ""
    ) -> Candidate:
        lineage = tuple(parent.id for parent in parents)
        candidate = Candidate(
            id=slot, generation=self.generation, operator=operator, parents=lineage, idea=idea
        )
        try:
            candidate.source = code()
            candidate.program = Program.parse(candidate.source, self.task)
            candidate.source = candidate.program.source
        except ProgramFault as fault:
            candidate.fault = Outcome(fault.status, detail=fault.detail)
        return candidate

    def _enter(self, candidate: Candidate) -> Candidate:
        self.candidates[candidate.id] = candidate
        self._caller.journal.put_candidate(candidate)
        return candidate

    async def advise[T](
        self,
        address: Sequence[object],
        prompt: Prompt,
        parse: Callable[[str], T | None],
        *,
        role: str,
        temperature: float | None = None,
        model: str | None = None,
    ) -> T | None:
        """Asks for words, at an address of the method's choice within this generation.

        Gives None if the reply is empty or `parse` gives None, and always with the mutator.
        """
        if not self._caller.backbone.is_model:
            self.went_without_advice = True
            return None
        address = role, self.generation, *address
        seed = seed_at(self.seed, *address)
        request = Request(role=role, messages=prompt, seed=seed, temperature=temperature, model=model)
        words = final_words((await self._caller.ask(address, request, self.generation)).text).strip()
        advice = parse(words) if words else None
        if advice is None:
            self.unusable[role] += 1
        return advice

    async def embed(self, embedder: Embedder, texts: Sequence[str]) -> list[Vector]:
        vectors = [self._caller.embed(embedder, text, self.generation) for text in texts]
        await together(vector for vector in vectors if not vector.done())
        return [vector.result() for vector in vectors]

    # Scoring

    async def score(
        self,
        candidate: Candidate,
        batch: Sequence[Environment],
        cutoff: float = math.inf,
        afresh: bool = False,
    ) -> Candidate:
        """Adds a batch to the candidate's record or, `afresh`, replaces the record.

        A new candidate that cannot reach `cutoff` may be rejected early, which makes it invalid.
        """
        if candidate.program and batch:
            executions = await self._scorer.run(candidate.program, batch, cutoff)
            candidate.record = executions if afresh else candidate.record + executions
            candidate.rejected = len(executions) < len(batch)
            candidate.standing = (
                (math.inf,) if candidate.rejected else self.plan.ranking.standing(candidate.record)
            )
            self._caller.journal.put_candidate(candidate)
        return candidate

    async def trial(self, program: Program, batch: Sequence[Environment]) -> list[Execution]:
        """Runs a program, and changes nobody's record."""
        return await self._scorer.run(program, batch, racing=False)

    async def evaluate(self, candidate: Candidate) -> Candidate:
        """Scores a candidate on the protocol's fixed training set, and offers it to the archive."""
        self.archive.offer(await self.score(candidate, self.plan.training_set))
        return candidate

    # Progress and the result

    @property
    def leader(self) -> Candidate | None:
        """The favourite, or the archive's best or, until it has one, the provisional best."""
        favourites = [self.favourite] if self.favourite else []
        for group in (favourites, self.archive.members, self._population, self.candidates.values()):
            if valid := [candidate for candidate in group if candidate.valid]:
                return min(valid)
        return None

    def end_generation(self, population: Sequence[Candidate], **notes: object) -> None:
        """Puts the generation on record, with any JSON-like notes that a method's tables need."""
        self._population = list(population)
        shown, leader = self.plan.ranking.shown, self.leader
        fitnesses = [member.fitness for member in population if member.valid]
        self._caller.journal.put_generation(
            *(self.generation, self._taken, leader and leader.id, leader and shown(leader.fitness)),
            shown(tails.mean(fitnesses)) if fitnesses else None,
            *(json.dumps([member.id for member in population]), json.dumps(notes)),
        )
        self._on_generation()
        self.generation += 1

    async def select_final(self) -> Candidate | None:
        """The program to freeze.

        Archive members earned their places on different batches, or on the one that the search fitted,
        so the leader is often just lucky. Here they and the starter meet on one fresh batch.
        """
        if not self.plan.method.final_selection or not self.archive.members:
            return self.leader
        batch = self.draw(self.plan.method.final_selection, "final selection")
        return await self.winner([*self._starter, *self.archive.members], batch)

    async def winner(self, finalists: Sequence[Candidate], batch: Sequence[Environment]) -> Candidate:
        """The best on this batch alone. An online program is fed its items from outside."""

        async def contest(finalist: Candidate) -> tuple[tuple[float, ...], int, Candidate]:
            assert finalist.program
            executions = await self._scorer.run(finalist.program, batch, racing=False, streamed=True)
            finalist.record += executions
            return self.plan.ranking.standing(executions), finalist.id, finalist

        return min(await together(map(contest, {each.key: each for each in finalists}.values())))[-1]
