"""Refuses a sheet whose rows a stray separator or quote has shifted or swallowed, since its values would be wrong."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from ...errors import BenchError
from .cells import NO_VALUE, read_cell
from .spreadsheet import CsvRow, CsvTable, is_remark
from .totals import has_total_label

_SAMPLE = 500  # rows, from which each column's kind is learnt
_DIGITS_ROUND_COMMA = re.compile(r"(?<![\d./-])-?\d{1,3},\d{2,3}(?![\d/-])")
_NUMBER_START = re.compile(r"\D{0,5}[1-9]\d{0,2}")
_THOUSANDS = re.compile(r"\d{3}(?:\.\d+)?\D{0,5}")
_COMMA_IN_WORDS = re.compile(r"[^\W\d]\.?, [^\W\d]")
_QUOTED = re.compile(r'"[^"]*"')
_CENTS = re.compile(r"\d\d\D{0,5}")
_ONLY_A_HALF = re.compile(r"0\d\d\.\d")  # neither a number nor a code is written so


@lru_cache(maxsize=16)
def check_alignment(sheet: CsvTable) -> None:
    """Raises a BenchError that names the first line whose cells may be under the wrong columns."""
    rows = [row for row in sheet.rows if not is_remark(row) or "\n" in row.text]
    if len(sheet.header) < 2:
        return
    numeric = _numeric_columns(rows)
    for row in rows:
        if "\n" in row.text and _holds_rows(row, sheet, numeric):
            last = row.line + row.text.count("\n")
            raise BenchError(f"a double quote joins lines {row.line} to {last} into one row. Remove it, or close it.")
    rows = [row for row in rows if not is_remark(row) and not has_total_label(row)]
    if sheet.separator == "," and rows:
        _check_split_numbers(rows)
    if not all(row.cells[-1] for row in rows):  # then a row that is split once too often can still fit the header
        _check_split_text(rows, numeric)
    _check_lengths(rows, sheet)


def shared_shift(sheet: CsvTable, columns: Sequence[str]) -> list[str]:
    """Notes a comma that may have split a cell in every row alike, if that would change one of these columns.

    No row is left to compare with, and a sound file can look the same. So it is refused only for a half such as 050.25.
    """
    rows = [row for row in sheet.rows if not is_remark(row) and not has_total_label(row)]
    if sheet.separator != "," or not columns or len(rows) < 2:
        return []
    for place in range(min(max(map(sheet.column, columns)) + 1, len(sheet.header) - 1)):
        first, second = rows[0].cells[place : place + 2]
        where = f"every row has a pair such as {first},{second} under {sheet.header[place]!r} and the next column"
        remedy = "If that is one value, put it in quotes in each row: the columns after it are shifted."
        if all(place in _splits(row, is_typed=True) for row in rows):
            halves = [row.cells[place + 1] for row in rows]
            if any(map(_ONLY_A_HALF.match, halves)):
                raise BenchError(f"{where}. {remedy} If it is two, put a space after its comma.")
            is_padded = any(half.startswith("0") for half in halves)
            if is_padded or (place in map(sheet.column, columns) and all(map(_THOUSANDS.fullmatch, halves))):
                return [f"{where}. {remedy}"]
        elif all(_is_only_spaced_comma(row, place) for row in rows):
            return [f"{where}, with a space after that comma only. {remedy}"]
    return []


def _is_only_spaced_comma(row: CsvRow, place: int) -> bool:
    """Whether the row is like `Smith, John,5`, with a space after the comma at `place` and after no other."""
    spaced = [piece.startswith(" ") for piece in _QUOTED.sub('""', row.text).split(",")[1:]]
    return len(spaced) > max(place, 1) and spaced[place] and sum(spaced) == 1


def _numeric_columns(rows: Sequence[CsvRow]) -> list[int]:
    """The columns in which at least half of the filled cells are numbers."""
    columns = enumerate(zip(*(row.cells for row in rows[:_SAMPLE])))
    kinds = {index: Counter(map(_kind, column)) for index, column in columns}
    return [index for index, count in kinds.items() if count["number"] >= max(count["text"], 1)]


def _kind(cell: str) -> str:
    return "blank" if cell.casefold() in NO_VALUE else "number" if read_cell(cell) else "text"


def _holds_rows(row: CsvRow, sheet: CsvTable, numeric: Sequence[int]) -> bool:
    """Whether the lines of a row that spans several would be rows themselves if their quotes were ignored."""
    width, lines = len(sheet.header), row.text.replace('"', "").split("\n")
    if not numeric:  # only their shape can tell, and in prose a space follows each comma
        counts = [len(re.findall(rf"{re.escape(sheet.separator)}(?! )", line)) for line in lines if line.strip()]
        return len(counts) > 1 and all(count == width - 1 for count in counts)

    def fits(cells: Sequence[str]) -> bool:
        kinds = {_kind(cells[index].strip()) for index in numeric if index < len(cells)}
        return "number" in kinds and "text" not in kinds

    first, *others = (line.split(sheet.separator) for line in lines)
    *middle, last = (len(cells) <= width and len(cells) > 1 and fits(cells) for cells in others)
    return any(middle) or (last and (fits(first) or (len(first) > width and fits(first[-width:]))))


def _check_lengths(rows: Sequence[CsvRow], sheet: CsvTable) -> None:
    """Refuses a row of unusual length. It may leave out last cells only if another row leaves them blank too."""
    width, lengths = len(sheet.header), Counter(row.length for row in rows)
    usual = {sheet.header_length, width, *(size for size, count in lengths.items() if count * 2 > len(rows) > 1)}
    for length in sorted(lengths.keys() - usual):
        if length > width or sum(not any(row.cells[length:]) for row in rows) < 2:
            row = next(row for row in rows if row.length == length)
            remedy = "Quote any cell that holds the separator" if length > width else "Add the missing separator"
            raise BenchError(
                f"line {row.line} has {length} cells and the header has {width}, "
                f"so some may be under the wrong column. {remedy}."
            )


def _check_split_numbers(rows: Sequence[CsvRow]) -> None:
    """Refuses an unquoted 1,200 that still fits the header, because its row leaves out a blank last cell.

    The other rows must fit the joined number. Then it is refused if they do not fit the two cells, or if some of them
    leave out their last cell too, which spreadsheets never do.
    """
    shortest = min(row.length for row in rows)
    is_typed = shortest < len(rows[0].cells)
    splits = {row: _splits(row, is_typed) for row in rows if row.cells[-1] or (is_typed and row.length > shortest)}
    fits = _fit_test([row for row in rows if not splits.get(row)])
    for row, places in splits.items():
        for place in places:
            number = ",".join(row.cells[place : place + 2])
            is_likely = not fits(row.cells) or (is_typed and _THOUSANDS.fullmatch(row.cells[place + 1]))
            if is_likely and fits((*row.cells[:place], number, *row.cells[place + 2 :])):
                raise BenchError(
                    f'line {row.line}: {number} may be one number or two cells. Write "{number}" in quotes if it is '
                    "one, or put a space after its comma if it is two."
                )


def _splits(row: CsvRow, is_typed: bool) -> list[int]:
    """The places at which a cell and the next could be the two halves of one number."""
    if not _DIGITS_ROUND_COMMA.search(row.text):
        return []
    return [
        place
        for place, (cell, following) in enumerate(zip(row.cells, row.cells[1:]))
        if _NUMBER_START.fullmatch(cell)
        and (_THOUSANDS.fullmatch(following) or (is_typed and _CENTS.fullmatch(following)))
        and f"{cell},{following}" in row.text
        and read_cell(f"{cell},{following}")
    ]


def _check_split_text(rows: Sequence[CsvRow], numeric: Sequence[int]) -> None:
    """Refuses a row such as `Smith, John,5` under `name,amount,note`.

    It shows by a space after one comma where other rows have none, or by a number that has moved one column along.
    """
    full = [row for row in rows if row.cells[-1]]
    spaced = [row for row in rows if ", " in row.text and _COMMA_IN_WORDS.search(_QUOTED.sub('""', row.text))]
    odd = [row for row in spaced if row.cells[-1] and not any("," in cell for cell in row.cells)]
    odd = odd if len(spaced) * 2 <= len(rows) else []
    for index in (index for index in numeric if 0 < index < len(rows[0].cells) - 1):
        moved = [row for row in full if _kind(row.cells[index]) == "text" and _kind(row.cells[index + 1]) == "number"]
        if moved:
            fits = _fit_test([row for row in rows if _kind(row.cells[index]) != "text"])
            odd += [
                row
                for row in moved
                if not row.text.startswith('"') and fits(row.cells[:index] + row.cells[index + 1 :])
            ]
    if odd:
        raise BenchError(
            f"line {odd[0].line} ({odd[0].text[:60]}) seems to have a separator inside a cell, which shifts the rest. "
            "Put each of its cells in quotes."
        )


def _fit_test(rows: Sequence[CsvRow]) -> Callable[[Sequence[str]], bool]:
    """A test of whether cells are of the kinds that these rows have in each column. An empty column takes text."""
    seen = [set(map(_kind, column)) - {"blank"} or {"text"} for column in zip(*(row.cells for row in rows[:_SAMPLE]))]
    return lambda cells: all(_kind(cell) in {"blank", *kinds} for cell, kinds in zip(cells, seen))
