"""Replaying a recorded bench: real sub-agents' answers and grades, fed through the real steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..workspace import codec, files
from ..workspace.iteration import Iteration
from ..workspace.layout import ANSWER, Packet
from .approval import Settings
from .packing import Options, blind
from .state import pending
from .subagents import Returned, take_in
from .verdicts import take_in_grades


@dataclass(frozen=True)
class RecordedRun:
    answer: str
    files: Mapping[str, str] = field(default_factory=dict)
    seconds: Optional[float] = None
    tokens: Optional[int] = None


@dataclass(frozen=True)
class Recording:
    """`runs` are by place. `grades` holds each packet's submissions in order, refused ones too, by `packet_key`."""

    model: str
    date: str
    runner: str
    repeats: int
    seed: int
    runs: Mapping[str, RecordedRun]
    grades: Mapping[str, tuple[str, ...]]

    def settings(self, workspace: Path) -> Settings:
        return Settings(workspace, self.repeats, self.runner, self.model, seed=self.seed)


def load(path: Path) -> Recording:
    return codec.load(path, Recording, "Install Skill Bench again")


def packet_key(packet: Packet) -> str:
    """Names a packet by its grader and by who sat where, since grades mean nothing under other labels."""
    seats = (seat.result_dir or f"example-{seat.example}" for seat in packet.entries)
    return " ".join([packet.grader, *seats])


def replay(iteration: Iteration, recording: Recording) -> None:
    """Stands in for the sub-agents on all that is pending."""
    returned = {}
    for run in pending(iteration).runs:
        recorded = recording.runs.get(run.result_dir)
        if recorded is None:
            raise BenchError(
                f"The recording has no answer for {run.result_dir}: its set has changed since it was made."
            )
        for name, text in {**recorded.files, ANSWER: recorded.answer}.items():
            files.write(iteration.folder(run) / name, text)
        returned[run.id] = Returned(recorded.seconds, recorded.tokens)
    take_in(iteration, returned)
    blind(iteration, Options())
    while packets := pending(iteration).packets:
        for packet in packets:
            submissions = recording.grades.get(packet_key(packet), ())[len(packet.refusals) :]
            if not submissions:
                raise BenchError(f"The recording has no acceptable grades for case {packet.case}: record it again.")
            files.write(iteration.grades_file(packet), submissions[0])
        take_in_grades(iteration)
