"""What is stored of an iteration's inspection, and which of its parts still wait for an inspector.

`status` calls this module, so it imports nothing that reads a skill or an answer.
"""

from pathlib import Path
from typing import NamedTuple, Optional

from ..model import WITH_SKILL, CaseId
from ..workspace import codec
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH

TRIES = 3


class RunQuote(NamedTuple):
    case: CaseId
    run: int
    words: str
    is_proof: bool  # the run speaks of the bug or works round it, rather than follows it


class FailedItem(NamedTuple):
    case: CaseId
    item: str


class ReportedBug(NamedTuple):
    """A bug that an inspector reported, with only the evidence that code could verify."""

    id: str
    title: str
    severity: str
    file: str
    wording: str
    harm: str = ""
    quotes: tuple[RunQuote, ...] = ()
    failures: tuple[FailedItem, ...] = ()
    probes: tuple[str, ...] = ()
    doubt: str = ""  # the author's defence, if the confidence is too low for a proof
    confidence: Optional[int] = None  # from 0 to 100, that the author would agree that it is a bug


class FixVerdict(NamedTuple):
    bug: str
    fixed: bool
    reason: str


class Unrelated(NamedTuple):
    """A probe, or a case's item, that fails for some other reason than the bug that it is aimed at."""

    reason: str
    probe: str = ""
    failure: Optional[FailedItem] = None


class InspectionPart(NamedTuple):
    """One inspector's share of the reading."""

    id: str
    is_open: bool = True
    is_read: bool = False  # a submission could be read, though some of its findings may have been refused
    refusals: tuple[str, ...] = ()  # one for each refused try
    unverified: bool = False  # its tries ran out
    last_seen: str = ""  # identifies the last submission, so that none is counted twice


class Inspection(NamedTuple):
    answers: dict[str, str]  # the digest of each answer that it was shown, by result folder
    parts: tuple[InspectionPart, ...]
    unread: tuple[str, ...] = ()  # what is past the limit on parts
    findings: tuple[ReportedBug, ...] = ()
    fixes: tuple[FixVerdict, ...] = ()
    unrelated: tuple[Unrelated, ...] = ()


class InspectionJob(NamedTuple):
    id: str
    file: Path
    findings: Path
    prompt: str
    refusals: tuple[str, ...]

    def data(self) -> dict[str, object]:
        return {**self._asdict(), "file": str(self.file), "findings": str(self.findings)}


def load(iteration: Iteration) -> Optional[Inspection]:
    """The iteration's inspection. None if there is none, or if the answers have changed since it began."""
    path = iteration.view("inspection.json")
    if not path.exists():
        return None
    stored = codec.load(path, Inspection, "Remove it, and run `inspect` again")
    return stored if stored.answers == answers(iteration) else None


def save(iteration: Iteration, inspection: Inspection) -> None:
    codec.save(iteration.view("inspection.json"), inspection, sync=True)


def answers(iteration: Iteration) -> dict[str, str]:
    """The digest of each with-skill answer of the bench. A run with no answer has an empty one."""
    return {
        run.result_dir: iteration.record(run.result_dir).digest if iteration.is_recorded(run) else ""
        for run in iteration.plan()
        if run.stage == BENCH and run.arm == WITH_SKILL
    }


def job(iteration: Iteration, part: InspectionPart) -> InspectionJob:
    file = iteration.root / "inspections" / part.id / "inspection.md"
    again = " (the last findings were refused, and the file says why)" if part.refusals else ""
    return InspectionJob(
        part.id, file, file.with_name("findings.json"), f"Inspect {file} as it says{again}", part.refusals
    )


def pending(iteration: Iteration) -> list[InspectionJob]:
    """The parts that wait for an inspector."""
    stored = load(iteration)
    jobs = [job(iteration, part) for part in stored.parts if part.is_open] if stored else []
    return [each for each in jobs if not each.findings.exists()]


def is_done(iteration: Iteration) -> bool:
    """Whether each part is accepted, or has used up its tries."""
    stored = load(iteration)
    return stored is not None and not any(part.is_open for part in stored.parts)
