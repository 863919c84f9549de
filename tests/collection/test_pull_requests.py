"""`run --base`: which skills changed, which tests changed, and the verdict."""

import shutil
import sys
from xml.etree import ElementTree

import pytest
from collection_kit import add_skill, arguments, column, commit, edit_set, git, run, starts

from benchkit import COUNT, LATE, TONE, cases, cli, write

SINCE = ("--base", "HEAD")


@pytest.fixture
def skills(tmp_path):
    folder = tmp_path / "repo/skills"
    write(tmp_path / "repo/shared/style.md", "Be exact.")
    write(tmp_path / "repo/.gitattributes", "skills export-ignore")
    add_skill(folder, "alpha", "See ../../shared/style.md")
    add_skill(folder, "beta", probes=[{"id": "starts", "command": ["git", "--version"]}])
    commit(folder.parent)
    return folder


def files_of(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_a_broken_second_skill_fails_and_nothing_in_the_checkout_is_written(tmp_path, skills, monkeypatch):
    add_skill(skills, "alpha", "Be kind.")
    add_skill(skills, "beta", "Guess.", probes=[{"id": "starts", "command": ["git", "--version"]}])
    monkeypatch.chdir(skills.parent)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    before = files_of(skills.parent)
    words = arguments(tmp_path, "skills", *SINCE, "--json")
    result = cli(*words[:3], *words[5:], expect=1).data  # in the default workspace
    assert column(result, "verdict") == {"alpha": "pass", "beta": "fail"}
    assert files_of(skills.parent) == before
    assert "| beta | changed | fail |" in (tmp_path / "summary.md").read_text("utf-8")
    assert ElementTree.parse(f"{result['workspace']}/collection.xml").find("testsuite").get("failures") == "1"


def test_no_change_costs_nothing(tmp_path, skills):
    write(skills.parent / ".gitignore", "*.log\nlocal/\n")
    write(skills / "alpha/debug.log", "Not part of any commit")
    add_skill(skills / "local", "gamma")
    assert (run(tmp_path, skills, *SINCE)["skills"], starts(tmp_path)) == ([], 0)


@pytest.mark.parametrize("in_plugin", [False, True])
def test_a_shared_file_changes_only_the_skills_that_use_it(tmp_path, skills, in_plugin):
    if in_plugin:
        write(skills.parent / ".claude-plugin/plugin.json", {"name": "kit", "version": "1"})
        commit(skills.parent)
        write(skills.parent / ".claude-plugin/plugin.json", {"name": "kit", "version": "2"})
        write(skills.parent / "README.md", "New")
        add_skill(skills, "gamma", evals=[])
    write(skills.parent / "shared/style.md", "Guess.")
    result = run(tmp_path, skills, *SINCE, expect=1)
    assert "beta" not in column(result, "verdict") and column(result, "verdict")["alpha"] == "fail"
    assert column(result, "changed_files")["alpha"] == ["../../shared/style.md"]


def test_a_plugins_hook_changes_all_its_skills(tmp_path, skills):
    write(skills.parent / ".claude-plugin/plugin.json", {"name": "kit"})
    commit(skills.parent)
    write(skills.parent / "hooks/hooks.json", {})
    assert column(run(tmp_path, skills, *SINCE, "--quick"), "verdict") == {"alpha": "pass", "beta": "pass"}


def test_later_work_on_the_base_branch_is_no_change(tmp_path, skills):
    git(skills, "checkout", "-b", "trunk")
    add_skill(skills, "alpha", "Be kind.")
    commit(skills.parent)
    git(skills, "checkout", "-")
    assert run(tmp_path, skills, "--base", "trunk")["skills"] == []


def test_a_stray_failure_is_confirmed_and_cleared(tmp_path, skills):
    add_skill(skills, "alpha", "Be kind.")
    slips = "if number == 4: print(answer(False)); sys.exit()"  # the new version's first run
    (row,) = run(tmp_path, skills / "alpha", *SINCE, "--jobs", 1, first=slips)["skills"]
    assert row["score"] < 1 and row["rebench"]["confirming_runs"] > 0 and row["verdict"] == "pass"


def test_a_stopped_pull_request_resumes_both_versions(tmp_path, skills):
    add_skill(skills, "alpha", "Be kind.", evals=cases(3))
    outage = f"if number > 9 and not os.path.exists({str(tmp_path / 'over')!r}): sys.exit(1)"
    assert run(tmp_path, skills, *SINCE, "--jobs", 1, first=outage, expect=3)["verdict"] == "undecided"
    write(tmp_path / "over", "")
    before = starts(tmp_path)
    assert "Cost for 1 skill: 18 runs (and 9 reused)" in cli(*arguments(tmp_path, skills, *SINCE, first=outage)).err
    assert starts(tmp_path) - before == 18


@pytest.mark.parametrize(("body", "code"), [("Be kind.", 0), ("Guess.", 1)])
def test_a_reworded_test_is_listed_and_both_versions_are_held_to_it(tmp_path, skills, body, code):
    add_skill(skills, "alpha", body, evals=cases(1, prompt="Depot 1: how was its week?"))
    (row,) = run(tmp_path, skills, *SINCE, expect=code)["skills"]
    assert {(test["change"], test["blocks"]) for test in row["changed_tests"]} == {("reworded", False)}
    assert "how was its week" in row["changed_tests"][0]["detail"]


@pytest.mark.parametrize(
    ("checks", "change"),
    [
        ([COUNT], "removed"),
        ([COUNT, {**TONE, "terms": ["other"]}], "weakened"),
        ([{**COUNT, "tolerance": 500}, TONE], "weakened"),
        ([{**COUNT, "truth": 900}, TONE], "weakened"),
    ],
)
def test_a_weaker_test_blocks_unless_this_change_says_why(tmp_path, skills, checks, change):
    edit_set(skills / "alpha", lambda document: document["evals"][0].update(checks=checks))
    (row,) = run(tmp_path, skills, *SINCE, "--quick", expect=1)["skills"]
    assert [(test["change"], test["blocks"]) for test in row["changed_tests"]] == [(change, True)]
    edit_set(skills / "alpha", lambda document: document.update(test_changes=[{"case": 1, "reason": "It was wrong"}]))
    assert run(tmp_path, skills, *SINCE, "--quick")["skills"][0]["changed_tests"][0]["reason"] == "It was wrong"
    commit(skills.parent)
    edit_set(skills / "alpha", lambda document: document["evals"][0].update(checks=[{**TONE, "terms": ["x1"]}]))
    run(tmp_path, skills, *SINCE, "--quick", expect=1)


def test_removing_a_probe_or_a_whole_set_blocks(tmp_path, skills):
    shutil.rmtree(skills / "alpha/evals")
    edit_set(skills / "beta", lambda document: document.pop("probes"))
    assert column(run(tmp_path, skills, *SINCE, "--quick", expect=1), "verdict") == {"alpha": "fail", "beta": "fail"}


def test_a_set_that_no_longer_loads_blocks(tmp_path, skills):
    write(skills / "alpha/evals/evals.json", "{")
    assert column(run(tmp_path, skills, *SINCE, expect=1), "verdict") == {"alpha": "fail"}


@pytest.mark.parametrize(
    ("body", "gate", "code"),
    [
        ("", (), 0),
        ("Guess.", (), 1),
        ("Guess.", ("--min-score", 0.5), 0),
        ("Guess.", ("--min-score", 0.9), 1),
        ("", ("--require-ready",), 1),
    ],
)
def test_a_new_skill_is_held_to_the_gates(tmp_path, skills, body, gate, code):
    add_skill(skills, "gamma", body)
    assert column(run(tmp_path, skills, *SINCE, "--quick", *gate, expect=code), "change") == {"gamma": "new"}


def test_a_moved_skill_is_still_compared_and_a_removed_one_is_named(tmp_path, skills):
    shutil.rmtree(skills / "beta")
    (skills / "alpha").rename(skills / "moved")
    write(skills.parent / "shared/style.md", "Guess.")
    result = run(tmp_path, skills, *SINCE, expect=1)
    assert column(result, "change") == {"alpha": "changed", "beta": "removed"}


def test_a_base_that_cannot_be_found_is_bad_input(tmp_path, skills):
    assert "names no commit" in cli(*arguments(tmp_path, skills, "--base", "nowhere"), expect=2).err
    loose = add_skill(tmp_path / "loose", "alpha")
    assert "needs a git checkout" in cli(*arguments(tmp_path, loose, *SINCE), expect=2).err


@pytest.mark.parametrize(("body", "verdict"), [("Be kind.", "pass"), ("Guess.", "fail")])
def test_a_reworded_expectation_is_graded_for_both_versions(tmp_path, skills, body, verdict):
    add_skill(skills, "alpha", evals=cases(1, checks=[], expectations=["Mentions lateness"]))
    commit(skills.parent)
    add_skill(skills, "alpha", body, evals=cases(1, checks=[], expectations=[LATE]))
    grades = "if prompt.startswith('# Grading packet'): print(grades(prompt)); sys.exit()"
    (row,) = run(tmp_path, skills, *SINCE, first=grades, expect=int(verdict == "fail"))["skills"]
    assert (row["verdict"], [test["change"] for test in row["changed_tests"]]) == (verdict, ["reworded"])


def test_a_change_that_makes_a_skill_impossible_to_bench_blocks(tmp_path, skills):
    (skills / "beta/notes.md").symlink_to(write(tmp_path / "private.md", "Outside the repository"))
    assert "leads outside" in column(run(tmp_path, skills, *SINCE, expect=1), "problem")["beta"]


# It passes whatever is asked of an answer, unless that is LATE.
LENIENT = f"""
if prompt.startswith('# Grading packet'):
    print(grades(prompt) if {LATE!r} in prompt else grades(prompt.replace('900.', '900. were late'), 'Parcels shipped'))
    sys.exit()
"""


def test_a_weaker_wording_hides_no_regression_unless_the_set_says_why(tmp_path, skills):
    add_skill(skills, "alpha", evals=cases(1, checks=[TONE], expectations=[LATE]))
    commit(skills.parent)
    add_skill(skills, "alpha", "Guess.", evals=cases(1, checks=[TONE], expectations=["Says anything"]))
    (row,) = run(tmp_path, skills, *SINCE, first=LENIENT, expect=1)["skills"]
    assert (row["verdict"], row["rebench"]["verdict"], row["rebench_reworded"]["verdict"]) == ("fail", "pass", "fail")
    assert "does not pass under the old wording" in (tmp_path / "work/collection.md").read_text("utf-8")
    assert ElementTree.parse(tmp_path / "work/collection.xml").find(".//failure") is not None
    edit_set(skills / "alpha", lambda document: document.update(test_changes=[{"case": 1, "reason": "It is meant"}]))
    assert run(tmp_path, skills, *SINCE, first=LENIENT)["skills"][0]["rebench_reworded"] is None


def test_an_easier_prompt_hides_no_regression_and_its_cost_is_shown(tmp_path, skills):
    add_skill(skills, "alpha", "Guess.", evals=cases(1, prompt="An easy one"))
    easy = "if prompt == 'An easy one': print(answer(True)); sys.exit()"
    done = cli(*arguments(tmp_path, skills, *SINCE, first=easy), expect=1)
    assert "Cost for 1 skill: 15 runs" in done.err and starts(tmp_path) == 15
    assert "Under the old wording: fail" in done.out and "SkillChange" not in done.out


def test_an_easier_input_for_a_probe_hides_no_regression(tmp_path, skills):
    probes = [{"id": "reads", "command": [sys.executable, "{SKILL}/read.py"], "files": ["evals/n.txt"]}]
    skill = add_skill(skills, "alpha", probes=probes)
    write(skill / "read.py", "float(open('n.txt').read())")
    write(skill / "evals/n.txt", "1.5")
    commit(skills.parent)
    write(skill / "evals/n.txt", "1")
    write(skill / "read.py", "float(open('n.txt').read().strip())")
    run(tmp_path, skills, *SINCE)
    write(skill / "read.py", "int(open('n.txt').read())")
    assert run(tmp_path, skills, *SINCE, expect=1)["skills"][0]["rebench_reworded"]["verdict"] == "fail"


def test_a_scaffold_script_is_a_change_only_if_it_was_edited(tmp_path, skills):
    case = add_skill(skills, "gamma", evals=[]) / "evals/week"
    write(case / "prompt.md", "---\nscaffold_script: start.sh\n---\nHow did the depot do?")
    write(case / "graders/count.md", "---\ntype: regex\npattern: '412'\n---\n")
    write(case / "start.sh", "echo 1 > n.txt")
    commit(skills.parent)
    assert run(tmp_path, skills, *SINCE)["skills"] == []
    write(case / "start.sh", "echo 2 > n.txt")
    assert "setup changed" in run(tmp_path, skills, *SINCE)["skills"][0]["changed_tests"][0]["detail"]


def test_a_skill_that_moved_into_the_named_folder_is_not_new(tmp_path, skills):
    moved = skills.rename(skills.with_name("kit"))
    add_skill(moved, "beta", "Guess.")
    result = run(tmp_path, moved, *SINCE, "--min-score", 0.1, expect=1)
    assert column(result, "change") == {"beta": "changed"}
