import numpy as np
import pytest

from hardcase.errors import ProgramFault
from hardcase.problems.problem import require_amounts, require_distinct


@pytest.mark.parametrize(
    ("amount", "cause"), [(np.nan, "not a finite number"), (np.inf, "not a finite number"), (-1, "negative")]
)
def test_an_amount_is_finite_and_not_negative(amount, cause):
    require_amounts(np.array([[0.0, 1.0]]), "prize")
    with pytest.raises(ValueError, match=f"a prize is {cause}"):
        require_amounts(np.array([[0.0, amount]]), "prize")


def test_a_repeat_is_named_and_an_empty_choice_has_none():
    require_distinct(np.array([], np.int64), "node", "visited")
    with pytest.raises(ProgramFault, match="node 4 is visited 2 times"):
        require_distinct(np.array([4, 0, 4]), "node", "visited")
