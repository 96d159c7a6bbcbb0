"""What the engine and a backbone exchange."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Intent = Literal["new", "explore", "refine", "tune", "combine", "simplify", "deepen"]
"""`deepen` asks for more computation on each instance, in return for a better answer."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """A language model reads the messages. The mutator reads the structure."""

    role: str
    """Who is asked, in the method's terms: generator, critic, planner..."""
    messages: tuple[Message, ...]
    seed: int
    intent: Intent | None = None
    """What kind of program is wanted, or None for advice in words."""
    parents: tuple[str, ...] = ()
    """Their source code, the main parent first."""
    function: str = ""
    """The name of the function to write."""
    signature: str = ""
    """Its `def` line and docstring."""
    starter: str | None = None
    """The run's starter program, if it has one."""
    temperature: float | None = None
    """Replaces the backbone's own for this request, and so does `model`."""
    model: str | None = None


class Spend(NamedTuple):
    calls: int = 0
    tokens: int = 0
    usd: float = 0.0


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str = "stop"
    prompt_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = 0.0
    """None where the model has no price."""
    seconds: float = 0.0
    dropped: tuple[str, ...] = ()
    """Sampling parameters that the provider refused, and that the call went without."""


class Meter(Protocol):
    """Keeps one request inside the run's caps. The engine settles it when the reply comes."""

    async def reserve(self, worst: Spend) -> None:
        """Called just before each attempt is sent. Waits for room, and raises if there will be none."""

    def refund(self) -> None:
        """The attempt was turned away, so it cost nothing."""

    def forfeit(self) -> None:
        """The attempt may have been billed but brought no reply, so it keeps its reservation."""


class Backbone(Protocol):
    @property
    def name(self) -> str:
        """Names the backbone in folders, tables and frozen files."""

    @property
    def is_model(self) -> bool:
        """False for the mutator, which gives no advice and costs nothing."""

    @property
    def identity(self) -> dict[str, object]:
        """The settings that change replies. They go into the run's hash."""

    def check(self, usd_capped: bool, replaying: bool = False, model: str | None = None) -> None:
        """Raises `HardcaseError` for what would stop a run, such as a missing key. Sends nothing.

        When `replaying`, stored replies may answer everything, so the key is not needed until one is missing.
        `model` is one that requests will name in place of the backbone's own.
        """

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """In dollars, or None where the model has no price."""

    async def answer(self, request: Request, meter: Meter) -> Reply:
        """Raises `HardcaseError` when no reply can be had, which stops the run resumably."""
