import pytest

from skill_bench.brief.fixes import read_brief
from skill_bench.brief.verification import BriefFacts, cautions, verify
from skill_bench.errors import BenchError

ITEMS = [("1", "total"), ("1", "tone"), ("2", "total")]
FILES = {"SKILL.md": b"Add it up.\r\nKeep it short.\r\n", "logo.png": b"\x89PNG\0"}
FACTS = BriefFacts(FILES, ITEMS, [("1", "total")], [*ITEMS, ("3", "added")])
TOTAL, TONE = {"case": 1, "item": "total"}, {"case": "1", "item": "tone", "risk": "Invites promises"}
FIX = {"id": "F1", "class": "skill_defect", "failures": [TOTAL], "file": "SKILL.md", "old": "Keep it short.",
       "new": "Keep it exact.", "acceptance": [TOTAL], "guard": [TONE]}  # fmt: skip


def faults(*fixes):
    return verify(read_brief({"fixes": list(fixes)}, "brief.json"), FACTS)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"old": "up.\nKeep", "file": "./SKILL.md"},
        {"old": "", "file": "scripts/sum.py"},
        {"guard": [{"case": 3, "item": "added", "risk": "r"}]},
        {"class": "Test-set issue", "old": "", "new": None, "failures": [{"case": 1}]},
    ],
)
def test_a_sound_brief(change):
    assert faults({**FIX, **change}) == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"class": ""}, '"class"'),
        ({"class": "grey_area"}, "only a skill_defect"),
        ({"old": "Keep it shorter."}, "nearest line is 'Keep it short.'"),
        ({"old": " it "}, "2 times in SKILL.md (lines 1, 2)"),
        ({"old": ""}, 'write "old"'),
        ({"new": ""}, 'write "new"'),
        ({"new": "Keep it short."}, "the same"),
        ({"file": "logo.png"}, "not UTF-8"),
        *(({"file": name, "old": ""}, "not in the skill") for name in ("", "../x", "/x", "evals/x", "skill.md", "C:x")),
        ({"acceptance": []}, '"acceptance"'),
        ({"acceptance": [{"case": 2, "item": "total"}]}, "already passes"),
        ({"guard": []}, '"guard"'),
        ({"guard": [{**TOTAL, "risk": "r"}]}, "other than an acceptance line"),
        ({"guard": [{**TONE, "risk": " "}]}, '"risk"'),
        ({"guard": [{**TONE, "item": "tome"}]}, "That case has: total, tone"),
        ({"failures": [TOTAL, {"case": 9, "item": "total"}]}, "no item of this iteration"),
    ],
)
def test_each_fault_is_named_once(change, said):
    [fault] = faults({**FIX, **change})
    assert fault.startswith("F1: ") and said in fault


def test_faults_between_fixes():
    assert "not classified" in faults()[0]
    assert "overlap" in faults(FIX, {**FIX, "id": "F2", "old": "up.\nKeep"})[0]
    assert "two fixes" in faults(FIX, {**FIX, "old": "Add"})[0]
    assert "cannot vouch" in faults(FIX, {"class": "test_set_issue", "failures": [TONE]})[0]


def test_a_failure_with_no_acceptance_line_is_shown():
    brief = read_brief({"fixes": [{**FIX, "failures": [TOTAL, {"case": 2, "item": "total"}]}]}, "")
    [caution] = cautions(brief, BriefFacts(FILES, ITEMS, ITEMS[::2], ITEMS))
    assert "case 2, total" in caution


def test_wording_that_holds_the_answer_is_shown():
    brief = read_brief({"fixes": [{**FIX, "new": "The total is $7,315."}]}, "")
    [caution] = cautions(brief, BriefFacts(FILES, ITEMS, ITEMS[:1], ITEMS, {("1", "total"): 7315}))
    assert "true value" in caution


@pytest.mark.parametrize(
    "data",
    [[], {"fixes": {}}, *({"fixes": [fix]} for fix in (1, {"old": 5}, {"guard": ["tone"]}, {"new": "\ud800"}))],
)
def test_a_wrong_shape_names_the_file(data):
    with pytest.raises(BenchError, match=r"brief\.json"):
        read_brief(data, "brief.json")
