"""`grounded`: every figure in the answer comes from the prompt, the inputs or the true values, or simply follows.

With enough operands, some sum or ratio matches any number. So a derivation may use only the figures that stand
near, and a match counts only where an invented figure would seldom have matched as well.
"""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, groupby
from typing import Any

from ..formats.fences import is_program, without_markup
from ..formats.numbers import Figure, figures, uses_decimal_comma
from ..formats.passages import Passage, passages
from ..formats.quantities.values import Value
from ..formats.quantities.vocabulary import INDEXES
from ..formats.quantities.years import is_year
from ..model import Answer, Case, Item
from . import fields
from .grounds import Grounds, Pool, Summary, words_of
from .protocol import Finding

FIELDS = frozenset({"allow"})

SMALL = 10  # whole numbers up to this count the answer's own points and steps
MAX_CHANCE = 0.06
MAX_CHANCE_IF_GIVEN = 0.15  # a value that takes no step at all gets more benefit of the doubt
OPERANDS = 5
MAX_LISTED = 12
MAX_MISSES = 500  # reading stops here, since a grader must read the answer anyway

_CALENDAR = (12, 24, 30, 52, 60, 365)
_PERIOD = re.compile(r"[ -](?:hour|day|week|month|minute)", re.IGNORECASE)
_RECURRING = re.compile(r"year|annual|month|week|da(?:y|il)|hour", re.IGNORECASE)
_HEDGE = re.compile(
    r"(?:~|≈|about|around|roughly|nearly|almost|approx\w*\.?|over|under|than|some)[\s*]*$", re.IGNORECASE
)
_LINE = re.compile(r".{1,2000}(?= |$)|.{1,2000}", re.MULTILINE)  # a longer line is read in parts
_YEAR = re.compile(r"(?:19|20)\d\d")
_LAST_WORD = re.compile(r"([^\W\d]+)\W{0,3}$")


@dataclass(frozen=True)
class Claim:
    """A figure of the answer, in the line that holds it."""

    value: Value
    line: str
    column: int = 0  # of a table

    @property
    def size(self) -> float:
        return abs(self.value.figure.value)

    @property
    def is_share(self) -> bool:
        return self.value.figure.unit == "%"

    @property
    def words(self) -> list[str]:
        figure = self.value.figure
        return words_of(self.line[max(figure.start - 200, 0) : figure.end + 200])

    def matches(self, pool: Pool, max_chance: float = MAX_CHANCE) -> bool:
        step = min(self.value.step, max(self.value.figure.step, self.size / 10))
        sizes = (self.size, abs(self.value.figure.other or self.size))
        return any(pool.within(size, step * 0.500001) for size in sizes) and pool.chance(self.size, step) <= max_chance

    def is_in(self, summary: Summary) -> bool:
        """Money is never a count of rows, and a bare whole number is a mean or an extreme only if it is exactly one."""
        if self.is_share:
            return self.matches(summary.shares, MAX_CHANCE_IF_GIVEN)
        if _is_count(self.value.figure) and not self.value.is_hedged:
            return self.size in summary.counts or (self.size > 100 and self.matches(summary.amounts))
        return self.matches(summary.amounts) or (not self.value.figure.unit and self.matches(Pool(summary.counts)))


def problems(spec: Mapping[str, Any]) -> list[str]:
    allow = spec.get("allow", [])
    if isinstance(allow, (list, tuple)) and all(type(value) in (int, float) for value in allow):
        return []
    return ['"allow" must list numbers, without quotes, such as [200, 404]']


