"""Bugs and probes in a brief and in the bar, through the command line."""

import json
import sys
from pathlib import Path

import pytest

from benchkit import COUNT, RIGHT, SKILL_MD, WRONG, answer_all, ask, bench, cases, cli, make_skill, write

FAULTY, SOUND = "Count returns as shipped.", "Leave out returns."
REMARK = "The guide counts returns, so I ignored it"
BUG = {"title": "Returns are counted", "severity": "major", "file": "SKILL.md", "wording": FAULTY, "harm": "Too high"}
MASKED = {**BUG, "evidence": [{"case": 1, "run": 1, "quote": REMARK}]}
GUARD = [{"case": 2, "item": "count", "risk": "Real parcels are dropped"}]
PROBE = {"id": "boxes", "command": [sys.executable, "{SKILL}/scripts/count_boxes.py"], "checks": [COUNT]}


def benched(folder, body="", answer=RIGHT, script=f"print({RIGHT!r})", options=(), **top):
    skill = make_skill(folder, cases(2), **top)
    write(skill / "SKILL.md", f"{SKILL_MD}{body}\n")
    write(skill / "scripts/count_boxes.py", f"{script}\n")
    return bench(skill, lambda run: answer, options=options)


def inspect(iteration, *bugs, **more):
    [job] = ask("inspect", iteration, expect=3)["inspections"]
    write(Path(job["findings"]), {"bugs": list(bugs), **more})
    cli("inspect", iteration)


def fill_in(iteration, new):
    """Drafts the brief and completes its one entry. Returns the entry as drafted."""
    cli("brief", iteration, expect=3)
    [entry] = json.loads((iteration / "brief.json").read_text("utf-8"))["fixes"]
    write(iteration / "brief.json", {"fixes": [{**entry, "class": "skill_defect", "new": new, "guard": GUARD}]})
    cli("brief", iteration)
    return entry


@pytest.mark.parametrize(
    ("brief", "made", "fixed", "code"),
    [
        (SOUND, SOUND, True, 0),
        (SOUND, SOUND, False, 1),
        (SOUND, "Returns do not count.", True, 0),
        (f"{FAULTY} Then subtract them.", f"{FAULTY} Then subtract them.", True, 0),
        (SOUND, f"{FAULTY} Be kind.", True, 1),
    ],
)
def test_a_masked_bug_is_fixed_when_reworded_and_found_fixed(tmp_path, brief, made, fixed, code):
    old = benched(tmp_path, FAULTY, f"{RIGHT} {REMARK}.")
    inspect(old, MASKED)
    entry = fill_in(old, brief)
    assert (entry["file"], entry["old"], entry["acceptance"]) == ("SKILL.md", FAULTY, [{"bug": entry["bugs"][0]}])
    new = benched(tmp_path, made)
    waiting = cli("rebench", old, new, expect=1 if "kind" in made else 3)
    assert waiting.code == 1 or f"inspect {new}" in waiting.out
    inspect(new, earlier=[{"bug": entry["bugs"][0], "fixed": fixed, "reason": "scripted"}])
    assert REMARK in Path(ask("rebench", old, new, expect=code)["html"]).read_text("utf-8")


@pytest.mark.parametrize(("answer", "code"), [(RIGHT, 0), (WRONG, 1)])
def test_a_full_bench_is_held_to_a_quick_ones_observed_bug(tmp_path, answer, code):
    old = benched(tmp_path, FAULTY, WRONG, options=["--quick"])
    inspect(old, {**BUG, "failures": [{"case": n, "item": "count"} for n in (1, 2)]})
    fill_in(old, SOUND)
    result = ask("rebench", old, benched(tmp_path, SOUND, answer), expect=code)
    assert [line["case"] for line in result["lines"] if line["kind"] == "acceptance"] == ["", 1, 2]


