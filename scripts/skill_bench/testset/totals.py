"""Totals rows, which would double a sum. They are known by their labels, and by whether they add up."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from .cells import read_cell
from .columns import Numbers, numbers_in
from .spreadsheet import Row, Sheet

_TOTAL = r"(?:grand |sub[- ]?)?(?:total[es]?|totaal|sum|summ[ea]|somme|gesamt(?:summe)?|razem|итого|合[计計]|总计)"
_SURE_LABEL = re.compile(rf"\W*(?:{_TOTAL}|average|mean)\W*", re.IGNORECASE)
_TOTAL_WORD = re.compile(rf"\b{_TOTAL}\b", re.IGNORECASE)
_ROUNDING = Decimal("0.011")


class Totals(NamedTuple):
    proven: list[Row]  # they look like totals, and add up
    unproven: list[Row]  # they look like totals, and do not add up
    doubtful: list[Row]  # probably data: a shop named "Total Wine", or a sum by chance


@lru_cache(maxsize=16)
def find_totals(sheet: Sheet, indexes: tuple[int, ...], decimal: str) -> Totals:
    """`indexes` are the columns in which a row may prove itself a total."""
    rows, totals = sheet.rows, Totals([], [], [])
    columns = (numbers_in(sheet, index, decimal) for index in indexes)
    if not rows:
        return totals
    labelled = {row.line for row in rows if _has_sure_label(row) or _TOTAL_WORD.search("\n".join(row.cells))}
    last = rows[-1]
    suspects = labelled | {last.line}
    adding_up = {line for column in columns for line in _lines_that_add_up(rows, suspects, column)}
    fullest = max(_filled(row) for row in rows)
    for row in (row for row in rows if row.line in suspects):
        is_labelled, adds_up, has_gaps = row.line in labelled, row.line in adding_up, _filled(row) < fullest
        if adds_up and (is_labelled or (has_gaps and _is_wordless(row))):
            totals.proven.append(row)
        elif _has_sure_label(row) or (is_labelled and has_gaps and row is last):
            totals.unproven.append(row)
        elif row is last and (is_labelled or (adds_up and len(rows) > 2)):
            totals.doubtful.append(row)
    return totals


def _lines_that_add_up(rows: Sequence[Row], suspects: set[int], column: Numbers) -> Iterator[int]:
    """A grand total equals all the data above it, and a subtotal the data since the last total."""
    everything = section = Decimal(0)
    for row in rows:
        value = column.lenient(row)
        if not value:
            continue
        if row.line in suspects and min(abs(value - everything), abs(value - section)) < min(
            _ROUNDING, abs(value) / 100
        ):
            section = Decimal(0)
            yield row.line
        else:
            everything += value
            section += value


def _has_sure_label(row: Row) -> bool:
    return bool(_SURE_LABEL.fullmatch(next(cell for cell in row.cells if cell)))


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _is_wordless(row: Row) -> bool:
    return all(read_cell(cell) for cell in row.cells if cell)
