"""A run's folder: writing its frozen programs and summary, and reading them back."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from hardcase.errors import HardcaseError
from hardcase.search import journal

FORMAT = 1
SUMMARY, CONFIG, LOSSES, BEST = "summary.json", "config.yaml", "losses.csv", "best.py"


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Empty for a run that is still on its first command, or was killed in it."""
        if not (self.folder / SUMMARY).exists():
            return {}
        summary = self._read(SUMMARY, json.loads, "status")
        if summary.get("format") != FORMAT:
            raise HardcaseError(
                f"{self.folder} has format {summary.get('format')}, and this version reads {FORMAT}. "
                "Upgrade Hardcase."
            )
        return summary

    @cached_property
    def config(self) -> dict[str, Any]:
        return self._read(CONFIG, yaml.safe_load, "task")

    @property
    def best(self) -> Path:
        return self.folder / BEST

    @property
    def finished(self) -> bool:
        return self.summary.get("status") == "finished"

    def edited(self) -> list[str]:
        """The frozen programs that are gone, or no longer as they were written."""
        return [
            name
            for name, expected in self.summary.get("files", {}).items()
            if not (self.folder / name).is_file() or checksum((self.folder / name).read_bytes()) != expected
        ]

    def _read(self, name: str, parse: Any, required: str) -> dict[str, Any]:
        try:
            content = parse((self.folder / name).read_bytes())
        except OSError, ValueError, yaml.YAMLError:
            content = None
        if not isinstance(content, dict) or required not in content:
            raise HardcaseError(
                f"{self.folder / name} is damaged. Delete {SUMMARY} there and run the same "
                "`discover` command, which writes the files again from the journal."
            )
        return content


def find_runs(root: Path) -> list[StoredRun]:
    """The runs in or below `root`, each group's seeds in order."""
    folders = {path.parent for name in (SUMMARY, journal.FILE) for path in root.rglob(name)}
    runs = [folder for folder in folders if (folder / CONFIG).is_file()]
    return [StoredRun(folder) for folder in sorted(runs, key=lambda at: (at.parent, len(at.name), at.name))]


def checksum(content: bytes) -> str:
    """Blind to line ends, which git and editors change."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def write_text(path: Path, text: str) -> None:
    """All of the text or none of it, wherever the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def write_config(folder: Path, config: Mapping[str, Any]) -> None:
    write_text(folder / CONFIG, yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True))


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    write_text(folder / SUMMARY, json.dumps(summary, indent=2) + "\n")
