"""From failures to a brief, and from a fix to the bar, through the command line."""

import json
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from benchkit import (
    BOASTFUL,
    COUNT,
    FIX,
    LATE,
    RIGHT,
    SKILL_MD,
    TONE,
    WRONG,
    answer_all,
    answers_in,
    approve,
    ask,
    bench,
    cases,
    cli,
    grade_all,
    make_skill,
    says_late,
    write,
)  # fmt: skip


def right(run):
    return f"{RIGHT} Some parcels were late. Reference {run['id']}."


def wrong_at(case, text=WRONG, runs=(1, 2, 3)):
    return lambda run: text if run["case"] == case and run["run"] in runs else right(run)


def edited(folder, evals=None):
    skill = make_skill(folder, evals or cases(2))
    write(skill / "SKILL.md", SKILL_MD.replace(FIX["old"], FIX["new"]))
    return skill


def file_brief(iteration, *fixes, expect=0):
    write(iteration / "brief.json", {"fixes": list(fixes)})
    return cli("brief", iteration, expect=expect)


def settle(old, new, answer=right, grade=says_late):
    """Runs --confirm to its end. Returns the result, and the runs and packets that it took."""
    runs, packets = [], []
    while (done := cli("rebench", old, new, "--confirm", "--json", expect=None)).code == 3:
        runs += answer_all(new, answer)
        cli("check", new)
        cli("blind", new)
        packets += grade_all(new, grade)
        cli("report", new)
    return done.data, runs, packets


def junit_is_green(iteration):
    suite = ET.parse(iteration / "rebench.xml").find("testsuite")
    return suite.get("failures") == suite.get("errors") == "0"


@pytest.fixture
def old(tmp_path):
    """Case 1 miscounts in every run."""
    return bench(make_skill(tmp_path, cases(2)), wrong_at(1))


def test_a_draft_holds_the_evidence_and_is_never_overwritten(old):
    cli("brief", old, expect=3)
    draft = json.loads((old / "brief.json").read_text("utf-8"))
    [fix] = draft["fixes"]
    assert fix["failures"][0]["passed"] == "0 of 3 with the skill, 0 of 3 without"
    assert "900" in fix["failures"][0]["evidence"][0]
    assert fix["likely_lines"][0]["text"].startswith("Count the parcels")
    fix["cause"] = "half written"
    write(old / "brief.json", draft)
    cli("brief", old, expect=3)
    assert "half written" in (old / "brief.json").read_text("utf-8")


