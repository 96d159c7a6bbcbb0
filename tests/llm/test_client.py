"""The client, through litellm, against a scripted server. Every model here has its address on loopback."""

import asyncio
import json
import logging
import os
import re
import socket
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf
from pydantic import ValidationError

from hardcase.errors import HardcaseError
from hardcase.llm import library, line, traffic
from hardcase.llm.backbone import Message, Request
from hardcase.llm.catalogue import Tariff
from hardcase.llm.client import LanguageModel
from hardcase.llm.endpoint import Endpoint
from tests.support.model_server import ModelServer, Response

ROOT = Path(__file__).parents[2]
KEY = "k3y-0123456789abcdef"
UNUSED = "http://127.0.0.1:1/v1"  # For tests that send nothing.
FINE_TUNED = "ft:gpt-4o-mini-2024-07-18:lab::abc"


@pytest.fixture(autouse=True)
def quick_and_keyless(monkeypatch):
    monkeypatch.setattr(traffic, "FIRST_PAUSE", 0.01)
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)


class Ledger:
    """A meter that insists on one reservation at a time."""

    def __init__(self):
        self.events = []
        self.held = None

    async def reserve(self, worst):
        assert self.held is None
        self.held = worst
        self.events.append("reserve")

    def refund(self):
        self._release("refund")

    def forfeit(self):
        self._release("forfeit")

    def _release(self, event):
        assert self.held is not None
        self.held = None
        self.events.append(event)


def request(text="Write it.", seed=7, **fields):
    return Request(role="generator", messages=(Message("user", text),), seed=seed, **fields)


def local(server, **settings):
    return LanguageModel(**{"model": "org/small", "compatible": True, "api_base": server.url, **settings})


def ask(model, meter=None, /, **fields):
    return asyncio.run(model.answer(request(**fields), meter or Ledger()))


def ask_many(model, count):
    async def all_at_once():
        calls = [model.answer(request(seed=seed), Ledger()) for seed in range(count)]
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(all_at_once())


def in_turn(*responses):
    """The last is repeated."""
    left = list(responses)
    return lambda body: left.pop(0) if len(left) > 1 else left[0]


def said(caplog):
    assert {record.name for record in caplog.records} <= {"hardcase"}
    return caplog.messages


def preset(name, *overrides):
    with initialize_config_dir(str(ROOT / "conf"), version_base="1.3"):
        config = compose(overrides=[f"+llm={name}", *overrides])
    sampling = {"temperature": 0.7, "top_p": 0.95, "max_tokens": 2048}
    whole = OmegaConf.create({"llm": config.llm, "protocol": {"sampling": sampling}})
    settings = OmegaConf.to_container(whole.llm, resolve=True, throw_on_missing=True)
    assert settings.pop("_target_") == "hardcase.llm.client.LanguageModel"
    assert settings.keys() == LanguageModel.__dataclass_fields__.keys()
    return LanguageModel(**settings)


