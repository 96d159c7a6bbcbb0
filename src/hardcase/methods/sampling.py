"""Direct sampling, CVaR-RMD's baseline without evolution: every candidate is written from scratch.

All are ranked on one shared batch. The best are then topped up to `min_losses`, as in the other methods.
"""

from hardcase.methods.rmd import sample, top_up
from hardcase.search.archive import best_distinct
from hardcase.search.candidate import Candidate
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, settings


@settings
class Settings(MethodSettings):
    batch: Count
    min_losses: Count
    group: Count
    """Samples between two reports of progress."""


async def search(run: Run, settings: Settings) -> None:
    batch = run.draw(settings.batch, "batch", 0)
    best: list[Candidate] = []
    while run.remaining:
        samples = await together(sample(run, slot, batch) for slot in run.take(settings.group))
        best = best_distinct(best + samples, settings.archive)
        run.end_generation(best)
    await top_up(run, best, settings.min_losses)
    run.archive.offer(*best)
