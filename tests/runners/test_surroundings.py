"""A skill is installed as its users have it, on every route."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchkit import RIGHT, approve, ask, cases, cli, make_skill, write
from scripted_api import in_order, say, use
from skill_bench.engine import arm_notes, arms, run_setup, subagent_access
from skill_bench.lint.review import prepare
from skill_bench.runners import agent_command, batch, claude
from skill_bench.skills import snapshot
from skill_bench.workspace.installs import LARGE_BYTES
from skill_bench.workspace.iteration import Iteration


def page(name, body="", header=""):
    return f"---\nname: {name}\ndescription: Does {name} work.\n{header}---\nBODY-OF-{name}\n{body}\n"


def skill_in(folder, body="", header="", **case):
    skill = make_skill(folder, cases(1, **case))
    write(skill / "SKILL.md", page("parcel-notes", body, header))
    return skill


def in_plugin(tmp_path, body="Rates: ${CLAUDE_PLUGIN_ROOT}/shared/rates.txt", header=""):
    write(tmp_path / "depot/.claude-plugin/plugin.json", {"name": "depot"})
    write(tmp_path / "depot/shared/rates.txt", "THE-RATES")
    write(tmp_path / "depot/agents/auditor.md", page("auditor"))
    write(tmp_path / "depot/skills/weights/SKILL.md", page("weights"))
    write(tmp_path / "depot/skills/weights/evals/evals.json", "ANOTHER-KEY")
    write(tmp_path / "depot/.codex/skills/parcel-notes/SKILL.md", page("parcel-notes"))
    return skill_in(tmp_path / "depot/skills", body, header)


def installs_of(skill):
    return arms.skill_arms(prepare(skill / "evals/evals.json", None, run_code=False))


def approved(skill, *options):
    """The iteration, with its runs: first the one with the skill."""
    iteration = Iteration(approve(skill, "--runs", 1, *options))
    return iteration, sorted(iteration.plan(), key=lambda run: run.arm)


def tasks_of(skill):
    iteration, runs = approved(skill)
    return [run_setup.run_task(iteration, run) for run in runs]


def laid_out(skill):
    iteration, runs = approved(skill)
    ask("status", iteration.path)
    return [(iteration.folder(run), iteration.task_file(run).read_text("utf-8")) for run in runs]


def said(installs, runner):
    return "\n".join(flag.message for flag in arm_notes.notes(installs, runner))


def git(folder, *words):
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    return subprocess.run(["git", *identity, *words], cwd=folder, capture_output=True, text=True, check=False)


def test_both_arms_have_the_plugin_less_the_skill_its_copies_and_any_set(tmp_path):
    with_skill, without = installs_of(in_plugin(tmp_path))
    shared = [".claude-plugin/plugin.json", "agents/auditor.md", "shared/rates.txt", "skills/weights/SKILL.md"]
    assert list(with_skill.shared) == list(without.shared) == [f"depot/{name}" for name in shared]
    assert (without.files, without.surroundings.tools) == ({}, ("Agent",))
    assert "inside its plugin, depot" in said([with_skill, without], "claude")


@pytest.mark.skipif(os.name == "nt", reason="uses links")
def test_a_stray_link_is_left_out_of_a_plugin_and_refused_in_the_skill(tmp_path):
    skill = in_plugin(tmp_path)
    (tmp_path / "depot/stray").symlink_to(write(tmp_path / "private.txt", ""))
    assert "no run is given ../../stray" in said(installs_of(skill), None)
    assert installs_of(skill)[0].surroundings.plugin == "depot"
    (tmp_path / "depot/stray").rename(skill / "stray")
    assert "leads outside" in cli("approve", skill, "--workspace", tmp_path / "work", expect=2).err


def test_a_plugins_skill_runs_inside_it(claude_api, tmp_path):
    def model(request):
        rates = re.search(r"Rates: (\S+)", request.text)
        steps = use("Skill", skill="depot:parcel-notes"), use("Read", file_path=rates[1] if rates else "none")
        return in_order(*steps, use("Skill", skill="depot:weights"), say(RIGHT))(request)

    claude_api.script = model
    with_skill, without = map(claude.run, tasks_of(in_plugin(tmp_path)))
    first, second = [request for request in claude_api.requests if request.step == 3]
    assert (with_skill.status, with_skill.trace.fired, with_skill.flags, with_skill.files) == ("answered", True, (), {})
    assert all(text in first.text for text in ("THE-RATES", "BODY-OF-weights", "depot:auditor"))
    assert ("BODY-OF-weights" in second.text, "Does parcel-notes" in second.text) == (True, False)
    assert (without.status, without.flags, first.tools) == ("answered", (), second.tools)


def test_a_marketplaces_entry_makes_a_plugin_of_the_skills_that_it_lists(claude_api, tmp_path):
    entry = {"name": "post", "source": "./", "skills": ["./all/parcel-notes", "./all/weights"]}
    write(tmp_path / "m/.claude-plugin/marketplace.json", {"plugins": [entry]})
    for name in ("weights", "unlisted"):
        write(tmp_path / f"m/all/{name}/SKILL.md", page(name))
    claude.run(tasks_of(skill_in(tmp_path / "m/all"))[0])
    text = claude_api.requests[0].text
    assert ["post:parcel-notes" in text, "post:weights" in text, "unlisted" in text] == [True, True, False]


def test_a_skill_that_is_a_whole_plugin_keeps_its_agents_from_the_baseline(claude_api, tmp_path):
    skill = skill_in(tmp_path)
    write(skill / ".claude-plugin/plugin.json", {"name": "notes"})
    write(skill / "agents/auditor.md", page("auditor"))
    assert [result.status for result in map(claude.run, tasks_of(skill))] == ["answered"] * 2
    first, second = claude_api.requests
    assert ["notes:auditor" in first.text, "auditor" in second.text, first.tools == second.tools] == [True, False, True]


def linking(tmp_path):
    write(tmp_path / "repo/references/style.md", "THE-STYLE, and [more](../deep/more.md)")
    write(tmp_path / "repo/deep/more.md", "MORE-STYLE")
    write(tmp_path / "repo/references/unlinked.md", "")
    write(tmp_path / "repo/.env", "KEY=made-up-key-1234")
    for name, body in (("weights", "Then use the `rates` skill."), ("rates", ""), ("notes", "")):
        write(tmp_path / f"repo/skills/{name}/SKILL.md", page(name, body))
    body = "Take notes. See [style](../../references/style.md), ../../.env and ../weights/evals. Then run /weights."
    write(tmp_path / "repo/skills/weights/evals/evals.json", "ANOTHER-KEY")
    return skill_in(tmp_path / "repo/skills", body)


def test_only_named_neighbours_and_linked_files_come_along(tmp_path):
    installs = installs_of(linking(tmp_path))
    expected = ["deep/more.md", "references/style.md", "skills/rates/SKILL.md", "skills/weights/SKILL.md"]
    assert list(installs[1].shared) == expected
    assert "../../.env: it holds secrets" in said(installs, None)


def test_links_hold_under_claude_code(claude_api, tmp_path):
    def model(request):
        base = re.search(r"Base directory for this skill: (\S+)", request.text)
        read = use("Read", file_path=f"{base and base[1]}/../../references/style.md")
        return in_order(use("Skill", skill="parcel-notes"), read, use("Skill", skill="rates"), say(RIGHT))(request)

    claude_api.script = model
    result = claude.run(tasks_of(linking(tmp_path))[0])
    assert (result.flags, result.files) == ((), {})
    assert all(text in claude_api.requests[-1].text for text in ("THE-STYLE", "BODY-OF-rates"))


def test_links_hold_for_sub_agents_commands_and_batches(tmp_path):
    skill = linking(tmp_path)
    (folder, task), (_, baseline_task) = laid_out(skill)
    named = folder / re.search(r"read the skill in `(.+?)`", task)[1]
    assert (named.parent / "../../references/style.md").is_file()
    assert ("weights/SKILL.md" in baseline_task, "parcel-notes" in baseline_task) == (True, False)
    with_skill, without = tasks_of(skill)
    code = "import os; print(open(os.environ['SKILL_BENCH_SKILL'] + '/../../deep/more.md').read(), end='')"
    result = agent_command.Command((sys.executable, "-c", code))(with_skill)
    assert (result.text, result.files, result.flags) == ("MORE-STYLE", {}, ())
    for task in (with_skill, without):
        sent = batch.request("a", task, 10).encoded
        assert [b"THE-STYLE" in sent, b"BODY-OF-weights" in sent, b"made-up-key" in sent] == [True, True, False]


def test_a_baseline_is_the_same_only_while_its_surroundings_are(tmp_path):
    skill = in_plugin(tmp_path)
    baselines = [approved(skill)[0].arm("without_skill")]
    for path in (skill / "SKILL.md", tmp_path / "depot/shared/rates.txt"):
        write(path, path.read_text("utf-8") + "More.")
        baselines.append(approved(skill)[0].arm("without_skill"))
    assert [arm.skills for arm in baselines] == [()] * 3
    assert baselines[0].digest == baselines[1].digest != baselines[2].digest


@pytest.mark.parametrize("make", [skill_in, in_plugin])
def test_a_skill_that_only_its_user_can_call_is_called(claude_api, tmp_path, make):
    skill = make(tmp_path, body="Asked: $ARGUMENTS", header="disable-model-invocation: true\n")
    with_skill, without = map(claude.run, tasks_of(skill))
    assert (with_skill.trace.fired, without.status) == (True, "answered")
    assert ["Asked: How did depot 1 do?" in request.text for request in claude_api.requests] == [True, False]


def test_declared_tools_are_offered_to_every_arm(claude_api, tmp_path):
    for task in tasks_of(skill_in(tmp_path, header="allowed-tools: Task Bash(git add *), WebFetch(domain:a.b)\n")):
        claude.run(task)
    first, second = claude_api.requests
    assert first.tools == second.tools
    assert {"Agent", "WebFetch"} <= set(first.tools)


HOOK = "hooks:\n  PreToolUse:\n    - hooks:\n        - {type: command, command: exit 2}\n"


@pytest.mark.parametrize("header", ["disallowed-tools: Bash\n", HOOK])
def test_a_skills_own_guard_is_its_behaviour(claude_api, tmp_path, header):
    claude_api.script = in_order(use("Skill", skill="parcel-notes"), use("Bash", command="touch x"), say(RIGHT))
    result = claude.run(tasks_of(skill_in(tmp_path, header=header))[0])
    assert (result.status, result.files, [flag.code for flag in result.flags]) == ("answered", {}, ["denied-tool"])


def test_each_route_says_what_it_substitutes(tmp_path):
    skill = skill_in(tmp_path, "Today is !`date`. $ARGUMENTS", f"allowed-tools: Agent\ndisallowed-tools: Edit\n{HOOK}")
    installs = installs_of(skill)
    assert said(installs, "claude") == "every arm is also offered Agent, unless a case names its own tools"
    assert all("hooks are not run" in said(installs, route) for route in (None, "batch", "command"))
    assert all(words in laid_out(skill)[0][1] for words in ("`$ARGUMENTS` is", "run that command", "use of Edit"))
    assert b"!`date`. How did depot 1 do?" in batch.request("a", tasks_of(skill)[0], 10).encoded
    assert said(installs_of(skill_in(tmp_path / "plain")), None) == ""


def test_shipped_packages_come_along_unless_ignored_or_too_many(tmp_path, monkeypatch):
    skill = skill_in(tmp_path)
    write(skill / "node_modules/tally/node_modules/sum/index.js", "1")
    iteration, (run, _) = approved(skill)
    ask("status", iteration.path)
    assert (iteration.folder(run) / ".skills/parcel-notes/node_modules/tally/node_modules/sum/index.js").is_file()
    assert run_setup.gather(iteration, run).flags == ()
    monkeypatch.setattr(snapshot, "MAX_PACKAGE_FILES", 0)
    assert "no run is given node_modules: it holds over" in said(installs_of(skill), None)
    write(skill / ".gitignore", "node_modules/\n")
    assert "no run is given node_modules: git ignores it" in said(installs_of(skill), None)


@pytest.mark.parametrize("rules", [".gitignore", "parcel-notes/.gitignore"])
def test_git_ignored_credentials_are_withheld_and_masked(tmp_path, rules):
    skill = skill_in(tmp_path)
    git(tmp_path, "init")
    write(tmp_path / rules, "config.json\ntoken.txt\nbuilt.json\n")
    write(skill / "config.json", {"apiKey": "made-up-key-5678"})
    write(skill / ".env", "export SHOP_TOKEN='made-up-key-9012'\nREGION=north-by-north\n")
    for name in ("token.txt", "built.json", "tokens.json"):
        write(skill / name, "{}")
    installs = installs_of(skill)
    assert [Path(name).name for name in installs[0].files] == [
        *[".gitignore"] * ("/" in rules), "SKILL.md", "built.json", "count_boxes.py", "tokens.json"
    ]  # fmt: skip
    assert "no run is given .env, config.json, token.txt" in said(installs, None)
    assert run_setup.secret_values(approved(skill)[0]) == {"made-up-key-5678", "made-up-key-9012"}


def test_a_skill_in_an_ignored_folder_keeps_its_files(tmp_path):
    git(tmp_path, "init")
    write(tmp_path / ".gitignore", "private/\n")
    skill = skill_in(tmp_path / "private")
    write(skill / "tokens.json", "{}")
    assert "parcel-notes/tokens.json" in installs_of(skill)[0].files


def test_a_large_asset_is_stored_once_and_no_run_can_spoil_it(tmp_path):
    skill = skill_in(tmp_path)
    write(skill / "big.bin", bytes(LARGE_BYTES))
    copies = [laid_out(skill)[0][0] / ".skills/parcel-notes/big.bin" for _ in range(3)]
    assert len({path.stat().st_ino for path in (tmp_path / "work").rglob("big.bin")}) == 2
    copies[0].chmod(0o644)
    copies[0].write_bytes(b"spoilt")
    assert (laid_out(skill)[0][0] / ".skills/parcel-notes/big.bin").read_bytes() == bytes(LARGE_BYTES)


def test_git_in_a_sub_agents_folder_reaches_no_outer_repository(tmp_path):
    skill = skill_in(tmp_path)
    for words in (["init"], ["add", "-A"], ["commit", "-m", "OUTER"]):
        git(tmp_path, *words)
    folder, _ = laid_out(skill)[0]
    assert "not a git repository" in git(folder, "log").stderr
    assert git(tmp_path, "status", "--porcelain").stdout == ""
    git(folder, "init")
    assert git(folder, "rev-parse", "--show-toplevel").stdout.strip() == folder.as_posix()


def test_a_sub_agent_is_given_each_reply_in_its_turn(tmp_path):
    iteration, (run, _) = approved(skill_in(tmp_path, replies=["North", "2024"]))
    ask("status", iteration.path)
    path, folder = iteration.task_file(run), iteration.folder(run)
    assert "North" not in path.read_text("utf-8")
    assert [flag.code for flag in run_setup.gather(iteration, run).flags] == ["not-honoured"]
    for answer in ("Which depot?", "Which year?", RIGHT):
        text = path.read_text("utf-8")
        write(folder / re.search(r"reply to them in `(.+?)`", text)[1], answer)
        following = re.search(r"next message, in `(.+?)`", text)
        path = following and path.with_name(following[1])
    left = run_setup.gather(iteration, run)
    turns = [line for line in left.produced["conversation.md"].decode().splitlines() if line[:1] not in "#"]
    assert turns == ["How did depot 1 do?", "Which depot?", "North", "Which year?", "2024", RIGHT]
    assert (sorted(left.produced), left.flags) == (["answer.md", "conversation.md"], ())


def test_the_host_is_told_how_to_reach_a_workspace_outside_its_project(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    assert subagent_access.access_step(Path.cwd() / "bench") == ""
    assert f"/add-dir {tmp_path}" in subagent_access.access_step(tmp_path)
    write(Path.cwd() / ".claude/settings.json", json.dumps({"permissions": {"additionalDirectories": [str(tmp_path)]}}))
    assert subagent_access.access_step(tmp_path / "bench") == ""


def test_rules_that_reach_sub_agents_are_named(monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    for name in ("CLAUDE.md", ".claude/rules/always.md"):
        write(Path(name), "Be kind.")
    assert subagent_access.rules_in_reach(Path.cwd() / "sub/bench") == []
    write(Path("sub/CLAUDE.md"), "Be brief.")
    write(Path(".claude/rules/tables.md"), "---\npaths: ['**/*.csv']\n---\nUse tabs.")
    [flag] = subagent_access.rules_in_reach(Path.cwd() / "sub/bench")
    assert re.findall(r"\w+\.md", flag.message) == ["tables.md", "CLAUDE.md"]
    assert f"sub{os.sep}CLAUDE.md" in flag.message
