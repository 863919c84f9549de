"""What is wrong with a page's links, images, canonical and indexing rules."""

import re
from collections.abc import Iterator
from typing import Optional

from . import robots
from .fetching import endpoint, is_url
from .model import Finding, warning
from .page import Image, Link, Page, url_key
from .subject import Subject
from .words import stuffing, words

MAX_ALT = 150
_VAGUE_WORDS = frozenset(
    words(
        """a article click continue details find for full go here info information it learn link more now on one out
        page post read reading see tap that the this to view visit website"""
    )
)
_VAGUE_ALT = re.compile(
    r"(?:alt|banner|graphic|image|img|dsc|photo|pic|picture|placeholder|untitled)[\W_]*\d*"
    r"|\S+\.(?:avif|gif|jpe?g|png|svg|webp)",
    re.I,
)


def anchor_fault(anchor: str) -> Optional[str]:
    """Why the text does not tell a reader where the link leads; None if it does."""
    if not words(anchor):
        return "has no words"
    if is_url(anchor) or (anchor.startswith("/") and " " not in anchor):
        return "is a bare URL"
    if _VAGUE_WORDS.issuperset(words(anchor)):
        return "does not say where it leads"
    stuffed = stuffing(anchor)
    return f"is stuffed: {stuffed}" if stuffed else None


def link_findings(link: Link) -> Iterator[Finding]:
    fault = anchor_fault(link.anchor)
    if fault:
        yield warning(link.url, "weak_anchor", f'The anchor "{link.anchor}" {fault}.')
    if link.url.lower().startswith("javascript:"):
        yield warning(link.url, "uncrawlable", "A crawler cannot follow a javascript: link.")
    if link.internal and link.nofollow:
        yield warning(link.url, "internal_nofollow", "nofollow keeps crawlers from one of the site's own pages.")


def alt_finding(image: Image) -> Optional[Finding]:
    """The fault of an image's alt text, if any. An empty alt is no fault: it marks an image as decoration."""
    if image.alt is None:
        return Finding(image.src, "missing_alt", "The image has no alt attribute.")
    if len(image.alt) > MAX_ALT:
        return warning(image.src, "long_alt", f"The alt text has {len(image.alt)} characters; keep to {MAX_ALT}.")
    if _VAGUE_ALT.fullmatch(image.alt.strip()):
        return warning(image.src, "vague_alt", f'The alt text "{image.alt}" does not describe the image.')
    stuffed = stuffing(image.alt)
    return Finding(image.src, "stuffed", f"The alt text is stuffed: {stuffed}.") if stuffed else None


def canonical_finding(page: Page) -> Optional[Finding]:
    """The worst fault of the canonical; None if it is sound."""
    if not page.canonicals:
        ignored = "The canonical is ignored: it has hreflang, lang, media or type."
        if page.canonical is None:
            ignored = f"The canonical is ignored: it comes after {page.document.head_ended_by}, which ends the head."
        return warning("canonical", "no_canonical", ignored if page.related("canonical") else "There is no canonical.")
    written = page.canonicals[0]
    target = page.resolve(written)
    if len(set(map(page.resolve, page.canonicals))) > 1:
        return Finding("canonical", "bad_canonical", "The page has canonicals that disagree.")
    if not written or re.search(r"\s", written) or (":" in written.partition("/")[0] and not endpoint(written)):
        return Finding("canonical", "bad_canonical", f'The canonical "{written}" is not a valid URL.')
    # Leaving out a query string is what a canonical is for.
    if page.url and url_key(target)[:2] != url_key(page.url)[:2]:
        if url_key(target)[1:] == ("", "") and url_key(page.url)[1] not in ("", "/index.html"):
            return Finding("canonical", "bad_canonical", "An inner page names the home page as its canonical.")
        if any(link.get("hreflang") and page.resolve(link.get("href")) == target for link in page.related("alternate")):
            return Finding("canonical", "bad_canonical", "The canonical is the page's version in another language.")
        if url_key(target)[:2] != url_key(re.sub(r"/index\.\w+$", "", page.url))[:2]:
            return warning("canonical", "other_canonical", f"The canonical gives the page's place to {target}.")
    return None if is_url(written) else warning("canonical", "relative_canonical", "The canonical is a relative URL.")


def indexing_findings(subject: Subject) -> list[Finding]:
    """What keeps the page out of the index."""
    found = [
        Finding(directive.source, "noindex", f"{directive.source} says {directive.rule}.")
        for directive in dict.fromkeys(robots.directives(subject.page, subject.request.agent))
        if robots.blocks_indexing(directive)
    ]
    if subject.access.allowed is False:
        unseen = " The noindex is therefore never seen, and the bare URL can still be indexed." if found else ""
        found.append(Finding("robots.txt", "disallowed", f"Crawling is forbidden ({subject.access.reason}).{unseen}"))
    return found
