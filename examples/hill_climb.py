"""Hill climbing: each generation asks for a few variants of the best program, and keeps the best."""

from hardcase.methods.selection import breed
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import Count, settings

PROMPTS = {
    "improve": """{% include "task.md" %}

This program has a {{ ranking.title }} of {{ ranking.shown(parent.fitness) | number }}, where
{{ "higher" if ranking.higher_is_better else "lower" }} is better. Write a better one.
{{ parent.source | fenced }}

{% include "reply.md" %}""",
}


@settings
class Settings(MethodSettings):
    width: Count = 4


async def search(run: Run, settings: Settings) -> None:
    await run.starter()
    while run.remaining:
        if best := run.leader:
            prompt, intent, parents = run.prompt("improve", parent=best), "refine", [best]
        else:
            prompt, intent, parents = run.prompt("from_scratch"), "new", []
        slots = run.take(settings.width)
        offspring = await together(breed(run, slot, prompt, intent=intent, parents=parents) for slot in slots)
        run.end_generation(offspring)
