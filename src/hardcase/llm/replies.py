"""Takes the final program, or the final words, from a reply."""

import keyword
import re
from collections.abc import Iterator

from hardcase.errors import ProgramFault
from hardcase.llm.assembly import DEFINITION, assemble

MAX_REPLY = 1_000_000
"""In characters, reasoning included: about 250,000 tokens."""
MAX_CODE = 100_000
"""In characters, over all of a reply's code blocks."""
MAX_IDEA = 400

_CUT_SHORT = ("length", "max_tokens", "content_filter")
_TAG_OR_FENCE = re.compile(
    r"```+|(?<![`'\"])(?:<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)(?-i:THINK)\])", re.IGNORECASE
)
_FENCE = re.compile(r"```+|^[ \t]*~~~+")
_LABEL = re.compile(r"^(?:python3?|py)[ \t]+", re.IGNORECASE)
_STATEMENT = re.compile(
    r"(?:def|class) +\w+ *[(:\[]|import [\w.]+(?: as \w+)?(?:, *[\w.]+(?: as \w+)?)* *(?:[#;]|$)"
    r"|from [\w.]+ import |@\w|\w+(?:, *\w+)*(?:\[[^=]*\]|: *[\w.\[\]]+)? *[-+*/]?=[^=]"
)
_SEQUEL = re.compile(r"[#)\]}]|(?:\w+\.)*[a-z_]\w*\(.*\)$|(?:if|elif|else|for|while|with|try|except)\b.*:$")


def final_words(text: str) -> str:
    """The reply without its reasoning.

    A block that is never closed runs to the end, and one that was never opened starts at the beginning.
    """
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    kept: list[str] = []
    start, thinking, fenced = 0, False, False
    for mark in _TAG_OR_FENCE.finditer(text):
        if mark[0].startswith("`"):
            fenced = not (fenced or thinking)
        elif fenced and text[mark.start() - 1] != "\n" and text[mark.end() : mark.end() + 2] != "\n\n":
            continue  # The program only mentions the tag.
        elif mark[1] or mark[2]:
            if not thinking:
                kept.clear()
            start, thinking, fenced = mark.end(), False, False
        elif not thinking:
            kept.append(text[start : mark.start()])
            thinking, fenced = True, False
    if not thinking:
        kept.append(text[start:])
    return "".join(kept).removeprefix("\ufeff").strip()


def extract_code(text: str, function: str, finish_reason: str = "stop") -> str:
    """The source of the reply's final program, with its entry function named `function`.

    Raises `ProgramFault` with the status no_code, syntax, interface or truncated.
    """
    if len(text) > MAX_REPLY:
        raise ProgramFault("no_code", f"the reply is longer than {MAX_REPLY:,} characters")
    blocks, unfinished = _code(final_words(text))
    if sum(map(len, blocks)) > MAX_CODE:
        raise ProgramFault("no_code", f"the reply's code is longer than {MAX_CODE:,} characters")
    if finish_reason not in _CUT_SHORT:
        if not blocks:
            why = "" if finish_reason == "stop" else f" (it ended with {finish_reason[:40]!r})"
            raise ProgramFault("no_code", f"the reply holds no code{why}")
        return assemble(blocks, function)

    # Code that parses may still be half a function, and a lone function may be a helper of what was to come.
    cause = "the content filter" if finish_reason == "content_filter" else "the token limit (llm.max_tokens)"
    truncated = ProgramFault("truncated", f"{cause} ended the reply before its program was complete")
    entry = rf"\b{re.escape(function)}(?:_v\d+)? *\("
    if unfinished:
        last = blocks.pop()
        if DEFINITION.search(last) or not re.search(entry, last):
            raise truncated
    if not any(re.search(f"def +{entry}", block) for block in blocks):
        raise truncated
    return assemble(blocks, function)


def extract_idea(text: str) -> str:
    """The first sentence in curly braces outside the code, on one line, or ""."""
    pieces = list(_pieces(final_words(text[:MAX_REPLY])))
    prose = [piece for piece, fenced in pieces if not fenced]
    if not any(fenced and DEFINITION.search(piece) for piece, fenced in pieces):
        prose = [run for piece in prose for run, is_code in _runs(piece) if not is_code]
    words = "\n".join(prose)
    depth = start = 0
    for brace in re.finditer(r"[{}]", words):
        if brace[0] == "{":
            start = start if depth else brace.start()
            depth += 1
        elif depth and not (depth := depth - 1):
            idea = " ".join(words[start + 1 : brace.start()].split())
            while idea.startswith("{") and idea.endswith("}") and len(idea) <= 4 * MAX_IDEA:
                idea = idea[1:-1].strip()
            # Subscripts in formulas and sets such as {0, 1} are not sentences.
            if words[start - 1 : start] not in ("_", "^") and re.search(r"[^\W\d_]{2} \w|[^\0-\u2e7f]", idea):
                return idea if len(idea) <= MAX_IDEA else idea[: MAX_IDEA - 3] + "..."
    return ""


