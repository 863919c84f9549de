"""Everything that an answer says of a label, settled into one value or into a doubt."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Optional

from ..numbers import uses_decimal_comma
from ..passages import Passage, passages, sentences
from .cells import Cells
from .labels import Fit, Label
from .prose import Statement, correction_in, retracts, statements_in
from .records import Table, table_of, tables_in
from .tokens import Sentence, plain
from .values import Value
from .vocabulary import WHOLE, Role

CORRECTION_REACH = 2  # how many sentences after a value "sorry, it is 14" may come
CAPTION_LENGTH = 60
MAX_PARSED = 200_000  # characters of distinct sentences that mention the label


@dataclass(frozen=True)
class Reading:
    """`value` is set only when the answer surely gives one. `statements` are the places that led to that."""

    value: Optional[Value]
    statements: Sequence[Statement]
    doubt: str = ""


def read(text: str, names: Sequence[str], column: Optional[str] = None) -> Reading:
    """What `text` gives as the value of the label that has these names, under `column` if there is one."""
    decimal_comma = uses_decimal_comma(text)
    for exact_only in (False, True):
        label = Label(names, exact_only)
        try:
            found = list(_Collector(label, Label([column]) if column else None, decimal_comma).statements(text))
        except _TooManyMentions:
            continue
        if found or not exact_only:
            return _settle(found, label)
    return Reading(None, (), "it is mentioned too often to weigh")


class _TooManyMentions(Exception):
    """Past MAX_PARSED, only the label's full forms are looked for; past it again, a grader decides."""


class _Collector:
    def __init__(self, label: Label, column: Optional[Label], decimal_comma: bool) -> None:
        self.label, self.column, self.decimal_comma = label, column, decimal_comma
        self.last: Optional[Statement] = None  # what a correction would correct
        self.since_last = 0
        self.is_retracted = False  # the sentence before said "wait" or "sorry"
        self.seen: set[tuple[str, ...]] = set()
        self.parsed = 0

    def is_new(self, text: str, *context: str) -> bool:
        """Saying a thing twice adds nothing. What is new is charged against MAX_PARSED."""
        if (text, *context) in self.seen:
            return False
        self.seen.add((text, *context))
        self.parsed += len(text)
        if self.parsed > MAX_PARSED:
            raise _TooManyMentions
        return True

    def statements(self, text: str) -> Iterator[Statement]:
        if text.lstrip().startswith(("{", "[")) and (tables := tables_in(text, "json", ())):
            yield from self.in_tables(tables)
            return
        above = ""
        for _, group in groupby(passages(text), key=lambda passage: passage.block):
            block = list(group)
            yield from self.in_block(block, above)
            above = block[-1].text if block[-1].kind in ("heading", "sentence") else ""

    def in_block(self, block: Sequence[Passage], above: str) -> Iterator[Statement]:
        first = block[0]
        context = _context(first)
        if first.kind == "row":
            yield from self.in_tables([table_of(first.header, [passage.cells for passage in block], context)])
            for passage in block:
                for cell in passage.cells:
                    yield from self.in_text(cell, context) if " " in cell else ()
            return
        text = "\n".join(passage.text for passage in block)
        may_be_data = first.kind == "code" or (first.kind == "sentence" and first.line < block[-1].line)
        if may_be_data and self.label.has_word_in(text):
            found = list(self.in_tables(tables_in(text, first.language, context)))
            if any(statement.value for statement in found):
                yield from found
                return
        for passage in block:
            for line in passage.text.split("\n"):
                yield from self.in_text(line, _context(passage))
                yield from self.under_caption(line, passage, passage.lead_in or above)
                above = line if passage.kind != "bullet" else ""

    def in_tables(self, tables: Sequence[Table]) -> Iterator[Statement]:
        for table in tables:
            if self.column:
                yield from Cells(table, self.label, self.decimal_comma).crossing(self.column)
            for label in self.wanted(table.context):
                yield from Cells(table, label, self.decimal_comma).statements()

    def wanted(self, context: Sequence[str]) -> list[Label]:
        """With a column, either name is looked for only where the other is the topic."""
        if self.column is None:
            return [self.label]
        pairs = ((self.column, self.label), (self.label, self.column))
        return [label for label, topic in pairs if any(self.names(topic, text[:300]) for text in context)]

    def names(self, label: Label, text: str) -> bool:
        return label.may_be_in(text) and any(label.mentions(Sentence(text)))

    def in_text(self, text: str, context: Sequence[str]) -> Iterator[Statement]:
        if self.last is None and not self.label.may_be_in(text) and self.column is None:
            return
        for part in sentences(text):
            is_named = self.label.may_be_in(part) or (self.column is not None and self.column.may_be_in(part))
            if not (is_named or self.last) or not self.is_new(part, *context[:1]):
                self.last = None
                continue
            labels = self.wanted((part, *context))
            sentence = Sentence(part, self.decimal_comma)
            found = [statement for label in labels for statement in statements_in(sentence, label)]
            if found and self.last and self.is_retracted:
                found[0] = replace(found[0], corrects=True)
            if (
                not found
                and self.last
                and (correction := correction_in(sentence, self.last, is_retracted=self.is_retracted))
            ):
                found = [correction]
            if found and context and WHOLE & set(plain(context[0][:CAPTION_LENGTH]).casefold().rstrip(":").split()):
                found = [replace(statement, is_whole=True) for statement in found]
            self.is_retracted = not found and retracts(sentence)
            self.since_last = 0 if found else self.since_last + 1
            self.last = found[-1] if found else self.last if self.since_last < CORRECTION_REACH else None
            yield from found

    def under_caption(self, line: str, passage: Passage, caption: str) -> Iterator[Statement]:
        """A label on one line and its value on the next, or half of a label in each: "Revenue", then "Total: 5"."""
        is_caption = 0 < len(caption) <= CAPTION_LENGTH or bool(passage.lead_in)
        if (
            not is_caption
            or passage.kind == "heading"
            or caption.endswith(".")
            or not self.label.has_word_in(caption[-200:])
        ):
            return
        caption = plain(caption[-200:]).rstrip(" :")
        if not self.label.may_be_in(f"{caption} {line[:CAPTION_LENGTH]}") or not self.is_new(line[:200], caption, ""):
            return
        start = Sentence(line[:200], self.decimal_comma)
        opens_with_figure = any(token.figure for token in start.tokens[:1]) or (
            start[1].figure is not None and start[0].role in (Role.HEDGE, Role.COLON, Role.OPEN)
        )
        key, colon, _ = start.text.partition(":")
        if opens_with_figure:
            joined, fit = f"{caption}: {start.text}", Fit.EXACT if len(start.tokens) <= 3 else Fit.QUALIFIED
        elif colon and len(key) < CAPTION_LENGTH:
            joined, fit = f"{caption} {start.text}", Fit.QUALIFIED
        else:
            return
        sentence = Sentence(joined, self.decimal_comma)
        if not any(token.figure and not token.figure.is_year for token in Sentence(caption.partition("(")[0]).tokens):
            for label in self.wanted((caption, *passage.headings)):
                found = next(statements_in(sentence, label), None)
                if found and found.value and not self.names(label, start.text):
                    yield replace(found, fit=max(found.fit, fit))


