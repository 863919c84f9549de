"""What goes into the regression bar, and what comes out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Optional

from ..brief.fixes import Brief, Fix, Key, Line, Test, key
from ..brief.patch import Applied
from ..model import CaseId, Outcome
from ..scoring.summary import ArmSummary, Tally
from ..skills.footprint import Footprint
from .set_changes import Tests
from .staged import Wanted

Standing = Literal[
    "newly failing", "removed", "changed", "unmeasured", "suspect",
    "watch", "flaky", "fixed", "still failing", "new", "holding",
]  # fmt: skip
Effect = Literal["blocks", "open", "none"]  # open: it neither blocks nor lets the bar be met
Decision = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Results:
    """One version's settled outcomes, one for each run and item."""

    outcomes: Sequence[Outcome] = ()

    def of(self, test: Optional[Test]) -> Sequence[Outcome]:
        return self._by_item.get(test.key, ()) if test else ()

    @cached_property
    def _by_item(self) -> Mapping[Key, Sequence[Outcome]]:
        found = defaultdict(list)
        for outcome in self.outcomes:
            found[key(outcome.case, outcome.item)].append(outcome)
        return found


@dataclass(frozen=True)
class Evidence:
    """All that the bar weighs. Confirming results go by the new set's ids, and hold the stored answers judged anew."""

    old_tests: Tests
    new_tests: Tests
    old: Results
    new: Results
    runs: int  # that each item needs on the new version: as many as either iteration made
    confirming_old: Results = Results()
    confirming_new: Results = Results()
    same_setup: bool = True  # runs on another model or runner are not evidence about this one
    brief: Brief = field(default_factory=Brief)


@dataclass(frozen=True)
class Row:
    """Where one item stands."""

    test: Test
    standing: Standing
    before: Sequence[Outcome]
    after: Sequence[Outcome]
    later: Sequence[Outcome] = ()  # the new version's confirming runs
    effect: Effect = "none"
    note: str = ""
    may_be_noise: bool = False
    confirming: Optional[tuple[Tally, Tally]] = None  # the old version's and the new one's
    wanted: Optional[Wanted] = None


@dataclass(frozen=True)
class Promise:
    """An acceptance or guard line, and whether it was kept."""

    fix: Fix
    kind: Literal["acceptance", "guard"]
    line: Line
    effect: Effect
    account: str
    test: Optional[Test] = None
    wanted: Optional[Wanted] = None


@dataclass(frozen=True)
class Request:
    """More runs of one case, to be judged on these items only. The counts are totals, stored answers included."""

    case: CaseId
    items: tuple[str, ...]
    old_runs: int
    new_runs: int


@dataclass(frozen=True)
class Comparison:
    rows: Sequence[Row] = ()
    promises: Sequence[Promise] = ()
    requests: Sequence[Request] = ()

    @property
    def regressions(self) -> list[Row]:
        return [row for row in self.rows if row.standing == "newly failing" and row.effect == "blocks"]

    @property
    def decision(self) -> Decision:
        effects = {row.effect for row in self.rows} | {promise.effect for promise in self.promises}
        if self.requests:
            return "undecided"
        return "fail" if "blocks" in effects else "undecided" if "open" in effects else "pass"


@dataclass(frozen=True)
class Version:
    """One iteration's skill: how it scored, and what it costs."""

    iteration: str
    summary: Optional[ArmSummary] = None
    footprint: Optional[Footprint] = None
    answers: Mapping[tuple[CaseId, int], str] = field(default_factory=dict)  # by case and run, as seen from NEW


@dataclass(frozen=True)
class Rebench:
    """All that a re-bench reports."""

    name: str
    old: Version
    new: Version
    comparison: Comparison = Comparison()
    wording: Mapping[str, Applied] = field(default_factory=dict)  # by fix
    gaps: Sequence[str] = ()  # each rules out a pass
    caveats: Sequence[str] = ()  # shown, and change no verdict
    waits_for: str = ""  # the command that moves pending work on
    confirming_runs: int = 0
    can_confirm: bool = False

    @property
    def verdict(self) -> Decision:
        decision = self.comparison.decision
        return "undecided" if self.gaps and decision == "pass" else decision
