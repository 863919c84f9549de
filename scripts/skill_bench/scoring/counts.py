"""Two small figures that carry their sample size: passes out of a total, and a mean of what is known."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from statistics import fmean
from typing import Optional

from ..model import DECIDED, PASSING, Outcome


@dataclass(frozen=True)
class PassCount:
    """How many passed, of how many: "2 of 3"."""

    passed: int
    of: int

    @property
    def failures(self) -> int:
        return self.of - self.passed

    @property
    def rate(self) -> Fraction:
        """The exact share that passed, so that 2 of 3 meets a bar of two thirds. `of` must not be zero."""
        return Fraction(self.passed, self.of)

    def __str__(self) -> str:
        return f"{self.passed} of {self.of}"


def count_passes(outcomes: Iterable[Outcome]) -> PassCount:
    """Counts the passes among the outcomes that have a verdict."""
    verdicts = [outcome.verdict for outcome in outcomes if outcome.verdict in DECIDED]
    return PassCount(sum(verdict in PASSING for verdict in verdicts), len(verdicts))


@dataclass(frozen=True)
class Mean:
    """The mean of a figure, and the number of runs for which the figure is known."""

    value: float
    known: int


def mean_of_known(figures: Iterable[Optional[float]]) -> Optional[Mean]:
    """The mean of the figures that are not None, or None if all are."""
    known = [figure for figure in figures if figure is not None]
    return Mean(fmean(known), len(known)) if known else None


def value_of(mean: Optional[Mean]) -> Optional[float]:
    return mean.value if mean else None
