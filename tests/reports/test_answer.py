"""Sheets and answers, from losses that are made up so that the right reading is known."""

import csv
import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest

from hardcase.execution.job import Outcome
from hardcase.reports import sheet_tables
from hardcase.reports.answer import Answer
from hardcase.reports.breakdowns import breakdowns
from hardcase.reports.replay import Replay
from hardcase.reports.rows import Row, tabulate
from hardcase.reports.sheets import make_sheets
from hardcase.reports.subjects import NO_MODEL, Bench, Subject, display_names
from hardcase.reports.writers import as_csv
from hardcase.search.budget import Budget
from hardcase.search.losses import Execution
from hardcase.search.plan import TimeLimits
from hardcase.tasks.environment import Environment
from tests.support.engine import make_task

TASK = make_task("binpack")
BENCH = Bench(TASK, Budget(name="paper", candidates=1), TimeLimits(train=1, heldout=1, transfer=1, public=1))
HARDNESS, NOISE, *_ = np.random.default_rng(0).normal(5, 1, (2, 200))
NOISE -= NOISE.mean()


def replay(name, gaps, seed=None, trained=0.0, task=TASK, candidates=100, best_known=None):
    """A gap of None is a failure. Without a seed, it is a classical program."""
    run = SimpleNamespace(
        summary={"best": {"mean": trained, "cvar": trained, "failure_rate": 0}},
        config={
            "method": {"ranking": "mean"},
            "protocol": {"name": "cvar"},
            "budget": {"name": "paper", "candidates": candidates},
        },
    )
    subject = Subject(
        **{"bench": dataclasses.replace(BENCH, task=task), "variant": name, "title": name},
        **{"program": "best.py", "source": name, "seed": seed},
        **(
            {"method": "handcrafted", "backbone": NO_MODEL}
            if seed is None
            else {"method": name, "llm": "m", "backbone": "a model", "run": run}
        ),
    )
    executions = [
        Execution.of(
            task,
            Environment("ab"[index % 2], 10 + 10 * (index % 2), str(index), 0, best_known=best_known),
            Outcome("error", None, 100) if gap is None else Outcome("ok", 100 + gap, 100),
        )
        for index, gap in enumerate(gaps)
    ]
    return Replay(subject, "heldout", executions)


def sheets(*replays):
    return make_sheets(tabulate(replays), display_names([x.subject for x in replays]), 0.9, frozenset())


def cells(table):
    return {
        name: {column.title: cell.text for column, cell in zip(table.columns, row, strict=True)}
        for name, row in table.shown(table.sections[0])
    }


def test_the_seed_is_chosen_by_training_though_another_tests_better():
    answer = Answer(
        sheets(
            replay("search", HARDNESS - 3, seed=0, trained=5),
            replay("search", HARDNESS - 1 + NOISE, seed=1, trained=4),
            replay("weak", HARDNESS + 2),
            replay("strong", HARDNESS),
        )
    )
    assert answer.headline == "Use search (seed 1): it beats strong."
    assert "1.00 points lower" in " ".join(answer.sentences)
    assert "Backbone: a model." in answer.basis


@pytest.mark.parametrize(
    ("gaps", "verdict"),
    [
        (HARDNESS, "no better"),
        (HARDNESS + NOISE + 0.5, "no better"),
        (HARDNESS + NOISE - 0.05, "unsure"),
        (HARDNESS[:8] + NOISE[:8] - 3, "unsure"),
    ],
)
def test_a_gain_is_claimed_only_where_it_is_shown(gaps, verdict):
    answer = Answer(sheets(replay("search", gaps, seed=0), replay("control", HARDNESS[: len(gaps)])))
    assert answer.verdict == verdict
    assert (answer.recommended.title == "control") == (verdict == "no better")


def test_where_the_tails_tie_the_mean_decides():
    (sheet,) = sheets(replay("search", np.minimum(NOISE, 0), seed=0), replay("neh", 0 * NOISE))
    answer = Answer([dataclasses.replace(sheet, lead=sheet.tail)])
    assert answer.verdict == "better"
    assert "They tie in CVaR 0.9." in answer.sentences


@pytest.mark.parametrize(("gain", "said"), [(2, True), (0, False)])
def test_a_gain_in_the_mean_is_named_where_the_tail_shows_none(gain, said):
    gaps = np.where(np.arange(200) < 20, 12, HARDNESS - gain)
    control = np.where(np.arange(200) < 20, 11, HARDNESS)
    (sheet,) = sheets(replay("search", gaps, seed=0), replay("control", control))
    answer = Answer([dataclasses.replace(sheet, lead=sheet.tail)])
    assert answer.verdict == "no better"
    assert answer.sentences[-1].startswith("Its mean loss is 1.70 points lower (95% interval 1.") == said
    assert len(answer.sentences) == 1 + said


