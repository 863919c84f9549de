"""The few statistics that a small bench can bear. The sample is the run: items within one are not independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Literal, Optional

CONFIDENCE = 0.95
_SAME = 1e-9  # scores closer than this differ only by rounding


@dataclass(frozen=True)
class CaseScores:
    """One case's run scores in each arm, from 0 to 1, and how many items make up a score."""

    candidate: Sequence[float]
    baseline: Sequence[float]
    items: int

    @property
    def is_paired(self) -> bool:
        return bool(self.candidate and self.baseline)

    @property
    def difference(self) -> float:
        return fmean(self.candidate) - fmean(self.baseline)


@dataclass(frozen=True)
class Lift:
    """Candidate minus baseline, with its 95% interval. `low` and `high` are None where the runs allow none."""

    estimate: float
    low: Optional[float]
    high: Optional[float]
    verdict: Literal["helps", "hurts", "inconclusive"]

    @staticmethod
    def between(estimate: float, low: float, high: float) -> "Lift":
        """A lift with the verdict that its interval supports."""
        return Lift(estimate, low, high, "helps" if low > 0 else "hurts" if high < 0 else "inconclusive")


@dataclass(frozen=True)
class Noise:
    """The variance of one case's runs, pooled over all arms, and its degrees of freedom."""

    variance: float
    freedom: int


def lift(cases: Sequence[CaseScores]) -> Optional[Lift]:
    """The lift on these cases: a t interval stratified by case. None if no case has a score in both arms.

    A lone run says nothing of its own spread. A few are given the widest spread seen among the rest. When
    they are the rule, the spread between cases stands in, which holds the runs' noise and more.
    """
    paired = _paired(cases)
    samples = [scores for case in paired for scores in (case.candidate, case.baseline)]
    if 2 * sum(len(scores) == 1 for scores in samples) >= len(samples):
        return lift_on_similar_tasks(paired)
    widest = max(_variance(scores) for scores in samples if len(scores) > 1)
    noise = sum(_variance(scores) / len(scores) if len(scores) > 1 else widest for scores in samples)
    return _interval(paired, noise / len(paired) ** 2, sum(len(scores) - 1 for scores in samples))


def lift_on_similar_tasks(cases: Sequence[CaseScores], confidence: float = CONFIDENCE) -> Optional[Lift]:
    """The lift on tasks like these: a paired t interval over cases. One case gives no interval."""
    paired = _paired(cases)
    if not paired:
        return None
    if len(paired) == 1:
        return Lift(paired[0].difference, None, None, "inconclusive")
    return _interval(paired, _variance([case.difference for case in paired]) / len(paired), len(paired) - 1, confidence)


def pooled_noise(samples: Sequence[Sequence[float]]) -> Noise:
    """Pools the variance of several arms' scores on one case."""
    repeated = [scores for scores in samples if len(scores) > 1]
    freedom = sum(len(scores) - 1 for scores in repeated)
    return Noise(sum(_variance(scores) * (len(scores) - 1) for scores in repeated) / max(freedom, 1), freedom)


def lift_among_many(cases: Sequence[CaseScores], noise: Sequence[Noise], comparisons: int) -> Optional[Lift]:
    """One of several lifts whose intervals hold all together (Bonferroni). `noise` has an entry for each case.

    Three runs often agree by luck, so no arm counts as steadier than the arms are on the whole. An arm that is
    noisier keeps its own spread.
    """
    confidence = 1 - (1 - CONFIDENCE) / comparisons
    noise = [pooled for case, pooled in zip(cases, noise) if case.is_paired]
    cases = _paired(cases)
    if not cases or not all(pooled.freedom for pooled in noise):
        return lift_on_similar_tasks(cases, confidence)
    variance = sum(
        max(pooled.variance, _variance(scores) if len(scores) > 1 else 0) / len(scores)
        for case, pooled in zip(cases, noise)
        for scores in (case.candidate, case.baseline)
    )
    return _interval(cases, variance / len(cases) ** 2, sum(pooled.freedom for pooled in noise), confidence)


def pass_power(passes: int, runs: int, k: int) -> float:
    """pass^k: the chance that k fresh runs all pass, estimated without bias. It needs k runs or more."""
    if not (0 <= passes <= runs and 0 < k <= runs):
        raise ValueError(f"pass^{k} cannot be estimated from {passes} passes in {runs} runs")
    return math.comb(passes, k) / math.comb(runs, k)


def chance_of_lead(passes: int, runs: int, other_passes: int, other_runs: int) -> float:
    """Fisher's one-sided exact test: how often luck alone puts the first side this far ahead, or further."""
    total = passes + other_passes
    ways = sum(math.comb(runs, n) * math.comb(other_runs, total - n) for n in range(passes, min(runs, total) + 1))
    return ways / math.comb(runs + other_runs, total)


@lru_cache(maxsize=256)
def t_critical(freedom: int, confidence: float = CONFIDENCE) -> float:
    """How many standard errors either side of the estimate hold `confidence` of Student's t."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_mass(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _t_mass(angle: float, freedom: int) -> float:
    """The mass of t within sqrt(freedom) * tan(angle) of zero. For whole degrees of freedom the series is finite."""
    odd, cos_squared = freedom % 2, math.cos(angle) ** 2
    term, series = (math.cos(angle) if odd else 1.0), 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cos_squared * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series


def _interval(cases: Sequence[CaseScores], variance: float, freedom: int, confidence: float = CONFIDENCE) -> Lift:
    estimate = fmean([case.difference for case in cases])
    margin = t_critical(freedom, confidence) * math.sqrt(variance + _floor(cases))
    return Lift.between(estimate, max(estimate - margin, -1.0), min(estimate + margin, 1.0))


def _floor(cases: Sequence[CaseScores]) -> float:
    """The variance of one more slip in each arm, so that runs which happen to agree do not claim certainty.

    A slip is one item, unless the scores only ever move in larger steps, as they do when items fail together.
    """
    one_item = fmean([1 / max(case.items, 1) for case in cases])
    step = max(one_item, min(_smallest_step(case) for case in cases))
    runs = sum(len(case.candidate) for case in cases), sum(len(case.baseline) for case in cases)
    return sum((step / count) ** 2 for count in runs)


def _smallest_step(case: CaseScores) -> float:
    levels = sorted({0.0, 1.0, *case.candidate, *case.baseline})
    return min(upper - lower for lower, upper in zip(levels, levels[1:]) if upper - lower > _SAME)


def _paired(cases: Sequence[CaseScores]) -> list[CaseScores]:
    return [case for case in cases if case.is_paired]


def _variance(values: Sequence[float]) -> float:
    """The sample variance. statistics.variance works in exact fractions, too slowly for 20,000 runs."""
    mean = fmean(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)
