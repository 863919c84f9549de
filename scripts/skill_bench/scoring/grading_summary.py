"""Who decided a bench's verdicts, how well its graders agreed, and which grades a person should check."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Optional

from ..model import BY_CODE, DECIDED, PASSING, CaseId, Outcome, RunResult
from .counts import PassCount

SPOT_CHECKS = 5


@dataclass(frozen=True)
class GradingSummary:
    by_code: int
    by_graders: int
    on_absence: int
    agreement: Optional[PassCount]  # pairs of graders who gave one item the same verdict
    spot_check: tuple[Outcome, ...]


def summarise_grading(results: Sequence[RunResult]) -> GradingSummary:
    decided = [outcome for result in results for outcome in result.outcomes if outcome.verdict in DECIDED]
    graded = [outcome for outcome in decided if outcome.by_grader]
    pairs = [
        (first.verdict in PASSING) == (second.verdict in PASSING)
        for result in results
        for first, second in combinations([vote for vote in result.votes if _is_graders_verdict(vote)], 2)
        if first.item == second.item
    ]
    return GradingSummary(
        by_code=sum(outcome.by == BY_CODE for outcome in decided),
        by_graders=len(graded),
        on_absence=sum(outcome.absent for outcome in graded),
        agreement=PassCount(sum(pairs), len(pairs)) if pairs else None,
        spot_check=_spot_check(graded),
    )


def _is_graders_verdict(vote: Outcome) -> bool:
    return vote.by_grader and vote.verdict in DECIDED and vote.value is None


def _spot_check(graded: Sequence[Outcome]) -> tuple[Outcome, ...]:
    """Picks a few grades: first those that no quote backs, then failures. No item comes twice with one verdict."""
    distinct: dict[tuple[CaseId, str, str], Outcome] = {}
    for outcome in sorted(graded, key=lambda outcome: (not outcome.absent, outcome.verdict != "fail", outcome.run)):
        distinct.setdefault((outcome.case, outcome.item, outcome.verdict), outcome)
    return tuple(distinct.values())[:SPOT_CHECKS]
