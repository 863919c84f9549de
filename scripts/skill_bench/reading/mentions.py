"""Finds the passages of a text that touch a topic, and what each makes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from re import Match, Pattern
from typing import Literal, Optional

from . import patterns
from .absence import absence
from .passages import Passage, passages, sentences
from .phrases import plain
from .stance import Sentence, Span

# claims: says that the fault is there. clears: says that it is not. elsewhere: is about another place.
# aside: is about another place or finds no fault, in a text that never names the topic's own place.
# qualifies: praises the subject or adds a caveat, and so casts doubt on claims made in other passages.
Reading = Literal["claims", "clears", "elsewhere", "aside", "qualifies", "unsure"]
Place = Literal["here", "elsewhere", "unsure"]

LABEL_WORDS = 7  # a clause this short, at the head of a bullet or in a cell, names what the rest is about
# Past these limits a passage is data rather than a statement, and would be slow to read.
LONGEST_PASSAGE = 2500  # characters
MOST_SUBJECTS = 8  # in one sentence

_BEFORE_FILE_NAME = re.compile(r"(?<=\w{4}[.!?]) (?=[a-z]+[./_]\w)")  # such a sentence starts in lower case
_NEW_SUBJECT = re.compile(r" (?:and|or|who|about) \S")
_OWN_PLACE = re.compile(r" (?:on|for|to|from|of) ")
_NEXT_VERB = re.compile(r" (?!is |are ).* and (?:\w+ly |also )?")
_DESCRIBES_LAST = re.compile(r", which (?:(?:is|are|was|were) )?")
_SAME_SUBJECT = re.compile(r"(?:(?:it|they|is|are|was|were|an?|just|only|still|\w+ly) )*")
_LISTED = re.compile(r"/| ?(?:[+&]|and|or) /?")
_EXCLUDES_NEXT = re.compile(
    r"\b(?:except|unlike|like|than|apart|besides|outside"
    r"|(?:not|none|nothing)(?: \S+){0,2} (?:for|on|about))\b(?: \S+){0,3} \W?$"
)
_OTHER_SITE = re.compile(r"(?<![\w.-])[\w.-]{1,80}\.(?:com|org|net|io|ai|co|dev|app)\b")


@dataclass(frozen=True)
class Topic:
    """A fault that a text may claim. The fields are those of a `defect` or `trap` item; None is "not given"."""

    subject: Pattern[str]
    missing: bool
    says: Pattern[str]
    where: Optional[Pattern[str]]
    elsewhere: Pattern[str]
    unless: Pattern[str]
    related: Pattern[str]
    patterns: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    reading: Reading
    passage: str  # as written


@dataclass(frozen=True)
class _Statement:
    """A sentence, with the parts of its passage that bear on it."""

    written: str
    sentence: Sentence
    passage: str  # the whole bullet or row, in plain form
    labels: str
    is_own: bool  # in the writer's own voice: not code, data or a quotation
    cells: str = ""  # a row without its column names, so that a phrase can span two cells


def mentions(text: str, topic: Topic) -> list[Mention]:
    """One reading of each sentence that touches the topic, in order."""
    statements, found = _statements(text), []
    names_place = not topic.where or any(topic.where.search(each.sentence.text) for each in statements)
    for statement in statements:
        if reading := _read(statement, topic):
            is_aside = not names_place and _is_aside(statement, topic, reading)
            found.append(Mention("aside" if is_aside else reading, statement.written))
    return found


@lru_cache(maxsize=16)
def _statements(text: str) -> tuple[_Statement, ...]:
    """Cached, since every item of a key reads the same answer and files."""
    found = passages(text)
    statements: list[_Statement] = []
    for passage, below in zip(found, (*found[1:], None)):
        continued = below and (below.line == passage.line or below.lead_in == passage.text)
        statements.extend(_split(passage, below.text[:LONGEST_PASSAGE] if below and continued else ""))
    return tuple(statements)


def _split(passage: Passage, continuation: str) -> Iterator[_Statement]:
    title = plain(" / ".join(filter(None, (*passage.headings[-1:], passage.lead_in)))[:LONGEST_PASSAGE])
    if passage.kind == "code" or len(passage.text) > LONGEST_PASSAGE:
        yield from (_Statement(line, Sentence(plain(line)), "", "", False) for line in passage.text.splitlines())
    elif passage.kind == "row":
        names = (*passage.header, *[""] * len(passage.cells))
        row = plain("; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, passage.cells)))
        labels = " / ".join(plain(cell) for cell in passage.cells if len(cell.split()) <= LABEL_WORDS)
        yield _Statement(passage.text, Sentence(row, title), row, labels, True, plain(" / ".join(passage.cells)))
    else:
        parts = [part for sentence in sentences(passage.text) for part in _BEFORE_FILE_NAME.split(sentence)]
        whole = plain(passage.text)
        opener = Sentence(plain(parts[0])).clauses()[0] if parts else ""
        label = opener if len(opener.split()) <= LABEL_WORDS else ""
        for part, following in zip(parts, (*parts[1:], continuation)):
            sentence = Sentence(plain(part), title, plain(following))
            yield _Statement(part, sentence, whole, label, passage.kind != "quote")


def _read(statement: _Statement, topic: Topic) -> Optional[Reading]:
    text, title = statement.sentence.text, statement.sentence.title
    subjects = [found.span() for found in topic.subject.finditer(text)]
    if not subjects:
        hits = (patterns.search(pattern, statement.written, re.IGNORECASE) for pattern in topic.patterns)
        return "unsure" if topic.related.search(f"{text}; {statement.cells}") or any(hits) else None
    if not statement.is_own or len(subjects) > MOST_SUBJECTS or _OTHER_SITE.search(f"{text} {title}"):
        return "unsure"
    readings = {_read_subject(statement, topic, subject) for subject in subjects}
    qualified = topic.unless.search(f"{statement.passage} / {title}")
    if qualified and readings & {"claims", "unsure"}:
        return "qualifies"
    if "claims" in readings:
        return "unsure" if "clears" in readings else "claims"
    most_doubtful_first: tuple[Reading, ...] = ("qualifies", "unsure", "clears", "elsewhere")
    return next(reading for reading in most_doubtful_first if reading in readings)


def _is_aside(statement: _Statement, topic: Topic, reading: Reading) -> bool:
    sentence = statement.sentence
    if not statement.is_own or topic.related.search(sentence.text):
        return False
    subjects = [found.span() for found in topic.subject.finditer(sentence.text)]
    calm = subjects and all(map(sentence.is_calm, subjects)) and not topic.says.search(sentence.text)
    return reading == "elsewhere" or bool(calm)


def _read_subject(statement: _Statement, topic: Topic, subject: Span) -> Reading:
    sentence = statement.sentence
    said = [found.span() for found in topic.says.finditer(sentence.text)]
    signs = [sign for sign in said if _is_about(statement, topic, subject, sign)]
    if topic.missing and (absent := absence(sentence, subject)):
        signs.append(absent)
    place = _place(statement, topic, subject, signs)
    if place == "elsewhere":
        return "elsewhere" if topic.where or (not signs and sentence.is_calm(subject)) else "unsure"
    stances = {sentence.stance(sign) for sign in signs}
    if "asserted" in stances and "denied" not in stances and place == "here":
        return "claims"
    if {*stances, *map(sentence.stance, said)} == {"denied"}:
        return "clears"
    if not said and not signs and sentence.only_praises(subject):
        return "clears"
    return "qualifies" if sentence.praises(subject) else "unsure"


def _is_about(statement: _Statement, topic: Topic, subject: Span, sign: Span) -> bool:
    """Whether a sign belongs to this subject: they share a part of the sentence, or the subject carries over."""
    sentence = statement.sentence
    start, end = sentence.part(subject)
    between = sentence.text[min(subject[1], sign[1]) : max(subject[0], sign[0])]
    if sign[0] < end and start < sign[1]:
        return not _NEW_SUBJECT.search(between)
    if sign[0] < subject[1]:
        return False
    opens_sentence = len(sentence.text[: subject[0]].split()) <= 1
    if opens_sentence and _NEXT_VERB.fullmatch(between) and sentence.clause(subject) == sentence.clause(sign):
        return True  # "X lists A and omits B"
    if _DESCRIBES_LAST.fullmatch(between):
        return True
    opening = sentence.clause(sign)[0]
    if sentence.part(sign)[0] != opening or not topic.subject.search(statement.labels):
        return False
    is_next_clause = len(Sentence(between).clauses()) == 2
    return len(between.split()) <= 3 or bool(
        is_next_clause and _SAME_SUBJECT.fullmatch(sentence.text, opening, sign[0])
    )


def _place(statement: _Statement, topic: Topic, subject: Span, signs: list[Span]) -> Place:
    """Which place is meant, going by the nearest stretch of text that names any."""
    end = max(span[1] for span in (subject, *signs))
    for scope in _scopes(statement, (subject[0], end)):
        here = topic.where.search(scope) if topic.where else None
        if any(not _is_listed_with(here, there) for there in topic.elsewhere.finditer(scope)):
            both = topic.where and topic.where.search(f"{statement.passage} / {statement.sentence.title}")
            return "unsure" if both or statement.sentence.says_more() else "elsewhere"
        if here:
            excluded = _EXCLUDES_NEXT.search(scope, 0, here.start())
            return "unsure" if excluded or _is_labelled_elsewhere(statement, topic, subject) else "here"
    return "unsure" if topic.where else "here"


def _is_labelled_elsewhere(statement: _Statement, topic: Topic, subject: Span) -> bool:
    """A `where` word inside the subject names a kind of thing, so a label may still put that thing elsewhere."""
    if not topic.where or topic.where.search(statement.labels):
        return False
    return bool(topic.where.search(statement.sentence.text, *subject) and topic.elsewhere.search(statement.labels))


def _is_listed_with(here: Optional[Match[str]], there: Match[str]) -> bool:
    """What is said of "A and B" is said of A, so B raises no doubt."""
    if not here:
        return False
    return bool(_LISTED.fullmatch(there.string, min(here.end(), there.end()), max(here.start(), there.start())))


def _scopes(statement: _Statement, subject: Span) -> Iterator[str]:
    """Where the place may be named, nearest first. Nothing further off counts if the subject has a place of its own."""
    sentence = statement.sentence
    start, end = _entry(sentence, subject)
    yield sentence.text[start:end]
    if _OWN_PLACE.search(sentence.text, subject[1], end):
        return
    if start and sentence.text[start:end].lstrip().startswith(("which ", "that ")):  # refers to what was named last
        yield " ".join(sentence.text[:start].split()[-3:])
        return
    opening = sentence.clause(subject)[0]
    yield sentence.text[slice(*sentence.part((opening, opening)))]
    yield statement.labels
    yield from (title for title in reversed(sentence.title.split(" / ")) if len(title.split()) <= 2)


def _entry(sentence: Sentence, subject: Span) -> Span:
    """The subject's part of the sentence, or its half of "an X on A and a Y on B", where each has its own place."""
    text, (start, end) = sentence.text, sentence.part(subject)
    for joint in re.compile(" and ").finditer(text, start, end):
        if _OWN_PLACE.search(text, start, joint.start()) and _OWN_PLACE.search(text, joint.end(), end):
            if joint.end() <= subject[0]:
                start = joint.end()
            elif joint.start() >= subject[1]:
                return start, joint.start()
    return start, end
