"""Finds the sentences that touch a defect or trap, and says which of them are a plain match of its phrases.

A plain match has the key's own phrases side by side, at the right place, and no word of doubt nearby. Nothing here
parses English: a word that is wrongly taken for doubt costs one question to a grader, so the lists are generous.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from ...formats import patterns
from ...formats.passages import passages, sentences
from ...formats.phrases import GAP_WORDS, NEGATORS, any_phrase, plain
from . import spec_fields

LONGEST_TEXT = 50_000  # characters. Only this much is searched, and the rest may take a claim back, so none is plain
LONGEST_SENTENCE = 600  # anything longer is data rather than a statement
LABEL_WORDS = 7  # a heading, or a passage's opening words, this short may name the place of all that follows

Span = tuple[int, int]


def _words(choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")


# The wordings that `"missing": true` stands for, before and after the subject.
_FILLER = r"(?:(?:an?|the|any|all|every|its|their|proper|real|descriptive|unique|\d+|\w+-\w+ing) ){0,3}"
_ENTRY = r"(?!\w+ed )[\w./:-]+(?: (?!on |to |for |in )[\w./:-]+){0,2}(?:,? and |, | \+ )"  # one before it in a list
_ABSENT_BEFORE = re.compile(
    r"(?<![\w-])(?:(?:no|without|omit(?:s|ted)?|exclude[sd]|lack(?:s|ed|ing)?|(?:do|does|did) not (?:have|include|list)"
    r"|(?:no|none of)(?: [\w/-]+){1,4} (?:has|have|had)):? "
    rf"|(?:missing|add(?:ed)?(?: the missing)?):? (?:{_FILLER}{_ENTRY}){{0,3}}){_FILLER}(?:[\w-]+(?:/| \+ )){{0,3}}$"
)
_ABSENT_AFTER = re.compile(r"(?: (?:is|are|was|were)|:) (?:missing|absent)(?=$|[.,;)]| (?:on|from|in|for)\b| [(—])")
_NOUN_ENDS = re.compile(  # "no X on any page is too long" takes X for granted
    r"$|[.,;)]| [(—+]| (?:on|to|from|in|for|with|and|or|content|throughout|at all|anywhere|site-?wide)\b"
    r"(?![^,;(—]* (?:is|are|was|were|has|have|had|needs?|exceeds?)\b)"
)

_NEGATION = _words(rf"{NEGATORS}|0|nowhere|hardly|avoid\w*|skip\w*|instead|rather|free of|unlike|except|than|like")
_REVERSES_NEXT = re.compile(r"\b(?:omit|lack|miss|exclud|leav|drop|los|forg)\w* $")  # as in "omits no posts"
_HEDGE = _words(
    r"if|whether|unless|suppos\w+|assum\w+|in case|when\w*|wherever|may|might|could|can|would|maybe|perhaps|possibl\w+"
    r"|probabl\w+|likely|potential\w*|seem\w*|appears? to|suspect\w*|thought|expect\w*|check\w*|look\w*|test\w*|scan\w*"
    r"|verify|confirm|ensure|sure|watch|monitor|prevent\w*|risk|e\.g|example|such as|often|common\w*|typical\w*"
    r"|usually|general\w*|many|always|according|claim\w*|alleged\w*|report\w*|you|your? \w+ (?:says|said)|told|warn\w*"
    r"|flag\w*|\w+ed for|competitor\w*|rival\w*|unverified|unconfirmed|future|next time|\w+'s"
)
_DISMISSAL = _words(
    r"false|untrue|non-issues?|not (?:an? )?(?:real\w* )?(?:an? )?(?:issue|problem|concern|bug|defect|true|needed"
    r"|necessary|required|the case|found)s?|n/a|ruled out|no (?:action|need|issues?|problems?|evidence)|turn\w+ out"
    r"|by design|on purpose|intentional\w*|deliberate\w*|unnecessary|harmless|fine|ok|okay"
    r"|already (?:has|there)|all (?:clean|clear|good)|identical to|as before"
)
_DISTANT_TITLE = _words(
    rf"{NEGATORS}|working|works|good|strengths?|passed|passing|healthy|already|in place|checklist|examples?|templates?"
    r"|hypothes[ei]s|glossary|practices?|common|competitors?|archived|imported|avoid|checked|check|verify|look\w*|if"
)
_RETRACTION = _words(
    r"correction|i was (?:wrong|mistaken)|retract\w*|scratch that|on closer|actually,|my mistake|disregard"
)
_ANSWERED = re.compile(
    r"[^,;]{0,40}?(?:[:;]| [—|(-]) ?(?:\w+: )?(?:none|no|0|not|pass\w*|✅|✓)(?: \w+)?(?: ?[.;,)|]|$)"
)
_ASIDE = re.compile(r"\(| that | which ")  # a negation past one of these is about something else
_OTHER_SITE = re.compile(r"\w\.(?:com|org|net|io|ai|co|dev|app)\b")
_NEW_SUBJECT = _words("and|or|who|about")
_OWN_PLACE = _words("on|to|for|from|of|in")

_BEFORE_FILE_NAME = re.compile(r"(?<=\w{4}[.!?]) (?=[a-z]+[./_]\w)")  # such a sentence starts in lower case
_CLAUSE_BREAK = re.compile(r";|—| [–|-] |,? (?:but|because|so|while|whereas|although|though|since) ")
_PART_BREAK = re.compile(rf"{_CLAUSE_BREAK.pattern}|,(?!\d)| (?:and|plus) (?=\w+ed |an? |the |no |there |it )")


class Hit(NamedTuple):
    """A sentence that has one of the key's words."""

    sentence: str  # as written
    names_subject: bool
    is_plain: bool
    qualifies: bool  # it has an `unless` phrase


