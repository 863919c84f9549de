"""`run`, end to end: with a scripted command, and with the real Claude Code against a scripted API."""

import io
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import LATE, answer_all, approve, ask, cases, cli, make_skill, write
from scripted_api import fail, in_order, say, use
from skill_bench.runners import pool
from skill_bench.workspace.iteration import Iteration

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.usefixtures("api")  # whatever goes wrong, no real login can be reached
posix_only = pytest.mark.skipif(os.name == "nt", reason="sends signals")


@pytest.fixture
def log(tmp_path):
    yield tmp_path / "log"
    write(tmp_path / "log/release", "")


def scores(report):
    return [report["arms"][arm]["score"] for arm in ("with_skill", "without_skill")]


def start(*words, **options):
    command = [sys.executable, str(ROOT / "scripts/bench.py"), *map(str, words)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, **options)


def records(iteration):
    stored = Iteration(iteration)
    return [stored.record(run.result_dir) for run in stored.plan() if stored.is_recorded(run)]


def is_alive(pid):
    """In a container, nothing may be there to reap an orphan that has ended."""
    try:
        os.kill(pid, 0)
        status = Path(f"/proc/{pid}/status")
        return not (status.exists() and "zombie" in status.read_text("utf-8"))
    except (ProcessLookupError, FileNotFoundError):
        return False


def test_runs_are_interleaved_far_from_the_key_then_graded_and_never_repeated(tmp_path, log):
    files = [{"path": "data/in.csv", "content": "1"}]
    iteration = approve(make_skill(tmp_path, cases(2, expectations=[LATE], files=files)), "--runs", 2)
    words = ("run", iteration, "--agent-command", agent.command(log), "--grader-command", agent.command(log))

    assert scores(ask(*words, "--jobs", 1)) == [1, pytest.approx(1 / 3, abs=0.001)]
    runs, graders = agent.starts(log)[:8], agent.starts(log)[8:]
    assert not any(Path(run["folder"]).is_relative_to(tmp_path) for run in runs)
    assert [bool(run["skill"]) for run in runs] == [True, False] * 4
    assert [run["prompt"] for run in runs[:2]] == ["How did depot 1 do?"] * 2
    assert (Path(runs[0]["skill"]).name, runs[1]["found"]) == ("parcel-notes", ["data"])
    assert [grader["found"] for grader in graders] == [[], []]

    assert "Next:" in cli(*words).out
    assert len(agent.starts(log)) == 10


def test_answers_that_sub_agents_left_are_taken_in_and_not_paid_for(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1)))
    answer_all(iteration)
    assert scores(ask("run", iteration, "--agent-command", "no-such-agent")) == [1, 0.5]


def test_a_fault_is_retried_once_in_a_clean_folder_and_the_first_try_is_kept(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 1)
    crash = "if number == 1: open('half.txt', 'w'); print('Half an'); sys.exit('out of memory')"
    done = cli("run", iteration, "--agent-command", agent.command(log, crash), "--jobs", 1, "--json")
    _, _, again = agent.starts(log)
    assert scores(done.data) == [1, 0.5]
    assert "with_skill, run 1, try 1: the command exited with status 1: out of memory" in done.err
    assert "half.txt" not in again["found"]
    assert [path.read_text("utf-8").strip() for path in iteration.glob("faults/*/answer.md")] == ["Half an"]


def test_an_arm_that_always_crashes_has_no_score(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 2)
    report = ask("run", iteration, "--agent-command", agent.command(log, "assert skill"), expect=1)
    assert (scores(report), len(agent.starts(log))) == ([1, None], 6)


def test_resuming_during_an_outage_takes_no_last_try_while_first_tries_remain(tmp_path, log, monkeypatch):
    monkeypatch.setattr(pool, "MAX_FAULTS_IN_A_ROW", 2)
    iteration = approve(make_skill(tmp_path, cases(1)))
    for _ in range(2):
        cli("run", iteration, "--agent-command", agent.command(log, "sys.exit(1)"), "--jobs", 1, expect=3)
    assert [len(run.faults) for run in Iteration(iteration).plan()] == [1, 1, 1, 1, 0, 0]


def test_a_produced_answer_md_does_not_replace_what_was_printed(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 1)
    command = agent.command(log, "Path('answer.md').write_text('A flawless file.')")
    assert scores(ask("run", iteration, "--agent-command", command)) == [1, 0.5]
    assert [each.files for each in records(iteration)] == [("answer-file.md",)] * 2


