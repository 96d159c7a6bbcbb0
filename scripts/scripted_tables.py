"""Runs `make tables` against the tests' scripted model on loopback, to try every table with no key.

    .venv/bin/python scripts/scripted_tables.py                      # all of them, at BUDGET=smoke
    .venv/bin/python scripts/scripted_tables.py table-roco-3 SEEDS=2 # any targets and variables

The script is no language model, so the figures prove the wiring and nothing else.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.model_server import ModelServer  # noqa: E402
from tests.support.scripted_model import AnyTask  # noqa: E402

PORT = 18431
"""The address is part of a run's hash, so only a fixed one lets a second command resume."""


def main() -> int:
    given = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
    targets = [word for word in sys.argv[1:] if "=" not in word] or ["tables"]
    with ModelServer(AnyTask(), port=PORT) as server:
        variables = {
            "BUDGET": "smoke",
            "LLM": "compatible:scripted,compatible:scripted-twin",
            "OUT": "outputs/scripted",
            **given,
            "SET": f"llm.api_base={server.url} {given.get('SET', '')}",
        }
        command = ["make", *targets, *(f"{name}={value}" for name, value in variables.items())]
        return subprocess.run(command, cwd=ROOT, env={**os.environ, "no_proxy": "127.0.0.1"}).returncode


if __name__ == "__main__":
    sys.exit(main())
