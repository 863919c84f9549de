"""Runs are written as letters: p passed, f failed, e error, u ungraded. A digit is a pass with that value in 10."""

from dataclasses import replace

import pytest

from skill_bench.brief.fixes import Brief, BriefLine, Fix
from skill_bench.model import Case, Item, Outcome, Suite
from skill_bench.regression import bar, set_changes
from skill_bench.regression.comparison import BarInput, OutcomeIndex, RunRequest

VERDICTS = {"p": "pass", "f": "fail", "e": "error", "u": "ungraded"}
FIX = Fix(
    "F1", "skill_defect", (BriefLine(1, "a"),), acceptance=(BriefLine(1, "a"),), guard=(BriefLine("1", "b", "risk"),)
)
BRIEF = Brief((FIX,))


def compare(given, **flags):
    return bar.compare(replace(given, **flags))


def results(runs):
    return OutcomeIndex([
        Outcome(1, "arm", run, item, VERDICTS.get(letter, "pass"), value=int(letter) / 10 if letter.isdigit() else None)
        for item, letters in runs.items()
        for run, letter in enumerate(letters, 1)
    ])  # fmt: skip


def evidence(old, new, again=({}, {}), critical="", graded="", **fields):
    def frozen(runs):
        items = tuple(Item(name, "regex", critical=name in critical, spec={"pattern": name}) for name in runs)
        return set_changes.SetSnapshot(
            Suite("s", (Case(1, "Go.", items=items),)), graded={("1", name) for name in graded}
        )

    return BarInput(frozen(old), frozen(new), results(old), results(new), 3, *map(results, again), **fields)


