"""Everything that a command says about its runs, checked before anything is paid for or written."""

import dataclasses
import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

import hardcase
from hardcase import plugins
from hardcase.errors import HardcaseError
from hardcase.execution.program import Program, read_program, require_program
from hardcase.execution.screening import STANDARD_MODULES
from hardcase.llm.backbone import Backbone
from hardcase.llm.embeddings import Embedder
from hardcase.search.budget import Budget
from hardcase.search.prompts import Prompts, templates
from hardcase.search.ranking import Ranking, Statistic
from hardcase.search.stored import StoredRun, find_runs
from hardcase.seeds import digest
from hardcase.settings import Count, CountOrZero, Level, Name, Seconds, settings
from hardcase.tasks.environment import Environment
from hardcase.tasks.partition import Partition
from hardcase.tasks.task import Task

_PACKAGE = Path(hardcase.__file__).parent


@settings
class MethodSettings:
    """What the engine needs to know of any method. A method's own settings extend it."""

    uses_backbone: ClassVar[bool] = True

    name: Name
    ranking: Statistic = "objective"
    q: Level = 0.9
    archive: Count = 8
    final_selection: CountOrZero = 0
    """The size of the fresh batch on which the archive and the starter compete at the end. 0 is off."""
    final_tuning: CountOrZero = 0
    """Generations of CMA-ES on the winner's constants. 0 is off."""
    simplify: bool = False
    """Cuts from the winner what does not earn its place."""
    trial_size: Annotated[Count, Field(le=1000)] = 4
    """The environments on which a variant is first tried."""
    prompts: Path | None = None
    """A folder whose templates replace those of the same name."""

    @property
    def makes_variants(self) -> bool:
        return bool(self.final_tuning or self.simplify)

    @property
    def identity(self) -> dict[str, object]:
        """What goes into the run's hash. A setting that names a file is to be replaced by its contents."""
        idle = () if self.makes_variants else ("final_tuning", "simplify", "trial_size")
        return {name: value for name, value in dataclasses.asdict(self).items() if name not in idle}

    def check(self, backbone: Backbone, usd_capped: bool, replaying: bool) -> None:
        """`Backbone.check`, for every model that the method will call."""
        backbone.check(usd_capped, replaying)

    def calls(self, candidates: int) -> float:
        """About how many model calls a search of this length makes."""
        return candidates if self.uses_backbone else 0

    def role_calls(self, candidates: int) -> list[tuple[str, float]]:
        """Those of the `calls` that name a model in place of the backbone's own."""
        return []

    def embedding_calls(self, candidates: int, backbone: Backbone) -> list[tuple[Embedder, float]]:
        """About how many texts are embedded besides."""
        return []


@settings
class TimeLimits:
    """CPU seconds for one execution."""

    train: Seconds
    heldout: Seconds
    transfer: Seconds
    public: Seconds


@dataclass(frozen=True, kw_only=True)
class Plan:
    task: Task[Any]
    search: Callable[[Any, Any], Awaitable[None]]
    method: MethodSettings
    backbone: Backbone
    budget: Budget
    protocol: str
    time_limits: TimeLimits
    out: Path
    partition: Partition | None = None
    """The user's own instances, in place of generated ones."""
    racing: bool = True
    label: str | None = None
    reuse: Path | None = None
    config: Mapping[str, Any]
    """The resolved settings, as they are stored with each run."""

    def __post_init__(self) -> None:
        self.reused_runs  # noqa: B018 (raises for a bad folder)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.task, self.method.ranking, self.method.q)

    @cached_property
    def starter(self) -> Program | None:
        if self.task.starter == "none":
            return None
        if self.task.starter == "classical":
            return require_program(next(iter(self.task.classical.values())), self.task, "The starter")
        return read_program(Path(self.task.starter), self.task)

    @property
    def trusted(self) -> bool:
        """Whether all its programs are our own: the classical ones, and the mutator's variations on them."""
        return not self.backbone.is_model and self.task.starter in ("classical", "none")

    @cached_property
    def reused_runs(self) -> list[StoredRun]:
        if self.reuse is None:
            return []
        if not (runs := find_runs(self.reuse)):
            raise HardcaseError(f"reuse={self.reuse} holds no run.")
        return runs

    def draw(self, rng: np.random.Generator, count: int) -> list[Environment]:
        return self.partition.draw(rng, count) if self.partition else self.task.draw(rng, count)

    @cached_property
    def training_set(self) -> list[Environment]:
        if self.partition:
            return list(self.partition.train)
        return self.task.environments("train", self.budget.train_share)

    @cached_property
    def prompts(self) -> Prompts:
        inline = self.search.__globals__.get("PROMPTS", {})
        return Prompts(
            templates(Path(inspect.getfile(self.search)), inline, self.method.prompts),
            description=self.task.description,
            function=self.task.function,
            signature=self.task.interface.signature,
            modules=("numpy", "scipy", *STANDARD_MODULES),
            time_limit=self.time_limits.train,
            ranking=self.ranking,
            settings=self.method,
        )

    @cached_property
    def hash(self) -> str:
        """Covers all that changes results, by content, and nothing else."""
        plug_ins = {Path(inspect.getfile(code)) for code in (self.search, type(self.task))}
        return digest(
            {**self.task.values, "starter": self.starter and self.starter.source},
            {**self.method.identity, "prompts": self.prompts.contents},
            [self.task.description, self.task.interface.signature],
            sorted(plugins.read(path) for path in plug_ins if _PACKAGE not in path.parents),
            self.partition and [each.key for each in self.partition.train],
            self.backbone.identity,
            [self.protocol, dataclasses.asdict(self.time_limits)],
            [
                self.budget.candidates,
                self.budget.train_share,
                self.budget.test_share,
                self.budget.public_instances,
            ],
        )[:10]

    def backbone_title(self, went_without_advice: bool = False) -> str:
        """How displays, tables and frozen files name the backbone."""
        if self.backbone.is_model:
            return self.backbone.name
        if not self.method.uses_backbone:
            return "no language model"
        return f"mutator (no language model{', no advice' if went_without_advice else ''})"

    @property
    def folder(self) -> Path:
        """Holds one `seed_<n>` for each run."""
        return self.out / self.task.name / self.method.name / f"{self.backbone.name}-{self.hash}"
