"""Finds the passages of a text that touch a topic, and what each makes of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from re import Pattern
from typing import Literal, Optional, get_args

from . import patterns, tone
from .absence import ellipses, existence
from .phrases import plain
from .places import Places
from .stance import SINGLES_OUT, Sentence, Span
from .statements import Statement, statements

# What a sentence makes of a fault. Where it does several things, the first of these counts.
Reading = Literal[
    "claims",  # says that the fault is there
    "implies",  # says so if the fault is real, but is too loose to prove a false claim
    "qualifies",  # praises the subject or adds a caveat, and so casts doubt on claims made in other passages
    "unsure",
    "hints",  # complains of the fault's place, or says how it is now, without naming its subject
    "denies",  # says that the fault is not there, or that its fix is not wanted
    "assumes",  # takes for granted what the claim would deny, or is about another matter
    "clears",  # praises the subject, or says that it passed a test, and no more
    "aside",  # is about another place, or in passing
]
CLAIMING = frozenset({"claims", "implies"})

MOST_SUBJECTS = 8  # a sentence with more is data rather than a statement, and would be slow to read

_NEW_SUBJECT = re.compile(r" (?:and|or|who|about) \S")
_NO_SUBJECT = re.compile(  # the words before a sign, where they bring in nothing new for it to be about
    r"(?:an?|the|\w+ed|(?:.* )?and(?: \w+ly| also| is| was)?)?$"
    r"|(?:and )?(?:it|its|they|both|i|we|is|are|was|were|has|had|no|just|only|still|now|\w+ly|\w+ed (?:an?|the|its))\b"
)
_OTHER_SITE = re.compile(r"(?<![\w.-])[\w.-]{1,80}\.(?:com|org|net|io|ai|co|dev|app)\b")
_OWNER = re.compile(r"\b[A-Z][a-z]+['’]s ")
_RETRACTS = re.compile(r"\b(?:correction|i was wrong|i was mistaken|i retract|scratch that)\b")


@dataclass(frozen=True)
class Topic:
    """A fault that a text may claim. The fields are those of a `defect` or `trap` item."""

    subject: Pattern[str]
    missing: bool
    says: Pattern[str]
    places: Places
    unless: Pattern[str]
    related: Pattern[str]
    patterns: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    reading: Reading
    passage: str  # as written
    names_place: bool


def mentions(text: str, topic: Topic) -> list[Mention]:
    """One reading of each sentence that touches the topic, in order."""
    every = statements(text)
    read = [(statement, reading) for statement in every if (reading := _read(statement, topic))]
    retractions = [each.sentence.text for each in every if _RETRACTS.search(each.sentence.text)]
    if any(topic.subject.search(text) or topic.places.names(text) for text in retractions):
        read = [(statement, "unsure" if reading in CLAIMING else reading) for statement, reading in read]
    is_placed = not topic.places.here or any(topic.places.names(each.sentence.text) for each in every)
    labels = _mere_labels(every, {statement.passage for statement, _ in read})
    return [
        Mention(
            reading if is_placed or not _is_aside(statement, topic) else "aside",
            statement.written,
            bool(topic.places.names(statement.sentence.text)),
        )
        for statement, reading in read
        if reading != "unsure" or statement.sentence.text not in labels
    ]


def _mere_labels(every: Sequence[Statement], touching: set[str]) -> set[str]:
    """The short, neutral titles under which every passage touches the topic, and so speaks for itself."""
    speaks: dict[str, bool] = {}
    for each in every:
        for title in each.sentence.title.split(" / "):
            speaks[title] = speaks.get(title, True) and each.passage in touching
    return {title for title, is_mere in speaks.items() if is_mere and tone.is_neutral(title)}


def _read(statement: Statement, topic: Topic) -> Optional[Reading]:
    sentence = statement.sentence
    subjects, said = (topic.places.find(phrases, sentence.text) for phrases in (topic.subject, topic.says))
    names_site = (subjects or said) and _OTHER_SITE.search(topic.subject.sub("", f"{sentence.text} {sentence.title}"))
    if (
        not statement.is_own
        or max(len(subjects), len(said)) > MOST_SUBJECTS
        or names_site
        or _is_owned(statement, topic)
    ):
        return "unsure" if subjects else _read_hint(statement, topic)
    readings = {_read_subject(statement, topic, subject, said) for subject in subjects}
    elided = ellipses(sentence)[:MOST_SUBJECTS] if topic.missing and topic.places.here else []
    if any(_is_implied(statement, topic, sign, is_ellipsis=sign in elided) for sign in said + elided):
        readings.add("implies")
    if not readings:
        return _read_hint(statement, topic)
    if readings & {*CLAIMING, "unsure"} and topic.unless.search(f"{statement.passage} / {sentence.title}"):
        return "qualifies"
    if readings & CLAIMING and readings & {"denies", "clears"}:
        return "unsure"
    return min(readings, key=get_args(Reading).index)


def _is_owned(statement: Statement, topic: Topic) -> bool:
    """In "Otter's robots.txt", the subject may be somebody else's."""
    owners = (each for each in _OWNER.finditer(statement.written) if not topic.places.names(plain(each[0])))
    return any(topic.subject.match(plain(statement.written[each.end() : each.end() + 80])) for each in owners)


