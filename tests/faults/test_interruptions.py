"""Each writing command is killed, meets a full disk and races others. Repeating it must end as if nothing had happened.

A seeded sample of each command's writes is tried. Set EVERY_FAULT=1 to try them all.
"""

import json
import os
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

import scripted_agent as agent
from benchkit import ask, cli, write
from fault_kit import (
    FIX,
    KILLED,
    OVERRULE,
    Child,
    Host,
    Snapshot,
    apply_fix,
    approval,
    count_writes,
    essence,
    fill_disk_at,
    kill_at,
    latest,
    needs_fork,
    small_skill,
)

pytestmark = needs_fork
STEPS = (
    *("approve", "check", "blind", "report with a refusal", "blind --force", "report", "overrule"),
    *("brief's draft", "brief", "board", "board again", "approve with reuse", "rebench --confirm"),
)


@dataclass
class Step:
    """A command, the state before it, and how a bench ends that runs it undisturbed."""

    words: tuple
    before: Snapshot
    skill: Path

    def __post_init__(self):
        done, self.writes = count_writes(self.words)
        self.code, after = done.code, Snapshot(self.before.folder, self.before.folder.parent)
        assert self.code != 2, done.err
        self.ending = self.finish()
        after.restore()

    def finish(self):
        host, iteration = Host(), latest(self.skill)
        report = host.finish(iteration).data
        views = {path.name: path.read_bytes() for path in iteration.glob("brief.[mp]*")}
        boards = sorted(path.name for path in iteration.glob("board*"))
        cost = (host.runs, host.packets, report["grading"]["refusals"], report["arms"]["with_skill"]["failed_runs"])
        return essence(report), sorted(flag["code"] for flag in report["flags"]), cost, views, boards

    def points(self, count, seed):
        every = range(1, self.writes + 1)
        if os.environ.get("EVERY_FAULT") or self.writes <= count:
            return every
        return sorted({self.writes, *random.Random(seed).sample(every, count - 1)})


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """One bench and its re-bench, with a blocked run, a stray write and a refused submission on the way."""
    store, steps = tmp_path_factory.mktemp("story"), {}
    skill = small_skill(store / "scene")

    def step(name, *words):
        steps[name] = Step(words, Snapshot(skill.parent, store), skill)

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("host"))
        patch.setenv("HOME", os.getcwd())
        step("approve", *approval(skill))
        old, host = latest(skill), Host()
        blocked, *others = ask("status", old)["runs"]
        for run in others:
            host.do_run(run)
        write(old.parent / "runs/stray.txt", "")
        step("check", "check", old, "--blocked", blocked["id"])
        host.do_run(*ask("status", old)["runs"])
        cli("check", old)
        step("blind", "blind", old)
        good, bad = ask("status", old)["packets"]
        host.do_packet(good)
        write(Path(bad["grades"]), "{")
        step("report with a refusal", "report", old)
        step("blind --force", "blind", old, "--force")
        host.do_packet(*ask("status", old)["packets"])
        step("report", "report", old)
        step("board", "board", old)
        step("overrule", "overrule", old, *OVERRULE)
        step("board again", "board", old)
        step("brief's draft", "brief", old)
        write(old / "brief.json", {"fixes": [FIX]})
        step("brief", "brief", old)
        apply_fix(skill)
        step("approve with reuse", *approval(skill))
        host.finish(latest(skill))
        step("rebench --confirm", "rebench", old, latest(skill), "--confirm")
    assert steps["rebench --confirm"].ending[2][0] > 0, "the story must queue confirming runs"
    return steps


@pytest.mark.parametrize("name", STEPS)
def test_a_killed_command_resumes(story, name):
    step = story[name]
    for point in step.points(4, f"kill {name}"):
        step.before.restore()
        assert Child(step.words, kill_at(point)).wait().code == KILLED
        cli(*step.words, expect=step.code)
        assert step.finish() == step.ending, f"killed at write {point}"


@pytest.mark.parametrize("name", STEPS)
def test_a_full_disk_is_named_and_the_command_resumes(story, name):
    step = story[name]
    for point in step.points(2, f"fill {name}"):
        step.before.restore()
        done = Child(step.words, fill_disk_at(point)).wait()
        assert (done.code, "No space left" in done.err, "repeat the command" in done.err) == (2, True, True)
        cli(*step.words, expect=step.code)
        assert step.finish() == step.ending, f"full at write {point}"


@pytest.mark.parametrize("name", STEPS)
def test_a_command_racing_itself_and_a_report_does_its_work_once(story, name):
    step = story[name]
    step.before.restore()
    rivals = [step.words] * 2 + ([] if name == "approve" else [("report", latest(step.skill))])
    ended = [child.wait() for child in [Child(words) for words in rivals]]
    assert [done.code for done in ended[:2]] == [step.code] * 2
    assert not any(done.err for done in ended)
    assert step.finish() == step.ending


def test_racing_overrules_are_all_kept(story):
    step = story["overrule"]
    step.before.restore()
    items = ("count", "tone", "e1")
    ruling = ("--case", 2, "--run", 1, "--verdict", "fail", "--reason", "No")
    for child in [Child(("overrule", latest(step.skill), *ruling, "--item", item)) for item in items]:
        assert child.wait().code == 0
    assert sorted(each["item"] for each in ask("report", latest(step.skill))["overrules"]) == sorted(items)


@pytest.mark.parametrize(("fault", "count"), [(kill_at, 4), (fill_disk_at, 3)])
def test_an_unattended_bench_resumes_and_pays_again_only_for_what_was_in_flight(tmp_path, monkeypatch, fault, count):
    # `run` tries the lock of each working folder in the temporary space. Others' would change its count of writes.
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    skill, log = small_skill(tmp_path / "scene"), tmp_path / "scene/log"
    stand_in = agent.command(log)
    cli(*approval(skill)[:-1], 1)
    words = ("run", latest(skill), "--agent-command", stand_in, "--grader-command", stand_in, "--jobs", 1)
    step = Step(words, Snapshot(skill.parent, tmp_path), skill)
    paid = len(agent.starts(log))
    for point in step.points(count, "run"):
        step.before.restore()
        assert Child(words, fault(point)).wait().code in (KILLED, 2)
        assert essence(ask(*words)) == step.ending[0], f"stopped at write {point}"
        assert len(agent.starts(log)) <= paid + 1
        assert not any(run["faults"] for run in json.loads((latest(skill) / "plan.json").read_bytes()))


def test_a_full_disk_is_no_error_of_a_python_check(tmp_path):
    """Its scratch folder may be on another disk than the workspace, where the error would be recorded for good."""
    skill = small_skill(tmp_path, checks=[{"type": "python", "module": "evals/own.py", "function": "holds"}])
    write(skill / "evals/own.py", "def holds(answer):\n    return '412' in answer\n")
    cli(*approval(skill))
    host, iteration = Host(), latest(skill)
    host.do_run(ask("status", iteration)["runs"][0])
    full = fill_disk_at(1)
    done = Child(("check", iteration), lambda event, args: "skill-bench-" in str(args[:1]) and full(event, args)).wait()
    assert (done.code, "No space left" in done.err) == (2, True)
    assert host.finish(iteration).data["arms"]["with_skill"]["errors"] == 0
