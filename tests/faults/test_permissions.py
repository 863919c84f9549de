"""The README's permissions, held by an audit hook that notes each write, deletion, socket and program started."""

import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import COUNT, TONE, ask, cli, make_skill, write
from fault_kit import FIX, OVERRULE, Child, Host, apply_fix, approval, latest, needs_fork, small_skill, written_path
from skill_bench.engine.approval import UNDELIVERED
from skill_bench.processes.child import _GUARD

pytestmark = needs_fork
_STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.startfile")


def effect(event, args):
    """The kind of effect that an event has, and on what."""
    if event.startswith("socket.") and event != "socket.__new__":
        return "network", f"{event} {args[-1:]}"
    if event in _STARTS:
        return "start", str(args[1] if event == "subprocess.Popen" else args)
    if event == "shutil.rmtree" or (event in ("os.remove", "os.rmdir") and args[1] in (None, -1)):
        return "delete", os.path.abspath(os.fsdecode(args[0]))  # the rest are rmtree's own, relative to its folder
    if event == "exec":
        return "code", args[0].co_filename
    path = written_path(event, args)
    if path not in (None, os.devnull) and not (event == "os.mkdir" and os.path.isdir(path)):
        return "write", os.path.abspath(path)
    return None


def watched(*words, expect=0):
    """A command's effects by kind. The network is noted and then refused, so no test can reach it."""
    with tempfile.TemporaryFile() as log:

        def hook(event, args):
            if found := effect(event, args):
                os.write(log.fileno(), json.dumps(found).encode() + b"\n")
                if found[0] == "network":
                    raise ConnectionRefusedError

        done = Child(words, hook).wait()
        assert done.code == expect, done.out + done.err
        log.seek(0)
        effects = defaultdict(list)
        for kind, what in map(json.loads, log):
            effects[kind].append(what)
        return effects


def outside(paths, *folders):
    return [path for path in paths if not any(Path(path).is_relative_to(folder) for folder in folders)]


def not_temporary(paths, scratch):
    return [path for path in outside(paths, scratch) if ".tmp-" not in path]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Stands for the system's temporary folder."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_the_sub_agent_route_only_adds_to_its_workspace(tmp_path, scratch):
    skill, host = small_skill(tmp_path, ground_truth="See http://127.0.0.1:9/depot"), Host()

    def step(*words, expect=0):
        before = contents(skill)
        effects = watched(*words, expect=expect)
        assert outside(effects["write"], tmp_path / "work", scratch) == [], words
        assert not_temporary(effects["delete"], scratch) == effects["network"] == effects["start"] == [], words
        assert contents(skill) == before
        return effects

    assert step(*approval(skill))["write"]
    old = latest(skill)
    assert step("status", old)["write"] == []
    for run in ask("status", old)["runs"]:
        host.do_run(run)
    step("check", old)
    step("blind", old)
    for packet in ask("status", old)["packets"]:
        write(Path(packet["grades"]), "{")
    step("report", old, expect=3)
    for packet in ask("status", old)["packets"]:
        host.do_packet(packet)
    step("report", old)
    step("overrule", old, *OVERRULE)
    step("board", old)
    step("brief", old, expect=3)
    write(old / "brief.json", {"fixes": [FIX]})
    step("brief", old)
    assert step("fresh", old)["write"] == []
    step("batch", old, expect=0)
    apply_fix(skill)
    step(*approval(skill))
    host.finish(latest(skill))
    step("rebench", old, latest(skill), "--confirm", expect=3)
    assert watched("fresh", old, "--links", expect=1)["network"], "the hook must be able to see a connection"


def test_force_deletes_only_its_own_files_in_the_packets_folder(tmp_path, scratch):
    skill, out = small_skill(tmp_path), tmp_path / "named"
    cli(*approval(skill))
    for run in ask("status", latest(skill))["runs"]:
        Host().do_run(run)
    cli("check", latest(skill))
    assert outside(watched("blind", latest(skill), "--out", out)["write"], tmp_path / "work", out) == []
    folders = [Path(packet["file"]).parent for packet in ask("status", latest(skill))["packets"]]
    mine = [write(folder / "mine.txt", "keep") for folder in (out, folders[0])]
    deleted = watched("blind", latest(skill), "--force")["delete"]
    assert deleted and outside(deleted, *folders) == []
    assert all(path.exists() for path in mine) and not folders[1].exists()


