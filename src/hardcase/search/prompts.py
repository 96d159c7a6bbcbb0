"""Prompts are Jinja templates, found first in the user's folder and then in the method's."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Message

Prompt = tuple[Message, ...]


class Prompts:
    """A template's text is the user message. What it sets as `system` is the system message."""

    def __init__(self, folders: Sequence[Path], inline: Mapping[str, str], **constants: object) -> None:
        """`inline` are a one-file method's templates. They come before the last folder, the shared one."""
        loaders: list[jinja2.BaseLoader] = [
            jinja2.FileSystemLoader(each, encoding="utf-8-sig") for each in folders
        ]
        loaders.insert(-1, jinja2.DictLoader({f"{name}.md": text for name, text in inline.items()}))
        self._templates = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals.update(constants)
        self._templates.filters["fenced"] = _fenced
        self._templates.filters["number"] = lambda value: f"{value:.6g}"

    def contents(self) -> dict[str, str]:
        """Every template in force. Raises if one does not compile, before any call is paid for."""
        loader, contents = self._templates.loader, {}
        assert loader is not None
        for name in self._templates.list_templates(extensions=["md"]):
            try:
                contents[name] = loader.get_source(self._templates, name)[0].replace("\r\n", "\n")
                self._templates.parse(contents[name])
            except (jinja2.TemplateSyntaxError, UnicodeDecodeError) as error:
                raise HardcaseError(f"The prompt template {name} cannot be read: {error}") from None
        return contents

    def render(self, name: str, slots: dict[str, object]) -> Prompt:
        try:
            rendered = self._templates.get_template(f"{name}.md").make_module(slots)
        except jinja2.TemplateError as error:
            raise HardcaseError(f"The prompt template {name}.md cannot be filled: {error}") from None
        user = Message("user", str(rendered).strip())
        system = getattr(rendered, "system", "").strip()
        return (Message("system", system), user) if system else (user,)


def _fenced(source: str) -> str:
    """In a fence longer than any run of backticks inside, so that code stays code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}python\n{source.strip()}\n{fence}"
