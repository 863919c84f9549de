"""The records that go into the regression bar, and those that come out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Optional

from ..brief.fixes import Brief, BriefLine, CaseItem, Fix, ItemKey, key
from ..brief.patch import Applied, SkillFiles
from ..bugs.records import Assessment, Bug, ProbeResult
from ..model import CaseId, Outcome
from ..scoring.counts import PassCount, count_passes
from ..scoring.summary import Summary
from ..skills.footprint import Footprint
from .set_changes import SetSnapshot
from .staged import RunsNeeded

Standing = Literal[
    "newly failing", "removed", "changed", "unmeasured", "suspect",
    "watch", "flaky", "fixed", "still failing", "new", "holding",
]  # fmt: skip
Effect = Literal["blocks", "open", "none"]  # open: it does not fail the bar, but rules out a pass
Decision = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class OutcomeIndex:
    """One version's outcomes, one for each run and item, looked up by item."""

    outcomes: Sequence[Outcome] = ()

    def of(self, test: Optional[CaseItem]) -> Sequence[Outcome]:
        return self._by_item.get(test.key, ()) if test else ()

    @cached_property
    def _by_item(self) -> Mapping[ItemKey, Sequence[Outcome]]:
        found = defaultdict(list)
        for outcome in self.outcomes:
            found[key(outcome.case, outcome.item)].append(outcome)
        return found


@dataclass(frozen=True)
class SkillVersion:
    """One iteration's skill: its files, its bugs, its runs' scores and its size."""

    iteration: str
    files: SkillFiles = field(default_factory=dict)
    assessment: Assessment = field(default_factory=lambda: Assessment("review", "not assessed"))
    summary: Optional[Summary] = None
    footprint: Optional[Footprint] = None

    def bug(self, name: str) -> Optional[Bug]:
        return next((bug for bug in self.assessment.bugs if bug.id == name), None)

    def probe(self, name: str) -> Optional[ProbeResult]:
        return next((probe for probe in self.assessment.probes if probe.id == name), None)


@dataclass(frozen=True)
class BarInput:
    """All that the bar weighs. Confirming outcomes go by the new set's ids, and include stored answers judged again."""

    old_tests: SetSnapshot
    new_tests: SetSnapshot
    old: OutcomeIndex
    new: OutcomeIndex
    runs: int  # that each item needs on the new version: as many as either iteration made
    confirming_old: OutcomeIndex = OutcomeIndex()
    confirming_new: OutcomeIndex = OutcomeIndex()
    same_setup: bool = True  # runs on another model or runner are not evidence about this one
    brief: Brief = field(default_factory=Brief)
    old_skill: SkillVersion = SkillVersion("")
    new_skill: SkillVersion = SkillVersion("")
    strict: bool = False  # the plain rule: no suspect is rerun or cleared
    confirm: bool = False  # acceptance lines are rerun, and a break that rests on graders is graded again

    @cached_property
    def graders_may_be_stricter(self) -> bool:
        """Whether some graded item that always passed now passes only at times, as under a stricter grader."""

        def slipped(test: CaseItem) -> bool:
            was, now = count_passes(self.old.of(test)), count_passes(self.new.of(test))
            return bool(was.passed and not was.failures and now.passed and now.failures)

        tests = (CaseItem(case, item) for case in self.new_tests.suite.cases for item in case.items)
        return any(slipped(test) for test in tests if test.key in self.new_tests.graded)


@dataclass(frozen=True)
class ItemChange:
    """How one item fared in the two versions."""

    test: CaseItem
    standing: Standing
    before: Sequence[Outcome]
    after: Sequence[Outcome]
    confirming_old: Sequence[Outcome] = ()
    confirming_new: Sequence[Outcome] = ()
    tightened: bool = False  # its test is stricter than the one that the old answers were held to
    effect: Effect = "none"
    note: str = ""
    may_be_noise: bool = False
    confirming: Optional[tuple[PassCount, PassCount]] = (
        None  # the counts that settled it: the old version's, the new one's
    )
    wanted: Optional[RunsNeeded] = None


@dataclass(frozen=True)
class ProbeChange:
    """How one probe fared in the two versions."""

    id: str
    standing: Standing
    effect: Effect = "none"
    note: str = ""
    before: Optional[ProbeResult] = None
    after: Optional[ProbeResult] = None


@dataclass(frozen=True)
class BugChange:
    """An open bug of the new version, and whether the edit is to blame for it."""

    bug: Bug
    standing: Literal["in edited wording", "newly noticed", "still open"]
    effect: Effect = "none"


@dataclass(frozen=True)
class LineResult:
    """Whether an acceptance or guard line of the brief holds, and why."""

    fix: Fix
    kind: Literal["acceptance", "guard"]
    line: BriefLine
    effect: Effect
    account: str
    test: Optional[CaseItem] = None
    wanted: Optional[RunsNeeded] = None
    needs_inspection: bool = False


@dataclass(frozen=True)
class RunRequest:
    """Further runs of one case, to be judged on these items only."""

    case: CaseId
    items: tuple[str, ...]
    old_runs: int
    new_runs: int
    rejudge_old: bool = False  # the old version's stored answers are judged again beside them


@dataclass(frozen=True)
class Comparison:
    """What the bar found."""

    rows: Sequence[ItemChange] = ()
    lines: Sequence[LineResult] = ()
    probes: Sequence[ProbeChange] = ()
    bugs: Sequence[BugChange] = ()
    requests: Sequence[RunRequest] = ()

    @property
    def regressions(self) -> list[ItemChange]:
        return [row for row in self.rows if row.standing == "newly failing"]

    @property
    def decision(self) -> Decision:
        effects = {each.effect for part in (self.rows, self.lines, self.probes, self.bugs) for each in part}
        return "fail" if "blocks" in effects else "undecided" if "open" in effects else "pass"


@dataclass(frozen=True)
class Rebench:
    """All that a re-bench reports."""

    name: str
    old: SkillVersion
    new: SkillVersion
    comparison: Comparison = Comparison()
    brief: Brief = field(default_factory=Brief)
    wording: Mapping[str, Applied] = field(default_factory=dict)  # by fix
    gaps: Sequence[str] = ()  # each rules out a pass
    caveats: Sequence[str] = ()  # shown, and change no verdict
    waits_for: str = ""  # the command that moves pending work on
    confirming_runs: int = 0
    can_confirm: bool = False  # --confirm would make more runs

    @property
    def verdict(self) -> Decision:
        decision = self.comparison.decision
        return "undecided" if self.gaps and decision == "pass" else decision
