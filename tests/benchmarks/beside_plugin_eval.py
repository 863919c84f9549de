"""Wall time per run of `bench.py run`, beside `claude plugin eval`, against the same scripted API.

    CLAUDE_BIN=path/to/claude python tests/benchmarks/beside_plugin_eval.py [--rounds 5] [--jobs 1 4]

Each tool benches one skill from nothing to its report: 2 cases, 2 arms, 3 runs, one regex check and no model
grader. The model answers at once, so this measures the harness alone. The tools take turns to go first, so that a
busy machine slows both alike. Only Skill Bench also has the skill inspected, and that thirteenth session counts in its
time. Exits 1 if Skill Bench's median is the longer one.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests")]

from benchkit import SKILL_MD, write  # noqa: E402
from scripted_api import ScriptedApi, claude_bin, in_order, say, use  # noqa: E402

PROMPTS = ("How did the north depot do?", "How did the south depot do?")
REPEATS = 3
RUNS = len(PROMPTS) * 2 * REPEATS
REQUESTS = RUNS // 2 * 3  # two in each run that has the skill, one in each that does not
INSPECTION = "wording"  # only the inspector's prompt has it


def model(request):
    if INSPECTION in request.text:
        return say('{"bugs": []}')
    if "Reports on a depot" not in request.text:
        return say("Parcels shipped: 900.")
    return in_order(use("Skill", skill="parcel-notes"), say("Parcels shipped: 412."))(request)


def skill_bench(skill, jobs):
    check = {"type": "regex", "pattern": "412"}
    evals = [{"id": n, "prompt": prompt, "checks": [check]} for n, prompt in enumerate(PROMPTS, 1)]
    write(skill / "evals/evals.json", {"evals": evals})
    bench = [sys.executable, ROOT / "scripts/bench.py", "run", skill, "--yes", "--json"]
    return [*bench, "--workspace", skill.parent / "work", "--runs", REPEATS, "--jobs", jobs]


def plugin_eval(skill, jobs):
    for n, prompt in enumerate(PROMPTS, 1):
        write(skill / f"evals/case-{n}/prompt.md", f"---\nallowed_tools: [Read, Glob, Grep, Skill]\n---\n{prompt}\n")
        write(skill / f"evals/case-{n}/graders/count.md", '---\ntype: regex\npattern: "412"\n---\n')
    evaluate = [claude_bin(), "plugin", "eval", skill, "--trust-plugin", "--no-publish", "--json"]
    return [*evaluate, "--runs", REPEATS, "--concurrency", jobs]


def seconds_per_run(tool, jobs):
    with tempfile.TemporaryDirectory() as folder, ScriptedApi(model) as api:
        skill = write(Path(folder, "parcel-notes/SKILL.md"), SKILL_MD).parent
        home = Path(folder, "home")
        home.mkdir()
        command = [str(word) for word in tool(skill, jobs)]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=api.environment(home), input="", capture_output=True, text=True)
        seconds = time.perf_counter() - start
        expected = REQUESTS + (tool is skill_bench)
        if done.returncode != 0 or len(api.requests) != expected or not json.loads(done.stdout):
            sys.exit(
                f"{tool.__name__} did other work: exit {done.returncode}, {len(api.requests)} requests\n{done.stderr}"
            )
    return seconds / RUNS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 4])
    args = parser.parse_args()
    if not claude_bin():
        sys.exit("Set CLAUDE_BIN to the `claude` that npm's @anthropic-ai/claude-code installs.")
    ratios = []
    for jobs in args.jobs:
        times = {skill_bench: [], plugin_eval: []}
        for round_number in range(args.rounds):
            for tool in list(times)[:: -1 if round_number % 2 else 1]:
                times[tool].append(seconds_per_run(tool, jobs))
        for tool, each in times.items():
            spread = f"{min(each):.3f} to {max(each):.3f}"
            print(f"{jobs} at once  {tool.__name__:<12} {statistics.median(each):.3f} s a run ({spread})")
        ratios.append(statistics.median(times[skill_bench]) / statistics.median(times[plugin_eval]))
        print(f"{jobs} at once  ratio        {ratios[-1]:.2f}")
    return int(max(ratios) > 1)


if __name__ == "__main__":
    sys.exit(main())
