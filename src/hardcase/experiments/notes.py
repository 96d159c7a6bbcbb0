"""What every table and plot says about where its figures come from, and what is missing from it."""

from collections import defaultdict

from hardcase.experiments.grid import NEEDS_MODEL, NO_FILES, NO_INSTANCES, Grid, Part, untitled
from hardcase.experiments.measuring import Measurements
from hardcase.experiments.runs import Search
from hardcase.reports.notes import backbones, failed_and_capped

_MOST_LISTED = 6


def provenance(grid: Grid) -> str:
    """The backbones, the budget and the seeds."""

    def backbone(search: Search) -> str:
        return search.plan.backbone_title() if search.fault else str(search.run.summary["backbone"])

    origin = backbones((x.plan.method.name, x.plan.backbone.name, backbone(x)) for x in grid.searches)
    lengths = sorted({search.plan.budget.candidates for search in grid.searches})
    seeds = f"Seeds: {grid.seeds[0]} to {grid.seeds[-1]}" if len(grid.seeds) > 1 else f"Seed: {grid.seeds[0]}"
    sentences = [
        f"Budget: {grid.request.budget}, {' or '.join(f'{each:,}' for each in lengths)} candidates a run",
        seeds,
        f"Protocol: {grid.experiment.paper.protocol}",
        *([f"Changed: {', '.join(grid.request.changes)}"] if grid.request.changes else []),
    ]
    return " ".join([origin, *(f"{each}." for each in sentences)])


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
        more = [f"And {len(faulty) - _MOST_LISTED} more."] * (len(faulty) > _MOST_LISTED)
        notes.append(" ".join(["Not finished, so left out:", *map(unfinished, faulty[:_MOST_LISTED]), *more]))
    return notes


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
    names: dict[tuple[Part, ...], list[str]] = {}
    for row, line in zip(grid.rows, grid.cells, strict=True):
        for column, probe in zip(grid.columns, line, strict=True):
            parts, headings = tuple(probe.parts), [row.group, row.name, column.group, column.name]
            if probe.spec.figure in ("mean", "cvar", "max") and not (probe.against and parts in names):
                # Replays are named by the headings that all of their cells share.
                names[parts] = [each for each in names.get(parts, headings) if each and each in headings]
    return failed_and_capped(
        (", ".join(name), [measured.rows[part] for part in parts])
        for parts, name in names.items()
        if all(part in measured.rows for part in parts)
    )
