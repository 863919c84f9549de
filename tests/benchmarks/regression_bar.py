"""Simulates benches whose truth is known, and puts them through the shipped regression bar and lift interval.

    python tests/benchmarks/regression_bar.py [--seed N] [--benches N] [--only WORDS]

Exits 1 if a target is missed. Rows with no target are published as they fall.
"""

import argparse
import random
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.model import Case, Item, Outcome, Suite
from skill_bench.regression.bar import compare
from skill_bench.regression.comparison import BarInput, Comparison, OutcomeIndex
from skill_bench.regression.set_changes import SetSnapshot
from skill_bench.scoring.statistics import CaseScores, lift, lift_on_similar_tasks

CASES, ITEMS, RUNS = 10, 4, 3
NAMES = [(case, f"i{item}") for item in range(ITEMS) for case in range(CASES)]
DROPPED = NAMES[-1]
CHECKS = tuple(Item(f"i{n}", "regex", spec={"pattern": str(n)}) for n in range(ITEMS))


@dataclass(frozen=True)
class Change:
    """What lies between two iterations of 10 cases, 4 items and 3 runs."""

    name: str
    flaky: int = 20
    rates: tuple = (0.90, 0.98)  # a flaky item's chance of passing lies between these
    drop_to: float = 0  # one item falls from 0.95 to this
    together: bool = False  # a run's items share their luck
    harsher: float = 0  # the new grader fails this share of good answers, on 5 items
    new_model: bool = False  # on which flaky items pass 15 points less often, with either version


class Rebench:
    """Stands in for the runs and the graders. An answer is its luck on each item, so that it can be judged anew."""

    def __init__(self, change, rng):
        self.change, self.rng = change, rng
        self.rates = {name: rng.uniform(*change.rates) for name in NAMES[: change.flaky]}
        self.graded = {(str(case), item) for case, item in NAMES[:5]} if change.harsher else set()
        self.luck = {}

    def outcome(self, version, case, run, item, *, first_iteration=False):
        shared = (version, case, run, None if self.change.together else item, first_iteration and self.change.new_model)
        if shared not in self.luck:
            self.luck[shared] = self.rng.random()
        rate = self.rates.get((case, item), 1)
        if self.change.drop_to and (case, item) == DROPPED:
            rate = 0.95 if version == "old" else self.change.drop_to
        if not first_iteration:
            rate -= 0.15 * (self.change.new_model and rate < 1)
            rate *= 1 - self.change.harsher * ((str(case), item) in self.graded)
        return Outcome(case, version, run, item, "pass" if self.luck[shared] < rate else "fail")

    def play(self, cases, **flags):
        """These cases' comparison once nothing more is asked for, and the runs that it cost."""
        suite = Suite("simulated", tuple(Case(case, f"Do {case}.", items=CHECKS) for case in cases))
        tests = SetSnapshot(suite, graded=self.graded)
        runs = [(case, run, item.id) for case in cases for item in CHECKS for run in range(RUNS)]
        new = OutcomeIndex([self.outcome("new", *run) for run in runs])
        if all(outcome.verdict == "pass" for outcome in new.outcomes):
            return Comparison(), 0
        old = OutcomeIndex([self.outcome("old", *run, first_iteration=True) for run in runs])
        given = BarInput(tests, tests, old, new, RUNS, same_setup=not self.change.new_model, **flags)
        again, extra = {"old": [], "new": []}, {}
        while (found := compare(given)).requests:
            for request in found.requests:
                for version, count in (("old", request.old_runs), ("new", request.new_runs)):
                    key, items = (version, request.case), request.items
                    rejudged = key not in extra and (version == "new" or (given.same_setup and request.rejudge_old))
                    first = RUNS + extra.get(key, 0)
                    numbers = range(0 if rejudged else first, first + count)
                    again[version] += [self.outcome(version, request.case, n, item) for n in numbers for item in items]
                    if numbers:
                        extra[key] = extra.get(key, 0) + count
            given = replace(given, **{f"confirming_{name}": OutcomeIndex(list(each)) for name, each in again.items()})
        return found, sum(extra.values())


def measure_bar(change, benches, rng):
    """How often each mode blocks. A drop is caught only if that very item is named.

    Cases are played one by one, which is quicker, unless a harsher grader links them.
    """

    def blocks(comparison):
        named = [(row.test.case.id, row.test.item.id) for row in comparison.regressions]
        return DROPPED in named if change.drop_to else comparison.decision != "pass"

    modes = {"strict": {"strict": True}, "default": {}, **({"confirm": {"confirm": True}} if change.harsher else {})}
    groups = [range(CASES)] if change.harsher else [[case] for case in range(CASES)]
    rows = []
    for _ in range(benches):
        world = Rebench(change, rng)
        played = {mode: [world.play(cases, **flags) for cases in groups] for mode, flags in modes.items()}
        blocked = [any(blocks(found) for found, _ in cases) for cases in played.values()]
        rows.append((*blocked, sum(runs for _, runs in played["default"])))
    return dict(zip((*modes, "extra runs"), map(fmean, zip(*rows))))


