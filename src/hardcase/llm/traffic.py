"""When a request to one model may go. All of its callers share this, so they slow down and stop together."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator

from hardcase.errors import HardcaseError

PROBES = 3
"""Requests in flight until the first is answered, and so the most that a wrong key can make."""
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0

# Not the global generator, which belongs to whoever seeded it.
_jitter = random.Random()


class Traffic:
    """A window of requests in flight. A failure halves it and pauses everyone; a reply widens it by one."""

    def __init__(self, widest: int) -> None:
        self.last_reply: float | None = None
        self._widest = widest
        self._window = min(PROBES, widest)
        self._in_flight = 0
        self._strikes = 0
        self._last_strike = self._resume_at = float("-inf")
        self._room = asyncio.Event()
        self._stopped = asyncio.Event()
        self._reason = ""

    @contextlib.asynccontextmanager
    async def turn(self, not_before: float) -> AsyncIterator[None]:
        await self.wait(not_before)
        while self._in_flight >= self._window:
            self._room.clear()
            await self._room.wait()
            await self.wait()
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._room.set()

    async def wait(self, not_before: float = 0.0) -> None:
        """Returns once no pause is in force. Raises `HardcaseError` if the model has been given up."""
        while not self._stopped.is_set():
            left = max(self._resume_at, not_before) - time.monotonic()
            if left <= 0:
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), left)
        raise HardcaseError(self._reason)

    def answered(self) -> None:
        self._window = self._widest if self.last_reply is None else min(self._window + 1, self._widest)
        self._strikes = 0
        self.last_reply = time.monotonic()

    def back_off(self, sent: float, retry_after: float, deadline: float) -> None:
        now = time.monotonic()
        # Requests that were in flight together fail together, and count as one.
        if sent > self._last_strike:
            self._strikes += 1
            self._last_strike = now
            self._window = max(1, self._window // 2)
            self._resume_at = max(self._resume_at, min(now + pause(self._strikes), deadline))
        self._resume_at = max(self._resume_at, now + retry_after)

    def stop(self, reason: str) -> HardcaseError:
        self._reason = self._reason or reason
        self._stopped.set()
        self._room.set()
        return HardcaseError(self._reason)


def pause(failures: int) -> float:
    """Seconds to wait after so many failures in a row."""
    return min(FIRST_PAUSE * 2.0 ** min(failures - 1, 30), LONGEST_PAUSE) * _jitter.uniform(0.5, 1)
