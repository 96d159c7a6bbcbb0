"""From real runs to a report's files, in this process."""

import contextlib
import dataclasses
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

from hardcase.api import objects
from hardcase.errors import HardcaseError
from hardcase.execution.job import Outcome
from hardcase.problems import flowshop
from hardcase.reports import charts, costs, drawings, evaluation, failures, plots, subjects, summary
from hardcase.reports.baseline import with_baseline
from hardcase.reports.history import History
from hardcase.reports.replay import STORE, Replayer, Trial
from hardcase.reports.runs import earlier, find_runs, from_runs
from hardcase.reports.stories import story
from hardcase.reports.testsets import TestSets as Sets
from hardcase.search.budget import Budget
from hardcase.search.plan import TimeLimits
from tests.support.engine import choices, discover, execute, make_task, read_csv, served_by, warm
from tests.support.model_server import ModelServer, Response
from tests.support.story import CRASH, Story

ATTACK = "</pre></details><script>alert(1)</script><img src=x onerror=alert(2)>"
LABEL = r"=<b id=label>$\x{&_#%é中"
SMALL = "task=binpack", "budget.candidates=12"
LIMITS = TimeLimits(train=5, heldout=5, transfer=5, public=5)


def hostile(body):
    """Markup in the words, the code and the errors."""
    dice = body["seed"] % 7
    last = f"return item - bins - {dice} * (bins - item < 9)" if dice else f"raise ValueError({ATTACK!r})"
    code = f"def priority(item, bins):\n    # {ATTACK}\n    {last}"
    return Response(f"{ATTACK}\n```python\n{code}\n```", usage=(100, 10))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    with ModelServer(hostile) as server:
        model = *SMALL, *served_by(server), "llm.input_price=10", "llm.output_price=100", "task.starter=none"
        for seed in (0, 1):
            discover(out, *model, f"label='{LABEL}'", seed=seed)
            discover(out, *SMALL, "method=mean", seed=seed)
        discover(out, *model, "method=max", "budget.calls=5")
    return out


class Counting:
    def __init__(self):
        self.size, self.executions = 2, 0

    async def run(self, job):
        self.executions += len(job.environments)
        return await warm()[1].run(job)


def of_runs(*roots):
    finished, unfinished = find_runs(roots)
    benches = [
        subjects.Bench(objects.task(x.config["task"]), Budget(**x.config["budget"]), LIMITS) for x in finished
    ]
    return from_runs(list(zip(finished, benches, strict=True)), False), unfinished


def report_on(root, folder, controls=True, **settings):
    (chosen, unfinished), executor = of_runs(root), Counting()
    chosen += subjects.controls(chosen) if controls else []
    wanted = evaluation.Settings(folder=folder, **settings)
    work = evaluation.evaluate(chosen, Sets(["heldout"], None, None), executor, wanted, unfinished)
    return warm()[0].run(work), executor.executions


