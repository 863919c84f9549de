"""`number`: the answer gives the true value for a label.

The answer is read first, with no sight of the true value. Only then are the two compared.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Optional

from ..errors import BenchError
from ..formats.numbers import figures, shown, uses_decimal_comma
from ..formats.quantities.prose import Statement
from ..formats.quantities.stated import Reading, read
from ..formats.quantities.values import Value
from ..formats.quantities.vocabulary import FALLING, SIZE_UNITS, TIME_UNITS
from ..model import Answer, Case, Item
from . import fields
from .protocol import Finding

FIELDS = frozenset({"label", "aliases", "column", "truth", "tolerance"})

FAIR_ROUNDING = 0.05  # "$1M" for 1,400,000 is rounded correctly, but a grader should say whether it will do
MAX_NAME_LENGTH = 200
_QUOTES = 3
_CONVERSIONS = ((TIME_UNITS, (7, 24, 60, 1000, 3600)), (SIZE_UNITS, (100, 1000, 1024, 1e6, 1024**2)))


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = []
    if not _is_name(spec.get("label")):
        found.append('"label" must be the few words that name the figure, such as "total revenue"')
    aliases = fields.terms_of(spec, "aliases")
    if not isinstance(aliases, (list, tuple)) or not all(map(_is_name, aliases)):
        found.append('"aliases" must list other names for the figure, such as ["total sales"]')
    if spec.get("column") is not None and not _is_name(spec["column"]):
        found.append('"column" must be the heading of a column, in quotes, such as "Q3" or "2024"')
    if spec.get("truth") is None:
        found.append('"truth" is missing; give a number, a CSV aggregate or a Python function')
    tolerance = spec.get("tolerance")
    if tolerance is not None and (type(tolerance) not in (int, float) or not 0 <= tolerance < math.inf):
        found.append('"tolerance" must be a number, 0 or more, without quotes; it is absolute, not a percentage')
    return found


def describe(item: Item) -> str:
    tolerance = item.spec.get("tolerance")
    value = shown(item.truth.value) if item.truth else "its true value"
    leeway = "or a fair rounding of it" if tolerance is None else f"to within {shown(tolerance)}"
    return f"Gives {_subject(item)} as {value}, {leeway}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    if item.truth is None:
        raise BenchError(f"The true value of {_subject(item)} was not computed; run validate with --run-code.")
    names = [item.spec["label"], *fields.terms_of(item.spec, "aliases")]
    reading = read(answer.text, names, item.spec.get("column"))
    if reading.value is None:
        return _without_value(item, item.truth.value, reading, answer.text)
    return _compare(item, item.truth.value, reading.value, reading.statements[0])


def _compare(item: Item, truth: float, value: Value, statement: Statement) -> Finding:
    stated, tolerance = value.nearest(truth), item.spec.get("tolerance")
    evidence = f"Gives {shown(stated)} in {_quoted([statement])}; the true value is {shown(truth)}"
    if _is_close(value, truth, tolerance):
        if tolerance is None and abs(stated - truth) > FAIR_ROUNDING * abs(truth):
            return Finding("deferred", f"{evidence}. It is rounded coarsely.")
        return Finding("pass", f"{evidence}.")
    if any(_is_close(value, truth * factor, tolerance and tolerance * factor) for factor in _factors(value)):
        return Finding("deferred", f"{evidence}. The two may be in different units.")
    may_be_negative = value.is_bracketed or FALLING & set(statement.quote.casefold().split())
    if may_be_negative and _is_close(value, -truth, tolerance):
        return Finding("deferred", f"{evidence}. The sign may be given by words or brackets.")
    return Finding("fail", f"{evidence}.")


def _is_close(value: Value, truth: float, tolerance: Optional[float]) -> bool:
    if tolerance is None:
        return value.rounds(truth)
    return abs(value.nearest(truth) - truth) <= tolerance + 4 * math.ulp(truth)


def _factors(value: Value) -> list[float]:
    """The factors by which the answer's unit may differ from the truth's. A bare whole number has none."""
    figure = value.figure
    if figure.unit == "%":
        return [100]
    factors = [factor for units, among in _CONVERSIONS if value.measure in units for factor in among]
    if factors and abs(figure.value) > figure.step:
        return [*factors, *(1 / factor for factor in factors)]
    if figure.step < 1 and abs(figure.value) <= 1 and not figure.unit:
        return [0.01]
    return [0.001] if math.isclose(figure.step, 0.001) else []  # "1.250" is over a thousand in much of Europe


def _without_value(item: Item, truth: float, reading: Reading, text: str) -> Finding:
    """No value was read. That fails only if no reader could find the right one either."""
    subject, said = _subject(item), _quoted(reading.statements)
    if reading.doubt:
        return Finding("deferred", f"Unsure of {subject}, since {reading.doubt}" + (f": {said}." if said else "."))
    for figure in figures(text, uses_decimal_comma(text)):
        value = Value(figure, is_hedged=True)
        if _is_close(value, truth, item.spec.get("tolerance")) and _is_fair(value, truth):
            quote = fields.quote(text, figure.start, figure.end)
            return Finding("deferred", f"No figure is tied to {subject}, but one may be meant for it: {quote}.")
    if truth == 0 and text.strip():
        return Finding("deferred", f"No figure is given for {subject}, but the answer may say in words that it is 0.")
    return Finding("fail", f"Gives no figure for {subject}: {said}." if said else f"Gives no figure for {subject}.")


def _is_fair(value: Value, truth: float) -> bool:
    return abs(value.nearest(truth) - truth) <= FAIR_ROUNDING * abs(truth)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name.strip()) <= MAX_NAME_LENGTH


def _subject(item: Item) -> str:
    column = item.spec.get("column")
    return f'"{item.spec["label"]}"' + (f' under "{column}"' if column else "")


def _quoted(statements: Sequence[Statement]) -> str:
    quotes = list(dict.fromkeys(" ".join(statement.quote.split()) for statement in statements))
    more = f" and {len(quotes) - _QUOTES:,} more" if len(quotes) > _QUOTES else ""
    return fields.quoted_list(quotes[:_QUOTES]) + more
