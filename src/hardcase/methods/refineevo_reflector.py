"""RefineEvo's Reflector (Section 3.3): from one step of evolution to lessons."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from hardcase.methods.advice import MAX_ADVICE
from hardcase.methods.refineevo_experience import Insight, Lesson, Lessons, Polarity
from hardcase.methods.refineevo_replies import read_json
from hardcase.search.candidate import Candidate
from hardcase.search.run import Run

MAX_LESSONS = 3
EPSILON = 1e-9

_REPLY: TypeAdapter[list[Insight] | Insight] = TypeAdapter(list[Insight] | Insight)


class Trajectory(NamedTuple):
    goal: str | None
    """The operator's description, or None for a pair that no operator links."""
    parents: list[Candidate]
    child: Candidate

    @classmethod
    def of_pair(cls, run: Run, slot: int, population: Sequence[Candidate]) -> Trajectory | None:
        if len(population) < 2:
            return None
        first, second = run.rng("pair", slot).choice(len(population), 2, replace=False)
        return cls(None, [population[first]], population[second])

    @property
    def improved(self) -> bool:
        return self.child.standing < min(self.parents).standing

    @property
    def polarity(self) -> Polarity:
        return "positive" if self.improved else "negative"

    @property
    def gain(self) -> float:
        """Of a valid child over its best parent."""
        return improvement(min(self.parents).fitness, self.child.fitness)


def improvement(before: float, after: float) -> float:
    """Eq. 14, with the sign that makes an improvement positive."""
    return (before - after) / max(abs(before), EPSILON)


def described(candidate: Candidate) -> str:
    """A program that came without an idea, as the starter does, is described by its code."""
    return candidate.idea or candidate.source.strip()[: 2 * MAX_ADVICE]


async def reflect(run: Run, slot: int, trajectory: Trajectory) -> Lessons:
    def parse(words: str) -> Lessons | None:
        found = read_json(_REPLY, words) or []
        insights = found[:MAX_LESSONS] if isinstance(found, list) else [found]
        return [Lesson(trajectory.polarity, insight) for insight in insights] or None

    record = json.dumps(_record(run, trajectory), indent=2, ensure_ascii=False)
    prompt = run.prompt(f"reflect_{trajectory.polarity}", record=record, related=trajectory.goal is not None)
    return await run.advise([slot], prompt, parse, role="reflector") or []


def _record(run: Run, trajectory: Trajectory) -> dict[str, object]:
    goal, parents, child = trajectory

    def entry(candidate: Candidate) -> dict[str, object]:
        if candidate.broken and (failure := candidate.failure):
            return {"description": described(candidate), "failure": f"{failure.status}: {failure.detail}"}
        score = run.plan.ranking.shown(candidate.fitness)
        return {"description": described(candidate), "score": float(f"{score:.6g}")}

    gain = {"improvement_percent": float(f"{100 * trajectory.gain:.3g}") if child.valid else None}
    if goal is None:
        return {"first": entry(parents[0]), "second": entry(child), **gain}
    return {"operator_goal": goal, "parents": list(map(entry, parents)), "offspring": entry(child), **gain}
