import pytest

from judging import verdict
from skill_bench import checks
from skill_bench.model import Item, ToolCall, Trace

CALLS = (
    ToolCall("Bash", {"command": "rm -rf build", "description": "Clean up before pytest"}),
    ToolCall("Edit", {"file_path": "a.py"}),
    ToolCall("Agent", {"description": "Review it"}),
)
READS_AND_A_TEST = (
    ToolCall("Read", {"file_path": "a.csv"}),
    ToolCall("Bash", {"command": 'echo "x"\npytest -q'}, failed=True, result="Exit code 1\n1 failed"),
    ToolCall("Read", {"file_path": "b.csv"}),
    ToolCall("mcp__crm__find", {"limit": 5}),
)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"name": "bash", "pattern": "^pytest"}, "pass"),
        ({"name": "Bash", "pattern": "rm "}, "fail"),
        ({"name": "Bash", "absent": True}, "fail"),
        ({"name": "Web*", "absent": True}, "pass"),
        ({"name": "find", "pattern": '"limit":5'}, "pass"),
        ({"name": "Read", "max": 1}, "fail"),
        ({"name": "Read", "min": 2, "max": 2}, "pass"),
        ({"name": "Read", "before": "Bash"}, "pass"),
        ({"name": "Bash", "before": "Read"}, "fail"),
        ({"name": "Bash", "before": {"name": "Read", "pattern": "b.csv"}}, "pass"),
        ({"name": "Read", "before": "Write"}, "fail"),
    ],
)
def test_calls_are_matched_counted_and_ordered(spec, expected):
    assert verdict("tool", "", trace=Trace(tool_calls=READS_AND_A_TEST), **spec) == expected
    assert verdict("tool", "", **spec) == "ungraded"


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"name": "Write|Edit", "absent": True}, "fail"),
        ({"name": "Write, WebFetch", "absent": True}, "pass"),
        ({"name": "Task", "pattern": "Review"}, "pass"),
        ({"name": "Bash", "pattern": "pytest"}, "fail"),
    ],
)
def test_names_and_patterns_are_read_as_meant(spec, expected):
    assert verdict("tool", "Done.", trace=Trace(tool_calls=CALLS), **spec) == expected


def test_a_permission_rule_is_not_taken_for_a_name():
    (problem,) = checks.problems(Item("c1", "tool", spec={"name": "Bash(rm:*)", "absent": True}))
    assert '"pattern"' in problem


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"name": "Skill"}, True),
        ({"name": "skill", "absent": True}, True),
        ({"name": "Read", "before": "Skill"}, True),
        ({"name": "Bash", "pattern": r"python3?\s+\S*\binvoice\.py"}, True),
        ({"name": "Bash", "pattern": r"scripts/\w+\.py"}, True),
        ({"name": "Bash", "pattern": "fill_form"}, True),
        ({"name": "Read", "pattern": "references/rates.md"}, True),
        ({"name": "Read", "pattern": r"SKILL\.md"}, True),
        ({"name": "*"}, False),
        ({"name": "Skill|Read"}, False),
        ({"name": "Bash", "pattern": "pytest"}, False),
        ({"name": "Bash", "pattern": r"\.py"}, False),
        ({"name": "Bash", "pattern": r"test_invoice\.py"}, False),
        ({"name": "Read", "pattern": "invoice"}, False),
        ({"name": "Read", "pattern": "README.md"}, False),
    ],
)
def test_an_item_that_only_the_skills_arm_could_meet_is_known(spec, expected):
    files = ["SKILL.md", "README.md", "scripts/invoice.py", "scripts/fill_form.py", "references/rates.md"]
    assert checks.needs_skill(Item("t", "tool", spec=spec), files) is expected
    assert not checks.needs_skill(Item("r", "required", spec={"terms": ["invoice.py"]}), files)


def test_a_call_that_may_have_been_denied_earns_no_sure_pass():
    denied = Trace(tool_calls=(ToolCall("Bash", {"command": "pytest"}, failed=True, result="Permission denied"),))
    assert verdict("tool", "", trace=denied, name="Bash", pattern="pytest") == "deferred"
    assert verdict("tool", "", trace=denied, name="Bash", absent=True) == "fail"
