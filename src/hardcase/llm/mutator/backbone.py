"""The mutator as a backbone."""

from hardcase.llm.backbone import Meter, Reply, Request, Spend
from hardcase.llm.mutator.breeding import breed
from hardcase.settings import settings

REVISION = 2
"""Raised with any change to the replies, so that runs of two revisions are never pooled as seeds."""


@settings
class Mutator:
    """Answers a request for a program from its structure alone, and never runs one."""

    @property
    def name(self) -> str:
        return "mutator"

    @property
    def is_model(self) -> bool:
        return False

    @property
    def identity(self) -> dict[str, object]:
        return {"revision": REVISION}

    def check(self, usd_capped: bool, replaying: bool = False, model: str | None = None) -> None:
        """Nothing can be missing."""

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        return 0.0

    async def answer(self, request: Request, meter: Meter) -> Reply:
        await meter.reserve(Spend(calls=1))
        idea, source = breed(request)
        return Reply(f"{{{idea}}}\n```python\n{source}\n```")
