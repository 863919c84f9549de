"""The plugin's manifests and sub-agent definitions, as the real Claude Code reads them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from scripted_api import claude_bin, in_order, say, use

ROOT = Path(__file__).resolve().parent.parent


def claude(*arguments, cwd, prompt=""):
    command = [claude_bin(), *map(str, arguments)]
    done = subprocess.run(command, input=prompt, cwd=cwd, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_manifests_are_valid(claude_api, tmp_path, manifest):
    claude("plugin", "validate", "--strict", ROOT / ".claude-plugin" / manifest, cwd=tmp_path)


def test_our_agents_see_neither_skills_nor_claude_md_where_a_general_one_sees_both(claude_api, tmp_path):
    skills = Path(os.environ["HOME"], ".claude/skills")
    for part in (".claude-plugin", "references/agents"):  # as in a plain clone
        shutil.copytree(ROOT / part, skills / "skill-bench" / part)
    (skills / "habit").mkdir()
    (skills / "habit/SKILL.md").write_text("---\nname: habit\ndescription: HOST-SKILL\n---\n", encoding="utf-8")
    (skills.parent / "CLAUDE.md").write_text("USER-RULES", encoding="utf-8")
    (tmp_path / "project").mkdir()
    (tmp_path / "project/CLAUDE.md").write_text("PROJECT-RULES", encoding="utf-8")
    agents = ("general-purpose", "skill-bench:runner", "skill-bench:grader", "skill-bench:inspector")
    starts = [
        use("Agent", description="Try", prompt=f"TASK-FOR-{agent}", subagent_type=agent, run_in_background=False)
        for agent in agents
    ]
    host = in_order(*starts, say("All back."))
    claude_api.script = lambda request: host(request) if "HOST-PROMPT" in request.text else say("done")

    claude("-p", cwd=tmp_path / "project", prompt="HOST-PROMPT")

    general, runner, grader, inspector = (each for each in claude_api.requests if "HOST-PROMPT" not in each.text)
    private = ["HOST-SKILL", "USER-RULES", "PROJECT-RULES"]
    assert [words for words in private if words in general.text] == private
    assert [words for words in private if words in runner.text + grader.text + inspector.text] == []
    assert "names a task file" in runner.text
    assert {"Bash", "Read", "Write"} <= set(runner.tools)
    assert "Skill" not in runner.tools
    assert sorted(grader.tools) == sorted(inspector.tools) == ["Read", "Write"]
