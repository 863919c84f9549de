"""A bench's report, as every view receives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Optional

from ..bugs.records import Assessment
from ..model import WITH_SKILL, CaseId, Flag, Outcome, RunResult, Section, Suite
from ..scoring.effects import PartEffect
from ..scoring.summary import ItemSummary, Summary
from ..skills.footprint import Footprint


@dataclass(frozen=True)
class Packets:
    """How the graders fared."""

    total: int
    ungraded: int
    refusals: int
    controls: int  # in accepted packets, so all graded rightly
    blinding_measured: bool
    blinding_leaks: tuple[str, ...]
    median_words: Mapping[str, float]


@dataclass(frozen=True)
class Overruled:
    outcome: Outcome
    was: str
    when: str
    replaced: Optional[Outcome] = None  # the grade that code or a grader first gave


@dataclass(frozen=True)
class Report:
    name: str
    iteration: str
    created: str
    runs: int
    seed: int
    smoke: bool
    quick: bool
    partial: bool
    imported: str  # the tool that made the answers, if another did
    suite: Suite
    results: Sequence[RunResult]
    summary: Summary
    assessment: Assessment
    packets: Packets
    overruled: tuple[Overruled, ...]
    flags: tuple[Flag, ...]
    footprint: Optional[Footprint]
    earlier: str  # the last iteration before this one that benched the same skill
    earlier_footprint: Optional[Footprint]
    sections: Mapping[Section, PartEffect] = field(default_factory=dict)  # what --ablate found

    @property
    def is_board(self) -> bool:
        """Whether its arms are entrants, and not one author's skill."""
        return WITH_SKILL not in self.summary.arms

    @property
    def subjects(self) -> list[str]:
        """The arms that the report is about: the skill, or a board's entrants but for its baseline."""
        entrants = [name for name, arm in self.summary.arms.items() if arm.role == "candidate"]
        return entrants if self.is_board else [WITH_SKILL]

    @cached_property
    def failed_items(self) -> dict[tuple[CaseId, str], ItemSummary]:
        return {(each.case, each.item): each for each in self.summary.failures}

    @cached_property
    def skill_runs(self) -> dict[tuple[Optional[CaseId], Optional[int]], str]:
        """The result_dir of each valid run with the skill, by case and run number."""
        return {
            (each.case, each.run): each.result_dir for each in self.results if each.arm == WITH_SKILL and each.valid
        }

    @property
    def overruled_count(self) -> int:
        """How many of the bench's verdicts are the user's. One that was overruled twice counts once."""
        return len(
            {(each.outcome.case, each.outcome.arm, each.outcome.run, each.outcome.item) for each in self.overruled}
        )

    @cached_property
    def result_dirs(self) -> dict[tuple[CaseId, str, int], str]:
        return {(each.case, each.arm, each.run): each.result_dir for each in self.results}

    @property
    def models(self) -> list[str]:
        return sorted({result.trace.model for result in self.results if result.trace.model})

    @property
    def runners(self) -> list[str]:
        return sorted({result.trace.runner for result in self.results if result.trace.runner})

    @property
    def arms_without_runs(self) -> list[str]:
        return [name for name, arm in self.summary.arms.items() if not arm.runs]
