"""What a probe proves, and what it must not."""

import sys

import pytest
from bug_kit import BUG, PROBE, answered, assessed, faulty_skill, inspect, summary

from benchkit import write

SUSPECT = {**BUG, "probe": "boxes"}


def probed(tmp_path, script, **fields):
    return answered(faulty_skill(tmp_path, 1, script=script, probes=[{**PROBE, **fields}], suspects=[SUSPECT]))


@pytest.mark.parametrize(
    ("script", "fields", "verdict", "status"),
    [
        ("print(412)", {}, "pass", "cleared"),
        ("print(900)", {}, "fail", "reproduced"),
        ("print(412); int('')", {}, "fail", "reproduced"),
        ("print(412)", {"exit": 2}, "fail", "reproduced"),
        ("import sys; print(412); sys.exit('usage: no such depot')", {"exit": 1}, "pass", "cleared"),
        ("import time; time.sleep(60)", {"timeout": 0.3}, "error", "suspected"),
        ("", {"command": ["no-such-program-here"]}, "error", "suspected"),
        ("", {"command": [sys.executable, "{SKILL}/scripts/typo.py"]}, "undecided", "suspected"),
        ("", {"command": [sys.executable, "-c", "undefined_name"]}, "undecided", "suspected"),
        ("", {"command": [sys.executable, "-c", "assert 1 == 2"]}, "fail", "reproduced"),
        ("import a_missing_package", {}, "undecided", "suspected"),
        ("import a_missing_package", {"exit": 1, "checks": []}, "undecided", "suspected"),
        ("open('never-planted.csv')", {}, "undecided", "suspected"),
        (
            "print('412 or perhaps 900')",
            {"checks": [{"type": "number", "label": "parcels", "truth": 412}]},
            "undecided",
            "suspected",
        ),
    ],
)
def test_only_a_sure_verdict_settles_a_suspect(tmp_path, script, fields, verdict, status):
    found = assessed(probed(tmp_path, script, **fields))
    assert ([probe.verdict for probe in found.probes], [bug.status for bug in found.bugs]) == ([verdict], [status])


def test_each_probe_has_a_fresh_copy_and_its_files_are_checked(tmp_path):
    script = "import os\nopen('out.txt', 'a').write(open('in.txt').read())\nos.remove(__file__)\n"
    checks = [{"type": "regex", "pattern": r"\A412\Z", "in": "out.txt"}]
    probe = {**PROBE, "files": [{"path": "in.txt", "content": "412"}], "checks": checks}
    iteration = answered(faulty_skill(tmp_path, 1, script=script, probes=[probe, {**probe, "id": "again"}]))
    assert [probe.verdict for probe in assessed(iteration).probes] == ["pass", "pass"]


def test_a_probe_neither_gets_nor_stores_a_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPOT_API_KEY", "k3y-8f2a91c0d7e4")
    script = "import os\nprint(os.environ.get('DEPOT_API_KEY', 'unset'), 'k3y-' + '8f2a91c0d7e4')"
    assert assessed(probed(tmp_path, script)).probes[0].stdout.strip() == "unset [secret]"


def test_an_inspector_can_blame_the_probe_or_the_skill(tmp_path):
    wrong = probed(tmp_path / "a", "print(900)")
    inspect(wrong, [], unrelated=[{"probe": "boxes", "reason": "It plants 900 parcels"}])
    assert summary(wrong) == ("review", [("suspected", "SKILL.md")])
    crashed = probed(tmp_path / "b", "import a_missing_package")
    inspect(crashed, [{"id": assessed(crashed).bugs[0].id, "probes": ["boxes"]}])
    assert summary(crashed) == ("not_ready", [("reproduced", "SKILL.md")])


def test_a_failed_probe_is_a_bug_with_no_place_until_one_is_found(tmp_path):
    skill = faulty_skill(tmp_path, 1, script="print(900)\n", probes=[PROBE])
    iteration = answered(skill)
    assert summary(iteration) == ("not_ready", [("reproduced", None)])
    inspect(iteration, [{**BUG, "file": "scripts/count_boxes.py", "wording": "print(900)", "probes": ["boxes"]}])
    (bug,) = assessed(iteration).bugs
    write(skill / "scripts/count_boxes.py", "print(901)\n")
    assert [(each.id, each.status) for each in assessed(answered(skill)).bugs] == [(bug.id, "reproduced")]
    write(skill / "scripts/count_boxes.py", "print(412)\n")
    assert assessed(answered(skill)).bugs == ()