def test_choosing_the_best_of_many_rows_costs_certainty():
    lucky, control = replay("lucky", HARDNESS + NOISE - 0.17, seed=0), replay("control", HARDNESS)
    others = [replay(f"other {n}", HARDNESS + np.roll(NOISE, n), seed=0) for n in range(9)]
    alone, chosen = Answer(sheets(lucky, control)), Answer(sheets(lucky, control, *others))
    assert (alone.verdict, chosen.verdict) == ("better", "unsure")
    assert chosen.test[1] == pytest.approx(10 * alone.test[1])


def test_a_failure_hides_the_mean_objective_and_a_cap_shows_its_share():
    (sheet,) = sheets(
        replay("crashes", [0, None, 2, 4], best_known=80), replay("poor", [60, 4, 0, 0], best_known=80)
    )
    assert cells(sheet_tables.overview(sheet)) == {
        "crashes": {"Mean": "7.75", "CVaR 0.9": "25.00", "Max": "25.00"}
        | {"Failed %": "25.00", "Capped %": "0.00", "To best %": "failed 1 of 4"},
        "poor": {"Mean": "7.25", "CVaR 0.9": "25.00", "Max": "25.00"}
        | {"Failed %": "0.00", "Capped %": "25.00", "To best %": "45.000"},
    }
    tables = breakdowns(sheet)
    assert cells(tables["objective_by_scale"]) == {
        "crashes": {"10 (n=2)": "101.00", "20 (n=2)": "failed 1 of 2"},
        "poor": {"10 (n=2)": "130.00", "20 (n=2)": "102.00"},
    }
    assert cells(tables["mean_by_family"])["poor"] == {"a (n=2)": "12.50", "b (n=2)": "2.00"}
    assert "Capped at 25: poor 25.00%." in tables["mean_by_family"].notes


def test_the_table_over_seeds():
    (sheet,) = sheets(*(replay("search", [gap] * 4, seed=seed) for seed, gap in [(9, 1), (2, 6), (5, 2)]))
    assert cells(sheet_tables.seeds(sheet))["search"] == {
        **{"Mean": "3.00 ± 2.65", "95% interval": "[-3.57, 9.57]", "Median": "2.00", "IQR": "2.50"},
        **{"Best": "1.00 (seed 9)", "Worst": "6.00 (seed 2)"},
    }


def test_unequal_footings_get_sheets_apart_and_unequal_budgets_a_note():
    first, *others = sheets(
        replay("short set", HARDNESS[:50], seed=0),
        replay("a", HARDNESS, seed=0),
        replay("longer search", HARDNESS, seed=0, candidates=900),
        replay("other penalty", HARDNESS, seed=0, task=dataclasses.replace(TASK, failure_loss=50)),
    )
    assert [[each.name(row) for row in each.rows] for each in (first, *others)] == [
        ["a", "longer search"],
        ["other penalty"],
        ["short set"],
    ]
    assert (
        sheet_tables.overview(first).notes[0]
        == "Backbone: a model. Not like for like: the rows differ in budget."
    )


def on_own_instances(made, **bench):
    subject = dataclasses.replace(made.subject, bench=dataclasses.replace(BENCH, **bench))
    return Replay(subject, "instances", made.executions)


def test_own_instances_have_the_public_time_limit_and_no_budget_adds_to_them():
    slower = dataclasses.replace(BENCH.time_limits, public=9)
    small = Budget(name="quick", candidates=1, test_share=0.25)
    (sheet,) = sheets(
        on_own_instances(replay("a", [1, 2], seed=0), budget=small),
        on_own_instances(replay("b", [2, 3], seed=0), time_limits=slower),
        on_own_instances(replay("control", [2, 4])),
    )
    assert sheet.provenance.endswith("the rows differ in time limit.")
    assert Answer([sheet]).sentences[-1] == "That is 1.50 points lower, but on too few instances for a test."


def test_a_small_gain_does_not_read_as_none():
    found = replay("search", HARDNESS - 0.004 + NOISE / 1000, seed=0)
    answer = Answer(sheets(found, replay("control", HARDNESS), replay("weak", HARDNESS + 5)))
    assert answer.sentences[1].startswith("That is 0.004 points lower (95% interval 0.004 to 0.004,")


def test_a_difference_is_a_number_in_its_csv():
    (sheet,) = sheets(replay("search", [1, 1.25], seed=0), replay("control", [2, 2]))
    table = sheet_tables.comparison(sheet, sheet.lead)
    (line,) = csv.DictReader(as_csv(table).splitlines())
    assert (cells(table)["search"]["Difference"], line["Difference"]) == ("-0.88", "-0.875")


def test_earlier_budgets_show_the_capped_share_of_the_frozen_programs_too():
    (sheet,) = sheets(replay("search", [60, 0, 0, 0], seed=0))
    leader = Row([replay("search at 10", [60, 60, None, 0], seed=0)])
    assert sheet_tables.earlier_budgets(sheet, {10: {"search": leader}}).notes[2:4] == [
        "Failed, at a loss of 25: search at 10 25.00%.",
        "Capped at 25: search 25.00%; search at 10 50.00%.",
    ]
