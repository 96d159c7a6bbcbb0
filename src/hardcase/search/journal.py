"""The run's journal: every request, reply, candidate and outcome, committed as it arrives."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hardcase.errors import HardcaseError
from hardcase.execution.job import Outcome
from hardcase.llm.backbone import Reply, Request, Spend
from hardcase.search.candidate import Candidate

FILE = "journal.sqlite"

_SCHEMA = """
CREATE TABLE calls (
    address TEXT PRIMARY KEY, digest TEXT, generation INTEGER, candidate INTEGER, role TEXT, intent TEXT,
    messages TEXT, reply TEXT, finish_reason TEXT, prompt_tokens INTEGER, completion_tokens INTEGER,
    usd REAL, seconds REAL, dropped TEXT, reused INTEGER);
CREATE TABLE reservations (
    id INTEGER PRIMARY KEY, address TEXT, calls INTEGER, tokens INTEGER, usd REAL);
CREATE TABLE candidates (
    id INTEGER PRIMARY KEY, generation INTEGER, operator TEXT, parents TEXT, program TEXT, source TEXT,
    idea TEXT, status TEXT, detail TEXT, fitness REAL, executions INTEGER, rejected_early INTEGER);
CREATE TABLE outcomes (
    program TEXT, environment TEXT, status TEXT, objective REAL, reference REAL, seconds REAL, detail TEXT);
CREATE TABLE generations (
    generation INTEGER PRIMARY KEY, candidates INTEGER, leader INTEGER, best REAL, mean REAL,
    population TEXT, notes TEXT);
