"""Numbers as spreadsheets save them. The number must be all of the cell: nothing is picked out of text."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple, Optional

NO_VALUE = frozenset({"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"})

_CURRENCY = (
    r"[A-Z]{0,3}[$£¥฿\u20a0-\u20bf]|(?!MIO|MIL|MLN|MRD|BLN|TSD)[A-Z]{3}"
    r"|(?:kr|Rs|Rp|Fr|р|руб|грн|лв)\.?|zł|Kč|Ft|lei|RM?|[元円원]"
)
_UNIT = rf"{_CURRENCY}|%"
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) ?-|- ?({_CURRENCY})")
_CELL = re.compile(
    rf"(?P<before>[-+( ]*(?P<prefix>{_UNIT})?[-+( ]*)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    rf"(?P<after>[) ]*(?P<suffix>{_UNIT})?[-) ]*)"
)
_PLAIN = re.compile(r"-?[0-9]+(?:([.,])[0-9]{1,2})?")  # most cells, which can skip the rest
_LONGEST = 60
_LOOK_ALIKES = str.maketrans(
    "\u2212\u2013\u00a0\u202f\u2009\u2019０１２３４５６７８９．，－％￥￦", "--   '0123456789.,-%¥₩"
)
# For each decimal mark: digits in groups of three (or India's two), then a fraction.
_SHAPES = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{2,3}})*[{other}' ][0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}


class Cell(NamedTuple):
    """A cell's value under each decimal mark that it fits. "1,200" fits both, with two values."""

    values: dict[str, Decimal]
    unit: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def read_cell(text: str) -> Optional[Cell]:
    if len(text) > _LONGEST:
        return None
    if plain := _PLAIN.fullmatch(text):
        return Cell(dict.fromkeys(plain[1] or _SHAPES, Decimal(text.replace(",", "."))))
    text = " ".join(text.translate(_LOOK_ALIKES).split())
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return Cell(dict.fromkeys(_SHAPES, Decimal(0)), zero[1] or zero[2])
    found = _CELL.fullmatch(text)
    if not found:
        return None
    signs = re.sub(r"[^-+()]", "", found["before"] + found["after"])
    if signs not in ("", "+", "-", "()"):
        return None
    sign = "-" if signs in ("-", "()") else ""
    values = {
        mark: Decimal(
            sign + re.sub(rf"[^0-9{mark}]", "", found["digits"]).replace(",", ".") + (found["exponent"] or "")
        )
        for mark, shape in _SHAPES.items()
        if shape.fullmatch(found["digits"])
    }
    return Cell(values, (found["prefix"] or "") + (found["suffix"] or "")) if values else None


def marks_shown(cells: Iterable[Optional[Cell]]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {mark for cell in cells if cell and len(cell.values) == 1 for mark in cell.values}
