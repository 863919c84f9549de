"""What a set will cost in sub-agents, and whether that many runs could show anything."""

import math
from dataclasses import dataclass
from statistics import fmean

from ..model import QUESTION, Case, Suite

ARMS = 2
LIKELY_LIFT = 0.2
_ITEM_VARIANCE = 0.21  # of an item that passes 7 times in 10
# The types that code always settles. Any other may be left to a grader.
_NEVER_GRADED = frozenset({"required", "regex", "length", "count", "file", "json", "tool", "turns"})


@dataclass(frozen=True)
class Cost:
    runs: int
    graders: int  # one for each packet that may be needed; very long answers need more


def cost(suite: Suite, runs: int, arms: int, *, per_packet: int, panel: int) -> Cost:
    packets_each = math.ceil(arms * runs / per_packet)
    return Cost(len(suite.cases) * arms * runs, packets_each * sum(_graders(case, panel) for case in suite.cases))


def smallest_visible_lift(suite: Suite, runs: int) -> float:
    """A rough forecast of half the width of the lift's interval. A smaller lift is usually inconclusive.

    Items of one run tend to fail together, so each after the first counts as half an item.
    """
    count = len(suite.cases)
    freedom = ARMS * count * (runs - 1) or count - 1
    if not freedom:
        return 1.0
    run_variance = fmean(_ITEM_VARIANCE / ((len(case.items) + 1) / 2) for case in suite.cases)
    critical_t = 1.96 + 2.4 / freedom + 4 / freedom**2
    return min(1.0, critical_t * math.sqrt(ARMS * run_variance / (count * runs)))


def _graders(case: Case, panel: int) -> int:
    """A panel for the questions, and one grader for all else."""
    types = {item.type for item in case.items} - _NEVER_GRADED
    return panel * (QUESTION in types) + bool(types - {QUESTION})
