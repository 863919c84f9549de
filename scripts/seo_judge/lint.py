"""Holds proposed rewrites to best practice, and to what the page and its site really have."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Optional

from . import faults, schema
from .contract import Rewrites
from .decoding import as_list, as_number
from .fetching import is_url
from .model import Finding, warning
from .page import Heading, Image, url_key
from .scorecard import LENGTHS, section_headings
from .subject import Subject
from .topics import MAX_HEADING_WORDS
from .words import commonest_terms, stuffing, terms

INVENTED = "invented"
SPARE_HEADINGS = 8  # that an outline may have beyond the page's own and the competitors' shared topics
MIN_OUTLINE_LIMIT = 16
REPEATED_TERMS, REPEATING_HEADINGS = 3, 5  # so many words shared by so many headings are stuffing
KEY_TERMS = 30
MAX_SAME_ANCHOR = 2  # pages that one anchor may name
_NUMBER = r"\d(?:[\d,.]{0,14}\d)?"
_FIGURE_CLAIM = re.compile(
    rf"[$€£]\s?({_NUMBER})|({_NUMBER})\+?(?:%|/5\b|[ -](?:stars?|reviews|ratings|customers)\b)", re.I
)
_RATING_WORD = re.compile(r"\brat(?:ed|ings?)\b|\bstars?\b|\breviews?\b|out of|[★⭐]|/ ?(?:5|10)\b", re.I)
_RATINGS = ("ratingValue", "ratingCount", "reviewCount")
_FIGURES = ("price", "lowPrice", "highPrice", "latitude", "longitude")
_WORDINGS = ("author", "reviewBody", "streetAddress", "postalCode", "email", "sku", "mpn", "gtin", "gtin13", "award")
_PICTURES = ("image", "logo", "thumbnailUrl")
_PROSE = ("name", "headline", "description")
_FILLER = re.compile(r"[\W_]{4,}|(\D)\1{3,}")
_PLACEHOLDER = re.compile(
    r"(?-i:\b(?:TODO|TBD)\b)|lorem ipsum|\{\{|[\[{<](?:your|insert|brand|company|city|(?:\w+ )?keyword)\b", re.I
)
_SHOWN_BY_NAME = {"Product", "Recipe", "Event", "LocalBusiness", "Person"}


def lint(rewrites: Rewrites, subject: Subject) -> list[Finding]:
    """Finds the faults of the rewrites. Every finding's field is a path under `rewrites`."""
    linter = _Linter(subject)
    found = [
        *linter.text("title", rewrites.title),
        *linter.text("meta_description", rewrites.meta_description),
        *linter.text("h1", rewrites.h1),
        *linter.outline(rewrites.outline),
        *schema.validate(rewrites.jsonld, "rewrites.jsonld"),
        *linter.jsonld(rewrites.jsonld),
        *linter.links(rewrites.internal_links),
    ]
    for index, image in enumerate(rewrites.image_alt_fixes):
        found += linter.image(f"rewrites.image_alt_fixes[{index}]", image)
    return found


def part_of(finding: Finding) -> str:
    """The rewrite that a finding is about: `outline` for `rewrites.outline[3]`."""
    return finding.field.split(".")[1].partition("[")[0]


def link_field(index: int) -> str:
    return f"rewrites.internal_links[{index}]"


def _stuffed(field: str, text: str) -> Iterator[Finding]:
    if how := stuffing(text):
        yield Finding(field, "stuffed", f"It is stuffed: {how}.")


