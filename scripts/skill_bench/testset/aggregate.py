"""A true value from a CSV: one aggregate of one column, over the rows that a filter keeps."""

import operator
import re
import statistics
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Optional

from ..errors import BenchError
from ..model import Truth
from .columns import numbers_in
from .fields import did_you_mean, is_number
from .spreadsheet import Row, Sheet, folded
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
_BOUNDS: Mapping[str, Callable[[Any, Any], bool]] = {
    "min": operator.ge,
    "max": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}
_OTHER_WORDS = {
    **dict.fromkeys(("==", "eq", "equals", "in"), "is"),
    **dict.fromkeys(("!=", "ne", "not_in"), "not"),
    **dict.fromkeys((">=", "gte"), "min"),
    **dict.fromkeys(("<=", "lte"), "max"),
    **dict.fromkeys((">", "gt"), "above"),
    **dict.fromkeys(("<", "lt"), "below"),
}
_COMPARISON = re.compile(r"[<>]|[!=]=")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")

Test = Callable[[Row], bool]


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


def aggregate(sheet: Sheet, query: Query, file_name: str) -> tuple[Truth, list[str]]:
    """The value, and remarks on whatever was assumed or left out on the way."""
    notes = list(sheet.notes)
    rows = _selected(sheet, query, notes)
    value, used = _compute(sheet, query, rows, notes)
    subject = "rows" if query.column == ALL_ROWS else query.column
    source = f"{query.operation} of {subject} over {used:,} of {len(sheet.rows):,} rows of {file_name}"
    conditions = " and ".join(f"{name} {_worded(condition)}" for name, condition in query.where.items())
    return Truth(value, f"{source} where {conditions}" if conditions else source), notes


def _selected(sheet: Sheet, query: Query, notes: list[str]) -> list[Row]:
    tests = [_test(sheet, name, condition, query.decimal, notes) for name, condition in query.where.items()]
    if query.totals == "keep":
        return [row for row in sheet.rows if all(test(row) for test in tests)]
    indexes = [sheet.column(query.column)] if query.operation in _NUMERIC else range(len(sheet.header))
    totals = find_totals(sheet, tuple(indexes), query.decimal)
    dropped = {*totals.proven, *totals.unproven}
    if query.totals == "drop":
        dropped.update(totals.doubtful)
    else:
        proven, unproven, doubtful = ([row for row in kind if _may_pass(row, tests)] for kind in totals)
        remedy = 'Add "totals": "drop" or "totals": "keep" to the truth.'
        if unproven:
            raise BenchError(f"{_named(unproven)} looks like a totals row, but does not add up. {remedy}")
        if proven:
            notes.append(f'{_named(proven)} is a totals row, and was left out. Add "totals": "drop" to confirm.')
        if doubtful:
            notes.append(f"{_named(doubtful)} may be a totals row, but was counted as data. {remedy}")
    return [row for row in sheet.rows if row not in dropped and all(test(row) for test in tests)]


def _may_pass(row: Row, tests: Sequence[Test]) -> bool:
    try:
        return all(test(row) for test in tests)
    except BenchError:  # a totals row has its label where the filter looks for a date or a number
        return False


def _named(rows: Sequence[Row]) -> str:
    more = f", like {len(rows) - 1} more," if len(rows) > 1 else ""
    return f"line {rows[0].line} ({', '.join(filter(None, rows[0].cells))[:60]}){more}"


def _compute(sheet: Sheet, query: Query, rows: Sequence[Row], notes: list[str]) -> tuple[float, int]:
    """The value, and how many rows went into it. Blank cells go into nothing, as in a spreadsheet."""
    if query.column == ALL_ROWS:
        return float(len(rows)), len(rows)
    index = sheet.column(query.column)
    if query.operation in _NUMERIC:
        values = numbers_in(sheet, index, query.decimal).values(rows, notes)
        if not values:
            raise BenchError(" ".join([f"no row gives a number in {query.column!r}. Check 'where'.", *notes]))
        return float(_NUMERIC[query.operation](values)), len(values)
    texts = [row.cells[index] for row in rows if row.cells[index]]
    if query.operation == "count":
        return float(len(texts)), len(texts)
    spellings = set(texts)
    distinct = {folded(text) for text in spellings}
    if len(distinct) < len(spellings):
        notes.append(f"values of {query.column!r} that differ only in case or spacing were counted as one.")
    if len(set(map(_bare, distinct))) < len(distinct):
        notes.append(f"values of {query.column!r} that differ only in accents or a full stop were counted apart.")
    return float(len(distinct)), len(texts)


