"""What runs that are still to do will cost, roughly."""

from collections.abc import Sequence
from typing import NamedTuple

from hardcase.search.discovery import Discovery

_CHARACTERS_A_TOKEN = 3.5
_INSTRUCTIONS, _SHORT_PROGRAM = 450, 400  # tokens


class Estimate(NamedTuple):
    runs: int
    calls: int
    tokens: int
    usd: float | None

    def __str__(self) -> str:
        cost = "cost unknown, since the model has no price" if self.usd is None else f"${self.usd:,.2f}"
        return f"{self.runs} to run, about {self.calls:,} calls, {self.tokens:,} tokens, {cost}"


def estimate(discoveries: Sequence[Discovery]) -> Estimate:
    """Takes a prompt to hold the task and one or two programs, and a reply to hold one."""
    calls = tokens = 0.0
    costs: list[float | None] = []
    for each in discoveries:
        plan = each.plan
        left = max(0, plan.method.calls(plan.budget.candidates) - each.ledger.spent.calls)
        program = max(
            _SHORT_PROGRAM, 1.5 * len(plan.starter.source if plan.starter else "") / _CHARACTERS_A_TOKEN
        )
        task = len(plan.task.description + plan.task.interface.signature) / _CHARACTERS_A_TOKEN
        asked, answered = int(_INSTRUCTIONS + task + 1.5 * program), int(program)
        price = plan.backbone.price(asked, answered)
        calls += left
        tokens += left * (asked + answered) * plan.backbone.is_model
        costs.append(None if price is None else left * price)
    usd = None if None in costs else sum(cost or 0 for cost in costs)
    return Estimate(len(discoveries), round(calls), int(round(tokens, -3)), usd)
