"""From outcomes to a run's score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import fmean, median
from typing import NamedTuple, Optional

from ..model import BY_CODE, BY_USER, DECIDED, PASSING, QUESTION, CaseId, Item, Outcome, Rubric, Verdict

_SAME = 1e-9  # figures that differ only by rounding
_EXTREMES: tuple[Verdict, Verdict] = ("fail", "pass")


class BoundedScore(NamedTuple):
    """A run's score, and what it would be if its items with no verdict had all failed, or all passed."""

    value: Optional[float]
    worst: float
    best: float

    @property
    def has_gap(self) -> bool:
        return self.best - self.worst > _SAME


def settle(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """One outcome for each item of each run: the user's last word, else the graders', else code's."""
    cast: dict[tuple[CaseId, str, int, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        cast[outcome.case, outcome.arm, outcome.run, outcome.item].append(outcome)
    return [votes[0] if len(votes) == 1 else _settled(votes) for votes in cast.values()]


def _settled(votes: Sequence[Outcome]) -> Outcome:
    overruled = [vote for vote in votes if vote.by == BY_USER]
    if overruled:
        return overruled[-1]
    graded = [vote for vote in votes if vote.by != BY_CODE]
    decided = [vote for vote in graded if vote.verdict in DECIDED]
    if not decided:
        return (graded or votes)[-1]
    valued = sorted((vote for vote in decided if vote.value is not None), key=lambda vote: vote.value or 0)
    if valued:
        return replace(valued[len(valued) // 2], value=median(vote.value or 0 for vote in valued))
    return _majority(decided)


def _majority(votes: Sequence[Outcome]) -> Outcome:
    """The verdict of most graders. An even split is ungraded, since either verdict would be a coin toss."""
    passes = [vote for vote in votes if vote.verdict in PASSING]
    fails = [vote for vote in votes if vote.verdict == "fail"]
    if len(passes) == len(fails):
        return replace(fails[0], verdict="ungraded", reason=f"The graders are split. One said: {fails[0].reason}")
    return fails[0] if len(fails) > len(passes) else max(passes, key=lambda vote: vote.verdict == "pass_with_note")


def credit(outcome: Outcome) -> Optional[float]:
    """What an outcome earns, from 0 to 1; None if it leaves the denominator."""
    if outcome.verdict not in DECIDED:
        return None
    return float(outcome.verdict in PASSING) if outcome.value is None else outcome.value


def item_means(outcomes: Iterable[Outcome]) -> dict[tuple[CaseId, str], float]:
    """What each item of each case earned on average, where it was decided."""
    earned: dict[tuple[CaseId, str], list[float]] = defaultdict(list)
    for outcome in outcomes:
        if (share := credit(outcome)) is not None:
            earned[outcome.case, outcome.item].append(share)
    return {key: fmean(shares) for key, shares in earned.items()}


def weighted_share(outcomes: Iterable[Outcome], items: Iterable[Item]) -> Optional[float]:
    """The share earned of those of `items` that were decided."""
    counted = _counted(outcomes, items)
    total = sum(weight for weight, _ in counted)
    return sum(weight * earned for weight, earned in counted) / total if total else None


def group_share(outcomes: Iterable[Outcome], members: Sequence[Item]) -> Optional[float]:
    """The share earned of a rubric's group: the weighted median if all its items are questions, else the mean."""
    if any(item.type != QUESTION for item in members):
        return weighted_share(outcomes, members)
    counted = sorted(_counted(outcomes, members), key=lambda pair: pair[1])
    half = sum(weight for weight, _ in counted) / 2
    reached = accumulate(weight for weight, _ in counted)
    middle = [
        earned for (weight, earned), upto in zip(counted, reached) if upto - weight - _SAME <= half <= upto + _SAME
    ]
    return fmean(middle) if middle else None


def _counted(outcomes: Iterable[Outcome], items: Iterable[Item]) -> list[tuple[float, float]]:
    """The weight and the credit of each item that was decided."""
    credits = {outcome.item: credit(outcome) for outcome in outcomes}
    return [(item.weight, earned) for item in items if (earned := credits.get(item.id)) is not None]


def run_score(outcomes: Sequence[Outcome], items: Sequence[Item], rubric: Rubric) -> Optional[float]:
    """A run's score from 0 to 1. None if nothing was decided, or if a weighted group is wholly undecided."""
    if not rubric.groups:
        return weighted_share(outcomes, items)
    earned = total = 0.0
    for group, weight in rubric.groups.items():
        members = [item for item in items if item.group == group]
        if members and weight:
            share = group_share(outcomes, members)
            if share is None:
                return None
            earned, total = earned + weight * share, total + weight
    return earned / total if total else None


def bounded_score(outcomes: Sequence[Outcome], items: Sequence[Item], rubric: Rubric) -> BoundedScore:
    """Scores a run on these items, with the bounds that its missing verdicts leave. A lost run spans 0 to 1."""
    score = run_score(outcomes, items, rubric)
    decided = [outcome for outcome in outcomes if outcome.verdict in DECIDED]
    missing = {item.id for item in items}.difference(outcome.item for outcome in decided)
    worst, best = (
        run_score([*decided, *(Outcome("", "", 0, item, verdict) for item in missing)], items, rubric)
        if missing
        else score
        for verdict in _EXTREMES
    )
    return BoundedScore(score, worst or 0.0, best or 0.0)