@pytest.fixture(scope="module")
def written(out, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    report, _ = report_on(out, folder, earlier=[2, 8])
    evaluation.write(report, folder)
    return report, folder


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_keeps_text_as_text(written):
    page = Page(written[1] / "index.html")
    assert not page.tags & {"script", "img", "iframe"}
    assert ("id", "label") not in page.attributes
    ids = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert {value for name, value in page.attributes if name.endswith(("href", "src"))} <= ids | {"data:,"}
    assert page.text.count(ATTACK) >= 4
    for words in (LABEL, "Prompt", "Reply", "Tokens", "Dollars", "unused room", "failed candidates"):
        assert words in page.text


def test_the_files_name_their_backbone_and_agree_with_the_losses(written):
    _, folder = written
    assert all("Backbone" in path.read_text() for path in folder.glob("tables/**/*.*"))
    assert {path.stem for path in folder.glob("plots/binpack/*.pdf")} == {
        *("progress_by_candidates", "progress_by_tokens", "progress_by_usd"),
        *("earlier_budgets", "heldout_tails"),
    }
    losses = [row for row in read_csv(folder / "losses.csv") if row["method"].startswith("'=<b")]
    by_seed = [
        np.mean([float(row["loss"]) for row in losses if (row["seed"], row["program"]) == (seed, "best.py")])
        for seed in "01"
    ]
    (row,) = (row for row in read_csv(folder / "summary.csv") if row["method"].startswith("'=<b"))
    assert float(row["mean"]) == pytest.approx(np.mean(by_seed))
    assert float(row["mean_std"]) == pytest.approx(np.std(by_seed, ddof=1))
    (stopped,) = read_csv(folder / "tables/unfinished.csv")
    assert (stopped["Calls"], stopped["Tokens"], float(stopped["Dollars"])) == (
        "5",
        "550",
        pytest.approx(0.01),
    )
    assert {
        row["Candidates: 2"] for row in read_csv(folder / "tables/binpack/heldout_earlier_budgets.csv")
    } == {"n/a"}


def test_the_terminal_ends_with_the_answer(written, capsys):
    summary.show(written[0])
    headline, *_, program = capsys.readouterr().out.split("\n\n")[-1].splitlines()
    answer = written[0].chapters[0].answer
    assert (headline, program) == (f"binpack: {answer.headline}", f"Program: {answer.recommended.path}")


def test_an_earlier_budget_that_no_run_reached_is_named(out, written, tmp_path, caplog):
    shutil.copy(written[1] / STORE, tmp_path)
    report_on(out, tmp_path, earlier=[8, 500])
    assert "nothing to show at 500 candidates" in caplog.text


def test_a_second_report_replays_nothing_and_an_edit_only_itself(out, written, tmp_path):
    shutil.copy(written[1] / STORE, tmp_path)
    runs = shutil.copytree(out, tmp_path / "runs")
    assert report_on(runs, tmp_path, earlier=[8])[1] == 0
    (best,) = runs.glob("*/mean/*/seed_1/best.py")
    best.write_text("def priority(item, bins):\n    return bins\n")
    report, executions = report_on(runs, tmp_path)
    (sheet,) = report.sheets
    (edited,) = (row for row in sheet.rows if "edited" in sheet.name(row))
    assert sheet.size <= executions <= sheet.size + 6  # and perhaps other instances to draw
    assert (len(edited.replays), edited.capped_share) == (1, 1)


def test_a_baseline_by_any_of_its_names(out, written, tmp_path):
    def baseline(name, **more):
        (sheet,) = report_on(out, written[1], baseline=name, **more)[0].sheets
        return sheet.baseline.subject

    assert baseline(None).classical
    assert baseline("first_fit", controls=False).program == "first_fit.py"
    assert baseline("mean").method == baseline("mutator").method == "mean"
    assert baseline(LABEL).method == "cvar"
    with pytest.raises(HardcaseError, match=r"no baseline `men`. Choose from .*`best_fit`"):
        report_on(out, tmp_path / "new", baseline="men")
    assert not (tmp_path / "new").exists()


def test_a_baseline_file_is_that_file_whatever_else_has_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("new/mine.py", "old/mine.py", "best_fit.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"# {name}\n")
    bench = subjects.Bench(make_task("binpack"), Budget(name="x", candidates=1), LIMITS)

    def against(name):
        rows, chosen = with_baseline(subjects.from_files(bench, tmp_path / "new/mine.py"), name)
        (source,) = (each.source for each in rows if each.variant in chosen)
        return list(subjects.display_names(rows).values()), source

    assert against("old/mine.py") == (["mine.py", "old/mine.py"], "# old/mine.py\n")
    assert against("new/mine.py") == (["mine.py"], "# new/mine.py\n")
    assert against("best_fit.py") == (["mine.py", "best_fit.py"], "# best_fit.py\n")


def test_of_two_runs_with_one_seed_and_settings_the_one_left_out_is_named(out, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr("hardcase.reports.runs.log.warning", warnings.append)
    copy = shutil.copytree(out / "binpack/mean", tmp_path / "copy")
    assert (len(of_runs(copy, out / "binpack/mean")[0]), warnings) == (2, [])
    (other,) = copy.glob("*/seed_1/summary.json")
    other.write_text(json.dumps(json.loads(other.read_text()) | {"files": {"best.py": "another"}}))
    of_runs(copy, out / "binpack/mean")
    assert [each.partition(":")[0] for each in warnings] == [f"{other.parent} is left out"]


def test_the_frozen_program_is_plotted_at_its_own_budget_whatever_the_tests_have(out, written, monkeypatch):
    chosen = of_runs(out / "binpack/mean")[0]
    bench = dataclasses.replace(
        chosen[0].bench, budget=dataclasses.replace(chosen[0].bench.budget, candidates=5)
    )
    work = evaluation.evaluate(
        [dataclasses.replace(each, bench=bench) for each in chosen],
        *(Sets(["heldout"], None, None), Counting(), evaluation.Settings(folder=written[1], earlier=[8])),
    )
    monkeypatch.setattr(plots, "plot_files", lambda figure, stem: {stem: figure})
    monkeypatch.setattr(plots, "inline_svg", str)
    _, figures = charts.charts(warm()[0].run(work).chapters[0])
    assert list(figures["plots/binpack/earlier_budgets"].axes[0].lines[0].get_xdata()) == [8, 12]


def test_runs_with_other_settings_keep_rows_and_controls_of_their_own(tmp_path):
    for more in ([], ["method.q=0.5"], ["task.failure_loss=50"]):
        discover(tmp_path, "task=binpack", "budget.candidates=4", *more)
    report, _ = report_on(tmp_path, tmp_path / "report")
    assert sorted(sorted(map(sheet.name, sheet.rows))[:-1] for sheet in report.sheets) == [
        ["best_fit (failure_loss=25.0)", "cvar (failure_loss=25, q=0.5)", "cvar (failure_loss=25, q=0.9)"],
        ["best_fit (failure_loss=50.0)", "cvar (failure_loss=50, q=0.9)"],
    ]
    with pytest.raises(HardcaseError, match="fits several rows"):
        report_on(tmp_path, tmp_path / "report", baseline="cvar")


def test_archives_and_handcrafted_runs_get_rows_and_no_control_comes_twice(out, tmp_path):
    for seed in (0, 1):
        discover(tmp_path, "task=binpack", "method=handcrafted", seed=seed)
    report, _ = report_on(tmp_path, tmp_path / "report")
    evaluation.write(report, tmp_path / "report")
    assert [(row.subject.title, len(row.replays)) for row in report.sheets[0].rows] == [
        ("best_fit", 1),
        ("first_fit", 1),
    ]
    assert report.chapters[0].answer.headline == "best_fit does best."

    run = of_runs(out / "binpack/mean")[0][0]
    best, *members = from_runs([(run.run, run.bench)], archives=True)
    assert [each.title for each in members] == ["mean (archive 1)", "mean (archive 2)"]
    entries = History(run.run.folder).candidates()
    assert all(entries[each.candidate].source.strip() in each.source for each in [best, *members])


def test_a_history_tells_spending_lineage_and_earlier_leaders(out):
    subject = next(each for each in of_runs(out)[0] if each.method == "cvar")
    history = History(subject.run.folder)
    assert [(each.candidates, each.tokens, each.usd) for each in history.generations] == [
        (count, 110 * count, pytest.approx(0.002 * count)) for count in (4, 8, 12)
    ]
    last, *_, first = history.lineage(11)
    assert (last.id, first.parents) == (11, [])
    (call,) = history.calls(candidate=11)
    assert last.source.strip() in call.reply
    assert earlier(subject, 3) is None
    assert earlier(subject, 7).source == history.candidates()[history.generations[0].leader].source

    told, brief = (story(dataclasses.replace(subject, candidate=11), room) for room in (10**6, 160))
    assert [who for who, _ in told.steps[0].exchange] == ["Prompt", "Reply"]
    assert "characters left out" in brief.steps[0].exchange[0][1]
    assert brief.steps[-1].cut


def test_solutions_and_traces_are_kept_for_next_time(tmp_path):
    task = make_task("tsp_aco", "task.test_iterations=5")
    bench = subjects.Bench(task, Budget(name="x", candidates=1), LIMITS)
    (subject,) = subjects.from_files(bench, task.controls[0])
    environments, executor = task.environments("heldout")[:2], Counting()

    def outcomes(keep):
        replayer = Replayer(tmp_path, executor)
        (replay,) = warm()[0].run(replayer.replay([Trial(subject, "heldout", environments, keep)]))
        replayer.close()
        return [each.outcome for each in replay.executions]

    plain, _, kept = outcomes(False), outcomes(True), outcomes(True)
    assert executor.executions == 4
    for environment, before, after in zip(environments, plain, kept, strict=True):
        assert after._replace(solved=None) == before
        assert task.problem.objective(task.instance(environment), after.solved.solution) == after.objective
        assert (len(after.solved.trace), after.solved.trace[-1]) == (5, pytest.approx(after.objective))


def test_large_instances_go_first_and_alone_with_all_their_programs(tmp_path):
    task = make_task("flowshop")
    bench = subjects.Bench(task, Budget(name="x", candidates=1), LIMITS)
    scales, jobs, told = [20, 1500, 30, 2000, 10, 40], [], []
    environments = [x._replace(scale=n) for x, n in zip(task.environments("heldout"), scales, strict=False)]

    class Recording:
        size = 1

        async def run(self, job):
            jobs.append([each.scale for each in job.environments])
            return [Outcome("ok", each.scale, 1) for each in job.environments]

    trials = [Trial(*subjects.from_files(bench, path), "heldout", environments) for path in task.controls]
    with contextlib.closing(Replayer(tmp_path, Recording(), lambda *counts: told.append(counts))) as replayer:
        replays = warm()[0].run(replayer.replay(trials))
    assert jobs == [[2000], [2000], [1500], [1500], [40, 30, 20, 10], [40, 30, 20, 10]]
    assert [[each.outcome.objective for each in replay.executions] for replay in replays] == [scales] * 2
    assert told[-1] == (12, 12)


@pytest.mark.parametrize("name", [each for each in choices("task") if "black_box" not in each])
def test_every_task_is_drawn_within_its_frame(name):
    task = make_task(name)
    environment = task.draw(np.random.default_rng(0), 1)[0]._replace(scale=20)
    (outcome,) = execute(task, task.controls[0].read_text(), [environment], keep_solutions=True)
    drawing = drawings.draw(task, task.instance(environment), outcome.solved.solution)
    starts = [each for mark in drawing.marks for each in re.findall(r"M(\S+) (-?[\d.]+)", mark.path)]
    assert starts
    assert all(0 <= float(x) <= drawings.WIDTH and 0 <= float(y) <= drawing.height for x, y in starts)


def test_a_gantt_chart_by_hand_and_no_drawing_for_an_unknown_problem():
    task = make_task("flowshop")
    drawing = drawings.draw(task, flowshop.Shop(np.array([[3, 1], [1, 5]])), np.array([1.0, 0.0]))
    boxes = [re.findall(r"M(\S+) \S+?h(\S+?)v", mark.path) for mark in drawing.marks[:2]]
    assert np.array(boxes, float) * 7 / 1000 == pytest.approx(
        np.array([[[1, 3], [6, 1]], [[0, 1], [1, 5]]]), abs=0.01
    )

    class Own(type(task)):
        problem = dataclasses.replace(task.problem, objective=lambda *_: 0.0)

    assert not drawings.can_draw(Own(**dataclasses.asdict(task)))


def test_one_program_needs_no_plotting_library_and_the_second_time_no_worker(tmp_path):
    (tmp_path / "shops.json").write_text(json.dumps({"instances": [{"times": [[5, 1], [1, 5]]}]}))
    script = (
        "import resource, sys; from hardcase.cli.main import evaluate; evaluate();"
        "print('matplotlib' in sys.modules, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime > 0.1)"
    )
    command = [sys.executable, "-c", script, "task=flowshop", "program=neh", "instances=shops.json"]
    for expected in ("False True", "False False"):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.splitlines()[-1:] == [expected], done.stderr


def tables_of(root, folder):
    (chapter,) = report_on(root, folder, controls=False)[0].chapters
    tables = costs.finished(chapter.task, chapter.searches), failures.in_searches("", chapter.searches)
    return [
        table and dict(zip((each.title for each in table.columns), table.lines[0].cells, strict=True))
        for table in tables
    ]


def test_variants_are_counted_apart_and_a_failure_that_ended_a_race_is_counted(tmp_path):
    """Candidate 2 crashes, and the tuned variant of candidate 1 is put on record as failed."""
    settings = "method=hardcase", "method.ranking=objective", "method.trial_size=2", "method.final_tuning=0"
    run = Story(tmp_path, ["5.0", CRASH], *settings).run
    with contextlib.closing(sqlite3.connect(run.folder / "journal.sqlite")) as db, db:
        assert db.execute("UPDATE candidates SET status = 'timeout' WHERE operator = 'tuned'").rowcount
    took, failed = tables_of(run.folder, tmp_path / "report")
    assert (took["Candidates"].mean, took["Variants"].mean) == (3, 16)
    assert run.summary["rejected_early"] == 1
    assert History(run.folder).failures(3) == [(failed["Cause"], 1, failed["Example"])]
    assert run.summary["failures"] == {failed["Cause"]: failed["Count"]}

    del run.summary["variants"]
    (run.folder / "summary.json").write_text(json.dumps(run.summary))
    assert "Variants" not in tables_of(run.folder, tmp_path / "report")[0]