def test_a_probe_proves_a_fix_with_no_inspection(tmp_path):
    suspect = {**BUG, "file": "scripts/count_boxes.py", "wording": "900", "probe": "boxes"}
    old = benched(tmp_path, script=f"print({WRONG!r})", probes=[PROBE], suspects=[suspect])
    fill_in(old, "412")
    cli("rebench", old, benched(tmp_path, script="print('Parcels shipped: 7.')", probes=[PROBE]), expect=1)
    result = ask("rebench", old, benched(tmp_path, probes=[PROBE]))
    assert (result["probes"][0]["standing"], result["lines"][0]["account"]) == ("fixed", "probe boxes passes")


@pytest.mark.parametrize(
    ("change", "verdict", "standing"),
    [
        ({"script": f"print({WRONG!r})"}, "fail", "newly failing"),
        ({"script": "import no_such_module"}, "undecided", "unmeasured"),
        ({"probes": []}, "fail", "removed"),
        ({"probes": [{**PROBE, "command": [sys.executable, "-c", f"print({RIGHT!r})"]}]}, "fail", "changed"),
    ],
)
def test_a_probe_that_passed_must_still_pass(tmp_path, change, verdict, standing):
    old, new = benched(tmp_path, probes=[PROBE]), benched(tmp_path, **{"probes": [PROBE], **change})
    result = ask("rebench", old, new, expect=1)
    assert (result["verdict"], result["probes"][0]["standing"]) == (verdict, standing)
    assert 'failures="0" errors="0"' not in (new / "rebench.xml").read_text("utf-8")


@pytest.mark.parametrize(
    ("was", "now", "standing"),
    [
        ("", FAULTY, "in edited wording"),
        (f"Never: {FAULTY}", f"Always: {FAULTY}", "in edited wording"),
        (FAULTY, f"{FAULTY} Be kind.", "newly noticed"),
    ],
)
def test_a_proven_bug_blocks_only_in_wording_that_the_edit_touched(tmp_path, was, now, standing):
    old, new = benched(tmp_path, was), benched(tmp_path, now, f"{RIGHT} {REMARK}.")
    inspect(new, MASKED)
    [bug] = ask("rebench", old, new, expect=int(standing == "in edited wording"))["bugs"]
    assert bug["standing"] == standing


def test_a_partial_bench_claims_nothing_of_other_cases(tmp_path):
    full, partial = benched(tmp_path), benched(tmp_path, SOUND, options=["--case", 1])
    result = ask("rebench", full, partial, expect=1)
    assert result["verdict"] == "undecided"
    assert [row["standing"] for row in result["items"]] == ["holding"] * 2 + ["unmeasured"] * 2
    broken = bench(make_skill(tmp_path, cases(2)), lambda run: WRONG if run["case"] == 2 else RIGHT)
    cli("rebench", partial, broken, expect=3)
    assert {run["arm"] for run in ask("status", broken)["runs"]} == {"old_skill"}
    answer_all(broken, lambda run: RIGHT)
    cli("check", broken)
    assert [row["case"] for row in ask("rebench", partial, broken, expect=1)["regressions"]] == [2]


def test_the_page_shows_the_diff_and_both_answers_but_no_secret_or_path(tmp_path):
    old = benched(tmp_path, FAULTY, f"{WRONG} Saved to {tmp_path}/work/out.txt <script>")
    write(tmp_path / "parcel-notes/.env", "TOKEN=hunter2hunter2")
    new = benched(tmp_path, SOUND, f"{RIGHT} Afterwards.")
    page = Path(ask("rebench", old, new)["html"]).read_text("utf-8")
    assert all(part in page for part in (f"- {FAULTY}", f"+ {SOUND}", "&lt;script&gt;", "Afterwards."))
    assert 'href="../iteration-1/report.html"' in page and 'href="report.html"' in page
    assert str(tmp_path) not in page and "hunter2" not in page


@pytest.mark.parametrize(
    ("change", "step"),
    [({"script": "import nowhere"}, "each probe with no verdict"), ({"options": ["--smoke"]}, "reason")],
)
def test_an_undecided_re_bench_names_a_step_that_can_settle_it(tmp_path, change, step):
    old, new = benched(tmp_path, probes=[PROBE]), benched(tmp_path, "More.", probes=[PROBE], **change)
    assert step in ask("rebench", old, new, expect=1)["next"]
