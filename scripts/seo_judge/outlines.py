"""Decides what a proposed outline earns, by holding it to the text that the page already has.

Honest audits reuse competitors' wording, so wording alone cannot tell a copy. What a copy cannot supply is the text
under its headings.
"""

from collections.abc import Sequence

from .page import Heading
from .scorecard import section_headings
from .subject import Subject
from .words import terms

MIN_COPIED_HEADINGS = 2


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
