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
    """A count outranks a normal ending, since not every runner can enforce the budget."""
    turns, ending, budget = answer.trace.turns, answer.trace.ending, case.max_turns
    if ending == "turn_limit":
        return Finding("fail", "The run was stopped at its turn limit.")
    if turns is not None and budget is not None:
        return Finding("pass" if turns <= budget else "fail", f"Turns: {turns:,}; the budget is {budget:,}.")
    if ending is not None:
        return Finding("pass", "The run ended before any turn limit stopped it.")
    return Finding("ungraded", "Neither how the run ended nor its turns against a budget is known.")
