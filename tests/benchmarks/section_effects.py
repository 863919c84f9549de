"""Simulates --ablate through the shipped rule: false verdicts, needed parts found, and runs spent.

    python3 tests/benchmarks/section_effects.py [--skills N] [--seed S] [--grid RUNS]

Each skill has 10 parts, of which 3 are needed, and a set of 6 cases with 4 items each, benched 3 times. A needed part
holds up one steady item in 1 to 3 cases. Steady items pass 97 times in 100, and flaky ones 30 to 90 times.
With --grid, every case is run that often in every arm instead, to show what a full grid finds.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.model import Case, Item, Outcome, RunResult
from skill_bench.scoring.effects import MOST_RUNS, effect_of

PARTS, NEEDED, CASES, ITEMS, RUNS, STEADY = 10, 3, 6, 4, 3, 0.97
# The share of items that are flaky, how often an item passes without its part, and the cases that need it.
WORLDS = {
    "steady": (0.0, 0.05, (1, 3)),
    "usual": (0.15, 0.05, (1, 3)),
    "noisy": (0.5, 0.05, (1, 3)),
    "one case needs it": (0.15, 0.05, (1, 1)),
    "weak effect": (0.15, 0.3, (1, 3)),
}


def simulate(rng, flaky, without_it, reach, grid):
    """One skill's ablation, as counts."""
    # In half of the sets, the cases share their items' ids.
    shared = rng.random() < 0.5
    cases = [
        Case(case, "", items=tuple(Item(f"{'' if shared else case}-{n}", "regex") for n in range(ITEMS)))
        for case in range(CASES)
    ]
    rates = {
        (case, n): rng.uniform(0.3, 0.9) if rng.random() < flaky else STEADY
        for case in range(CASES)
        for n in range(ITEMS)
    }
    held = {part: {(case, part) for case in rng.sample(range(CASES), rng.randint(*reach))} for part in range(NEEDED)}
    rates.update({key: STEADY for keys in held.values() for key in keys})
    results = {arm: [] for arm in (None, *range(PARTS))}

    def fill(arm, case, count):
        for run in range(sum(each.case == case for each in results[arm]), count):
            chances = [without_it if (case, n) in held.get(arm, ()) else rates[case, n] for n in range(ITEMS)]
            outcomes = (
                Outcome(case, str(arm), run, item.id, "pass" if rng.random() < chance else "fail")
                for item, chance in zip(cases[case].items, chances)
            )
            results[arm].append(RunResult(case, str(arm), run, "", tuple(outcomes)))

    wanted, rounds = [(part, case, grid or 1, grid or RUNS) for part in range(PARTS) for case in range(CASES)], 0
    while wanted and not (grid and rounds):
        for part, case, without, whole in wanted:
            fill(part, case, without)
            fill(None, case, whole)
        found = {part: effect_of(cases, results[None], results[part]) for part in range(PARTS)}
        wanted, rounds = [(part, *each) for part in found for each in found[part].wanted], rounds + 1
    counts = Counter((part in held, each.effect) for part, each in found.items())
    return counts + Counter(runs=sum(map(len, results.values())) - CASES * RUNS, rounds=rounds)


def measure(world, skills, seed, grid=0):
    rng = random.Random(f"{seed}/{world}")
    total = sum((simulate(rng, *WORLDS[world], grid) for _ in range(skills)), Counter())
    idle, cells = skills * (PARTS - NEEDED), skills * PARTS * CASES
    return {
        "false needed": total[False, "needed"] / idle,
        "false harmful": total[False, "harmful"] / idle,
        "idle, no verdict": total[False, None] / idle,
        "needed found": total[True, "needed"] / (skills * NEEDED),
        f"runs, of a grid of {RUNS}": total["runs"] / (cells * RUNS),
        f"of a grid of {MOST_RUNS}": total["runs"] / (cells * MOST_RUNS),
        "rounds": total["rounds"] / skills,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--grid", type=int, default=0)
    args = parser.parse_args()
    for name in WORLDS:
        figures = measure(name, args.skills, args.seed, args.grid)
        rounds = figures.pop("rounds")
        print(f"{name}: {'; '.join(f'{key} {value:.1%}' for key, value in figures.items())}; {rounds:.1f} rounds")
