"""What a probe proves, and what it must not."""

import json
import site
import sys

import pytest
from bug_kit import BUG, PROBE, SAYS_412, answered, assessed, faulty_skill, inspect, summary

from benchkit import approve, ask, cli, write

SUSPECT = {**BUG, "probe": "boxes"}


def probed(tmp_path, script, **fields):
    return answered(faulty_skill(tmp_path, 1, script=script, probes=[{**PROBE, **fields}], suspects=[SUSPECT]))


@pytest.mark.parametrize(
    ("script", "proof"),
    [
        ("print(900)", 'sum: Nothing matches ^412$ It printed "900".'),
        ("pass", "sum: Nothing matches ^412$"),
        ("print('x' * 500, 900)", f'sum: Nothing matches ^412$ It printed "...{"x" * 156} 900".'),
        (
            "print('[', 9, ']', sep='\\n'); exit(1)",
            'It exited with status 1. It printed "[ 9 ]". It should exit with 0.',
        ),
        ("print(9); exit('No depot')", 'It exited with status 1: "No depot". It should exit with 0.'),
    ],
    ids=["wrong", "silent", "long", "status", "error"],
)
def test_a_failed_probes_proof_shows_what_happened(tmp_path, script, proof):
    assert assessed(probed(tmp_path, script)).bugs[0].evidence[0].quote == proof


@pytest.mark.parametrize(
    ("script", "fields", "verdict", "status"),
    [
        ("print(412)", {}, "pass", "cleared"),
        ("print(900)", {}, "fail", "reproduced"),
        ("print(412); int('')", {}, "fail", "reproduced"),
        ("print(412)", {"exit": 2}, "fail", "reproduced"),
        ("exit('412')", {"exit": 1}, "undecided", "suspected"),
        ("exit('900')", {"exit": 1}, "fail", "reproduced"),
        ("print(412); exit('No')", {"exit": 1, "checks": [{**SAYS_412, "absent": True}]}, "fail", "reproduced"),
        ("import sys; print(412); sys.exit('usage: no such depot')", {"exit": 1}, "pass", "cleared"),
        ("import time; time.sleep(60)", {"timeout": 0.3}, "undecided", "suspected"),
        ("", {"timeout": 0.3, "setup": [[sys.executable, "-c", "import time; time.sleep(60)"]]}, "error", "suspected"),
        ("import os; print(os.environ['N'] + input())", {"env": {"N": 4}, "stdin": "12\n"}, "pass", "cleared"),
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


def test_a_hang_is_proven_once_the_inspector_blames_the_skill(tmp_path):
    hung = probed(tmp_path, "import time; time.sleep(60)", timeout=0.3)
    inspect(hung, [{"id": assessed(hung).bugs[0].id, "probes": ["boxes"]}])
    assert summary(hung) == ("not_ready", [("reproduced", "SKILL.md")])


def test_a_probe_has_its_own_home_and_still_finds_what_is_installed(tmp_path, monkeypatch):
    home = tmp_path / "real"
    write(home / ".pyenv/version", "3.12")
    for name, value in {"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": home}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("PYENV_ROOT", raising=False)
    script = """import json, os, site
for folder in (os.path.expanduser("~"), os.environ["XDG_CONFIG_HOME"]):
    open(os.path.join(folder, "stray"), "w").close()
print(json.dumps([os.environ["PYENV_ROOT"], site.getuserbase(), os.path.samefile(os.environ["HERE"], ".")]))"""
    (probe,) = assessed(probed(tmp_path, script, env={"HERE": "{FOLDER}"})).probes
    assert json.loads(probe.stdout) == [f"{home}/.pyenv", site.getuserbase(), True]
    assert not (home / "stray").exists()


@pytest.mark.parametrize(("second", "status"), [({}, "cleared"), ({"exit": 2}, "reproduced")])
def test_a_suspect_is_cleared_only_if_all_its_probes_pass(tmp_path, second, status):
    probes, suspect = [PROBE, {**PROBE, "id": "two", **second}], {**BUG, "probe": ["boxes", "two"]}
    assert summary(answered(faulty_skill(tmp_path, 1, probes=probes, suspects=[suspect])))[1] == [(status, "SKILL.md")]


def test_each_case_of_a_suspect_counts_for_it(tmp_path):
    (bug,) = assessed(answered(faulty_skill(tmp_path, 2, suspects=[{**BUG, "case": [1, 2]}]), "About 900.")).bugs
    assert (bug.file, [each.case for each in bug.failures]) == ("SKILL.md", [1, 2])


@pytest.mark.parametrize("mended", [{"stdin": "x"}, {"env": {"A": "b"}}, {"setup": [[sys.executable, "-V"]]}])
def test_check_names_a_faulty_probe_before_any_run_and_it_can_be_mended(tmp_path, mended):
    typo = {"id": "typo", "command": [sys.executable, "{SKILL}/scripts/typo.py"]}
    first = approve(faulty_skill(tmp_path, 1, probes=[PROBE, typo]))
    said = cli("check", first, expect=3).out
    assert "Probes: 1 passed, 0 failed, 1 with no verdict." in said
    assert "no verdict, typo: " in said and " approve " in said
    second = approve(faulty_skill(tmp_path, 1, probes=[PROBE, {**typo, **mended}]))
    assert second != first
    assert [each["verdict"] for each in ask("check", second, expect=3)["probes"]] == ["pass", "undecided"]


def test_the_user_approves_a_probe_with_its_true_value_in_sight(tmp_path):
    check = {"type": "number", "label": "parcels", "truth": 4127}
    skill = faulty_skill(tmp_path, probes=[{**PROBE, "checks": [check]}])
    assert 'Gives the figure for "parcels" (true value 4,127)' in cli("validate", skill).out
