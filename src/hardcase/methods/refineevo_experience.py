"""RefineEvo's Bidirectional Experience Pool (Section 3.3, Appendix E.4).

A lesson enters E+ or E- with the utility u = 1. Each offspring whose prompt held it adds 1 if it strictly
beats its best parent, and takes 1 otherwise. Below 0 it is deleted. A new lesson that contradicts a stored
one is discarded, and costs that one 1.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hardcase.arrays import Floats
from hardcase.errors import HardcaseError
from hardcase.llm.backbone import Backbone
from hardcase.llm.embeddings import Embedder
from hardcase.methods.refineevo_replies import Text
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, CountOrZero, settings

FILE = "experience.json"
MAX_BYTES = 20_000_000
CHARACTERS_A_TOKEN = 4

Polarity = Literal["positive", "negative"]


class Insight(BaseModel):
    model_config = ConfigDict(frozen=True)

    summary: Text
    recommendation: Text
    condition: Text


class Lesson(NamedTuple):
    polarity: Polarity
    insight: Insight

    @property
    def text(self) -> str:
        """What retrieval compares with a query."""
        return f"{self.insight.condition} {self.insight.recommendation} {self.insight.summary}"


Lessons = list[Lesson]


class _Entry(Insight):
    polarity: Polarity
    utility: CountOrZero = 1


class _File(BaseModel):
    lessons: list[_Entry]


@settings
class ExperienceSettings(MethodSettings):
    experience: Literal["both", "positive", "negative", "none"]
    retrieval: Literal["semantic", "tfidf", "random", "newest"]
    retrieved: Count  # k, from each pool
    newest_tokens: Count
    contradiction: Annotated[float, Field(gt=0, le=1)] | None
    """The cosine that two conditions and two recommendations must reach. None turns the rule off."""
    pool: Path | None
    """Lessons to start with: a run's folder, or its file."""
    frozen: bool
    embeddings: Embedder

    @property
    def polarities(self) -> list[Polarity]:
        return [polarity for polarity in ("positive", "negative") if self.experience in ("both", polarity)]

    @property
    def collected(self) -> list[Polarity]:
        return [] if self.frozen else self.polarities

    @cached_property
    def warm_start(self) -> dict[Lesson, int]:
        if self.pool is None:
            return {}
        stored = read_pool(self.pool / FILE if self.pool.is_dir() else self.pool)
        return {lesson: utility for lesson, utility in stored.items() if lesson.polarity in self.polarities}

    @property
    def identity(self) -> dict[str, object]:
        contents = {"pool": _entries(self.warm_start), "embeddings": self.embeddings.identity}
        return super().identity | contents

    def check(self, backbone: Backbone, usd_capped: bool, replaying: bool) -> None:
        super().check(backbone, usd_capped, replaying)
        if self.embedding_calls(1, backbone):
            self.embeddings.check(usd_capped, replaying)

    def embedding_calls(self, candidates: int, backbone: Backbone) -> list[tuple[Embedder, float]]:
        """Takes each candidate to bring a query, and two lessons if it is reflected on."""
        lessons = len(self.warm_start) + candidates * len(self.collected) * backbone.is_model
        retrieval = (candidates + lessons) * (self.retrieval == "semantic")
        conditions = lessons * bool(self.contradiction and len(self.collected) == 2)
        return [(self.embeddings, retrieval + conditions)] if lessons and retrieval + conditions else []


