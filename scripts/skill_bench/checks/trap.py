"""`trap`: the answer avoids a false claim that the task invites."""

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared.answer_key import FIELDS, deferred, find_hits, instruction, is_empty, problems, shown

__all__ = ["FIELDS", "describe", "judge", "problems"]

RULE = (
    "Fail, quoting the words, if the answer or a report that it wrote makes the mistake as its own claim or advice. "
    "Otherwise pass, also if the subject never comes up. Praise, a denial, a supposition, somebody else's words "
    "and source code are not the mistake."
)


def describe(item: Item) -> str:
    return instruction(item, "Avoids this mistake:", RULE)


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Fails a plain match, unless another sentence may take it back or qualify it. Passes only an empty run."""
    if is_empty(answer):
        return Finding("pass", "The answer is empty.")
    found = find_hits(item, case, answer)
    on_subject = [hit for hit in found if hit.names_subject or hit.qualifies]
    if on_subject and all(hit.is_plain for hit in on_subject):
        return Finding("fail", f"Committed: {shown(on_subject[:1])}")
    return deferred(found)
