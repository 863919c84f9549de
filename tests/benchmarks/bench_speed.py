"""Times `check` plus `report` on stored 3 KB answers with six checks, beside promptfoo on the same answers.

    python tests/benchmarks/bench_speed.py [--promptfoo PATH] [--chromium PATH] [--repeats 3] [--small-only]

Peers take turns within each repeat, and medians are printed. Memory is the peak resident size of the largest
process. A peer that is not found is left out. promptfoo needs Node 22.22 or later on PATH. POSIX only.
With telemetry off it still tries to send one event: on Linux, `unshare -rn python ...` keeps it offline.
Use the Python of a clean virtual environment: a slow `site` flatters the figure for `status`.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

BENCH = [sys.executable, Path(__file__).resolve().parents[2] / "scripts/bench.py"]
SMALL, LARGE, USUAL_CASES, STARTS = 2_000, 20_000, 6, 40
WORDS = ("the", "report", "shows", "revenue", "for", "each", "region", "and", "month", "with", "notes", "method")
CHECKS = [  # ours, and promptfoo's nearest
    ({"type": "required", "terms": ["Summary"]}, {"type": "contains", "value": "Summary"}),
    ({"type": "forbidden", "terms": ["guaranteed"]}, {"type": "not-contains", "value": "guaranteed"}),
    ({"type": "regex", "pattern": r"INV-\d{5}"}, {"type": "regex", "value": r"INV-\d{5}"}),
    (
        {"type": "length", "unit": "words", "min": 100, "max": 900},
        {"type": "word-count", "value": {"min": 100, "max": 900}},
    ),
    ({"type": "json"}, {"type": "is-json"}),
    ({"type": "required", "terms": ["next steps"]}, {"type": "icontains", "value": "next steps"}),
]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def measure(*command, codes=(0,), **options):
    began = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in codes:
        sys.exit(f"{command} exited {child.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak / 1e6)


def answers(count):
    """Every tenth fails one check. They are made one by one, since a child's peak memory starts from ours."""
    rng = random.Random(1)
    for number in range(count):
        body = " ".join(rng.choices(WORDS, k=520)) + " guaranteed" * (number % 10 == 0)
        yield json.dumps({"id": "INV-00042", "title": "Summary", "end": "Next Steps", "body": body})


def approved(folder, cases, runs):
    skill = folder / "regional-notes"
    (skill / "evals").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: regional-notes\ndescription: Reports.\n---\nBe exact.\n", "utf-8")
    evals = [{"id": n, "prompt": f"Sum up area {n}.", "checks": [ours for ours, _ in CHECKS]} for n in range(cases)]
    (skill / "evals/evals.json").write_text(json.dumps({"evals": evals}), "utf-8")
    measure(*BENCH, "approve", skill, "--workspace", folder / "work", "--runs", runs, cwd=skill)
    return folder / "work/iteration-1"


def skill_bench(folder, count):
    iteration = approved(folder, count // 10, 5)
    for run, text in zip((each for each in (folder / "work/runs").iterdir() if each.is_dir()), answers(count)):
        (run / "answer.md").write_text(text, "utf-8")
    os.sync()
    check, report = measure(*BENCH, "check", iteration), measure(*BENCH, "report", iteration)
    assert json.loads((iteration / "packets.json").read_bytes()) == [], "code alone must decide, as in promptfoo"
    arms = json.loads((iteration / "report.json").read_bytes())["arms"].values()
    assert round(sum((1 - arm["score"]) * arm["runs"] * len(CHECKS) for arm in arms)) == count // 10
    return Cost(check.seconds + report.seconds, check.cpu + report.cpu, max(check.megabytes, report.megabytes))


def promptfoo(program, folder, count):
    folder.mkdir()
    (folder / "outputs.json").write_text(json.dumps(list(answers(count))), "utf-8")
    (folder / "asserts.yaml").write_text(json.dumps([theirs for _, theirs in CHECKS]), "utf-8")
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PROMPTFOO_CONFIG_DIR": str(folder)}
    env.update({f"PROMPTFOO_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")})
    words = ["eval", "--assertions", "asserts.yaml", "--model-outputs", "outputs.json", "-o", "result.json"]
    words += [f"--no-{name}" for name in ("cache", "table", "progress-bar", "share", "write")]
    cost = measure(program, *words, codes=(100,), cwd=folder, env=env)
    count_failures = "import json; print(json.load(open('result.json', 'rb'))['results']['stats']['failures'])"
    assert int(subprocess.check_output([sys.executable, "-c", count_failures], cwd=folder)) == count // 10
    return cost


def chromium(program, folder, page):
    """From launch to a screenshot, so that the page is laid out and painted."""
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tempfile.mkdtemp(dir=folder)}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    return measure(program, *flags, f"--screenshot={folder / 'shot.png'}", page.as_uri(), stderr=subprocess.DEVNULL)


def one_round(args, folder):
    costs = {"2,000 runs": skill_bench(folder / "small", SMALL)}
    if args.promptfoo:
        costs["promptfoo, 2,000"] = promptfoo(args.promptfoo, folder / "peer", SMALL)
    if args.small_only:
        return costs
    costs["20,000 runs"] = skill_bench(folder / "large", LARGE)
    if args.chromium:
        (folder / "empty.html").write_text("<!doctype html><p>Empty", "utf-8")
        costs["Chromium, an empty page"] = chromium(args.chromium, folder, folder / "empty.html")
        costs["Chromium, 20,000 runs"] = chromium(args.chromium, folder, folder / "large/work/iteration-1/report.html")
    return costs


def starts(folder):
    iteration = approved(folder, USUAL_CASES, 3)
    commands = {"status, 36 runs": [*BENCH, "status", iteration], "a bare interpreter": [sys.executable, "-c", "pass"]}
    return [{name: measure(*command) for name, command in commands.items()} for _ in range(STARTS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--promptfoo", default=shutil.which("promptfoo"))
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--small-only", action="store_true", help="leave out the 20,000 runs and Chromium")
    args = parser.parse_args()
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as top:  # nothing is deleted until the end: that would slow the next writes
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as for a user, modules are compiled once
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(top, "bytecode"))
        skill_bench(Path(top, "warm-up"), 20)
        rounds = starts(Path(top, "usual"))
        rounds += [one_round(args, Path(top, str(number))) for number in range(args.repeats)]
    print(f"{'':26}{'seconds':>9}{'CPU':>9}{'MB':>7}")
    costs = {}
    for name in dict.fromkeys(name for each in rounds for name in each):
        cost = costs[name] = Cost(*map(median, zip(*(each[name] for each in rounds if name in each))))
        print(f"{name:26}{cost.seconds:9.3f}{cost.cpu:9.3f}{cost.megabytes:7.0f}")
    for slow, fast, target in (
        ("promptfoo, 2,000", "2,000 runs", "at least 3"),
        ("20,000 runs", "2,000 runs", "at most 12"),
        ("status, 36 runs", "a bare interpreter", "at most 4"),
    ):
        if slow in costs and fast in costs:
            wall, cpu = costs[slow].seconds / costs[fast].seconds, costs[slow].cpu / costs[fast].cpu
            print(f"{slow} / {fast}: {wall:.1f} times ({cpu:.1f} by CPU); the target is {target}")
    print(f"Load at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
