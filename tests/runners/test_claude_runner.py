"""The real Claude Code, against a scripted API."""

import base64
import json
import os
import re
import sys
import tempfile
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from scripted_api import KEY, fail, in_order, say, use
from skill_bench.model import Flag
from skill_bench.processes.child import Child
from skill_bench.runners import claude
from skill_bench.runners.protocol import File, Task


def skill(name, description):
    return {"SKILL.md": File(f"---\nname: {name}\ndescription: {description}\n---\nSay BODY-OF-{name}.\n".encode())}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


GREET = {"greet": skill("greet", "Greets warmly.")}
MCP_SERVER = """
import json, sys
replies = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "crm", "version": "1"}},
    "tools/list": {"tools": [{"name": "find", "description": "Finds.", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "CUSTOMER-17"}]},
}
for line in sys.stdin:
    asked = json.loads(line)
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": replies.get(asked["method"], {})}), flush=True)
"""


def test_a_skill_fires_and_the_run_is_recorded(claude_api):
    script = {"scripts/hi.sh": File(b"#!/bin/sh\ncat in.txt > out.txt\n", executable=True)}
    skills = {"greet": {**GREET["greet"], **script}, "other": skill("other", "Does the rest.")}
    claude_api.script = in_order(
        use("Skill", skill="greet"), use("Bash", command=".claude/skills/greet/scripts/hi.sh"), say("Héllo.")
    )
    result = claude.run(Task("-x greet Ann", {"in.txt": File(b"Ann")}, skills, model="claude-sonnet-5-6"))

    assert (result.status, result.text, result.flags) == ("answered", "Héllo.", ())
    assert result.files == {"out.txt": b"Ann"}
    trace = result.trace
    assert (trace.runner, trace.model, trace.ending, trace.fired) == ("claude", "claude-sonnet-5-6", "done", True)
    assert (trace.turns, trace.tokens, [call.name for call in trace.tool_calls]) == (3, 3150, ["Skill", "Bash"])
    assert trace.cost > 0
    assert "Does the rest." in claude_api.requests[0].text
    assert "BODY-OF-greet" in claude_api.requests[1].text
    assert json.loads(result.log.splitlines()[-1])["type"] == "result"


def test_a_cluttered_home_reaches_neither_arm_but_its_login_works(claude_api, monkeypatch):
    home = Path(os.environ["HOME"])
    for name in ("greet", "habit"):
        write(home / f".claude/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: PRIVATE skill\n---\n")
    for name in (".claude/CLAUDE.md", "CLAUDE.md", "AGENTS.md", ".claude/rules/style.md"):
        write(home / name, "PRIVATE habit")
    write(home / ".claude/agents/aide.md", "---\nname: aide\ndescription: PRIVATE agent\n---\nHelp.")
    hook = {"hooks": [{"type": "command", "command": "echo PRIVATE hook"}]}
    settings = {"apiKeyHelper": f"echo {KEY}", "model": "claude-sonnet-5-6", "hooks": {"SessionStart": [hook]}}
    write(home / ".claude/settings.json", json.dumps({**settings, "env": {"ANTHROPIC_BASE_URL": claude_api.url}}))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    write(home / "plugin/.claude-plugin/plugin.json", '{"name": "own"}')
    write(home / "plugin/skills/own/SKILL.md", "---\nname: own\ndescription: PRIVATE plugin\n---\nHelp.")
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_DIRS", str(home / "plugin"))
    write(home / "app/.claude/skills/near/SKILL.md", "---\nname: near\ndescription: PRIVATE project skill\n---\n")
    monkeypatch.setattr(tempfile, "tempdir", str(home / "app"))  # the worst place that TMPDIR could name

    with_skill, without = claude.run(Task("Hi", skills=GREET)), claude.run(Task("Hi"))

    assert (with_skill.status, without.status, without.trace.model) == ("answered", "answered", "claude-sonnet-5-6")
    assert (with_skill.trace.fired, without.trace.fired) == (False, None)
    first, second = claude_api.requests
    assert "PRIVATE" not in first.text + second.text
    assert ("Greets warmly." in first.text, "greet" in second.text) == (True, False)
    assert first.tools == second.tools


