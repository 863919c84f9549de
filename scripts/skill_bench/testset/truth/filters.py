"""A truth's `where`: its conditions as tests of a row, with a remark wherever one may miss what was meant."""

import operator
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from ...errors import BenchError
from ..fields import did_you_mean, is_number
from .cells import read_cell
from .columns import numbers_in
from .dates import day_reader
from .spreadsheet import CsvRow, CsvTable, folded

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

Test = Callable[[CsvRow], bool]


def bare(text: str) -> str:
    """What is left of a value that was typed carelessly: "**Köln.**" gives "Koln", and "1.0" gives "1"."""
    if cell := read_cell(text):
        return f"{min(cell.values.values()).normalize()}{cell.unit}"
    letters = unicodedata.normalize("NFD", re.sub(r"[ *_`]", "", text).rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def row_test(sheet: CsvTable, name: str, condition: object, decimal: str, notes: list[str]) -> Test:
    if not isinstance(condition, dict):
        return _is_one_of(sheet, name, condition, decimal, notes)
    tests = [_comparison(sheet, name, word, operand, decimal, notes) for word, operand in condition.items()]
    return lambda row: all(test(row) for test in tests)


def _comparison(sheet: CsvTable, name: str, word: str, operand: object, decimal: str, notes: list[str]) -> Test:
    index, word = sheet.column(name), _OTHER_WORDS.get(word, word)
    if word == "is":
        return _is_one_of(sheet, name, operand, decimal, notes)
    if word == "not":
        is_one_of = _is_one_of(sheet, name, operand, decimal, notes)
        return lambda row: not is_one_of(row)
    if word == "contains" and isinstance(operand, str):
        part = folded(operand)
        if not any(part in folded(row.cells[index]) for row in sheet.rows):
            notes.append(f"no row contains {part!r} in {name!r}.")
        return lambda row: part in folded(row.cells[index])
    if word in _BOUNDS and is_number(operand):
        numbers, bound = numbers_in(sheet, index, decimal), Decimal(str(operand))
        notes += numbers.caveats(sheet.rows)
        if 0 < bound < 1 and any(row.cells[index].endswith("%") for row in sheet.rows):
            if all(value >= 1 for value in map(numbers.lenient, sheet.rows) if value):
                meant = f"{(bound * 100).normalize():f}"
                raise BenchError(f"{name!r} is in percent, and no cell is under 1%. For {meant}%, write {meant}.")
            notes.append(f"{name!r} is in percent, so the bound {bound} was taken as {bound}%.")
        return lambda row: (value := numbers.value(row)) is not None and _BOUNDS[word](value, bound)
    if word in _BOUNDS and isinstance(operand, str) and _ISO_DATE.fullmatch(operand):
        return _day_test(sheet, index, lambda day: _BOUNDS[word](day, operand))
    raise BenchError(
        f"'where' cannot use {word!r}: {operand!r}. It takes 'not', 'contains' with text, "
        f"and {', '.join(map(repr, _BOUNDS))} with a number or a date such as 2025-07-31."
    )


def _day_test(sheet: CsvTable, index: int, holds: Callable[[str], bool]) -> Test:
    day_of = day_reader(row.cells[index] for row in sheet.rows)

    def test(row: CsvRow) -> bool:
        text = row.cells[index]
        day = day_of(text)
        if text and not day:
            raise BenchError(f"line {row.line}: {text[:40]!r} is no sure date. Save dates as 2025-07-31.")
        return bool(day and holds(day))

    return test


def _is_one_of(sheet: CsvTable, name: str, given: object, decimal: str, notes: list[str]) -> Test:
    index = sheet.column(name)
    choices = given if isinstance(given, list) else [given]
    if any(isinstance(choice, (dict, list)) for choice in choices):
        raise BenchError(f"'where' must give {name!r} a value, a list of values, or an object of comparisons.")
    texts = {folded("" if choice is None else str(choice)) for choice in choices if not is_number(choice)}
    column = [row.cells[index] for row in sheet.rows]
    day_of = day_reader(column if any(map(_ISO_DATE.fullmatch, texts)) else ())
    forms = {cell: {folded(cell), day_of(cell) or folded(cell)} for cell in set(column)}
    matching = {cell for cell in forms if forms[cell] & texts}
    values = {Decimal(str(choice)) for choice in choices if is_number(choice)}
    if texts and _looks_merged(column) and "" not in texts:
        merged = f"{name!r} looks like merged cells, whose blank rows match no value. Fill them in."
        if index == 0:  # where a table's groups stand. Elsewhere it may as well be a column of occasional notes
            raise BenchError(merged)
        notes.append(merged)
    _remark_on_misses(name, texts, frozenset(form for both in forms.values() for form in both), notes)
    if not values:
        return lambda row: row.cells[index] in matching
    numbers = numbers_in(sheet, index, decimal)
    missing = values - set(map(numbers.lenient, sheet.rows))
    notes += [f"no row has {value} in {name!r}." for value in sorted(missing)]
    return lambda row: row.cells[index] in matching or numbers.value(row) in values


def _looks_merged(column: Sequence[str]) -> bool:
    """Whether each value stands once, above blank cells. That is how a spreadsheet saves merged cells."""
    filled = list(filter(None, column))
    return bool(filled) and bool(column[0]) and len(set(filled)) == len(filled) <= len(column) * 2 / 3


def _remark_on_misses(name: str, texts: set[str], present: frozenset[str], notes: list[str]) -> None:
    for text in sorted(texts - present):
        if _COMPARISON.match(text):  # taken as a value, it would match no row and give a count of 0
            raise BenchError(f'no row has {text!r} in {name!r}. To compare, write {{"above": 60}} or {{"not": "x"}}.')
        notes.append(f"no row has {text!r} in {name!r}.{did_you_mean(text, present)}")
    meant = set(map(bare, texts))
    for text in sorted(text for text in present - texts if bare(text) in meant):
        notes.append(f"{text!r} in {name!r} is nearly a value in 'where', but did not match. List it if it should.")


def worded(condition: object) -> str:
    words = {"not": "is not", "contains": "contains", "min": ">=", "max": "<=", "above": ">", "below": "<"}
    given = condition.items() if isinstance(condition, dict) else [("is", condition)]
    parts = [(_OTHER_WORDS.get(word, word), operand) for word, operand in given]
    return " and ".join(f"{words.get(word, word)} {_listed(operand)}" for word, operand in parts)


def _listed(operand: object) -> str:
    choices = operand if isinstance(operand, list) else [operand]
    return " or ".join("blank" if choice in ("", None) else str(choice) for choice in choices)
