"""A true value from a CSV: one aggregate of one column, over the rows that a filter keeps."""

import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ...errors import BenchError
from ...model import Truth
from .cells import NO_VALUE, read_cell
from .columns import numbers_in
from .filters import Test, bare, row_test, worded
from .misalignment import check_alignment, shared_shift
from .spreadsheet import CsvRow, CsvTable, folded, is_remark
from .totals import find_totals

ALL_ROWS = "*"
_NUMERIC: Mapping[str, Callable[[Sequence[Decimal]], Decimal]] = {
    "sum": lambda values: sum(values, Decimal(0)),
    "mean": lambda values: sum(values, Decimal(0)) / len(values),
    "median": statistics.median,
    "min": min,
    "max": max,
}
OPERATIONS = (*_NUMERIC, "count", "distinct")
_SHORTENED = re.compile(r"\d[.,]\d{1,5}E\+1[1-9]")  # how Excel saves a long number in a narrow column


@dataclass(frozen=True)
class Query:
    operation: str
    column: str
    where: Mapping[str, Any]
    decimal: str = ""  # "." or ",", where the file does not show it
    totals: str = ""  # "keep" or "drop" rows that look like totals; by default, drop only those that add up

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.column, *self.where) if name != ALL_ROWS)


def aggregate(sheet: CsvTable, query: Query, file_name: str) -> tuple[Truth, list[str]]:
    """The value, and remarks on whatever was assumed or left out on the way."""
    check_alignment(sheet)
    notes = [*sheet.notes, *shared_shift(sheet, query.columns)]
    rows = _selected(sheet, query, notes)
    value, used = _compute(sheet, query, rows, notes)
    subject = "rows" if query.column == ALL_ROWS else query.column
    source = f"{query.operation} of {subject} over {used:,} of {len(sheet.rows):,} rows of {file_name}"
    conditions = " and ".join(f"{name} {worded(condition)}" for name, condition in query.where.items())
    return Truth(value, f"{source} where {conditions}" if conditions else source), list(dict.fromkeys(notes))


def _selected(sheet: CsvTable, query: Query, notes: list[str]) -> list[CsvRow]:
    """The rows that pass the filter, less totals rows."""
    tests = [row_test(sheet, name, condition, query.decimal, notes) for name, condition in query.where.items()]
    if query.totals == "keep":
        return [row for row in sheet.rows if all(test(row) for test in tests)]
    indexes = [sheet.column(query.column)] if query.operation in _NUMERIC else range(len(sheet.header))
    totals = find_totals(sheet, tuple(indexes), query.decimal)
    dropped = {*totals.proven, *totals.unproven}
    if query.column != ALL_ROWS:  # a row that is blank there cannot change the value
        column = sheet.column(query.column)
        tests.append(lambda row: bool(row.cells[column]))
    proven, unproven, likely, doubtful = ([row for row in kind if _may_pass(row, tests)] for kind in totals)
    if query.totals == "drop":
        if (doubtful := likely + doubtful) and dropped:  # the author may have meant only the others
            notes.append(f"{_named(doubtful)} may be data, but was left out with the totals.")
        dropped.update(totals.likely, totals.doubtful)
    else:
        remedy = 'Add "totals": "drop" or "totals": "keep" to the truth.'
        if unproven:
            raise BenchError(f"{_named(unproven)} looks like a totals row, but does not add up. {remedy}")
        if likely:
            raise BenchError(f"{_named(likely)} may be data, or may belong to the totals. {remedy}")
        if proven:
            notes.append(f'{_named(proven)} is a totals row, and was left out. Add "totals": "drop" to confirm.')
        if doubtful:
            notes.append(f"{_named(doubtful)} may be a totals row, but was counted as data. {remedy}")
    return [row for row in sheet.rows if row not in dropped and all(test(row) for test in tests)]


def _may_pass(row: CsvRow, tests: Sequence[Test]) -> bool:
    try:
        return all(test(row) for test in tests)
    except BenchError:  # a totals row has its label where the filter looks for a date or a number
        return False


def _named(rows: Sequence[CsvRow]) -> str:
    more = f", like {len(rows) - 1} more," if len(rows) > 1 else ""
    return f"line {rows[0].line} ({', '.join(filter(None, rows[0].cells))[:60]}){more}"


def _compute(sheet: CsvTable, query: Query, rows: Sequence[CsvRow], notes: list[str]) -> tuple[float, int]:
    """The value, and how many rows went into it. Blank cells go into nothing, as in a spreadsheet."""
    if query.column == ALL_ROWS:
        notes += _stray_rows(sheet, rows, query)
        return float(len(rows)), len(rows)
    index = sheet.column(query.column)
    rows = [row for row in rows if row.cells[index]]
    texts = [row.cells[index] for row in rows]
    if query.operation != "count" and (shortened := next(filter(_SHORTENED.fullmatch, texts), None)):
        notes.append(f"{shortened!r} in {query.column!r} may have lost digits when the sheet was saved.")
    if query.operation in _NUMERIC:
        values = numbers_in(sheet, index, query.decimal).values(rows, notes)
        if not values:
            raise BenchError(" ".join([f"no row gives a number in {query.column!r}. Check 'where'.", *notes]))
        return float(_NUMERIC[query.operation](values)), len(values)
    spellings = set(texts)
    notes += _stray_rows(sheet, rows, query)
    for text in sorted(text for text in spellings if text.casefold() in NO_VALUE):
        notes.append(f"{text!r} in {query.column!r} was counted as a value. To skip it, use 'where'.")
    if query.operation == "count":
        return float(len(texts)), len(texts)
    distinct = {folded(text) for text in spellings}
    if len(distinct) < len(spellings):
        notes.append(f"values of {query.column!r} that differ only in case or spacing were counted as one.")
    if len(set(map(bare, distinct))) < len(distinct):
        notes.append(
            f"values of {query.column!r} that differ only in accents, spaces, marks or zeros were counted apart."
        )
    return float(len(distinct)), len(texts)


def _stray_rows(sheet: CsvTable, rows: Sequence[CsvRow], query: Query) -> list[str]:
    """Notes the counted rows that have words where the others have numbers.

    Such a row is refused if it is probably a remark or a header: it has one cell, comes first or follows a blank row.
    """
    width = len(sheet.header)
    columns = [numbers_in(sheet, index, query.decimal) for index in range(width)]
    numeric = [index for index, column in enumerate(columns) if column.is_mostly_numbers]

    def is_stray(row: CsvRow) -> bool:
        if any(row.cells[index].casefold() not in NO_VALUE for index in numeric):
            return not any(map(read_cell, row.cells))
        return is_remark(row) and (width > 2 or (width == 2 and row is sheet.rows[-1]))

    strays = list(filter(is_stray, rows))
    remedy = "If it is not data, count a column that only data fills, or use 'where'."
    next_lines = {row.line + row.text.count("\n") + 1 for row in sheet.rows} if strays else set()
    if query.totals != "keep" and (odd := [row for row in strays if is_remark(row) or row.line not in next_lines]):
        raise BenchError(f'{_named(odd)} does not look like data. {remedy} If it is, add "totals": "keep".')
    return [f"{_named(strays)} does not look like data, but was counted. {remedy}"] if strays else []
