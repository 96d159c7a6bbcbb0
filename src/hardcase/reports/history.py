"""What happened in a run, read from its journal. Nothing is replayed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hardcase.execution.job import Outcome
from hardcase.llm.backbone import Message
from hardcase.search import journal


class Generation(NamedTuple):
    """The state at its end. What was spent counts from the run's start, reused replies included."""

    number: int
    candidates: int
    leader: int | None
    """The archive's best or, until it has one, the provisional best."""
    best: float | None
    """The leader's figure under the run's own ranking, with an objective's natural sign."""
    mean: float | None
    population: list[int]
    notes: dict[str, Any]
    calls: int
    prompt_tokens: int
    completion_tokens: int
    usd: float | None
    """None if a call was unpriced."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Entry(NamedTuple):
    """A candidate, as the journal has it."""

    id: int
    generation: int
    operator: str
    parents: list[int]
    source: str
    idea: str
    status: str
    detail: str
    fitness: float | None
    """Lower is better, so a maximised objective is negated. None if it failed or was rejected early."""
    executions: int
    rejected_early: bool


class Call(NamedTuple):
    generation: int
    candidate: int | None
    role: str
    messages: list[Message]
    reply: str
    prompt_tokens: int
    completion_tokens: int
    usd: float | None


@dataclass(frozen=True)
class History:
    folder: Path

    @cached_property
    def generations(self) -> list[Generation]:
        rows = self._query(
            "WITH spent AS MATERIALIZED (SELECT generation, count(*) AS calls, sum(prompt_tokens) AS asked,"
            " sum(completion_tokens) AS answered, total(usd) AS usd, count(usd) AS priced"
            " FROM calls GROUP BY generation)"
            " SELECT g.generation, candidates, leader, best, mean, population, notes, ifnull(sum(calls), 0),"
            " ifnull(sum(asked), 0), ifnull(sum(answered), 0),"
            " CASE WHEN total(priced) = total(calls) THEN total(usd) END"
            " FROM generations AS g LEFT JOIN spent ON spent.generation <= g.generation"
            " GROUP BY g.generation ORDER BY g.generation"
        )
        return [Generation._make([*row[:5], *map(json.loads, row[5:7]), *row[7:]]) for row in rows]

    def within(self, **limits: float) -> Generation | None:
        """The last generation within limits on `number`, `candidates`, `calls`, `tokens` or `usd`."""
        for each in self.generations[::-1]:
            spent = [(getattr(each, name), limit) for name, limit in limits.items()]
            if all(amount is not None and amount <= limit for amount, limit in spent):
                return each
        return None

    def candidates(self, ids: Sequence[int] | None = None) -> dict[int, Entry]:
        """All of them, or those with these ids."""
        rows = self._query(
            f"SELECT {', '.join(Entry._fields)} FROM candidates"
            " WHERE ?1 IS NULL OR id IN (SELECT value FROM json_each(?1)) ORDER BY id",
            None if ids is None else json.dumps(ids),
        )
        return {row[0]: Entry._make([*row[:3], json.loads(row[3]), *row[4:]]) for row in rows}

    def lineage(self, candidate: int) -> list[Entry]:
        """The candidate, its first parent, and so on back to one that had none."""
        parents = {id_: json.loads(own) for id_, own in self._query("SELECT id, parents FROM candidates")}
        line = [candidate]
        while parents[line[-1]]:
            line.append(parents[line[-1]][0])
        entries = self.candidates(line)
        return [entries[each] for each in line]

    def calls(
        self, *, candidate: int | None = None, generation: int | None = None, role: str | None = None
    ) -> list[Call]:
        """Prompts and replies, by generation and address. Embeddings are left out."""
        rows = self._query(
            f"SELECT {', '.join(Call._fields)} FROM calls WHERE role != 'embedding' AND (?1 IS NULL OR"
            " candidate = ?1) AND (?2 IS NULL OR generation = ?2) AND (?3 IS NULL OR role = ?3)"
            " ORDER BY generation, candidate, address",
            *(candidate, generation, role),
        )
        return [
            Call._make([*row[:3], [Message(**each) for each in json.loads(row[3])], *row[4:]]) for row in rows
        ]

    def outcomes(self, ids: Sequence[int]) -> dict[int, list[Outcome]]:
        """Every execution in training of these candidates' programs."""
        among = "IN (SELECT value FROM json_each(?))"
        programs = dict(self._query(f"SELECT id, program FROM candidates WHERE id {among}", json.dumps(ids)))
        outcomes: dict[str, list[Outcome]] = {program: [] for program in programs.values()}
        query = f"SELECT program, status, objective, reference FROM outcomes WHERE program {among}"
        for program, status, objective, reference in self._query(query, json.dumps([*outcomes])):
            outcomes[program].append(Outcome(status, objective, reference))
        return {candidate: outcomes[program] for candidate, program in programs.items()}

    def failures(self) -> list[tuple[str, int, str]]:
        """Each cause for which candidates failed, the commonest first: its count, and the first example."""
        rows = self._query(
            "SELECT status, count(*), detail, min(id) FROM candidates WHERE status != 'ok'"
            " AND NOT rejected_early GROUP BY status ORDER BY 2 DESC, 1"
        )
        return [(status, count, detail) for status, count, detail, _ in rows]

    def _query(self, query: str, *parameters: object) -> list[Any]:
        with journal.reading(self.folder) as db:
            return db.execute(query, parameters).fetchall()
