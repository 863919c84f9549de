"""The figures of a report, computed from a bench's results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Optional

from ..model import PASSING, WITH_SKILL, WITHOUT_SKILL, Arm, Case, CaseId, Outcome, Role, Rubric, RunResult
from . import statistics
from .contrast import CasePair, Contrast, OneSided, contrast, mismatch, unobservable, without_items
from .counts import Mean, PassCount, count_passes, mean_of_known, value_of
from .grading_summary import GradingSummary, summarise_grading
from .scores import bounded_score, item_means
from .statistics import Lift

_RunsByArm = Mapping[str, Sequence[RunResult]]


@dataclass(frozen=True)
class ArmSummary:
    """One arm's figures. `worst` and `best` are its score if all that is missing had failed, or had passed."""

    role: Role
    runs: int  # valid ones
    score: Optional[float]
    worst: float
    best: float
    failed_runs: int
    retried_runs: int
    reused_runs: int
    errors: int  # items, in valid runs
    ungraded: int
    seconds: Optional[Mean]
    tokens: Optional[Mean]
    tokens_last_request_only: bool
    cost: Optional[Mean]
    fired: Optional[Mean]

    @property
    def has_gaps(self) -> bool:
        return bool(self.failed_runs or self.errors or self.ungraded)


@dataclass(frozen=True)
class CaseArm:
    """One arm's figures on one case."""

    score: Optional[float]
    clean: PassCount  # runs in which every item passed, of those in which that is known
    pass_k: Optional[float]  # None unless every run is known to be clean or not
    k: int


@dataclass(frozen=True)
class CaseSummary:
    id: CaseId
    name: str
    arms: Mapping[str, CaseArm]
    lift: Optional[float]
    separates: Optional[bool]  # item by item: equal scores can hide one item won and another lost


@dataclass(frozen=True)
class ItemSummary:
    """An item of one case: how often each arm passed it, and those outcomes of one arm that the author should read."""

    case: CaseId
    item: str
    text: str
    critical: bool
    arms: Mapping[str, PassCount]
    outcomes: tuple[Outcome, ...]

    @property
    def arm(self) -> str:
        return self.outcomes[0].arm

    @property
    def is_flaky(self) -> bool:
        return 0 < self.arms[self.arm].passed < self.arms[self.arm].of


@dataclass(frozen=True)
class ArmComparison:
    """Two arms' contrast on these cases and on similar tasks, and the items that were kept out of both."""

    first: str
    second: str
    here: Contrast
    on_similar_tasks: Optional[Lift] = None
    one_sided: frozenset[tuple[CaseId, str]] = frozenset()  # only one of the arms could pass them


@dataclass(frozen=True)
class Summary:
    arms: Mapping[str, ArmSummary]
    comparisons: tuple[ArmComparison, ...]  # the skill against each other arm, its baseline first
    failures: tuple[ItemSummary, ...]  # the candidates'
    notes: tuple[ItemSummary, ...]
    unscored: tuple[ItemSummary, ...]  # errors and ungraded items, in any arm
    cases: tuple[CaseSummary, ...]
    grading: GradingSummary

    @property
    def main(self) -> Optional[ArmComparison]:
        return self.comparisons[0] if self.comparisons else None

    @property
    def lift(self) -> Optional[Lift]:
        return self.main.here.lift if self.main else None

    @property
    def lift_on_similar_tasks(self) -> Optional[Lift]:
        return self.main.on_similar_tasks if self.main else None


def summarise(
    cases: Sequence[Case],
    arms: Sequence[Arm],
    results: Sequence[RunResult],
    rubric: Rubric,
    is_one_sided: OneSided,
) -> Summary:
    """All the figures of a bench. With many entrants and no with_skill arm, the comparisons are left to the board."""
    runs: dict[CaseId, dict[str, list[RunResult]]] = {case.id: {arm.name: [] for arm in arms} for case in cases}
    for result in results:
        runs[result.case][result.arm].append(result)
    candidates = [arm for arm in arms if arm.role == "candidate"]
    subjects = [arm for arm in arms if arm.name == WITH_SKILL] or candidates
    others = sorted(
        (arm for arm in arms if arm not in subjects), key=lambda arm: (arm.name != WITHOUT_SKILL, arm in candidates)
    )
    comparisons = tuple(
        compare_arms(cases, rubric, subjects[0], other, results, is_one_sided) for other in others if len(subjects) == 1
    )

    def items_with(verdicts: Sequence[str], among: Sequence[Arm]) -> tuple[ItemSummary, ...]:
        return tuple(each for case in cases for each in _items_with(verdicts, among, case, runs[case.id]))

    return Summary(
        arms={arm.name: summarise_arm(cases, rubric, arm, results) for arm in arms},
        comparisons=comparisons,
        failures=tuple(sorted(items_with(["fail"], subjects), key=_worst_first)),
        notes=items_with(["pass_with_note"], subjects),
        unscored=items_with(["error", "ungraded"], arms),
        cases=tuple(_case(case, runs[case.id], comparisons[0] if comparisons else None) for case in cases),
        grading=summarise_grading(results),
    )


