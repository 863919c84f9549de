"""Whether a figure that looks like a year is one: "since 1975", but not "1975 subscribers"."""

import re

from ..numbers import Figure
from .vocabulary import words

_REACH = 60
_COUNTED = re.compile(
    r"\+| or more\b| (?:out )?of (?:the|them|our|\d)"
    r"|[ -](?:(?:new|more|fewer|other|active|paying|paid|happy|total|unique|daily|monthly|small|open|support) ){0,2}"
    r"(?:people|staff|children|men|women|feet|kg|km|mg|ml|[kmgt]b|ms|(?P<plural>[a-z]+[^\Wsiu]s))\b",
    re.IGNORECASE,
)
# Words in -s that follow a year: verbs, and things that a year has.
_OF_A_YEAR = words(
    """was has does shows looks marks brings remains ends starts begins seems compares sales results figures numbers
    totals earnings revenues costs expenses profits prices levels rates goals plans targets forecasts estimates
    projections actuals accounts taxes trends highlights priorities guidelines rules standards elections its"""
)
_OPENS_WITH_A_DATE = re.compile(r"(?:(?:^|[.:;,])\W*in|\b(?:since|until|during|[QH][1-4]|[FC]Y))\W+$", re.IGNORECASE)
_AS_A_VALUE = re.compile(
    r"(?:[:=|~≈]|\b(?:is|are|was|were|has|have|had|at|reached|hit|totall?ed|about|nearly|over|(?:total|count) of"
    r"|(?:rose|fell|grew|dropped|up|down|\w+creased) (?:to|by)))[\s*\"]*$",
    re.IGNORECASE,
)
_NAMES_A_TIME = re.compile(
    r"(?:\b|_)(?:year|date|period|when|since|found|establish|est\b|born|buil[dt]|launch|publish|releas|updat|creat"
    r"|start|end|due|deadline|copyright|season|edition|vintage|cohort|fy|time|join|open|source)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"[-–/]\d| [^\W\d]")


def is_year(figure: Figure, line: str, header: str = "") -> bool:
    """Not if it counts something, or is the value of a label or a column that names no time."""
    if not figure.is_year:
        return False
    before = line[max(0, figure.start - _REACH) : figure.start]
    counted = _COUNTED.match(line, figure.end)
    if counted and (counted["plural"] or "").lower() not in _OF_A_YEAR:
        return _OPENS_WITH_A_DATE.search(before) is not None
    is_value = _AS_A_VALUE.search(before) and before.strip("|* ") and not _GOES_ON.match(line, figure.end)
    return not is_value or _NAMES_A_TIME.search(f"{header} {before}") is not None