def in_dialect(body):
    """Ten tokens in and twenty out, in the format that the request came in."""
    if "contents" in body:
        candidate = {"content": {"role": "model", "parts": [{"text": "done"}]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 20, "totalTokenCount": 30}
        return Response(body={"candidates": [candidate], "usageMetadata": usage})
    if body["model"].startswith("claude"):
        if "temperature" in body and "top_p" in body:
            return Response("`temperature` and `top_p` cannot both be specified for this model.", 400)
        reply = {"id": "1", "type": "message", "role": "assistant", "model": body["model"]}
        reply |= {"content": [{"type": "text", "text": "done"}], "stop_reason": "end_turn"}
        return Response(body={**reply, "usage": {"input_tokens": 10, "output_tokens": 20}})
    return Response("done", usage=(10, 20))


# Presets, keys and identity


@pytest.mark.parametrize(
    ("name", "variable", "dropped"),
    [
        ("gpt-4o", "OPENAI_API_KEY", ()),
        ("gpt-4o-mini", "OPENAI_API_KEY", ()),
        ("gpt-6-luna", "OPENAI_API_KEY", ("temperature", "top_p")),
        ("deepseek", "DEEPSEEK_API_KEY", ("temperature",)),
        ("claude", "ANTHROPIC_API_KEY", ("top_p", "seed")),
        ("gemini", "GEMINI_API_KEY", ()),
    ],
)
def test_a_hosted_preset_asks_for_its_key_and_is_priced(name, variable, dropped, monkeypatch):
    with ModelServer(in_dialect) as server:
        model, meter = preset(name, f"llm.api_base={server.url}"), Ledger()
        with pytest.raises(HardcaseError, match=variable):
            model.check(usd_capped=False)
        monkeypatch.setenv(variable, f"{KEY}\r\n")
        model.check(usd_capped=True)
        reply = ask(model, meter)
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("done", 10, 20)
    assert reply.dropped == dropped
    assert 0 < reply.usd <= model.price(10, 20) * (1 + 1e-9) < meter.held.usd
    assert {KEY, f"Bearer {KEY}"} & set(server.headers[-1].values())


@pytest.mark.parametrize(("name", "usd"), [("compatible", None), ("ollama", 0)])
def test_a_local_preset_takes_a_plain_name_and_is_sent_no_key(name, usd, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_dialect) as server:
        model = preset(name, f"llm.api_base={server.url}", "llm.model=openai/gpt-4o")
        model.check(usd_capped=False)
        assert ask(model).usd == usd
    assert server.requests == [
        {
            "model": "openai/gpt-4o",
            "messages": [{"role": "user", "content": "Write it."}],
            "temperature": 0.7,
            "top_p": 0.95,
            "max_tokens": 2048,
            "seed": 7,
        }
    ]
    assert KEY not in str(server.headers)


def test_a_key_goes_to_a_compatible_server_when_it_is_named(monkeypatch):
    with ModelServer(in_turn("done")) as server:
        model = local(server, api_key_env="LAB")
        with pytest.raises(HardcaseError, match="LAB"):
            model.check(usd_capped=False)
        monkeypatch.setenv("LAB", KEY)
        ask(model)
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("anthropic/claude-sonnet-4-6", "ANTHROPIC_API_KEY"),
        ("claude-sonnet-4-6", "ANTHROPIC_API_KEY"),
        ("groq/llama-3.3-70b-versatile", "GROQ_API_KEY"),
        ("nobody/nothing", "no provider"),
        ("nothing", "no provider"),
    ],
)
def test_the_key_follows_the_model_and_not_the_preset(name, cause, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(HardcaseError, match=cause):
        preset("gpt-4o", f"llm.model={name}", f"llm.api_base={UNUSED}").check(usd_capped=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "settings",
    [
        {"api_base": f"http://me:{KEY}@127.0.0.1/v1"},
        {"api_base": f"http://127.0.0.1/v1?key={KEY}"},
        {"api_base": KEY},
        {"api_base": "http://127.0.0.1:port"},
        {"api_key_env": KEY},
        {"compatible": True},
        {"model": "hosted_vllm/small"},
        {"input_price": 1},
    ],
)
def test_bad_settings_are_refused_without_repeating_a_secret(settings):
    with pytest.raises(HardcaseError, match=r"llm\.") as refusal:
        LanguageModel(**{"model": "gpt-4o", **settings})
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize("settings", [{"concurrency": 0}, {"top_p": 2}, {"max_tokens": None}, {"model": " "}])
def test_values_out_of_range_are_refused(settings):
    with pytest.raises(ValidationError):
        LanguageModel(**{"model": "gpt-4o", **settings})


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("anthropic/claude-sonnet-4-6", "claude-sonnet-4-6"),
        ("qwen3:8b", "qwen3-8b"),
        ("/models/Smol 135M.gguf", "Smol-135M"),
        ("a/..", "model"),
    ],
)
def test_the_name_is_fit_for_a_folder(model, name):
    assert LanguageModel(model=model, compatible=True, api_base=UNUSED).name == name


