"""No search: the task's classical heuristics are scored on the training set and frozen."""

from hardcase.execution.program import read_source
from hardcase.search.concurrency import together
from hardcase.search.plan import MethodSettings
from hardcase.search.run import Run
from hardcase.settings import settings


@settings
class Settings(MethodSettings):
    uses_backbone = False


async def search(run: Run, settings: Settings) -> None:
    files = run.task.controls
    controls = [
        run.adopt(slot, read_source(file), operator=file.stem)
        for slot, file in zip(run.take(len(files)), files, strict=False)
    ]
    run.end_generation(await together(map(run.evaluate, controls)))
