"""Applies the inspectors' confidence and severity to a bug."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from ..model import Severity
from .inspection_state import ReportedBug
from .records import SEVERITIES, Bug


def gravest(severities: Iterable[str]) -> Severity:
    return cast(Severity, min(severities, key=SEVERITIES.index))


def rated(bug: Bug, findings: Sequence[ReportedBug], floor: Severity) -> Bug:
    """The bug as the inspectors' `findings` on it rate it. It is disputed if each one that rates it doubts it.

    A failing probe shows what the skill does, and cannot show that its author meant anything else. A failed item
    can, since the author approved it as what a good answer does, so that bug keeps its status and its severity.
    `floor` is how grave the failures that the inspectors gave it would be without them.
    """
    if not (bug.is_open and findings):
        return bug
    confidences = [each.confidence for each in findings if each.confidence is not None]
    if confidences:
        before = gravest((bug.severity, floor))
        now = before if bug.failures else gravest(each.severity for each in findings)
        bug = replace(bug, confidence=max(confidences), severity=now, lowered_from=before if now != before else None)
    doubts = [each.doubt for each in findings if each.confidence is not None or not confidences]
    if not all(doubts):
        return bug
    if bug.failures:
        return replace(bug, defence=doubts[0])
    return replace(bug, status="suspected", defence=doubts[0], note="", is_shown=bug.proven)