def test_a_grader_has_no_tools_and_attaches_no_file(claude_api, tmp_path):
    write(tmp_path / "key.txt", "THE-KEY")
    result = claude.run(Task(f"Grade this: @{tmp_path / 'key.txt'}", system="Grade."))
    [request] = claude_api.requests
    assert (result.text, request.tools) == ("Done.", [])
    assert "THE-KEY" not in request.text


def test_a_grader_is_sent_pictures_and_pdfs_which_stay_out_of_the_log(claude_api):
    picture = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
    attached = {"A-1.png": base64.b64decode(picture), "B-1.pdf": b"%PDF-1.4\n"}
    result = claude.run(Task("Grade this", system="Grade.", attachments=attached))
    assert all(text in claude_api.requests[0].text for text in ("A-1.png", picture, "B-1.pdf", "application/pdf"))
    assert (result.status, picture in result.log) == ("answered", False)


def test_the_users_model_overrides_reach_a_run(claude_api):
    settings = {"model": "claude-sonnet-4-6", "modelOverrides": {"claude-sonnet-4-6": "our-own-sonnet"}}
    write(Path.home() / ".claude/settings.json", json.dumps(settings))
    claude.run(Task("Go"))
    assert claude_api.requests[0].body["model"] == "our-own-sonnet"


def test_what_a_run_asked_for_and_lacked_is_named(claude_api):
    helper = use("Agent", subagent_type="auditor", prompt="Go", description="Go")
    claude_api.script = in_order(use("Skill", skill="rates"), use("WebFetch", url="x"), helper, say("No."))
    flags = claude.run(Task("Go", tools=("Agent",))).flags
    lacked = [re.search("for the (.*),", flag.message)[1] for flag in flags if flag.code == "lacked"]
    assert lacked == ["skill rates", "tool WebFetch", "agent auditor"]


def test_a_run_may_write_a_skill_in_its_project_but_no_settings(claude_api):
    writes = (
        use("Write", file_path=f".claude/{name}", content="{}") for name in ("skills/a/SKILL.md", "settings.json")
    )
    claude_api.script = in_order(*writes, say("Made."))
    result = claude.run(Task("Make a skill", skills=GREET))
    assert (result.status, list(result.files)) == ("answered", [".claude/skills/a/SKILL.md"])


def test_the_answer_before_a_sign_off_and_each_calls_result_are_kept(claude_api):
    answer = replace(
        use("Bash", command="seq 5000"), blocks=say("Total: 7.").blocks + use("Bash", command="seq 5000").blocks
    )
    claude_api.script = in_order(answer, say("That is all."))
    result = claude.run(Task("Go"))
    [call] = result.trace.tool_calls
    assert result.text == "Total: 7.\n\nThat is all."
    assert (call.result[:4], call.result[-4:], len(call.result) < 4100) == ("1\n2\n", "5000", True)


def test_an_old_claude_code_halts(claude_api, monkeypatch):
    monkeypatch.setattr(claude, "LEAST_VERSION", "99.0.0")
    result = claude.run(Task("Go"))
    assert (result.status, "claude update" in result.problem) == ("halt", True)


def test_each_reply_waits_for_the_answer_before_it(claude_api):
    claude_api.script = in_order(say("Which year?"), say("Which region?"), say("It was 7."))
    result = claude.run(Task("Total?", replies=("2024", "North")))
    assert (result.status, result.text, result.trace.tokens) == ("answered", "It was 7.", 3150)
    said = [line for line in result.files["conversation.md"].decode().splitlines() if line[:1] not in "#"]
    assert said == ["Total?", "Which year?", "2024", "Which region?", "North", "It was 7."]