def test_identity_holds_what_changes_replies_and_nothing_else(monkeypatch):
    def identity(**settings):
        return json.dumps(LanguageModel(**{"model": "gpt-4o", **settings}).identity)

    same = {"concurrency": 2, "timeout": 1, "patience": 1, "input_price": 1, "output_price": 1}
    assert identity() == identity(**same, api_key_env="OTHER") == identity(model="openai/gpt-4o")
    changes = {"model": "o3", "api_base": UNUSED, "temperature": 0, "top_p": 1, "max_tokens": 9}
    assert len({identity(), *(identity(**{name: value}) for name, value in changes.items())}) == 6
    monkeypatch.setenv("OPENAI_BASE_URL", f"{UNUSED}/")
    assert identity() == identity(api_base=UNUSED)


@pytest.mark.parametrize(
    ("name", "variable"), [(FINE_TUNED, "OPENAI_BASE_URL"), ("command-nightly", "COHERE_API_BASE")]
)
def test_a_server_in_the_environment_counts_for_a_name_without_a_provider(name, variable, monkeypatch):
    assert LanguageModel(model=name).identity["api_base"] is None
    monkeypatch.setenv(variable, UNUSED)
    assert LanguageModel(model=name).identity["api_base"] == UNUSED


# Money


def test_a_listed_price_matches_the_providers(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn(Response("done", usage=(200, 1000)))) as server:
        reply = ask(LanguageModel(model="gpt-4o", api_base=server.url))
    assert reply.usd == pytest.approx(200 * 2.5e-6 + 1000 * 10e-6)


@pytest.mark.parametrize("name", ["openai/unheard-of", "gemini/gemini-exp-1206"])
def test_a_dollar_cap_needs_a_price(name, monkeypatch):
    monkeypatch.setenv("LAB", KEY)
    model = LanguageModel(model=name, api_base=UNUSED, api_key_env="LAB")
    assert model.price(1, 1) is None
    with pytest.raises(HardcaseError, match=r"llm\.input_price"):
        model.check(usd_capped=True)


def test_a_given_price_is_used_and_the_reservation_covers_the_worst_reply():
    prompt = "\N{SNOWMAN}" * 500
    worst = Response("done", usage=(len(prompt.encode()) + 30, 100))
    with ModelServer(in_turn(worst)) as server:
        model, meter = local(server, input_price=2, output_price=10, max_tokens=100), Ledger()
        model.check(usd_capped=True)
        reply = ask(model, meter, text=prompt)
    assert reply.usd == pytest.approx(1530 * 2e-6 + 100 * 10e-6)
    assert meter.events == ["reserve"]
    assert (meter.held.calls, meter.held.tokens >= 1630, meter.held.usd >= reply.usd) == (1, True, True)


def test_the_ceiling_is_never_below_what_litellm_would_charge():
    litellm, compared = library.load(), 0
    for name, entry in list(litellm.model_cost.items()):
        provider = entry.get("litellm_provider")
        if provider in ("openai", "anthropic", "deepseek", "gemini") and entry.get("mode") == "chat":
            endpoint = Endpoint(provider, name.removeprefix(f"{provider}/"), UNUSED, None)
            for prompt in (1000, 300_000) if (tariff := Tariff.listed(endpoint)) else ():
                charged = sum(litellm.cost_per_token(endpoint.route, prompt, 5000))
                assert tariff.ceiling(prompt, 5000) >= charged * (1 - 1e-9), name
                compared += 1
    assert compared > 100


def test_a_roles_unpriced_model_cannot_slip_under_a_dollar_cap(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn("done")) as server:
        model = LanguageModel(model="gpt-4o", api_base=server.url)
        model.check(usd_capped=True)
        with pytest.raises(HardcaseError, match="unheard-of has no known price"):
            ask(model, model="openai/unheard-of")
    assert not server.requests


def test_nothing_is_sent_when_the_meter_has_no_room():
    class Full(Ledger):
        async def reserve(self, worst):
            raise HardcaseError("cap")

    with ModelServer(in_turn("done")) as server:
        model = local(server, concurrency=1)

        async def capped_then_not():
            with pytest.raises(HardcaseError, match="cap"):
                await model.answer(request(), Full())
            assert not server.requests
            return await model.answer(request(), Ledger())

        assert asyncio.run(capped_then_not()).text == "done"


