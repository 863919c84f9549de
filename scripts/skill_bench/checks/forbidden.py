"""`forbidden`: the answer uses none of some terms."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..formats.passages import passages
from ..formats.terms import Mention, as_read
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import fields, wording

FIELDS = wording.FIELDS | {"defer_warnings"}

# Generous on purpose: a cue that is wrongly seen costs one question to a grader, and a missed one a wrong verdict.
_WARNING = re.compile(
    r"n't\b|[❌✗🚫⚠]|\b(?:no|not|never|nor|neither|none|nobody|nothing|cannot|dont|without|against|instead|rather than"
    r"|avoid\w*|beware|wary|careful|caution|warn\w*|stop|refrain|refus\w+|steer clear|stay away|unlike|bad|wrong"
    r"|(?:remov|replac|delet|dropp?|omitt?|reject)(?:e|es|s|ed|ing)?|(?:took|take|left|leave|cut) out|risky|unsafe"
    r"|insecure|danger\w*|deprecated|obsolete|discouraged|misleading|banned|forbidden|prohibited|illegal|mistakes?"
    r"|pitfalls?|anti-?patterns?|red flags?|scams?|impossible)\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:this|that|these|it|they|don't|do not|never|but|however|no)\b", re.IGNORECASE)


def problems(spec: Mapping[str, Any]) -> list[str]:
    return wording.problems(spec) + fields.flag_problems(spec, "defer_warnings")


def describe(item: Item) -> str:
    exception = ", except to deny or warn against it" if item.spec.get("defer_warnings") else ""
    return f"Never uses {fields.quoted_list(fields.terms_of(item.spec, 'terms'))}{exception}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    terms = fields.terms_of(item.spec, "terms")
    find = _weighed_mentions if item.spec.get("defer_warnings") else wording.every_mention
    doubtful = None
    for term in terms:
        for mention in find(term, answer.text, item.spec):
            if not mention.doubt:
                return Finding("fail", wording.account(term, mention))
            doubtful = doubtful or Finding("deferred", wording.account(term, mention))
    return doubtful or Finding("pass", f"Not found: {fields.quoted_list(terms)}.")


def _weighed_mentions(term: str, text: str, spec: Mapping[str, Any]) -> Iterator[Mention]:
    """Mentions, with a doubt on each that has a denial or a warning in its passage, above it or just after it."""
    first = wording.best_mention(term, text, spec)
    if first is None:
        return
    found = passages(text)
    for index, passage in enumerate(found):
        mention = wording.best_mention(term, passage.text, spec)
        if mention is None:
            continue
        around = [mention.text[: mention.start], mention.text[mention.end :], passage.lead_in, *passage.headings[-1:]]
        around += [after.text for after in found[index + 1 : index + 2] if _REFERS_BACK.match(as_read(after.text))]
        if passage.kind in ("code", "quote") and index:
            around.append(found[index - 1].text)
        warned = any(_WARNING.search(words.replace("’", "'")) for words in (*around, *passage.header))
        yield replace(mention, doubt="it may only be denied or warned against") if warned else mention
    yield replace(first, doubt="it stands outside any one passage")  # as in a table's header
