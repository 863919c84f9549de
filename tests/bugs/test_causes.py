"""One bug for each cause, with an id that lasts."""

import pytest
from bug_kit import BUG, FAULTY, MASKED, ROUNDING, answered, assessed, faulty_skill, inspect, shown, summary

from benchkit import RIGHT, WRONG, cli

REWORDED = {**MASKED, "title": "Sent-back boxes inflate the figure", "wording": "returns as shipped, and"}
FAILED = [{"case": number, "item": "count"} for number in (1, 2)]


def test_many_failures_are_one_bug_with_or_without_a_place(tmp_path):
    iteration = answered(faulty_skill(tmp_path, 3), WRONG)
    assert summary(iteration) == ("not_ready", [("observed", None)])
    inspect(iteration, [{**BUG, "failures": FAILED}])
    assert [(bug.file, len(bug.failures)) for bug in assessed(iteration).bugs] == [("SKILL.md", 2), (None, 1)]


def test_a_failure_that_the_user_overrules_proves_nothing(tmp_path):
    iteration = answered(faulty_skill(tmp_path, 1), lambda run: WRONG if run["run"] == 1 else RIGHT)
    inspect(iteration, [{**BUG, "failures": FAILED[:1]}])
    cli("overrule", iteration, "--case", 1, "--run", 1, "--item", "count", "--verdict", "pass", "--reason", "Fine")
    assert summary(iteration) == ("review", [("suspected", "SKILL.md")])


@pytest.mark.parametrize(
    ("findings", "statuses"),
    [
        ([REWORDED], ["masked"]),
        ([ROUNDING, REWORDED | {"title": "Returns are in the count"}], ["masked", "suspected"]),
        ([{**MASKED, **ROUNDING, "id": "new"}], ["suspected", "masked"]),
    ],
)
def test_a_suspect_and_its_finding_are_one_and_two_bugs_on_a_line_are_two(tmp_path, findings, statuses):
    iteration = answered(faulty_skill(tmp_path, suspects=[BUG]))
    (suspect,) = assessed(iteration).bugs
    inspect(iteration, findings)
    assert [bug.status for bug in sorted(assessed(iteration).bugs, key=lambda bug: bug.id != suspect.id)] == statuses


def test_a_suspect_takes_the_failures_of_its_case_unless_the_inspector_objects(tmp_path):
    skill = faulty_skill(tmp_path, suspects=[{**BUG, "case": 1}, {**ROUNDING, "case": 2}])
    iteration = answered(skill, lambda run: WRONG if run["case"] == 1 else RIGHT)
    assert summary(iteration) == ("not_ready", [("observed", "SKILL.md"), ("suspected", "SKILL.md")])
    inspect(iteration, [], unrelated=[{**FAILED[0], "reason": "The run misread the file"}])
    assert summary(iteration) == ("not_ready", [("observed", None), *[("suspected", "SKILL.md")] * 2])


def test_a_case_with_two_suspects_proves_neither_by_itself(tmp_path):
    iteration = answered(faulty_skill(tmp_path, 1, suspects=[{**BUG, "case": 1}, {**ROUNDING, "case": 1}]), WRONG)
    assert summary(iteration) == ("not_ready", [("observed", None), *[("suspected", "SKILL.md")] * 2])


@pytest.fixture
def first(tmp_path):
    iteration = answered(faulty_skill(tmp_path))
    inspect(iteration, [MASKED])
    return iteration, assessed(iteration).bugs[0].id


def test_an_id_and_a_dismissal_outlast_new_words_and_can_be_undone(tmp_path, first):
    old, bug = first
    assert "--reason" in cli("overrule", old, "--bug", bug, expect=2).err
    assert bug in cli("overrule", old, "--bug", "B-0", "--reason", "x", expect=2).err
    cli("overrule", old, "--bug", bug, "--reason", "Our contract counts them")
    new = answered(faulty_skill(tmp_path, body=f"Be kind.\n{FAULTY}"))
    inspect(new, [REWORDED])
    found = assessed(new)
    assert (found.readiness, [(each.id, each.note) for each in found.bugs]) == (
        "ready",
        [(bug, "Our contract counts them")],
    )
    cli("overrule", new, "--bug", bug, "--undo")
    assert summary(old) == summary(new) == ("not_ready", [("masked", "SKILL.md")])


def test_silence_or_a_false_fix_does_not_clear_an_unchanged_skill(tmp_path, first):
    for earlier in ([], [{"bug": first[1], "fixed": True, "reason": "Trust me"}]):
        new = answered(faulty_skill(tmp_path), RIGHT)
        assert first[1] in shown(new)[0]
        inspect(new, [], earlier=earlier)
        assert summary(new) == ("not_ready", [("masked", "SKILL.md")])


def test_a_fixed_bug_leaves_the_list_and_returns_with_its_wording(tmp_path, first):
    fixed = answered(faulty_skill(tmp_path, body="Leave out returns."), RIGHT)
    inspect(fixed, [], earlier=[{"bug": first[1], "fixed": True, "reason": "Returns are left out"}])
    assert summary(fixed) == ("ready", []) and assessed(fixed).earlier[0].fixed
    assert [bug.id for bug in assessed(answered(faulty_skill(tmp_path), RIGHT)).bugs] == [first[1]]


def test_a_reworded_bug_is_not_fixed(tmp_path, first):
    new = answered(faulty_skill(tmp_path, body="Returns are shipments too."), RIGHT)
    moved = {"id": first[1], "wording": "Returns are shipments too."}
    inspect(new, [moved], earlier=[{"bug": first[1], "fixed": False, "reason": "It says the same"}])
    assert [(bug.id, bug.wording, bug.is_open) for bug in assessed(new).bugs] == [(first[1], moved["wording"], True)]


@pytest.mark.parametrize("body", ["Leave out returns.", f"{FAULTY} Then take the returns off again."])
def test_an_entry_that_doubts_a_fixed_bug_leaves_it_fixed(tmp_path, first, body):
    fixed = answered(faulty_skill(tmp_path, body=body), RIGHT)
    entry = {"id": first[1], "confidence": 0, "defence": "Returns are left out now"}
    inspect(fixed, [entry], earlier=[{"bug": first[1], "fixed": True, "reason": "Returns are left out"}])
    assert assessed(fixed).earlier[0].fixed and not any(bug.is_open for bug in assessed(fixed).bugs)
