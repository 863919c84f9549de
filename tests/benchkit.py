"""Drives the command line in process, standing in for the host agent and its sub-agents."""

import contextlib
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

from skill_bench.commands import main

SKILL_MD = """---
name: parcel-notes
description: Reports on a depot's parcels.
---
# Parcel notes

Count the parcels with scripts/count_boxes.py.
Be brief.
"""
COUNT = {"id": "count", "type": "number", "label": "parcels shipped", "truth": 412}
TONE = {"id": "tone", "type": "forbidden", "terms": ["flawless"]}
RIGHT, WRONG, BOASTFUL = "Parcels shipped: 412.", "Parcels shipped: 900.", "Parcels shipped: 412. A flawless week."
LATE = "Says that some parcels were late"
FIX = {
    "id": "F1",
    "class": "skill_defect",
    "failures": [{"case": 1, "item": "count"}],
    "file": "SKILL.md",
    "old": "Be brief.",
    "new": "Be brief.\nLeave out returns.",
    "acceptance": [{"case": 1, "item": "count"}],
    "guard": [{"case": 1, "item": "tone", "risk": "More words invite boasts"}],
}


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def data(self):
        return json.loads(self.out)


def cli(*words, expect=0):
    """Runs a command. `expect` is its exit code, or None for any."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
    assert expect is None or code == expect, f"exit {code}: {out.getvalue()[-600:]}{err.getvalue()[-600:]}"
    return Done(code, out.getvalue(), err.getvalue())


def ask(*words, expect=0):
    return cli(*words, "--json", expect=expect).data


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cases(count, **fields):
    return [
        {"id": n, "prompt": f"How did depot {n} do?", "checks": [COUNT, TONE], **fields} for n in range(1, count + 1)
    ]


def make_skill(folder, evals, **top):
    skill = folder / "parcel-notes"
    write(skill / "SKILL.md", SKILL_MD)
    write(skill / "scripts/count_boxes.py", "print(412)\n")
    write(skill / "evals/evals.json", {"skill_name": skill.name, "evals": evals, **top})
    return skill


def approve(skill, *options):
    return Path(ask("approve", skill / "evals/evals.json", "--workspace", skill.parent / "work", *options)["iteration"])


def by_arm(run):
    """Right with the skill and wrong without, each answer in words of its own."""
    body = f"{RIGHT} Some parcels were late." if run["arm"] == "with_skill" else WRONG
    return f"{body} Reference {run['id']}."


def answer_all(iteration, answer=by_arm):
    runs = ask("status", iteration)["runs"]
    for run in runs:
        write(Path(run["folder"]) / "answer.md", answer(run))
    return runs


def answers_in(packet):
    """The text of each answer in a packet, by label."""
    text = Path(packet["file"]).read_text("utf-8")
    return {m[1]: m[3] for m in re.finditer(r"## Answer (\w+)\n\nGrade: .*?\n\n<(data-\w+)>\n(.*?)\n</\2>", text, re.S)}


def says_late(text, item):
    return {"verdict": "pass", "quote": "were late"} if "were late" in text else {"verdict": "fail", "absent": True}


def grades_for(packet, grade=says_late):
    return [
        {"answer": label, "item": item, "reason": "scripted", **grade(text, item)}
        for label, text in answers_in(packet).items()
        for item in packet["items"]
    ]


def grade_all(iteration, grade=says_late):
    packets = ask("status", iteration)["packets"]
    for packet in packets:
        write(Path(packet["grades"]), {"grades": grades_for(packet, grade)})
    return packets


def bench(skill, answer=by_arm, grade=says_late, options=()):
    """A whole bench, up to its report."""
    iteration = approve(skill, *options)
    answer_all(iteration, answer)
    cli("check", iteration)
    cli("blind", iteration)
    grade_all(iteration, grade)
    cli("report", iteration)
    return iteration
