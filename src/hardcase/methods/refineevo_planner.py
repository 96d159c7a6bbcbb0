"""RefineEvo's Planner (Section 3.2, Appendices E.1 and E.2): which operators run, and what they say.

It sees the diversity D_t = std(F) / max(|F_worst - F_best|, eps), the improvement rate
R_t = (F_best(t - w) - F_best(t)) / max(|F_best(t - w)|, eps) of a cost F, and each operator's last uses.
"""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

from hardcase.llm.backbone import Intent
from hardcase.methods.eoh_operators import INTENTS
from hardcase.methods.refineevo_reflector import EPSILON, Trajectory, improvement
from hardcase.methods.refineevo_replies import AnyCase, Remark, Text, read_json
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, settings

Mode = Literal["exploration", "exploitation"]

MODES: tuple[Mode, Mode] = ("exploration", "exploitation")
ORIGINS = {"op1": "e1", "op2": "e2", "op3": "m1", "op4": "m2", "op5": "m3"}
"""The operators of EoH that the library starts from."""


@settings
class PlannerSettings(MethodSettings):
    selection: Literal["planner", "all", "random"]
    mode: Literal["planner", "random"]
    k: Annotated[int, Field(ge=1, le=len(ORIGINS))] | None
    """Exactly so many operators in each generation, from either mode."""
    refinement: Literal["planner", "none", "stagnation", "interval"]
    interval: Count
    rate_window: Count  # w
    history_window: Count

    def __post_init__(self) -> None:
        if self.selection == "random" and not self.k:
            raise ValueError("selection=random needs k, the number of operators")
        if self.selection == "all" and self.k:
            raise ValueError("selection=all takes no k")
        if self.selection != "planner" and self.mode == "random":
            raise ValueError(f"selection={self.selection} has no mode, so mode=random would change nothing")


class Use(NamedTuple):
    """How an operator did in one generation."""

    generation: int
    offspring: int
    valid: int
    improved: int
    survived: int
    gains: list[float]
    """The valid offspring's, each over its best parent."""


@dataclass(eq=False)
class Operator:
    name: str
    mode: Mode
    intent: Intent
    description: str  # p_o
    since: int = 1
    """The first generation of this description."""
    uses: list[Use] = field(default_factory=list)
    """Under this description."""

    @property
    def parents(self) -> int:
        return 2 if self.mode == "exploration" else 1

    def record(self, trajectories: Sequence[Trajectory], survivors: Sequence[Candidate]) -> dict[str, object]:
        own = [each for each in trajectories if each.child.operator == self.name]
        gains = [each.gain for each in own if each.child.valid]
        improved, survived = sum(each.improved for each in own), sum(each.child in survivors for each in own)
        self.uses.append(Use(own[0].child.generation, len(own), len(gains), improved, survived, gains))
        return {"offspring": len(own), "valid": len(gains), "improved": improved, "survived": survived}

    def fruitless(self, uses: int) -> bool:
        return len(self.uses) >= uses and not any(use.improved for use in self.uses[-uses:])

    def mostly_invalid(self, uses: int) -> bool:
        return len(self.uses) >= uses and all(2 * use.valid < use.offspring for use in self.uses[-uses:])


class State(NamedTuple):
    """S_t."""

    population: Sequence[Candidate]
    diversity: float  # D_t
    rate: float | None  # R_t, which the first generation lacks
    bests: list[float]
    """The best fitness at the start of each generation so far."""


class Decision(NamedTuple):
    operators: list[Operator]
    notes: dict[str, object]


class _Choice(BaseModel):
    strategy: Annotated[Mode, AnyCase]
    operators: list[Annotated[str, AnyCase]]
    justification: Remark = ""
    confidence: Annotated[float, Field(allow_inf_nan=False)] | Remark | None = None


class _Verdict(BaseModel):
    refine: bool
    urgency: Remark = ""
    diagnosis: Remark = ""


class _Rewrite(BaseModel):
    kind: Annotated[Literal["incremental", "radical"], AnyCase]
    description: Text
    diagnosis: Remark = ""


_CHOICE, _VERDICT, _REWRITE = TypeAdapter(_Choice), TypeAdapter(_Verdict), TypeAdapter(_Rewrite)


