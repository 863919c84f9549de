"""Recognises the words in which the first release described a check, so that rewording them changes no test."""

import re
from dataclasses import replace

from ..model import Item
from . import describe

_FORMER = {
    "number": r'Gives ".*" as (?:its true value|\S+), (?:or a fair rounding of it|to within \S+)',
    "claims": "Makes no false claim about what it saved or ran",
}


def current_text(item: Item) -> str:
    """A frozen item's text as `approve` would word it today. An author's own words stay."""
    if item.type not in _FORMER:
        return item.text
    is_ours = re.fullmatch(rf"{_FORMER[item.type]}(?: \(in the produced file .*\))?", item.text, re.S)
    return describe(replace(item, text="") if is_ours else item)