def test_a_case_chooses_its_tools_and_servers(claude_api):
    claude_api.script = in_order(use("mcp__crm__find"), say("Found."))
    servers = {"crm": {"command": sys.executable, "args": ["crm.py"]}}
    result = claude.run(Task("Find", {"crm.py": File(MCP_SERVER.encode())}, tools=("Read",), mcp=servers))
    assert result.status == "answered"
    assert set(claude_api.requests[0].tools) - {"DeferredToolPlaceholder"} == {"Read", "Skill", "mcp__crm__find"}
    assert "CUSTOMER-17" in claude_api.requests[1].text


def test_a_server_that_does_not_start_is_a_fault(claude_api):
    result = claude.run(Task("Find", mcp={"crm": {"command": sys.executable, "args": ["-c", "pass"]}}))
    assert (result.status, result.problem) == ("fault", "the MCP server crm did not start")


def test_reading_outside_the_folder_is_denied_and_flagged(claude_api, tmp_path):
    write(tmp_path / "sbw-other/answer.md", "ANOTHER-ANSWER")
    claude_api.script = in_order(use("Read", file_path=str(tmp_path / "sbw-other/answer.md")), say("No luck."))
    result = claude.run(Task("Go"))
    assert result.status == "answered"
    assert [flag.code for flag in result.flags] == ["denied-tool", "touched-another-run"]
    assert "ANOTHER-ANSWER" not in claude_api.requests[1].text


def test_a_denied_tool_that_the_case_allows_is_a_fault(claude_api):
    claude_api.script = in_order(use("Bash", command="touch x"), say("I could not."))
    policy = File(json.dumps({"permissions": {"deny": ["Bash(touch *)"]}}).encode())
    result = claude.run(Task("Go", {".claude/settings.json": policy}))
    assert result.status == "fault"
    assert result.problem.startswith("Bash was denied")


@pytest.mark.parametrize(
    ("turn", "limits", "status", "ending", "words"),
    [
        (use("Glob", pattern="*"), {"max_turns": 2}, "answered", "turn_limit", ""),
        (say("No.", stop="refusal"), {}, "answered", "refusal", ""),
        (say(""), {}, "answered", "done", ""),
        (say("And so", stop="max_tokens"), {}, "answered", "truncated", ""),
        (use("Glob", pattern="*"), {"budget": 0.001}, "over_budget", None, "budget"),
        (say("Whole."), {"budget": 0.001}, "answered", "done", ""),
        (say("Which?"), {"budget": 0.001, "replies": ("North",)}, "over_budget", "done", ""),
        (fail(400, "This organization has been disabled."), {}, "halt", None, "disabled organization"),
        (fail(400, "Your credit balance is too low"), {}, "halt", None, "with credit"),
        (fail(402), {}, "halt", None, "with credit"),
        (fail(500), {}, "fault", None, "500"),
        (fail(529), {}, "fault", None, "529"),
        (fail(429), {}, "fault", None, "429"),
        (fail(404), {"model": "no-such-model"}, "halt", None, "Name a model"),
    ],
)
def test_endings(claude_api, monkeypatch, turn, limits, status, ending, words):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    claude_api.script = in_order(turn)
    result = claude.run(Task("Go", **limits))
    assert (result.status, result.trace.ending) == (status, ending)
    assert words in result.problem


