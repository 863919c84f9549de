"""Offline HTML pages, with no script, in which users' text stays text."""

import os
from collections.abc import Iterable, Sequence
from html import escape
from typing import Union
from urllib.parse import quote

from .blocks import Block, Bullets, Card, Cell, Heading, Link, Paragraph, Table
from .text import printable


class Html(str):
    """Markup. Any other string is escaped wherever it is put."""


_STYLE = """
:root{color-scheme:light dark;--ink:#1c2128;--soft:#59636e;--page:#fff;--card:#f6f8fa;--line:#d1d9e0;--link:#0a5cc2;
--pass:#1a7336;--pass-bg:#dcf7e3;--fail:#b81f2b;--fail-bg:#ffe6e4;--note:#855800;--note-bg:#fff3c8}
@media(prefers-color-scheme:dark){:root{--ink:#e6edf3;--soft:#9da7b3;--page:#0e1217;--card:#171d25;--line:#353d48;
--link:#6cb2ff;--pass:#5fd478;--pass-bg:#13301d;--fail:#ff8a84;--fail-bg:#3d1719;--note:#e5b94a;--note-bg:#352a0e}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:break-word}
main{max-width:62rem;margin:auto;padding:1.5rem 1rem 4rem}
h1{font-size:1.5rem;margin:0 0 .2rem}h2{font-size:1.1rem;margin:2rem 0 .6rem}h3{font-size:1rem;margin:1.2rem 0 .4rem}
p{margin:.5rem 0}a{color:var(--link)}ul{padding-left:1.2rem;margin:.5rem 0}li{margin:.2rem 0}.soft{color:var(--soft)}
.pass{--tone:var(--pass);--wash:var(--pass-bg)}.fail{--tone:var(--fail);--wash:var(--fail-bg)}
.pass_with_note{--tone:var(--note);--wash:var(--note-bg)}
.lead{font-size:1.15rem;font-weight:600;padding:.8rem 1rem;margin:1rem 0;border-radius:8px;
background:var(--wash,var(--card))}
.card{background:var(--card);border-left:4px solid var(--tone,var(--line));border-radius:6px;padding:.6rem .9rem;
margin:.6rem 0}
.card p{margin:.15rem 0}
blockquote{margin:.45rem 0 0;padding-left:.7rem;border-left:2px solid var(--line);font-size:.92em}
.scroll{overflow-x:auto}table{border-collapse:collapse;margin:.4rem 0;font-variant-numeric:tabular-nums}
th,td{text-align:left;vertical-align:top;padding:.35rem 1rem .35rem 0;border-bottom:1px solid var(--line)}
th{color:var(--soft);font-weight:600;font-size:.88em}.short{white-space:nowrap}
.chip{display:inline-block;min-width:2.9rem;margin:1px 3px 1px 0;padding:.15rem .35rem;border-radius:5px;
text-align:center;font-size:.88em;font-weight:600;text-decoration:none;color:var(--tone,var(--soft));
background:var(--wash,var(--card))}
pre{white-space:pre-wrap;background:var(--card);padding:.8rem;border-radius:6px;font-size:.88em;margin:.4rem 0}
svg{width:100%;max-width:34rem;display:block;font-size:13px;fill:var(--ink)}
svg line{stroke:var(--line)}svg .mark{stroke:var(--tone,var(--link));fill:var(--tone,var(--link));stroke-width:2.5}
svg .soft{fill:var(--soft)}svg line.zero{stroke:var(--soft)}
.muted{--tone:var(--soft)}main:has(.board){max-width:76rem}.board td{white-space:nowrap}
.board td a{display:block;width:max-content;max-width:min(34vw,28rem);white-space:normal;text-decoration:none;
color:inherit}
.board td a:hover,.board td:first-child a{color:var(--link)}.board td a:hover{text-decoration:underline}
.sheet{display:none}.sheet:target{display:block;outline:0;position:fixed;inset:0;overflow:auto;background:var(--page)}
"""


def tag(name: str, *children: str, **attributes: object) -> Html:
    """An element with its children escaped. In attributes `class_` gives `class`, and other underscores hyphens."""
    written = ""
    for key, value in attributes.items():
        written += f' {key.rstrip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
    return Html(f"<{name}{written}>{''.join(map(_markup, children))}</{name}>")


def join(parts: Iterable[str]) -> Html:
    return Html("".join(map(_markup, parts)))


def _markup(part: str) -> str:
    return part if isinstance(part, Html) else escape(printable(part), quote=False)


def link(target: Link, **attributes: object) -> Html:
    """A relative link. Its target is quoted, so it can hold no scheme such as javascript:."""
    return tag("a", target.text, href=quote(target.target, "/#"), **attributes)


def file_link(text: str, path: str) -> Html:
    """A link to a file of any name, even one with a `#` or with bytes that are not UTF-8."""
    return tag("a", text, href=quote(os.fsencode(path)))


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Html:
    head = tag("tr", *(tag("th", name) for name in header))
    body = (tag("tr", *(_table_cell(cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head, *body), class_="scroll")


def draw(blocks: Iterable[Union[Block, Html]]) -> Html:
    return join(block if isinstance(block, Html) else _block(block) for block in blocks)


def page(title: str, blocks: Iterable[Union[Block, Html]]) -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none';style-src 'unsafe-inline'">"""
        f"{tag('title', title)}<style>{_STYLE}</style></head><body>{tag('main', tag('h1', title), draw(blocks))}"
        "</body></html>\n"
    )


def _table_cell(cell: Cell) -> Html:
    """A table cell. One of a few words, such as "held 3 of 3", stays on one line."""
    is_short = isinstance(cell, str) and " " in cell and len(cell) <= 14
    return tag("td", _cell(cell), class_="short") if is_short else tag("td", _cell(cell))


def _cell(cell: Cell) -> str:
    return link(cell) if isinstance(cell, Link) else cell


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
        tag("blockquote", _cell(each.source), ": ", each.text, " ", tag("span", each.remark, class_="soft"))
        for each in card.quotes
    )
    return tag(
        "div", tag("p", tag("b", card.title)), tag("p", card.detail, class_="soft"), *quotes, class_=f"card {card.tone}"
    )
