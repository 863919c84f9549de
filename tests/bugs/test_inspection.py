"""What an inspector is shown, and which of its findings code accepts."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from bug_kit import (
    BUG,
    FAULTY,
    MASKED,
    PROBE,
    REMARK,
    ROUNDING,
    answered,
    assessed,
    faulty_skill,
    inspect,
    shown,
    summary,
)

from benchkit import RIGHT, WRONG, approve, ask, cases, cli, make_skill, write
from skill_bench.bugs import material


@pytest.fixture
def iteration(tmp_path):
    return answered(faulty_skill(tmp_path))


def quoting(quote, **more):
    return {**BUG, "evidence": [{"case": 1, "run": 1, "quote": quote, **more}]}


def test_a_run_that_works_round_a_bug_proves_it(iteration):
    assert assessed(iteration).headline == "Review: not inspected yet"
    (text,) = shown(iteration)
    assert FAULTY in text and REMARK in text
    inspect(iteration, [{**MASKED, "severity": "critical"}])
    found = assessed(iteration)
    assert (found.headline, found.bugs[0].status, found.bugs[0].line) == ("Not ready: 1 bug, 1 critical", "masked", 9)


@pytest.mark.parametrize(
    ("bugs", "wanted"),
    [
        ([], ("ready", [])),
        ([BUG], ("review", [("suspected", "SKILL.md")])),
        ([{**MASKED, "severity": "minor"}], ("ready", [("masked", "SKILL.md")])),
        ([quoting(RIGHT, shows="follows_it")], ("review", [("suspected", "SKILL.md")])),
    ],
)
def test_readiness(iteration, bugs, wanted):
    inspect(iteration, bugs)
    assert summary(iteration) == wanted


@pytest.mark.parametrize(
    ("bug", "reason"),
    [
        ({**BUG, "wording": "Words it never had"}, "is not in SKILL.md"),
        ({**BUG, "wording": " "}, "is not in SKILL.md"),
        ({**BUG, "file": "../../set.json"}, "no text file"),
        ({**BUG, "severity": "huge"}, "severity"),
        ({**BUG, "title": ["a"]}, "must be a text"),
        ({**BUG, "failures": [{"case": 1, "item": "count"}]}, "did not fail"),
        ({**BUG, "probes": ["none"]}, "no probe"),
        (quoting("Words that no run said"), "not in case 1, run 1"),
        (quoting("the"), "too short"),
        (quoting(REMARK, run=9), "no such case and run"),
    ],
)
def test_a_refusal_keeps_the_sound_findings(iteration, bug, reason):
    sound = {**MASKED, "title": "Too terse", "wording": "Be brief."}
    assert reason in inspect(iteration, [sound, bug], expect=3)["inspections"][0]["refusals"][0]
    assert reason in shown(iteration)[0] and not assessed(iteration).inspected
    inspect(iteration, [{**sound, "id": "new", "title": "Leaves things out"}])
    assert [bug.title for bug in assessed(iteration).bugs if bug.proven] == ["Too terse"]


def test_the_skills_own_words_prove_nothing(tmp_path):
    iteration = answered(faulty_skill(tmp_path), f"{RIGHT} {FAULTY}")
    assert "only repeats the skill" in inspect(iteration, [quoting(FAULTY)], expect=3)["inspections"][0]["refusals"][0]


def test_tries_run_out_and_the_skill_is_then_not_called_ready(iteration):
    for expect in (3, 3, 0):
        inspect(iteration, [{**BUG, "wording": "Words it never had"}], expect)
    assert summary(iteration) == ("review", [])
    cli("inspect", iteration, "--force", expect=3)
    inspect(iteration, [])
    assert summary(iteration) == ("ready", [])


@pytest.mark.parametrize(
    ("content", "expect"),
    [
        (f"Here they are:\n```json\n{json.dumps({'bugs': [MASKED]})}\n```\nDone {{really}}.", 0),
        (json.dumps({"bugs": [MASKED]}).encode("utf-16"), 0),
        ('{"bugs": []} On second thoughts: ' + json.dumps({"bugs": [MASKED]}), 3),
        ("{}", 3),
        ("", 3),
        ('{"bugs": [], "pad": "' + "x" * 1_000_000 + '"}', 3),
    ],
    ids=["fenced", "utf-16", "twice", "no list", "empty", "oversize"],
)
def test_findings_as_inspectors_write_them(iteration, content, expect):
    write(Path(ask("inspect", iteration, expect=3)["inspections"][0]["findings"]), content)
    cli("inspect", iteration, expect=expect)
    assert assessed(iteration).readiness == ("review" if expect else "not_ready")


def test_it_waits_for_the_runs(tmp_path):
    assert ask("inspect", approve(faulty_skill(tmp_path)), expect=3)["inspections"] == []


def test_a_changed_answer_outdates_it(iteration):
    inspect(iteration, [])
    run = next(run for run in json.loads((iteration / "plan.json").read_text()) if run["arm"] == "with_skill")
    shutil.rmtree(iteration / run["place"])
    write(iteration.parent / "runs" / run["id"] / "answer.md", f"{RIGHT} The script is broken.")
    cli("check", iteration)
    assert summary(iteration) == ("review", []) and "The script is broken." in shown(iteration)[0]


def test_adding_a_probe_needs_no_new_inspector(tmp_path, iteration):
    inspect(iteration, [MASKED])
    again = answered(faulty_skill(tmp_path, probes=[PROBE]))
    cli("inspect", again)
    assert [bug.id for bug in assessed(again).bugs] == [assessed(iteration).bugs[0].id] and assessed(again).inspected


def test_secrets_and_the_baseline_stay_out(tmp_path):
    skill = faulty_skill(tmp_path)
    write(skill / "credentials.json", {"api_key": "k3y-8f2a91c0d7e4"})
    (text,) = shown(answered(skill, f"{WRONG} I used k3y-8f2a91c0d7e4."))
    assert "I used [secret]." in text and "k3y-8f2a" not in text and RIGHT not in text


def test_a_large_skill_is_split_and_what_is_left_over_is_named(tmp_path, monkeypatch):
    skill = faulty_skill(tmp_path)
    lines = [f"Depot {number} opens at dawn and closes at dusk." for number in range(15_000)]
    write(skill / "references/depots.md", "\n".join(lines))
    iteration = answered(skill)
    texts = shown(iteration)
    assert len(texts) == 3 and all(FAULTY in text and REMARK in text for text in texts)
    assert set(lines) <= {line for text in texts for line in text.splitlines()}
    for job in ask("inspect", iteration, expect=3)["inspections"]:
        write(Path(job["findings"]), {"bugs": [{**ROUNDING, "id": "new", "title": f"Rounding {job['id']}"}]})
    cli("inspect", iteration)
    assert summary(iteration) == ("review", [("suspected", "SKILL.md")])

    monkeypatch.setattr(material, "MAX_PARTS", 1)
    cli("inspect", iteration, "--force", expect=3)
    inspect(iteration, [])
    assert summary(iteration) == ("review", []) and "references/depots.md" in assessed(iteration).notes[0]


def test_every_failure_is_shown_however_long_the_list(tmp_path):
    noisy = [sys.executable, "-c", "import sys; print('a ' * 2000); print('b ' * 2000, file=sys.stderr)"]
    probes = [{**PROBE, "id": f"noisy-{number}", "command": noisy} for number in range(30)]
    (text,) = shown(answered(faulty_skill(tmp_path, probes=[*probes, PROBE])))
    assert all(f"Probe {probe['id']}: fail." in text for probe in probes) and len(text) < 130_000
    assert "Probe boxes: pass. \nExpects" in text and "stdout:\n412" in text


def test_a_probes_setup_is_shown_and_a_withheld_input_is_named(tmp_path):
    inputs = [{"path": ".env", "content": "API_KEY=k3y-8f2a91c0d7e4"}]
    probe = {**PROBE, "files": inputs, "setup": [[sys.executable, "-c", "open('stock.txt', 'w')"]]}
    (text,) = shown(answered(faulty_skill(tmp_path, probes=[probe])))
    assert "not shown:\n.env" in text and "stock.txt" in text and "k3y-8f2a" not in text


def test_a_conversation_that_never_took_place_leaves_the_skill_unproven(tmp_path):
    checks = [{"type": "regex", "pattern": "412"}]
    iteration = answered(make_skill(tmp_path, cases(1, checks=checks, replies=["North"])))
    inspect(iteration, [])
    assert assessed(iteration).headline == "Review: 6 runs did not go as the case asks (flagged not-honoured)"
