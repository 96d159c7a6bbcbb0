"""A user's own task, method and training files. The first two are the manual's own examples."""

import json
from pathlib import Path

import numpy as np
import pytest

from hardcase.errors import HardcaseError
from hardcase.problems.problem import Named
from hardcase.tasks.partition import Partition
from tests.support.engine import discover, execute, make_plan, make_task, read_csv, served_by
from tests.support.model_server import ModelServer

EXAMPLES = Path(__file__).parents[2] / "examples"
RELEASE_DATES = (EXAMPLES / "release_dates.py").read_text()


def own_task(tmp_path, source):
    (tmp_path / "mine.py").write_text(source)
    return make_task("own", f"task.file={tmp_path}/mine.py")


def outcome(task, answer):
    source = f"def heuristic(durations, weights, releases):\n    n = len(weights)\n    return {answer}"
    return execute(task, source, task.environments("train")[:1])[0]


def test_the_examples_run_together_and_a_prompt_holds_nothing_of_the_scorer(tmp_path):
    reply = "def heuristic(p, w, r):\n    return np.argsort(r + 9 * p / w)"
    files = f"task.file={EXAMPLES}/release_dates.py", f"method.file={EXAMPLES}/hill_climb.py"
    with ModelServer(lambda body: reply) as server:
        settings = (
            "task=own",
            "method=own",
            "+method.width=2",
            "budget.candidates=5",
            "budget.train_share=0.5",
        )
        run = discover(tmp_path, *settings, *files, *served_by(server))
    assert run.folder.parts[-4:-2] == ("release_dates", "hill_climb")
    assert (run.summary["generations"], run.summary["best"]["candidate"]) == (2, 1)
    assert run.summary["best"]["mean"] < 0
    first, last = (server.requests[index]["messages"][-1]["content"] for index in (0, -1))
    assert "Scheduling on one machine" in first
    assert ("9 * p" in first, "9 * p" in last) == (False, True)
    assert not any(word in first for word in ("def score", "def generate", "SCALES"))


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("range(n)", "ok"),
        ("np.arange(n, dtype=float)", "ok"),
        ("[0] * n", "infeasible"),
        ("[math.nan] * n", "invalid"),
        ("3", "invalid"),
        ("np.eye(n)", "infeasible"),
    ],
)
def test_what_score_cannot_digest_is_the_programs_failure(answer, status, tmp_path):
    assert outcome(own_task(tmp_path, RELEASE_DATES), answer).status == status


def test_an_annotation_may_name_what_only_a_type_checker_imports(tmp_path):
    source = RELEASE_DATES.replace("order: np.ndarray", "order: NDArray")
    assert outcome(own_task(tmp_path, source), "range(n)").status == "ok"


def test_score_may_raise_anything(tmp_path):
    assert (
        outcome(own_task(tmp_path, RELEASE_DATES.replace("ValueError", "Exception")), "[0]").status
        == "invalid"
    )


