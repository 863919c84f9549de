"""Word, Excel and PowerPoint files as Markdown, so that every check reads them as it reads an answer."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Optional
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from .documents import Document
from .office_cells import Formats, column_number
from .office_links import note_addresses

MAX_UNPACKED_BYTES = 100_000_000
MAX_TAGS = 4_000_000
MAX_CHARACTERS = 20_000_000

_UNSEEN = ("del", "moveFrom", "Fallback", "rPh", "pPr")  # struck out, a second copy, a reading aid, or no text
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WIDEST_IN_WORD = 63  # columns
_OPEN, _CLOSE = "\x02", "\x03"
_ESCAPED = re.compile(r"_x(00(?!0[23])[0-9A-F]{2})_")  # how Excel stores a control character
_VALUE_START = re.compile(r"[-=\d]")

Rows = list[list[str]]


class _Unreadable(Exception):
    """Past a limit, or not what an office program writes."""


_FAULTS = (
    *(_Unreadable, zipfile.BadZipFile, zlib.error, ParseError),
    *(LookupError, ValueError, OverflowError, RuntimeError, EOFError, OSError),
)


def office_document(data: bytes) -> Optional[Document]:
    """An Office file as Markdown. None if any part is unreadable, since the rest could wrongly fail a check."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = _Package(archive)
            name = package.main_part()
            root = package.xml(name)
            read = {"document": _document, "workbook": _workbook, "presentation": _presentation}[root.tag]
            text = "\n\n".join(filter(str.strip, read(package, name, root)))
            return Document(text.replace(_OPEN, "").replace(_CLOSE, ""), partial(_unmarked, text), package.has_formula)
    except _FAULTS:
        return None


def _mark(markdown: str) -> str:
    """Wraps Markdown that we add, so that it can be taken out again, in two characters that XML cannot hold."""
    return f"{_OPEN}{markdown}{_CLOSE}" if markdown else ""


def _unmarked(text: str) -> str:
    return re.sub(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}", lambda mark: "\n\n" if " " in mark[0] else "", text)


