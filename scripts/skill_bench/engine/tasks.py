"""What the unattended adapters share: a job as a runner's task, the model to use, and the lock on spending."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Optional

from ..bugs import inspection_state
from ..bugs.inspection_text import SYSTEM_PROMPT
from ..errors import BenchError
from ..formats.documents import decode
from ..model import Flag
from ..processes.file_lock import try_lock
from ..runners.protocol import GRADER_BRIEF, Task
from ..workspace import installs
from ..workspace.iteration import Iteration
from ..workspace.layout import Packet, Run
from ..workspace.packet_folders import attachments
from .arm_notes import notes
from .run_setup import run_task
from .state import Job


@contextmanager
def run_lock(iteration: Iteration, say: Callable[[str], None]) -> Iterator[None]:
    """Lets one command at a time pay for an iteration's work. Commands that spend nothing stay usable."""
    with open(iteration.view(".spending"), "ab") as file:
        if not try_lock(file):
            say("Another command is doing this iteration's work. Waiting for it to end.")
            while not try_lock(file):
                time.sleep(0.2)
        yield


def model_for(iteration: Iteration, named: Optional[str]) -> Optional[str]:
    """The model for runs. It can change until a run is recorded, so that a mistyped name can be put right."""
    approved = iteration.manifest.model
    if named and approved and named != approved and any(map(iteration.is_recorded, iteration.plan())):
        raise BenchError(f"{iteration.path} is a bench of {approved}. Drop --model, or approve a new iteration.")
    return named or approved


def record_model(iteration: Iteration, model: Optional[str]) -> None:
    """Adds a model that was named late to the manifest, so that a restart and a re-bench both know of it."""
    if model != iteration.manifest.model:
        with iteration.locked():
            iteration.save_manifest(replace(Iteration(iteration.path).manifest, model=model))


def task_for(iteration: Iteration, job: Job, grader_model: Optional[str]) -> Task:
    """A job as a runner's task.  Graders and inspectors get no tools: all that they may read is in their prompt."""
    if isinstance(job, Run):
        return run_task(iteration, job)
    if isinstance(job, Packet):
        attached = {name: path.read_bytes() for name, path in attachments(iteration, job).items()}
        text = decode(iteration.packet_file(job).read_bytes())
        return Task(text, model=job.model or grader_model, system=GRADER_BRIEF, attachments=attached)
    return Task(decode(job.file.read_bytes()), model=grader_model, system=SYSTEM_PROMPT)


def is_open(iteration: Iteration, job: Job) -> bool:
    """Whether a job still needs doing, as another command may have taken it in or withdrawn it."""
    if isinstance(job, Run):
        return not iteration.is_recorded(job)
    return job in (iteration.packets() if isinstance(job, Packet) else inspection_state.pending(iteration))


def name_of(job: Job) -> str:
    if isinstance(job, Run):
        return f"Case {job.case}, {job.arm}, run {job.run}, try {len(job.faults)}"
    return f"Grading case {job.case}" if isinstance(job, Packet) else "Inspecting"


def route_notes(iteration: Iteration, route: str) -> list[Flag]:
    """What a route will do differently with the arms of an iteration that was approved for another."""
    found = notes([installs.frozen(iteration, arm.name) for arm in iteration.manifest.bench_arms], route)
    return [flag for flag in found if flag not in iteration.manifest.warnings and iteration.open_runs()]
