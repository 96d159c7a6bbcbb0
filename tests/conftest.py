from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public instances and oracle values, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public instances and oracles in ../shared")
    return folder
