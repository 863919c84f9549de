"""The plugin's manifests and sub-agent definitions, as the real Claude Code reads them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from benchkit import approve, ask, by_arm, cases, make_skill
from scripted_api import claude_bin, in_order, say, use
from skill_bench.workspace.iteration import Iteration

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


def test_one_workflow_call_starts_a_runner_for_each_job_and_check_takes_their_transcripts(claude_api, tmp_path):
    for part in (".claude-plugin", "references/agents"):
        shutil.copytree(ROOT / part, Path(os.environ["HOME"], ".claude/skills/skill-bench", part))
    iteration = approve(make_skill(tmp_path, cases(2)), "--runs", 1, "--runner", "isolated-subagents")
    pending = ask("status", iteration, "--workflow")
    host = in_order(use("Workflow", scriptPath=pending["workflow"]), say("All back."))

    def script(request):
        if "Workflow" in request.tools:
            return host(request)
        (run,) = (run for run in pending["runs"] if run["prompt"] in request.text)
        answer = use("Write", file_path=f"{run['folder']}/answer.md", content=by_arm(run))
        return in_order(answer, say("done"))(request)

    claude_api.script = script
    claude("-p", "--allowedTools", "Workflow,Write", cwd=tmp_path, prompt="Run the workflow.")

    started = [each for each in claude_api.requests if "Workflow" not in each.tools and not each.step]
    assert len(started) == 4
    assert all("names a task file" in each.text and "Skill" not in each.tools for each in started)
    (transcripts,) = Path(os.environ["HOME"]).glob(".claude/projects/*/*/subagents")
    checked = ask("check", iteration, "--transcripts", transcripts)
    assert (checked["taken_in"], checked["errors"], checked["flags"]) == (4, [], [])
    opened = Iteration(iteration)
    assert all(opened.record(run.result_dir).has_calls for run in opened.plan())
