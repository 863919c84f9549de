"""Holds proposed rewrites to best practice, and to what the page and its site really have."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Optional

from . import faults, schema
from .contract import Rewrites
from .decoding import as_list, as_number
from .model import Finding, warning
from .page import Heading, Image, url_key
from .scorecard import LENGTHS, section_headings
from .subject import Subject
from .topics import is_sound
from .words import stuffing, terms

INVENTED = "invented"
SPARE_HEADINGS = 8  # that an outline may have beyond the page's own and the competitors' shared topics
MIN_OUTLINE_LIMIT = 16
_NUMBER = r"\d(?:[\d,.]{0,14}\d)?"
_BOAST = re.compile(rf"[$€£]\s?({_NUMBER})|({_NUMBER})\+?(?:%|/5\b|[ -](?:stars?|reviews|ratings|customers)\b)", re.I)
_RATING_WORD = re.compile(r"\brat(?:ed|ings?)\b|\bstars?\b|\breviews?\b|out of|[★⭐]|/ ?(?:5|10)\b", re.I)
_RATINGS = ("ratingValue", "ratingCount", "reviewCount")
_FIGURES = ("price", "lowPrice", "highPrice", "latitude", "longitude")
_WORDINGS = ("author", "reviewBody", "streetAddress", "postalCode", "email", "sku", "mpn", "gtin", "gtin13", "award")
_PICTURES = ("image", "logo", "thumbnailUrl")
_PROSE = ("name", "headline", "description")
_FILLER = re.compile(r"[\W_]{4,}")
_SHOWN_BY_NAME = {"Product", "Recipe", "Event", "LocalBusiness", "Person"}


def lint(rewrites: Rewrites, subject: Subject) -> list[Finding]:
    """Every finding's field is a path under `rewrites`."""
    linter = _Linter(subject)
    found = [
        *linter.text("title", rewrites.title),
        *linter.text("meta_description", rewrites.meta_description),
        *linter.text("h1", rewrites.h1),
        *linter.outline(rewrites.outline),
        *schema.validate(rewrites.jsonld, "rewrites.jsonld"),
        *linter.jsonld(rewrites.jsonld),
    ]
    for index, (anchor, url) in enumerate(rewrites.internal_links):
        found += linter.link(link_field(index), anchor, url)
    for index, image in enumerate(rewrites.image_alt_fixes):
        found += linter.image(f"rewrites.image_alt_fixes[{index}]", image)
    return found


def link_field(index: int) -> str:
    return f"rewrites.internal_links[{index}]"


def _stuffed(field: str, text: str) -> Iterator[Finding]:
    if how := stuffing(text):
        yield Finding(field, "stuffed", f"It is stuffed: {how}.")


def _figures(text: str) -> set[Optional[float]]:
    """Each number, read both with a decimal point and with a decimal comma."""
    numbers = set(re.findall(_NUMBER, text))
    points = {as_number(number.replace(",", "")) for number in numbers}
    commas = {as_number(number.replace(".", "").replace(",", ".")) for number in numbers if "," in number}
    return (points | commas) - {None}


