"""Puts answers and files into a page, so that it can be sent on its own. Whatever is cut or left out says so."""

import base64
import csv
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Union

from ..formats.documents import MAX_BYTES, document_text, is_binary_name
from ..formats.secrets import is_secret_file, mask
from ..formats.tables import separator_of
from . import html, marks, prose
from .html import Html, remark, tag
from .marks import Mark

MAX_FILE_BYTES, MAX_PAGE_BYTES = 5_000_000, 30_000_000
MAX_CHARACTERS, MAX_ROWS = 200_000, 500
_AROUND_A_QUOTE = 2_000
_OFFICE = (".docx", ".xlsx", ".pptx")  # shown as their text alone
_PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}
# The frame's sandbox and the page's policy stop scripts and requests. Hints such as preconnect escape both.
_REACHES_OUT = re.compile(r"<(?=(?:link|meta|base|i?frame|object|embed)[\s/>])", re.I)
_FRAME_START = "<!doctype html><style>a,area,form{pointer-events:none!important}</style>"


def pane(text: str, quotes: Sequence[Mark] = (), render: Callable[[str], Html] = prose.render) -> tuple[Html, set[str]]:
    """A text in a box that scrolls, with its quotes marked, and the anchors of those that were found."""
    drawn = render(text) if len(text) <= MAX_CHARACTERS else _excerpts(text, quotes, render)
    marked, placed = marks.apply(drawn, quotes)
    return Html(f'<div class="pane" tabindex="0">{marked or remark("Empty.")}</div>'), placed


def _excerpts(text: str, quotes: Sequence[Mark], render: Callable[[str], Html]) -> Html:
    """The start of a long text, and what stands around each later quote."""
    parts, position = [render(text[:MAX_CHARACTERS])], MAX_CHARACTERS
    for start, end in sorted(span for each in quotes for span in marks.locate(text, each.quote)):
        if end > position:
            parts += [remark("[cut]"), prose.preformatted(text[start - _AROUND_A_QUOTE : end + _AROUND_A_QUOTE])]
            position = end + _AROUND_A_QUOTE
    said = remark(f"Of {len(text):,} characters, the first {MAX_CHARACTERS:,} are shown, and any later quote.")
    return html.join([said, *parts, said])


class Embedder:
    """Draws the files of one page, until its room is used up."""

    def __init__(self) -> None:
        self._room = MAX_PAGE_BYTES

    def file(
        self,
        name: str,
        source: Union[Path, bytes],
        redact: Callable[[str], str],
        *,
        link: str = "",
        quotes: Sequence[Mark] = (),
        opened: bool = True,
    ) -> tuple[Html, set[str]]:
        """A file under its name, and the anchors of the quotes found in it. `link` is given if it is not all shown."""
        if is_secret_file(name):
            return remark(f"{name}: withheld, since such a file holds secrets."), set()
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        body, placed = remark(f"Not shown: it is over {MAX_BYTES // 10**6} MB."), set[str]()
        is_cut = False
        if size <= MAX_BYTES:
            data = source if isinstance(source, bytes) else source.read_bytes()
            if (text := document_text(name, data)) is None:
                body = _binary(name, data)
            else:
                text = redact(mask(text))
                body, placed = _text_body(name, text, size, quotes)
                is_cut = len(text) > MAX_CHARACTERS or (_is_table(name) and len(_rows(text)[1:]) > MAX_ROWS)
        if len(body) > self._room:
            body, placed = remark(f"Not shown: a page holds {MAX_PAGE_BYTES // 10**6} MB of files."), set()
        else:
            self._room -= len(body)
        summary = html.join([redact(name), tag("span", f" {_size(size)}", class_="soft")])
        is_whole = not (is_cut or body.startswith("<p") or size > MAX_FILE_BYTES or name.lower().endswith(_OFFICE))
        original = [remark(html.file_link("The file, in the workspace", link))] if link and not is_whole else []
        return html.folded(summary, body, *original, opened=opened or bool(placed), class_="file"), placed


def _is_table(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv"))


def _text_body(name: str, text: str, size: int, quotes: Sequence[Mark]) -> tuple[Html, set[str]]:
    suffix = PurePosixPath(name).suffix.lower()
    if _is_table(name):
        return pane(text, quotes, lambda rows: _table(rows, whole=bool(quotes)))
    source, placed = pane(text, quotes, prose.render if suffix == ".md" or is_binary_name(name) else prose.preformatted)
    if suffix not in (".html", ".htm", ".svg"):
        return source, placed
    if size > MAX_FILE_BYTES:
        preview = _too_large()
    elif suffix == ".svg":
        preview = _picture(name, "svg+xml", text.encode("utf-8", "replace"))
    else:
        content = _FRAME_START + _REACHES_OUT.sub("<br hidden ", text)
        frame = tag("template", tag("iframe", sandbox="", srcdoc=content, title=name))
        preview = html.join([frame, remark("Shown without its scripts, links or other files.")])
    return html.join([preview, html.folded("Source", source, opened=bool(placed))]), placed


def _binary(name: str, data: bytes) -> Html:
    is_webp = data.startswith(b"RIFF") and data[8:12] == b"WEBP"
    kind = "webp" if is_webp else next((kind for start, kind in _PICTURES.items() if data.startswith(start)), "")
    if not kind and not data.startswith(b"%PDF-"):
        return remark("Not shown: it is no picture, PDF, document or text that can be read.")
    if len(data) > MAX_FILE_BYTES:
        return _too_large()
    if kind:
        return _picture(name, kind, data)
    saved_as = tag("a", download=f"{PurePosixPath(name).stem}.pdf", class_="pdf").removesuffix("></a>")
    return Html(f'{saved_as} href="data:application/pdf;base64,{base64.b64encode(data).decode()}">Save the PDF</a>')


def _picture(name: str, kind: str, data: bytes) -> Html:
    start = tag("img", alt=name).removesuffix("></img>")
    return Html(f'{start} src="data:image/{kind};base64,{base64.b64encode(data).decode()}">')


def _rows(text: str) -> list[list[str]]:
    """The rows of delimited text, or none if it cannot be parsed."""
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator_of(text), strict=True))
    except csv.Error:
        return []


def _table(text: str, *, whole: bool) -> Html:
    """Delimited text as a table. With `whole`, rows past the limit follow as text, since a quote may be there."""
    if not (parsed := _rows(text)):
        return prose.preformatted(text)
    header, *rows = parsed
    table, rest = html.table(header, rows[:MAX_ROWS]), rows[MAX_ROWS:]
    if rest and whole:
        return html.join([table, prose.preformatted("\n".join(map(separator_of(text).join, rest)))])
    return (
        html.join([remark(f"The first {MAX_ROWS} rows; {len(rest):,} more are not shown."), table]) if rest else table
    )


def _too_large() -> Html:
    return remark(f"Not shown: it is over {MAX_FILE_BYTES // 10**6} MB.")


def _size(count: int) -> str:
    return f"{count} B" if count < 1000 else f"{count / 1000:,.0f} kB" if count < 10**6 else f"{count / 10**6:,.1f} MB"