def test_a_produced_folder_called_answer_md_is_kept_too(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 1)
    command = agent.command(log, "os.mkdir('answer.md'); Path('answer.md/part').write_text('1'); assert number > 1")
    assert scores(ask("run", iteration, "--agent-command", command)) == [1, 0.5]
    assert [each.files for each in records(iteration)] == [("answer-file.md/part",)] * 2


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_bench_resumes_and_pays_for_no_finished_run(tmp_path, log, stop):
    iteration = approve(make_skill(tmp_path, cases(1)))
    stubborn = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    command = agent.command(log, f"if number in (3, 4): {stubborn}; Path('answer.md').write_text('Half'); hold()")
    words = ("run", iteration, "--agent-command", command, "--jobs", 2)
    with start(*words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as first:
        agent.wait_for(lambda: sum(Path(run["folder"], "answer.md").exists() for run in agent.starts(log)) == 2)
        first.send_signal(getattr(signal, stop))
    assert first.returncode == (-signal.SIGKILL if stop == "SIGKILL" else 130)
    agent.wait_for(lambda: not any(is_alive(run["pid"]) for run in agent.starts(log)[2:]), seconds=30)

    assert "--agent-command again" in cli("run", iteration, expect=2).err
    assert scores(ask(*words)) == [1, 0.5]
    assert len({run["folder"] for run in agent.starts(log)}) == len(agent.starts(log)) == 8
    assert [run.faults for run in Iteration(iteration).plan()] == [()] * 6


def test_status_and_report_work_meanwhile_and_a_second_run_pays_for_nothing(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)))
    words = ("run", iteration, "--agent-command", agent.command(log, "if number > 2: hold()"), "--jobs", 1, "--json")
    with start(*words) as first:
        agent.wait_for(lambda: len(agent.starts(log)) == 3)
        assert len(ask("status", iteration)["runs"]) == len(ask("report", iteration, expect=3)["runs"]) == 4
        with start(*words, stderr=subprocess.PIPE) as second:
            assert "Waiting" in second.stderr.readline()
            write(log / "release", "")
            assert scores(json.load(first.stdout)) == scores(json.load(second.stdout)) == [1, 0.5]
    assert len(agent.starts(log)) == 6


@pytest.mark.parametrize("route", ["threads", "a taken port", "an executor"])
def test_a_site_is_served_while_runs_last(tmp_path, log, route):
    write(tmp_path / "parcel-notes/evals/site/index.html", "Depot")
    skill = make_skill(tmp_path, cases(1, prompt="{SITE_URL}"), site="evals/site")
    iteration = approve(skill, "--runs", 1)
    fetch = "import urllib.request; assert urllib.request.urlopen(prompt).read() == b'Depot'"
    executor = ("--executor", "concurrent.futures:ThreadPoolExecutor") if route == "an executor" else ()
    with socket.socket() as squatter:
        if route == "a taken port":
            squatter.bind(("127.0.0.1", Iteration(iteration).manifest.site_port))
            squatter.listen()
        assert scores(ask("run", iteration, "--agent-command", agent.command(log, fetch), *executor)) == [1, 0.5]


def test_our_own_log_and_claude_codes_state_are_no_stray_writes(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1)), "--runs", 1)
    here = Path.cwd()
    stray_writes = f"[Path({str(here)!r}, name).touch() for name in ('.claude.json', 'stray.txt')]"
    words = ("run", iteration, "--agent-command", agent.command(log, stray_writes))
    with (here / "bench.log").open("wb") as progress, start(*words, stderr=progress) as bench:
        flags = [line for line in bench.stdout if "stray-write" in line]
    assert ["stray.txt" in line for line in flags] == [True]


def test_refused_grades_go_back_with_the_reason(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1, expectations=[LATE])))
    answer_all(iteration)
    invent = "if number == 1: print(grades(prompt, 'words that nobody said')); sys.exit()"
    done = cli("run", iteration, "--grader-command", agent.command(log, invent), "--json")
    assert scores(done.data)[0] == 1
    assert done.err.count("Grading case 1: the grades were refused") == 1
    assert ["were refused" in grader["prompt"] for grader in agent.starts(log)] == [False, True]


def test_a_grader_may_write_its_grades_as_the_packet_asks(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1, expectations=[LATE])))
    answer_all(iteration)
    obey = "Path('grades.json').write_text(grades(prompt)); print('I wrote grades.json.'); sys.exit()"
    report = ask("run", iteration, "--grader-command", agent.command(log, obey))
    assert (scores(report), len(agent.starts(log))) == ([1, pytest.approx(1 / 3, abs=0.001)], 1)


def test_a_grader_that_crashes_twice_leaves_its_packet_pending(tmp_path, log):
    iteration = approve(make_skill(tmp_path, cases(1, expectations=[LATE])))
    answer_all(iteration)
    stopped = ask("run", iteration, "--grader-command", agent.command(log, "sys.exit(1)"), expect=3)
    assert ([packet["refusals"] for packet in stopped["packets"]], len(agent.starts(log))) == ([[]], 2)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stdin", "code"), [(io.StringIO("y\n"), 2), (Terminal("\n"), 1), (Terminal("Y\n"), 0)])
