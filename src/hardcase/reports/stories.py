"""How a frozen program came to be: its ancestors, what each changed, and the prompts and replies."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardcase.reports.history import Call, Entry, History
from hardcase.reports.subjects import NO_MODEL, Subject

_LONGEST_TEXT = 20_000
_MOST_STEPS = 30


class Step(NamedTuple):
    entry: Entry
    changes: list[str]
    """From its first parent, as the lines of a unified diff."""
    exchange: list[tuple[str, str]]
    """Who spoke, and what they said."""
    cut: bool
    """The page had no room for its changes and exchange."""


class Story(NamedTuple):
    source: str
    steps: list[Step]
    """From the frozen program back."""
    untold: int
    """How many ancestors come before those."""


def story(subject: Subject, room: int) -> Story:
    """In about `room` characters. The frozen program and its own step are always told, if need be cut."""
    longest = min(_LONGEST_TEXT, room // 4)
    source = clipped(subject.source, longest)
    if subject.run is None or subject.candidate is None:
        return Story(source, [], 0)
    history, steps = History(subject.run.folder), list[Step]()
    lineage = history.lineage(subject.candidate)
    unread = NO_MODEL in subject.backbone
    room -= len(source)
    for entry, parent in zip(lineage[:_MOST_STEPS], [*lineage[1:], None], strict=False):
        entry = entry._replace(idea=clipped(entry.idea, 300))
        if room <= 0:
            steps.append(Step(entry, [], [], cut=True))
            continue
        changes = clipped("\n".join(_changes(parent, entry)), longest).splitlines() if parent else []
        # The mutator reads no prompt, so one is enough to show what a model would have been asked.
        calls = [] if steps and unread else history.calls(entry.id)
        exchange = [(who, clipped(text, longest)) for who, text in _exchange(calls, unread)]
        room -= sum(len(line) + 20 for line in changes) + sum(len(text) for _, text in exchange)
        steps.append(Step(entry, changes, exchange, cut=False))
    return Story(source, steps, len(lineage) - len(steps))


def clipped(text: str, longest: int) -> str:
    """Keeps both ends, since a prompt's request and a reply's code come last."""
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _changes(parent: Entry, child: Entry) -> list[str]:
    before, after = (clipped(each.source, _LONGEST_TEXT).splitlines() for each in (parent, child))
    return list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]


def _exchange(calls: Sequence[Call], unread: bool) -> Iterator[tuple[str, str]]:
    """The last attempt, which gave the program."""
    for call in calls[-1:]:
        prompt = "\n\n".join(f"[{each.role}]\n{each.content}" for each in call.messages)
        yield "Prompt, which the mutator does not read" if unread else "Prompt", prompt
        yield "Reply" if len(calls) == 1 else f"Reply, at attempt {len(calls)}", call.reply
