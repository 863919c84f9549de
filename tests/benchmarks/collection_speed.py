"""Times `run` on a folder of 5 skills and on one of 50, with a scripted agent that answers at once.

    python tests/benchmarks/collection_speed.py [--plugin] [--repeats 3]

Each skill has 3 cases, so 18 runs. The two sizes take turns, and medians are printed. Memory is the peak resident size
of the largest process. With --plugin every run is also given all the other skills. POSIX only.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from bench_speed import BENCH, Cost, measure

SIZES = (5, 50)
AGENT = 'cat >/dev/null; if [ -n "$SKILL_BENCH_SKILL" ]; then echo "Summary: done"; else echo "Done"; fi\n'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def bench(count, is_plugin):
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        checks = [{"type": "required", "terms": ["Summary"]}]
        evals = [{"id": case, "prompt": f"Report on week {case}.", "checks": checks} for case in range(3)]
        for number in range(count):
            skill = top / f"kit/skills/notes-{number}"
            header = f"---\nname: {skill.name}\ndescription: Writes notes of kind {number}.\n---\n"
            write(skill / "SKILL.md", header + "Open with a summary, and keep it short.\n" * 100)
            write(skill / "evals/evals.json", json.dumps({"evals": evals}))
        if is_plugin:
            write(top / "kit/.claude-plugin/plugin.json", '{"name": "kit"}')
        write(top / "agent.sh", AGENT)
        options = ["--yes", "--workspace", top / "work", "--agent-command", f"sh {top / 'agent.sh'}"]
        cost = measure(*BENCH, "run", top / "kit", *options, stderr=subprocess.DEVNULL)
        rows = json.loads((top / "work/collection.json").read_bytes())["skills"]
        assert [row["lift"]["estimate"] for row in rows] == [1] * count
        return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    repeats = [[bench(count, args.plugin) for count in SIZES] for _ in range(args.repeats)]
    small, large = (Cost(*map(median, zip(*costs))) for costs in zip(*repeats))
    for count, cost in zip(SIZES, (small, large)):
        print(f"{count} skills: {cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB")
    print(f"Ratio: {large.seconds / small.seconds:.1f} in time, {large.cpu / small.cpu:.1f} in CPU")


if __name__ == "__main__":
    main()
