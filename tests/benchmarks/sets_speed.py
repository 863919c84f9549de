"""Times `validate` on growing sets and spreadsheets, to show that time is linear. POSIX only.

python3 tests/benchmarks/sets_speed.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "scripts" / "bench.py"


def seconds(cases, rows):
    rng = random.Random(1)
    checks = [
        {"id": "total", "type": "number", "label": "total", "truth": {"csv": "sales.csv", "sum": "amount"}},
        {"type": "forbidden", "terms": ["guarantee"]},
    ]
    evals = [
        {
            "prompt": "Sum up sales.csv for " + " ".join(f"word{rng.randrange(3000)}" for _ in range(25)),
            "files": ["sales.csv"],
            "expectations": ["Names the best region"],
            "checks": checks,
            "examples": [{"answer": "Total: 1", "fails": ["total"]}],
        }
        for _ in range(cases)
    ]
    lines = (f"r{rng.randrange(9)},{rng.randrange(10**6) / 100}\n" for _ in range(rows))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sales.csv").write_text("region,amount\n" + "".join(lines), encoding="utf-8")
        Path(folder, "evals.json").write_text(json.dumps({"evals": evals}), encoding="utf-8")
        before = os.times()
        subprocess.run([sys.executable, str(BENCH), "validate", folder], check=True, stdout=subprocess.DEVNULL)
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    for cases, rows in ((6, 100), (2_000, 100), (8_000, 100), (6, 100_000), (6, 400_000)):
        print(f"{cases:>6,} cases, {rows:>8,} CSV rows: {seconds(cases, rows):.2f} s of CPU")
