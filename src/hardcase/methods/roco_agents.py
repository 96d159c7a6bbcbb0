"""RoCo's policies: each is one of the paper's prompts, put to its role's model at its role's temperature."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hardcase.llm.backbone import Intent
from hardcase.methods.advice import clipped
from hardcase.methods.selection import breed
from hardcase.search.candidate import Candidate
from hardcase.search.prompts import Prompt
from hardcase.search.run import Run
from hardcase.settings import NonNegative, settings

Role = Literal["explorer", "exploiter", "integrator"]
WRITERS: tuple[Role, ...] = ("explorer", "exploiter")

_INTENTS: dict[Role, Intent] = {"explorer": "explore", "exploiter": "refine", "integrator": "combine"}


@settings
class Agent:
    """None stands for the backbone's own."""

    temperature: NonNegative | None
    model: str | None


class Critique(NamedTuple):
    reflection: str  # r
    feedback: str  # f


class Turn(NamedTuple):
    """A role's program, and what it was made from. A generation's turns are the role's short-term memory."""

    parent: Candidate
    critique: Critique | None
    child: Candidate

    @property
    def outcome(self) -> Candidate:
        """What the role goes on from."""
        return self.child if self.child.valid else self.parent


@dataclass
class Agents:
    run: Run
    explorer: Agent
    exploiter: Agent
    integrator: Agent
    critic: Agent

    async def compare(self, better: Candidate, worse: Candidate) -> Critique | None:
        """Prompt 5."""
        if better is worse:
            return None
        prompt = self.run.prompt("critic_elites", better=better, worse=worse)
        return await self._advise("critic", "elites", prompt, _critique)

    async def criticise(self, role: Role, turn: Turn) -> Critique | None:
        """Prompt 8 after a strict improvement, and otherwise Prompt 7."""
        improved = turn.child.standing < turn.parent.standing
        template = "critic_improvement" if improved else "critic_regression"
        prompt = self.run.prompt(template, role=role, previous=turn.parent, current=turn.child)
        return await self._advise("critic", turn.child.id, prompt, _critique)

    async def propose(self, slot: int, role: Role, parent: Candidate, critique: Critique | None) -> Candidate:
        """Prompts 1 and 2."""
        prompt = self.run.prompt(role, program=parent, critique=critique)
        return await self._write(slot, role, prompt, [parent], role)

    async def integrate(self, slot: int, pair: Mapping[Role, Candidate]) -> Candidate:
        """Prompt 3."""
        prompt = self.run.prompt("integrator", pair=pair)
        return await self._write(slot, "integrator", prompt, sorted(pair.values()), "integrator")

    async def fuse(
        self, slot: int, pair: Mapping[Role, Candidate], turns: Mapping[Role, Sequence[Turn]]
    ) -> Candidate:
        """Prompt 4."""
        said = (turn.critique.reflection for chain in turns.values() for turn in chain if turn.critique)
        prompt = self.run.prompt("elite_fusion", pair=pair, reflections=list(dict.fromkeys(said)))
        return await self._write(slot, "integrator", prompt, sorted(pair.values()), "elite_fusion")

    async def reflect(self, role: Role, opening: Critique | None, turns: Sequence[Turn]) -> str:
        """Prompt 9. With nothing to reflect on, nobody is asked."""
        if not (opening or any(turn.critique for turn in turns)):
            return ""
        prompt = self.run.prompt("reflector", role=role, opening=opening, turns=turns)
        return await self._advise("reflector", role, prompt, lambda words: _tagged(words, "ans")) or ""

    async def mutate(
        self, slot: int, role: Role, elite: Candidate, insights: str, history: Iterable[str]
    ) -> Candidate:
        """Prompt 10. The role lends it only its memory."""
        prompt = self.run.prompt("elite_mutation", program=elite, insights=insights, history=list(history))
        return await breed(
            *(self.run, slot, prompt),
            intent="refine",
            parents=[elite],
            operator=f"{role}_mutation",
            role="elite_mutation",
        )

    async def _write(
        self, slot: int, role: Role, prompt: Prompt, parents: Sequence[Candidate], operator: str
    ) -> Candidate:
        agent: Agent = getattr(self, role)
        return await breed(
            *(self.run, slot, prompt),
            intent=_INTENTS[role],
            parents=parents,
            operator=operator,
            role=role,
            temperature=agent.temperature,
            model=agent.model,
        )

    async def _advise[T](
        self, role: str, subject: object, prompt: Prompt, parse: Callable[[str], T | None]
    ) -> T | None:
        return await self.run.advise(
            [subject], prompt, parse, role=role, temperature=self.critic.temperature, model=self.critic.model
        )


def _critique(words: str) -> Critique | None:
    reflection, feedback = _tagged(words, "ref"), _tagged(words, "ans")
    return Critique(reflection, feedback) if reflection and feedback else None


def _tagged(words: str, tag: str) -> str | None:
    """The last such element, since the reasoning before it may quote the format."""
    _, opened, text = words.rpartition(f"</{tag}>")[0].rpartition(f"<{tag}>")
    return (opened and clipped(text)) or None
