"""A model's prices and limits, from the table that ships with litellm."""

import re
from dataclasses import dataclass
from typing import Any

from hardcase.llm import library
from hardcase.llm.endpoint import Endpoint

_RATE = re.compile(
    r"(?:(input_cost_per_token|cache_creation_input_token_cost)|output_cost_per_(?:reasoning_)?token)"
    r"(?:_above_(\d+)k_tokens)?"
)


@dataclass(frozen=True)
class Tariff:
    """Dollars by the token, as an entry of litellm's table."""

    entry: dict[str, Any]

    @classmethod
    def flat(cls, input_per_million: float, output_per_million: float) -> Tariff:
        return cls(
            {
                "input_cost_per_token": input_per_million / 1e6,
                "output_cost_per_token": output_per_million / 1e6,
            }
        )

    @classmethod
    def listed(cls, endpoint: Endpoint) -> Tariff | None:
        entry = look_up(endpoint)
        entry = {**(entry.get("tiered_pricing") or [{}])[0], **entry}
        # The table has zeros for models whose price it does not know.
        priced = entry.get("input_cost_per_token") is not None and entry.get("output_cost_per_token")
        return cls(entry) if priced else None

    def price(self, prompt_tokens: int, completion_tokens: int) -> float:
        """At the ordinary rate, without discounts."""
        return float(
            prompt_tokens * self.entry["input_cost_per_token"]
            + completion_tokens * self.entry["output_cost_per_token"]
        )

    def ceiling(self, prompt_tokens: int, completion_tokens: int) -> float:
        """At the dearest rates that could apply: long prompts, cache writes, announced rises, regions."""
        entry = self.entry
        reading = writing = 0.0
        for rates in (entry, *entry.get("tiered_pricing", ()), *entry.get("scheduled_pricing", ())):
            for name, rate in rates.items():
                if (match := _RATE.fullmatch(name)) and rate:
                    threshold = int(match[2] or 0) * 1000 or rates.get("range", [0])[0]
                    if prompt_tokens >= threshold and match[1]:
                        reading = max(reading, rate)
                    elif prompt_tokens >= threshold:
                        writing = max(writing, rate)
        uplift = max((factor for name, factor in entry.items() if name.startswith("regional_")), default=1)
        fee = entry.get("input_cost_per_request", 0)
        return float((prompt_tokens * reading + completion_tokens * writing) * uplift + fee)


def retirement(endpoint: Endpoint) -> str:
    """A sentence to append for a model that cannot be found, or nothing."""
    entry = look_up(endpoint)
    if not (date := entry.get("deprecation_date")):
        return ""
    successor = f", and its successor is {entry['successor_model']}" if "successor_model" in entry else ""
    return f" Its retirement date is {date}{successor}."


def look_up(endpoint: Endpoint) -> dict[str, Any]:
    """The model's entry, or an empty one. litellm's own `get_model_info` asks some providers' servers."""
    if endpoint.is_compatible:
        return {}
    table, provider = library.load().model_cost, endpoint.resolved_provider()
    for name in (f"{provider}/{endpoint.model}", endpoint.model):
        if table.get(name, {}).get("litellm_provider", "").startswith(provider):
            return dict(table[name])
    return {}
