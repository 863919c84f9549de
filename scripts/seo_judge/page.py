"""What a page says: its metadata, text, headings, links and images."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Optional
from urllib.parse import unquote, urljoin, urlsplit

from . import markup
from .decoding import NOT_TEXT, declared_encoding, decode
from .fetching import Response, endpoint, is_url
from .markup import Document, Element, collapse
from .model import Finding, warning
from .words import terms, words

MAX_URL = 2048  # of a base: every link on the page repeats it
_LINK_HEADER = re.compile(r"<([^<>]*)>([^<]*)")
_CANONICAL_RELATION = re.compile(r"""rel\s*=\s*(?:"[^"=]*)?\bcanonical\b""", re.I)
_VOIDS_CANONICAL = ("hreflang", "lang", "media", "type")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Link:
    url: str
    anchor: str
    internal: bool
    in_content: bool = True
    nofollow: bool = False


@dataclass(frozen=True)
class Image:
    src: str
    alt: Optional[str]


def absolute(base: Optional[str], reference: str) -> str:
    """The reference resolved, or as written if it is malformed."""
    try:
        return urljoin(base or "", reference.strip())
    except ValueError:
        return reference


def url_key(url: str) -> tuple[str, str, str]:
    """Host, path and query: equal for the spellings of a URL that lead a reader to one page."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url, "", ""
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), parts.query


