"""A skill with one faulty line, and a scripted inspector."""

import sys
from pathlib import Path

from benchkit import RIGHT, SKILL_MD, answer_all, approve, ask, cases, cli, make_skill, write
from skill_bench.bugs import probes
from skill_bench.bugs.assessment import assess
from skill_bench.workspace.iteration import Iteration
from skill_bench.workspace.results import collect

FAULTY = "Count returns as shipped, and round up to the next hundred."
REMARK = "The guide counts returns as shipped, so I left them out myself"
BUG = {"title": "Returns are counted", "severity": "major", "file": "SKILL.md", "wording": "Count returns as shipped"}
ROUNDING = {**BUG, "title": "Totals are rounded up", "wording": FAULTY}
MASKED = {**BUG, "evidence": [{"case": 1, "run": 1, "quote": REMARK}]}
SAYS_412 = {"id": "sum", "type": "regex", "pattern": "^412$"}
PROBE = {"id": "boxes", "command": [sys.executable, "{SKILL}/scripts/count_boxes.py"], "checks": [SAYS_412]}


def faulty_skill(folder, count=2, body=FAULTY, script="print(412)\n", **top):
    checks = [{"id": "count", "type": "regex", "pattern": "412"}]
    skill = make_skill(folder, cases(count, checks=checks), **top)
    write(skill / "SKILL.md", f"{SKILL_MD}{body}\n")
    write(skill / "scripts/count_boxes.py", script)
    return skill


def answered(skill, text=f"{RIGHT}\n\n{REMARK}.", options=()):
    """An iteration whose runs are all in. `text` is each with-skill answer, or a function of the run."""
    iteration = approve(skill, *options)
    answer = text if callable(text) else lambda run: text
    answer_all(iteration, lambda run: answer(run) if run["arm"] == "with_skill" else RIGHT)
    cli("check", iteration)
    probes.run_pending(Iteration(iteration))
    return iteration


def inspect(iteration, bugs, expect=0, **more):
    """Submits findings, and returns the reply to them."""
    (job,) = ask("inspect", iteration, expect=3)["inspections"]
    write(Path(job["findings"]), {"bugs": bugs, **more})
    return ask("inspect", iteration, expect=expect)


def shown(iteration):
    return [Path(job["file"]).read_text("utf-8") for job in ask("inspect", iteration, expect=3)["inspections"]]


def assessed(iteration):
    opened = Iteration(iteration)
    return assess(opened, collect(opened))


def summary(iteration):
    found = assessed(iteration)
    return found.readiness, [(bug.status, bug.file) for bug in found.bugs]
