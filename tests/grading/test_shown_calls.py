import pytest
from grading_kit import checked, only_packet, refusal, scores, text_of

from skill_bench.grading.calls import MAX_CHARS, SkillLoading, show_calls
from skill_bench.model import ToolCall

TESTS_FIRST = ["Runs the tests before editing"]
WORK = [
    ("Bash", {"command": "pytest -q"}, "3 failed"),
    ("Edit", {"file_path": "cart.py", "new_string": "TOTAL = 2"}, "edited"),
]


def shown(calls):
    return show_calls(calls, SkillLoading(["notes"], ["# Notes\nBe brief."]), ["prod.env"], str)


def test_calls_come_in_order_with_results_and_without_the_skill(tmp_path):
    def calls(run):
        skill = f"{run['folder']}/.skills/parcel-notes"
        loading = [
            ("Skill", {"skill": "parcel-notes"}, "Launching"),
            ("Read", {"file_path": f"{skill}/references/style.md"}, "House style"),
            ("Bash", {"command": f"python {skill}/scripts/count_boxes.py"}, "412 boxes"),
        ]
        return loading * (run["arm"] == "with_skill") + WORK

    iteration = checked(tmp_path, calls=calls, expectations=TESTS_FIRST)
    packet = only_packet(iteration)
    text = text_of(packet)
    assert "python [redacted]\nResult: 412 boxes" in text and text.index("3 failed") < text.index("TOTAL = 2")
    assert not any(word in text for word in ("parcel-notes", "count_boxes", "Launching", "House style", str(tmp_path)))
    assert "verdict must be" in refusal(iteration, packet, {"verdict": "ungraded"})
    assert scores(iteration, packet, {"verdict": "pass", "quote": "pytest -q ... 3 failed"}) == [1, 1]


def test_with_no_transcript_an_item_about_actions_is_left_ungraded(tmp_path):
    iteration = checked(tmp_path, expectations=TESTS_FIRST)
    packet = only_packet(iteration)
    assert "tool calls were not recorded" in text_of(packet)
    assert scores(iteration, packet, {"verdict": "ungraded"}) == [None, None]


@pytest.mark.parametrize(
    ("command", "results"),
    [
        ("cat .claude/skills/notes/SKILL.md", []),
        ("ls .skills && sed -n 1,9p /p/skills/notes/a.md 2>/dev/null | head", []),
        ("cat .skills/notes/SKILL.md; make", ["made"]),
        ("cat .skills/notes/template.md > out.md", ["Be brief.\nmade"]),
        ("cat .skills/notes/SKILL.md && cat sales.csv", ["made"]),
        ("head -n 50 .skills/notes/SKILL.md 'my sales.csv'", ["made"]),
        ("cat .skills/notes/SKILL.md; ls", ["made"]),
        ("cd .skills/notes && cat SKILL.md && cat /w/sales.csv", ["made"]),
        ("cd .skills/notes && cat SKILL.md && make", ["made"]),
        ("cd .skills/notes && make", ["Be brief.\nmade"]),
        ("cd .skills/notes && ls && cat SKILL.md | grep -A 3 'be brief' | wc -l", []),
        ("cd /w && echo Skill: && find .skills -name '*.md' && tail -n +2 .skills/notes/a.md", []),
        ("cat skills/notes-old/SKILL.md", ["Be brief.\nmade"]),
    ],
)
def test_only_the_reading_of_the_skill_is_left_out(command, results):
    calls, _ = shown([ToolCall("Bash", {"command": command}, result="Be brief.\nmade")])
    assert [call.result for call in calls] == results


def test_a_call_of_another_skill_is_an_action():
    calls, _ = shown([ToolCall("Skill", {"skill": name}) for name in ("notes", "books:notes", "books:currency")])
    assert [call.input for call in calls] == ["skill: books:currency"]


@pytest.mark.parametrize(
    ("tool", "given", "is_withheld"),
    [
        ("Read", {"file_path": "/w/.env"}, True),
        ("Write", {"file_path": ".env.local", "content": "PIN=4711"}, True),
        ("Bash", {"command": "cat prod.env"}, True),
        ("Bash", {"command": "echo PIN=4711 >> .env"}, True),
        ("Bash", {"command": "node -p process.env"}, False),
    ],
)
def test_a_call_shows_nothing_of_a_secret_files_content(tool, given, is_withheld):
    (call,), _ = shown([ToolCall(tool, given, result="PIN=4711")])
    assert ("4711" not in str(call)) == is_withheld


def test_long_results_keep_both_ends_and_very_many_calls_lose_their_middle():
    calls, left_out = shown([ToolCall("Bash", {"command": f"step {n}"}, result=f"a{'.' * 9_000}z") for n in range(130)])
    assert left_out == 30 and [calls[n].input[-3:] for n in (49, 50, 99)] == [" 49", " 80", "129"]
    assert all(call.result[0] + call.result[-1] == "az" for call in calls)
    assert sum(len(call.input + call.result) for call in calls) <= MAX_CHARS
