import os
import shutil
from pathlib import Path

import pytest

from benchkit import (
    COUNT,
    LATE,
    RIGHT,
    SKILL_MD,
    answer_all,
    approve,
    ask,
    bench,
    cases,
    cli,
    make_skill,
    write,
)


def task_of(run):
    return Path(run["folder"]).with_suffix(".md").read_text("utf-8")


def test_a_run_gets_its_inputs_and_only_its_own_arms_skill(tmp_path):
    write(tmp_path / "parcel-notes/evals/week.csv", "a,b\n1,2\n")
    iteration = approve(make_skill(tmp_path, cases(1, files=["evals/week.csv"], expectations=[LATE])))
    for run in ask("status", iteration)["runs"]:
        folder = Path(run["folder"])
        held = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        skill = [".skills/parcel-notes/SKILL.md", ".skills/parcel-notes/scripts/count_boxes.py"]
        assert held == [*skill * (run["arm"] == "with_skill"), "week.csv"]
        assert ("parcel-notes" in task_of(run)) == (run["arm"] == "with_skill")
        assert "How did depot 1 do?" in task_of(run) and LATE not in task_of(run)
        assert not folder.is_relative_to(iteration)


def test_a_set_outside_evals_is_kept_from_the_runs(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    key = write(skill / "key.json", {"evals": cases(1)})
    cli("approve", key, "--skill", skill, "--workspace", tmp_path / "work")
    assert not list((tmp_path / "work").rglob("key.json"))


def test_later_edits_to_the_originals_change_nothing(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    iteration = approve(skill)
    make_skill(tmp_path, cases(1, checks=[{**COUNT, "truth": 900}]))
    answer_all(iteration)
    cli("check", iteration)
    assert ask("report", iteration)["arms"]["with_skill"]["score"] == 1


@pytest.mark.parametrize(
    "name", ["set.json", "skill/with_skill/parcel-notes/SKILL.md", "skill/with_skill/parcel-notes/new.md"]
)
def test_a_tampered_copy_stops_the_bench(tmp_path, name):
    iteration = approve(make_skill(tmp_path, cases(1)))
    with open(iteration / name, "a") as file:
        file.write(" ")
    for verb in ("check", "blind", "report"):
        assert "not as it was approved" in cli(verb, iteration, expect=2).err


@pytest.mark.parametrize(
    ("workspace", "message"),
    [("parcel-notes/bench", "inside the skill"), ("thesis", "not empty"), ("thesis/one.txt", "one.txt")],
)
def test_a_workspace_is_a_folder_of_its_own(tmp_path, workspace, message):
    skill = make_skill(tmp_path, cases(1))
    write(tmp_path / "thesis/one.txt", "mine")
    assert message in cli("approve", skill, "--workspace", tmp_path / workspace, expect=2).err
    assert not (skill / "bench").exists() and (tmp_path / "thesis/one.txt").read_text() == "mine"


@pytest.mark.parametrize("here", [".", "parcel-notes"])
def test_the_default_workspace_avoids_the_skill_and_its_name(tmp_path, monkeypatch, here):
    skill = make_skill(tmp_path, cases(1))
    monkeypatch.chdir(tmp_path / here)
    iteration = Path(ask("approve", skill)["iteration"])
    assert "parcel" not in str(iteration.relative_to(tmp_path.parent))


def test_an_installed_copy_is_warned_of_and_reported(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    write(tmp_path / ".claude/skills/renamed/SKILL.md", SKILL_MD)
    assert "installed-copy" in [flag["code"] for flag in ask("report", bench(skill))["flags"]]


def test_a_newer_format_is_refused(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    iteration = approve(skill)
    write(iteration.parent / "workspace.json", {"format": 2})
    assert "Upgrade" in cli("status", iteration, expect=2).err
    assert "Upgrade" in cli("approve", skill, "--workspace", iteration.parent, expect=2).err


def test_a_workspace_can_be_moved(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1)))
    moved = Path(shutil.move(iteration.parent, tmp_path / "elsewhere")) / iteration.name
    answer_all(moved)
    cli("check", moved)
    assert ask("report", moved)["lift"]["estimate"] == 0.5


def test_a_smoke_test_has_one_arm_no_grader_and_no_lift(tmp_path):
    iteration = bench(make_skill(tmp_path, cases(2, expectations=[LATE])), options=["--smoke"])
    report = ask("report", iteration)
    assert report["lift"] is None and list(report["arms"]) == ["with_skill"]
    assert (report["arms"]["with_skill"]["ungraded"], report["grading"]["packets"]) == (2, 0)
    assert report["summary"].endswith("what was scored passed, but it has 2 items ungraded.")
    for name in ("report.md", "report.html", "report.xml", "report.json", "benchmark.json"):
        assert "saw the key" in (iteration / name).read_text("utf-8")


def arms_pending(iteration):
    return sorted({(run["case"], run["arm"]) for run in ask("status", iteration)["runs"]})


WITH, WITHOUT = "with_skill", "without_skill"


def test_a_rebench_reuses_baseline_answers_but_not_their_grades(tmp_path):
    skill = make_skill(tmp_path, cases(2, expectations=[LATE]))
    bench(skill)
    write(skill / "SKILL.md", SKILL_MD + "Be exact.\n")
    second = approve(skill)
    assert arms_pending(second) == [(1, WITH), (2, WITH)]
    answer_all(second)
    cli("check", second)
    assert [len(packet["answers"]) for packet in ask("blind", second)["packets"]] == [6, 6]


def test_a_changed_prompt_or_input_is_run_again(tmp_path):
    data = write(tmp_path / "parcel-notes/evals/week.csv", "a\n1\n")
    evals = cases(3)
    evals[1]["files"] = ["evals/week.csv"]
    bench(make_skill(tmp_path, evals))
    evals[0]["prompt"] = "And depot one?"
    write(data, "a\n2\n")
    assert arms_pending(approve(make_skill(tmp_path, evals))) == [(1, WITH), (1, WITHOUT), (2, WITH), (2, WITHOUT)]


@pytest.mark.parametrize("options", [["--no-reuse"], ["--model", "other"], ["--runner", "claude"]])
def test_nothing_is_reused_when_declined_or_from_another_route(tmp_path, options):
    skill = make_skill(tmp_path, cases(1))
    bench(skill)
    assert arms_pending(approve(skill, *options)) == [(1, WITH), (1, WITHOUT)]


def test_changed_checks_rescore_stored_answers(tmp_path):
    bench(make_skill(tmp_path, cases(1)))
    second = approve(make_skill(tmp_path, cases(1, checks=[{**COUNT, "truth": 900}])))
    assert arms_pending(second) == []
    assert ask("report", second)["lift"]["estimate"] == -1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no executable bit")
def test_a_script_made_executable_is_a_changed_skill(tmp_path):
    bench(make_skill(tmp_path, cases(1)))
    skill = make_skill(tmp_path, cases(1, expectations=["Is polite"]))
    (skill / "scripts/count_boxes.py").chmod(0o755)
    assert [run["arm"] for run in ask("status", approve(skill))["runs"]] == ["with_skill"] * 3


def test_the_same_bench_again_samples_the_skill_afresh(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    bench(skill)
    assert arms_pending(approve(skill)) == [(1, WITH)]


def test_a_baseline_that_saw_the_skill_is_not_reused(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    bench(skill, lambda run: f"{RIGHT} I ran count_boxes.py." if run["run"] == 2 else RIGHT)
    assert [run["run"] for run in ask("status", approve(skill))["runs"] if run["arm"] == WITHOUT] == [2]


def test_a_python_check_that_cannot_run_is_named_before_any_run_is_paid_for(tmp_path):
    write(tmp_path / "parcel-notes/evals/mine.py", "def ok(answer, context): return True")
    skill = make_skill(tmp_path, cases(1, checks=[{"type": "python", "module": "evals/mine.py", "function": "ok"}]))
    assert "wrong parameters" in cli("approve", skill / "evals/evals.json", "--workspace", tmp_path / "work").out


def test_a_smoke_test_never_asks_for_a_sub_agent(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1)), "--smoke")
    assert ask("status", iteration)["next"].startswith("do what each line says yourself; then ")
