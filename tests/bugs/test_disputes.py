"""What the inspector's confidence and severity do to a bug, and what they cannot do."""

import json
import sys

import pytest
from bug_kit import BUG, MASKED, PROBE, ROUNDING, answered, assessed, faulty_skill, inspect, summary

from benchkit import COUNT, WRONG, ask, bench, cli, write

DEFENCE = "The guide says that this is on purpose"
FAILING = {"id": "p", "command": [sys.executable, "-c", "print('Parcels shipped: 9')"], "checks": [COUNT]}


def reproduced(folder, **suspect):
    """An iteration with one suspect, whose probe fails, and that bug's id."""
    iteration = answered(faulty_skill(folder, probes=[FAILING], suspects=[{**BUG, "probe": "p", **suspect}]))
    return iteration, assessed(iteration).bugs[0].id


def rated(bug_id, confidence, **more):
    return {"id": bug_id, "defence": DEFENCE, "confidence": confidence, **more}


@pytest.mark.parametrize(("confidence", "proven"), [(100, True), (70, True), ("85%", True), (69, False), (0, False)])
def test_a_failing_probe_proves_only_a_bug_that_the_inspector_is_confident_of(tmp_path, confidence, proven):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, confidence)])
    found = assessed(iteration)
    (bug,) = found.bugs
    wanted = ("Not ready: 1 bug", "reproduced", "")
    disputed = ("Review: 1 disputed bug to fix or dismiss", "suspected", DEFENCE)
    assert (found.headline, bug.status, bug.defence) == (wanted if proven else disputed)
    assert bug.evidence[0].probe == "p"


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        *(({"defence": DEFENCE, "confidence": bad}, "whole number") for bad in (None, 0.9, 101, -5, "high", True)),
        ({"confidence": 40}, "defence"),
    ],
)
def test_a_rating_that_cannot_be_read_is_refused(tmp_path, entry, named):
    reply = inspect(answered(faulty_skill(tmp_path)), [{**MASKED, **entry}], expect=3)
    assert named in reply["inspections"][0]["refusals"][0]


def test_a_bug_that_failed_an_item_is_neither_excused_nor_lowered(tmp_path):
    iteration = bench(faulty_skill(tmp_path, suspects=[{**BUG, "case": [1, 2]}]), lambda run: WRONG)
    inspect(iteration, [rated(assessed(iteration).bugs[0].id, 10, severity="minor")])
    (bug,) = assessed(iteration).bugs
    assert (bug.status, bug.severity, bug.defence) == ("observed", "major", DEFENCE)


@pytest.mark.parametrize(
    ("listed", "given", "lowered_from", "headline"),
    [
        ("critical", "major", "critical", "Not ready: 1 bug"),
        ("minor", "critical", None, "Not ready: 1 bug, 1 critical"),
        ("major", "minor", "major", "Review: 1 bug that only the inspection rates minor, to fix or dismiss"),
        ("minor", "minor", None, "Ready: only 1 minor bug left"),
    ],
)
def test_the_inspectors_severity_stands_but_makes_no_skill_ready(tmp_path, listed, given, lowered_from, headline):
    iteration, bug_id = reproduced(tmp_path, severity=listed)
    inspect(iteration, [rated(bug_id, 95, severity=given)])
    found = assessed(iteration)
    assert (found.bugs[0].severity, found.bugs[0].lowered_from, found.headline) == (given, lowered_from, headline)


def test_inspecting_again_and_again_does_not_wear_a_bug_down(tmp_path):
    iteration = answered(faulty_skill(tmp_path))
    inspect(iteration, [MASKED])
    bug_id = assessed(iteration).bugs[0].id
    for _ in range(2):
        iteration = answered(faulty_skill(tmp_path))
        assert summary(iteration) == ("not_ready", [("masked", "SKILL.md")])
        inspect(iteration, [rated(bug_id, 95, severity="minor")], earlier=[{"bug": bug_id, "fixed": False}])
        assert assessed(iteration).readiness == "review"


