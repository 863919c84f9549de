"""How often the `number` check is right on labelled answers.

Usage: python tests/benchmarks/number_accuracy.py LABELLED.jsonl...

A row has `id`, `answer`, `label`, optionally `aliases` and `column`, `stated` (the value that the answer
gives; null or "ambiguous" if there is none) and `decoy` (another number). Each number is tried as the truth.
A row is wrong if `stated` fails or `decoy` passes, and deferred if it states a value and either is deferred.
"""

import json
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench import checks
from skill_bench.model import Answer, Case, Item, Truth

UNRELATED = 987654


def grade(row):
    """ "right", "deferred" or "wrong", and the evidence."""
    spec = {key: row[key] for key in ("label", "aliases", "column") if row.get(key)}
    truths = {key: row[key] for key in ("stated", "decoy") if isinstance(row[key], (int, float))}
    findings = {
        key: checks.judge(Item(key, "number", spec=spec, truth=Truth(value, "")), Case(1, ""), Answer(row["answer"]))
        for key, value in (truths or {"decoy": UNRELATED}).items()
    }
    verdicts = {key: finding.verdict for key, finding in findings.items()}
    evidence = next(iter(findings.values())).evidence
    if verdicts.get("stated") in ("fail", "error") or verdicts.get("decoy") in ("pass", "error"):
        return "wrong", evidence
    return "deferred" if "stated" in verdicts and "deferred" in verdicts.values() else "right", evidence


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line.strip()]


def main(paths):
    for path in paths:
        tally = Counter()
        for row in rows(path):
            result, evidence = grade(row)
            tally[result] += 1
            if result != "right":
                print(f"  {result}: {row['id']} ({row['label']} is {row['stated']}): {evidence}")
        counts = ", ".join(f"{tally[result]} {result}" for result in ("right", "deferred", "wrong"))
        print(f"{Path(path).name}: {counts} of {sum(tally.values())}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