def test_families_a_reference_maximising_and_a_starter_with_helpers(tmp_path):
    task = own_task(
        tmp_path,
        '''"""Pick the largest of some noisy values."""
import os
import numpy as np
SCALES, MAXIMISE = (5,), True
TRUST = {}
TRUST["seen"] = 0.5

def generate_calm(rng, size):
    truth = np.random.rand(size) + len(os.sep)
    return {"seen": truth, "truth": truth}

def generate_noisy(rng, size):
    return {"seen": rng.random(size), "truth": rng.random(size)}

def weigh(seen):
    score = TRUST["seen"] * seen
    return score

def heuristic(seen, seed, scale=1.0):
    """Returns an index."""
    return np.argmin(weigh(seen))

def score(answer, truth):
    value, truth[:] = truth[answer], 0
    return value

def reference(truth):
    return truth.max()
''',
    )
    starter = task.classical["starter"]
    assert (task.name, task.families, task.transfer_scales) == ("mine", ("calm", "noisy"), (10, 20))
    assert [word in starter for word in ("TRUST =", "def weigh", "import os", "truth")] == [
        True,
        True,
        False,
        False,
    ]
    calm = next(each for each in task.environments("train") if each.family == "calm")
    truth = task.instance(calm).fields["truth"]
    assert [each[1:3] for each in execute(task, starter, [calm, calm])] == [(truth.min(), truth.max())] * 2
    assert task.gap(truth.min(), truth.max()) > 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def score", "def grade", "must define a function `score`"),
        ("def score", "def reference():\n    return np.nan\ndef score", "`reference` gave nan"),
        ("def generate", "def make", "must define a function `generate`"),
        ("SCALES =", "SIZES =", "must give the sizes"),
        ("SCALES = (20, 40, 60)", "SCALES = 1 / 0", r"mine\.py, line 7: ZeroDivisionError"),
        ("SCALES = (20, 40, 60)", "SCALES = (", "SyntaxError"),
        ("uniform(1, 100, size)", "uniform(1, 100, sise)", r"mine\.py, line 11: NameError"),
        ('"weights": rng', '"weight": rng', "takes `weights`, which an instance lacks"),
        ("np.argsort(releases", "np.sort(releases", "`score` refuses the answer of `heuristic`"),
        ("    return np.argsort", "    import os\n    return np.argsort", "importing `os` is not allowed"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_anything_is_written(old, new, message, tmp_path):
    (tmp_path / "mine.py").write_text(RELEASE_DATES.replace(old, new))
    with pytest.raises(HardcaseError, match=message):
        discover(tmp_path / "out", "task=own", f"task.file={tmp_path}/mine.py")
    assert not (tmp_path / "out").exists()


def test_the_hash_follows_a_files_contents(tmp_path):
    def hash_of(folder, source):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(source)
        return make_plan(tmp_path, "task=own", f"task.file={tmp_path}/{folder}/mine.py").hash

    assert hash_of("a", RELEASE_DATES) == hash_of("b", RELEASE_DATES) != hash_of("c", RELEASE_DATES + "#")


def test_a_search_on_own_files_never_sees_those_held_out(tmp_path):
    shops = [{"times": np.random.default_rng(seed).integers(1, 99, (6, 3)).tolist()} for seed in range(8)]
    (tmp_path / "shops.json").write_text(json.dumps({"instances": shops}))
    run = discover(tmp_path, "task=flowshop", f"train={tmp_path}/shops.json", "budget.candidates=8")
    seen = {row["instance"] for row in read_csv(run.folder / "losses.csv")}
    assert len(seen) == 6
    assert seen < {f"shops-{index}" for index in range(8)}
    (tmp_path / "shops.json").rename(tmp_path / "renamed.json")
    (run.folder / "summary.json").unlink()
    again = discover(tmp_path, "task=flowshop", f"train={tmp_path}/renamed.json", "budget.candidates=8")
    assert (again.folder, again.summary["best"]) == (run.folder, run.summary["best"])


def test_copies_of_an_instance_fall_on_one_side_whatever_their_order():
    task = make_task("flowshop")
    shops = [task.instance(each) for each in task.environments("train")[:10]]
    environments = task.adopt([Named(str(index), shop, "mine") for index, shop in enumerate(shops * 2)])
    one, other = Partition.of(environments, 0.3), Partition.of(environments[::-1], 0.3)
    assert [each.content for each in one.train] == [each.content for each in other.train]
    assert len(one.train) == 7
    with pytest.raises(HardcaseError, match="leaves none to train on"):
        Partition.of(environments[:1], 0.3)


def test_the_mutator_edits_the_key_of_a_returned_order_and_not_the_order(tmp_path):
    task = "task=own", f"task.file={EXAMPLES}/release_dates.py"
    summaries = [discover(tmp_path, *task, seed=seed).summary for seed in range(3)]
    assert [each["failures"] for each in summaries] == [{}] * 3
    assert min(each["best"]["mean"] for each in summaries) < 0  # not every search this short finds a gain


def test_a_task_class_may_bring_a_shell_of_its_own():
    task = make_task("cvrp", "task._target_=tests.support.told_loss.DoubledLoss", "task.families=[easy]")
    (doubled,) = execute(task, "def loss(hard):\n    return 3", task.environments("train")[:1])
    assert doubled.objective == 106
