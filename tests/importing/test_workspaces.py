"""Importing a skill-creator workspace, through the command line."""

import json
import shutil
from pathlib import Path

import pytest

from benchkit import COUNT, LATE, RIGHT, SKILL_MD, WRONG, answers_in, ask, cases, cli, grade_all, make_skill, write
from skill_bench.importing import answers

BOTH = {"with_skill/outputs/response.md": RIGHT, "without_skill/outputs/response.md": WRONG}


def theirs(tmp, number, saved=BOTH, *, folder=None, iteration=1, **metadata):
    case = tmp / f"theirs/iteration-{iteration}" / (folder or f"eval-{number}")
    write(case / "eval_metadata.json", {"eval_id": number, "prompt": f"How did depot {number} do?", **metadata})
    for name, content in saved.items():
        write(case / name, content)
    return case


def words(tmp, *options):
    return "import", tmp / "theirs", "--skill", tmp / "parcel-notes", "--workspace", tmp / "work", *options


def imported(tmp, *options):
    done = ask(*words(tmp, *options))
    return done, Path(done["iteration"]), "\n".join(done["left_out"])


def test_answers_get_our_checks_and_grades_and_are_marked(tmp_path):
    make_skill(tmp_path, cases(2, expectations=[LATE]))
    for number in (1, 2):
        late = {"with_skill/outputs/response.md": f"{RIGHT} Some were late."}
        case = theirs(tmp_path, number, {**BOTH, **late, "with_skill/timing.json": {"duration_ms": 4000}})
        write(case / "without_skill/grading.json", {"summary": {"pass_rate": 1}})
    before = sorted((tmp_path / "theirs").rglob("*"))
    done, iteration, left_out = imported(tmp_path)
    assert (done["answers"], left_out) == ({"with_skill": 2, "without_skill": 2}, "")
    cli("blind", iteration)
    assert len(grade_all(iteration)) == 2
    report = ask("report", iteration)
    assert report["imported"] == "skill-creator" and report["lift"]["estimate"] == pytest.approx(2 / 3, abs=0.001)
    assert json.loads((iteration / "eval-01-1/with_skill/run-1/timing.json").read_text()) == {
        "total_duration_seconds": 4
    }
    assert ask("inspect", iteration, expect=3)["inspections"]
    assert sorted((tmp_path / "theirs").rglob("*")) == before
    assert not list((tmp_path / "work").glob("runs/*.md"))


def test_the_prompt_decides_and_not_the_id(tmp_path):
    make_skill(tmp_path, cases(3))
    theirs(tmp_path, 1, prompt="How did depot  2\ndo? ")
    theirs(tmp_path, 3, prompt="How did depot 3 do last year?")
    theirs(tmp_path, 9)
    done, iteration, left_out = imported(tmp_path)
    assert done["cases"] == [{"case": 2, "folder": "eval-1"}]
    assert "eval-3: its prompt is not case 3's" in left_out and "eval-9: its prompt is not in the set" in left_out
    assert "cases 1, 3: no answer" in left_out
    cli("report", iteration)
    assert "eval-9" in (iteration / "report.md").read_text("utf-8")


def test_a_folder_with_no_prompt_is_paired_only_on_request(tmp_path):
    make_skill(tmp_path, cases(1))
    (theirs(tmp_path, 1) / "eval_metadata.json").unlink()
    assert "--match-by-id" in cli(*words(tmp_path), expect=2).err and not (tmp_path / "work").exists()
    assert "Paired by id: eval-1 with case 1" in cli(*words(tmp_path, "--match-by-id")).out


def test_arms_that_were_asked_different_things_are_left_out(tmp_path):
    make_skill(tmp_path, cases(1))
    theirs(tmp_path, 1, {**BOTH, "without_skill/eval_metadata.json": {"prompt": "Say hello"}})
    assert "different prompts" in cli(*words(tmp_path, "--match-by-id"), expect=2).err


def test_uneven_runs_leave_nothing_to_run_and_gaps_are_errors(tmp_path):
    make_skill(tmp_path, cases(2))
    runs = {"with-skill/run-1/outputs/answer.md": RIGHT, "with-skill/run-10/outputs/Output.txt": WRONG}
    theirs(tmp_path, 1, {**runs, "with-skill/run-2/timing.json": {}, "baseline/notes.md": WRONG})
    theirs(tmp_path, 2, {"with-skill/outputs/result.md": RIGHT, "with-skill/run-1/grading.json": {}})
    done, iteration, left_out = imported(tmp_path)
    assert done["answers"] == {"with_skill": 3, "without_skill": 1}
    assert "case 1, with_skill run 2" in left_out and "case 2, without_skill run 1" in left_out
    assert (iteration / "eval-01-1/with_skill/run-3/outputs/answer.md").read_text() == WRONG
    cli("check", iteration)
    assert ask("status", iteration)["runs"] == []
    assert "up to 3 runs" in cli("report", iteration).out + (iteration / "report.md").read_text("utf-8")


def test_a_check_on_the_reply_is_not_run_where_only_files_were_saved(tmp_path):
    made = {"id": "made", "type": "file", "path": "a.csv"}
    make_skill(tmp_path, cases(1, checks=[COUNT, made, {"id": "scope", "type": "changes", "only": ["a.csv"]}]))
    theirs(tmp_path, 1, {"with_skill/outputs/a.csv": "x\n1\n"})
    _, iteration, left_out = imported(tmp_path)
    assert "case 1's count, scope" in left_out
    assert ask("report", iteration)["arms"]["with_skill"]["score"] == 1