class _LocalNames(TreeBuilder):
    """Drops namespaces, which differ between the strict and the usual flavour of each format."""

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        local = {_local(key): value for key, value in attrs.items()}
        if "id" in attrs:  # a slide has both id and r:id; the second is the one that names its part
            local.update((_local(key), value) for key, value in attrs.items() if key.endswith("}id"))
        return super().start(_local(tag), local)

    def end(self, tag: str) -> Element:
        return super().end(_local(tag))

    def doctype(self, *declaration: object) -> None:
        raise _Unreadable  # its entities could expand without limit


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class _Package:
    """The zip's parts, read within one budget. The sizes that a zip states are not trusted."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.names = set(archive.namelist())
        self.bytes_left, self.tags_left, self.characters_left = MAX_UNPACKED_BYTES, MAX_TAGS, MAX_CHARACTERS
        self.has_formula = False  # one without a result

    def xml(self, name: str) -> Element:
        if self.archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _Unreadable  # zipfile cannot unpack the other methods a piece at a time
        with self.archive.open(name) as part:
            data = part.read(self.bytes_left + 1)
        self.bytes_left -= len(data)
        self.tags_left -= data.count(b"<")
        if self.bytes_left < 0 or self.tags_left < 0:
            raise _Unreadable
        parser = XMLParser(target=_LocalNames())
        parser.feed(data)
        root: Element = parser.close()
        if not name.endswith(".rels") and any(sign in data for sign in (b"hyperlink", b"hlinkClick", b"HYPERLINK")):
            self.spend(note_addresses(root, self.targets(name, "hyperlink")))
        return root

    def spend(self, characters: int) -> None:
        """Counts text against the size limit, since one long string may be shown in a million cells."""
        self.characters_left -= characters
        if self.characters_left < 0:
            raise _Unreadable

    def main_part(self) -> str:
        usual = self.names & {"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"}
        return [*self.related("", "officeDocument").values(), *sorted(usual)][0]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by their ids."""
        folder, targets = posixpath.dirname(name), self.targets(name, kind).items()
        return {key: posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/") for key, target in targets}

    def targets(self, name: str, kind: str) -> dict[str, str]:
        folder, base = posixpath.split(name)
        index = posixpath.join(folder, "_rels", f"{base}.rels")
        return {
            link.attrib["Id"]: link.attrib["Target"]
            for link in (self.xml(index) if index in self.names else ())
            if link.get("Type", "").endswith(f"/{kind}")
        }


def _document(package: _Package, name: str, root: Element) -> Iterator[str]:
    yield from _blocks(root)
    yield from _charts(package, name)
    for kind in ("footnotes", "endnotes", "header", "footer"):
        for part in package.related(name, kind).values():
            yield from _blocks(package.xml(part))


def _presentation(package: _Package, name: str, root: Element) -> Iterator[str]:
    slides = package.related(name, "slide")
    for entry in root.iterfind("sldIdLst/sldId"):
        slide = slides[entry.attrib["id"]]
        yield from _blocks(package.xml(slide))
        yield from _charts(package, slide)
        for part in package.related(slide, "notesSlide").values():
            yield from _blocks(package.xml(part))


def _charts(package: _Package, name: str) -> Iterator[str]:
    """Each chart's titles, and the values that it plots: a row for each category, a column for each series."""
    for chart in map(package.xml, package.related(name, "chart").values()):
        yield from _blocks(chart)
        plotted = list(chart.iter("ser"))
        categories = next(filter(None, (_points(series, "cat") for series in plotted)), {})
        package.spend(3 * len(plotted) * len(categories))
        values = [_points(series, "val") for series in plotted]
        rows = [[label, *(points.get(index, "") for points in values)] for index, label in categories.items()]
        yield _table([["Category", *(series.findtext("tx//v", "") for series in plotted)], *rows])


def _points(series: Element, tag: str) -> dict[str, str]:
    """A chart series' points. Where categories have several levels, the first, which is the finest, is used."""
    first = next((level for level in series.iterfind(f"{tag}//*") if level.find("pt") is not None), Element(tag))
    return {point.get("idx", ""): point.findtext("v", "") for point in first.iterfind("pt")}


def _blocks(parent: Element, marker: str = "") -> Iterator[str]:
    """Paragraphs and tables, in order. Word and PowerPoint give both the same names."""
    for element in parent:
        if element.tag == "p":
            text = _text(element)
            yield _mark(_marker(element, marker)) + text if text.strip() else ""
        elif element.tag == "tbl":
            yield _table([_row(row) for row in _within(element, "tr")])
        elif element.tag == "sp":
            yield from _shape(element)
        elif element.tag not in _UNSEEN:
            yield from _blocks(element, marker)


def _row(row: Element) -> list[str]:
    """A table row's cells. A merged cell is padded out to its columns, so that values stay under headers."""
    cells = [""] * _columns(row.find("trPr/gridBefore"), 0)
    for cell in _within(row, "tc"):
        cells += [_text(cell)] + [""] * (_columns(cell.find("tcPr/gridSpan"), 1) - 1)
    return cells


def _columns(setting: Optional[Element], default: int) -> int:
    return default if setting is None else min(int(setting.get("val", default)), _WIDEST_IN_WORD)


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """The nearest descendants with a tag, since a content control may wrap a row or a cell."""
    for child in parent:
        yield from [child] if child.tag == tag else _within(child, tag)


def _shape(shape: Element) -> Iterable[str]:
    """The text of a slide's shape: a title if its placeholder says so, and by default bullets."""
    placeholder = shape.find("nvSpPr/nvPr/ph")
    role = "free" if placeholder is None else placeholder.get("type", "obj")
    return () if role == "sldNum" else _blocks(shape, {"title": "# ", "ctrTitle": "# ", "obj": "- "}.get(role, ""))


def _marker(paragraph: Element, default: str) -> str:
    settings = {setting.tag: setting.get("val", "") for setting in paragraph.iterfind("pPr/*")}
    style = settings.get("pStyle", "")
    if heading := re.fullmatch(r"(?i)title|heading ?([1-9])", style):
        return "#" * min(int(heading[1] or 1), 6) + " "
    if settings.keys() & {"numPr", "buChar", "buAutoNum"} or style.startswith(("ListBullet", "ListNumber")):
        return "- "
    return "" if "buNone" in settings and default == "- " else default


def _text(parent: Element) -> str:
    """An element's text. Runs are joined without a space, since a word may be split over several."""
    pieces = []
    for element in parent:
        if element.tag == "t":
            pieces.append(element.text or "")
        elif element.tag == "p":
            pieces.append(f"\n{_text(element)}\n")
        elif element.tag not in _UNSEEN:
            pieces.append(_BREAKS.get(element.tag) or _linked(element, _text(element)))
    return "".join(pieces)


def _linked(element: Element, text: str) -> str:
    address = element.get("address")
    return _mark("[") + text + _mark(f"]({address})") if address and text.strip() else text


def _table(rows: Sequence[Sequence[str]]) -> str:
    tidy = ([" ".join(cell.split()).replace("|", _mark("\\") + "|") for cell in row] for row in rows)
    filled = [cells for cells in tidy if any(cells)]
    if not filled:
        return ""
    width = max(map(len, filled))
    lines = [(filled[0] + [""] * width)[:width], [_mark("---")] * width, *filled[1:]]
    return "\n".join(_mark("| ") + _mark(" | ").join(cells) + _mark(" |") for cells in lines)


def _workbook(package: _Package, name: str, root: Element) -> Iterator[str]:
    cells = _Cells(package, name, root)
    sheets, charts = package.related(name, "worksheet"), package.related(name, "chartsheet")
    for sheet in root.iterfind("sheets/sheet"):
        yield _mark("# ") + sheet.get("name", "")
        if sheet.attrib["id"] not in charts:
            for rows in _stacked_tables(cells.islands(package.xml(sheets[sheet.attrib["id"]]))):
                header = _header_at(rows)
                yield from ("".join(title) for title in rows[:header])
                yield _table(rows[header:])


def _stacked_tables(islands: Iterable[Rows]) -> list[Rows]:
    """Splits a sheet into tables, at each blank row that a row of words follows. A totals row stays with its table."""
    tables: list[Rows] = []
    for rows in islands:
        header, *body = rows[_header_at(rows) :]
        is_headed = body and sum(map(bool, header)) > 1 and not any(map(_VALUE_START.match, header))
        if not tables or (is_headed and any(sum(map(bool, row)) > 1 for row in tables[-1])):
            tables.append([])
        tables[-1] += rows
    return tables


def _header_at(rows: Rows) -> int:
    """The position of a table's header, below any titles of one cell. A list of one column has none."""
    return next((index for index, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)


class _Cells:
    """Shows a workbook's cells. Dates and percentages follow their format; other numbers keep every digit."""

    def __init__(self, package: _Package, name: str, workbook: Element) -> None:
        self.package = package
        tables = map(package.xml, package.related(name, "sharedStrings").values())
        self.strings = [_text(entry) for table in tables for entry in table.iter("si")]
        self.formats = Formats(workbook, map(package.xml, package.related(name, "styles").values()))
        self.uncalculated = any(setting.get("fullCalcOnLoad") in ("1", "true") for setting in workbook.iter("calcPr"))

    def islands(self, sheet: Element) -> list[Rows]:
        """The runs of rows between blank ones, which are mostly not stored."""
        islands: list[Rows] = []
        number, last_filled = 0, -1
        for row in sheet.iter("row"):
            number = int(row.get("r", number + 1))
            if any(shown := self.row(row)):
                if number > last_filled + 1 or not islands:
                    islands.append([])
                islands[-1].append(shown)
                last_filled = number
        return islands

    def row(self, row: Element) -> list[str]:
        """A row's cells, with the empty ones put back so that each value stays under its header."""
        shown: list[str] = []
        for cell in row.iterfind("c"):
            if text := _ESCAPED.sub(lambda code: chr(int(code[1], 16)), self.cell(cell)):
                gap = max(0, column_number(cell.get("r", "")) - 1 - len(shown))
                self.package.spend(len(text) + 3 * gap)
                shown += [""] * gap + [_linked(cell, text)]
            elif "r" not in cell.attrib:
                shown.append("")
        return shown

    def cell(self, cell: Element) -> str:
        """A cell's text. A formula that a library saved with no result, or with 0 for one, is shown itself."""
        kind, value, formula = cell.get("t", "n"), cell.findtext("v"), cell.findtext("f")
        if not value or (formula and value == "0" and self.uncalculated):
            self.package.has_formula |= bool(formula) and not (value == "" and kind == "str")  # its result is ""
            return f"={formula}" if formula else _text(cell)
        if kind == "s":
            return self.strings[int(value)]
        if kind == "b":
            return "TRUE" if value == "1" else "FALSE"
        return self.formats.shown(float(value), cell.get("s", "0")) if kind == "n" else value
