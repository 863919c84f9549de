"""Finds the figures in a text, however they are written. Dates, times, versions, paths and ids are not figures."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Optional

from .number_words import AMOUNT_WORDS, HAN, MAGNITUDES, SMALL, SPELLED, han_value, spelled_value


@dataclass(frozen=True)
class Figure:
    """A number as written. Its span takes in its sign, currency, magnitude and percent sign."""

    value: float
    start: int
    end: int
    step: float = 1.0  # what its last digit is worth: 100000 in "1.2M"
    unit: str = ""  # "%", "$" for any currency, "time", "length", "fraction" or nothing
    spelled: bool = False
    other: Optional[float] = None  # a second reading, where one is as likely: "5m"
    is_year: bool = False  # it has the look of one; only its context can tell


_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|INR|CNY|RMB|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|SGD|HKD|KRW|AED|CZK"
_SYMBOLS = "$€£¥₹₩₽₺₪₦₱฿"
_NOT_FIGURES = rf"""
    https?://[^\s)|>]+ | (?<![^\s(`"'~.])/[A-Za-z_.][\w.-]*(?:/[\w.-]+)+ | [A-Z]:(?:\\[\w.~-]+)+
  | \d{{4}}-\d\d-\d\d(?:T[\d:.]+Z?)? | (?:19|20)\d\d-(?:0\d|1[0-2])(?!\d) | \d{{1,4}}/\d\d?/\d{{2,4}}
  | \d\d?:\d\d(?::\d\d)?(?:\s?[ap]m\b)? | \d\d?\s?[ap]m\b
  | (?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}(?::\d+)?
  | {_MONTH}\.?\ {_DAY}(?:\s?[-–]\s?{_DAY})?(?![\w%]|[.,]\d)(?:,?\ (?:19|20)\d\d\b)?
  | {_DAY}(?:[-–]{_DAY})?\.?\ {_MONTH}(?:\ (?:19|20)\d\d\b)? | {_MONTH}\ (?:19|20)\d\d\b
  | \d+(?:st|nd|rd|th)\b | \d{{3,4}}-\d{{3}}-\d{{4}} | \d+-0\d+(?![.,]\d) | \#\d+ | \[\^?\d{{1,3}}\] | 0x[0-9a-fA-F]+
  | (?=[0-9a-f]{{7,64}}\b)\d+(?:[a-df]|e(?!\d{{1,3}}\b))[0-9a-f]* | 24/7
  | (?:(?<=\b[ia]m\ )|(?<=\bde[rsnm]\ ))\d\d?\.(?=\ [A-Z])
"""
_NUMERAL = rf"""
    (?P<sign>(?<![%)\]+-])[-−+]|(?<![^\s(])–|(?:negative|(?<!\d\ )minus)\ )?
    (?P<currency>(?:(?:US|CA|AU|NZ|HK|[ACRS])?[{_SYMBOLS}]|(?:{_CODES}|Rs\.?))[ \u00a0]?)?
    (?P<inner_sign>[-−])?
    (?P<digits>
        [1-9]\d{{0,2}}(?P<gap>[ \u00a0\u202f\u2009'’_])\d{{3}}(?:(?P=gap)\d{{3}}){{0,6}}(?:[.,]\d+)?(?!\d|,\d)
      | \d+(?:[.,]\d+)* | \.\d+)
    (?:[eE](?P<exponent>[-−+]?\d{{1,3}})(?!\w)
      | \s?(?:[×x*·]|\\times|\\cdot)\s?10(?:(?:\^|\*\*)[{{(]?(?P<power>[-−+]?\d{{1,3}})[}})]?
                                          |(?P<raised>[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,3}})))?
    (?:(?P<magnitude>(?:[kKMBT]|m|b|mm|[ ]?(?:MM|bn|mn|tn)|[ ][kM]
                      |[ \u00a0-](?i:{"|".join(MAGNITUDES)}))(?!\w)|[万億亿]))?
    (?:[ \u00a0\u202f]?(?:(?P<percent>\\?%|per\ ?cent\b|pct\b)|(?P<cents>¢|cents\b)
                        |(?P<money>[€£¥₹₽](?![\d.]\d|\d)|(?:{_CODES}|dollars|euros?)\b)))?
"""
# A quick test of the first characters, which spares most words the whole pattern.
_OPENING = (
    rf"[-−+–./\#\[{_SYMBOLS}\d]|[A-Z][A-Zs:{_SYMBOLS}]|{_MONTH}|http|negative|minus"
    r"|(?i:zer|one|tw|three|thir|four|forty|fi[vf]|six|sev|eig|nin|ten|ele|half|a\ [hmtbd])"
)
_FIGURE = re.compile(
    rf"""(?<![A-Za-z0-9_])(?={_OPENING})
        (?:{_NOT_FIGURES}
         | (?:(?<![A-Za-z][-/])|(?<=/)(?=[\d,.]{{1,12}}\ [a-z]))(?<![\w.]\.)(?<!\^){_NUMERAL}
         | (?P<words>(?i:{SPELLED})))""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,2}(?:\.\d{3})+")