def test_a_brief_waits_for_the_bench_and_a_clean_one_needs_none(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    waiting = approve(skill)
    assert "status" in cli("brief", waiting, expect=3).out
    assert not (waiting / "brief.json").exists()
    assert "no failure" in cli("brief", bench(skill, right)).out


def test_a_verified_brief_stands_alone_and_a_spoilt_one_withdraws_its_patch(old, tmp_path):
    file_brief(old, FIX)
    page = (old / "brief.md").read_text("utf-8")
    assert all(part in page for part in ("How did depot 1 do?", "900", "at line 8", FIX["new"], "invite boasts"))
    assert "+Leave out returns.\n" in (old / "brief.patch").read_text("utf-8")
    assert (tmp_path / "parcel-notes/SKILL.md").read_text("utf-8") == SKILL_MD
    file_brief(old, {**FIX, "old": "Be long."}, expect=1)
    assert (old / "brief.patch").read_bytes() == b""


def test_a_fix_passes_in_every_view(old, tmp_path):
    file_brief(old, FIX)
    new = bench(edited(tmp_path), right)
    result = ask("rebench", old, new)
    assert (result["wording"], result["warnings"]) == ({"F1": "applied"}, [])
    assert [line["account"] for line in result["lines"]] == ["held 3 of 3"] * 2
    assert result["new"]["footprint"]["bundle_tokens"] > result["old"]["footprint"]["bundle_tokens"]
    assert junit_is_green(new)
    for view in ("rebench.md", "rebench.html"):
        assert "900" in (new / view).read_text("utf-8")


def test_a_guard_may_add_a_case(old, tmp_path):
    guarded = {**FIX, "guard": [{"case": 3, "item": "count", "risk": "Drops real parcels"}]}
    assert "Add it there first" in file_brief(old, guarded, expect=1).out
    skill = edited(tmp_path, cases(3))
    file_brief(old, guarded)
    assert "new, to be approved" in (old / "brief.md").read_text("utf-8")
    cli("rebench", old, bench(skill, wrong_at(3)), expect=1)
    cli("rebench", old, bench(edited(tmp_path), right), expect=1)
    cli("rebench", old, bench(edited(tmp_path, cases(3)), right, options=["--no-reuse"]))


def test_an_added_guard_cannot_be_weakened_after_the_brief_is_verified(old, tmp_path):
    def guarded(most):
        return edited(tmp_path, cases(2, checks=[COUNT, TONE, {"id": "short", "type": "length", "max": most}]))

    guarded(5)
    file_brief(old, {**FIX, "guard": [{"case": 1, "item": "short", "risk": "More words"}]})
    new = bench(guarded(500), right)
    assert "case 1, short has changed since the brief" in cli("rebench", old, new, expect=1).out
    cli("brief", old)
    cli("rebench", old, new)


def test_a_guard_whose_id_has_passed_to_another_expectation_is_refused(tmp_path):
    old = bench(make_skill(tmp_path, cases(1, expectations=[LATE])), wrong_at(1, f"{WRONG} Some were late."))
    fix = {**FIX, "guard": [{"case": 1, "item": "e1", "risk": "Needless warnings"}]}
    edited(tmp_path, cases(1, expectations=["Gives no needless warning", LATE]))
    assert "was another expectation" in file_brief(old, fix, expect=1).out
    edited(tmp_path, cases(1, expectations=[LATE, "Gives no needless warning"]))
    file_brief(old, fix)


@pytest.mark.parametrize("critical", [False, True])
def test_a_confirming_run_that_breaks_a_guard_or_a_critical_item_blocks(tmp_path, critical):
    evals = cases(2, checks=[COUNT, {**TONE, "critical": critical}])
    old = bench(make_skill(tmp_path, evals), wrong_at(1, runs=[1]))
    file_brief(old, {**FIX, "guard": [{"case": 2, "item": "count", "risk": "Drops parcels"}]} if critical else FIX)
    result, _, _ = settle(
        old, bench(edited(tmp_path, evals), right), lambda run: BOASTFUL if run["arm"] == "with_skill" else RIGHT
    )
    assert result["verdict"] == "fail" and [(each["case"], each["item"]) for each in result["regressions"]] == [
        (1, "tone")
    ]


def test_stored_answers_that_are_judged_again_are_no_identical_repeats(tmp_path):
    old = bench(make_skill(tmp_path, cases(2)), wrong_at(1, runs=[1]))
    file_brief(old, FIX)
    new = bench(edited(tmp_path), right)
    assert settle(old, new)[0]["verdict"] == "pass"
    assert ask("check", new)["flags"] == []


def fixed_rare_bug(tmp_path, *fixes, first=right, **fields):
    """Case 1 miscounted once, so --confirm reruns it."""
    evals = cases(1, **fields)
    old = bench(make_skill(tmp_path, evals), lambda run: first(run).replace("412", "900" if run["run"] == 1 else "412"))
    file_brief(old, *fixes)
    return old, bench(edited(tmp_path, evals), right)


def test_a_confirming_run_that_shows_another_fixs_bug_blocks(tmp_path):
    boast = [{"case": 1, "item": "tone"}]
    guard = [{"case": 1, "item": "e1", "risk": "Drops the warning"}]
    other = {**FIX, "id": "F2", "old": "# Parcel notes", "new": "# Plain notes", "failures": boast, "acceptance": boast}
    fixes = {**FIX, "guard": guard}, {**other, "guard": guard}
    old, new = fixed_rare_bug(tmp_path, *fixes, first=lambda run: f"{right(run)} Flawless.", expectations=[LATE])
    assert settle(old, new, lambda run: f"{right(run)} Flawless.")[0]["verdict"] == "fail"


@pytest.mark.parametrize("critical", [False, True])
def test_a_stricter_grader_of_confirming_runs_sees_both_versions_and_blocks_nothing(tmp_path, critical):
    fix = FIX if critical else {**FIX, "guard": [{"case": 1, "item": "e1", "risk": "Drops the warning"}]}
    old, new = fixed_rare_bug(tmp_path, fix, expectations=[{"id": "e1", "text": LATE, "critical": critical}])
    result, _, packets = settle(old, new, grade=lambda *_: {"verdict": "fail", "absent": True})
    assert result["verdict"] == "pass" and len(packets[0]["answers"]) == 3 + 8


def test_a_guard_that_no_grader_could_judge_in_confirming_runs_gives_no_pass(tmp_path):
    fix = {**FIX, "guard": [{"case": 1, "item": "e1", "risk": "Drops the warning"}]}
    old, new = fixed_rare_bug(tmp_path, fix, expectations=[LATE])
    cli("rebench", old, new, "--confirm", expect=3)
    answer_all(new, right)
    cli("check", new)
    cli("blind", new)
    for _ in range(3):
        grade_all(new, lambda *_: {"verdict": "great"})
        cli("report", new, expect=None)
    assert "blind --force" in cli("rebench", old, new, "--confirm", expect=1).out


def test_a_run_withdrawn_as_blocked_takes_its_confirming_copy_with_it(old, tmp_path):
    new = approve(edited(tmp_path))
    runs = answer_all(new, wrong_at(2, runs=[1]))
    cli("check", new)
    cli("rebench", old, new, "--confirm", expect=3)
    (slip,) = (run for run in runs if (run["case"], run["run"]) == (2, 1))
    cli("check", new, "--blocked", slip["id"], expect=3)
    answer_all(new, right)
    cli("check", new)
    cli("rebench", old, new)


def test_the_report_names_the_iteration_that_a_fix_must_be_held_to(old, tmp_path):
    failed = bench(edited(tmp_path), wrong_at(2))
    cli("rebench", old, failed, expect=1)
    approve(edited(tmp_path), "--smoke")
    new = bench(edited(tmp_path), right)
    [job] = ask("inspect", new, expect=3)["inspections"]
    write(Path(job["findings"]), {"bugs": []})
    cli("inspect", new)
    assert f"rebench {old} " in cli("report", new).out.splitlines()[-1]


def test_a_brief_counts_only_as_verified(old, tmp_path):
    file_brief(old, FIX)
    new = bench(edited(tmp_path), wrong_at(1))
    (old / "brief.json").unlink()
    cli("rebench", old, new, expect=1)
    write(old / "brief.json", {"fixes": [{"class": "grey_area", "failures": FIX["failures"]}]})
    assert "has not been verified" in cli("rebench", old, new, expect=1).out


def test_only_a_verified_test_set_issue_excuses_a_removed_case(old, tmp_path):
    new = bench(edited(tmp_path, cases(2)[1:]), right)
    issue = {"class": "test_set_issue", "failures": [{"case": 1}]}
    write(old / "brief.json", {"fixes": [issue]})
    cli("rebench", old, new, expect=1)
    assert not junit_is_green(new)
    file_brief(old, issue)
    cli("rebench", old, new)


def test_changed_inputs_and_python_block_but_a_second_function_does_not(tmp_path):
    source = "def short(answer):\n    return len(answer) < 200\n"

    def benched(code, rows):
        check = {"id": "short", "type": "python", "module": "evals/own.py", "function": "short"}
        skill = make_skill(tmp_path, cases(1, checks=[check], files=[{"path": "a.csv", "content": rows}]))
        write(skill / "evals/own.py", code)
        return bench(skill, right, options=["--runs", 1])

    old = benched(source, "1")
    cli("rebench", old, benched(source + "def other(answer):\n    return True\n", "1"))
    assert "Python code changed" in cli("rebench", old, benched(source.replace("200", "999"), "1"), expect=1).out
    assert "input files changed" in cli("rebench", old, benched(source, "2"), expect=1).out


def test_nothing_unfinished_passes(old, tmp_path):
    skill = edited(tmp_path)
    waiting = approve(skill)
    assert ask("rebench", old, waiting, expect=3)["verdict"] == "undecided"
    assert not junit_is_green(waiting)
    smoke = approve(skill, "--smoke", "--runs", 3)
    answer_all(smoke, right)
    cli("check", smoke)
    assert "smoke test" in cli("rebench", old, smoke, "--confirm", expect=1).out


def test_fewer_runs_are_topped_up(old, tmp_path):
    new = bench(edited(tmp_path), right, options=["--runs", 1])
    assert ask("rebench", old, new, "--strict", expect=1)["verdict"] == "undecided"
    result, runs, _ = settle(old, new)
    assert (result["verdict"], len(runs)) == ("pass", 4)


def test_swapped_or_equal_iterations_are_refused(old, tmp_path):
    new = bench(edited(tmp_path), right)
    assert "older first" in cli("rebench", new, old, expect=2).err
    cli("rebench", old, old, expect=2)


def test_a_slip_costs_three_runs_and_stays_out_of_the_lift(old, tmp_path):
    new = bench(edited(tmp_path), wrong_at(2, BOASTFUL, runs=[2]))
    report = ask("report", new)
    assert ask("rebench", old, new, "--strict", expect=1)["regressions"][0]["may_be_noise"]
    for _ in range(2):
        cli("rebench", old, new, expect=3)
    result, runs, _ = settle(old, new)
    assert [(run["case"], run["arm"], run["run"]) for run in runs] == [(2, "with_skill", n) for n in (4, 5, 6)]
    assert (result["verdict"], result["items"][3]["standing"]) == ("pass", "flaky")
    assert all(ask("report", new)[part] == report[part] for part in ("lift", "arms"))


def test_a_real_break_is_confirmed_against_the_old_skill(old, tmp_path):
    def answer(run):
        skill = next(Path(run["folder"]).rglob("SKILL.md"), None)
        return BOASTFUL if skill and "returns" in skill.read_text("utf-8") and run["case"] == 2 else right(run)

    new = bench(edited(tmp_path), wrong_at(2, BOASTFUL, runs=[1, 2]))
    result, runs, _ = settle(old, new, answer)
    assert [(row["case"], row["item"]) for row in result["regressions"]] == [(2, "tone")]
    assert sorted(run["arm"] for run in runs) == ["old_skill"] * 3 + ["with_skill"] * 7


def test_a_stricter_grader_sees_both_versions_in_each_packet(tmp_path):
    def harsh(text, item):
        return {"verdict": "fail", "absent": True}

    evals = cases(1, expectations=[LATE])
    old = bench(make_skill(tmp_path, evals), lambda run: f"{right(run)} Earlier.")
    new = bench(edited(tmp_path, evals), right, harsh)
    cli("rebench", old, new, expect=1)
    result, _, packets = settle(old, new, lambda run: right(run) + " Earlier." * (run["arm"] == "old_skill"), harsh)
    assert result["verdict"] == "pass"
    earlier = [sum("Earlier" in text for text in answers_in(packet).values()) for packet in packets]
    assert earlier == [3, 3]


def test_a_stricter_test_is_not_the_skills_regression(tmp_path):
    old = bench(make_skill(tmp_path, cases(1)), right)
    new = bench(edited(tmp_path, cases(1, checks=[COUNT, {**TONE, "terms": ["flawless", "late"]}])), right)
    assert "stricter" in cli("rebench", old, new, "--strict", expect=1).out
    assert settle(old, new)[0]["verdict"] == "pass"


def test_another_model_must_show_the_bug_in_the_old_skill(old, tmp_path):
    file_brief(old, FIX)
    new = bench(edited(tmp_path), right, options=["--model", "larger"])
    assert "model changed" in cli("rebench", old, new, "--strict", expect=1).out
    result, runs, _ = settle(old, new, lambda run: WRONG)
    assert (result["verdict"], [run["arm"] for run in runs]) == ("pass", ["old_skill"] * 3)


def test_a_bug_that_another_model_never_shows_proves_no_fix_and_the_way_on_is_named(old, tmp_path):
    file_brief(old, FIX)
    new = bench(edited(tmp_path), right, options=["--model", "larger"])
    cli("rebench", old, new, expect=3)
    answer_all(new, right)
    cli("check", new)
    assert "Bench the old version on this model" in ask("rebench", old, new, expect=1)["next"]


def test_a_failed_iteration_is_not_laundered_silently(old, tmp_path):
    skill = edited(tmp_path)
    broken = bench(skill, wrong_at(2, BOASTFUL))
    cli("rebench", old, broken, expect=1)
    assert "still fails" in cli("rebench", broken, bench(skill, wrong_at(2, BOASTFUL)), expect=1).out
    again = bench(skill, right)
    assert "failed its own re-bench" in cli("rebench", broken, again).out
    assert "same skill failed" in cli("rebench", old, again).out


def test_confirming_runs_can_be_done_unattended(tmp_path):
    agent = write(
        tmp_path / "agent.py",
        "import os, pathlib\n"
        "skill = os.environ['SKILL_BENCH_SKILL']\n"
        "changed = skill and 'returns' in pathlib.Path(skill, 'SKILL.md').read_text()\n"
        f"print({BOASTFUL!r} if changed else {RIGHT!r})\n",
    )
    run = ("--agent-command", f'"{sys.executable}" "{agent}"')
    before = approve(make_skill(tmp_path, cases(1)), "--runner", "command", "--runs", 2)
    cli("run", before, *run)
    after = approve(edited(tmp_path, cases(1)), "--runner", "command", "--runs", 2)
    cli("run", after, *run)
    cli("rebench", before, after, "--confirm", expect=3)
    cli("run", after, *run)
    [regression] = ask("rebench", before, after, "--confirm", expect=1)["regressions"]
    assert regression["confirming"] == {"old": {"passed": 6, "of": 6}, "new": {"passed": 0, "of": 10}}


def test_a_value_that_falls_without_changing_a_verdict_blocks(tmp_path):
    write(tmp_path / "parcel-notes/evals/mark.py", "def mark(answer):\n    return float(answer)\n")
    skill = make_skill(tmp_path, cases(1, checks=[{"type": "python", "module": "evals/mark.py", "function": "mark"}]))
    old, new = (bench(skill, lambda run, mark=mark: mark, options=[]) for mark in ("0.9", "0.1"))
    assert "mean value fell from 0.90 to 0.10" in ask("rebench", old, new, expect=1)["regressions"][0]["note"]


def test_another_skill_is_refused_unless_it_is_a_renaming(old, tmp_path):
    skill = edited(tmp_path).rename(tmp_path / "crate-notes")
    write(skill / "SKILL.md", SKILL_MD.replace("parcel-notes", "crate-notes"))
    write(skill / "evals/evals.json", {"evals": cases(2)})
    new = bench(skill, right)
    assert "--renamed" in cli("rebench", old, new, expect=2).err
    assert cli("rebench", old, new, "--renamed").out.startswith("crate-notes: pass")


def test_an_unchanged_skill_cannot_pass_its_brief_by_luck(old, tmp_path):
    file_brief(old, FIX)
    assert "has not changed" in cli("rebench", old, bench(tmp_path / "parcel-notes", right), expect=1).out


def test_an_oversize_brief_is_refused(old):
    with (old / "brief.json").open("wb") as file:
        file.truncate(2**31)
    assert "larger than 8 MB" in cli("brief", old, expect=2).err


def test_one_entry_of_a_draft_can_be_classed_alone(tmp_path):
    old = bench(make_skill(tmp_path, cases(2)), lambda run: WRONG if run["case"] == 1 else BOASTFUL)
    cli("brief", old, expect=3)
    first, second = json.loads((old / "brief.json").read_text("utf-8"))["fixes"]
    assert "not classified" in file_brief(old, {**first, "class": "test_set_issue"}, second).out
    evals = [*cases(1, checks=[TONE]), cases(2)[1]]
    cli("rebench", old, bench(make_skill(tmp_path, evals), lambda run: WRONG if run["case"] == 1 else BOASTFUL))
