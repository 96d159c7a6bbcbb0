import socket

import pytest

from hardcase.formats.files import read_instances


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    """Points downloads at a loopback port that is ours, and on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HARDCASE_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def read(tmp_path):
    def read(problem, content, name="mine.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_instances(path, problem)

    return read
