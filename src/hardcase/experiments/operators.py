"""Tables of how one run of RefineEvo rewrote its operators."""

from collections.abc import Sequence

from hardcase.experiments.grid import Grid
from hardcase.experiments.measuring import obstacle
from hardcase.reports.history import History
from hardcase.reports.table import Column, Line, Section, Table


def operator_table(grid: Grid, notes: Sequence[str]) -> Table:
    """Each operator's first and last instruction or, in the layout `rewrites`, every one."""
    experiment, probe = grid.experiment, grid.cells[0][0]
    generations = [] if obstacle(probe) else History(probe.parts[0].searches[0].run.folder).generations
    first = generations[0].notes["descriptions"] if generations else {}
    stories = {name: [Line("0", ["first", "", text])] for name, text in first.items()}
    for generation in generations:
        for each in generation.notes.get("refinements", []):
            line = Line(str(generation.number), [each["kind"], each["diagnosis"], each["description"]])
            stories[each["operator"]].append(line)
    if experiment.layout == "rewrites":
        titles = ["Kind", "Diagnosis", "Instruction"]
        sections = [Section(lines, name) for name, lines in stories.items()]
    else:
        titles = ["Rewrites", "First instruction", "Last instruction"]
        ends = [Line(name, [len(x) - 1, x[0].cells[-1], x[-1].cells[-1]]) for name, x in stories.items()]
        sections = [Section(ends)]
    if words := obstacle(probe):
        sections = [Section([Line("", [words, None, None])])]
    columns = [Column(title, left=True) for title in titles]
    return Table(
        title=experiment.heading, stub=experiment.stub, columns=columns, sections=sections, notes=notes
    )