@pytest.mark.parametrize("options", [(), ("--runner", "skill-creator")])
def test_a_later_bench_reuses_no_imported_answer(tmp_path, options):
    skill = make_skill(tmp_path, cases(1))
    theirs(tmp_path, 1)
    imported(tmp_path)
    later = ask("approve", skill, "--workspace", tmp_path / "work", "--runs", 1, *options)
    assert (later["reused"], later["pending"]) == ({}, 2)


def test_the_sets_code_runs_only_after_a_yes(tmp_path):
    mark = tmp_path / "ran"
    skill = make_skill(tmp_path, cases(1, checks=[{"type": "python", "module": "evals/mine.py", "function": "ok"}]))
    write(skill / "evals/mine.py", f"open({str(mark)!r}, 'w').close()\ndef ok(*given):\n    return True\n")
    theirs(tmp_path, 1)
    assert "--yes" in cli(*words(tmp_path), expect=2).err and not mark.exists()
    imported(tmp_path, "--yes")
    assert mark.exists()


def test_with_no_set_their_assertions_make_one(tmp_path):
    shutil.rmtree(make_skill(tmp_path, []) / "evals")
    theirs(tmp_path, 1, assertions=[LATE])
    theirs(tmp_path, 2, {**BOTH, "with_skill/grading.json": {"expectations": [{"text": LATE, "passed": True}]}})
    theirs(tmp_path, 3)
    done, _, left_out = imported(tmp_path)
    assert [case["items"][0]["text"] for case in ask("validate", done["set"])["cases"]] == [LATE, LATE]
    assert "eval-3" in left_out and not (tmp_path / "parcel-notes/evals").exists()


def test_the_latest_iteration_with_answers_is_taken(tmp_path):
    make_skill(tmp_path, cases(1))
    for number, saved in ((9, BOTH), (10, BOTH), (11, {})):
        theirs(tmp_path, 1, saved, iteration=number)
    done, _, left_out = imported(tmp_path)
    assert done["source"].endswith("iteration-10") and "iteration-9:" in left_out and "iteration-11:" in left_out


def test_an_old_version_is_the_baseline_only_with_its_files(tmp_path):
    make_skill(tmp_path, cases(1))
    theirs(tmp_path, 1, {"new_skill/outputs/response.md": RIGHT, "old_skill/outputs/response.md": WRONG})
    done, _, left_out = imported(tmp_path)
    assert done["answers"] == {"with_skill": 1} and "--against" in left_out
    write(tmp_path / "theirs/skill-snapshot/SKILL.md", SKILL_MD + "Guess.\n")
    assert ask("report", imported(tmp_path)[1])["lift"]["estimate"] == 0.5


def test_an_arm_of_an_unknown_name_is_never_guessed(tmp_path):
    make_skill(tmp_path, cases(1))
    theirs(tmp_path, 1, {"v2/outputs/response.md": RIGHT, "without_skill/outputs/response.md": WRONG})
    assert "--arm" in cli(*words(tmp_path), expect=2).err
    assert imported(tmp_path, "--arm", "v2=with_skill")[0]["answers"] == {"with_skill": 1, "without_skill": 1}


def test_a_baseline_that_saw_the_skill_is_void(tmp_path):
    make_skill(tmp_path, cases(1))
    saw = f"{RIGHT} I used the parcel-notes skill and scripts/count_boxes.py."
    theirs(tmp_path, 1, {**BOTH, "without_skill/outputs/response.md": saw})
    done, iteration, left_out = imported(tmp_path)
    assert done["answers"] == {"with_skill": 1} and "void" in left_out and ask("status", iteration)["runs"] == []


def test_an_interrupted_import_leaves_nothing_to_run(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    make_skill(tmp_path, cases(1))
    theirs(tmp_path, 1)
    monkeypatch.setattr(answers, "submit", interrupt)
    cli(*words(tmp_path), expect=130)
    assert ask("status", tmp_path / "work/iteration-1")["runs"] == []


def test_a_baseline_may_name_its_own_folder_and_no_grader_sees_it(tmp_path):
    make_skill(tmp_path, cases(1, expectations=[LATE]))
    path = "/home/me/.claude/skills/parcel-notes-workspace/iteration-1/eval-1/without_skill/outputs/a.csv"
    said = f"# Depot (without skill)\n{WRONG} This without_skill run saved `{path}`."
    theirs(tmp_path, 1, {**BOTH, "without_skill/outputs/response.md": said})
    done, iteration, _ = imported(tmp_path)
    assert done["answers"] == {"with_skill": 1, "without_skill": 1}
    shown = "".join(answers_in(ask("blind", iteration)["packets"][0]).values())
    assert "saved `a.csv`" in shown and "skill" not in shown


def test_an_error_in_a_paired_case_is_named(tmp_path):
    make_skill(tmp_path, cases(1, files=["evals/gone.csv"]))
    theirs(tmp_path, 1)
    assert "case 1" in cli(*words(tmp_path), expect=2).err and not (tmp_path / "work").exists()
