import socket
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public instances and oracle values, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public instances and oracles in ../shared")
    return folder


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    """Points downloads at a loopback port that is ours, and on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HARDCASE_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield
