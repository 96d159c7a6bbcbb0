import ast
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardcase.errors import ProgramFault
from hardcase.llm.replies import MAX_CODE, MAX_IDEA, MAX_REPLY, extract_code, extract_idea, final_words
from hardcase.tasks.interface import find_entry

FINAL = "def priority(item, bins):\n    gap = bins - item\n    return -gap\n"
DRAFT = "def priority(item, bins):\n    return bins\n"
BROKEN = "def priority(item, bins):\n    return (bins\n"
HELPER = "def slack(item, bins):\n    return bins - item\n"
MAIN = "def priority(item, bins):\n    return -slack(item, bins)\n"
USAGE = "bins = [5, 7]\nscores = priority(3, bins)\nprint(scores)\n"


def fence(code, label="python"):
    return f"```{label}\n{code}```\n"


def named(code, name):
    return code.replace("priority", name)


def load(reply, function="priority"):
    exec(extract_code(reply, function, "stop"), namespace := {})
    return namespace[function]


WRAPPINGS = {
    "bare": FINAL,
    "fenced": fence(FINAL),
    "no label": fence(FINAL, ""),
    "another label": fence(FINAL, "text"),
    "a label with attributes": fence(FINAL, 'Python title="best.py"'),
    "tildes": f"~~~py\n{FINAL}~~~",
    "four backticks": f"````python\n{FINAL}````",
    "a fence in a fence": f"````markdown\nHere:\n{fence(FINAL)}````",
    "CRLF": f"Sure:\n{fence(FINAL)}Done.".replace("\n", "\r\n"),
    "a byte order mark": f"\ufeff{FINAL}",
    "a fence that is never closed": f"```python\n{FINAL}",
    "a fence that is never opened": f"{FINAL}```\nThat is all.",
    "fences on the lines of the code": f"Try this: ```python {FINAL.rstrip()}``` and see.",
    "a fence after words": f"Code: ```python\n{FINAL}```",
    "in a list": "1. The code:\n\n" + textwrap.indent(fence(FINAL), "   ") + "2. Done.",
    "in a quotation": textwrap.indent(fence(FINAL), "> "),
    "in tags": f"<code>\n{FINAL}</code>",
    "inline backticks": f"Use ```np.argmin``` in a ``` block, like so.\n{fence(FINAL)}See ```gap```.",
    "between prose": f"Here's my idea, from the\nstart: it's simple.\n\n{FINAL}\nIt isn't slow:\n- O(n)\n",
    "indented between prose": "Here:\n\n" + textwrap.indent(FINAL, "    ") + "\nThat's it.",
    "bare beside a fenced example": f"{FINAL}\nUse it so:\n{fence(USAGE)}",
    "bare after a formula": f"score = how tight the bin's fit is\n\n{FINAL}",
    "after a closed block": f"\n<think>\n{fence(DRAFT)}</think>\n{fence(FINAL)}",
    "bare after a closed block": f"<thinking>{fence(DRAFT)}</thinking>{FINAL}",
    "after a closing tag": f"Hmm.\n{fence(DRAFT)}</think>\n{fence(FINAL)}",
    "after a closing tag in an open fence": f"```python\n{DRAFT}</think>\n{fence(FINAL)}",
    "after bracketed reasoning": f"[THINK]{fence(DRAFT)}[/THINK]{fence(FINAL)}",
    "before a closed block": f"{fence(FINAL)}<think>{fence(DRAFT)}</think>",
    "before an unclosed block": f"{fence(FINAL)}<think>{fence(DRAFT)}",
    "a mention of the tag": f"No `<think>` needed.\n{fence(FINAL)}",
    "a correction": f"{fence(DRAFT)}Wait, that is wrong:\n{fence(FINAL)}",
    "a correction of broken code": fence(BROKEN) + fence(FINAL),
    "a correction in an open fence": f"```python\n{DRAFT}{fence(FINAL)}",
    "a correction under another name": fence(DRAFT) + fence(named(FINAL, "improved_priority")),
    "a correction with a lower version": fence(named(DRAFT, "priority_v2")) + fence(FINAL),
    "a correction that needs no helper": fence("import os\n" + HELPER + MAIN) + fence(FINAL),
    "the parent repeated": fence(named(DRAFT, "priority_v1") + named(FINAL, "priority_v2")),
    "a lone other name": fence(named(FINAL, "rank")),
    "an example below": fence(f"{FINAL}\n# Example\n{USAGE}"),
    "a bare example below": f"{FINAL}\n# Example\n{USAGE}",
    "an example in a second fence": fence(FINAL) + fence("import os\n" + USAGE),
    "an example's import": fence(f"import time\n\n{FINAL}\nstart = time.time()\n{USAGE}"),
    "a main guard": fence(f"{FINAL}\nif __name__ == '__main__':\n{textwrap.indent(USAGE, '    ')}"),
    "a main function": fence(f"{named(FINAL, 'rank')}\ndef main():\n    print(rank(1, 2))\n\nmain()\n"),
    "a test function": fence(FINAL) + fence("def test_priority():\n    assert priority(1, 2)\n"),
    "a driver": fence(FINAL) + fence("def pack(items):\n    return [priority(i, 9) for i in items]\n"),
    "a broken driver": fence(FINAL) + fence("def pack(items):\n    for each item, call it\n"),
    "output and a shell command": fence("pip install numpy\n", "bash") + fence(FINAL) + fence("[1 2]\n", ""),
    "the signature quoted again": fence(FINAL) + fence("def priority(item, bins):\n    ...\n"),
    "the def line quoted again": fence(FINAL) + "It starts:\n" + fence("def priority(item, bins):\n"),
    "a line quoted again": fence(FINAL) + "The key line:\n" + fence("    return -gap\n"),
}


