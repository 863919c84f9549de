"""The ways in which English calls a thing absent: "no X", "X is missing", and the advice to "add X"."""

import re
from typing import Optional

from .phrases import NEGATORS
from .stance import Sentence, Span

LOOK_BACK = 160  # characters

_PREPOSITION = r"on|in|for|to|from|at|of|with|across|into|inside|under|about|by|per|via"
_HAVE = (
    r"ha(?:s|ve|d)|carr(?:y|ies|ied)|(?:include|declare|define|serve)[sd]?|contain(?:s|ed)?|emit(?:s|ted)?"
    r"|ship(?:s|ped)?|sets?|uses?|shows?|gives?|states?"
)

# A modifier may stand between a cue and its noun. These may not: a verb starts another statement, and "add a
# better X" or "no duplicate X" takes for granted that there is one.
_VERB = (
    r"is|are|was|were|has|have|had|kept|left|made|lacks?|omits?|needs?|requires?|[a-z]+(?<!e)ed"
    r"|(?:(?<=, )|(?<=and )|(?<=without ))[a-z]+ing"
)
_PRESUPPOSES = (
    r"more|other|another|extra|additional|further|second|better|richer|existing|missing|duplicate|broken|wrong"
    r"|bad|invalid|empty|incorrect|reason|that|which|than"
)
_MODIFIER = rf"(?!(?:{_PREPOSITION}|{NEGATORS}|{_VERB}|{_PRESUPPOSES})(?![\w-]))[^\s,;:—]+"
_ADJECTIVES = rf"(?:(?:an?|any|the|its) )?(?:(?!(?:an?|the|[a-z]+[^s ]s) ){_MODIFIER} ){{0,3}}"
_OPENING = r"(?:[\w/-]*/|[<\"'(]|\w+=\")?$"  # what may be glued to the front of the noun

_ABSENT_BEFORE = re.compile(
    rf"\b(?:(?:no|none of|not one|not a single|neither) (?:{_MODIFIER} |of ){{1,5}}(?:{_HAVE}) "
    rf"|(?:not|never) (?:{_HAVE}|got) "
    r"|(?:no|zero|without|missing|lack(?:s|ed|ing)?(?: of)?|omit(?:s|ted)?|absence of):? )"
    rf"(?:(?:{_MODIFIER},? ){{1,10}}n?or )?{_ADJECTIVES}{_OPENING}"
)
_SUPPLIED_BEFORE = re.compile(
    r"\b(?:add(?:s|ed|ing)?|implement(?:ed|ing)?|introduced?|(?<!the )in(?:sert|ject)(?:ed)?|write|wrote"
    r"|needs?|should (?:have|get)|now (?:has|have|carr(?:y|ies)|(?:include|ship|emit|get)s?)"
    r"|(?:re)?(?:built|created) (?:[^\s,;]+ ){1,6}with):? "
    rf"(?:(?:the )?missing )?(?:{_MODIFIER},? ){{0,10}}{_OPENING}"
)
_ABSENT_AFTER = re.compile(
    rf"[>\"']?(?: (?:and|or) {_MODIFIER}(?: {_MODIFIER})?)?(?: (?:{_PREPOSITION})(?: [^\s,;:—]+){{1,4}}?)?"
    r"(?:(?::| —| -|; \w+:)? [(_❌ ]*(?:(?:is|are|was|were|all|also|both|still|previously|entirely|completely) )*"
    r"(?:missing|absent|lacking|omitted|not (?:present|set|found|defined|implemented))"
    r"|: [(_]*(?:none|no|❌|✗)| (?:does|do|did) not exist)"
    r"(?=$| ?[,;.!()_—]| (?:on|in|from|for|across|entirely|altogether|everywhere|anywhere|site-?wide|and|too)\b)"
)
_FOUND = r"(?:found|present|set|defined|declared|detected)\b"
_ENDS_NOUN = re.compile(
    rf"[>\"']{{0,2}}(?:$| ?[,;:.!()—/+&]| (?:{_PREPOSITION}|and|or|nor|anywhere|everywhere|throughout|whatsoever"
    rf"|either|site-?wide|yet|so|which|that|plus|too|exist(?:s|ed)?|(?:(?:is|are|was|were) )?{_FOUND})\b)"
)
_PREDICATE = re.compile(rf" (?:is|are|was|were|needs?|has|have)\b(?! {_FOUND})")


def absence(sentence: Sentence, noun: Span) -> Optional[Span]:
    """The words that call the noun absent or supply it, if any. Whether they are meant is a matter of stance.

    Near misses give None: "X is missing a part", "no X issues", "no X on it is wrong".
    """
    text, (start, end) = sentence.text, noun
    floor = max(sentence.clause(noun)[0], start - LOOK_BACK)
    cue = _ABSENT_BEFORE.search(text, floor, start)
    if not cue and (told := _ABSENT_AFTER.match(text, end)):
        return start, told.end()
    rest = text[end : sentence.part(noun)[1]]
    if not _ENDS_NOUN.match(rest) or _PREDICATE.search(rest.partition("(")[0]):
        return None
    cue = cue or _SUPPLIED_BEFORE.search(text, floor, start)
    return (cue.start(), end) if cue else None
