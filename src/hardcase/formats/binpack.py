"""Bin packing: OR-Library's layout, and BPPLIB's two."""

import numpy as np

from hardcase.formats.text import (
    Line,
    count_of,
    found,
    numbers,
    require_at_most,
    require_count,
    table,
    whole,
    whole_loads,
)
from hardcase.problems.binpack import MAX_ITEMS, Packing
from hardcase.problems.problem import Named, require


def read(lines: list[Line]) -> list[Named[Packing]]:
    if all(line.is_numeric for line in lines[:2]):
        return [found(_bpplib(lines))]
    return _or_library(lines)


def _or_library(lines: list[Line]) -> list[Named[Packing]]:
    """The number of instances; then for each its name, `capacity n best` and the sizes."""
    starts = [index for index, line in enumerate(lines) if line.text[0].isalpha()]
    if not starts or starts[0] > 1:
        raise next(line for line in lines if not line.is_numeric).unexpected("a number or a name")
    instances = []
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        name, *body = lines[start:stop]
        if not body:
            raise name.fault("no instance follows this name")
        capacity, size, best = body[0].numbers(3, "the capacity, the number of items and the best value")
        sizes = numbers(body[1:])
        require_count(len(sizes), count_of(size, "items"), f"sizes after line {body[0].number}")
        instances.append(found(Packing(*whole_loads(sizes, capacity)), name.text, best))
    if starts[0]:
        (count,) = lines[0].numbers(1, "the number of instances")
        require_count(len(instances), count_of(count, "instances"), "instances")
    return instances


def _bpplib(lines: list[Line]) -> Packing:
    """`n` and the capacity; then `n` sizes or, for cutting stock, `n` rows of `size copies`."""
    header_lines = 1 if len(lines[0].words) > 1 else 2
    header, body = numbers(lines[:header_lines]), lines[header_lines:]
    require(len(header) == 2, "it must start with the number of items and the capacity")
    count = count_of(header[0], "items")
    require_at_most(count, MAX_ITEMS, "items")
    if body and len(body[0].words) == 2:
        require_count(len(body), count, "rows of a size and its copies")
        sizes, written = table(body, 2).T
        copies = whole(written, "the number of copies")
        require(copies.min() >= 0, "a number of copies is negative")
        require_at_most(int(copies.sum()), MAX_ITEMS, "items")
        sizes = np.repeat(sizes, copies)
    else:
        sizes = numbers(body)
        require_count(len(sizes), count, "sizes")
    return Packing(*whole_loads(sizes, header[1]))