def test_a_skill_is_shown_and_nothing_runs_without_a_yes(tmp_path, log, monkeypatch, stdin, code):
    monkeypatch.setattr(sys, "stdin", stdin)
    check = {"type": "python", "module": "evals/own.py", "function": "check"}
    skill = make_skill(tmp_path, cases(1, replies=["North"], checks=[check]))
    write(skill / "evals/own.py", f"open({str(tmp_path / 'ran')!r}, 'w')\ndef check(answer): return '412' in answer")
    done = cli("run", skill, "--workspace", tmp_path / "work", "--agent-command", agent.command(log), expect=code)
    for words in ("How did depot 1 do?", "Cost: 6 runs", "cannot honour replies", "no sandbox"):
        assert words in done.err
    assert (tmp_path / "work").exists() == (tmp_path / "ran").exists() == bool(agent.starts(log)) == (code == 0)


def test_a_set_with_errors_is_not_run(tmp_path):
    skill = make_skill(tmp_path, cases(1, files=["evals/missing.csv"]))
    assert ask("run", skill, "--yes", "--workspace", tmp_path / "work", expect=1)["errors"]
    assert not (tmp_path / "work").exists()


def test_repeating_the_command_on_a_skill_resumes_unless_the_skill_changed(tmp_path, log):
    skill = make_skill(tmp_path, cases(1, expectations=[LATE]))
    words = (
        "run",
        skill,
        "--yes",
        "--runs",
        1,
        "--workspace",
        tmp_path / "work",
        "--agent-command",
        agent.command(log),
    )
    cli(*words, "--grader-command", "no-such-grader", expect=2)
    write(skill / "scripts/count_boxes.py", "print(413)\n")
    cli(*words, "--grader-command", "no-such-grader", expect=2)
    assert ask(*words, "--grader-command", agent.command(log))["iteration"].endswith("iteration-2")
    assert len(agent.starts(log)) == 2 + 2 + 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--jobs", 0), "--jobs"),
        (("--timeout", "nan"), "--timeout"),
        (("--budget", -1), "--budget"),
        (("--budget", 1, "--agent-command", "x"), "cannot hold"),
        (("--runs", 5), "approved already"),
        (("--agent-command", "no-such-agent"), "no-such-agent is not a program"),
    ],
)
def test_bad_usage_uses_up_no_try(tmp_path, options, words):
    iteration = approve(make_skill(tmp_path, cases(1)))
    assert words in cli("run", iteration, *options, expect=2).err
    assert [run.faults for run in Iteration(iteration).plan()] == [()] * 6


def model(request):
    if "# Grading packet" in request.text:
        return say(f"```json\n{agent.grades(request.text)}\n```")
    if "Reports on a depot" in request.text:
        return in_order(use("Skill", skill="parcel-notes"), say(agent.answer(True)))(request)
    return say(agent.answer(False))


def test_one_command_benches_a_skill_with_claude_code(tmp_path, claude_api):
    claude_api.script = model
    skill = make_skill(tmp_path, cases(1, expectations=[LATE]))
    graders = ("--grader-model", "claude-opus-5-6", "--grader-model", "claude-sonnet-5-6")
    report = ask("run", skill, "--yes", "--runs", 2, "--workspace", tmp_path / "work", "--model", "sonnet", *graders)

    iteration = Path(report["iteration"])
    assert scores(report) == [1, pytest.approx(1 / 3, abs=0.001)]
    traces = [each.trace for each in records(iteration)]
    assert [(trace.fired, trace.turns, trace.tokens) for trace in traces] == [(True, 2, 2100), (None, 1, 1050)] * 2
    assert report["spent"] > sum(trace.cost for trace in traces) > 0
    assert len(list(iteration.glob("eval-*/*/run-*/transcript.jsonl"))) == 4
    grading = [each.body["model"] for each in claude_api.requests if "# Grading packet" in each.text]
    assert sorted(grading) == list(graders[1::2])
    assert not any(str(tmp_path / "work") in request.text for request in claude_api.requests)
    assert "agree" in (iteration / "report.md").read_text("utf-8")


def test_a_budget_stops_the_bench_and_the_rest_stays_pending(tmp_path, claude_api):
    iteration = approve(make_skill(tmp_path, cases(3)))
    stopped = ask("run", iteration, "--budget", 0.012, "--jobs", 1, expect=3)
    assert "budget of $0.012" in stopped["stopped"]
    assert 0 < stopped["spent"] <= 0.012
    assert len(stopped["runs"]) == 18 - len(claude_api.requests)


def test_a_login_failure_stops_at_once_and_uses_up_no_try(tmp_path, claude_api):
    claude_api.script = in_order(fail(401))
    iteration = approve(make_skill(tmp_path, cases(5)))
    assert "claude auth login" in cli("run", iteration, "--jobs", 2, expect=2).err
    assert len(claude_api.requests) <= 6
    assert [run.faults for run in Iteration(iteration).plan()] == [()] * 30


def test_a_run_that_reads_the_test_set_is_void(tmp_path, claude_api):
    skill = make_skill(tmp_path, cases(1))
    peek = use("Bash", command=f"cat {skill / 'evals/evals.json'}")
    claude_api.script = in_order(peek, say(agent.answer(True)))
    assert "touched the test set" in cli("run", approve(skill, "--runs", 1), expect=1).out
