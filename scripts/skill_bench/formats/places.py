"""Which place a statement is about, going by the nearest words that name one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from re import Pattern
from typing import Literal, Optional

from .english import FINITE, words
from .phrases import NEGATORS
from .stance import Sentence, Span
from .statements import Statement
from .tone import complains, praises

Place = Literal["here", "elsewhere", "unsure"]

TITLE_WORDS = 5  # a longer heading may name a place without being about it
LIST_CHARACTERS = 40  # between two names in one list
MOST_NAMES = 8  # in one stretch of text: more would be slow to read

# Words that bring a place of their own, known to the key or not: "on the tank", "the tank has".
_OWN_PLACE = re.compile(
    r" (?:on|for|to|from|of|about) (?!(?:it|them|each|all|any|both|every one|th(?:e|is) (?:live )?(?:page|file))"
    r"(?: \d+| of them)?(?:$|[.,;:)]| [(—]))"
)
_OWN_SUBJECT = re.compile(
    r" *(?:and )?(?:(?:the|an?|our|your|that) (?!(?:live |old |same )?(?:page|file|one|version)s? )\S+ |/\w|\S+\.\w+ )"
)
_ONLY_PLACE = re.compile(r" (?:on|to|for) (?:the )?/?(?P<place>\w+)(?: page)?(?:\.?$|,? so )")
_REFERS_BACK = re.compile(r" *(?:it|they|each|all|none|both|there|no|neither|not|has|have|had|lacks?)\b")
_PLACE_AFTER = re.compile(rf"(?::| [—–-])(?: (?!(?:{FINITE}|{NEGATORS})\b)[^\s,;]+){{1,4}}$")
_DESCRIPTION = re.compile(r" with(?: (?!on |to |for |in )[\w'-]+)+| \([^()]* (?:is|are|has|have|does|do)\b[^()]*\)")

# Several places at once.
_JOINT = re.compile(r" (?:and|or|plus) ")
_LISTED = re.compile(r"(?: pages?)?(?:[,/] ?/?[\w-]+){0,3}(?:,| ?[/+&]|,? and|,? n?or) ?(?:the |all |every |\d+ )*/?")
_MORE_PLACES = re.compile(rf"(?:,(?: (?!(?:{FINITE}|so|which|no|an?|on|to|for)\b)[^\s,;]+){{1,4}}(?=$|[,.;)]))*")
_EXCLUDES_NEXT = re.compile(
    r"\b(except|unlike|like|than|apart|besides|outside"
    r"|(?:not|none|nothing)(?: \S+){0,2} (?:for|on|about))\b(?: \S+){0,3} \W?$"
)
_ECHO = words(
    r"too|also|as well|same|likewise|either|neither|nor|so (?:is|are|does|do)|some|else|no better"
    r"|and (?:the |all |every )?others?(?!.{0,30} (?:is|are|has|have))"
    r"|the rest(?!.{0,30} (?:is|are|has|have))"
)


@dataclass(frozen=True)
class Places:
    """The names of the place that a claim must be about, if any, and of those about which it does not count."""

    here: Optional[Pattern[str]]
    elsewhere: Pattern[str]

    def find(self, phrases: Pattern[str], text: str) -> list[Span]:
        """Where the phrases stand in the text, other than inside another place's name, as "tank" in "spare tank"."""
        spans = [found.span() for found in phrases.finditer(text)]
        ends = {at: name.end() for name in self.elsewhere.finditer(text) for at in range(*name.span())} if spans else {}
        return [(start, end) for start, end in spans if ends.get(start, 0) < end]

    def names(self, text: str) -> list[Span]:
        return self.find(self.here, text)[:MOST_NAMES] if self.here else []

    def is_faulted(self, sentence: Sentence) -> bool:
        """Whether the words complain where they name this place, if only with "and A does not"."""
        return any(complains(sentence, name) and not praises(sentence, name) for name in self.names(sentence.text))

    def of(self, statement: Statement, subject: Span, claim: Span) -> Place:
        """The place of a claim, which is the subject together with what is said of it."""
        sentence, text = statement.sentence, statement.sentence.text
        labels = _labels(statement, claim)
        if self.names(text[slice(*subject)]) and not self.names(labels):
            # A name inside the subject is that of a kind of thing, and other words may still put that thing elsewhere.
            only = _ONLY_PLACE.match(_DESCRIPTION.sub("", text[subject[1] :]))
            if only and self.elsewhere.fullmatch(only["place"]) and not _ECHO.search(sentence.following):
                return "elsewhere"
            if self.elsewhere.search(labels):
                return "unsure"
        for scope in _scopes(statement, subject, claim):
            here, others = self.names(scope), (name.span() for name in self.elsewhere.finditer(scope))
            if any(not any(_are_listed(scope, one, other) for one in here) for other in others):
                return "unsure" if here or self._may_spread(sentence, claim) else "elsewhere"
            if here:
                excluded = _EXCLUDES_NEXT.search(scope, 0, here[0][0])
                return "unsure" if excluded and excluded[1] not in text[slice(*claim)] else "here"
        return "unsure" if self.here else "here"

    def _may_spread(self, sentence: Sentence, claim: Span) -> bool:
        """Whether what is said of another place may be meant of this one too."""
        is_near = self.names(f"{sentence.text[slice(*sentence.clause(claim))]} {sentence.title}")
        return bool(is_near or (self.here and _ECHO.search(f"{sentence.text[claim[1] :]} {sentence.following}")))


