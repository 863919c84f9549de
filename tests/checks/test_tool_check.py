import pytest

from judging import verdict
from skill_bench import checks
from skill_bench.model import Item, ToolCall, Trace

CALLS = (
    ToolCall("Bash", {"command": "rm -rf build", "description": "Clean up before pytest"}),
    ToolCall("Edit", {"file_path": "a.py"}),
    ToolCall("Agent", {"description": "Review it"}),
)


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
