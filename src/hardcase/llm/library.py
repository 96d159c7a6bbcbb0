"""Loads litellm: late, because that takes seconds, and so that it neither fetches nor prints anything."""

import asyncio
import functools
import logging
import os
import warnings
from typing import Any

_ENVIRONMENT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",  # Any other mode loads a .env file.
}
_closers: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}


@functools.cache
def load() -> Any:
    os.environ.update(_ENVIRONMENT)
    import litellm

    litellm.suppress_debug_info = True
    # Its own messages may quote a key. Whatever matters reaches us as an exception.
    logging.getLogger("LiteLLM").disabled = True
    for name in ("httpx", "httpcore", "openai"):
        logging.getLogger(name).setLevel(logging.WARNING)
    return litellm


async def ready() -> None:
    """Loads litellm while the event loop goes on, and closes its connections when that loop ends."""
    await asyncio.to_thread(load)
    # Pydantic's remarks on litellm's own types.
    warnings.filterwarnings("ignore", r".*`ReadOnly` qualifier|Pydantic serializer warnings", UserWarning)
    loop = asyncio.get_running_loop()
    if loop not in _closers:
        _closers[loop] = loop.create_task(_close_when_cancelled())


async def _close_when_cancelled() -> None:
    """`asyncio.run` cancels and awaits the tasks that are left, which is the last chance to close sockets."""
    loop = asyncio.get_running_loop()
    try:
        await loop.create_future()
    finally:
        del _closers[loop]
        await load().close_litellm_async_clients()
        load().in_memory_llm_clients_cache.flush_cache()