def _repeated_terms(headings: Sequence[str]) -> Optional[str]:
    """The words that four fifths of the headings share, if there are enough of both to be no accident."""
    counts = Counter(term for text in headings for term in terms(text))
    shared = sorted(term for term, count in counts.items() if count >= max(REPEATING_HEADINGS, 0.8 * len(headings)))
    return ", ".join(shared) if len(shared) >= REPEATED_TERMS else None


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
        """The figures that stand next to talk of ratings, since most pages have a 5 somewhere."""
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

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        """The page's terms, with those of its address and markup, which may name the site where the text does not."""
        named = (value for key, value in self._marked_up if key in _PROSE)
        return self._page.vocabulary | terms(" ".join((self._page.url or "", *named)))

    @cached_property
    def _key_terms(self) -> frozenset[str]:
        """The terms that say what the page is about. A long page's whole vocabulary would fit any sentence."""
        page, serp = self._page, self._subject.serp
        labels = (page.title, page.description, serp.query if serp else "", *(each.text for each in page.headings))
        return terms(" ".join(filter(None, labels))) | commonest_terms(" ".join(page.paragraphs), KEY_TERMS)

    def _is_on_topic(self, text: str) -> bool:
        return 4 * len(terms(text) & self._vocabulary) >= max(1, len(terms(text)))

    def _wording(self, field: str, text: str) -> Iterator[Finding]:
        """Checks a text that stands for the page for stuffing, placeholders and a wrong subject."""
        yield from _stuffed(field, text)
        if (blank := _PLACEHOLDER.search(text)) and blank[0].lower() not in self._page.statements.lower():
            yield Finding(field, "padded", f'It holds a placeholder, at "{blank[0]}".')
        elif not self._is_on_topic(text):
            yield Finding(field, "off_topic", "Less than a quarter of its words are on the page.")

    def text(self, name: str, text: Optional[str]) -> Iterator[Finding]:
        if text is None:
            return
        field = f"rewrites.{name}"
        if name in LENGTHS and not LENGTHS[name][0] <= len(text) <= LENGTHS[name][1]:
            yield Finding(field, "length", "It has {} characters, not {} to {}.".format(len(text), *LENGTHS[name]))
        elif name in LENGTHS and len(_FILLER.sub(" ", text)) < LENGTHS[name][0]:
            yield Finding(
                field, "padded", "It reaches its length only through blanks, punctuation or a repeated letter."
            )
        yield from self._wording(field, text)
        if self._is_on_topic(text) and self._key_terms and self._key_terms.isdisjoint(terms(text)):
            yield Finding(field, "off_topic", "It has none of the page's key words.")
        for claim in _FIGURE_CLAIM.finditer(text):
            stated = self._stated_ratings if _RATING_WORD.search(claim[0]) else self._stated_figures
            if stated.isdisjoint(_figures(claim[1] or claim[2])):
                yield Finding(field, INVENTED, f'The page does not say "{claim[0]}".')

    def outline(self, outline: Sequence[Heading]) -> Iterator[Finding]:
        own, topics = section_headings(self._page.headings), self._subject.topics
        limit = max(MIN_OUTLINE_LIMIT, len(own) + len(topics.shared if topics else ()) + SPARE_HEADINGS)
        sections = section_headings(outline)
        if len(sections) > limit:
            yield Finding("rewrites.outline", "padded", f"It has {len(sections)} headings; this page warrants {limit}.")
        elif len(filler := self._filler(outline)) > max(2, len(outline) / 2):
            yield Finding("rewrites.outline", "padded", f"{len(filler)} headings bear on neither page nor competitors.")
        elif repeated := _repeated_terms([text for text in sections if text not in own]):
            yield Finding("rewrites.outline", "stuffed", f"It is stuffed: nearly every heading repeats {repeated}.")
        seen, level = set(), 1
        for index, heading in enumerate(outline):
            field, wording = f"rewrites.outline[{index}]", terms(heading.text) or heading.text.casefold()
            if heading.text not in own:
                yield from self._new_heading(field, heading.text)
            if heading.level == 2 and wording in seen and own.count(heading.text) < 2:
                yield Finding(field, "repeated", "It repeats an earlier heading.")
            if heading.level > level + 1:
                yield warning(field, "skipped_level", f"An H{heading.level} follows an H{level}.")
            level = heading.level
            if level == 2:
                seen.add(wording)

    def _new_heading(self, field: str, text: str) -> Iterator[Finding]:
        topics = self._subject.topics
        if stuffing(text):
            yield from _stuffed(field, text)
        elif topics and topics.is_keyword_string(text):
            yield Finding(field, "stuffed", "It is stuffed: it strings several of the competitors' topics together.")
        elif len(text.split()) > MAX_HEADING_WORDS:
            yield Finding(field, "length", f"It has over {MAX_HEADING_WORDS} words, so it covers no topic.")

    def _filler(self, outline: Sequence[Heading]) -> list[Heading]:
        results = self._subject.serp.results if self._subject.serp else ()
        known = self._page.vocabulary | terms(" ".join(text for result in results for text in result.headings or ()))
        return [heading for heading in outline if known.isdisjoint(terms(heading.text))]

    def jsonld(self, items: Sequence[schema.Node]) -> Iterator[Finding]:
        nodes = list(schema.walk(list(items), "rewrites.jsonld"))
        said = (value for _, node in nodes for key in node if not key.startswith("@") for value in as_list(node[key]))
        if not all(map(schema.is_empty, items)) and not any(isinstance(v, str) and self._is_on_topic(v) for v in said):
            yield Finding("rewrites.jsonld", "off_topic", "None of its values is about the page.")
        for path, node in nodes:
            for key, values in node.items():
                # A nested item, such as a country or a breadcrumb, may well have a name that the page does not use.
                speaks_for_page = key == "headline" or (key == "text" and "Answer" in schema.types_of(node))
                for value in as_list(values):
                    if isinstance(value, (str, int, float)) and value != "" and not self._supports(node, key, value):
                        yield Finding(f"{path}.{key}", INVENTED, f'The page does not show {key} "{str(value)[:80]}".')
                    elif isinstance(value, str) and terms(value) and (key, value) not in self._marked_up:
                        if speaks_for_page:
                            yield from self._wording(f"{path}.{key}", value)
                        elif key in _PROSE:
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
        if key == "item" and "ListItem" in kinds:
            url = self._page.resolve(text)
            is_known = not url_key(url)[1] or self._page.is_self(url) or not self._page.is_internal(url)
            return is_known or self._subject.has_page(url)
        if key == "author" and (is_url(text) or text.startswith("#")):
            return self._page.is_internal(self._page.resolve(text)) or text in self._page.source
        if key in _WORDINGS or (key == "name" and kinds & _SHOWN_BY_NAME):
            return 3 * len(terms(text) & self._page.vocabulary) >= 2 * len(terms(text)) or text in self._page.source
        return True

    def links(self, links: Sequence[tuple[str, str]]) -> Iterator[Finding]:
        targets: dict[frozenset[str], set[tuple[str, str, str]]] = {}
        worded = [(terms(anchor), url) for anchor, url in links if terms(anchor) and not faults.anchor_fault(anchor)]
        strange = [url for said, url in worded if said.isdisjoint(self._vocabulary) and said.isdisjoint(terms(url))]
        if len(strange) > max(2, len(links) / 2):
            message = f"{len(strange)} anchors share no word with the page or with their URL."
            yield Finding("rewrites.internal_links", "off_topic", message)
        for index, (anchor, url) in enumerate(links):
            yield from self._link(link_field(index), anchor, url)
            named = targets.setdefault(terms(anchor), set())
            named.add(url_key(self._page.resolve(url)))
            if len(named) > MAX_SAME_ANCHOR and not faults.anchor_fault(anchor):
                yield warning(link_field(index), "same_anchor", f'"{anchor}" already names other pages.')

    def _link(self, field: str, anchor: str, url: str) -> Iterator[Finding]:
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
    """One spelling of a value: the same for 18, 18.0 and "18.00"."""
    number = as_number(value)
    return str(value) if number is None else repr(float(number))
