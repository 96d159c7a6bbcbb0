"""What every table and plot says about where its figures come from, and what is missing from it."""

from collections import defaultdict
from collections.abc import Iterable

from hardcase.experiments.grid import NEEDS_MODEL, NO_FILES, NO_INSTANCES, Grid, untitled
from hardcase.experiments.measuring import Measurements
from hardcase.experiments.runs import Search
from hardcase.reports.subjects import NO_MODEL

_MOST_LISTED = 6


def provenance(grid: Grid) -> str:
    """The backbones, the budget and the seeds."""
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for search in grid.searches:
        title = search.plan.backbone_title() if search.fault else search.run.summary["backbone"]
        methods[title][search.plan.method.name] = None
    apart = len(methods) > 1 and any(NO_MODEL in title for title in methods)
    titles = [f"{title} for {', '.join(own)}" if apart else title for title, own in methods.items()]
    lengths = sorted({search.plan.budget.candidates for search in grid.searches})
    seeds = f"Seeds: {grid.seeds[0]} to {grid.seeds[-1]}" if len(grid.seeds) > 1 else f"Seed: {grid.seeds[0]}"
    sentences = [
        f"Backbone{'s' * (len(titles) > 1)}: {'; '.join(titles) or NO_MODEL}",
        f"Budget: {grid.request.budget}, {' or '.join(f'{each:,}' for each in lengths)} candidates a run",
        seeds,
        f"Protocol: {grid.experiment.paper.protocol}",
        *([f"Changed: {', '.join(grid.request.changes)}"] if grid.request.changes else []),
    ]
    return " ".join(f"{each}." for each in sentences)


def reading(grid: Grid) -> list[str]:
    """What the figures are."""
    tested = [probe for probe in grid.probes if probe.figure.tested]
    counts = sorted({len(x.environments) for probe in tested for x in probe.parts if not probe.spec.instance})
    span = " to ".join(f"{count:,}" for count in dict.fromkeys(counts[:1] + counts[-1:]))
    notes = [probe.figure.note for probe in grid.probes]
    notes += [f"Test executions behind each value: {span} a program."] * bool(counts)
    if any(len(probe.parts) > 1 for probe in grid.probes):
        notes.append("The tasks weigh equally within each seed.")
    return [note for note in dict.fromkeys(notes) if note]


def omissions(grid: Grid, measured: Measurements) -> list[str]:
    """What was left out, and what failed."""
    notes = [*_trimmed(grid), *_losses(grid, measured)]
    absent = {probe.absent for probe in grid.probes}
    if NEEDS_MODEL in absent:
        notes.append(
            f'"{NEEDS_MODEL}": without a language model it would show nothing new, so it was not run.'
        )
    if NO_FILES in absent:
        notes.append(f'"{NO_FILES}": the public instances could not be had.')
    if NO_INSTANCES in absent:
        notes.append(f'"{NO_INSTANCES}": the test set of this budget has none of that kind.')
    borrowers = (
        x for each in grid.probes if each.spec.pool_from for part in each.parts for x in part.searches
    )
    if any(not (each.fault or each.plan.method.identity["pool"]) for each in borrowers):
        notes.append("A source's run ended with no lessons, so its row had none to use.")
    if faulty := [search for search in grid.searches if search.fault]:
        notes.append(f"Not finished, so left out: {_some(map(unfinished, faulty), ' ')}")
    return [note for note in notes if note]


def unfinished(search: Search) -> str:
    discovery, plan = search.discovery, search.plan
    if search.awaits:
        return f"{plan.method.name} on {plan.task.name}, seed {discovery.seed} (not begun): {search.fault}"
    spent = f"{discovery.ledger.spent.calls:,} calls, {discovery.cost}"
    return f"{discovery.folder.relative_to(plan.out)} ({spent}): {search.fault}"


def _trimmed(grid: Grid) -> list[str]:
    groups = defaultdict(list)
    for column in (each for each in grid.trimmed if "scale" in each.keys):
        groups[untitled(column.group)].append(untitled(column.name))
    listed = "; ".join(
        f"{group} ({', '.join(names)})" if group else ", ".join(names) for group, names in groups.items()
    )
    budget = f"The {grid.request.budget} budget"
    notes = [f"{budget} leaves out the largest tests: {listed}."] * bool(listed)
    kept = {x.bench.budget.public_instances for each in grid.probes if each.spec.suite for x in each.parts}
    return notes + [f"{budget} keeps the {count} smallest of a public suite." for count in kept if count]


def _losses(grid: Grid, measured: Measurements) -> list[str]:
    """A statistic of losses hides failures and caps, so their shares are given."""
    failed, capped = [], []
    for entry, line in zip(grid.rows, grid.cells, strict=True):
        parts = (
            part for probe in line if probe.spec.figure in ("mean", "cvar", "max") for part in probe.parts
        )
        rows = [measured.rows[part] for part in dict.fromkeys(parts) if part in measured.rows]
        name, size = f"{entry.group} {entry.name}".strip(), sum(len(row.executions) for row in rows)
        if count := sum(row.failures.total() for row in rows):
            failed.append(f"{name} {count / size:.2%}")
        if share := sum(row.capped_share * len(row.executions) for row in rows):
            capped.append(f"{name} {share / size:.2%}")
    kinds = {"Failed, and so given the failure loss": failed, "Capped at the failure loss": capped}
    return [f"{words}: {'; '.join(listed)}." for words, listed in kinds.items() if listed]


def _some(items: Iterable[str], separator: str) -> str:
    listed = list(items)
    more = [f"And {len(listed) - _MOST_LISTED} more."] * (len(listed) > _MOST_LISTED)
    return separator.join(listed[:_MOST_LISTED] + more)
