"""How often a board shows a gap where there is none, and how often it finds one that is there.

    python tests/benchmarks/board_false_wins.py [--boards N]

Runs are simulated on the pivot-saas key. Each has a good or a bad day, which moves all its items together.
"""

import argparse
import random
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from skill_bench.board import ranking  # noqa: E402
from skill_bench.lint.review import prepare  # noqa: E402
from skill_bench.model import QUESTION, Arm, Outcome, RunResult  # noqa: E402

USUAL, STEADY, ERRATIC = 0.1, 0.0, 0.4  # how far a day moves the chance of passing an item, either way
SCENES = {  # the chance and the swing of the first entrant, of the other entrants, and of the baseline
    "all alike": ((0.6, USUAL), (0.6, USUAL), (0.6, USUAL)),
    "alike, one erratic entrant": ((0.6, ERRATIC), (0.6, STEADY), (0.6, STEADY)),
    "alike, an erratic baseline": ((0.6, STEADY), (0.6, STEADY), (0.6, ERRATIC)),
    "one is 15 points better": ((0.75, USUAL), (0.6, USUAL), (0.6, USUAL)),
    "one is 30 points better": ((0.9, USUAL), (0.6, USUAL), (0.6, USUAL)),
}


def simulated_run(case, arm, number, form, dice):
    chance = form[0] + form[1] * dice.uniform(-1, 1)
    outcomes = []
    for item in case.items:
        value = sum(dice.random() < chance for _ in range(10)) / 10 if item.type == QUESTION else None
        verdict = "pass" if dice.random() < chance else "fail"
        outcomes.append(Outcome(case.id, arm, number, item.id, verdict, value=value))
    return RunResult(case.id, arm, number, "", tuple(outcomes))


def rates(suite, scene, size, runs, boards, seed=1):
    """The share of boards with any win over the baseline, with any gap at all, and with any higher median."""
    dice, (first, other, baseline) = random.Random(seed), SCENES[scene]
    forms = {"first": first, **{f"other-{n}": other for n in range(size - 2)}, "baseline": baseline}
    arms = [Arm(name, "baseline" if name == "baseline" else "candidate") for name in forms]
    wins = gaps = higher = 0
    for _ in range(boards):
        results = [simulated_run(suite.cases[0], arm, n, forms[arm], dice) for arm in forms for n in range(runs)]
        rows = ranking.build(suite, arms, results).rows
        wins += any(row.standing == "beats" for row in rows if first[0] == baseline[0] or row.arm.name == "first")
        gaps += any(row.ranks != (1, size) for row in rows)
        higher += rows[0].composite > next(row.composite for row in rows if row.standing == "baseline")
    return wins / boards, gaps / boards, higher / boards


def pivot_saas():
    return prepare(ROOT / "fixtures/pivot-saas/evals.json", None, run_code=False).suite


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--boards", type=int, default=1000, help="in each line")
    boards, suite = parser.parse_args().boards, pivot_saas()
    print(f"{'Scene':<28} {'Rows':>4} {'Runs':>4} {'A win':>7} {'Any gap':>8} {'A higher median':>16}")
    for scene in SCENES:
        for size, runs in ((3, 3), (10, 3), (3, 10)):
            wins, gaps, higher = rates(suite, scene, size, runs, boards)
            print(f"{scene:<28} {size:>4} {runs:>4} {wins:>7.1%} {gaps:>8.1%} {higher:>16.1%}", flush=True)


if __name__ == "__main__":
    main()
