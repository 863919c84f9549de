"""The topics that competitors' headings share, and which of them a page's headings cover."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Optional

from .providers import Result
from .words import is_unjoined, stuffing, terms, words

MAX_COMPETITOR_HEADINGS = 60
MAX_HEADING_WORDS = 16
MIN_STRUNG_TOPICS = 3  # so many topics in one heading are stuffing
_NOT_A_TOPIC = re.compile(
    r"introduction|conclusion|summary|final thoughts|overview|(table of )?contents|comments|share( this)?|newsletter"
    r"|(related|recent|popular) \w+|about the author|leave a (reply|comment)|you may also like|references"
)


@dataclass
class Topic:
    """One subject, with the wordings in which competitors head it."""

    name: str
    wordings: list[frozenset[str]] = field(default_factory=list)
    positions: set[int] = field(default_factory=set)  # of the results that cover it

    def is_in(self, text: frozenset[str]) -> bool:
        """Whether a text's terms hold half of the terms that competitors use most for this topic."""
        return 2 * len(self._core & text) >= len(self._core)

    @cached_property
    def _core(self) -> frozenset[str]:
        counts = Counter(term for wording in self.wordings for term in wording)
        most = max(counts.values())
        return frozenset(term for term, count in counts.items() if count == most)


@dataclass(frozen=True)
class TopicCoverage:
    """A line of the gap matrix."""

    topic: str
    competitors: list[int]
    covered_by: Optional[str]


class Topics:
    """The topics of two or more competitors or, if they share none, all their topics.

    The query's own words are set aside: every heading may hold them, so they tell no two topics apart.
    """

    def __init__(self, competitors: Sequence[Result], query: str) -> None:
        self._query = terms(query)
        found: list[Topic] = []
        for result in competitors:
            for heading in (result.headings or ())[:MAX_COMPETITOR_HEADINGS]:
                self._add_heading(heading, result.position, found)
        self._wordings = {wording for topic in found for wording in topic.wordings}
        shared = [topic for topic in found if len(topic.positions) > 1]
        self.shared = sorted(shared or found, key=lambda topic: -len(topic.positions))

    def wording(self, heading: str) -> frozenset[str]:
        """A heading's terms, less numbers and, if it has others, the query's."""
        stems = frozenset(term for term in terms(heading) if not term.isdigit())
        return stems - self._query or stems

    def _add_heading(self, heading: str, position: int, found: list[Topic]) -> None:
        wording = self.wording(heading)
        if not wording or _NOT_A_TOPIC.fullmatch(" ".join(words(heading))):
            return
        topic = max(found, key=lambda topic: _likeness(wording, topic), default=None)
        if topic is None or not _likeness(wording, topic):
            topic = Topic(heading)
            found.append(topic)
        topic.wordings.append(wording)
        topic.positions.add(position)

    def matrix(self, headings: Sequence[str]) -> list[TopicCoverage]:
        """Pairs each topic with the heading that covers it. A heading covers one at most, however many it names."""
        known = frozenset[str]().union(*(wording for topic in self.shared for wording in topic.wordings))
        pairs = [
            (-likeness, number, heading)
            for heading in dict.fromkeys(headings)
            if not known.isdisjoint(wording := self.wording(heading)) and _can_cover(heading)
            for number, topic in enumerate(self.shared)
            if (likeness := _likeness(wording, topic))
        ]
        covering: dict[int, str] = {}
        for _, number, heading in sorted(pairs):
            if number not in covering and heading not in covering.values():
                covering[number] = heading
        return [
            TopicCoverage(topic.name, sorted(topic.positions), covering.get(n)) for n, topic in enumerate(self.shared)
        ]

    def is_original(self, heading: str, text: frozenset[str]) -> bool:
        """Whether a heading is drawn from the text, and is more than a competitor's heading with padding."""
        wording = self.wording(heading)
        borrowed = [known for known in self._wordings if known <= wording]
        return not text.isdisjoint(wording.difference(self._query, *borrowed))

    def is_borrowed(self, heading: str) -> bool:
        """Whether a heading holds every term of some competitor's heading, in any order or inflection."""
        return any(known <= self.wording(heading) for known in self._wordings)

    def is_keyword_string(self, heading: str) -> bool:
        """Whether it only strings several topics together, with neither a joining word nor a comma."""
        wording = self.wording(heading)
        named = {known for topic in self.shared for known in topic.wordings[:1] if known <= wording}
        return len(named) >= MIN_STRUNG_TOPICS and is_unjoined(heading) and "," not in heading


def _can_cover(heading: str) -> bool:
    return len(heading.split()) <= MAX_HEADING_WORDS and not stuffing(heading)


def _likeness(wording: frozenset[str], topic: Topic) -> float:
    """How close a wording is to a topic, up to 1. It is 0 unless it holds half the terms of one of its wordings."""
    shares = [
        len(wording & known) / len(wording | known)
        for known in topic.wordings
        if 2 * len(wording & known) >= len(known)
    ]
    return max(shares, default=0.0)
