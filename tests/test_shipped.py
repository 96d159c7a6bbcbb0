"""The programs that ship with the package, and the commands that found them."""

import re
from pathlib import Path

import pytest

import hardcase
from hardcase.execution.program import read_program
from tests.support.engine import make_plan, read_csv, shell

FOLDER = Path(hardcase.__file__).parent / "discovered"
COMMANDS = {
    re.search(r"task=(\w+)", line)[1]: line.split()[1:]
    for line in (FOLDER / "commands.txt").read_text().splitlines()
}


def test_each_has_a_command_that_agrees_with_its_header(tmp_path):
    assert sorted(COMMANDS) == sorted(path.stem for path in FOLDER.glob("*.py"))
    for task, words in COMMANDS.items():
        source = read_program(FOLDER / f"{task}.py", make_plan(tmp_path, *words).task).source
        seed = words[-1].removeprefix("seed=")
        assert source.startswith(f"# Frozen by Hardcase: task {task}, method hardcase, seed {seed},")


def test_evaluate_names_one_as_a_program_and_as_a_baseline(tmp_path):
    common = {"task": "mkp_aco", "split": "heldout", "report": tmp_path}
    (alone,) = hardcase.evaluate(**common, program="discovered", settings={"budget": "quick"})
    assert (alone.method, alone.backbone) == ("discovered", "mutator (no language model)")
    assert "Backbone: mutator (no language model)" in (tmp_path / "index.html").read_text()

    hardcase.evaluate(
        **common, program="prize_per_weight", settings={"budget": "quick", "baseline": "discovered"}
    )
    mean, _ = read_csv(tmp_path / "comparisons.csv")
    assert (mean["method"], mean["baseline"]) == ("prize_per_weight", "discovered")
    assert float(mean["difference"]) > 1


def test_a_task_without_one_is_told_which_have(tmp_path):
    with pytest.raises(
        hardcase.HardcaseError, match=r"ships for op_aco_black_box\. There is one for binpack,"
    ):
        hardcase.evaluate(task="op_aco_black_box", program="discovered", report=tmp_path)


@pytest.mark.full
def test_a_command_finds_its_program_again(tmp_path):
    assert shell("discover", *COMMANDS["mkp_aco"], cwd=tmp_path).returncode == 0
    (found,) = tmp_path.rglob("best.py")
    assert found.read_bytes() == (FOLDER / "mkp_aco.py").read_bytes()
