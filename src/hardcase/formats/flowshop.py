"""Flow shop: Taillard's layout, the `machine time` pairs of VRF and OR-Library, and a plain matrix."""

import re
from itertools import takewhile

import numpy as np

from hardcase.arrays import Floats
from hardcase.formats.catalogue import matches
from hardcase.formats.text import (
    Line,
    Unsupported,
    count_of,
    found,
    numbers,
    require_at_most,
    require_count,
    split_cells,
    table,
    whole,
)
from hardcase.problems.flowshop import MAX_JOBS, MAX_MACHINES, Shop
from hardcase.problems.problem import Named

TITLE = re.compile(r"instance\s+(\S+)", re.IGNORECASE)
CLOSING = re.compile(r"\+.*|EOF|END OF DATA", re.IGNORECASE)


def read(lines: list[Line]) -> list[Named[Shop]]:
    """Each instance is a header and its rows. Lines of text come before either."""
    lines = split_cells(lines)
    if any(line.text.startswith("+++") for line in lines):  # OR-Library opens with a page of prose
        lines = lines[next((at for at, line in enumerate(lines) if TITLE.fullmatch(line.text)), 0) :]
    instances = []
    name, header, rows = "", None, list[Line]()
    for line in lines:
        if not line.is_numeric:
            if header and rows:
                instances.append(_instance(name, header, rows))
                name, header, rows = "", None, []
            if title := TITLE.fullmatch(line.text):
                name = title[1]
        elif header:
            rows.append(line)
        else:
            header = line
    if header:
        return [*instances, _instance(name, header, rows)]
    for line in takewhile(lambda line: not line.is_numeric, reversed(lines)):
        if name or not CLOSING.fullmatch(line.text):
            raise line.fault("no times follow this text (is the file cut short?)")
    return instances


def regenerate(seed: int, jobs: int, machines: int) -> Shop:
    """Taillard's generator (EJOR 64, 1993), which fills one machine after another."""
    modulus, times = 2**31 - 1, []
    for _ in range(jobs * machines):
        seed = 16807 * seed % modulus
        times.append(1 + 99 * seed // modulus)
    return _shop(np.reshape(times, (machines, jobs)).T)


def _instance(name: str, header: Line, rows: list[Line]) -> Named[Shop]:
    is_taillard = len(header.words) == 5
    sizes = header.numbers(5 if is_taillard else 2, "the numbers of jobs and machines")
    jobs, machines = count_of(sizes[0], "jobs"), count_of(sizes[1], "machines")
    require_at_most(jobs, MAX_JOBS, "jobs")
    require_at_most(machines, MAX_MACHINES, "machines")
    where = f"for the {jobs} jobs and {machines} machines of line {header.number}"
    if is_taillard:
        times = numbers(rows)
        require_count(len(times), jobs * machines, f"times {where}")
        return found(_shop(times.reshape(machines, jobs).T), name, best_known=sizes[3])
    width = len(rows[0].words) if rows else machines
    if width not in (jobs, machines, 2 * machines):
        raise rows[0].fault(f"a row of {width} numbers fits no layout {where}")
    matrix = table(rows, width)
    # With twice as many jobs as machines, a row of pairs is as wide as a machine's row.
    if width == 2 * machines and (width != jobs or _names_machines(matrix)):
        require_count(len(rows), jobs, f"rows {where}")
        return found(_shop(_unpaired(matrix)), name)
    require_count(len(rows), jobs if width == machines else machines, f"rows {where}")
    if jobs == machines:
        return found(_square(header, matrix), name)
    return found(_shop(matrix if width == machines else matrix.T), name)


def _names_machines(pairs: Floats) -> bool:
    visits = np.sort(pairs[:, ::2])
    return any((visits == np.arange(visits.shape[1]) + first).all() for first in (0, 1))


def _unpaired(pairs: Floats) -> Floats:
    if not _names_machines(pairs):
        raise ValueError("each row of `machine time` pairs must name every machine once")
    if (pairs[:, ::2] != pairs[0, ::2]).any():
        raise Unsupported("its jobs visit the machines in different orders, as in a job shop")
    return pairs[:, 1::2]


def _square(header: Line, matrix: Floats) -> Shop:
    """Only a public instance tells which way round a square matrix is."""
    for shop in _shop(matrix), _shop(matrix.T):
        if matches("flowshop", shop) or np.array_equal(matrix, matrix.T):
            return shop
    raise header.fault(
        "with as many jobs as machines, a row could be either; write `machine time` pairs, or JSON"
    )


def _shop(times: Floats) -> Shop:
    return Shop(np.ascontiguousarray(whole(times, "the time")))
