"""A small answer key and its entrants, with scripted runs and graders."""

import re
from pathlib import Path

from benchkit import answer_all, answers_in, ask, cli, write
from skill_bench.workspace.iteration import Iteration

FAULTS = ("roof", "boiler", "drain", "wiring", "chimney", "gutter", "cellar", "porch")
LENS_OFFSETS = {"evidence": -1, "strategy": 0, "practicality": 2}


def make_key(folder, faults=FAULTS, **top):
    checks = [
        {"id": name, "type": "defect", "text": f"The {name} is broken.", "subject": [name], "says": ["broken"]}
        for name in faults
    ]
    checks.append({"id": "lift", "type": "trap", "text": "The lift is sound.", "subject": ["lift"], "says": ["broken"]})
    question = {"id": "order", "text": "Does it say what to mend first?", "anchors": {"0": "No.", "10": "Yes."}}
    case = {"id": 1, "prompt": "Survey the house.", "checks": checks, "questions": [question], "max_turns": 9}
    return write(folder / "key/evals.json", {"skill_name": "house-survey", "evals": [case], **top})


def write_skill(folder, name, body="Look closely."):
    write(folder / "SKILL.md", f"---\nname: {name}\ndescription: Surveys houses.\n---\n{body}\n")
    return folder


def make_roster(folder, *entrants):
    """A name stands for a folder of that name, which is made."""
    for name in (each for each in entrants if isinstance(each, str)):
        write_skill(folder / name, name)
    entries = [{"id": each, "install": "folder", "repo": each} if isinstance(each, str) else each for each in entrants]
    return write(folder / "skills.json", {"skills": entries})


def enter(key, roster, *options):
    return ask("approve", key, "--entrants", roster, "--workspace", roster.parent / "work", *options)


def finding(counts):
    """Each arm's runs report so many faults, and ask the panel for as many marks."""

    def answer(run):
        count = counts[run["arm"]][run["run"] - 1]
        write(Path(run["folder"]) / "plan.csv", "mend\n")
        found = "".join(f"- The {name} is broken.\n" for name in FAULTS[:count])
        return f"{found}\nWorth {count} marks. Reference {run['id']}."

    return answer


def grade_panel(iteration):
    """Each lens marks the question. The other grader confirms that what code did not match is not there."""
    lenses = {packet.id: packet.grader for packet in Iteration(iteration).packets()}
    for packet in ask("status", iteration)["packets"]:
        asked = dict(re.findall(r"## Answer (\w+)\n\nGrade: (.*)", Path(packet["file"]).read_text("utf-8")))
        grades = [
            {"answer": label, "item": item, "reason": "scripted", **_grade(item, text, lenses[packet["id"]])}
            for label, text in answers_in(packet).items()
            for item in packet["items"]
            if item in re.findall(r"\w+", asked[label])
        ]
        write(Path(packet["grades"]), {"grades": grades})


def _grade(item, text, lens):
    if item != "order":
        return {"verdict": "pass" if item == "lift" else "fail", "absent": True}
    said = re.search(r"Worth (\d+) marks", text)
    return {"value": max(0, min(10, int(said[1]) + LENS_OFFSETS[lens])), "quote": said[0]}


def play(approval, counts):
    """From approval to the board's JSON."""
    iteration = Path(approval["iteration"])
    answer_all(iteration, finding(counts))
    cli("check", iteration)
    cli("blind", iteration)
    grade_panel(iteration)
    return iteration, ask("board", iteration)
