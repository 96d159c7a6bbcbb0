"""Writes a set of files in place of the set that was written before, and touches no other."""

import json
from collections.abc import Mapping
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.search import stored


def publish(folder: Path, files: Mapping[str, str | bytes], owner: str = "report") -> None:
    """`files` are named by their path below `folder`. Each `owner` keeps a list of its own there."""
    manifest = folder / f".{owner}.files.json"
    contents = {
        name: text.encode(errors="replace") if isinstance(text, str) else text for name, text in files.items()
    }
    earlier = _listed(manifest)
    written = {name: stored.checksum(content) for name, content in contents.items()}
    for name in earlier.keys() - written.keys():
        path = folder / name
        # A file that has changed since is no longer ours, and nor is one that a link leads out to.
        ours = path.is_file() and path.resolve().is_relative_to(folder.resolve())
        if ours and stored.checksum(path.read_bytes()) == earlier[name]:
            path.unlink()
            if path.parent != folder and not any(path.parent.iterdir()):
                path.parent.rmdir()
    stored.write_text(manifest, json.dumps(written, indent=0))
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def _listed(manifest: Path) -> dict[str, str]:
    try:
        return dict(json.loads(manifest.read_bytes())) if manifest.exists() else {}
    except (ValueError, TypeError):
        raise HardcaseError(f"{manifest} is damaged. Delete it: it only lists what was written.") from None
