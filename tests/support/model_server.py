"""A scripted OpenAI-style server on loopback, which tests reach through litellm like any other.

with ModelServer(lambda body: "def priority(item, bins): ...") as server:
    model = LanguageModel(model="scripted", compatible=True, api_base=server.url)
"""

import json
import re
import sys
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    text: str | None = ""
    """The reply's content, or the error's message when `status` is not 200."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | str | dict | None = None
    """Sent in place of the body that the other fields describe."""
    finish_reason: str | None = "stop"
    usage: tuple[int, int] | bool = True
    """Prompt and completion tokens. True counts four characters a token, and False leaves it out."""
    delay: float = 0.0
    """Seconds on top of the server's."""
    drop: bool = False
    """Closes the connection without an answer."""


def bag_of_words(text):
    """An embedding under which texts are as close as the words that they share."""
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % 64] += 1
    return vector


class ModelServer:
    """Answers each chat request with `script(body)`, a text or a `Response`, after `delay` seconds.

    Calls to `script` never overlap, so it may keep state. What it raises is raised again on exit.
    """

    def __init__(self, script, delay=0.0, embed=bag_of_words, port=0):
        self.port = port
        self.script = script
        self.delay = delay
        self.embed = embed
        self.requests = []
        """The chat requests' bodies, in order of arrival."""
        self.headers = []
        """Their headers, with names in lower case."""
        self.embedding_requests = []
        self.peak = 0
        """The most chat requests that were ever in flight."""
        self._in_flight = 0
        self._errors = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _chat(self, body, headers):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            response = self.script(body)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
        if not isinstance(response, Response):
            response = Response(response)
        self._closing.wait(self.delay + response.delay)
        with self._lock:
            self._in_flight -= 1
        return response

    def _embeddings(self, body):
        with self._lock:
            self.embedding_requests.append(body)
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        data = [{"object": "embedding", "index": i, "embedding": self.embed(t)} for i, t in enumerate(texts)]
        tokens = sum(map(_tokens, texts))
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return Response(body={"object": "list", "model": body["model"], "data": data, "usage": usage})


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), ConnectionError):
            self.owner._errors.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        owner = self.server.owner
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length or owner._closing.is_set():
            self.close_connection = True
            return
        request = json.loads(sent)
        if self.path.endswith("/embeddings"):
            response = owner._embeddings(request)
        else:
            response = owner._chat(request, {name.lower(): value for name, value in self.headers.items()})
        if response.drop:
            self.close_connection = True
            return
        body = _body(request, response) if response.body is None else response.body
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **response.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _body(request, response):
    if response.status != 200:
        return {"error": {"message": response.text, "type": "error", "param": None, "code": None}}
    message = {"role": "assistant", "content": response.text}
    body = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request.get("model"),
        "choices": [{"index": 0, "message": message, "finish_reason": response.finish_reason}],
    }
    if usage := response.usage:
        if usage is True:
            usage = sum(_tokens(m["content"]) for m in request["messages"]), _tokens(response.text or "")
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return body


def _tokens(text):
    return -(-len(text) // 4)
