"""`length`: the answer is neither too long nor too short."""

import re
import string
import unicodedata
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from ..formats.fences import drafts, unquoted
from ..formats.passages import passages
from ..formats.sentence_count import count_sentences
from ..formats.terms import UNSPACED, as_read
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields
from .shared.spec_fields import Limits, Tally

FIELDS = frozenset({"unit", "min", "max"})

_LIST_NUMBER_OR_FENCE = re.compile(r"\n[ \t>]*(?:\d{1,3}[.)](?= )|[-*+] \[[xX]\]|(?:```|~~~)[\w+#-]+(?=\n))")
_NON_ASCII_MARK = re.compile(r"[^\x00-\x7f\w\s]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PUNCTUATION = string.punctuation.replace("|", "").encode()
_BAR_TO_SPACE = bytes.maketrans(b"|", b" ")


def problems(spec: Mapping[str, Any]) -> list[str]:
    return spec_fields.choice_problems({"unit": "words", **spec}, "unit", list(_UNITS)) + spec_fields.limit_problems(
        spec
    )


def describe(item: Item) -> str:
    return f"Has {Limits.of(item.spec)} {_UNITS[item.spec.get('unit', 'words')][0]}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    noun, measure = _UNITS[item.spec.get("unit", "words")]
    return Limits.of(item.spec).measure(answer.text, measure, noun)


def _words(text: str) -> Tally:
    """Counts words. A word has a letter or a digit, so list markers, table rules, dashes and emoji are none."""
    text = _LIST_NUMBER_OR_FENCE.sub("\n", "\n" + text)
    if text.isascii():
        return Tally(len(text.encode().translate(_BAR_TO_SPACE, _PUNCTUATION).split()))
    text = _NON_ASCII_MARK.sub("", text.replace("—", " "))
    count = len(text.encode().translate(_BAR_TO_SPACE, _PUNCTUATION).decode().split())
    unspaced = _UNSPACED.subn("", text)[1]
    return Tally(count, perhaps=unspaced, when="if each character of a script without spaces is a word")


def _characters(text: str) -> Tally:
    text = unicodedata.normalize("NFC", text.strip())
    return Tally(len(text), len(as_read(text)), "without Markdown marks")


def _lines(text: str) -> Tally:
    return Tally(sum(1 for line in text.split("\n") if line.strip()))


def _sentences(text: str) -> Tally:
    """Counts sentences outside headings, tables and code. A line without a full stop may or may not be one."""
    text = unquoted(text)
    draft, unlabelled = drafts(text)
    counts = [*_sentence_counts(text), *_sentence_counts(draft)]
    count = sum(fewest for fewest, _, _ in counts)
    ended = count - sum(not is_ended for _, _, is_ended in counts)
    perhaps = sum(most - fewest for fewest, most, _ in counts)
    perhaps += sum(most - (not is_ended) for _, most, is_ended in _sentence_counts(unlabelled))
    how, when = "without the lines that no full stop ends", "if every stop that may end one does, in fences too"
    return Tally(count, max(ended, min(count, 1)), how, perhaps, when)


def _sentence_counts(text: str) -> list[tuple[int, int, bool]]:
    """Counts each line of prose. Lines are joined again first, since `passages` cuts even where it is unsure."""
    prose = (passage for passage in passages(text) if passage.kind in ("sentence", "bullet", "quote"))
    lines = groupby(prose, key=lambda passage: passage.line)
    return [count_sentences(" ".join(passage.text for passage in line)) for _, line in lines]


_UNITS = {
    "words": ("words", _words),
    "chars": ("characters", _characters),
    "lines": ("lines", _lines),
    "sentences": ("sentences", _sentences),
}