def compare_arms(
    cases: Sequence[Case], rubric: Rubric, first: Arm, second: Arm, results: Sequence[RunResult], is_one_sided: OneSided
) -> ArmComparison:
    """Contrasts any two arms of a bench, on the items that both could pass and that the route can observe."""
    sides = [[result for result in results if result.arm == arm.name] for arm in (first, second)]
    if differences := mismatch(*sides):
        return ArmComparison(first.name, second.name, Contrast(mismatch=differences))
    runs: dict[CaseId, tuple[list[RunResult], list[RunResult]]] = defaultdict(lambda: ([], []))
    for index, side in enumerate(sides):
        for result in side:
            runs[result.case][index].append(result)
    pairs, one_sided = [], []
    for case in cases:
        ours, theirs = runs[case.id]
        unfair = [item.id for item in case.items if is_one_sided(item, first, second)]
        one_sided += [(case.id, item) for item in unfair]
        if items := without_items(case, {*unfair, *unobservable(case, [*ours, *theirs])}).items:
            scores = [[bounded_score(run.outcomes, items, rubric) for run in side] for side in (ours, theirs)]
            pairs.append(CasePair(case.id, scores[0], scores[1], len(items)))
    wider = contrast(pairs, statistics.lift_on_similar_tasks).lift
    return ArmComparison(first.name, second.name, contrast(pairs), wider, frozenset(one_sided))


def summarise_arm(cases: Sequence[Case], rubric: Rubric, arm: Arm, results: Sequence[RunResult]) -> ArmSummary:
    """One arm's figures. Results of other arms are passed over."""
    own = [result for result in results if result.arm == arm.name]
    valid = [result for result in own if result.valid]
    traces = [result.trace for result in valid]
    verdicts = Counter(outcome.verdict for result in valid for outcome in result.outcomes)
    totals = [trace for trace in traces if trace.tokens is not None and not trace.last_request_only]
    items = {case.id: case.items for case in cases}
    bounds = [bounded_score(result.outcomes, items[result.case], rubric) for result in own]
    bounds = [run for run in bounds if run.value is not None or run.has_gap]  # the rest have no item that counts
    return ArmSummary(
        role=arm.role,
        runs=len(valid),
        score=_mean_score(valid),
        worst=fmean(run.worst for run in bounds) if bounds else 0.0,
        best=fmean(run.best for run in bounds) if bounds else 1.0,
        failed_runs=len(own) - len(valid),
        retried_runs=sum(bool(result.faults) for result in valid),
        reused_runs=sum(bool(result.reused_from) for result in valid),
        errors=verdicts["error"],
        ungraded=verdicts["ungraded"],
        seconds=mean_of_known(trace.seconds for trace in traces),
        tokens=mean_of_known(trace.tokens for trace in totals or traces),  # never the two kinds of figure together
        tokens_last_request_only=not totals and any(trace.last_request_only for trace in traces),
        cost=mean_of_known(trace.cost for trace in traces),
        fired=mean_of_known(trace.fired for trace in traces),
    )


def _mean_score(results: Iterable[RunResult]) -> Optional[float]:
    return value_of(mean_of_known(result.score for result in results))


def _case(case: Case, runs: _RunsByArm, main: Optional[ArmComparison]) -> CaseSummary:
    summary = CaseSummary(case.id, case.name, {arm: _case_arm(results) for arm, results in runs.items()}, None, None)
    if main is None or case.id not in main.here.by_case:
        return summary
    ours, theirs = (
        item_means(each for result in runs[arm] for each in result.outcomes) for arm in (main.first, main.second)
    )
    shared = (ours.keys() & theirs.keys()) - main.one_sided
    separates = any(abs(ours[item] - theirs[item]) > 1e-9 for item in shared)
    return replace(summary, lift=main.here.by_case[case.id], separates=separates)


def _case_arm(results: Sequence[RunResult]) -> CaseArm:
    verdicts = [{outcome.verdict for outcome in result.outcomes} for result in results if result.valid]
    clean = sum(found <= set(PASSING) for found in verdicts)
    known = clean + sum("fail" in found for found in verdicts)
    k = min(known, 3)
    pass_k = statistics.pass_power(clean, known, k) if k and known == len(results) else None
    return CaseArm(_mean_score(results), PassCount(clean, known), pass_k, k)


def _items_with(verdicts: Sequence[str], among: Sequence[Arm], case: Case, runs: _RunsByArm) -> list[ItemSummary]:
    """The case's items that got one of these verdicts, once for each of these arms in which they did."""
    hits: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for arm in among:
        for outcome in (each for result in runs[arm.name] if result.valid for each in result.outcomes):
            if outcome.verdict in verdicts:
                hits[outcome.item, arm.name].append(outcome)
    found = []
    for item in case.items if hits else ():
        for arm in among:
            if outcomes := hits.get((item.id, arm.name)):
                counts = {
                    name: count_passes(each for result in results for each in result.outcomes if each.item == item.id)
                    for name, results in runs.items()
                }
                found.append(ItemSummary(case.id, item.id, item.text, item.critical, counts, tuple(outcomes)))
    return found


def _worst_first(failure: ItemSummary) -> tuple[bool, float]:
    return not failure.critical, float(failure.arms[failure.arm].rate)
