"""Downloads, from a loopback server that holds a suite of our own."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hardcase.errors import HardcaseError
from hardcase.formats import catalogue, download
from hardcase.formats.public import DataUnavailable, load_suite
from tests.support.instance_files import SAMPLES

# Half have Windows line ends.
CONTENTS = {
    f"t{number}.tsp": SAMPLES["points.tsp"].text.replace("three", str(number)).replace("\n", ending).encode()
    for number, ending in enumerate(["\n", "\r\n"] * 20)
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.may_answer.wait()
        body = self.server.contents.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that gave up is what some tests are about."""


@pytest.fixture
def small_suite(monkeypatch):
    files = [
        catalogue.File(f"tsplib/{name}", f"somewhere/{name}", hashlib.sha256(content).hexdigest())
        for name, content in CONTENTS.items()
    ]
    monkeypatch.setattr(catalogue, "files_of", lambda suite: files)


@pytest.fixture
def server(monkeypatch, no_server):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.contents = {f"/somewhere/{name}": content for name, content in CONTENTS.items()}
        server.asked, server.withheld, server.may_answer = [], 0, threading.Event()
        server.may_answer.set()
        monkeypatch.setenv("HARDCASE_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def store(folder, contents):
    (folder / "tsplib").mkdir()
    for name, content in contents.items():
        (folder / "tsplib" / name).write_bytes(content)


def unavailable(folder):
    with pytest.raises(DataUnavailable) as raised:
        load_suite("tsplib", folder)
    cause, advice = str(raised.value).splitlines()
    assert "data_dir" in advice
    return cause


def test_the_user_cache_is_filled_once(small_suite, server, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        assert [f"{named.name}.tsp" for named in load_suite("tsplib", None)] == list(CONTENTS)
    assert stored(tmp_path) == CONTENTS
    assert len(server.asked) == len(CONTENTS)
    assert capfd.readouterr() == ("", "")


def test_only_missing_files_are_downloaded_and_others_may_read_them(small_suite, server, tmp_path):
    store(tmp_path, {name: content for name, content in CONTENTS.items() if name != "t3.tsp"})
    (tmp_path / "tsplib").chmod(0o755)
    load_suite("tsplib", tmp_path)
    assert server.asked == ["/somewhere/t3.tsp"]
    assert (tmp_path / "tsplib/t3.tsp").stat().st_mode & 0o777 == 0o644


def test_two_callers_may_fill_one_folder(small_suite, server, tmp_path):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: len(load_suite("tsplib", tmp_path)), range(2))) == [40, 40]
    assert stored(tmp_path) == CONTENTS


def test_a_corrupt_download_is_not_kept(small_suite, server, tmp_path):
    server.contents["/somewhere/t3.tsp"] = b"<html>Sign in to this network</html>"
    assert "t3.tsp sent has the wrong checksum" in unavailable(tmp_path)
    assert stored(tmp_path).items() < CONTENTS.items()


def test_a_broken_connection_leaves_no_file(small_suite, server, tmp_path):
    server.withheld = 10
    assert "no answer from" in unavailable(tmp_path)
    assert stored(tmp_path) == {}


def test_a_file_that_is_gone(small_suite, server, tmp_path):
    del server.contents["/somewhere/t3.tsp"]
    assert "/somewhere/t3.tsp answered 404" in unavailable(tmp_path)


def test_no_server(small_suite, tmp_path):
    assert "no answer from http://127.0.0.1" in unavailable(tmp_path)


def test_a_silent_server_is_not_asked_for_every_file(small_suite, server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", 0.2)
    server.may_answer.clear()
    assert "Timeout" in unavailable(tmp_path)
    assert len(server.asked) <= download.CONNECTIONS


def test_nothing_is_downloaded_where_nothing_can_be_written(small_suite, server, tmp_path):
    (tmp_path / "file").touch()  # permissions would not stop root
    assert "cannot be written to" in unavailable(tmp_path / "file")
    assert server.asked == []


def test_a_changed_file_is_named_and_left_alone(small_suite, server, tmp_path):
    changed = CONTENTS | {"t3.tsp": CONTENTS["t3.tsp"].replace(b"31", b"32")}
    store(tmp_path, changed)
    with pytest.raises(HardcaseError, match=r"Wrong checksum.*: tsplib/t3\.tsp\.\n"):
        load_suite("tsplib", tmp_path)
    assert stored(tmp_path) == changed


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_converted_line_ends_are_no_change(small_suite, tmp_path, ending):
    store(tmp_path, {name: ending.join([*content.splitlines(), b""]) for name, content in CONTENTS.items()})
    assert len(load_suite("tsplib", tmp_path)) == 40


def test_a_real_suite_downloads_from_its_recorded_addresses(shared, server, tmp_path):
    for file in catalogue.files_of("orlib-binpack"):
        server.contents[f"/{file.address}"] = (shared / "benchmarks" / file.path).read_bytes()
    assert len(load_suite("orlib-binpack", tmp_path)) == 160
