"""FunSearch's prompt is a listing of versions to continue, and a reply may lean on what it lists."""

import ast
import contextlib
import re
import textwrap
from collections.abc import Sequence

from hardcase.errors import ProgramFault
from hardcase.llm.assembly import assemble
from hardcase.llm.replies import extract_code, final_words
from hardcase.syntax import walk
from hardcase.tasks.interface import Interface, find_entry

_FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)


def listing(sources: Sequence[str], interface: Interface) -> str:
    """The programs as versions 0, 1 and so on, and then the header of the next."""
    name, versions = interface.name, []
    for version, source in enumerate(sources):
        entry = find_entry(ast.parse(source), name).name
        versions.append(re.sub(rf"(?<![\w.]){entry}(?=\()", f"{name}_v{version}", source).strip())
    header = interface.signature.replace(f"def {name}(", f"def {name}_v{len(sources)}(", 1)
    if sources:
        header = header.partition('"""')[0] + f'"""Does better than `{name}_v{len(sources) - 1}`."""'
    return "\n\n\n".join([*versions, header])


def complete(
    interface: Interface, sources: Sequence[str], text: str, function: str, finish_reason: str
) -> str:
    """The whole program from a reply that holds all of it, only the function, or only its body.

    Helpers, constants and imports that it lacks come from the first of `sources` that has them.
    """
    source = _under_header(interface, text, finish_reason) or extract_code(text, function, finish_reason)
    for earlier in sources:
        source = assemble([earlier, source], function)
    return source


def _under_header(interface: Interface, text: str, finish_reason: str) -> str | None:
    """The program, if the reply is the body of the function."""
    words = final_words(text)
    if re.search(rf"def +{interface.name}(_v\d+)? *\(", words):
        return None
    # An unfenced body has lost its first line's indentation, with the rest of the reply's outer space.
    fenced = _FENCED.search(words)
    body = textwrap.indent(textwrap.dedent(fenced[1]), "    ") if fenced else f"    {words}"
    with contextlib.suppress(ProgramFault):
        source = extract_code(f"{interface.signature}\n{body}", interface.name, finish_reason)
        own = [
            node
            for node in find_entry(ast.parse(source), interface.name).body
            if not isinstance(node, ast.FunctionDef)
        ]
        if any(isinstance(part, ast.Return) for node in own for part in walk(node)):
            return source
    return None
