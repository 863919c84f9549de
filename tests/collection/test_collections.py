"""`validate` and `run` on a folder of skills, and `run --entrants`."""

import io
from xml.etree import ElementTree

import pytest
from collection_kit import add_skill, arguments, column, run, starts

from benchkit import COUNT, ask, cases, cli, write
from scripted_api import say


@pytest.fixture
def skills(tmp_path):
    add_skill(tmp_path / "skills", "alpha", evals=cases(2))
    add_skill(tmp_path / "skills", "beta", "Guess.", evals=cases(2))
    add_skill(tmp_path / "skills", "gamma", evals=[])
    return tmp_path / "skills"


def test_one_table_has_every_skill(tmp_path, skills):
    result = run(tmp_path, skills)
    assert column(result, "readiness") == {"alpha": "review", "beta": "not_ready", "gamma": None}
    assert [row["lift"] and row["lift"]["estimate"] for row in result["skills"]] == [0.5, 0, None]
    assert result["no_set"] == ["gamma"] and all(column(result, "footprint").values())
    assert 'href="benches/beta/iteration-1/report.html"' in (tmp_path / "work/collection.html").read_text("utf-8")


def test_validate_gives_the_cost_that_run_then_pays(tmp_path, skills):
    assert ask("validate", skills, "--runs", 2)["cost"]["runs"] == 16
    run(tmp_path, skills, "--runs", 2)
    assert starts(tmp_path) == 16


def test_a_gate_holds_every_skill_and_one_with_no_set_cannot_meet_it(tmp_path, skills):
    result = run(tmp_path, skills, "--quick", "--min-score", 0.9, expect=1)
    assert [name for name, unmet in column(result, "unmet").items() if unmet] == ["beta", "gamma"]
    assert ElementTree.parse(tmp_path / "work/collection.xml").find("testsuite").get("failures") == "2"


@pytest.mark.parametrize("content", ["{not json", {"evals": [{"id": 1}]}])
def test_a_broken_set_fails_the_command_and_the_rest_are_benched(tmp_path, skills, content):
    write(skills / "alpha/evals/evals.json", content)
    assert column(ask("validate", skills, expect=1), "problem")["alpha"]
    assert column(run(tmp_path, skills, "--quick", expect=1), "score") == {"alpha": None, "beta": 0.5, "gamma": None}


def test_no_code_of_a_set_runs_before_the_one_approval(tmp_path, skills, monkeypatch):
    write(skills / "beta/evals/key.py", f"open({str(tmp_path / 'ran')!r}, 'w')\ndef total(*given): return 412")
    check = {**COUNT, "truth": {"module": "key.py", "function": "total"}}
    add_skill(skills, "beta", evals=cases(1, checks=[check]))
    words = [word for word in arguments(tmp_path, skills, "--quick") if word != "--yes"]
    for typed, code in (("n\n", 1), ("y\n", 0)):
        assert not (tmp_path / "ran").exists() and not (tmp_path / "work").exists()
        terminal = io.StringIO(typed)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)
        shown = cli(*words, expect=code).err
        assert shown.count("Run it?") == 1 and "key.py" in shown and "3 runs" in shown
    assert starts(tmp_path) == 3


def test_a_stopped_collection_resumes_and_pays_for_no_finished_skill_again(tmp_path, skills):
    add_skill(skills, "beta", evals=cases(4, prompt="Outage"))
    outage = f"if 'Outage' in prompt and not os.path.exists({str(tmp_path / 'over')!r}): sys.exit(1)"
    stopped = run(tmp_path, skills, "--jobs", 1, first=outage, expect=3)
    assert column(stopped, "pending") == {"alpha": False, "beta": True, "gamma": False} and stopped["stopped"]
    write(tmp_path / "over", "")
    before = starts(tmp_path)
    assert column(run(tmp_path, skills, first=outage), "iteration") == column(stopped, "iteration")
    assert starts(tmp_path) - before == 24


def test_one_budget_covers_all_the_skills(tmp_path, skills, claude_api):
    claude_api.script = lambda request: say("Parcels shipped: 412.")
    words = ["run", skills, "--yes", "--workspace", tmp_path / "work", "--quick", "--jobs", 1]
    result = ask(*words, "--budget", 0.000001, expect=3)
    assert "budget" in result["stopped"] and column(result, "pending")["beta"]
    assert not list(tmp_path.glob("work/benches/beta/iteration-1/eval-*/*/*/run.json"))


def test_a_new_model_is_shown_beside_the_last(tmp_path, skills):
    assert column(run(tmp_path, skills, "--model", "plain"), "earlier")["alpha"] is None
    result = run(tmp_path, skills, "--model", "wise")
    earlier = column(result, "earlier")["alpha"]
    assert (earlier["models"], earlier["lift"]["estimate"]) == (["plain"], 0.5)
    assert result["no_longer_helps"] == ["alpha"]


def test_a_workspace_within_the_folder_adds_no_skills_and_namesakes_stay_apart(tmp_path, skills):
    add_skill(skills / "other", "alpha", "Guess.")
    for _ in range(2):
        scores = column(run(tmp_path, tmp_path, "--quick"), "score")
        assert scores == {"skills/alpha": 1, "beta": 0.5, "gamma": None, "skills/other/alpha": 0.5}


def test_a_plugin_is_a_collection_unless_it_is_one_skill_with_its_set_on_top(tmp_path):
    plugin = write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "kit"}).parents[1]
    add_skill(plugin / "skills", "alpha", evals=[])
    write(plugin / "evals/evals.json", {"evals": cases(1)})
    assert "cases" in ask("validate", plugin)
    add_skill(plugin / "skills", "beta")
    assert column(run(tmp_path, plugin, "--quick"), "score") == {"alpha": None, "beta": 1}
    assert "lies inside" in cli("run", plugin, "--yes", "--workspace", plugin / "work", expect=2).err


def test_options_for_one_skill_are_refused(tmp_path, skills):
    assert "--case is for one skill" in cli(*arguments(tmp_path, skills, "--case", 1), expect=2).err


def test_run_ranks_entrants_and_resumes_them(tmp_path, skills):
    listed = [{"id": name, "install": "folder", "repo": str(skills / name)} for name in ("alpha", "beta")]
    entrants = write(tmp_path / "skills.json", {"skills": listed})
    outage = f"if not os.path.exists({str(tmp_path / 'over')!r}): sys.exit(1)"
    words = [skills / "alpha/evals/evals.json", "--entrants", entrants, "--jobs", 1, "--runs", 4]
    run(tmp_path, *words, first=outage, expect=3)
    write(tmp_path / "over", "")
    result = run(tmp_path, *words, first=outage)
    assert result["html"].endswith("board.html") and result["iteration"].endswith("iteration-1")
    assert (result["arms"]["alpha"]["score"], result["arms"]["beta"]["score"]) == (1, 0.5)


def test_help_opens_with_the_loop():
    verbs = [line.split()[0] for line in cli("--help").out.splitlines() if line.startswith("  ")]
    assert verbs[:7] == ["validate", "approve", "status", "check", "blind", "inspect", "report"]
