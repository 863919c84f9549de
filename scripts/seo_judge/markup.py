"""HTML to a flat list of elements, in time linear in its size.

html.parser rescans the rest of the input at each unfinished tag or comment, which is quadratic. Here, as in a
browser, whatever is unfinished runs to the end of the file, so no token's pattern can fail and be tried again.
"""

import html
import re
from collections import defaultdict
from dataclasses import dataclass
from html.entities import html5
from typing import Optional

MAX_ELEMENT_TEXT = 1000  # bounds the work on elements nested in each other


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_RAW = _names("script style title textarea xmp iframe noembed noframes")
_HEAD = _names("html head title base link meta script style noscript noframes template")
_INLINE = _names("a abbr b bdi cite code del em font i ins kbd mark q s small span strong sub sup time u var wbr")
_UNSHOWN = _names("template svg noscript select datalist dialog")
_LANDMARKS = _names("nav aside navigation complementary banner contentinfo search")
_CLOSED_BY_SIBLING = _names("li dt dd td th tr option")
_ENDS_PARAGRAPH = HEADINGS | _names(
    """address article aside blockquote details div dl fieldset figure footer form header hr main menu nav ol p pre
    section table ul"""
)
_ENDS_DRAWING = HEADINGS | _names("b blockquote body br div dl em hr i img li meta ol p pre span strong table ul")

