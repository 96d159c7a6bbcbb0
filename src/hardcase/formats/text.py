"""What the readers share: numbered lines, and the numbers on them.

A reader raises `ValueError` with the cause, and its caller adds the file's name.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hardcase.arrays import Floats, Ints
from hardcase.problems.problem import Named, Sized, require

MAX_MAGNITUDE = 1e12  # a million such numbers still add up within 64 bits
MAX_DECIMALS = 6

NUMERIC = re.compile(r"[-+]?\.?\d")


class Unsupported(ValueError):
    """A sound file, with a constraint that we lack or a size past our limits."""


class Line(NamedTuple):
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @property
    def is_numeric(self) -> bool:
        """Whether it starts like a number."""
        return bool(NUMERIC.match(self.text))

    def fault(self, cause: str) -> ValueError:
        return ValueError(f"line {self.number}: {cause}")

    def unexpected(self, expected: str) -> ValueError:
        return self.fault(f"expected {expected}, found {quoted(self.text)}")

    def numbers(self, count: int, meaning: str) -> Floats:
        words = self.words
        if len(words) != count or not all(map(is_number, words)):
            raise self.unexpected(meaning)
        return numbers([self])


def lines_of(text: str) -> list[Line]:
    """Leaves out blank lines and `#` comments. Files from DOS end in Ctrl-Z."""
    stripped = map(str.strip, text.rstrip().removesuffix("\x1a").split("\n"))
    return [Line(number, line) for number, line in enumerate(stripped, 1) if line and line[0] != "#"]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def is_number(word: str) -> bool:
    try:
        return abs(float(word)) <= MAX_MAGNITUDE
    except ValueError:
        return False


def numbers(lines: Sequence[Line]) -> Floats:
    """All the numbers on these lines, wherever the lines break."""
    try:
        return bounded(np.fromiter(map(float, chain.from_iterable(line.words for line in lines)), float))
    except ValueError:
        line, word = next((line, word) for line in lines for word in line.words if not is_number(word))
        raise line.fault(f"{quoted(word)} is not a number within ±{MAX_MAGNITUDE:g}") from None


def bounded(values: Floats) -> Floats:
    require((np.abs(values) <= MAX_MAGNITUDE).all(), f"a value is not a number within ±{MAX_MAGNITUDE:g}")
    return values


def table(lines: Sequence[Line], width: int) -> Floats:
    for line in lines:
        if len(line.words) != width:
            raise line.unexpected(f"{width} numbers")
    return numbers(lines).reshape(-1, width)


def split_cells(lines: Iterable[Line]) -> list[Line]:
    """CSV rows as words. A row with a decimal comma or a gap keeps its separators, and so fails later."""
    split = []
    for line in lines:
        separator = ";" if ";" in line.text else ","
        if text := line.text.replace('"', "").rstrip(f"{separator} \t").strip():
            cells = text.split(separator)
            is_row = all(len(cell.split()) == 1 for cell in cells)
            split.append(Line(line.number, " ".join(cells) if is_row else text))
    return split


def require_count(found: int, expected: int, noun: str) -> None:
    hint = " (is the file cut short?)" if found < expected else ""
    require(found == expected, f"expected {expected} {noun}, found {found}{hint}")


def count_of(value: float, noun: str) -> int:
    require(value >= 1 and value == int(value), f"the number of {noun} cannot be {value:g}")
    return int(value)


def require_at_most(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise Unsupported(f"its {count} {noun} are over the limit of {limit}")


def whole(values: Floats, noun: str) -> Ints:
    fractions = values[values != np.rint(values)]
    if fractions.size:
        raise ValueError(f"{noun} {fractions[0]} is not a whole number")
    return values.astype(np.int64)


def whole_loads(loads: Floats, capacity: float) -> tuple[Ints, int]:
    """Scaled by the least power of ten that makes them whole, so that an exact fit stays one."""
    values = np.append(loads, capacity)
    for decimals in range(MAX_DECIMALS + 1):
        scaled = np.rint(values * 10**decimals)
        if (scaled / 10**decimals == values).all():
            return bounded(scaled)[:-1].astype(np.int64), int(scaled[-1])
    raise ValueError(f"a size or capacity has more than {MAX_DECIMALS} decimals; scale them to whole numbers")


def found[Instance: Sized](instance: Instance, name: str = "", best_known: float = 0) -> Named[Instance]:
    """An instance with what its file says of it. Files write 0 for a value that they do not know."""
    return Named(name, instance, "", float(best_known) if best_known > 0 else None)
