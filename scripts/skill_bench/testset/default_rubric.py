"""The composite that an answer key gets when it states none of its own."""

from collections.abc import Sequence
from dataclasses import replace

from ..model import EXPECTATION, QUESTION, Case, Item, Rubric
from .fields import Log, did_you_mean

VERSION = "default-1"  # raise it with any change below: boards under two rubrics cannot be compared
GROUPS = {"detection": 40.0, "trap_avoidance": 25.0, "judgment": 25.0, "execution": 10.0}
EXECUTION_ITEMS = (
    Item("artifact", "file", "Makes or changes a file", group="execution", spec={"path": "**"}),
    Item("turns", "turns", "Finishes within its turn budget", group="execution"),
)
_GROUP_OF_TYPE = {"defect": "detection", "trap": "trap_avoidance", QUESTION: "judgment", EXPECTATION: "judgment"}


def applies(cases: Sequence[Case], log: Log) -> bool:
    """Whether the set gets the default rubric: it has an answer key, and no item names a group of its own."""
    if not any(map(_has_key, cases)):
        return False
    own = sorted({item.group for case in cases for item in case.items} - {"", *GROUPS})
    if own:
        hint = did_you_mean(own[0], frozenset(GROUPS)) or " Give each group a weight in 'rubric.groups'."
        log.warn(
            "no-rubric", f"the default rubric has no group {own[0]!r}, so all items are scored as one group.{hint}"
        )
    return not own


def applied(cases: Sequence[Case], version: str) -> tuple[list[Case], Rubric]:
    """The cases with each item in a group, and the rubric. A key's case with no code check gets EXECUTION_ITEMS."""
    grouped = []
    for case in cases:
        items = [replace(item, group=item.group or _GROUP_OF_TYPE.get(item.type, "execution")) for item in case.items]
        if _has_key(case) and all(item.group != "execution" for item in items):
            items += [half for half in EXECUTION_ITEMS if all(item.id != half.id for item in case.items)]
        grouped.append(replace(case, items=tuple(items)))
    used = {item.group for case in grouped for item in case.items}
    return grouped, Rubric(version or VERSION, {group: weight for group, weight in GROUPS.items() if group in used})


def _has_key(case: Case) -> bool:
    return any(item.type in ("defect", "trap") for item in case.items)
