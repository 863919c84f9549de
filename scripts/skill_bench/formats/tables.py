"""Table rows as cells: Markdown's, and those laid out inside a code block."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Optional

TableRow = tuple[str, ...]

_BAR = re.compile(r"[|│┃║](?<!\\.)")
_RULE_MARKS = "-:=+| \t─━═┼├┤┌┐└┘┬┴╞╡╪│"
_SAMPLE = 65_536  # characters from which a separator is chosen
_GAP = re.compile(r"\s{2,}|\t")


def has_bar(line: str) -> bool:
    return _BAR.search(line) is not None


def is_rule(line: str) -> bool:
    """Whether a line only draws a border, as the one under a table's header does."""
    return not line.strip(_RULE_MARKS) and any(mark in line for mark in "-=─━═")


def cells(line: str) -> TableRow:
    """The cells between a row's bars. The outer bars are optional, and `\\|` is a bar within a cell."""
    parts = _BAR.split(line.strip())
    if not parts[0]:
        parts = parts[1:]
    if parts and not parts[-1]:
        parts = parts[:-1]
    return tuple(part.strip().replace("\\|", "|") for part in parts)


def grid(lines: Sequence[str]) -> list[TableRow]:
    """Plain lines as a table, if one separator gives them all the same two or more cells. Else nothing."""
    lines = [line for line in lines if line.strip() and not is_rule(line)]
    if len(lines) < 2:
        return []
    for separator in "|\t;, ":
        rows = _split(lines, separator)
        if rows and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            return rows
    return []


def separator_of(text: str) -> str:
    """The separator that cuts the largest share of a CSV's rows into the same number of cells. Raises csv.Error.

    A tie goes to the tab, then the semicolon, since values hold those less often than commas.
    """

    def evenness(separator: str) -> float:
        widths = _widths(text[:_SAMPLE], separator)
        rows = Counter(width for width in widths if width > 1)
        return max(rows.values()) / len(widths) if rows else 0

    best = max("\t;,", key=evenness)
    return best if evenness(best) else ","


def _widths(text: str, separator: str) -> list[int]:
    return [len(row) for row in csv.reader(io.StringIO(text), delimiter=separator) if "".join(row).strip()]


def record_count(text: str) -> Optional[int]:
    """The rows of a CSV below its header, without blank ones and titles. None if it cannot be parsed."""
    try:
        widths = _widths(text, separator_of(text))
    except csv.Error:
        return None
    header = next((index for index, width in enumerate(widths[:5]) if width > 1), 0)
    return len(widths[header + 1 :])


def _split(lines: Sequence[str], separator: str) -> list[TableRow]:
    if separator == "|":
        return [cells(line) for line in lines]
    if separator == " ":
        rows = [tuple(_GAP.split(line.strip())) for line in lines]
        if len(rows[0]) == len(rows[1]) - 1 and lines[0].startswith(" "):  # the corner above the row names is empty
            rows[0] = ("", *rows[0])
        return rows
    if separator not in lines[0] or ": " in lines[0]:  # "Revenue: 1,200" is not two cells
        return []
    try:
        return [tuple(map(str.strip, row)) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    except csv.Error:
        return []
