"""Requests to the backbone, answered from the journal where it can, and otherwise within the caps."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Backbone, Reply, Request, Spend
from hardcase.search.budget import Clock, Ledger
from hardcase.search.journal import Journal
from hardcase.seeds import digest


@dataclass
class Caller:
    backbone: Backbone
    journal: Journal
    ledgers: Sequence[Ledger]
    clock: Clock
    reusable: Mapping[str, Reply]
    """Another run's replies, by the digest of their request."""

    async def ask(
        self, address: Sequence[object], request: Request, generation: int, candidate: int | None = None
    ) -> Reply:
        where = json.dumps(address)
        asked = digest(self.backbone.identity, vars(request))
        if known := self.journal.reply_at(where):
            if known[0] != asked:
                raise HardcaseError(
                    f"The journal holds another request at {where}: the method's code has changed since this "
                    "run began. Go back to that version, or use another `out` and `reuse` this run's replies."
                )
            return known[1]
        place = where, asked, generation, candidate
        if reply := self.reusable.get(asked):
            self.journal.settle(place, request, reply, None)
            return reply
        meter = _Meter(self, where)
        try:
            reply = await self.backbone.answer(request, meter)
            self.journal.settle(place, request, reply, meter.reservation)
            meter.close(Spend(1, reply.prompt_tokens + reply.completion_tokens, reply.usd or 0.0))
        finally:
            meter.forfeit()
        return reply


@dataclass
class _Meter:
    caller: Caller
    address: str
    reservation: int | None = None
    _worst: Spend = field(default_factory=Spend)
    _holders: list[Ledger] = field(default_factory=list)

    async def reserve(self, worst: Spend) -> None:
        self._worst = worst
        try:
            for ledger in self.caller.ledgers:
                await ledger.hold(worst)
                self._holders.append(ledger)
            self.caller.clock.check()
            self.reservation = self.caller.journal.reserve(self.address, worst)
        except BaseException:
            self.close(Spend())
            raise

    def refund(self) -> None:
        assert self.reservation is not None
        self.caller.journal.release(self.reservation)
        self.close(Spend())

    def forfeit(self) -> None:
        self.close(self._worst)

    def close(self, actual: Spend) -> None:
        while self._holders:
            self._holders.pop().settle(self._worst, actual)
