"""`turns`: the run finished within the case's `max_turns`."""

from collections.abc import Mapping
from typing import Any

from ..model import Answer, Case, Item
from .protocol import Finding

FIELDS: frozenset[str] = frozenset()


def problems(spec: Mapping[str, Any]) -> list[str]:
    return []


def describe(item: Item) -> str:
    return "Finishes within its turn budget"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Compares the turns with the budget. A normal ending proves nothing, since not every runner enforces one."""
    turns, ending, budget = answer.trace.turns, answer.trace.ending, case.max_turns
    if ending == "turn_limit":
        return Finding("fail", "The run was stopped at its turn limit.")
    if turns is not None and budget is not None and (turns > budget or ending != "timeout"):
        return Finding("pass" if turns <= budget else "fail", f"Turns: {turns:,}; the budget is {budget:,}.")
    if ending == "timeout":
        return Finding("fail", "The run did not finish: it ran out of time.")
    if ending is not None and budget is None:
        return Finding("pass", "The run ended before any turn limit stopped it.")
    return Finding("ungraded", "The run's turns against a budget are not known.")
