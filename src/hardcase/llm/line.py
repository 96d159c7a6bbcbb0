"""Gets one reply from one model: reserves its cost, sends it, and decides what a failure means."""

import asyncio
import logging
import re
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from hardcase.llm import catalogue, library
from hardcase.llm.backbone import Meter, Reply, Request, Spend
from hardcase.llm.catalogue import Tariff
from hardcase.llm.endpoint import Endpoint
from hardcase.llm.failures import Failure, diagnose
from hardcase.llm.traffic import Traffic, pause

FIRST_CONTACT = 5.0
"""Seconds of patience with an address where no model has ever answered. It is most likely wrong."""

# A token is at least a byte. A chat template adds a few to each message, and may add a preamble of its own.
_MESSAGE_TOKENS = 16
_PREAMBLE_TOKENS = 256
_FINAL = {
    "key": "refused the key ({reason}). Check {variable}, then run the same command again.",
    "quota": "has no quota left for this key ({reason}). Add credit or raise its limit, then run again.",
    "model": "was not found ({reason}). Check llm.model and llm.api_base.{retirement}",
    "request": "refused the request ({reason}).",
}
_NO_ROOM = (
    "has no room even for a first program ({reason}). "
    "Lower llm.max_tokens or llm.reasoning_tokens, or raise the server's limit."
)
_OVERRUN = "billed more tokens than a request allowed, so a cap may be passed."
_EMPTY = {
    "context_length": "refused a prompt as too long ({reason}). Each such request counts as an empty reply.",
    "content_filter": "filtered a request ({reason}). Each such request counts as an empty reply.",
    "no_choices": "sent a reply with no choices. Each of these counts as an empty reply.",
}

Messages = list[dict[str, str]]

log = logging.getLogger("hardcase")