def test_a_cancelled_call_keeps_its_reservation():
    async def interrupted(model, meter):
        call = asyncio.create_task(model.answer(request(), meter))
        while not server.requests:
            await asyncio.sleep(0.01)
        call.cancel()
        await asyncio.wait([call])

    with ModelServer(in_turn("done"), delay=60) as server:
        asyncio.run(interrupted(local(server), meter := Ledger()))
    assert meter.events == ["reserve", "forfeit"]


# Odd replies


@pytest.mark.parametrize(
    ("response", "text", "finish_reason"),
    [
        (Response(None), "", "stop"),
        (Response("x", finish_reason=None), "x", "stop"),
        (Response("x", finish_reason="unheard-of"), "x", "stop"),
        (Response("a\ud800b"), "a?b", "stop"),
        (Response("<think>draft</think>final"), "final", "stop"),
        (Response("cut", finish_reason="length"), "cut", "length"),
        (Response(None, finish_reason="content_filter"), "", "content_filter"),
        (Response(body={"choices": []}), "", "no_choices"),
        (Response(body={"id": "1"}), "", "no_choices"),
    ],
)
def test_an_odd_reply_is_a_reply_and_is_paid_for(response, text, finish_reason, caplog):
    with ModelServer(in_turn(response)) as server:
        reply = ask(local(server, input_price=1, output_price=1), text="Write \udc00 it.")
    assert (reply.text, reply.finish_reason, len(server.requests)) == (text, finish_reason, 1)
    assert reply.usd > 0
    assert len(said(caplog)) <= 1


def test_tokens_are_counted_when_the_server_does_not():
    with ModelServer(in_turn(Response("word " * 200 + "<|endoftext|>", usage=False))) as server:
        reply = ask(local(server, input_price=1, output_price=2), text="word " * 100)
    assert reply.prompt_tokens == pytest.approx(100, abs=15)
    assert reply.completion_tokens == pytest.approx(200, abs=15)
    assert reply.usd == pytest.approx((reply.prompt_tokens + 2 * reply.completion_tokens) / 1e6)


@pytest.mark.parametrize(
    ("response", "finish_reason"),
    [
        (Response("This model's maximum context length is 4096 tokens; max_tokens", 400), "context_length"),
        (Response("request (5000 tokens) exceeds the available context size", 400), "context_length"),
        (Response("Request too large for gpt-4o on tokens per min (TPM)", 429), "context_length"),
        (Response("no", 413), "context_length"),
        (Response("Invalid prompt: your prompt was flagged", 400), "content_filter"),
        (Response("Content Exists Risk", 400), "content_filter"),
    ],
)
def test_one_impossible_request_does_not_stop_the_rest(response, finish_reason, caplog):
    with ModelServer(lambda body: response if body["seed"] < 2 else "done") as server:
        replies = ask_many(local(server), 4)
    assert [(r.text, r.finish_reason) for r in replies] == [("", finish_reason)] * 2 + [("done", "stop")] * 2
    assert replies[0].prompt_tokens == 0
    assert len(said(caplog)) == 1


@pytest.mark.parametrize(
    "response",
    [
        Response("'max_tokens' is too large: 4096. This model's maximum context length is 4096 tokens", 400),
        Response("Request too large for model on tokens per minute (TPM): Limit 8000, Requested 21000", 413),
    ],
)
def test_a_model_with_no_room_for_a_first_program_stops_the_run(response):
    with (
        ModelServer(in_turn(response)) as server,
        pytest.raises(HardcaseError, match=r"Lower llm\.max_tokens"),
    ):
        ask(local(server), meter := Ledger(), intent="new")
    assert meter.events == ["reserve", "refund"]


def test_a_variable_that_is_not_the_key_changes_no_reply(monkeypatch):
    monkeypatch.setenv("SORT_KEY", "distance")
    with ModelServer(in_turn("return distance_matrix")) as server:
        assert ask(local(server)).text == "return distance_matrix"


