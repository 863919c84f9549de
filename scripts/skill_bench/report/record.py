"""A bench's report, as every view receives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from ..model import WITH_SKILL, Flag, Outcome, RunResult, Suite
from ..scoring.summary import Summary
from ..skills.footprint import Footprint


@dataclass(frozen=True)
class Packets:
    """How the graders fared."""

    total: int
    ungraded: int
    refusals: int
    controls: int  # in accepted packets, so all graded rightly
    blinding_measured: bool
    tells: tuple[str, ...]
    median_words: Mapping[str, float]


@dataclass(frozen=True)
class Overruled:
    outcome: Outcome
    was: str
    when: str


@dataclass(frozen=True)
class Report:
    name: str
    iteration: str
    created: str
    runs: int
    seed: int
    smoke: bool
    suite: Suite
    results: Sequence[RunResult]
    summary: Summary
    packets: Packets
    overruled: tuple[Overruled, ...]
    flags: tuple[Flag, ...]
    footprint: Optional[Footprint]
    earlier: str  # the last iteration before this one that benched the same skill
    earlier_footprint: Optional[Footprint]

    @property
    def is_board(self) -> bool:
        """Its arms are entrants, and not one author's skill."""
        return WITH_SKILL not in self.summary.arms

    @property
    def models(self) -> list[str]:
        return sorted({result.trace.model for result in self.results if result.trace.model})

    @property
    def runners(self) -> list[str]:
        return sorted({result.trace.runner for result in self.results if result.trace.runner})

    @property
    def arms_without_runs(self) -> list[str]:
        return [name for name, arm in self.summary.arms.items() if not arm.runs]
