"""A leaderboard: medians to show, and comparisons that say which gaps are more than noise."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from math import comb
from statistics import fmean, median
from typing import Literal, NamedTuple, Optional

from ..model import Arm, Case, CaseId, RunResult, Suite
from ..scoring import statistics
from ..scoring.composite import Scale, ScoredRun, bounded_composite, scale_for, score_run, with_missing_items
from ..scoring.contrast import CasePair, Contrast, OneSided, contrast, mismatch, without_items
from ..scoring.scores import BoundedScore
from ..scoring.statistics import Lift

Standing = Literal["baseline", "beats", "tie", "worse", "unknown"]
Figure = Callable[[ScoredRun], Optional[float]]
_SAME = 1e-9


@dataclass(frozen=True)
class Placing:
    """One entrant. Figures run from 0 to 1, and are taken within a case, then averaged over the cases.

    An entrant with no scored run on some case has no composite and no rank.
    """

    arm: Arm
    runs: tuple[ScoredRun, ...]
    composite: Optional[float]  # the median
    lowest: Optional[float]
    highest: Optional[float]
    components: Mapping[str, Optional[float]]  # medians of their own, which need not add up to the composite
    ranks: Optional[tuple[int, int]] = None  # the best and the worst place that the runs leave open
    tied_with: tuple[str, ...] = ()
    standing: Standing = "unknown"
    lift: Optional[Lift] = None  # of the mean, over the baseline's
    bounds: Optional[tuple[float, float]] = None  # the composite if all that is missing failed, or passed
    gaps_matter: bool = False  # missing evidence leaves a comparison of this entrant open

    @property
    def title(self) -> str:
        return self.arm.title or self.arm.name

    @property
    def origin(self) -> str:
        """Where the entrant came from. A local path or a login in a URL is withheld, since boards are published."""
        is_local = os.path.isabs(self.arm.source) or self.arm.source.startswith("file:")
        return "a local folder" if is_local else re.sub(r"://[^/]*@", "://", self.arm.source)


@dataclass(frozen=True)
class Board:
    rows: tuple[Placing, ...]  # by composite, with the unranked last
    scales: Mapping[CaseId, Scale]
    groups: Mapping[str, float]  # those of the rubric that have items
    mismatch: str = ""  # why two entrants cannot be compared. Then nobody is ranked

    @property
    def out_of(self) -> float:
        measured = [self.scales[case].out_of for case in _measured(self.scales)]
        return fmean(measured) if measured else 0.0


class _CaseRuns(NamedTuple):
    """One case's composites, by entrant."""

    id: CaseId
    items: int
    runs: Mapping[str, Sequence[BoundedScore]]
    noise: statistics.Noise


def build(
    suite: Suite, arms: Sequence[Arm], results: Sequence[RunResult], is_one_sided: OneSided = lambda *_: False
) -> Board:
    """Scores every entrant, orders them by composite, and compares each with each."""
    by_case: dict[CaseId, list[RunResult]] = defaultdict(list)
    for result in results:
        by_case[result.case].append(result)
    scales = {case.id: scale_for(case, suite.rubric, by_case[case.id]) for case in suite.cases}
    used = {item.group for case in suite.cases for item in case.items}
    groups = {group: weight for group, weight in suite.rubric.groups.items() if group in used}
    scored = [score_run(result, scales[result.case]) for result in results]
    rows = [_row(arm, [run for run in scored if run.result.arm == arm.name], scales, groups) for arm in arms]
    rows.sort(key=lambda row: (row.composite is None, -round(row.composite or 0, 9)))
    judge = _Judge(suite, rows, by_case, is_one_sided)
    return Board(tuple(judge.ranked(row) for row in rows), scales, groups, judge.mismatch)


def _row(arm: Arm, runs: Sequence[ScoredRun], scales: Mapping[CaseId, Scale], groups: Iterable[str]) -> Placing:
    def over_cases(figure: Figure, pick: Callable[[list[float]], float], cases: Sequence[CaseId]) -> Optional[float]:
        samples = _samples(runs, figure, cases)
        return fmean(map(pick, samples)) if samples and all(samples) else None

    def component(group: str) -> Optional[float]:
        cases = [case for case, scale in scales.items() if scale.rubric.groups.get(group)]
        return over_cases(lambda run: run.components.get(group), median, cases)

    middle, lowest, highest = (over_cases(_composite, pick, _measured(scales)) for pick in (median, min, max))
    components = {group: component(group) for group in groups}
    standing: Standing = "baseline" if arm.role == "baseline" else "unknown"
    return Placing(arm, tuple(runs), middle, lowest, highest, components, standing=standing)


