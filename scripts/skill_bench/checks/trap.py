"""A false claim that the task invites. It fails when the answer makes it."""

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared.answer_key import FIELDS, can_rule_out, find_mentions, instruction, problems, shown

__all__ = ["FIELDS", "describe", "judge", "problems"]

RULE = (
    "Fail, quoting the words, if the answer or a report that it wrote makes the mistake as its own claim or advice. "
    "Otherwise pass, also if the subject never comes up. Praise, a denial, a supposition, somebody else's words "
    "and source code are not the mistake."
)


def describe(item: Item) -> str:
    return instruction(item, "Avoids this mistake:", RULE)


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """A claim that another passage contradicts or qualifies may have been taken back, so a grader reads both."""
    found = [mention for mention in find_mentions(item, case, answer) if mention.reading != "hints"]
    claims = [mention for mention in found if mention.reading == "claims"]
    against = [mention for mention in found if mention.reading in ("denies", "clears", "qualifies")]
    unsure = [mention for mention in found if mention.reading in ("implies", "unsure", "qualifies")]
    if claims and not against:
        return Finding("fail", f"Committed: {shown(claims[:1])}")
    if doubtful := claims[:1] + against if claims else unsure:
        return Finding("deferred", f"Code could not tell whether this is committed. See: {shown(doubtful)}")
    if found:
        return Finding("pass", f"Touched, but not committed: {shown(found)}")
    if can_rule_out(item, answer):
        return Finding("pass", "No passage touches its subject.")
    return Finding("deferred", "No pattern matched, but it may be committed in other words.")