@dataclass(frozen=True)
class World:
    """A bench for the lift. Each item's baseline chance is drawn anew for each bench, and the skill adds to it."""

    name: str
    cases: int = 6
    runs: int = 3
    items: int = 5
    rates: tuple = (0.3, 0.7)
    together: float = 0  # the chance that an item takes its run's shared luck
    lost: float = 0  # the share of runs that end in an error
    uneven: bool = False  # items weigh 1, 2, 4 and so on
    mood: float = 0  # a packet's grader moves every answer's chance by up to this much
    taste: float = 0  # a packet's grader moves one arm's chance against the other's by up to this much

    def bench(self, gain, rng):
        return [self._case(gain, rng) for _ in range(self.cases)]

    def _case(self, gain, rng):
        mood, taste = rng.uniform(-self.mood, self.mood), rng.uniform(-self.taste, self.taste) / 2
        base = rng.uniform(*self.rates)
        rates = [(base if self.together else rng.uniform(*self.rates)) + mood for _ in range(self.items)]
        candidate = self._scores([rate + gain + taste for rate in rates], rng)
        return CaseScores(candidate, self._scores([rate - taste for rate in rates], rng), self.items)

    def _scores(self, rates, rng):
        weights = [2**n if self.uneven else 1 for n in range(self.items)]
        scores = []
        for _ in range(max(1, sum(rng.random() >= self.lost for _ in range(self.runs)))):
            shared = rng.random()
            passed = [(shared if rng.random() < self.together else rng.random()) < rate for rate in rates]
            scores.append(fmean(w * p for w, p in zip(weights, passed)) / fmean(weights))
        return scores


def measure_lift(world, benches, rng, estimator=lift):
    real, null = ([estimator(world.bench(gain, rng)) for _ in range(benches)] for gain in (0.2, 0))
    return {
        "coverage": fmean(each.low <= 0.2 <= each.high for each in real),
        "false helps": fmean(each.verdict == "helps" for each in null),
        "power": fmean(each.verdict == "helps" for each in real),
    }


SOUND = {"coverage": (0.94, 1), "false helps": (0, 0.03)}
CHANGES = [
    (Change("Unchanged, 5 of 40 items flaky", flaky=5), {}),
    (Change("Unchanged, 20 flaky"), {"default": (0, 0.01), "extra runs": (0, 20)}),
    (Change("Unchanged, 20 flaky, failing together", together=True), {}),
    (Change("Unchanged, 20 flaky, a harsher grader", harsher=0.4), {}),
    (Change("Unchanged, 20 flaky, a weaker model", new_model=True), {}),
    (Change("Unchanged, all 40 at 0.90", flaky=40, rates=(0.9, 0.9)), {}),
    (Change("One item from 0.95 to 0.3", drop_to=0.3), {"default": (0.92, 1)}),
    (Change("One item from 0.95 to 0.5", drop_to=0.5), {"default": (0.75, 1)}),
]
FAVOURING = World("Shared grader, favouring either arm by 30", rates=(0.3, 0.6), taste=0.3)
WORLDS = [
    (World("6 cases, 3 runs, 5 independent items"), {**SOUND, "power": (0.75, 1)}),
    (World("Items partly correlated", together=0.6), SOUND),
    (World("Items that fail together", together=1), SOUND),
    (World("One item", items=1), SOUND),
    (World("Uneven weights", uneven=True), SOUND),
    (World("A fifth of the runs lost", lost=0.2), SOUND),
    (World("Near the ceiling, so runs often agree", rates=(0.78, 0.8), together=1), SOUND),
    (World("One run", runs=1), SOUND),
    (World("One case", cases=1), SOUND),
    (World("One case, items that fail together", cases=1, together=1), {}),
    (World("12 cases, 5 runs", cases=12, runs=5), SOUND),
    (World("Shared grader, harsh or kind by 20", rates=(0.3, 0.6), mood=0.2), SOUND),
    (FAVOURING, {}),
]


def show(name, figures, targets):
    missed = [figure for figure, (low, high) in targets.items() if not low <= figures[figure] <= high]
    cells = (f"{k} {v:5.1f}" if k == "extra runs" else f"{k} {v:6.1%}" for k, v in figures.items())
    status = f"MISSED: {', '.join(missed)}" if missed else "targets met" if targets else ""
    print(f"{name:<44}{'  '.join(cells)}  {status}".rstrip(), flush=True)
    return not missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--benches", type=int, default=4000, help="a row; the lift's rows take five times as many")
    parser.add_argument("--only", default="", help="only the rows whose name holds these words")
    args = parser.parse_args()
    rows = [(change.name, partial(measure_bar, change, args.benches), targets) for change, targets in CHANGES]
    rows += [(world.name, partial(measure_lift, world, 5 * args.benches), targets) for world, targets in WORLDS]
    wider = partial(measure_lift, FAVOURING, 5 * args.benches, estimator=lift_on_similar_tasks)
    rows.append(("Shared grader, the same, on similar tasks", wider, SOUND))
    print("strict, default, confirm: how often the bar blocks. coverage, power: of a true lift of 20 points.")
    met = [
        show(name, measure(random.Random(f"{args.seed} {name}")), targets)
        for name, measure, targets in rows
        if args.only in name
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
