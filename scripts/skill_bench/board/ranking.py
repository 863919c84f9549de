"""A leaderboard: medians to show, and comparisons that say which gaps are more than noise."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from statistics import fmean, median
from typing import Literal, Optional

from ..model import Arm, CaseId, RunResult, Suite
from ..scoring import statistics
from ..scoring.composite import Scale, Scored, scale_for, score
from ..scoring.statistics import CaseScores, Lift

Standing = Literal["baseline", "beats", "tie", "worse", "unknown"]
Figure = Callable[[Scored], Optional[float]]
_SAME = 1e-9


@dataclass(frozen=True)
class Row:
    """Figures run from 0 to 1. Each is taken within a case, then averaged over the cases, so that each counts alike.

    An entrant with no scored run on some case has no composite and no rank.
    """

    arm: Arm
    runs: tuple[Scored, ...]
    composite: Optional[float]  # the median
    lowest: Optional[float]
    highest: Optional[float]
    components: Mapping[str, Optional[float]]  # medians of their own, which need not add up to the composite
    ranks: Optional[tuple[int, int]] = None  # the best and the worst place that the runs leave open
    tied_with: tuple[str, ...] = ()
    standing: Standing = "unknown"
    lift: Optional[Lift] = None  # of the mean, over the baseline's

    @property
    def title(self) -> str:
        return self.arm.title or self.arm.name

    @property
    def origin(self) -> str:
        """A board is published, and where a folder lay on one machine is nobody's business."""
        return "a local folder" if os.path.isabs(self.arm.source) else self.arm.source


@dataclass(frozen=True)
class Board:
    rows: tuple[Row, ...]  # by composite, with the unranked last
    scales: Mapping[CaseId, Scale]
    groups: Mapping[str, float]  # those of the rubric that have items

    @property
    def out_of(self) -> float:
        measured = [self.scales[case].out_of for case in _measured(self.scales)]
        return fmean(measured) if measured else 0.0


def build(suite: Suite, arms: Sequence[Arm], results: Sequence[RunResult]) -> Board:
    by_case: dict[CaseId, list[RunResult]] = defaultdict(list)
    for result in results:
        by_case[result.case].append(result)
    scales = {case.id: scale_for(case, suite.rubric, by_case[case.id]) for case in suite.cases}
    used = {item.group for case in suite.cases for item in case.items}
    groups = {group: weight for group, weight in suite.rubric.groups.items() if group in used}
    scored = [score(result, scales[result.case]) for result in results]
    rows = [_row(arm, [run for run in scored if run.result.arm == arm.name], scales, groups) for arm in arms]
    ranked = sorted((row for row in rows if row.composite is not None), key=lambda row: -round(row.composite or 0, 9))
    return Board((*_compared(ranked, scales), *(row for row in rows if row.composite is None)), scales, groups)


def _row(arm: Arm, runs: Sequence[Scored], scales: Mapping[CaseId, Scale], groups: Iterable[str]) -> Row:
    def over_cases(figure: Figure, pick: Callable[[list[float]], float], cases: Sequence[CaseId]) -> Optional[float]:
        samples = _samples(runs, figure, cases)
        return fmean(map(pick, samples)) if samples and all(samples) else None

    def component(group: str) -> Optional[float]:
        cases = [case for case, scale in scales.items() if scale.rubric.groups.get(group)]
        return over_cases(lambda run: run.components.get(group), median, cases)

    middle, lowest, highest = (over_cases(_composite, pick, _measured(scales)) for pick in (median, min, max))
    components = {group: component(group) for group in groups}
    standing: Standing = "baseline" if arm.role == "baseline" else "unknown"
    return Row(arm, tuple(runs), middle, lowest, highest, components, standing=standing)


def _compared(rows: Sequence[Row], scales: Mapping[CaseId, Scale]) -> list[Row]:
    """`rows` are in order, so of each pair only the first can be ahead."""
    judge = _Judge(rows, scales)
    ahead = {(upper.arm.name, lower.arm.name) for upper, lower in combinations(rows, 2) if judge.leads(upper, lower)}
    baseline = next((row for row in rows if row.standing == "baseline"), None)
    compared = []
    for row in rows:
        name, others = row.arm.name, [other.arm.name for other in rows if other is not row]
        above = [other for other in others if (other, name) in ahead]
        below = [other for other in others if (name, other) in ahead]
        tied = tuple(other for other in others if other not in (*above, *below))
        placed = replace(row, ranks=(1 + len(above), len(rows) - len(below)), tied_with=tied)
        if baseline and row is not baseline:
            rival, lift = baseline.arm.name, judge.lift(row, baseline)
            standing: Standing = "beats" if rival in below else "worse" if rival in above else "tie"
            placed = replace(placed, standing=standing if lift and lift.low is not None else "unknown", lift=lift)
        compared.append(placed)
    return compared


class _Judge:
    """Compares two entrants, knowing how many are being compared and how much all their runs vary."""

    def __init__(self, rows: Sequence[Row], scales: Mapping[CaseId, Scale]) -> None:
        self.entrants, self.cases = len(rows), _measured(scales)
        self.items = [len(scales[case].items) for case in self.cases]
        by_row = [_samples(row.runs, _composite, self.cases) for row in rows]
        self.noise = [statistics.pooled_noise(samples) for samples in zip(*by_row)]

    def leads(self, upper: Row, lower: Row) -> bool:
        """The medians must agree, and the gap must outlast every undecided item going against it."""
        if (upper.composite or 0) - (lower.composite or 0) < _SAME:
            return False
        lifts = (self.lift(upper, lower), self.lift(upper, lower, lambda run: run.worst, lambda run: run.best))
        return all(lift and lift.verdict == "helps" for lift in lifts)

    def lift(
        self, first: Row, second: Row, mine: Optional[Figure] = None, theirs: Optional[Figure] = None
    ) -> Optional[Lift]:
        """Comparisons with the baseline share one 5% chance of error, and those among the others share a second."""
        pairs = zip(
            _samples(first.runs, mine or _composite, self.cases),
            _samples(second.runs, theirs or _composite, self.cases),
            self.items,
        )
        with_baseline = "baseline" in (first.standing, second.standing)
        comparisons = self.entrants - 1 if with_baseline else comb(self.entrants, 2)
        return statistics.lift_among_many([CaseScores(*pair) for pair in pairs], self.noise, comparisons)


def _composite(run: Scored) -> Optional[float]:
    return run.composite


def _measured(scales: Mapping[CaseId, Scale]) -> list[CaseId]:
    return [case for case, scale in scales.items() if scale.items]


def _samples(runs: Sequence[Scored], figure: Figure, cases: Sequence[CaseId]) -> list[list[float]]:
    """The known values of a figure, case by case."""
    found: dict[CaseId, list[float]] = defaultdict(list)
    for run in runs:
        if (value := figure(run)) is not None:
            found[run.result.case].append(value)
    return [found[case] for case in cases]