class _Sentence(NamedTuple):
    """A sentence as `written`, and in `plain` form with what stands around it."""

    written: str
    text: str
    passage: str  # its paragraph, bullet or row
    title: str  # the heading and the lead-in above it
    is_own: bool  # in the writer's voice: not code or a block quote


def may_take_back(text: str) -> bool:
    """Whether a text has a correction in it, or is too long for code to know."""
    return len(text) > LONGEST_TEXT or _has_retraction(text)


@lru_cache(maxsize=16)
def _has_retraction(text: str) -> bool:
    return bool(_RETRACTION.search(text.lower()))


def hits(spec: Mapping[str, Any], text: str) -> list[Hit]:
    """Each sentence that has a `subject`, `related` or `unless` phrase or matches one of `patterns`, in order."""
    head = text[:LONGEST_TEXT]
    subject, related, unless = (_phrases(spec, key) for key in ("subject", "related", "unless"))
    pointers = [pattern for pattern in spec_fields.terms_of(spec, "patterns") if patterns.search(pattern, head, re.I)]
    may_be_plain = not may_take_back(text)
    found = []
    for sentence in _sentences(head):
        written, qualifies = sentence.written, bool(unless.search(sentence.text))
        if subject.search(sentence.text):
            found.append(Hit(written, True, may_be_plain and _is_plain(spec, sentence), qualifies))
        elif qualifies or related.search(sentence.text) or any(patterns.search(p, written, re.I) for p in pointers):
            found.append(Hit(written, False, False, qualifies))
    return found


def _phrases(spec: Mapping[str, Any], key: str) -> re.Pattern[str]:
    return any_phrase(tuple(spec_fields.terms_of(spec, key)), loose=key == "related")


@lru_cache(maxsize=16)
def _sentences(text: str) -> tuple[_Sentence, ...]:
    """Cuts a text into sentences. Cached, since every item of a key reads the same answer and files."""
    found = []
    for _, group in groupby(passages(text), lambda passage: (passage.line, passage.kind)):
        first, *rest = group
        whole = " ".join(passage.text for passage in (first, *rest))
        if first.kind in ("code", "row"):
            parts = whole.splitlines()
        else:
            parts = [part for sentence in sentences(whole) for part in _BEFORE_FILE_NAME.split(sentence)]
        passage = plain(" ".join((*first.header, whole)))
        title = plain(" / ".join(filter(None, (*first.headings[-1:], first.lead_in))))
        is_own = first.kind not in ("code", "quote") and "~~" not in whole
        found += [_Sentence(part.strip(), plain(part), passage, title, is_own) for part in parts]
    return tuple(found)