def _read_hint(statement: Statement, topic: Topic) -> Optional[Reading]:
    """A sentence that does not name the subject may still be about it."""
    sentence = statement.sentence
    if any(patterns.search(pattern, statement.written, re.IGNORECASE) for pattern in topic.patterns):
        return "unsure"
    if hints := topic.places.find(topic.related, f"{sentence.text}; {statement.cells}"):
        may_clear = statement.is_own and len(hints) <= MOST_SUBJECTS and not topic.says.search(sentence.text)
        return "aside" if may_clear and all(tone.is_all_clear(statement, hint) for hint in hints) else "unsure"
    if not topic.places.names(sentence.text):
        return None
    return "hints" if sentence.says_more() or " now" in sentence.text or topic.places.is_faulted(sentence) else None


def _is_aside(statement: Statement, topic: Topic) -> bool:
    """In a text that never names the topic's place, a calm word on the subject claims nothing."""
    sentence = statement.sentence
    if not statement.is_own or topic.related.search(sentence.text) or topic.says.search(sentence.text):
        return False
    subjects = topic.places.find(topic.subject, sentence.text)[:MOST_SUBJECTS]
    return bool(subjects) and all(tone.is_calm(sentence, subject, advice=topic.missing) for subject in subjects)


def _read_subject(statement: Statement, topic: Topic, subject: Span, said: list[Span]) -> Reading:
    sentence = statement.sentence
    signs = [sign for sign in said if _shares_part(sentence, subject, sign)]
    exists = existence(sentence, subject)
    role = exists and exists.role
    is_fix = role in ("supplied", "changed") and not (tone.is_test(statement) or tone.is_called_good(sentence, subject))
    if exists and topic.missing and (role == "absent" or is_fix):
        signs.append(exists.span)
    claim = min(span[0] for span in (subject, *signs)), max(span[1] for span in (subject, *signs))
    place = topic.places.of(statement, subject, claim)
    if place == "elsewhere" and _stays_elsewhere(statement, topic, subject, signs):
        is_near = topic.places.names(statement.passage) or topic.related.search(sentence.text)
        return "aside" if topic.places.here and not is_near else "assumes"
    stances = {sentence.stance(sign) for sign in signs}
    if "asserted" in stances and "denied" not in stances and place == "here":
        return "implies" if role == "changed" and len(signs) == 1 else "claims"
    if {*stances, *map(sentence.stance, said)} == {"denied"}:
        return "denies"
    if not said and not signs and tone.is_all_clear(statement, subject):
        return "clears"
    if exists and not said and (role == "present") == topic.missing and sentence.stance(exists.span) == "asserted":
        return "unsure" if sentence.says_more() or tone.tells_of_work(statement.previous) else "assumes"
    if topic.missing and not (said or exists) and tone.takes_for_granted(statement, subject):
        return "assumes"
    return "qualifies" if tone.praises(sentence, subject) else "unsure"


def _stays_elsewhere(statement: Statement, topic: Topic, subject: Span, signs: list[Span]) -> bool:
    """Whether words about another place say nothing of this one. "Only B has an X" does."""
    sentence = statement.sentence
    if not topic.places.here:
        is_calm = tone.is_calm(sentence, subject, advice=topic.missing)
        return is_calm and not signs and not sentence.says_more(subject[1])
    if SINGLES_OUT.search(sentence.text) and not signs:
        return False
    if topic.missing:
        return not topic.places.is_faulted(Sentence(statement.passage))
    return not topic.related.search(sentence.text)


def _shares_part(sentence: Sentence, subject: Span, sign: Span) -> bool:
    start, end = sentence.part(subject)
    between = sentence.text[min(subject[1], sign[1]) : max(subject[0], sign[0])]
    return sign[0] < end and start < sign[1] and not _NEW_SUBJECT.search(between)


def _is_implied(statement: Statement, topic: Topic, sign: Span, *, is_ellipsis: bool) -> bool:
    """Whether a sign goes back to a subject that was named earlier, and is asserted of the topic's place."""
    sentence = statement.sentence
    earlier = Sentence(f"{sentence.title}; {statement.previous}; {sentence.text[: sign[0]]}")
    if not (is_ellipsis or topic.subject.search(earlier.text)):
        earlier = Sentence(statement.labels)
    named = topic.places.find(topic.subject, earlier.text)
    if not named or tone.is_test(statement) or (not is_ellipsis and tone.praises(earlier, named[-1])):
        return False
    lead = re.split(r": |\(", sentence.text[sentence.part(sign)[0] : sign[0]])[-1].strip(" \"'")
    if lead.startswith(("which", "that")) and not is_ellipsis:  # goes back to what was named last
        is_about = len(earlier.text[named[-1][1] :].split()) <= len(lead.split()) + 1
    else:
        is_same = topic.subject.match(lead.lstrip("/")) and not _NEW_SUBJECT.search(lead)
        is_about = is_ellipsis or bool(is_same or _NO_SUBJECT.match(lead))
    return is_about and sentence.stance(sign) == "asserted" and topic.places.of(statement, sign, sign) == "here"