_DECIMAL_COMMA = re.compile(
    r"(?<![\d,.])(?:\d{1,3}(?:\.\d{3})+,\d|\d+,\d\d?(?=[ \u00a0%€]))|\d\.\d{3}(?:\.\d{3}|\s?€)|€\s?\d+\.\d{3}"
)
_FOREIGN = re.compile(
    r"\b(?:und|der|das|ist|les|des|est|sont|los|las|del|het|een|não|são|della|sono|fue|fueron|foi|de|el|le|la|du|di|im)\b"
)
_BOTH_MARKS = re.compile(r"\d\.\d{3},\d\d?(?![\d,.]\d|\d)")
_DECIMAL_POINT = re.compile(r"\d\.\d\d?(?![\d.])|\b0\.\d")
_SHORT_MAGNITUDES = {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "tn": 12, "万": 4, "億": 8, "亿": 8}
_ASCII = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")
_AMOUNT_WORDS = "|".join(map(re.escape, AMOUNT_WORDS))
_LOOSE = re.compile(
    rf"""(?<![\d.,:])(?P<whole>\d{{1,6}})(?::(?=\d\d)|\ ?(?:h|hrs?|hours?|m|mins?|minutes?),?\ ?(?:and\ )?)
            (?P<sixtieths>[0-5]?\d)(?!\d|[.,]\d)(?::(?P<seconds>[0-5]\d)|\ ?(?:m|s|mins?|minutes?|seconds?)\b)?
      | (?<![\d.,/])(?:(?P<units>\d{{1,6}})(?:[ -]|(?=[¼-¾⅓-⅞])))?
            (?P<fraction>[¼-¾⅓-⅞]|(?:1/2|[12]/3|[13]/4|[1357]/8)(?![\d/]))
      | (?<![\d.,])(?P<feet>\d{{1,3}})\ ?(?:ft\.?|feet|foot|['′]),?\ ?(?P<inches>1[01]|\d)(?!\d|[.,]\d)
      | (?<![\d.,])\b(?P<share>\d{{1,2}}|{SMALL})\ in\ (?:every\ )?(?P<among>\d{{1,4}}(?!\w|[.,]\d)|{SMALL})
      | (?P<han>{HAN})
      | (?<![A-Za-z\d])(?<!\d[.,])(?P<bare>\d{{1,15}})(?:st|nd|rd|th)?(?![A-Za-z\d]|[.,]\d)
      | \b(?P<word>{_AMOUNT_WORDS})\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SAMPLE = 20_000  # characters that show which decimal mark a text uses
MAX_DIGITS = 40  # anything longer is a key or a hash


def uses_decimal_comma(text: str) -> bool:
    """Whether the text's other figures, or its language, say that "1.250" in it is over a thousand."""
    text = text[:_SAMPLE]
    if _DECIMAL_POINT.search(text) and not _BOTH_MARKS.search(text):
        return False
    return _DECIMAL_COMMA.search(text) is not None or len(set(_FOREIGN.findall(text))) > 1


def figures(text: str, decimal_comma: bool = False) -> list[Figure]:
    """The figures in order. `decimal_comma` settles only those that read both ways, such as "1,250"."""
    return list(each_figure(text, decimal_comma))


def each_figure(text: str, decimal_comma: bool = False) -> Iterator[Figure]:
    """As `figures`, for a caller that may stop early."""
    for match in _FIGURE.finditer(text):
        if match["digits"] and len(match["digits"]) <= MAX_DIGITS:
            yield from _numerals(match, decimal_comma)
        elif match["words"]:
            value, step = spelled_value(match["words"])
            unit = "%" if match["words"].lower().endswith("cent") else ""
            yield Figure(value, match.start(), match.end(), step, unit, spelled=True)


def loose_figures(text: str) -> list[Figure]:
    """What is a figure only if a reader says so: "2:45" and "2h 45m" (both 2.75), "1½", "#3", "May 12", "none", "half".

    So are "one in five" (0.2), "5 ft 6" (5.5) and "十二". The whole numbers among them may also be parts of what
    `figures` finds, as in "1 250".
    """
    found = []
    for match in _LOOSE.finditer(text):
        if match["whole"]:
            value = int(match["whole"]) + int(match["sixtieths"]) / 60 + int(match["seconds"] or 0) / 3600
            found.append(Figure(value, *match.span(), 1 / (3600 if match["seconds"] else 60), "time"))
        elif match["fraction"]:
            above, below = re.findall(r"\d+", unicodedata.normalize("NFKC", match["fraction"]))
            found.append(Figure(int(match["units"] or 0) + int(above) / int(below), *match.span(), 0.01, "fraction"))
        elif match["feet"]:
            found.append(Figure(int(match["feet"]) + int(match["inches"]) / 12, *match.span(), 1 / 12, "length"))
        elif match["share"]:
            share, among = (
                int(each) if each.isdecimal() else spelled_value(each)[0] for each in match.group("share", "among")
            )
            if 0 < share < among:  # "one in five" is a rounding of anything nearer to it than to "one in six"
                found.append(Figure(share / among, *match.span(), share / among / among, "fraction"))
        elif match["han"]:
            found.append(Figure(han_value(match["han"]), *match.span(), spelled=True))
        elif match["bare"]:
            found.append(Figure(int(match["bare"]), *match.span()))
        elif (amount := AMOUNT_WORDS.get(match["word"].lower())) is not None:
            found.append(Figure(amount, *match.span(), 1 if amount % 1 == 0 else 0.01, spelled=True))
    return found


def _plain_digits(digits: str, decimal_comma: bool) -> Optional[str]:
    """The digits with a decimal point and no grouping. None if they cannot be one number, as in "1,2,3"."""
    digits = re.sub(r"[^\d.,]", "", digits)
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return digits
    whole, mark, fraction = digits[:last], digits[last], digits[last + 1 :]
    is_only_mark = not whole or whole.isdecimal()
    if _GROUPED.fullmatch(digits) and not (is_only_mark and (mark == ",") == decimal_comma):
        return re.sub(r"\D", "", digits)
    if is_only_mark or (mark not in whole and _GROUPED.fullmatch(whole)):
        return re.sub(r"\D", "", whole) + "." + fraction
    return None


def _numerals(match: re.Match[str], decimal_comma: bool) -> Iterator[Figure]:
    digits = _plain_digits(match["digits"], decimal_comma)
    if digits is None:
        for part in re.finditer(r"\d+(?:\.\d+)?", match["digits"]):
            start = match.start("digits") + part.start()
            yield Figure(float(part[0]), start, start + len(part[0]))
        return
    unit = "%" if match["percent"] else "$" if match["currency"] or match["money"] or match["cents"] else ""
    power, end = _power(match), match.end()
    sign = -1 if match["inner_sign"] or match["sign"] not in (None, "+") else 1
    value, other = sign * float(Decimal(digits).scaleb(power)), None
    if match["magnitude"] in ("m", "mm", "b", " M") and not unit:  # metres, bytes or moles, unless it is money
        power -= _SHORT_MAGNITUDES[match["magnitude"].strip().lower()]
        value, other, end = sign * float(Decimal(digits).scaleb(power)), value, match.start("magnitude")
    step = float(Decimal(1).scaleb(power - len(digits.partition(".")[2])))
    if math.isfinite(value):
        is_year = len(match[0]) == 4 and match[0].isdecimal() and 1900 <= value < 2100
        yield Figure(value, match.start(), end, step, unit, other=other, is_year=is_year)


def _power(match: re.Match[str]) -> int:
    """The power of ten that the exponent, the magnitude and a cent sign add up to."""
    exponent = match["exponent"] or match["power"] or match["raised"] or "0"
    magnitude = (match["magnitude"] or "").strip(" \u00a0-").lower()
    scale = _SHORT_MAGNITUDES.get(magnitude) or MAGNITUDES.get(magnitude, 0)
    return int(exponent.translate(_ASCII)) + scale - (2 if match["cents"] else 0)


def shown(value: float) -> str:
    """A value for evidence: grouped, and without the noise of binary fractions."""
    return f"{value:,.12g}"
