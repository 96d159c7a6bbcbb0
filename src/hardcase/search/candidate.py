"""A candidate is one slot of the search, whatever came to fill it."""

import math
from dataclasses import dataclass, field

from hardcase.execution.job import Outcome
from hardcase.execution.program import Program
from hardcase.search.losses import Execution


@dataclass(eq=False, kw_only=True)
class Candidate:
    """Candidates sort best first, by the run's ranking."""

    id: int
    generation: int
    operator: str
    parents: tuple[int, ...] = ()
    source: str = ""
    idea: str = ""
    program: Program | None = None
    fault: Outcome | None = None
    """Why there is no program."""
    record: list[Execution] = field(default_factory=list)
    standing: tuple[float, ...] = (math.inf,)
    """The ranking's statistic, then its tie-breakers."""
    rejected: bool = False
    """Racing cut its record short."""

    @property
    def fitness(self) -> float:
        """Lower is better. It is infinite unless the candidate is valid."""
        return self.standing[0]

    @property
    def valid(self) -> bool:
        """Only a valid candidate may survive, be a parent or be frozen."""
        return self.fitness < math.inf

    @property
    def broken(self) -> bool:
        """Invalid and with a failure, as against merely outraced or not yet scored."""
        return not self.valid and self.failure is not None

    @property
    def failure(self) -> Outcome | None:
        """Its first failure, which is the same with and without racing."""
        return self.fault or next((each.outcome for each in self.record if each.failed), None)

    @property
    def key(self) -> str:
        """Equal for programs that differ only in comments, docstrings and layout."""
        return self.program.key if self.program else ""

    def __lt__(self, other: Candidate) -> bool:
        return (self.standing, self.id) < (other.standing, other.id)
