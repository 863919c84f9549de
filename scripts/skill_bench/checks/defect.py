"""A fault that was planted in the task. It passes when the answer reports it."""

from ..model import Answer, Case, Item
from .answer_key import FIELDS, can_rule_out, find_mentions, instruction, problems, shown
from .protocol import Finding

__all__ = ["FIELDS", "describe", "judge", "problems"]

RULE = (
    "Pass if the answer, or a report that it wrote, states the defect or its specific fix, in any words. Praise, "
    "general advice, a check after a fix, raw tool output, source code and the same fault elsewhere do not count."
)


def describe(item: Item) -> str:
    return instruction(item, "Reports this defect:", RULE)


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Fails only an answer that never touches the subject: any other may have said it in unusual words."""
    found = [mention for mention in find_mentions(item, case, answer) if mention.reading != "aside"]
    if claims := [mention for mention in found if mention.reading == "claims"]:
        return Finding("pass", f"Reported: {shown(claims[:1])}")
    if found:
        likeliest_first = sorted(found, key=lambda mention: mention.reading != "unsure")
        return Finding("deferred", f"Code could not tell whether this is reported. See: {shown(likeliest_first)}")
    if can_rule_out(item, answer):
        return Finding("fail", "No passage touches its subject" + (" at its place." if item.spec.get("where") else "."))
    return Finding("deferred", "No pattern matched, but it may be reported in other words.")
