"""Runs are written as letters: p passed, f failed, e error, u ungraded."""

from dataclasses import replace

import pytest

from skill_bench.brief.fixes import Brief, Fix, BriefLine
from skill_bench.model import Case, Item, Outcome, Suite
from skill_bench.regression import set_changes
from skill_bench.regression.bar import compare
from skill_bench.regression.comparison import BarInput, RunRequest, OutcomeIndex

VERDICTS = {"p": "pass", "f": "fail", "e": "error", "u": "ungraded"}
FIX = Fix("F1", "skill_defect", (BriefLine(1, "a"),), acceptance=(BriefLine(1, "a"),), guard=(BriefLine("1", "b", "risk"),))
BRIEF = Brief((FIX,))


def results(runs):
    return OutcomeIndex([
        Outcome(1, "arm", run, item, VERDICTS[letter])
        for item, letters in runs.items()
        for run, letter in enumerate(letters, 1)
    ])  # fmt: skip


def evidence(old, new, again=({}, {}), critical="", graded="", **fields):
    def frozen(runs):
        items = tuple(Item(name, "regex", critical=name in critical, spec={"pattern": name}) for name in runs)
        return set_changes.SetSnapshot(Suite("s", (Case(1, "Go.", items=items),)), graded={("1", name) for name in graded})

    return BarInput(frozen(old), frozen(new), results(old), results(new), 3, *map(results, again), **fields)


@pytest.mark.parametrize(
    ("old", "new", "standing", "decision"),
    [
        ("ppp", "ppp", "holding", "pass"),
        ("fff", "ppp", "fixed", "pass"),
        ("fff", "pff", "still failing", "pass"),
        ("ppf", "fpp", "still failing", "pass"),
        ("ppf", "fff", "newly failing", "fail"),
        ("ppp", "ppf", "newly failing", "fail"),
        ("ppp", "pef", "newly failing", "fail"),
        ("ppp", "ppu", "unmeasured", "undecided"),
        ("ppp", "ppe", "unmeasured", "undecided"),
        ("ppp", "p", "unmeasured", "undecided"),
        ("eee", "fff", "unmeasured", "undecided"),
        ("eee", "ppp", "holding", "pass"),
    ],
)
def test_the_strict_bar(old, new, standing, decision):
    result = compare(evidence({"a": old}, {"a": new}))
    assert (result.rows[0].standing, result.decision) == (standing, decision)


def test_only_a_failure_that_comes_and_goes_may_be_noise():
    rows = compare(evidence(dict.fromkeys("abc", "ppp"), {"a": "ppf", "b": "fff", "c": "ppf"}, critical="c")).rows
    assert [row.may_be_noise for row in rows] == [True, False, False]


def test_a_new_item_may_fail_but_a_removed_one_blocks_until_the_brief_classes_it():
    assert compare(evidence({"a": "ppp"}, {"a": "ppp", "b": "fff"})).decision == "pass"
    removed = evidence({"a": "ppp", "b": "fff"}, {"a": "ppp"})
    for kind, item, decision in [
        ("test_set_issue", "b", "pass"),
        ("test_set_issue", "", "pass"),
        ("test_set_issue", "a", "fail"),
        ("grey_area", "b", "fail"),
    ]:
        assert compare(replace(removed, brief=Brief((Fix("F1", kind, (BriefLine(1, item),)),)))).decision == decision


def test_calling_a_test_an_issue_does_not_excuse_breaking_it():
    brief = Brief((Fix("F1", "test_set_issue", (BriefLine(1),)),))
    assert compare(evidence({"a": "ppp"}, {"a": "fff"}, brief=brief)).decision == "fail"


def test_confirming_asks_only_about_suspects_then_clears_or_confirms():
    old, new = {"a": "ppp", "b": "ppp"}, {"a": "fpp", "b": "ppp"}
    assert compare(evidence(old, new), confirm=True).requests == [RunRequest(1, ("a",), 3, 5)]
    cleared = evidence(old, new, ({"a": "ppp"}, {"a": "fpppp"}))
    assert (compare(cleared, confirm=True).decision, compare(cleared).decision) == ("pass", "fail")
    assert compare(cleared, confirm=True).rows[0].standing == "flaky"
    confirmed = compare(evidence(old, new, ({"a": "p" * 7}, {"a": "fppffff"})), confirm=True)
    assert confirmed.requests == [RunRequest(1, ("a",), 9, 9)]
    confirmed = compare(evidence(old, new, ({"a": "p" * 9}, {"a": "fppffffff"})), confirm=True)
    assert [row.test.item.id for row in confirmed.regressions] == ["a"]


