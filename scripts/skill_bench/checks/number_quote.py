"""Finds, in a grader's quote, the figure that the grader says it read."""

import re
from dataclasses import dataclass, replace

from ..formats.numbers import Figure, figures, loose_figures, uses_decimal_comma
from .number_match import is_hedged

_CONTEXT = 40
_MAX_PLACES = 50
_MARKS = str.maketrans("", "", "*`")


@dataclass(frozen=True)
class QuotedFigure:
    """A figure as the answer has it. `omitted` is the factor that the grader's copy left out: 1e6 for 1.2 of "1.2M"."""

    figure: Figure
    written: str
    hedged: bool
    after: str
    omitted: float = 1


def find_figure(quote: str, copied: object, text: str = "") -> QuotedFigure:
    """The figure of the quote that `copied` names. Raises ValueError, with a reason for the grader, if there is none.

    The quote is read where it stands in `text`, so that cutting it short cannot turn 1,412 into 412.
    """
    if isinstance(copied, bool) or not isinstance(copied, (str, int, float)) or not str(copied).strip():
        raise ValueError('"figure" must be the figure as the quote writes it, such as "$7,315" or "forty-two"')
    quote, name, text = _plain(quote), _plain(str(copied)), _plain(text)
    decimal_comma = uses_decimal_comma(text or quote)
    meant = _only_figure(name, decimal_comma)
    starts = [match.start() for _, match in zip(range(_MAX_PLACES), re.finditer(re.escape(quote), text))]
    places = [(text[max(at - _CONTEXT, 0) : at], text[at + len(quote) :][:_CONTEXT]) for at in starts]
    for before, after in places or [("", "")]:
        passage = before + quote + after
        inside = range(len(before), len(before) + len(quote))
        found = figures(passage, decimal_comma) + loose_figures(passage)
        same = [
            figure
            for figure in found
            if figure.start < inside.stop and figure.end > inside.start and _is_copy(meant, name, figure, passage)
        ]
        if same:
            figure = min(same, key=lambda each: each.value != meant.value)
            written = passage[figure.start : figure.end]
            omitted = figure.value / meant.value if meant.value else 1
            return QuotedFigure(figure, written, is_hedged(passage, figure), passage[figure.end :], omitted)
    raise ValueError(f'the figure "{name}" is not written in the quote as a whole number; copy it as the answer has it')


def _plain(text: str) -> str:
    return " ".join(text.translate(_MARKS).split())


def _only_figure(name: str, decimal_comma: bool) -> Figure:
    loose = loose_figures(name)
    durations = [figure for figure in loose if figure.unit == "time"]
    found = durations or figures(name, decimal_comma) or loose
    if len(found) != 1:
        raise ValueError(
            f'"figure" must be one number, in digits or English words, and "{name[:60]}" is not. '
            'For a range, or a figure that the answer never states, give "absent": true'
        )
    return replace(found[0], start=0, end=len(name))


def _is_copy(meant: Figure, name: str, figure: Figure, passage: str) -> bool:
    """Whether it has the figure's value, or all of its digits without the sign or magnitude beside them."""
    if meant.value == figure.value:
        return True
    digits = re.search(r"\.?\d(?:.*\d)?", passage[figure.start : figure.end])
    return digits is not None and digits[0] == name.strip("$€£¥₹~≈%() ")
