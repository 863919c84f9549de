"""The values that a case gives its answers grounds for: those in its texts, and plain summaries of its sheets."""

import math
import re
import statistics
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Optional

from ..errors import BenchError
from ..formats.documents import document_text
from ..formats.numbers import Figure, figures, uses_decimal_comma
from ..formats.quantities.tokens import folded
from ..model import Case, Input
from ..testset.truth.cells import marks_shown, read_cell
from ..testset.truth.spreadsheet import Sheet, read_sheet
from ..testset.truth.totals import find_totals

MAX_GROUPS = 60  # a column with more distinct values names single rows, not groups
MAX_COLUMNS = 40
_CROWD = 400  # no more values than this are ever compared with one figure
_LINES_KEPT = 20
_SHEET_SUFFIXES = (".csv", ".tsv")
_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d")
_MONTHS = "january february march april may june july august september october november december"
_WORD = re.compile(r"[^\W_]+")

Column = Sequence[Optional[float]]


class Pool:
    """Sizes without their signs, since "fell by 5" and "-5" are one fact."""

    def __init__(self, values: Iterable[float] = ()) -> None:
        self.values: list[float] = []
        self.add(values)

    def add(self, values: Iterable[float]) -> None:
        self.values = sorted({*self.values, *(abs(value) for value in values if math.isfinite(value))})

    def within(self, size: float, reach: float) -> Sequence[float]:
        start = bisect_left(self.values, size - reach)
        return self.values[start : min(bisect_right(self.values, size + reach), start + _CROWD)]

    def chance(self, size: float, step: float) -> float:
        """How likely an invented figure of about this size and precision is to match one of the other values."""
        reach = min(size / 2, step * 100)
        cells = {round(value / step) for value in self.within(size, reach)} - {round(size / step)}
        is_crowded = len(self.within(size, reach)) == _CROWD
        return 1 if is_crowded else len(cells) / max(2 * reach / step, 1)


@dataclass
class Summary:
    """What can be said of some rows without a further step. Shares are in percent."""

    sums: list[float] = field(default_factory=list)
    counts: set[float] = field(default_factory=set)
    amounts: Pool = field(default_factory=Pool)
    shares: Pool = field(default_factory=Pool)


class Grounds:
    """Everything known before the answer is read."""

    def __init__(self, case: Case) -> None:
        asked = [figure for text in (case.prompt, *case.replies) for figure in _figures(text)]
        truths = [item.truth.value for item in case.items if item.truth]
        told = [*asked, *_figures(case.ground_truth)]
        self.told_amounts = Pool([*truths, *(figure.value for figure in told)])
        self.told_shares = Pool([*truths, *(figure.value for figure in told if figure.unit == "%")])
        self.operands = Pool([*truths, *(figure.value for figure in asked if not figure.is_year)]).values
        self.lines: dict[float, list[str]] = defaultdict(list)  # where each value of the inputs stands
        self.titles: set[str] = set()
        self.unreadable: list[str] = []
        self.whole = Summary()
        self.groups: dict[str, Summary] = defaultdict(Summary)
        for file in case.inputs:
            self._add_input(file)
        self.inputs = Pool(self.lines)

    def groups_named(self, words: Sequence[str]) -> list[Summary]:
        names = (" ".join(words[at : at + length]) for at in range(len(words)) for length in (1, 2, 3))
        return [self.groups[name] for name in dict.fromkeys(names) if name in self.groups]

    def _add_input(self, file: Input) -> None:
        text = document_text(file.name, file.read())
        if text is None:
            self.unreadable.append(file.name)
        elif sheet := _sheet(file, text):
            self._add_sheet(sheet)
        else:
            decimal_comma = uses_decimal_comma(text)
            for line in text.split("\n"):
                for figure in figures(line, decimal_comma):
                    self._note(figure.value, line[max(figure.start - 200, 0) : figure.end + 200])

    def _note(self, value: float, line: str) -> None:
        lines = self.lines[abs(value)]
        if len(lines) < _LINES_KEPT:
            lines.append(line)

    def _add_sheet(self, sheet: Sheet) -> None:
        self.titles |= set(words_of(" ".join(sheet.header)))
        columns = [[row.cells[at] for row in sheet.rows] for at in range(len(sheet.header))]
        numeric = [_numbers(column, sheet.separator) for column in columns]
        for place, row in enumerate(sheet.rows):
            line = " ".join(row.cells)
            for cell, values in zip(row.cells, numeric):
                value = values[place]
                for each in [figure.value for figure in figures(cell)] if value is None else [value]:
                    self._note(each, line)
        totals = set(find_totals(sheet, (), ".").unproven)  # no column is offered as proof, so labels alone decide
        body = [place for place, row in enumerate(sheet.rows) if row not in totals]
        self._add_summaries(
            [[column[at] for at in body] for column in columns], [[values[at] for at in body] for values in numeric]
        )

    def _add_summaries(self, columns: Sequence[Sequence[str]], numeric: Sequence[Column]) -> None:
        measures = [values for values in numeric[:MAX_COLUMNS] if _is_measure(values)]
        count = len(columns[0])
        _summarise(self.whole, measures, range(count), [])
        tallies = [len(set(column) - {""}) for column in columns] + [column.count("") for column in columns]
        tallies.append(len(set(zip(*columns))))
        self.whole.counts.update(tallies, (count - tally for tally in tallies))
        self.whole.shares.add(100 * column.count("") / count for column in columns if count)
        totals = [sum(filter(None, values)) for values in measures]
        for column in columns[:MAX_COLUMNS]:
            for name, rows in _groups(column).items():
                _summarise(self.groups[name], measures, rows, [count, *totals])