class _Judge:
    """Compares every pair of entrants, allowing for how many there are and for how much all their runs vary."""

    def __init__(
        self,
        suite: Suite,
        rows: Sequence[Placing],
        results: Mapping[CaseId, Sequence[RunResult]],
        is_one_sided: OneSided,
    ) -> None:
        self.suite, self.rows, self.results, self.is_one_sided = suite, rows, results, is_one_sided
        self.baseline = next((row for row in rows if row.standing == "baseline"), None)
        self._scored: dict[tuple[CaseId, frozenset[str]], _CaseRuns] = {}
        self.contrasts: dict[tuple[str, str], Contrast] = {}
        self.ahead: set[tuple[str, str]] = set()
        for one, other in combinations(rows, 2):
            self._compare(*((other, one) if one is self.baseline else (one, other)))
        self.mismatch = next((each.mismatch for each in self.contrasts.values() if each.mismatch), "")

    def ranked(self, row: Placing) -> Placing:
        """The row with its rank and its standing. An entrant with no composite could still take any open place."""
        name, others = row.arm.name, [other.arm.name for other in self.rows if other is not row]
        above = [other for other in others if (other, name) in self.ahead]
        below = [other for other in others if (name, other) in self.ahead]
        own = [found for names, found in self.contrasts.items() if name in names]
        row = replace(row, bounds=self._bounds(name), gaps_matter=any(found.gaps_matter for found in own))
        if row.composite is None:
            return row
        if not self.mismatch:
            tied = tuple(other for other in others if other not in (*above, *below))
            row = replace(row, ranks=(1 + len(above), len(self.rows) - len(below)), tied_with=tied)
        if self.baseline is None or self.baseline.composite is None or name == self.baseline.arm.name:
            return row
        rival = self.baseline.arm.name
        found = self.contrasts[name, rival]
        is_known = found.lift is not None and found.lift.low is not None and not found.gaps_matter
        standing: Standing = "beats" if rival in below else "worse" if rival in above else "tie"
        return replace(row, standing=standing if is_known else "unknown", lift=found.lift)

    def _compare(self, first: Placing, second: Placing) -> None:
        """Records two entrants' contrast, and who is ahead if the interval and the medians agree on it.

        Comparisons with the baseline share one 5% chance of error, and those among the others share a second.
        """
        names = first.arm.name, second.arm.name
        if differences := mismatch(*([run.result for run in row.runs] for row in (first, second))):
            self.contrasts[names] = Contrast(mismatch=differences)
            return
        cases = [fair for case in self.suite.cases if (fair := self._fair(case, first.arm, second.arm)).items]
        pairs = [CasePair(case.id, case.runs[names[0]], case.runs[names[1]], case.items) for case in cases]
        count = len(self.rows) - 1 if second is self.baseline else comb(len(self.rows), 2)
        estimate = partial(statistics.lift_among_many, noise=[case.noise for case in cases], comparisons=count)
        found = self.contrasts[names] = contrast(pairs, estimate)
        if found.lift and found.lift.verdict != "inconclusive":
            upper, lower = names if found.lift.verdict == "helps" else names[::-1]
            if _median_bounds(cases, upper)[0] - _median_bounds(cases, lower)[1] > _SAME:
                self.ahead.add((upper, lower))

    def _fair(self, case: Case, first: Arm, second: Arm) -> _CaseRuns:
        return self._runs(case, frozenset(item.id for item in case.items if self.is_one_sided(item, first, second)))

    def _runs(self, case: Case, left_out: frozenset[str]) -> _CaseRuns:
        """Every entrant's composites on a case, without these items."""
        if (case.id, left_out) not in self._scored:
            kept, results = without_items(case, left_out), self.results[case.id]
            scale = scale_for(kept, self.suite.rubric, results)
            full = with_missing_items(kept, self.suite.rubric, scale)
            runs: dict[str, list[BoundedScore]] = {row.arm.name: [] for row in self.rows}
            for result in results:
                runs[result.arm].append(bounded_composite(result, scale, full))
            known = [[run.value for run in own if run.value is not None] for own in runs.values()]
            self._scored[case.id, left_out] = _CaseRuns(case.id, len(full.items), runs, statistics.pooled_noise(known))
        return self._scored[case.id, left_out]

    def _bounds(self, arm: str) -> Optional[tuple[float, float]]:
        cases = [found for case in self.suite.cases if (found := self._runs(case, frozenset())).items]
        worst, best = _median_bounds(cases, arm)
        return (worst, best) if best - worst > _SAME else None


def _median_bounds(cases: Sequence[_CaseRuns], arm: str) -> tuple[float, float]:
    """An entrant's composite if all that is missing had failed, and if it had passed."""
    samples = [case.runs[arm] or [BoundedScore(None, 0.0, 1.0)] for case in cases]
    if not samples:
        return 0.0, 1.0
    return (
        fmean(median(run.worst for run in runs) for runs in samples),
        fmean(median(run.best for run in runs) for runs in samples),
    )


def _composite(run: ScoredRun) -> Optional[float]:
    return run.composite


def _measured(scales: Mapping[CaseId, Scale]) -> list[CaseId]:
    return [case for case, scale in scales.items() if scale.items]


def _samples(runs: Sequence[ScoredRun], figure: Figure, cases: Sequence[CaseId]) -> list[list[float]]:
    """The known values of a figure, case by case."""
    found: dict[CaseId, list[float]] = defaultdict(list)
    for run in runs:
        if (value := figure(run)) is not None:
            found[run.result.case].append(value)
    return [found[case] for case in cases]
