"""The scripts of the GitHub Action, and those that the manual prints for other agents, run as written."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import SKILL_MD, approve, cases, cli, make_skill, write
from scripted_api import in_order, say, use

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.skipif(os.name == "nt", reason="runs shell scripts")


def printed(page, pattern):
    return textwrap.dedent(re.search(pattern, (ROOT / "references" / page).read_text("utf-8"), re.S)[1])


def model(request):
    if request.text.count("Inspection") and "bugs" in request.text:
        return say('{"bugs": []}')
    if "Reports on a depot" not in request.text:
        return say(agent.answer(False))
    return in_order(use("Skill", skill="parcel-notes"), say(agent.answer("Round it up" not in request.text)))(request)


def run_the_action(tmp_path, event):
    """Runs the Action's bench step as written, in the checkout at tmp_path/repo."""
    action = ROOT / ".github/actions/bench"
    step = textwrap.dedent((action / "action.yml").read_text("utf-8").partition("run: |\n")[2])
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    inputs = {"SKILLS": ".", "BASE": "HEAD", "MODEL": "sonnet", "BUDGET": "10", "MIN_SCORE": "0.5"}
    github = {"EVENT_NAME": event, "ACTION_PATH": action, "OUTPUT": tmp_path / "out", "STEP_SUMMARY": tmp_path / "sum"}
    env = {**os.environ, **inputs, **{f"GITHUB_{name}": str(value) for name, value in github.items()}}
    env |= {"RUNNER_TEMP": str(tmp_path), "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-e", "-c", step], cwd=tmp_path / "repo", env=env, capture_output=True, text=True)


@pytest.mark.parametrize(("edit", "code", "verdict"), [("Be kind.", 0, "pass"), ("Round it up.", 1, "fail")])
def test_the_action_gates_a_pull_request(tmp_path, claude_api, edit, code, verdict):
    claude_api.script = model
    skill = make_skill(tmp_path / "repo", cases(1))
    for words in (
        ["init"],
        ["add", "-A"],
        ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"],
    ):
        subprocess.run(["git", *words], cwd=skill.parent, check=True, capture_output=True)
    write(skill / "SKILL.md", SKILL_MD + edit)
    done = run_the_action(tmp_path, "pull_request")
    assert done.returncode == code, done.stdout + done.stderr
    assert f"| parcel-notes | changed | {verdict} |" in (tmp_path / "sum").read_text("utf-8")
    assert Path((tmp_path / "out").read_text("utf-8").strip().removeprefix("results="), "collection.xml").is_file()


def test_the_action_refuses_to_give_a_strangers_code_the_secrets(tmp_path, api):
    make_skill(tmp_path / "repo", cases(1))
    done = run_the_action(tmp_path, "pull_request_target")
    assert (done.returncode, "Use pull_request." in done.stdout, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(("code", "answer"), [(0, "Größe 7.\n"), (41, "")])
def test_the_gemini_wrapper_keeps_only_the_reply_and_the_exit_code(tmp_path, code, answer):
    write(tmp_path / "gemini", f"""#!/bin/sh\necho '{{"response": "Größe 7.", "stats": {{}}}}'; exit {code}""").chmod(
        0o755
    )
    (tmp_path / "python3").symlink_to(os.path.realpath(sys.executable))
    script = printed("unattended.md", r"only its reply:\n\n```sh\n(.*?)```")
    done = subprocess.run(["/bin/sh", "-c", script], env={"PATH": str(tmp_path)}, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (code, answer)


def test_the_wrapper_names_the_skill_in_one_arm_only(tmp_path, api, monkeypatch):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 1)
    write(tmp_path / "with-skill.sh", printed("unattended.md", r"points any agent at the skill:\n\n```sh\n(.*?)```"))
    monkeypatch.chdir(tmp_path)
    cli("run", iteration, "--jobs", 1, "--agent-command", f"sh with-skill.sh {agent.command(tmp_path / 'log')}")
    with_skill, without = agent.starts(tmp_path / "log")
    assert with_skill["prompt"] == f"First read {with_skill['skill']}/SKILL.md, and follow it.\n\n{without['prompt']}"
    assert without["prompt"] == "How did depot 1 do?"
