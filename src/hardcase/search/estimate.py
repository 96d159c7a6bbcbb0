"""What runs that are still to do will cost, roughly."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardcase.llm.client import LanguageModel
from hardcase.search.discovery import Discovery
from hardcase.search.plan import Plan

_CHARACTERS_A_TOKEN = 3.5
_INSTRUCTIONS, _SHORT_PROGRAM, _EMBEDDED_TEXT = 450, 400, 100  # tokens


class Estimate(NamedTuple):
    runs: int
    calls: int
    tokens: int
    usd: float | None

    def __str__(self) -> str:
        cost = "cost unknown, since a model has no price" if self.usd is None else f"${self.usd:,.2f}"
        return f"{self.runs} to run, about {self.calls:,} calls, {self.tokens:,} tokens, {cost}"


class _Calls(NamedTuple):
    """Calls to one model, with the tokens and price of each."""

    number: float
    tokens: int
    usd: float | None


def estimate(discoveries: Sequence[Discovery]) -> Estimate:
    """A run that has begun has the same share left of every model's calls."""
    left: list[_Calls] = []
    for each in discoveries:
        whole = [part for part in _whole_run(each.plan) if part.number]
        total = sum(part.number for part in whole)
        remaining = max(0, total - each.ledger.spent.calls)
        left += [part._replace(number=part.number * remaining / total) for part in whole]
    calls = sum(part.number for part in left)
    tokens = sum(part.number * part.tokens for part in left)
    priced = all(part.usd is not None for part in left)
    usd = sum(part.number * (part.usd or 0) for part in left) if priced else None
    return Estimate(len(discoveries), round(calls), int(round(tokens, -3)), usd)


def _whole_run(plan: Plan) -> Iterator[_Calls]:
    """Takes a prompt to hold the task and one or two programs, and a reply to hold one."""
    backbone, method, candidates = plan.backbone, plan.method, plan.budget.candidates
    starter = plan.starter.source if plan.starter else ""
    program = max(_SHORT_PROGRAM, 1.5 * len(starter) / _CHARACTERS_A_TOKEN)
    task = len(plan.task.description + plan.task.interface.signature) / _CHARACTERS_A_TOKEN
    asked, answered = int(_INSTRUCTIONS + task + 1.5 * program), int(program)
    calls = method.calls(candidates)
    if isinstance(backbone, LanguageModel):
        for model, number in method.role_calls(candidates):
            calls -= number
            yield _Calls(number, asked + answered, backbone.price(asked, answered, model))
    elif not backbone.is_model:
        calls = min(calls, candidates)  # the mutator is asked for no advice
    yield _Calls(calls, (asked + answered) * backbone.is_model, backbone.price(asked, answered))
    for embedder, number in method.embedding_calls(candidates, backbone):
        if not embedder.is_local:
            yield _Calls(number, _EMBEDDED_TEXT, embedder.price(_EMBEDDED_TEXT))