def test_a_subscriptions_usage_limit_halts(claude_api, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", os.environ.pop("ANTHROPIC_API_KEY"))
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    limit = {"status": "rejected", "reset": "4000000000", "representative-claim": "five_hour"}
    headers = tuple((f"anthropic-ratelimit-unified-{name}", value) for name, value in limit.items())
    claude_api.script = in_order(fail(429, headers=headers))
    result = claude.run(Task("Go"))
    assert (result.status, "Wait until the limit resets" in result.problem) == ("halt", True)


def test_a_reply_that_goes_on_past_the_output_limit_is_one_answer(claude_api):
    claude_api.script = in_order(say("Which?"), say("One, tw", "max_tokens"), say("o, ", "max_tokens"), say("three."))
    result = claude.run(Task("Count", replies=("To three",)))
    assert (result.text, result.trace.ending) == ("One, two, three.", "done")
    assert result.files["conversation.md"].endswith(b"One, two, three.\n")


def test_a_skill_that_is_called_by_name_and_forks_gives_its_answer(claude_api):
    result = claude.run(Task("/greet Ann", skills={"greet": skill("greet", "Greets.\ncontext: fork")}, model="m-1"))
    assert (result.status, result.text, result.trace.fired, result.trace.model) == ("answered", "Done.", True, "m-1")


def test_a_command_that_is_stopped_as_dangerous_is_the_models_doing(claude_api):
    claude_api.script = in_order(use("Bash", command='mkdir a && cd a && rm -rf "$PWD"/*'), say("I left it."))
    result = claude.run(Task("Tidy up"))
    assert (result.status, [flag.code for flag in result.flags]) == ("answered", ["denied-tool"])


def test_a_tool_that_does_not_exist_is_flagged(claude_api):
    [flag] = claude.run(Task("Go", tools=("Agent", "Websearch", "Bash(ls *)"))).flags
    assert flag == Flag("not-honoured", "Claude Code has no tool called Websearch, which the case names")


def test_a_background_command_is_waited_for_and_its_output_is_the_runs_own(claude_api, monkeypatch):
    def model(request):
        output = re.search(r"written to: (\S+\.output)", request.text)
        start, look = (
            use("Bash", command="sleep 1", run_in_background=True),
            use("Read", file_path=output and output[1]),
        )
        return in_order(start, look, say("Done."))(request)

    monkeypatch.setattr(tempfile, "mkdtemp", partial(tempfile.mkdtemp, suffix="_1"))
    claude_api.script = model
    result = claude.run(Task("Go"))
    assert (result.status, result.flags) == ("answered", ())


def test_a_server_that_is_left_running_does_not_cost_the_answer(claude_api, monkeypatch):
    def until_the_timeout(child):
        for line in lines(child):
            yield line
            if json.loads(line)["type"] == "result":
                child.problem = "no answer in time"

    lines = Child.lines
    monkeypatch.setattr(Child, "lines", until_the_timeout)
    claude_api.script = in_order(use("Bash", command="sleep 99", run_in_background=True), say("It is up."))
    result = claude.run(Task("Serve it"))
    assert (result.status, result.text) == ("answered", "It is up.")
    assert [flag.code for flag in result.flags] == ["left-running"]


def test_a_refused_key_halts_without_sitting_through_the_retries(claude_api):
    claude_api.script = in_order(fail(401))
    result = claude.run(Task("Go"))
    assert result.status == "halt"
    assert "claude auth login" in result.problem
    assert len(claude_api.requests) <= 3


def test_no_login_halts(claude_api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    result = claude.run(Task("Go"))
    assert result.status == "halt"
    assert "Not logged in" in result.problem


def test_a_prompt_that_never_reaches_the_model_is_a_fault(claude_api):
    result = claude.run(Task("/clear"))
    assert (result.status, claude_api.requests) == ("fault", [])


def test_a_hang_is_a_fault(claude_api):
    release = threading.Event()
    claude_api.script = lambda request: release.wait() and say("Late.")
    result = claude.run(Task("Go", timeout=1))
    release.set()
    assert (result.status, result.trace.ending) == ("fault", "timeout")
    assert "within 1 seconds" in result.problem


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_a_budget_that_we_did_not_set_is_a_fault(api, monkeypatch, tmp_path):
    ending = json.dumps({"type": "result", "subtype": "error_max_budget_usd", "is_error": True})
    write(tmp_path / "claude", f"#!/bin/sh\necho '{ending}'")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [claude.run(Task("Go", budget=budget)).status for budget in (None, 1)] == ["fault", "over_budget"]


def test_a_missing_program_halts(api, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = claude.run(Task("Go"))
    assert result.status == "halt"
    assert "Install Claude Code" in result.problem
