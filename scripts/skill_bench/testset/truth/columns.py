"""A sheet's column as numbers. What could be read in two ways is refused, or at least remarked on."""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Optional

from ...errors import BenchError
from .cells import NO_VALUE, Cell, marks_shown, read_cell
from .spreadsheet import CsvRow, CsvTable

Cells = dict[str, Optional[Cell]]


class Numbers:
    """One column. All its cells share a decimal mark, which `decimal` gives where they do not show it."""

    def __init__(self, sheet: CsvTable, index: int, decimal: str) -> None:
        self._title = sheet.header[index]
        self._index = index
        self._cells = {text: read_cell(text) for text in {row.cells[index] for row in sheet.rows}}
        shown = {decimal} if decimal else marks_shown(self._cells.values())
        filled = [cell for text, cell in self._cells.items() if text.casefold() not in NO_VALUE]
        self.is_mostly_numbers = filled.count(None) * 2 <= len(filled) > 0
        self._is_mixed = len(shown) > 1
        self._is_assumed = not shown and sheet.separator == ","
        self._mark = shown.pop() if len(shown) == 1 else "." if self._is_assumed else None

    def lenient(self, row: CsvRow) -> Optional[Decimal]:
        """The value, if the cell surely has one."""
        cell = self._cell(row)
        if cell is None or (self._mark is None and cell.is_ambiguous):
            return None
        return cell.values.get(self._mark) if self._mark else next(iter(cell.values.values()))

    def value(self, row: CsvRow) -> Optional[Decimal]:
        """A row's number, or None if its cell is blank. Any other cell that has no sure value is refused."""
        text, value = row.cells[self._index], self.lenient(row)
        if text.casefold() in NO_VALUE:
            return None
        where = f"line {row.line}: {text[:40]!r} in {self._title!r}"
        if self._cell(row) is None:
            raise BenchError(f"{where} is not a number. Correct it, or leave its row out with 'where'.")
        if self._is_mixed:
            raise BenchError(f"{self._title!r} has both decimal points and decimal commas. Use one kind.")
        if value is None and self._mark:
            raise BenchError(f"{where} does not fit the decimal mark {self._mark!r}. Correct one of them.")
        if value is None:
            raise BenchError(f'{where} can be read in two ways. Add "decimal": "." or "decimal": "," to the truth.')
        return value

    def values(self, rows: Sequence[CsvRow], notes: list[str]) -> list[Decimal]:
        values = [value for row in rows if (value := self.value(row)) is not None]
        cells = self._distinct(rows)
        if mixture := self._mixture(cells):
            raise BenchError(f"{mixture} Choose one with 'where', or convert them.")
        for text, cell in cells.items():
            if text and not cell:
                notes.append(f"{text!r} in {self._title!r} was taken as no value, not as 0.")
        notes += self._assumption(cells)
        return values

    def caveats(self, rows: Sequence[CsvRow]) -> list[str]:
        """Notes on mixed units and an assumed decimal mark. A filter may hold several currencies to one bound."""
        cells = self._distinct(rows)
        return [*filter(None, [self._mixture(cells)]), *self._assumption(cells)]

    def _distinct(self, rows: Sequence[CsvRow]) -> Cells:
        return {row.cells[self._index]: self._cell(row) for row in rows}

    def _mixture(self, cells: Cells) -> str:
        units = sorted({cell.unit for cell in cells.values() if cell})
        if len([unit for unit in units if unit]) > 1 or units == ["", "%"]:
            return f"{self._title!r} mixes {' and '.join(unit or 'plain numbers' for unit in units)}."
        return ""

    def _assumption(self, cells: Cells) -> list[str]:
        doubtful = (text for text, cell in cells.items() if cell and cell.is_ambiguous)
        text = next(doubtful, None) if self._is_assumed else None
        if text is None:
            return []
        taken = (
            "comma in {!r} was taken to mark thousands" if "," in text else "point in {!r} was taken to mark decimals"
        )
        return [f'the {taken.format(text)}. Add "decimal": "." to confirm.']

    def _cell(self, row: CsvRow) -> Optional[Cell]:
        return self._cells[row.cells[self._index]]


@lru_cache(maxsize=16)
def numbers_in(sheet: CsvTable, index: int, decimal: str) -> Numbers:
    """A column as numbers. It is read once, however many true values and filters use it."""
    return Numbers(sheet, index, decimal)