def _is_plain(spec: Mapping[str, Any], sentence: _Sentence) -> bool:
    if not sentence.is_own or len(sentence.text) > LONGEST_SENTENCE or len(sentence.passage) > 5 * LONGEST_SENTENCE:
        return False
    around = f"{sentence.title} / {sentence.passage}"
    if "?" in sentence.text or _OTHER_SITE.search(around) or _DISMISSAL.search(around):
        return False
    if _phrases(spec, "unless").search(around) or _DISTANT_TITLE.search(re.sub(r"\([^()]*\)", "", sentence.title)):
        return False
    return any(_is_asserted(sentence, claim) and _is_placed(spec, sentence, claim) for claim in _claims(spec, sentence))


def _claims(spec: Mapping[str, Any], sentence: _Sentence) -> Iterator[Span]:
    """Each stretch that holds the subject together with a `says` phrase, or with a wording of `missing`."""
    text = sentence.text
    for start, end in _spans(spec, "subject", text):
        if spec.get("missing"):
            if (before := _ABSENT_BEFORE.search(text, 0, start)) and _NOUN_ENDS.match(text, end):
                yield before.start(), end
            if after := _ABSENT_AFTER.match(text, end):
                yield start, after.end()
        for first, last in _spans(spec, "says", text):
            between = text[min(end, last) : max(start, first)]
            is_apart = len(between.split()) > GAP_WORDS or _PART_BREAK.search(between) or _NEW_SUBJECT.search(between)
            if not (is_apart or _has_doubt(between)):
                yield min(start, first), max(end, last)


def _spans(spec: Mapping[str, Any], key: str, text: str) -> list[Span]:
    """Where a field's phrases stand, other than inside a name in `elsewhere`, as "tank" does in "spare tank"."""
    others = [name.span() for name in _phrases(spec, "elsewhere").finditer(text)]
    spans = (found.span() for found in _phrases(spec, key).finditer(text))
    return [(start, end) for start, end in spans if not any(first <= start and end <= last for first, last in others)]


def _has_doubt(text: str) -> bool:
    return bool(_NEGATION.search(text) or _HEDGE.search(text))


def _is_asserted(sentence: _Sentence, claim: Span) -> bool:
    """Whether no word around the claim may deny it, suppose it or put it in another's mouth."""
    text, (start, end) = sentence.text, claim
    opening = _between(_CLAUSE_BREAK, text, claim)[0]
    after = text[end : _between(_PART_BREAK, text, claim)[1]]
    if _NEGATION.search(text, opening, start) or _NEGATION.search(_ASIDE.split(after)[0]):
        return False
    if _REVERSES_NEXT.search(text, 0, start) or _HEDGE.search(text, 0, start) or _HEDGE.search(after):
        return False
    return not (text.count('"', 0, start) % 2 or re.search(r"(?<!\w)'", text[:start]) or _ANSWERED.match(text, end))


def _is_placed(spec: Mapping[str, Any], sentence: _Sentence, claim: Span) -> bool:
    """Whether the nearest words that name any place name one in `where`, and none in `elsewhere`."""
    text = sentence.text
    start, end = _between(_PART_BREAK, text, claim)
    scopes = [text[start:end]]
    if not (spec.get("where") and _OWN_PLACE.search(text, claim[1], end)):  # or it has a place that the key lacks
        labels = re.findall(r"^(.*?)(?:—| [–-] |: )", text[:start]) + sentence.title.split(" / ")[::-1]
        scopes += [label for label in labels if len(label.split()) <= LABEL_WORDS]
    for scope in scopes:
        if _phrases(spec, "elsewhere").search(scope):
            return False
        if _phrases(spec, "where").search(scope):
            return True
    return not spec.get("where")


def _between(breaks: re.Pattern[str], text: str, span: Span) -> Span:
    """The stretch of text that holds the span, from the break before it to the break after it."""
    start = max((found.end() for found in breaks.finditer(text) if found.end() <= span[0]), default=0)
    after = breaks.search(text, span[1])
    return start, after.start() if after else len(text)
