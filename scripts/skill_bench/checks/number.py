"""`number`: the answer gives the true value for a label.

Code decides a plain statement, and fails an answer that holds the true value nowhere. Any other answer goes to a
grader, who reports the figure without being shown the true value. `compare` then verifies that report and decides.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Optional

from ..errors import BenchError
from ..formats.commas import with_fields_apart
from ..formats.numbers import each_figure, loose_figures, shown, uses_decimal_comma
from ..model import Answer, Case, Item
from .number_match import SCALES, TIME_SCALES, TIME_UNIT, allowed_scale, could_give, gives, is_rounding
from .number_plain import MAX_LENGTH, Label, Statement, in_output, in_reply, shortened
from .number_quote import QuotedFigure, find_figure
from .protocol import Finding
from .shared import spec_fields

FIELDS = frozenset({"label", "aliases", "column", "truth", "tolerance"})

HOW_TO_READ = """\
Where an item asks for a figure, give no verdict. Report what the answer says, right or wrong, and code will compare it.
- "quote": the answer's words that state the figure. "figure": that one figure exactly as the quote writes it, with \
its sign and any "k" or "million": "$1.2M", "forty-two", "2h 15m", or the "no" of "no duplicates". For a count or \
score such as "8 of 10" or "8/10", give the "8".
- Take the figure that the answer itself stands by in the end, not one that it corrects, rejects or only cites.
- Add "scale" only if the figure must be multiplied to be in the item's unit: 1000 under a heading "in thousands", \
60 for hours where minutes are asked for ("2h 15m" counts as hours), 100 for a percentage written as a fraction, \
-1 where words or brackets make the thing asked for negative.
- Give "absent": true instead if the answer states no such figure, gives only a range or a limit, or leaves several \
standing. Never work a figure out yourself."""

MAX_NAME_LENGTH = 200
_MAX_FIGURES = 2000  # among more, one is sure to match at some scale
_SERIES = re.compile(r"(?<!\d)(?:\d+, #?){0,20}\d+(?=,? and #?\d)")  # "4205, 4206" of "4205, 4206 and 4207"
# The same words whatever the cause, since a grader reads them and the cause could point to the true value.
_DEFERRED = Finding("deferred", "The figure is not given in one plain statement, such as a `label: figure` line.")


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = []
    if not _is_name(spec.get("label")):
        found.append('"label" must be the few words that name the figure, such as "total revenue"')
    aliases = spec_fields.terms_of(spec, "aliases")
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
    aliases = spec_fields.terms_of(item.spec, "aliases")
    return f"Gives the figure for {_subject(item)}" + (
        f" (also called {spec_fields.quoted_list(aliases)})" if aliases else ""
    )


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    truth, tolerance = _truth(item), item.spec.get("tolerance")
    label = Label([item.spec["label"], *spec_fields.terms_of(item.spec, "aliases")], item.spec.get("column"))
    is_probe = bool(case.command)
    text = shortened(answer.text)
    statement = in_output(answer.text, label) if is_probe else in_reply(text, label)
    if statement:
        return _judge_statement(statement, truth, tolerance, is_probe)
    if _may_hold(text, truth, tolerance):
        return _DEFERRED
    return Finding("fail", f"The true value of {_subject(item)}, {shown(truth)}, is nowhere in the answer.")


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


def _judge_statement(statement: Statement, truth: float, tolerance: Optional[float], is_probe: bool) -> Finding:
    """A mismatch is deferred if another unit or sign would explain it. A script's bare number has no such excuse."""
    figure = statement.figure
    evidence = f'Gives {shown(figure.value)} in "{statement.quote[:200]}"; the true value is {shown(truth)}.'
    if gives(figure, truth, tolerance, statement.hedged):
        return Finding("pass", evidence)
    scales = {*SCALES, *(-scale for scale in SCALES)} if statement.has_unit or not is_probe else set()
    if any(
        gives(figure, truth, tolerance, statement.hedged, scale) for scale in scales - ({-1} if is_probe else set())
    ):
        return _DEFERRED
    if any(could_give(aside, truth, tolerance, scales=[1]) for aside in statement.asides):
        return _DEFERRED
    return Finding("fail", evidence)


def _may_hold(text: str, truth: float, tolerance: Optional[float]) -> bool:
    """Whether a reader might find the true value in the text, in any rounding or scale. Zero needs no figure."""
    if truth == 0 or len(text) > MAX_LENGTH:
        return bool(text.strip())
    for reading in dict.fromkeys((text, with_fields_apart(text))):
        found = list(islice(each_figure(reading, uses_decimal_comma(text)), _MAX_FIGURES))
        if len(found) == _MAX_FIGURES or any(could_give(figure, truth, tolerance) for figure in found):
            return True
        if tolerance is None and any(is_rounding(figure, truth) for figure in found):
            return True
    if any(series.count(", ") + 2 == truth for series in _SERIES.findall(text)):  # a count given by naming each
        return True
    return any(
        could_give(figure, truth, tolerance, SCALES if figure.unit else [1, 100] if figure.step < 1 else [1])
        for figure in loose_figures(text)
    )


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


def _is_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name.strip()) <= MAX_NAME_LENGTH


def _subject(item: Item) -> str:
    column = item.spec.get("column")
    return f'"{item.spec["label"]}"' + (f' under "{column}"' if column else "")