def test_a_severity_that_one_inspection_raised_holds_back_the_next(tmp_path):
    iteration, bug_id = reproduced(tmp_path, severity="minor")
    inspect(iteration, [rated(bug_id, 95, severity="critical")])
    for _ in range(2):
        iteration, _ = reproduced(tmp_path, severity="minor")
        inspect(iteration, [rated(bug_id, 20, severity="minor")])
        assert (assessed(iteration).readiness, assessed(iteration).bugs[0].lowered_from) == ("review", "critical")


def test_the_user_can_lower_a_severity_in_the_set(tmp_path):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, 95, severity="minor")])
    iteration, _ = reproduced(tmp_path, severity="minor")
    inspect(iteration, [rated(bug_id, 95, severity="minor")])
    assert assessed(iteration).readiness == "ready"


def test_filing_failures_under_a_new_minor_bug_makes_no_skill_ready(tmp_path):
    minor = {**BUG, **rated("new", 55), "severity": "minor"}
    probed = answered(faulty_skill(tmp_path / "probe", probes=[{**FAILING, "checks": [{**COUNT, "critical": True}]}]))
    inspect(probed, [{**minor, "probes": ["p"]}])
    assert (assessed(probed).readiness, assessed(probed).bugs[0].lowered_from) == ("review", "critical")
    failed = answered(faulty_skill(tmp_path / "item"), WRONG)
    inspect(failed, [{**minor, "failures": [{"case": case, "item": "count"} for case in (1, 2)]}])
    assert summary(failed) == ("not_ready", [("observed", "SKILL.md")])


@pytest.mark.parametrize("fixed", [None, True, False])
def test_a_reworded_bug_that_still_shows_stays_open_though_disputed(tmp_path, fixed):
    old = answered(faulty_skill(tmp_path))
    inspect(old, [MASKED])
    bug_id = assessed(old).bugs[0].id
    new = answered(faulty_skill(tmp_path, body="Treat returns as shipped."))
    entry = {**MASKED, **rated(bug_id, 65), "wording": "Treat returns as shipped"}
    inspect(new, [entry], earlier=[{"bug": bug_id, "fixed": fixed}] * (fixed is not None))
    found = assessed(new)
    assert found.headline == "Review: 1 disputed bug to fix or dismiss"
    assert not any(each.fixed for each in found.earlier)


def test_a_retry_that_only_mends_a_quote_keeps_the_rating(tmp_path):
    iteration = answered(faulty_skill(tmp_path, suspects=[BUG]))
    bug_id = assessed(iteration).bugs[0].id
    inspect(iteration, [rated(bug_id, 20, evidence=[{"case": 1, "run": 1, "quote": "Words never said"}])], expect=3)
    inspect(iteration, [{"id": bug_id, "evidence": MASKED["evidence"]}])
    (bug,) = assessed(iteration).bugs
    assert (bug.status, bug.defence, bug.evidence[0].kind) == ("suspected", DEFENCE, "masked")


def test_the_highest_of_several_ratings_counts(tmp_path):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, 20, severity="critical"), rated(bug_id, 90, severity="minor")])
    assert assessed(iteration).headline == "Not ready: 1 bug, 1 critical"


def test_a_lowered_severity_is_not_hidden(tmp_path):
    iteration, bug_id = reproduced(tmp_path, severity="critical")
    inspect(iteration, [rated(bug_id, 95, severity="minor")])
    assert "(minor, down from critical, reproduced" in cli("report", iteration, "--share", tmp_path / "share").out
    assert "lowered the severity of 1 open bug" in (tmp_path / "share/index.html").read_text("utf-8")
    cli("brief", iteration, expect=3)
    assert json.loads((iteration / "brief.json").read_bytes())["fixes"][0]["about"]["lowered_from"] == "critical"


