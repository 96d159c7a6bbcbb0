"""Runs stored by released versions must open, whole, in every later one. Never regenerate these."""

import shutil
from pathlib import Path

import pytest

import hardcase
from hardcase.reports.history import History
from hardcase.search import journal, stored
from tests.support.engine import read_csv

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def runs(tmp_path):
    return stored.find_runs(shutil.copytree(FIXTURES / "format_1", tmp_path / "runs"))


def test_format_1_opens(runs):
    assert [(run.summary["method"], run.summary["status"]) for run in runs] == [
        ("roco", "finished"),
        ("cvar", "finished"),
        ("mean", "stopped"),
    ]
    for run in runs:
        best = run.summary["best"]["candidate"]
        assert run.edited() == []
        assert History(run.folder).candidates([best])[best].source.strip() in run.best.read_text()
        assert (
            len(journal.replies_by_digest(run.folder))
            == journal.charged(run.folder).calls
            == run.summary["calls"]
        )
        assert (
            sum(row["program"] == "best.py" for row in read_csv(run.folder / "losses.csv"))
            == run.summary["best"]["n"]
        )


def test_format_1_is_evaluated(runs, tmp_path):
    rows = hardcase.evaluate(runs, split="heldout", report=tmp_path / "report", settings={"controls": False})
    assert [(row.method, row.failure_rate.mean) for row in rows] == [("roco", 0), ("cvar", 0)]
    assert "Not finished" in (tmp_path / "report/index.html").read_text()


def test_a_later_format_is_refused_by_name(runs):
    path = runs[0].folder / "summary.json"
    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(hardcase.HardcaseError, match="format 99"):
        hardcase.evaluate(runs)
