"""Seconds that `number` and `grounded` take on answers of 1 MB and 5 MB. Neither parses more than 100,000 characters.

Usage: python tests/benchmarks/number_speed.py [SHAPE...]
"""

import sys
import time
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench import checks
from skill_bench.model import Answer, Case, Item, Truth

ITEMS = (Item("c1", "number", spec={"label": "total revenue"}, truth=Truth(7315, "")), Item("c2", "grounded"))
SHAPES = {
    "prose": lambda n: f"Store {n} opened late and sold {n % 97} units to the usual crowd. Nothing else changed.\n\n",
    "label-everywhere": lambda n: f"Revenue in store {n} was ${n * 7:,}, up {n % 40}% on the year before.\n",
    "table": lambda n: f"| Store {n} | {n * 7} | {n % 97} |\n" if n else "| Store | Revenue | Units |\n|-|-|-|\n",
    "all-traced": lambda n: f"Store {n % 9} had {n % 7} tills, in 2024, and 100% of them were counted.\n",
    "one-line": lambda n: f"revenue ({n} + ",
    "digits": lambda n: "1,2.3",
    "marks": lambda n: "*_~[(<`",
    "spaces": lambda n: " " * 50 if n else "Total revenue",
}


def answer_of(shape, size):
    parts, length = [], 0
    for n in count():
        parts.append(SHAPES[shape](n))
        length += len(parts[-1])
        if length > size:
            break
    return Answer("".join(parts) + "\n\nTotal revenue: 7,315.")


def main(shapes):
    for shape in shapes:
        answers = [answer_of(shape, megabytes * 10**6) for megabytes in (1, 5)]
        for item in ITEMS:
            seconds = []
            for answer in answers:
                start = time.process_time()
                verdict = checks.judge(item, Case(1, "Go."), answer).verdict
                seconds.append(time.process_time() - start)
            print(f"{shape:17}{item.type:9}{seconds[0]:6.2f} s{seconds[1]:7.2f} s  {verdict}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or SHAPES)
