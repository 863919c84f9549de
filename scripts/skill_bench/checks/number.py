"""`number`: the answer gives the true value for a label.

The answer is read first, with no sight of the true value. Only then are the two compared.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Optional

from ..errors import BenchError
from ..formats.numbers import figures, shown, uses_decimal_comma
from ..formats.quantities.prose import Statement
from ..formats.quantities.stated import Reading, read
from ..formats.quantities.values import Value
from ..formats.quantities.vocabulary import FALLING, SIZE_UNITS, TIME_UNITS
from ..model import Answer, Case, Item
from . import fields
from .number_match import TIME_SCALES, TIME_UNIT, allowed_scale, gives
from .number_quote import QuotedFigure, find_figure
from .protocol import Finding

FIELDS = frozenset({"label", "aliases", "column", "truth", "tolerance"})

HOW_TO_READ = """\
Where an item asks for a figure, give no verdict. Report what the answer says, right or wrong, and code will compare it.
- "quote": the answer's words that state the figure. "figure": that one figure exactly as the quote writes it, with its \
sign and any "k" or "million": "$1.2M", "forty-two", "2h 15m", or the "no" of "no duplicates".
- Take the figure that the answer itself stands by in the end, not one that it corrects, rejects or only cites.
- Add "scale" only if the figure must be multiplied to be in the item's unit: 1000 under a heading "in thousands", \
60 for hours where minutes are asked for ("2h 15m" counts as hours), 100 for a percentage written as a fraction, \
-1 where words or brackets make the thing asked for negative.
- Give "absent": true instead if the answer states no such figure, gives only a range or a limit, or leaves several \
standing. Never work a figure out yourself."""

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
    """Graders read this, so it holds neither the true value nor the tolerance."""
    aliases = fields.terms_of(item.spec, "aliases")
    return f"Gives the figure for {_subject(item)}" + (
        f" (also called {fields.quoted_list(aliases)})" if aliases else ""
    )


def compare(item: Item, quote: str, figure: object, scale: object = None, text: str = "") -> Finding:
    """Verifies the figure that a grader read in the answer `text`, and compares it with the true value.

    Raises ValueError if the figure is not in the quote or the scale is not allowed. Neither test looks at the true
    value, so the reason is safe to show to the grader. The finding's evidence is not.
    """
    found, factor = find_figure(quote, figure, text), allowed_scale(scale)
    if math.isclose(factor, found.omitted):  # "1.2" with a scale of a million, for "1.2M"
        factor = 1
    truth, tolerance = _truth(item), item.spec.get("tolerance")
    stated = found.figure
    if re.fullmatch(r"\D*[1-9]\d{0,2}\.\d{3}\D*", found.written) and stated.other is None:  # 1.25, or 1,250 in Europe
        stated = replace(stated, other=stated.value * 1000 if stated.step < 1 else stated.value / 1000)
    scaled = "" if factor == 1 else f" (times {shown(factor)})"
    evidence = f'Gives {found.written}{scaled} in "{quote}"; the true value is {shown(truth)}.'
    if gives(stated, truth, tolerance, found.hedged, factor):
        return Finding("pass", evidence)
    if any(gives(stated, truth, tolerance, found.hedged, each) for each in _unnamed_scales(item, found, factor)):
        return Finding("pass_with_note", f"{evidence} They agree in different units; name the unit in the label.")
    return Finding("fail", evidence)


def _unnamed_scales(item: Item, found: QuotedFigure, factor: float) -> list[float]:
    """The scales that a grader could not know to give, because the label does not say what unit the truth is in."""
    label = f"{item.spec['label']} {item.spec.get('column') or ''}".casefold().replace("_", " ")
    if found.figure.unit == "%" or factor == 100:
        return [factor / 100] if abs(_truth(item)) <= 1 and not re.search(r"%|percent|\bpct", label) else []
    is_time = found.figure.unit == "time" or re.match(rf"[ -]?{TIME_UNIT}", found.after.casefold())
    return list(TIME_SCALES) if is_time and factor == 1 and not re.search(rf"(?<![\w']){TIME_UNIT}", label) else []


def _truth(item: Item) -> float:
    if item.truth is None:
        raise BenchError(f"The true value of {_subject(item)} was not computed; run validate with --run-code.")
    return item.truth.value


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
