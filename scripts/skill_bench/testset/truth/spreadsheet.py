"""Reads a CSV as spreadsheets save it: any usual separator or encoding, with title, blank and footnote rows."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Optional

from ...errors import BenchError
from ...formats.documents import decode
from ...model import Input
from ..fields import did_you_mean
from ..input_files import size_of
from .cells import read_cell

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 50  # rows
_SAMPLE = 2**20  # characters
_ONE_COLUMN = "\x1f"  # a separator that no file uses
_SEPARATORS = ("\t", ";", ",", "|")
_INVISIBLE = re.compile("[\x1a\u061c\u200b\u200e\u200f\u202a-\u202e\ufeff]")  # end, direction and byte order marks


class CsvRow(NamedTuple):
    line: int
    cells: tuple[str, ...]
    length: int  # how many cells it had as written
    text: str  # as written, with line ends as \n


@dataclass(frozen=True, eq=False)  # hashed by identity, so that what is worked out from one can be cached
class CsvTable:
    """Every row is as wide as the header. `notes` say what was left out."""

    header: tuple[str, ...]
    rows: tuple[CsvRow, ...]
    separator: str
    notes: tuple[str, ...]
    header_length: int  # as written, with any blank cells at its end

    def column(self, name: str) -> int:
        matches = [index for index, title in enumerate(self.header) if _as_title(title) == _as_title(name)]
        if len(matches) > 1:
            raise BenchError(f"{len(matches)} columns are named {name!r}. Rename one.")
        if not matches:
            titles = ", ".join(self.header)[:200]
            hint = "" if name.isascii() or titles.isascii() else " If those look garbled, save the file as UTF-8."
            raise BenchError(f"no column {name!r} among: {titles}.{did_you_mean(name, frozenset(self.header)) or hint}")
        return matches[0]


def folded(text: str) -> str:
    """Text without its differences of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _as_title(text: str) -> str:
    return folded(text.replace("_", " "))


def read_sheet(file: Input, columns: Sequence[str]) -> CsvTable:
    """The table in a CSV. `columns` are those that the caller needs: they tell the header from a title above it."""
    if size_of(file) > MAX_BYTES:
        raise BenchError(f"larger than the limit of {MAX_BYTES // 2**20} MB. Use a Python function for this value.")
    text = _INVISIBLE.sub("", decode(file.read()))
    if "\0" in text:
        raise BenchError("this is not a CSV. Save the sheet as CSV UTF-8, or use a Python function.")
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # Excel's hint; its line stays, so that line numbers hold
    separator, header = _named_header(text, columns) or _likely_header(text)
    body = [row for row in _rows(text, separator, strict=True) if row.line > header.line]
    width = _extent(header)
    footnotes = _footnotes(body) if width > 1 else []
    left_out = {row.line: "a footnote" for row in footnotes}
    left_out.update({row.line: "the header again" for row in body if row.cells == header.cells})
    kept = [row for row in body if any(row.cells) and row.line not in left_out]
    notes = [f"line {line} is {what}, and was left out." for line, what in sorted(left_out.items())[:3]]
    if not columns and (number := next(filter(read_cell, header.cells), None)):
        raise BenchError(
            f"line {header.line} holds the number {number}, so it may be data or the header. "
            'Give the file a header, or count one of its columns by name instead of "*".'
        )
    rows = tuple(_fitted(row, width) for row in kept)
    return CsvTable(header.cells[:width], rows, separator, tuple(notes), header.length)


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[CsvRow]:
    """Yields the rows. Strict reading refuses an unclosed quote, which would swallow the rows after it."""
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            written = "".join(lines[line - 1 : reader.line_num]).rstrip("\n")
            yield CsvRow(line, tuple(cell.strip() for cell in cells), len(cells), written)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BenchError(f"line {line} cannot be read ({error}). Check its double quotes.") from None


def _top(text: str, separator: str) -> list[CsvRow]:
    return list(islice((row for row in _rows(text[:_SAMPLE], separator) if any(row.cells)), HEADER_WITHIN))


def _named_header(text: str, columns: Sequence[str]) -> Optional[tuple[str, CsvRow]]:
    wanted = {_as_title(name) for name in columns}
    candidates = [
        (separator, row)
        for separator in (_ONE_COLUMN, *_SEPARATORS)
        for row in _top(text, separator)
        if wanted and wanted <= {_as_title(cell) for cell in row.cells}
    ]
    # A title may be a column's name too, so a row of one cell is the last resort.
    return min(
        candidates, key=lambda found: (_extent(found[1]) == 1, found[1].line, -len(found[1].cells)), default=None
    )


def _likely_header(text: str) -> tuple[str, CsvRow]:
    """The separator that cuts most rows, and the first row of words that spans the table."""
    sample = re.sub(r"(?<=\d),(?=\d)", "", text[:_SAMPLE])  # a decimal comma may be in every row too
    separator = max(_SEPARATORS, key=lambda candidate: sum(len(row.cells) > 1 for row in _top(sample, candidate)))
    top = _top(text, separator)
    if not top:
        raise BenchError("the file has no rows.")
    width = _usual_width(top)
    spanning = next((row for row in top if _extent(row) >= width and sum(map(bool, row.cells)) > 1), None)
    if spanning and not all(read_cell(cell) for cell in spanning.cells):
        return separator, spanning
    return _ONE_COLUMN, _top(text, _ONE_COLUMN)[0]


def _usual_width(rows: Sequence[CsvRow]) -> int:
    """The commonest width above one."""
    widths = Counter(_extent(row) for row in rows if _extent(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def _extent(row: CsvRow) -> int:
    """The position, from 1, of the row's last filled cell."""
    return max((position for position, cell in enumerate(row.cells, 1) if cell), default=0)


def _footnotes(body: Sequence[CsvRow]) -> list[CsvRow]:
    """Lone remarks at the end, set off by a blank row."""
    footnotes: list[CsvRow] = []
    unconfirmed: list[CsvRow] = []
    for row in reversed(body):
        if not any(row.cells):
            footnotes += unconfirmed
            unconfirmed = []
        elif is_remark(row):
            unconfirmed.append(row)
        else:
            break
    return footnotes


def is_remark(row: CsvRow) -> bool:
    """Whether the row has words in its first cell and nothing else."""
    return _extent(row) == 1 and not read_cell(row.cells[0])


def _fitted(row: CsvRow, width: int) -> CsvRow:
    """The row, padded or cut to the header's width."""
    if len(row.cells) == width:
        return row
    if _extent(row) > width:
        raise BenchError(f"line {row.line} has more cells than the header. Quote any cell that holds the separator.")
    return row._replace(cells=(row.cells + ("",) * width)[:width])
