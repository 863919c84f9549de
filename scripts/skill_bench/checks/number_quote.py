"""Finds, in a grader's quote, the figure that the grader says it read."""

import re
from dataclasses import dataclass
from itertools import islice

from ..formats.commas import with_fields_apart
from ..formats.numbers import Figure, figures, loose_figures, uses_decimal_comma
from .number_match import is_hedged

_CONTEXT = 40
_MAX_OCCURRENCES = 50
_EMPHASIS = re.compile(r"(?<![\d*`])[*`]+|[*`]+(?![\d*`])")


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
    quote, name, text = (_EMPHASIS.sub("", each).strip() for each in (quote, str(copied), text))
    decimal_comma = uses_decimal_comma(text or quote)
    meant = _only_figure(name, decimal_comma)
    for passage, inside in _occurrences(quote, text):
        same = [
            figure
            for figure in _candidates(passage, decimal_comma)
            if figure.start < inside.stop and figure.end > inside.start and _is_copy(meant, name, figure, passage)
        ]
        if same:
            figure = min(same, key=lambda each: each.value != meant.value)
            written = passage[figure.start : figure.end]
            omitted = figure.value / meant.value if meant.value else 1
            return QuotedFigure(figure, written, is_hedged(passage, figure), passage[figure.end :], omitted)
    raise ValueError(
        f'the figure "{name[:60]}" is not in the quote, or is only part of a longer number there; '
        "copy it exactly as the answer writes it"
    )


def _occurrences(quote: str, text: str) -> list[tuple[str, range]]:
    """Each place where the quote stands, with a little text around it, and the quote's span within that."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    spans = [match.span() for match in islice(re.finditer(pattern, text, re.IGNORECASE), _MAX_OCCURRENCES)]
    if not spans:
        return [(quote, range(len(quote)))]
    text = with_fields_apart(text)
    found = []
    for start, end in spans:
        lead = min(start, _CONTEXT)
        found.append((text[start - lead : end + _CONTEXT], range(lead, lead + end - start)))
    return found


def _candidates(passage: str, decimal_comma: bool) -> list[Figure]:
    found = figures(passage, decimal_comma)
    taken = {at for figure in found for at in range(figure.start, figure.end)}
    return found + [each for each in loose_figures(passage) if each.unit or each.spelled or each.start not in taken]


def _only_figure(name: str, decimal_comma: bool) -> Figure:
    loose = loose_figures(name)
    compounds = [figure for figure in loose if figure.unit]  # "2h 15m" and "2 1/2" are one figure each
    found = compounds or figures(name, decimal_comma) or loose
    if len(found) != 1:
        raise ValueError(
            f'"figure" must be one number, in digits or English words, and "{name[:60]}" is not. '
            'For a range, or a figure that the answer never states, give "absent": true'
        )
    return found[0]


def _is_copy(meant: Figure, name: str, figure: Figure, passage: str) -> bool:
    """Whether it has the figure's value, or all of its digits without the sign or magnitude beside them."""
    if meant.value == figure.value:
        return True
    digits = re.search(r"\.?\d(?:.*\d)?", passage[figure.start : figure.end])
    return digits is not None and digits[0] == name.strip("$€£¥₹~≈%() ")
