"""Every release must open a workspace that the first one wrote.

format_1.json holds one, file by file, with scripted answers and grades. Never write it anew: if a test here fails,
users' workspaces have stopped opening. Its first iteration has a blocked run, a refused submission, controls, an
overrule and a verified brief. Its second reuses the baseline, fixes the count, and boasts in one run.
"""

import json
from pathlib import Path

import pytest

from benchkit import RIGHT, answer_all, ask, cli, write
from fault_kit import FIX, Host

STORED = json.loads(Path(__file__).with_name("format_1.json").read_bytes())


@pytest.fixture
def iterations(tmp_path):
    for name, text in STORED.items():
        write(tmp_path / "work" / name, text)
    return tmp_path / "work/iteration-1", tmp_path / "work/iteration-2"


def scores(report):
    return [report["arms"][arm]["score"] for arm in ("with_skill", "without_skill")]


def test_its_scores_grades_usage_and_overrule_are_all_there(iterations):
    for iteration in iterations:
        assert ask("check", iteration)["taken_in"] == ask("blind", iteration)["built"] == 0
    old, new = (ask("report", iteration) for iteration in iterations)
    assert (scores(old), scores(new)) == ([0.875, 0.5625], [0.9375, 0.5])
    assert [(each["item"], each["was"], each["reason"]) for each in old["overrules"]] == [("e1", "fail", "Implied")]
    assert [old["grading"][key] for key in ("by_graders", "refusals", "controls")] == [7, 1, 2]
    assert [new["arms"]["without_skill"][key] for key in ("reused_runs", "seconds", "tokens")] == [4, 12.5, 900]
    assert old["flags"] == new["flags"] == []
    assert "it was denied a tool" in (iterations[0] / "report.md").read_text("utf-8")
    assert "A flawless week" in (iterations[1] / "report.html").read_text("utf-8")


def test_its_brief_still_counts_and_its_rebench_can_be_confirmed(iterations):
    old, new = iterations
    result = ask("rebench", old, new, "--strict", expect=1)
    assert result["wording"] == {FIX["id"]: "applied"}
    assert [(each["case"], each["item"]) for each in result["regressions"]] == [(2, "tone")]
    assert ask("brief", old)["state"] == "verified"
    cli("rebench", old, new, "--confirm", expect=3)
    assert answer_all(new, lambda run: f"{RIGHT} Some parcels were late.")
    assert scores(Host().finish(new).data) == [0.9375, 0.5]


def test_its_frozen_checks_and_stored_submissions_still_work(iterations):
    old, _ = iterations
    for path in (*old.glob("eval-*/*/*/run.json"), *old.glob("grading/*.outcomes.json")):
        path.unlink()
    cli("report", old, expect=3)
    host = Host()
    assert (scores(host.finish(old).data), host.runs, host.packets) == ([0.875, 0.5625], 0, 0)
