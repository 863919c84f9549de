"""The adapter for a recording: real sub-agents' answers and grades, fed through the real loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..model import Trace
from ..runners.protocol import Result
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import Packet, Run
from .approval import Settings
from .loop import drive
from .state import Job
from .submit import submit


@dataclass(frozen=True)
class RecordedRun:
    answer: str
    files: Mapping[str, str] = field(default_factory=dict)
    seconds: Optional[float] = None
    tokens: Optional[int] = None


@dataclass(frozen=True)
class Recording:
    """`runs` are by result_dir. `grades` has every submission of each packet in order, by `packet_key`."""

    model: str
    date: str
    runner: str
    repeats: int
    seed: int
    runs: Mapping[str, RecordedRun]
    grades: Mapping[str, tuple[str, ...]]
    findings: tuple[str, ...] = ()  # each submission of its one inspector, in order
    quick: bool = False

    def settings(self, workspace: Path) -> Settings:
        return Settings(workspace, self.repeats, self.runner, self.model, seed=self.seed, quick=self.quick)


def load(path: Path) -> Recording:
    return codec.load(path, Recording, "Install Skill Bench again")


def packet_key(packet: Packet) -> str:
    """Names a packet by its grader, its items and the order of its answers: grades fit no other."""
    answers = (entry.result_dir or f"example-{entry.example}" for entry in packet.entries)
    return " ".join([packet.grader, ",".join(packet.items), *answers])


def replay(iteration: Iteration, recording: Recording) -> None:
    """Does all that is pending, from the recording."""

    def adapter(jobs: Sequence[Job]) -> bool:
        for job in jobs:
            submit(iteration, job, _result(job, recording))
        return True

    drive(iteration, adapter, inspect=bool(recording.findings))


def _result(job: Job, recording: Recording) -> Result:
    if isinstance(job, Run):
        run = None if job.faults else recording.runs.get(job.result_dir)
        if run is None:
            raise BenchError(
                f"The recording has no answer for {job.result_dir}: its set has changed since it was made."
            )
        trace = Trace(recording.runner, recording.model, run.seconds, run.tokens, last_request_only=bool(run.tokens))
        return Result("answered", trace, run.answer, files={name: text.encode() for name, text in run.files.items()})
    submissions = recording.grades.get(packet_key(job), ()) if isinstance(job, Packet) else recording.findings
    if len(submissions) <= len(job.refusals):
        what = f"grades for case {job.case}" if isinstance(job, Packet) else "findings"
        raise BenchError(f"The recording has no acceptable {what}: record it again.")
    return Result("answered", Trace(), submissions[len(job.refusals)])