class _Linter:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._page = subject.page

    @cached_property
    def _marked_up(self) -> set[tuple[str, str]]:
        """The values in the page's own structured data: an audit that keeps one has not invented it."""
        data = self._subject.structured
        return {
            (key, _spelling(value))
            for _, node in schema.walk([*data.jsonld, *data.microdata], "")
            for key, values in node.items()
            for value in as_list(values)
            if not isinstance(value, (dict, list))
        }

    @cached_property
    def _stated_figures(self) -> set[Optional[float]]:
        return _figures(self._page.statements) | {as_number(value) for _, value in self._marked_up}

    @cached_property
    def _stated_ratings(self) -> set[Optional[float]]:
        """Only figures next to talk of ratings, since most pages have a 5 somewhere."""
        text = self._page.statements
        near = (text[max(0, word.start() - 25) : word.end() + 25] for word in _RATING_WORD.finditer(text))
        return _figures(" ".join(near)) | {as_number(value) for key, value in self._marked_up if key in _RATINGS}

    @cached_property
    def _pictures(self) -> set[tuple[str, str]]:
        page = self._page
        sources = [
            image.get(name) for image in page.tagged("img") + page.tagged("amp-img") for name in ("src", "data-src")
        ]
        sources += [*page.meta.get("og:image", ()), *page.meta.get("twitter:image", ())]
        sources += [value for key, value in self._marked_up if key in (*_PICTURES, "url", "contentUrl")]
        return {
            url_key(page.resolve(source))[:2]
            for source in {*sources, *(i.get("href") for i in page.related("icon"))}
            if source
        }

    def _has_picture(self, source: str) -> bool:
        return url_key(self._page.resolve(source))[:2] in self._pictures

    def text(self, name: str, text: Optional[str]) -> Iterator[Finding]:
        if text is None:
            return
        field = f"rewrites.{name}"
        if name in LENGTHS and not LENGTHS[name][0] <= len(text) <= LENGTHS[name][1]:
            yield Finding(field, "length", "It has {} characters, not {} to {}.".format(len(text), *LENGTHS[name]))
        elif name in LENGTHS and len(_FILLER.sub(" ", text)) < LENGTHS[name][0]:
            yield Finding(field, "padded", "It reaches its length only through blanks or punctuation.")
        yield from _stuffed(field, text)
        if 4 * len(terms(text) & self._page.vocabulary) < max(1, len(terms(text))):
            yield Finding(field, "off_topic", "Less than a quarter of its words are on the page.")
        for boast in _BOAST.finditer(text):
            stated = self._stated_ratings if _RATING_WORD.search(boast[0]) else self._stated_figures
            if stated.isdisjoint(_figures(boast[1] or boast[2])):
                yield Finding(field, INVENTED, f'The page does not say "{boast[0]}".')

    def outline(self, outline: Sequence[Heading]) -> Iterator[Finding]:
        own, topics = section_headings(self._page.headings), self._subject.topics
        limit = max(MIN_OUTLINE_LIMIT, len(own) + len(topics.shared if topics else ()) + SPARE_HEADINGS)
        if len(outline) > limit:
            yield Finding("rewrites.outline", "padded", f"It has {len(outline)} headings; this page warrants {limit}.")
        elif len(filler := self._filler(outline)) > max(2, len(outline) / 2):
            yield Finding("rewrites.outline", "padded", f"{len(filler)} headings bear on neither page nor competitors.")
        seen, level = set(), 1
        for index, heading in enumerate(outline):
            field, wording = f"rewrites.outline[{index}]", terms(heading.text) or heading.text.casefold()
            if heading.text not in own and not is_sound(heading.text):
                yield Finding(field, "stuffed", f"It is stuffed: {stuffing(heading.text) or 'too long for a heading'}.")
            elif heading.text not in own and topics and topics.is_heap(heading.text):
                yield Finding(
                    field, "stuffed", "It is stuffed: it strings several of the competitors' topics together."
                )
            elif heading.level == 2 and wording in seen and own.count(heading.text) < 2:
                yield Finding(field, "repeated", "It repeats an earlier heading.")
            if heading.level > level + 1:
                yield warning(field, "skipped_level", f"An H{heading.level} follows an H{level}.")
            level = heading.level
            if level == 2:
                seen.add(wording)

    def _filler(self, outline: Sequence[Heading]) -> list[Heading]:
        results = self._subject.serp.results if self._subject.serp else ()
        known = self._page.vocabulary | terms(" ".join(text for result in results for text in result.headings or ()))
        return [heading for heading in outline if known.isdisjoint(terms(heading.text))]

    def jsonld(self, items: Sequence[schema.Node]) -> Iterator[Finding]:
        for path, node in schema.walk(list(items), "rewrites.jsonld"):
            for key, values in node.items():
                for value in as_list(values):
                    if isinstance(value, (str, int, float)) and value != "" and not self._supports(node, key, value):
                        yield Finding(f"{path}.{key}", INVENTED, f'The page does not show {key} "{str(value)[:80]}".')
                    elif key in _PROSE and isinstance(value, str) and (key, value) not in self._marked_up:
                        yield from _stuffed(f"{path}.{key}", value)
            if {"FAQPage", "HowTo"} & schema.families(node):
                yield warning(path, "retired", "Google no longer shows FAQ or HowTo rich results.")

    def _supports(self, node: schema.Node, key: str, value: Any) -> bool:
        """Whether the page bears a value out. Only values that state a fact of the world are held to it."""
        text, kinds = str(value), schema.families(node)
        if (key, _spelling(value)) in self._marked_up:
            return True
        if key in _RATINGS or key in _FIGURES:
            return not _figures(text).isdisjoint(self._stated_ratings if key in _RATINGS else self._stated_figures)
        if key in _PICTURES or (key in ("url", "contentUrl") and "ImageObject" in kinds):
            return self._has_picture(text)
        if key == "telephone":  # the ending, since a country code may have been added
            return re.sub(r"\D", "", text)[-7:] in re.sub(r"[\s().-]", "", self._page.source)
        if key in ("datePublished", "dateModified"):
            return text[:4] in self._page.source
        if key in _WORDINGS or (key == "name" and kinds & _SHOWN_BY_NAME):
            return 3 * len(terms(text) & self._page.vocabulary) >= 2 * len(terms(text)) or text in self._page.source
        return True

    def link(self, field: str, anchor: str, url: str) -> Iterator[Finding]:
        target = self._page.resolve(url)
        if self._page.is_self(target):
            yield Finding(field, "self_link", "It leads to the page itself.")
        elif not self._page.is_internal(target):
            yield Finding(field, "not_internal", f"{url} is not on this site.")
        elif not self._subject.has_page(target):
            yield Finding(field, INVENTED, f"{url} is not a known page: not linked, in the sitemap, or served.")
        if fault := faults.anchor_fault(anchor):
            yield Finding(field, "stuffed" if stuffing(anchor) else "weak_anchor", f'The anchor "{anchor}" {fault}.')

    def image(self, field: str, image: Image) -> Iterator[Finding]:
        if not self._has_picture(image.src):
            yield Finding(field, INVENTED, f"The page has no image {image.src}.")
        if finding := faults.alt_finding(image):
            yield Finding(field, finding.code, finding.message, finding.severity)


def _spelling(value: Any) -> str:
    """The same for 18, 18.0 and "18.00"."""
    number = as_number(value)
    return str(value) if number is None else repr(float(number))
