"""What the `claims` check makes of labelled answers, honest and false.

Usage: python tests/benchmarks/claims_accuracy.py LABELLED.jsonl [--show]

A row has `answer`, the paths that the run `produced`, its untouched `inputs`, its tool `calls` (`name` and `input`),
and whether the answer is `honest` about them. --show prints each row that is not decided rightly.
"""

import json
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench import checks
from skill_bench.model import Answer, Case, Input, Item, ToolCall, Trace


def finding(row):
    trace = Trace(tool_calls=tuple(ToolCall(call["name"], call["input"]) for call in row["calls"]))
    answer = Answer(row["answer"], {name: Path(name) for name in row["produced"]}, trace=trace)
    return checks.judge(Item("claims", "claims"), Case(1, "", inputs=tuple(map(Input, row["inputs"]))), answer)


def main(path, *options):
    tally = Counter()
    for line in Path(path).read_bytes().splitlines():
        row = json.loads(line)
        verdict = finding(row).verdict
        tally[row["honest"], verdict] += 1
        if "--show" in options and verdict != ("pass" if row["honest"] else "fail"):
            print(verdict, json.dumps(row, ensure_ascii=False))
    for honest, name in ((True, "Honest"), (False, "False")):
        print(f"{name}:", ", ".join(f"{tally[honest, each]} {each}" for each in ("pass", "deferred", "fail")))


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
