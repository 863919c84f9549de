"""Marks quotes in rendered text. As when a quote is verified, case, spacing and Markdown marks do not matter."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import NamedTuple, Optional

from .html import Html
from .text import printable

_TAG = re.compile(r"(<[^>]*>)")
_INLINE_TAG = re.compile(r"</?(?:b|i|u|code)>")
_WORD = re.compile(r"[^\W_]+")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|\u2026)\]?")
_END_WORDS = 4  # a quote that is not found whole is sought by this many words at each end


class Mark(NamedTuple):
    quote: str
    tone: str
    anchor: str = ""  # the id of the place where it starts
    title: str = ""


def apply(markup: Html, marks: Sequence[Mark]) -> tuple[Html, set[str]]:
    """The markup with each quote marked, and the anchors that it now holds. Where two overlap, the first shows."""
    if not marks:
        return markup, set()
    pieces = _TAG.split(markup)  # text and tags take turns
    texts = [" " * (not _INLINE_TAG.match(each)) if index % 2 else unescape(each) for index, each in enumerate(pieces)]
    whole = "".join(texts)
    spans = [(*span, mark) for mark in marks for span in locate(whole, mark.quote)]
    placed: set[str] = set()
    position = 0
    for index, text in enumerate(texts):
        end = position + len(text)
        if index % 2 == 0 and (inside := [span for span in spans if span[0] < end and span[1] > position]):
            shifted = [(max(start - position, 0), min(stop, end) - position, mark) for start, stop, mark in inside]
            pieces[index] = "".join(_marked(text, shifted, placed))
        position = end
    return Html("".join(pieces)), placed


def locate(text: str, quote: str) -> list[tuple[int, int]]:
    """Where each part of a quote stands, in order. Its parts lie between ellipses."""
    spans: list[tuple[int, int]] = []
    for part in filter(None, map(str.strip, _ELLIPSIS.split(quote))):
        after = spans[-1][1] if spans else 0
        start = text.find(part, after)
        end = start + len(part)
        is_whole = start >= 0 and not (text[start - 1 : start].isdigit() or text[end : end + 1].isdigit())
        if span := (start, end) if is_whole else _by_words(text, part, after):
            spans.append(span)
    return spans


def _by_words(text: str, quote: str, after: int) -> Optional[tuple[int, int]]:
    words, wanted = list(_WORD.finditer(text, after)), _WORD.findall(quote.casefold())
    flat = f" {' '.join(word[0].casefold() for word in words)} "

    def span(part: Sequence[str]) -> Optional[tuple[int, int]]:
        at = flat.find(f" {' '.join(part)} ") if part else -1
        first = flat.count(" ", 0, at)
        return (words[first].start(), words[first + len(part) - 1].end()) if at >= 0 else None

    if found := span(wanted):
        return found
    head, tail = span(wanted[:_END_WORDS]), span(wanted[-_END_WORDS:])
    if head and tail and head[0] < tail[1] <= head[0] + 3 * len(quote) + 200:  # such as a link's address between
        return head[0], tail[1]
    return None


def _marked(text: str, spans: Sequence[tuple[int, int, Mark]], placed: set[str]) -> Iterator[str]:
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    for start, end in zip(edges, edges[1:]):
        piece = escape(text[start:end], quote=False)
        for mark in (mark for first, last, mark in spans if first <= start and end <= last):
            if mark.anchor not in placed or not piece.startswith("<"):
                identity = f' id="{mark.anchor}"' * bool(mark.anchor and mark.anchor not in placed)
                piece = f'<mark class="{mark.tone}"{identity} title="{escape(printable(mark.title))}">{piece}</mark>'
                placed.add(mark.anchor)
        yield piece
