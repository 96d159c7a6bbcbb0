"""Against any OpenAI-style server, such as llama-server. A small model proves the wiring and no more.

HARDCASE_TEST_API_BASE=http://127.0.0.1:8080/v1 pytest -m real_model
"""

import asyncio
import os
from unittest.mock import create_autospec

import pytest

from hardcase.llm.backbone import Message, Meter, Request
from hardcase.llm.client import LanguageModel
from hardcase.llm.replies import extract_code

pytestmark = pytest.mark.real_model


def ask(prompt, max_tokens):
    if not (api_base := os.environ.get("HARDCASE_TEST_API_BASE")):
        pytest.skip("needs a server at HARDCASE_TEST_API_BASE")
    name = os.environ.get("HARDCASE_TEST_MODEL", "smol")
    model = LanguageModel(
        model=name, compatible=True, api_base=api_base, temperature=0, max_tokens=max_tokens
    )
    model.check(usd_capped=False)
    meter = create_autospec(Meter, instance=True)
    request = Request(role="generator", messages=(Message("user", prompt),), seed=0)
    return asyncio.run(model.answer(request, meter)), meter.reserve.call_args.args[0]


def test_a_reply_becomes_a_program_within_its_reservation():
    reply, worst = ask("Write a Python function add(a, b) that returns the sum of a and b.", 200)
    assert "def add(a" in extract_code(reply.text, "add", reply.finish_reason)
    assert 0 < reply.prompt_tokens + reply.completion_tokens <= worst.tokens
    assert (reply.usd, reply.dropped) == (None, ())


def test_the_server_keeps_to_the_output_limit():
    reply, _ = ask("Tell a long story.", 5)
    assert (reply.finish_reason, reply.completion_tokens) == ("length", 5)


def test_a_prompt_beyond_the_context_gives_an_empty_reply():
    reply, _ = ask("word " * 300_000, 5)
    assert (reply.text, reply.finish_reason) == ("", "context_length")
