"""The scorecard. Each dimension starts at 100, and every point that it loses has a reason.

references/seo.md publishes these formulas; change both together.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from . import faults, schema
from .model import Finding
from .page import Heading, Link, url_key
from .providers import VITALS, Vitals
from .subject import Subject
from .topics import Topics
from .words import stuffing, words

WEIGHTS = {
    "people_first_intent": 25,
    "serp_coverage": 20,
    "metadata_serp": 15,
    "crawlability_anchors": 10,
    "structured_data": 10,
    "indexability_canonicals": 10,
    "core_web_vitals": 10,
}
LENGTHS = {"title": (30, 65), "meta_description": (80, 170)}
WORDS, SECTIONS, WORDS_A_SECTION, LINKS = 600, 3, 40, 3
_INDEXING_COSTS = {
    "noindex": 100,
    "disallowed": 100,
    "bad_canonical": 60,
    "no_canonical": 40,
    "other_canonical": 30,
    "relative_canonical": 15,
}
_VITAL_COSTS = {"good": 0, "needs improvement": 50, "poor": 100}


@dataclass(frozen=True)
class Facts:
    """All that is scored. The judge applies an audit's rewrites to these and scores them again."""

    title: Optional[str]
    meta_description: Optional[str]
    headings: Sequence[Heading]
    word_count: int
    internal_links: Sequence[Link]
    structured: schema.StructuredData
    indexing: Sequence[Finding]
    topics: Optional[Topics]
    vitals: Optional[Vitals]
    unwritten: frozenset[str] = frozenset()  # topics that no new heading can cover, since the page has no text on them
    is_outlined: bool = False  # an outline heads the text, which covers every other topic


@dataclass(frozen=True)
class Loss:
    points: float
    reason: str


@dataclass(frozen=True)
class Scorecard:
    """Each dimension's losses; None for one that was not measured."""

    losses: Mapping[str, Optional[Sequence[Loss]]]

    @property
    def scores(self) -> dict[str, Optional[int]]:
        """`overall`, the weighted mean of what was measured, and the seven."""
        measured = {
            name: round(100 - sum(loss.points for loss in lost))
            for name, lost in self.losses.items()
            if lost is not None
        }
        overall = sum(value * WEIGHTS[name] for name, value in measured.items()) / sum(
            map(WEIGHTS.__getitem__, measured)
        )
        return {"overall": round(overall), **{name: measured.get(name) for name in WEIGHTS}}


def facts_of(subject: Subject) -> Facts:
    page = subject.page
    canonical = faults.canonical_finding(page)
    return Facts(
        page.title,
        page.description,
        page.headings,
        page.word_count,
        [link for link in page.links if link.internal and not link.nofollow],
        subject.structured,
        [*faults.indexing_findings(subject), *([canonical] if canonical else [])],
        subject.topics,
        subject.vitals,
    )


def score(facts: Facts, penalties: Sequence[tuple[str, Loss]] = ()) -> Scorecard:
    """Scores the facts. `penalties` are further losses, by dimension."""
    found = {
        "people_first_intent": _intent(facts),
        "serp_coverage": _coverage(facts.topics, facts) if facts.topics else None,
        "metadata_serp": _metadata(facts),
        "crawlability_anchors": _links(facts.internal_links),
        "structured_data": _structured(facts.structured),
        "indexability_canonicals": (Loss(_INDEXING_COSTS[found.code], found.message) for found in facts.indexing),
        "core_web_vitals": _vitals(facts.vitals) if facts.vitals and facts.vitals.readings else None,
    }
    return Scorecard(
        {
            name: None if lost is None else _capped([*lost, *(loss for where, loss in penalties if where == name)])
            for name, lost in found.items()
        }
    )


def _capped(losses: Sequence[Loss]) -> list[Loss]:
    """Cuts the losses to 100 points in all, so that the reasons add up to the score."""
    kept, left = [], 100.0
    for loss in losses:
        points = round(min(loss.points, left), 1)
        if points > 0:
            kept.append(Loss(points, loss.reason))
            left -= points
    return kept


