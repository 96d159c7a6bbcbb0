"""Prompts are Jinja templates, found first in the user's folder and then in the method's."""

import difflib
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import jinja2
import jinja2.meta

from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Message

Prompt = tuple[Message, ...]

_BUILT_IN = Path(__file__).parents[1] / "methods" / "prompts"


class Prompts:
    """A template's text is the user message. What it sets as `system` is the system message."""

    def __init__(self, contents: Mapping[str, str], **constants: object) -> None:
        """`contents` has every template in force, by the name of its file."""
        self.contents = dict(sorted(contents.items()))
        self._templates = jinja2.Environment(
            loader=jinja2.DictLoader(self.contents),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals.update(constants)
        self._templates.filters["fenced"] = _fenced
        self._templates.filters["number"] = lambda value: f"{value:.6g}"

    def render(self, name: str, slots: dict[str, object]) -> Prompt:
        try:
            rendered = self._templates.get_template(f"{name}.md").make_module(slots)
        except jinja2.TemplateError as error:
            raise HardcaseError(f"The prompt template {name}.md cannot be filled: {error}") from None
        user = Message("user", str(rendered).strip())
        system = getattr(rendered, "system", "").strip()
        return (Message("system", system), user) if system else (user,)


def templates(method: Path, inline: Mapping[str, str], replacements: Path | None) -> dict[str, str]:
    """The shared templates, under a one-file method's `inline` ones, those beside it, and the user's.

    Raises if one does not compile, before any call is paid for.
    """
    contents = _folder(_BUILT_IN / "shared") | {f"{name}.md": text for name, text in inline.items()}
    contents |= _folder(method.parent / "prompts" / method.stem)
    if replacements:
        contents |= _replacing(replacements, sorted(contents))
    for name, text in contents.items():
        _included(name, text)
    return contents


def _replacing(folder: Path, known: Sequence[str]) -> dict[str, str]:
    """Only what a prompt can come to hold, so that a note in the folder does not make a run a new one."""
    names = [name for name in known if (folder / name).is_file()]
    if not names:
        raise HardcaseError(f"method.prompts={folder} holds none of {', '.join(known)}.")
    found = {}
    for name in names:
        found[name] = _read(folder / name)
        names += [
            each for each in _included(name, found[name]) if each not in names and (folder / each).is_file()
        ]
    # One folder may serve several methods.
    unused = {path.name for path in folder.glob("[!.]*")} - {
        *names,
        *(path.name for path in _BUILT_IN.glob("*/*")),
    }
    for name in sorted(unused):
        if meant := difflib.get_close_matches(name.lower(), set(known) - set(names), 1, 0.8):
            raise HardcaseError(
                f"{folder / name} replaces no template. Rename it {meant[0]}, or move it away."
            )
    return found


def _folder(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): _read(path) for path in folder.rglob("[!.]*.md")}


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise HardcaseError(f"The prompt template {path.name} cannot be read: {error}") from None


@cache
def _included(name: str, text: str) -> list[str]:
    try:
        return list(filter(None, jinja2.meta.find_referenced_templates(jinja2.Environment().parse(text))))
    except jinja2.TemplateSyntaxError as error:
        raise HardcaseError(f"The prompt template {name} cannot be read: {error}") from None


def _fenced(source: str) -> str:
    """In a fence longer than any run of backticks inside, so that code stays code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}python\n{source.strip()}\n{fence}"
