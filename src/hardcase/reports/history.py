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
    notes: dict[str, Any]
    tokens: int
    usd: float | None
    """None if a call was unpriced."""


class Entry(NamedTuple):
    """A candidate or a variant, as the journal has it."""

    id: int
    generation: int
    operator: str
    parents: list[int]
    source: str
    idea: str
    fitness: float | None
    """Lower is better, so a maximised objective is negated. None if it failed or was rejected early."""


class Call(NamedTuple):
    messages: list[Message]
    reply: str


@dataclass(frozen=True)
class History:
    folder: Path

    @cached_property
    def generations(self) -> list[Generation]:
        rows = self._query(
            "WITH spent AS MATERIALIZED (SELECT generation, count(*) AS calls, count(usd) AS priced,"
            " sum(prompt_tokens) + sum(completion_tokens) AS tokens, total(usd) AS usd"
            " FROM calls GROUP BY generation)"
            " SELECT g.generation, candidates, leader, best, mean, notes, ifnull(sum(tokens), 0),"
            " CASE WHEN total(priced) = total(calls) THEN total(usd) END"
            " FROM generations AS g LEFT JOIN spent ON spent.generation <= g.generation"
            " GROUP BY g.generation ORDER BY g.generation"
        )
        return [Generation._make([*row[:5], json.loads(row[5]), *row[6:]]) for row in rows]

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
        rows = self._query(
            "WITH RECURSIVE line(id, depth) AS (SELECT ?, 0 UNION ALL"
            " SELECT json_extract(parents, '$[0]'), depth + 1 FROM line JOIN candidates USING (id))"
            " SELECT id FROM line WHERE id IS NOT NULL ORDER BY depth",
            candidate,
        )
        line = [each for (each,) in rows]
        entries = self.candidates(line)
        return [entries[each] for each in line]

    def calls(self, candidate: int) -> list[Call]:
        """Its prompts and replies, in order. Embeddings are left out."""
        rows = self._query(
            "SELECT messages, reply FROM calls WHERE role != 'embedding' AND candidate = ?"
            " ORDER BY generation, address",
            candidate,
        )
        return [Call([Message(**each) for each in json.loads(messages)], reply) for messages, reply in rows]

    def outcomes(self, ids: Sequence[int]) -> dict[int, list[Outcome]]:
        """Every execution in training of these candidates' programs."""
        among = "IN (SELECT value FROM json_each(?))"
        programs = dict(self._query(f"SELECT id, program FROM candidates WHERE id {among}", json.dumps(ids)))
        outcomes: dict[str, list[Outcome]] = {program: [] for program in programs.values()}
        query = f"SELECT program, status, objective, reference FROM outcomes WHERE program {among}"
        for program, status, objective, reference in self._query(query, json.dumps([*outcomes])):
            outcomes[program].append(Outcome(status, objective, reference))
        return {candidate: outcomes[program] for candidate, program in programs.items()}

    def failures(self, candidates: int) -> list[tuple[str, int, str]]:
        """Each cause for which candidates failed, the commonest first: its count, and the first example.

        `candidates` is how many the run had. Higher ids are those of variants.
        """
        rows = self._query(
            "SELECT status, count(*), detail, min(id) FROM candidates WHERE status != 'ok'"
            " AND id < ? GROUP BY status ORDER BY 2 DESC, 1",
            candidates,
        )
        return [(status, count, detail) for status, count, detail, _ in rows]

    def _query(self, query: str, *parameters: object) -> list[Any]:
        with journal.reading(self.folder) as db:
            return db.execute(query, parameters).fetchall()
