"""Writes a set of files in place of the set that was written before, and touches no other."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from hardcase.errors import HardcaseError
from hardcase.search import stored


def publish(folder: Path, files: Mapping[str, str | bytes], owner: str = "report") -> None:
    """`files` are named by their path below `folder`. Each `owner` keeps a list of its own there."""
    contents = {
        name: text.encode(errors="replace") if isinstance(text, str) else text for name, text in files.items()
    }
    require_room(folder, contents, owner)
    for name, checksum in _listed(folder, owner).items():
        path = folder / name
        # A file that has changed since is no longer ours, and nor is one that a link leads out to.
        inside = path.is_file() and path.resolve().is_relative_to(folder.resolve())
        if inside and stored.checksum(path.read_bytes()) == checksum:
            path.unlink()
            for parent in Path(name).parents[:-1]:
                if not any((folder / parent).iterdir()):
                    (folder / parent).rmdir()
    # The list comes first, so that a killed command leaves no file that the next one does not know.
    listed = {name: stored.checksum(content) for name, content in contents.items()}
    stored.write_text(_manifest(folder, owner), json.dumps(listed, indent=0))
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def require_room(folder: Path, names: Iterable[str], owner: str = "report") -> None:
    listed = _listed(folder, owner)
    for name in names:
        if name not in listed and (folder / name).exists():
            raise HardcaseError(
                f"{folder / name} is not part of an earlier report, and would be overwritten. "
                "Move it, or choose another folder."
            )


def _manifest(folder: Path, owner: str) -> Path:
    return folder / f".{owner}.files.json"


def _listed(folder: Path, owner: str) -> dict[str, str]:
    manifest = _manifest(folder, owner)
    try:
        return dict(json.loads(manifest.read_bytes())) if manifest.exists() else {}
    except ValueError, TypeError:
        raise HardcaseError(f"{manifest} is damaged. Move the folder away, or choose another.") from None
