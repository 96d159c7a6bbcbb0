"""An experiment's file. It is a grid, and a cell is what the file, its row and its column say together."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import yaml
from pydantic import BeforeValidator, Field

from hardcase.api import configs, objects
from hardcase.errors import HardcaseError
from hardcase.settings import Count, CountOrZero, Level, Share, settings

FOLDER = configs.FOLDER / "experiment"

Keys = dict[str, Any]
Axis = str | dict[str, Keys] | list[str | dict[str, Keys]]
"""Names with their keys, the name of a shared axis, or several of these in a row."""

Layout = Literal["table", "bars", "points", "lines", "curves", "survival", "operators", "rewrites"]
Show = Literal["mean", "median", "iqr", "worst", "best", "gain", "change", "interval", "p", "holm", "d"]
TESTS = ("interval", "p", "holm", "d")


@settings
class Spec:
    """One cell."""

    # Which programs
    task: Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
    """Several weigh equally."""
    method: str | None = None
    control: CountOrZero | str | None = None
    """A classical heuristic in place of a search: its name, or its place among the task's."""
    llm: str | None = None
    overrides: Keys = Field(default_factory=dict)
    """The keys with a dot in them, which go to `discover`."""
    pool_from: str | None = None
    """The task whose run, with the same seed, supplies RefineEvo's lessons."""
    advice: bool = False
    """Whether only a language model makes it differ from its neighbours."""
    stage: Share | None = None
    """The leader after this share of the generations, in place of the frozen program."""
    best_run: bool = False
    """Only the seed with the best training fitness."""

    # On which instances
    split: Literal["heldout", "transfer"] = "heldout"
    scale: Count | None = None
    """This size, in whichever of the two splits has it."""
    suite: str | None = None
    family: str | None = None
    instance: str | None = None
    test: Keys = Field(default_factory=dict)
    """Settings for the replay alone, so that they make no new run."""

    # What is shown
    figure: str = "objective"
    q: Level = 0.9
    roles: tuple[str, ...] = ()
    show: Show = "mean"
    against: Keys | None = None
    """The keys that turn this cell into the one that it is compared with."""
    digits: CountOrZero | None = None

    def __post_init__(self) -> None:
        tests = self.show in TESTS
        if (tests or self.show in ("gain", "change")) and self.against is None:
            raise ValueError(f"show={self.show} needs `against`")
        if tests and (len(self.task) > 1 or self.figure not in ("mean", "cvar", "failures")):
            raise ValueError("a test needs one task, and the figure mean, cvar or failures")

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Spec:
        dotted = {key: value for key, value in keys.items() if "." in key}
        plain = {key: value for key, value in keys.items() if key not in dotted}
        return objects.build(cls, {**plain, "overrides": dotted}, "cell")


@settings
class Published:
    source: str
    """The table's name in its paper."""
    rows: dict[str, str]
    """Cells between bars, as the paper prints them but for their units."""
    columns: tuple[str, ...] = ()
    """Given where they are not ours, which makes this a table of its own."""
    notes: tuple[str, ...] = ()


@settings
class Paper:
    title: str
    protocol: str
    overrides: Keys = Field(default_factory=dict)
    notes: tuple[str, ...] = ()
    published: str
    """What holds for all of its published figures."""
    axes: dict[str, Axis]


class Entry(NamedTuple):
    """A row or a column."""

    group: str
    name: str
    keys: Keys


@settings
class Experiment:
    name: str
    title: str
    paper: Paper
    layout: Layout = "table"
    needs_model: bool = False
    prefers: str | None = None
    """The backbone to take, if the command lists it."""
    seeds: Count | None = None
    """In place of the protocol's number."""
    stub: str = "Method"
    transposed: bool = False
    """Rows are always the rivals. This prints them side by side."""
    all: Keys = Field(default_factory=dict)
    rows: Axis
    columns: Axis
    notes: tuple[str, ...] = ()
    published: Published | None = None

    @property
    def heading(self) -> str:
        numbered = re.fullmatch(r"(table|figure)-\w+-(\d+)", self.name)
        after = f" (after {self.paper.title}, {numbered[1].title()} {numbered[2]})" if numbered else ""
        return self.title + after

    @property
    def of_one_run(self) -> bool:
        return self.layout in ("survival", "operators", "rewrites")

    def entries(self, axis: Axis, backbones: dict[str, Keys]) -> list[Entry]:
        """An entry with `each` or `sizes` is a group of entries, which inherit its other keys.

        One named `${backbone}` is repeated for each of `backbones`.
        """
        shared = self.paper.axes

        def named(axis: Axis) -> Iterator[tuple[str, Keys]]:
            if isinstance(axis, dict):
                for name, keys in axis.items():
                    each = backbones if name == "${backbone}" else {name: {}}
                    yield from ((title, keys | own) for title, own in each.items())
            elif isinstance(axis, list):
                yield from (pair for part in axis for pair in named(part))
            elif axis in shared:
                yield from named(shared[axis])
            else:
                raise HardcaseError(f"There is no axis `{axis}`. Choose from {', '.join(shared)}.")

        entries = []
        for name, given in named(axis):
            keys = dict(given)
            inner = keys.pop("each", None) or {f"n={n}": {"scale": n} for n in keys.pop("sizes", [])}
            members = [Entry(name, member, keys | own) for member, own in named(inner)]
            entries += members or [Entry("", name, keys)]
        return entries


def names() -> list[str]:
    """By paper, with its tables before its figures."""

    def order(name: str) -> tuple[object, ...]:
        kind, _, rest = name.partition("-")
        return rest.partition("-")[0], kind != "table", len(name), name

    return sorted((path.stem for path in FOLDER.glob("*.yaml")), key=order)


def select(patterns: Sequence[str]) -> list[Experiment]:
    known, chosen = names(), []
    for pattern in patterns:
        if not (found := fnmatch.filter(known, pattern)):
            raise HardcaseError(f"There is no table or figure `{pattern}`. `make help` lists them.")
        chosen += found
    return [load(name) for name in dict.fromkeys(chosen)]


def load(name: str) -> Experiment:
    keys = read(FOLDER / f"{name}.yaml")
    paper = read(FOLDER / "shared" / f"{keys.get('paper')}.yaml")
    return objects.build(Experiment, {**keys, "name": name, "paper": paper}, name)


@cache
def read(path: Path) -> Keys:
    try:
        return dict(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError, TypeError, ValueError) as error:
        raise HardcaseError(f"Cannot read {path}: {' '.join(str(error).split())}") from None
