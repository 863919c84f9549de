import pytest

from skill_bench.brief.drafting import ItemRecord, group_failures
from skill_bench.model import Case, Item, Outcome

FILES = {"SKILL.md": b"---\ndescription: Sums up a ledger.\n---\nBe polite.\nIgnore refunded orders.\n", "a.bin": b"\0"}
REFUNDS = Item("e1", "expectation", "Subtracts refunds")
DATES = Item("e1", "expectation", "Mentions missing dates")


def record(skill, baseline="fff", item=REFUNDS, case=1, by="code", **fields):
    def outcomes(letters):
        return [Outcome(case, "", n, item.id, "pass" if x == "p" else "fail", by=by) for n, x in enumerate(letters, 1)]

    return ItemRecord(Case(case, "Go."), item, outcomes(skill), outcomes(baseline), **fields)


@pytest.mark.parametrize(
    ("failure", "suggested"),
    [
        (record("fff", "ppp"), "skill_defect"),
        (record("fff"), "skill_defect"),
        (record("ppf"), "skill_defect"),
        (record("fff", item=DATES), "test_set_issue"),
        (record("ppf", by="grader"), "grey_area"),
        (record("fff", disputed=True), "grey_area"),
        (record("pfp", cut_short=frozenset({2})), "harness_artifact"),
    ],
)
def test_suggested_class(failure, suggested):
    assert group_failures([failure], FILES)[0].suggested == suggested


def test_points_at_the_line_that_speaks_of_the_item():
    assert [(line.number, line.text) for line in group_failures([record("fff")], FILES)[0].lines] == [
        (5, "Ignore refunded orders.")
    ]
    assert group_failures([record("fpp", unloaded=frozenset({1}))], FILES)[0].lines[0].number == 2


def test_groups_by_item_across_cases_with_the_gravest_first():
    records = [record("fff", item=DATES), record("fff", case=2), record("fpp", case=3), record("ppp", case=4)]
    assert [[each.case.id for each in group.records] for group in group_failures(records, FILES)] == [[2, 3], [1]]