@pytest.mark.parametrize(
    ("old", "new", "standing", "decision"),
    [
        ("ppp", "ppp", "holding", "pass"),
        ("fff", "ppp", "fixed", "pass"),
        ("fff", "pff", "still failing", "pass"),
        ("ppf", "fpp", "still failing", "pass"),
        ("ppf", "fff", "newly failing", "fail"),
        ("ppppffffff", "f" * 10, "newly failing", "fail"),
        ("999", "666", "newly failing", "fail"),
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
    result = compare(evidence({"a": old}, {"a": new}), strict=True)
    assert (result.rows[0].standing, result.decision) == (standing, decision)


@pytest.mark.parametrize(
    ("old", "new", "standing", "asked"),
    [
        ("ppp", "fff", "newly failing", None),
        ("ppppppffff", "f" * 10, "newly failing", None),
        ("999", "000", "newly failing", None),
        ("ppp", "ppf", "suspect", (0, 3)),
        ("ppp", "ppe", "suspect", (0, 3)),
        ("ppp", "ffe", "suspect", (3, 7)),
        ("pff", "fff", "suspect", (3, 7)),
        ("p", "fff", "suspect", (2, 0)),
        ("eee", "fff", "suspect", (3, 0)),
        ("999", "666", "suspect", (3, 7)),
        ("111", "000", "suspect", (3, 7)),
        ("999", "898", "holding", None),
        ("fff", "ppe", "fixed", None),
        ("ppp", "eee", "unmeasured", None),
        ("p" * 10, "pppeeeeeee", "unmeasured", None),
        ("ppp", "p", "unmeasured", (0, 2)),
    ],
)
def test_by_default_a_clear_break_fails_and_a_doubt_asks_for_runs(old, new, standing, asked):
    result = compare(evidence({"a": old}, {"a": new}))
    assert result.rows[0].standing == standing
    assert list(result.requests) == ([RunRequest(1, ("a",), *asked)] if asked else [])


def test_a_break_after_a_quick_bench_takes_two_runs_of_the_old_version():
    def after(old_again):
        return compare(evidence({"a": "p"}, {"a": "fff"}, ({"a": old_again}, {"a": "fff"})))

    assert (after("ppp").decision, after("ppf").requests) == ("fail", [RunRequest(1, ("a",), 3, 7)])


def test_a_fall_in_value_is_confirmed_or_cleared():
    for again, decision in (("6" * 10, "fail"), ("666" + "9" * 12, "pass")):
        assert compare(evidence({"a": "999"}, {"a": "666"}, ({"a": "9" * 6}, {"a": again}))).decision == decision


def test_only_a_failure_that_comes_and_goes_may_be_noise():
    rows = compare(
        evidence(dict.fromkeys("abc", "ppp"), {"a": "ppf", "b": "fff", "c": "ppf"}, critical="c"), strict=True
    ).rows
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
    assert compare(evidence(old, new)).requests == [RunRequest(1, ("a",), 0, 3)]
    cleared = evidence(old, new, ({}, {"a": "fppppp"}))
    assert (compare(cleared).decision, compare(cleared, strict=True).decision) == ("pass", "fail")
    assert compare(cleared).rows[0].standing == "flaky"
    assert compare(evidence(old, new, ({}, {"a": "fppfff"}))).requests == [RunRequest(1, ("a",), 3, 4)]
    confirmed = compare(evidence(old, new, ({"a": "p" * 6}, {"a": "fppfffffff"})))
    assert [row.test.item.id for row in confirmed.regressions] == ["a"]


def test_a_critical_item_is_never_cleared_and_nothing_is_spent_beside_it():
    result = compare(evidence({"a": "ppp", "b": "ppp"}, {"a": "fpp", "b": "fpp"}, critical="a"), confirm=True)
    assert (result.decision, list(result.requests)) == ("fail", [])


def test_a_stricter_grader_is_no_regression():
    old, new = {"a": "ppppp"}, {"a": "fffff"}
    assert compare(evidence(old, new, graded="a"), confirm=True).requests == [RunRequest(1, ("a",), 0, 0, True)]
    assert compare(evidence(old, new, ({"a": "f" * 6}, {"a": "f" * 10}), graded="a")).decision == "pass"


def test_a_graded_break_fails_at_once_unless_another_graded_item_slipped():
    def after(other):
        return compare(evidence({"a": "ppp", "b": "ppp"}, {"a": "fff", "b": other}, graded="ab")).decision

    assert [after(other) for other in ("ppp", "fff", "ppf")] == ["fail", "fail", "undecided"]


def test_old_runs_on_another_model_are_not_evidence():
    moved = evidence({"a": "ppp"}, {"a": "fff"}, same_setup=False)
    assert compare(moved).requests == [RunRequest(1, ("a",), 6, 7)]


def test_a_lost_run_counts_against_a_pass_and_never_convicts():
    def after(runs, **fields):
        return compare(evidence({"a": "ppp"}, {"a": runs[:3]}, ({}, {"a": runs}), **fields))

    assert after("eppppp").decision == "pass"
    assert after("eppppp", critical="a").decision == "undecided"
    assert after("fppepp").requests == [RunRequest(1, ("a",), 3, 4)]
    assert (list(after("fppeeee").requests), after("fppeeee").decision) == ([], "undecided")


@pytest.mark.parametrize(
    ("new", "decision"),
    [
        ({"a": "ppp", "b": "ppp"}, "pass"),
        ({"a": "ppf", "b": "ppp"}, "fail"),
        ({"a": "ppp", "b": "ppf"}, "undecided"),
        ({"a": "ppp", "b": "fff"}, "fail"),
        ({"a": "ppe", "b": "ppp"}, "undecided"),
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
    flaky = evidence({"a": "fff", "b": "ppp"}, {"a": "ppp", "b": "fpp"}, ({"b": "ppp"}, {"b": "fppppp"}), brief=BRIEF)
    assert compare(flaky, confirm=True).decision == "pass"


def test_a_rare_bug_is_rerun_and_blocks_if_it_returns():
    old, new = {"a": "ppf", "b": "ppp"}, {"a": "ppp", "b": "ppp"}
    strict = compare(evidence(old, new, brief=BRIEF))
    assert strict.decision == "pass"
    assert "held 3 of 3" in strict.lines[0].account and "30%" in strict.lines[0].account
    assert compare(evidence(old, new, brief=BRIEF), confirm=True).requests == [RunRequest(1, ("a", "b"), 0, 5)]
    for runs, decision in (("p" * 8, "pass"), ("p" * 7 + "f", "fail")):
        for confirm in (True, False):
            assert compare(evidence(old, new, ({}, {"a": runs}), brief=BRIEF), confirm=confirm).decision == decision


def test_a_better_model_is_not_a_fix():
    def after(control, **flags):
        old, new = {"a": "fff", "b": "ppp"}, {"a": "ppp", "b": "ppp"}
        return compare(evidence(old, new, ({"a": control}, {}), brief=BRIEF, same_setup=False), **flags)

    assert after("", strict=True).decision == "undecided"
    assert after("").requests == [RunRequest(1, ("a", "b"), 3, 0)]
    assert (after("fff").decision, after("ppp").decision) == ("pass", "undecided")


def test_what_was_cleared_stays_cleared_when_something_else_blocks():
    old, new = {"a": "ppf", "b": "ppp", "c": "ppp"}, {"a": "ppp", "b": "fpp", "c": "fpp"}
    again = {"b": "ppp", "c": "ppp"}, {"a": "pppff", "b": "fppppp", "c": "fppfp"}
    result = compare(evidence(old, new, again, brief=BRIEF), confirm=True)
    assert (result.decision, [row.standing for row in result.rows[1:]]) == ("fail", ["flaky", "suspect"])


def test_an_overrule_outlasts_the_second_judging():
    given = evidence({"a": "ppp"}, {"a": "fpp"}, ({"a": "ppp"}, {"a": "ffpppp"}))
    overruled = [replace(each, by="user") if each.run == 2 else each for each in given.new.outcomes]
    assert compare(given, confirm=True).requests
    assert compare(replace(given, new=OutcomeIndex(overruled)), confirm=True).decision == "pass"
