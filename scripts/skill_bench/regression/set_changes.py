"""Pairs the items of two test sets, and says how each changed. A bar means something only if its tests stand still.

Code can rarely tell a weaker test from a different one, so any change counts unless it is provably stricter.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Optional, TypeVar

from ..brief.fixes import CaseItem, ItemKey
from ..checks.former_wording import current_text
from ..model import EXPECTATION, PROBE_SECONDS, QUESTION, Case, Item, Suite

T = TypeVar("T")


@dataclass(frozen=True)
class SetSnapshot:
    """A frozen test set, with digests of what its records only point to."""

    suite: Suite
    inputs: Mapping[str, str] = field(default_factory=dict)  # by task_name: its input files and the site
    code: Mapping[ItemKey, str] = field(default_factory=dict)  # the Python that a check runs
    graded: Collection[ItemKey] = ()  # items on which a grader ruled
    partial: bool = False  # only some of the set's cases were benched

    def leaves_out(self, case: Case) -> bool:
        """Whether this is a partial bench that does not hold the case."""
        return self.partial and all(str(each.id) != str(case.id) for each in self.suite.cases)


@dataclass(frozen=True)
class ItemPair:
    """One test in the old set, the new, or both."""

    old: Optional[CaseItem]
    new: Optional[CaseItem]
    changes: tuple[str, ...] = ()  # each may have lowered the bar
    tightened: bool = False  # the old answers were held to less


def task_name(case: Case) -> str:
    """A case's or a probe's key in a snapshot's digests. The two may share an id."""
    return f"probe {case.id}" if case.command else str(case.id)


def pair_tests(old: SetSnapshot, new: SetSnapshot) -> list[ItemPair]:
    """Pairs each old item with its new counterpart, by content before id.

    Inserting one expectation renumbers all that follow it, so an id alone would pair the wrong ones.
    """

    def same_task(one: Case, other: Case) -> bool:
        return not _task_changes(one, other, old, new)

    pairs = []
    for was, now in _match(old.suite.cases, new.suite.cases, same_task, lambda a, b: str(a.id) == str(b.id)):
        before, after = ([CaseItem(case, item) for item in case.items] if case else [] for case in (was, now))
        matched = _match(before, after, lambda a, b: _same_item(a, b, old, new), lambda a, b: a.item.id == b.item.id)
        pairs += [_pair(one, other, old, new) if one and other else ItemPair(one, other) for one, other in matched]
    return pairs


def probe_changes(was: Case, now: Case, old: SetSnapshot, new: SetSnapshot) -> list[str]:
    """Each change to a probe that may have made it easier to pass."""
    before, after = (replace(tests, suite=Suite("", (probe,))) for tests, probe in ((old, was), (new, now)))
    changes = _task_changes(was, now, old, new)
    for pair in pair_tests(before, after):
        if pair.old:
            changes += pair.changes if pair.new else [f"its check {pair.old.item.id} is gone"]
    return list(dict.fromkeys(changes))


def _match(
    old: Sequence[T], new: Sequence[T], same: Callable[[T, T], bool], same_id: Callable[[T, T], bool]
) -> list[tuple[Optional[T], Optional[T]]]:
    partner: dict[int, int] = {}
    free = dict(enumerate(new))
    for tests in ((same_id, same), (same,), (same_id,)):
        for index, one in enumerate(old):
            fitting = (n for n, other in free.items() if all(test(one, other) for test in tests))
            if index not in partner and (found := next(fitting, None)) is not None:
                partner[index] = found
                del free[found]
    kept = [(one, new[partner[index]] if index in partner else None) for index, one in enumerate(old)]
    return [*kept, *((None, other) for other in free.values())]


def _same_item(was: CaseItem, now: CaseItem, old: SetSnapshot, new: SetSnapshot) -> bool:
    return not _changed_fields(was.item, now.item) and not any(_item_changes(was, now, old, new))


