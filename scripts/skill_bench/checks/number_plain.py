"""Finds the one plain statement of a figure: the label and a number, with nothing else that could be meant instead.

It knows layouts, not English, and is never told the true value. Whatever it is unsure of is left to a grader.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Optional

from ..formats.number_words import AMOUNT_WORDS, HAN, NUMBER_WORDS
from ..formats.numbers import Figure, figures, loose_figures, uses_decimal_comma
from .number_fields import NamedValue, parts
from .number_match import SIZE_UNIT, TIME_UNIT, gives, is_hedged

MAX_LENGTH = 100_000  # characters of a shortened reply that code reads; a longer one is deferred
_MAX_FIGURES = 500
_FAR_APART = 20  # "I read 3 files" is no rival to a total of 412
_WORD = re.compile(r"[^\W_]+|%")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ARTICLES = frozenset({"the", "our", "your", "of"})
_UNIT = re.compile(rf"{TIME_UNIT}|{SIZE_UNIT}", re.IGNORECASE)
_HEDGES = ("", "~", "≈", "about", "around", "roughly", "approximately")
# Any of these makes a reply less than plain: it may take a figure back, or scale all of them.
_CAUTION_WORDS = frozenset(
    {"actual", "actually", "corrected", "correction", "revised", "recount", "recalculated", "instead", "however", "but"}
    | {"sorry", "mistake", "wrong", "incorrect", "ignore", "disregard", "example", "placeholder", "hypothetical"}
    | {"thousands", "millions", "billions", "000s", "now", "suppose", "assume"}
)
_CAUTION_MARKS = re.compile(
    r"~~|\((?:k|m|mm|bn?|'?000)\)|(?:[$€£]|\b(?:usd|eur|gbp)) ?(?:k|m|mm|bn?|000)\b"
    r"|\bin (?:thousand|[mb]illion)|should be",
    re.IGNORECASE,
)
# A field under such a name, as in "Final: 45,900", may be the same quantity again.
_RESTATING = frozenset({"final", "after", "before", "my", "new", "real", "true", "adjusted", "net", "result", "answer"})
# A sentence that opens so may go on about the figure before it: "That is a loss."
_POINTING = frozenset({"that", "this", "it", "they", "these", "those", "which", "all", "after"})
_SIGN_WORDS = frozenset({"negative", "minus", "loss", "deficit", "decrease", "decline", "drop", "fall", "fell", "down"})
_QUALIFYING = frozenset({*AMOUNT_WORDS, *_SIGN_WORDS}) - {"any", "not", "without", "first"}  # too common to tell
_TELLING = frozenset({*_CAUTION_WORDS, *NUMBER_WORDS, *_QUALIFYING})
# Where the stated figure has a thousands mark, "Batch 1003" has none because it is a name.
_ID = re.compile(r"\b(?!About|Around|Roughly|Only|Just|Maybe|So)[A-Z][a-z]+ (\d{4,})(?![.,]?\d)")
_GROUPED = re.compile(r"\d,\d{3}")
_DIGIT = re.compile(r"\d")

Words = frozenset[str]


@dataclass(frozen=True)
class Statement:
    """A figure that is plainly given for the label. `asides` are the figures of the prose around it."""

    figure: Figure
    quote: str
    hedged: bool
    has_unit: bool
    asides: Sequence[Figure] = ()


class Label:
    """An item's names, compared as sets of words: case, order, plurals and snake_case do not matter."""

    def __init__(self, names: Sequence[str], column: Optional[str]) -> None:
        self.column = _words(column or "")
        self.names = [words for words in map(_words, names) if words]

    def names_exactly(self, part: NamedValue) -> bool:
        row, column = _words(part.row), _words(part.column)
        offered = [row | column]
        if not self.column:
            offered += [row] if part.alone_in_row else []
            offered += [column] if part.alone_in_column or row == {"total"} else []
        return any(name | self.column in offered for name in self.names)

    def is_in(self, text: str, in_full: bool = False) -> bool:
        """Unless `in_full`, "revenue" is a mention of "total revenue"."""
        words = _words(text)
        wanted = self.names if in_full else [name - {"total"} or name for name in self.names]
        return any(name | self.column <= words for name in wanted)


@lru_cache(maxsize=1)  # every item of a case asks for the same answer
def shortened(text: str) -> str:
    """A long reply without the sentences that repeat, or that hold neither a figure nor a word of caution."""
    if len(text) <= MAX_LENGTH:
        return text
    kept, length = [], 0
    for sentence in dict.fromkeys(text.replace(". ", ".\n").split("\n")):
        if _DIGIT.search(sentence) or not _TELLING.isdisjoint(_WORD.findall(sentence.lower())):
            kept.append(sentence)
            length += len(sentence) + 1
            if length > MAX_LENGTH + 1:  # too long all the same
                return text
    return "\n".join(kept) or text[:MAX_LENGTH]


