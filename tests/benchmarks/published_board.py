"""Feeds seo-skill-bench's published per-run verdicts through our arithmetic, and holds the board to its own.

    python tests/benchmarks/published_board.py FOLDER

FOLDER holds its manifest.json, and a published.json with `board` (the rows) and `runs` (the verdicts).
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.board import ranking
from skill_bench.lint.review import prepare
from skill_bench.model import Arm, Outcome, RunResult
from skill_bench.scoring.scores import settle


def result(case, run):
    def outcome(item, passed, **more):
        return Outcome(case.id, run["entrant"], run["run"], item, "pass" if passed else "fail", **more)

    votes = [outcome(item.id, item.id in run["detected"]) for item in case.items if item.type == "defect"]
    votes += [outcome(item.id, item.id not in run["violated"]) for item in case.items if item.type == "trap"]
    votes += [outcome("artifact", run["artifact_produced"]), outcome("turns", run["within_turn_budget"])]
    for lens, marks in run["judge_scores"].items():  # a lens that failed has null
        votes += [outcome(item, mark >= 5, value=mark / 10, by=lens) for item, mark in (marks or {}).items()]
    return RunResult(case.id, run["entrant"], run["run"], "", tuple(settle(votes)), tuple(votes))


def compare(folder):
    """Each of our rows, with the largest gap between any of its figures and the published one."""
    suite = prepare(folder / "manifest.json", None, run_code=False).suite
    published = json.loads((folder / "published.json").read_bytes())
    theirs = {row["entrant"]: row for row in published["board"]}
    arms = [Arm(name, "baseline" if name == "vanilla" else "candidate") for name in sorted(theirs)]
    for row in ranking.build(suite, arms, [result(suite.cases[0], run) for run in published["runs"]]).rows:
        wanted = theirs[row.arm.name]
        pairs = [(100 * row.composite, wanted["composite"])]
        pairs += [
            (row.components[key], wanted[key]) for key in ("detection", "trap_avoidance", "judgment", "execution")
        ]
        pairs += zip(sorted(100 * run.composite for run in row.runs), sorted(wanted["composites"]))
        yield row, max(abs(ours - given) for ours, given in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    rows = list(compare(parser.parse_args().folder))
    for row, gap in rows:
        print(f"{row.arm.name:<28} {100 * row.composite:6.2f}  off by {gap:.0e}  ranks {row.ranks}  {row.standing}")
    same = sum(gap < 1e-9 for _, gap in rows)
    print(
        f"{same} of {len(rows)} rows reproduced. {sum(row.standing == 'beats' for row, _ in rows)} beat the baseline."
    )
    return same != len(rows)


if __name__ == "__main__":
    sys.exit(main())
