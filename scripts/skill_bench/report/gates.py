"""The gates that `--min-score` and `--require-ready` set on a report."""

from collections.abc import Iterator
from typing import Optional

from . import sentences
from .record import Report

_ROUNDING = 1e-9


def unmet(report: Report, *, min_score: Optional[float] = None, require_ready: bool = False) -> list[str]:
    """One sentence for each gate that the report does not meet. An empty list means that it passes.

    The score must reach `min_score` even if every lost run and unscored item had failed. On a board, every entrant's.
    """
    reasons = [] if min_score is None else list(_scores_below(report, min_score))
    if require_ready and report.is_board:
        reasons.append("--require-ready is not met: a board ranks its entrants, and calls none of them ready.")
    elif require_ready and report.assessment.readiness != "ready":
        reasons.append(f"--require-ready is not met by {report.name}. {report.assessment.headline.rstrip('.')}.")
    return reasons


def _scores_below(report: Report, min_score: float) -> Iterator[str]:
    for name in report.subjects:
        arm = report.summary.arms[name]
        opening = f"--min-score {min_score:g} is not met: {name if report.is_board else report.name}"
        if arm.score is None:
            yield f"{opening} has no score."
        elif arm.worst < min_score - _ROUNDING:
            yield f"{opening} scores {arm.worst:.4g}{f', counting as failed its {sentences.gaps(arm)}' * arm.has_gaps}."