def _code(words: str) -> tuple[list[str], bool]:
    """The blocks of code, and whether the last runs to the end of the reply."""
    pieces = list(_pieces(words))
    if not any(fenced and DEFINITION.search(piece) for piece, fenced in pieces):
        pieces = [run for piece, fenced in pieces for run in ([(piece, True)] if fenced else _runs(piece))]
    return [_dedent(piece) for piece, is_code in pieces if is_code], pieces[-1][1]


def _pieces(words: str) -> Iterator[tuple[str, bool]]:
    """Prose and fenced text in turn, each with whether it is fenced. A closed fence is followed by prose."""
    lines: list[str] = []
    fence, margin, quoted = "", 0, False
    if re.search(r"^> ?```", words, re.MULTILINE):
        words = re.sub(r"^> ?", "", words, flags=re.MULTILINE)
    for line in words.split("\n"):
        in_docstring = quoted and _indent(line) > (margin if fence else 0)
        marks = [] if in_docstring else list(_FENCE.finditer(line))
        if fence:
            mark = marks[-1] if marks else None
            if mark is None or not mark[0].strip().startswith(fence):
                lines.append(line)
                quoted ^= line.count('"""') % 2 == 1
                continue
            before, after = line[: mark.start()], line[mark.end() :]
            in_text = before.lstrip().startswith("#") or (after.strip() and re.search("[#'\"]", before))
            if in_text or len(marks) > 1:
                lines.append(line)
                continue
            yield "\n".join([*lines, before]), True
            if re.fullmatch(r"python3?|py", after.strip()):  # A new block, and the last was left open.
                lines, quoted = [], False
            else:
                lines, fence, quoted = [after], "", False
        elif len(marks) % 2 and _opens(before := line[: marks[-1].start()], after := line[marks[-1].end() :]):
            if not after.strip() and not before.strip() and lines and _ends_in_function(lines):
                yield "\n".join(lines), False  # This closes a fence that was never opened.
                lines = []
                continue
            yield "\n".join([*lines, before]), False
            code = _LABEL.sub("", after.strip())
            lines = [code] if _STATEMENT.match(code) and not code.startswith("title") else []
            fence, margin, quoted = marks[-1][0].strip(), _indent(line), False
        elif len(marks) == 2 and DEFINITION.match(
            code := _LABEL.sub("", line[marks[0].end() : marks[1].start()].strip())
        ):
            yield "\n".join([*lines, line[: marks[0].start()]]), False
            yield code, True
            lines = [line[marks[1].end() :]]
        else:
            lines.append(line)
            quoted ^= line.count('"""') % 2 == 1
    yield "\n".join(lines), bool(fence)


def _opens(before: str, after: str) -> bool:
    """Whether backticks start a block, and are not just a word in a sentence."""
    after = after.strip()
    if after in ("markdown", "md"):
        return False  # It wraps prose, which has fences of its own.
    return not before.strip() or bool(re.fullmatch(r"\w*", after) or _STATEMENT.match(_LABEL.sub("", after)))


def _ends_in_function(lines: list[str]) -> bool:
    return lines[-1].lstrip().startswith("return ") and _indent(lines[-1]) > 0


def _runs(prose: str) -> Iterator[tuple[str, bool]]:
    """Unfenced text as runs of lines, each with whether it is code."""
    lines: list[str] = []
    margin: int | None = None
    quoted = False
    for line in prose.split("\n"):
        text, indent = line.strip(), _indent(line)
        if margin is not None and text and not quoted and indent <= margin:
            if not (_is_statement(text) or _SEQUEL.match(text)):
                yield "\n".join(lines), True
                lines, margin = [], None
        elif margin is None and _is_statement(text):
            comments = len(lines)
            while comments and lines[comments - 1].lstrip().startswith("# "):
                comments -= 1
            yield "\n".join(lines[:comments]), False
            lines, margin = lines[comments:], indent
        quoted ^= margin is not None and line.count('"""') % 2 == 1
        lines.append(line)
    yield "\n".join(lines), margin is not None


def _is_statement(text: str) -> bool:
    if words := re.match(r"\w+ = (\w+) (\w+)", text):  # As in "score = how tight the fit is".
        return any(map(keyword.iskeyword, words.groups()))
    return text.startswith('"""') or bool(_STATEMENT.match(text))


def _dedent(block: str) -> str:
    """Takes the first statement's indentation off every line, and leaves less indented strings alone."""
    lines = block.split("\n")
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = _indent(first)
    return "\n".join(line[min(margin, _indent(line)) :] for line in lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
