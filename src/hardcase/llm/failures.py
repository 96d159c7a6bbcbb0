"""Reads why an attempt failed. litellm's exception classes differ by provider, so this looks beneath them."""

import contextlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

Kind = Literal[
    "key",
    "quota",
    "model",
    "request",
    "context_length",
    "content_filter",
    "no_choices",
    "rate_limit",
    "server",
    "unreachable",
    "lost",
    "garbled",
]

_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits|funds)|exceeded your current quota|credit[_ ]balance"
    r"|billing[_ ]hard[_ ]limit|budget has been exceeded|spend(ing)?[_ ]limit|usage_limit_exceeded"
    r"|specified (workspace )?api usage limits",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ]api[_ ]key", re.IGNORECASE
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window|limit)|(prompt|input) is too long|request too large"
    r"|input token count.{0,40}exceeds|maximum model length",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management|exists risk)|invalid_prompt|inappropriate content"
    r"|(prompt|input|content|request) (was|has been) flagged",
    re.IGNORECASE,
)
# Gemini gives its wait in the body, under the same words that OpenAI uses for an empty account.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
# It gives a wait of seconds even when the day's quota is gone.
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"\w*PerDay')
_PARAMETER = re.compile(r"(?<![a-z])(temperature|top_?p|seed|max_tokens)(?![a-z])")
_PREFIXES = re.compile(r"^(litellm\.\w+: |\w+Error: |\w+Exception - )+")
_UNSUPPORTED = re.compile(r"max_completion_tokens|support|unknown|unrecognized|not permitted|not allowed")


@dataclass(frozen=True)
class Failure:
    kind: Kind
    reason: str
    """The provider's words. They may quote a key."""
    retry_after: float = 0.0

    @property
    def may_be_billed(self) -> bool:
        return self.kind in ("lost", "garbled")

    def refused_parameter(self, model: str) -> str | None:
        if self.kind != "request":
            return None
        words = self.reason.replace(model, "") if _PARAMETER.search(model.lower()) else self.reason
        words = words.lower()
        named = ["top_p" if name == "topp" else name for name in _PARAMETER.findall(words)]
        if "top_p" in named and re.search(r"\bboth\b|only one", words):
            return "top_p"
        if not named or (named[0] == "max_tokens" and not _UNSUPPORTED.search(words)):
            return None
        return str(named[0])


def diagnose(error: Exception) -> Failure:
    causes = {type(cause).__name__: cause for cause in _causes(error)}
    status = getattr(error, "status_code", None) or 500
    reason = _PREFIXES.sub("", str(error)).partition("Traceback")[0]
    if rejection := causes.get("HTTPStatusError"):
        response = getattr(rejection, "response")  # noqa: B009
        status, body = response.status_code, response.text
        wait = _retry_after(response.headers, body)
        reason = f"HTTP {status}: {_message(body)}"
    elif connection := causes.get("ConnectError") or causes.get("ConnectTimeout"):
        return Failure("unreachable", re.sub(r" ssl:(<.*?>|\w+)", "", str(connection)) or "no connection")
    elif any("Timeout" in name for name in causes):
        return Failure("lost", "no reply within llm.timeout")
    elif causes.keys() & {"ReadError", "WriteError", "RemoteProtocolError"}:
        return Failure("lost", "the connection was dropped")
    elif "no 'choices'" in reason:
        return Failure("no_choices", reason)
    elif status in (200, 422, 500):  # What litellm gives to a body that it cannot read.
        return Failure("garbled", reason)
    else:
        body, wait = reason, 0.0
    return Failure(_kind(status, body, wait, type(error).__name__), reason, wait)


def _kind(status: int, body: str, wait: float, verdict: str) -> Kind:
    if status in (408, 504, 524):
        return "lost"
    if status in (409, 425) or (status >= 500 and status != 501):
        return "server"
    if (
        status == 402
        or _DAILY_QUOTA.search(body)
        or (_NO_QUOTA.search(body) and not _RETRY_DELAY.search(body))
    ):
        return "quota"
    if status == 401 or _BAD_KEY.search(body):
        return "key"
    if status == 429 and (wait or "request too large" not in body.lower()):
        return "rate_limit"
    if status == 413 or verdict == "ContextWindowExceededError" or _TOO_LONG.search(body):
        return "context_length"
    if verdict == "ContentPolicyViolationError" or _FILTERED.search(body):
        return "content_filter"
    return "key" if status == 403 else "model" if status == 404 else "request"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _message(body: str) -> str:
    with contextlib.suppress(ValueError, RecursionError):
        found: Any = json.loads(body)
        for key in ("error", "message"):
            found = found.get(key, found) if isinstance(found, dict) else found
        if isinstance(found, str):
            return found
    return body


def _retry_after(headers: Mapping[str, str], body: str) -> float:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    with contextlib.suppress(ValueError, OverflowError):
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - time.time())
    return float(match[1]) if (match := _RETRY_DELAY.search(body)) else 0.0
