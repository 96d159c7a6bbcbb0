"""Texts to vectors, by a small local model or by any that litellm reaches.

An `Embedder` answers a request as a backbone does, and the reply's text is the packed vector. A request
holds one text, because a vector's last digits depend on the texts that are batched with it.
"""

import asyncio
import base64
import contextlib
import functools
import os
import re
import time
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hardcase.errors import HardcaseError
from hardcase.llm import catalogue, library
from hardcase.llm.backbone import Meter, Reply, Request
from hardcase.llm.catalogue import Tariff
from hardcase.llm.endpoint import Endpoint
from hardcase.llm.failures import Failure
from hardcase.llm.line import Line, Messages
from hardcase.settings import Count, NonNegative, Positive, settings

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"

Vector = NDArray[np.float32]
_Answer = Callable[[Request, Meter], Awaitable[Reply]]

_QUIET = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "LOGURU_AUTOINIT": "False",  # fastembed's log
}
_local_thread = ThreadPoolExecutor(1, "embeddings")


def unpack(reply: Reply) -> Vector:
    """Empty if the provider refused the text."""
    return np.frombuffer(base64.b64decode(reply.text), "<f4")


def _pack(vector: ArrayLike) -> str:
    return base64.b64encode(np.asarray(vector, "<f4").tobytes()).decode()


@dataclass
class _Opened:
    """The model is opened once in an event loop, so that a failure is met once too."""

    model: asyncio.Task[_Answer] | None = None


@settings
class Embedder:
    """`model` is `local`, or a litellm name. The other settings are those of a `LanguageModel`."""

    model: str
    compatible: bool
    api_base: str | None
    api_key_env: str | None
    input_price: NonNegative | None
    concurrency: Count
    timeout: Positive
    patience: NonNegative

    @property
    def is_local(self) -> bool:
        return self.model == "local" and not self.compatible

    @functools.cached_property
    def identity(self) -> dict[str, object]:
        if self.is_local:
            return {"model": LOCAL_MODEL}
        with _own_settings_named():
            return {"model": self._endpoint.route, "api_base": self._endpoint.api_base}

    def check(self, usd_capped: bool, replaying: bool = False) -> None:
        """Raises `HardcaseError` for a missing key or price. Sends and downloads nothing."""
        if self.is_local:
            return
        with _own_settings_named():
            if not replaying:
                self._endpoint.key()
            if usd_capped and self._tariff() is None:
                raise HardcaseError(
                    f"{self.model} has no known price, so budget.usd cannot be kept. "
                    "Give llm.input_price, in dollars per million tokens."
                )

    def price(self, tokens: int) -> float | None:
        """For a remote model. In dollars, or None where it has no price."""
        with _own_settings_named():
            tariff = self._tariff()
        return tariff.price(tokens, 0) if tariff else None

    async def answer(self, request: Request, meter: Meter) -> Reply:
        opened, loop = self._opened, asyncio.get_running_loop()
        if opened.model is None or opened.model.get_loop() is not loop:
            opened.model = loop.create_task(_open_local() if self.is_local else self._open_remote())
        with _own_settings_named():
            return await (await opened.model)(request, meter)

    @functools.cached_property
    def _opened(self) -> _Opened:
        return _Opened()

    @functools.cached_property
    def _endpoint(self) -> Endpoint:
        return Endpoint.find(self.model, self.compatible, self.api_base, self.api_key_env)

    def _tariff(self) -> Tariff | None:
        if self.input_price is not None:
            return Tariff.flat(self.input_price, 0)
        listed = catalogue.look_up(self._endpoint).get("input_cost_per_token")
        return Tariff.flat(1e6 * listed, 0) if listed else None

    async def _open_remote(self) -> _Answer:
        await library.ready()
        # For OpenAI's embeddings litellm reads `max_retries=0` as this default.
        library.load().DEFAULT_MAX_RETRIES = 0
        line = _EmbeddingLine(
            self._endpoint,
            self._tariff(),
            output_limit=0,
            concurrency=self.concurrency,
            timeout=self.timeout,
            patience=self.patience,
        )
        return lambda request, meter: line.ask(request, {}, meter)


@contextlib.contextmanager
def _own_settings_named() -> Iterator[None]:
    """The code that is shared with language models names their settings. The error keeps its class."""
    try:
        yield
    except HardcaseError as error:
        message = str(error).replace("llm=compatible", "llm.compatible=true")
        raise type(error)(re.sub(r"(?<![\w./-])llm\.(?=[a-z_]{5})", "method.embeddings.", message)) from None


class _EmbeddingLine(Line):
    async def _send(self, messages: Messages, parameters: dict[str, float], **connection: object) -> Any:
        response = await library.load().aembedding(input=[messages[0]["content"]], **connection)
        try:
            vector = np.asarray_chkfinite(response.data[0]["embedding"], np.float32).reshape(-1)
        except LookupError, TypeError, ValueError:
            return Failure("garbled", "the reply holds no vector of numbers")
        return vector, getattr(response.usage, "prompt_tokens", 0)

    def _read(self, response: Any, messages: Messages) -> Reply:
        vector, tokens = response
        tokens = tokens or library.load().token_counter(text=messages[0]["content"])
        return Reply(_pack(vector), prompt_tokens=tokens, usd=self._price(tokens, 0))


async def _open_local() -> _Answer:
    in_thread = functools.partial(asyncio.get_running_loop().run_in_executor, _local_thread)
    await in_thread(_local_model)
    return lambda request, _: in_thread(_embed_locally, request.messages[0].content)


def _embed_locally(text: str) -> Reply:
    started = time.monotonic()
    (vector,) = _local_model().embed([text])
    return Reply(_pack(vector), seconds=time.monotonic() - started)


@functools.cache
def _local_model() -> Any:
    import pooch

    cache = pooch.os_cache("hardcase") / "models"
    try:
        return _fastembed()(LOCAL_MODEL, str(cache), threads=1, providers=["CPUExecutionProvider"])
    except OSError, ValueError:
        raise HardcaseError(
            f"Cannot download the embedding model {LOCAL_MODEL} (90 MB) from Hugging Face to {cache}. Check "
            "the connection and that folder, then run the same command to go on."
        ) from None


@functools.cache
def _fastembed() -> Any:
    os.environ.update(_QUIET)
    warnings.filterwarnings("ignore", "Cannot enable progress bars")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(LOCAL_MODEL, PoolingType.MEAN, True, ModelSource(hf=LOCAL_MODEL), dim=384)
    return TextEmbedding