_TOKEN = re.compile(
    r"""<(?: (/?) ([a-zA-Z][^\s/>]*) ((?: [^>=]+ | =\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*) )*) (>?)
          | !--(?: -?> | .*?(?:--!?>|\Z) )
          | [!?/][^>]*>? )""",
    re.S | re.X | re.A,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?""", re.A)
_RAW_END = {name: re.compile(rf"</{name}(?=[\s/>])[^>]*>?|\Z", re.I | re.A) for name in _RAW}
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{0,31})([;=]?)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_SPACE = re.compile(r"[ \t\n\r\f]+")


@dataclass(eq=False)
class Element:
    """One element. The flags hold for it and for everything inside it."""

    tag: str
    attributes: dict[str, str]
    parent: Optional["Element"] = None
    start: int = 0  # its span in Document.text
    end: int = 0
    raw: str = ""  # the content of a script, a title or the like
    in_head: bool = False
    inert: bool = False  # in a template, so not part of the page
    foreign: bool = False  # in an SVG drawing
    hidden: bool = False
    furniture: bool = False  # navigation, sidebars, and the site's header and footer
    main: bool = False
    sectioned: bool = False  # in an article or a section, whose header is its own and not the site's

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")


@dataclass(frozen=True)
class Document:
    """Elements in source order, and each run of text with the element that holds it."""

    elements: list[Element]
    runs: list[tuple[str, Element]]
    text: str
    head_ended_by: Optional[str]  # what ended the head
    unfinished: bool  # the file ends inside a tag, a comment or a script

    def text_of(self, element: Element) -> str:
        return collapse(self.text[element.start : min(element.end, element.start + MAX_ELEMENT_TEXT)])


def collapse(text: str) -> str:
    """Collapses ASCII white space only, as a browser does."""
    return _SPACE.sub(" ", text).strip(" ")


def unescape(text: str) -> str:
    """As html.unescape, which fails on a numeric reference of thousands of digits."""
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def _attribute_reference(match: "re.Match[str]") -> str:
    """In an attribute, `&copy=1` and `&region` are parts of a query string."""
    name, ending = match.groups()
    known = name[0] == "#" or (ending != "=" and name + ending in html5)
    return html.unescape(match[0]) if known else match[0]


def _attributes(source: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, double, single, bare in _ATTRIBUTE.findall(source):
        value = double or single or bare
        found.setdefault(name.lower(), _REFERENCE.sub(_attribute_reference, value) if "&" in value else value)
    return found


def parse(source: str) -> Document:
    tree = _Tree()
    position, unfinished = 0, False
    while token := _TOKEN.search(source, position):
        if token.start() > position:
            tree.add_text(unescape(source[position : token.start()]))
        position = token.end()
        closing, name, attributes, finished = token.groups()
        if not finished:
            unfinished = position == len(source) and (bool(name) or not token[0].endswith(">"))
        elif closing:
            tree.close(name.lower())
        else:
            element = tree.open(name.lower(), attributes)
            if element.tag in _RAW and not element.foreign:
                end = _RAW_END[element.tag].search(source, position)
                assert end  # the pattern also matches the end of the file
                element.raw, position, unfinished = source[position : end.start()], end.end(), not end[0]
                tree.close(element.tag)
    tree.add_text(unescape(source[position:]))
    return tree.finish(unfinished)


class _Tree:
    """Keeps the open elements, and a count of them by tag so that a stray end tag costs no search."""

    def __init__(self) -> None:
        self.elements: list[Element] = []
        self.runs: list[tuple[str, Element]] = []
        self.length = 0
        self.stack = [Element("", {})]
        self.open_tags: defaultdict[str, int] = defaultdict(int)
        self.head_ended_by: Optional[str] = None

    def add_text(self, text: str) -> None:
        holder = self.stack[-1]
        if holder.inert or (holder.foreign and holder.tag in _RAW):
            return
        if self.head_ended_by is None and text.strip():
            self.head_ended_by = "text"
        self.runs.append((_SPACE.sub(" ", text), holder))
        self.length += len(self.runs[-1][0])

    def open(self, tag: str, source: str) -> Element:
        self._close_implied(tag)
        element = _child(self.stack[-1], tag, _attributes(source) if source else {})
        if self.head_ended_by is None and tag not in _HEAD and not element.inert:
            self.head_ended_by = f"<{tag}>"
        element.in_head = self.head_ended_by is None
        self._break_line(element)
        element.start = element.end = self.length
        if not element.inert:
            self.elements.append(element)
        if tag not in _VOID and not (element.foreign and source.endswith("/")):
            self.stack.append(element)
            self.open_tags[tag] += 1
        return element

    def close(self, tag: str) -> None:
        """Closes `tag` and all inside it. Any heading's end tag ends a heading, and what follows </body> is in it."""
        if tag in HEADINGS and not self.open_tags[tag]:
            tag = next((name for name in HEADINGS if self.open_tags[name]), tag)
        if not self.open_tags[tag] or tag in ("body", "html"):
            return
        while self._pop() != tag:
            pass

    def finish(self, unfinished: bool) -> Document:
        while len(self.stack) > 1:
            self._pop()
        text = "".join(run for run, _ in self.runs)
        return Document(self.elements, self.runs, text, self.head_ended_by, unfinished)

    def _close_implied(self, tag: str) -> None:
        if self.stack[-1].foreign and tag in _ENDS_DRAWING and not self.open_tags["foreignobject"]:
            self.close("svg")
        if self.stack[-1].tag == "p" and tag in _ENDS_PARAGRAPH:
            self.close("p")
        sibling = tag in _CLOSED_BY_SIBLING and self.stack[-1].tag == tag
        if sibling or tag == "a" or tag in HEADINGS:
            self.close(tag)
        elif tag == "body":
            self.close("head")

    def _pop(self) -> str:
        element = self.stack.pop()
        element.end = self.length
        self.open_tags[element.tag] -= 1
        self._break_line(element)
        return element.tag

    def _break_line(self, element: Element) -> None:
        if element.tag not in _INLINE:
            self.runs.append(("\n", element))
            self.length += 1


def _child(parent: Element, tag: str, attributes: dict[str, str]) -> Element:
    role = attributes.get("role", "").lower()
    hides = "hidden" in attributes or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"])))
    site_wide = tag in ("header", "footer") and not (parent.main or parent.sectioned)
    is_main = "main" in (tag, role)
    return Element(
        tag,
        attributes,
        parent,
        inert=parent.inert or tag == "template",
        foreign=parent.foreign or tag == "svg",
        # A page that hides its whole body shows it again by script.
        hidden=parent.hidden or tag in _UNSHOWN or (hides and tag not in ("html", "body")),
        furniture=not is_main and (parent.furniture or site_wide or tag in _LANDMARKS or role in _LANDMARKS),
        main=parent.main or is_main,
        sectioned=parent.sectioned or tag in ("article", "section"),
    )
