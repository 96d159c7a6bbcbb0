"""A language model as a backbone, through litellm."""

import asyncio
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from pydantic import StringConstraints

from hardcase.errors import HardcaseError
from hardcase.llm import catalogue, library
from hardcase.llm.backbone import Meter, Reply, Request
from hardcase.llm.catalogue import Tariff
from hardcase.llm.chat import ChatLine
from hardcase.llm.endpoint import Endpoint
from hardcase.settings import Count, CountOrZero, NonNegative, Positive, Share, settings

REASONING_TOKENS = 16_384


@dataclass
class _Shared:
    """What the callers of one `LanguageModel` have in common. Only `usd_capped` outlives an event loop."""

    usd_capped: bool = False
    loop: asyncio.AbstractEventLoop | None = None
    slots: asyncio.Semaphore = field(default_factory=asyncio.Semaphore)
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)
    lines: dict[str, ChatLine] = field(default_factory=dict)


@settings
class LanguageModel:
    """Runs that share an instance share its bound on concurrency and its back-off."""

    model: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    compatible: bool = False
    """Whether `api_base` is any OpenAI-style server, and `model` is that server's own name for it."""
    api_base: str | None = None
    api_key_env: str | None = None
    """The name of the variable that holds the key. By default, the provider's usual one."""
    temperature: NonNegative | None = None
    top_p: Share | None = None
    max_tokens: Count = 4096
    reasoning_tokens: CountOrZero | None = None
    """Room on top of `max_tokens`. By default, only models that litellm lists as reasoning get any."""
    concurrency: Count = 16
    timeout: Positive = 600
    """Seconds for one attempt."""
    patience: NonNegative = 900
    """Seconds of failed attempts after which the run stops."""
    input_price: NonNegative | None = None
    """Dollars per million tokens, like `output_price`. By default, litellm's."""
    output_price: NonNegative | None = None

    def __post_init__(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise HardcaseError("Give both llm.input_price and llm.output_price, or neither.")
        self._endpoint(self.model)

    @property
    def name(self) -> str:
        last = re.split(r"[/\\]", self.model.rstrip("/\\"))[-1].removesuffix(".gguf")
        return re.sub(r"[^A-Za-z0-9._]+", "-", last)[:48].strip("-.") or "model"

    @property
    def is_model(self) -> bool:
        return True

    @property
    def identity(self) -> dict[str, object]:
        endpoint = self._endpoint(self.model)
        return {
            "model": endpoint.route,
            "api_base": endpoint.api_base,
            "temperature": self.temperature,
            "top_p": self.top_p,
            "max_tokens": self.max_tokens,
            "reasoning_tokens": self.reasoning_tokens,
        }

    def check(self, usd_capped: bool, replaying: bool = False, model: str | None = None) -> None:
        self._shared.usd_capped |= usd_capped
        if not replaying:
            self._endpoint(model or self.model).key()
        if usd_capped:
            self._tariff(model or self.model, required=True)

    def price(self, prompt_tokens: int, completion_tokens: int, model: str | None = None) -> float | None:
        tariff = self._tariff(model or self.model)
        return tariff.price(prompt_tokens, completion_tokens) if tariff else None

    async def answer(self, request: Request, meter: Meter) -> Reply:
        line = await self._line(request.model or self.model)
        sampling = {
            "temperature": self.temperature if request.temperature is None else request.temperature,
            "top_p": self.top_p,
            "seed": request.seed % 2**31,  # Some providers take no more than a signed 32-bit integer.
        }
        async with self._shared.slots:
            return await line.ask(request, {k: v for k, v in sampling.items() if v is not None}, meter)

    @cached_property
    def _shared(self) -> _Shared:
        return _Shared()

    async def _line(self, model: str) -> ChatLine:
        shared = self._shared
        if shared.loop is not (loop := asyncio.get_running_loop()):
            shared.loop, shared.lines = loop, {}
            shared.slots, shared.loading = asyncio.Semaphore(self.concurrency), asyncio.Lock()
        async with shared.loading:
            if model not in shared.lines:
                await library.ready()
                endpoint = self._endpoint(model)
                shared.lines[model] = ChatLine(
                    endpoint,
                    self._tariff(model, required=shared.usd_capped),
                    output_limit=self._output_limit(endpoint),
                    concurrency=self.concurrency,
                    timeout=self.timeout,
                    patience=self.patience,
                )
        return shared.lines[model]

    def _endpoint(self, model: str) -> Endpoint:
        endpoint = Endpoint.find(model, self.compatible, self.api_base, self.api_key_env)
        if model == self.model or self.api_base:
            return endpoint
        if endpoint.resolved_provider() == self._endpoint(self.model).resolved_provider():
            return endpoint
        # A role's model at another provider must not be sent this one's key.
        return Endpoint.find(model, False, None, None)

    def _tariff(self, model: str, required: bool = False) -> Tariff | None:
        given = None
        if self.input_price is not None and self.output_price is not None:
            given = Tariff.flat(self.input_price, self.output_price)
        tariff = given if given and model == self.model else Tariff.listed(self._endpoint(model)) or given
        if required and tariff is None:
            raise HardcaseError(
                f"{model} has no known price, so budget.usd cannot be kept. "
                "Give llm.input_price and llm.output_price, in dollars per million tokens."
            )
        return tariff

    def _output_limit(self, endpoint: Endpoint) -> int:
        """Providers count reasoning against the same limit as the answer."""
        if self.reasoning_tokens is not None:
            return self.max_tokens + self.reasoning_tokens
        entry = catalogue.look_up(endpoint)
        if not entry.get("supports_reasoning"):
            return self.max_tokens
        roomy = self.max_tokens + REASONING_TOKENS
        return max(self.max_tokens, min(roomy, int(entry.get("max_output_tokens") or roomy)))
