"""The records that other packages read: a bug, its evidence, a probe's result, and the assessment of a bench."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Optional

from ..model import CaseId, Outcome, Severity

Status = Literal["observed", "reproduced", "masked", "suspected", "cleared", "dismissed"]
Readiness = Literal["not_ready", "review", "ready"]

PROVEN = ("observed", "reproduced", "masked")
SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")
MIN_CONFIDENCE = 70  # under it, a bug is disputed. references/figures.md gives the trade at other values


@dataclass(frozen=True)
class Evidence:
    """Words that code has checked, and where they come from.

    failure: an item's evidence in a run that failed it. probe: why a probe failed. masked: a run speaks of the bug or
    works round it. followed: a run did what the faulty wording says and no item caught it, which proves nothing.
    """

    kind: Literal["failure", "probe", "masked", "followed"]
    quote: str
    case: Optional[CaseId] = None
    run: Optional[int] = None
    item: str = ""
    probe: str = ""
    iteration: str = ""  # the name of an earlier iteration, if the run is one of its own


@dataclass(frozen=True)
class Failure:
    """An item of a case that failed with the skill, and the runs in which it did."""

    case: CaseId
    item: str
    runs: tuple[int, ...] = ()


@dataclass(frozen=True)
class Bug:
    """One cause in the skill. `file` is None for an unexplained failure; `line`, also if the wording is gone."""

    id: str
    title: str
    severity: Severity
    status: Status = "suspected"
    file: Optional[str] = None
    line: Optional[int] = None
    wording: str = ""
    harm: str = ""
    evidence: tuple[Evidence, ...] = ()
    failures: tuple[Failure, ...] = ()
    probes: tuple[str, ...] = ()  # the ids of the probes that are aimed at it
    note: str = ""  # why it is unproven or cleared, or the user's reason for dismissing it
    confidence: Optional[int] = None  # the inspector's, from 0 to 100, that the author would agree that it is a bug
    defence: str = ""  # why it may be no fault, if the inspector is not confident that it is one
    lowered_from: Optional[Severity] = None  # its severity before an inspector lowered it
    is_raised: bool = False  # an inspector, now or earlier, rated it graver than the set does
    is_shown: bool = False  # it would be proven, were it not disputed

    @property
    def proven(self) -> bool:
        return self.status in PROVEN

    @property
    def is_disputed(self) -> bool:
        """Whether it counts as unproven because it may be no fault, whatever evidence it has."""
        return self.status == "suspected" and bool(self.defence)

    @property
    def is_open(self) -> bool:
        return self.status not in ("cleared", "dismissed")

    @property
    def blocks(self) -> bool:
        return self.proven and self.severity != "minor"


def by_standing(bugs: Sequence[Bug]) -> tuple[list[Bug], list[Bug], list[Bug], list[Bug]]:
    """The proven bugs, the suspected, the disputed, and those that are cleared or dismissed."""
    return (
        [bug for bug in bugs if bug.proven],
        [bug for bug in bugs if bug.status == "suspected" and not bug.is_disputed],
        [bug for bug in bugs if bug.is_disputed],
        [bug for bug in bugs if not bug.is_open],
    )


@dataclass(frozen=True)
class ProbeResult:
    """What one probe did. Only `pass` clears a bug, and only `fail` proves one.

    error: it could not run. undecided: code cannot judge its output, or the fault may be its own.
    """

    id: str
    verdict: Literal["pass", "fail", "error", "undecided"]
    reason: str = ""  # why it did not pass
    command: tuple[str, ...] = ()
    exit_status: Optional[int] = None
    stdout: str = ""
    stderr: str = ""
    outcomes: tuple[Outcome, ...] = ()  # one for each of its checks
    seconds: Optional[float] = None
    crashed: bool = False  # undecided, because it stopped or hung as a faulty probe or a missing package also would


@dataclass(frozen=True)
class Earlier:
    """What an inspection says of a bug from an earlier iteration."""

    bug: str
    fixed: bool
    reason: str = ""


@dataclass(frozen=True)
class Assessment:
    """Whether a skill is ready, and why. `bugs` come worst first: proven, suspected, disputed, then closed."""

    readiness: Readiness
    reason: str
    bugs: tuple[Bug, ...] = ()
    probes: tuple[ProbeResult, ...] = ()  # one for each probe of the set; one that has not run is an `error`
    inspected: bool = False
    earlier: tuple[Earlier, ...] = ()
    notes: tuple[str, ...] = ()  # what the inspection did not read or could not verify, and suspects that were dropped

    @property
    def headline(self) -> str:
        """Such as "Not ready: 6 bugs, 2 critical"."""
        return f"{self.readiness.replace('_', ' ').capitalize()}: {self.reason}"
