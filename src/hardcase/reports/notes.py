"""What a table must say beside its figures: their origin, and what a statistic of losses hides."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from hardcase.reports.rows import Row
from hardcase.reports.subjects import NO_MODEL
from hardcase.reports.testsets import time_limit

DEVIATION = "± is the standard deviation over seeds."


def backbones(searches: Iterable[tuple[str, str, str]]) -> str:
    """From each search's name, `llm` and backbone. A table shows the `llm`, but not who lacked advice."""
    users: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for name, llm, backbone in searches:
        users[llm][backbone][name] = None
    told = [
        f"{backbone} for {' / '.join(names)}" if len(own) > 1 else backbone
        for own in users.values()
        for backbone, names in own.items()
    ]
    return f"Backbone{'s' * (len(told) > 1)}: {'; '.join(told) or NO_MODEL}."


def origin(named: Iterable[tuple[str, Row]]) -> str:
    """The backbones of these rows."""
    subjects = [(name, row.subject) for name, row in named]
    found = [
        (name, each.llm, each.backbone) for name, each in subjects if each.backbone and not each.classical
    ]
    if found or all(each.classical for _, each in subjects):
        return backbones(found)
    return "Backbone: none, the programs were given."


def unlike(rows: Sequence[Row]) -> list[str]:
    """A sentence, if a ranking of these rows would not be a fair one."""
    configs = [run.config for row in rows for run in row.runs]
    kinds: dict[str, list[object]] = {
        "protocol": [config["protocol"]["name"] for config in configs],
        "budget": [(config["budget"]["name"], config["budget"]["candidates"]) for config in configs],
        "task settings": [row.subject.bench.task.identity for row in rows],
        "time limit": [
            time_limit(row.subject.bench, row.replays[0].split) for row in rows if not row.subject.classical
        ],
    }
    differing = [kind for kind, values in kinds.items() if any(each != values[0] for each in values)]
    return [f"Not like for like: the rows differ in {' and '.join(differing)}."] if differing else []


def failed_and_capped(named: Iterable[tuple[str, Sequence[Row]]]) -> list[str]:
    """The shares behind each figure. The rows of one figure, such as its tasks, weigh equally."""
    failed, capped = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name, rows in named:
        for listed, losses, shares in (
            (failed, {row.failure_loss for row in rows}, [row.failure_rate().mean for row in rows]),
            (capped, {row.loss_cap for row in rows}, [row.capped_share for row in rows]),
        ):
            if any(shares):
                level = " or ".join(f"{each:g}" for each in sorted(losses))
                listed[level].append(f"{name} {sum(shares) / len(rows):.2%}")
    kinds = {"Failed, at a loss of": failed, "Capped at": capped}
    return [f"{words} {at}: {'; '.join(own)}." for words, kind in kinds.items() for at, own in kind.items()]