CREATE TABLE local_embeddings (digest TEXT PRIMARY KEY, reply TEXT, seconds REAL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
"""
_REPLY = "reply, finish_reason, prompt_tokens, completion_tokens, usd, seconds, dropped"


class Journal:
    """Effects are committed at once. What a replay would write again rides along with the next commit."""

    def __init__(self, folder: Path, durable: bool) -> None:
        """`durable` waits for the disk at each commit, so that paid replies survive a power cut too."""
        if not (folder / FILE).exists():
            _create(folder / FILE)
        self._db = sqlite3.connect(folder / FILE)
        if (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(verdict.split()))
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")

    def close(self) -> None:
        """Leaves one file, which can be copied and read from a read-only folder."""
        try:
            self._db.commit()
            self._db.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:  # a reader keeps the log, which is harmless
                raise
        finally:
            self._db.close()

    # Calls

    def reply_at(self, address: str) -> tuple[str, Reply] | None:
        """The digest of the request that was made there, and its reply."""
        row = self._db.execute(f"SELECT digest, {_REPLY} FROM calls WHERE address = ?", (address,)).fetchone()
        return row and (row[0], _reply(row[1:]))

    def reserve(self, address: str, worst: Spend) -> int:
        with self._db:
            row = self._insert("reservations", None, address, *worst).lastrowid
        assert row is not None
        return row

    def release(self, reservation: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM reservations WHERE id = ?", (reservation,))

    def settle(
        self, place: tuple[str, str, int, int | None], request: Request, reply: Reply, reservation: int | None
    ) -> None:
        """`place` is the address, digest, generation and candidate. A reused reply has no reservation."""
        messages = json.dumps([message._asdict() for message in request.messages])
        with self._db:
            self._insert(
                "calls",
                *(*place, request.role, request.intent, messages, reply.text, reply.finish_reason),
                *(reply.prompt_tokens, reply.completion_tokens, reply.usd, reply.seconds),
                *(json.dumps(reply.dropped), reservation is None),
            )
            self._db.execute("DELETE FROM reservations WHERE id = ?", (reservation,))

    def local_embedding(self, digest: str) -> Reply | None:
        """These are kept apart from the calls, since they are free and count against no cap."""
        row = self._db.execute("SELECT reply FROM local_embeddings WHERE digest = ?", (digest,)).fetchone()
        return row and Reply(row[0])

    def put_local_embedding(self, digest: str, reply: Reply) -> None:
        """It is committed with the first request that depends on it, if not before."""
        self._insert("local_embeddings", digest, reply.text, reply.seconds)

    @property
    def accounts(self) -> Accounts:
        return Accounts(self._db)

    # Executions and candidates

    def outcomes(self) -> dict[str, dict[str, Outcome]]:
        """By program, then by environment."""
        known: dict[str, dict[str, Outcome]] = {}
        for program, environment, *outcome in self._db.execute("SELECT * FROM outcomes ORDER BY rowid"):
            known.setdefault(program, {}).setdefault(environment, Outcome(*outcome))
        return known

    def add_outcomes(self, program: str, outcomes: Iterable[tuple[str, Outcome]]) -> None:
        rows = [(program, environment, *outcome[:5]) for environment, outcome in outcomes]
        with self._db:
            self._db.executemany("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def copy_outcomes(self, folder: Path, scoring: str) -> None:
        """Another run's, if its fact `scoring` says that they came about in the same way."""
        with reading(folder) as other:
            fact = "SELECT value FROM facts WHERE name = 'scoring'"
            rows = other.execute(
                f"SELECT * FROM outcomes WHERE ({fact}) = ?", (json.dumps(scoring),)
            ).fetchall()
        self._db.executemany("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def put_candidate(self, candidate: Candidate) -> None:
        failure = (not candidate.valid and candidate.failure) or Outcome("ok")
        self._insert(
            "candidates",
            *(candidate.id, candidate.generation, candidate.operator, json.dumps(candidate.parents)),
            *(candidate.key, candidate.source, candidate.idea, failure.status, failure.detail),
            *(candidate.fitness if candidate.valid else None, len(candidate.record), candidate.rejected),
        )

    def put_generation(self, *row: object) -> None:
        with self._db:
            self._insert("generations", *row)

    # Anything else worth keeping, as JSON

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def put_fact(self, name: str, value: object) -> None:
        with self._db:
            self._insert("facts", name, json.dumps(value))

    def _insert(self, table: str, *row: object) -> sqlite3.Cursor:
        return self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


class Accounts:
    """What a journal says was spent."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def charged(self) -> Spend:
        """What counts against the caps: the replies that this run paid for, and its lost calls."""
        calls, tokens, usd = self._db.execute(
            "SELECT count(*), total(prompt_tokens + completion_tokens), total(usd)"
            " FROM calls WHERE NOT reused"
        ).fetchone()
        lost = self.lost()
        return Spend(calls + lost.calls, int(tokens) + lost.tokens, usd + lost.usd)

    def lost(self) -> Spend:
        """The worst case of the calls that were sent and never answered."""
        query = "SELECT total(calls), total(tokens), total(usd) FROM reservations"
        calls, tokens, usd = self._db.execute(query).fetchone()
        return Spend(int(calls), int(tokens), usd)

    def by_role(self) -> dict[str, dict[str, Any]]:
        names = ("calls", "prompt_tokens", "completion_tokens", "usd", "seconds", "reused")
        rows = self._db.execute(
            "SELECT role, count(*), sum(prompt_tokens), sum(completion_tokens),"
            " CASE WHEN count(usd) = count(*) THEN round(sum(usd), 9) END,"
            " round(sum(seconds), 3), sum(reused) FROM calls GROUP BY role"
            " UNION ALL SELECT 'embedding', 0, 0, 0, 0.0, round(sum(seconds), 3), 0"
            " FROM local_embeddings GROUP BY NULL ORDER BY 1"
        )
        return {role: dict(zip(names, row, strict=True)) for role, *row in rows}

    def dropped_parameters(self) -> list[str]:
        rows = self._db.execute("SELECT DISTINCT dropped FROM calls")
        return sorted({name for (names,) in rows for name in json.loads(names)})


@contextlib.contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """A run's journal, for queries. It may be in use by a search."""
    try:
        # Not `mode=ro`, in which SQLite cannot roll back what a killed writer left.
        with contextlib.closing(
            sqlite3.connect(f"{(folder / FILE).resolve().as_uri()}?mode=rw", uri=True)
        ) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise HardcaseError(damaged(folder, error)) from None


def damaged(folder: Path, error: sqlite3.Error) -> str:
    """Even to read a journal may need room, and for lack of that nobody should throw one away."""
    if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"Cannot read {folder / FILE}: {error}. The disk may be full. Mend that and try again."
    return f"{folder / FILE} is damaged ({error}). Restore it from a copy, or move the run's folder away."


def charged(folder: Path) -> Spend:
    if not (folder / FILE).exists():
        return Spend()
    with reading(folder) as db:
        return Accounts(db).charged()


def replies_by_digest(folder: Path) -> dict[str, Reply]:
    with reading(folder) as db:
        replies = {row[0]: _reply(row[1:]) for row in db.execute(f"SELECT digest, {_REPLY} FROM calls")}
        vectors = db.execute("SELECT digest, reply FROM local_embeddings")
        return replies | {asked: Reply(vector) for asked, vector in vectors}


def _create(path: Path) -> None:
    """Whole or not at all, so that a journal without its tables is a damaged one."""
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_SCHEMA)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(db.serialize())
    partial.replace(path)


def _reply(row: tuple[Any, ...]) -> Reply:
    text, finish_reason, prompt_tokens, completion_tokens, usd, seconds, dropped = row
    return Reply(
        text, finish_reason, prompt_tokens, completion_tokens, usd, seconds, tuple(json.loads(dropped))
    )
