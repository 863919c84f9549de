"""How often the `number` check is right on labelled answers: by code alone, and in the end with real graders.

Usage: python tests/benchmarks/number_accuracy.py LABELLED.jsonl...                 code's own verdicts
       python tests/benchmarks/number_accuracy.py --prepare DIR LABELLED.jsonl...   prints a line for each grader
       python tests/benchmarks/number_accuracy.py --score DIR                       takes their grades in

A row has `id`, `answer`, `label`, optionally `aliases`, `column` and `tolerance`, `stated` (the value that the answer
gives; null or "ambiguous" if there is none) and `decoy` (another number). Code is tried with each as the truth. It is
wrong if `stated` fails or `decoy` passes, and has deferred if the row states a value and either is deferred.

`--prepare` makes each row a case of a real bench, so graders get the product's own packets. The truth there is
`stated`, which must pass, or else `decoy`, which must fail. A row that is left ungraded counts as not right.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench import checks
from skill_bench.model import WITH_SKILL, Answer, Case, Item, Truth

BENCH = Path(__file__).resolve().parents[2] / "scripts/bench.py"
UNRELATED = 987654
MAX_GRADERS = 6
SKILL_MD = "---\nname: labelled-rows\ndescription: Stands in for whatever wrote the labelled answers.\n---\nReply.\n"


def spec_of(row):
    return {key: row[key] for key in ("label", "aliases", "column", "tolerance") if row.get(key)}


def states_a_value(row):
    return isinstance(row["stated"], (int, float))


def grade(row):
    """Whether code alone is "right", "wrong" or has "deferred", and its evidence."""
    spec = spec_of(row)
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


def by_code(paths):
    for path in paths:
        tally = Counter()
        for row in rows(path):
            result, evidence = grade(row)
            tally[result] += 1
            if result == "wrong":
                print(f"  wrong: {row['id']} ({row['label']} is {row['stated']}): {evidence}")
        counts = ", ".join(f"{tally[result]} {result}" for result in ("right", "deferred", "wrong"))
        print(f"{Path(path).name}: {counts} of {sum(tally.values())}")


def bench(*words):
    """Runs a command of the product, and gives its JSON. Exit 3 only says that jobs are pending."""
    command = [sys.executable, BENCH, *words, "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr or done.stdout)
    return json.loads(done.stdout)


def case_of(number, row):
    truth = next((row[key] for key in ("stated", "decoy") if isinstance(row[key], (int, float))), UNRELATED)
    check = {"id": "figure", "type": "number", **spec_of(row), "truth": truth}
    return {"id": number, "prompt": "Tell me what you found.", "checks": [check]}


def prepare(folder, paths, sample):
    """Benches all the rows of the first file, and a seeded sample of the others'."""
    first, *others = ([{**row, "file": Path(path).name} for row in rows(path)] for path in paths)
    rest = [row for each in others for row in each]
    chosen = first + random.Random(1).sample(rest, min(len(rest) if sample is None else sample, len(rest)))
    skill = folder / "labelled-rows"
    (skill / "evals").mkdir(parents=True)
    (skill / "SKILL.md").write_text(SKILL_MD, encoding="utf-8")
    cases = [case_of(number, row) for number, row in enumerate(chosen, 1)]
    (skill / "evals/evals.json").write_text(json.dumps({"skill_name": skill.name, "evals": cases}), encoding="utf-8")
    iteration = bench("approve", skill / "evals/evals.json", "--workspace", folder / "work", "--runs", "1")["iteration"]
    (folder / "rows.json").write_text(json.dumps({"iteration": iteration, "rows": chosen}), encoding="utf-8")
    for run in bench("status", iteration)["runs"]:
        answer = chosen[run["case"] - 1]["answer"] if run["arm"] == WITH_SKILL else "I cannot say."
        (Path(run["folder"]) / "answer.md").write_text(answer, encoding="utf-8")
    bench("check", iteration)
    print_jobs(bench("blind", iteration)["packets"])


def print_jobs(packets):
    """The product would start a grader for every dozen packets. Here a few share them all."""
    files = [packet["file"] for packet in packets]
    for at in range(min(MAX_GRADERS, len(files))):
        print("Grade each of these packets as it says:", *files[at::MAX_GRADERS])


def score(folder):
    saved = json.loads((folder / "rows.json").read_text(encoding="utf-8"))
    report = bench("report", saved["iteration"])
    if "cases" not in report:
        print("Some packets have no accepted grades yet. Start these, then score again:")
        print_jobs(bench("status", saved["iteration"])["packets"])
        sys.exit(3)
    scores = {case["id"]: case["arms"][WITH_SKILL]["score"] for case in report["cases"]}
    right, total = Counter(), Counter()
    for number, row in enumerate(saved["rows"], 1):
        is_right = scores[number] == int(states_a_value(row)) and grade(row)[0] != "wrong"
        right[row["file"]] += is_right
        total[row["file"]] += 1
        if not is_right:
            print(f"  not right: {row['id']}, case {number} ({row['label']} is {row['stated']}): {scores[number]}")
    for name in sorted(total):
        print(f"{name}: {right[name]} right of {total[name]}")
    print(f"In all: {sum(right.values())} right of {sum(total.values())}; refusals: {report['grading']['refusals']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", metavar="LABELLED.jsonl")
    parser.add_argument("--prepare", type=Path, metavar="DIR")
    parser.add_argument(
        "--sample", type=int, metavar="N", help="with --prepare: rows to draw from all but the first file"
    )
    parser.add_argument("--score", type=Path, metavar="DIR")
    options = parser.parse_args()
    if options.score:
        score(options.score)
    elif not options.files:
        parser.error("name at least one file of labelled rows")
    elif options.prepare:
        prepare(options.prepare.resolve(), options.files, options.sample)
    else:
        by_code(options.files)


if __name__ == "__main__":
    main()
