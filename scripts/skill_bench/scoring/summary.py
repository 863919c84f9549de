"""Everything that a report says, computed from a bench's results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Optional

from ..model import BY_CODE, DECIDED, PASSING, Arm, Case, CaseId, Flag, Outcome, Role, RunResult
from . import statistics
from .scores import item_means
from .statistics import CaseScores, Lift

SPOT_CHECKS = 5


@dataclass(frozen=True)
class Mean:
    """The mean of a figure over the runs for which it is known."""

    value: float
    known: int


def value_of(mean: Optional[Mean]) -> Optional[float]:
    return mean.value if mean else None


@dataclass(frozen=True)
class ArmSummary:
    role: Role
    runs: int  # valid ones
    score: Optional[float]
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


@dataclass(frozen=True)
class Tally:
    """k of n."""

    passed: int
    of: int

    @property
    def failures(self) -> int:
        return self.of - self.passed

    @property
    def rate(self) -> Fraction:
        """Exact, so that 2 of 3 meets a bar of two thirds. Defined only where there are runs."""
        return Fraction(self.passed, self.of)

    def __str__(self) -> str:
        return f"{self.passed} of {self.of}"


@dataclass(frozen=True)
class CaseArm:
    score: Optional[float]
    clean: Tally  # runs in which every item passed, of those in which that is known
    pass_k: Optional[float]
    k: int


@dataclass(frozen=True)
class CaseSummary:
    id: CaseId
    name: str
    arms: Mapping[str, CaseArm]
    lift: Optional[float]
    separates: Optional[bool]  # item by item: equal scores can hide one item won and another lost


@dataclass(frozen=True)
class Finding:
    """An item of one case, with the outcomes that the author should read."""

    case: CaseId
    item: str
    text: str
    critical: bool
    arms: Mapping[str, Tally]
    outcomes: tuple[Outcome, ...]

    @property
    def arm(self) -> str:
        return self.outcomes[0].arm

    @property
    def is_flaky(self) -> bool:
        return 0 < self.arms[self.arm].passed < self.arms[self.arm].of


@dataclass(frozen=True)
class Grading:
    by_code: int
    by_graders: int
    on_absence: int
    agreement: Optional[Tally]  # pairs of graders who gave one item the same verdict
    spot_check: tuple[Outcome, ...]


@dataclass(frozen=True)
class Summary:
    arms: Mapping[str, ArmSummary]
    lift: Optional[Lift]
    lift_on_similar_tasks: Optional[Lift]
    failures: tuple[Finding, ...]  # the candidates'
    notes: tuple[Finding, ...]
    unscored: tuple[Finding, ...]  # errors and ungraded items, in any arm
    cases: tuple[CaseSummary, ...]
    grading: Grading


def summarise(cases: Sequence[Case], arms: Sequence[Arm], results: Sequence[RunResult]) -> Summary:
    cells: dict[tuple[CaseId, str], list[RunResult]] = defaultdict(list)
    for result in results:
        cells[result.case, result.arm].append(result)
    candidates = [arm.name for arm in arms if arm.role == "candidate"]
    baselines = [arm.name for arm in arms if arm.role == "baseline"]
    pair = (candidates[0], baselines[0]) if len(candidates) == len(baselines) == 1 else None
    paired = [
        CaseScores(_scores(cells[case.id, pair[0]]), _scores(cells[case.id, pair[1]]), len(case.items))
        for case in cases
        if pair
    ]
    per_case = [(case, {arm.name: cells[case.id, arm.name] for arm in arms}) for case in cases]

    def findings(verdicts: Sequence[str], among: Sequence[str]) -> tuple[Finding, ...]:
        return tuple(each for case, runs in per_case for each in _findings(case, runs, verdicts, among))

    return Summary(
        arms={arm.name: _arm(arm, [result for result in results if result.arm == arm.name]) for arm in arms},
        lift=statistics.lift(paired),
        lift_on_similar_tasks=statistics.lift_on_similar_tasks(paired),
        failures=tuple(sorted(findings(["fail"], candidates), key=_severity)),
        notes=findings(["pass_with_note"], candidates),
        unscored=findings(["error", "ungraded"], [arm.name for arm in arms]),
        cases=tuple(_case(case, runs, pair) for case, runs in per_case),
        grading=_grading(results),
    )


def run_flags(results: Sequence[RunResult]) -> list[Flag]:
    """Each run's own flags, and the repeats that are too alike to be independent."""
    flags = [
        Flag(flag.code, f"case {result.case}, {result.arm} run {result.run}: {flag.message}")
        for result in results
        for flag in result.flags
    ]
    runs = {
        (each.case, each.arm, each.run): each.digest for each in results if each.valid
    }  # confirming files some twice
    alike = Counter((case, arm, digest) for (case, arm, _), digest in runs.items())
    flags += [
        Flag(
            "identical-repeats",
            f"case {case}, {arm}: {count} runs gave an identical answer, as a cache or a copy would",
        )
        for (case, arm, _), count in alike.items()
        if count > 1
    ]
    models = {result.trace.model for result in results if result.trace.model}
    runners = {result.trace.runner for result in results if result.trace.runner}
    for what, used in (("models", models), ("runners", runners)):
        if len(used) > 1:
            flags.append(Flag(f"mixed-{what}", f"the runs used different {what}: {', '.join(sorted(used))}"))
    if len({result.trace.command for result in results} - {""}) > 1:
        flags.append(Flag("mixed-runners", "the runs used different agent commands. Approve again with --no-reuse"))
    return flags


