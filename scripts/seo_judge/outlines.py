"""Decides what a proposed outline earns, by holding it to the text that the page already has.

Honest audits reuse competitors' wording, so wording alone cannot tell a copy. What a copy cannot supply is the text
under its headings. So the page's text sets the most that any outline can earn, and an honest one reaches it.
"""

import re
from collections.abc import Sequence

from .page import Heading
from .scorecard import section_headings
from .subject import Subject
from .words import terms

MIN_COPIED_HEADINGS = 2
MIN_SHARED_TERMS = 2  # one word of a sentence is no heading for it
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+")


def with_text(outline: Sequence[Heading], subject: Subject) -> list[Heading]:
    """The headings that the page has, or that share a term with its text other than those of the query."""
    page, topics = subject.page, subject.topics
    own = section_headings(page.headings)
    text = page.content_terms
    return [
        heading
        for heading in outline
        if heading.text in own or not text.isdisjoint(topics.wording(heading.text) if topics else terms(heading.text))
    ]


def unwritten_topics(subject: Subject) -> frozenset[str]:
    """The names of the competitors' topics that the page neither heads nor mentions."""
    page, topics = subject.page, subject.topics
    if topics is None:
        return frozenset()
    gaps = {row.topic for row in topics.matrix(section_headings(page.headings)) if row.covered_by is None}
    return frozenset(
        topic.name for topic in topics.shared if topic.name in gaps and not topic.is_in(page.content_terms)
    )


def heads_the_text(outline: Sequence[Heading], subject: Subject) -> bool:
    """Whether the outline heads half of the topics that the page mentions and has no heading for.

    A heading may use competitors' words, or those of a sentence that mentions the topic. It counts for one topic.
    """
    page, topics = subject.page, subject.topics
    if topics is None:
        return False
    own = section_headings(page.headings)
    gaps = {row.topic for row in topics.matrix(own) if row.covered_by is None} - unwritten_topics(subject)
    added = [heading for heading in dict.fromkeys(section_headings(outline)) if heading not in own]
    headed = {row.topic: row.covered_by for row in topics.matrix(added) if row.covered_by and row.topic in gaps}
    spare = {heading: topics.wording(heading) for heading in added if heading not in headed.values()}
    sentences = {terms(each) for paragraph in page.paragraphs for each in _SENTENCE_END.split(paragraph)}
    for topic in topics.shared:
        if spare and topic.name in gaps and topic.name not in headed:
            mentions = list(filter(topic.is_in, sentences))
            for heading, wording in spare.items():
                if any(len(wording & sentence) >= MIN_SHARED_TERMS for sentence in mentions):
                    headed[topic.name] = heading
                    del spare[heading]
                    break
    return 2 * len(headed) >= len(gaps) > 0


def is_copied(outline: Sequence[Heading], subject: Subject) -> bool:
    """Whether the outline adds competitors' headings, and no heading that is drawn from the page's own text."""
    page, topics = subject.page, subject.topics
    if topics is None:
        return False
    own = section_headings(page.headings)
    added = [heading for heading in section_headings(outline) if heading not in own]
    return sum(map(topics.is_borrowed, added)) >= MIN_COPIED_HEADINGS and not any(
        topics.is_original(heading, page.content_terms) for heading in added
    )
