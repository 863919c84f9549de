"""Offline HTML pages in which users' text stays text. Their policy lets only page.js run, and loads nothing."""

import base64
import hashlib
import os
import pkgutil
from collections.abc import Iterable, Sequence
from html import escape
from typing import Union
from urllib.parse import quote

from .blocks import Block, Bullets, Card, Cell, Heading, Link, Paragraph, Table
from .text import printable


class Html(str):
    """Markup. Any other string is escaped wherever it is put."""


Part = Union[Block, Html]
GENERATOR = '<meta name="generator" content="Skill Bench">'
_POLICY = "default-src 'none';style-src 'unsafe-inline';img-src data:;base-uri 'none';form-action 'none'"


def tag(name: str, *children: str, **attributes: object) -> Html:
    """An element with its children escaped. In attributes `class_` gives `class`, and other underscores hyphens."""
    written = ""
    for key, value in attributes.items():
        written += f' {key.rstrip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
    return Html(f"<{name}{written}>{''.join(map(escaped, children))}</{name}>")


def join(parts: Iterable[str]) -> Html:
    return Html("".join(map(escaped, parts)))


def escaped(part: str) -> str:
    """Text as markup, for code that builds many elements with f-strings. Markup is left as it is."""
    return part if isinstance(part, Html) else escape(printable(part), quote=False)


def link(target: Link, **attributes: object) -> Html:
    """A relative link. Its target is quoted, so it can hold no scheme such as javascript:."""
    return tag("a", target.text, href=quote(target.target, "/#"), **attributes)


def file_link(text: str, path: str) -> Html:
    """A link to a file of any name, even one with a `#` or with bytes that are not UTF-8."""
    return tag("a", text, href=quote(os.fsencode(path)))


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Html:
    head = tag("tr", *(tag("th", name) for name in header)) if header else ""
    body = (tag("tr", *(_table_cell(each) for each in row)) for row in rows)
    return tag("div", tag("table", head, *body), class_="scroll")


def draw(blocks: Iterable[Part]) -> Html:
    return join(block if isinstance(block, Html) else _block(block) for block in blocks)


def remark(*children: str) -> Html:
    return tag("p", *children, class_="soft small")


def folded(summary: str, *parts: Part, opened: bool = False, **attributes: object) -> Html:
    """Parts that a click on the summary shows or hides."""
    return tag("details", tag("summary", summary), draw(parts), **attributes, **({"open": ""} if opened else {}))


def navigation(links: Iterable[Link]) -> Html:
    return tag("nav", *map(link, links), class_="jump", aria_label="Sections")


def tiles(figures: Iterable[tuple[str, str, str]]) -> Html:
    """A row of large figures, each given with its label and its tone."""
    drawn = (tag("div", tag("b", figure), label, class_=tone) for figure, label, tone in figures)
    return tag("div", *drawn, class_="tiles")


def copyable(command: str) -> Html:
    return Html(f'<div class="command"><code>{escaped(command)}</code></div>')


def page(title: str, blocks: Iterable[Part], *, scripted: bool = True) -> str:
    """A whole page. The end tags that HTML lets one omit are omitted, so that more can be appended to its body."""
    policy, script = _POLICY, ""
    if scripted:
        code = _asset("page.js")
        digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
        policy += f";script-src 'sha256-{digest}';frame-src blob:;object-src blob:"
        script = f"<script>{code}</script>"
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{GENERATOR}'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"{tag('title', title)}<style>{_asset('page.css')}</style>{script}</head>"
        f"<body>{tag('main', tag('h1', title), draw(blocks))}\n"
    )


def _asset(name: str) -> str:
    """A file beside this one. A browser hashes a script after it has evened out the line ends."""
    return (pkgutil.get_data(__name__, name) or b"").decode().replace("\r\n", "\n")


def _table_cell(content: Cell) -> Html:
    """A table cell. One of a few words, such as "held 3 of 3", stays on one line."""
    is_short = isinstance(content, str) and " " in content and len(content) <= 14
    return tag("td", cell(content), class_="short") if is_short else tag("td", cell(content))


def cell(content: Cell) -> str:
    return link(content) if isinstance(content, Link) else content


def _block(block: Block) -> Html:
    if isinstance(block, Heading):
        return tag("h2", block.text)
    if isinstance(block, Paragraph):
        return tag("p", block.text)
    if isinstance(block, Bullets):
        return tag("ul", *(tag("li", line) for line in block.lines))
    if isinstance(block, Table):
        return table(block.header, block.rows)
    return _card(block)


def _card(card: Card) -> Html:
    quotes = (
        tag("blockquote", cell(each.source), ": ", each.text, " ", tag("span", each.remark, class_="soft"))
        for each in card.quotes
    )
    return tag(
        "div", tag("p", tag("b", card.title)), tag("p", card.detail, class_="soft"), *quotes, class_=f"card {card.tone}"
    )
