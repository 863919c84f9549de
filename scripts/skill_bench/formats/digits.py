"""Keeps digits from matching inside a longer number: "250" is not in "1250", "12,250" or "250.5"."""

import re
from functools import lru_cache
from typing import Literal, Optional

from . import patterns
from .commas import comma_role
from .patterns import Span

Cut = Literal["yes", "perhaps", "no"]

_MORE_DECIMALS = r"\.(?!00?(?![\d.]\d|\d))\d"  # "5.00" is still 5
_INSIDE_AT_START = re.compile(r"(?<=\d)\d|(?<=\d\.)\d|(?<=(?<![\w.)\]])\.)\d")
_INSIDE_AT_END = re.compile(rf"(?<=\d)(?:\d|{_MORE_DECIMALS})")
_THOUSANDS = re.compile(r"(?<=\d),\d{3}(?!\d)")
# What a reader may take for more of the same number: "12 250", "12'250", "3,5" in prose, "5 million".
_PERHAPS_BEFORE = re.compile(r"(?<![\d.,])\d{1,3}[ '](?=\d{3}(?!\d))|(?<= )\d+,(?=\d\d?(?![\d,]))")
_PERHAPS_AFTER = re.compile(r"[ ']\d{3}(?!\d)|,\d\d?(?= )| (?i:thousand|[mb]illion)\b")
_REACH = 20

_GLOBAL_FLAGS = re.compile(r"(?:\(\?[aiLmsux]+\))*")
_NOT_LITERAL = re.compile(
    r"\\(?:x\w\w|u\w{4}|U\w{8}|\d+|[^.])|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|P=\w+|\(\w+\))", re.DOTALL
)


def cut_of_number(text: str, start: int, end: int) -> Cut:
    """Whether a stretch of text starts or ends in the middle of a number."""
    if _INSIDE_AT_START.match(text, start) or _INSIDE_AT_END.match(text, end):
        return "yes"
    roles = _comma_roles(text, start, end)
    if "groups" in roles:
        return "yes"
    before = any(found.end() == start for found in _PERHAPS_BEFORE.finditer(text, max(0, start - _REACH), start + 4))
    after = text[end - 1].isdigit() and not text[max(0, end - 4) : end].isdigit() and _PERHAPS_AFTER.match(text, end)
    return "perhaps" if "either" in roles or before or after else "no"


def first_match(pattern: str, text: str) -> Optional[Span]:
    """The first of `matches`, or None."""
    found = next(iter(patterns.spans(_guarded(pattern)[0], text, limit=1, written=pattern)), None)
    if found and _cuts_at_comma(pattern, text, found):
        return next(iter(matches(pattern, text)), None)
    return found


def matches(pattern: str, text: str) -> list[Span]:
    """Where an author's pattern matches, other than with digits that it spells out lying inside a longer number.

    A class such as `\\d` keeps its usual meaning, or `\\d` could not find a digit in "123".
    """
    found = patterns.spans(_guarded(pattern)[0], text, written=pattern)
    return [span for span in found if not _cuts_at_comma(pattern, text, span)]


def _comma_roles(text: str, start: int, end: int) -> set[str]:
    """The roles of the commas beside a stretch of text that may be thousands marks."""
    return {comma_role(text, at) for at in (start - 1, end) if at > 0 and _THOUSANDS.match(text, at)}


def _cuts_at_comma(pattern: str, text: str, span: Span) -> bool:
    """Whether spelled-out digits at an edge of a match stand beside a thousands mark, rather than a CSV's comma."""
    numbers, (start, end) = _guarded(pattern)[1], span
    edges = ((start - 1, text.startswith(numbers, start, end)), (end, text.endswith(numbers, start, end)))
    commas = (at for at, is_spelled in edges if is_spelled and _THOUSANDS.match(text, at))
    return any(comma_role(text, at) == "groups" for at in commas)


@lru_cache(maxsize=1024)
def _guarded(pattern: str) -> tuple[str, tuple[str, ...]]:
    """The pattern with guards at both ends, and the runs of digits that it spells out.

    The guards are part of the search, so that `25|250` still finds "250". Digits that end a name, as in `python3`, may
    be followed by a version's ".11".
    """
    literal = _NOT_LITERAL.sub(" ", pattern)
    numbers = tuple(sorted(set(re.findall("[0-9]+", literal))))
    if not numbers:
        return pattern, ()
    in_names = re.findall("(?<=[A-Za-z])[0-9]+", literal)
    ends = "|".join(rf"(?<={each})(?:\d{'' if each in in_names else '|' + _MORE_DECIMALS})" for each in numbers)
    flags = next(_GLOBAL_FLAGS.finditer(pattern))[0]
    body = pattern[len(flags) :] + ("\n" if "x" in flags else "")  # a verbose pattern may end in a comment
    return rf"{flags}(?!(?:(?<=\d)|(?<=\d\.))(?:{'|'.join(numbers)}))(?:{body})(?!{ends})", numbers
