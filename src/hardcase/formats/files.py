"""Instances from a file or a folder."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardcase.errors import HardcaseError
from hardcase.formats import binpack, catalogue, flowshop, knapsack, records, routing
from hardcase.formats.text import Line, Unsupported, lines_of, require_at_most
from hardcase.problems.problem import Named, require

MAX_BYTES = 64 * 2**20
MAX_LINES = 5_000_000

READERS: dict[
    str, tuple[Callable[[list[Line]], list[Named[Any]]] | None, Callable[[records.Record], Any]]
] = {
    "binpack": (binpack.read, records.packing),
    "cvrp": (routing.read_cvrp, records.deliveries),
    "flowshop": (flowshop.read, records.shop),
    "knapsack": (knapsack.read_knapsack, records.knapsack),
    "mkp": (knapsack.read_mkp, records.cargo),
    "op": (routing.read_op, records.prizes),
    "own": (None, records.case),
    "tsp": (routing.read_tsp, records.cities),
    "vrptw": (routing.read_vrptw, records.timed_deliveries),
}
"""For each problem, the reader of its text formats and that of a JSON record."""

NOT_INSTANCES = re.compile(
    r"""
      \..* | .*~ | __macosx | __pycache__ | thumbs\.db | desktop\.ini
    | (readme|licen[cs]e|copying)\b.* | .*\.(md|rst|pdf|html|png|jpg|svg|py|zip)
    | solutions? | mkcbres\.txt | .*\.(sol|tour|opt)
    | (?!knappi_).*\.(csv|tsv|xlsx?|ods)  # Pisinger's instances are CSV files
    """,
    re.IGNORECASE | re.VERBOSE,
)


def read_instances(path: Path, problem: str) -> list[Named[Any]]:
    """The instances in a file, or in a folder's files. Raises `HardcaseError` if any is malformed."""
    if problem not in READERS:
        raise HardcaseError(
            f"No file format is known for the problem {problem!r}, only for {', '.join(READERS)}."
        )
    try:
        if path.is_dir():
            return read_files(list(_instance_files(path, set())), path, problem)
        return _with_unique_names([(path.name, named) for named in _read_file(path, problem)])
    except Unsupported as refusal:
        raise HardcaseError(f"{path} is not supported for {problem}: {refusal}.") from None
    except OSError as error:
        raise HardcaseError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def read_files(paths: Sequence[Path], folder: Path, problem: str) -> list[Named[Any]]:
    """Leaves out the files that are not supported, with one warning."""
    instances: list[tuple[str, Named[Any]]] = []
    refused: dict[str, list[str]] = {}
    for path in paths:
        place = path.relative_to(folder).as_posix()
        try:
            instances += [(place, named) for named in _read_file(path, problem)]
        except Unsupported as refusal:
            refused.setdefault(str(refusal), []).append(place)
    left_out = "; ".join(f"{', '.join(places)}: {cause}" for cause, places in refused.items())
    if not instances:
        raise HardcaseError(f"{folder} holds no {problem} instances" + (f". {left_out}." if refused else "."))
    if refused:
        logging.getLogger("hardcase").warning("Left out as not supported for %s: %s.", problem, left_out)
    return _with_unique_names(instances)


def _instance_files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """In natural order, so that 2 comes before 10. Links are followed, but never in a circle."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: (_padded(path.name), path.name)):
        if NOT_INSTANCES.fullmatch(path.name):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _instance_files(path, seen)


def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _read_file(path: Path, problem: str) -> list[Named[Any]]:
    try:
        instances = _parse(path, problem)
        require(instances, "it holds no instances")
    except Unsupported:
        raise
    except ValueError as error:
        raise HardcaseError(f"Cannot read {path} for {problem}: {error}.") from None
    named = []
    for index, found in enumerate(instances):
        known = catalogue.matches(problem, found.instance)
        if len(known) > 1:
            known = [entry for entry in known if entry.name == (found.name or path.stem)]
        if known:
            named.append(known[0].named(found.instance))
        elif len(instances) == 1:
            named.append(replace(found, name=path.stem, family=path.parent.resolve().name))
        else:
            named.append(replace(found, name=found.name or f"{path.stem}-{index}", family=path.stem))
    return named


def _parse(path: Path, problem: str) -> list[Named[Any]]:
    require_at_most(path.stat().st_size, MAX_BYTES, "bytes")
    require(path.is_file(), "it is not a regular file")
    # Only comments and names have letters beyond ASCII, and old files hold them in any encoding.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    require("\0" not in text, "it is not UTF-8 text; unpack it, or save it as UTF-8")
    read_lines, read_record = READERS[problem]
    if not read_lines or path.suffix.lower() == ".json" or re.match(r"\s*[{\[]", text):
        return records.read(text, read_record)
    require_at_most(text.count("\n"), MAX_LINES, "lines")
    lines = lines_of(text)
    return read_lines(lines) if lines else []


def _with_unique_names(instances: list[tuple[str, Named[Any]]]) -> list[Named[Any]]:
    """A name in several files gets its file in front, and one repeated in a file a number after it."""
    files_with = Counter(name for _, name in {(place, named.name) for place, named in instances})
    taken: Counter[str] = Counter()
    unique = []
    for place, named in instances:
        name = named.name if files_with[named.name] == 1 else f"{place}:{named.name}"
        while name in taken:
            taken[name] += 1
            name = f"{name}#{taken[name]}"
        taken[name] = 1
        unique.append(replace(named, name=name))
    return unique
