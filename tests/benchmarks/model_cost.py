"""What a bench costs in sub-agents and tokens, beside skill-creator's documented method.

    python tests/benchmarks/model_cost.py [SKILL_CREATOR_DIR]

It replays the recorded bench of Skill Bench itself (6 cases, 2 arms, 3 runs) through the command line, and counts
the text that the host and the graders read and write, at 4 characters a token. skill-creator's side is counted from
its own files and the same answers. Nothing here is a bill: system prompts and the re-reading of context are left out.
The inspector counts as a sub-agent, but what it reads is left out, as is what skill-creator's analyst reads.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests")]

from benchkit import ask, cli, write  # noqa: E402
from skill_bench.engine import replay  # noqa: E402
from skill_bench.engine.approval import approve, narrowed  # noqa: E402
from skill_bench.engine.arms import skill_arms  # noqa: E402
from skill_bench.grading.jobs import PendingPacket, group_into_jobs, packet_size  # noqa: E402
from skill_bench.lint.review import review  # noqa: E402
from skill_bench.skills.footprint import tokens  # noqa: E402

INSPECTORS = 1
CASES = "123456"


def grader_prompts(iteration):
    """One prompt for each grader, as if all the packets were still pending."""
    packets = iteration.packets()
    paths = {packet.id: iteration.packet_file(packet) for packet in packets}
    jobs = group_into_jobs(PendingPacket(each.id, packet_size(paths[each.id]), each.case) for each in packets)
    return [f"Grade each of these packets as it says: {' '.join(str(paths[name]) for name in job)}" for job in jobs]


def ours(skill, recording, workspace):
    """Every command of a first bench, as SKILL.md has the host give it."""
    reviewed = narrowed(review(skill, None, run_code=True), CASES)
    iteration = approve(reviewed, skill_arms(reviewed), recording.settings(workspace)).iteration
    runs = ask("status", iteration.path)["runs"]
    read = [(skill / "SKILL.md").read_text("utf-8"), cli("validate", skill).out, cli("status", iteration.path).out]
    replay.replay(iteration, recording)
    read += [cli(verb, iteration.path).out for verb in ("check", "report")]
    packets = [iteration.packet_file(packet) for packet in iteration.packets()]
    lines = grader_prompts(iteration)
    written = [*(run["prompt"] for run in runs), *lines, *(f" {run['id']},41,10500" for run in runs)]
    written += [f"python3 {skill}/scripts/bench.py report {iteration.path}"] * 6
    graded = [path.read_text("utf-8") for path in packets]
    agents = len(runs) + len(lines) + INSPECTORS
    counts = [agents, tokens("".join(graded)), tokens("".join([*read, *lines])), tokens("".join(written))]
    write(skill / "SKILL.md", (skill / "SKILL.md").read_text("utf-8") + "\nAn edit.\n")
    route = ["--runner", recording.runner, "--model", recording.model, *(f"--case={case}" for case in CASES)]
    again = ask("approve", skill, "--workspace", workspace, *route)["pending"] + len(lines) + INSPECTORS
    return iteration, [counts[0], again, *counts[1:]]


def theirs(creator, iteration):
    """One grader a run, who reads its instructions, the expectations and the outputs. The transcript that it also
    reads is left out, and so are the analyst's pass and all command output, in skill-creator's favour."""
    guide, method = ((creator / name).read_text("utf-8") for name in ("agents/grader.md", "SKILL.md"))
    template = re.search(r"Execute this task:.*?(?=```)", method, re.S)[0]
    graded, written, runs = [], [], iteration.plan()
    for run in runs:
        case, answer = iteration.case(run.case), iteration.answer(run.result_dir)
        items = [item.text for item in case.items]
        graded += [guide, *items, answer.text, *(path.read_text("utf-8") for path in answer.files.values())]
        timing = json.dumps({"total_tokens": 10500, "duration_ms": 41000, "total_duration_seconds": 41.0})
        written += [template, case.prompt, timing, *items]
    return [2 * len(runs), 2 * len(runs), tokens("".join(graded)), tokens(method), tokens("".join(written))]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        skill = Path(scratch, "skill-bench")
        shutil.copytree(ROOT, skill, ignore=shutil.ignore_patterns(".*", "tests"))
        iteration, our_counts = ours(skill, replay.load(ROOT / "evals/recorded/bench.json"), Path(scratch, "w"))
        their_counts = theirs(Path(sys.argv[1]), iteration) if sys.argv[1:] else [None] * len(our_counts)
    names = ["Sub-agents, first bench", "Sub-agents, re-bench", "Graders read", "Host reads", "Host writes"]
    print(f"{'':<26}{'ours':>9}{'skill-creator':>15}")
    for name, our, their in zip(names, our_counts, their_counts):
        print(f"{name:<26}{our:>9,}" + (f"{their:>15,}{our / their:>8.1%}" if their else ""))


if __name__ == "__main__":
    main()