# Sampling parameters


@pytest.mark.parametrize("name", ["temperature", "top_p", "seed"])
def test_a_parameter_that_the_server_refuses_is_dropped_said_once_and_recorded(name, caplog):
    def script(body):
        return Response(f"Unsupported parameter: '{name}'", 400) if name in body else "done"

    with ModelServer(script) as server:
        replies = ask_many(local(server, model="doubao-seed", temperature=0.7, top_p=0.9), 8)
    assert [reply.dropped for reply in replies] == [(name,)] * 8
    assert len(server.requests) <= 8 + 3
    assert {"temperature", "top_p", "seed", "max_tokens"} - server.requests[-1].keys() == {name}
    assert said(caplog) == [f"doubao-seed refuses {name}, so requests go without it."]


def test_a_reasoning_model_loses_what_litellm_refuses_and_gets_room(monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn("done")) as server:
        model = LanguageModel(
            model="o3-mini", api_base=server.url, temperature=0.7, top_p=0.9, max_tokens=2048
        )
        reply = ask(model, meter := Ledger())
    assert reply.dropped == ("temperature", "top_p")
    assert [body["max_completion_tokens"] for body in server.requests] == [2048 + 16_384]
    assert meter.held.tokens > 2048 + 16_384
    assert len(said(caplog)) == 2


def test_an_unknown_model_that_runs_out_while_reasoning_is_pointed_to_the_setting(caplog):
    with ModelServer(in_turn(Response("<think>Let me see", finish_reason="length"))) as server:
        ask(local(server, max_tokens=10, reasoning_tokens=5))
    assert server.requests[0]["max_tokens"] == 15
    assert "llm.reasoning_tokens" in said(caplog)[0]


def test_the_output_limit_changes_its_name_but_is_never_dropped():
    refusal = Response("'max_tokens' is not supported. Use 'max_completion_tokens' instead.", 400)
    with ModelServer(lambda body: refusal if "max_tokens" in body else "done") as server:
        assert ask(local(server, max_tokens=50)).dropped == ("max_tokens",)
        assert server.requests[1]["max_completion_tokens"] == 50
        server.script = in_turn(refusal)
        with pytest.raises(HardcaseError, match="max_tokens"):
            ask(local(server))
    assert all(body.keys() & {"max_tokens", "max_completion_tokens"} for body in server.requests)


def test_a_request_may_have_its_own_model_and_temperature(monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key")

    async def roles(model):
        for fields in ({"temperature": 0.0}, {"model": "claude-haiku-4-5", "temperature": 1.3}, {}):
            await model.answer(request(seed=2**63 + 5, **fields), Ledger())

    with ModelServer(in_dialect) as server:
        asyncio.run(roles(LanguageModel(model="gpt-4o", api_base=server.url, temperature=0.7)))
    assert [(body["model"], body["temperature"], body.get("seed")) for body in server.requests] == [
        ("gpt-4o", 0, 5),
        ("claude-haiku-4-5", 1, None),
        ("gpt-4o", 0.7, 5),
    ]
    assert KEY not in str(server.headers[1])
    assert "above 1" in said(caplog)[0]


def test_a_roles_model_gets_no_key_of_another_provider_where_neither_name_has_one(monkeypatch):
    monkeypatch.setenv("LAB", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "the-usual-key")
    with ModelServer(in_dialect) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        model = LanguageModel(model="command-nightly", api_key_env="LAB")
        asyncio.run(model.answer(request(model=FINE_TUNED), Ledger()))
    assert "the-usual-key" in str(server.headers[0]) and KEY not in str(server.headers)


# What stops a run


def too_many(**fields):
    return Response(status=429, body={"error": {"message": "No.", **fields}})


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response(f"Incorrect API key provided: {KEY}", 401), "refused the key.*Check OPENAI_API_KEY"),
        (Response("Incorrect API key provided: k3y-01*******cdef.", 401, delay=0.3), "refused the key"),
        (Response("API key not valid. Please pass a valid API key.", 400), "refused the key"),
        (Response("No access\n\x1b[31m" + "to it " * 500, 403), "refused the key"),
        (Response("Your account has been flagged", 403), "refused the key"),
        (Response("The model does not exist", 404), "not found.*llm.model.*2027-01-14.*gpt-6-luna"),
        (Response("You have reached your specified workspace API usage limits", 400), "no quota"),
        (Response("Your team has reached its monthly spending limit", 429), "no quota"),
        (too_many(code="project_spend_limit_exceeded"), "no quota"),
        (too_many(code="organization_usage_limit_exceeded"), "no quota"),
        (too_many(code="credit_balance_exhausted"), "no quota"),
        (too_many(details={"error_code": "enforced_spend_limit_reached"}), "no quota"),
        (
            too_many(details=[{"quotaId": "GenerateRequestsPerDayPerProject"}, {"retryDelay": "9s"}]),
            "no quota",
        ),
        (Response("You exceeded your current quota, please check your plan", 429), "no quota"),
        (Response("Your credit balance is too low", 400), "no quota"),
        (Response("Insufficient Balance", 402), "no quota"),
        (Response("max_tokens is too large: 99999", 400), "max_tokens is too large"),
    ],
)
def test_a_hopeless_model_stops_everyone_within_three_requests(response, cause, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn(response)) as server:
        errors = ask_many(LanguageModel(model="gpt-4o", api_base=server.url, concurrency=64), 100)
    assert len(server.requests) <= 3
    assert {type(error) for error in errors} == {HardcaseError}
    (message,) = set(map(str, errors))
    assert re.search(cause, message)
    assert message.isprintable()
    assert len(message) < 400
    assert "k3y" not in message
    assert not any(error.__context__ for error in errors)
    assert not said(caplog)


