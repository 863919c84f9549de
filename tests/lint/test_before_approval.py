"""What `validate` says about a bench before anything is spent on it."""

import json
import sys
from pathlib import Path

import pytest

from set_kit import PLAIN_CASE, SKILL_MD, make_skill, messages, review_case, review_set, write
from skill_bench.commands import main
from skill_bench.lint import validation
from skill_bench.lint.cost import Plan, cost

TOTAL = {"id": "total", "type": "number", "label": "total", "truth": {"csv": "evals/q.csv", "sum": "n"}}
LARGEST = {"id": "top", "type": "number", "label": "largest", "truth": {"csv": "evals/q.csv", "max": "n"}}


def leaks(folder, files, inputs=(), checks=(TOTAL, LARGEST)):
    files = {"evals/q.csv": "n\n7001\n314\n", **files}
    return messages(review_case(folder, files, inputs=["evals/q.csv", *inputs], checks=list(checks)), "truth-leak")


def test_a_true_value_in_the_skill_or_another_input_is_named(tmp_path):
    (in_skill,) = leaks(tmp_path / "a", {"examples/memo.md": "Dear Ann,\nWe took $7,315.00."})
    assert "the skill states 7,315" in in_skill and "examples/memo.md:2" in in_skill
    (in_input,) = leaks(tmp_path / "b", {"evals/notes.txt": "came to 7315"}, ["evals/notes.txt"])
    assert "notes.txt:1" in in_input


def test_its_source_the_set_and_longer_numbers_are_no_leak(tmp_path):
    assert leaks(tmp_path, {"a.md": "Order 173150, 7315.5", "evals/why.md": "The total is 7315"}) == []


@pytest.mark.parametrize(("line", "count"), [("Keep it to 50 words.", 0), ("Total: 50", 1)])
def test_a_round_value_counts_only_beside_its_label(tmp_path, line, count):
    assert len(leaks(tmp_path, {"SKILL.md": SKILL_MD + line}, checks=[{**TOTAL, "truth": 50}])) == count


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ({"prompt": "Save it as intro.mp4."}, "no grader can open a .mp4"),
        ({"prompt": "Make me a GIF of a cat"}, "its first frame"),
        ({"checks": [{"type": "file", "path": "*.pptx"}]}, "only its text"),
        ({"checks": [{"type": "required", "terms": ["a"], "in": "out.xls"}]}, "c1 needs the text of a .xls"),
        ({"prompt": "Cut a.mp3", "inputs": [{"path": "a.mp3", "content": ""}]}, "the .mp3 input"),
        ({"prompt": "Save it as intro.mp4.", "render": [sys.executable]}, None),
        ({"prompt": "Draw chart.png and memo.pdf, by ZIP code"}, None),
        ({"expectations": [], "checks": [{"type": "file", "path": "a.mp4"}]}, None),
    ],
)
def test_a_file_that_nobody_could_see_is_named(tmp_path, case, said):
    found = messages(review_case(tmp_path, **case), "unseen-file")
    assert [said in message for message in found] == [True] * bool(said)


def test_the_cost_is_that_of_the_plan(tmp_path):
    found = review_set(tmp_path, [{**PLAIN_CASE, "prompt": f"Case {n}"} for n in range(6)])
    last = validation.as_text(found, Plan(reused=18, disk_bytes=2_500_000)).split("\n\n")[-2]
    assert last == (
        "Cost: 18 runs (6 cases x 2 arms x 3, less 18 reused), about 1 grader and 1 inspector: 20 sub-agents. "
        "If another model now answers, the reused runs are made again too. Disk: about 3 MB."
    )


def test_a_panel_takes_three_graders(tmp_path):
    found = review_case(tmp_path, expectations=[], questions=[{"text": "Wise?", "panel": True}])
    assert cost(found.suite, Plan()).graders == 3


@pytest.mark.parametrize(("flag", "agents"), [("--quick", [1, 1, 1]), ("--smoke", [1, 0, 0])])
def test_quick_and_smoke_cost_less(tmp_path, capsys, flag, agents):
    main(["validate", str(make_skill(tmp_path, [PLAIN_CASE])), flag, "--json"])
    data = json.loads(capsys.readouterr().out)
    assert [data["cost"][key] for key in ("runs", "graders", "inspectors")] == agents
    assert {warning["code"] for warning in data["warnings"]} == {"nothing-checked", "no-trap"}


def test_what_approve_would_refuse_is_a_warning(tmp_path, capsys):
    skill = make_skill(tmp_path, [PLAIN_CASE])
    with (skill / "film.bin").open("wb") as file:
        file.truncate(2**31)
    assert main(["validate", str(skill)]) == 0
    text = capsys.readouterr().out
    assert "warning [approve-refuses]" in text and "Next: put right" in text
    assert main(["approve", str(skill), "--workspace", str(tmp_path / "bench")]) == 2


def test_the_runs_shown_are_those_that_approval_then_leaves_to_make(tmp_path, capsys):
    def ask(*words):
        main([*map(str, words), "--json"])
        return json.loads(capsys.readouterr().out)

    skill = make_skill(tmp_path, [{"prompt": "Sum it", "checks": [{"type": "required", "terms": ["total"]}]}])
    scope = [skill, "--workspace", tmp_path / "bench", "--runs", 2, "--runner", "subagents", "--model", "m"]
    assert ask("validate", *scope)["cost"]["runs"] == 4 and not (tmp_path / "bench").exists()
    iteration = ask("approve", *scope)["iteration"]
    for run in ask("status", iteration)["runs"]:
        write(Path(run["folder"]) / "answer.md", "The total is 5.")
    ask("check", iteration)
    write(skill / "SKILL.md", SKILL_MD + "Be brief.")
    shown = ask("validate", *scope)["cost"]
    assert (shown["runs"], shown["reused"], ask("approve", *scope)["pending"]) == (2, 2, 2)
