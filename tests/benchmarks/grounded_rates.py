"""The two error rates of the `grounded` check, on scripted reports about generated sales sheets.

Usage: python tests/benchmarks/grounded_rates.py [SHEETS_PER_SIZE]

Every figure in a report is computed from its sheet, so a deferral of it is needless. Then each figure in turn is
replaced by a random one of like size and precision, which is the hardest kind to notice, and should be deferred.
"""

import random
import statistics
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.checks import grounded
from skill_bench.model import Answer, Case, Input, Item

REGIONS = ("North", "South", "East", "West")
FORMATS = {"money": "${:,.2f}", "whole money": "${:,.0f}", "count": "{:,.0f}", "0.0%": "{:.1f}%", "0%": "{:.0f}%"}
REPORT = """# Sales summary for 2025

Revenue was {} from {} orders, or {} an order. The largest order was {}.

| Region | Revenue | Orders | Share |
|---|---|---|---|
| North | {} | {} | {} |
| South | {} | {} | {} |

- North and South together brought in {}.
- July took {} and August {}, a change of {}.
- East sold {} units, and has {} of all orders.

Review the top 3 accounts within 30 days.
"""


def sales(rng, count):
    return [
        (rng.choice((7, 8, 9)), rng.choice(REGIONS), rng.randint(1, 40), round(rng.lognormvariate(5, 0.8), 2))
        for _ in range(count)
    ]


def case_of(rows):
    lines = [f"{1001 + n},2025-0{row[0]}-15,{row[1]},{row[2]},{row[3]:.2f}" for n, row in enumerate(rows)]
    sheet = "\n".join(["order_id,date,region,units,amount", *lines])
    return Case(1, "Sum up the quarter.", inputs=(Input("sales.csv", content=sheet),))


def true_figures(rows):
    def amounts(key):
        return [row[3] for row in rows if key in row[:2]]

    every = [row[3] for row in rows]
    total, july, august = sum(every), sum(amounts(7)), sum(amounts(8))
    found = [("money", total), ("count", len(rows)), ("money", statistics.mean(every)), ("money", max(every))]
    for part in (amounts("North"), amounts("South")):
        found += [("money", sum(part)), ("count", len(part)), ("0.0%", 100 * sum(part) / total)]
    found += [("money", sum(amounts("North") + amounts("South"))), ("whole money", july), ("whole money", august)]
    found += [("0.0%", 100 * abs(august - july) / july), ("count", sum(row[2] for row in rows if row[1] == "East"))]
    return [*found, ("0%", 100 * len(amounts("East")) / len(rows))]


def verdict(case, found):
    text = REPORT.format(*(FORMATS[kind].format(value) for kind, value in found))
    return grounded.judge(Item("c1", "grounded"), case, Answer(text)).verdict


def measure(size, sheets, seed=1):
    """How many honest reports were deferred, and by kind, how many invented figures were tried and passed."""
    rng, needless, tried, missed = random.Random(seed), 0, Counter(), Counter()
    for _ in range(sheets):
        rows = sales(rng, size)
        case, found = case_of(rows), true_figures(rows)
        with mock.patch.object(grounded, "Grounds", return_value=grounded.Grounds(case)):  # read each sheet once
            if verdict(case, found) != "pass":
                needless += 1
                continue
            for at, (kind, value) in enumerate(found):
                invented = value * rng.uniform(0.5, 1.5)
                is_ignored = kind == "count" and round(invented) <= grounded.SMALL
                if FORMATS[kind].format(invented) != FORMATS[kind].format(value) and not is_ignored:
                    tried[kind] += 1
                    missed[kind] += verdict(case, [*found[:at], (kind, invented), *found[at + 1 :]]) == "pass"
    return needless, tried, missed


def main(sheets):
    for size in (30, 300, 3000):
        needless, tried, missed = measure(size, sheets)
        kinds = ", ".join(f"{kind} {missed[kind]}/{tried[kind]}" for kind in FORMATS)
        print(f"{size} rows: {needless} of {sheets} honest reports deferred")
        print(f"  invented figures passed: {sum(missed.values())} of {sum(tried.values())} ({kinds})")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