def words_of(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(folded(text))]


def _figures(text: str) -> list[Figure]:
    return figures(text, uses_decimal_comma(text))


def _sheet(file: Input, text: str) -> Optional[Sheet]:
    """A file that is no tidy sheet is still read, as text."""
    if not file.name.lower().endswith((*_SHEET_SUFFIXES, ".xlsx")):
        return None
    try:
        sheet = read_sheet(Input(file.name, content=text), ())
    except BenchError:
        return None
    return sheet if len(sheet.header) > 1 or "," not in text else None


def _numbers(column: Sequence[str], separator: str) -> Column:
    cells = [read_cell(text) for text in column]
    marks = marks_shown(cells)
    mark = "," if marks == {","} or (not marks and separator == ";") else "."
    return [float(cell.values.get(mark, next(iter(cell.values.values())))) if cell else None for cell in cells]


def _is_measure(values: Column) -> bool:
    """Mostly numbers, and not a run of ids."""
    known = [value for value in values if value is not None]
    is_run = len(known) > 9 and all(second - first == 1 for first, second in zip(known, known[1:]))
    return 2 * len(known) > len(values) and not is_run


def _groups(column: Sequence[str]) -> dict[str, list[int]]:
    """The rows of each value, by the words that an answer would call them. Dates go by month and by quarter."""
    groups: dict[str, list[int]] = defaultdict(list)
    for place, cell in enumerate(column):
        for name in _group_names(cell):
            groups[name].append(place)
        if len(groups) > MAX_GROUPS:
            return {}
    return groups


def _group_names(cell: str) -> Iterator[str]:
    if date := _DATE.match(cell):
        month = _MONTHS.split()[int(date[1]) - 1]
        yield from {month, month[:3], f"{cell[:4]} {date[1]}", f"q{(int(date[1]) + 2) // 3}"}
    elif any(letter.isalpha() for letter in cell):
        yield " ".join(words_of(cell)[:3])


def _summarise(summary: Summary, measures: Sequence[Column], rows: Sequence[int], wholes: Sequence[float]) -> None:
    """Adds the rows' count and each measure's statistics, with their shares of `wholes`: the count, then each sum."""
    parts: list[float] = [len(rows)]
    summary.counts.add(len(rows))
    for column in measures:
        values = [value for row in rows if (value := column[row]) is not None] or [0]
        negatives = [value for value in values if value < 0]
        total = sum(values)
        exact = [total, statistics.median(values), min(values), max(values), sum(negatives), total - sum(negatives)]
        summary.amounts.add([*exact, total / len(values)])
        summary.counts.update(map(abs, exact), (len(negatives), len(rows) - len(negatives)))
        parts.append(total)
        summary.sums.append(abs(total))
    summary.shares.add(100 * part / whole for part, whole in zip(parts, wholes) if whole)
