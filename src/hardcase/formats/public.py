"""The public suites, with their best-known values."""

from pathlib import Path
from typing import Any

from hardcase.errors import HardcaseError
from hardcase.formats import catalogue
from hardcase.formats.download import DataUnavailable, provide, user_cache
from hardcase.formats.files import read_files
from hardcase.formats.flowshop import regenerate
from hardcase.problems.problem import Named

__all__ = ["SUITES", "DataUnavailable", "load_suite"]

SUITES = (*catalogue.PROBLEMS, "tsplib-refineevo")

REFINEEVO = (
    *(
        "ts225",
        "rat99",
        "rl1889",
        "u1817",
        "d1655",
        "bier127",
        "lin318",
        "eil51",
        "d493",
        "kroB100",
        "kroC100",
    ),
    *("ch130", "pr299", "fl417", "d657", "kroA150", "fl1577", "u724", "pr264", "pr226", "pr439"),
)
"""The TSPLIB instances of RefineEvo's Table 25, in its order."""


def load_suite(name: str, data_dir: Path | None) -> list[Named[Any]]:
    """A suite's instances, from `data_dir` or else the user's cache. Missing files are downloaded."""
    if name not in SUITES:
        raise HardcaseError(f"There is no public suite {name!r}, only {', '.join(SUITES)}.")
    if name == "taillard":
        return [
            entry.named(regenerate(entry.seed, *map(int, entry.family.split("x"))))
            for entry in catalogue.entries_of(name)
        ]
    if name == "tsplib-refineevo":
        by_name = {Path(file.path).stem: file for file in catalogue.files_of("tsplib")}
        problem, files = "tsp", [by_name[instance] for instance in REFINEEVO]
    else:
        problem, files = catalogue.PROBLEMS[name], catalogue.files_of(name)
    folder = data_dir or user_cache()
    try:
        return read_files(provide(name, files, folder), folder, problem)
    except OSError as error:
        raise HardcaseError(f"Cannot read {error.filename}: {error.strerror}.") from None
