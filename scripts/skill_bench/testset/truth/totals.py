"""Finds totals rows, which would double a sum, by their labels and by whether they add up."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .cells import read_cell
from .columns import numbers_in
from .spreadsheet import CsvRow, CsvTable

_TOTAL = (
    r"(?:grand |sub[- ]?)?(?:total[est]?|totaal|sum|suma|(?:gesamt|zwischen)?summ[ea]|somme|(?:ins)?gesamt"
    r"|gesamtergebnis|razem|celkem|toplam|итого|всего|[合小总総][计計]|합계)"
)
_SURE_LABEL = re.compile(rf"\W*(?:{_TOTAL}|average|avg|mean|median|count)\W*", re.IGNORECASE)
_TOTAL_WORD = re.compile(rf"\b{_TOTAL}\b", re.IGNORECASE)
_CENT = Decimal("0.011")
_ROUNDING = Decimal("0.005")  # of the value: a total may be shown with fewer digits than its parts
_SMALL = 50  # a whole number up to this is often a sum by chance
_FOOT = 5  # rows

Entry = tuple[CsvRow, Decimal]


class Totals(NamedTuple):
    proven: list[CsvRow]  # they look like totals, and add up
    unproven: list[CsvRow]  # they look like totals, and do not add up
    likely: list[CsvRow]  # no label says so, but they add up several rows, have gaps, or follow the last total
    doubtful: list[CsvRow]  # probably data: a shop named "Total Wine", or the sum of two rows by chance


@lru_cache(maxsize=16)
def find_totals(sheet: CsvTable, indexes: tuple[int, ...], decimal: str) -> Totals:
    """Sorts out the rows that may be totals. `indexes` are the columns in which a row may add up."""
    rows, totals = sheet.rows, Totals([], [], [], [])
    labelled = {row.line for row in rows if has_total_label(row) or _has_total_word(row)}
    usual = [index for index in range(len(sheet.header)) if sum(not row.cells[index] for row in rows) * 2 <= len(rows)]

    def has_gaps(row: CsvRow) -> bool:
        return not all(row.cells[index] for index in usual)

    parts: dict[int, int] = {}  # for each line that adds up, how many rows it adds; 0 if only roughly
    beyond_chance = set()
    for entries in _columns(sheet, indexes, decimal):
        sums = dict(_sums_above(entries, labelled, has_gaps))
        if entries[-1][0].line in sums and not _may_be_chance(entries[-2][1], entries[-1][1]):
            beyond_chance.add(entries[-1][0].line)
        parts.update(sums)
        parts.update(_sum_below(entries))
    for row in (row for row in rows if row.line in labelled or row.line in parts):
        is_sure, is_labelled = has_total_label(row), row.line in labelled
        is_marked = is_sure or (has_gaps(row) and (is_labelled or _is_wordless(row)))
        is_in_foot = row is not rows[0] and row in rows[-_FOOT:]
        if (is_marked or is_labelled) and parts.get(row.line, 0) >= (1 if is_marked else 2):
            totals.proven.append(row)
        elif is_sure or (is_labelled and is_marked and row is rows[-1]):
            totals.unproven.append(row)
        elif row.line in parts or row is rows[-1] or ((is_marked or is_in_foot) and _TOTAL_WORD.search(_label(row))):
            is_likely = has_gaps(row) or parts.get(row.line, 0) > 2 or row.line in beyond_chance
            (totals.likely if is_likely else totals.doubtful).append(row)
    likely = {*totals.likely, *_after({*totals.proven, *totals.unproven}, rows)}
    return totals._replace(likely=sorted(likely), doubtful=[row for row in totals.doubtful if row not in likely])


def has_total_label(row: CsvRow) -> bool:
    """Whether the row's first filled cell is no more than a word such as "Total" or "Average"."""
    return bool(_SURE_LABEL.fullmatch(_label(row)))


def _after(totals: set[CsvRow], rows: Sequence[CsvRow]) -> Sequence[CsvRow]:
    """The few rows below the last total, if any. They are often a mean, a tax or a remark."""
    for count in range(min(_FOOT, len(rows) // 2 + 1, len(rows) - 1)):
        if rows[-1 - count] in totals:
            return rows[len(rows) - count :]
    return ()


def _columns(sheet: CsvTable, indexes: Sequence[int], decimal: str) -> Iterator[list[Entry]]:
    for index in indexes:
        numbers = numbers_in(sheet, index, decimal)
        entries = [(row, value) for row in sheet.rows if (value := numbers.lenient(row))]
        is_numbering = len(indexes) > 1 and [value for _, value in entries[:3]] == [1, 2, 3]
        if entries and not is_numbering:
            yield entries


def _sums_above(
    entries: Sequence[Entry], labelled: set[int], has_gaps: Callable[[CsvRow], bool]
) -> Iterator[tuple[int, int]]:
    """Yields the line of each row that equals all the data above it, or that since the last total, and its parts.

    The less a row looks like a total, the more rows it must add, since 100, 200, 300 is often just data.
    """
    everything = section = Decimal(0)
    in_all = in_section = 0
    for row, value in entries:
        miss, count = min((abs(value - everything), in_all), (abs(value - section), in_section))
        if miss <= abs(value) * _ROUNDING:
            is_last, is_odd = row is entries[-1][0], has_gaps(row)
            least = 1 if row.line in labelled else 2 if is_last or is_odd else 3
            is_chance = least == 3 and abs(value) <= _SMALL
            if count >= least and not is_chance and (miss < _CENT or (is_odd and row.line not in labelled)):
                section, in_section = Decimal(0), 0
                yield row.line, count if miss < _CENT else 0
                continue
        everything, section = everything + value, section + value
        in_all, in_section = in_all + 1, in_section + 1


def _may_be_chance(part: Decimal, total: Decimal) -> bool:
    """Whether both are small multiples of one unit, as in 100, 200, 300. 412, 323, 735 hardly happens by chance."""
    return (Fraction(part) / Fraction(total)).denominator <= _SMALL


def _sum_below(entries: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """Yields the first row's line, and the number of its parts, if it is the sum of all the others."""
    (row, total), rest = entries[0], entries[1:]
    if len(rest) > 1 and abs(total - sum(value for _, value in rest)) < min(_CENT, abs(total) * _ROUNDING):
        yield row.line, len(rest)


def _label(row: CsvRow) -> str:
    return next(cell for cell in row.cells if cell)


def _has_total_word(row: CsvRow) -> bool:
    return bool(_TOTAL_WORD.search("\n".join(row.cells)))


def _is_wordless(row: CsvRow) -> bool:
    return all(read_cell(cell) for cell in row.cells if cell)
