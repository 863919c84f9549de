"""What a report leads with, and what it refuses to claim."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchkit import COUNT, RIGHT, answer_all, approve, ask, bench, cases, cli, make_skill, write
from skill_bench.bugs.records import Assessment, Bug, Evidence, ProbeResult
from skill_bench.report import gates, report_html, report_json, report_junit, report_text, reporting, verdict
from skill_bench.workspace.iteration import Iteration
from skill_bench.workspace.results import collect

CRASHES_ON_WORDS = {"id": "mine", "type": "python", "module": "evals/mine.py", "function": "judge"}
MASKED = Bug(
    "b1", "Returns are counted", "critical", "masked", "SKILL.md", 7, "Count the parcels", "The count is too high",
    (Evidence("masked", "I left out the returns", 1, 2),),
)  # fmt: skip


def built(path, change=lambda result: result):
    iteration = Iteration(path)
    return reporting.build(iteration, [change(result) for result in collect(iteration)])


def page_of(report, path):
    """The page's body."""
    return dict(report_html.pages(report, Iteration(path)))["report.html"].decode().partition("<body>")[2]


def banner(report, path):
    return re.search(r'class="lead (\w*)"', page_of(report, path))[1]


@pytest.fixture
def clean(tmp_path):
    return bench(make_skill(tmp_path, cases(3)))


@pytest.fixture
def patchy(tmp_path):
    """Two answers in three crash the check with the skill. As failures, they would leave the arms level."""
    skill = make_skill(tmp_path, cases(4, checks=[CRASHES_ON_WORDS]))
    write(skill / "evals/mine.py", "def judge(answer):\n    return int(answer or 0) == 412\n")
    return bench(skill, lambda run: "412" if run["run"] == 1 else "Sorry." if run["arm"] == "with_skill" else "1")


def test_the_first_line_says_what_is_missing_and_what_to_do(patchy):
    report, text = ask("report", patchy), cli("report", patchy).out
    first = text.splitlines()[0]
    assert first.startswith("parcel-notes: review") and "8 items in error" in first and "approve again" in first
    assert report["lift"]["verdict"] == "inconclusive" and report["lift"]["low"] < 0
    assert "with_skill 100% (could be 33% to 100%)" in text and "no item failed" not in text.lower()
    assert report["arms"]["with_skill"]["range"] == pytest.approx({"low": 1 / 3, "high": 1})


def test_min_score_counts_what_is_missing_as_failed(patchy):
    assert gates.unmet(built(patchy), min_score=1 / 3) == []
    (reason,) = gates.unmet(built(patchy), min_score=0.5)
    assert "parcel-notes scores 0.3333" in reason and "8 items in error" in reason


def test_only_a_ready_skill_is_green_and_meets_the_gate(clean):
    report = built(clean)
    assert report.summary.lift.verdict == "helps" and banner(report, clean) == "pass_with_note"
    assert len(gates.unmet(report, min_score=1, require_ready=True)) == 1
    ready = replace(report, assessment=Assessment("ready", "no bug was found", inspected=True))
    assert (banner(ready, clean), gates.unmet(ready, require_ready=True)) == ("pass", [])


def test_nothing_scored_is_not_no_item_failed(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1, checks=[], expectations=["Is polite"])), "--smoke")
    answer_all(iteration)
    cli("check", iteration)
    text = cli("report", iteration).out
    assert "Nothing was scored" in text.splitlines()[0] and "no item failed" not in text.lower()
    assert "has no score" in gates.unmet(built(iteration), min_score=0)[0]


@pytest.mark.parametrize(("fired_in", "said"), [((), "none of 9 runs"), ((1,), "3 of 9 runs"), ((1, 2, 3), None)])
def test_a_skill_that_seldom_fired_is_named_at_once(clean, fired_in, said):
    report = built(clean, lambda run: replace(run, trace=replace(run.trace, fired=run.run in fired_in)))
    second = report_text.terminal(report).splitlines()[1]
    assert f"The skill fired in {said}" in second if said else "fired" not in second


def test_arms_on_different_models_claim_nothing(clean):
    report = built(clean, lambda run: replace(run, trace=replace(run.trace, model=f"model_{len(run.arm)}")))
    assert "different models (model_10 against model_13)" in verdict.headline(report)
    assert report_json.data(report)["lift"] is None and "helps" not in report_text.markdown(report)


@pytest.mark.parametrize(
    ("kind", "said"),
    [({"quick": True}, "no baseline"), ({"partial": True}, "other cases"), ({"imported": "x"}, "Imported from x")],
)
def test_a_lesser_bench_says_so_in_its_second_line(clean, kind, said):
    assert said in report_text.terminal(replace(built(clean), **kind)).splitlines()[1]


def test_every_view_gives_readiness_then_proven_bugs_then_the_others_then_the_lift(clean):
    suspected = replace(MASKED, id="b2", title="Brevity hides delays", status="suspected", evidence=())
    dismissed = replace(suspected, id="b3", title="Too terse", status="dismissed", note="It is house style")
    probes = (ProbeResult("boxes", "fail", "It printed 9"), ProbeResult("crates", "pass"))
    assessment = Assessment("not_ready", "1 bug, 1 critical", (MASKED, suspected, dismissed), probes)
    report = replace(built(clean), assessment=assessment)
    order = ["parcel-notes: not ready: 1 bug, 1 critical", "Suspected", "Brevity hides", "ismissed", "The skill helps"]
    page = page_of(report, clean)
    for view in (report_text.terminal(report), report_text.markdown(report), page):
        places = [view.index(words) for words in order]
        assert places == sorted(places)
        entry = view[places[0] : places[1]]
        assert all(words in entry for words in ("SKILL.md:7", MASKED.wording, MASKED.harm, "masked", "I left out"))
    suite = ElementTree.fromstring(report_junit.of_report(report))[0]
    assert suite.find("properties/property").attrib == {"name": "readiness", "value": "not_ready"}
    states = [[child.tag for child in test] for test in suite.findall("testcase")[:5]]
    assert states == [["failure"], ["skipped"], ["skipped"], ["failure"], []]


def test_a_secret_file_goes_onto_no_page(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1, checks=[COUNT])))
    answer_all(iteration, lambda run: write(Path(run["folder"]) / ".env", "PAY=made-up-111222") and RIGHT)
    cli("check", iteration)
    leaky = replace(MASKED, file="config/.env", wording="PAY=made-up-111222")
    report = replace(built(iteration), assessment=Assessment("not_ready", "1 bug", (leaky,)))
    views = [report_text.terminal, report_text.markdown, report_junit.of_report, report_json.data]
    text = page_of(report, iteration) + "".join(str(view(report)) for view in views)
    assert "made-up-111222" not in text and "outputs/.env" not in text and "withheld" in text


def test_a_quick_bench_of_one_case_claims_no_lift_and_nothing_of_the_rest(tmp_path):
    iteration = bench(make_skill(tmp_path, cases(3)), options=["--quick", "--case", 2])
    report = ask("report", iteration)
    assert (report["lift"], report["readiness"], [case["id"] for case in report["cases"]]) == (None, "review", [2])
    assert "Partial bench, of case 2 only" in report["summary"]
    cli("fresh", iteration)