def _scopes(statement: Statement, subject: Span, claim: Span) -> Iterator[str]:
    """Where the place may be named, nearest first. Nothing further off counts for words that have their own."""
    sentence, text = statement.sentence, statement.sentence.text
    start, end = _entry(sentence, (subject[0], claim[1]))
    more = _MORE_PLACES.match(text, end) if _OWN_PLACE.search(text, subject[1], end) else None
    yield text[start : subject[1]] + _DESCRIPTION.sub("", text[subject[1] : more.end() if more else end])
    if more:
        return
    if start and text[start:end].lstrip().startswith(("which ", "that ")):  # refers to what was named last
        yield " ".join(text[:start].split()[-3:])
        return
    lead, opening = sentence.part(claim)[0], sentence.clause(claim)[0]
    if lead < start and not _OWN_PLACE.search(text, lead, claim[0]):
        yield text[lead : claim[0]]
    if claim[0] < subject[0] and _OWN_SUBJECT.match(text, lead, claim[0]):
        return
    if opening < lead:
        yield text[slice(*sentence.part((opening, opening)))]
    yield _labels(statement, claim)
    if after := _PLACE_AFTER.match(text, claim[1]):
        yield after[0]
    if _REFERS_BACK.match(text, opening) or _REFERS_BACK.match(text, lead) or " it " in text[slice(*claim)]:
        yield text[: max(opening, lead)] or statement.previous
    yield from (title for title in reversed(sentence.title.split(" / ")) if len(title.split()) <= TITLE_WORDS)


def _labels(statement: Statement, claim: Span) -> str:
    """A short opening clause labels what follows it, but not its own words."""
    is_own = statement.sentence.text.startswith(statement.labels) and claim[0] < len(statement.labels)
    return "" if is_own else statement.labels


def _entry(sentence: Sentence, claim: Span) -> Span:
    """The claim's part of the sentence, or its half of "an X on A and a Y on B", where each has its own place."""
    text, (start, end) = sentence.text, sentence.part(claim)
    for joint in _JOINT.finditer(text, start, end):
        if _OWN_PLACE.search(text, start, joint.start()) and _OWN_PLACE.search(text, joint.end(), end):
            if joint.end() <= claim[0]:
                start = joint.end()
            elif joint.start() >= claim[1]:
                return start, joint.start()
    return start, end


def _are_listed(text: str, one: Span, other: Span) -> bool:
    """What is said of "A and B" is said of A, so B raises no doubt."""
    start, end = min(one[1], other[1]), max(one[0], other[0])
    return start < end <= start + LIST_CHARACTERS and bool(_LISTED.fullmatch(text, start, end))
