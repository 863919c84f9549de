import random
from dataclasses import replace

import pytest

from skill_bench.model import Arm, Case, Item, Outcome, Rubric, RunResult, Trace
from skill_bench.scoring.scores import run_score
from skill_bench.scoring.summary import summarise

ITEMS = (Item("a", "regex"), Item("b", "regex"), Item("called", "tool"))
CASES = [Case(number, "Go.", items=ITEMS) for number in range(6)]
SKILL, BARE, OLD = Arm("with_skill", "candidate"), Arm("without_skill", "baseline"), Arm("old_skill", "baseline")
VERDICTS = {"+": "pass", "-": "fail", "?": "ungraded", "!": "error"}


def result(arm, case, run, marks):
    outcomes = tuple(Outcome(case, arm.name, run, item.id, VERDICTS[mark]) for item, mark in zip(ITEMS, marks))
    score = run_score(outcomes, ITEMS, Rubric())
    return RunResult(case, arm.name, run, "", outcomes, score=score, valid=marks != "!!!")


def runs(arm, *marks, **trace):
    """The same runs on every case. Each is three marks, one for each item."""
    return [
        replace(result(arm, case.id, number, each), trace=Trace(**trace))
        for case in CASES
        for number, each in enumerate(marks, 1)
    ]


def summary(*groups, arms=(SKILL, BARE), is_one_sided=lambda *_: False):
    return summarise(CASES, arms, [each for group in groups for each in group], Rubric(), is_one_sided)


@pytest.mark.parametrize("gap", ["!!!", "+!!", "+??"])
def test_neither_verdict_rests_on_what_is_missing(gap):
    patchy, level = ("+++", gap, gap), ("++-", "++-", "++-")
    for ours, theirs in ((patchy, level), (level, patchy)):
        found = summary(runs(SKILL, *ours), runs(BARE, *theirs))
        assert (abs(found.lift.estimate), found.lift.verdict) == (pytest.approx(1 / 3), "inconclusive")
        assert found.main.here.gaps_matter and found.lift_on_similar_tasks.verdict == "inconclusive"


def test_a_verdict_that_survives_the_gaps_stands():
    found = summary(runs(SKILL, "+++", "+++", "++?"), runs(BARE, "---", "---", "--!"))
    assert (found.lift.verdict, found.main.here.gaps_matter) == ("helps", False)
    assert (found.arms["with_skill"].worst, found.arms["without_skill"].best) == pytest.approx((8 / 9, 1 / 9))


def test_hiding_verdicts_never_takes_the_true_lift_out_of_the_interval():
    rng = random.Random(1)
    for _ in range(100):
        slots = [(arm, case.id, run) for arm in (SKILL, BARE) for case in CASES for run in (1, 2)]
        whole = ["".join(rng.choices("+-", k=3)) for _ in slots]
        hidden = ["".join("!" if mark == "-" and rng.random() < 0.5 else mark for mark in marks) for marks in whole]
        full, patchy = (summary([result(*slot, each) for slot, each in zip(slots, marks)]) for marks in (whole, hidden))
        assert patchy.lift.low <= full.lift.estimate <= patchy.lift.high


def test_an_item_that_the_route_cannot_observe_in_any_run_is_no_gap():
    assert summary(runs(SKILL, *["++?"] * 3), runs(BARE, *["+-?"] * 3)).lift.verdict == "helps"


def test_an_item_that_one_arm_alone_could_pass_stays_in_the_score_and_out_of_the_lift():
    found = summary(
        runs(SKILL, "--+", "--+"), runs(BARE, "---", "---"), is_one_sided=lambda item, *_: item.id == "called"
    )
    assert (found.arms["with_skill"].score, found.lift.estimate) == (pytest.approx(1 / 3), 0)
    assert (found.cases[0].lift, found.cases[0].separates) == (0, False)


@pytest.mark.parametrize(
    ("ours", "theirs", "comparable"),
    [
        ({"model": "claude-opus-4-1"}, {"model": "claude-opus-4"}, False),
        ({"model": "claude-opus-4-1"}, {"model": "haiku"}, False),
        ({"model": "claude-opus-4-1"}, {"model": "opus"}, True),
        ({"model": "claude-opus-4-1"}, {}, True),
        ({"runner": "claude"}, {"runner": "batch"}, False),
        ({"command": "1f"}, {"command": "2e"}, False),
    ],
)
def test_arms_that_differ_in_more_than_the_skill_give_no_lift(ours, theirs, comparable):
    found = summary(runs(SKILL, "+++", "+++", **ours), runs(BARE, "---", "---", **theirs))
    assert [each is not None for each in (found.lift, found.lift_on_similar_tasks, found.cases[0].lift)] == [
        comparable
    ] * 3


def test_a_third_arm_gets_a_comparison_of_its_own():
    found = summary(runs(SKILL, "+++"), runs(OLD, "++-"), runs(BARE, "---"), arms=(SKILL, OLD, BARE))
    lifts = [(each.second, each.here.lift.estimate) for each in found.comparisons]
    assert lifts == [("without_skill", 1), ("old_skill", pytest.approx(1 / 3))] and found.lift.estimate == 1


def test_pass_k_is_unknown_when_a_run_was_lost():
    assert summary(runs(SKILL, "+++", "!!!"), runs(BARE, "---")).cases[0].arms["with_skill"].pass_k is None
