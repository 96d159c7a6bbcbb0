"""All the runs of a command, each once, side by side on one pool of workers."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from hardcase.api import discovering, objects
from hardcase.errors import HardcaseError
from hardcase.execution.job import Executor
from hardcase.llm.backbone import Backbone
from hardcase.search.budget import Ledger, total
from hardcase.search.concurrency import together
from hardcase.search.discovery import RUNS_AT_ONCE, Discovery
from hardcase.search.plan import Plan
from hardcase.search.stored import BEST, StoredRun
from hardcase.seeds import digest


@dataclass(eq=False)
class Search:
    discovery: Discovery
    awaits: Search | None = None
    """The run whose lessons it starts from. Until they exist, `discovery` only stands in for the real one."""

    @property
    def plan(self) -> Plan:
        return self.discovery.plan

    @property
    def finished(self) -> bool:
        return not self.awaits and self.discovery.state in ("finished", "skipped")

    @cached_property
    def run(self) -> StoredRun:
        return StoredRun(self.discovery.folder)

    @cached_property
    def fault(self) -> str | None:
        """Why it cannot be shown, once the searches are over."""
        if self.awaits:
            return f"It needs the lessons of {self.awaits.discovery.folder}."
        if not self.finished:
            return self.discovery.reason
        return f"Its {BEST} was changed after it was frozen." if BEST in self.run.edited() else None


class Runs:
    def __init__(self) -> None:
        self._plans: dict[str, Plan] = {}
        self._backbones: dict[str, Backbone] = {}
        self._discoveries: dict[tuple[Path, int], Discovery] = {}
        self._searches: dict[tuple[Path, int, Search | None], Search] = {}

    def add(self, config: dict[str, Any], seeds: range, pools: Sequence[Search] = ()) -> tuple[Search, ...]:
        """Checks the settings. `pools` has, for each seed, the run whose lessons it starts from."""
        plan, searches = self._plan(config), []
        for seed, pool in zip_longest(seeds, pools):
            if (key := (plan.folder, seed, pool)) not in self._searches:
                self._searches[key] = Search(self._discovery(plan, seed), pool)
                self._take_lessons(self._searches[key])
            searches.append(self._searches[key])
        return tuple(searches)

    @property
    def all(self) -> list[Search]:
        return list(self._searches.values())

    @property
    def left(self) -> list[Search]:
        return [each for each in self.all if not each.finished]

    def check_keys(self) -> None:
        for search in self.left:
            discovering.check_backbone([search.discovery])

    async def carry_out(self, executor: Executor, ended: Callable[[Discovery], None]) -> None:
        """`budget.total_usd` caps them together, with what earlier commands spent on them."""
        if not self.left:
            return
        spent = total(*(each.ledger.spent for each in self._discoveries.values()))
        ledger = Ledger.for_command(self.left[0].plan.budget, spent)
        turns = asyncio.Semaphore(RUNS_AT_ONCE)

        async def in_turn(discovery: Discovery) -> None:
            async with turns:
                await discovery.carry_out(executor, ledger, {})
            ended(discovery)

        async def one_model(searches: list[Search]) -> None:
            # Protocols that sample differently have a backbone each. Taking turns keeps to one rate limit.
            for backbone in dict.fromkeys(id(each.plan.backbone) for each in searches):
                own = [each for each in searches if id(each.plan.backbone) == backbone]
                for _ in ("those that need no lessons", "those that do"):
                    ready = dict.fromkeys(each.discovery for each in own if self._take_lessons(each))
                    await together(in_turn(each) for each in ready if each.state == "waiting")

        by_model = defaultdict(list)
        for search in self.left:
            by_model[search.plan.backbone.name].append(search)
        await together(map(one_model, by_model.values()))

    def _take_lessons(self, search: Search) -> bool:
        if search.awaits and search.awaits.finished:
            config = search.plan.config
            method = {**config["method"], "pool": str(search.awaits.discovery.folder)}
            search.discovery = self._discovery(
                self._plan({**config, "method": method}), search.discovery.seed
            )
            search.awaits = None
        return not search.awaits

    def _discovery(self, plan: Plan, seed: int) -> Discovery:
        """One for each folder, to which two pools with equal lessons both lead."""
        if (plan.folder, seed) not in self._discoveries:
            self._discoveries[plan.folder, seed] = Discovery(plan, seed)
        return self._discoveries[plan.folder, seed]

    def _plan(self, config: dict[str, Any]) -> Plan:
        if (key := digest(config)) not in self._plans:
            plan = discovering.make_plan(config, objects.options(discovering.Options, config))
            if not plan.method.uses_backbone:
                raise HardcaseError(f"`{plan.method.name}` is no search. For a classical row, use `control`.")
            backbone = self._backbones.setdefault(digest(config["llm"]), plan.backbone)
            self._plans[key] = replace(plan, backbone=backbone)
        return self._plans[key]
