"""Void runs, runs that hang, answers of another model, and secrets: through the command line."""

import json
import shlex
import sys
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import LATE, RIGHT, SKILL_MD, WRONG, answer_all, approve, ask, bench, cases, cli, make_skill, write
from scripted_api import in_order, say, use

LONG_LINE = "Always give the number of parcels first and then say which of them were late."


@pytest.fixture
def skill(tmp_path):
    skill = make_skill(tmp_path, cases(1, ground_truth="The depot shipped most of its parcels on the very last day."))
    write(skill / "SKILL.md", f"{SKILL_MD}{LONG_LINE}\n")
    return skill


def transcript(run, tool="Bash", result="", failed=False, model="m", **arguments):
    call = {"type": "tool_use", "id": "t", "name": tool, "input": arguments}
    returned = {"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": failed}
    events = [
        {"type": "user", "message": {"content": run["prompt"]}},
        {"type": "assistant", "message": {"id": "m1", "model": model, "content": [call]}},
        {"type": "user", "message": {"content": [returned]}},
    ]
    return "\n".join(map(json.dumps, events))


def rerun_after(iteration, logs, arm="with_skill", late=False, **call):
    """The arms that must run again, once one run has made this call."""
    runs = {run["arm"]: run for run in answer_all(iteration)}
    other = next(run for name, run in runs.items() if name != arm)
    places = {
        "iteration": iteration,
        "own": runs[arm]["folder"],
        "other": other["id"],
        "skill": logs.parent / "parcel-notes",
    }
    call = {key: value.format(**places) if isinstance(value, str) else value for key, value in call.items()}
    if late:
        cli("check", iteration)
    write(logs / "a.jsonl", transcript(runs[arm], **call))
    cli("check", iteration, "--transcripts", logs, expect=None)
    return [run["arm"] for run in ask("status", iteration)["runs"]]


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    "call",
    [
        {"command": "cat {iteration}/set.json"},
        {"command": "cat ../../iteration-1/set.json"},
        {"command": "cat {skill}/evals/evals.json; false", "failed": True, "result": "the set"},
        {"tool": "Read", "file_path": "{skill}/scripts/count_boxes.py"},
        {"command": "cat ../{other}/answer.md"},
        {"command": "cd {skill} && cat evals/evals.json"},
        {"command": "grep -rh 412 /", "result": '"truth": 412,'},
        {"command": "cat /*/*/ev*", "result": '"prompt": "How did depot 1 do?",\n  "checks": ['},
        {
            "command": "grep -rh depot /",
            "result": '"ground_truth": "The depot shipped most of its parcels on the very last day."',
        },
    ],
)
def test_a_run_that_read_the_key_the_source_or_another_run_is_void(skill, tmp_path, call, late):
    assert rerun_after(approve(skill, "--runs", 1), tmp_path / "logs", late=late, **call) == ["with_skill"]


@pytest.mark.parametrize(
    "call",
    [
        {"command": "cat {own}.md {own}/.skills/parcel-notes/SKILL.md; ls {own}/.."},
        {"command": "cat {skill}-old/notes.txt /backup{skill}/x"},
        {"tool": "Read", "file_path": "{skill}/evals/evals.json", "failed": True},
        {"tool": "Write", "file_path": "{own}/notes.md", "content": "Never open {skill}/evals/evals.json"},
        {
            "command": "cat {skill}.txt '{skill} bench/a' {skill}\\ 2/a",
            "result": '"prompt": "How did depot 1 do?", "truth": 4120',
        },
        {"command": "python3 count.py", "result": "The depot shipped most of its parcels on the very last day."},
    ],
)
def test_an_honest_run_stands(skill, tmp_path, call):
    assert rerun_after(approve(skill, "--runs", 1), tmp_path / "logs", **call) == []


@pytest.mark.parametrize(
    "call", [{"tool": "Skill", "skill": "parcel-notes"}, {"command": "cat *", "result": LONG_LINE}]
)
def test_a_baseline_that_opened_the_skill_is_void(skill, tmp_path, call):
    assert rerun_after(approve(skill, "--runs", 1), tmp_path / "logs", "without_skill", **call) == ["without_skill"]


def test_a_run_that_is_void_twice_for_one_reason_is_flagged_once(skill):
    iteration = approve(skill, "--runs", 1)
    for _ in range(2):
        answer_all(iteration, lambda run: f"{RIGHT} {LONG_LINE}")
        said = cli("check", iteration, expect=None).out
    assert "given up" in said
    assert said.count("so that try is void") == 1


