"""Counts sentences. Where a full stop may or may not end one, the count is a range."""

import re
from typing import Optional

_FOOTNOTE = re.compile(r"(?<=[.!?\"”])(?:\[\^?\d[\d, –-]{0,20}\](?:\([^()\s]{0,2000}\))?|[⁰¹²³⁴⁵⁶⁷⁸⁹†‡])+")
_STOP = re.compile(
    r"(?P<mark>[.!?…])(?P<closers>[*_`\"'”’)\]]{0,4})\s+(?=[*_`\"'“‘(\[]{0,4}(?P<next>\S{1,30}))|[。！？]"
)
_ENDED = re.compile(r"[.!?…。！？][*_`\"'”’)\]]{0,4}$")
_LEADS_ON = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|(?i:e\.g|i\.e|vs|approx|ca|cf|incl|excl|inkl|bzw))|^\W*\d{1,3})$")
_SHORTENED = re.compile(
    r"\b(?:(?:[a-z]{1,2}\.)+[a-z]|etc|inc|ltd|co|corp|bros|jr|sr|st|mt|ave|dept|gen|gov|sen|rev|al|est|avg|fig|pos|rs"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|(?:im|am|de[rsnm]) \d\d?)$",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = re.compile(r"\b(?:no|nr|pp?|vol|min|max|sec|ch|art)$", re.IGNORECASE)
_INITIAL = re.compile(r"(?<![^\s(*])[A-Z]$")
_IN_A_NAME = re.compile(
    r"(?:\b[A-Z]\.|\bby|[a-z,.] (?!Plan|Option|Series|Vitamin|Appendix|Type|Group|Class|Grade|Tier|Part|Section|Phase"
    r"|Model|Team|Column|Exhibit|Table|Figure|Schedule|Variant|Version|Product)[A-Z][a-z]+) [A-Z]$"
)
_OPENER = re.compile(
    r"(?:The|This|That|These|Those|There|Then|They|It|Its|We|Our|You|Your|He|She|I|A|An|But|And|If|In|So|Please)\b(?!\.)"
)


def count_sentences(text: str) -> tuple[int, int, bool]:
    """The fewest and the most that a piece of prose can be said to have, and whether a stop ends the last."""
    text = _FOOTNOTE.sub("", text).strip()
    fewest = most = start = 0
    for stop in _STOP.finditer(text):
        ends = _ends(text[max(start, stop.start() - 40) : stop.start()], stop)
        if ends is not False:
            if _has_words(text[start : stop.start()]):
                fewest, most = fewest + (ends is True), most + 1
            start = stop.end()
    if _has_words(text[start:]):
        return fewest + 1, most + 1, _ENDED.search(text[-5:]) is not None
    return max(fewest, min(most, 1)), most, True


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _ends(before: str, stop: re.Match[str]) -> Optional[bool]:
    """Whether a stop ends a sentence, or None if that takes a reader."""
    mark, after = stop["mark"], stop["next"]
    if not mark:
        return True
    is_lower = after[0].islower() and not after[1:2].isupper()  # "iPhone" may open a sentence
    if mark == "…" or before.endswith(".."):
        return False if is_lower else None
    if mark == ".":
        if _LEADS_ON.search(before) or (after[0].isdigit() and _BEFORE_A_NUMBER.search(before)):
            return False
        is_initial = _INITIAL.search(before)
        if is_initial or _SHORTENED.search(before):
            if _OPENER.match(after):
                return True
            is_name = is_initial and (_IN_A_NAME.search(before) or after[1:] == ".")
            return False if is_name or not after[0].isupper() else None
    if is_lower:
        return False if stop["closers"] else None
    return True
