"""A fault that was planted in the task. It passes when the answer reports it."""

from ..formats.mentions import CLAIMING
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared.answer_key import FIELDS, can_rule_out, find_mentions, instruction, problems, shown

__all__ = ["FIELDS", "describe", "judge", "problems"]

RULE = (
    "Pass if the answer, or a report that it wrote, states the defect or its specific fix, in any words. Praise, "
    "general advice, a check after a fix, raw tool output, source code and the same fault elsewhere do not count."
)


def describe(item: Item) -> str:
    return instruction(item, "Reports this defect:", RULE)


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Fails only an answer that never touches the subject, or only to approve it: any other may use unusual words."""
    touching = find_mentions(item, case, answer)
    found = [mention for mention in touching if mention.reading not in ("aside", "clears")]
    if claims := [mention for mention in found if mention.reading in CLAIMING]:
        return Finding("pass", f"Reported: {shown(claims[:1])}")
    if found:
        likeliest_first = sorted(found, key=lambda mention: (mention.reading != "unsure", not mention.names_place))
        return Finding("deferred", f"Code could not tell whether this is reported. See: {shown(likeliest_first)}")
    if can_rule_out(item, answer):
        evidence = f"Touched, but not reported: {shown(touching)}" if touching else "No passage touches its subject."
        return Finding("fail", evidence)
    return Finding("deferred", "No pattern matched, but it may be reported in other words.")
