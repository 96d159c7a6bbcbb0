"""No search: the task's classical heuristics are scored on the training set and frozen."""

from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import settings


@settings
class Settings(MethodSettings):
    uses_backbone = False


async def search(run: Run, settings: Settings) -> None:
    classical = run.task.classical
    controls = [
        run.adopt(slot, classical[name], operator=name)
        for slot, name in zip(run.take(len(classical)), classical, strict=False)
    ]
    run.end_generation(await together(map(run.evaluate, controls)))