class Planner:
    def __init__(self, run: Run, settings: PlannerSettings) -> None:
        self._run, self._settings = run, settings
        self._library = {
            name: Operator(
                name,
                "exploration" if origin.startswith("e") else "exploitation",
                INTENTS[origin],
                run.prompt("operators", name=name)[-1].content,
            )
            for name, origin in ORIGINS.items()
        }
        self._bests: list[float] = []
        self._mode: Mode | None = None

    @property
    def descriptions(self) -> dict[str, str]:
        return {name: operator.description for name, operator in self._library.items()}

    def perceive(self, population: Sequence[Candidate]) -> State:
        fitnesses = [member.fitness for member in population]
        diversity = statistics.pstdev(fitnesses) / max(max(fitnesses) - min(fitnesses), EPSILON)
        earlier = self._bests[-self._settings.rate_window :]
        self._bests = [*self._bests, min(fitnesses)]
        rate = improvement(earlier[0], self._bests[-1]) if earlier else None
        return State(population, diversity, rate, self._bests)

    # Selection

    async def decide(self, state: State) -> Decision:
        run, settings, library = self._run, self._settings, list(self._library.values())
        rng = run.rng("planner", run.generation)
        if settings.selection != "planner":
            drawn = sorted(rng.permutation(len(library))[: settings.k])
            return Decision([library[index] for index in drawn], {"mode": None, "plan": None})

        imposed = MODES[rng.integers(2)] if settings.mode == "random" else None
        prompt = run.prompt("select", state=state, library=library, imposed=imposed)
        choice = await run.advise([], prompt, partial(self._read_choice, imposed), role="planner")
        mode = self._mode = imposed or (choice.strategy if choice else self._fallback_mode(state))
        if choice:
            chosen = [self._library[name] for name in choice.operators]
        else:
            chosen = [operator for operator in library if operator.mode == mode]
        if settings.k:
            chosen = list(dict.fromkeys(chosen + sorted(library, key=lambda each: each.mode != mode)))
        return Decision(chosen[: settings.k], {"mode": mode, "plan": choice and choice.model_dump()})

    def _read_choice(self, imposed: Mode | None, words: str) -> _Choice | None:
        choice = read_json(_CHOICE, words)
        if not choice or not set(choice.operators) <= self._library.keys():
            return None
        choice.operators = [
            name
            for name in dict.fromkeys(choice.operators)
            if self._settings.k or self._library[name].mode == (imposed or choice.strategy)
        ]
        return choice if choice.operators else None

    def _fallback_mode(self, state: State) -> Mode:
        improved = len(state.bests) > 1 and state.bests[-1] < state.bests[-2]
        return "exploitation" if improved or self._mode == "exploration" else "exploration"

    # Refinement

    async def refine(self, operators: Iterable[Operator], state: State) -> list[dict[str, object]]:
        """Rewrites those that are due, each against the library as it stood, and says how."""
        proposals = await together(self._propose(operator, state) for operator in operators)
        for proposal in filter(None, proposals):
            operator = self._library[proposal["operator"]]
            operator.description, operator.since = proposal["description"], self._run.generation
            operator.uses = []
        return list(filter(None, proposals))

    async def _propose(self, operator: Operator, state: State) -> dict[str, Any] | None:
        run, verdict = self._run, None
        if not self._due(operator, state):
            return None
        slots = {"state": state, "operator": operator, "library": list(self._library.values())}
        if self._settings.refinement == "planner":
            prompt, parse = run.prompt("check", **slots), partial(read_json, _VERDICT)
            verdict = await run.advise([operator.name], prompt, parse, role="improvement_checker")
            if not (verdict and verdict.refine):
                return None
        prompt = run.prompt("refine", **slots, verdict=verdict)
        rewrite = await run.advise(
            [operator.name], prompt, partial(read_json, _REWRITE), role="operator_refiner"
        )
        if not rewrite:
            return None
        return {"operator": operator.name, "urgency": verdict and verdict.urgency, **rewrite.model_dump()}

    def _due(self, operator: Operator, state: State) -> bool:
        settings = self._settings
        match settings.refinement:
            case "planner":
                stagnant = state.rate is not None and state.rate <= 0 and bool(operator.uses)
                window = settings.history_window
                return stagnant or operator.fruitless(window) or operator.mostly_invalid(window)
            case "stagnation":
                return operator.fruitless(settings.interval)
            case "interval":
                return self._run.generation - operator.since >= settings.interval
            case "none":
                return False
