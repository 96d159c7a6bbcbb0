"""Requests to the backbone, answered from the journal where it can, and otherwise within the caps."""

import asyncio
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Backbone, Message, Reply, Request, Spend
from hardcase.llm.embeddings import Embedder, Vector, unpack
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
    _vectors: dict[tuple[Embedder, str], asyncio.Task[Vector]] = field(default_factory=dict)
    _gate: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def ask(
        self,
        address: Sequence[object],
        request: Request,
        generation: int,
        candidate: int | None = None,
        embedder: Embedder | None = None,
    ) -> Reply:
        where, model = json.dumps(address), embedder or self.backbone
        asked = digest(model.identity, vars(request))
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
        # Requests start one at a time, or workers would stand idle while the mutator answers a whole group.
        async with self._gate:
            await asyncio.sleep(0)
        meter = _Meter(self, where)
        try:
            reply = await model.answer(request, meter)
            self.journal.settle(place, request, reply, meter.reservation)
            meter.close(Spend(1, reply.prompt_tokens + reply.completion_tokens, reply.usd or 0.0))
        except sqlite3.OperationalError as error:  # a full disk may still have room for a reservation
            for ledger in self.ledgers:
                ledger.halted = error
            raise
        finally:
            meter.forfeit()
        return reply

    def embed(self, embedder: Embedder, text: str, generation: int) -> asyncio.Task[Vector]:
        """A text is its own address, so it is embedded once in a run."""
        if (embedder, text) not in self._vectors:
            self._vectors[embedder, text] = asyncio.create_task(self._embed(embedder, text, generation))
        return self._vectors[embedder, text]

    async def _embed(self, embedder: Embedder, text: str, generation: int) -> Vector:
        request = Request(role="embedding", messages=(Message("user", text),), seed=0)
        asked = digest(embedder.identity, vars(request))
        if not embedder.is_local:
            return unpack(await self.ask(("embedding", asked), request, generation, embedder=embedder))
        if not (reply := self.journal.local_embedding(asked)):
            reply = self.reusable.get(asked) or await embedder.answer(request, _Meter(self, asked))
            self.journal.put_local_embedding(asked, reply)
        return unpack(reply)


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