def _bare(text: str) -> str:
    """What is left of a value that was typed carelessly: "Köln." gives "Koln"."""
    letters = unicodedata.normalize("NFD", text.rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _test(sheet: Sheet, name: str, condition: object, decimal: str, notes: list[str]) -> Test:
    if not isinstance(condition, dict):
        return _is_one_of(sheet, name, condition, decimal, notes)
    tests = [_comparison(sheet, name, word, operand, decimal, notes) for word, operand in condition.items()]
    return lambda row: all(test(row) for test in tests)


def _comparison(sheet: Sheet, name: str, word: str, operand: object, decimal: str, notes: list[str]) -> Test:
    index, word = sheet.column(name), _OTHER_WORDS.get(word, word)
    if word == "is":
        return _is_one_of(sheet, name, operand, decimal, notes)
    if word == "not":
        is_one_of = _is_one_of(sheet, name, operand, decimal, notes)
        return lambda row: not is_one_of(row)
    if word == "contains" and isinstance(operand, str):
        part = folded(operand)
        return lambda row: part in folded(row.cells[index])
    if word in _BOUNDS and is_number(operand):
        numbers, bound = numbers_in(sheet, index, decimal), Decimal(str(operand))
        return lambda row: (value := numbers.value(row)) is not None and _BOUNDS[word](value, bound)
    if word in _BOUNDS and isinstance(operand, str) and _ISO_DATE.fullmatch(operand):
        return lambda row: (day := _day(row, index)) is not None and _BOUNDS[word](day, operand)
    raise BenchError(
        f"'where' cannot use {word!r}: {operand!r}. It takes 'not', 'contains' with text, "
        f"and {', '.join(map(repr, _BOUNDS))} with a number or a date such as 2025-07-31."
    )


def _day(row: Row, index: int) -> Optional[str]:
    """Only year-first dates are compared: 03/04/2025 is March in one country and April in another."""
    text = row.cells[index]
    day = re.sub("[/.]", "-", text[:10])
    if text and not _ISO_DATE.match(day):
        raise BenchError(f"line {row.line}: {text[:40]!r} is not a date like 2025-07-31. Use a Python function.")
    return day or None


def _is_one_of(sheet: Sheet, name: str, given: object, decimal: str, notes: list[str]) -> Test:
    index = sheet.column(name)
    choices = given if isinstance(given, list) else [given]
    if any(isinstance(choice, (dict, list)) for choice in choices):
        raise BenchError(f"'where' must give {name!r} a value, a list of values, or an object of comparisons.")
    texts = {folded("" if choice is None else str(choice)) for choice in choices if not is_number(choice)}
    present = frozenset(map(folded, {row.cells[index] for row in sheet.rows}))
    for text in sorted(texts - present):
        if _COMPARISON.match(text):  # taken as a value, it would match no row and give a count of 0
            raise BenchError(f'no row has {text!r} in {name!r}. To compare, write {{"above": 60}} or {{"not": "x"}}.')
        notes.append(f"no row has {text!r} in {name!r}.{did_you_mean(text, present)}")
    meant = set(map(_bare, texts))
    for text in sorted(text for text in present - texts if _bare(text) in meant):
        notes.append(f"{text!r} in {name!r} is nearly a value in 'where', but did not match. List it if it should.")
    values = {Decimal(str(choice)) for choice in choices if is_number(choice)}
    if not values:
        return lambda row: folded(row.cells[index]) in texts
    numbers = numbers_in(sheet, index, decimal)
    return lambda row: folded(row.cells[index]) in texts or numbers.value(row) in values


def _worded(condition: object) -> str:
    words = {"not": "is not", "contains": "contains", "min": ">=", "max": "<=", "above": ">", "below": "<"}
    given = condition.items() if isinstance(condition, dict) else [("is", condition)]
    parts = [(_OTHER_WORDS.get(word, word), operand) for word, operand in given]
    return " and ".join(f"{words.get(word, word)} {_listed(operand)}" for word, operand in parts)


def _listed(operand: object) -> str:
    choices = operand if isinstance(operand, list) else [operand]
    return " or ".join("blank" if choice in ("", None) else str(choice) for choice in choices)
