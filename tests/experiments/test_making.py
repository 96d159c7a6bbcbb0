"""A sample of the tables and figures, made for real and checked against the runs' own records."""

import contextlib
import dataclasses
import json
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hardcase.api.objects import CommonOptions
from hardcase.cli.tables import main
from hardcase.experiments import definition, making
from hardcase.experiments.planner import Planner
from hardcase.experiments.request import Request
from hardcase.experiments.tables import grid_table
from hardcase.formats.public import load_suite
from hardcase.reports import plots
from hardcase.reports.statistics import Spread
from tests.support.engine import execute, journal, make_task, read_csv, warm
from tests.support.model_server import ModelServer
from tests.support.scripted_model import ADVISERS, AnyTask

SHORT = "--budget=smoke", "budget.candidates=8"
NO_EMBEDDINGS = "method.retrieval=tfidf", "method.contradiction=null"


@pytest.fixture(autouse=True)
def warm_workers(monkeypatch):
    runner, workers = warm()
    monkeypatch.setattr(CommonOptions, "start_workers", lambda *_: contextlib.nullcontext(workers))
    monkeypatch.setattr(making.objects, "run_to_end", runner.run)
    monkeypatch.setattr(making.console, "show_logs", lambda: None)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Shared, so that tests share runs as tables do."""
    return tmp_path_factory.mktemp("outputs")


@pytest.fixture(scope="module")
def server():
    with ModelServer(AnyTask()) as server:
        yield server


def make(out, *words):
    main([*SHORT, f"--out={out}", f"--data-dir={out / 'no-data'}", *words])


def scripted(server, llm="compatible:scripted"):
    return f"--llm={llm}", f"llm.api_base={server.url}", *NO_EMBEDDINGS


def ours(out, name):
    rows = read_csv(out / "tables" / f"{name}.csv")
    return [row for row in rows if not row.get("Section", "").startswith("Published")]


def compile_all(folder, texts):
    """On a page that is 16.5 cm wide. Gives pdflatex's complaints of what does not fit."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "\\clearpage\n".join(texts)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\textwidth=16.5cm\textheight=23cm"
    (folder / "all.tex").write_text(f"{preamble}\\begin{{document}}{body}\\end{{document}}")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return re.findall(r"Overfull \\hbox.*|Float too large.*", done.stdout)


def test_cvar_tables_agree_with_replays_by_hand(out, tmp_path):
    make(out, "--seeds=2", *(f"table-cvar-{number}" for number in (10, 11, 12)))
    means = {}
    for task_name in ("binpack", "cvrp", "flowshop"):
        task = make_task(task_name)
        for best in sorted(out.glob(f"{task_name}/cvar/*/seed_*/best.py")):
            outcomes = execute(task, best.read_text(), task.environments("heldout", 0.015))
            gaps = [100 * (each.objective / each.reference - 1) for each in outcomes]
            means.setdefault(best.parent.name, []).append(statistics.mean(min(gap, 25) for gap in gaps))
    by_seed = [statistics.mean(by_task) for by_task in means.values()]
    last = ours(out, "table-cvar-10")[-1]
    assert float(last["Mean ↓"]) == pytest.approx(statistics.mean(by_seed))
    assert float(last["Mean ↓ (sd)"]) == pytest.approx(statistics.stdev(by_seed))
    packing = ours(out, "table-cvar-12")[0]
    assert float(packing["CVaR-RMD"]) == pytest.approx(statistics.mean(each[0] for each in means.values()))
    assert packing["Comparison: p"] == "n/a"
    assert (
        "mutator (no language model). Budget: smoke, 8 candidates a run. Seeds: 0 to 1." in packing["Notes"]
    )

    ours_text, published = (
        (out / "tables/table-cvar-11.md").read_text().split("*Published: CVaR-RMD, Table 11*")
    )
    assert "**" in ours_text and "**" not in published and " 10.40 " in published
    assert not compile_all(tmp_path, [path.read_text() for path in out.glob("tables/*.tex")])
    change = 100 * (float(packing["CVaR-RMD"]) / float(packing["Mean-RMD"]) - 1)
    assert float(packing["Comparison: Change"]) == pytest.approx(change)
    first = read_csv(out / "tables/table-cvar-12-published.csv")[0]
    assert (first["Mean-RMD"], first["Mean-RMD (sd)"], first["Change"]) == ("6.56", "0.06", "-3.8")


