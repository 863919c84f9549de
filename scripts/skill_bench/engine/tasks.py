"""What the unattended adapters share: a job as a runner's task, the model to use, and the lock on spending."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..runners.protocol import Task
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import Run
from .run_setup import run_task
from .state import Job


@contextmanager
def run_lock(iteration: Iteration, say: Callable[[str], None]) -> Iterator[None]:
    """Lets one command at a time pay for an iteration's work. Commands that spend nothing stay usable."""
    with open(iteration.view(".spending"), "ab") as file:
        if not files.try_lock(file):
            say("Another command is doing this iteration's work. Waiting for it to end.")
            while not files.try_lock(file):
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
    if isinstance(job, Run):
        return run_task(iteration, job)
    return Task(decode(iteration.packet_file(job).read_bytes()), model=job.model or grader_model, grading=True)


def is_open(iteration: Iteration, job: Job) -> bool:
    """Whether a job still needs doing, as another command may have taken it in or withdrawn it."""
    return not iteration.is_recorded(job) if isinstance(job, Run) else job in iteration.packets()


def name_of(job: Job) -> str:
    if isinstance(job, Run):
        return f"Case {job.case}, {job.arm}, run {job.run}, try {len(job.faults)}"
    return f"Grading case {job.case}"
