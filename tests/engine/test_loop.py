"""One next step, few jobs, and paying only once."""

import json
import re
import subprocess
import sys

import pytest

import scripted_agent as agent
from benchkit import LATE, WRONG, answer_all, approve, ask, bench, cases, cli, grade_all, make_skill, write
from conftest import ROOT
from skill_bench.commands import report as report_command


def next_line(*words):
    return cli(*words, expect=None).out.rpartition("Next: ")[2]


def test_every_command_names_the_step_that_status_does(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1, expectations=[LATE])))
    steps = []
    for work, verb in (
        (None, "check"),
        (answer_all, "check"),
        (None, "blind"),
        (grade_all, "report"),
        (None, "inspect"),
    ):
        if work:
            work(iteration)
        assert next_line(verb, iteration) == next_line("status", iteration)
        steps.append(re.search(r"bench(?:\.py)? (\w+)", next_line("status", iteration))[1])
    assert steps == ["check", "blind", "inspect", "inspect", "inspect"]


def test_one_grader_takes_every_small_packet_and_a_workflow_starts_it(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(6, expectations=[LATE])), "--runner", "isolated-subagents")
    answer_all(iteration)
    cli("check", iteration)
    blinded = ask("blind", iteration)
    (job,) = blinded["jobs"]
    assert all(packet["file"] in job["prompt"] for packet in blinded["packets"])
    script = (iteration / ask("status", iteration, "--workflow")["workflow"]).read_text("utf-8")
    listed = json.loads(re.search(r"const jobs = (.*)\nconst results", script, re.S)[1])
    assert listed == [{"prompt": job["prompt"], "options": {"agentType": "skill-bench:grader"}}]


def test_a_change_that_no_run_or_grader_sees_asks_for_neither(tmp_path):
    evals = cases(2, expectations=[LATE])
    before = ask("report", bench(make_skill(tmp_path, evals)))
    iteration = approve(make_skill(tmp_path, evals, probes=[{"id": "p", "command": [sys.executable, "-c", "pass"]}]))
    assert ask("report", iteration)["lift"] == before["lift"]
    evals[0]["expectations"] = ["Says that the late parcels matter"]
    iteration = approve(make_skill(tmp_path, evals))
    assert len(ask("blind", iteration)["packets"]) == 1


def test_a_full_bench_reuses_a_quick_one_and_the_baseline_from_before_it(tmp_path):
    skill = make_skill(tmp_path, cases(2))
    bench(skill)
    write(skill / "scripts/count_boxes.py", "print(411 + 1)\n")
    bench(skill, options=["--quick"])
    assert ask("approve", skill, "--workspace", tmp_path / "work")["reused"] == {"with_skill": 2, "without_skill": 6}


def test_only_the_cases_named_are_benched(tmp_path):
    skill = make_skill(tmp_path, cases(3))
    assert {run["case"] for run in ask("status", approve(skill, "--case", 2))["runs"]} == {2}
    assert "has no case 9" in cli("approve", skill, "--case", 9, expect=2).err


def test_another_version_can_be_the_baseline(tmp_path):
    old, new = (make_skill(tmp_path / name, cases(3)) for name in ("old", "new"))
    report = ask("report", bench(new, options=["--against", old]))
    assert (list(report["arms"]), report["lift"]["estimate"]) == (["with_skill", "old_skill"], 0.5)


@pytest.mark.parametrize(("floor", "code"), [(0.5, 0), (0.51, 1), (80, 2)])
def test_a_floor_on_the_score_gates_a_first_bench(tmp_path, floor, code):
    cli("report", bench(make_skill(tmp_path, cases(1)), lambda run: WRONG), "--min-score", floor, expect=code)


def test_an_unattended_route_gets_no_run_folders(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(2)), "--runner", "claude")
    assert list(iteration.parent.glob("runs/*/*")) == []
    assert f"run {iteration}" in ask("status", iteration)["next"]


@pytest.fixture
def words(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    return ["run", skill, "--yes", "--workspace", tmp_path / "work", "--agent-command", agent.command(tmp_path / "log")]


def test_two_commands_at_once_pay_once(tmp_path, words):
    words[-1] = agent.command(tmp_path / "log", "hold()")
    line = [sys.executable, ROOT / "scripts/bench.py", *words]
    both = [subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    for process in both:
        assert any(said.startswith(("Approved as", "Resuming")) for said in process.stderr)
    write(tmp_path / "log/release", "")
    assert [process.communicate() and process.returncode for process in both] == [0, 0]
    assert len(agent.starts(tmp_path / "log")) == 6


def test_a_kill_after_the_report_buys_no_second_iteration(tmp_path, words, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(report_command, "_next", killed)
        cli(*words, expect=130)
    assert (tmp_path / "work/iteration-1/report.json").exists()
    assert [ask(*words)["iteration"][-1] for _ in range(2)] == ["1", "2"]


def test_a_command_inspects_only_when_one_is_named(tmp_path, words):
    assert ask(*words)["readiness"] == "review"
    inspector = agent.command(tmp_path / "inspector", "print(json.dumps({'bugs': []})); sys.exit()")
    assert ask(*words, "--inspector-command", inspector, "--require-ready")["readiness"] == "ready"