def choose_own(monkeypatch, **keys):
    experiment = dataclasses.replace(definition.load("table-cvar-2"), published=None, **keys)
    monkeypatch.setattr(definition, "select", lambda _: [experiment])
    return experiment


def test_a_table_of_your_own_corrects_tests_in_rows_and_gives_each_cells_capped_share(out, monkeypatch):
    tests = {"figure": "mean", "control": 1, "against": {"control": 0}}
    rows = {"Search": {"method": "cvar"}, "Second": {"control": 1}}
    experiment = choose_own(
        monkeypatch,
        all={"figure": "mean"},
        rows=rows | {show: tests | {"show": show} for show in ("p", "holm")},
        columns={"Packing": {"task": "binpack"}, "Routing": {"task": "cvrp"}},
    )
    make(out, "budget.test_share=0.04")
    first, _, *tested = ours(out, "table-cvar-2")
    ps, corrected = (sorted(float(row[name]) for name in experiment.columns) for row in tested)
    assert corrected == pytest.approx([2 * ps[0], max(2 * ps[0], ps[1])])
    task = make_task("cvrp")
    outcomes = execute(task, task.controls[1].read_text(), task.environments("heldout", 0.04))
    share = statistics.mean(each.objective > 1.25 * each.reference for each in outcomes)
    assert f"Capped at 25: Second, Routing {share:.2%}." in first["Notes"]


def test_a_plot_of_your_own_draws_a_median(out, monkeypatch):
    keys = {"task": "binpack", "figure": "mean", "show": "median"}
    choose_own(monkeypatch, layout="bars", all=keys, rows="pair", columns={"A": {}})
    drawn = []
    monkeypatch.setattr(plots, "plot_files", lambda figure, _: drawn.append(figure.axes[0]) or {})
    make(out, "--seeds=2")
    medians = [float(row["A"]) for row in ours(out, "table-cvar-2")]
    assert [bar.get_height() for bar in drawn[0].patches] == medians
    assert drawn[0].get_ylabel() == "Mean loss ↓, median"


def test_each_line_beside_a_change_has_its_own_direction(tmp_path, monkeypatch):
    rows = {"Tours": {"task": "tsp_construct"}, "Sacks": {"task": "kp_construct"}}
    change = {"Change": {"show": "change", "against": {}}}
    experiment = choose_own(monkeypatch, all={"control": 0}, rows=rows, columns={"A": {}, "B": {}} | change)
    grid = Planner(Request(budget="smoke", out=tmp_path, overrides={})).grid(experiment)
    table = grid_table(grid, [[Spread(1.0), Spread(2.0), "n/a"]] * 2, [])
    best = [[cell.best for cell in cells[:2]] for _, cells in table.shown(table.sections[0])]
    assert best == [[True, False], [False, True]]
    with pytest.raises(SystemExit, match="since no cell has a search to run"):
        make(tmp_path)


def test_a_second_command_repeats_nothing(out, capsys):
    def replays():
        with contextlib.closing(sqlite3.connect(out / "report/replays.sqlite")) as db:
            return db.execute("SELECT * FROM outcomes").fetchall()

    make(out, "--seeds=2", "table-cvar-11")
    before, _ = replays(), capsys.readouterr()
    make(out, "--seeds=2", "table-cvar-9")
    assert "12 distinct runs, 12 of them already finished" in capsys.readouterr().out
    assert replays() == before