def test_run_starts_only_the_named_agent_and_its_guard(tmp_path, scratch):
    skill, stand_in = small_skill(tmp_path), agent.command(tmp_path / "log")
    words = ("run", skill, "--workspace", tmp_path / "work", "--runs", 1)
    words += ("--agent-command", stand_in, "--grader-command", stand_in)
    unasked = watched(*words, expect=2)
    assert unasked["start"] == outside(unasked["write"], scratch) == unasked["network"] == []
    before, effects = contents(skill), watched(*words, "--yes")
    assert outside(effects["write"], tmp_path / "work", scratch) == []
    own_mark = tmp_path / "work/iteration-1" / UNDELIVERED  # it lasts until the report has been printed
    assert not_temporary(effects["delete"], scratch) == [str(own_mark)] and effects["network"] == []
    assert sum("scripted_agent.py" in each for each in effects["start"]) == 6
    assert all("scripted_agent.py" in each or _GUARD in each for each in effects["start"])
    assert contents(skill) == before


def test_a_batch_sends_nothing_before_the_go(tmp_path, scratch, api):
    cli(*approval(small_skill(tmp_path)), "--model", "claude-sonnet-4-5")
    assert watched("batch", tmp_path / "work/iteration-1", expect=3)["network"] == []


@pytest.fixture
def stranger(tmp_path):
    """A skill each of whose Python files leaves a mark if it is as much as imported."""
    own = {"type": "python", "module": "evals/own.py", "function": "holds"}
    truth = {**COUNT, "truth": {"module": "evals/own.py", "function": "total"}}
    case = {
        "id": 1,
        "prompt": "How did it go?",
        "checks": [own, truth, TONE],
        "examples": [{"answer": "Parcels shipped: 412."}],
    }
    skill = make_skill(tmp_path, [case])
    mark = f"open({str(tmp_path / 'mark')!r}, 'w').close()\n"
    write(skill / "evals/own.py", f"{mark}def holds(answer):\n    return True\ndef total():\n    return 412\n")
    for name in ("scripts/count_boxes.py", "setup.py", "sitecustomize.py", "json.py"):
        write(skill / name, mark)
    return skill


@pytest.mark.parametrize("verb", ["validate", "audit", "footprint"])
def test_looking_at_a_skill_runs_none_of_its_code(stranger, scratch, monkeypatch, verb):
    monkeypatch.chdir(stranger)
    effects = watched(verb, stranger)
    assert effects["start"] == effects["network"] == outside(effects["write"], scratch) == []
    assert outside(effects["code"], stranger) == effects["code"]
    assert not (stranger.parent / "mark").exists()


@pytest.mark.parametrize("route", ["validate", "check", "approve"])
def test_a_sets_python_runs_when_asked_and_leaves_the_skill_alone(stranger, scratch, route):
    answer, before = write(stranger.parent / "answer.md", "Parcels shipped: 412."), contents(stranger)
    words = {
        "validate": ("validate", stranger, "--run-code"),
        "check": ("check", stranger / "evals/evals.json", "--case", 1, "--answer", answer),
        "approve": approval(stranger),
    }
    effects = watched(*words[route])
    assert effects["start"] and (stranger.parent / "mark").exists()
    assert outside(effects["write"], scratch, stranger.parent / "work") == []
    assert contents(stranger) == before
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(("verb", "option"), [("package", "--out"), ("demo", "--workspace")])
def test_the_other_verbs_write_only_where_they_are_told(tmp_path, scratch, verb, option):
    named = tmp_path / "named"
    effects = watched(verb, option, named / "out")
    assert effects["write"] and outside(effects["write"], named, scratch) == []
    assert not_temporary(effects["delete"], scratch) == effects["network"] == []
