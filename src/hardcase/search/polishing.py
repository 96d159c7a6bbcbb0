"""What any method can have done to its winner: simplifying, and then tuning."""

import math
import statistics
from collections.abc import Sequence

from hardcase.errors import ProgramFault
from hardcase.execution.program import Program
from hardcase.llm.mutator.cuts import cuts
from hardcase.llm.mutator.parent import analyse
from hardcase.search.candidate import Candidate
from hardcase.search.losses import Execution
from hardcase.search.run import Run
from hardcase.search.tuning import tune

LOOKS = (4, 12, 32)
"""In trials: the lengths at which a cut is compared with the winner."""
MOST_CUTS = 100


async def polish(run: Run, winner: Candidate) -> Candidate:
    settings, size = run.plan.method, run.plan.method.trial_size
    simple = await simplify(run, winner) if settings.simplify else winner
    tuned = await tune(run, simple, settings.final_tuning, 4 * size, boldness=1)
    if tuned is winner:
        return winner
    batch = run.draw(LOOKS[-1] * size, "polished")
    best = await run.winner([simple, tuned], batch)
    return best if best is winner or (await run.score(best, batch, afresh=True)).valid else winner


async def simplify(run: Run, winner: Candidate) -> Candidate:
    """Makes each cut that leaves the program as good as the winner, within the noise of one fresh batch."""
    assert winner.program
    size, interface, ranking = run.plan.method.trial_size, run.task.interface, run.plan.ranking
    batch = run.draw(LOOKS[-1] * size, "simplifying")
    record = await run.trial(winner.program, batch)
    # The mean loss tells nothing of a tail, and nothing at all where every loss is capped.
    mean_tells = ranking.statistic in ("mean", "objective") and any(each.loss == each.gap for each in record)

    async def holds_up(source: str) -> bool:
        try:
            program = Program.parse(source, run.task)
        except ProgramFault:  # such as when a helper is no longer called, and so could be the entry
            return False
        for look in LOOKS:
            own = await run.trial(program, batch[: look * size])
            if behind(own, record, 0.5 if look == LOOKS[-1] else 1.5):
                return False
        return mean_tells or ranking.standing(own) <= ranking.standing(record)

    source, tried = winner.source, set[str]()
    while len(tried) < MOST_CUTS and (parent := analyse(source, interface.name, interface.signature)):
        if not (cut := next(cuts(parent, tried), None)):
            break
        tried.add(cut.removed)
        run.tried["simplified"] += 1
        if await holds_up(cut.source):
            source = cut.source
    return winner if source == winner.source else run.vary(winner, source, "simplified")


def behind(own: Sequence[Execution], other: Sequence[Execution], standard_errors: float) -> bool:
    """Whether it fails anew, or its mean loss is higher by more than this. `other` may be longer."""
    pairs = list(zip(own, other, strict=False))
    if any(mine.failed and not theirs.failed for mine, theirs in pairs):
        return True
    excess = [mine.loss - theirs.loss for mine, theirs in pairs]
    return statistics.fmean(excess) > standard_errors * statistics.stdev(excess) / math.sqrt(len(excess))