def test_the_seed_that_trained_best_is_shown_on_tsplib(out, shared):
    make(out, "--seeds=2", f"--data-dir={shared / 'benchmarks'}", "table-refineevo-25", "figure-refineevo-2")
    runs = list(out.glob("tsp_construct/reevo/mutator-*/seed_*"))
    best = min(runs, key=lambda run: journal(run, "SELECT min(fitness) AS least FROM candidates")[0]["least"])
    task = make_task("tsp_construct", "task.suite=tsplib-refineevo")
    (eil51,) = [each for each in load_suite(task.suite, shared / "benchmarks") if each.name == "eil51"]
    tours = [each.objective for each in execute(task, (best / "best.py").read_text(), task.adopt([eil51]))]
    (row,) = [row for row in ours(out, "table-refineevo-25") if row["Instance"] == "eil51"]
    assert float(row["ReEvo"]) == pytest.approx(100 * (statistics.mean(tours) / 426 - 1))
    assert "no advice" in (out / "tables/table-refineevo-25.md").read_text()
    assert (out / "tables/figure-refineevo-2.png").read_bytes().startswith(b"\x89PNG")


def test_without_public_files_or_a_model_the_rest_is_made(out, capsys):
    with pytest.raises(SystemExit, match="Not made, for lack of those files: figure-refineevo-6"):
        make(out, "figure-refineevo-[46]", "table-refineevo-15", "table-refineevo-6")
    assert re.search(r"Skipped, since they need a language model.*table-refineevo-6", capsys.readouterr().out)
    row = ours(out, "table-refineevo-15")[0]
    assert float(row["TSP, objective ↓: n=100"]) > 7
    assert "no files" in row.values()
    assert (out / "tables/figure-refineevo-4.pdf").read_bytes().startswith(b"%PDF")
    assert not list(out.glob("tables/figure-refineevo-6*"))


def test_a_cap_is_shared_and_shown_and_the_command_resumes(out, server):
    words = "table-refineevo-20", *scripted(server, "compatible:a,compatible:b")
    prices = "llm.input_price=0", "llm.output_price=100"  # a call reserves $0.41, and costs about $0.02
    with pytest.raises(SystemExit, match=r"budget\.total_usd=0\.5"):
        make(out, *words, *prices, "budget.total_usd=0.5")
    summaries = [json.loads(path.read_text()) for path in out.glob("tsp_construct/*/[ab]-*/*/summary.json")]
    assert 0 < sum(each["usd"] for each in summaries) <= 0.5 - 0.3
    text = (out / "tables/table-refineevo-20.md").read_text()
    assert "unfinished 1 of 1" in text and "Not finished, so left out" in text

    make(out, *words, *prices)
    asked = [json.dumps(each) for each in server.requests]
    assert len(set(asked)) == len(asked)
    (run,) = out.glob("tsp_construct/refineevo/b-*/seed_0")
    generations = journal(run, "SELECT best, mean FROM generations ORDER BY generation")
    row = ours(out, "table-refineevo-20")[1]
    assert (row["Backbone"], float(row["Mean tour: First ↓"])) == ("b", generations[0]["mean"])
    gain = 100 * (1 - generations[-1]["mean"] / generations[0]["mean"])
    assert float(row["Mean tour: Gain % ↑"]) == pytest.approx(gain)

    (run / "best.py").write_text("def select_next_node(*_): ...")
    with pytest.raises(SystemExit, match="was changed after it was frozen"):
        make(out, *words)


def test_operator_histories_are_the_journals(out, server, tmp_path):
    make(out, "table-refineevo-1[34]", "figure-refineevo-5", *scripted(server), "budget.candidates=30")
    (run,) = [
        path.parent
        for path in out.glob("tsp_construct/refineevo/scripted-*/seed_0/config.yaml")
        if "selection: planner" in (text := path.read_text()) and "  candidates: 30" in text
    ]
    notes = [json.loads(each["notes"]) for each in journal(run, "SELECT notes FROM generations")]
    rewrites = [each for own in notes for each in own.get("refinements", [])]
    assert rewrites
    last = notes[0]["descriptions"] | {each["operator"]: each["description"] for each in rewrites}
    assert {row["Operator"]: row["Last instruction"] for row in ours(out, "table-refineevo-13")} == last
    assert len(ours(out, "table-refineevo-14")) == 5 + len(rewrites)
    assert (out / "tables/figure-refineevo-5.png").exists()
    assert not compile_all(tmp_path, [path.read_text() for path in out.glob("tables/table-refineevo-*.tex")])


