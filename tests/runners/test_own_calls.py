import pytest

from skill_bench.model import ToolCall
from skill_bench.runners.own_calls import own_calls


def shell(command):
    return ToolCall("Bash", {"command": command})


@pytest.mark.parametrize(
    "call",
    [
        ToolCall("Read", {"file_path": "/my work/runs/ab12.md"}),
        ToolCall("Read", {"file_path": r"C:\w\runs\ab12\.skills\ledger\SKILL.md"}),
        ToolCall("Write", {"file_path": "/w/runs/ab12/answer.md", "content": "I ran the tests."}),
        shell("cat /w/runs/ab12.md"),
        shell("cd /w/runs/ab12 && cat .skills/ledger/SKILL.md"),
        shell("cd /w/runs/ab12; cat > answer.md <<'EOF'\nI ran pytest.\nEOF"),
        shell("cat <<END > /w/runs/ab12/answer.md\nDone.\nEND\n"),
    ],
)
def test_what_the_task_orders_is_not_the_runs_own(call):
    assert list(own_calls([call], "ab12")) == []


@pytest.mark.parametrize(
    "call",
    [
        ToolCall("Read", {"file_path": "/w/runs/ab12/.skills/ledger/references/style.md"}),
        ToolCall("Read", {"file_path": "/w/runs/cd34.md"}),
        ToolCall("Write", {"file_path": "/w/runs/ab12/my-answer.md"}),
        shell("cat > notes.md <<'EOF'\nSee answer.md\nEOF"),
        shell("cat answer.md ../key.json"),
    ],
)
def test_all_else_is(call):
    assert list(own_calls([call], "ab12")) == [call]


def test_the_rest_of_a_command_is_kept():
    both = shell("cat > answer.md <<'EOF'\nI ran pytest.\nEOF\nrm -rf build")
    assert list(own_calls([both], "ab12")) == [shell("\nrm -rf build")]
