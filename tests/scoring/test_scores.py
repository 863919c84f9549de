import pytest

from skill_bench.model import Item, Outcome, Rubric
from skill_bench.scoring.scores import run_score, settle

ITEMS = [Item("a", "x", weight=3, group="g"), Item("b", "x", group="g"), Item("c", "x", group="h")]


def outcome(item, verdict, **more):
    return Outcome(1, "arm", 1, item, verdict, **more)


def test_a_score_is_the_weighted_share_and_a_value_counts_as_it_is():
    outcomes = [outcome("a", "pass_with_note"), outcome("b", "fail"), outcome("c", "pass", value=0.5)]
    assert run_score(outcomes, ITEMS, Rubric()) == pytest.approx(3.5 / 5)
    assert run_score(outcomes, ITEMS, Rubric("1", {"g": 80, "h": 20})) == pytest.approx(0.8 * 0.75 + 0.2 * 0.5)


@pytest.mark.parametrize("verdict", ["error", "ungraded", "deferred"])
def test_an_undecided_item_leaves_the_denominator_and_a_group_is_never_imputed(verdict):
    outcomes = [outcome("a", "pass"), outcome("b", "fail"), outcome("c", verdict)]
    assert run_score(outcomes, ITEMS, Rubric()) == 0.75
    assert run_score(outcomes, ITEMS, Rubric("1", {"g": 80, "h": 20})) is None
    assert run_score(outcomes[2:], ITEMS, Rubric()) is None


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [
        ([("deferred", "code"), ("fail", "g1")], "fail"),
        ([("deferred", "code"), ("fail", "g1"), ("pass", "g2"), ("pass_with_note", "g3")], "pass_with_note"),
        ([("deferred", "code"), ("ungraded", "g1"), ("pass", "g2")], "pass"),
        ([("deferred", "code"), ("fail", "g1"), ("pass", "g2")], "ungraded"),
        ([("fail", "code"), ("fail", "user"), ("pass", "user")], "pass"),
    ],
)
def test_the_user_outranks_graders_and_graders_code(votes, verdict):
    assert [each.verdict for each in settle(outcome("a", said, by=by) for said, by in votes)] == [verdict]
