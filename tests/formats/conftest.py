import pytest

from hardcase.formats.files import read_instances


@pytest.fixture
def read(tmp_path):
    def read(problem, content, name="mine.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_instances(path, problem)

    return read
