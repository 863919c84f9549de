"""A run's composite on a board, where every entrant must be held to the same items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from ..model import DECIDED, QUESTION, Case, Item, Rubric, RunResult
from .contrast import NEEDS_TRANSCRIPT
from .scores import BoundedScore, bounded_score, group_share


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
class ScoredRun:
    """A run on a board: its composite, and the share that it earned of each of the rubric's groups."""

    result: RunResult
    composite: Optional[float]
    components: Mapping[str, Optional[float]]
    undecided: int
    panels: tuple[Panel, ...]


def scale_for(case: Case, rubric: Rubric, results: Sequence[RunResult]) -> Scale:
    """The case's scale, less the items that no run has a verdict on, or that only some have a transcript for.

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
        is_uneven = item.type in NEEDS_TRANSCRIPT and "ungraded" in seen
        return not seen or (not seen.isdisjoint(DECIDED) and not is_uneven)

    return _scale(case, rubric, [item for item in case.items if is_measured(item)])


def with_missing_items(case: Case, rubric: Rubric, scale: Scale) -> Scale:
    """The scale with its unmeasured items put back, but for those that the route cannot observe.

    Grades that were lost for every entrant leave the composite, but they could still have changed the order.
    """
    return _scale(
        case, rubric, [*scale.items, *(each for each in scale.unmeasured if each.type not in NEEDS_TRANSCRIPT)]
    )


def _scale(case: Case, rubric: Rubric, kept: Sequence[Item]) -> Scale:
    unmeasured = tuple(item for item in case.items if item not in kept)
    if not kept:
        return Scale((), unmeasured, replace(rubric, groups=dict.fromkeys(rubric.groups, 0.0)), 0.0)
    if not rubric.groups:
        return Scale(tuple(kept), unmeasured, rubric, _weight(kept) / (_weight(case.items) or 1))
    whole = {group: weight for group, weight in rubric.groups.items() if _weight(case.items, group)}
    left = {group: weight * _weight(kept, group) / _weight(case.items, group) for group, weight in whole.items()}
    return Scale(tuple(kept), unmeasured, replace(rubric, groups=left), sum(left.values()) / (sum(whole.values()) or 1))


def bounded_composite(result: RunResult, scale: Scale, full: Scale) -> BoundedScore:
    """A run's composite on `scale`, and its bounds on `full`, which also holds the items that everyone lacks."""
    shown = bounded_score(result.outcomes, scale.items, scale.rubric)
    bounds = bounded_score(result.outcomes, full.items, full.rubric) if full.items != scale.items else shown
    value = None if shown.value is None else shown.value * scale.out_of
    return BoundedScore(value, bounds.worst * full.out_of, bounds.best * full.out_of)


def score_run(result: RunResult, scale: Scale) -> ScoredRun:
    """Scores a run on its case's scale. A run that lacks a whole component has no composite."""
    decided = {outcome.item for outcome in result.outcomes if outcome.verdict in DECIDED}
    return ScoredRun(
        result=result,
        composite=bounded_composite(result, scale, scale).value,
        components={
            group: group_share(result.outcomes, [item for item in scale.items if item.group == group])
            for group in scale.rubric.groups
        },
        undecided=sum(item.id not in decided for item in scale.items) if result.valid else 0,
        panels=panels(result, scale.items),
    )


def panels(result: RunResult, items: Sequence[Item]) -> tuple[Panel, ...]:
    """The graders' marks on each question of a run."""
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
