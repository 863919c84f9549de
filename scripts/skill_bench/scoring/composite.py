"""A run's composite on a board, where every entrant must be held to the same items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from ..model import DECIDED, QUESTION, Case, Item, Outcome, Rubric, RunResult
from .scores import group_share, run_score

_KNOWN_BY_ROUTE = ("turns", "tool")  # whether these can be decided depends on the runner, not on the answer


@dataclass(frozen=True)
class Scale:
    """What one case is marked out of. Items that are `unmeasured` take their points off the scale with them."""

    items: tuple[Item, ...]
    unmeasured: tuple[Item, ...]
    rubric: Rubric
    out_of: float  # from 0 to 1


@dataclass(frozen=True)
class Panel:
    """The marks, from 0 to 1, that each lens gave one answer on one question."""

    item: str
    marks: Mapping[str, float]
    settled: float

    @property
    def spread(self) -> float:
        return max(self.marks.values()) - min(self.marks.values())


@dataclass(frozen=True)
class Scored:
    """`worst` and `best` are what the composite would be if the run's undecided items all failed, or all passed."""

    result: RunResult
    composite: Optional[float]
    worst: Optional[float]
    best: Optional[float]
    components: Mapping[str, Optional[float]]
    undecided: int
    panels: tuple[Panel, ...]


def scale_for(case: Case, rubric: Rubric, results: Sequence[RunResult]) -> Scale:
    """Leaves out, for everyone, what no run was measured on and what the route measured for only some.

    Any other gap stays its own run's: one overlong answer must not strike an item from the whole board.
    """
    lacks_count = any(each.trace.turns is None and each.trace.ending not in (None, "turn_limit") for each in results)
    verdicts = defaultdict(set)
    for outcome in (each for result in results if result.valid for each in result.outcomes):
        verdicts[outcome.item].add(outcome.verdict)

    def is_measured(item: Item) -> bool:
        if item.type == "turns" and lacks_count:  # the check passes a normal ending, but that is no count
            return False
        seen = verdicts[item.id]
        is_uneven = item.type in _KNOWN_BY_ROUTE and "ungraded" in seen
        return not seen or (not seen.isdisjoint(DECIDED) and not is_uneven)

    kept = tuple(filter(is_measured, case.items))
    unmeasured = tuple(item for item in case.items if not is_measured(item))
    if not rubric.groups:
        return Scale(kept, unmeasured, rubric, _weight(kept) / _weight(case.items))
    whole = {group: weight for group, weight in rubric.groups.items() if _weight(case.items, group)}
    left = {group: weight * _weight(kept, group) / _weight(case.items, group) for group, weight in whole.items()}
    return Scale(kept, unmeasured, replace(rubric, groups=left), sum(left.values()) / sum(whole.values()))


def score(result: RunResult, scale: Scale) -> Scored:
    """A run that lacks a whole component has no composite."""

    def composite(outcomes: Sequence[Outcome]) -> Optional[float]:
        share = run_score(outcomes, scale.items, scale.rubric)
        return None if share is None else share * scale.out_of

    def supposing(value: float) -> Optional[float]:
        filled = [
            each if each.verdict in DECIDED else replace(each, verdict="pass", value=value) for each in result.outcomes
        ]
        return composite(filled)

    found = composite(result.outcomes)
    decided = {outcome.item for outcome in result.outcomes if outcome.verdict in DECIDED}
    return Scored(
        result=result,
        composite=found,
        worst=None if found is None else supposing(0),
        best=None if found is None else supposing(1),
        components={
            group: group_share(result.outcomes, [item for item in scale.items if item.group == group])
            for group in scale.rubric.groups
        },
        undecided=sum(item.id not in decided for item in scale.items) if result.valid else 0,
        panels=panels(result, scale.items),
    )


def panels(result: RunResult, items: Sequence[Item]) -> tuple[Panel, ...]:
    questions = {item.id for item in items if item.type == QUESTION}
    marks: dict[str, dict[str, float]] = defaultdict(dict)
    for vote in result.votes:
        if vote.item in questions and vote.value is not None and vote.by_grader:
            marks[vote.item][vote.by] = vote.value
    return tuple(
        Panel(each.item, marks[each.item], float(each.verdict != "fail") if each.value is None else each.value)
        for each in result.outcomes
        if each.item in marks
    )


def _weight(items: Sequence[Item], group: Optional[str] = None) -> float:
    return sum(item.weight for item in items if group in (None, item.group))
