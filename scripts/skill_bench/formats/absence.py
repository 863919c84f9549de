"""What an English sentence makes of a thing's existence: "no X", "add X", "kept the X" and their kin."""

import re
from re import Match
from typing import Literal, NamedTuple, Optional

from .english import BE, FINITE, HAVE, KEEP, LACK, MODIFIER, PREPOSITION, SUPPLY, words
from .phrases import NEGATORS
from .stance import Sentence, Span

LOOK_BACK = 240  # characters
ENTRY_WORDS = 8  # a longer stretch between commas is a statement of its own, not an entry in a list

# A thing is `changed` when it is named among work done, which may or may not have supplied it.
Role = Literal["absent", "supplied", "changed", "present"]


class Existence(NamedTuple):
    role: Role
    span: Span  # the words that say so. Whether they are meant is a matter of stance


# The words that govern a noun, or a list of nouns, after them.
_NOBODY = rf"(?:no|(?:none|0|zero) of|not one(?: of)?|not a single|neither) (?:(?!{NEGATORS})[^\s,;:—]+ ){{1,7}}?"
_CUES = {
    "doubled": rf"(?:{LACK}) (?:no|zero|none of)",
    "absent": rf"(?:{_NOBODY}|(?:not|never) (?:\w+ly |even )?)(?:{HAVE}|got|gets?|marked up (?:with|as))|{LACK}"
    rf"|there (?:{BE}) not",
    "none": r"(?:0|none) with|no|neither|nor|zero|0|without|not (?:one|a single)(?: of)?|none of",
    "supplied": rf"(?<!the )(?<!has )(?<!'s )(?:{SUPPLY})|^ *get|(?:should|now(?: also)?) (?:{HAVE}|gets?)"
    r"|mark(?:ed)? up(?: \S+){0,4} (?:as|with)|g[ai]ve(?: [^\s,;:]+){1,5}?(?= (?:an?|the|its|their|\w+(?:ful|ive)) )",
    "changed": r"(?:re)?(?:built|created|generated|wrote|made) (?:[^\s;]+ ){1,9}?with|gets?(?= an? )",
    "present": KEEP,
    "has": HAVE,
}
_CUE = re.compile(rf"(?<![\w-])(?:{'|'.join(f'(?P<{kind}>{cue})' for kind, cue in _CUES.items())}):?(?= |$)")
_ADDING_TITLE = re.compile(r"(?:^|/ )(?:\w+ ){0,2}(?:added|additions|implemented|new):?$")
_WORK_TITLE = words(r"(?<!not )(?<!no )(?:change[sd]|fix(?:e[sd])?|done|did(?! not)|shipped|completed|implementation)")
_PLAN_TITLE = words(r"to ?do|next|opportunities|recommend\w*|quick wins|roadmap|gaps|missing")
_WORKED = words(r"^(?:the |an? )?new|now|(?:re)?(?:built|created)|rewrote|rewritten|updated|fixed")
_NO_OWNER = re.compile(r"(?:^|: |\b(?:i|we|to|should) )(?:also |then )?$")
_ACTION = re.compile(r"(?!had|have|set the)\w+(?<!s) ")  # "shipped X" or "include X", but not "includes X"

