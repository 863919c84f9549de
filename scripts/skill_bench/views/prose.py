"""Renders an answer's Markdown. HTML in it stays text, and its links and pictures are shown but never followed."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from ..formats.tables import cells, is_rule
from .html import Html
from .text import printable

_FENCE = re.compile(r" {0,8}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6} +")
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,}) *$")
_ITEM = re.compile(r"( *)(?:[-*+]|(\d{1,9})[.)]) +")
_QUOTED = re.compile(r" {0,3}&gt; ?")
_INLINE = re.compile(
    r"`(?P<code>[^`\n]{1,1000})`|\*\*(?P<b>[^\s*][^\n]{0,500}?)\*\*"
    r"|\*(?<![\w*]\*)(?P<i>[^\s*][^*\n]{0,300})(?<!\s)\*(?![\w*])"
    r"|\[(?P<label>[^\[\]\n]{1,300})\]\((?P<address>[^()\s]{1,1000})\)"
)
_MAX_INDENT = 12


def render(text: str) -> Html:
    """Headings, lists, tables, quotes, code and emphasis. A text that opens as JSON or markup is left as it is."""
    if text.lstrip().startswith(("{", "[{", '["', "[\n", "<")):
        return preformatted(text)
    return Html("".join(_blocks(escape(printable(text), quote=False).split("\n"))))


def preformatted(text: str) -> Html:
    return Html(f"<pre>\n{escape(printable(text), quote=False)}</pre>")


def _blocks(lines: list[str]) -> Iterator[str]:
    plain: list[str] = []
    remaining = iter(lines)
    for line in remaining:
        if not (fence := _FENCE.match(line)):
            plain.append(line)
            continue
        yield from _text_blocks(plain)
        plain, code = [], []
        for inner in remaining:
            if inner.strip().startswith(fence[1]) and not inner.strip(f" {fence[1][0]}"):
                break
            code.append(inner)
        yield "<pre>\n" + "\n".join(code) + "</pre>"
    yield from _text_blocks(plain)


def _text_blocks(lines: list[str]) -> Iterator[str]:
    for kind, group in groupby(lines, _kind):
        block = list(group)
        if kind == "heading":
            yield from (f"<h5>{_inline(_HEADING.sub('', line, count=1))}</h5>" for line in block)
        elif kind == "rule":
            yield "<hr>"
        elif kind == "list":
            yield f"<ul>{''.join(map(_item, block))}</ul>"
        elif kind == "quote":
            yield f"<blockquote>{_paragraph([_QUOTED.sub('', line, count=1) for line in block])}</blockquote>"
        elif kind == "table" and len(block) > 1 and is_rule(block[1]):
            rows = [_row(block[0], "th"), *(_row(line, "td") for line in block[2:])]
            yield f'<div class="scroll"><table>{"".join(rows)}</table></div>'
        elif kind:
            yield _paragraph(block)


def _kind(line: str) -> str:
    for kind, start in (("heading", _HEADING), ("rule", _RULE), ("list", _ITEM), ("quote", _QUOTED)):
        if start.match(line):
            return kind
    return "table" if "|" in line else "text" if line.strip() else ""


def _paragraph(lines: list[str]) -> str:
    return "<p>" + _inline("\n".join(lines)) + "</p>"


def _item(line: str) -> str:
    """A list item. It keeps the number that the answer gave it, since a wrong one may be the fault."""
    start = _ITEM.match(line)
    assert start
    styles = [f"margin-left:{min(len(start[1]), _MAX_INDENT) / 2}rem"] * bool(start[1])
    styles += [f"list-style:'{start[2]}. '"] * bool(start[2])
    style = f' style="{";".join(styles)}"' * bool(styles)
    return f"<li{style}>{_inline(line[start.end() :])}</li>"


def _row(line: str, name: str) -> str:
    return f"<tr>{''.join(f'<{name}>{_inline(cell)}</{name}>' for cell in cells(line))}</tr>"


def _inline(text: str) -> str:
    return _INLINE.sub(_span, text) if "*" in text or "`" in text or "](" in text else text


def _span(found: re.Match[str]) -> str:
    if found["address"]:
        return f'<u>{_inline(found["label"])}</u> <span class="soft small">({found["address"]})</span>'
    name = str(found.lastgroup)
    return f"<{name}>{found[name] if name == 'code' else _inline(found[name])}</{name}>"