def test_a_key_that_the_server_echoes_reaches_no_reply_or_log(monkeypatch, caplog):
    monkeypatch.setenv("LAB", KEY)
    caplog.set_level(logging.DEBUG)
    with ModelServer(in_turn(Response(f"Bearer {KEY}", 500), f"Yours is {KEY}")) as server:
        assert ask(local(server, api_key_env="LAB")).text == "Yours is [key]"
    assert "Bearer [key]" in caplog.text
    assert KEY not in caplog.text


def test_a_healthy_model_gets_full_concurrency_after_its_first_reply():
    arrivals = []

    def script(body):
        arrivals.append(body["seed"])
        return Response("done", delay=0.1 if len(arrivals) == 1 else 1)

    with ModelServer(script) as server:
        replies = ask_many(local(server, concurrency=8), 10)
    assert [reply.text for reply in replies] == ["done"] * 10
    assert server.peak == 8


# What is retried


@pytest.mark.parametrize("name", ["gpt-4o", "hosted_vllm/small"])
def test_each_passing_fault_is_retried_once_and_booked_rightly(name, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(traffic, "LONGEST_PAUSE", 0.01)
    faults = [
        *[(Response("busy", status), "refund") for status in (429, 500, 502, 503, 529)],
        (Response(body={"error": {"message": "upstream is busy", "code": 502}}), "refund"),
        (Response("gateway timeout", 504), "forfeit"),
        (Response(drop=True), "forfeit"),
        (Response(body="<html>"), "forfeit"),
        (Response("def half(", finish_reason="insufficient_system_resource"), "forfeit"),
        (Response("def half(", finish_reason="error"), "forfeit"),
    ]
    with ModelServer(in_turn(*(response for response, _ in faults), "done")) as server:
        assert ask(LanguageModel(model=name, api_base=server.url), meter := Ledger()).text == "done"
    assert meter.events[1::2] == [event for _, event in faults]
    assert len(server.requests) == len(faults) + 1


def test_a_timeout_keeps_its_reservation():
    with ModelServer(in_turn("done")) as server:
        ask(local(server))  # The first call in a process is slow.
        server.script = in_turn(Response("late", delay=60), "done")
        assert ask(local(server, timeout=0.5), meter := Ledger()).text == "done"
    assert meter.events[:3] == ["reserve", "forfeit", "reserve"]


@pytest.mark.parametrize("form", ["seconds", "date", "body"])
def test_one_retry_after_holds_back_every_caller(form):
    arrivals = []

    def script(body):
        arrivals.append(time.time())
        if len(arrivals) > 1:
            return "done"
        if form == "body":
            error = {"message": "You exceeded your current quota", "details": [{"retryDelay": "0.5s"}]}
            return Response(status=429, body={"error": error})
        wait = "0.5" if form == "seconds" else formatdate(time.time() + 1.5, usegmt=True)
        return Response("slow down", 429, {"Retry-After": wait})

    async def one_then_another(model):
        first = asyncio.create_task(model.answer(request(), meter := Ledger()))
        while "refund" not in meter.events:
            await asyncio.sleep(0.01)
        await asyncio.gather(model.answer(request(), Ledger()), first)

    with ModelServer(script) as server:
        asyncio.run(one_then_another(local(server)))
    assert len(arrivals) == 3
    assert arrivals[1] - arrivals[0] >= 0.49


def test_a_wait_beyond_patience_stops_at_once():
    with ModelServer(in_turn(Response("daily limit", 429, {"Retry-After": "86400"}))) as server:
        with pytest.raises(HardcaseError, match=r"86400 s.*daily limit"):
            ask(local(server))
        assert len(server.requests) == 1


def test_a_long_outage_stops_all_callers_without_a_storm_and_the_next_command_goes_on(monkeypatch):
    monkeypatch.setattr(traffic, "FIRST_PAUSE", 0.1)
    with ModelServer(in_turn("done", Response("down", 503))) as server:
        model = local(server, concurrency=8, patience=1)
        results = ask_many(model, 100)
        assert sum(isinstance(result, HardcaseError) for result in results) == 99
        assert "Run the same command again" in str(results[-1])
        assert len(server.requests) <= 25
        server.script = in_turn("done")
        assert ask(model).text == "done"


def test_a_rate_limit_that_lets_some_through_is_not_an_outage():
    def script(body):
        if body["seed"] == 0 and len(server.requests) < 40:
            return Response("slow down", 429)
        return Response("done", delay=0.05)

    with ModelServer(script) as server:
        replies = ask_many(local(server, concurrency=2, patience=1), 40)
    assert [reply.text for reply in replies] == ["done"] * 40


def test_an_address_where_nothing_listens_is_given_up_early_and_costs_nothing(monkeypatch):
    monkeypatch.setattr(line, "FIRST_CONTACT", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        model = LanguageModel(
            model="m", compatible=True, api_base=f"http://127.0.0.1:{deaf.getsockname()[1]}"
        )
        with pytest.raises(HardcaseError, match=r"Check llm\.api_base"):
            ask(model, meter := Ledger())
    assert set(meter.events) == {"reserve", "refund"}


# A whole process

SWEEP = """
import asyncio, gc, logging, os, sys
from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Message, Request
from hardcase.llm.client import LanguageModel

class Free:
    async def reserve(self, worst): ...
    def refund(self): ...
    def forfeit(self): ...

model = LanguageModel(model="gpt-4o", api_base=sys.argv[1])
try:
    model.name, model.identity, model.check(usd_capped=True)
except HardcaseError:
    print("litellm" in sys.modules)

logging.basicConfig(level=logging.INFO)
os.environ["OPENAI_API_KEY"] = "placeholder"

async def job(model):
    request = Request(role="generator", messages=(Message("user", "Hello"),), seed=1)
    print(len(await asyncio.gather(*(model.answer(request, Free()) for _ in range(5)))))

for compatible in (False, True, False):
    asyncio.run(job(LanguageModel(model="gpt-4o", compatible=compatible, api_base=sys.argv[1])))
    gc.collect()
print("FROM_DOTENV" in os.environ)
"""


def test_a_sweep_loads_litellm_late_reads_no_dotenv_and_is_silent(tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM")}
    with ModelServer(in_turn("done")) as server:
        command = [sys.executable, "-c", SWEEP, server.url]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.stderr == ""
    assert result.stdout.split() == ["False", "5", "5", "5", "False"]
