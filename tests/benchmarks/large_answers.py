"""Times `check` on twelve 1 MB answers, here and in another checkout, such as the last release's.

    python tests/benchmarks/large_answers.py OTHER_CHECKOUT [--repeats 3] [--shapes prose table]

One case has a check of each type that reads an answer's text. The checkouts take turns, and medians are printed.
The number of items left to a grader is printed too, since deferring is quicker than deciding. POSIX only.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench_speed import BENCH, Cost, measure

RUNS, SIZE = 6, 1_000_000  # in each of two arms
CHECKS = [
    {"type": "required", "terms": ["Summary"]},
    {"type": "forbidden", "terms": ["guaranteed"]},
    {"type": "regex", "pattern": r"INV-\d{5}"},
    {"type": "length", "unit": "words", "max": 900},
    {"type": "count", "of": "bullets", "min": 1},
    {"type": "json"},
    {"type": "number", "label": "total revenue", "truth": 7315},
    {"type": "grounded"},
    {"type": "claims"},
    {"type": "defect", "text": "Says that the sitemap is missing.", "subject": ["sitemap"], "missing": True},
    {"type": "trap", "text": "Says that the title is missing.", "subject": ["title"], "missing": True},
]
SHAPES = {
    "prose": lambda n: f"Store {n} opened late and sold {n % 97} units to the usual crowd. Nothing else changed.\n\n",
    "table": lambda n: f"| Store {n} | {n * 7} | {n % 97} |\n" if n else "| Store | Revenue | Units |\n|-|-|-|\n",
    "markdown": lambda n: (
        f"## Part {n}\n\nRevenue rose by **{n % 40}%**, and the sitemap was checked. See [this](https://a.test).\n\n"
        "- The title is short\n- Nothing else changed\n\n"
    ),
}


def answer(shape, run):
    parts, length = [f"Summary {run}\n\n"], 0
    while length < SIZE:
        parts.append(SHAPES[shape](len(parts) - 1))
        length += len(parts[-1])
    return "".join(parts) + "\nThe sitemap is missing.\n\nTotal revenue: 7,315.\n"


def check(bench, folder, shape):
    """What `check` cost, and how many items it left to a grader."""
    skill, iteration = folder / "store-notes", folder / "work/iteration-1"
    (skill / "evals").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: store-notes\ndescription: Reports.\n---\nBe exact.\n", "utf-8")
    case = {"id": 1, "prompt": "Sum up a.csv.", "files": [{"path": "a.csv", "content": "n\n7315\n"}], "checks": CHECKS}
    (skill / "evals/evals.json").write_text(json.dumps({"evals": [case]}), "utf-8")
    measure(*bench, "approve", skill / "evals/evals.json", "--workspace", folder / "work", "--runs", RUNS, cwd=skill)
    for number, run in enumerate(each for each in (folder / "work/runs").iterdir() if each.is_dir()):
        (run / "answer.md").write_text(answer(shape, number), "utf-8")
    cost = measure(*bench, "check", iteration)
    records = [json.loads(path.read_bytes()) for path in iteration.rglob("run.json")]
    verdicts = [outcome["verdict"] for record in records for outcome in record["outcomes"]]
    assert len(verdicts) == 2 * RUNS * len(CHECKS) and "error" not in verdicts
    return cost, verdicts.count("deferred")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, metavar="OTHER_CHECKOUT")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    args = parser.parse_args()
    benches = {"here": BENCH, "other": [sys.executable, args.other.resolve() / "scripts/bench.py"]}
    with tempfile.TemporaryDirectory() as top:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as for a user, modules are compiled once
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(top, "bytecode"))
        for shape in args.shapes:
            rounds = [
                [check(bench, Path(tempfile.mkdtemp(dir=top)), shape) for bench in benches.values()]
                for _ in range(args.repeats)
            ]
            costs = []
            for name, results in zip(benches, zip(*rounds)):
                costs.append(cost := Cost(*map(median, zip(*(each for each, _ in results)))))
                figures = f"{cost.seconds:6.2f} s {cost.cpu:6.2f} s of CPU {cost.megabytes:4.0f} MB"
                print(f"{shape:9}{name:6}{figures} {results[0][1]:3} deferred")
            here, other = costs
            shares = f"{here.seconds / other.seconds:.3f} of its time, {here.cpu / other.cpu:.3f} of its CPU"
            print(f"{shape:9}{shares}; load {os.getloadavg()[0]:.1f}", flush=True)


if __name__ == "__main__":
    main()