def _context(passage: Passage) -> tuple[str, ...]:
    return tuple(filter(None, (passage.lead_in, *reversed(passage.headings))))


def _settle(statements: Sequence[Statement], label: Label) -> Reading:
    if not statements:
        return Reading(None, ())
    best = _best(statements, label)
    values = [statement.value for statement in best if statement.value]
    if not values:
        return Reading(None, best)
    if best[0].fit is Fit.UNSURE:
        return Reading(None, best, "no figure is clearly tied to it")
    points = [value for value in values if value.span is None]
    if not points:
        return Reading(None, best, "it is given as a range, a limit or an unfinished sum")
    finest = min(points, key=lambda value: value.step)
    if not all(_agrees(value, finest) for value in values):
        return Reading(None, best, "it is given more than one value")
    return Reading(finest, [statement for statement in best if statement.value is finest])


def _agrees(value: Value, finest: Value) -> bool:
    """ "About $1.2M" and "over $1M" both agree with "$1,234,500"."""
    if value.span:
        return math.inf in map(abs, value.span) and value.span[0] <= finest.figure.value <= value.span[1]
    return any(reading is not None and value.rounds(reading) for reading in (finest.figure.value, finest.figure.other))


def _best(statements: Sequence[Statement], label: Label) -> list[Statement]:
    """The statements that outrank the rest: by correction, then by fit, then by kind of unit, then as a total."""
    corrected = max((at for at, each in enumerate(statements) if each.corrects and each.value), default=0)
    if corrected:
        standing = statements[corrected:]
        statements = [replace(standing[0], fit=Fit.EXACT), *standing[1:]] if standing[0].fit < Fit.ASIDE else statements
    if label.is_share or label.is_money or label.is_count:
        suited = [each for each in statements if each.value and (each.value.figure.unit == "%") == label.is_share]
        statements = suited if any(each.fit <= Fit.QUALIFIED for each in suited) else statements
    fit = min(each.fit for each in statements)
    best = [each for each in statements if each.fit is fit]
    totals = [each for each in statements if each.is_whole and each.value and each.fit <= max(fit, Fit.QUALIFIED)]
    if not totals or fit > Fit.QUALIFIED:
        return best
    parts = {each.value.figure.value for each in best if each.value and not each.is_whole}
    exact_totals = [each for each in totals if each.fit is fit]
    if len(parts) > 1 or fit is Fit.QUALIFIED:
        return exact_totals or totals
    return best if exact_totals else [*best, *totals]