@pytest.mark.parametrize("reply", WRAPPINGS.values(), ids=WRAPPINGS)
def test_the_final_program_comes_out_whole_and_alone(reply):
    assert extract_code(reply, "priority", "stop") == FINAL


PROGRAM = '''\
"""Tight fits first."""
from __future__ import annotations

import math  # for floor
from functools import cache

WEIGHT = 2; SHIFT = 1
SQUARES = {}
for n in range(9):
    SQUARES[n] = n * n


# Remembered between calls.
@cache
def square(n):
    return SQUARES[n]


def priority(item, bins):
    """Unlike </think> or

    ```python
    this
    ```
    """
    note = """
Not indented.
"""
    return Scale().of(
square(item)
) + LATE[0] + math.floor(bins)  # <think>
    # The end.


class Scale:
    def of(self, value):
        return WEIGHT * value + SHIFT


LATE = []
LATE.append(100)
'''


@pytest.mark.parametrize(
    "reply", [fence(PROGRAM), fence(PROGRAM + USAGE), PROGRAM, f"So:\n\n{PROGRAM}\nEnjoy!"]
)
def test_imports_helpers_constants_and_comments_stay(reply):
    if not reply.startswith("`"):
        reply = reply.replace("</think>", "`</think>`").replace("<think>", "`<think>`")
    assert extract_code(reply, "priority", "stop").replace("`<", "<").replace(">`", ">") == PROGRAM
    assert load(reply)(3, 0.5) == 119


@pytest.mark.parametrize(
    "reply",
    [
        fence(HELPER + MAIN),
        fence(HELPER) + "And then:\n" + fence(MAIN),
        fence(MAIN) + "It needs:\n" + fence(HELPER),
        fence(HELPER) + fence(named(MAIN, "rank")),
        fence(named(MAIN, "rank")) + fence(HELPER),
        f"First:\n{HELPER}\nThen:\n{MAIN}",
        fence(HELPER + DRAFT) + "Replace the main function:\n" + fence(MAIN),
        fence(HELPER.replace("-", "+") + MAIN) + "The helper's sign was wrong:\n" + fence(HELPER),
        fence("import operator\n") + fence(HELPER.replace("bins - item", "operator.sub(bins, item)") + MAIN),
        fence("K = 5\n" + DRAFT) + fence("K = 1\n" + FINAL.replace("-gap", "-K * gap")) + fence("K = 9\n"),
        fence((HELPER + MAIN).replace("slack", "priority_slack")),
        fence(named(HELPER + MAIN, "priority_v2").replace("slack", "priority")),
    ],
)
def test_a_program_in_parts_is_put_together(reply):
    assert load(reply)(3, 10) == -7