# Lists, and the noun phrases in them.
_BRACKETED = re.compile(r"\([^()]*\)")
_AND = r"and|n?or|plus|along with|as well as|including"
_ENTRY_BREAK = re.compile(rf"(?:[,;:]|\s?—| [+&–-])(?: (?:{_AND}))?(?= )| (?:{_AND})(?= )")
_STATEMENT = re.compile(rf"^ *(?:it|they|i|we|this|that|which|there|so|but)\b|\b(?:{FINITE}|{NEGATORS})\b")
_HAS_PLACE = words(r"on|in|for|to|from|across")
_OPENS_NOUN = re.compile(
    rf" *(?:(?:all|any|every|each|both)(?: of)? )?(?:(?:an?|the|its|their) )?(?:{MODIFIER} +){{0,4}}\S*"
)
_CONTAINER = r"(?:block|tag|value|attribute|element|script|line|clause|section)s?|entry|entries"
_FOUND = r"found|present|set|defined|declared|detected"
_ENDS_NOUN = re.compile(
    rf"[>\"'/-]{{0,2}}(?: (?:{_CONTAINER}))?(?:$| ?[,;:.!()—/+&|…]| \w+=| (?:{PREPOSITION}|and|n?or|plus|so|but|yet"
    r"|because|while|which|that|its|too|either|instead|\w+where|throughout|whatsoever|altogether|site-?wide|\w+ly"
    rf"|now(?! \w)|(?:describ|point|cover|nam|us|tell|identify|declar)ing|\w+ed (?:from|by)|exist(?:s|ed)?"
    rf"|(?:(?:{BE}) )?(?:{_FOUND}))\b)"
)
_PREDICATE = re.compile(rf" (?:{BE}|needs?|has|have|had|lacks?|now(?= \w)|still|says?|said)\b(?! (?:{_FOUND}))")
_SUBCLAUSE = re.compile(r"[(:]| (?:which|that|its|when|\w*where|and (?:\w+ )?(?:is|was|has|had)) ")

# What is said after the noun: "X and Y on the tank are missing", "X: none", "X added".
_AUXILIARIES = rf"(?:(?:{BE}|has|have|had|been|all|also|both|still|now|\w+ly) )*"
_TOLD_AFTER = re.compile(
    rf"[>\"']?,?(?:(?:,|,? and|,? or| /) {MODIFIER}(?: {MODIFIER})?){{0,2}}"
    rf"(?: (?:{PREPOSITION})(?: [^\s,;:—|]+){{1,4}}?)?"
    rf"(?P<cell>:| —| -| \|(?: \w+){{1,2}}:)? [(_❌— ]*{_AUXILIARIES}"
    r"(?:(?P<supplied>added|implemented|introduced|written|new(?=\)))"
    r"|missing|absent|lacking|omitted|excluded|non-?existent|left (?:out|off)(?: [^\s,.]+){0,8}?"
    rf"|(?:not|never) {_AUXILIARIES}(?:{_FOUND}|implemented|added|listed|included|made it)"
    r"|(?(cell)(?:none|no|0(?:/\d+)?|❌|✗)(?! (?!in |on )\w)|(?:does|do|did) not exist)"
    rf"|(?:that|which|it|they) (?:\S+ ){{0,3}}?{_AUXILIARIES}(?:missing|lacking|lack(?:s|ed)|omit(?:s|ted)))"
    rf"(?=$| ?[,;:.!()_—|]| (?:{PREPOSITION}|entirely|altogether|\w+where|throughout|site-?wide|and|too|so)\b)"
)

# "Every tank has a gauge except A", "every tank except A has a gauge", "gauges are on all tanks except A".
_ALL_HAVE = re.compile(rf"\b(?:every|all|each)\b([^,;]{{0,20}} except\b)?[^,;]{{0,30}} (?:{HAVE}) [^,;]{{0,30}}$")
_EXCEPT = re.compile(
    rf"(:? {_AUXILIARIES}(?:(?:{_FOUND}|in place) )?(?:everywhere|on (?:all|every) \w+))?"
    r",? (?:except|apart from|other than)\b"
)

_ELLIPSIS = re.compile(
    rf"\b(?:(?:{HAVE}|{BE}|got) (?:none|neither|nothing)|(?:not (?:{HAVE}|get)|without|{LACK}) (?:one|any|it|them)"
    rf"|none of them|(?:do|does|did) not|{_NOBODY}(?:do|does|did)|(?:(?<=: )|(?<=, )|(?<=but ))(?:missing|absent|none))"
    r"(?=$|[.,;)]| [|—(]| (?:at all|on|in|from|so)\b)|(?<=: )[❌✗]"
)


