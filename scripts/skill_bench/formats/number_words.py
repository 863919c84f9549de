"""Numbers written in English words, such as "forty-two" and "a dozen", or in Chinese numerals."""

import re
import unicodedata

_UNITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_UNITS + _TEENS)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}

# Powers of ten. After digits, the words of a few other languages count too.
MAGNITUDES = {
    **dict.fromkeys(("thousand", "tausend"), 3),
    **dict.fromkeys(("lakh", "lakhs"), 5),
    **dict.fromkeys(("million", "millions", "millionen", "millones", "milhões", "milioni", "miljoen", "mio"), 6),
    **dict.fromkeys(("crore", "crores"), 7),
    **dict.fromkeys(("billion", "milliard", "milliards", "milliarden", "mrd"), 9),
    "trillion": 12,
}

NUMBER_WORDS = frozenset({*_VALUES, *MAGNITUDES, "hundred", "dozen"})

# Words that can stand for an amount: "no duplicates", "both files", "half of them".
AMOUNT_WORDS: dict[str, float] = {
    **dict.fromkeys(("no", "none", "nothing", "nobody", "nil", "never", "neither", "not", "any", "without"), 0),
    **dict.fromkeys(("single", "once", "first"), 1),
    **dict.fromkeys(("both", "twice", "double", "doubled", "pair"), 2),
    **dict.fromkeys(("half", "halved"), 1 / 2),
    **dict.fromkeys(("a third", "one third", "one-third"), 1 / 3),
    **dict.fromkeys(("two thirds", "two-thirds"), 2 / 3),
    **dict.fromkeys(("a quarter", "one quarter", "one-quarter"), 1 / 4),
    **dict.fromkeys(("three quarters", "three-quarters"), 3 / 4),
}

_HAN_DIGITS, _HAN_PLACES, _HAN_GROUPS = "〇零一二两兩三四五六七八九", "十百千", "万萬亿億"
HAN = rf"[{_HAN_DIGITS}{_HAN_PLACES}][{_HAN_DIGITS}{_HAN_PLACES}{_HAN_GROUPS}]{{0,24}}"

_DIGIT = f"(?:{'|'.join(_UNITS)})"
SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ]{_DIGIT})?|{'|'.join(_TEENS)}|{_DIGIT})\b"
_SCALE = r"(?:hundred|thousand|million|billion|trillion|dozen)\b"
_HALF = r"(?:[ ]and[ ]a[ ]half)?"
SPELLED = (
    r"(?:(?:(?<=to[ ]|is[ ]|as[ ]|of[ ]|at[ ])minus|negative)[ ])?"
    rf"(?:{SMALL}{_HALF}|(?:half[ ])?a(?=[ ]{_SCALE}))"
    rf"(?:[ ]{_SCALE}(?:(?:,(?=[ ]\w+[ ]{_SCALE})|[ ]and)?[ ]{SMALL})?){{0,8}}"
    r"(?![- ](?:thirds?|quarters?[ ]of|fifths?)\b)(?:[ ]per[ ]?cent\b)?"
)


def spelled_value(phrase: str) -> tuple[float, float]:
    """The value of a phrase that SPELLED matches, and what its last word is worth."""
    total, group, step = 0.0, 0.0, 1.0
    for word in re.findall(r"\w+", phrase.casefold()):
        if word in _VALUES:
            group, step = group + _VALUES[word], 1.0
        elif word == "half":
            group, step = group + 0.5, 0.1
        elif word in ("hundred", "dozen"):
            group = (group or 1) * (100 if word == "hundred" else 12)
        elif word in MAGNITUDES:
            scale = 10 ** MAGNITUDES[word]
            total, group, step = total + (group or 1) * scale, 0.0, step * scale
    sign = -1 if phrase.casefold().startswith(("minus", "negative")) else 1
    return sign * (total + group), step


def han_value(numerals: str) -> float:
    """The value of what HAN matches: 7,315 for "七千三百一十五" and for "七三一五"."""
    total = group = digits = 0.0
    for numeral in numerals:
        value = 2.0 if numeral in "两兩" else unicodedata.numeric(numeral)
        if numeral in _HAN_GROUPS:
            below = total % value
            total, group, digits = total - below + (below + group + digits) * value, 0, 0
        elif numeral in _HAN_PLACES:
            group, digits = group + (digits or 1) * value, 0
        else:
            digits = digits * 10 + value
    return total + group + digits