class Experience:
    def __init__(self, run: Run, settings: ExperienceSettings) -> None:
        self._run, self._settings = run, settings
        self._utility = dict(settings.warm_start)
        """Both pools, oldest first."""
        self._events: Counter[str] = Counter()
        run.attachments[FILE] = self._as_json

    def census(self) -> dict[str, int]:
        """The pools' sizes now, and what has happened to them since the run began."""
        counts = self._events + Counter(lesson.polarity for lesson in self._utility)
        return {name: counts[name] for name in ("positive", "negative", "added", "pruned", "contradicted")}

    # Retrieval

    async def retrieve(self, queries: Mapping[int, str]) -> list[Lessons]:
        """For each slot's query, the best k of each pool, best first. Ties go to the newer."""
        settings, newest = self._settings, list(reversed(self._utility))
        if not newest or settings.retrieval == "newest":
            sizes = np.cumsum([len(lesson.text) for lesson in newest]) / CHARACTERS_A_TOKEN
            return [newest[: np.count_nonzero(sizes <= settings.newest_tokens)]] * len(queries)

        texts = [lesson.text for lesson in newest]
        if settings.retrieval == "semantic":
            scores = await self._cosines(list(queries.values()), texts)
        elif settings.retrieval == "tfidf":
            scores = tfidf_cosines(list(queries.values()), texts)
        else:
            scores = np.array([self._run.rng("retrieval", slot).random(len(texts)) for slot in queries])
        rankings = ([newest[index] for index in np.argsort(-row, kind="stable")] for row in scores)
        return [
            [lesson for side in settings.polarities for lesson in _of(side, ranked)[: settings.retrieved]]
            for ranked in rankings
        ]

    async def _cosines(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        vectors = await self._run.embed(self._settings.embeddings, [*rows, *columns])
        matrix = np.zeros((len(vectors), max(map(len, vectors))))
        for row, vector in zip(matrix, vectors, strict=True):
            row[: len(vector)] = vector
        return _cosines(matrix[: len(rows)], matrix[len(rows) :])

    # Maintenance

    async def update(self, outcomes: Sequence[tuple[Lessons, Lessons, bool]]) -> None:
        """For each offspring in turn: its new lessons, those in its prompt, and whether it improved."""
        if self._settings.frozen:
            return
        new = [lesson for learned, *_ in outcomes for lesson in learned]
        known = list(dict.fromkeys([*self._utility, *new]))
        found = await together(self._contradicted_by(lesson, known) for lesson in new)
        contradictions = dict(zip(new, found, strict=True))
        for learned, used, improved in outcomes:
            for lesson in learned:
                if opposed := [other for other in contradictions[lesson] if other in self._utility]:
                    self._events["contradicted"] += 1
                    self._credit(opposed, -1)
                elif lesson not in self._utility:
                    self._events["added"] += 1
                    self._utility[lesson] = 1
            self._credit(used, 1 if improved else -1)
            for lesson in [lesson for lesson, utility in self._utility.items() if utility < 0]:
                self._events["pruned"] += 1
                del self._utility[lesson]

    def _credit(self, lessons: Lessons, change: int) -> None:
        for lesson in self._utility.keys() & lessons:
            self._utility[lesson] += change

    async def _contradicted_by(self, lesson: Lesson, known: Lessons) -> Lessons:
        """Those of the other pool that recommend the same thing under the same condition."""
        if not (threshold := self._settings.contradiction):
            return []
        others = [other for other in known if other.polarity != lesson.polarity]
        for part in ("condition", "recommendation"):
            if others:
                own, *theirs = (getattr(each.insight, part) for each in (lesson, *others))
                others = list(compress(others, (await self._cosines([own], theirs))[0] >= threshold))
        return others

    def _as_json(self) -> str:
        pool = {"task": self._run.task.name, "lessons": _entries(self._utility)}
        return json.dumps(pool, indent=2, ensure_ascii=False) + "\n"


def _of(polarity: Polarity, lessons: Lessons) -> Lessons:
    return [lesson for lesson in lessons if lesson.polarity == polarity]


def tfidf_cosines(queries: Sequence[str], documents: Sequence[str]) -> Floats:
    """A term weighs its count times 1 + ln((1 + n) / (1 + the number of documents that hold it))."""
    asked, stored = (
        [Counter(re.findall(r"\w+", text.lower())) for text in texts] for texts in (queries, documents)
    )
    holders = Counter(term for counts in stored for term in counts)

    def weights(counts: Counter[str]) -> dict[str, float]:
        raw = {
            term: n * (1 + math.log((1 + len(stored)) / (1 + holders[term]))) for term, n in counts.items()
        }
        length = math.hypot(*raw.values())
        return {term: weight / length for term, weight in raw.items()}

    rows, columns = list(map(weights, asked)), list(map(weights, stored))
    return np.round(
        [[math.fsum(a[term] * b[term] for term in a.keys() & b.keys()) for b in columns] for a in rows], 9
    )


def _cosines(rows: Floats, columns: Floats) -> Floats:
    """Rounded, so that the order of summation on this machine decides no tie."""
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(columns, axis=1))
    cosines: Floats = np.round(rows @ columns.T / np.where(lengths > 0, lengths, 1), 9)
    return cosines


def _entries(utilities: Mapping[Lesson, int]) -> list[dict[str, object]]:
    return [
        {"polarity": polarity, "utility": utility, **insight.model_dump()}
        for (polarity, insight), utility in utilities.items()
    ]


def read_pool(path: Path) -> dict[Lesson, int]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
        entries = _File.model_validate(json.loads(content)).lessons
    except ValidationError as errors:
        error = errors.errors()[0]
        cause = (
            f"{'.'.join(map(str, error['loc']))}: {error['msg']}" if error["loc"] else "it lists no `lessons`"
        )
    except OSError as error:
        cause = error.strerror or str(error)
    except (ValueError, RecursionError) as error:
        cause = str(error)
    else:
        return {Lesson(entry.polarity, Insight(**entry.model_dump())): entry.utility for entry in entries}
    raise HardcaseError(
        f"Cannot read the experience pool {path} ({cause}). method.pool takes the folder of a RefineEvo "
        f"run, such as .../seed_0, or its {FILE}."
    )
