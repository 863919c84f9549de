"""Between a workspace and a runner: pending work as tasks, and results filed as they arrive."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..runners import command
from ..runners.protocol import Result, Task
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, Packet, Run
from . import schedule
from .recording import record_answer
from .verdicts import take_in_grades

OWN_ANSWER = "answer-file.md"  # what a produced answer.md is called, since the answer itself has that name


@contextmanager
def run_lock(iteration: Iteration, say: Callable[[str], None]) -> Iterator[None]:
    """Two commands must not pay for the same work. This is not the workspace's lock, so others stay usable."""
    with open(iteration.view(".spending"), "ab") as file:
        if not files.try_lock(file):
            say("Another command is doing this iteration's work. Waiting for it to end.")
            while not files.try_lock(file):
                time.sleep(0.2)
        yield


def model_for(iteration: Iteration, named: Optional[str]) -> Optional[str]:
    """The model can change only while no run has been filed: that lets a mistyped name be put right."""
    approved = iteration.manifest.model
    if named and approved and named != approved and any(map(iteration.is_recorded, iteration.plan())):
        raise BenchError(f"{iteration.path} is a bench of {approved}. Drop --model, or approve a new iteration.")
    return named or approved


def record_model(iteration: Iteration, model: Optional[str]) -> None:
    """A model that is named late joins the manifest, so that a restart and a re-bench both know of it."""
    if model != iteration.manifest.model:
        with iteration.locked():
            iteration.save_manifest(replace(Iteration(iteration.path).manifest, model=model))


def packet_task(iteration: Iteration, packet: Packet, model: Optional[str]) -> Task:
    return Task(decode(iteration.packet_file(packet).read_bytes()), model=packet.model or model, grading=True)


def file_run(iteration: Iteration, run: Run, result: Result) -> Run:
    """Returns the run as it now stands: after a fault it has a new id, or is given up."""
    produced = {_beside_the_answer(name): content for name, content in result.files.items()}
    text = result.text if result.text.strip() else decode(produced.pop(OWN_ANSWER, b""))
    with iteration.locked():
        if iteration.is_recorded(run):
            return run
        _keep_log(iteration.transcript_file(run, failed=result.status == "fault"), result)
        if result.status == "answered":
            record_answer(
                iteration, run, text, produced, result.trace, flags=result.flags, workdir=result.workdir, sync=True
            )
            return run
        kept = iteration.transcript_file(run, failed=True).with_suffix("")
        for name, content in {**produced, ANSWER: files.encoded(text)}.items():
            if content:
                files.write(kept / name, content)
        return schedule.restart(iteration, run, result.problem)


def _beside_the_answer(name: str) -> str:
    """A folder of that name clashes too, and so does ANSWER.md on a disk that ignores case."""
    first, slash, rest = name.partition("/")
    return OWN_ANSWER + slash + rest if first.lower() == ANSWER else name


def file_grades(iteration: Iteration, packet: Packet, result: Result) -> Packet:
    """Returns the packet as it now stands. A fault is no submission, so it leaves the packet as it was."""
    with iteration.locked():
        _keep_log(
            iteration.grading_file(packet, f"transcript-{len(packet.refusals) + 1}").with_suffix(".jsonl"), result
        )
        if result.status != "answered" or packet not in iteration.packets():
            return packet
        path = iteration.grades_file(packet)  # the packet asks for that file, and for printing only as a last resort
        files.write(path, result.files.get(path.name) or result.text, sync=True)
        return next((each for each in take_in_grades(iteration) if each.id == packet.id), packet)


def _keep_log(path: Path, result: Result) -> None:
    if result.log:
        files.write(path.with_suffix(".log") if result.trace.runner == command.NAME else path, result.log)