def in_reply(text: str, label: Label) -> Optional[Statement]:
    """The plain statement in a model's reply, if it has one and no other figure is a rival to it."""
    if len(text) > MAX_LENGTH or _CAUTION_MARKS.search(text) or _CAUTION_WORDS & set(_WORD.findall(text.lower())):
        return None
    decimal_comma = uses_decimal_comma(text)
    every = list(parts(text))
    named = [part for part in every if label.names_exactly(part)]
    statement = _agreed([_statement(part, label, decimal_comma) for part in named])
    if statement is None:
        return None
    later = [
        part for part in every[every.index(named[0]) + 1 :] if part.value.strip() and not label.names_exactly(part)
    ]
    if any(_may_qualify(part, label, is_next=part is later[0]) for part in later):
        return None
    asides = []
    for part in every:
        mentions_label = label.is_in(f"{part.row} {part.column} {part.value}")
        if not mentions_label and _is_other_field(part, decimal_comma):
            continue
        prose = f"{part.row}: {part.value}" if part.is_sentence else part.value
        ids = {match.start(1) for match in _ID.finditer(prose)} if _GROUPED.search(statement.quote) else set()
        for figure in figures(prose, decimal_comma):
            if gives(figure, statement.figure.value, None):
                continue
            if mentions_label or not (figure.start in ids or _is_unlike(figure, statement.figure)):
                return None
            asides.append(figure)
    return Statement(statement.figure, statement.quote, statement.hedged, statement.has_unit, asides)


def in_output(text: str, label: Label) -> Optional[Statement]:
    """The figure that a script prints for the label. A script takes nothing back, so other names are no rivals.

    The label's own field counts first. Failing that, all the places that hold the label's words must agree.
    """
    decimal_comma = uses_decimal_comma(text)
    near = [part for part in parts(text) if label.is_in(f"{part.row} {part.column} {part.value}")]
    named = [part for part in near if label.names_exactly(part)]
    named = named or [part for part in near if label.is_in(f"{part.row} {part.column} {part.value}", in_full=True)]
    statements: list[Optional[Statement]] = []
    for part in islice(named, _MAX_FIGURES):
        value = re.sub(r"(?<=\S)\s+\([^()]*\)\.?$", "", part.value) if part.row else part.value  # "735 (12.25 h)"
        found = figures(value, decimal_comma)
        if any(figure.unit for figure in loose_figures(value)):  # "12:15" or "1½"
            return None
        if len(found) > 1 or (found and re.search(r"\(\W*$", value[: found[0].start])):
            return None
        for figure in found:
            has_unit = figure.unit == "%" or _UNIT.match(value[figure.end :].lstrip()) is not None
            statements.append(Statement(figure, part.source, is_hedged(value, figure), has_unit))
    return _agreed(statements) if len(named) <= _MAX_FIGURES else None


def _agreed(statements: Sequence[Optional[Statement]]) -> Optional[Statement]:
    values = {statement and (statement.figure.value, statement.figure.unit == "%") for statement in statements}
    return statements[0] if len(values) == 1 else None


def _statement(part: NamedValue, label: Label, decimal_comma: bool) -> Optional[Statement]:
    """The part's figure, if nothing stands beside it but "about", a unit, or the label's own noun."""
    found = figures(part.value, decimal_comma)
    if len(found) != 1:
        return None
    figure = found[0]
    before, after = part.value[: figure.start].strip().lower(), part.value[figure.end :].strip(" .!。")
    is_unit = _UNIT.fullmatch(after) is not None
    is_noun = after.isalpha() and any(_words(after) <= name for name in label.names)
    if before not in _HEDGES or (after and not is_unit and not is_noun) or figure.other is not None:
        return None
    return Statement(figure, part.source, bool(before), is_unit or figure.unit == "%")


def _may_qualify(part: NamedValue, label: Label, is_next: bool) -> bool:
    """Whether words after the statement could change it with no digit, as "After cleaning there are none" does."""
    if _DIGIT.search(part.value) and (part.row or part.column) and not part.is_sentence:
        return False  # its figures are weighed as rivals
    text = f"{part.row} {part.value}"
    words = _WORD.findall(text.lower())
    if label.is_in(text) or not _QUALIFYING.isdisjoint(words) or (is_next and not _POINTING.isdisjoint(words[:1])):
        return True
    return any(figure.unit == "fraction" for figure in loose_figures(part.value)) or bool(re.search(HAN, part.value))


def _is_other_field(part: NamedValue, decimal_comma: bool) -> bool:
    """Whether it is a short name with one figure, such as "Orders: 41 so far", and so about something else."""
    is_named = bool(part.row or part.column) and not part.is_sentence and len(part.row.split()) <= 5
    is_named = is_named and _RESTATING.isdisjoint(_words(part.row))
    return is_named and len(part.value.split()) <= 3 and len(figures(part.value, decimal_comma)) <= 1


def _is_unlike(figure: Figure, stated: Figure) -> bool:
    """Whether a figure in the prose is of another kind or size than the stated one."""
    if (figure.unit == "%") != (stated.unit == "%") or (figure.is_year and not 1000 < stated.value < 4000):
        return True
    small, large = sorted((abs(figure.value), abs(stated.value)))
    return not figure.unit and small > 0 and large > _FAR_APART * small


def _words(text: str) -> Words:
    plain = unicodedata.normalize("NFKC", _CAMEL.sub(" ", text)).casefold()
    return frozenset(word.removesuffix("s") or word for word in _WORD.findall(plain) if word not in _ARTICLES)