def test_a_dispute_does_not_pass_a_bug_that_the_brief_set_out_to_fix(tmp_path):
    top = {"probes": [PROBE], "suspects": [{**BUG, "probe": "boxes"}]}
    old = answered(faulty_skill(tmp_path, script="print(9)", **top))
    bug_id = assessed(old).bugs[0].id
    cli("brief", old, expect=3)
    (entry,) = json.loads((old / "brief.json").read_bytes())["fixes"]
    fix = {"class": "skill_defect", "new": "Leave out returns", "guard": [{"case": 2, "item": "count", "risk": "Low"}]}
    write(old / "brief.json", {"fixes": [{**entry, **fix}]})
    cli("brief", old)
    new = answered(faulty_skill(tmp_path, **top))
    inspect(new, [rated(bug_id, 65, evidence=MASKED["evidence"])])
    assert ask("rebench", old, new, expect=1)["lines"][0]["account"] == "it still shows in the new version"


def test_rebench_warns_of_a_disputed_bug_that_the_edit_brought(tmp_path):
    old = answered(faulty_skill(tmp_path, body=""))
    new, bug_id = reproduced(tmp_path)
    inspect(new, [rated(bug_id, 69)])
    assert any(bug_id in each and DEFENCE in each for each in ask("rebench", old, new)["warnings"])


def test_dismissing_a_disputed_bug_makes_the_skill_ready(tmp_path):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, 20)])
    cli("overrule", iteration, "--bug", bug_id, "--reason", "Meant")
    assert assessed(iteration).headline == "Ready: no open bugs, 1 dismissed"


def test_several_bugs_are_dismissed_at_once_or_not_at_all(tmp_path):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, 20), {**ROUNDING, **rated("new", 50)}])
    ids = [bug.id for bug in assessed(iteration).bugs]
    both = [word for each in ids for word in ("--bug", each)]
    cli("overrule", iteration, *both, "--bug", "B-typo", "--reason", "Meant", expect=2)
    assert assessed(iteration).headline == "Review: 2 disputed bugs to fix or dismiss"
    reply = ask("overrule", iteration, *both, "--reason", "Meant")
    assert reply["bugs"] == [{"bug": each, "status": "dismissed"} for each in ids]
    assert assessed(iteration).headline == "Ready: no open bugs, 2 dismissed"
    cli("overrule", iteration, *both, *both, "--undo")
    assert assessed(iteration).readiness == "review"


def test_every_view_keeps_disputed_bugs_apart_with_their_defence(tmp_path):
    iteration, bug_id = reproduced(tmp_path, severity="critical")
    terse = {**BUG, **rated("new", 60), "title": "Too terse", "wording": "Be brief.", "severity": "minor"}
    inspect(iteration, [rated(bug_id, 30), terse, {**MASKED, **ROUNDING, "id": "new"}])
    lines = cli("report", iteration).out.splitlines()
    assert lines[0].endswith("not ready: 1 bug; 2 more disputed.")
    disputed = lines[lines.index("Disputed: these may be no fault.") + 1 :]
    assert "Too terse" in disputed[0] and disputed[3] == f"    probe p failed. Defence: {DEFENCE}"
    rows = [(bug["status"], bug["confidence"], bug["defence"]) for bug in ask("report", iteration)["bugs"]]
    assert rows == [("masked", None, None), ("suspected", 60, DEFENCE), ("suspected", 30, DEFENCE)]
    cli("brief", iteration, expect=3)
    for view in ("report.md", "report.html", "report.xml", "brief.json"):
        assert DEFENCE in (iteration / view).read_text("utf-8"), view


def test_a_stored_doubt_with_no_confidence_still_disputes_its_bug(tmp_path):
    iteration, bug_id = reproduced(tmp_path)
    inspect(iteration, [rated(bug_id, 20)])
    stored = json.loads((iteration / "inspection.json").read_bytes())
    del stored["findings"][0]["confidence"]
    write(iteration / "inspection.json", stored)
    assert summary(iteration) == ("review", [("suspected", "SKILL.md")])
    assert DEFENCE in cli("report", iteration).out