def mean(figures: Iterable[Optional[float]]) -> Optional[Mean]:
    known = [figure for figure in figures if figure is not None]
    return Mean(sum(known) / len(known), len(known)) if known else None


def tally(outcomes: Iterable[Outcome]) -> Tally:
    verdicts = [outcome.verdict for outcome in outcomes if outcome.verdict in DECIDED]
    return Tally(sum(verdict in PASSING for verdict in verdicts), len(verdicts))


def _scores(results: Iterable[RunResult]) -> list[float]:
    return [result.score for result in results if result.score is not None]


def _score(results: Iterable[RunResult]) -> Optional[float]:
    found = mean(_scores(results))
    return found.value if found else None


def _arm(arm: Arm, results: Sequence[RunResult]) -> ArmSummary:
    valid = [result for result in results if result.valid]
    traces = [result.trace for result in valid]
    verdicts = Counter(outcome.verdict for result in valid for outcome in result.outcomes)
    totals = [trace for trace in traces if trace.tokens is not None and not trace.last_request_only]
    return ArmSummary(
        role=arm.role,
        runs=len(valid),
        score=_score(valid),
        failed_runs=len(results) - len(valid),
        retried_runs=sum(bool(result.faults) for result in valid),
        reused_runs=sum(bool(result.reused_from) for result in valid),
        errors=verdicts["error"],
        ungraded=verdicts["ungraded"],
        seconds=mean(trace.seconds for trace in traces),
        tokens=mean(trace.tokens for trace in totals or traces),  # the two kinds of figure are never averaged together
        tokens_last_request_only=not totals and any(trace.last_request_only for trace in traces),
        cost=mean(trace.cost for trace in traces),
        fired=mean(trace.fired for trace in traces),
    )


def _case(case: Case, runs: Mapping[str, Sequence[RunResult]], pair: Optional[tuple[str, str]]) -> CaseSummary:
    arms = {arm: _case_arm(results) for arm, results in runs.items()}
    first, second = (arms[pair[0]].score, arms[pair[1]].score) if pair else (None, None)
    if pair is None or first is None or second is None:
        return CaseSummary(case.id, case.name, arms, None, None)
    ours, theirs = (item_means(each for result in runs[arm] for each in result.outcomes) for arm in pair)
    separates = any(abs(ours[item] - theirs[item]) > 1e-9 for item in ours if item in theirs)
    return CaseSummary(case.id, case.name, arms, first - second, separates)


def _case_arm(results: Sequence[RunResult]) -> CaseArm:
    verdicts = [{outcome.verdict for outcome in result.outcomes} for result in results if result.valid]
    clean = sum(found <= set(PASSING) for found in verdicts)
    known = clean + sum("fail" in found for found in verdicts)
    k = min(known, 3)
    return CaseArm(_score(results), Tally(clean, known), statistics.pass_power(clean, known, k) if k else None, k)


def _findings(
    case: Case, runs: Mapping[str, Sequence[RunResult]], verdicts: Sequence[str], among: Sequence[str]
) -> list[Finding]:
    hits: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for arm in among:
        for outcome in (each for result in runs[arm] if result.valid for each in result.outcomes):
            if outcome.verdict in verdicts:
                hits[outcome.item, arm].append(outcome)
    found = []
    for item in case.items if hits else ():
        for arm in among:
            if (item.id, arm) in hits:
                tallies = {
                    name: tally(each for result in results for each in result.outcomes if each.item == item.id)
                    for name, results in runs.items()
                }
                found.append(Finding(case.id, item.id, item.text, item.critical, tallies, tuple(hits[item.id, arm])))
    return found


def _severity(finding: Finding) -> tuple[bool, float]:
    counts = finding.arms[finding.arm]
    return not finding.critical, counts.passed / counts.of


def _grading(results: Sequence[RunResult]) -> Grading:
    decided = [outcome for result in results for outcome in result.outcomes if outcome.verdict in DECIDED]
    graded = [outcome for outcome in decided if outcome.by_grader]
    pairs = [
        (first.verdict in PASSING) == (second.verdict in PASSING)
        for result in results
        for first, second in combinations([vote for vote in result.votes if _is_graders_verdict(vote)], 2)
        if first.item == second.item
    ]
    return Grading(
        by_code=sum(outcome.by == BY_CODE for outcome in decided),
        by_graders=len(graded),
        on_absence=sum(outcome.absent for outcome in graded),
        agreement=Tally(sum(pairs), len(pairs)) if pairs else None,
        spot_check=_spot_check(graded),
    )


def _is_graders_verdict(vote: Outcome) -> bool:
    return vote.by_grader and vote.verdict in DECIDED and vote.value is None


def _spot_check(graded: Sequence[Outcome]) -> tuple[Outcome, ...]:
    """Grades that no quote backs come first, then failures. No item is offered twice for the same verdict."""
    distinct: dict[tuple[CaseId, str, str], Outcome] = {}
    for outcome in sorted(graded, key=lambda outcome: (not outcome.absent, outcome.verdict != "fail", outcome.run)):
        distinct.setdefault((outcome.case, outcome.item, outcome.verdict), outcome)
    return tuple(distinct.values())[:SPOT_CHECKS]
