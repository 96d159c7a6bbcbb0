import asyncio
import os
import subprocess
import sys

import pytest

from hardcase.errors import CapReached, HardcaseError
from hardcase.llm.backbone import Message, Request
from hardcase.llm.embeddings import Embedder, unpack
from tests.support.model_server import ModelServer, Response, bag_of_words

SETTINGS = {
    **{"model": "local", "compatible": False, "api_base": None, "api_key_env": None, "input_price": None},
    **{"concurrency": 4, "timeout": 5, "patience": 5},
}


class Meter:
    def __init__(self):
        self.reserved, self.refunds, self.forfeits = [], 0, 0

    async def reserve(self, worst):
        self.reserved.append(worst)

    def refund(self):
        self.refunds += 1

    def forfeit(self):
        self.forfeits += 1


class Faulty(ModelServer):
    """Gives `faults` first."""

    def __init__(self, *faults):
        super().__init__(None)
        self._faults = list(faults)

    def _embeddings(self, body):
        response = super()._embeddings(body)
        return self._faults.pop(0) if self._faults else response


def embed(*texts, meter=None, **settings):
    embedder = Embedder(**SETTINGS | settings)

    async def ask():
        requests = (Request(role="embedding", messages=(Message("user", t),), seed=0) for t in texts)
        return await asyncio.gather(*(embedder.answer(request, meter or Meter()) for request in requests))

    return asyncio.run(ask())


@pytest.fixture(params=["compatible", "openai"])
def reach(request, monkeypatch):
    """The settings for a loopback server, by each of litellm's two OpenAI-style routes."""
    monkeypatch.setenv("EMBEDDING_KEY", "not-a-real-key")
    compatible = request.param == "compatible"
    model = "words" if compatible else "openai/text-embedding-3-small"
    return lambda server: {
        **{"model": model, "compatible": compatible},
        **{"api_base": server.url, "api_key_env": "EMBEDDING_KEY"},
    }


def test_a_vector_is_reserved_for_and_priced(reach):
    meter = Meter()
    with Faulty() as server:
        (reply,) = embed("fill the fullest bin", meter=meter, input_price=2, **reach(server))
    assert unpack(reply).tolist() == bag_of_words("fill the fullest bin")
    assert (reply.prompt_tokens, reply.completion_tokens, reply.usd) == (5, 0, pytest.approx(5 * 2e-6))
    (worst,) = meter.reserved
    assert worst.calls == 1 and worst.tokens >= 5 and worst.usd >= reply.usd


def test_a_listed_model_has_its_price_and_a_cap_needs_one(reach):
    with Faulty() as server:
        settings = reach(server)
        (reply,) = embed("fill the fullest bin", **settings)
    if settings["compatible"]:
        assert reply.usd is None
        with pytest.raises(HardcaseError, match=r"Give method\.embeddings\.input_price"):
            Embedder(**SETTINGS | settings).check(usd_capped=True)
    else:
        assert reply.usd == pytest.approx(5 * 0.02e-6)


@pytest.mark.parametrize(
    "fault",
    [
        Response("busy", status=503),
        Response(body="<html>"),
        Response(body={"object": "list", "model": "words", "data": []}),
        Response(body={"object": "list", "model": "words", "data": [{"index": 0, "embedding": [None]}]}),
    ],
    ids=["busy", "page", "no data", "no numbers"],
)
def test_each_attempt_is_metered(reach, fault, monkeypatch):
    monkeypatch.setattr("hardcase.llm.traffic.FIRST_PAUSE", 0.01)
    meter = Meter()
    with Faulty(fault) as server:
        (reply,) = embed("bin", meter=meter, **reach(server))
    assert unpack(reply).tolist() == bag_of_words("bin")
    assert len(server.embedding_requests) == len(meter.reserved) == 2
    assert (meter.refunds, meter.forfeits) == ((1, 0) if fault.status == 503 else (0, 1))


def test_an_error_names_the_embedding_settings(reach):
    with Faulty(Response("no such model", status=404)) as server, pytest.raises(HardcaseError) as error:
        embed("bin", **reach(server))
    assert "method.embeddings.model and method.embeddings.api_base" in str(error.value)


def test_a_cap_that_an_embedding_meets_is_still_a_cap(reach):
    class Full(Meter):
        async def reserve(self, worst):
            raise CapReached.at("calls", 5)

    with Faulty() as server, pytest.raises(CapReached, match=r"budget\.calls=5"):
        embed("bin", meter=Full(), **reach(server))


def test_a_refused_text_has_an_empty_vector(reach):
    with Faulty(Response("The input is too long.", status=400)) as server:
        (reply,) = embed("bin", **reach(server))
    assert unpack(reply).size == 0


def test_the_local_model_knows_meaning_and_ignores_company():
    texts = (
        "Choose the closest city next.",
        "Always travel to the nearest town.",
        "Choose the next test file.",
    )
    try:
        replies = embed(*texts)
    except HardcaseError as error:
        pytest.skip(str(error))
    query, paraphrase, lookalike = map(unpack, replies)
    assert query.shape == (384,) and query @ query == pytest.approx(1, abs=1e-5)
    assert query @ paraphrase > query @ lookalike + 0.1
    assert embed("A much longer text. " * 500, texts[0])[1].text == replies[0].text


def test_a_model_that_cannot_be_had_is_explained_in_one_message(tmp_path):
    code = """
from hardcase.errors import HardcaseError
from hardcase.llm import embeddings
try:
    embeddings._local_model()
except HardcaseError as error:
    print(error)
"""
    env = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert "Cannot download the embedding model" in done.stdout and str(tmp_path) in done.stdout
    assert done.stderr == ""
