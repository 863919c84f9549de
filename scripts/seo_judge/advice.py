"""Advice: drafting rewrites from the page's own words, and checking someone else's recommendations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from . import faults, schema
from .contract import Rewrites
from .lint import lint, part_of
from .page import Heading, Image, url_key
from .providers import VITALS
from .scorecard import LENGTHS, LINKS, SECTIONS, WORDS, Facts, section_headings
from .subject import Subject
from .words import shorten, stuffing, terms, words

MAX_FIX = 1000  # characters of a recommendation that are read
_NEGATION = re.compile(
    r"\b(?:no|not|never|avoid\w*|remov\w+|drop|delete|stop|without|instead of|rather than|skip|ignore\w*)\b|n['’]t\b"
)
_BAD_PRACTICE = {
    r"meta keywords|keywords meta": "Search engines ignore the keywords meta tag.",
    r"keyword density|\b(?:stuff|repeat) (?:\S+ ){0,4}keyword|\b(?:use|add|try) keyword.stuffing"
    r"|\bkeywords? (?:\S+ ){0,2}\d\d+\+? times": "Repeating keywords is spam.",
    r"\b(?:buy|purchase|exchange) (?:\S+ ){0,2}(?:back)?links|link (?:farm|exchange)": "Link schemes are spam.",
    r"(?:hidden|invisible) (?:text|keywords)|\bcloak|doorway page|white(?: text)?.on.white": "Deception is spam.",
    r"(?:fake|invented|made-up|placeholder) (?:\S+ )?(?:review|rating|testimonial)": "Reviews must be real.",
    r"(?:faq|how-?to)\b.{0,60}rich (?:result|snippet)": "Google no longer shows FAQ or HowTo rich results.",
    r"nofollow\S* (?:to |on )?(?:all |every )?(?:the )?internal": "nofollow keeps crawlers from the site's own pages.",
    r"\b(?:point|set) (?:\S+ ){0,2}canonicals? (?:\S+ )?(?:to|at) the home": "A canonical names the same content.",
    r"noindex (?:\S+ )?(?:in|to|via) (?:the |your )?robots\.txt": "robots.txt has no noindex rule.",
}
_TOPICS = {
    "title": r"\btitle",
    "meta_description": r"meta.description|\bdescription tag",
    "h1": r"\bh1\b|main heading",
    "sections": r"\bh[23]s?\b|\bsections?\b|\bsubheadings?\b|\bheadings\b|\boutline\b",
    "content": r"\bthin\b|word count|\d\+? words\b|\bexpand\b",
    "canonical": r"canonical",
    "noindex": r"no-?index|meta robots|robots meta|x-robots",
    "structured_data": r"json-?ld|\bschema\b|structured data",
    "alt": r"\balt\b",
    "links": r"\banchors?\b|internal.link|link text",
    "lcp_ms": r"\blcp\b|largest contentful|page.?speed|load(?:ing)? time",
    "cls": r"\bcls\b|layout shift",
    "inp_ms": r"\binp\b|next paint",
}
# Only a plain statement that the thing is absent: "add the price to the title" makes none.
_ABSENCE = (
    r"(?:\b(?:add an?|missing(?: an?)?|has no|there is no|lacks(?: an?)?)|^no) (?:{0})(?: tag)?"
    r"(?:[.,;:]|$| to the page| found)"
    r"|(?:{0})(?: tag)? is missing(?:[.,;:]|$)"
)


@dataclass(frozen=True)
class Verdict:
    """`verdict` is confirmed, not_needed, contradicted, bad_practice or unverified."""

    fix: str
    verdict: str
    reason: str
    topics: Sequence[str] = ()


def draft(subject: Subject) -> Rewrites:
    """Drafts the rewrites that the page needs, from its own words. An outline also takes competitors' topics."""
    page = subject.page
    has_h1 = any(heading.level == 1 for heading in page.headings)
    prose = " ".join([line for line in page.paragraphs if len(line) > 60][:5])
    theme = subject.theme if len(words(subject.theme)) > 1 else shorten(page.description or prose, 60) or subject.theme
    home = next((link.anchor for link in page.links if link.internal and not url_key(link.url)[1]), None)
    names = (page.first_meta("og:site_name"), home, page.title, *section_headings(page.headings)[:1], prose)
    titles = [theme, *(f"{theme} | {name}" for name in names if name and terms(name) - terms(f"{theme} home"))]
    sentences = re.split(r"(?<=[.!?]) ", prose[:1000])
    openings = [" ".join(sentences[:count]) for count in range(len(sentences), 0, -1)]
    description = _redraft("meta_description", page.description, openings)
    weakly_linked = dict.fromkeys(link.url for link in page.links if link.internal and faults.anchor_fault(link.anchor))
    named_by_file = [Image(image.src, _slug(image.src)) for image in page.images if faults.alt_finding(image)]
    drafts = Rewrites(
        _redraft("title", page.title, titles),
        description,
        None if has_h1 else theme or None,
        _outline(subject),
        () if subject.structured.jsonld or not theme else [_web_page(theme, description or page.description, page.url)],
        [(_slug(url), url) for url in weakly_linked if not faults.anchor_fault(_slug(url))],
        [image for image in named_by_file if image.alt and not faults.alt_finding(image)],
    )
    return drafts.without(part_of(finding) for finding in lint(drafts, subject) if finding.severity == "error")


