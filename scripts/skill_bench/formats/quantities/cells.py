"""The statements in a table: a label names a row, a column, or the two together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Optional

from ..tables import Row
from .following import following
from .labels import Fit, Label, Mention
from .prose import Statement
from .records import Table
from .tokens import Sentence, plain
from .values import Value
from .vocabulary import CHANGES, CONTRASTING, ELSEWHEN, SUPPOSING, WHOLE, words

_MAIN_COLUMNS = words("value amount count total actual current after now result new this latest final measured")
_SIDE_COLUMNS = (
    words("# id rank note notes comment comments details source unit units before last vs δ ∆ yoy mom qoq budget plan")
    | CHANGES
    | ELSEWHEN
    | SUPPOSING
    | {"baseline", "prev", "was", "formula", "calculation"}
)
_SHARE_COLUMNS = words("% share percent percentage pct")
_SCALE = re.compile(
    r"(?:\bin |\(|[$€£] ?|\b[A-Z]{3} )"
    r"(?:(?P<k>[kK]|thousands?|['’]?000s?)|(?P<m>MM?|mn?|millions?)|(?P<b>bn?|B|billions?))\b"
)
_TOTAL = re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(WHOLE))})(?![a-z])", re.IGNORECASE)
_SAMPLE_ROWS = 3  # enough to show a grader that a column has many values
_FACTORS = {"k": 1e3, "m": 1e6, "b": 1e9}
_WORD = re.compile(r"[^\W_]+|[#%∆]")


class Cells:
    """Reads one table for one label."""

    def __init__(self, table: Table, label: Label, decimal_comma: bool) -> None:
        self.table, self.label, self.decimal_comma = table, label, decimal_comma

    def crossing(self, column: Label) -> Iterator[Statement]:
        """Where the label and `column` meet. Either may name the row, since a writer may turn a table."""
        for across, down in ((self.label, column), (column, self.label)):
            columns = self._columns(down)
            for row in self.table.rows if columns else ():
                fits = [fit for cell in row if (fit := across.fit_of_name(cell)) is not None]
                for at, fit in columns.items() if fits else ():
                    yield self._statement(row, at, max(fit, min(fits)))

    def statements(self) -> Iterator[Statement]:
        columns = self._columns(self.label)
        for place, row in enumerate(self.table.rows):
            is_total = bool(columns) and any(_TOTAL.search(cell) and len(cell.split()) <= 3 for cell in row[:2])
            if is_total or place < _SAMPLE_ROWS:
                for at, fit in columns.items():
                    yield replace(
                        self._statement(row, at, max(fit, self._fit_of_row(row, is_total))), is_whole=is_total
                    )
            if self.label.has_word_in(" ".join(row)):
                yield from self._named_row(row)
                yield from self._split_label(row, columns)

    def _fit_of_row(self, row: Row, is_total: bool) -> Fit:
        """A column has one value only in a table's total row, or in its only row."""
        if len(self.table.rows) > 1:
            return Fit.EXACT if is_total else Fit.UNSURE
        if not self.table.is_nested:
            return Fit.EXACT
        return Fit.ASIDE if _words(row[0]) & _SIDE_COLUMNS else Fit.QUALIFIED

    def _columns(self, label: Label) -> dict[int, Fit]:
        fits = {at: _fit_of_key(label, name) for at, name in enumerate(self.table.header)}
        return {at: fit for at, fit in fits.items() if fit is not None}

    def _named_row(self, row: Row) -> Iterator[Statement]:
        for at, cell in enumerate(row):
            fit = _fit_of_key(self.label, cell)
            if fit is None or (len(cell) > 3 and cell.lstrip("*~")[:1].isdigit() and fit is not Fit.EXACT):
                continue
            places = self._value_columns(row, at)
            for place in places:
                statement = self._statement(row, place, fit if len(places) == 1 else Fit.UNSURE)
                yield replace(statement, is_whole=bool(_words(cell) & WHOLE))

    def _split_label(self, row: Row, columns: dict[int, Fit]) -> Iterator[Statement]:
        """ "Q3 revenue" is row "Revenue" under "Q3", and "total cost" may be row "Total" under a heading "Cost"."""
        header, label = self.table.header, self.label
        for at, cell in enumerate(row[:3]):
            if not label.has_word_in(cell) or label.fit_of_name(cell) is Fit.EXACT:
                continue
            for place, name in enumerate(header):
                is_part = place != at and columns.get(place) is not Fit.EXACT and label.has_word_in(name)
                if is_part and label.fit_of_name(f"{_bare(cell)} {name}") is Fit.EXACT:
                    yield self._statement(row, place, Fit.EXACT)
            if any(label.fit_of_name(f"{cell} {above}") is Fit.EXACT for above in self.table.context[:2]):
                places = self._value_columns(row, at)
                yield from (self._statement(row, place, Fit.QUALIFIED) for place in places if len(places) == 1)

    def _value_columns(self, row: Row, name: int) -> Sequence[int]:
        """The cells that may hold a named row's value: those with figures, less changes, targets and shares."""
        header = self.table.header
        titles = [_words(header[at]) if at < len(header) else set() for at in range(len(row))]
        end = next((at for at in range(name + 1, len(row)) if titles[at] and titles[at] == titles[name]), len(row))
        if name + 1 < end and titles[name + 1] == {"value"}:
            return [name + 1]
        filled = [at for at in range(name + 1, end) if self._value(row[at])]
        filled = filled or [at for at in range(name) if self._value(row[at]) and not titles[at] & _SIDE_COLUMNS]
        shunned = _SIDE_COLUMNS if self.label.is_share else _SIDE_COLUMNS | _SHARE_COLUMNS
        wanted = _SHARE_COLUMNS if self.label.is_share else _MAIN_COLUMNS
        filled = [at for at in filled if not titles[at] & shunned] or (filled if len(row) == 2 else [])
        return [at for at in filled if titles[at] & wanted] or filled

    def _value(self, cell: str) -> Optional[Value]:
        link = following(Sentence(f": {cell[:300]}", self.decimal_comma), Mention(0, 0, Fit.EXACT), self.label)
        return link.value if link and link.fit < Fit.UNSURE else None

    def _statement(self, row: Row, at: int, fit: Fit) -> Statement:
        header = self.table.header
        value = self._value(row[at]) if at < len(row) else None
        captions = (*header[at : at + 1], *row[:1], *header[:1], *self.table.context[:1])
        scale = next(filter(None, map(_SCALE.search, captions)), None)
        if value and scale and scale.lastgroup and value.figure.unit != "%" and value.figure.step <= 1:
            value = replace(value, figure=replace(value.figure, other=value.figure.value * _FACTORS[scale.lastgroup]))
        pairs = [(name, cell) for place, (name, cell) in enumerate(zip(header, row)) if place < 3 or place == at]
        quote = " | ".join(f"{name}: {cell[:60]}" if name else cell[:60] for name, cell in pairs if name or cell)
        return Statement(value, fit, plain(quote))


def _fit_of_key(label: Label, text: str) -> Optional[Fit]:
    """As `fit_of_name`, but a key with another noun or a contrast is another quantity: "Revenue growth"."""
    fit = label.fit_of_name(text)
    if fit is not Fit.QUALIFIED:
        return fit
    extra = {word for word in _words(_bare(text)) if not label.has_word_in(word)}
    return Fit.UNSURE if extra & (CONTRASTING | _SIDE_COLUMNS - {"#"} | {"per", "margin", "share"}) else fit


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _bare(name: str) -> str:
    return name.partition("(")[0]
