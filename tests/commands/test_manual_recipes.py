"""The scripts that the manual prints for CI and for other agents, run as printed."""

import os
import re
import shlex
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
    if "Reports on a depot" not in request.text:
        return say(agent.answer(False))
    return in_order(use("Skill", skill="parcel-notes"), say(agent.answer("Round it up" not in request.text)))(request)


@pytest.mark.parametrize(("edit", "code"), [("Be kind.", 0), ("Round it up.", 1)])
def test_the_pull_request_gate(tmp_path, claude_api, edit, code):
    claude_api.script = model
    make_skill(tmp_path / "old", cases(1))
    write(make_skill(tmp_path / "new", cases(1)) / "SKILL.md", SKILL_MD + edit)
    program = shlex.join([sys.executable, str(ROOT / "scripts/bench.py")])
    step = printed("ci.md", r"Bench both versions.*?run: \|\n(.*?)\n +- uses")
    done = subprocess.run(
        ["bash", "-e", "-c", f'skill-bench() {{ {program} "$@"; }}\n{step}'],
        cwd=tmp_path,
        env={**os.environ, "SKILL": "parcel-notes", "MODEL": "sonnet"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert (tmp_path / "bench/iteration-2/rebench.html").is_file()
    assert (tmp_path / "bench/iteration-2/confirm").exists() == bool(code)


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