def _pair(was: CaseItem, now: CaseItem, old: SetSnapshot, new: SetSnapshot) -> ItemPair:
    changes = [*_task_changes(was.case, now.case, old, new), *_item_changes(was, now, old, new)]
    if _is_graded(now, new) and was.case.ground_truth.split() != now.case.ground_truth.split():
        changes.append("the graders' ground truth changed")
    if was.item.critical and not now.item.critical:
        changes.append("it is no longer critical")
    if now.item.weight < was.item.weight or _group_share(now.item, new.suite) < _group_share(was.item, old.suite):
        changes.append("its weight was lowered")
    return ItemPair(was, now, tuple(changes), tightened=not changes and bool(_changed_fields(was.item, now.item)))


def _task_changes(was: Case, now: Case, old: SetSnapshot, new: SetSnapshot) -> list[str]:
    parts = {
        "the prompt": (was.prompt.strip(), now.prompt.strip()),
        "the input files": (old.inputs.get(task_name(was)), new.inputs.get(task_name(now))),
        "the user's replies": (was.replies, now.replies),
        "the tools": ((was.tools, was.mcp), (now.tools, now.mcp)),
        "the simulated user": (was.user.split(), now.user.split()),
        "the setup": (was.setup, now.setup),
        "the rendering": (was.render, now.render),
        "the command": (was.command, now.command),
        "the variables": (was.env, now.env),
        "the standard input": (was.stdin, now.stdin),
        "the expected exit status": (was.exit_status, now.exit_status),
        "the turn limit": (was.max_turns, now.max_turns),
    }
    changes = [f"{name} changed" for name, (before, after) in parts.items() if before != after]
    return changes + ["the time limit was raised"] * ((now.timeout or PROBE_SECONDS) > (was.timeout or PROBE_SECONDS))


def _item_changes(was: CaseItem, now: CaseItem, old: SetSnapshot, new: SetSnapshot) -> Iterator[str]:
    before, after = was.item, now.item
    if before.type != after.type:
        yield f"its type changed from {before.type} to {after.type}"
        return
    fields = _changed_fields(before, after)
    yield from (f'its "{name}" changed' for name in fields if not _stricter(name, before, after))
    if not _same_truth(before, after):
        yield "its true value changed"
    if old.code.get((task_name(was.case), before.id)) != new.code.get((task_name(now.case), after.id)):
        yield "its Python code changed"
    # A code check's text is only its label, until a grader has to apply it.
    if not fields and _is_graded(now, new) and current_text(before).split() != current_text(after).split():
        yield "its wording changed"


def _changed_fields(before: Item, after: Item) -> list[str]:
    """The fields that differ, less `truth` and `module`: what those two lead to is compared instead."""
    names = {*before.spec, *after.spec} - {"truth", "module"}
    return sorted(name for name in names if _plain(name, before.spec) != _plain(name, after.spec))


def _plain(name: str, spec: Mapping[str, Any]) -> Any:
    value = spec.get(name)
    if name in ("terms", "aliases") and isinstance(value, (str, list, tuple)):
        return {repr(term) for term in ([value] if isinstance(value, str) else value)}
    return value


def _stricter(name: str, before: Item, after: Item) -> bool:
    was, now = _plain(name, before.spec), _plain(name, after.spec)
    if name == "terms" and before.type in ("required", "forbidden"):
        return isinstance(was, set) and isinstance(now, set) and (now < was if after.spec.get("any") else now > was)
    if not (isinstance(was, (int, float)) and isinstance(now, (int, float))):
        return False
    return now > was if name == "min" else name in ("max", "tolerance") and now < was


def _same_truth(before: Item, after: Item) -> bool:
    if before.truth is None or after.truth is None:
        return before.truth is after.truth
    return math.isclose(before.truth.value, after.truth.value, rel_tol=1e-12)


def _is_graded(test: CaseItem, tests: SetSnapshot) -> bool:
    return test.item.type in (EXPECTATION, QUESTION) or test.key in tests.graded


def _group_share(item: Item, suite: Suite) -> float:
    """The weight of an item's group beside the heaviest, so that rescaling a rubric changes nothing."""
    groups = suite.rubric.groups
    heaviest = max(groups.values(), default=0)
    return round(groups.get(item.group, 0) / heaviest, 9) if heaviest else 1.0
