"""Decides whether a written figure gives a true value: its rounding, the item's tolerance, and the scales allowed."""

import math
import re
from collections.abc import Iterable
from itertools import permutations
from typing import Optional

from ..formats.numbers import Figure

FAIR_ROUNDING = 0.05  # "$1M" is 1,400,000 correctly rounded, but tells the reader too little
_FLOAT_NOISE = 1e-13  # what a script gathers by adding floats

_SECONDS = (0.001, 1, 60, 3600, 86_400, 604_800)
TIME_SCALES = frozenset({*(one / other for one, other in permutations(_SECONDS, 2)), 12, 1 / 12})
_STEPS = (100, 1e3, 1e5, 1e6, 1e7, 1e9, 1e12, 1024, 1024**2, 1024**3)
UNIT_SCALES = frozenset({*_STEPS, *(1 / step for step in _STEPS)})
SCALES = frozenset({1, *TIME_SCALES, *UNIT_SCALES})  # a closed list, so that no scale can reach just any value

TIME_UNIT = r"(?:ms|s|m|h|d|(?:(?:milli)?second|sec|minute|min|hour|hr|day|week|month|year)s?)\b"
SIZE_UNIT = r"(?:[kmgt]i?b|bytes?|[kmc]m|[km]?g|m?l|[kmg]?wh?|tonnes?|cents?)\b"
_HEDGE = re.compile(
    r"(?:[~≈]|\b(?:about|around|roughly|nearly|almost|approx\w*\.?|some|circa|ca\.|close to|just (?:over|under)))"
    r"[\s*_`]*$",
    re.IGNORECASE,
)


def is_hedged(text: str, figure: Figure) -> bool:
    """Whether "about" or the like stands just before the figure."""
    return _HEDGE.search(text, max(figure.start - 24, 0), figure.start) is not None


def precision(figure: Figure, hedged: bool) -> float:
    """What the figure's last significant digit is worth. After "about", closing zeros only hold places."""
    step, size = figure.step, abs(figure.value)
    while hedged and size >= step * 10 > 1 and size % (step * 10) == 0:
        step *= 10
    return step


def gives(figure: Figure, truth: float, tolerance: Optional[float], hedged: bool = False, scale: float = 1) -> bool:
    """Whether the figure, times `scale`, is within the tolerance. With none, it must be a fair rounding."""
    for value in (figure.value,) if figure.other is None else (figure.value, figure.other):
        leeway = tolerance
        if leeway is None:
            step = precision(figure, hedged) * abs(scale * (value / figure.value if figure.value else 1))
            leeway = min(step * 0.500001, FAIR_ROUNDING * abs(truth))
        if abs(value * scale - truth) <= leeway + _FLOAT_NOISE * abs(truth):
            return True
    return False


def could_give(figure: Figure, truth: float, tolerance: Optional[float], scales: Iterable[float] = SCALES) -> bool:
    """Whether the figure gives the truth on the most generous reading: hedged, of either sign, at any of the scales."""
    signed = math.copysign(truth, figure.value)
    return any(gives(figure, signed, tolerance, hedged=True, scale=scale) for scale in scales)


def is_rounding(figure: Figure, truth: float) -> bool:
    """Whether the truth rounds to the figure, however coarsely: 1,400,000 does to "$1M"."""
    return figure.value != 0 and abs(abs(figure.value) - abs(truth)) <= precision(figure, hedged=True) / 2


def allowed_scale(scale: object) -> float:
    """The exact member of SCALES, or its negative, that a grader means by 60, "1/60" or 0.0167."""
    if scale is None or scale == "":
        return 1
    above, _, below = str(scale).replace(",", "").partition("/")
    try:
        value = float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    nearest = min(SCALES, key=lambda known: abs(known - abs(value)))
    if not math.isclose(nearest, abs(value), rel_tol=0.005):
        raise ValueError(
            '"scale" may only change the unit or the sign: 100, 1000, 1000000, 1024, 60, 24 and the like, '
            'one over those ("1/60"), or -1. It may not work out a figure that the answer does not state'
        )
    return math.copysign(nearest, value)
