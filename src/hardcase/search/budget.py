"""The length of a search, and the caps that stop it."""

import asyncio
import math
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from hardcase.errors import CapReached
from hardcase.llm.backbone import Spend
from hardcase.settings import Count, Positive, settings

Fraction = Annotated[float, Field(gt=0, le=1)]


@settings
class Budget:
    name: str
    candidates: Annotated[int, Field(ge=1, le=1_000_000)]
    calls: Count | None = None
    tokens: Count | None = None
    usd: Positive | None = None
    minutes: Positive | None = None
    total_usd: Positive | None = None
    """For all the seeds of a command together. The other caps hold for each run."""
    train_share: Fraction = 1.0
    test_share: Fraction = 1.0
    public_instances: Count | None = None
    """Keeps only this many of the smallest."""


class Ledger:
    """Holds each call's worst case until the call is settled, so that calls in flight cannot pass a cap."""

    def __init__(self, caps: Mapping[str, tuple[str, float | None]], spent: Spend) -> None:
        """`caps` gives, for a field of `Spend`, the cap's name and value."""
        self._caps = caps
        self.spent = spent
        self._held: list[Spend] = []
        self._settled = asyncio.Event()
        self.halted: Exception | None = None
        """Why a reply could not be stored. No further call may then be paid for."""

    @classmethod
    def for_run(cls, budget: Budget, spent: Spend) -> Ledger:
        return cls({name: (name, getattr(budget, name)) for name in Spend._fields}, spent)

    @classmethod
    def for_command(cls, budget: Budget, spent: Spend) -> Ledger:
        return cls({"usd": ("total_usd", budget.total_usd)}, spent)

    async def hold(self, worst: Spend) -> None:
        """Waits while calls in flight may yet leave room."""
        while self._passed(self.spent, worst, *self._held):
            if cap := self._passed(self.spent, worst):
                raise cap
            self._settled.clear()
            await self._settled.wait()
        if self.halted:
            raise self.halted
        self._held.append(worst)

    def settle(self, worst: Spend, actual: Spend) -> None:
        self._held.remove(worst)
        self.spent = total(self.spent, actual)
        self._settled.set()

    def _passed(self, *amounts: Spend) -> CapReached | None:
        together = total(*amounts)
        for field, (name, cap) in self._caps.items():
            if cap is not None and getattr(together, field) > cap:
                return CapReached.at(name, cap)
        return None


def total(*amounts: Spend) -> Spend:
    return Spend(
        sum(each.calls for each in amounts),
        sum(each.tokens for each in amounts),
        math.fsum(each.usd for each in amounts),
    )


class Clock:
    """A run's wall time, over all the commands that worked on it."""

    def __init__(self, minutes: float | None, earlier_seconds: float) -> None:
        self._now = asyncio.get_running_loop().time
        self._origin = self._now() - earlier_seconds
        self._minutes = minutes
        self.deadline = minutes and self._origin + 60 * minutes

    @property
    def seconds(self) -> float:
        return self._now() - self._origin

    def check(self) -> None:
        if self.deadline and self._now() >= self.deadline:
            raise self.expired()

    def expired(self) -> CapReached:
        return CapReached.at("minutes", self._minutes or 0)