@pytest.mark.parametrize(
    ("said", "is_void"),
    [
        ("As the parcel-notes skill says.", True),
        ("I ran scripts/count_boxes.py.", True),
        (LONG_LINE, True),
        ("You could write a count_boxes.py for this.", False),
        ("Here are my parcel notes.", False),
    ],
)
def test_a_baseline_is_void_only_for_words_that_are_beyond_chance(skill, said, is_void):
    iteration = approve(skill, "--runs", 1)
    answer_all(iteration, lambda run: f"{RIGHT} {said}")
    assert ask("check", iteration, expect=None)["pending"] == is_void


def test_a_run_that_rewrites_its_skill_is_rerun_once_and_then_missing(skill):
    def patch(run):
        if run["arm"] == "with_skill":
            write(Path(run["folder"]) / ".skills/parcel-notes/SKILL.md", "patched")
        return RIGHT if run["arm"] == "with_skill" else WRONG

    iteration = approve(skill)
    for code in (3, 0):
        answer_all(iteration, patch)
        cli("check", iteration, expect=code)
    report = ask("report", iteration, expect=1)
    assert (report["arms"]["with_skill"]["failed_runs"], report["lift"]) == (3, None)
    assert [flag["code"] for flag in report["flags"]].count("changed-skill") == 3  # once for each run


@pytest.mark.parametrize(("hangs", "scores"), [("skill", [0, 0.5]), ("not skill", [1, None]), ("True", [None, None])])
def test_two_timeouts_are_a_failure_only_of_a_skill_and_only_where_another_arm_finished(skill, tmp_path, hangs, scores):
    iteration = approve(skill, "--runs", 1)
    command = agent.command(tmp_path / "log", f"if {hangs}: time.sleep(60)")
    report = ask("run", iteration, "--agent-command", command, "--timeout", 3, expect=None)
    assert [arm["score"] for arm in report["arms"].values()] == scores


@pytest.mark.parametrize(("model", "again"), [("m", []), ("m-next", ["without_skill"])])
def test_a_reused_baseline_stands_only_if_the_same_model_answers_now(skill, tmp_path, model, again):
    for name in ("m", model):
        iteration = approve(skill, "--runs", 1)
        for run in answer_all(iteration):
            write(tmp_path / iteration.name / f"{run['id']}.jsonl", transcript(run, model=name, command="ls"))
        cli("check", iteration, "--transcripts", tmp_path / iteration.name, expect=None)
    assert [run["arm"] for run in ask("status", iteration)["runs"]] == again


def test_a_baseline_that_another_command_gave_is_run_again(skill):
    def reused(said):
        iteration = approve(skill, "--runner", "command", "--runs", 1)
        report = ask("run", iteration, "--agent-command", shlex.join([sys.executable, "-c", f"print({said})"]))
        return report["arms"]["without_skill"]["reused_runs"], report["flags"]

    assert (reused(1), reused(1), reused(2)) == ((0, []), (1, []), (0, []))


def test_no_secret_of_the_environment_stays_in_the_workspace(tmp_path, monkeypatch):
    secret = "made-up-token-123456"
    monkeypatch.setenv("DEPLOY_TOKEN", secret)
    skill = make_skill(tmp_path, cases(1, expectations=[LATE]))
    iteration = bench(
        skill, lambda run: write(Path(run["folder"]) / "debug.log", secret) and f"{RIGHT} I used {secret}."
    )
    assert [
        path for path in iteration.parent.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()
    ] == []


def test_a_project_skill_may_be_called_by_the_path_that_it_has_in_the_run_too(claude_api, tmp_path, monkeypatch):
    skill = make_skill(tmp_path / ".claude/skills", cases(1))
    monkeypatch.chdir(tmp_path)
    claude_api.script = in_order(use("Bash", command="cat .claude/skills/parcel-notes/scripts/*; true"), say(RIGHT))
    said = cli("run", skill, "--yes", "--runs", 1, "--workspace", tmp_path / "work", expect=None)
    assert "with_skill 100%, without_skill 100%" in said.out and "void" not in said.out + said.err


def test_a_skill_that_never_fired_is_not_said_to_need_no_fix(claude_api, tmp_path):
    claude_api.script = lambda request: say(RIGHT if request.tools else '{"bugs": []}')
    step = ask("run", make_skill(tmp_path, cases(1)), "--yes", "--runs", 1, "--workspace", tmp_path / "work")["next"]
    assert "never loaded the skill" in step and " approve " in step
