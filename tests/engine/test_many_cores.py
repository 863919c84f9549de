"""A large intake, shared among processes, ends as one process would end it."""

import os
import sys
import threading

import pytest

from benchkit import WRONG, answer_all, approve, ask, by_arm, cases, make_skill
from skill_bench.engine import subagents
from skill_bench.processes import parallel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks for this")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "RUNS_PER_CORE", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    monkeypatch.setattr(threading, "active_count", lambda: 1)  # other tests leave idle threads behind


def test_every_fault_is_counted_once_and_every_answer_recorded(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(3)))
    answer_all(iteration, lambda run: "BLOCKED: Bash" if run["run"] == 2 else by_arm(run))
    checked = ask("check", iteration, expect=3)
    assert (checked["taken_in"], checked["pending"], len(checked["errors"])) == (12, 6, 6)
    answer_all(iteration)
    assert ask("check", iteration)["taken_in"] == 6
    assert [arm["score"] for arm in ask("report", iteration)["arms"].values()] == [1, 0.5]
    assert len(list(iteration.glob("eval-*/*/*/grading.json"))) == 18 and (iteration / "report.xml").exists()


def test_the_share_of_a_process_that_dies_is_still_done(tmp_path, monkeypatch):
    ours, result = os.getpid(), subagents._result

    def die_elsewhere(*arguments):
        if os.getpid() != ours:
            (tmp_path / "died").touch()
            os._exit(9)
        return result(*arguments)

    monkeypatch.setattr(subagents, "_result", die_elsewhere)
    iteration = approve(make_skill(tmp_path, cases(3)))
    answer_all(iteration, lambda run: WRONG)
    assert ask("check", iteration)["taken_in"] == 18
    assert (tmp_path / "died").exists()
