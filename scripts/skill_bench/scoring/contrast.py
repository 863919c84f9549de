"""Compares any two arms. Reports and boards both take their verdicts from here."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Optional

from ..model import DECIDED, Arm, Case, CaseId, Item, RunResult
from . import statistics
from .scores import BoundedScore
from .statistics import CaseScores, Lift

Estimator = Callable[[Sequence[CaseScores]], Optional[Lift]]
OneSided = Callable[[Item, Arm, Arm], bool]  # whether only one of the two arms could pass the item

NEEDS_TRANSCRIPT = ("turns", "tool")


@dataclass(frozen=True)
class CasePair:
    """One case's runs in each of two arms, lost runs included, and how many items make up a score."""

    case: CaseId
    first: Sequence[BoundedScore]
    second: Sequence[BoundedScore]
    items: int


@dataclass(frozen=True)
class Contrast:
    """The first arm less the second. There is no lift without a case that both have a score on."""

    lift: Optional[Lift] = None
    by_case: Mapping[CaseId, float] = field(default_factory=dict)
    gaps_matter: bool = False  # there is no verdict, and the missing items could give one
    mismatch: str = ""  # why the arms cannot be compared at all


def contrast(pairs: Sequence[CasePair], estimate: Estimator = statistics.lift) -> Contrast:
    """The lift of the first arm over the second, with an interval that holds however the missing items went.

    The estimate rests on what was scored. The interval's lower end supposes that all that is missing failed in the
    first arm and passed in the second; its upper end supposes the reverse. So an arm never gains by breaking.
    """
    scored = [CaseScores(_known(pair.first), _known(pair.second), pair.items) for pair in pairs]
    lift = estimate(scored)
    by_case = {pair.case: case.difference for pair, case in zip(pairs, scored) if case.is_paired}
    if not any(run.has_gap for pair in pairs for run in (*pair.first, *pair.second)):
        return Contrast(lift, by_case)
    if lift is None or lift.low is None or lift.high is None:
        return Contrast(lift, by_case, gaps_matter=True)
    worst = estimate([CaseScores(_worst(pair.first), _best(pair.second), pair.items) for pair in pairs])
    best = estimate([CaseScores(_best(pair.first), _worst(pair.second), pair.items) for pair in pairs])
    low = min(lift.low, worst.low) if worst and worst.low is not None else -1.0
    high = max(lift.high, best.high) if best and best.high is not None else 1.0
    widened = Lift.between(lift.estimate, low, high)
    could_decide = any(each and each.verdict != "inconclusive" for each in (lift, worst, best))
    return Contrast(widened, by_case, gaps_matter=widened.verdict == "inconclusive" and could_decide)


def without_items(case: Case, ids: Container[str]) -> Case:
    """The case less the items with these ids."""
    return replace(case, items=tuple(item for item in case.items if item.id not in ids)) if ids else case


def unobservable(case: Case, results: Iterable[RunResult]) -> set[str]:
    """The ids of the items that need a transcript, if none of these runs has one.

    The route decides that, for every arm alike, so these items are not evidence that went missing.
    """
    ids = {item.id for item in case.items if item.type in NEEDS_TRANSCRIPT}
    finished = [result for result in results if ids and result.valid and result.trace.ending != "timeout"]
    outcomes = [each for result in finished for each in result.outcomes]
    unknown = {each.item for each in outcomes if each.verdict == "ungraded"}
    return (ids & unknown) - {each.item for each in outcomes if each.verdict in DECIDED}


def mismatch(first: Sequence[RunResult], second: Sequence[RunResult]) -> str:
    """Says how two arms differ in more than their skill: in model, runner or agent command. Empty if they do not."""
    ours, theirs = _models_by_case(first), _models_by_case(second)
    overall = {name for names in ours.values() for name in names}, {name for names in theirs.values() for name in names}
    for mine, other in (overall, *((ours[case], theirs[case]) for case in ours if case in theirs)):
        if mine and other and _without_aliases(mine, other) != _without_aliases(other, mine):
            return f"different models ({', '.join(sorted(mine))} against {', '.join(sorted(other))})"
    for what, attribute in (("runners", "runner"), ("agent commands", "command")):
        mine, other = ({getattr(run.trace, attribute) for run in runs if run.valid} - {""} for runs in (first, second))
        if mine and other and mine.isdisjoint(other):
            return f"different {what}"
    return ""


def _models_by_case(results: Iterable[RunResult]) -> dict[CaseId, set[str]]:
    models: dict[CaseId, set[str]] = defaultdict(set)
    for result in results:
        if result.valid and result.trace.model:
            models[result.case].add(result.trace.model)
    return models


def _without_aliases(names: set[str], others: set[str]) -> set[str]:
    """Spells out an alias such as "sonnet", which is all that a run with no transcript records, by the ids in use."""
    in_use = names | others
    return {full for name in names for full in [each for each in in_use if name in each.split("-")[1:]] or [name]}


def _known(runs: Iterable[BoundedScore]) -> list[float]:
    return [run.value for run in runs if run.value is not None]


def _worst(runs: Iterable[BoundedScore]) -> list[float]:
    return [run.worst for run in runs]


def _best(runs: Iterable[BoundedScore]) -> list[float]:
    return [run.best for run in runs]
