"""The best programs of a run so far."""

from collections.abc import Iterable

from hardcase.search.candidate import Candidate


class Archive:
    """What it holds does not depend on the order of the offers."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.members: list[Candidate] = []

    def offer(self, *candidates: Candidate) -> None:
        self.members = best_distinct([*self.members, *candidates], self._size)


def best_distinct(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The best valid candidates, best first, with each program once."""
    distinct: dict[str, Candidate] = {}
    for candidate in sorted(candidates):
        if candidate.valid:
            distinct.setdefault(candidate.key, candidate)
    return list(distinct.values())[:count]
