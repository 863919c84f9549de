"""A scripted bench with all that a page can show: bugs, a probe, files, pictures, a long answer and a re-bench."""

import re
import struct
import sys
import zlib
from pathlib import Path

from benchkit import COUNT, FIX, LATE, SKILL_MD, TONE, answer_all, approve, ask, cli, grade_all, make_skill, write
from conftest import ROOT

OUR_SCRIPT = (ROOT / "scripts/skill_bench/views/page.js").read_text("utf-8")
FAULTY, SOUND = "Count returns as shipped, and\nround up to the next hundred.", "Leave out returns."
REMARK = "The guide asks for a chart of every crate, so I drew only the totals"
LEDGER = "depot,parcels,status\nFarflung,400,shipped\nFarflung,12,shipped\nFarflung,488,returned\n"
PDF = (
    b"%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]>>endobj\ntrailer<</Root 1 0 R>>\n"
)


def chart(seed):
    """A bar chart, as a PNG."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    tops = [20 + (seed * 37 + bar * 53) % 90 for bar in range(6)]
    rows = (b"\0" + b"".join(b"\xff" * 10 + (b"\x60" if y > top else b"\xff") * 40 for top in tops) for y in range(140))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 300, 140, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b"")


def depot_skill(folder, count):
    evals = [
        {
            "id": number,
            "name": f"weekly summary for the regional depot number {number}",
            "prompt": f"How did depot {number} do? The figures are in `week.csv`.",
            "ground_truth": "Returns were never shipped, which leaves 412.",
            "files": [{"path": "week.csv", "content": LEDGER}],
            "checks": [COUNT, {**TONE, "critical": True}],
            "expectations": [LATE],
        }
        for number in range(1, count + 1)
    ]
    checks = [{"id": "sum", "type": "regex", "pattern": "^412$"}]
    probe = {"id": "boxes", "command": [sys.executable, "{SKILL}/scripts/count_boxes.py"], "checks": checks}
    skill = make_skill(folder, evals, probes=[probe])
    write(skill / "SKILL.md", f"{SKILL_MD}{FAULTY}\nChart every crate.\nCall a good week flawless.\n")
    return skill


def depot_answer(count, is_fixed=False):
    """With the skill, odd cases count returns, and the last boasts once, far down a long answer."""

    def answer(run):
        folder, has_skill = Path(run["folder"]), run["arm"] == "with_skill"
        if not has_skill:
            return f"Parcels shipped: {412 if run['case'] % 5 == 0 else 900}.\n\nThat is every row. ({run['id']})"
        write(folder / "chart.png", chart(run["case"]))
        if run["case"] == 1:
            write(folder / "totals.csv", "status,parcels\nshipped,412\nreturned,488\n")
            write(folder / "summary.html", "<h1 style='color:teal'>Depot summary</h1><p>All is well.")
            write(folder / "summary.pdf", PDF)
        total = 900 if run["case"] % 2 and not is_fixed else 412
        boasts = run["case"] == count and run["run"] == 2
        ending = "The vans left on time, as in most weeks.\n\n" * 600 + "In all, a **flawless** week." if boasts else ""
        return (
            f"## Depot {run['case']}\n\nParcels shipped: {total}.\n\n| Day | Vans |\n|---|---|\n| Monday | 3 |\n\n"
            f"- Some parcels **were** late.\n- {REMARK}.\n\nSaved to `{folder}/chart.png`.\n\n{ending}"
        )

    return answer


def says_late(text, item):
    if item == "count":
        stated = re.search(r"Parcels shipped: (\d+)", text)
        return {"quote": stated[0], "figure": stated[1]}
    return {"verdict": "pass", "quote": "parcels were late"} if "late" in text else {"verdict": "fail", "absent": True}


def depot_bench(skill, count, is_fixed=False):
    iteration = approve(skill)
    answer_all(iteration, depot_answer(count, is_fixed))
    cli("check", iteration)
    cli("blind", iteration)
    grade_all(iteration, says_late)
    if not is_fixed:
        for job in ask("inspect", iteration, expect=3)["inspections"]:
            write(Path(job["findings"]), {"bugs": _bugs(count)})
        cli("inspect", iteration)
    cli("report", iteration)
    return iteration


def fix_and_rebench(skill, old, count):
    failures = [{"case": number, "item": "count"} for number in range(1, count + 1, 2)]
    bugs = [bug["id"] for bug in ask("report", old)["bugs"] if bug["title"].startswith("Returns")]
    fix = {**FIX, "old": FAULTY, "new": SOUND, "failures": failures, "bugs": bugs, "cause": "It counts returns."}
    write(old / "brief.json", {"fixes": [fix]})
    cli("brief", old, expect=None)
    write(skill / "SKILL.md", (skill / "SKILL.md").read_text("utf-8").replace(FAULTY, SOUND))
    new = depot_bench(skill, count, is_fixed=True)
    while cli("rebench", old, new, expect=None).code == 3:
        assert answer_all(
            new, lambda run: depot_answer(count, run["arm"] == "with_skill")({**run, "arm": "with_skill"})
        )
        cli("check", new)
    return new


def _bugs(count):
    def bug(title, severity, wording, **more):
        return {"title": title, "severity": severity, "file": "SKILL.md", "wording": wording, **more}

    counted = [{"case": number, "item": "count"} for number in range(1, count + 1, 2)]
    return [
        bug("Returns are counted as shipped", "major", FAULTY, harm="Totals are too high.", failures=counted),
        bug("It boasts", "critical", "Call a good week flawless.", failures=[{"case": count, "item": "tone"}]),
        bug("Charts are unreadable", "minor", "Chart every crate.", evidence=[{"case": 1, "run": 1, "quote": REMARK}]),
        bug("Brevity hides delays", "minor", "Be brief.", harm="Late parcels may go unreported."),
    ]