def test_a_run_waits_for_the_lessons_of_its_source(tmp_path, server, monkeypatch):
    def lessons(prompt, _):
        """They differ by task, since equal pools would share one run."""
        return json.dumps(
            [{"summary": f"Case {len(prompt)}.", "recommendation": "Scale.", "condition": "Now."}]
        )

    monkeypatch.setitem(ADVISERS, "your lessons as one JSON array", lessons)
    experiment = making.Experiment(
        **vars(definition.load("table-refineevo-7"))
        | {"columns": {"KP": {"task": "kp_construct"}}, "published": None}
    )
    monkeypatch.setattr(definition, "select", lambda _: [experiment])
    make(tmp_path, *scripted(server), "budget.candidates=10")  # two batches, and the last prunes nothing
    configs = [yaml.safe_load(path.read_text()) for path in tmp_path.glob("kp_construct/*/*/*/config.yaml")]
    pools = {Path(each["method"]["pool"]) for each in configs if each["method"]["frozen"]}
    assert {pool.parts[-4] for pool in pools} == {"tsp_construct", "kp_construct", "binpack_weibull"}
    assert all(json.loads((pool / "experience.json").read_text())["lessons"] for pool in pools)
    assert all(float(row["KP"]) > 30 for row in ours(tmp_path, "table-refineevo-7"))


def test_a_dry_run_states_the_cost_and_needs_no_key(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    make(tmp_path, "--dry-run", "--llm=gpt-4o", "--seeds=3", "table-cvar-2", "table-cvar-7")
    assert re.search(r"gpt-4o: 18 to run, about 144 calls, .* \$\d", capsys.readouterr().out)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["table-cvar-13"], "no table or figure `table-cvar-13`"),
        (["table-refineevo-6"], "Without a language model, table-refineevo-6"),
        (["table-cvar-2", "--llm=gpt4"], "no llm `gpt4`"),
        (["table-cvar-2", "--budget=huge"], "no budget `huge`"),
        (["table-cvar-2", "--seeds=0"], "Bad value for SEEDS"),
        (["table-cvar-2", "method=mean"], "cannot take `method`"),
        (["table-cvar-2", "method.rounds=2"], r"No run here has the setting `method\.rounds`"),
        (["table-cvar-2", "method.tau=-1"], r"Bad value for method\.tau"),
        (["table-refineevo-20", "--llm=mutator,gpt-4o"], "needs a key"),
    ],
)
def test_a_mistake_stops_everything_before_it_starts(tmp_path, monkeypatch, words, message):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SystemExit, match=message):
        make(tmp_path, *words)
    assert not list(tmp_path.iterdir())


@pytest.mark.full
def test_every_table_and_plot_is_made_and_compiles(shared, server, tmp_path):
    where = f"--out={tmp_path}", f"--data-dir={shared / 'benchmarks'}"
    subprocess.run(
        [sys.executable, "-m", "hardcase.cli.tables", *SHORT, *where, *scripted(server)], check=True
    )
    for name in definition.names():
        assert (tmp_path / "tables" / f"{name}.{'tex' if name.startswith('table') else 'pdf'}").exists()
    assert not compile_all(tmp_path, [path.read_text() for path in tmp_path.glob("tables/*.tex")])


@pytest.mark.full
def test_ten_seeds_give_p_values_with_holms_correction(tmp_path):
    make(tmp_path, "--seeds=10", "table-cvar-12", "budget.test_share=0.03")
    rows = [row for row in ours(tmp_path, "table-cvar-12") if row["Comparison: p"] != "n/a"]
    pairs = sorted([float(row[f"Comparison: {x}"]) for x in ("p", "Holm p")] for row in rows)
    assert len(pairs) > 1
    assert pairs[0][1] == pytest.approx(min(1, len(pairs) * pairs[0][0]), rel=1e-9)
