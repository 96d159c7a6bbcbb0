"""What a dry run says of calls and cost. Nothing is sent."""

import pytest

from hardcase.search.discovery import Discovery
from hardcase.search.estimate import estimate
from tests.support.engine import make_plan

FREE = "llm=gpt-4o", "llm.input_price=0", "llm.output_price=0"


def estimated(out, *overrides):
    return estimate([Discovery(make_plan(out, "budget=paper", "task=tsp_aco", *overrides), 0)])


# Of 400 candidates, 30 come first and 6 generations of 40 + 18 are whole. Each makes 9 calls for advice.
@pytest.mark.parametrize(("role", "calls"), [("explorer", 6 * 4), ("integrator", 6 * 4), ("critic", 6 * 9)])
def test_a_role_is_priced_at_its_own_model(role, calls, tmp_path):
    all_paid = estimated(tmp_path, "method=roco", "llm=gpt-4o-mini")
    one_paid = estimated(tmp_path, "method=roco", *FREE, f"method.{role}.model=gpt-4o-mini")
    assert one_paid.calls == all_paid.calls == 400 + 6 * 9
    assert one_paid.usd == pytest.approx(all_paid.usd * calls / 454)
    assert one_paid.usd > 0


@pytest.mark.parametrize("method", ["roco", "refineevo", "reevo"])
def test_the_mutator_is_asked_for_programs_alone(method, tmp_path):
    assert estimated(tmp_path, f"method={method}").calls == 400


def test_a_roles_unpriced_model_makes_the_cost_unknown(tmp_path):
    assert (
        estimated(tmp_path, "method=roco", "llm=gpt-4o", "method.critic.model=openai/unheard-of").usd is None
    )


def test_remote_embeddings_are_counted_and_priced(tmp_path):
    local = "method=refineevo", *FREE
    remote = *local, "method.embeddings.model=openai/text-embedding-3-small"
    without, with_them = estimated(tmp_path, *local), estimated(tmp_path, *remote)
    texts = 400 * (1 + 2 + 2)  # a query, two lessons and their conditions
    assert (without.usd, with_them.calls - without.calls) == (0, texts)
    assert with_them.usd == pytest.approx(texts * 100 * 0.02e-6)
    assert estimated(tmp_path, *remote, "method.experience=none").usd == 0
    assert estimated(tmp_path, *local, "method.embeddings.model=openai/unheard-of").usd is None
