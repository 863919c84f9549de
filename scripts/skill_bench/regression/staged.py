"""Tells a regression from noise, from an item's pass counts in two versions.

An item that fails now is a suspect. It is rerun in stages, and after each stage it is confirmed, cleared or rerun
again. The first stage reruns only the new version, since most suspects are one-off slips. Confirming takes runs of
both, since three lucky runs of the old version prove little. The old version gets fewer until the last stage: that
costs less, and luck seldom confirms a small fall early.

Example: 3 of 3 before and 2 of 3 now. Three more runs make it 5 of 6, which clears it. At 3 of 6 the next stage is
run. There 6 of 6 against 2 of 10 confirms it, and against 6 of 10 asks for another stage, where 12 of 16 clears it.
tests/benchmarks/regression_bar.py measures the error rates.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Union

from ..scoring.counts import PassCount
from ..scoring.statistics import chance_of_lead

MOSTLY = Fraction(2, 3)  # an item that passed this often is a suspect after a single failure
LARGE_FALL = Fraction(3, 10)  # a fall in the pass rate that makes a suspect wherever it starts
CLEAR_RATE = Fraction(3, 4)  # a suspect is cleared if the new version passes this often,
CLEAR_LEAD = Fraction(1, 10)  # or if the old version's rate is no further ahead than this
BLOCK_CHANCE = 0.01  # it is confirmed if luck puts the old version so far ahead no more often than this
BREAK_RUNS = 3  # always passing, then never passing, is a clear break from this many runs of each version
STAGES = ((3, 6), (6, 10), (8, 16), (15, 30), (36, 36))  # runs in all, of the old version and of the new
LUCK = 0.05  # a fix is rerun until its bug would stay away by luck no more often than this,
MOST_FIX_RUNS = 20  # or this many times

Ruling = Literal["confirmed", "cleared", "watch"]


@dataclass(frozen=True)
class RunsNeeded:
    """How many further runs each version needs before the next look."""

    old: int
    new: int


def is_suspect(old: PassCount, new: PassCount) -> bool:
    """Whether an item needs a closer look: it mostly passed and now fails once, or its rate fell a long way."""
    return bool(old.of and new.failures) and (old.rate >= MOSTLY or _fell(old, new))


def newly_fails(old: PassCount, new: PassCount) -> bool:
    """The strict rule: it always passed and now fails once, or its rate fell a long way."""
    return bool(old.of and new.failures) and (old.failures == 0 or _fell(old, new))


def is_clear_break(old: PassCount, new: PassCount) -> bool:
    """Whether the bench's own runs show a regression: all passed and now none does, or the fall is beyond luck."""
    return (min(old.of, new.of) >= BREAK_RUNS and not old.failures and not new.passed) or _beyond_luck(old, new)


def weigh(old: PassCount, new: PassCount) -> Union[Ruling, RunsNeeded]:
    """Rules on a suspect, or asks for the next stage. `old` is empty where the old version has no usable runs."""
    if _beyond_luck(old, new):
        return "confirmed"
    (_, first_new), (second_old, _) = STAGES[:2]
    if new.of >= first_new and new.rate >= CLEAR_RATE:
        return "cleared"
    if new.of >= first_new and old.of >= second_old and old.rate - new.rate <= CLEAR_LEAD:
        return "cleared"
    if new.of < first_new and new.failures <= 1:
        return RunsNeeded(0, first_new - new.of)
    for old_runs, new_runs in STAGES[1:]:
        if old.of < old_runs or new.of < new_runs:
            return RunsNeeded(max(old_runs - old.of, 0), max(new_runs - new.of, 0))
    return "watch"


def chance_of_luck(old: PassCount, runs: int) -> float:
    """How often a bug as rare as this one would stay away for `runs` runs with no fix at all."""
    return float(old.rate**runs)


def runs_to_trust_fix(old: PassCount) -> int:
    """How many clean runs it takes before luck is no longer a fair explanation of a fix."""
    if old.passed == 0 or old.failures == 0:
        return BREAK_RUNS
    return min(math.ceil(math.log(LUCK) / math.log(old.rate)), MOST_FIX_RUNS)


def _fell(old: PassCount, new: PassCount) -> bool:
    return old.rate - new.rate >= LARGE_FALL or _beyond_luck(old, new)


def _beyond_luck(old: PassCount, new: PassCount) -> bool:
    return chance_of_lead(old.passed, old.of, new.passed, new.of) <= BLOCK_CHANCE