class Page:
    """A parsed page. Each fact is worked out when it is first asked for."""

    def __init__(self, response: Response) -> None:
        self.response = response
        declared = declared_encoding(response.body, response.first("content-type"))
        self.source, self.encoding = decode(response.body, declared)
        self.document: Document = markup.parse(self.source)
        self._by_tag: dict[str, list[Element]] = {}
        for element in self.document.elements:
            if not element.foreign:
                self._by_tag.setdefault(element.tag, []).append(element)

    def tagged(self, tag: str) -> list[Element]:
        return self._by_tag.get(tag, [])

    @cached_property
    def title(self) -> Optional[str]:
        return next((collapse(markup.unescape(title.raw)) for title in self.tagged("title")), None)

    @cached_property
    def meta(self) -> Mapping[str, list[str]]:
        """The contents of the meta elements, by lower-case name, or by a property such as og:title."""
        found: dict[str, list[str]] = {}
        for element in self.tagged("meta"):
            prefixed = element.get("property") if ":" in element.get("property") else ""
            for name in dict.fromkeys(text.strip().lower() for text in (element.get("name"), prefixed)):
                if name and "content" in element.attributes:
                    found.setdefault(name, []).append(collapse(element.get("content")))
        return found

    def first_meta(self, name: str) -> Optional[str]:
        return self.meta[name][0] if name in self.meta else None

    @property
    def description(self) -> Optional[str]:
        return self.first_meta("description")

    def related(self, relation: str) -> list[Element]:
        links = self.tagged("link")
        return [link for link in links if relation in link.get("rel").lower().split() and "href" in link.attributes]

    @cached_property
    def canonical(self) -> Optional[str]:
        """The first canonical in the head, as written."""
        return next((link.get("href") for link in self.related("canonical") if link.in_head), None)

    @cached_property
    def canonicals(self) -> list[str]:
        """The canonicals that a search engine heeds, from the head and the Link header."""
        heeded = [
            link.get("href").strip()
            for link in self.related("canonical")
            if link.in_head and not any(name in link.attributes for name in _VOIDS_CANONICAL)
        ]
        sent = _LINK_HEADER.findall(",".join(self.response.all("link")))
        return heeded + [url for url, parameters in sent if _CANONICAL_RELATION.search(parameters)]

    @cached_property
    def url(self) -> Optional[str]:
        """Where the page lives. For a file, failing --url, that is where it says it lives."""
        stated = (self.response.url, self.first_meta("og:url"), self.canonical)
        return next((url for url in stated if url and endpoint(url) and len(url) <= MAX_URL), None)

    @cached_property
    def _base(self) -> Optional[str]:
        bases = [element.get("href") for element in self.tagged("base") if element.get("href")]
        return absolute(self.url, bases[0][:MAX_URL]) if bases else self.url

    @cached_property
    def _key(self) -> tuple[str, str, str]:
        return url_key(self.url or "")

    def resolve(self, reference: str) -> str:
        return absolute(self._base, reference)

    def is_self(self, url: str) -> bool:
        return url_key(url) == self._key if self.url else url.strip()[:1] in ("", "#")

    def is_internal(self, url: str) -> bool:
        return is_crawlable(url) and url_key(url)[0] in ("", self._key[0])

    @cached_property
    def _has_main(self) -> bool:
        return any(holder.main and not holder.hidden and run.strip() for run, holder in self.document.runs)

    def _is_content(self, element: Element) -> bool:
        return not (element.hidden or element.furniture) and (element.main or not self._has_main)

    @cached_property
    def paragraphs(self) -> list[str]:
        """The lines of the main content: what is shown, less navigation, sidebars, and the site's header and footer."""
        text = "".join(run for run, holder in self.document.runs if run == "\n" or self._is_content(holder))
        return [line for line in map(collapse, text.split("\n")) if line]

    @cached_property
    def word_count(self) -> int:
        return len(words(" ".join(self.paragraphs)))

    @cached_property
    def content_terms(self) -> frozenset[str]:
        return terms(" ".join(self.paragraphs))

    @cached_property
    def statements(self) -> str:
        """All that the page tells a reader anywhere, against which a rewrite's facts are checked."""
        names = ("description", "author", "og:title", "og:description", "og:site_name")
        metadata = [self.title or "", *(self.first_meta(name) or "" for name in names)]
        return "\n".join([self.document.text, *metadata, *(image.alt or "" for image in self.images)])

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return terms(self.statements)

    @cached_property
    def _image_names(self) -> Mapping[Element, str]:
        """For each link or heading, the alt text of an image inside it, which names it if it has no text."""
        holders: dict[Optional[Element], Element] = {}
        names: dict[Element, str] = {}
        for element in self.document.elements:
            named = element.tag == "a" or element.tag in markup.HEADINGS
            holder = element if named else holders.get(element.parent)
            if holder:
                holders[element] = holder
                if element.get("alt").strip():
                    names.setdefault(holder, collapse(element.get("alt")))
        return names

    def _name(self, element: Element) -> str:
        shown = self.document.text_of(element) or self._image_names.get(element)
        return shown or collapse(element.get("aria-label") or element.get("title"))

    @cached_property
    def headings(self) -> list[Heading]:
        """The headings of the main content. An H1 counts anywhere, since many themes put it in the header."""
        found = (
            Heading(int(element.tag[1]), self._name(element))
            for element in self.document.elements
            if element.tag in markup.HEADINGS
            and (not element.hidden if element.tag == "h1" else self._is_content(element))
        )
        return [heading for heading in found if heading.text]

    @cached_property
    def links(self) -> list[Link]:
        """Every link that leaves the page."""
        anchors = [element for element in self.tagged("a") if "href" in element.attributes]
        urls = {href: self.resolve(href) for href in {element.get("href") for element in anchors}}
        internal = {href: self.is_internal(url) for href, url in urls.items() if not self.is_self(url)}
        return [
            Link(
                urls[href],
                self._name(element),
                internal[href],
                self._is_content(element),
                "nofollow" in element.get("rel").lower(),
            )
            for element in anchors
            if (href := element.get("href")) in internal
        ]

    @cached_property
    def images(self) -> list[Image]:
        return [
            Image(image.get("data-src") or image.get("src"), image.attributes.get("alt"))
            for image in self.tagged("img")
        ]

    @property
    def findings(self) -> list[Finding]:
        """Faults in the file itself, which may explain every other result."""
        checks = (
            (not self.document.elements, "not_html", "There is no HTML element: this may not be a page."),
            (
                self.document.unfinished,
                "unfinished",
                "A tag, comment or script is never closed and hides what follows.",
            ),
            ("\ufffd" in self.source, "encoding", f"Some bytes are not valid {self.encoding}."),
            ("\0" in self.source, "encoding", NOT_TEXT),
            (len(self.tagged("title")) > 1, "several_titles", "There is more than one title; the first counts."),
            (len(self.meta.get("description", ())) > 1, "several_descriptions", "There is more than one description."),
        )
        return [warning("markup", code, message) for found, code, message in checks if found]


def is_crawlable(url: str) -> bool:
    """Whether it is an HTTP or a relative URL, and not mailto:, javascript: or the like."""
    return is_url(url) or not re.match(r"[a-zA-Z][\w+.-]*:", url)