def existence(sentence: Sentence, noun: Span) -> Optional[Existence]:
    """Near misses give None: "X is missing a part", "no X issues", "no X on it is wrong"."""
    text, (start, end) = sentence.text, noun
    all_have, exception = _ALL_HAVE.search(text, max(0, start - LOOK_BACK), start), _EXCEPT.match(text, end)
    if (all_have and (exception or all_have[1])) or (exception and exception[1]):
        return Existence("absent", (all_have.start() if all_have else start, exception.end() if exception else end))
    governed = _governed(sentence, noun)
    if not (governed and governed.role == "absent") and (told := _TOLD_AFTER.match(text, end)):
        return Existence("supplied" if told["supplied"] else "absent", (start, told.end()))
    rest = text[end : sentence.part(noun)[1]]
    return governed if _ENDS_NOUN.match(rest) and not _PREDICATE.search(_SUBCLAUSE.split(rest)[0]) else None


def ellipses(sentence: Sentence) -> list[Span]:
    """The words that call something absent without naming it again: "has none", "does not have one"."""
    return [found.span() for found in _ELLIPSIS.finditer(sentence.text)]


def _governed(sentence: Sentence, noun: Span) -> Optional[Existence]:
    """Walks back through the list that holds the noun, to the word or else the title that governs it."""
    text, (start, end) = sentence.text, noun
    floor = max(0, start - LOOK_BACK, text.rfind(" | ", 0, start))
    before = _BRACKETED.sub(lambda found: " " * len(found[0]), text[floor:start])
    cue = max(_CUE.finditer(before), key=Match.end, default=None)
    kind, listed = (cue.lastgroup, before[cue.end() :]) if cue else (None, before)
    *others, own = _ENTRY_BREAK.split(listed)
    if kind == "doubled" or not _OPENS_NOUN.fullmatch(own):
        return None
    if "new" in own.split() and kind not in ("absent", "none", "present"):
        return Existence("supplied", (start - len(own), end))
    if any(_STATEMENT.search(entry) or len(entry.split()) > ENTRY_WORDS or "the" in own.split() for entry in others):
        return None
    if not cue:
        return _under_title(sentence, noun, label=before.rpartition(":")[0].strip(" |"))
    span, (opening, close) = (floor + cue.start(), end), sentence.clause(noun)
    if kind in ("supplied", "changed"):  # only these reach past a semicolon, or an entry with its own place
        return Existence("supplied" if kind == "supplied" else "changed", span)
    if span[0] < opening or ": " in listed or any(map(_HAS_PLACE.search, others)):
        return None
    if kind == "none" and others and not re.search(r" n?or ", text[span[0] : close]):
        return None  # "no A, B or C" denies all three, but "no A, and B" only the first
    return Existence(_having(sentence, span) if kind == "has" else "present" if kind == "present" else "absent", span)


def _under_title(sentence: Sentence, noun: Span, label: str) -> Optional[Existence]:
    """A list with no verb takes one from a title such as "Added", "Changes" or "To do"."""
    if _STATEMENT.search(_SUBCLAUSE.split(sentence.text[noun[1] : sentence.clause(noun)[1]])[0]):
        return None
    if _ADDING_TITLE.search(label) or _ADDING_TITLE.search(sentence.title):
        return Existence("supplied", noun)
    titles = f"{sentence.title} / {label}"
    return Existence("changed", noun) if _WORK_TITLE.search(titles) or _PLAN_TITLE.search(titles) else None


def _having(sentence: Sentence, span: Span) -> Role:
    """What has a thing may have been given it just now."""
    before = sentence.text[sentence.clause(span)[0] : span[0]]
    if _NO_OWNER.search(before) and _ACTION.match(sentence.text, span[0]):
        return "supplied"
    is_work = _WORK_TITLE.search(sentence.title) or _WORKED.search(sentence.text)
    return "changed" if is_work and "already" not in before else "present"
