"""Compares the whole skill with the skill less one part: what the part does, and which runs would settle that.

An item has *moved* when the two arms' means are far apart. That only earns its case more runs. An effect is *shown*
when an exact permutation test, on one case's item or on one item across its cases, leaves luck little room.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Literal, NamedTuple, Optional

from ..model import QUESTION, Case, CaseId, Item, RunResult
from .contrast import mismatch, unobservable
from .scores import credit

Effect = Literal["needed", "harmful", "none_seen"]
Direction = Literal["needed", "harmful"]
DIRECTIONS: tuple[Direction, Direction] = ("needed", "harmful")

# Each step of a case that keeps moving: its runs without the part, and with the whole skill.
STEPS = ((2, 2), (4, 6), (6, 8), (8, 8))
MOST_RUNS = STEPS[-1][0]
LUCK = 0.12  # shared among the set's items. Tests on so few runs are very cautious, so far less than this is spent
MOST_LUCK = 0.01  # for any one test, however small the set
MOVED, QUESTION_MOVED = 0.5, 0.2  # the gap between two means that an item must pass
_ROUNDING = 1e-9

_Credits = tuple[Optional[float], ...]  # one for each run: None where the verdict is missing


class ItemRuns(NamedTuple):
    """What one item of one case earned in each run of the two arms."""

    case: CaseId
    item: Item
    whole: _Credits
    without: _Credits

    def sides(self, direction: Direction) -> tuple[_Credits, _Credits]:
        """The arm that should be ahead, then the other."""
        return (self.whole, self.without) if direction == "needed" else (self.without, self.whole)

    def has_moved(self, direction: Direction) -> bool:
        return self._is_gap(*([each for each in side if each is not None] for side in self.sides(direction)))

    def could_have_moved(self, direction: Direction) -> bool:
        """Whether it would have moved, had every missing verdict gone that way."""
        ahead, behind = self.sides(direction)
        return not (ahead and behind) or self._is_gap(_filled(ahead, 1), _filled(behind, 0))

    def _is_gap(self, ahead: Sequence[float], behind: Sequence[float]) -> bool:
        least = QUESTION_MOVED if self.item.type == QUESTION else MOVED
        return bool(ahead and behind) and fmean(ahead) - fmean(behind) > least + _ROUNDING


class Move(NamedTuple):
    runs: ItemRuns
    is_better: bool  # in the first arm
    is_shown: bool  # luck cannot explain it


@dataclass(frozen=True)
class PartEffect:
    """What is known of one part. `effect` is None where the evidence allows no verdict, and `doubt` says why."""

    effect: Optional[Effect]
    shown: Mapping[Direction, Sequence[ItemRuns]]  # a part can help one item and harm another
    unsettled: Sequence[ItemRuns]  # they moved, but luck could explain it
    tested: Sequence[ItemRuns]  # with a verdict in both arms
    runs: int  # made without the part
    doubt: str = ""
    wanted: Sequence[tuple[CaseId, int, int]] = ()  # a case, and the runs that it should have without and with the part


def most_further_runs(parts: int, cases: int, runs: int) -> int:
    """The most runs that can follow the first ones, in a bench with `runs` of each case."""
    return parts * _allowance(cases) + cases * max(MOST_RUNS - runs, 0)


def effect_of(cases: Sequence[Case], whole: Sequence[RunResult], without: Sequence[RunResult]) -> PartEffect:
    """Judges one part from all the runs so far, lost ones included. A run that never loaded the skill saw no part."""
    fired = ([each for each in runs if each.trace.fired is not False] for runs in (whole, without))
    items = list(_item_runs(cases, *fired))
    tested = [each for each in items if all(set(side) - {None} for side in (each.whole, each.without))]
    if differs := mismatch(whole, without):
        return PartEffect(None, {}, (), (), len(without), f"the two arms were answered by {differs}")
    shown = {direction: found for direction in DIRECTIONS if (found := _shown(items, direction))}
    moved = {way: [each for each in items if each.has_moved(way)] for way in DIRECTIONS if way not in shown}
    unsettled = [each for found in moved.values() for each in found]
    effect: Optional[Effect] = next(iter(shown), None)
    doubt = ""
    if not effect:
        if not tested or any(
            each.could_have_moved(way) and not each.has_moved(way) for each in items for way in DIRECTIONS
        ):
            doubt = "runs or verdicts are missing, or the skill did not fire"
        elif unsettled:
            doubt = "an item moved, but too unevenly to rule out luck"
        else:
            effect = "none_seen"
    wanted = _wanted(moved, items, Counter(each.case for each in without), len(cases))
    return PartEffect(effect, shown, unsettled, tested, len(without), doubt, wanted)


def moved_items(cases: Sequence[Case], first: Sequence[RunResult], second: Sequence[RunResult]) -> list[Move]:
    """The items on which any two arms are far apart: the first arm's leads, then the second's."""
    items = [] if mismatch(first, second) else list(_item_runs(cases, first, second))
    shown = {way: {(each.case, each.item.id) for each in _shown(items, way)} for way in DIRECTIONS}
    return [
        Move(each, way == "needed", (each.case, each.item.id) in shown[way])
        for way in DIRECTIONS
        for each in items
        if each.has_moved(way)
    ]


def _item_runs(cases: Sequence[Case], whole: Sequence[RunResult], without: Sequence[RunResult]) -> Iterator[ItemRuns]:
    arms: dict[CaseId, tuple[list[RunResult], list[RunResult]]] = defaultdict(lambda: ([], []))
    for side, results in enumerate((whole, without)):
        for result in results:
            arms[result.case][side].append(result)
    for case in (case for case in cases if any(arms[case.id])):
        first, second = arms[case.id]
        unseen = unobservable(case, [*first, *second])
        ours, theirs = list(map(_credits, first)), list(map(_credits, second))
        for item in (item for item in case.items if item.id not in unseen):
            yield ItemRuns(case.id, item, *(tuple(run.get(item.id) for run in side) for side in (ours, theirs)))


def _credits(result: RunResult) -> dict[str, Optional[float]]:
    """A run that timed out has none: its items were never tried."""
    return {} if result.trace.ending == "timeout" else {each.item: credit(each) for each in result.outcomes}


def _shown(items: Sequence[ItemRuns], direction: Direction) -> list[ItemRuns]:
    """The moved items that luck cannot explain, alone or with the same item in other cases."""
    limit = min(LUCK / max(len(items), 1), MOST_LUCK) + _ROUNDING
    moved = [each for each in items if each.has_moved(direction)]
    names = {each.item.id for each in moved}
    across = {name: _luck([each for each in items if each.item.id == name], direction) for name in names}
    return [each for each in moved if min(across[each.item.id], _luck([each], direction)) <= limit]


def _wanted(
    moved: Mapping[Direction, Sequence[ItemRuns]], items: Sequence[ItemRuns], made: Mapping[CaseId, int], cases: int
) -> list[tuple[CaseId, int, int]]:
    """A second run wherever an item moved or the skill did not fire. Then only the likeliest case each way."""
    chosen = [each.case for each in items if not each.without and made[each.case] < STEPS[1][0]]
    for direction, found in moved.items():
        chosen += [each.case for each in found if made[each.case] == 1]
        deeper = {_luck([each], direction): each.case for each in reversed(found) if 1 < made[each.case] < MOST_RUNS}
        chosen += [deeper[min(deeper)]] if deeper else []
    wanted, left = [], _allowance(cases) + cases - sum(made.values())
    for case in dict.fromkeys(chosen):
        without, whole = next(step for step in STEPS if step[0] > made[case])
        if without - made[case] <= left:
            left -= without - made[case]
            wanted.append((case, without, whole))
    return wanted


def _allowance(cases: int) -> int:
    """The further runs that one part may have: a second of every case, and every step in two cases."""
    return cases + min(cases, 2) * (MOST_RUNS - 2)


def _luck(items: Sequence[ItemRuns], direction: Direction) -> float:
    """How often shuffling each case's runs between the arms gives this lead or more. Missing verdicts count against it.

    For one case's passes and fails, this is Fisher's one-sided exact test.
    """
    chances, seen = {0: 1.0}, 0
    for each in items:
        first, second = each.sides(direction)
        ahead, behind = ([round(10 * share) for share in side] for side in (_filled(first, 0), _filled(second, 1)))
        seen += sum(ahead)
        joint: dict[int, float] = defaultdict(float)
        for total, chance in _totals(tuple(sorted(ahead + behind)), len(ahead)).items():
            for before, earlier in chances.items():
                joint[before + total] += earlier * chance
        chances = joint
    return sum(chance for total, chance in chances.items() if total >= seen)


@lru_cache(maxsize=1024)
def _totals(values: tuple[int, ...], count: int) -> dict[int, float]:
    """The chance of each total, when `count` of the values are drawn."""
    ways = Counter({(0, 0): 1})
    for value in values:
        ways.update({(drawn + 1, total + value): n for (drawn, total), n in ways.items() if drawn < count})
    full = {total: n for (drawn, total), n in ways.items() if drawn == count}
    return {total: n / sum(full.values()) for total, n in full.items()}


def _filled(credits: _Credits, missing: float) -> list[float]:
    return [missing if each is None else each for each in credits]
