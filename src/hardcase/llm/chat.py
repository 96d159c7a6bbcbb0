"""What is particular to a chat completion: its sampling parameters, its text and its bill."""

from functools import cached_property
from typing import Any

from hardcase.llm import catalogue, library
from hardcase.llm.backbone import Meter, Reply, Request
from hardcase.llm.catalogue import Tariff
from hardcase.llm.failures import Failure
from hardcase.llm.line import Line, Messages, counted_tokens, storable

# The server gave up in mid-reply. litellm reports each of these as "stop".
_BROKEN_OFF = ("error", "abort", "aborted", "network_error", "insufficient_system_resource")


class ChatLine(Line):
    async def ask(self, request: Request, wanted: dict[str, float], meter: Meter) -> Reply:
        wanted = {**wanted, "max_tokens": self._output_limit}
        if "temperature" in wanted and self._ignores_temperature:
            self._refused.add("temperature")
            self._say_once("temperature", "ignores temperature while it reasons, so requests go without it.")
        elif wanted.get("temperature", 0) > (hottest := self._endpoint.hottest):
            self._say_once("hottest", f"takes no temperature above {hottest:g}, so that is used instead.")
            wanted["temperature"] = hottest
        return await super().ask(request, wanted, meter)

    @cached_property
    def _ignores_temperature(self) -> bool:
        """DeepSeek's models reason by default, and then accept a temperature that has no effect."""
        reasons = catalogue.look_up(self._endpoint).get("supports_reasoning")
        return self._endpoint.provider == "deepseek" and bool(reasons)

    @cached_property
    def _has_listed_price(self) -> bool:
        return self._tariff is not None and self._tariff == Tariff.listed(self._endpoint)

    async def _send(self, messages: Messages, parameters: dict[str, float], **connection: object) -> Any:
        limit = {} if "max_tokens" in parameters else {"max_completion_tokens": self._output_limit}
        response = await library.load().acompletion(
            messages=[dict(message) for message in messages],
            drop_params=False,
            **connection,
            **parameters,
            **limit,
        )
        for choice in response.choices:
            ending = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
            if ending in _BROKEN_OFF:
                return Failure("lost", f"the server broke off with {ending}")
        return response

    def _read(self, response: Any, messages: Messages) -> Reply:
        text, reasoning, finish_reason = "", "", "no_choices"
        if response.choices:
            message, finish_reason = response.choices[0].message, response.choices[0].finish_reason
            text = self._hide_keys(storable(message.content or ""))
            reasoning = storable(getattr(message, "reasoning_content", None) or "")
        if finish_reason == "length" and (reasoning or not text or "<think>" in text):
            self._say_once("room", "used up its tokens while reasoning. Raise llm.reasoning_tokens.")

        usage = getattr(response, "usage", None)
        prompt, completion = (
            max(getattr(usage, name, 0) or 0, 0) for name in ("prompt_tokens", "completion_tokens")
        )
        # litellm's own figure knows of cached tokens and tiers.
        usd = (
            prompt and completion and self._has_listed_price and response._hidden_params.get("response_cost")
        )
        prompt = prompt or counted_tokens(messages)
        if not completion and finish_reason == "length":
            completion = self._output_limit
        elif not completion and (text or reasoning):
            written = library.load().token_counter(text=(reasoning + text)[: 16 * self._output_limit])
            completion = min(written, self._output_limit)
        return Reply(text, finish_reason, prompt, completion, usd or self._price(prompt, completion))