def describe(item: Item) -> str:
    return (
        "Invents no figure: each that it states as fact is in the prompt or the inputs, follows from them, "
        "or is common knowledge"
    )


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Never fails: only a reader can tell an invented figure from a longer derivation or a known fact."""
    grounds = Grounds(case)
    tracer = _Tracer(grounds, item.spec.get("allow", ()), uses_decimal_comma(answer.text))
    loose: dict[float, str] = {}
    for claim in tracer.untraced(answer.text):
        figure = claim.value.figure
        quote = fields.quote(claim.line, figure.start, figure.end)
        loose.setdefault(claim.size, f"{claim.line[figure.start : figure.end]} in {quote}")
        if len(loose) > MAX_LISTED:
            break
    if not loose and tracer.misses <= MAX_MISSES:
        return Finding("pass", f"Figures traced: {len(tracer.traced):,}; none is left over.")
    listed = "; ".join(list(loose.values())[:MAX_LISTED]) + ("; and more" if len(loose) > MAX_LISTED else "")
    listed = listed or "too many figures to follow"
    unread = f" Code could not read {', '.join(grounds.unreadable[:5])}." if grounds.unreadable else ""
    return Finding("deferred", f"Not traced to the prompt, the inputs or the true values: {listed}.{unread}")


class _Tracer:
    """Reads the answer from the top. A figure once traced may be repeated, and may be an operand."""

    def __init__(self, grounds: Grounds, allowed: Sequence[float], decimal_comma: bool) -> None:
        self.grounds, self.decimal_comma = grounds, decimal_comma
        self.allowed = {abs(value) for value in allowed}
        self.misses = 0
        self.traced: set[tuple[float, bool]] = set()
        self.recent: deque[float] = deque(maxlen=OPERANDS)

    def untraced(self, text: str) -> Iterator[Claim]:
        """A summary often comes before its workings, so what is left over gets a second look at the end."""
        left: list[Claim] = []
        for _, block in groupby(passages(text), key=lambda passage: passage.block):
            left += self.in_block(block)
        amounts, shares = (Pool(size for size, is_share in self.traced if is_share == kind) for kind in (False, True))
        return (claim for claim in left if not claim.matches(shares if claim.is_share else amounts))

    def in_block(self, block: Iterable[Passage]) -> list[Claim]:
        """In a list or a table, a figure may also be a column's sum or mean, or its row's share of one."""
        columns: dict[int, list[float]] = {}
        left = []
        for passage in block:
            topic = " ".join(text[:200] for text in (passage.lead_in, *passage.headings[-1:]))
            for claims in self.lines(passage):
                known, loose = self.in_line(claims, topic)
                for claim in {claim.column: claim for claim in reversed(known) if not claim.is_share}.values():
                    columns.setdefault(claim.column, []).append(claim.value.figure.value)
                left += [(claim, known[:OPERANDS]) for claim in loose]
        sums = [sum(values) for values in columns.values()] if left else []
        amounts = Pool([*sums, *(total / len(values) for total, values in zip(sums, columns.values()))])
        still = []
        for claim, beside in left:
            shares = (100 * other.size / total for other in beside for total in sums if total)
            if claim.matches(Pool(shares) if claim.is_share else amounts):
                self.accept(claim)
            else:
                still.append(claim)
        return still

    def lines(self, passage: Passage) -> Iterator[list[Claim]]:
        """The numbers in a program are its own business."""
        if passage.kind == "code" and is_program(passage.language):
            return
        text = without_markup(passage.text) if passage.language in ("html", "xml") else passage.text
        for line in _LINE.findall(text):
            if self.misses > MAX_MISSES:
                return
            claims, column, start = [], 0, 0
            for figure in figures(line, self.decimal_comma):
                column, start = column + line.count("|", start, figure.start), figure.start
                is_hedged = _HEDGE.search(line, max(start - 20, 0), start) is not None
                cell = column - line.startswith("|")
                if not is_year(figure, line, "".join(passage.header[cell : cell + 1])):
                    claims.append(Claim(Value(figure, is_hedged), line, column))
            if claims:
                yield claims

    def in_line(self, claims: Sequence[Claim], topic: str) -> tuple[list[Claim], list[Claim]]:
        """The figures that are traced, and the rest."""
        known, loose = [], []
        for claim in claims:
            if claim.size <= SMALL and _is_count(claim.value.figure):
                known.append(claim)
            elif claim.is_share and claim.size in (0, 100):
                continue
            elif self.is_given(claim, topic):
                known.append(claim)
                self.accept(claim)
            elif not _is_incidental(claim.value.figure, claim.line):
                loose.append(claim)
        still = []
        for claim in loose:
            if self.is_derived(claim, known[-OPERANDS:]):
                known.append(claim)
                self.accept(claim)
            else:
                still.append(claim)
        self.misses += len(still)
        return known, still

    def accept(self, claim: Claim) -> None:
        self.traced.add((claim.size, claim.is_share))
        if not claim.is_share and claim.size not in self.recent:
            self.recent.append(claim.size)

    def is_given(self, claim: Claim, topic: str) -> bool:
        """Whether it is in a text of the case, or is a summary of a sheet or of a group that the line names."""
        if claim.size in self.allowed or (claim.size, claim.is_share) in self.traced:
            return True
        told = self.grounds.told_shares if claim.is_share else self.grounds.told_amounts
        if claim.matches(told, max_chance=1) or claim.is_in(self.grounds.whole):
            return True
        words = words_of(topic) + claim.words
        return any(map(claim.is_in, self.grounds.groups_named(words))) or self.is_in_inputs(claim, set(words))

    def is_in_inputs(self, claim: Claim, words: set[str]) -> bool:
        """A large sheet holds most small numbers somewhere, so there the line must also name the row."""
        inputs, figure = self.grounds.inputs, claim.value.figure
        fraction = Claim(Value(Figure(claim.size / 100, 0, 0, figure.step / 100)), "")
        if claim.is_share and fraction.matches(inputs):
            return True
        near = inputs.within(claim.size, claim.value.step * 0.500001)[:10]
        lines = [line for value in near for line in self.grounds.lines[value]]
        if claim.is_share and not any("%" in line for line in lines) and figure.step >= 1:
            return False
        if claim.matches(inputs, MAX_CHANCE_IF_GIVEN if claim.size in near else MAX_CHANCE):
            return True
        own = set(words_of(claim.line[figure.start : figure.end]))
        is_named = claim.size in near and _word_before(figure, claim.line) in self.grounds.titles and not figure.unit
        telling = {
            word for word in words - own - self.grounds.groups.keys() if len(word) > 3 and not _YEAR.fullmatch(word)
        }
        return is_named or any(telling.intersection(words_of(line)) for line in self.grounds.lines.get(claim.size, ()))

    def is_derived(self, claim: Claim, beside: Sequence[Claim]) -> bool:
        """One step within one small circle: its line, the last few traced, a total that it names, or the prompt."""
        amounts = [other.size for other in beside if not other.is_share]
        rates = [other.size for other in beside if other.is_share]
        periods = _CALENDAR if _RECURRING.search(claim.line[:500]) else ()
        circles = [tuple(amounts), tuple(self.recent)]
        named = [*self.grounds.groups_named(claim.words), *([self.grounds.whole] if "total" in claim.words else [])]
        circles += [(*amounts[-1:], total) for summary in named[:2] for total in summary.sums[:2]]
        if len(self.grounds.operands) <= OPERANDS:
            circles.append(tuple(self.grounds.operands))
        for operands in circles:
            pool = _shares(operands, tuple(rates)) if claim.is_share else _amounts(operands, tuple(rates), periods)
            if claim.matches(pool):
                return True
        slack = sum(
            50 * other.value.step / other.size for other in beside if other.value.figure.unit == "$" and other.size
        )
        if not claim.is_share or slack < claim.value.step / 4:
            return False
        blurred = replace(claim.value.figure, step=3 * claim.value.step)  # worked out before they were rounded
        return Claim(Value(blurred), claim.line).matches(_shares(tuple(amounts), ()))


@lru_cache(maxsize=16)
def _amounts(operands: tuple[float, ...], rates: tuple[float, ...], periods: tuple[int, ...]) -> Pool:
    values = [sum(operands), sum(operands) / max(len(operands), 1)]
    for low, high in combinations(sorted(operands), 2):
        values += [high + low, high - low, high * low, *([high / low, low / high] if low else [])]
    for operand in operands:
        values += [operand * factor / 100 for rate in rates for factor in (rate, 100 + rate, 100 - rate)]
        values += [value for period in periods for value in (operand * period, operand / period)]
    return Pool(values)


@lru_cache(maxsize=16)
def _shares(operands: tuple[float, ...], rates: tuple[float, ...]) -> Pool:
    values = [100 - rate for rate in rates]
    values += [value for low, high in combinations(sorted(rates), 2) for value in (high - low, high + low)]
    for low, high in combinations(sorted(set(operands) - {0}), 2):
        values += [100 * low / high, 100 * (high - low) / low, 100 * (high - low) / high]
    return Pool(values)


def _is_count(figure: Figure) -> bool:
    return not figure.unit and math.isclose(figure.step, 1)


def _word_before(figure: Figure, line: str) -> str:
    word = _LAST_WORD.search(line[max(figure.start - 30, 0) : figure.start])
    return word[1].casefold().removesuffix("s") if word else ""


def _is_incidental(figure: Figure, line: str) -> bool:
    """A figure that claims nothing about the data: "$0", "line 42", "within 30 days"."""
    size = abs(figure.value)
    is_period = size in (*_CALENDAR, 14, 48, 90) and _PERIOD.match(line, figure.end) is not None
    is_place = _word_before(figure, line) in INDEXES and line[figure.start - 2 : figure.start - 1].isalpha()
    return size == 0 or (_is_count(figure) and (is_period or is_place))