class Line(ABC):
    """What is known of one model in one event loop: its pace, and the parameters that it refuses."""

    def __init__(
        self,
        endpoint: Endpoint,
        tariff: Tariff | None,
        *,
        output_limit: int,
        concurrency: int,
        timeout: float,
        patience: float,
    ) -> None:
        self._endpoint = endpoint
        self._tariff = tariff
        self._output_limit = output_limit
        self._timeout = timeout
        self._patience = patience
        self._key = endpoint.key()
        self._secrets = endpoint.secrets()
        self._traffic = Traffic(concurrency)
        self._refused: set[str] = set()
        self._said: set[str] = set()

    @abstractmethod
    async def _send(self, messages: Messages, parameters: dict[str, float], **connection: object) -> Any:
        """One call to litellm. Gives what `_read` takes, or a `Failure`."""

    @abstractmethod
    def _read(self, response: Any, messages: Messages) -> Reply: ...

    async def ask(self, request: Request, wanted: dict[str, float], meter: Meter) -> Reply:
        messages = [{"role": role, "content": storable(content)} for role, content in request.messages]
        prompt = _most_tokens(messages)
        usd = self._tariff.ceiling(prompt, self._output_limit) if self._tariff else 0.0
        worst = Spend(1, prompt + self._output_limit, usd)

        failures: list[float] = []
        not_before = 0.0
        while True:
            async with self._traffic.turn(not_before):
                await meter.reserve(worst)
                try:
                    await self._traffic.wait()
                except BaseException:
                    meter.refund()
                    raise
                dropped = tuple(name for name in wanted if name in self._refused)
                sent = time.monotonic()
                try:
                    result = await self._attempt(
                        messages, {k: v for k, v in wanted.items() if k not in dropped}
                    )
                except asyncio.CancelledError:
                    meter.forfeit()
                    raise
                seconds = time.monotonic() - sent
                if not isinstance(result, Failure):
                    self._traffic.answered()
                    reply = self._read(result, messages)
                    if reply.prompt_tokens + reply.completion_tokens > worst.tokens:
                        self._say_once("overrun", _OVERRUN)
                    return replace(reply, seconds=seconds, dropped=dropped)
                # Later prompts only add to this one, so the whole run would be empty replies.
                opens_run = request.intent == "new" and self._traffic.last_reply is None
                if result.kind == "context_length" and opens_run:
                    meter.refund()
                    raise self._traffic.stop(f"{self._endpoint.model} {self._explain(_NO_ROOM, result)}")
                if result.kind in _EMPTY:
                    self._traffic.answered()
                    return replace(self._empty(result, messages), seconds=seconds, dropped=dropped)

                if result.may_be_billed:
                    meter.forfeit()
                else:
                    meter.refund()
                name = result.refused_parameter(self._endpoint.model)
                if name and name in wanted and name not in dropped:
                    self._drop(name)
                elif result.kind in _FINAL:
                    reason = self._explain(_FINAL[result.kind], result)
                    raise self._traffic.stop(f"{self._endpoint.model} {reason}")
                else:
                    failures.append(time.monotonic())
                    not_before = self._back_off(result, sent, failures)

    async def _attempt(self, messages: Messages, parameters: dict[str, float]) -> Any:
        from openai import OpenAIError  # The base of all litellm's errors, and loaded with it.

        try:
            # litellm's own limit is on silence, which a server can put off for ever by sending blanks.
            async with asyncio.timeout(self._timeout):
                return await self._send(
                    messages,
                    parameters,
                    model=self._endpoint.route,
                    api_base=self._endpoint.api_base,
                    api_key=self._key,
                    timeout=self._timeout,
                    num_retries=0,
                    max_retries=0,
                )
        except (OpenAIError, TimeoutError) as error:
            return diagnose(error)

    def _drop(self, name: str) -> None:
        self._refused.add(name)
        instead = "with max_completion_tokens instead" if name == "max_tokens" else "without it"
        self._say_once(name, f"refuses {name}, so requests go {instead}.")

    def _back_off(self, failure: Failure, sent: float, failures: list[float]) -> float:
        """When this request may try again. Raises `HardcaseError` once patience has run out."""
        now, last_reply = time.monotonic(), self._traffic.last_reply
        since, patience, advice = failures[0], self._patience, "Run the same command again to go on."
        if last_reply is None and failure.kind in ("unreachable", "garbled"):
            patience = min(patience, FIRST_CONTACT)
            advice = "Check llm.api_base and the connection, then run the same command again."
        elif last_reply is not None and failure.kind == "rate_limit":
            since = max(since, last_reply)  # While others get through, this is a queue and not an outage.
        model, reason, deadline = self._endpoint.model, self._quote(failure.reason), since + patience
        if now >= deadline:
            raise self._traffic.stop(f"{model} gave no reply for {now - since:.0f} s ({reason}). {advice}")
        if now + failure.retry_after > deadline:
            wait = f"asks for a wait of {failure.retry_after:.0f} s, which is beyond llm.patience"
            raise self._traffic.stop(f"{model} {wait} ({reason}). {advice}")
        # Said again for each new outage, but not for each hiccup.
        outage = "" if now - since < 30 else last_reply
        self._say_once(
            f"{failure.kind} {outage}", f"gave no reply ({reason}). Retrying for up to {patience:g} s."
        )
        self._traffic.back_off(sent, failure.retry_after, deadline)
        return min(now + failure.retry_after + pause(len(failures)), deadline)

    def _empty(self, failure: Failure, messages: Messages) -> Reply:
        self._say_once(failure.kind, self._explain(_EMPTY[failure.kind], failure))
        billed = counted_tokens(messages) if failure.kind == "no_choices" else 0
        return Reply("", failure.kind, billed, usd=self._price(billed, 0))

    def _price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        return self._tariff.price(prompt_tokens, completion_tokens) if self._tariff else None

    def _explain(self, sentence: str, failure: Failure) -> str:
        return sentence.format(
            reason=self._quote(failure.reason),
            variable=self._endpoint.key_source,
            retirement=catalogue.retirement(self._endpoint),
        )

    def _quote(self, reason: str) -> str:
        """A provider's words on one short line, without keys, whole or starred."""
        words = self._hide_keys(reason)[:2000].split()
        line = " ".join("[key]" if re.search(r"\*{3}|sk-[\w-]{4}", word) else word for word in words)
        line = "".join(filter(str.isprintable, line)).rstrip(".")
        return line if len(line) <= 240 else line[:237] + "..."

    def _hide_keys(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def _say_once(self, topic: str, sentence: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            log.warning("%s %s", self._endpoint.model, sentence)


def counted_tokens(messages: Messages) -> int:
    """For a server that reports no usage."""
    return min(int(library.load().token_counter(messages=messages)), _most_tokens(messages))


def _most_tokens(messages: Messages) -> int:
    return _PREAMBLE_TOKENS + sum(len(each["content"].encode()) + _MESSAGE_TOKENS for each in messages)


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
