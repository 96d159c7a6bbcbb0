"""Every file in conf/experiment, without running anything."""

import dataclasses
import re
import subprocess
from pathlib import Path

import pytest

from hardcase.api import discovering, objects
from hardcase.errors import HardcaseError
from hardcase.experiments import definition
from hardcase.experiments.definition import Spec
from hardcase.experiments.figures import find_figure
from hardcase.experiments.planner import Planner
from hardcase.experiments.request import Request, parse_llms, parse_overrides
from tests.support.engine import make_plan, make_task

NUMBERS = {
    "table-cvar": range(1, 13),
    "figure-cvar": [3],
    "table-refineevo": [*range(1, 10), *range(13, 26)],
    "figure-refineevo": range(2, 8),
    "table-roco": range(1, 5),
    "figure-roco": [2, 3],
}
NAMES = [f"{kind}-{number}" for kind, numbers in NUMBERS.items() for number in numbers]
PUBLISHED = [name for name in NAMES if definition.load(name).published]


def plan(name, out, **request):
    planner = Planner(Request(**{"budget": "smoke", "out": out, "overrides": {}, **request}))
    return planner.grid(definition.load(name))


def test_make_help_lists_every_table_and_figure_in_order():
    listed = subprocess.check_output(["make", "-s", "help"], cwd=Path(__file__).parents[2], text=True)
    assert [name for name in re.findall(r"^  ([\w-]+) +\w", listed, re.MULTILINE) if name in NAMES] == NAMES


def test_every_cell_is_valid_and_every_variant_composes():
    request, variants, tasks = Request(budget="paper", overrides={}), {}, {}
    for experiment in definition.select(["*"]):
        axes = experiment.rows, experiment.columns
        rows, columns = (experiment.entries(axis, request.backbones) for axis in axes)
        if published := experiment.published:
            widths = {cells.count("|") + 1 for cells in published.rows.values()}
            assert widths == {len(published.columns or columns)}, experiment.name
        for spec in (Spec.of(experiment.all | y.keys | x.keys) for y in rows for x in columns):
            task = tasks[spec.task] = tasks.get(spec.task) or make_task(spec.task[0], "protocol=refineevo")
            assert find_figure(spec, task, []).title
            assert (
                spec.scale in (None, *task.scales, *task.transfer_scales) or experiment.paper.title == "RoCo"
            )
            assert spec.family in (None, *task.generators)
            if spec.control is None:
                variants[experiment.paper.title, spec.method, str(spec.overrides)] = experiment, spec
    for experiment, spec in variants.values():
        config = request.config(experiment, {"task": spec.task[0], "method": spec.method}, spec.overrides)
        made = discovering.make_plan(config, objects.options(discovering.Options, config))
        assert made.protocol == experiment.name.split("-")[1]
        assert made.method.final_selection == 0


