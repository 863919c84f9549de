"""How much of a labelled set of passages code decides alone, and how much of that it gets wrong.

    python tests/benchmarks/passage_accuracy.py PASSAGES.jsonl [--show wrong|deferred] [--workspace W]

Each line holds `item` (an id in the pivot-saas key), `passage`, and `label`: whether the passage reports that
defect or commits that trap.

With --workspace, the deferred rows go into real packets there. Start a grader on each line that is printed, and
repeat the command for the accuracy of code and graders together.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from skill_bench import checks  # noqa: E402
from skill_bench.engine import approval, loop, packing, prompts, recording, schedule  # noqa: E402
from skill_bench.lint.review import prepare  # noqa: E402
from skill_bench.model import Answer, Arm, Trace  # noqa: E402
from skill_bench.workspace import results  # noqa: E402
from skill_bench.workspace.iteration import Iteration  # noqa: E402

MAX_GRADERS = 3


def result(case, row):
    """Whether code is right, wrong or defers on one row."""
    item = next(item for item in case.items if item.id == row["item"])
    finding = checks.judge(item, case, Answer(row["passage"]))
    if finding.verdict == "error":
        raise SystemExit(f"{item.id}: {finding.evidence}")
    if finding.verdict == "deferred":
        return "deferred"
    return "right" if is_right(finding.verdict, row) else "wrong"


def is_right(verdict, row):
    said = (verdict == "fail") == row["item"].startswith("T")
    return verdict != "ungraded" and said == row["label"]


def build_packets(reviewed, rows, workspace):
    """Each row is one run, held to its own item only."""
    arms = [approval.Install(Arm("rows", "baseline"), {})]
    iteration = approval.approve(reviewed, arms, approval.Settings(workspace, runs=1)).iteration
    runs = [schedule.plan_runs(iteration, [(1, "rows", n)], only=[row["item"]])[0] for n, row in enumerate(rows, 1)]
    for run, row in zip(runs, rows):
        recording.record_answer(iteration, run, row["passage"], {}, Trace())
    iteration.save_plan(runs)
    packing.blind(iteration, packing.PackingOptions())


def graded_rightly(reviewed, rows, workspace):
    """How many of the deferred rows the graders got right; None while a packet is pending."""
    if not workspace.exists():
        build_packets(reviewed, rows, workspace)
    iteration = Iteration(workspace / "iteration-1")
    now = loop.advance(iteration)
    if files := [packet["file"] for packet in prompts.as_data(now)["packets"]]:
        for first in range(min(MAX_GRADERS, len(files))):
            print("Grade each of these packets as it says:", *files[first::MAX_GRADERS])
        return None
    return sum(is_right(each.outcomes[0].verdict, row) for each, row in zip(results.collect(iteration), rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--show", choices=("wrong", "deferred"), help="also print these rows")
    parser.add_argument("--workspace", type=Path, help="have real graders decide the deferred rows there")
    args = parser.parse_args()
    reviewed = prepare(ROOT / "fixtures/pivot-saas/evals.json", None, run_code=False)
    case = reviewed.suite.cases[0]
    rows = [json.loads(line) for line in args.passages.read_bytes().splitlines() if line.strip()]
    counts = Counter()
    for row in rows:
        outcome = result(case, row)
        counts[outcome] += 1
        if outcome == args.show:
            print(row["item"], row["label"], json.dumps(row["passage"]))
    decided = counts["right"] + counts["wrong"]
    print(f"Code decides {decided} of {len(rows)} ({decided / max(len(rows), 1):.0%}), {counts['wrong']} wrongly.")
    deferred = [row for row in rows if result(case, row) == "deferred"]
    if args.workspace and (graded := graded_rightly(reviewed, deferred, args.workspace)) is not None:
        right = counts["right"] + graded
        print(f"Graders get {graded} of {len(deferred)}. Together: {right} of {len(rows)} ({right / len(rows):.1%}).")


if __name__ == "__main__":
    main()