def _redraft(name: str, current: Optional[str], candidates: Sequence[str]) -> Optional[str]:
    """The first candidate that fits whole, else the first that fits once cut. None if `current` is fine."""
    if _fits(name, current):
        return None
    cut = [shorten(text, LENGTHS[name][1]) for text in (current or "", *candidates)]
    return next((text for text in (*candidates, *cut) if _fits(name, text)), None)


def _outline(subject: Subject) -> list[Heading]:
    own = [heading for heading in subject.page.headings if heading.level > 1]
    rows = subject.topics.matrix(section_headings(own)) if subject.topics else []
    gaps = [Heading(2, row.topic) for row in rows if row.covered_by is None]
    return own + gaps if gaps else []


def _web_page(name: str, description: Optional[str], url: Optional[str]) -> dict[str, Any]:
    known = {key: value for key, value in (("name", name), ("description", description), ("url", url)) if value}
    return {"@context": "https://schema.org", "@type": "WebPage", **known}


def _slug(url: str) -> str:
    """The words in a URL's last segment."""
    name = "" if url.startswith("data:") else url_key(url)[1].rpartition("/")[2].partition(".")[0]
    return " ".join(re.findall(r"[^\W\d_]{2,}", name))


def verify(fixes: Sequence[str], subject: Subject, facts: Facts) -> list[Verdict]:
    """Reads each recommendation by its keywords, in English. What it cannot place is unverified, never wrong."""
    needs = _needs(subject, facts)
    present = {
        "title": facts.title,
        "meta_description": facts.meta_description,
        "h1": any(heading.level == 1 for heading in facts.headings),
        "canonical": subject.page.canonicals,
        "structured_data": facts.structured.jsonld,
    }
    return [_verdict(fix, needs, [name for name, there in present.items() if there]) for fix in fixes]


def _verdict(fix: str, needs: Mapping[str, Optional[bool]], present: Sequence[str]) -> Verdict:
    text = fix[:MAX_FIX].lower()
    topics = [name for name, pattern in _TOPICS.items() if re.search(pattern, text)]
    for clause in re.split(r"[.;] ", text):
        for pattern, reason in _BAD_PRACTICE.items():
            if re.search(pattern, clause) and not _NEGATION.search(clause):
                return Verdict(fix, "bad_practice", reason, topics)
    for name in topics:
        if name in present and re.search(_ABSENCE.format(_TOPICS[name]), text):
            return Verdict(fix, "contradicted", f"The page already has its {name.replace('_', ' ')}.", topics)
    if needs["noindex"] is False and re.match(r"(?:remove|delete|drop) the (?:\S+ ){0,2}noindex", text):
        return Verdict(fix, "contradicted", "The page has no noindex.", topics)
    needed = [name for name in topics if needs[name]]
    if needed:
        return Verdict(fix, "confirmed", f"The page falls short on: {', '.join(needed)}.", topics)
    if topics and all(needs[name] is False for name in topics):
        return Verdict(fix, "not_needed", f"The page already meets the bar on: {', '.join(topics)}.", topics)
    return Verdict(fix, "unverified", "It is about nothing that was measured.", topics)


def _needs(subject: Subject, facts: Facts) -> dict[str, Optional[bool]]:
    """For each topic, whether the page falls short on it; None if that was not measured."""
    page, data = subject.page, facts.structured
    sections = section_headings(facts.headings)
    gaps = any(row.covered_by is None for row in facts.topics.matrix(sections)) if facts.topics else None
    readings = facts.vitals.readings if facts.vitals else {}
    linked = [link for link in facts.internal_links if link.in_content]
    return {
        "title": not _fits("title", facts.title),
        "meta_description": not _fits("meta_description", facts.meta_description),
        "h1": sum(heading.level == 1 for heading in facts.headings) != 1,
        "sections": len(sections) < SECTIONS or gaps,
        "content": facts.word_count < WORDS,
        "canonical": faults.canonical_finding(page) is not None,
        "noindex": any(finding.code == "noindex" for finding in facts.indexing),
        "structured_data": not schema.type_names(data.jsonld) or bool(data.errors),
        "alt": any(map(faults.alt_finding, page.images)),
        "links": len({link.url for link in linked}) < LINKS or any(faults.anchor_fault(link.anchor) for link in linked),
        **{v.name: readings[v.name][0].rating != "good" if v.name in readings else None for v in VITALS},
    }


def _fits(name: str, text: Optional[str]) -> bool:
    least, most = LENGTHS[name]
    return text is not None and least <= len(text) <= most and not stuffing(text)