def _shortfall(points: int, count: int, wanted: int, what: str) -> Loss:
    return Loss(points * max(0, 1 - count / wanted), f"{what}: {count} of the {wanted} wanted.")


def _intent(facts: Facts) -> Iterator[Loss]:
    h1s = [heading.text for heading in facts.headings if heading.level == 1]
    if not h1s:
        yield Loss(30, "There is no H1.")
    elif stuffed := stuffing(h1s[0]):
        yield Loss(30, f"The H1 is stuffed: {stuffed}.")
    elif len(h1s) > 1:
        yield Loss(5, f"There are {len(h1s)} H1s.")
    yield _shortfall(40, facts.word_count, WORDS, "Words of main content")
    headed = {heading.text.casefold() for heading in facts.headings if heading.level in (2, 3)}
    sections = min(len(headed), facts.word_count // WORDS_A_SECTION)
    yield _shortfall(30, sections, SECTIONS, f"Sections (an H2 or H3, and {WORDS_A_SECTION} words for each)")


def _coverage(topics: Topics, facts: Facts) -> Iterator[Loss]:
    rows = topics.matrix(section_headings(facts.headings))
    total = sum(len(row.competitors) for row in rows)
    for row in rows:
        if (row.covered_by is None and not facts.is_outlined) or row.topic in facts.unwritten:
            count = len(row.competitors)
            lack = "The page's text does not mention" if row.topic in facts.unwritten else "No heading covers"
            yield Loss(100 * count / total, f'{lack} "{row.topic}", a topic of {count} of the competitors.')


def section_headings(headings: Sequence[Heading]) -> list[str]:
    return [heading.text for heading in headings if heading.level > 1]


def _metadata(facts: Facts) -> Iterator[Loss]:
    for name, text in (("title", facts.title), ("meta_description", facts.meta_description)):
        least, most = LENGTHS[name]
        label = name.replace("_", " ")
        if not text or not words(text):
            yield Loss(50, f"There is no {label}.")
        elif stuffed := stuffing(text):
            yield Loss(50, f"The {label} is stuffed: {stuffed}.")
        elif not least <= len(text) <= most:
            yield Loss(25, f"The {label} has {len(text)} characters, not {least} to {most}.")


def _links(links: Sequence[Link]) -> Iterator[Loss]:
    if not links:
        yield Loss(100, "There is no internal link that a crawler can follow.")
        return
    in_content = [link for link in links if link.in_content]
    targets = {url_key(url) for url in {link.url for link in in_content}}
    yield _shortfall(50, len(targets), LINKS, "Pages of the site linked from the main content")
    anchors = dict.fromkeys((link.url, link.anchor) for link in in_content or links)
    weak = [anchor for _, anchor in anchors if faults.anchor_fault(anchor)]
    if weak:
        count = f"{len(weak)} of {len(anchors)}"
        yield Loss(50 * len(weak) / len(anchors), f'{count} internal anchors are not descriptive, such as "{weak[0]}".')


def _structured(data: schema.StructuredData) -> Iterator[Loss]:
    """The losses for structured data. Beside JSON-LD, microdata is not scored: no rewrite can reach it."""
    has_jsonld = _describes_something(data.jsonld)
    if not has_jsonld and _describes_something(data.microdata):
        yield Loss(40, "There is microdata, but no usable JSON-LD.")
    elif not has_jsonld:
        cause = data.unreadable[0].message if data.unreadable else ""
        yield Loss(100, f"There is no usable JSON-LD. {cause}".strip())
    for error in data.jsonld_errors if has_jsonld else data.errors:
        yield Loss(25, f"{error.field}: {error.message}")


def _describes_something(items: Sequence[schema.Node]) -> bool:
    return any(schema.types_of(item) and not schema.is_empty(item) for item in items)


def _vitals(vitals: Vitals) -> Iterator[Loss]:
    for vital in VITALS:
        for reading in vitals.readings.get(vital.name, ())[:1]:
            reason = f"{vital.name} is {reading.value:g} ({reading.rating}); good is {vital.good:g} or less."
            yield Loss(_VITAL_COSTS[reading.rating] / len(vitals.readings), reason)
