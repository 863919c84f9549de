"""Whether a statement is an all-clear, and whether it holds anything that could be a complaint.

These decide that nothing is claimed, so the words of complaint are drawn wide and those of approval narrow.
"""

import re
from dataclasses import replace
from re import Match

from .english import LACK, SUPPLY, words
from .phrases import NEGATORS
from .stance import PRAISING_TITLE, SINGLES_OUT, Sentence, Span
from .statements import Statement

TITLE_WORDS = 2  # a longer title may be a statement
BARE_WORDS = 4  # a list entry this short takes its sense from the list

_PRAISE = words(
    r"already|correct(?:ly)?|complete|fine|good|great|clean|valid|healthy|sound|solid|present|in place|ok|okay"
    r"|proper(?:ly)?|well|works|working|right|intact|untouched|unchanged|pass(?:e[sd])?|✅|✓|✔"
)
_NO_PROBLEM = r"not (?:an?|the|your) (?:issue|problem|cause)"
_CALLED_GOOD = re.compile(
    r"(?: (?:on|in|for)(?: \S+){1,8}?)?(?: \(|(?::| is| are| looks?| \| \w+:) )(?:all |both |already |fully )?"
    rf"(?:{_NO_PROBLEM}|{_PRAISE.pattern}(?: and {_PRAISE.pattern})?)"
    r"(?:$|[.!,;:)]| [—(|]| (?:on|in|for|across|as|and (?:i|the|there|needs? no|do(?:es)? not need))\b)"
)
_COMPLAINT = words(
    rf"{NEGATORS}|{LACK}|0|absence|non-?existent|nowhere|forgotten|gaps?|bare|empty|incomplete|broken|wrong|fail\w*"
    r"|dead|stale|❌|✗|fix\w*|repair\w*|resolved|corrected|finally|previously|used to"
)
_SUPPLY = words(
    rf"{SUPPLY}|should|must|would|could|consider|opportunit\w+|addition|recommendation|g[ai]ve\w*|got|gets?|to ?do"
    r"|next(?![. ]?(?:js|build|start|config))|now|first time"
)
_WORK = words(
    r"new|change[sd]?|fix\w*|done|shipped|(?:re)?built|rewr\w+|improv\w+|wins?|priorit\w+|plan|roadmap|steps?|will"
    r"|help\w*"
)
_DEFINITE = re.compile(r"(?:\b(?:the|its|their|your)|'s) (?:[\w-]+ )?$")
_WANTING_TITLE = re.compile(r"\b(?:missing|absent|lack|gaps?\b|add)")

# A report that something was tried and held.
_CHECKS = re.compile(
    r"(?:^|/ |[.!] |, as )(?:\w+ )?(?:i |we )?(?:also |then )?(?:re-?)?"
    r"(?:verif(?:ied|ication)|test(?:ed|ing|s)?|validat(?:ed|ion)|check(?:ed|s)|qa|ran|crawled|confirmed|inspected)\b"
)
_HELD = words(
    rf"{_PRAISE.pattern}|all|every\w*|each|pass\w*|succe\w+|green|resolves?|validates?|as (?:intended|expected)"
)
_NO_FAULT = re.compile(
    rf"{_NO_PROBLEM}|\b(?:no|zero|without|none|nothing|not (?:one|need|touch|add|change))\b[^,;:.—|]*|as it should"
)


def praises(sentence: Sentence, span: Span) -> bool:
    """Whether a good word stands in the span's clause, or above it."""
    return bool(_PRAISE.search(sentence.text, *sentence.clause(span)) or PRAISING_TITLE.search(sentence.title))


def is_called_good(sentence: Sentence, noun: Span) -> bool:
    """Whether the noun itself is called sound. "Set up proper X" has a good word but is no praise."""
    return bool(_CALLED_GOOD.match(sentence.text, noun[1]))


def is_test(statement: Statement) -> bool:
    """Whether the passage tells of trying something out, rather than of a fault or its fix."""
    return bool(_CHECKS.search(statement.sentence.title) or _CHECKS.search(statement.passage))


def is_all_clear(statement: Statement, span: Span) -> bool:
    """Whether the span is praised or has passed a test, and no more. "No errors" beside it is no complaint."""
    sentence = statement.sentence
    passed = is_test(statement) and _HELD.search(sentence.text)
    is_old = "already" in sentence.text[slice(*sentence.part(span))]
    if not (passed or is_old or is_called_good(sentence, span) or PRAISING_TITLE.search(sentence.title)):
        return False
    rest = _without_denials(sentence, span).text
    troubled = _COMPLAINT.search(rest) or _SUPPLY.search(rest) or sentence.says_more()
    return not (troubled or "?" in sentence.text)


def complains(sentence: Sentence, span: Span) -> bool:
    """Whether the span's clause holds a word of complaint or repair, or makes an exception."""
    start, end = sentence.clause(span)
    return bool(_COMPLAINT.search(sentence.text, start, end) or SINGLES_OUT.search(sentence.text, start))


def is_calm(sentence: Sentence, span: Span, *, advice: bool) -> bool:
    """Whether nothing in the span's clause complains, nor with `advice` asks for something or supplies it."""
    text, clause = sentence.text, sentence.clause(span)
    is_bare = len(text.split()) <= BARE_WORDS
    wants = advice and (_SUPPLY.search(text, *clause) or _WANTING_TITLE.search(sentence.title))
    return not (is_bare or wants or complains(sentence if advice else _without_denials(sentence, span), span))


def is_neutral(title: str) -> bool:
    """Whether a title only names a matter."""
    return len(title.split()) <= TITLE_WORDS and not (_COMPLAINT.search(title) or _SUPPLY.search(title))


def tells_of_work(text: str) -> bool:
    """Whether anything is done, planned or asked for."""
    return bool(_SUPPLY.search(text) or _WORK.search(text))


def takes_for_granted(statement: Statement, noun: Span) -> bool:
    """Whether the noun is spoken of as something that is there: "the X says", "X is in good shape"."""
    sentence = statement.sentence
    is_there = _DEFINITE.search(sentence.text, sentence.part(noun)[0], noun[0])
    is_there = is_there or _PRAISE.search(sentence.text, noun[1], sentence.clause(noun)[1])
    wants = tells_of_work(f"{statement.passage} {sentence.title}")
    return bool(is_there and not wants and is_calm(sentence, noun, advice=True) and not sentence.says_more())


def _without_denials(sentence: Sentence, span: Span) -> Sentence:
    """The sentence with "no errors" and the like blanked out, where they are not said of the span."""

    def blanked(found: Match[str]) -> str:
        return found[0] if found.start() < span[1] and span[0] < found.end() else "." * len(found[0])

    return replace(sentence, text=_NO_FAULT.sub(blanked, sentence.text))