def test_a_critical_item_is_never_cleared_and_nothing_is_spent_beside_it():
    result = compare(evidence({"a": "ppp", "b": "ppp"}, {"a": "fpp", "b": "fpp"}, critical="a"), confirm=True)
    assert (result.decision, list(result.requests)) == ("fail", [])


def test_a_stricter_grader_is_no_regression():
    old, new = {"a": "ppppp"}, {"a": "fffff"}
    assert compare(evidence(old, new, graded="a"), confirm=True).requests == [RunRequest(1, ("a",), 5, 5)]
    assert compare(evidence(old, new, ({"a": "fffff"}, new), graded="a"), confirm=True).decision == "pass"


def test_old_runs_on_another_model_are_not_evidence():
    moved = evidence({"a": "ppp"}, {"a": "fpp"}, same_setup=False)
    assert compare(moved, confirm=True).requests == [RunRequest(1, ("a",), 5, 5)]


def test_lost_runs_are_made_up_but_not_for_ever():
    def after(runs):
        return compare(evidence({"a": "ppp"}, {"a": "fpp"}, ({"a": "ppp"}, {"a": runs})), confirm=True)

    assert after("fppep").requests == [RunRequest(1, ("a",), 3, 6)]
    assert (list(after("fppeeee").requests), after("fppeeee").decision) == ([], "undecided")


@pytest.mark.parametrize(
    ("new", "decision"),
    [
        ({"a": "ppp", "b": "ppp"}, "pass"),
        ({"a": "ppf", "b": "ppp"}, "fail"),
        ({"a": "ppp", "b": "ppf"}, "fail"),
        ({"a": "ppp"}, "fail"),
        ({"a": "ppu", "b": "ppp"}, "undecided"),
    ],
)
def test_every_line_must_hold(new, decision):
    assert compare(evidence({"a": "fff", "b": "ppp"}, new, brief=BRIEF)).decision == decision


def test_an_added_guard_must_exist_and_pass():
    for added, decision in (({}, "fail"), ({"b": "pfp"}, "fail"), ({"b": "ppp"}, "pass")):
        assert compare(evidence({"a": "fff"}, {"a": "ppp", **added}, brief=BRIEF), confirm=True).decision == decision


def test_a_flaky_guard_can_be_cleared():
    flaky = evidence({"a": "fff", "b": "ppp"}, {"a": "ppp", "b": "fpp"}, ({"b": "ppp"}, {"b": "fpppp"}), brief=BRIEF)
    assert compare(flaky, confirm=True).decision == "pass"


def test_a_rare_bug_is_rerun_and_blocks_if_it_returns():
    old, new = {"a": "ppf", "b": "ppp"}, {"a": "ppp", "b": "ppp"}
    strict = compare(evidence(old, new, brief=BRIEF))
    assert strict.decision == "pass"
    assert "held 3 of 3" in strict.lines[0].account and "30%" in strict.lines[0].account
    assert compare(evidence(old, new, brief=BRIEF), confirm=True).requests == [RunRequest(1, ("a", "b"), 0, 8)]
    for runs, decision in (("p" * 8, "pass"), ("p" * 7 + "f", "fail")):
        for confirm in (True, False):
            assert compare(evidence(old, new, ({}, {"a": runs}), brief=BRIEF), confirm=confirm).decision == decision


def test_a_better_model_is_not_a_fix():
    def after(control, confirm=True):
        old, new = {"a": "fff", "b": "ppp"}, {"a": "ppp", "b": "ppp"}
        return compare(evidence(old, new, ({"a": control}, {}), brief=BRIEF, same_setup=False), confirm=confirm)

    assert after("", confirm=False).decision == "undecided"
    assert after("").requests == [RunRequest(1, ("a", "b"), 3, 3)]
    assert (after("fff").decision, after("ppp").decision) == ("pass", "undecided")


def test_what_was_cleared_stays_cleared_when_something_else_blocks():
    old, new = {"a": "ppf", "b": "ppp", "c": "ppp"}, {"a": "ppp", "b": "fpp", "c": "fpp"}
    again = {"b": "ppp", "c": "ppp"}, {"a": "pppff", "b": "fpppp", "c": "fppfp"}
    result = compare(evidence(old, new, again, brief=BRIEF), confirm=True)
    assert (result.decision, [row.standing for row in result.rows[1:]]) == ("fail", ["flaky", "newly failing"])


def test_an_overrule_outlasts_the_second_judging():
    given = evidence({"a": "ppp"}, {"a": "fpp"}, ({"a": "ppp"}, {"a": "ffppp"}))
    overruled = [replace(each, by="user") if each.run == 2 else each for each in given.new.outcomes]
    assert compare(given, confirm=True).requests
    assert compare(replace(given, new=OutcomeIndex(overruled)), confirm=True).decision == "pass"