@pytest.mark.full
def test_the_papers_budget_leaves_nothing_out(shared, tmp_path):
    planner = Planner(
        Request(llms=("gpt-4o",), budget="paper", out=tmp_path, data_dir=shared / "benchmarks", overrides={})
    )
    for grid in map(planner.grid, definition.select(NAMES)):
        assert not grid.trimmed and not any(probe.absent for probe in grid.probes), grid.experiment.name


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_rows_are_the_papers_own_in_order(shared, name):
    experiment = definition.load(name)
    paper = {"cvar": "cvar-rmd"}.get(experiment.paper.protocol, experiment.paper.protocol)
    text = (shared / "papers" / f"{paper}.txt").read_text().replace("\N{MINUS SIGN}", "-")
    if paper != "cvar-rmd":  # whose text has lost its captions
        text = text.split(f"\n{experiment.published.source}: ")[1].split("\nTable ")[0]

    def figures(text):
        return " " + " ".join(re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", text.replace("\\pm", " "))) + " "

    lines = [figures(line) for line in text.splitlines() if "\t" in line]
    for cells in experiment.published.rows.values():
        found = [index for index, line in enumerate(lines) if figures(cells) in line]
        assert found and figures(cells).strip(), cells
        lines = lines[found[0] :]


def test_a_table_has_the_runs_of_discover(tmp_path):
    grid = plan("table-refineevo-15", tmp_path, data_dir=tmp_path)
    wanted = make_plan(tmp_path, "method=refineevo", "task=tsp_construct").folder / "seed_0"
    assert len(grid.searches) == 6
    assert grid.searches[-1].discovery.folder == wanted
    assert len({id(each.plan.backbone) for each in grid.searches}) == 1


def test_a_small_budget_trims_sizes_but_keeps_each_tasks_smallest(tmp_path):
    trimmed = plan("table-refineevo-8", tmp_path, llms=("gpt-4o",)).trimmed
    assert [each.keys["scale"] for each in trimmed] == [500, 100_000]
    assert not plan("figure-roco-3", tmp_path).trimmed  # 200 nodes are 4 times the held-out size


def test_penalty_rows_train_apart_and_are_scored_alike(tmp_path):
    parts = [line[0].parts[0] for line in plan("table-cvar-3", tmp_path).cells]
    assert [part.searches[0].plan.task.failure_loss for part in parts] == [25, 25, 25, 20, 30]
    assert [part.searches[0].plan.method.batch for part in parts] == [2, 4, 8, 4, 4]
    assert {part.bench.task.failure_loss for part in parts} == {25}


@pytest.mark.parametrize(
    ("name", "budget", "given", "seeds"),
    [
        ("table-cvar-1", "paper", None, range(15)),
        ("table-cvar-1", "quick", None, range(3)),
        ("table-cvar-1", "smoke", "4", range(4)),
        ("table-roco-1", "paper", "5..6", range(5, 7)),
        ("figure-roco-3", "paper", None, range(4)),
        ("table-refineevo-13", "paper", "5..6", range(5, 6)),
    ],
)
def test_seeds(name, budget, given, seeds):
    assert Request(budget=budget, seeds=given, overrides={}).seeds_for(definition.load(name)) == seeds


def test_which_backbone_a_table_takes():
    request = Request(llms=parse_llms("mutator, deepseek,gpt-4o"), overrides={})
    taken = [request.llm_for(definition.load(f"table-refineevo-{number}")) for number in (1, 5, 18, 19)]
    assert taken == ["mutator", "deepseek", "deepseek", "gpt-4o"]


def test_a_servers_address_never_reaches_a_hosted_model_beside_it():
    overrides = parse_overrides(["llm.api_base=http://127.0.0.1:1/v1", "llm.temperature=0.5"])
    request = Request(llms=("gpt-4o", "compatible:a:b"), overrides=overrides)
    hosted, own = (request.config(None, {"llm": llm}, {})["llm"] for llm in request.llms)
    assert (hosted["api_base"], own["api_base"], own["model"]) == (None, "http://127.0.0.1:1/v1", "a:b")
    assert hosted["temperature"] == own["temperature"] == 0.5


def own_grid(out, rows, columns):
    experiment = dataclasses.replace(definition.load("table-cvar-2"), all={}, rows=rows, columns=columns)
    return Planner(Request(budget="smoke", out=out, overrides={})).grid(experiment)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("A", {"control": "saving"}, "no control `saving`. Choose from savings, "),
        ("A", {"control": 2}, "no control `2`"),
        ("${method.parent}", {"method": "cvar"}, "no run with `method.parent`"),
        ("A", {"method": "cvar", "show": "p", "against": {"split": "transfer"}}, "the same instances"),
    ],
)
def test_a_mistake_in_a_cell_shows_before_any_run(tmp_path, name, keys, message):
    with pytest.raises(HardcaseError, match=message):
        own_grid(tmp_path, {name: keys}, {"CVRP": {"task": "cvrp", "figure": "mean"}})


def test_the_rows_may_name_the_task_and_the_columns_the_size(tmp_path):
    grid = own_grid(tmp_path, {"TSP": {"task": "tsp_construct", "control": 0}}, {"Size": {"sizes": [50, 51]}})
    assert [probe.absent for probe in grid.cells[0]] == [None, "no instances"]


def test_a_file_of_the_users_is_checked():
    with pytest.raises(HardcaseError, match=r"no setting `cell\.figur`"):
        Spec.of({"task": "cvrp", "figur": "mean"})
    with pytest.raises(HardcaseError, match="a test needs"):
        Spec.of({"task": "cvrp", "show": "p", "against": {"method": "mean"}})
    with pytest.raises(HardcaseError, match="needs `against`"):
        Spec.of({"task": "cvrp", "show": "gain"})
