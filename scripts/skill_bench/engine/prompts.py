"""Pending jobs as a host agent receives them: one line for each sub-agent, as text, JSON or a workflow script."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Optional

from ..grading.jobs import PendingPacket, group_into_jobs, packet_size
from ..views.text import one_line, plural
from ..workspace.iteration import Iteration
from ..workspace.layout import Packet, Run
from .state import State, noun_for
from .subagent_access import access_step

ISOLATED = "isolated-subagents"  # the route whose sub-agents are the plugin's own agent types

_WORKFLOW = """\
export const meta = {{name: 'bench', description: 'Skill Bench: {count}'}}
const jobs = {jobs}
const results = await pipeline(jobs, job => agent(job.prompt, job.options))
return results.filter(Boolean).length
"""


class Prompt(NamedTuple):
    """The whole prompt of one sub-agent, and the kind of agent that it is for."""

    agent: str
    text: str
    model: Optional[str] = None


def prompts(now: State) -> list[Prompt]:
    iteration = now.iteration
    runs = [Prompt("runner", _run_prompt(iteration, run)) for run in now.runs if iteration.uses_folders]
    graders = [Prompt("grader", _grading_prompt(iteration, share), share[0].model) for share in _shares(now)]
    return [*runs, *graders, *(Prompt("inspector", job.prompt) for job in now.inspections)]


def as_text(now: State, step: str = "") -> str:
    """The pending jobs, and then `step`, which is the next step unless it is given."""
    counts = [plural(count, noun) for noun, count in Counter(map(noun_for, now.jobs)).items()]
    lines = [(f"[{prompt.model}] " if prompt.model else "") + prompt.text for prompt in prompts(now)]
    heading = [f"{' and '.join(counts)} pending{':' if lines else '.'}"] if counts else []
    access = [line] if (line := _access_step(now)) else []
    return "\n".join([*heading, *lines, *access, f"Next: {step or now.next_step}"])


def as_data(now: State) -> dict[str, object]:
    iteration = now.iteration
    return {
        "iteration": str(iteration.path),
        "runs": [_run_data(iteration, run) for run in now.runs],
        "packets": [_packet_data(iteration, packet) for packet in now.packets],
        "inspections": [job.data() for job in now.inspections],
        "jobs": [{"prompt": prompt.text, "agent": prompt.agent, "model": prompt.model} for prompt in prompts(now)],
        "access": _access_step(now) or None,
        "next": now.next_step,
    }


def as_workflow(now: State) -> str:
    """A script for Claude Code's Workflow tool, which starts every pending job in one call."""
    isolated = now.iteration.manifest.runner == ISOLATED
    jobs = []
    for prompt in prompts(now):
        options = {"agentType": f"skill-bench:{prompt.agent}" if isolated else None, "model": prompt.model}
        jobs.append({"prompt": prompt.text, "options": {key: value for key, value in options.items() if value}})
    return _WORKFLOW.format(count=plural(len(jobs), "job"), jobs=json.dumps(jobs, indent=1))


def _access_step(now: State) -> str:
    return access_step(now.iteration.root) if now.runs and now.iteration.uses_folders else ""


def _shares(now: State) -> list[list[Packet]]:
    """The pending packets, as one list for each grader."""
    packets = {packet.id: packet for packet in now.packets}
    sized = (
        PendingPacket(each.id, packet_size(now.iteration.packet_file(each)), each.case, each.model)
        for each in now.packets
    )
    return [[packets[name] for name in job] for job in group_into_jobs(sized)]


def _run_prompt(iteration: Iteration, run: Run) -> str:
    return f"Do the task in {iteration.task_file(run)}"


def _grading_prompt(iteration: Iteration, packets: Sequence[Packet]) -> str:
    paths = [str(iteration.packet_file(packet)) for packet in packets]
    if len(packets) > 1:
        return f"Grade each of these packets as it says: {' '.join(paths)}"
    refusals = packets[0].refusals
    again = f" (the last grades were refused: {one_line(refusals[-1], 120)})" if refusals else ""
    return f"Grade {paths[0]} as it says{again}"


def _run_data(iteration: Iteration, run: Run) -> dict[str, object]:
    where = {"id": run.id, "case": run.case, "arm": run.arm, "run": run.run}
    return {**where, "folder": str(iteration.folder(run)), "prompt": _run_prompt(iteration, run)}


def _packet_data(iteration: Iteration, packet: Packet) -> dict[str, object]:
    return {
        "id": packet.id,
        "file": str(iteration.packet_file(packet)),
        "grades": str(iteration.grades_file(packet)),
        "answers": [entry.label for entry in packet.entries],
        "items": list(packet.items),
        "model": packet.model,
        "prompt": _grading_prompt(iteration, [packet]),
        "refusals": list(packet.refusals),
    }
