"""Splits a text into its named values (`name: value` lines, table cells, CSV and JSON fields) and its other prose."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Optional

from ..formats.tables import TableRow, grid, has_bar, is_rule


@dataclass(frozen=True)
class NamedValue:
    """A value with the names that the layout gives it. Prose has none."""

    value: str
    source: str  # the line or sentence, for quoting
    row: str = ""  # what stands before the value: "Total" in "Total: 5"
    column: str = ""  # a table's heading, or a JSON key
    alone_in_row: bool = True
    alone_in_column: bool = True
    is_sentence: bool = False  # "The total is 5": only a verb ties the name to the value


_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\d)[*`]+|[*`]+(?!\d)|__")
_LEAD = re.compile(r"^(?:(?:[-+•]|#+|\d{1,2}[.)])\s+)+")
_SENTENCE_END = re.compile(r"(?<=[^.][.!?。])\s+")
_BETWEEN_PAIRS = re.compile(r"[,;|]\s|\s(?=[\w-]+=)|(?<=\d)\s{2,}(?=[^\W\d])")
_NAME = r"(?P<name>[^\W\d][^:=：]{0,80}?)"
_PAIR = re.compile(rf"{_NAME}(?:[:=：]|\.{{3,}}|\s\s|\t)\s*(?P<value>\S.*)")
_SENTENCE = re.compile(rf"{_NAME}\s(?:is|was|are|were|c[oa]mes? to)\s(?P<value>.+)")
_GAP = re.compile(r"\S(?:\s\s|\t)")
_SEPARATOR = re.compile(r"[,;]\S")
_CSV_HEADER = re.compile(r"[^\d\s][,;]\S|[,;][^\d\s]")
_DIGIT = re.compile(r"\d")


def parts(text: str) -> Iterator[NamedValue]:
    """The whole text as parts, in order, so that no figure in it is overlooked."""
    for block in _FENCE.split(text):
        data = _json(block)
        if data is not None:
            yield from _json_parts(data, "")
            continue
        lines = (line for line in block.split("\n") if not is_rule(line))
        for layout, run in groupby(lines, key=_layout):
            alike = list(run)
            yield from _table_parts(alike, layout) if layout else _line_parts(alike)


def _layout(line: str) -> str:
    """What separates the line's cells, if it may be a table's row."""
    if has_bar(line):
        return "|"
    if ": " in line or line.lstrip().startswith("{"):
        return ""
    return " " if _GAP.search(line.rstrip()) else "," if _SEPARATOR.search(line) else ""


def _table_parts(lines: Sequence[str], layout: str) -> Iterator[NamedValue]:
    rows = grid([_EMPHASIS.sub("", line) for line in lines]) if layout != "," or _CSV_HEADER.search(lines[0]) else []
    if not rows:
        yield from _line_parts(lines)
        return
    header, *body = rows
    if len(header) == 2 and _DIGIT.search(header[1]) and not re.search(r"[^\W\d]|^(?:19|20)\d\d$", header[1]):
        header, body = ("", ""), rows  # names and values, with no header above them
    for row in body:
        yield from _row_parts(header, row, " | ".join(row), is_only_row=len(body) == 1)


def _row_parts(header: TableRow, row: TableRow, source: str, is_only_row: bool, name: str = "") -> Iterator[NamedValue]:
    """A row is named by its first cell that opens with a letter."""
    named_at = next((at for at, cell in enumerate(row) if cell[:1].isalpha()), None)
    values = [at for at, cell in enumerate(row) if at != named_at and _DIGIT.search(cell)]
    name = name if named_at is None else row[named_at]
    for at, cell in enumerate(row):
        yield NamedValue(cell, source, "" if at == named_at else name, header[at], values == [at], is_only_row)


def _line_parts(lines: Sequence[str]) -> Iterator[NamedValue]:
    for line in lines:
        data = _json(line)
        if data is not None:
            yield from _json_parts(data, "")
            continue
        for sentence in _SENTENCE_END.split(_LEAD.sub("", _EMPHASIS.sub("", line).strip(" \t|"))):
            pairs = [_pair(piece.strip(), sentence) for piece in _BETWEEN_PAIRS.split(sentence) if piece.strip()]
            if all(pair.row and not pair.is_sentence for pair in pairs):  # "rows=41 total=735"
                yield from pairs
            else:
                yield _pair(sentence, sentence)


def _pair(text: str, source: str) -> NamedValue:
    if match := _PAIR.fullmatch(text) or _SENTENCE.fullmatch(text):
        return NamedValue(match["value"], source, match["name"].strip(), is_sentence=match.re is _SENTENCE)
    return NamedValue(text, source)


def _json(text: str) -> Optional[object]:
    """Objects become tuples of pairs, which keeps a repeated key. Numbers stay as they are written."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        data: object = json.loads(text, object_pairs_hook=tuple, parse_float=_decimal, parse_int=str)
    except (ValueError, RecursionError):
        return None
    return data


def _decimal(digits: str) -> str:
    """An exponent says that the point is a decimal point, as it always is in JSON."""
    return f"{digits}e0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", digits) else digits


def _json_parts(data: object, key: str, is_only: bool = True) -> Iterator[NamedValue]:
    if isinstance(data, list):
        for entry in data:
            yield from _json_parts(entry, key, len(data) == 1)
    elif isinstance(data, tuple):
        flat = [(name, value) for name, value in data if isinstance(value, str)]
        header, row = tuple(name for name, _ in flat), tuple(value for _, value in flat)
        for part in _row_parts(header, row, "", is_only, key):
            source = f"{part.column}: {part.value.removesuffix('e0')}"
            yield NamedValue(part.value, source, part.row, part.column, part.alone_in_row, is_only)
        for name, value in data:
            if isinstance(value, (list, tuple)):
                yield from _json_parts(value, name)
    elif isinstance(data, str):
        yield NamedValue(data, f"{key}: {data}", column=key, alone_in_column=False)
