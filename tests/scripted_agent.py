"""A stand-in for an agent or a grader: `scripted_agent.py LOG [STATEMENT]`.

It notes each start in the folder LOG, runs the test's STATEMENT, then answers rightly only if it has a skill.
"""

import itertools
import json
import os
import re
import shlex
import sys
import time
from pathlib import Path


def command(log, statement="pass"):
    log.mkdir(exist_ok=True)
    return shlex.join([sys.executable, "-S", __file__, str(log), statement])


def starts(log):
    """What was noted at each start, in order."""
    return [json.loads(path.read_text("utf-8")) for path in sorted(log.glob("*.json"))]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "what the test waits for never happened"
        time.sleep(0.02)


def grades(packet, quote="were late"):
    answers = re.findall(r"## Answer (\w+)\n\nGrade: (.*?)\n\n<(data-\w+)>\n(.*?)\n</\3>", packet, re.S)
    rows = [
        {"answer": label, "item": item, "reason": "scripted"}
        | ({"verdict": "pass", "quote": quote} if "were late" in text else {"verdict": "fail", "absent": True})
        for label, items, _, text in answers
        for item in items.split(", ")
    ]
    return json.dumps({"grades": rows})


def answer(has_skill):
    return "Parcels shipped: 412. Some parcels were late." if has_skill else "Parcels shipped: 900."


def _take_a_number(log):
    for number in itertools.count(1):
        try:
            (log / f"{number:04d}").mkdir()
        except FileExistsError:
            continue
        return number
    return None


def _main(log, statement):
    number, prompt, skill = _take_a_number(log), sys.stdin.read(), os.environ["SKILL_BENCH_SKILL"]
    note = {"prompt": prompt, "skill": skill, "folder": os.getcwd(), "found": os.listdir(), "pid": os.getpid()}
    draft = log / f"{number:04d}/note"
    draft.write_text(json.dumps({**note, "parent": os.getppid(), "model": os.environ["SKILL_BENCH_MODEL"]}), "utf-8")
    draft.rename(log / f"{number:04d}.json")

    def hold():
        wait_for((log / "release").exists)

    exec(statement, {**globals(), "number": number, "prompt": prompt, "skill": skill, "hold": hold})
    print(grades(prompt) if prompt.startswith("# Grading packet") else answer(skill))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2])
