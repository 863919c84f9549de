"""A bench that is shared among cores ends as one that is not."""

import os
import threading

import pytest

from benchkit import COUNT, TONE, answer_all, approve, ask, cases, make_skill, write
from fault_kit import essence, needs_fork
from skill_bench.engine import cores

RISKY = {"type": "regex", "pattern": r"(\w+ )+412"}  # searched in a helper process, which no two cores may share


def report_of(folder):
    examples = [{"answer": "Parcels shipped 412."}]
    iteration = approve(make_skill(folder, cases(3, checks=[COUNT, TONE, RISKY], examples=examples)))
    texts = {1: "Parcels shipped 412.", 2: "BLOCKED: Bash", 3: "Parcels shipped 900. Flawless."}
    answer_all(iteration, lambda run: texts[run["run"]])
    checked = ask("check", iteration, expect=3)
    answer_all(iteration, lambda run: texts[1])
    ask("check", iteration)
    report = essence(ask("report", iteration))
    return checked, report, sorted(path.relative_to(iteration) for path in iteration.rglob("*.json"))


def test_three_cores_give_the_same_intake_report_and_files(tmp_path, monkeypatch):
    alone = report_of(tmp_path / "alone")
    monkeypatch.setattr(cores, "worth_using", lambda runs: 3)
    assert report_of(tmp_path / "shared") == alone
    assert (alone[0]["taken_in"], len(alone[0]["errors"])) == (12, 6)


@needs_fork
def test_a_job_is_done_in_a_copy_and_again_here_only_if_that_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    here = str(os.getpid())

    def note(name):
        write(tmp_path / name, str(os.getpid()))

    cores.side_by_side(lambda: note("a"), [lambda: note("b"), lambda: note("c") if str(os.getpid()) == here else 1 / 0])
    assert [(tmp_path / name).read_text("utf-8") == here for name in "abc"] == [True, False, True]
    with pytest.raises(ZeroDivisionError):
        cores.side_by_side(lambda: None, [lambda: 1 / 0])
