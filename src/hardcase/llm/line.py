"""Gets one reply from one model: reserves its cost, sends it, and decides what a failure means."""

import asyncio
import logging
import re
import time
from typing import Any

from hardcase.llm import library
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
    "quota": "has no quota left for this key ({reason}). Add credit, then run the same command again.",
    "model": "was not found ({reason}). Check llm.model and llm.api_base.",
    "request": "refused the request ({reason}).",
}
_EMPTY = {
    "context_length": "refused a prompt as too long ({reason}). Each such request counts as an empty reply.",
    "content_filter": "filtered a request ({reason}). Each such request counts as an empty reply.",
    "no_choices": "sent a reply with no choices. Each of these counts as an empty reply.",
}

log = logging.getLogger("hardcase")


class Line:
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
        self._listed = tariff is not None and tariff == Tariff.listed(endpoint)
        self._traffic = Traffic(concurrency)
        self._refused: set[str] = set()
        self._said: set[str] = set()

    async def ask(self, request: Request, sampling: dict[str, float], meter: Meter) -> Reply:
        messages = [{"role": role, "content": _storable(content)} for role, content in request.messages]
        wanted = {**sampling, "max_tokens": self._output_limit}
        if wanted.get("temperature", 0) > (hottest := self._endpoint.hottest):
            self._say_once("hottest", f"takes no temperature above {hottest:g}, so that is used instead.")
            wanted["temperature"] = hottest
        prompt = _PREAMBLE_TOKENS + sum(len(m["content"].encode()) + _MESSAGE_TOKENS for m in messages)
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
                    result = await self._send(messages, wanted, dropped)
                except asyncio.CancelledError:
                    meter.forfeit()
                    raise
                if not isinstance(result, Failure) or result.kind in _EMPTY:
                    self._traffic.answered()
                    return self._reply(result, messages, worst, time.monotonic() - sent, dropped)

                if result.may_be_billed:
                    meter.forfeit()
                else:
                    meter.refund()
                name = result.refused_parameter(self._endpoint.model)
                if name and name in wanted and name not in dropped:
                    self._drop(name)
                elif result.kind in _FINAL:
                    raise self._traffic.stop(f"{self._endpoint.model} {self._explain(_FINAL, result)}")
                else:
                    failures.append(time.monotonic())
                    not_before = self._back_off(result, sent, failures)

    async def _send(
        self, messages: list[dict[str, str]], wanted: dict[str, float], dropped: tuple[str, ...]
    ) -> Any:
        """litellm's response, or a `Failure`."""
        from openai import OpenAIError  # The base of all litellm's errors, and loaded with it.

        parameters = {name: value for name, value in wanted.items() if name not in dropped}
        if "max_tokens" in dropped:
            parameters["max_completion_tokens"] = self._output_limit
        try:
            # litellm's own limit is on silence, which a server can put off for ever by sending blanks.
            async with asyncio.timeout(self._timeout):
                return await library.load().acompletion(
                    model=self._endpoint.route,
                    messages=[dict(message) for message in messages],
                    api_base=self._endpoint.api_base,
                    api_key=self._key,
                    timeout=self._timeout,
                    num_retries=0,
                    max_retries=0,
                    drop_params=False,
                    **parameters,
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

    def _reply(
        self,
        result: Any,
        messages: list[dict[str, str]],
        worst: Spend,
        seconds: float,
        dropped: tuple[str, ...],
    ) -> Reply:
        text, reasoning, finish_reason = "", "", "no_choices"
        if isinstance(result, Failure):
            self._say_once(result.kind, self._explain(_EMPTY, result))
            if result.kind != "no_choices":
                return Reply(
                    "", result.kind, usd=0.0 if self._tariff else None, seconds=seconds, dropped=dropped
                )
        elif result.choices:
            message, finish_reason = result.choices[0].message, result.choices[0].finish_reason
            text = self._hide_keys(_storable(message.content or ""))
            reasoning = _storable(getattr(message, "reasoning_content", None) or "")

        usage = getattr(result, "usage", None)
        prompt, completion = (
            max(getattr(usage, n, 0) or 0, 0) for n in ("prompt_tokens", "completion_tokens")
        )
        reported = prompt and completion
        count = library.load().token_counter
        prompt = prompt or min(count(messages=messages), worst.tokens - self._output_limit)
        if not completion and finish_reason == "length":
            completion = self._output_limit
        elif not completion and (text or reasoning):
            completion = min(count(text=(reasoning + text)[: 16 * self._output_limit]), self._output_limit)

        usd = self._tariff.price(prompt, completion) if self._tariff else None
        if self._listed and reported:
            usd = result._hidden_params.get("response_cost") or usd  # It knows of cached tokens and tiers.
        if prompt + completion > worst.tokens:
            self._say_once("overrun", "billed more tokens than a request allowed, so a cap may be passed.")
        if finish_reason == "length" and (reasoning or not text or "<think>" in text):
            self._say_once("room", "used up its tokens while reasoning. Raise llm.reasoning_tokens.")
        return Reply(text, finish_reason, prompt, completion, usd, seconds, dropped)

    def _explain(self, sentences: dict[str, str], failure: Failure) -> str:
        variable = self._endpoint.key_source
        return sentences[failure.kind].format(reason=self._quote(failure.reason), variable=variable)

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


def _storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
