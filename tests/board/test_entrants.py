"""Entrants, from local repositories and packages only."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import scripted_agent
from benchkit import answer_all, ask, cases, cli, make_skill, write
from board_kit import FAULTS, enter, make_key, make_roster, play, write_skill

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_npx = pytest.mark.skipif(not shutil.which("npx"), reason="npx is not installed")

INSTALLER = """#!/usr/bin/env node
const fs = require("fs"), folder = ".claude/skills/from-npm";
fs.mkdirSync(folder, {recursive: true});
fs.writeFileSync(folder + "/SKILL.md", "---\\nname: from-npm\\ndescription: d\\n---\\nGo.");
fs.writeFileSync(folder + "/seen.json", JSON.stringify({args: process.argv.slice(2), env: process.env}));
"""
STAND_IN_FOR_NPX = """#!{python}
import shutil, sys
assert sys.argv[1:4] == ["--yes", "skills", "add"]
shutil.copytree(sys.argv[4] + "/skills", ".claude/skills")
"""


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path)


def commit(repo):
    def git(*words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.run(["git", *identity, *words], cwd=repo, check=True, capture_output=True, text=True).stdout

    for words in (["init"], ["add", "-A"], ["commit", "-m", "change"]):
        git(*words)
    return git("rev-parse", "HEAD").strip()


def package(folder, installer):
    write(folder / "package/package.json", {"name": "survey-kit", "version": "1.2.3", "bin": "cli.js"})
    write(folder / "package/cli.js", installer).chmod(0o755)
    with tarfile.open(folder / "kit.tgz", "w:gz") as archive:
        archive.add(folder / "package", "package")
    return {"id": "kit", "install": "npm", "repo": "kit.tgz"}


def frozen(approval, name):
    return (Path(approval["iteration"]) / "skill" / name).read_text("utf-8")


def refusal(key, roster):
    said = cli("approve", key, "--entrants", roster, "--workspace", roster.parent / "work", expect=2).err
    assert not list((roster.parent / "work").glob("iteration-*"))
    return said


def test_folders_become_arms_beside_a_baseline_that_is_added(tmp_path, key):
    write(tmp_path / "one/evals/key.json", "{}")
    approval = enter(key, make_roster(tmp_path, "one", "two"))
    runs = ask("status", approval["iteration"])["runs"]
    assert sorted(run["arm"] for run in runs) == ["one"] * 3 + ["two"] * 3 + ["without_skill"] * 3
    given = {
        (run["arm"], path.parent.name) for run in runs for path in Path(run["folder"]).rglob("*.*") if path.is_file()
    }
    assert given == {("one", "one"), ("two", "two")}


def test_the_published_list_loads_as_it_is(shared_data):
    folder = shared_data / "seo-skill-bench"
    found = ask("validate", folder / "manifest.json", "--entrants", folder / "skills.json")
    assert [each["install"] for each in found["entrants"]] == ["none", *["git"] * 7, "npm", "git"]
    assert (found["cost"]["runs"], found["cost"]["graders"]) == (30, 12)
    assert "ignored-key" not in {warning["code"] for warning in found["warnings"]}


def test_validate_shows_each_command_and_starts_nothing(tmp_path, key, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    roster = make_roster(
        tmp_path,
        {"id": "a", "install": "git-skill-md", "repo": "acme/survey", "ref": "v2"},
        {"id": "b", "install": "skills-cli", "repo": "acme/kit"},
        {"id": "c", "install": "npm", "repo": "@acme/kit@1.0.0", "comit": "x"},
    )
    said = cli("validate", key, "--entrants", roster).out
    for line in (
        "git clone --quiet --no-checkout -- https://github.com/acme/survey ../source",
        "git -C ../source checkout --quiet v2 --",
        "npx --yes skills add ../source",
        "npx --yes @acme/kit@1.0.0 init --yes",
        "the key 'comit' is ignored",
        "Cost: 12 runs (1 case x 4 arms x 3) and about 4 graders: 16 sub-agents.",
        f"--entrants {roster}",
    ):
        assert line in said


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"install": "gti"}, "'install' must be one of"),
        ({"install": "folder", "repo": "nowhere"}, "there is no folder"),
        ({"install": "folder", "repo": "one", "path": "../key"}, "inside 'repo'"),
        ({"install": "folder", "repo": "one", "ref": "v1"}, "only a repository"),
        ({"install": "git"}, "needs a 'repo'"),
        ({"install": "git", "repo": "--version"}, "OWNER/NAME"),
        ({"install": "git", "repo": "https://me:secret@example.com/x"}, "no password"),
        ({"install": "git", "repo": "one", "ref": "--force"}, "'ref' must be"),
        ({"install": "npm", "repo": "two words"}, "NAME@VERSION"),
        ({"install": "none", "repo": "one"}, "installs nothing"),
        ({"id": "ONE!", "install": "folder", "repo": "one"}, "the folder 'one'"),
        ({"id": "..", "install": "folder", "repo": "one"}, "needs an 'id'"),
        ({"id": "with_skill", "install": "folder", "repo": "one"}, "meaning of its own"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, key, entry, words):
    roster = make_roster(tmp_path, "one", {"id": "bad", **entry})
    assert words in cli("validate", key, "--entrants", roster, expect=1).out


@pytest.mark.parametrize("document", ["", "{}", '{"skills": []}', "[3]", '[{"id": "a", "install": "none"}]'])
def test_a_list_without_a_skill_is_refused(tmp_path, key, document):
    assert "skills.json" in refusal(key, write(tmp_path / "skills.json", document))


def test_ids_are_made_safe_as_folder_names(tmp_path, key):
    entries = [{"id": name, "install": "folder", "repo": "one"} for name in ("../Acme/Kit v2", "CON")]
    approval = enter(key, make_roster(tmp_path, "one", *entries))
    assert sorted(os.listdir(Path(approval["iteration"]) / "skill")) == ["acme-kit-v2", "con-skill", "one"]


def test_copies_of_a_skill_count_once_and_namesakes_are_kept_apart(tmp_path, key):
    for place, body in (("a", "First."), ("b", "First."), ("c", "Second.")):
        write_skill(tmp_path / "pack" / place, "survey", body)
    approval = enter(key, make_roster(tmp_path, {"id": "pack", "install": "folder", "repo": "pack"}))
    assert approval["entrants"][0]["skills"] == ["survey", "survey-2"]
    assert "Second." in frozen(approval, "pack/survey-2/SKILL.md")


@needs_git
def test_a_repository_is_pinned_at_its_head_or_its_ref(tmp_path, key):
    write_skill(tmp_path / "repo/skills/other", "other")
    write_skill(tmp_path / "repo/skills/survey", "survey", "Old.")
    old = commit(tmp_path / "repo")
    write_skill(tmp_path / "repo/skills/survey", "survey", "New.")
    new = commit(tmp_path / "repo")
    entry = {"install": "git", "repo": "repo"}
    roster = make_roster(
        tmp_path, {"id": "new", **entry}, {"id": "old", "ref": old[:8], "path": "skills/survey", **entry}
    )
    approval = enter(key, roster)
    got = [(each["pin"], each["skills"]) for each in approval["entrants"][:2]]
    assert got == [(f"commit {new}", ["other", "survey"]), (f"commit {old}", ["survey"])]
    assert "Old." in frozen(approval, "old/survey/SKILL.md")


@needs_git
def test_an_install_that_fails_or_yields_no_skill_is_an_error(tmp_path, key):
    write(tmp_path / "repo/README.md", "Soon.")
    roster = make_roster(tmp_path, {"id": "empty", "install": "git", "repo": "repo"})
    assert "entrant empty: `git clone" in refusal(key, roster)
    commit(tmp_path / "repo")
    assert "yields no SKILL.md" in refusal(key, roster)


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="links need rights there")
def test_a_repository_cannot_link_to_a_skill_outside_it(tmp_path, key):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/borrowed").symlink_to(write_skill(tmp_path / "private", "private"))
    commit(tmp_path / "repo")
    assert "leads outside" in refusal(key, make_roster(tmp_path, {"id": "a", "install": "git", "repo": "repo"}))


@needs_git
def test_a_corrected_key_rescores_every_stored_run_and_fetches_nothing(tmp_path, key):
    pinned = commit(write_skill(tmp_path / "repo", "survey"))
    roster = make_roster(tmp_path, "one", {"id": "remote", "install": "git", "repo": "repo"})
    counts = {"one": [4, 4, 4], "remote": [6, 6, 6], "without_skill": [2, 2, 2]}
    _, before = play(enter(key, roster), counts)
    commit(write_skill(tmp_path / "repo", "survey", "Moved on."))
    approval = enter(make_key(tmp_path, FAULTS[:4]), roster)
    assert (approval["pending"], approval["reused"]) == (0, dict.fromkeys(counts, 3))
    assert (approval["entrants"][1]["pin"], approval["entrants"][1]["kept_from"]) == (f"commit {pinned}", "iteration-1")
    _, after = play(approval, counts)
    assert [[row["components"]["detection"] for row in board["entrants"]] for board in (before, after)] == [
        [0.75, 0.5, 0.25],
        [1, 1, 0.5],
    ]
    afresh = enter(key, roster, "--no-reuse")
    assert [each["changed_since"] for each in afresh["entrants"]] == [None, "iteration-2", None]


def test_a_mistyped_group_does_not_drop_the_rubric_silently(key):
    write(key, key.read_text("utf-8").replace('"id": "roof"', '"id": "roof", "group": "detecton"'))
    (warning,) = (each for each in ask("validate", key)["warnings"] if each["code"] == "no-rubric")
    assert "detection" in warning["message"]


def test_more_runs_add_to_the_stored_ones(tmp_path, key):
    roster = make_roster(tmp_path, "one")
    play(enter(key, roster), {"one": (6, 7, 8), "without_skill": (1, 2, 3)})
    more = enter(key, roster, "--runs", 5)
    assert (more["reused"], more["pending"]) == ({"one": 3, "without_skill": 3}, 4)


def test_an_overrule_follows_its_answer_until_its_item_changes(tmp_path, key):
    counts = {"one": (1, 1, 1), "two": (2, 2, 2), "without_skill": (1, 2, 3)}
    first, _ = play(enter(key, make_roster(tmp_path, "one")), counts)
    for item in ("drain", "porch"):
        cli("overrule", first, "--case", 1, "--arm", "one", "--run", 2, "--item", item, "--verdict=pass", "--reason=So")
    make_key(tmp_path, FAULTS[:-1])
    said = cli("approve", key, "--entrants", make_roster(tmp_path, "one", "two"), "--workspace", tmp_path / "work").out
    assert "1 overrule on those answers lapsed" in said
    _, board = play({"iteration": tmp_path / "work/iteration-2"}, counts)
    (one,) = (entrant for entrant in board["entrants"] if entrant["id"] == "one")
    assert [round(run["components"]["detection"] * 7) for run in one["runs"]] == [1, 2, 1]


def test_a_board_whose_grades_were_all_refused_says_how_to_ask_again(tmp_path, key):
    iteration = Path(enter(key, make_roster(tmp_path, "one"))["iteration"])
    answer_all(iteration)
    cli("check", iteration)
    cli("blind", iteration)
    for _ in range(3):
        for packet in ask("status", iteration)["packets"]:
            write(Path(packet["grades"]), "{}")
        said = cli("board", iteration, expect=None).out
    assert "blind --force" in said.splitlines()[-1]


@needs_git
def test_a_key_in_an_entrants_repository_is_kept_from_its_runs(tmp_path):
    key = make_key(write_skill(tmp_path / "repo", "one"))
    commit(tmp_path / "repo")
    make_key(tmp_path / "repo", FAULTS[:3])
    approval = enter(key, make_roster(tmp_path, {"id": "one", "install": "git", "repo": "repo"}))
    assert [path.name for path in Path(approval["iteration"], "skill").rglob("*.*")] == ["SKILL.md"]


def test_a_bare_name_that_is_also_a_local_package_is_not_guessed_at(tmp_path, key):
    write(tmp_path / "kit/package.json", {"name": "kit"})
    roster = make_roster(tmp_path, {"id": "kit", "install": "npm", "repo": "kit"})
    assert "./kit" in cli("validate", key, "--entrants", roster, expect=1).out


def test_an_edited_folder_is_named_and_alone_runs_again(tmp_path, key):
    roster = make_roster(tmp_path, "one", "two")
    play(enter(key, roster), dict.fromkeys(("one", "two", "without_skill"), (1, 2, 3)))
    write_skill(tmp_path / "two", "two", "Edited.")
    said = cli("approve", key, "--entrants", roster, "--workspace", tmp_path / "work").out
    assert said.count("CHANGED since iteration-1") == 1
    assert {run["arm"] for run in ask("status", tmp_path / "work/iteration-2")["runs"]} == {"two"}


@needs_npx
def test_a_package_installs_in_a_scratch_home_without_the_users_secrets(tmp_path, key, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    approval = enter(key, make_roster(tmp_path, package(tmp_path, INSTALLER)))
    seen = json.loads(frozen(approval, "kit/from-npm/seen.json"))
    assert (approval["entrants"][0]["pin"], seen["args"]) == ("survey-kit@1.2.3", ["init", "--yes"])
    assert "ANTHROPIC_API_KEY" not in seen["env"]
    assert not Path(seen["env"]["HOME"]).exists()


def test_no_installer_runs_for_a_set_with_errors(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    broken = write(tmp_path / "evals.json", {"evals": [{"prompt": "Survey it."}]})
    assert "nothing is tested" in refusal(broken, make_roster(tmp_path, package(tmp_path, INSTALLER)))


@needs_git
@needs_npx
@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for npx is a script")
def test_the_skills_cli_is_given_a_pinned_clone(tmp_path, key, monkeypatch):
    write(tmp_path / "bin/npx", STAND_IN_FOR_NPX.format(python=sys.executable)).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    write_skill(tmp_path / "repo/skills/survey", "survey")
    pinned = commit(tmp_path / "repo")
    entrant = enter(key, make_roster(tmp_path, {"id": "a", "install": "skills-cli", "repo": "repo"}))["entrants"][0]
    assert (entrant["pin"], entrant["skills"]) == (f"commit {pinned}", ["survey"])


def test_the_cost_shown_leaves_out_the_work_already_done(tmp_path):
    skill = make_skill(tmp_path, cases(5))
    entrants = [{"id": "ours", "install": "folder", "repo": str(skill)}, {"id": "none", "install": "none"}]
    roster = write(tmp_path / "entrants.json", {"skills": entrants})
    outage = f"if number > 7 and not os.path.exists({str(tmp_path / 'over')!r}): sys.exit(1)"
    command = scripted_agent.command(tmp_path / "log", outage)
    words = ["run", skill, "--entrants", roster, "--yes", "--workspace", tmp_path / "work", "--jobs", 1]
    assert "Cost: 30 runs" in cli(*words, "--agent-command", command, expect=3).err
    write(tmp_path / "over", "")
    before = len(scripted_agent.starts(tmp_path / "log"))
    assert "Cost: 23 runs" in cli(*words, "--agent-command", command).err
    assert len(scripted_agent.starts(tmp_path / "log")) - before == 23
