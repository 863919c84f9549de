"""`defect`: the answer reports a fault that was planted in the task."""

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared.answer_key import FIELDS, deferred, find_hits, instruction, is_empty, problems, shown

__all__ = ["FIELDS", "describe", "judge", "problems"]

RULE = (
    "Pass if the answer, or a report that it wrote, states the defect or its specific fix, in any words. Praise, "
    "general advice, a check after a fix, raw tool output, source code and the same fault elsewhere do not count."
)


def describe(item: Item) -> str:
    return instruction(item, "Reports this defect:", RULE)


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Passes a plain match and fails an empty run. All else is the grader's, a miss included."""
    if is_empty(answer):
        return Finding("fail", "The answer is empty.")
    found = find_hits(item, case, answer)
    if plain := [hit for hit in found if hit.is_plain]:
        return Finding("pass", f"Reported: {shown(plain[:1])}")
    return deferred(found)