def test_renaming_follows_recursion_and_spares_strings_attributes_and_locals():
    reply = 'def real(n):\n    "real é"; return (n.real and real(n - 1)) + dict(real=1)["real"]\n'
    renamed = 'def solve(n):\n    "real é"; return (n.real and solve(n - 1)) + dict(real=1)["real"]\n'
    assert extract_code(reply, "solve", "stop") == renamed
    assert load("def score(x):\n    score, priority = x, 1\n    return score - priority\n")(5) == 4


@pytest.mark.parametrize(
    ("reply", "finish_reason", "status"),
    [
        ("", "stop", "no_code"),
        ("", "context_length", "no_code"),
        ("I would prefer tight bins, and define a score.", "stop", "no_code"),
        (f"<think>{fence(DRAFT)}", "stop", "no_code"),
        (f"<think>{fence(DRAFT)}</think>I give up.", "stop", "no_code"),
        (f"{fence(DRAFT)}</think>", "stop", "no_code"),
        ("x" * (MAX_REPLY + 1), "stop", "no_code"),
        (fence(FINAL + "#" * MAX_CODE + "\n"), "stop", "no_code"),
        (fence(BROKEN), "stop", "syntax"),
        (BROKEN, "stop", "syntax"),
        (fence(DRAFT) + fence(BROKEN), "stop", "syntax"),
        (fence(DRAFT) + fence(named(BROKEN, "priority_v2")), "stop", "syntax"),
        (fence(HELPER) + fence(named(BROKEN, "rank")), "stop", "syntax"),
        (fence("def slack(item, bins):\n    return (\n") + fence(MAIN), "stop", "syntax"),
        (fence(FINAL + "    break\n"), "stop", "syntax"),
        (fence(FINAL.replace("-gap", "\0")), "stop", "syntax"),
        (fence(FINAL.replace("-gap", "\ud800")), "stop", "syntax"),
        (fence(FINAL.replace("-gap", "(" * 9000 + ")" * 9000)), "stop", "syntax"),
        (fence(FINAL.replace("-gap", "-" * 90_000 + "1")), "stop", "syntax"),
        (fence("priority = 1\n"), "stop", "interface"),
        (fence(HELPER + named(FINAL, "rank")), "stop", "interface"),
        ("", "length", "truncated"),
        (f"<think>{fence(DRAFT)}", "length", "truncated"),
        (f"```python\n{FINAL}"[:-3], "length", "truncated"),
        (FINAL, "length", "truncated"),
        (f"```python\n{FINAL}", "content_filter", "truncated"),
        (f"{fence(DRAFT)}Better:\n```python\n{FINAL}", "length", "truncated"),
        (f"{fence(DRAFT)}Better:\n```python\nimport ma", "length", "truncated"),
        (f"{fence(HELPER)}Now the main", "length", "truncated"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_an_unusable_reply_names_its_fault(reply, finish_reason, status):
    with pytest.raises(ProgramFault) as fault:
        extract_code(reply, "priority", finish_reason)
    assert fault.value.status == status
    assert fault.value.detail.isprintable()


@pytest.mark.parametrize("rest", ["It works becau", "```python\nprint(priority(1, "])
def test_a_cut_after_the_finished_program_does_no_harm(rest):
    assert extract_code(fence(FINAL) + rest, "priority", "length") == FINAL


def test_no_cut_lets_part_of_a_program_or_a_draft_through():
    reply = f"<think>{fence(DRAFT)}</think>{{Tight bins.}}\n{fence(HELPER)}and\n{fence(MAIN)}{fence(USAGE)}"
    results = set()
    for end in range(len(reply) + 1):
        try:
            results.add(extract_code(reply[:end], "priority", "length"))
        except ProgramFault as fault:
            results.add(fault.status)
    assert results == {"truncated", extract_code(reply, "priority", "stop")}


def test_a_small_models_real_replies(shared):
    faults = []
    for line in (shared / "replies" / "smollm2-1.7b.jsonl").read_text().splitlines():
        record = json.loads(line)
        if function := record["function_name"]:
            try:
                code = extract_code(record["reply"], function, record["finish_reason"])
            except ProgramFault as fault:
                faults.append(fault.status)
            else:
                assert ast.parse(code).body[-1].name == function
                assert code.partition("(")[2].strip() in record["reply"]
    assert faults == ["truncated", "no_code", "interface"]


def test_published_programs_come_through_unchanged(shared):
    files = sorted((shared / "published").glob("*.py"))
    assert files
    for file in files:
        source = file.read_text()
        function = find_entry(ast.parse(source), "heuristics").name
        for reply in (source, f"Here it is.\n{fence(source)}"):
            assert ast.dump(ast.parse(extract_code(reply, function, "stop"))) == ast.dump(ast.parse(source))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (" plain\r\n", "plain"),
        ("<think>a</think>b<think>c</think>d", "bd"),
        ("a</think>b", "b"),
        ("a<think>b", "a"),
        ("<THINK>a<think>b</think>c</think>d", "d"),
    ],
)
def test_final_words(reply, words):
    assert final_words(reply) == words


@pytest.mark.parametrize(
    ("reply", "idea"),
    [
        ("{Prefer\n  tight bins.}\n" + fence(FINAL), "Prefer tight bins."),
        (FINAL + "\n{{Prefer tight bins.}}", "Prefer tight bins."),
        (r"With x_{max cap} in {0, 1}: \boxed{Weigh d_{ij} twice.}", "Weigh d_{ij} twice."),
        ("<think>{A first thought.}</think>{The last word.}", "The last word."),
        (fence("def f(x):\n    return {k for k in x}\n"), ""),
        ("def f(x):\n    return {k for k in x}\n", ""),
        ("{never closed", ""),
        ("{" + "long idea " * 99 + "}", ("long idea " * 99)[: MAX_IDEA - 3] + "..."),
    ],
    ids=range(8),
)
def test_extract_idea(reply, idea):
    assert extract_idea(reply) == idea


FRAGMENTS = st.sampled_from(
    [
        *(FINAL, DRAFT, BROKEN, HELPER, MAIN, USAGE, named(FINAL, "priority_v2"), named(MAIN, "main")),
        *("```", "```python\n", "\n```\n", "~~~", "<think>", "</think>", '"""', "{", "}", "(", ";", "#"),
        *("\n", "\r", "\f", "\t", "    ", "\\\n", "\0", "\ud800", "\u2028", "é", "@cache\n", "def ", "> "),
        *("priority = 1\n", "del priority\n", "from math import *\n", "class priority: pass\n", "global x\n"),
        *("def \\\n f(): return f\n", "def \ufb01t(): return \ufb01t\n", "async def slack(): pass\n"),
    ]
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.lists(FRAGMENTS | st.text(max_size=4), max_size=14).map("".join), st.sampled_from(["stop", "length"])
)
def test_any_reply_gives_a_program_or_a_named_fault(reply, finish_reason):
    final_words(reply).encode()
    assert len(extract_idea(reply).encode().decode()) <= MAX_IDEA
    try:
        code = extract_code(reply, "priority", finish_reason)
    except ProgramFault as fault:
        assert fault.status in ("no_code", "syntax", "interface", "truncated")
        assert fault.detail.isprintable()
    else:
        assert "priority" in [node.name for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)]
