"""The JSON in which RefineEvo's Planner and Reflector answer."""

import contextlib
import re
from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from hardcase.methods.advice import clipped


def _one_line(value: object) -> object:
    """Models often answer with a list of sentences."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = " ".join(value)
    return clipped(value) if isinstance(value, str) else value


Remark = Annotated[str, BeforeValidator(_one_line)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_one_line)]


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower_case)


def read_json[T](form: TypeAdapter[T], words: str) -> T | None:
    """The last code block that has the form or, failing that, what the outermost brackets hold."""
    blocks = [re.sub(r"\A\w*", "", block) for block in reversed(words.split("```")[1::2])]
    spans = [words[words.find(opening) : words.rfind(closing) + 1] for opening, closing in ("[]", "{}")]
    for text in (*blocks, *spans):
        with contextlib.suppress(ValidationError):
            return form.validate_json(text)
    return None
