import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.problems import binpack
from hardcase.tasks.shells.online import pack
from tests.support import plain_shells
from tests.support.direct import answer, control, objective, oracle
from tests.support.engine import execute, make_task


def by_differences(item, bins):
    """ReEvo's seed, which depends on the order and the number of the empty bins."""
    scores = (bins - bins.max()) ** 2 / item + bins**2 / item**2 + bins**2 / item**3
    scores[bins > item] *= -1
    scores[1:] = np.diff(scores)
    return scores


def overwriting(item, bins):
    bins -= item
    bins *= -1
    return bins


PROGRAMS = {
    "best fit": lambda item, bins: item - bins,
    "worst fit": lambda item, bins: bins,
    "last fit": lambda item, bins: np.arange(len(bins)),
    "scattered": lambda item, bins: np.arange(len(bins)) == (item * 7919) % len(bins) // 3,
    "nan": lambda item, bins: np.where(bins - item == 5, np.nan, -bins),
    "list": lambda item, bins: (-bins).tolist(),
    "masked": lambda item, bins: np.ma.masked_where(bins - item < 3, -bins),
    "differences": by_differences,
    "overwriting": overwriting,
}


@pytest.mark.parametrize("count", [1, 2, 70, 501, 900])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_sees_and_gets_the_same_as_in_the_plain_shell(name, count):
    items = np.random.default_rng(count).integers(name == "differences", 101, count)

    def run(shell):
        seen = []

        def priority(item, bins):
            seen.append((type(item), item, bins.dtype, bins.tobytes()))
            return PROGRAMS[name](item, bins)

        return list(shell(priority, count, 100, items)), seen

    assert run(pack) == run(plain_shells.pack)


@pytest.mark.parametrize("count", [3, 600])
def test_the_shell_does_not_look_ahead(count):
    items = iter(np.array([60, 50, 40]))
    decisions = pack(PROGRAMS["best fit"], count, 100, items)
    assert [next(decisions), next(decisions)] == [0, 1]
    assert list(items) == [40]


@pytest.mark.parametrize(
    "priority",
    [
        lambda item, bins: 1.0,
        lambda item, bins: None,
        lambda item, bins: bins[1:],
        lambda item, bins: bins[:, None],
        lambda item, bins: bins * 1j,
        lambda item, bins: bins.astype(str),
    ],
)
def test_anything_but_a_number_for_each_bin_is_invalid(priority):
    with pytest.raises(ProgramFault) as fault:
        list(pack(priority, 3, 100, np.array([5, 5, 5])))
    assert fault.value.status == "invalid"


def test_sum_of_squares_makes_a_move_that_leaves_the_least_sum():
    task = make_task("binpack_weibull")
    items = np.random.default_rng(0).integers(0, 13, 300)
    room = np.full(300, 12)

    def sum_after(item, chosen):
        counts = np.bincount(room - item * (np.arange(300) == chosen), minlength=13)
        return (counts[1:12] ** 2).sum()

    bins = answer(task, control(task, "sum_of_squares"), binpack.Packing(items, 12)).astype(int)
    for item, chosen in zip(items, bins, strict=True):
        _, options = np.unique(room, return_index=True)
        assert sum_after(item, chosen) == min(sum_after(item, each) for each in options if room[each] >= item)
        room[chosen] -= item


def test_weibull_sets_pack_the_same_streams_at_both_capacities():
    task = make_task("binpack_weibull")
    environments = task.environments("train")
    instances = [task.instance(each) for each in environments]
    assert [(each.size, each.capacity) for each in instances] == [
        (1000, 100),
        (5000, 100),
        (1000, 500),
        (5000, 500),
    ]
    assert [each.family for each in environments] == 2 * ["weibull_c100"] + 2 * ["weibull_c500"]
    assert instances[0].items.tolist() == instances[2].items.tolist()
    assert {each.scale for each in task.environments("transfer")} == {10_000, 100_000}


def test_weibull_ranks_by_the_excess_over_whole_bins():
    task = make_task("binpack_weibull")
    assert task.reference(binpack.Packing(np.array([60, 60, 60]), 100)) == 2
    assert task.fitness(3, 2) == 50


def test_a_stream_fed_from_outside_is_packed_alike():
    task = make_task("binpack_weibull")
    source, environments = task.controls[2].read_text(), task.environments("train")[:1]
    (inside,), (outside,) = (execute(task, source, environments, streamed=fed) for fed in (False, True))
    assert (outside.status, outside.objective) == ("ok", inside.objective)


def test_oracle_values(shared):
    task = make_task("binpack_weibull")
    records = oracle(shared, task, "bpp_online")
    for instance, record in records:
        functions = {name: control(task, name) for name in ("best_fit", "first_fit")} | {
            "reevo_seed": by_differences
        }
        assert {key: objective(task, each, instance) for key, each in functions.items()} == record[
            "objective"
        ]
        assert task.reference(instance) == record["lower_bound"]
    recorded = {(instance.capacity, instance.items.tobytes()) for instance, _ in records}
    for instance in map(task.instance, task.environments("train")):
        assert (instance.capacity, instance.items.tobytes()) in recorded
