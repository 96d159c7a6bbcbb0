"""Where a model is reached, and with which key. The common providers are known without loading litellm."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from hardcase.errors import HardcaseError
from hardcase.llm import library

# litellm's plain OpenAI-style route: it passes any name through, and never reads OPENAI_API_KEY.
_COMPATIBLE = "hosted_vllm"
_KEYS = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}
_BARE_NAMES = {"openai": r"gpt-.*|o\d(-.*)?", "anthropic": r"claude-.*"}
_SHORTEST_KEY = 8
"""Shorter values are placeholders such as EMPTY, and hiding them would garble ordinary words."""


@dataclass(frozen=True)
class Endpoint:
    provider: str
    """litellm's name for it, or "" where only litellm can tell it from the model's name."""
    model: str
    api_base: str | None
    key_variable: str | None

    @classmethod
    def find(cls, model: str, compatible: bool, api_base: str | None, key_variable: str | None) -> Endpoint:
        if compatible:
            provider, model = _COMPATIBLE, re.sub(r"^(hosted_vllm|ollama|ollama_chat)/", "", model)
        elif "/" in model:
            provider, model = model.split("/", 1)
        else:
            provider = next((name for name, bare in _BARE_NAMES.items() if re.fullmatch(bare, model)), "")
        # litellm would follow these variables unasked, and the server has to be part of a run's identity.
        if not api_base:
            prefix = (provider or _provider_of(model)).upper()
            api_base = os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
        if provider == _COMPATIBLE and not api_base:  # litellm would turn to OpenAI's server
            raise HardcaseError("This model needs its server: llm.api_base=http://HOST:PORT/v1")
        if key_variable and not (
            re.fullmatch(r"[A-Z_][A-Z0-9_]*", key_variable) or key_variable in os.environ
        ):
            raise HardcaseError(
                "llm.api_key_env takes the name of an environment variable, not the key in it."
            )
        return cls(provider, model, _address(api_base) if api_base else None, key_variable)

    @property
    def route(self) -> str:
        """The name that litellm takes."""
        return f"{self.provider}/{self.model}" if self.provider else self.model

    @property
    def is_compatible(self) -> bool:
        return self.provider == _COMPATIBLE

    @property
    def hottest(self) -> float:
        """The highest temperature that the provider documents."""
        if self.is_compatible:
            return float("inf")
        return 1.0 if self.provider == "anthropic" or "claude" in self.model else 2.0

    @property
    def key_source(self) -> str:
        """What to check when the key is refused."""
        usual = " or ".join(_KEYS.get(self.provider, ()))
        other = "llm.api_key_env" if self.is_compatible else f"the credentials for {self.resolved_provider()}"
        return self.key_variable or usual or other

    def key(self) -> str | None:
        """None where litellm finds the credentials itself. Raises `HardcaseError` if they are missing."""
        variables = (self.key_variable,) if self.key_variable else _KEYS.get(self.provider, ())
        for variable in variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise HardcaseError(f"{variable} holds a character that no key has. Copy the key again.")
                return key
        if variables:
            hint = " For a server that takes no key, use llm=compatible."
            raise HardcaseError(
                f"{self.model} needs a key: set the environment variable {variables[0]}."
                + (hint if self.api_base and not self.key_variable else "")
            )
        if self.is_compatible:
            return "none"
        # Addresses and cloud settings have other sources that litellm's check does not know.
        report = library.load().validate_environment(f"{self.resolved_provider()}/{self.model}")
        missing = [name for name in report["missing_keys"] if name.endswith("_API_KEY")]
        if missing and not report["keys_in_environment"]:
            raise HardcaseError(f"{self.model} needs a key: set the environment variable {missing[0]}.")
        return None

    def resolved_provider(self) -> str:
        if self.provider in (_COMPATIBLE, *_KEYS):
            return self.provider
        return self.provider if self.provider in library.load().provider_list else _provider_of(self.route)

    def secrets(self) -> list[str]:
        """The key or, where litellm finds that itself, every value that it might send. The longest first."""
        suffixes = "_KEY", "_TOKEN", "_SECRET"
        guesses = {value.strip() for name, value in os.environ.items() if name.endswith(suffixes)}
        values = {key} if (key := self.key()) else guesses
        return sorted((value for value in values if len(value) >= _SHORTEST_KEY), key=len, reverse=True)


def _provider_of(route: str) -> str:
    litellm = library.load()
    try:
        return str(litellm.get_llm_provider(route)[1])
    except litellm.BadRequestError:
        raise HardcaseError(
            f"litellm knows no provider for the model {route}. Write llm.model=PROVIDER/NAME, "
            "or for a server of your own: llm=compatible llm.api_base=URL llm.model=NAME"
        ) from None


def _address(api_base: str) -> str:
    """No message repeats the address, which may hold a secret."""
    try:
        parts = urlsplit(api_base := api_base.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if "@" in api_base or "?" in api_base or "#" in api_base:
        raise HardcaseError(
            "llm.api_base is stored with every run, so it may hold no password or query. "
            "Put the key in an environment variable, and name that with llm.api_key_env."
        )
    if not usable:
        raise HardcaseError("llm.api_base must be an address such as http://127.0.0.1:8000/v1")
    return api_base.rstrip("/").removesuffix("/chat/completions")
