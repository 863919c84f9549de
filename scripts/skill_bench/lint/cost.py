"""What a bench will cost in agents, and whether that many runs could show anything."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, Optional

from ..grading.graders import GRADES, packet_kinds
from ..grading.jobs import PendingPacket, group_into_jobs
from ..grading.packets import PER_PACKET
from ..model import DEFAULT_RUNS, Case, Suite

ARMS = 2
LIKELY_LIFT = 0.2
_ITEM_VARIANCE = 0.21  # of an item that passes 7 times in 10
_PACKET_CHARS, _ANSWER_CHARS = 4_000, 3_000  # what a usual packet's instructions, and each answer in it, take
_CASES_GROUPED = 240  # at a time, since grouping takes quadratic time
# The types that code always settles. Any other may be left to a grader.
_NEVER_GRADED = frozenset(
    {"required", "regex", "length", "count", "file", "json", "tool", "turns", "command", "changes"}
)

Mode = Literal["full", "quick", "smoke"]


@dataclass(frozen=True)
class Plan:
    """The bench that approval would start. The caller knows what the workspace holds; the set does not say."""

    runs: int = DEFAULT_RUNS  # of each case in each arm
    arms: int = ARMS
    reused: int = 0  # stored answers that are taken over, and so not run again
    mode: Mode = "full"
    resumed: bool = False  # those answers are this very bench's
    inspectors: int = 1
    disk_bytes: Optional[int] = None
    grouped: bool = True  # one grader takes several packets, as sub-agents do
    sections: int = 0  # that --ablate leaves out in turn, each for one run of every case
    further_runs: int = 0  # the most that can follow those, where items move


@dataclass(frozen=True)
class Cost:
    """What a plan will spend. Only `graders` is a forecast: it depends on what the answers say."""

    runs: int  # that will be made
    graders: int
    inspectors: int
    reused: int
    probes: int
    disk_bytes: Optional[int]
    further_runs: int = 0  # at most, beyond `runs`


def cost(suite: Suite, plan: Plan) -> Cost:
    answers = plan.arms * plan.runs
    has_agents = plan.mode != "smoke"  # there the host answers, and reads the figures itself
    stages = [answers, *[plan.sections + plan.runs] * bool(plan.sections)]  # the answers to a case that each grades
    return Cost(
        runs=len(suite.cases) * (answers + plan.sections) - plan.reused,
        graders=sum(_graders(suite.cases, count, plan.grouped) for count in stages) if has_agents else 0,
        inspectors=plan.inspectors if has_agents else 0,
        reused=plan.reused,
        probes=len(suite.probes),
        disk_bytes=plan.disk_bytes,
        further_runs=plan.further_runs,
    )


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


def _graders(cases: Sequence[Case], answers: int, grouped: bool) -> int:
    """How many jobs the grading step would form, if answers were of the usual length and code settled the least."""
    if not grouped:
        return sum(1 for case in cases for _ in _packets(case, answers))
    chunks = (cases[start : start + _CASES_GROUPED] for start in range(0, len(cases), _CASES_GROUPED))
    return sum(len(group_into_jobs(each for case in chunk for each in _packets(case, answers))) for chunk in chunks)


def _packets(case: Case, answers: int) -> Iterator[PendingPacket]:
    kinds = {kind for item in case.items if item.type not in _NEVER_GRADED for kind in packet_kinds(item, case)}
    for kind in sorted(kinds):
        shown = answers + len(case.examples) * (kind == GRADES)
        for first in range(0, shown, PER_PACKET):
            yield PendingPacket(kind, _PACKET_CHARS + _ANSWER_CHARS * min(PER_PACKET, shown - first), case.id)
