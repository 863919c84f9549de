"""The staged rule that tells a regression from noise, on counts alone.

It spends little on a failure that does not recur, and blocks only on evidence from both versions, since three
lucky runs of the old one prove little. tests/benchmarks/regression_bar.py measures every number below.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Union

from ..scoring.statistics import chance_of_lead
from ..scoring.summary import Tally

SUSPECT_RATE = Fraction(2, 3)  # an item that passed less often than this was already failing
CLEAR_RATE = Fraction(4, 5)
FIRST_LOOK = 5
BLOCK_CHANCE = 0.01
STAGES = ((7, 1), (9, 2), (14, 3), (20, 3))  # runs of each version, and the old one's largest lead that still clears
MOST_RUNS = STAGES[-1][0]
LUCK = 0.05  # a fix is rerun until its bug would stay away by luck no more often than this

Ruling = Literal["confirmed", "cleared", "watch"]


@dataclass(frozen=True)
class Wanted:
    """The number of decided runs, in all, that each version needs before the next look."""

    old: int
    new: int


def is_suspect(old: Tally, new: Tally) -> bool:
    """Whether confirming should look at an item: it mostly passed, and now fails at least once."""
    return old.of > 0 and old.rate >= SUSPECT_RATE and new.failures > 0


def newly_fails(old: Tally, new: Tally) -> bool:
    """The strict rule: it always passed and now fails once, or it mostly passed and now mostly fails."""
    return is_suspect(old, new) and (old.failures == 0 or new.rate <= 1 - SUSPECT_RATE)


def weigh(old: Tally, new: Tally) -> Union[Ruling, Wanted]:
    """Rules on a suspect, or asks for more runs. `old` is empty where its stored runs are not evidence."""
    if chance_of_lead(old.passed, old.of, new.passed, new.of) <= BLOCK_CHANCE:
        return "confirmed"
    if new.of >= FIRST_LOOK and new.rate >= CLEAR_RATE:
        return "cleared"
    if new.of < FIRST_LOOK or old.of == 0:
        may_clear_alone = old.of > 0 and new.failures <= 1
        return Wanted(old.of if may_clear_alone else FIRST_LOOK, FIRST_LOOK)
    runs = min(old.of, new.of)
    allowed = next((Fraction(lead, size) for size, lead in reversed(STAGES) if size <= runs), Fraction(0))
    if old.rate - new.rate <= allowed:
        return "cleared"
    return next((Wanted(size, size) for size, _ in STAGES if size > runs), "watch")


def chance_of_luck(old: Tally, runs: int) -> float:
    """How often a bug as rare as this one would stay away for `runs` runs with no fix at all."""
    return float(old.rate**runs)


def runs_to_trust_fix(old: Tally) -> int:
    """The clean runs needed before luck stops being a fair explanation of a fix."""
    if old.passed == 0 or old.failures == 0:
        return 1
    return min(math.ceil(math.log(LUCK) / math.log(old.rate)), MOST_RUNS)
